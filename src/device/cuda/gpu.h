/* One GPU with the kernels loaded, and its memory.
 *
 * Work happens between gpu_enter and gpu_leave, one thread at a time. After a call fails, those that follow do nothing,
 * and gpu_leave reports it. A fault ends the context and all its buffers, and a new one is opened where that works. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "base/host.h"
#include "device/cuda/driver.h"
#include "device/cuda/images.h"

#define X(module, name) KERNEL_##name,
typedef enum GpuKernel { GPU_KERNELS(X) GPU_KERNEL_COUNT } GpuKernel;
#undef X

/* Zeros are none. It must stay where it is while it has memory. */
typedef struct Buffer {
    char *address; /* on the GPU; NULL once its context has ended */
    size_t bytes;
    struct Buffer *next;
} Buffer;

typedef struct Card {
    int device, multiprocessors;
    size_t bytes;
    char name[256];
} Card;

typedef struct Gpu {
    Host host;
    Driver driver;
    Card card;
    atomic_bool is_open;

    /* Threads take turns in order, so that one render cannot starve another. */
    pthread_mutex_t mutex;
    pthread_cond_t turn_ended;
    uint64_t next_ticket, turn;

    void *context, *stream, *modules[MODULE_COUNT], *kernels[GPU_KERNEL_COUNT];
    int resident_blocks[GPU_KERNEL_COUNT];
    bool is_context_borrowed, is_context_current;
    int faults;
    DriverResult failure;
    Buffer *buffers;
} Gpu;

/* Prepares it and starts the driver. Destroy it also after a failure. */
photic_status gpu_init(Gpu *gpu, Host host, photic_error *error);
void gpu_destroy(Gpu *gpu);

int gpu_card_count(const Gpu *gpu);
/* Moves to the application's context or, if that is NULL, to the primary one of a card. */
photic_status gpu_open(Gpu *gpu, void *context, int ordinal, photic_error *error);

void gpu_enter(Gpu *gpu);
/* PHOTIC_OUT_OF_MEMORY leaves the context as it was. PHOTIC_FAILED means that it has ended. */
photic_status gpu_leave(Gpu *gpu, photic_error *error);
static inline bool gpu_has_failed(const Gpu *gpu) { return gpu->failure; }

/* Makes it at least that large, without keeping what it held. Returns false after a failure. */
bool gpu_reserve(Gpu *gpu, Buffer *buffer, size_t bytes);
void gpu_free(Gpu *gpu, Buffer *buffer);
/* Whether a buffer has outlived no context. If it has, that is the failure. */
bool gpu_still_has(Gpu *gpu, const Buffer *buffer);
/* Like gpu_free, for a thread that has not entered. */
void gpu_discard(Gpu *gpu, Buffer *buffer);

/* These run in order. `source` may be freed once gpu_upload returns, and gpu_download waits for all before it. */
void gpu_upload(Gpu *gpu, void *target, const void *source, size_t bytes);
void gpu_download(Gpu *gpu, void *target, const void *source, size_t bytes);
void gpu_clear(Gpu *gpu, void *target, size_t bytes);
void gpu_launch(Gpu *gpu, GpuKernel kernel, uint32_t blocks, const void *launch);
void gpu_wait(Gpu *gpu);

static inline uint32_t blocks_for(uint32_t count, uint32_t each) { return (count + each - 1) / each; }
