/* The sampler's stratification, and the independence of its sequences. */
#define LANES 1
#include "chi_square.h"

static vec3 point_of(KernelSampler settings, uint32_t pixel, uint32_t index, uint32_t step, Dimension dimension) {
    return sample_3d(sampler_for(&settings, pixel, index, step), dimension);
}

/* Each box of 2^-x_bits by 2^-y_bits by 2^-z_bits holds as many points. */
static void assert_stratified(const vec3 *points, int count, int x_bits, int y_bits, int z_bits) {
    int counts[1024] = {0}, boxes = 1 << (x_bits + y_bits + z_bits);
    for (const vec3 *p = points; p < points + count; p++)
        counts[((int)ldexpf(p->x, x_bits) << y_bits | (int)ldexpf(p->y, y_bits)) << z_bits |
               (int)ldexpf(p->z, z_bits)]++;
    for (int i = 0; i < boxes; i++) assert_int_equal(counts[i], count / boxes);
}

static void assert_net(const vec3 *points, int bits) {
    for (int x_bits = 0; x_bits <= bits; x_bits++) assert_stratified(points, 1 << bits, x_bits, bits - x_bits, 0);
}

/* Sobol's recurrence for x + 1 starts from 1, and that for x² + x + 1 from 1 and 3. */
static void coordinates_follow_the_direction_numbers(void **state) {
    (void)state;
    uint32_t second[32] = {1u << 31}, third[32] = {1u << 31, 3u << 30}, seed = 1;
    for (int i = 1; i < 32; i++) second[i] = second[i - 1] ^ second[i - 1] >> 1;
    for (int i = 2; i < 32; i++) third[i] = third[i - 1] ^ third[i - 2] ^ third[i - 2] >> 2;
    for (int trial = 0; trial < 1000; trial++) {
        next_random(&seed);
        uint32_t index = trial < 32 ? 1u << trial : seed, y = 0, z = 0;
        for (int bit = 0; bit < 32; bit++) {
            y ^= index >> bit & 1 ? second[bit] : 0;
            z ^= index >> bit & 1 ? third[bit] : 0;
        }
        assert_int_equal(reverse_bits(sobol_second(index)), y);
        assert_int_equal(reverse_bits(sobol_third(index)), z);
    }
}

static void every_aligned_block_is_a_net(void **state) {
    (void)state;
    static const uint32_t OFFSETS[] = {0, 1024, 1u << 16, 0xfffffc00u};
    vec3 points[1024];
    for (uint32_t trial = 0; trial < 44; trial++) {
        int bits = (int)(trial % 11);
        for (uint32_t i = 0; i < 1u << bits; i++)
            points[i] = point_of((KernelSampler){SAMPLER_SOBOL, trial, 0}, trial * 65599, OFFSETS[trial % 4] + i, trial,
                                 (Dimension)(trial % DIMENSION_COUNT));
        assert_net(points, bits);
        assert_stratified(points, 1 << bits, 0, 0, bits);
        /* With the third coordinate they are a (1, m, 3)-net. */
        for (int x_bits = 0; x_bits < bits; x_bits++)
            for (int y_bits = 0; x_bits + y_bits < bits; y_bits++)
                assert_stratified(points, 1 << bits, x_bits, y_bits, bits - 1 - x_bits - y_bits);
    }
}

static void zsobol_spreads_one_net_over_neighbouring_pixels(void **state) {
    (void)state;
    vec3 points[1024];
    for (uint32_t trial = 0; trial < 20; trial++) {
        uint32_t bits = trial % 5, side_bits = trial % 4, side = 1u << side_bits, first = trial / 10 * 3 << bits,
                 count = 0;
        for (uint32_t pixel = 0; pixel < side * side; pixel++)
            for (uint32_t i = 0; i < 1u << bits; i++)
                points[count++] =
                    point_of((KernelSampler){SAMPLER_ZSOBOL, trial, bits},
                             (8 * trial + pixel % side) | (32000 + pixel / side) << 16, first + i, 2, DIMENSION_LIGHT);
        assert_net(points, (int)(bits + 2 * side_bits));
    }
}

/* The same sample of two sequences, which differ in one respect, falls evenly on the square. */
static void sequences_are_independent(void **state) {
    (void)state;
    enum { SIDE = 16, SAMPLES = 16384, SEED = 0, PIXEL, STEP, DIMENSION, RESPECTS };
    for (uint32_t kind = SAMPLER_SOBOL; kind <= SAMPLER_RANDOM; kind++)
        for (int respect = 0; respect < RESPECTS; respect++) {
            double found[SIDE * SIDE] = {0}, expected[SIDE * SIDE];
            for (uint32_t i = 0; i < SAMPLES; i++) {
                /* ZSobol ties near pixels together on purpose, so there each trial takes a far one. */
                uint32_t pixel = i % 128 * 2 | i / 128 << 17, index = i % 7, seed = kind == SAMPLER_ZSOBOL ? i : 5;
                uint32_t other = respect != PIXEL ? pixel : kind == SAMPLER_ZSOBOL ? pixel + (1u << 30) : pixel + 1;
                vec3 a = point_of((KernelSampler){kind, seed, 3}, pixel, index, 1, DIMENSION_LIGHT);
                vec3 b = point_of((KernelSampler){kind, seed + (respect == SEED), 3}, other, index,
                                  1 + (respect == STEP), respect == DIMENSION ? DIMENSION_SCATTER : DIMENSION_LIGHT);
                found[(int)(a.x * SIDE) * SIDE + (int)(b.x * SIDE)]++;
            }
            for (int i = 0; i < SIDE * SIDE; i++) expected[i] = (double)SAMPLES / (SIDE * SIDE);
            assert_counts_fit("a pair of sequences", found, expected, COUNT(found));
        }
}

static void dimensions_of_one_pixel_do_not_correlate(void **state) {
    (void)state;
    enum { SAMPLES = 4096 };
    const KernelSampler settings = {SAMPLER_SOBOL, 0, 0};
    double squares = 0;
    for (uint32_t pixel = 0; pixel < 64; pixel++) {
        double sum = 0;
        for (uint32_t i = 0; i < SAMPLES; i++)
            sum += (point_of(settings, pixel, i, 0, DIMENSION_LIGHT).x - 0.5) *
                   (point_of(settings, pixel, i, 0, DIMENSION_SCATTER).x - 0.5);
        squares += pow(12 * sum / SAMPLES, 2) / 64;
    }
    assert_true(squares < 2.0 / SAMPLES); /* white noise gives 1 / SAMPLES */
}

static bool sample_pixel(const void *filter, vec3 u, double point[2]) {
    vec3 offset = sample_filter(*(const uint32_t *)filter, u.x, u.y);
    point[0] = offset.x / 3 + 0.5;
    point[1] = offset.y / 3 + 0.5;
    return true;
}

static double filter_density(const void *filter, double x, double y) {
    x = fabs(3 * x - 1.5), y = fabs(3 * y - 1.5);
    if (*(const uint32_t *)filter == FILTER_BOX) return 9 * (x < 0.5 && y < 0.5);
    if (*(const uint32_t *)filter == FILTER_TENT) return 9 * greater(0, 1 - x) * greater(0, 1 - y);
    double spread = 2 * 0.42 * 0.42, height = exp(-(x * x + y * y) / spread);
    return height > 0.002 ? 9 * height / (M_PI * spread * 0.998) : 0;
}

static void pixel_filters_have_their_shape(void **state) {
    (void)state;
    for (uint32_t filter = FILTER_GAUSSIAN; filter <= FILTER_TENT; filter++)
        assert_distribution("a pixel filter", (Distribution){sample_pixel, filter_density, &filter});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(coordinates_follow_the_direction_numbers),
                                       cmocka_unit_test(every_aligned_block_is_a_net),
                                       cmocka_unit_test(zsobol_spreads_one_net_over_neighbouring_pixels),
                                       cmocka_unit_test(sequences_are_independent),
                                       cmocka_unit_test(dimensions_of_one_pixel_do_not_correlate),
                                       cmocka_unit_test(pixel_filters_have_their_shape)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
