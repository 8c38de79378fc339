#include "base/watch.h"

#include "base/parallel.h"

#define REPORT_SECONDS 0.05

void watch_stage(Watch *watch, const char *stage) {
    if (!watch || !watch->cancel) return;
    watch->thread = pthread_self();
    watch->stage = stage;
    watch->done = watch->report_at = 0;
    watch->steps = 0;
    (void)watch_allows(watch, 0);
}

bool watch_allows(Watch *watch, double done) {
    if (!watch || !watch->cancel) return true;
    if (watch->callback && pthread_equal(watch->thread, pthread_self()) && !*watch->cancel &&
        (seconds_now() >= watch->report_at || (done >= 1 && watch->done < 1))) {
        watch->done = fmax(watch->done, fmin(done, 1));
        watch->report_at = seconds_now() + REPORT_SECONDS;
        if (!watch->callback(watch->user, watch->stage, watch->done)) *watch->cancel = true;
    }
    return !*watch->cancel;
}

photic_status watch_check(Watch *watch, double done, photic_error *error) {
    return watch_allows(watch, done) ? PHOTIC_OK : fail(error, PHOTIC_CANCELLED, "cancelled");
}

photic_status watch_advance(Watch *watch, double step, photic_error *error) {
    if (!watch || !watch->cancel) return PHOTIC_OK;
    uint64_t steps = (uint64_t)(1e6 * step);
    steps += atomic_fetch_add(&watch->steps, steps);
    return watch_check(watch, 1 - exp2(-1e-6 * (double)steps), error);
}
