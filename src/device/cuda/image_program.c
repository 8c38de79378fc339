/* Image programs on the GPU. */
#include "device/cuda/objects.h"

typedef struct Run {
    Gpu *gpu;
    const ImageProgram *program;
    void *addresses[IMAGE_PROGRAM_PLANES];
} Run;

static size_t workspace_bytes(const ImagePlane *plane) {
    return plane->use < PLANE_ON_GPU ? gpu_aligned(plane->size) : 0;
}

static void *place_plane(Gpu *gpu, const ImagePlane *plane, char *workspace) {
    switch (plane->use) {
    case PLANE_INPUT: gpu_upload(gpu, workspace, plane->pixels, plane->size); break;
    case PLANE_SCRATCH: gpu_clear(gpu, workspace, plane->size); break;
    case PLANE_OUTPUT: break;
    case PLANE_ON_GPU: return plane->pixels;
    case PLANE_OF_FILM: return cuda_film_arrays(plane->pixels).planes;
    case PLANE_OF_FILM_COUNTS: return cuda_film_arrays(plane->pixels).counts;
    }
    return workspace;
}

static void put_addresses(const Run *run, void *planes[IMAGE_STEP_PLANES]) {
    for (size_t i = 0; i < IMAGE_STEP_PLANES; i++)
        if (planes[i]) planes[i] = run->addresses[(const ImagePlane *)planes[i] - run->program->planes];
}

static void run_steps(const Run *run, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        ImageStep step = run->program->steps[i];
        put_addresses(run, step.planes);
        gpu_launch(run->gpu, KERNEL_image_step, blocks_for(step.width * step.height, BLOCK_THREADS), &step);
    }
    gpu_wait(run->gpu);
}

/* Only the call's failure is returned; the GPU keeps its own. */
static photic_status run_program(Gpu *gpu, const ImageProgram *program, char *workspace, photic_error *error) {
    Run run = {gpu, program, {0}};
    for (size_t i = 0; i < program->plane_count; i++) {
        run.addresses[i] = place_plane(gpu, &program->planes[i], workspace);
        workspace += workspace_bytes(&program->planes[i]);
    }
    ImageCall call = program->call;
    if (call.run) {
        run_steps(&run, 0, call.steps_before);
        put_addresses(&run, call.planes);
        if (!gpu_has_failed(gpu)) TRY(call.run(call.context, call.planes, error));
    }
    run_steps(&run, call.steps_before, program->step_count);
    for (size_t i = 0; i < program->plane_count; i++) {
        const ImagePlane *plane = &program->planes[i];
        if (plane->use == PLANE_OUTPUT) gpu_download(gpu, plane->pixels, run.addresses[i], plane->size);
    }
    return PHOTIC_OK;
}

photic_status cuda_run_image(Device *device, const ImageProgram *program, photic_error *error) {
    CudaDevice *cuda = (CudaDevice *)device;
    if (program->is_cancelled && *program->is_cancelled) return fail(error, PHOTIC_CANCELLED, "cancelled");
    size_t bytes = 0;
    for (size_t i = 0; i < program->plane_count; i++) bytes += workspace_bytes(&program->planes[i]);
    photic_status status = PHOTIC_OK;
    photic_error cause;
    gpu_enter(&cuda->gpu);
    if (gpu_reserve(&cuda->gpu, &cuda->workspace, bytes))
        status = run_program(&cuda->gpu, program, cuda->workspace.address, error);
    return gpu_leave(&cuda->gpu, &cause) == PHOTIC_OK ? status : fail(error, PHOTIC_UNAVAILABLE, "%s", cause.message);
}
