/* Image programs on the GPU. */
#include "device/cuda/objects.h"

static void run_steps(Gpu *gpu, const ImageProgram *program, char *const *addresses) {
    for (size_t i = 0; i < program->step_count; i++) {
        ImageStep step = program->steps[i];
        for (size_t k = 0; k < IMAGE_STEP_PLANES; k++)
            if (step.planes[k]) step.planes[k] = addresses[(const ImagePlane *)step.planes[k] - program->planes];
        gpu_launch(gpu, KERNEL_image_step, blocks_for(step.width * step.height, BLOCK_THREADS), &step);
    }
}

static void run_program(Gpu *gpu, const ImageProgram *program, char *memory) {
    char *addresses[IMAGE_PROGRAM_PLANES];
    for (size_t i = 0; i < program->plane_count; i++) {
        const ImagePlane *plane = &program->planes[i];
        addresses[i] = memory;
        memory += gpu_aligned(plane->size);
        if (plane->use == PLANE_INPUT) gpu_upload(gpu, addresses[i], plane->pixels, plane->size);
        if (plane->use == PLANE_SCRATCH) gpu_clear(gpu, addresses[i], plane->size);
    }
    run_steps(gpu, program, addresses);
    gpu_wait(gpu);
    for (size_t i = 0; i < program->plane_count; i++) {
        const ImagePlane *plane = &program->planes[i];
        if (plane->use == PLANE_OUTPUT) gpu_download(gpu, plane->pixels, addresses[i], plane->size);
    }
}

photic_status cuda_run_image(Device *device, const ImageProgram *program, photic_error *error) {
    CudaDevice *cuda = (CudaDevice *)device;
    if (program->is_cancelled && *program->is_cancelled) return fail(error, PHOTIC_CANCELLED, "cancelled");
    size_t bytes = 0;
    for (size_t i = 0; i < program->plane_count; i++) bytes += gpu_aligned(program->planes[i].size);
    gpu_enter(&cuda->gpu);
    if (gpu_reserve(&cuda->gpu, &cuda->workspace, bytes)) run_program(&cuda->gpu, program, cuda->workspace.address);
    return gpu_leave(&cuda->gpu, error);
}
