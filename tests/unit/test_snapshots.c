/* Denoising while sampling goes on, and stopping the tracing that a display asks for. */
#include <pthread.h>

#include "gpu_app.h"
#include "io/file.h"

static App app;
static photic_display *display;
static photic_snapshot *snapshot;
static uint8_t wanted[4 * VALUES], found[4 * VALUES];

static int start(void **state) {
    photic_display_options options = photic_display_defaults();
    options.denoise = PHOTIC_DENOISE_JNLM;
    options.upscale = 2;
    options.upscale_detail = true;
    return enter_scratch(state) || open_app(&app, PHOTIC_DEVICE_CPU, NULL) || render_still_life(&app, 4, false) ||
           photic_display_create(app.engine, &options, &display, &app.error);
}

static int end(void **state) {
    photic_snapshot_destroy(snapshot);
    snapshot = NULL;
    photic_display_destroy(display);
    close_app(&app);
    return leave_scratch(state);
}

static void ask_for(int samples, uint32_t outputs) {
    photic_render_options options = photic_render_get_options(app.render);
    options.samples = samples;
    options.aov = outputs;
    assert_works(&app, photic_render_set_options(app.render, &options, &app.error));
}

static void assert_same_file(const char *first, const char *second) {
    Bytes bytes[2];
    for (int i = 0; i < 2; i++)
        assert_works(&app, file_read(&app.engine->memory, i ? second : first, &bytes[i], &app.error));
    assert_int_equal(bytes[0].size, bytes[1].size);
    assert_memory_equal(bytes[0].data, bytes[1].data, bytes[0].size);
    for (int i = 0; i < 2; i++) memory_free(bytes[i].data);
}

static void *finish_snapshot(void *status) {
    *(int *)status = photic_display_read_snapshot(display, snapshot, found, sizeof found, NULL) ||
                     photic_display_save_snapshot(display, snapshot, "late.png", NULL);
    return NULL;
}

static void a_snapshot_is_finished_on_another_thread_as_it_was_taken(void **state) {
    (void)state;
    ask_for(4, 1u << PHOTIC_OUTPUT_MASK | 1u << PHOTIC_OUTPUT_LIGHT_GROUPS);
    assert_works(&app, photic_display_read(display, app.render, wanted, sizeof wanted, &app.error));
    assert_works(&app, photic_display_save(display, app.render, "early.png", &app.error));
    assert_works(&app, photic_display_take_snapshot(display, app.render, "late.png", &snapshot, &app.error));
    pthread_t thread;
    int status = -1;
    assert_int_equal(pthread_create(&thread, NULL, finish_snapshot, &status), 0);
    ask_for(64, 0);
    assert_works(&app, finish_render(&app));
    assert_works(&app, start_render(&app, 1, false));
    pthread_join(thread, NULL);
    assert_int_equal(status, PHOTIC_OK);
    assert_memory_equal(found, wanted, sizeof wanted);
    assert_same_file("early.png", "late.png");
    assert_same_file("early.mask.png", "late.mask.png");
    assert_same_file("early.other_light.png", "late.other_light.png");
    assert_same_file("early.names.json", "late.names.json");
}

static void a_snapshot_survives_lack_of_memory(void **state) {
    (void)state;
    ask_for(4, 1u << PHOTIC_OUTPUT_CRYPTOMATTE);
    assert_works(&app, photic_display_save(display, app.render, "a.png", &app.error));
    int64_t before = app.engine->memory.bytes;
    for (int64_t nth = 1; !snapshot; nth++) {
        assert_int_equal(app.engine->memory.bytes, before);
        app.engine->memory.failure_countdown = nth;
        photic_status status = photic_display_take_snapshot(display, app.render, "a.png", &snapshot, &app.error);
        assert_int_equal(status, snapshot ? PHOTIC_OK : PHOTIC_OUT_OF_MEMORY);
    }
    app.engine->memory.failure_countdown = 0;
}

static void cancelling_stops_guides_and_outputs_once_and_keeps_the_samples(void **state) {
    (void)state;
    photic_output_image image;
    ask_for(4, 1u << PHOTIC_OUTPUT_SHADOW);
    photic_render_cancel(app.render);
    assert_int_equal(photic_render_get_output(app.render, PHOTIC_OUTPUT_SHADOW, &image, &app.error), PHOTIC_CANCELLED);
    photic_render_cancel(app.render);
    assert_int_equal(photic_display_read(display, app.render, found, sizeof found, &app.error), PHOTIC_CANCELLED);
    assert_works(&app, photic_render_get_output(app.render, PHOTIC_OUTPUT_SHADOW, &image, &app.error));
    assert_works(&app, photic_display_read(display, app.render, found, sizeof found, &app.error));
    assert_works(&app, start_render(&app, 4, false) || finish_render(&app));
    assert_works(&app, photic_display_read(display, app.render, wanted, sizeof wanted, &app.error));
    assert_memory_equal(found, wanted, sizeof wanted);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, end)
    const struct CMUnitTest tests[] = {TEST(a_snapshot_is_finished_on_another_thread_as_it_was_taken),
                                       TEST(a_snapshot_survives_lack_of_memory),
                                       TEST(cancelling_stops_guides_and_outputs_once_and_keeps_the_samples)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
