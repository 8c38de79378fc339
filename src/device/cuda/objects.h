/* What the CUDA device's handles hold. */
#pragma once
#include "device/cuda/cuda.h"
#include "device/cuda/upload.h"

typedef struct CudaDevice {
    Device base;
    Gpu gpu;
    int wanted_card; /* negative for the first that works */
    TreeBuilder builder;
    void *driver_claim;
    Buffer workspace; /* of the batch or image program that has its turn */
} CudaDevice;

typedef struct CudaScene {
    DeviceScene base;
    SceneBvh bvh;
    Upload *upload; /* handed on from commit to commit */
} CudaScene;

/* Uploads the scene if the GPU does not have it, and enters the GPU unless that fails. */
photic_status enter_with_scene(CudaScene *scene, photic_error *error);

photic_status cuda_create_film(DeviceScene *scene, const KernelView *view, KernelFilm film,
                               const KernelLearning *learning, DeviceFilm **device_film, photic_error *error);
photic_status cuda_sample(DeviceFilm *film, Pass *pass, Tally *tally, photic_error *error);
photic_status cuda_read_film(DeviceFilm *film, photic_error *error);
photic_status cuda_survey(DeviceFilm *film, const KernelPlan *plan, photic_error *error);
photic_status cuda_copy_array(DeviceFilm *film, LearningArray array, size_t bytes, Transfer transfer,
                              photic_error *error);
/* For a thread that has entered the GPU, which fails if it has lost them. */
KernelFilm cuda_film_arrays(const DeviceFilm *film);
void cuda_destroy_film(DeviceFilm *film);
photic_status cuda_run_image(Device *device, const ImageProgram *program, photic_error *error);
