/* Laying radiance over its backdrop: as it is for a float image, and tone-mapped for a display. */
#pragma once
#include "kernel/image/bloom.h"
#include "kernel/image/encode.h"

enum { GRADE_RADIANCE = 1, GRADE_TRANSPARENCY, GRADE_BACKDROP, GRADE_BLOOM };

KERNEL vfloat alpha_of(vec3 transparency) { return saturate(1.0f - smallest(transparency)); }

KERNEL vec3 backdrop_at(const ImageStep *step, Pixels at) {
    return mul(read_optional(step, GRADE_BACKDROP, at, 1), broadcast(step->grade.backdrop));
}

/* One alpha cannot hold a tint, so the tint joins the colour, as it would look over white. */
KERNEL vquad over_nothing(vec3 light, vec3 transparency) {
    vfloat alpha = alpha_of(transparency);
    return with_w(add(light, positive3(sub(transparency, grey(1.0f - alpha)))), alpha);
}

KERNEL void compose(const ImageStep *step, Pixels at) {
    vec3 radiance = xyz(read_pixels(step, GRADE_RADIANCE, at));
    vec3 transparency = read_optional(step, GRADE_TRANSPARENCY, at, 0);
    write_pixels(step, at,
                 step->grade.is_backdrop_transparent
                     ? over_nothing(radiance, transparency)
                     : with_w(add(radiance, mul(transparency, backdrop_at(step, at))), 1.0f));
}

KERNEL_CALL vec3 look(const ImageStep *step, vec3 color) {
    const Grade *grade = &step->grade;
    if (grade->contrast != 1) color = scale(power3(scale(color, 1 / 0.18f), grade->contrast), 0.18f);
    color = min3(positive3(color), grey(1e12f)); /* the curves square it */
    if (grade->saturation != 1) color = positive3(mix3(grey(luminance(color)), color, splat(grade->saturation)));
    return tone_map(grade->curve, step->code.headroom, color);
}

KERNEL vec3 gains_at(const ImageStep *step, Pixels at) {
    float half_width = 0.5f * (float)step->width, half_height = 0.5f * (float)step->height;
    vfloat reach = (square(to_float(at.x) + (0.5f - half_width)) + square(splat((float)at.y + (0.5f - half_height)))) *
                   (1 / (half_width * half_width + half_height * half_height));
    return scale(broadcast(step->grade.gains), 1.0f - step->grade.vignette * reach);
}

/* The largest channel of the solid pixels within a pixel filter's reach. */
KERNEL_CALL vfloat brightest_solid_neighbour(const ImageStep *step, Pixels at, vec3 gains) {
    vfloat brightest = splat(0.0f);
    for (int32_t y = -2; y <= 2; y++)
        for (int32_t x = -2; x <= 2; x++) {
            Pixels other = {at.left + x, at.y + y, at.x + x, at.inside};
            vfloat alpha = alpha_of(xyz(read_pixels(step, GRADE_TRANSPARENCY, other)));
            vfloat peak = largest(mul(xyz(read_pixels(step, GRADE_RADIANCE, other)), gains));
            brightest = vmax(brightest, choose(alpha > 0.9f, peak / alpha, 0.0f));
        }
    return brightest;
}

/* The share of a pixel that its radiance comes from. Only that share goes through the tone curve, so an outline is a
 * plain blend of object and backdrop. It is the alpha, unless the pixel is brighter than that much white or that much
 * of a solid neighbour would make it: then it is a highlight on glass, lit fog or a blurred lamp, and spreads further.
 */
KERNEL vfloat lit_share(const ImageStep *step, Pixels at, vec3 gains, vec3 exposed, vfloat alpha) {
    vfloat peak = largest(exposed);
    if (!any_lane((peak > alpha) & (alpha < 1.0f))) return alpha;
    return vclamp(peak / vmax(brightest_solid_neighbour(step, at, gains), 1.0f), alpha, 1.0f);
}

KERNEL vec3 look_of_share(const ImageStep *step, vec3 exposed, vfloat share, vec3 glow) {
    return look(step, add_scaled(glow, exposed, 1.0f / vmax(share, 1e-6f)));
}

KERNEL void grade(const ImageStep *step, Pixels at) {
    vec3 gains = gains_at(step, at), exposed = mul(xyz(read_pixels(step, GRADE_RADIANCE, at)), gains);
    vec3 transparency = read_optional(step, GRADE_TRANSPARENCY, at, 0), glow = grey(0.0f), veil = glow;
    vfloat alpha = alpha_of(transparency), share = lit_share(step, at, gains, exposed, alpha);
    if (step->planes[GRADE_BLOOM]) {
        glow = scale(read_enlarged(step, GRADE_BLOOM, at), step->grade.bloom);
        if (any_lane(alpha < 1.0f)) veil = look(step, glow);
    }
    vec3 light = mix3(veil, look_of_share(step, exposed, share, glow), share), limit = grey(step->code.headroom);
    if (step->grade.is_backdrop_transparent) {
        vquad pixel = over_nothing(light, transparency);
        vec3 color = min3(xyz(pixel), limit);
        write_encoded(step, at, with_w(color, vclamp(largest(color), pixel.w, 1.0f)));
        return;
    }
    vec3 backdrop = backdrop_at(step, at), behind = mul(transparency, backdrop);
    if (any_lane(share > alpha)) { /* a mix is no brighter than both its parts */
        vec3 ceiling = max3(look_of_share(step, exposed, alpha, glow), add(veil, max3(backdrop, behind)));
        limit = choose3(share > alpha, min3(limit, ceiling), limit);
    }
    write_encoded(step, at, with_w(min3(add(light, behind), limit), 1.0f));
}
