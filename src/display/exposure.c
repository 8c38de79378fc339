/* The meter reads a grid of cells, so that noise averages out. It takes the mean of their square roots, which lies
 * between the plain mean, ruled by lamps, and the geometric one, ruled by dark corners. */
#include "display/exposure.h"

#include <stdlib.h>

enum { CELLS_ACROSS = 48, PIXELS_ACROSS_CELL = 12 /* at most this many are read */ };

static const double KEY = 0.2;             /* where the mean goes */
static const double HIGHLIGHT_RANK = 0.98; /* brighter cells count as this one */
static const double HIGHLIGHT = 0.8;       /* a flat picture is brightened, by up to a stop, until that cell is here */
static const double UNSEEN = 1.0 / 40;     /* cells this far below the mean are background, not subject */

/* The luminance of what is there, not of the backdrop; 0 if that is too little to tell. */
static float read_cell(const Picture *picture, size_t column, size_t row) {
    size_t left = column * picture->width / CELLS_ACROSS, right = (column + 1) * picture->width / CELLS_ACROSS;
    size_t top = row * picture->height / CELLS_ACROSS, bottom = (row + 1) * picture->height / CELLS_ACROSS;
    double light = 0, cover = 0, count = 0;
    for (size_t y = top; y < bottom; y += (bottom - top - 1) / PIXELS_ACROSS_CELL + 1)
        for (size_t x = left; x < right; x += (right - left - 1) / PIXELS_ACROSS_CELL + 1) {
            Quad radiance = picture->radiance[y * picture->width + x];
            light += 0.2126 * radiance.x + 0.7152 * radiance.y + 0.0722 * radiance.z;
            cover += picture->transparency ? 1 - picture->transparency[y * picture->width + x].y : 1;
            count++;
        }
    return cover > 0.02 * count ? (float)(light / cover) : 0;
}

static int by_level(const void *a, const void *b) {
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

double measure_exposure(const Picture *picture) {
    float cells[CELLS_ACROSS * CELLS_ACROSS];
    size_t count = 0, first = 0;
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        cells[count] = read_cell(picture, i % CELLS_ACROSS, i / CELLS_ACROSS);
        count += cells[count] > 0;
    }
    if (!count) return NAN;
    qsort(cells, count, sizeof *cells, by_level);
    for (;;) {
        double highlight = cells[first + (size_t)(HIGHLIGHT_RANK * (double)(count - first))], roots = 0;
        for (size_t i = first; i < count; i++) roots += sqrt(fmin(cells[i], highlight));
        double mean = pow(roots / (double)(count - first), 2);
        if (cells[first] >= UNSEEN * mean) {
            double gain = fmin(fmax(KEY / mean, HIGHLIGHT / highlight), 2 * KEY / mean);
            return fmin(fmax(log2(gain), -64), 64);
        }
        while (cells[first] < UNSEEN * mean) first++;
    }
}

double lit_share(const Picture *picture, double stops) {
    double lit = 0, least = UNSEEN * KEY * exp2(-stops);
    size_t count = (size_t)picture->width * picture->height, step = count / 10000 + 1, read = 0;
    for (size_t i = 0; i < count; i += step, read++) {
        Quad radiance = picture->radiance[i];
        lit += fmaxf(radiance.x, fmaxf(radiance.y, radiance.z)) > least;
    }
    return lit / (double)read;
}
