/* The CUDA device. A call that returns PHOTIC_FAILED has met a fault or an ended context: its film must be made anew,
 * while scenes upload themselves again. */
#pragma once
#include "device/device.h"
#include "photic/engine.h"

/* On the application's context, or on the first card that works. */
photic_status cuda_device_create(Host host, const photic_engine_options *options, Device **device, photic_error *error);

/* False after a fault that no new context could mend. */
bool cuda_device_is_open(const Device *device);
/* NULL asks for the first card that works. */
photic_status cuda_device_set_context(Device *device, void *context, photic_error *error);

/* False once its context has ended. */
bool cuda_film_is_alive(const DeviceFilm *film);

/* Tries each card. Where there is none, it tells why in one entry. */
void cuda_list_devices(Host host, photic_device_receiver receive, void *user);

/* RGBA floats in the GPU's memory. */
typedef struct CudaImage CudaImage;
CudaImage *cuda_image_create(Device *device);
void cuda_image_destroy(CudaImage *image);
/* NULL if there is no image, it was never prepared, or its context has ended. */
const float *cuda_image_address(const CudaImage *image);
/* Makes room for `count` floats, fills it unless `values` is NULL, and gives its address there. */
photic_status cuda_image_prepare(CudaImage *image, const float *values, size_t count, float **address,
                                 photic_error *error);
