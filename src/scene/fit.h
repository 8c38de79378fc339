/* Scaling a whole scene into the unit box. */
#pragma once
#include "photic/batches.h"
#include "scene/scene.h"

photic_status scene_fit(Scene *scene, photic_fit *fit, photic_error *error);
