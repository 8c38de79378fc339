/* One core's work on one batch. wavefront.c is compiled once for each vector width. */
#pragma once
#include <embree4/rtcore.h>

#include "device/device.h"

/* Few enough that a core's paths stay in its cache, and enough that sorted vectors are full. */
enum { BATCH_PATHS = 2048, QUEUE_LENGTH = BATCH_PATHS + 16 };

/* Slots of paths, with room for a whole vector past the last. */
typedef struct Queue {
    uint32_t count;
    uint32_t slots[QUEUE_LENGTH];
} Queue;

typedef struct Wavefront {
    Kernel kernel;
    RTCScene embree;
    Tally tally;
    Queue rays, sorted, shadows, collided;
    uint32_t keys[QUEUE_LENGTH];
} Wavefront;

typedef struct WavefrontCalls {
    void (*run_batch)(Wavefront *wavefront);
    void (*survey_tiles)(const Kernel *kernel, uint32_t first, uint32_t count);
} WavefrontCalls;

extern const WavefrontCalls WAVEFRONT_1, WAVEFRONT_4, WAVEFRONT_8, WAVEFRONT_16;
