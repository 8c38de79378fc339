/* Displays on a GPU, through the fake driver. */
#include "photic.h"
#include "scratch.h"

#include "api/handles.h"
#include "cuda/fake_driver.h"
#include "device/cuda/images.h"
#include "gpu_outputs.h"

enum { COLUMNS = 24, ROWS = 16, PIXELS = COLUMNS * ROWS, COUNT = 4 * PIXELS };

/* The fake driver has the kernels itself, so a build without nvcc serves too. */
const void *module_image(GpuModule module) { return (void)module, ""; }

static photic_engine *engine;
static photic_scene *scene;
static photic_render *render;
static photic_display *display;
static photic_display_options options;
static photic_error error;
static uint8_t expected[4 * COUNT], found[4 * COUNT];

static photic_status start_display(void) {
    photic_display_destroy(display);
    return photic_display_create(engine, &options, &display, &error);
}

/* A triangle on the automatic floor, which gives the film all its planes. */
static int start(void **state) {
    (void)state;
    static const float POSITIONS[] = {-1, 0, 0, 1, 0, 0, 0, 1.5f, 0};
    photic_mesh_data mesh = {.vertex_count = 3, .triangle_count = 1, .positions = POSITIONS};
    photic_object_options object = photic_object_defaults();
    photic_engine_options wish = photic_engine_defaults();
    photic_backdrop_options backdrop = photic_backdrop_defaults();
    photic_render_options sampling = photic_render_defaults();
    wish.device = PHOTIC_DEVICE_CUDA;
    backdrop.floor = true;
    sampling.size[0] = COLUMNS, sampling.size[1] = ROWS, sampling.samples = 2;
    options = photic_display_defaults();
    options.denoise = PHOTIC_DENOISE_NONE;
    *fake_cuda() = (FakeCuda){0};
    return photic_engine_create(&wish, &engine, &error) || photic_scene_create(engine, &scene, &error) ||
           photic_scene_add_mesh(scene, &mesh, &object.mesh, &error) ||
           photic_scene_add_object(scene, &object, NULL, &error) ||
           photic_scene_set_backdrop(scene, &backdrop, &error) || photic_scene_commit(scene, NULL, &error) ||
           photic_render_create(scene, &sampling, &render, &error) ||
           photic_render_converge(render, NULL, NULL, &error) || start_display();
}

static int end(void **state) {
    (void)state;
    photic_display_destroy(display);
    display = NULL;
    photic_render_destroy(render);
    photic_scene_destroy(scene);
    photic_engine_destroy(engine);
    return fake_cuda()->misuses || fake_cuda()->bytes;
}

static photic_status read_into(uint8_t *pixels, size_t count) {
    return photic_display_read(display, render, pixels, count, &error);
}

static void assert_near(const uint8_t *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) assert_true(abs(pixels[i] - expected[i]) <= 1);
}

static void a_picture_stays_on_the_card_and_is_the_hosts(void **state) {
    (void)state;
    options.bloom = 0.3;
    options.upscale = 2;
    options.upscale_detail = true;
    const float *borrowed = NULL;
    static float radiance[COUNT];
    assert_int_equal(start_display() || photic_render_read(render, radiance, COUNT, &error), 0);
    assert_int_equal(read_into(found, sizeof found), PHOTIC_OK); /* traces the guides */
    long copied = fake_cuda()->copied_bytes;
    assert_int_equal(photic_render_borrow_cuda_image(render, &borrowed, &error), PHOTIC_OK);
    for (int i = 0; i < COUNT; i++) assert_float_equal(borrowed[i], radiance[i], 1e-5f);
    assert_int_equal(photic_display_read_cuda(display, render, (uint8_t *)borrowed, sizeof found, &error), PHOTIC_OK);
    assert_int_equal(fake_cuda()->copied_bytes, copied);
    assert_int_equal(read_into(found, sizeof found), PHOTIC_OK);
    assert_int_equal(fake_cuda()->copied_bytes, copied + sizeof found);
    assert_memory_equal(found, borrowed, sizeof found);

    /* A new context has no film, so the host's copy is resolved. */
    assert_int_equal(photic_engine_set_cuda_context(engine, NULL, &error) || read_into(expected, sizeof expected), 0);
    assert_true(fake_cuda()->copied_bytes > copied + 2 * (long)sizeof found);
    assert_near(found, sizeof found);
}

static void a_fault_at_any_call_still_gives_the_picture(void **state) {
    for (long call = 1, faults = 1; faults; call++) {
        assert_int_equal(read_into(expected, COUNT), PHOTIC_OK);
        fake_cuda()->fault_at = call;
        assert_int_equal(read_into(found, COUNT), PHOTIC_OK);
        assert_near(found, COUNT);
        faults = fake_cuda()->faults;
        fake_cuda()->fault_at = 0;
        assert_int_equal(end(state) || start(state), 0);
    }
}

/* `on_card` says where the planes must be. */
static bool halve_height(void *on_card, const photic_pixels *input, const photic_pixels *output) {
    size_t count = 4 * (size_t)output->width * output->height;
    assert_true(fake_holds(input->rgba, 8 * count) == *(bool *)on_card);
    assert_true(fake_holds(output->rgba, 4 * count) == *(bool *)on_card);
    memcpy(output->rgba, input->rgba + count, 4 * count);
    return true;
}

static void half_size(void *user, uint32_t size[2]) { (void)user, size[1] /= 2; }

static bool darken(void *on_card, const photic_denoise_input *input, float *output) {
    const float *planes[] = {input->color, input->albedo, input->normal, output};
    for (int i = 0; i < 4; i++) assert_true(fake_holds(planes[i], COUNT * sizeof *output) == *(bool *)on_card);
    const float *coverage = input->outputs[PHOTIC_OUTPUT_COVERAGE], *depth = input->outputs[PHOTIC_OUTPUT_RAW_DEPTH];
    assert_true(fake_holds(coverage, COUNT * sizeof *output) == *(bool *)on_card);
    assert_true(fake_holds(depth, COUNT * sizeof *output) == *(bool *)on_card);
    for (int i = 0; i < COUNT; i++) output[i] = input->color[i] * input->albedo[i] * coverage[i] / (1 + depth[i]);
    return true;
}

static bool refuse(void *user, const photic_pixels *input, const photic_pixels *output) {
    return (void)user, (void)input, (void)output, false;
}

static void callbacks_can_work_on_the_cards_addresses(void **state) {
    (void)state;
    bool on_card = false;
    const photic_pass pass = {halve_height, half_size, &on_card}, passes[] = {pass, pass, pass};
    for (size_t count = 1; count <= 3; count++) {
        options.denoise = count == 1 ? PHOTIC_DENOISE_AUTO : PHOTIC_DENOISE_NONE;
        assert_int_equal(start_display() || photic_display_set_passes(display, passes, count, &error), 0);
        photic_display_set_denoiser(display, darken, &on_card);
        assert_int_equal(photic_display_set_denoiser_outputs(
                             display, 1u << PHOTIC_OUTPUT_COVERAGE | 1u << PHOTIC_OUTPUT_RAW_DEPTH, &error),
                         PHOTIC_OK);
        on_card = false;
        assert_int_equal(read_into(expected, COUNT >> count), PHOTIC_OK);
        on_card = true;
        assert_int_equal(photic_display_use_cuda_callbacks(display, true, &error) || read_into(found, COUNT >> count),
                         0);
        assert_memory_equal(found, expected, COUNT >> count);
    }
    memcpy(expected, found, COUNT);
    assert_int_equal(photic_display_set_passes(display, &(photic_pass){.run = refuse}, 1, &error), PHOTIC_OK);
    assert_int_equal(read_into(found, COUNT), PHOTIC_FAILED);
    assert_string_equal(error.message, "the application's pass 1 failed");
    assert_memory_equal(found, expected, COUNT);
}

static void outputs_and_detail_are_on_the_card(void **state) {
    (void)state;
    static App app;
    assert_works(&app, open_app(&app, PHOTIC_DEVICE_CUDA, NULL) || render_still_life(&app, 4, true));
    assert_detail_on_card_is_the_hosts(&app);
    assert_borrowed_outputs_are_the_hosts(&app);
    close_app(&app);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, end)
    const struct CMUnitTest tests[] = {
        TEST(a_picture_stays_on_the_card_and_is_the_hosts), TEST(outputs_and_detail_are_on_the_card),
        TEST(a_fault_at_any_call_still_gives_the_picture), TEST(callbacks_can_work_on_the_cards_addresses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
