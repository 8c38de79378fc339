/* Edge-adaptive spatial upsampling (EASU), the method of AMD's FidelityFX Super Resolution 1: a short Lanczos-like
 * kernel, turned to the local edge and stretched along it. It works on square roots, which are nearly perceptual. */
#pragma once
#include "kernel/image/detail.h"
#include "kernel/image/encode.h"

/* The 4×4 source pixels around an output pixel. The corners are not used. */
typedef struct Window {
    vquad taps[4][4];
    vfloat luma[4][4];
    vfloat x, y; /* where the output pixel lies, from tap (1, 1) */
} Window;

typedef struct Edge {
    vfloat x, y;     /* the direction across it */
    vfloat strength; /* 1 for a steady slope, 0 for none or for a ridge */
} Edge;

KERNEL bool is_window_corner(int row, int column) { return row % 3 == 0 && column % 3 == 0; }

KERNEL void read_window(const ImageStep *step, Pixels at, Window *window) {
    vfloat x = source_x(step, at);
    float y = source_y(step, at);
    int32_t top = (int32_t)(y + 1) - 1;
    Detail detail;
    const Detail *fit = step->planes[DETAIL_SLOPES] ? &detail : NULL;
    if (fit) read_detail(step, at, &detail);
    window->x = x - vfloor(x);
    window->y = splat(y - (float)top);
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            if (is_window_corner(row, column)) continue;
            vint tap_x = to_int(vfloor(x)) + (column - 1);
            vquad linear = read_source(step, DETAIL_GRADED, tap_x, top + row - 1);
            vec3 light = fit ? with_detail(step, fit, tap_x, top + row - 1, xyz(linear)) : xyz(linear);
            vquad tap = with_w(sqrt3(light), safe_sqrt(linear.w));
            window->taps[row][column] = tap;
            window->luma[row][column] = tap.y + 0.5f * (tap.x + tap.z) + tap.w;
        }
}

KERNEL vfloat steadiness(vfloat before, vfloat middle, vfloat after) {
    return square(saturate(safe_ratio(vabs(after - before), vmax(vabs(after - middle), vabs(middle - before)))));
}

KERNEL Edge find_edge(const Window *window) {
    vfloat x = splat(0.0f), y = x, strength = x;
    for (int row = 1; row < 3; row++)
        for (int column = 1; column < 3; column++) {
            vfloat weight = (column == 1 ? 1.0f - window->x : window->x) * (row == 1 ? 1.0f - window->y : window->y);
            vfloat left = window->luma[row][column - 1], right = window->luma[row][column + 1];
            vfloat up = window->luma[row - 1][column], down = window->luma[row + 1][column];
            vfloat middle = window->luma[row][column];
            x += weight * (right - left);
            y += weight * (down - up);
            strength += weight * 0.5f * (steadiness(left, middle, right) + steadiness(up, middle, down));
        }
    vfloat size = vsqrt(x * x + y * y);
    vmask is_flat = size < 1.0f / 181;
    Edge edge = {choose(is_flat, 1.0f, x / size), choose(is_flat, 0.0f, y / size), square(strength)};
    return edge;
}

KERNEL vfloat within_taps(vfloat value, vfloat a, vfloat b, vfloat c, vfloat d) {
    return square(vclamp(value, vmin(vmin(a, b), vmin(c, d)), vmax(vmax(a, b), vmax(c, d))));
}

KERNEL void upscale(const ImageStep *step, Pixels at) {
    Window window;
    read_window(step, at, &window);
    Edge edge = find_edge(&window);
    vfloat across = mix(1.0f, 1.0f / vmax(vabs(edge.x), vabs(edge.y)), edge.strength);
    vfloat along = mix(1.0f, 0.5f, edge.strength), lobe = mix(0.5f, 0.21f, edge.strength), reach = 1.0f / lobe;
    vec3 color = grey(0.0f);
    vfloat alpha = splat(0.0f), total = alpha;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            if (is_window_corner(row, column)) continue;
            vfloat x = (float)(column - 1) - window.x, y = (float)(row - 1) - window.y;
            vfloat squared =
                vmin(square((x * edge.x + y * edge.y) * across) + square((y * edge.x - x * edge.y) * along), reach);
            vfloat weight = (25.0f / 16 * square(0.4f * squared - 1.0f) - 9.0f / 16) * square(lobe * squared - 1.0f);
            color = add_scaled(color, xyz(window.taps[row][column]), weight);
            alpha += window.taps[row][column].w * weight;
            total += weight;
        }

    /* Staying within the four nearest pixels removes the ringing, and keeps a flat backdrop exact. */
    vquad a = window.taps[1][1], b = window.taps[1][2], c = window.taps[2][1], d = window.taps[2][2];
    color = scale(color, 1.0f / total);
    write_encoded(step, at,
                  make4(within_taps(color.x, a.x, b.x, c.x, d.x), within_taps(color.y, a.y, b.y, c.y, d.y),
                        within_taps(color.z, a.z, b.z, c.z, d.z), within_taps(alpha / total, a.w, b.w, c.w, d.w)));
}
