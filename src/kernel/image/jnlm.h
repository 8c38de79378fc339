/* A joint non-local-means denoiser. A pixel is averaged with those whose surroundings differ from its own by no more
 * than noise explains (Rousselle et al. 2012), and whose albedo and normal match. Passes at a growing spacing reach far
 * at a fixed cost (Dammertz et al. 2010), and each hands on the variance that it leaves. */
#pragma once
#include "kernel/image/pixels.h"

/* The signal's channels. Red and blue are stored less the luminance. */
enum { JNLM_LUMINANCE, JNLM_RED, JNLM_BLUE, JNLM_VARIANCE };
enum { JNLM_ALBEDO = 0, JNLM_NORMAL = 3 };

#define JNLM_BRIGHTEST 1e17f /* sums of its square are still floats */

typedef vfloat unaligned_floats __attribute__((aligned(4)));

/* One row of a plane, from the lanes' first pixel on. */
typedef struct Runs {
    float *start;
    ptrdiff_t pitch;
} Runs;

KERNEL Runs runs_at(const ImageStep *step, int plane, size_t channels, int32_t left, int32_t y) {
    size_t pitch = JNLM_PITCH(step->width);
    Runs runs = {(float *)step->planes[plane] + nearest_row(y, step->height) * channels * pitch + JNLM_PADDING + left,
                 (ptrdiff_t)pitch};
    return runs;
}
KERNEL Runs signal_at(const ImageStep *step, int plane, int32_t left, int32_t y) {
    return runs_at(step, plane, JNLM_SIGNAL_CHANNELS, left, y);
}
KERNEL Runs guides_at(const ImageStep *step, int32_t left, int32_t y) {
    return runs_at(step, 1, JNLM_GUIDE_CHANNELS, left, y);
}

KERNEL vfloat load_run(Runs runs, int channel, int32_t shift) {
    return *(const unaligned_floats *)(runs.start + channel * runs.pitch + shift);
}
KERNEL void store_run(Runs runs, int channel, vfloat value) {
    *(unaligned_floats *)(runs.start + channel * runs.pitch) = value;
}

KERNEL vec3 load_runs(Runs runs, int first, int32_t shift) {
    return make3(load_run(runs, first, shift), load_run(runs, first + 1, shift), load_run(runs, first + 2, shift));
}

KERNEL void store_runs(Runs runs, int first, vec3 value) {
    store_run(runs, first, value.x);
    store_run(runs, first + 1, value.y);
    store_run(runs, first + 2, value.z);
}

/* Whether the columns that are `margin` either side of x are in the picture. */
KERNEL vmask has_columns(const ImageStep *step, vint x, int32_t margin) {
    return (x >= margin) & (x < (int32_t)step->width - margin);
}

KERNEL vec3 jnlm_divisor(const ImageStep *step, vec3 albedo) {
    return step->jnlm.is_times_albedo ? add(albedo, grey(0.12f)) : grey(1.0f);
}

KERNEL void jnlm_split(const ImageStep *step, Pixels at) {
    Runs signal = signal_at(step, 0, at.left, at.y), guides = guides_at(step, at.left, at.y);
    vec3 albedo = read_optional(step, 3, at, 1), divisor = jnlm_divisor(step, albedo);
    vquad pixel = read_pixels(step, 2, at);
    vec3 color = min3(divide(xyz(pixel), divisor), grey(JNLM_BRIGHTEST));
    vfloat level = luminance(color);
    store_runs(signal, JNLM_LUMINANCE, make3(level, color.x - level, color.z - level));
    store_run(signal, JNLM_VARIANCE, vmin(pixel.w / square(luminance(divisor)), JNLM_BRIGHTEST * JNLM_BRIGHTEST));
    store_runs(guides, JNLM_ALBEDO, albedo);
    store_runs(guides, JNLM_NORMAL, read_optional(step, 4, at, 0));
}

/* A pixel far brighter than the ring around it would be spread into a pattern of the filter's taps. It keeps only
 * the light that its samples agree on, and that stays where it is. */
KERNEL void jnlm_tame(const ImageStep *step, Pixels at) {
    vfloat ring = splat(0.0f), count = ring;
    for (int32_t y = -2; y <= 2; y++)
        for (int32_t x = -2; x <= 2; x += y == -2 || y == 2 ? 1 : 4) {
            vmask counts = has_columns(step, at.x + x, 0);
            ring += choose(counts, load_run(signal_at(step, 1, at.left, at.y + y), JNLM_LUMINANCE, x), 0.0f);
            count += choose(counts, 1.0f, 0.0f);
        }
    Runs in = signal_at(step, 1, at.left, at.y), out = signal_at(step, 0, at.left, at.y);
    vec3 color = load_runs(in, JNLM_LUMINANCE, 0);
    vfloat variance = load_run(in, JNLM_VARIANCE, 0),
           limit = (step->jnlm.is_preview ? 12.0f : 24.0f) * safe_ratio(ring, count);
    vfloat certain = step->jnlm.has_variance ? color.x - 1.5f * vsqrt(variance)
                     : step->jnlm.is_preview ? splat(0.0f)
                                             : color.x;
    vmask is_stray = (color.x > limit) & lanes_if(step->jnlm.is_times_albedo);
    store_runs(out, JNLM_LUMINANCE, scale(color, choose(is_stray, safe_ratio(vmax(limit, certain), color.x), 1.0f)));
    store_run(out, JNLM_VARIANCE, choose(is_stray, vmin(variance, square(limit)), variance));
}

/* The noise that would explain how far a pixel is from the mean of two opposite neighbours. */
KERNEL vfloat roughness(Runs above, Runs row, Runs below, int32_t x, int direction) {
    int32_t shift = direction == 3 ? 1 : direction - 1;
    vfloat pair = load_run(direction == 3 ? row : above, JNLM_LUMINANCE, x - shift) +
                  load_run(direction == 3 ? row : below, JNLM_LUMINANCE, x + shift);
    return square(2.0f * load_run(row, JNLM_LUMINANCE, x) - pair) * (1.0f / 6);
}

/* Along an edge only noise remains, so the smoothest of four directions measures it. The samples' own variance, which
 * overstates the noise of stratified samples, tells a small highlight from a stray one. */
KERNEL void jnlm_variance(const ImageStep *step, Pixels at) {
    vfloat zero = splat(0.0f), sums[4] = {zero, zero, zero, zero}, sampled = zero, count = zero, own = splat(ENDLESS);
    for (int32_t y = -2; y <= 2; y++) {
        Runs above = signal_at(step, 1, at.left, at.y + y - 1), row = signal_at(step, 1, at.left, at.y + y);
        Runs below = signal_at(step, 1, at.left, at.y + y + 1);
        for (int32_t x = -2; x <= 2; x++) {
            vmask counts = has_columns(step, at.x + x, 1);
            UNROLLED for (int direction = 0; direction < 4; direction++) {
                vfloat noise = choose(counts, roughness(above, row, below, x, direction), 0.0f);
                sums[direction] += noise;
                if (x == 0 && y == 0) own = vmin(own, noise);
            }
            sampled += choose(counts, load_run(row, JNLM_VARIANCE, x), 0.0f);
            count += choose(counts, 1.0f, 0.0f);
        }
    }
    Runs in = signal_at(step, 1, at.left, at.y), out = signal_at(step, 0, at.left, at.y);
    vfloat variance = 4.0f * vmax(safe_ratio(vmin(vmin(sums[0], sums[1]), vmin(sums[2], sums[3])), count), 1.5f * own);
    vfloat bound = vmax(safe_ratio(sampled, count), load_run(in, JNLM_VARIANCE, 0));
    /* A few samples may all agree by chance. */
    variance = choose(lanes_if(step->jnlm.has_variance) & (bound > 0.0f), vmin(variance, bound), variance);
    store_runs(out, JNLM_LUMINANCE, load_runs(in, JNLM_LUMINANCE, 0));
    store_run(out, JNLM_VARIANCE, variance);
}

/* What a pixel is compared by: itself, the luminance of its four neighbours, and its guides. */
typedef struct Patch {
    vec3 color, albedo, normal;
    vfloat variance, left, right, up, down;
} Patch;

KERNEL Patch read_patch(const ImageStep *step, Pixels at, int32_t x, int32_t y) {
    Runs row = signal_at(step, 2, at.left, at.y + y), guides = guides_at(step, at.left, at.y + y);
    Patch patch = {load_runs(row, JNLM_LUMINANCE, x),
                   load_runs(guides, JNLM_ALBEDO, x),
                   load_runs(guides, JNLM_NORMAL, x),
                   load_run(row, JNLM_VARIANCE, x),
                   load_run(row, JNLM_LUMINANCE, x - 1),
                   load_run(row, JNLM_LUMINANCE, x + 1),
                   load_run(signal_at(step, 2, at.left, at.y + y - 1), JNLM_LUMINANCE, x),
                   load_run(signal_at(step, 2, at.left, at.y + y + 1), JNLM_LUMINANCE, x)};
    return patch;
}

/* The same both ways, so that light is moved about and not lost. A pixel's variance counts only up to a multiple of the
 * other's, or a glint would pass for noise everywhere and flood its surroundings. The factors here were fitted to long
 * renders of a room and two products. */
KERNEL vfloat patch_distance(const Patch *a, const Patch *b, vmask has_sides, bool is_preview) {
    vec3 color = sub(a->color, b->color), albedo = sub(a->albedo, b->albedo), normal = sub(a->normal, b->normal);
    vfloat around = square(a->up - b->up) + square(a->down - b->down) +
                    choose(has_sides, square(a->left - b->left) + square(a->right - b->right), 0.0f);
    vfloat difference = 0.64f * square(color.x) + 0.09f * around + 0.4f * (square(color.y) + square(color.z));
    vfloat noise = vmin(a->variance + b->variance, (is_preview ? 60.0f : 6.0f) * vmin(a->variance, b->variance)) + TINY;
    return 0.5f * vmax(difference / noise - 1.6f, 0.0f) + 4.0f * dot(albedo, albedo) +
           (is_preview ? 1.5f : 5.0f) * dot(normal, normal);
}

/* Close to exp(-distance), and 0 from 8 on. */
KERNEL vfloat falloff(vfloat distance) { return square(square(square(vmax(1.0f - 0.125f * distance, 0.0f)))); }

KERNEL void jnlm_filter(const ImageStep *step, Pixels at) {
    int32_t spacing = step->jnlm.spacing;
    /* In a preview, a pixel that is like none of its nearest neighbours is still better off with some of their light.
     */
    float most = step->jnlm.is_preview && spacing <= 2 ? 0.5f + (float)spacing : ENDLESS;
    Patch own = read_patch(step, at, 0, 0);
    vec3 sum = grey(0.0f);
    vfloat variance = splat(0.0f), total = variance;
    for (int32_t y = -2; y <= 2; y++) {
        if ((uint32_t)(at.y + y * spacing) >= step->height) continue;
        for (int32_t x = -2; x <= 2; x++) {
            Patch other = read_patch(step, at, x * spacing, y * spacing);
            vmask has_sides = has_columns(step, at.x, 1) & has_columns(step, at.x + x * spacing, 1);
            vfloat distance = vmin(patch_distance(&own, &other, has_sides, step->jnlm.is_preview), most) +
                              0.5f * (float)(x * x + y * y);
            vfloat weight = choose(has_columns(step, at.x + x * spacing, 0), falloff(distance), 0.0f);
            sum = add_scaled(sum, other.color, weight);
            variance += square(weight) * other.variance;
            total += weight;
        }
    }
    Runs out = signal_at(step, 0, at.left, at.y);
    vfloat share = 1.0f / vmax(total, 1.0f);
    store_runs(out, JNLM_LUMINANCE, scale(sum, share));
    store_run(out, JNLM_VARIANCE, variance * square(share));
}

KERNEL void jnlm_join(const ImageStep *step, Pixels at) {
    vec3 signal = load_runs(signal_at(step, 2, at.left, at.y), JNLM_LUMINANCE, 0);
    vfloat green = luminance(make3(signal.y, 0.0f, signal.z)) / -luminance(make3(0.0f, 1.0f, 0.0f));
    vec3 color = positive3(add(grey(signal.x), make3(signal.y, green, signal.z)));
    vec3 albedo = load_runs(guides_at(step, at.left, at.y), JNLM_ALBEDO, 0);
    write_pixels(step, at, with_w(mul(color, jnlm_divisor(step, albedo)), 0.0f));
}
