/* Copies a committed scene to the GPU. */
#pragma once
#include "device/bvh/scene_bvh.h"
#include "device/cuda/gpu.h"

/* Zeros are nothing uploaded, and so are buffers whose context has ended. It must stay where it is. */
typedef struct Upload {
    Buffer trees, arrays;
    KeyTable offsets; /* of the arrays that have keys */
    bool is_current;
    KernelScene scene; /* these two point into the buffers */
    KernelBvh bvh;
} Upload;

/* If `upload` holds the previous commit, sends only what has changed. Returns false if the host is out of memory. */
bool upload_scene(Gpu *gpu, const FlatScene *flat, const SceneBvh *bvh, Upload *upload);
/* For a thread that has not entered. NULL does nothing. */
void upload_destroy(Gpu *gpu, Upload *upload);

static inline size_t gpu_aligned(size_t bytes) { return (bytes + 255) / 256 * 256; }
