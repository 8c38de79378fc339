/* The compiled kernels that this build holds. */
#pragma once
#include "device/cuda/kernels/launch.h"

#define X(module) MODULE_##module,
typedef enum GpuModule { GPU_MODULES(X) MODULE_COUNT } GpuModule;
#undef X

/* What the driver loads a module from. NULL in a build without nvcc. */
const void *module_image(GpuModule module);
