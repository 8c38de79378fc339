/* Pearson's test of a sampling routine against its density. One lane only. */
#pragma once
#include "flat_scenery.h"

enum { BINS_ACROSS = 24, BIN_COUNT = BINS_ACROSS * BINS_ACROSS, CHI_SQUARE_SAMPLES = 60000 };

/* Bins that expect little are pooled. */
static inline void assert_counts_fit(const char *label, const double *found, const double *expected, size_t count) {
    double sum = 0, freedom = 0, pooled_found = 0, pooled_expected = 0;
    for (size_t i = 0; i < count; i++) {
        if (expected[i] < 8) {
            pooled_found += found[i];
            pooled_expected += expected[i];
        } else {
            sum += pow(found[i] - expected[i], 2) / expected[i];
            freedom++;
        }
    }
    sum += pow(pooled_found - pooled_expected, 2) / greater(pooled_expected, 8);
    /* Wilson and Hilferty's normal approximation; a right routine passes 4.3 once in 100,000 times. */
    double deviations = (cbrt(sum / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
    if (freedom >= 3 && deviations < 4.3) return;
    print_error("%s: chi-square is %.0f over %.0f bins\n", label, sum, freedom);
    _fail(__FILE__, __LINE__);
}

/* On the unit square. A routine may give no sample, as often as its density falls short of 1. */
typedef struct Distribution {
    bool (*sample)(const void *context, vec3 u, double point[2]);
    double (*density)(const void *context, double x, double y);
    const void *context;
} Distribution;

/* The mean over a square, subdivided where it is not even. */
static inline double mean_density(Distribution distribution, double x, double y, double size, int levels) {
    double values[9], least = INFINITY, most = 0, sum = 0;
    for (int row = 0, i = 0; row < 3; row++)
        for (int column = 0; column < 3; column++, i++) {
            double along = 0.5 + (column - 1) * 0.4999, down = 0.5 + (row - 1) * 0.4999;
            values[i] = distribution.density(distribution.context, x + along * size, y + down * size);
            least = lesser(least, values[i]);
            most = greater(most, values[i]);
            sum += values[i] * (row == 1 ? 4 : 1) * (column == 1 ? 4 : 1) / 36;
        }
    bool has_edge = least == 0 && most > 0;
    if (!levels || (!has_edge && (most - least) * size * size * CHI_SQUARE_SAMPLES < 2)) return sum;
    sum = 0;
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 2; column++)
            sum += mean_density(distribution, x + column * size / 2, y + row * size / 2, size / 2, levels - 1) / 4;
    return sum;
}

static inline void assert_distribution(const char *label, Distribution distribution) {
    double found[BIN_COUNT + 1] = {0}, expected[BIN_COUNT + 1] = {[BIN_COUNT] = CHI_SQUARE_SAMPLES};
    const double size = 1.0 / BINS_ACROSS;
    uint32_t seed = 7;
    for (int i = 0; i < CHI_SQUARE_SAMPLES; i++) {
        float x = next_random(&seed), y = next_random(&seed);
        double point[2];
        bool is_inside = distribution.sample(distribution.context, make3(x, y, next_random(&seed)), point) &&
                         point[0] >= 0 && point[0] < 1 && point[1] >= 0 && point[1] < 1;
        found[is_inside ? (int)(point[1] / size) * BINS_ACROSS + (int)(point[0] / size) : BIN_COUNT]++;
    }
    for (int row = 0, i = 0; row < BINS_ACROSS; row++)
        for (int column = 0; column < BINS_ACROSS; column++, i++) {
            expected[i] =
                mean_density(distribution, column * size, row * size, size, 5) * CHI_SQUARE_SAMPLES / BIN_COUNT;
            expected[BIN_COUNT] -= expected[i];
        }
    /* What is left over also holds the error of the quadrature. */
    assert_within(found[BIN_COUNT], expected[BIN_COUNT], 0.003 * CHI_SQUARE_SAMPLES + 4.3 * sqrt(found[BIN_COUNT]));
    assert_counts_fit(label, found, expected, BIN_COUNT);
}

/* Of directions within `reach` radians of longitude and latitude of the frame's z; π is the whole sphere. */
typedef struct Directions {
    bool (*sample)(const void *context, vec3 u, vec3 *direction);
    float (*density)(const void *context, vec3 direction);
    const void *context;
    Frame frame;
    double reach;
} Directions;

static inline double reach_in_height(const Directions *directions) { return sin(lesser(directions->reach, M_PI / 2)); }

static inline bool sample_in_window(const void *context, vec3 u, double point[2]) {
    const Directions *directions = context;
    vec3 direction;
    if (!directions->sample(directions->context, u, &direction)) return false;
    assert_within(length(direction), 1, 1e-4);
    vec3 local = to_local(directions->frame, direction);
    point[0] = 0.5 + 0.5 * atan2f(local.x, local.z) / directions->reach;
    point[1] = 0.5 + 0.5 * local.y / reach_in_height(directions);
    return true;
}

static inline double density_in_window(const void *context, double x, double y) {
    const Directions *directions = context;
    double angle = (2 * x - 1) * directions->reach, height = (2 * y - 1) * reach_in_height(directions);
    double radius = sqrt(1 - height * height);
    vec3 direction = to_world(directions->frame, make3(radius * sin(angle), height, radius * cos(angle)));
    return directions->density(directions->context, direction) * 4 * directions->reach * reach_in_height(directions);
}

static inline void assert_directions(const char *label, Directions directions) {
    assert_distribution(label, (Distribution){sample_in_window, density_in_window, &directions});
}
