/* The stage between tracing and shading in scenes with fog. */
#include "device/cuda/kernels/threads.h"
#include "kernel/path/stages.h"

ENTRY(fog_paths, 1, Launch) {
    FOR_EACH_THREAD (place) {
        Outcome outcome = {false, false};
        vmask passes = place < launch->count;
        uint32_t slot = passes ? launch->rays[place] : NONE;
        if (passes) outcome = cross_fog(&launch->kernel, &passes, slot);
        enqueue(launch->passed_rays, &launch->counters->passed_rays, passes, slot);
        enqueue_outcome(launch, outcome.has_ray, outcome.has_shadow_ray, slot);
    }
}
