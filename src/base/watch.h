/* Progress and cancellation of long work other than sampling. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "base/status.h"
#include "photic/scene.h"

typedef struct Watch {
    atomic_bool *cancel; /* NULL while no call is under way */
    photic_scene_progress callback;
    void *user;
    pthread_t thread; /* the only one that calls back */
    const char *stage;
    double done, report_at;
    atomic_uint_fast64_t steps; /* of watch_advance, in millionths */
} Watch;

/* All of these take NULL. All but the first may be called from other threads. */

void watch_stage(Watch *watch, const char *stage);
/* False once the work is cancelled. Progress that goes backwards is reported as standing still. */
bool watch_allows(Watch *watch, double done);
photic_status watch_check(Watch *watch, double done, photic_error *error);
/* For work whose length is not known: each whole step covers half of what is left. */
photic_status watch_advance(Watch *watch, double step, photic_error *error);
