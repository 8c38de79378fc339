/* The last stage: from finished samples to the film. */
#pragma once
#include "kernel/film.h"
#include "kernel/path/lessons.h"

KERNEL void clamp_sample(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelView *view = &kernel->view;
    vfloat peak = largest(xyz(load_output(kernel, mask, slot, (uint32_t)PLANE_RADIANCE)));
    mask &= peak > view->clamp;
    for (uint32_t group = 0; group <= view->light_group_count; group++) {
        Quad scrap;
        uint32_t plane = group ? picture_plane_count(view) - 1 + group : (uint32_t)PLANE_RADIANCE;
        vaddress output = locate_output(kernel, mask, slot, plane);
        store_quad(writable(mask, output, &scrap), 0,
                   with_w(scale(xyz(load_quad(output, 0)), view->clamp / peak), 0.0f));
    }
}

KERNEL void accumulate_squares(const Kernel *kernel, vmask mask, vuint place, vuint index, vfloat share) {
    vquad sum = with_w(grey(0.0f), 0.0f);
    for (uint32_t sample = 0; sample < kernel->batch.samples; sample++) {
        vuint slot = place * kernel->batch.samples + sample;
        vquad output = load_output(kernel, mask, slot, (uint32_t)PLANE_RADIANCE);
        vec3 value = min3(max3(xyz(output), grey(0.0f)), grey(1e17f));
        vuint steps = bits_of(quad_field(locate(mask, kernel->batch.paths, slot), PathState, identity).z);
        /* A lone photon must not draw samples to its pixel: they would only read it again. */
        vec3 squares = mul(value, value);
        squares = add(squares, min3(grey(output.w), squares));
        sum = with_w(add(xyz(sum), squares), sum.w + from_index(steps));
    }
    blend_into_plane(kernel, mask, kernel->view.plane_count, index, sum, share);
}

/* Adds a pixel's samples to the film in their order. Returns how many were not finite; those count as 0. */
KERNEL vuint accumulate_pixel(const Kernel *kernel, vmask mask, vuint place) {
    const KernelView *view = &kernel->view;
    uint32_t samples = kernel->batch.samples;
    vuint pixel = gather_uint(mask, kernel->batch.pixels, place), index = film_index(view, pixel),
          invalid = splat_uint(0u);
    if (kernel->plan.is_training) {
        vec3 sensitivity = pixel_sensitivity(kernel, mask, pixel);
        for (uint32_t sample = 0; sample < samples; sample++)
            learn_from_trail(kernel, mask, place * samples + sample, sensitivity);
    }
    for (uint32_t sample = 0; view->clamp > 0 && sample < samples; sample++)
        clamp_sample(kernel, mask, place * samples + sample);
    vuint count = gather_uint(mask, kernel->film.counts, index) + samples;
    vfloat share = (float)samples / (2.0f * from_index(count >> 1) + from_index(count & 1u));
    for (uint32_t plane = 0; plane < view->plane_count; plane++) {
        vec3 sum = grey(0.0f);
        vfloat squares = splat(0.0f);
        for (uint32_t sample = 0; sample < samples; sample++) {
            vuint slot = place * samples + sample;
            vquad quad = load_output(kernel, mask, slot, plane);
            vec3 value = xyz(quad);
            vmask is_finite = average(abs3(value)) < 1e35f;
            invalid += choose_uint(is_finite, 0u, 1u);
            value = only_where(is_finite, value);
            sum = add(sum, value);
            if (plane == PLANE_CATCHER_BARE)
                value = sub(value, xyz(load_output(kernel, mask, slot, (uint32_t)PLANE_CATCHER_LIT)));
            squares += square(vclamp(luminance(value), -1e17f, 1e17f)) + vmin(quad.w, 1e34f);
        }
        blend_into_plane(kernel, mask, plane, index, with_w(sum, squares), share);
    }
    if (view->keeps_squares) accumulate_squares(kernel, mask, place, index, share);
    FOR_EACH_LANE (lane, mask) kernel->film.counts[LANE(index, lane)] = LANE(count, lane);
    return invalid;
}
