/* What all kinds of light have in common. */
#pragma once
#include "kernel/data.h"
#include "kernel/warp.h"

/* Below this solid angle a light is sampled by area: as good from that far, and better conditioned. */
#define LEAST_SOLID_ANGLE 3e-3f

typedef struct Receiver {
    vec3 position;
    vec3 normal; /* zero if light from any side counts */
    vfloat time;
} Receiver;

typedef struct LightSample {
    vec3 direction;
    vfloat distance;   /* ENDLESS for distant lights and the environment */
    vec3 clearance;    /* from the point on the light to where a shadow ray may safely end */
    vec3 radiance;     /* from a point or a single direction: the irradiance */
    vfloat density;    /* per solid angle; for those, a probability. 0 for no sample */
    vmask is_singular; /* no scattered ray can find it */
    vmask is_sky;      /* a backdrop may stand in for it */
    vmask is_object;   /* a mesh that is no shadow catcher */
    vuint group;
    vfloat chance;       /* with which the group was really picked */
    vfloat oversampling; /* that over what `density` counts for it; MIS weights leave it out on both sides */
    vuint lesson;        /* rides with its shadow ray; 0 for none */
    vuint light_group;   /* the user's */
} LightSample;

KERNEL void keep_light_sample(LightSample *sample, vmask mask, vec3 direction, vfloat distance, vec3 radiance,
                              vfloat density) {
    sample->direction = choose3(mask, direction, sample->direction);
    sample->distance = choose(mask, distance, sample->distance);
    sample->radiance = choose3(mask, radiance, sample->radiance);
    sample->density = choose(mask, density, sample->density);
}

/* The weight of light that a scattered ray has found. */
KERNEL vfloat scattered_weight(vfloat scatter_density, vfloat light_density) {
    return choose(scatter_density > 0.0f, power_heuristic(scatter_density, light_density), 1.0f);
}
