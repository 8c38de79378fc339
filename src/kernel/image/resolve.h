/* From a film's planes to radiance and transparency, with shadow catchers worked in. */
#pragma once
#include "kernel/data.h"
#include "kernel/image/pixels.h"

enum { RESOLVE_RADIANCE, RESOLVE_TRANSPARENCY, RESOLVE_FILM, RESOLVE_COUNTS };

KERNEL vquad read_film(const ImageStep *step, uint32_t plane, Pixels at) {
    const Quad *film = (const Quad *)step->planes[RESOLVE_FILM];
    return read_at(film + (size_t)plane * step->width * step->height, step->width, step->height, at.x, at.y);
}

/* The outermost pixels have none of the shadow, so that denoising and upscaling leave the border alone. */
KERNEL vfloat fade_from(const FadingEdge *edge, vfloat distance) {
    vfloat t = saturate((distance - (float)FADE_BORDER) * edge->per_pixel);
    return 1.0f - edge->amount * (1.0f - t * t * (3.0f - 2.0f * t));
}

KERNEL vfloat shadow_strength_at(const ImageStep *step, Pixels at) {
    const FadingEdge *edges = step->resolve.edges;
    vfloat x = to_float(at.x), y = splat((float)at.y);
    return step->resolve.shadow_strength * fade_from(&edges[0], x) * fade_from(&edges[1], y) *
           fade_from(&edges[2], (float)(step->width - 1) - x) * fade_from(&edges[3], (float)(step->height - 1) - y);
}

/* The backdrop is dimmed as the catcher is by the objects, and the light that they bounce onto it is added. Over a
 * picture of the bare catcher, that gives the picture of the lit one. Returns the variance of a sample of that light.
 */
KERNEL vfloat add_catcher(const ImageStep *step, Pixels at, vec3 *radiance, vec3 *transparency) {
    vquad alone = read_film(step, PLANE_CATCHER_BARE, at);
    vec3 lit = xyz(read_film(step, PLANE_CATCHER_LIT, at)), bare = xyz(alone);
    vec3 shadow = divide(positive3(sub(bare, lit)), max3(bare, grey(TINY)));
    /* One alpha cannot hold a coloured shadow, so it takes the deepest and the rest returns as light. */
    if (step->resolve.is_shadow_grey) shadow = grey(largest(shadow));
    vec3 bounce = positive3(add(sub(lit, bare), mul(bare, shadow)));
    vfloat strength = shadow_strength_at(step, at);
    vec3 kept = complement(scale(mul(shadow, complement(broadcast(step->resolve.shadow_color))), strength));
    *transparency = add(*transparency, mul(xyz(read_film(step, PLANE_CATCHER_COVER, at)), kept));
    *radiance = add(add_scaled(*radiance, bounce, strength), mul(xyz(read_film(step, PLANE_CATCHER_BEHIND, at)), kept));
    return square(strength) * vmax(alone.w - square(luminance(sub(lit, bare))), 0.0f);
}

/* The radiance gets the variance of each pixel's mean luminance in w. */
KERNEL void resolve_film(const ImageStep *step, Pixels at) {
    uint32_t planes = step->resolve.plane_count;
    const uint32_t *counts = (const uint32_t *)step->planes[RESOLVE_COUNTS] + (size_t)at.y * step->width;
    vfloat count = from_index(gather_uint(at.inside, counts, (vuint)at.x));
    vquad mean = read_film(step, PLANE_RADIANCE, at);
    vfloat variance = vmax(mean.w - square(luminance(xyz(mean))), 0.0f);
    vec3 light = xyz(mean);
    vec3 through = planes > PLANE_TRANSPARENCY ? xyz(read_film(step, PLANE_TRANSPARENCY, at)) : grey(0.0f);
    if (planes > PLANE_CATCHER_BARE) variance += add_catcher(step, at, &light, &through);
    write_plane(step, RESOLVE_RADIANCE, at, with_w(light, variance / vmax(count - 1.0f, 1.0f)));
    if (step->planes[RESOLVE_TRANSPARENCY]) write_plane(step, RESOLVE_TRANSPARENCY, at, with_w(through, 0.0f));
}
