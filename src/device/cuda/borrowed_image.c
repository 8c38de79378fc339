/* A picture in the GPU's memory, which the application borrows. */
#include "device/cuda/objects.h"

struct CudaImage {
    Gpu *gpu;
    Buffer buffer;
};

CudaImage *cuda_image_create(Device *device) {
    CudaImage *image = allocate(device->host.memory, CudaImage, 1);
    if (image) image->gpu = &((CudaDevice *)device)->gpu;
    return image;
}

void cuda_image_destroy(CudaImage *image) {
    if (image) gpu_discard(image->gpu, &image->buffer);
    memory_free(image);
}

const float *cuda_image_address(const CudaImage *image) {
    if (!image) return NULL;
    gpu_enter(image->gpu);
    const float *address = (const float *)image->buffer.address;
    return gpu_leave(image->gpu, NULL) == PHOTIC_OK ? address : NULL;
}

photic_status cuda_image_prepare(CudaImage *image, const float *values, size_t count, float **address,
                                 photic_error *error) {
    gpu_enter(image->gpu);
    if (gpu_reserve(image->gpu, &image->buffer, count * sizeof *values) && values) {
        gpu_upload(image->gpu, image->buffer.address, values, count * sizeof *values);
        gpu_wait(image->gpu);
    }
    *address = gpu_has_failed(image->gpu) ? NULL : (float *)image->buffer.address;
    return gpu_leave(image->gpu, error);
}
