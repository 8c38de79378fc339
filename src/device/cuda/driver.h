/* NVIDIA's driver, opened at run time. These are the few calls that Photic makes, so cuda.h is not needed. */
#pragma once
#include "base/status.h"

typedef int DriverResult;
enum { DRIVER_OUT_OF_MEMORY = 2, DRIVER_NO_DEVICE = 100 };
enum { ATTRIBUTE_MULTIPROCESSORS = 16, ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };
enum { STREAM_NON_BLOCKING = 1 };

/* X(name, the suffix of its symbol, parameters). Handles and GPU addresses are all pointers here. */
/* clang-format off */
#define DRIVER_CALLS(X) \
    X(cuInit, , unsigned flags) \
    X(cuGetErrorString, , DriverResult result, const char **text) \
    X(cuDeviceGetCount, , int *count) \
    X(cuDeviceGet, , int *device, int ordinal) \
    X(cuDeviceGetName, , char *name, int size, int device) \
    X(cuDeviceGetAttribute, , int *value, int attribute, int device) \
    X(cuDeviceTotalMem, _v2, size_t *bytes, int device) \
    X(cuDevicePrimaryCtxRetain, , void **context, int device) \
    X(cuDevicePrimaryCtxRelease, _v2, int device) \
    X(cuCtxPushCurrent, _v2, void *context) \
    X(cuCtxPopCurrent, _v2, void **context) \
    X(cuCtxGetDevice, , int *device) \
    X(cuModuleLoadData, , void **module, const void *image) \
    X(cuModuleUnload, , void *module) \
    X(cuModuleGetFunction, , void **function, void *module, const char *name) \
    X(cuStreamCreate, , void **stream, unsigned flags) \
    X(cuStreamDestroy, _v2, void *stream) \
    X(cuStreamSynchronize, , void *stream) \
    X(cuMemAlloc, _v2, void **address, size_t bytes) \
    X(cuMemFree, _v2, void *address) \
    X(cuMemcpyHtoDAsync, _v2, void *target, const void *source, size_t bytes, void *stream) \
    X(cuMemcpyDtoHAsync, _v2, void *target, const void *source, size_t bytes, void *stream) \
    X(cuMemsetD8Async, , void *target, unsigned char value, size_t bytes, void *stream) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , int *blocks, void *function, int threads, size_t shared_bytes) \
    X(cuLaunchKernel, , void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, unsigned threads_x, \
      unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void *stream, void **parameters, void **extra)
/* clang-format on */

typedef struct Driver {
#define X(name, suffix, ...) DriverResult (*name)(__VA_ARGS__);
    DRIVER_CALLS(X)
#undef X
} Driver;

/* Loads and starts it. It stays loaded, since it has threads of its own. */
photic_status driver_open(Driver *driver, photic_error *error);
const char *driver_message(const Driver *driver, DriverResult result);
