/* The stages of a film that reads surfaces. */
#include "device/cuda/kernels/threads.h"
#include "kernel/path/readings.h"

ENTRY(read_surfaces, 2, Launch){ADVANCE_QUEUE(read_surface)}

ENTRY(accumulate_surfaces, 1, Launch) {
    FOR_EACH_THREAD (place)
        if (place < launch->count) accumulate_readings(&launch->kernel, true, place);
}
