/* Telling whether two renders show the same thing. */
#pragma once
#include "photic/option_table.h"
#include "scene/flat/flat_scene.h"

/* Of what the user gave, so it holds across machines, devices and releases. Names, paths and the camera are left out.
 * Never 0. A new field of the scene that changes light must be added, and only where it is in use. */
photic_status scene_fingerprint(const Scene *scene, const FlatScene *flat, uint64_t *fingerprint, photic_error *error);

/* Whether a render's option changes what a sample is, unlike its budget and its surface outputs. */
bool shapes_samples(const photic_option *option);
/* Works those options into a fingerprint. */
uint64_t fingerprint_with_options(uint64_t fingerprint, const photic_render_options *options);
