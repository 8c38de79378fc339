/* The stages of a film that reads surfaces. */
#include "device/cuda/kernels/threads.h"
#include "kernel/path/readings.h"

ENTRY(read_surfaces, 2, Launch) {
    FOR_EACH_THREAD (place) {
        Outcome outcome = {false, false};
        uint32_t slot = place < launch->count ? launch->rays[place] : NONE;
        if (slot != NONE) outcome = read_surface(&launch->kernel, true, slot);
        enqueue_outcome(launch, outcome.has_ray, outcome.has_shadow_ray, slot);
    }
}

ENTRY(accumulate_surfaces, 1, Launch) {
    FOR_EACH_THREAD (place)
        if (place < launch->count) accumulate_readings(&launch->kernel, true, place);
}
