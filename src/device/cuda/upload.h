/* Copies a committed scene to the GPU. */
#pragma once
#include "device/bvh/scene_bvh.h"
#include "device/cuda/gpu.h"

/* Zeros are nothing uploaded, and so is a buffer whose context has ended. */
typedef struct Upload {
    Buffer buffer;
    KernelScene scene; /* these two point into it */
    KernelBvh bvh;
} Upload;

/* Returns false if the host is out of memory. */
bool upload_scene(Gpu *gpu, const FlatScene *flat, const SceneBvh *bvh, Upload *upload);

static inline size_t gpu_aligned(size_t bytes) { return (bytes + 255) / 256 * 256; }
