#include "interim.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

struct Interim {
    /* A display of its own keeps the exposure of the finished picture from being measured on a noisy one. */
    photic_display *display;
    photic_snapshot *snapshot;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_done;
    photic_status status;
    photic_error error;
    char path[];
};

static void *write_picture(void *user) {
    Interim *interim = user;
    interim->status = photic_display_save_snapshot(interim->display, interim->snapshot, interim->path, &interim->error);
    photic_snapshot_destroy(interim->snapshot);
    interim->is_done = true;
    return NULL;
}

void interim_start(Interim **interim, photic_engine *engine, const photic_display_options *options,
                   photic_render *render, const char *path) {
    if (*interim && !(*interim)->is_done) return;
    interim_end(interim, true);
    size_t path_size = strlen(path) + 1;
    Interim *next = *interim = calloc(1, sizeof *next + path_size);
    if (!next) {
        report("out of memory for the picture so far");
        return;
    }
    memcpy(next->path, path, path_size);
    photic_status status = photic_display_create(engine, options, &next->display, &next->error);
    if (status == PHOTIC_OK)
        status = photic_display_take_snapshot(next->display, render, path, &next->snapshot, &next->error);
    if (status == PHOTIC_CANCELLED) photic_render_cancel(render); /* it was meant for the sampling */
    next->status = status;
    next->has_thread = status == PHOTIC_OK && pthread_create(&next->thread, NULL, write_picture, next) == 0;
    if (next->has_thread) return;
    if (status == PHOTIC_OK) write_picture(next);
    interim_end(interim, true);
}

void interim_end(Interim **interim, bool is_wanted) {
    Interim *last = *interim;
    if (!last) return;
    if (!is_wanted) photic_display_cancel(last->display);
    if (last->has_thread) pthread_join(last->thread, NULL);
    if (last->status != PHOTIC_OK && last->status != PHOTIC_CANCELLED)
        report("the picture so far was not written: %s", last->error.message);
    photic_display_destroy(last->display);
    free(last);
    *interim = NULL;
}
