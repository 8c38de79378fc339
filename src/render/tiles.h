/* What the survey of a film's tiles says: how bright the picture is, how noisy, and where samples are worth most. */
#pragma once
#include <stddef.h>

#include "kernel/learning_data.h"

typedef struct Tiles {
    uint32_t width, height; /* of the film */
    uint32_t columns, rows;
    int threads;
    const TileSurvey *surveys;
    float *scratch;  /* two for each tile */
    uint8_t *passes; /* likewise: for each colour, how many of the round's passes it takes part in */
} Tiles;

static inline size_t tile_count(const Tiles *tiles) { return (size_t)tiles->columns * tiles->rows; }

/* A tenth of the typical radiance of what is not black. 0 if everything is. */
float measure_darkness(const Tiles *tiles);

/* For each tile, weights that make a radiance relative to what lies around it. */
void measure_sensitivities(const Tiles *tiles, float darkness, Quad *sensitivities);

/* The relative variance of one sample in a typical tile. */
double typical_variance(const Tiles *tiles);

/* The steps of a path, with each tile weighted by its own, so that an empty background does not count. */
double typical_steps(const Tiles *tiles);

/* The relative standard error that nine in ten of the noisy tiles are within, of those not yet near `limit` samples. */
double noise_level(const Tiles *tiles, uint32_t limit);

enum { MOST_PASSES = 16 };

/* Passes of equal length. Each takes the first pixels of one list, and fewer than the one before. */
typedef struct Round {
    uint32_t samples;
    uint32_t pixel_counts[MOST_PASSES + 1]; /* 0 after the last */
} Round;

/* The round that `passes` describes. */
Round list_pixels(const Tiles *tiles, uint32_t samples, uint32_t *pixels);

/* One pass over every pixel, with near ones together. */
Round list_all_pixels(const Tiles *tiles, uint32_t samples, uint32_t *pixels);

/* Shares out the work of about `budget` usual samples a pixel for the least relative error, with no pixel going past
 * `limit`. */
Round list_noisy_pixels(const Tiles *tiles, uint32_t pass_samples, double budget, uint32_t limit, uint32_t *pixels);
