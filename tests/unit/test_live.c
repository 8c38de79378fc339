/* Refining, queries and the render loop. */
#include "gpu_app.h"

static App app;
static float wanted[VALUES];

#define works(function, ...) assert_works(&app, function(__VA_ARGS__, &app.error))
#define assert_near(found, expected, tolerance) assert_true(fabs((double)(found) - (expected)) <= (tolerance))
#define live_test(test) cmocka_unit_test_setup_teardown(test, open_still_life, close_still_life)

static int open_still_life(void **state) {
    (void)state;
    int failed = open_app(&app, PHOTIC_DEVICE_CPU, NULL) || render_still_life(&app, 32, false);
    memcpy(wanted, app.pixels, sizeof wanted);
    return failed;
}

static int close_still_life(void **state) {
    (void)state;
    close_app(&app);
    return 0;
}

static double samples(void) { return photic_render_get_stats(app.render).samples; }

static photic_camera_options camera_at(const char *position, const char *target) {
    photic_camera_options camera = photic_camera_defaults();
    works(photic_option_parse, PHOTIC_GROUP_CAMERA, &camera, "position", position);
    works(photic_option_parse, PHOTIC_GROUP_CAMERA, &camera, "target", target);
    return camera;
}

static void refining_in_steps_gives_the_same_bytes(void **state) {
    (void)state;
    assert_works(&app, start_render(&app, 32, false));
    int steps = 0;
    for (photic_render_state now = PHOTIC_RENDER_STARTING; now != PHOTIC_RENDER_FINISHED; steps++)
        works(photic_render_refine, app.render, 0, &now);
    assert_true(steps > 5);
    assert_works(&app, finish_render(&app));
    assert_memory_equal(app.pixels, wanted, sizeof wanted);
}

static void a_budget_keeps_the_samples_and_a_quality_does_not(void **state) {
    (void)state;
    photic_render *other = app.render;
    app.render = NULL;
    assert_works(&app, start_render(&app, 8, false));
    assert_works(&app, finish_render(&app));
    photic_render_options options = photic_render_get_options(app.render);
    options.samples = 32;
    works(photic_render_set_options, app.render, &options);
    assert_true(samples() == 8);
    assert_works(&app, finish_render(&app));
    assert_memory_equal(app.pixels, wanted, sizeof wanted);

    options.bounces++;
    works(photic_render_set_options, app.render, &options);
    assert_true(samples() == 0 && photic_render_get_stats(other).samples == 32);
    photic_render_destroy(other);
}

static void limits_on_work_fail_and_keep_the_samples(void **state) {
    (void)state;
    uint64_t rays = photic_render_get_stats(app.render).rays;
    assert_works(&app, start_render(&app, 32, false));
    photic_render_options options = photic_render_get_options(app.render);
    options.ray_budget = (double)rays / 4;
    works(photic_render_set_options, app.render, &options);
    assert_int_equal(finish_render(&app), PHOTIC_OVER_BUDGET);
    assert_int_in_range(photic_render_get_stats(app.render).rays, rays / 4, rays * 3 / 4);
    options.ray_budget = 0, options.timeout = 1e-9;
    works(photic_render_set_options, app.render, &options);
    assert_int_equal(finish_render(&app), PHOTIC_OVER_BUDGET);
    options.timeout = 0;
    works(photic_render_set_options, app.render, &options);
    assert_works(&app, finish_render(&app));
    assert_memory_equal(app.pixels, wanted, sizeof wanted);
}

static void a_render_may_have_its_own_camera(void **state) {
    (void)state;
    photic_camera_options camera = camera_at("3,2,1", "0,0,0");
    works(photic_render_set_camera, app.render, &camera);
    assert_works(&app, finish_render(&app));
    assert_memory_not_equal(app.pixels, wanted, sizeof wanted);
    memcpy(wanted, app.pixels, sizeof wanted);
    works(photic_render_set_camera, app.render, NULL);
    works(photic_scene_set_camera, app.scene, &camera);
    works(photic_scene_commit, app.scene, NULL);
    assert_works(&app, finish_render(&app));
    assert_memory_equal(app.pixels, wanted, sizeof wanted);
}

static void a_resolved_camera_gives_the_same_view(void **state) {
    (void)state;
    for (int projection = PHOTIC_PERSPECTIVE; projection <= PHOTIC_ORTHOGRAPHIC; projection++) {
        photic_camera_options camera = photic_camera_defaults();
        camera.projection = projection, camera.shift[0] = 0.1;
        for (int turn = 0; turn < 2; turn++) {
            memcpy(wanted, app.pixels, sizeof wanted);
            works(photic_scene_set_camera, app.scene, &camera);
            works(photic_scene_commit, app.scene, NULL);
            assert_works(&app, start_render(&app, 1, true));
            assert_works(&app, finish_render(&app));
            works(photic_scene_resolve_camera, app.scene, WIDE, HIGH, &camera);
        }
        assert_alike(app.pixels, wanted);
    }
}

/* From straight above, the cube's top is 0.9 high and spans ±0.4; the floor spans ±1. */
static void picks_and_depths_are_those_of_the_geometry(void **state) {
    (void)state;
    photic_camera_options camera = camera_at("0,5,0", "0,0,0");
    camera.projection = PHOTIC_ORTHOGRAPHIC, camera.height = 3;
    works(photic_render_set_camera, app.render, &camera);
    photic_hit hit;
    works(photic_render_pick, app.render, 0.55, 0.4, &hit);
    assert_int_equal(hit.object.stamp, photic_scene_object_at(app.scene, 1).stamp);
    assert_near(hit.point[0], 0.05 * 3 * WIDE / HIGH, 1e-5);
    assert_near(hit.point[2], -0.3, 1e-5);
    assert_near(hit.depth, 4.1, 1e-5);
    assert_near(hit.normal[1], 1, 1e-3);
    works(photic_render_pick, app.render, 0.01, 0.5, &hit);
    assert_int_equal(hit.object.stamp, 0);

    float depths[49];
    works(photic_render_sample_depths, app.render, 0.5, 0.5, 0.375, depths);
    for (int i = 0; i < 49; i++) {
        int ring = (int)greater(abs(i % 7 - 3), abs(i / 7 - 3));
        assert_near(depths[i], ring < 2 ? 4.1 : ring < 3 ? 5 : 0, 1e-5);
    }
    works(photic_render_sample_depths, app.render, 0.5, 0.5, 0, depths);
    assert_near(depths[0], 4.1, 1e-5);
}

static void helpers_give_bounds_normals_and_tangents(void **state) {
    (void)state;
    double bounds[2][3];
    assert_true(photic_scene_get_bounds(app.scene, bounds));
    assert_near(bounds[0][0], -1, 1e-6);
    assert_near(bounds[1][1], 0.9, 1e-6);

    /* A roof with its ridge on Z. */
    const float positions[] = {0, 1, 0, 0, 1, 1, 1, 0, 0, -1, 0, 0}, uvs[] = {0, 0, 1, 0, 0, 1, 0, -1};
    float normals[12], tangents[16];
    photic_mesh_data mesh = {4, 2, positions, .uvs = {uvs}, .indices = (const uint32_t[]){0, 1, 2, 0, 3, 1}};
    works(photic_mesh_make_normals, app.engine, &mesh, normals);
    assert_near(normals[1], 1, 1e-6);
    assert_near(normals[6], M_SQRT1_2, 1e-6);
    mesh.normals = normals;
    works(photic_mesh_make_tangents, app.engine, &mesh, tangents);
    for (int i = 0; i < 4; i++) assert_near(tangents[4 * i + 2], 1, 1e-4);
}

typedef struct Drag {
    int moves_left, calls;
    bool holds;
} Drag;

static bool drag_cube(void *user, photic_scene *scene) {
    Drag *drag = user;
    drag->calls++;
    if (drag->moves_left > 0) {
        const double matrix[12] = {0.4, 0, 0, 0.1 * drag->moves_left--, 0, 0.4, 0, 0.5, 0, 0, 0.4, 0};
        works(photic_scene_set_transform, scene, photic_scene_object_at(scene, 1), matrix, NULL);
    }
    return drag->holds;
}

static photic_frame finish_loop(photic_loop *loop) {
    photic_frame frame = {.is_finished = false};
    while (!frame.is_finished) works(photic_loop_tick, loop, &frame);
    return frame;
}

static void the_loop_previews_while_things_move_and_then_finishes(void **state) {
    (void)state;
    photic_settings settings = {photic_render_get_options(app.render), photic_display_defaults()};
    settings.display.denoise = PHOTIC_DENOISE_JNLM;
    photic_loop_options options = photic_loop_defaults();
    options.idle_time = 0;
    photic_loop *loop = NULL;
    photic_frame frame;
    Drag drag = {3, 0, true};
    works(photic_loop_create, app.scene, &settings, &options, &loop);
    works(photic_loop_add_sync, loop, drag_cube, &drag);
    for (int tick = 0; tick < 6; tick++) {
        works(photic_loop_tick, loop, &frame);
        assert_true(frame.is_new && frame.is_preview && frame.width == WIDE && frame.samples == 0);
    }
    photic_loop_remove_sync(loop, drag_cube, &drag);
    frame = finish_loop(loop);
    assert_true(drag.calls == 6 && !frame.is_preview && frame.samples == 32);

    /* A change of the display shows anew what a display of its own would, and takes no sample. */
    uint64_t rays = photic_render_get_stats(photic_loop_get_render(loop)).rays;
    static uint8_t pixels[VALUES];
    photic_display *display = NULL;
    settings.display.exposure = -1;
    works(photic_loop_set_settings, loop, &settings);
    frame = finish_loop(loop);
    assert_int_equal(photic_render_get_stats(photic_loop_get_render(loop)).rays, rays);
    assert_works(&app, finish_render(&app));
    works(photic_display_create, app.engine, &settings.display, &display);
    works(photic_display_read, display, app.render, pixels, VALUES);
    assert_memory_equal(frame.rgba, pixels, VALUES);
    photic_display_destroy(display);
    works(photic_loop_tick, loop, &frame);
    assert_true(frame.is_finished && !frame.is_new);

    works(photic_loop_show_output, loop, PHOTIC_OUTPUT_NORMAL);
    assert_memory_not_equal(finish_loop(loop).rgba, pixels, VALUES);
    assert_int_equal(photic_render_get_options(photic_loop_get_render(loop)).aov, 0);
    settings.render.bounces = 1;
    works(photic_loop_set_settings, loop, &settings);
    works(photic_loop_tick, loop, &frame);
    assert_true(frame.is_preview && frame.samples == 0);
    photic_loop_destroy(loop);
}

int main(void) {
    const struct CMUnitTest tests[] = {live_test(refining_in_steps_gives_the_same_bytes),
                                       live_test(a_budget_keeps_the_samples_and_a_quality_does_not),
                                       live_test(limits_on_work_fail_and_keep_the_samples),
                                       live_test(a_render_may_have_its_own_camera),
                                       live_test(a_resolved_camera_gives_the_same_view),
                                       live_test(picks_and_depths_are_those_of_the_geometry),
                                       live_test(helpers_give_bounds_normals_and_tangents),
                                       live_test(the_loop_previews_while_things_move_and_then_finishes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
