/* Checking camera options against each other, and completing them from a camera of the model. */
#pragma once
#include "scene/scene.h"

/* The scene's camera options, with those of the model's camera filled in where one applies. */
photic_status camera_options_merge(const Scene *scene, const photic_camera_options *given,
                                   photic_camera_options *camera, photic_error *error);
