/* From display-linear light to the numbers in a file. */
#pragma once
#include "kernel/image/tone.h"

typedef uint32_t unaligned_word __attribute__((aligned(1))); /* an application's bytes may start anywhere */
typedef vuint unaligned_words __attribute__((aligned(LANES == 1 ? 4 : 1)));

KERNEL vfloat srgb_curve(vfloat linear) {
    return choose(linear <= 0.0031308f, linear * 12.92f, 1.055f * vpow(linear, splat(1 / 2.4f)) - 0.055f);
}

/* SMPTE ST 2084. */
KERNEL vfloat pq_curve(vfloat linear) {
    vfloat y = vpow(linear * (PQ_WHITE / 10000), splat(2610.0f / 16384));
    return vpow((3424.0f / 4096 + 2413.0f / 128 * y) / (1.0f + 2392.0f / 128 * y), splat(2523.0f / 32));
}

/* An even spread from the R2 sequence, just short of half a step each way: a value that has a code keeps it. */
KERNEL vfloat dither_offset(Pixels at) {
    vuint fraction = (vuint)at.x * 3242174889u + (uint32_t)at.y * 2447445414u;
    return to_float((vint)fraction) * (0.98f / 4294967296.0f);
}

KERNEL vuint quantize(vfloat value, float steps, vfloat offset) {
    return to_index(saturate(value) * steps + (offset + 0.5f));
}

KERNEL void write_words(const ImageStep *step, Pixels at, vuint words) {
    unaligned_word *first = (unaligned_word *)step->planes[0] + (size_t)at.y * step->width + at.left;
    if (LANES > 1 && is_whole_run(step, at.left))
        *(unaligned_words *)first = words;
    else
        FOR_EACH_LANE (lane, at.inside) first[lane] = LANE(words, lane);
}

KERNEL_CALL void write_encoded(const ImageStep *step, Pixels at, vquad pixel) {
    const PixelCode *code = &step->code;
    if (code->bits == 32) {
        write_pixels(step, at, pixel);
        return;
    }
    vec3 color = scale(xyz(pixel), safe_ratio(splat(1.0f), pixel.w));
    vmask is_backdrop = largest(abs3(sub(color, broadcast(code->backdrop)))) < 1e-6f;
    vfloat offset = choose(except(lanes_if(code->is_dithered), is_backdrop), dither_offset(at), 0.0f);
    if (code->is_pq) {
        color = to_rec2020(color);
        color = make3(pq_curve(color.x), pq_curve(color.y), pq_curve(color.z));
    } else {
        color = make3(srgb_curve(color.x), srgb_curve(color.y), srgb_curve(color.z));
    }
    float steps = (float)((1u << code->bits) - 1);
    vuint low = quantize(color.x, steps, offset) | quantize(color.y, steps, offset) << code->bits;
    vuint high = quantize(color.z, steps, offset) | quantize(pixel.w, steps, offset) << code->bits;
    size_t first = (size_t)at.y * step->width + (uint32_t)at.left;
    if (code->bits == 8) {
        write_words(step, at, low | high << 16);
    } else {
        FOR_EACH_LANE (lane, at.inside) {
            ((unaligned_word *)step->planes[0])[2 * (first + lane)] = LANE(low, lane);
            ((unaligned_word *)step->planes[0])[2 * (first + lane) + 1] = LANE(high, lane);
        }
    }
}
