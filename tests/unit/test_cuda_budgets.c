/* Memory budgets through the API, on the CPU and on the stand-in GPU. */
#include "gpu_app.h"

#include <signal.h>
#include <sys/resource.h>

#include "device/cuda/images.h"
#include "io/file.h"

/* The fake driver has the kernels itself, so a build without nvcc serves too. */
const void *module_image(GpuModule module) { return (void)module, ""; }

static const photic_device DEVICES[] = {PHOTIC_DEVICE_CPU, PHOTIC_DEVICE_CUDA};
enum { DEVICE_COUNT = sizeof DEVICES / sizeof *DEVICES };

static void open_with_budget(App *app, photic_device device, double budget) {
    photic_engine_options options = photic_engine_defaults();
    options.device = device;
    options.threads = 1;
    options.memory_budget = budget;
    *app = (App){0};
    assert_works(app, photic_engine_create(&options, &app->engine, &app->error));
    assert_works(app, commit_still_life(app));
}

static photic_settings settings_for(int width, int height) {
    photic_settings settings = {photic_render_defaults(), photic_display_defaults()};
    settings.render.size[0] = width;
    settings.render.size[1] = height;
    settings.render.samples = settings.render.bounces = 2;
    settings.display.denoise = PHOTIC_DENOISE_JNLM;
    settings.display.bloom = settings.display.vignette = 0.5;
    return settings;
}

static photic_status render_to(App *app, const photic_settings *settings, const char *path) {
    photic_display *display = NULL;
    if (!app->render) TRY(photic_render_create(app->scene, &settings->render, &app->render, &app->error));
    TRY(photic_render_converge(app->render, NULL, NULL, &app->error));
    TRY(photic_display_create(app->engine, &settings->display, &display, &app->error));
    photic_status status = photic_display_save(display, app->render, path, &app->error);
    photic_display_destroy(display);
    return status;
}

static void assert_same_files(const char *a, const char *b) {
    Memory memory = {0};
    Bytes first = {0}, second = {0};
    assert_int_equal(file_read(&memory, a, &first, NULL) || file_read(&memory, b, &second, NULL), 0);
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.data, second.data, first.size);
    memory_free(first.data);
    memory_free(second.data);
}

/* With no preflight, a budget this small pages every plane. */
static void tiles_change_no_byte_of_any_format(void **state) {
    (void)state;
    static const char *const NAMES[][2] = {
        {"a.png", "b.png"}, {"a.jpg", "b.jpg"}, {"a.webp", "b.webp"}, {"a.exr", "b.exr"}, {"a.pfm", "b.pfm"}};
    photic_settings settings = settings_for(160, 112);
    for (int device = 0; device < DEVICE_COUNT; device++) {
        App apps[2];
        for (int i = 0; i < 2; i++) open_with_budget(&apps[i], DEVICES[device], 380 * i);
        for (size_t format = 0; format < sizeof NAMES / sizeof *NAMES; format++) {
            for (int i = 0; i < 2; i++) assert_works(&apps[i], render_to(&apps[i], &settings, NAMES[format][i]));
            assert_same_files(NAMES[format][0], NAMES[format][1]);
        }
        for (int i = 0; i < 2; i++) {
            assert_int_equal(device_of(&apps[i]), DEVICES[device]);
            assert_int_equal(photic_engine_get_stats(apps[i].engine).peak_scratch_bytes > 0, i);
            close_app(&apps[i]);
        }
    }
}

static void the_estimate_tracks_what_is_allocated(void **state) {
    (void)state;
    photic_settings settings = settings_for(400, 300);
    settings.render.samples = 1;
    for (int device = 0; device < DEVICE_COUNT; device++) {
        App app;
        photic_estimate estimate;
        open_with_budget(&app, DEVICES[device], 0);
        assert_works(&app, photic_scene_preflight(app.scene, &settings, "a.exr", 0, &estimate, &app.error));
        assert_int_not_equal(access("a.exr", F_OK), 0);
        assert_works(&app, render_to(&app, &settings, "a.exr"));
        double peak = (double)photic_engine_get_stats(app.engine).peak_bytes;
        assert_int_equal(estimate.device, DEVICES[device]);
        assert_int_in_range(estimate.counted_bytes, 0.97 * peak, 1.15 * peak);
        close_app(&app);
        remove("a.exr");
    }
}

static void running_out_says_why_and_leaves_the_engine_usable(void **state) {
    (void)state;
    App app;
    photic_estimate estimate;
    photic_image_data huge = {8192, 8192, 4, PHOTIC_FLOAT, &app};
    photic_settings small = settings_for(WIDE, HIGH), large = settings_for(8000, 8000);
    open_with_budget(&app, PHOTIC_DEVICE_CPU, 40);
    assert_int_equal(photic_scene_add_image(app.scene, &huge, NULL, &app.error), PHOTIC_OUT_OF_MEMORY);
    assert_int_equal(render_to(&app, &large, "a.png"), PHOTIC_OUT_OF_MEMORY);
    assert_non_null(strstr(app.error.message, "memory_budget is 40 MiB"));
    assert_int_equal(photic_scene_preflight(app.scene, &large, NULL, 0, &estimate, &app.error), PHOTIC_OUT_OF_MEMORY);
    assert_true(estimate.least_bytes > 40 * MIB && estimate.ample_bytes > 8000.0 * 8000 * 100);
    assert_works(&app, render_to(&app, &small, "a.png"));
    assert_true(photic_engine_get_stats(app.engine).peak_estimated_bytes <= 40 * MIB);
    close_app(&app);
}

/* A limit on the size of files stands in for a full disk. */
static void a_scratch_file_that_cannot_be_made_is_an_error(void **state) {
    (void)state;
    App app;
    photic_settings settings = settings_for(1600, 1000);
    struct rlimit usual;
    open_with_budget(&app, PHOTIC_DEVICE_CPU, 60);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, usual.rlim_max});
    photic_status status = render_to(&app, &settings, "a.png");
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, PHOTIC_OUT_OF_MEMORY);
    assert_non_null(strstr(app.error.message, scratch_folder()));
    settings = settings_for(160, 112);
    assert_works(&app, render_to(&app, &settings, "a.png"));
    close_app(&app);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(tiles_change_no_byte_of_any_format),
                                       scratch_test(the_estimate_tracks_what_is_allocated),
                                       scratch_test(running_out_says_why_and_leaves_the_engine_usable),
                                       scratch_test(a_scratch_file_that_cannot_be_made_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
