#include "device/cuda/gpu.h"

#include <string.h>

/* A fault that comes back each time must not keep a render from the CPU for ever. */
enum { MOST_FAULTS = 3, CONTEXT_ENDED = -1, OLDEST_CAPABILITY = 75 };

#define CALL(gpu, name, ...) ((void)((gpu)->failure || ((gpu)->failure = (gpu)->driver.name(__VA_ARGS__))))

photic_status gpu_init(Gpu *gpu, Host host, photic_error *error) {
    *gpu = (Gpu){.host = host, .mutex = PTHREAD_MUTEX_INITIALIZER, .turn_ended = PTHREAD_COND_INITIALIZER};
    if (!module_image(0)) return fail(error, PHOTIC_UNAVAILABLE, "this build has no CUDA kernels");
    return driver_open(&gpu->driver, error);
}

int gpu_card_count(const Gpu *gpu) {
    int count = 0;
    return gpu->driver.cuDeviceGetCount(&count) ? 0 : count;
}

static void make_current(Gpu *gpu) {
    gpu->failure = gpu->context ? gpu->driver.cuCtxPushCurrent(gpu->context) : CONTEXT_ENDED;
    gpu->is_context_current = !gpu->failure;
}

static void restore_current(Gpu *gpu) {
    if (gpu->is_context_current) gpu->driver.cuCtxPopCurrent(&(void *){NULL});
    gpu->is_context_current = false;
}

void gpu_enter(Gpu *gpu) {
    pthread_mutex_lock(&gpu->mutex);
    for (uint64_t ticket = gpu->next_ticket++; ticket != gpu->turn;) pthread_cond_wait(&gpu->turn_ended, &gpu->mutex);
    pthread_mutex_unlock(&gpu->mutex);
    make_current(gpu);
}

static void end_turn(Gpu *gpu) {
    restore_current(gpu);
    pthread_mutex_lock(&gpu->mutex);
    gpu->turn++;
    pthread_cond_broadcast(&gpu->turn_ended);
    pthread_mutex_unlock(&gpu->mutex);
}

/* After a fault these calls fail, and ending the context frees it all. */
static void close_context(Gpu *gpu) {
    while (gpu->buffers) gpu_free(gpu, gpu->buffers);
    for (int i = 0; gpu->is_context_current && i < MODULE_COUNT; i++)
        if (gpu->modules[i]) gpu->driver.cuModuleUnload(gpu->modules[i]);
    if (gpu->is_context_current && gpu->stream) gpu->driver.cuStreamDestroy(gpu->stream);
    restore_current(gpu);
    if (gpu->context && !gpu->is_context_borrowed) gpu->driver.cuDevicePrimaryCtxRelease(gpu->card.device);
    memset((void *)gpu->modules, 0, sizeof gpu->modules);
    gpu->context = gpu->stream = NULL;
}

static void load_kernels(Gpu *gpu) {
    static const struct {
        GpuModule module;
        const char *name;
    } KERNELS[] = {
#define X(module, name) {MODULE_##module, #name},
        GPU_KERNELS(X)
#undef X
    };
    CALL(gpu, cuStreamCreate, &gpu->stream, STREAM_NON_BLOCKING);
    for (int i = 0; i < MODULE_COUNT; i++) CALL(gpu, cuModuleLoadData, &gpu->modules[i], module_image((GpuModule)i));
    for (int i = 0; i < GPU_KERNEL_COUNT; i++) {
        CALL(gpu, cuModuleGetFunction, &gpu->kernels[i], gpu->modules[KERNELS[i].module], KERNELS[i].name);
        CALL(gpu, cuOccupancyMaxActiveBlocksPerMultiprocessor, &gpu->resident_blocks[i], gpu->kernels[i], BLOCK_THREADS,
             0);
        gpu->resident_blocks[i] *= gpu->card.multiprocessors;
    }
}

/* Returns its compute capability, as in 86. */
static int describe_card(Gpu *gpu) {
    Card *card = &gpu->card;
    int major = 0, minor = 0;
    CALL(gpu, cuDeviceGetName, card->name, sizeof card->name - 1, card->device);
    CALL(gpu, cuDeviceTotalMem, &card->bytes, card->device);
    CALL(gpu, cuDeviceGetAttribute, &card->multiprocessors, ATTRIBUTE_MULTIPROCESSORS, card->device);
    CALL(gpu, cuDeviceGetAttribute, &major, ATTRIBUTE_MAJOR, card->device);
    CALL(gpu, cuDeviceGetAttribute, &minor, ATTRIBUTE_MINOR, card->device);
    return 10 * major + minor;
}

static photic_status start_context(Gpu *gpu, photic_error *error) {
    if (gpu->context) {
        make_current(gpu);
        CALL(gpu, cuCtxGetDevice, &gpu->card.device);
    }
    int capability = describe_card(gpu);
    if (!gpu->failure && capability < OLDEST_CAPABILITY)
        return fail(error, PHOTIC_UNAVAILABLE, "%s has compute capability %d.%d, and Photic needs 7.5", gpu->card.name,
                    capability / 10, capability % 10);
    if (!gpu->context) {
        CALL(gpu, cuDevicePrimaryCtxRetain, &gpu->context, gpu->card.device);
        if (!gpu->failure) make_current(gpu);
    }
    load_kernels(gpu);
    if (!gpu->failure) return PHOTIC_OK;
    return fail(error, PHOTIC_UNAVAILABLE, "%s cannot be used: %s", *gpu->card.name ? gpu->card.name : "the GPU",
                driver_message(&gpu->driver, gpu->failure));
}

static photic_status replace_context(Gpu *gpu, void *borrowed, int device, photic_error *error) {
    close_context(gpu);
    gpu->card = (Card){.device = device};
    gpu->context = borrowed;
    gpu->is_context_borrowed = borrowed;
    gpu->failure = 0;
    photic_status status = start_context(gpu, error);
    if (status != PHOTIC_OK) close_context(gpu);
    gpu->is_open = status == PHOTIC_OK;
    return status;
}

photic_status gpu_open(Gpu *gpu, void *context, int ordinal, photic_error *error) {
    int device = 0;
    DriverResult result = context ? 0 : gpu->driver.cuDeviceGet(&device, ordinal);
    if (result)
        return fail(error, PHOTIC_UNAVAILABLE, "there is no GPU %d: %s", ordinal, driver_message(&gpu->driver, result));
    gpu_enter(gpu);
    gpu->faults = 0;
    photic_status status = replace_context(gpu, context, device, error);
    end_turn(gpu);
    return status;
}

void gpu_destroy(Gpu *gpu) {
    gpu_enter(gpu);
    close_context(gpu);
    end_turn(gpu);
}

/* Releasing the primary context resets it, unless something else in the process still holds it. */
static void recover(Gpu *gpu) {
    if (!gpu->is_context_borrowed && ++gpu->faults < MOST_FAULTS) {
        replace_context(gpu, NULL, gpu->card.device, NULL);
    } else {
        close_context(gpu);
        gpu->is_open = false;
    }
}

photic_status gpu_leave(Gpu *gpu, photic_error *error) {
    DriverResult failure = gpu->failure;
    photic_status status = PHOTIC_OK;
    if (failure == DRIVER_OUT_OF_MEMORY)
        status = fail(error, PHOTIC_OUT_OF_MEMORY,
                      "the scene and its image do not fit in the free memory of %s (%.1f GiB in all)", gpu->card.name,
                      (double)gpu->card.bytes / (1 << 30));
    else if (failure)
        status = fail(error, PHOTIC_FAILED, "the GPU's context has ended");
    bool is_fault = status == PHOTIC_FAILED && failure != CONTEXT_ENDED;
    if (is_fault) recover(gpu);
    end_turn(gpu);
    if (is_fault)
        notify(&gpu->host.notices, "the GPU failed (%s); going on from the samples last read back, on %s",
               driver_message(&gpu->driver, failure), gpu->is_open ? "a new context" : "the CPU");
    return status;
}

bool gpu_reserve(Gpu *gpu, Buffer *buffer, size_t bytes) {
    if (gpu->failure || (buffer->address && buffer->bytes >= bytes)) return !gpu->failure;
    gpu_free(gpu, buffer);
    void *address = NULL;
    CALL(gpu, cuMemAlloc, &address, bytes);
    if (gpu->failure) return false;
    *buffer = (Buffer){address, bytes, gpu->buffers};
    gpu->buffers = buffer;
    return true;
}

void gpu_free(Gpu *gpu, Buffer *buffer) {
    if (!buffer->address) return;
    if (gpu->is_context_current) gpu->driver.cuMemFree(buffer->address);
    Buffer **link = &gpu->buffers;
    while (*link != buffer) link = &(*link)->next;
    *link = buffer->next;
    *buffer = (Buffer){0};
}

bool gpu_still_has(Gpu *gpu, const Buffer *buffer) {
    if (!gpu->failure && !buffer->address) gpu->failure = CONTEXT_ENDED;
    return !gpu->failure;
}

void gpu_discard(Gpu *gpu, Buffer *buffer) {
    gpu_enter(gpu);
    gpu_free(gpu, buffer);
    end_turn(gpu);
}

void gpu_upload(Gpu *gpu, void *target, const void *source, size_t bytes) {
    if (bytes) CALL(gpu, cuMemcpyHtoDAsync, target, source, bytes, gpu->stream);
}

void gpu_download(Gpu *gpu, void *target, const void *source, size_t bytes) {
    CALL(gpu, cuMemcpyDtoHAsync, target, source, bytes, gpu->stream);
    gpu_wait(gpu);
}

void gpu_clear(Gpu *gpu, void *target, size_t bytes) { CALL(gpu, cuMemsetD8Async, target, 0, bytes, gpu->stream); }
void gpu_wait(Gpu *gpu) { CALL(gpu, cuStreamSynchronize, gpu->stream); }

void gpu_launch(Gpu *gpu, GpuKernel kernel, uint32_t blocks, const void *launch) {
    CALL(gpu, cuLaunchKernel, gpu->kernels[kernel], blocks, 1, 1, BLOCK_THREADS, 1, 1, 0, gpu->stream,
         &(void *){(void *)launch}, NULL);
}
