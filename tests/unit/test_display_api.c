/* The public display calls, fed with saved radiance. */
#include "io/file.h"
#include "io/image_file.h"
#include "photic.h"

#include "canvas.h"

static Memory memory;
static photic_display *display;

/* Saves the canvas as in.exr, with this radiance and alpha everywhere. */
static void save_input(float level, float alpha, bool has_real_units) {
    fill(radiance, (Quad){level, level, level, alpha});
    fill(normal, (Quad){0, -1, 0, 0});
    const Layer items[] = {{"", "RGBA", LAYER_FLOAT, radiance, 4},
                           {"a_diffuse_albedo", "RGB", LAYER_FLOAT, transparency, 4},
                           {"albedo", "RGB", LAYER_FLOAT, albedo, 4},
                           {"normal", "XYZ", LAYER_HALF, normal, 4}};
    assert_int_equal(layers_save(&engine->host, "in.exr",
                                 &(Layers){WIDTH, HEIGHT, items, 4, .has_real_units = has_real_units}, &error),
                     0);
}

static photic_status start_display(void) {
    photic_display_destroy(display);
    display = NULL;
    return photic_display_create(engine, &options, &display, &error);
}

static int start(void **state) {
    int failed = start_canvas(state);
    options.denoise = PHOTIC_DENOISE_NONE;
    options.tone_map = PHOTIC_TONE_NONE;
    return failed || start_display();
}

static int end(void **state) {
    photic_display_destroy(display);
    display = NULL;
    return end_canvas(state);
}

static photic_status grade(const char *path) { return photic_display_grade(display, "in.exr", path, &error); }

/* Checks the first pixel as the file stores it, with straight alpha. */
static Image assert_saved(const char *path, float value, float alpha) {
    Image image;
    float rgba[4];
    assert_int_equal(image_load(&memory, path, &image, &error), PHOTIC_OK);
    image_texel(&image, 0, 0, rgba);
    memory_free(image.pixels);
    assert_float_equal(rgba[1], value, 0.005f);
    assert_float_equal(rgba[3], alpha, 0.005f);
    return image;
}

static void each_format_treats_transparency_its_own_way(void **state) {
    (void)state;
    save_input(0.1f, 0.5f, false);
    options.quality = 100;
    assert_int_equal(
        start_display() || grade("a.png") || grade("a.webp") || grade("a.jpg") || grade("a.exr") || grade("a.pfm"), 0);
    assert_saved("a.png", srgb_encode(0.2f), 0.5f);
    assert_saved("a.webp", srgb_encode(0.2f), 0.5f);
    assert_saved("a.jpg", srgb_encode(0.6f), 1);
    assert_saved("a.exr", 0.2f, 0.5f);
    assert_saved("a.pfm", 0.1f, 1);
}

static void exposure_is_measured_once_and_never_scales_floats(void **state) {
    (void)state;
    save_input(4000, 1, true);
    assert_int_equal(grade("a.png") || grade("a.exr"), 0);
    assert_float_equal(photic_display_get_exposure(display), log2(0.4 / 4000), 1e-4);
    assert_saved("a.png", srgb_encode(0.4f), 1);
    assert_saved("a.exr", 4000, 1);
    save_input(1000, 1, true);
    assert_int_equal(grade("a.png"), 0);
    assert_saved("a.png", srgb_encode(0.1f), 1);
}

static void new_options_keep_a_measured_exposure_and_bad_ones_change_nothing(void **state) {
    (void)state;
    save_input(4, 1, true);
    assert_int_equal(grade("a.png"), PHOTIC_OK);
    save_input(1, 1, true);
    options.tone_map = PHOTIC_TONE_REINHARD;
    assert_int_equal(photic_display_set_options(display, &options, &error) || grade("a.png"), 0);
    assert_saved("a.png", srgb_encode(0.1f / 1.1f), 1);
    options.exposure = 0;
    assert_int_equal(photic_display_set_options(display, &options, &error), PHOTIC_OK);
    options.exposure = PHOTIC_AUTO;
    options.denoise_weights = "absent.tza";
    assert_refused(photic_display_set_options(display, &options, &error), error, "absent.tza");
    assert_int_equal(grade("a.png"), PHOTIC_OK);
    assert_saved("a.png", srgb_encode(0.5f), 1);
    assert_int_equal(photic_display_set_options(display, NULL, &error) || grade("a.png"), 0);
    assert_float_equal(photic_display_get_exposure(display), log2(0.4), 0.02);
}

static void depths_are_given_or_refused(void **state) {
    (void)state;
    save_input(0.5f, 1, false);
    options.bits = 16;
    assert_int_equal(start_display() || grade("a.png") || grade("a.exr"), 0);
    assert_int_equal(assert_saved("a.png", srgb_encode(0.5f), 1).type, PHOTIC_UINT16);
    assert_refused(photic_display_check(display, "a.jpg", &error), error, "a.jpg: bits cannot be 16");
    assert_refused(photic_display_check(display, "absent/a.png", &error), error, "absent/a.png");
    assert_refused(photic_display_grade(display, "a.png", "b.png", &error), error, "needs radiance");

    Bytes bytes;
    options.bits = 0;
    options.hdr_peak = 1000;
    assert_int_equal(start_display() || grade("a.png"), 0);
    assert_int_equal(file_read(&memory, "a.png", &bytes, &error), PHOTIC_OK);
    assert_non_null(memmem(bytes.data, bytes.size, "cICP\x09\x10\0\1", 8));
    assert_null(memmem(bytes.data, bytes.size, "sRGB", 4));
    memory_free(bytes.data);
    assert_refused(photic_display_check(display, "a.webp", &error), error, "hdr_peak");
}

static bool multiply_by_albedo(void *calls, const photic_denoise_input *input, float *output) {
    for (size_t i = 0; i < 4 * (size_t)input->width * input->height; i++)
        output[i] = input->color[i] * input->albedo[i];
    return input->normal[1] == -1 && ++*(int *)calls <= 2;
}

static void an_applications_denoiser_gets_guides_and_opacity(void **state) {
    (void)state;
    int calls = 0;
    save_input(0.25f, 0.5f, false);
    options.denoise = PHOTIC_DENOISE_AUTO;
    assert_int_equal(start_display(), PHOTIC_OK);
    photic_display_set_denoiser(display, multiply_by_albedo, &calls);
    assert_int_equal(grade("a.exr") || calls || grade("a.png"), 0);
    assert_saved("a.png", srgb_encode(0.5f), 0.4f);
    assert_int_equal(grade("a.png"), PHOTIC_FAILED);
    assert_string_equal(error.message, "the application's denoiser failed");
}

static bool add_and_double(void *offset, const photic_pixels *input, const photic_pixels *output) {
    for (size_t i = 0; i < 4 * (size_t)output->width * output->height; i++)
        output->rgba[i] = i % 4 == 3 ? 1 : 2 * (input->rgba[i] + *(float *)offset);
    return *(float *)offset >= 0;
}

static void halve_width(void *user, uint32_t size[2]) {
    (void)user;
    size[0] /= 2;
}

static void passes_run_in_order_and_a_failing_one_changes_nothing(void **state) {
    (void)state;
    float offsets[] = {0.1f, 0};
    uint32_t size[2] = {WIDTH, HEIGHT};
    const photic_pass passes[] = {{add_and_double, NULL, &offsets[0]}, {add_and_double, halve_width, &offsets[1]}};
    save_input(0.05f, 1, false);
    options.upscale = 4;
    assert_int_equal(start_display() || photic_display_set_passes(display, passes, 2, &error), 0);
    assert_int_equal(grade("a.png") || photic_display_get_size(display, size, &error), 0);
    assert_true(size[0] == 2 * WIDTH && size[1] == 4 * HEIGHT);
    assert_int_equal(assert_saved("a.png", srgb_encode(0.6f), 1).width, size[0]);

    offsets[1] = -1;
    assert_int_equal(grade("a.png"), PHOTIC_FAILED);
    assert_string_equal(error.message, "the application's pass 2 failed");
    assert_saved("a.png", srgb_encode(0.6f), 1);
    assert_refused(photic_display_set_passes(display, &(photic_pass){0}, 1, &error), error, "pass 1");
}

static void a_cancellation_stops_one_call(void **state) {
    (void)state;
    save_input(0.5f, 1, false);
    photic_display_cancel(display);
    assert_int_equal(grade("a.png"), PHOTIC_CANCELLED);
    assert_int_not_equal(access("a.png", F_OK), 0);
    assert_int_equal(grade("a.png"), PHOTIC_OK);
}

static void wrong_weights_are_refused_by_name(void **state) {
    (void)state;
    options.denoise = PHOTIC_DENOISE_OIDN;
    options.denoise_weights = "in.exr";
    assert_refused(start_display(), error, "in.exr: cannot open");
#ifdef PHOTIC_HAS_OIDN
    save_input(0.5f, 1, false);
    assert_int_equal(start_display(), PHOTIC_OK);
    assert_refused(grade("a.png"), error, "in.exr: Open Image Denoise");
#endif
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    const photic_pass pass = {add_and_double, NULL, &(float){0}};
    save_input(2, 0.5f, false);
    options.denoise = PHOTIC_DENOISE_JNLM;
    options.bloom = options.upscale = 2;
    photic_status status = PHOTIC_OUT_OF_MEMORY;
    photic_display_destroy(display);
    int64_t before = engine->memory.bytes;
    for (int failing = 1; status == PHOTIC_OUT_OF_MEMORY; failing++) {
        engine->memory.failure_countdown = failing;
        status = photic_display_create(engine, &options, &display, &error);
        if (!status) status = photic_display_set_passes(display, &pass, 1, &error);
        if (!status) status = grade("a.png");
        photic_display_destroy(display);
        display = NULL;
        assert_int_equal(engine->memory.bytes, before);
    }
    assert_int_equal(status, PHOTIC_OK);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, end)
    const struct CMUnitTest tests[] = {
        TEST(each_format_treats_transparency_its_own_way),
        TEST(exposure_is_measured_once_and_never_scales_floats),
        TEST(new_options_keep_a_measured_exposure_and_bad_ones_change_nothing),
        TEST(depths_are_given_or_refused),
        TEST(an_applications_denoiser_gets_guides_and_opacity),
        TEST(passes_run_in_order_and_a_failing_one_changes_nothing),
        TEST(a_cancellation_stops_one_call),
        TEST(wrong_weights_are_refused_by_name),
        TEST(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
