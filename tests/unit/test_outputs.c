/* The public calls on surface outputs. */
#include "canvas.h"
#include "photic.h"

#include "render/cryptomatte.h"

enum { SIDE = 16, PIXELS = SIDE * SIDE, CENTRE = 4 * (SIDE / 2 * SIDE + SIDE / 2) };
#define BIT(name) (1u << PHOTIC_OUTPUT_##name)
#define assert_ok(call) assert_string_equal((call) == PHOTIC_OK ? "" : error.message, "")
#define render_test(test) cmocka_unit_test_setup_teardown(test, start, end)

static photic_scene *scene;
static photic_render *render;
static int64_t engine_bytes;
static photic_mesh_id mesh;
static photic_render_options wishes;
static float corners[] = {-9, -9, 0, 9, -9, 0, 0, 9, 0};

static void aim_camera(double x) {
    photic_camera_options camera = photic_camera_defaults();
    memcpy(camera.position, (double[]){x, 0, 4}, sizeof camera.position);
    memcpy(camera.target, (double[]){x, 0, 0}, sizeof camera.target);
    camera.fov_y = 90; /* 2 pixels to the metre */
    assert_ok(photic_scene_set_camera(scene, &camera, &error));
}

/* A converged render of the second instance of a wall, which hides the first. */
static int start(void **state) {
    if (start_canvas(state)) return 1;
    engine_bytes = engine->memory.bytes;
    assert_ok(photic_scene_create(engine, &scene, &error));
    assert_ok(photic_scene_add_mesh(scene, &(photic_mesh_data){3, 1, .positions = corners}, &mesh, &error));
    photic_object_options wall = photic_object_defaults();
    wall.mesh = mesh;
    for (int i = 0; i < 2; i++) {
        wall.name = i ? NULL : "wall";
        wall.position[2] = i - 1;
        assert_ok(photic_scene_add_object(scene, &wall, NULL, &error));
    }
    aim_camera(0);
    wishes = photic_render_defaults();
    wishes.size[0] = wishes.size[1] = SIDE;
    wishes.samples = 4;
    return photic_scene_commit(scene, NULL, &error) || photic_render_create(scene, &wishes, &render, &error) ||
           photic_render_converge(render, NULL, NULL, &error);
}

static int end(void **state) {
    photic_render_destroy(render);
    photic_scene_destroy(scene);
    bool leaks = engine->memory.bytes != engine_bytes;
    return end_canvas(state) || leaks;
}

static const void *ask_for(photic_output output) {
    photic_output_image image;
    wishes.aov |= 1u << output;
    assert_ok(photic_render_set_options(render, &wishes, &error));
    assert_ok(photic_render_get_output(render, output, &image, &error));
    return image.pixels;
}

static void an_output_can_be_added_to_a_finished_render(void **state) {
    (void)state;
    float before[4 * PIXELS], after[4 * PIXELS];
    photic_output_image image;
    assert_ok(photic_render_read(render, before, 4 * PIXELS, &error));
    assert_int_equal(photic_render_get_output(render, PHOTIC_OUTPUT_DEPTH, &image, &error), PHOTIC_INVALID);
    assert_non_null(strstr(error.message, "depth was not asked for"));
    assert_float_equal(((const float *)ask_for(PHOTIC_OUTPUT_DEPTH))[CENTRE], 4, 1e-5);
    assert_memory_equal((const uint32_t *)ask_for(PHOTIC_OUTPUT_ID) + CENTRE, ((uint32_t[]){0, 1, 0, 0}), 16);
    assert_ok(photic_render_read(render, after, 4 * PIXELS, &error));
    assert_memory_equal(before, after, sizeof before);
}

static void motion_follows_the_camera_and_the_vertices(void **state) {
    (void)state;
    const float risen[] = {-9, -8.75f, 0, 9, -8.75f, 0, 0, 9.25f, 0};
    assert_ok(photic_scene_remember_pose(scene, &wishes, &error));
    assert_ok(photic_scene_move_vertices(scene, mesh, risen, NULL, &error));
    aim_camera(1.5);
    assert_ok(photic_scene_commit(scene, NULL, &error) || photic_render_converge(render, NULL, NULL, &error));
    const float *motion = (const float *)ask_for(PHOTIC_OUTPUT_MOTION) + CENTRE;
    assert_float_equal(motion[0], 3, 1e-4);
    assert_float_equal(motion[1], 0.5, 1e-4);
}

static const void *ask_after_edit(photic_output output) {
    assert_ok(photic_scene_commit(scene, NULL, &error) || photic_render_converge(render, NULL, NULL, &error));
    return (const float *)ask_for(output) + CENTRE;
}

static photic_object_id add_new_wall(void) {
    photic_object_options wall = photic_object_defaults();
    photic_object_id id;
    assert_ok(photic_scene_add_mesh(scene, &(photic_mesh_data){3, 1, .positions = corners}, &wall.mesh, &error));
    assert_ok(photic_scene_add_object(scene, &wall, &id, &error));
    return id;
}

static void motion_follows_instances_and_is_unknown_for_what_is_new(void **state) {
    (void)state;
    photic_object_id front = photic_scene_object_at(scene, 1);
    photic_instance place = {.rotation[3] = 1, .scale = {1, 1, 1}};
    assert_ok(photic_scene_set_instances(scene, front, 0, 1, &place, &error));
    assert_ok(photic_scene_remember_pose(scene, &wishes, &error));
    place.position[0] = 1;
    assert_ok(photic_scene_set_instances(scene, front, 0, 1, &place, &error));
    assert_float_equal(*(const float *)ask_after_edit(PHOTIC_OUTPUT_MOTION), -2, 1e-4);
    assert_ok(photic_scene_remove_object(scene, front, &error));
    assert_int_equal(add_new_wall().index, front.index);
    assert_memory_equal(ask_after_edit(PHOTIC_OUTPUT_MOTION), (float[4]){0}, 16);
}

static void ids_stay_when_another_object_is_removed(void **state) {
    (void)state;
    assert_ok(photic_scene_remove_object(scene, photic_scene_object_at(scene, 1), &error));
    photic_object_id second = add_new_wall(), third = add_new_wall();
    assert_ok(photic_scene_remove_object(scene, second, &error));
    assert_int_equal(*(const uint32_t *)ask_after_edit(PHOTIC_OUTPUT_ID), third.index);
}

static void a_matte_holds_the_hash_of_the_name(void **state) {
    (void)state;
    assert_int_equal(matte_hash("hello"), 0x248bfa47);
    assert_int_equal(matte_hash("bunny"), 0x13851a76);
    const float *ranks = (const float *)ask_for(PHOTIC_OUTPUT_CRYPTOMATTE) + CENTRE;
    assert_memory_equal(ranks, &(uint32_t){matte_hash("wall")}, 4);
    assert_memory_equal(ranks + 1, ((float[]){1, 0, 0}), 12);
}

static bool note_depth(void *depth, const photic_denoise_input *input, float *output) {
    memcpy(output, input->color, sizeof(float) * 4 * PIXELS);
    *(float *)depth = ((const float *)input->outputs[PHOTIC_OUTPUT_RAW_DEPTH])[CENTRE];
    return !input->outputs[PHOTIC_OUTPUT_ID];
}

static void a_denoiser_gets_the_outputs_that_it_asks_for(void **state) {
    (void)state;
    photic_display *display = NULL;
    uint8_t rgba[4 * PIXELS];
    float depth = 0;
    assert_ok(photic_display_create(engine, NULL, &display, &error));
    photic_display_set_denoiser(display, note_depth, &depth);
    assert_ok(photic_display_set_denoiser_outputs(display, BIT(RAW_DEPTH), &error));
    assert_ok(photic_display_read(display, render, rgba, sizeof rgba, &error));
    assert_float_equal(depth, 4, 1e-5);
    photic_display_destroy(display);
}

static void lack_of_memory_is_survived(void **state) {
    (void)state;
    photic_output_image image;
    wishes.aov = (1u << PHOTIC_OUTPUT_COUNT) - 1;
    assert_ok(photic_render_set_options(render, &wishes, &error));
    photic_status status = PHOTIC_OUT_OF_MEMORY;
    for (int64_t nth = 1; status == PHOTIC_OUT_OF_MEMORY; nth++) {
        engine->memory.failure_countdown = nth;
        status = photic_render_get_output(render, PHOTIC_OUTPUT_DEPTH, &image, &error);
    }
    engine->memory.failure_countdown = 0;
    assert_ok(status);
    assert_float_equal(((const float *)image.pixels)[CENTRE], 4, 1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {render_test(an_output_can_be_added_to_a_finished_render),
                                       render_test(motion_follows_the_camera_and_the_vertices),
                                       render_test(a_matte_holds_the_hash_of_the_name),
                                       render_test(motion_follows_instances_and_is_unknown_for_what_is_new),
                                       render_test(a_matte_holds_the_hash_of_the_name),
                                       render_test(ids_stay_when_another_object_is_removed),
                                       render_test(a_matte_holds_the_hash_of_the_name),
                                       render_test(a_denoiser_gets_the_outputs_that_it_asks_for),
                                       render_test(lack_of_memory_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
