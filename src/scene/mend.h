/* Mending the geometry of models, once their materials are final. */
#pragma once
#include "scene/scene.h"

/* For the objects and meshes added since `start`. Notices begin with `file`. */
photic_status scene_mend(Scene *scene, const SceneMark *start, const char *file, photic_error *error);
