#include "device/cuda/cuda.h"

#include "base/float_mode.h"
#include "base/text.h"
#include "device/bvh/embree.h"
#include "device/cuda/objects.h"
#include "device/tree_sizes.h"

#define DRIVER_BYTES (110 * MIB) /* what the driver takes on the host, as measured with version 580 */

static void destroy(Device *device) {
    CudaDevice *cuda = (CudaDevice *)device;
    gpu_destroy(&cuda->gpu);
    if (cuda->builder.embree) rtcReleaseDevice(cuda->builder.embree);
    memory_free(cuda->driver_claim);
    memory_free(cuda);
}

static void destroy_scene(DeviceScene *scene) {
    CudaScene *own = (CudaScene *)scene;
    upload_destroy(&((CudaDevice *)scene->device)->gpu, own->upload);
    scene_bvh_free(&own->bvh);
    memory_free(own);
}

photic_status enter_with_scene(CudaScene *scene, photic_error *error) {
    Gpu *gpu = &((CudaDevice *)scene->base.device)->gpu;
    gpu_enter(gpu);
    if ((scene->upload->is_current && scene->upload->arrays.address) ||
        upload_scene(gpu, scene->base.flat, &scene->bvh, scene->upload))
        return PHOTIC_OK;
    TRY(gpu_leave(gpu, error));
    return out_of_memory(error);
}

static photic_status build_and_upload(CudaDevice *cuda, CudaScene *scene, CudaScene *previous, photic_error *error) {
    scene->upload = previous ? previous->upload : allocate(cuda->base.host.memory, Upload, 1);
    if (previous) previous->upload = NULL;
    if (!scene->upload) return out_of_memory(error);
    scene->upload->is_current = false;
    TreeBuilder builder = cuda->builder;
    builder.host = scene->base.flat->host;
    FloatMode mode = enter_kernel_float_mode();
    photic_status status =
        scene_bvh_build(&builder, scene->base.flat, previous ? &previous->bvh : NULL, &scene->bvh, error);
    restore_float_mode(mode);
    /* A new context would not help Embree. */
    if (status == PHOTIC_FAILED && error) error->status = PHOTIC_UNAVAILABLE;
    TRY(status == PHOTIC_FAILED ? PHOTIC_UNAVAILABLE : status);
    scene->base.bvh = scene_bvh_figures(&scene->bvh);
    TRY(enter_with_scene(scene, error));
    return gpu_leave(&cuda->gpu, error);
}

static photic_status create_scene(Device *device, const FlatScene *flat, DeviceScene *previous, DeviceScene **scene,
                                  photic_error *error) {
    CudaScene *own = allocate(device->host.memory, CudaScene, 1);
    if (!own) return out_of_memory(error);
    own->base = (DeviceScene){device, flat, {0}};
    photic_status status = build_and_upload((CudaDevice *)device, own, (CudaScene *)previous, error);
    if (status == PHOTIC_OK)
        *scene = &own->base;
    else
        destroy_scene(&own->base);
    if (status == PHOTIC_OUT_OF_MEMORY) memory_note_need(device->host.memory, wide_tree_bytes(flat).building);
    return status;
}

bool cuda_device_is_open(const Device *device) { return ((const CudaDevice *)device)->gpu.is_open; }

photic_status cuda_device_set_context(Device *device, void *context, photic_error *error) {
    Gpu *gpu = &((CudaDevice *)device)->gpu;
    int wanted = ((CudaDevice *)device)->wanted_card;
    photic_status status = gpu_open(gpu, context, wanted < 0 ? 0 : wanted, error);
    for (int i = 1; status != PHOTIC_OK && !context && wanted < 0 && i < gpu_card_count(gpu); i++)
        status = gpu_open(gpu, NULL, i, error);
    if (status == PHOTIC_OK) text_format(device->name, sizeof device->name, "%s", gpu->card.name);
    return status;
}

photic_status cuda_device_create(Host host, const photic_engine_options *options, Device **device,
                                 photic_error *error) {
    static const DeviceCalls CALLS = {destroy,        create_scene, destroy_scene,   cuda_create_film,  cuda_sample,
                                      cuda_read_film, cuda_survey,  cuda_copy_array, cuda_destroy_film, cuda_run_image};
    CudaDevice *cuda = allocate(host.memory, CudaDevice, 1);
    if (!cuda) return out_of_memory(error);
    cuda->base = (Device){.calls = &CALLS, .host = host, .kind = PHOTIC_DEVICE_CUDA};
    cuda->wanted_card = (int)options->gpu;
    cuda->builder = (TreeBuilder){.host = host, .spatial_splits = options->spatial_splits};
    photic_status status = gpu_init(&cuda->gpu, host, error);
    if (status == PHOTIC_OK) status = cuda_device_set_context(&cuda->base, options->cuda_context, error);
    if (status == PHOTIC_OK && !(cuda->driver_claim = memory_claim(host.memory, DRIVER_BYTES, DRIVER_BYTES)))
        status = out_of_memory(error);
    if (status == PHOTIC_OK) status = embree_open(&host, &cuda->builder.embree, error);
    if (status == PHOTIC_OK)
        *device = &cuda->base;
    else
        destroy(&cuda->base);
    return status;
}

void cuda_list_devices(Host host, photic_device_receiver receive, void *user) {
    Gpu gpu;
    photic_error error;
    bool has_driver = gpu_init(&gpu, host, &error) == PHOTIC_OK;
    for (int i = 0; i == 0 || (has_driver && i < gpu_card_count(&gpu)); i++) {
        bool works = has_driver && gpu_open(&gpu, NULL, i, &error) == PHOTIC_OK;
        receive(user,
                &(photic_device_info){PHOTIC_DEVICE_CUDA, gpu.card.name, gpu.card.bytes, works ? NULL : error.message});
    }
    gpu_destroy(&gpu);
}
