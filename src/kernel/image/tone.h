/* Tone curves, from exposed radiance to display-linear Rec.709. Each takes black to black. */
#pragma once
#include "kernel/image/pixels.h"

KERNEL vec3 to_rec2020(vec3 color) {
    return apply_matrix(color, 0.627404f, 0.329283f, 0.043313f, 0.069097f, 0.919541f, 0.011362f, 0.016391f, 0.088013f,
                        0.895596f);
}

KERNEL vec3 from_rec2020(vec3 color) {
    return apply_matrix(color, 1.660491f, -0.587641f, -0.072850f, -0.124550f, 1.132899f, -0.008349f, -0.018151f,
                        -0.100579f, 1.118730f);
}

/* Khronos PBR Neutral: takes off a dielectric's reflection, then compresses the largest channel towards white. */
KERNEL vec3 tone_neutral(vec3 color) {
    const float fresnel = 0.04f, knee = 0.8f - fresnel, desaturation = 0.15f;
    vfloat least = vmin(smallest(color), 2 * fresnel);
    color = sub(color, grey(least - least * least * (0.25f / fresnel)));
    vfloat peak = vmax(largest(color), knee), compressed = 1.0f - (1 - knee) * (1 - knee) / (peak + (1 - 2 * knee));
    vfloat kept = 1.0f / (desaturation * (peak - compressed) + 1.0f);
    return mix3(grey(compressed), scale(color, compressed / peak), kept);
}

/* Wrensch's polynomial for AgX's sigmoid, over 10 stops below middle grey and 6.5 above. */
KERNEL vfloat agx_sigmoid(vfloat value) {
    vfloat x = saturate((vlog(value * (1 / 0.18f)) * 1.44269504f + 10.0f) * (1 / 16.5f));
    return -0.00232f + x * (0.1191f + x * (0.4298f + x * (-6.868f + x * (31.96f + x * (-40.14f + x * 15.5f)))));
}

/* Sobotka's AgX with the Rec.2020 inset and outset of Blender's version. */
KERNEL vec3 tone_agx(vec3 color) {
    color = apply_matrix(to_rec2020(color), 0.8566272f, 0.0951212f, 0.0482516f, 0.1373190f, 0.7612420f, 0.1014390f,
                         0.1118982f, 0.0767994f, 0.8113024f);
    color = make3(agx_sigmoid(color.x), agx_sigmoid(color.y), agx_sigmoid(color.z));
    color = apply_matrix(color, 1.1271006f, -0.1106066f, -0.0164939f, -0.1413298f, 1.1578237f, -0.0164939f, -0.1413298f,
                         -0.1106066f, 1.2519364f);
    return from_rec2020(power3(color, 2.2f));
}

KERNEL vfloat aces_curve(vfloat x) {
    return (x * (x + 0.0245786f) - 0.000090537f) / (x * (0.983729f * x + 0.432951f) + 0.238081f);
}

/* Hill's fit of the ACES sRGB output, brightened by 1 / 0.6 as on the web. */
KERNEL vec3 tone_aces(vec3 color) {
    color = apply_matrix(scale(color, 1 / 0.6f), 0.59719f, 0.35458f, 0.04823f, 0.076f, 0.90834f, 0.01566f, 0.0284f,
                         0.13383f, 0.83777f);
    color = make3(aces_curve(color.x), aces_curve(color.y), aces_curve(color.z));
    return apply_matrix(color, 1.60475f, -0.53108f, -0.07367f, -0.10208f, 1.10813f, -0.00605f, -0.00327f, -0.07276f,
                        1.07602f);
}

/* Hejl and Burgess-Dawson's fit of a film curve, which includes a gamma of 2.2. */
KERNEL vfloat cineon_curve(vfloat value) {
    vfloat x = vmax(value - 0.004f, 0.0f);
    return vpow(x * (6.2f * x + 0.5f) / (x * (6.2f * x + 1.7f) + 0.06f), splat(2.2f));
}

KERNEL vec3 tone_curve(ToneCurve curve, vec3 color) {
    switch (curve) {
    case TONE_NEUTRAL: return tone_neutral(color);
    case TONE_AGX: return tone_agx(color);
    case TONE_ACES: return tone_aces(color);
    case TONE_CINEON: return make3(cineon_curve(color.x), cineon_curve(color.y), cineon_curve(color.z));
    case TONE_REINHARD: return divide(color, add(color, grey(1.0f)));
    default: return color;
    }
}

/* With headroom, what is brighter than white rolls off into it, and the rest looks as it does without. */
KERNEL vec3 tone_map(ToneCurve curve, float headroom, vec3 color) {
    if (curve == TONE_NONE) return min3(color, grey(headroom));
    vec3 mapped = saturate3(tone_curve(curve, color));
    if (headroom <= 1) return mapped;
    vec3 excess = excess_over(color, 1);
    return add_scaled(mapped, excess, (headroom - 1) / (largest(excess) + (headroom - 1)));
}
