#include "cuda/fake_driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/cuda/driver.h"
#include "device/cuda/kernels/launch.h"

enum { INVALID_VALUE = 1, INVALID_DEVICE = 101, INVALID_CONTEXT = 201, NOT_FOUND = 500, ILLEGAL_ADDRESS = 700 };

typedef struct Allocation {
    char *start;
    size_t bytes;
    struct Allocation *next;
} Allocation;

typedef struct Context {
    long holders, modules, streams;
    bool is_broken;
    Allocation *allocations;
} Context;

static FakeCuda fake;
static Context primary;
static _Thread_local Context *current;

#define X(name, suffix, ...) DriverResult name##suffix(__VA_ARGS__);
DRIVER_CALLS(X)
#undef X

/* Starts each call that works in a context. */
#define ENTER()                        \
    do {                               \
        DriverResult result = enter(); \
        if (result) return result;     \
    } while (0)

FakeCuda *fake_cuda(void) { return &fake; }

static DriverResult misuse(DriverResult result) {
    fake.misuses++;
    return result;
}

static DriverResult enter(void) {
    if (!current || !current->holders) return misuse(INVALID_CONTEXT);
    fake.calls++;
    if (!current->is_broken && fake.fault_at > 0 && --fake.fault_at == 0) {
        current->is_broken = true;
        fake.faults++;
        fake.fault_at = fake.faults_again;
    }
    return current->is_broken ? ILLEGAL_ADDRESS : 0;
}

static void free_first(Allocation **link) {
    Allocation *allocation = *link;
    *link = allocation->next;
    fake.bytes -= (long)allocation->bytes;
    free(allocation->start);
    free(allocation);
}

static void end_context(Context *context) {
    if (!context->is_broken && (context->allocations || context->modules || context->streams)) fake.misuses++;
    while (context->allocations) free_first(&context->allocations);
    *context = (Context){0};
    fake.contexts--;
}

static bool holds(const void *address, size_t bytes) {
    for (const Allocation *a = current->allocations; a; a = a->next)
        if ((uintptr_t)address >= (uintptr_t)a->start && (uintptr_t)address + bytes <= (uintptr_t)a->start + a->bytes)
            return true;
    return false;
}

bool fake_holds(const void *address, size_t bytes) { return current && holds(address, bytes); }

void *fake_context_create(void) {
    Context *context = calloc(1, sizeof *context);
    context->holders = 1;
    fake.contexts++;
    return context;
}

void fake_context_destroy(void *context) {
    end_context(context);
    free(context);
}

static void read_setting(const char *name, long *setting) {
    const char *text = getenv(name);
    if (text) *setting = strtol(text, NULL, 10);
}

DriverResult cuInit(unsigned flags) {
    read_setting("FAKE_CUDA_FAULT_AT", &fake.fault_at);
    read_setting("FAKE_CUDA_STAYS_BROKEN", &fake.stays_broken);
    read_setting("FAKE_CUDA_MEMORY", &fake.memory);
    read_setting("FAKE_CUDA_CAPABILITY", &fake.capability);
    read_setting("FAKE_CUDA_NO_CARD", &fake.no_card);
    return fake.no_card ? DRIVER_NO_DEVICE : 0;
}

DriverResult cuGetErrorString(DriverResult result, const char **text) {
    *text = result == ILLEGAL_ADDRESS ? "illegal address" : result == DRIVER_NO_DEVICE ? "no card" : "misuse";
    return 0;
}

DriverResult cuDeviceGetCount(int *count) { return *count = 1, 0; }
DriverResult cuDeviceGet(int *device, int ordinal) { return *device = 0, ordinal ? INVALID_DEVICE : 0; }
DriverResult cuDeviceGetName(char *name, int size, int device) { return snprintf(name, (size_t)size, "Fake GPU") < 0; }
DriverResult cuDeviceTotalMem_v2(size_t *bytes, int device) { return *bytes = 1 << 30, 0; }
DriverResult cuCtxGetDevice(int *device) { return *device = 0, enter(); }

/* Only Python asks, for the number of the GPU that holds an image. */
DriverResult cuPointerGetAttribute(int *value, int attribute, const void *address) {
    enum { DEVICE_ORDINAL = 9 };
    return *value = 0, attribute == DEVICE_ORDINAL && address ? 0 : INVALID_VALUE;
}

DriverResult cuDeviceGetAttribute(int *value, int attribute, int device) {
    int capability = fake.capability ? (int)fake.capability : 90;
    *value = attribute == ATTRIBUTE_MAJOR ? capability / 10 : attribute == ATTRIBUTE_MINOR ? capability % 10 : 1;
    return 0;
}

DriverResult cuDevicePrimaryCtxRetain(void **context, int device) {
    if (fake.faults && fake.stays_broken) return ILLEGAL_ADDRESS;
    fake.contexts += !primary.holders++;
    *context = &primary;
    return 0;
}

DriverResult cuDevicePrimaryCtxRelease_v2(int device) {
    if (!primary.holders) return misuse(INVALID_CONTEXT);
    if (--primary.holders == 0) end_context(&primary);
    return 0;
}

DriverResult cuCtxPushCurrent_v2(void *context) {
    if (current) return misuse(INVALID_VALUE);
    current = context;
    return 0;
}

DriverResult cuCtxPopCurrent_v2(void **context) {
    *context = current;
    current = NULL;
    return *context ? 0 : misuse(INVALID_CONTEXT);
}

DriverResult cuModuleLoadData(void **module, const void *image) {
    ENTER();
    *module = &current->modules;
    current->modules++;
    return 0;
}

DriverResult cuStreamCreate(void **stream, unsigned flags) {
    ENTER();
    *stream = &current->streams;
    current->streams++;
    return 0;
}

DriverResult cuModuleUnload(void *module) { return --*(long *)module, enter(); }
DriverResult cuStreamDestroy_v2(void *stream) { return --*(long *)stream, enter(); }
DriverResult cuStreamSynchronize(void *stream) { return enter(); }

DriverResult cuModuleGetFunction(void **function, void *module, const char *name) {
    ENTER();
    *function = dlsym(RTLD_DEFAULT, name);
    return *function ? 0 : misuse(NOT_FOUND);
}

DriverResult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void *function, int threads,
                                                         size_t shared_bytes) {
    return *blocks = 2, enter();
}

/* Fresh memory holds NaNs and wild indices, so that reading it shows. */
DriverResult cuMemAlloc_v2(void **address, size_t bytes) {
    ENTER();
    if (fake.memory && fake.bytes + (long)bytes > fake.memory) return DRIVER_OUT_OF_MEMORY;
    if (!bytes || posix_memalign(address, 256, bytes)) return misuse(INVALID_VALUE);
    Allocation *allocation = malloc(sizeof *allocation);
    *allocation = (Allocation){memset(*address, 0xff, bytes), bytes, current->allocations};
    current->allocations = allocation;
    fake.bytes += (long)bytes;
    return 0;
}

DriverResult cuMemFree_v2(void *address) {
    ENTER();
    Allocation **link = &current->allocations;
    while (*link && (*link)->start != address) link = &(*link)->next;
    if (!*link) return misuse(INVALID_VALUE);
    free_first(link);
    return 0;
}

DriverResult cuMemcpyHtoDAsync_v2(void *target, const void *source, size_t bytes, void *stream) {
    ENTER();
    if (!holds(target, bytes)) return misuse(INVALID_VALUE);
    memcpy(target, source, bytes);
    fake.copied_bytes += (long)bytes;
    return 0;
}

/* One that faults leaves rubbish behind. */
DriverResult cuMemcpyDtoHAsync_v2(void *target, const void *source, size_t bytes, void *stream) {
    memset(target, 0xff, bytes / 2);
    ENTER();
    if (!holds(source, bytes)) return misuse(INVALID_VALUE);
    memcpy(target, source, bytes);
    fake.copied_bytes += (long)bytes;
    return 0;
}

DriverResult cuMemsetD8Async(void *target, unsigned char value, size_t bytes, void *stream) {
    ENTER();
    if (!holds(target, bytes)) return misuse(INVALID_VALUE);
    memset(target, value, bytes);
    return 0;
}

/* Blocks run backwards, as a GPU promises no order. */
DriverResult cuLaunchKernel(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, unsigned threads_x,
                            unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void *stream,
                            void **parameters, void **extra) {
    ENTER();
    if (!blocks_x || threads_x != BLOCK_THREADS) return misuse(INVALID_VALUE);
    void (*kernel)(const void *parameter, uint32_t block) = NULL;
    memcpy((void *)&kernel, (void *)&function, sizeof kernel);
    for (uint32_t block = blocks_x; block-- > 0;) kernel(parameters[0], block);
    return 0;
}
