/* Image kernels in a row, with the planes between them. A device runs the whole program, so only its inputs and
 * outputs cross to a GPU and back. */
#pragma once
#include <stdatomic.h>

#include "base/host.h"
#include "kernel/image/image_data.h"

enum { IMAGE_PROGRAM_STEPS = 32, IMAGE_PROGRAM_PLANES = 20 };

typedef enum PlaneUse { PLANE_INPUT, PLANE_OUTPUT, PLANE_SCRATCH /* starts as zeros */ } PlaneUse;

typedef struct ImagePlane {
    PlaneUse use;
    void *pixels; /* on the host; NULL for scratch */
    size_t size;
} ImagePlane;

/* The `planes` of a step point at ImagePlanes here, and the device puts its own addresses in their place. */
typedef struct ImageProgram {
    ImagePlane planes[IMAGE_PROGRAM_PLANES];
    ImageStep steps[IMAGE_PROGRAM_STEPS];
    size_t plane_count, step_count;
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

struct Devices;
photic_status run_image_program(struct Devices *devices, const ImageProgram *program, photic_error *error);
