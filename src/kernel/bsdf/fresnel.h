/* How much a smooth interface reflects. */
#pragma once
#include "kernel/lanes/vec3.h"

/* `eta` is the index beyond the interface over the one before it. 0 under total internal reflection. */
KERNEL vfloat refracted_cosine(vfloat cosine, vfloat eta) {
    return safe_sqrt(eta * eta - 1.0f + cosine * cosine) / eta;
}

/* Signed amplitudes for the two polarisations. */
typedef struct Amplitudes {
    vfloat s, p;
} Amplitudes;

KERNEL Amplitudes fresnel_amplitudes(vfloat cosine, vfloat refracted, vfloat eta) {
    Amplitudes r = {(cosine - eta * refracted) / vmax(cosine + eta * refracted, TINY),
                    (eta * cosine - refracted) / vmax(eta * cosine + refracted, TINY)};
    return r;
}

KERNEL vfloat fresnel_dielectric(vfloat cosine, vfloat eta) {
    Amplitudes r = fresnel_amplitudes(cosine, refracted_cosine(cosine, eta), eta);
    return 0.5f * (r.s * r.s + r.p * r.p);
}

KERNEL vfloat head_on_reflectance(vfloat eta) { return square((eta - 1.0f) / (eta + 1.0f)); }

KERNEL vfloat eta_for_reflectance(vfloat head_on) {
    vfloat amplitude = vmin(safe_sqrt(head_on), 0.995f);
    return (1.0f + amplitude) / (1.0f - amplitude);
}

/* The cosine-weighted mean over the hemisphere, for eta ≥ 1 (the fit that OpenPBR gives). */
KERNEL vfloat mean_fresnel(vfloat eta) {
    return vmax(vlog((10893.0f * eta - 1438.2f) / (-774.4f * eta * eta + 10212.0f * eta + 1.0f)), 0.0f);
}

/* What the far face of a sheet adds, over all reflections between the two. */
KERNEL vfloat far_face_reflectance(vfloat near_face, vfloat far_face) {
    return square(1.0f - near_face) * far_face / vmax(1.0f - near_face * far_face, 1e-6f);
}

/* A metal in the F82-tint model (Kutz, Hašan and Edmondson 2021): Schlick's curve, less a dip near grazing. */
typedef struct Metal {
    vec3 head_on, dip;
} Metal;

KERNEL Metal metal_from_tint(vec3 head_on, vec3 tint) {
    const float c = 1.0f / 7, schlick = (1 - c) * (1 - c) * (1 - c) * (1 - c) * (1 - c);
    vec3 at_82_degrees = mix3(head_on, grey(1.0f), splat(schlick));
    Metal metal = {head_on, scale(mul(at_82_degrees, complement(tint)), 1 / (c * schlick * (1 - c)))};
    return metal;
}

KERNEL vec3 fresnel_metal(const Metal *metal, vfloat cosine) {
    vfloat schlick = fifth_power(1.0f - cosine);
    return saturate3(
        add_scaled(mix3(metal->head_on, grey(1.0f), schlick), metal->dip, -cosine * schlick * (1.0f - cosine)));
}

KERNEL vec3 mean_fresnel_metal(const Metal *metal) {
    return saturate3(add_scaled(mix3(metal->head_on, grey(1.0f), splat(1.0f / 21)), metal->dip, splat(-1.0f / 126)));
}
