/* The image kernels, a thread for each pixel. */
#include "device/cuda/kernels/threads.h"
#include "kernel/image/image.h"

ENTRY(image_step, 1, ImageStep) {
    FOR_EACH_THREAD (i)
        if (i < launch->width * launch->height) run_image_step(launch, i % launch->width, i / launch->width);
}
