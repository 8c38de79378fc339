/* For tests of the display: an engine, and a picture to paint by hand. */
#pragma once
#include "photic.h"
#include "scratch.h"

#include "api/handles.h"
#include "display/display.h"

enum { WIDTH = 75, HEIGHT = 48, COUNT = WIDTH * HEIGHT, MIDDLE = HEIGHT / 2 * WIDTH + WIDTH / 2 };

static photic_engine *engine;
static photic_error error;
static int notice_count;
static photic_display_options options;
static Quad radiance[COUNT], transparency[COUNT], albedo[COUNT], normal[COUNT];
static Picture picture;

#define canvas_test(test) cmocka_unit_test_setup_teardown(test, start_canvas, end_canvas)

static inline Quad grey(float value) { return (Quad){value, value, value, 0}; }

static inline void fill(Quad *plane, Quad value) {
    for (int i = 0; i < COUNT; i++) plane[i] = value;
}

static inline void count_notice(void *user, const char *text) { (void)user, (void)text, notice_count++; }

static inline photic_status start_engine(int lanes, int threads) {
    photic_engine_destroy(engine);
    engine = NULL;
    photic_engine_options wish = photic_engine_defaults();
    wish.device = PHOTIC_DEVICE_CPU;
    wish.lanes = lanes;
    wish.threads = threads;
    wish.notice = count_notice;
    return photic_engine_create(&wish, &engine, &error);
}

/* Opaque black before a white backdrop. */
static inline int start_canvas(void **state) {
    fill(radiance, grey(0));
    fill(transparency, grey(0));
    fill(albedo, grey(0.8f));
    fill(normal, (Quad){0, 1, 0, 0});
    picture = (Picture){WIDTH, HEIGHT, radiance, transparency, albedo, normal, .backdrop = {.color = {1, 1, 1}}};
    options = photic_display_defaults();
    notice_count = 0;
    return start_engine(0, 2) || enter_scratch(state);
}

static inline int end_canvas(void **state) {
    photic_engine_destroy(engine);
    engine = NULL;
    return leave_scratch(state);
}
