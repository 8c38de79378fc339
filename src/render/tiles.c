#include "render/tiles.h"

#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"
#include "base/transform.h"

/* A block is a square of tiles, and a strip is some rows of blocks. */
enum { BLOCK = 8, MOST_STRIPS = 128, TILES_PER_THREAD = 1 << 14 };

static Vector tile_radiance(const Tiles *tiles, size_t tile) {
    Quad radiance = tiles->surveys[tile].radiance;
    return (Vector){radiance.x, radiance.y, radiance.z};
}

/* Of the positive values in `scratch`, to within 5%: a histogram of their leading bits. 0 if there are none. */
static float scratch_quantile(const Tiles *tiles, double share) {
    enum { SHIFT = 19, BINS = 1 << (31 - SHIFT) };
    uint32_t histogram[BINS] = {0}, bits = 0;
    double left = 0;
    for (size_t i = 0; i < tile_count(tiles); i++) {
        if (!(tiles->scratch[i] > 0)) continue;
        memcpy(&bits, &tiles->scratch[i], sizeof bits);
        histogram[bits >> SHIFT]++;
        left += share;
    }
    uint32_t bin = 0;
    while (bin < BINS - 1 && left > histogram[bin]) left -= histogram[bin++];
    float value = 0;
    bits = bin ? (2 * bin + 1) << (SHIFT - 1) : 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float measure_darkness(const Tiles *tiles) {
    for (size_t i = 0; i < tile_count(tiles); i++) tiles->scratch[i] = (float)luminance_of(tile_radiance(tiles, i));
    return 0.1f * scratch_quantile(tiles, 0.5);
}

double typical_steps(const Tiles *tiles) {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < tile_count(tiles); i++) {
        double steps = tiles->surveys[i].radiance.w;
        sum += steps;
        squares += steps * steps;
    }
    return sum > 0 ? squares / sum : 0;
}

double typical_variance(const Tiles *tiles) {
    for (size_t i = 0; i < tile_count(tiles); i++)
        tiles->scratch[i] = 0.5f * (tiles->surveys[i].variance[0] + tiles->surveys[i].variance[1]);
    return scratch_quantile(tiles, 0.7);
}

double noise_level(const Tiles *tiles, uint32_t limit) {
    const float invisible = 1e-3f;
    for (size_t i = 0; i < tile_count(tiles); i++) {
        const TileSurvey *tile = &tiles->surveys[i];
        float error =
            sqrtf(0.5f * (tile->variance[0] / tile->samples[0] + tile->variance[1] / fmaxf(tile->samples[1], 1)));
        tiles->scratch[i] = error > invisible && tile->samples[0] < 0.75f * (float)limit ? error : 0;
    }
    return scratch_quantile(tiles, 0.9);
}

/* One of the 3×3 tiles around a place; at the film's edge, the nearest. */
static size_t neighbour(const Tiles *tiles, uint32_t x, uint32_t y, int which) {
    uint32_t column = x + which % 3 - 1, row = y + which / 3 - 1;
    return (size_t)(row < tiles->rows ? row : y) * tiles->columns + (column < tiles->columns ? column : x);
}

static int useful_threads(const Tiles *tiles) {
    return (int)lesser(tiles->threads, 1 + (double)tile_count(tiles) / TILES_PER_THREAD);
}

typedef struct Sensing {
    const Tiles *tiles;
    double darkness;
    Quad *sensitivities;
} Sensing;

/* Dark tiles weigh more in the mean, so a lamp in view does not make the wall beside it count for nothing. */
static void sense_row(void *context, size_t y, int worker) {
    (void)worker;
    const Sensing *job = context;
    const Tiles *tiles = job->tiles;
    for (uint32_t x = 0; x < tiles->columns; x++) {
        Vector sum = {0, 0, 0};
        double weights = 0, least = 2 * job->darkness;
        for (int i = 0; i < 9; i++) {
            Vector radiance = tile_radiance(tiles, neighbour(tiles, x, (uint32_t)y, i));
            double weight = 1 / (luminance_of(radiance) + 10 * job->darkness);
            sum = vector_add(sum, vector_scale(radiance, weight));
            weights += weight;
        }
        Vector mean = vector_scale(sum, 1 / weights);
        job->sensitivities[y * tiles->columns + x] = (Quad){
            (float)(1 / (3 * mean.x + least)), (float)(1 / (3 * mean.y + least)), (float)(1 / (3 * mean.z + least)), 0};
    }
}

void measure_sensitivities(const Tiles *tiles, float darkness, Quad *sensitivities) {
    parallel_for(useful_threads(tiles), tiles->rows, sense_row, &(Sensing){tiles, darkness, sensitivities});
}

static uint32_t strip_rows(const Tiles *tiles) { return ((tiles->rows - 1) / (MOST_STRIPS * BLOCK) + 1) * BLOCK; }
static size_t strip_count(const Tiles *tiles) { return (tiles->rows - 1) / strip_rows(tiles) + 1; }

static uint32_t strip_top(const Tiles *tiles, size_t strip) {
    return (uint32_t)lesser((double)strip * strip_rows(tiles), tiles->rows);
}

static void for_each_strip(const Tiles *tiles, ParallelTask task, void *context) {
    parallel_for(useful_threads(tiles), strip_count(tiles), task, context);
}

typedef struct Listing {
    const Tiles *tiles;
    uint32_t *pixels;
    uint32_t next[MOST_STRIPS][MOST_PASSES + 1]; /* how many pixels have so many passes, and then where they go */
} Listing;

static uint32_t tile_extent(uint32_t tile, uint32_t pixels) {
    return pixels - tile * TILE_SIDE < TILE_SIDE ? pixels - tile * TILE_SIDE : TILE_SIDE;
}

static void count_strip(void *context, size_t strip, int worker) {
    (void)worker;
    Listing *listing = context;
    const Tiles *tiles = listing->tiles;
    uint32_t counts[MOST_PASSES + 1] = {0};
    for (uint32_t row = strip_top(tiles, strip); row < strip_top(tiles, strip + 1); row++)
        for (uint32_t column = 0; column < tiles->columns; column++) {
            const uint8_t *passes = &tiles->passes[2 * ((size_t)row * tiles->columns + column)];
            uint32_t area = tile_extent(column, tiles->width) * tile_extent(row, tiles->height);
            counts[passes[0]] += area - area / 2;
            counts[passes[1]] += area / 2;
        }
    memcpy(listing->next[strip], counts, sizeof counts);
}

static void list_strip(void *context, size_t strip, int worker) {
    (void)worker;
    const Listing *listing = context;
    const Tiles *tiles = listing->tiles;
    uint32_t *next[MOST_PASSES + 1];
    for (int passes = 0; passes <= MOST_PASSES; passes++) next[passes] = listing->pixels + listing->next[strip][passes];
    for (uint32_t top = strip_top(tiles, strip); top < strip_top(tiles, strip + 1); top += BLOCK)
        for (uint32_t i = 0; i < (tiles->columns + BLOCK - 1) / BLOCK * BLOCK * BLOCK; i++) {
            uint32_t column = i / (BLOCK * BLOCK) * BLOCK + (i & 1) + (i >> 1 & 2) + (i >> 2 & 4);
            uint32_t row = top + (i >> 1 & 1) + (i >> 2 & 2) + (i >> 3 & 4);
            if (column >= tiles->columns || row >= tiles->rows) continue;
            const uint8_t *own = &tiles->passes[2 * ((size_t)row * tiles->columns + column)],
                          passes[2] = {own[0], own[1]};
            uint32_t corner = column * TILE_SIDE | row * TILE_SIDE << 16;
            uint32_t width = tile_extent(column, tiles->width), height = tile_extent(row, tiles->height);
            for (uint32_t y = 0; y < height; y++)
                for (uint32_t x = 0; x < width; x++) *next[passes[(x + y) % 2]]++ = corner + (x | y << 16);
        }
}

/* Checkpoints count on this order: the pixels of most passes first, and among those in Morton order within blocks. */
Round list_pixels(const Tiles *tiles, uint32_t samples, uint32_t *pixels) {
    Round round = {samples, {0}};
    Listing listing;
    listing.tiles = tiles;
    listing.pixels = pixels;
    for_each_strip(tiles, count_strip, &listing);
    for (uint32_t passes = MOST_PASSES + 1, start = 0; passes--;) {
        for (size_t strip = 0; strip < strip_count(tiles); strip++) {
            uint32_t count = listing.next[strip][passes];
            listing.next[strip][passes] = start;
            start += count;
        }
        if (passes) round.pixel_counts[passes - 1] = start;
    }
    for_each_strip(tiles, list_strip, &listing);
    return round;
}

Round list_all_pixels(const Tiles *tiles, uint32_t samples, uint32_t *pixels) {
    memset(tiles->passes, 1, 2 * tile_count(tiles));
    return list_pixels(tiles, samples, pixels);
}

/* A pixel's need is its noise over the root of its cost. It comes from the other colour's pixels around it. Its own
 * samples have no say, or one that had missed a rare bright path would look smooth, stop early and stay dark. */
static void measure_strip(void *context, size_t strip, int worker) {
    (void)worker;
    const Tiles *tiles = context;
    const float own_weight = 3;
    for (uint32_t y = strip_top(tiles, strip); y < strip_top(tiles, strip + 1); y++)
        for (uint32_t x = 0; x < tiles->columns; x++) {
            size_t tile = (size_t)y * tiles->columns + x;
            const TileSurvey *own = &tiles->surveys[tile];
            float variances[2] = {own_weight * own->variance[0], own_weight * own->variance[1]};
            for (int i = 0; i < 9; i++) {
                const TileSurvey *near = &tiles->surveys[neighbour(tiles, x, y, i)];
                for (int color = 0; color < 2; color++) variances[color] += near->variance[color];
            }
            for (size_t color = 0; color < 2; color++)
                tiles->scratch[2 * tile + color] = sqrtf(variances[1 - color] / (1 + own->radiance.w));
        }
}

static void measure_needs(const Tiles *tiles) {
    const float least_need = 0.1f;
    for_each_strip(tiles, measure_strip, (void *)tiles);
    double sum = 0;
    for (size_t i = 0; i < 2 * tile_count(tiles); i++) sum += tiles->scratch[i];
    float mean = (float)(sum / (2.0 * (double)tile_count(tiles)));
    for (size_t i = 0; i < 2 * tile_count(tiles); i++)
        tiles->scratch[i] = mean > 0 ? tiles->scratch[i] / mean + least_need : 1;
}

typedef struct Assignment {
    const Tiles *tiles;
    float level, pass_samples, limit;
    atomic_size_t total;
} Assignment;

/* Of a sample. Whole numbers sum alike in any order. */
static uint32_t tile_cost(const TileSurvey *tile) { return (uint32_t)(16 * (1 + tile->radiance.w)); }

/* Of the samples so far. */
static double mean_cost(const Tiles *tiles) {
    double samples = 0, cost = 0;
    for (const TileSurvey *tile = tiles->surveys; tile < tiles->surveys + tile_count(tiles); tile++) {
        samples += tile->samples[0];
        cost += (double)tile->samples[0] * tile_cost(tile);
    }
    return cost / samples;
}

static void assign_strip(void *context, size_t strip, int worker) {
    (void)worker;
    Assignment *job = context;
    const Tiles tiles = *job->tiles;
    const float level = job->level, pass_samples = job->pass_samples, limit = job->limit;
    size_t total = 0, end = 2 * (size_t)strip_top(&tiles, strip + 1) * tiles.columns;
    for (size_t i = 2 * (size_t)strip_top(&tiles, strip) * tiles.columns; i < end; i++) {
        float samples = tiles.surveys[i / 2].samples[i % 2];
        float wanted = (level * tiles.scratch[i] - samples) / pass_samples + 0.5f,
              allowed = (limit - samples) / pass_samples;
        float passes = allowed < wanted ? allowed : wanted;
        passes = passes > 0 ? passes : 0;
        tiles.passes[i] = (uint8_t)(passes < MOST_PASSES ? passes : MOST_PASSES);
        total += (size_t)tiles.passes[i] * tile_cost(&tiles.surveys[i / 2]);
    }
    job->total += total;
}

/* Brings each colour of each tile as near to `level` times its need as whole passes can. Returns the mean cost of those
 * passes. */
static double assign_passes(const Tiles *tiles, float level, float pass_samples, float limit) {
    Assignment assignment = {tiles, level, pass_samples, limit, 0};
    for_each_strip(tiles, assign_strip, &assignment);
    return (double)assignment.total / (2.0 * (double)tile_count(tiles));
}

Round list_noisy_pixels(const Tiles *tiles, uint32_t pass_samples, double budget, uint32_t limit, uint32_t *pixels) {
    measure_needs(tiles);
    budget *= mean_cost(tiles);
    float low = 1, high = 1e11f;
    while (high > 1.01f * low) {
        float middle = sqrtf(low * high);
        *(assign_passes(tiles, middle, (float)pass_samples, (float)limit) * pass_samples < budget ? &low : &high) =
            middle;
    }
    assign_passes(tiles, high, (float)pass_samples, (float)limit);
    return list_pixels(tiles, pass_samples, pixels);
}
