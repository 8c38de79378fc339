/* advance_path over a queue. It is compiled once for plain materials and once for any. Both get all the registers
 * that a thread can have, since spilling costs more than further warps gain. */
#pragma once
#include "device/cuda/kernels/threads.h"
#include "kernel/path/stages.h"

KERNEL void shade_queued(const Launch *launch, uint32_t place) {
    Outcome outcome = {false, false};
    uint32_t slot = place < launch->count ? launch->rays[place] : NONE;
    if (slot != NONE) outcome = advance_path(&launch->kernel, true, slot);
    enqueue_outcome(launch, outcome.has_ray, outcome.has_shadow_ray, slot);
}
