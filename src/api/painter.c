#include "api/painter.h"

#include <time.h>

#include "base/parallel.h"

static void *paint(void *user) {
    Painter *painter = user;
    painter->error.status = photic_display_read_snapshot(painter->display, painter->snapshot, painter->pixels,
                                                         memory_size(painter->pixels), &painter->error);
    return NULL;
}

photic_status painter_start(Painter *painter, const photic_display *like, photic_render *render, photic_error *error) {
    if (!painter->display) TRY(photic_display_create(like->engine, NULL, &painter->display, error));
    TRY(photic_display_set_options(painter->display, &like->display.options, error));
    Display *display = &painter->display->display;
    painter->quiet_host = like->engine->host;
    painter->quiet_host.notices = (Notices){0};
    display->host = &painter->quiet_host;
    display->exposure = display->options.exposure;
    display->is_cancelled = false;
    for (int axis = 0; axis < 2; axis++) painter->size[axis] = (uint32_t)render->render.options.size[axis];
    TRY(display_size(display, painter->size, error));
    memory_free(painter->pixels);
    painter->pixels = allocate(&like->engine->memory, uint8_t, 4 * (size_t)painter->size[0] * painter->size[1]);
    if (!painter->pixels) return out_of_memory(error);

    painter->start = seconds_now();
    painter->samples = render_stats(&render->render).samples;
    painter->is_unwanted = false;
    TRY(photic_display_take_snapshot(painter->display, render, NULL, &painter->snapshot, error));
    if (thread_start(&painter->thread, paint, painter)) return PHOTIC_OK;
    photic_snapshot_destroy(painter->snapshot);
    painter->snapshot = NULL;
    return fail(error, PHOTIC_FAILED, "the system refused a thread");
}

bool painter_collect(Painter *painter, double seconds) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    double time = (double)end.tv_sec + 1e-9 * (double)end.tv_nsec + seconds;
    end = (struct timespec){(time_t)time, (long)(1e9 * fmod(time, 1))};
    if (!painter->snapshot || pthread_timedjoin_np(painter->thread, NULL, &end)) return false;
    photic_snapshot_destroy(painter->snapshot);
    painter->snapshot = NULL;
    if (painter->is_unwanted) painter->error.status = PHOTIC_CANCELLED;
    return true;
}

void painter_dismiss(Painter *painter) {
    painter->is_unwanted = true;
    photic_display_cancel(painter->display);
}

void painter_free(Painter *painter) {
    painter_dismiss(painter);
    while (painter->snapshot) painter_collect(painter, 1);
    photic_display_destroy(painter->display);
    memory_free(painter->pixels);
}
