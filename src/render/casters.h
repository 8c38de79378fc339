/* The surfaces that photons start on, and the lights that they come from. */
#pragma once
#include "scene/flat/flat_scene.h"

/* What photons have to do in a view. */
typedef struct CausticSources {
    uint32_t caster_count; /* 0 if nothing */
    float least_radiance, typical_radiance;
} CausticSources;

/* Allocates and fills the casters and the shares of them and their triangles, unless no light would send photons.
 * `takes_all_lights` gives photons the dim ones too. Returns false when out of memory. */
bool find_casters(const FlatScene *flat, const KernelCamera *camera, bool takes_all_lights, KernelLearning *learning,
                  CausticSources *sources);
