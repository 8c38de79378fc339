/* How much of an even light a surface reflects towards its viewer, and the colours that make it so. */
#pragma once
#include "kernel/bsdf/openpbr.h"

enum { REFLECTANCE_POINTS = 16 };

/* Integrates some lobes over a lattice that `shift` moves, which leaves no bias. */
KERNEL_CALL vec3 lobes_reflectance(const Bsdf *whole, vmask mask, uint32_t lobes, vec3 shift) {
    Bsdf bsdf = *whole;
    bsdf.lobes &= lobes;
    bsdf.specular.transmission = grey(0.0f);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        if (!(lobes >> lobe & 1)) bsdf.shares[lobe] = splat(0.0f);
    finish_bsdf(&bsdf);
    vec3 sum = grey(0.0f);
    for (int i = 0; bsdf.lobes && i < REFLECTANCE_POINTS; i++) {
        vfloat y = shift.y + 0.618034f * (float)i, z = shift.z + 0.4375f * (float)i;
        vec3 u = make3(vmin((shift.x + (float)i) / (float)REFLECTANCE_POINTS, BELOW_ONE), y - vfloor(y), z - vfloor(z));
        BsdfSample sample;
        sample_bsdf(&bsdf, mask, u, &sample);
        sum = add(sum, only_where(sample.is_valid, sample.weight));
    }
    return scale(sum, splat(1.0f / (float)REFLECTANCE_POINTS));
}

/* A subsurface walk returns its colour of what enters. */
KERNEL vec3 diffuse_reflectance(const Material *material, const Bsdf *bsdf, vmask mask, vec3 shift) {
    vec3 sum = lobes_reflectance(bsdf, mask, 1u << LOBE_DIFFUSE, shift);
    if (!has_lobe(bsdf, LOBE_TRANSLUCENT)) return sum;
    return add(
        sum, only_where(bsdf->starts_walk, mul(bsdf->translucent_weight, saturate3(read_subsurface_color(material)))));
}

KERNEL vec3 specular_reflectance(const Bsdf *bsdf, vmask mask, vec3 shift) {
    const Lobe lobes[] = {LOBE_SPECULAR, LOBE_COAT, LOBE_FUZZ};
    vec3 sum = grey(0.0f);
    for (int i = 0; i < 3; i++)
        if (has_lobe(bsdf, lobes[i])) sum = add(sum, lobes_reflectance(bsdf, mask, 1u << lobes[i], shift));
    return sum;
}

KERNEL vec3 under_coat(const Material *material, vec3 color) {
    return mul(color, mix3(grey(1.0f), saturate3(read_coat_color(material)), read_coat_weight(material)));
}

KERNEL_CALL vec3 diffuse_color_of(const Material *material) {
    vec3 color = mix3(scale(painted_base_color(material), read_base_weight(material)),
                      saturate3(read_subsurface_color(material)), read_subsurface_weight(material));
    return under_coat(
        material, scale(color, (1.0f - read_base_metalness(material)) * (1.0f - read_transmission_weight(material))));
}

KERNEL_CALL vec3 specular_color_of(const Material *material) {
    vfloat head_on = read_specular_weight(material) * head_on_reflectance(read_specular_ior(material));
    vec3 metal = scale(painted_base_color(material), read_base_weight(material));
    return under_coat(
        material, mix3(saturate3(scale(read_specular_color(material), head_on)), metal, read_base_metalness(material)));
}
