/* Image kernels in a row, with the planes between them. A device runs the whole program, so only its inputs and
 * outputs cross to a GPU and back. */
#pragma once
#include <stdatomic.h>

#include "base/host.h"
#include "kernel/image/image_data.h"

enum { IMAGE_PROGRAM_STEPS = 36, IMAGE_PROGRAM_PLANES = 30 };

typedef enum PlaneUse {
    PLANE_INPUT,
    PLANE_OUTPUT,
    PLANE_SCRATCH, /* starts as zeros */
    /* These are on the GPU already, and so cross nothing. */
    PLANE_ON_GPU,
    PLANE_OF_FILM,
    PLANE_OF_FILM_COUNTS
} PlaneUse;

typedef struct ImagePlane {
    PlaneUse use;
    void *pixels; /* NULL for scratch; for a film's, the DeviceFilm */
    size_t size;
} ImagePlane;

/* Work of the application's between two steps, on the GPU's addresses of some planes. */
typedef struct ImageCall {
    photic_status (*run)(const void *context, void *const *planes, photic_error *error); /* NULL for none */
    const void *context;
    void *planes[IMAGE_STEP_PLANES];
    size_t steps_before;
} ImageCall;

/* The `planes` of a step or call point at ImagePlanes here, and the device puts its own addresses in their place. */
typedef struct ImageProgram {
    ImagePlane planes[IMAGE_PROGRAM_PLANES];
    ImageStep steps[IMAGE_PROGRAM_STEPS];
    size_t plane_count, step_count;
    ImageCall call;
    const atomic_bool *is_cancelled; /* NULL, or heeded between steps */
} ImageProgram;

static inline ImagePlane *add_plane(ImageProgram *program, PlaneUse use, const void *pixels, size_t size) {
    if (!pixels && use != PLANE_SCRATCH) return NULL;
    program->planes[program->plane_count] = (ImagePlane){use, (void *)pixels, size};
    return &program->planes[program->plane_count++];
}

typedef ImagePlane *StepPlanes[IMAGE_STEP_PLANES];

static inline void add_step(ImageProgram *program, ImageStep step, ImageKernel kernel, const StepPlanes planes) {
    step.kernel = kernel;
    for (size_t i = 0; i < IMAGE_STEP_PLANES; i++) step.planes[i] = planes[i];
    program->steps[program->step_count++] = step;
}

static inline void add_call(ImageProgram *program, ImageCall call, const StepPlanes planes) {
    call.steps_before = program->step_count;
    for (size_t i = 0; i < IMAGE_STEP_PLANES; i++) call.planes[i] = planes[i];
    program->call = call;
}

/* A program with a call, or with planes on the GPU, is PHOTIC_UNAVAILABLE if the GPU cannot run it. */
struct Devices;
photic_status run_image_program(struct Devices *devices, const ImageProgram *program, photic_error *error);
