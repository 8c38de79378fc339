/* Takes one batch through its stages, as a wavefront of launches. */
#pragma once
#include "device/cuda/gpu.h"
#include "device/device.h"

/* The most paths of a batch. It depends on the card and the view alone, so that renders repeat. */
uint32_t batch_capacity(const Gpu *gpu, const KernelView *view);
/* Points the launch's paths and queues into `workspace`. Returns false after a failure. */
bool batch_reserve(Gpu *gpu, Buffer *workspace, Launch *launch);

/* `features` are the BVH's. Returns false if it failed or was cancelled; a cancelled one leaves the film as it was. */
bool batch_run(Gpu *gpu, Launch launch, uint32_t features, const atomic_bool *cancel, Tally *tally);
