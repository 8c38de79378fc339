/* All stages fused, for the last few paths of a batch, when a launch for each stage would leave the GPU idle. */
#include "device/cuda/kernels/traverse.h"

ENTRY(finish_paths, 1, Launch) {
    QueryMemory memory;
    const Tracer rays = {&launch->kernel, &launch->bvh, &memory, TRACES_ALL, false};
    const Tracer shadows = {&launch->kernel, &launch->bvh, &memory, TRACES_ALL, true};
    FOR_EACH_THREAD (place) {
        bool goes_on = place < launch->count;
        uint32_t slot = goes_on ? launch->rays[place] : NONE, traced = 0;
        for (int step = 0; step < FINISH_STEPS && warp_vote(goes_on); step++) {
            vmask passes = goes_on;
            if (passes) trace_alone(&rays, slot);
            traced += count_bits(warp_vote(passes));
            goes_on = false;
            for (int in_fog = has_fog(&launch->kernel.scene); in_fog >= 0; in_fog--) {
                Outcome outcome = {false, false};
                if (passes)
                    outcome =
                        in_fog ? cross_fog(&launch->kernel, &passes, slot) : advance_path(&launch->kernel, true, slot);
                traced += count_bits(warp_vote(outcome.has_shadow_ray));
                if (outcome.has_shadow_ray) trace_alone(&shadows, slot);
                goes_on |= outcome.has_ray;
            }
        }
        warp_fetch_and_add(&launch->counters->fused_rays, traced);
        enqueue(launch->next_rays, &launch->counters->next_rays, goes_on, slot);
    }
}
