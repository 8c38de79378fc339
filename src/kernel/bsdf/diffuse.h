/* Energy-preserving Oren-Nayar (Portsmouth, Kutz and Hill 2024), which is Lambert's law at roughness 0. */
#pragma once
#include "kernel/lanes/vec3.h"

typedef struct Diffuse {
    vec3 normal;
    vec3 single, multiple; /* weights of the two terms */
    vfloat roughness;
} Diffuse;

#define OREN_NAYAR_LOSS (0.5f - 2 / (3 * PI))
#define OREN_NAYAR_MEAN_GAIN (2.0f / 3 - 28 / (15 * PI))

/* What single scattering loses from this direction, over what it loses on average. */
KERNEL vfloat oren_nayar_loss(vfloat cosine) {
    vfloat m = 1.0f - saturate(cosine);
    vfloat gain = m * (0.0571085289f + m * (0.491881867f + m * (-0.332181442f + m * 0.0714429953f)));
    return (OREN_NAYAR_LOSS - gain) * (1 / (OREN_NAYAR_LOSS - OREN_NAYAR_MEAN_GAIN));
}

KERNEL void roughen_diffuse(Diffuse *diffuse, vec3 weight, vec3 color, vfloat roughness, vec3 outgoing) {
    vfloat single = 1.0f / (1.0f + OREN_NAYAR_LOSS * roughness);
    vfloat mean_loss = single * roughness * (OREN_NAYAR_LOSS - OREN_NAYAR_MEAN_GAIN);
    vec3 multiple = divide(scale(mul(color, color), 1.0f - mean_loss), complement(scale(color, mean_loss)));
    diffuse->single = scale(mul(weight, color), single);
    diffuse->multiple = scale(mul(weight, multiple), mean_loss * oren_nayar_loss(dot(diffuse->normal, outgoing)));
    diffuse->roughness = roughness;
}

/* π times the BRDF. */
KERNEL vec3 rough_diffuse_value(const Diffuse *diffuse, vec3 outgoing, vec3 incoming) {
    vfloat cosine_out = saturate(dot(diffuse->normal, outgoing)), cosine_in = saturate(dot(diffuse->normal, incoming));
    vfloat alignment = dot(outgoing, incoming) - cosine_out * cosine_in;
    alignment = choose(alignment > 0.0f, alignment / vmax(vmax(cosine_out, cosine_in), 1e-4f), alignment);
    vec3 single = scale(diffuse->single, vmax(1.0f + diffuse->roughness * alignment, 0.0f));
    return add_scaled(single, diffuse->multiple, oren_nayar_loss(cosine_in));
}
