/* Checks of surface outputs on a GPU, for the real one and the fake driver. */
#pragma once
#include "gpu_app.h"

static inline void assert_on_card(App *app, const void *address, const void *wanted, size_t size) {
    void *found = malloc(size);
    gpu_enter(gpu_of(app));
    gpu_download(gpu_of(app), found, address, size);
    assert_works(app, gpu_leave(gpu_of(app), &app->error));
    assert_memory_equal(found, wanted, size);
    free(found);
}

/* Also after more samples have changed them, and in a new context. */
static inline void assert_borrowed_outputs_are_the_hosts(App *app) {
    const photic_output kinds[] = {PHOTIC_OUTPUT_ALBEDO, PHOTIC_OUTPUT_ID, PHOTIC_OUTPUT_LIGHT_GROUPS};
    photic_render_options options = photic_render_get_options(app->render);
    for (int i = 0; i < 3; i++) options.aov |= 1u << kinds[i];
    for (int round = 0; round < 3; round++) {
        options.samples += round == 1;
        if (round == 2) assert_works(app, photic_engine_set_cuda_context(app->engine, NULL, &app->error));
        assert_works(app, photic_render_set_options(app->render, &options, &app->error) || finish_render(app));
        for (int i = 0; i < 3; i++) {
            photic_output_image on_card, on_host;
            assert_works(app, photic_render_get_output(app->render, kinds[i], &on_host, &app->error));
            assert_works(app, photic_render_borrow_cuda_output(app->render, kinds[i], &on_card, &app->error));
            assert_ptr_not_equal(on_card.pixels, on_host.pixels);
            assert_on_card(app, on_card.pixels, on_host.pixels, sizeof app->pixels * on_host.layer_count);
        }
    }
}

/* A snapshot has the planes of the host, so it shows what the picture should be. */
static inline void assert_detail_on_card_is_the_hosts(App *app) {
    static uint8_t found[4 * VALUES], wanted[4 * VALUES];
    photic_display *display = NULL;
    photic_snapshot *snapshot = NULL;
    photic_display_options options = photic_display_defaults();
    options.denoise = PHOTIC_DENOISE_NONE;
    options.upscale = 2;
    options.upscale_detail = true;
    assert_works(app, photic_display_create(app->engine, &options, &display, &app->error));
    assert_works(app, photic_display_read(display, app->render, found, sizeof found, &app->error));
    assert_works(app, photic_display_take_snapshot(display, app->render, NULL, &snapshot, &app->error));
    assert_works(app, photic_display_read_snapshot(display, snapshot, wanted, sizeof wanted, &app->error));
    for (size_t i = 0; i < sizeof found; i++) assert_true(abs(found[i] - wanted[i]) <= 1);
    photic_snapshot_destroy(snapshot);
    photic_display_destroy(display);
}
