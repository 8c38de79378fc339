/* From uniform numbers to points and directions. */
#pragma once
#include "kernel/lanes/vec3.h"

/* Shirley and Chiu's concentric map, which keeps strata compact. z is 0. */
KERNEL vec3 sample_disk(vfloat u, vfloat v) {
    vfloat a = 2.0f * u - 1.0f, b = 2.0f * v - 1.0f;
    vmask is_wide = vabs(a) > vabs(b);
    vfloat radius = choose(is_wide, a, b);
    vfloat turns = choose(radius != 0.0f, 0.125f * choose(is_wide, b, a) / radius, 0.0f);
    vfloat along = radius * cos_turns(turns), across = radius * sin_turns(turns);
    return make3(choose(is_wide, along, across), choose(is_wide, across, along), 0.0f);
}

/* About +Z, with density z / π. */
KERNEL vec3 sample_cosine(vfloat u, vfloat v) {
    vec3 disk = sample_disk(u, v);
    return make3(disk.x, disk.y, vsqrt(vmax(1.0f - dot(disk, disk), 1e-8f)));
}

/* Uniform about +Z, down to z = 1 - depth. That form keeps narrow cones precise. */
KERNEL vec3 sample_cap(vfloat u, vfloat v, vfloat depth) {
    vec3 disk = sample_disk(u, v);
    vfloat drop = dot(disk, disk) * depth, stretch = safe_sqrt(depth * (2.0f - drop));
    return make3(disk.x * stretch, disk.y * stretch, 1.0f - drop);
}

KERNEL vec3 from_polar(vfloat cosine, vfloat turns) {
    vfloat sine = other_leg(cosine);
    return make3(sine * cos_turns(turns), sine * sin_turns(turns), cosine);
}

/* Picks the first of two with probability `share`, and stretches *u to be uniform again. */
KERNEL vmask pick_first(vfloat *u, vfloat share) {
    vmask first = *u < share;
    *u = vmin(choose(first, *u, *u - share) / choose(first, share, 1.0f - share), BELOW_ONE);
    return first;
}

/* Veach's power heuristic: the weight of a sample drawn with density `own`, where `other` could have drawn it too. */
KERNEL vfloat power_heuristic(vfloat own, vfloat other) { return 1.0f / (1.0f + square(vmin(other / own, 1e18f))); }
