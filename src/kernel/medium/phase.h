/* The Henyey-Greenstein phase function. Both directions are those of travel, so a positive g scatters forward. */
#pragma once
#include "kernel/warp.h"

KERNEL vfloat henyey_greenstein(vfloat g, vfloat cosine) {
    vfloat spread = square(1.0f - vabs(g)) + 2.0f * vabs(g) * vmax(1.0f - choose(g < 0.0f, -cosine, cosine), 0.0f);
    return (1.0f - g * g) * (0.25f / PI) / (spread * vsqrt(spread));
}

/* The inverse distribution, arranged to have no 1 / g. */
KERNEL vec3 sample_henyey_greenstein(vfloat g, vec3 direction, vfloat u, vfloat v) {
    vfloat even = 2.0f * u - 1.0f, bent = (even + g) / (1.0f + g * even);
    vfloat cosine = vclamp(bent + 0.5f * g * (1.0f - bent * bent), -1.0f, 1.0f);
    return normalize(to_world(frame_around(direction), from_polar(cosine, v)));
}
