/* Density grids: tracking against plain quadrature, and renders against the box that they add up to. */
#define LANES 1
#include "io/volume_file.h"
#include "kernel/medium/volumes.h"
#include "photic.h"
#include "scene/flat/flat_scene.h"

#include "scenery.h"

static const uint32_t SIZE[3] = {61, 40, 9};
enum { CELLS = 61 * 40 * 9 };
static float densities[CELLS];

/* Rough blobs far apart, one of them on a face. */
static void fill_with_blobs(void) {
    uint32_t seed = 1;
    for (int i = 0; i < CELLS; i++) {
        int x = i % 61, y = i / 61 % 40;
        bool is_in_blob = hypot(x - 10, y - 9)<8, is_in_wall = x> 46;
        densities[i] = is_in_blob ? 2 * next_random(&seed) : is_in_wall ? 0.5f + next_random(&seed) : 0;
    }
}

static double density_at(Vector point) {
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        size_t index = 0;
        for (int axis = 2; axis >= 0; axis--) {
            double last = SIZE[axis] - 1, x = lesser(greater(vector_axis(point, axis) * SIZE[axis] - 0.5, 0), last);
            weight *= corner >> axis & 1 ? x - floor(x) : 1 - (x - floor(x));
            index = index * SIZE[axis] + (size_t)lesser(floor(x) + (corner >> axis & 1), last);
        }
        sum += weight * densities[index];
    }
    return sum;
}

static photic_volume_options unit_volume(const float *cells, double extinction) {
    photic_volume_options volume = default_volume();
    SET(volume.min, 0, 0, 0);
    SET(volume.max, 1, 1, 1);
    volume.extinction = extinction;
    volume.anisotropy = 0.4;
    volume.densities = cells;
    if (cells) memcpy(volume.resolution, SIZE, sizeof SIZE);
    return volume;
}

static void flatten_blobs(double extinction, FlatScene *flat) {
    fill_with_blobs();
    photic_volume_options volume = unit_volume(densities, extinction);
    assert_ok(volume_load(&scene, &volume, &error));
    SET(scene.environment.color, 0, 0, 0);
    assert_ok(flatten_scene(&scene, 0, NULL, flat, &error));
}

static vec3 random_point(uint32_t *seed) {
    float x = next_random(seed), y = next_random(seed);
    return make3(x, y, next_random(seed));
}

/* The first three run along the axes. */
static Segment random_segment(uint32_t *seed, int nth) {
    vec3 origin = random_point(seed), target = random_point(seed);
    if (nth < 3) target = make3(nth == 0 ? 1 : origin.x, nth == 1 ? 0 : origin.y, nth == 2 ? 1 : origin.z);
    return (Segment){origin, normalize(sub(target, origin)), length(sub(target, origin))};
}

static double depth_along(const Segment *ray, double distance) {
    double sum = 0;
    for (int i = 0; i < 2000; i++) {
        vec3 point = add_scaled(ray->origin, ray->direction, (float)((i + 0.5) / 2000 * distance));
        sum += density_at((Vector){point.x, point.y, point.z});
    }
    return sum * distance / 2000;
}

static void interpolates_between_cell_centres(void **state) {
    (void)state;
    FlatScene flat;
    flatten_blobs(3, &flat);
    uint32_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        vec3 point = saturate3(sub(scale(random_point(&seed), 1.1f), grey(0.05f)));
        assert_within(grid_extinction(flat.kernel.fog.volumes, true, point),
                      3 * density_at((Vector){point.x, point.y, point.z}), 1e-4);
    }
    flat_scene_free(&flat);
}

static void tracking_has_no_bias(void **state) {
    (void)state;
    enum { TRIALS = 10000 };
    FlatScene flat;
    flatten_blobs(9, &flat);
    const KernelFog *fog = &flat.kernel.fog;
    uint32_t seed = 3;
    for (int nth = 0; nth < 60; nth++) {
        Segment ray = random_segment(&seed, nth);
        FogSpan span = {ray.origin, ray.direction, 0, ray.length};
        double passed = 0, past_half = 0;
        for (uint32_t i = 0; i < TRIALS; i++) {
            passed += fog_transmittance(fog, true, &ray, NONE, hash(seed + i));
            Flight flight = track_grid(fog->volumes, true, &span, depth_of(next_random(&seed)), hash(seed));
            past_half += flight.distance > ray.length / 2;
        }
        double whole = exp(-9 * depth_along(&ray, ray.length)), half = exp(-9 * depth_along(&ray, ray.length / 2));
        assert_within(passed / TRIALS, whole, 4 * sqrt(whole * (1 - whole) / TRIALS) + 1e-4);
        assert_within(past_half / TRIALS, half, 4 * sqrt(half * (1 - half) / TRIALS) + 1e-4);
    }
    flat_scene_free(&flat);
}

static void the_densest_smoke_is_opaque_and_ends(void **state) {
    (void)state;
    FlatScene flat;
    flatten_blobs(1e9, &flat);
    uint32_t seed = 4;
    for (int nth = 0; nth < 300; nth++) {
        Segment ray = random_segment(&seed, nth);
        double depth = depth_along(&ray, ray.length);
        float passed = fog_transmittance(&flat.kernel.fog, true, &ray, NONE, seed);
        if (depth == 0 || depth > 0.03) assert_within(passed, depth == 0, 0);
    }
    flat_scene_free(&flat);
}

static photic_status flatten_and_free(void) {
    FlatScene flat;
    photic_status status = flatten_scene(&scene, 0, NULL, &flat, &error);
    flat_scene_free(&flat);
    return status;
}

static void flattening_survives_lack_of_memory(void **state) {
    (void)state;
    FlatScene flat;
    flatten_blobs(1, &flat);
    flat_scene_free(&flat);
    assert_survives_lack_of_memory(flatten_and_free());
}

/* The mean of a picture of these volumes, with a small lamp inside them and a sun. */
static double render_mean(const photic_volume_options *volumes, int count, int lanes, int samples) {
    enum { SIDE = 32, VALUES = 4 * SIDE * SIDE };
    photic_engine_options machine = default_engine();
    machine.device = PHOTIC_DEVICE_CPU;
    machine.lanes = lanes;
    photic_engine *engine = NULL;
    photic_scene *world = NULL;
    assert_ok(photic_engine_create(&machine, &engine, &error));
    assert_ok(photic_scene_create(engine, &world, &error));
    for (int i = 0; i < count; i++) assert_ok(photic_scene_add_volume(world, &volumes[i], &error));

    photic_light_options lamp = default_light(), sun = lamp;
    lamp.type = PHOTIC_LIGHT_SPHERE;
    lamp.intensity = 0.3;
    SET(lamp.position, 0.3, 0.35, 0.7);
    sun.type = PHOTIC_LIGHT_DIRECTIONAL;
    assert_ok(photic_scene_add_light(world, &lamp, NULL, &error));
    assert_ok(photic_scene_add_light(world, &sun, NULL, &error));
    photic_camera_options camera = default_camera();
    SET(camera.position, 0.5, 0.5, 2.8);
    SET(camera.target, 0.5, 0.5, 0);
    assert_ok(photic_scene_set_camera(world, &camera, &error));
    assert_ok(photic_scene_commit(world, NULL, &error));

    photic_render_options options = default_render();
    options.size[0] = options.size[1] = SIDE;
    options.samples = samples;
    options.bounces = 3;
    photic_render *render = NULL;
    static float rgba[VALUES];
    assert_ok(photic_render_create(world, &options, &render, &error));
    assert_ok(photic_render_converge(render, NULL, NULL, &error));
    assert_ok(photic_render_read(render, rgba, VALUES, &error));
    assert_int_equal(photic_render_get_stats(render).invalid_samples, 0);
    photic_render_destroy(render);
    photic_scene_destroy(world);
    photic_engine_destroy(engine);
    double sum = 0;
    for (int i = 0; i < VALUES; i += 4) sum += rgba[i];
    return sum / (SIDE * SIDE);
}

static void grids_equal_the_box_that_they_add_up_to(void **state) {
    (void)state;
    static float rest[CELLS];
    photic_volume_options box = unit_volume(NULL, 3), pair[2] = {unit_volume(rest, 1.5), unit_volume(densities, 1.5)};
    double wanted = render_mean(&box, 1, 0, 256);
    assert_true(wanted > 0.05);
    for (int i = 0; i < CELLS; i++) rest[i] = 2;
    assert_within(render_mean(pair, 1, 0, 256), wanted, 0.01 * wanted);
    fill_with_blobs();
    for (int i = 0; i < CELLS; i++) rest[i] = 2 - densities[i];
    assert_within(render_mean(pair, 2, 0, 256), wanted, 0.01 * wanted);
}

static void vector_widths_agree(void **state) {
    (void)state;
    fill_with_blobs();
    photic_volume_options volumes[2] = {unit_volume(densities, 6), unit_volume(NULL, 0.5)};
    double widest = render_mean(volumes, 2, 0, 2);
    assert_within(render_mean(volumes, 2, 1, 2), widest, 2e-3 * widest);
}

int main(void) {
    const struct CMUnitTest tests[] = {scene_test(interpolates_between_cell_centres),
                                       scene_test(tracking_has_no_bias),
                                       scene_test(the_densest_smoke_is_opaque_and_ends),
                                       scene_test(flattening_survives_lack_of_memory),
                                       cmocka_unit_test(grids_equal_the_box_that_they_add_up_to),
                                       cmocka_unit_test(vector_widths_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
