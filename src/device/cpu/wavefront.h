/* One core's work on one batch. wavefront.c is compiled once for each vector width. */
#pragma once
#include <embree4/rtcore.h>

#include "device/cpu/stream_memory.h"
#include "device/cpu/stream_scene.h"
#include "device/device.h"

typedef struct Wavefront {
    Kernel kernel;
    const struct EmbreeScene *embree; /* NULL where rays are streamed */
    StreamScene streamed;
    StreamMemory *stream_memory;
    bool is_at_camera; /* the rays are the camera's, and the shadow rays those of its hits */
    Tally tally;
    Queue rays, sorted, shadows, collided;
    uint32_t keys[QUEUE_LENGTH];
} Wavefront;

typedef struct WavefrontCalls {
    void (*run_batch)(Wavefront *wavefront);
    void (*survey_tiles)(const Kernel *kernel, uint32_t first, uint32_t count);
} WavefrontCalls;

extern const WavefrontCalls WAVEFRONT_1, WAVEFRONT_4, WAVEFRONT_8, WAVEFRONT_16;
