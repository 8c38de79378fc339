/* Bloom: what is brighter than a threshold, halved in size again and again, and the levels averaged on the way back. */
#pragma once
#include "kernel/image/pixels.h"

/* Bilinear, from a source whose size is this grid's shifted right by the step's `levels`. */
KERNEL vec3 read_enlarged(const ImageStep *step, int plane, Pixels at) {
    float ratio = 1.0f / (float)(1 << step->bloom.levels), y = ((float)at.y + 0.5f) * ratio - 0.5f;
    vfloat x = (to_float(at.x) + 0.5f) * ratio - 0.5f, across = x - vfloor(x);
    vint left = to_int(vfloor(x));
    int32_t top = (int32_t)(y + 1) - 1;
    vec3 upper = mix3(xyz(read_source(step, plane, left, top)), xyz(read_source(step, plane, left + 1, top)), across);
    vec3 lower =
        mix3(xyz(read_source(step, plane, left, top + 1)), xyz(read_source(step, plane, left + 1, top + 1)), across);
    return mix3(upper, lower, splat(y - (float)top));
}

KERNEL void bloom_start(const ImageStep *step, Pixels at) {
    int32_t side = 1 << step->bloom.levels;
    vec3 sum = grey(0.0f);
    for (int32_t y = 0; y < side; y++)
        for (int32_t x = 0; x < side; x++) {
            vec3 radiance = xyz(read_source(step, 1, at.x * side + x, at.y * side + y));
            sum = add(sum, excess_over(mul(radiance, broadcast(step->bloom.gains)), step->bloom.threshold));
        }
    write_pixels(step, at, with_w(scale(sum, 1.0f / (float)(side * side)), 0.0f));
}

/* A binomial filter of six taps each way, which keeps a small light's glow round. */
KERNEL void bloom_down(const ImageStep *step, Pixels at) {
    const float weights[6] = {1.0f / 32, 5.0f / 32, 10.0f / 32, 10.0f / 32, 5.0f / 32, 1.0f / 32};
    vec3 sum = grey(0.0f);
    for (int32_t y = 0; y < 6; y++)
        for (int32_t x = 0; x < 6; x++) {
            vec3 finer = xyz(read_source(step, 1, at.x * 2 + (x - 2), at.y * 2 + (y - 2)));
            sum = add_scaled(sum, finer, splat(weights[x] * weights[y]));
        }
    write_pixels(step, at, with_w(sum, 0.0f));
}

KERNEL void bloom_up(const ImageStep *step, Pixels at) {
    vec3 blend = mix3(xyz(read_pixels(step, 0, at)), read_enlarged(step, 1, at), splat(step->bloom.coarser_share));
    write_pixels(step, at, with_w(blend, 0.0f));
}
