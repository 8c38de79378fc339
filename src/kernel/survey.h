/* How bright and how noisy each tile of the film is. */
#pragma once
#include "kernel/film.h"

/* The variance of one sample's luminance, from a plane's means. */
KERNEL vfloat sample_variance(vec3 mean, vfloat mean_square) {
    return vmax(mean_square - square(luminance(mean)), 0.0f);
}

/* The mean over the channels, each relative to the pixel's with `least` added. A backdrop that shows through counts as
 * white. */
KERNEL vfloat relative_variance(const Kernel *kernel, vmask mask, vuint index, vec3 radiance, vec3 squares,
                                vec3 least) {
    vec3 level = mul(radiance, radiance);
    vfloat variance =
        average(divide(max3(sub(squares, level), grey(0.0f)), max3(add(level, mul(least, least)), grey(TINY))));
    if (picture_plane_count(&kernel->view) <= PLANE_TRANSPARENCY) return variance;
    vquad through = film_mean(kernel, mask, PLANE_TRANSPARENCY, index);
    vfloat behind = saturate(luminance(xyz(through)));
    variance = variance * square(1.0f - behind) + sample_variance(xyz(through), through.w);
    if (picture_plane_count(&kernel->view) <= PLANE_CATCHER_BARE) return variance;
    vquad lit = film_mean(kernel, mask, PLANE_CATCHER_LIT, index),
          bare = film_mean(kernel, mask, PLANE_CATCHER_BARE, index);
    return variance +
           safe_ratio(sample_variance(sub(xyz(bare), xyz(lit)), bare.w), square(luminance(max3(xyz(bare), xyz(lit)))));
}

KERNEL void survey_tile(const Kernel *kernel, vmask mask, vuint tile) {
    const KernelView *view = &kernel->view;
    uint32_t columns = tiles_along(view->width);
    vuint row = quotient(tile, columns), left = (tile - row * columns) * (uint32_t)TILE_SIDE,
          top = row * (uint32_t)TILE_SIDE;
    /* A pixel that has found little light so far is held against its surroundings, not against itself. */
    vec3 sensitivity = xyz(gather_quad(mask, kernel->learning.sensitivities, tile));
    vec3 least =
        max3(only_where(sensitivity.x > 0.0f, divide(grey(0.5f / 3), sensitivity)), grey(kernel->plan.darkness));
    vfloat steps = splat(0.0f);
    vec3 radiance = grey(0.0f);
    vfloat variances[2] = {splat(0.0f), splat(0.0f)}, samples[2] = {splat(0.0f), splat(0.0f)},
           counts[2] = {splat(0.0f), splat(0.0f)};
    for (uint32_t i = 0; i < TILE_SIDE * TILE_SIDE; i++) {
        vuint x = left + i % TILE_SIDE, y = top + i / TILE_SIDE, index = y * view->width + x;
        vmask inside = mask & (x < view->width) & (y < view->height);
        vquad mean = film_mean(kernel, inside, PLANE_RADIANCE, index);
        vfloat count = from_index(gather_uint(inside, kernel->film.counts, index) & 0x7fffffffu);
        uint32_t color = (i + i / TILE_SIDE) % 2;
        radiance = add(radiance, xyz(mean));
        vquad squares = film_mean(kernel, inside, view->plane_count, index);
        steps += squares.w;
        variances[color] +=
            relative_variance(kernel, inside, index, xyz(mean), xyz(squares), least) * count / vmax(count - 1.0f, 1.0f);
        samples[color] = vmax(samples[color], count);
        counts[color] += choose(inside, 1.0f, 0.0f);
    }
    TileSurvey scrap;
    vaddress survey = writable(mask, locate(mask, kernel->learning.surveys, tile), &scrap);
    store_quad(survey, offsetof(TileSurvey, radiance),
               with_w(scale(radiance, 1.0f / (counts[0] + counts[1])), steps / (counts[0] + counts[1])));
    store_quad(survey, offsetof(TileSurvey, variance),
               make4(variances[0] / counts[0], safe_ratio(variances[1], counts[1]), samples[0], samples[1]));
}
