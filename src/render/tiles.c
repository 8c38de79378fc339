#include "render/tiles.h"

#include <string.h>

#include "base/parallel.h"
#include "base/transform.h"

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

void measure_sensitivities(const Host *host, const Tiles *tiles, float darkness, Quad *sensitivities) {
    parallel_for(host->threads, tiles->rows, sense_row, &(Sensing){tiles, darkness, sensitivities});
}

/* Checkpoints count on this order: the pixels of most passes first, and among those in Morton order within blocks. */
Round list_pixels(const Tiles *tiles, uint32_t samples, uint32_t *pixels) {
    enum { BLOCK = 8 };
    Round round = {samples, {0}};
    uint32_t next[MOST_PASSES + 1] = {0};
    for (int is_writing = 0; is_writing < 2; is_writing++) {
        for (uint32_t top = 0; top < tiles->rows; top += BLOCK)
            for (uint32_t i = 0; i < (tiles->columns + BLOCK - 1) / BLOCK * BLOCK * BLOCK; i++) {
                uint32_t column = i / (BLOCK * BLOCK) * BLOCK + (i & 1) + (i >> 1 & 2) + (i >> 2 & 4);
                uint32_t row = top + (i >> 1 & 1) + (i >> 2 & 2) + (i >> 3 & 4);
                if (column >= tiles->columns || row >= tiles->rows) continue;
                const uint8_t *passes = &tiles->passes[2 * ((size_t)row * tiles->columns + column)];
                for (uint32_t y = row * TILE_SIDE; y < (row + 1) * TILE_SIDE && y < tiles->height; y++)
                    for (uint32_t x = column * TILE_SIDE; x < (column + 1) * TILE_SIDE && x < tiles->width; x++) {
                        uint32_t place = next[passes[(x + y) % 2]]++;
                        if (is_writing) pixels[place] = x | y << 16;
                    }
            }
        for (uint32_t passes = MOST_PASSES + 1, start = 0; !is_writing && passes--;) {
            uint32_t count = next[passes];
            next[passes] = start;
            start += count;
            if (passes) round.pixel_counts[passes - 1] = start;
        }
    }
    return round;
}

Round list_all_pixels(const Tiles *tiles, uint32_t samples, uint32_t *pixels) {
    memset(tiles->passes, 1, 2 * tile_count(tiles));
    return list_pixels(tiles, samples, pixels);
}

/* A pixel's need is its noise over the root of its cost. It comes from the other colour's pixels around it. Its own
 * samples have no say, or one that had missed a rare bright path would look smooth, stop early and stay dark. */
static void measure_needs(const Tiles *tiles) {
    const float own_weight = 3, least_need = 0.1f;
    double sum = 0;
    for (uint32_t y = 0; y < tiles->rows; y++)
        for (uint32_t x = 0; x < tiles->columns; x++) {
            size_t tile = (size_t)y * tiles->columns + x;
            for (size_t color = 0; color < 2; color++) {
                float variance = own_weight * tiles->surveys[tile].variance[1 - color];
                for (int i = 0; i < 9; i++) variance += tiles->surveys[neighbour(tiles, x, y, i)].variance[1 - color];
                sum += tiles->scratch[2 * tile + color] = sqrtf(variance / (1 + tiles->surveys[tile].radiance.w));
            }
        }
    float mean = (float)(sum / (2.0 * (double)tile_count(tiles)));
    for (size_t i = 0; i < 2 * tile_count(tiles); i++)
        tiles->scratch[i] = mean > 0 ? tiles->scratch[i] / mean + least_need : 1;
}

/* Brings each colour of each tile as near to `level` times its need as whole passes can. Returns the mean passes. */
static double assign_passes(const Tiles *tiles, float level, float pass_samples, float limit) {
    size_t total = 0;
    for (size_t i = 0; i < 2 * tile_count(tiles); i++) {
        float samples = tiles->surveys[i / 2].samples[i % 2];
        float wanted = (level * tiles->scratch[i] - samples) / pass_samples + 0.5f,
              allowed = (limit - samples) / pass_samples;
        total += tiles->passes[i] = (uint8_t)greater(0, lesser(lesser(wanted, allowed), MOST_PASSES));
    }
    return (double)total / (2.0 * (double)tile_count(tiles));
}

Round list_noisy_pixels(const Tiles *tiles, uint32_t pass_samples, double budget, uint32_t limit, uint32_t *pixels) {
    measure_needs(tiles);
    float low = 1, high = 1e11f;
    while (high > 1.01f * low) {
        float middle = sqrtf(low * high);
        *(assign_passes(tiles, middle, (float)pass_samples, (float)limit) * pass_samples < budget ? &low : &high) =
            middle;
    }
    assign_passes(tiles, high, (float)pass_samples, (float)limit);
    return list_pixels(tiles, pass_samples, pixels);
}
