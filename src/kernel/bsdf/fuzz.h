/* A layer of fibres: OpenPBR's linearly transformed cosine (Zeltner, Burley and Chiang 2022, with the coefficient fits
 * that MaterialX publishes), or glTF's "Charlie" sheen (Conty Estevez and Kulla 2017). */
#pragma once
#include "kernel/bsdf/albedo.h"

typedef struct Fuzz {
    Frame frame; /* x lies towards the viewer */
    vfloat cosine;
    vmask is_charlie;
    vfloat roughness;
    vfloat stretch, shear; /* from directions to the cosine lobe */
    vfloat albedo;
    vfloat gain; /* multiplies the bare lobe */
} Fuzz;

KERNEL vfloat charlie_masking_curve(vfloat x, vfloat alpha) {
    vfloat t = square(1.0f - alpha);
    return mix(21.5473f, 25.3245f, t) / (1.0f + mix(3.82987f, 3.32435f, t) * vpow(x, mix(0.19823f, 0.16801f, t))) +
           mix(-1.97760f, -1.27393f, t) * x + mix(-4.32054f, -4.85967f, t);
}

KERNEL_SHARED vfloat charlie_lambda(vfloat cosine, vfloat alpha) {
    vfloat curve = charlie_masking_curve(vmin(cosine, 1.0f - cosine), alpha);
    return vexp(choose(cosine < 0.5f, curve, 2.0f * charlie_masking_curve(splat(0.5f), alpha) - curve));
}

/* The BRDF times the cosine, for a viewer in the xz plane. */
KERNEL vfloat charlie_value(vfloat cosine, vec3 incoming, vfloat roughness) {
    vfloat alpha = square(vmax(roughness, 0.07f));
    vec3 normal = normalize(add(incoming, make3(other_leg(cosine), 0.0f, cosine)));
    vfloat distribution = (2.0f + 1.0f / alpha) * vpow(1.0f - square(normal.z), 0.5f / alpha) * (0.5f / PI);
    return distribution /
           (4.0f * cosine * (1.0f + charlie_lambda(cosine, alpha) + charlie_lambda(saturate(incoming.z), alpha)));
}

KERNEL vfloat zeltner_albedo(vfloat x, vfloat r) {
    vfloat width = r * (0.0206607f + 1.58491f * r) / (0.0379424f + r * (1.32227f + r));
    vfloat centre = r * (-0.193854f + r * (-1.14885f + r * (1.7932f - 0.95943f * r * r))) / (0.046391f + r);
    vfloat base = r * (0.000654023f + (-0.0207818f + 0.119681f * r) * r) / (1.26264f + r * (-1.92021f + r));
    return saturate(vexp(-0.5f * square((x - centre) / width)) / (width * 2.50662827f) + base);
}

KERNEL_CALL void build_fuzz(const KernelTables *tables, vmask is_charlie, vec3 normal, vec3 outgoing, vfloat roughness,
                            Fuzz *fuzz) {
    vfloat x = vclamp(dot(normal, outgoing), 1e-3f, 1.0f), r = vmax(roughness, 0.01f);
    fuzz->frame = frame_along(normal, outgoing);
    fuzz->cosine = x;
    fuzz->is_charlie = is_charlie;
    fuzz->roughness = r;
    vfloat q = choose(is_charlie, 0.1f + 0.8f * r, r); /* the fitted lobe that samples Charlie's best */
    fuzz->stretch = (2.58126f * x + 0.813703f * q) * q / (1.0f + 0.310327f * x * x + 2.60994f * x * q);
    fuzz->shear =
        vsqrt(1.0f - x) * (q - 1.0f) * q * q * q / (0.0000254053f + 1.71228f * x - 1.71506f * x * q + 1.34174f * q * q);
    fuzz->gain = fuzz->albedo = zeltner_albedo(x, r);
    if (!any_lane(is_charlie)) return;
    /* Near grazing the published lobe reflects more than it receives. */
    vfloat albedo = lookup_albedo(tables, x, r, splat((float)ALBEDO_SHEEN)).x;
    fuzz->albedo = choose(is_charlie, vmin(albedo, 1.0f), fuzz->albedo);
    fuzz->gain = choose(is_charlie, 1.0f / vmax(albedo, 1.0f), fuzz->gain);
}

/* Returns the white lobe times the cosine. */
KERNEL_CALL vfloat evaluate_fuzz(const Fuzz *fuzz, vec3 direction, vfloat *density) {
    vec3 w = to_local(fuzz->frame, direction),
         warped = make3(fuzz->stretch * w.x + fuzz->shear * w.z, fuzz->stretch * w.y, w.z);
    vfloat value = w.z * (1 / PI) * square(fuzz->stretch / dot(warped, warped));
    *density = choose(w.z > 0.0f, value, 0.0f);
    if (any_lane(fuzz->is_charlie))
        value = choose(fuzz->is_charlie, charlie_value(fuzz->cosine, w, fuzz->roughness), value);
    return choose(w.z > 0.0f, value * fuzz->gain, 0.0f);
}

KERNEL_CALL vec3 sample_fuzz(const Fuzz *fuzz, vfloat u, vfloat v) {
    vec3 warped = sample_cosine(u, v);
    return to_world(fuzz->frame,
                    normalize(make3(warped.x - fuzz->shear * warped.z, warped.y, fuzz->stretch * warped.z)));
}
