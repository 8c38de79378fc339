/* Adding a volume, from a box alone, an array of densities or an OpenVDB file. */
#pragma once
#include "scene/scene.h"

photic_status volume_load(Scene *scene, const photic_volume_options *options, photic_error *error);
