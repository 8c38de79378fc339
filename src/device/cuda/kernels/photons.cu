/* The stages of a batch of photons. */
#include "device/cuda/kernels/threads.h"
#include "kernel/caustics/photons.h"

ENTRY(start_photons, 2, Launch) {
    FOR_EACH_THREAD (slot)
        enqueue(launch->rays, &launch->counters->next_rays,
                slot < launch->count && start_photon(&launch->kernel, true, slot), slot);
}

ENTRY(advance_photons, 3, Launch){ADVANCE_QUEUE(advance_photon)}

ENTRY(splat_photons, 1, Launch) {
    FOR_EACH_THREAD (slot)
        if (slot < launch->count) splat_photon(&launch->kernel, true, slot);
}
