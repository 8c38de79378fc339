/* Everything that the kernels read and write. The host fills it, and a device copies it as it is. */
#pragma once
#include "kernel/learning_data.h"
#include "kernel/path_data.h"
#include "kernel/scene_data.h"
#include "kernel/view_data.h"

typedef struct KernelFilm {
    Quad *planes;     /* running means: plane after plane, each width × height */
    uint32_t *counts; /* samples in each pixel */
} KernelFilm;

/* A unit of work: the next `samples` samples of some pixels. Slot s holds sample s % samples of pixel s / samples. */
typedef struct KernelBatch {
    const uint32_t *pixels; /* x | y << 16 */
    uint32_t pixel_count, samples;
    uint32_t first;    /* its place in the pass */
    PathRecord *paths; /* one for each slot */
    PathState *forks;  /* fork_count for each slot */
    Quad *outputs;     /* plane_count for each slot; w is variance that the samples' spread does not show */
    Quad *trails;      /* TRAIL_LENGTH for each slot, if the view learns */
} KernelBatch;

typedef struct Kernel {
    KernelScene scene;
    KernelView view;
    KernelFilm film;
    KernelBatch batch;
    KernelLearning learning;
    KernelPlan plan;
} Kernel;
