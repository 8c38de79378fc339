/* Enlarging a preview's finished bytes, one direction at a time. The cubic is a soft one, since a few samples leave
 * edges ragged. */
#pragma once
#include "kernel/image/encode.h"

/* Mitchell and Netravali's with B = 0.7 and C = 0.15, for the nearer and the further taps. */
KERNEL vfloat near_weight(vfloat distance) { return (4.6f + square(distance) * (4.8f * distance - 8.7f)) * (1.0f / 6); }
KERNEL vfloat far_weight(vfloat distance) { return square(distance - 2.0f) * (2.3f - 1.6f * distance) * (1.0f / 6); }

KERNEL vfloat byte_of(vuint word, int channel) { return from_index(word >> 8 * channel & 0xffu); }

KERNEL vuint read_word(const ImageStep *step, vint x, vint y) {
    return gather_uint(all_lanes(), (const uint32_t *)step->planes[1],
                       nearest_index(y, step->source_height) * step->source_width +
                           nearest_index(x, step->source_width));
}

KERNEL void write_blend(const ImageStep *step, Pixels at, const vuint *taps, const vfloat *weights, int count) {
    vec3 color = grey(0.0f);
    vfloat alpha = splat(0.0f), zero = alpha;
    UNROLLED for (int i = 0; i < count; i++) {
        vfloat weight = weights[i] * byte_of(taps[i], 3);
        color = add_scaled(color, make3(byte_of(taps[i], 0), byte_of(taps[i], 1), byte_of(taps[i], 2)), weight);
        alpha += weight;
    }
    color = scale(color, 1.0f / (255.0f * vmax(alpha, 0.5f)));
    write_words(step, at,
                quantize(color.x, 255, zero) | quantize(color.y, 255, zero) << 8 | quantize(color.z, 255, zero) << 16 |
                    quantize(alpha * (1.0f / 255), 255, zero) << 24);
}

/* Rays through the pixels' centres leave stairs. A short blur along each edge, whose direction the Sobel gradients
 * of the pixel give, evens them out. */
KERNEL void smooth_stairs(const ImageStep *step, Pixels at) {
    vint row = (vint)splat_uint((uint32_t)at.y);
    vfloat right = splat(0.0f), down = right;
    UNROLLED for (int y = -1; y < 2; y++) UNROLLED for (int x = -1; x < 2; x++) {
        vuint word = read_word(step, at.x + x, row + y);
        vfloat luma = byte_of(word, 0) + 2.0f * byte_of(word, 1) + byte_of(word, 2) + byte_of(word, 3);
        right += luma * (float)(x * (2 - y * y));
        down += luma * (float)(y * (2 - x * x));
    }
    vfloat size = vsqrt(right * right + down * down), reach = safe_ratio(saturate(size * (1.0f / 256)), size);
    vuint taps[5];
    vfloat weights[5];
    UNROLLED for (int i = 0; i < 5; i++) {
        vfloat along = (float)(i - 2) * reach;
        taps[i] =
            read_word(step, at.x + to_int(vfloor(0.5f - along * down)), row + to_int(vfloor(0.5f + along * right)));
        weights[i] = splat((float)(i < 3 ? i + 1 : 5 - i) / 9);
    }
    write_blend(step, at, taps, weights, 5);
}

/* `place` is how far the pixel lies from the second tap towards the third. */
KERNEL void write_cubic(const ImageStep *step, Pixels at, const vuint taps[4], vfloat place) {
    const vfloat weights[4] = {far_weight(1.0f + place), near_weight(place), near_weight(1.0f - place),
                               far_weight(2.0f - place)};
    write_blend(step, at, taps, weights, 4);
}

KERNEL void widen(const ImageStep *step, Pixels at) {
    const uint32_t *row = (const uint32_t *)step->planes[1] + (size_t)at.y * step->source_width;
    vfloat x = source_x(step, at);
    vuint taps[4];
    UNROLLED for (int i = 0; i < 4; i++) taps[i] =
        gather_uint(all_lanes(), row, nearest_index(to_int(vfloor(x)) + (i - 1), step->source_width));
    write_cubic(step, at, taps, x - vfloor(x));
}

/* The source has room for a whole vector past its end. */
KERNEL void heighten(const ImageStep *step, Pixels at) {
    float y = source_y(step, at);
    int32_t top = (int32_t)(y + 1) - 1;
    vuint taps[4];
    UNROLLED for (int i = 0; i < 4; i++) taps[i] =
        *(const unaligned_words *)((const uint32_t *)step->planes[1] +
                                   (size_t)nearest_row(top + i - 1, step->source_height) * step->width + at.left);
    write_cubic(step, at, taps, splat(y - (float)top));
}
