/* Reading and writing the pixels of planes. */
#pragma once
#include "kernel/image/image_data.h"
#include "kernel/lanes/vec3.h"

/* Neighbours in a row, one for each lane. */
typedef struct Pixels {
    int32_t left, y;
    vint x;
    vmask inside;
} Pixels;

/* The nearest of 0 to count - 1. */
KERNEL vuint nearest_index(vint index, uint32_t count) {
    return choose_uint(index < 0, 0u, choose_uint(index < (int32_t)count, (vuint)index, count - 1));
}

KERNEL uint32_t nearest_row(int32_t y, uint32_t height) {
    return y < 0 ? 0 : y < (int32_t)height ? (uint32_t)y : height - 1;
}

/* The border repeats outside the plane. */
KERNEL vquad read_at(const void *plane, uint32_t width, uint32_t height, vint x, int32_t y) {
    return gather_quad(all_lanes(), (const Quad *)plane + (size_t)nearest_row(y, height) * width,
                       nearest_index(x, width));
}

KERNEL vquad read_pixels(const ImageStep *step, int plane, Pixels at) {
    return read_at(step->planes[plane], step->width, step->height, at.x, at.y);
}

KERNEL vec3 read_optional(const ImageStep *step, int plane, Pixels at, float otherwise) {
    return step->planes[plane] ? xyz(read_pixels(step, plane, at)) : grey(otherwise);
}

KERNEL vquad read_source(const ImageStep *step, int plane, vint x, int32_t y) {
    return read_at(step->planes[plane], step->source_width, step->source_height, x, y);
}

/* Where the pixels' centres lie among those of the source. */
KERNEL vfloat source_x(const ImageStep *step, Pixels at) {
    return (to_float(at.x) + 0.5f) * ((float)step->source_width / (float)step->width) - 0.5f;
}
KERNEL float source_y(const ImageStep *step, Pixels at) {
    return ((float)at.y + 0.5f) * ((float)step->source_height / (float)step->height) - 0.5f;
}

KERNEL bool is_whole_run(const ImageStep *step, int32_t left) {
    return left >= 0 && (uint32_t)left + LANES <= step->width;
}

KERNEL void write_plane(const ImageStep *step, int plane, Pixels at, vquad value) {
    Quad scrap, *row = (Quad *)step->planes[plane] + (size_t)at.y * step->width;
    store_quad(writable(at.inside, locate(at.inside, row, (vuint)at.x), &scrap), 0, value);
}

KERNEL void write_pixels(const ImageStep *step, Pixels at, vquad value) { write_plane(step, 0, at, value); }

/* By rows. */
KERNEL vec3 apply_matrix(vec3 color, float xx, float xy, float xz, float yx, float yy, float yz, float zx, float zy,
                         float zz) {
    return make3(dot(color, make3(xx, xy, xz)), dot(color, make3(yx, yy, yz)), dot(color, make3(zx, zy, zz)));
}

KERNEL vec3 power3(vec3 base, float exponent) { return exp3(scale(log3(base), exponent)); }
KERNEL vec3 positive3(vec3 color) { return max3(color, grey(0.0f)); }

/* The part of a colour by which its largest channel passes `level`. */
KERNEL vec3 excess_over(vec3 color, float level) {
    return scale(color, safe_ratio(vmax(largest(color) - level, 0.0f), largest(color)));
}
