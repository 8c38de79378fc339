/* What the GPU's kernels need beyond lanes/scalar.h. In plain C a block is one call, and a warp is one thread. */
#pragma once
#define LANES 1
#include "device/cuda/kernels/launch.h"
#include "kernel/lanes/bits.h"
#include "kernel/lanes/vec3.h"

#ifdef __CUDACC__
/* `blocks` is how many must fit on a multiprocessor at once, which caps the registers. */
#define ENTRY(name, blocks, Parameter)                                  \
    KERNEL void run_##name(const Parameter *launch);                    \
    extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, blocks) \
        name(const __grid_constant__ Parameter launch) {                \
        run_##name(&launch);                                            \
    }                                                                   \
    KERNEL void run_##name(const Parameter *launch)
#define IN_BLOCK_STATIC static __shared__
#define BLOCK_INDEX blockIdx.x
#define THREAD_IN_BLOCK threadIdx.x
#define THREADS_AT_ONCE BLOCK_THREADS
#define WARP_THREADS 32u

KERNEL void wait_for_block(void) { __syncthreads(); }
KERNEL uint32_t warp_vote(bool vote) { return __ballot_sync(~0u, vote); }
KERNEL uint32_t from_first_thread(uint32_t x) { return __shfl_sync(~0u, x, 0); }
KERNEL uint32_t fetch_and_add(uint32_t *counter, uint32_t amount) { return atomicAdd(counter, amount); }
KERNEL Quad read_only(const Quad *quad) {
    float4 value = __ldg((const float4 *)quad);
    return make4(value.x, value.y, value.z, value.w);
}

/* For path records, which would only push the scene out of the caches. */
KERNEL Quad read_once(const Quad *quad) {
    float4 value = __ldcs((const float4 *)quad);
    return make4(value.x, value.y, value.z, value.w);
}
KERNEL void write_once(Quad *quad, Quad value) {
    __stcs((float4 *)quad, make_float4(value.x, value.y, value.z, value.w));
}
#else
#define ENTRY(name, blocks, Parameter) void name(const Parameter *launch, uint32_t block __attribute__((unused)))
#define IN_BLOCK_STATIC static _Thread_local
#define BLOCK_INDEX block
#define THREAD_IN_BLOCK 0u
#define THREADS_AT_ONCE 1u
#define WARP_THREADS 1u

KERNEL void wait_for_block(void) {}
KERNEL uint32_t warp_vote(bool vote) { return vote; }
KERNEL uint32_t from_first_thread(uint32_t x) { return x; }
KERNEL uint32_t fetch_and_add(uint32_t *counter, uint32_t amount) { return (*counter += amount) - amount; }
KERNEL Quad read_only(const Quad *quad) { return *quad; }
KERNEL Quad read_once(const Quad *quad) { return *quad; }
KERNEL void write_once(Quad *quad, Quad value) { *quad = value; }
#endif

/* Shares the numbers below `count` among the threads of a block. */
#define FOR_EACH_IN_BLOCK(i, count) for (uint32_t i = THREAD_IN_BLOCK; i < (count); i += THREADS_AT_ONCE)
/* The body runs once in each thread of the launch. */
#define FOR_EACH_THREAD(i)                                                                             \
    for (uint32_t turn_ = 0, i = BLOCK_INDEX * BLOCK_THREADS + THREAD_IN_BLOCK; turn_ < BLOCK_THREADS; \
         turn_ += THREADS_AT_ONCE, i++)

KERNEL uint32_t votes_before_mine(uint32_t votes) {
    return count_bits(votes & ((1u << THREAD_IN_BLOCK % WARP_THREADS) - 1));
}

/* The whole warp must call these. */
KERNEL uint32_t warp_fetch_and_add(uint32_t *counter, uint32_t amount) {
    return from_first_thread(THREAD_IN_BLOCK % WARP_THREADS ? 0 : fetch_and_add(counter, amount));
}

KERNEL void enqueue(uint32_t *queue, uint32_t *length, bool joins, uint32_t slot) {
    uint32_t votes = warp_vote(joins);
    if (!votes) return;
    uint32_t first = warp_fetch_and_add(length, count_bits(votes));
    if (joins) queue[first + votes_before_mine(votes)] = slot;
}

KERNEL void enqueue_outcome(const Launch *launch, bool has_ray, bool has_shadow_ray, uint32_t slot) {
    enqueue(launch->next_rays, &launch->counters->next_rays, has_ray, slot);
    enqueue(launch->shadow_rays, &launch->counters->shadows.length, has_shadow_ray, slot);
}

/* Runs a stage that gives an Outcome on every path of the launch's queue. */
#define ADVANCE_QUEUE(stage)                                                    \
    FOR_EACH_THREAD (place) {                                                   \
        Outcome outcome = {false, false};                                       \
        uint32_t slot = place < launch->count ? launch->rays[place] : NONE;     \
        if (slot != NONE) outcome = stage(&launch->kernel, true, slot);         \
        enqueue_outcome(launch, outcome.has_ray, outcome.has_shadow_ray, slot); \
    }
