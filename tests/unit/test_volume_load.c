#include "scenery.h"

#include "io/volume_file.h"

static float density_at(const DensityGrid *grid, uint32_t x, uint32_t y, uint32_t z) {
    uint32_t brick = (z / 8 * bricks_across(grid->resolution[1]) + y / 8) * bricks_across(grid->resolution[0]) + x / 8;
    return grid->cells[grid->bricks[brick] + (z % 8 * 8 + y % 8) * 8 + x % 8];
}

static void an_array_keeps_its_cells_and_stores_no_empty_brick(void **state) {
    (void)state;
    static float densities[20][3][11];
    uint32_t seed = 1;
    for (int i = 0; i < 8 * 33; i++) densities[i / 33][i / 11 % 3][i % 11] = next_random(&seed) - 0.2f;
    densities[1][1][1] = densities[19][2][10] = NAN;
    photic_volume_options options = default_volume();
    options.densities = densities[0][0];
    memcpy(options.resolution, (uint32_t[]){11, 3, 20}, sizeof options.resolution);
    assert_survives_lack_of_memory(volume_load(&scene, &options, &error));
    const DensityGrid *grid = &scene.volumes.items[0].grid;
    for (uint32_t i = 0; i < 20 * 33; i++)
        assert_within(density_at(grid, i % 11, i / 11 % 3, i / 33), greater(0, densities[i / 33][i / 11 % 3][i % 11]),
                      0);
    assert_int_equal(memory_size(grid->cells), sizeof(float) * 3 * BRICK_CELLS);
}

static void a_box_is_placed_after_it_is_sized(void **state) {
    (void)state;
    photic_volume_options options = default_volume();
    SET(options.min, 1, 2, 3);
    assert_refused(volume_load(&scene, &options, &error), error, "both min and max");
    SET(options.max, 2, 2, 6);
    assert_refused(volume_load(&scene, &options, &error), error, "Y axis");
    options.max[1] = 4;
    SET(options.rotation, 0, 90, 0);
    SET(options.position, 10, 0, 0);
    assert_ok(volume_load(&scene, &options, &error));
    assert_vector(transform_point(&scene.volumes.items[0].to_world, (Vector){1, 1, 1}), 1e-12, 16, 4, -2);
    options.scale[1] = 0;
    assert_refused(volume_load(&scene, &options, &error), error, "flat");
    options.densities = (const float[]){1};
    assert_refused(volume_load(&scene, &options, &error), error, "a grid of 0×0×0 cells");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(an_array_keeps_its_cells_and_stores_no_empty_brick),
        scene_test(a_box_is_placed_after_it_is_sized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
