/* Finishes a loop's pictures on a thread of its own, since a denoiser is slow, and slow to stop. */
#pragma once
#include "api/display.h"

/* Zeros are an idle one. */
typedef struct Painter {
    photic_display *display;
    Host quiet_host;           /* notices are only for the application's thread */
    photic_snapshot *snapshot; /* NULL while it is idle */
    pthread_t thread;
    bool is_unwanted;
    double samples, start; /* of the picture under way */

    /* The thread's, until it is collected. */
    uint32_t size[2];
    uint8_t *pixels;
    photic_error error;
} Painter;

/* It must be idle. Takes the options of `like`. */
photic_status painter_start(Painter *painter, const photic_display *like, photic_render *render, photic_error *error);
/* Waits so long at most. Returns whether it has just become idle; `error.status` is then the outcome. */
bool painter_collect(Painter *painter, double seconds);
/* Does not wait. Its outcome will be PHOTIC_CANCELLED. */
void painter_dismiss(Painter *painter);
void painter_free(Painter *painter);
