/* What the CPU device's handles hold. */
#pragma once
#include "device/cpu/cpu.h"
#include "device/cpu/embree_scene.h"
#include "device/cpu/widths.h"

typedef struct CpuDevice {
    Device base;
    Width width;
    bool spatial_splits;
    photic_tracer tracer;
    RTCDevice embree;
} CpuDevice;

typedef struct CpuScene {
    DeviceScene base;
    EmbreeTrees embree; /* empty if rays are streamed from the start */
    Key embree_key;
    uint64_t paths_before_stream;
    pthread_mutex_t stream_lock; /* films may ask for `streamed` at once */
    atomic_bool has_tried_stream;
    StreamTrees streamed;
} CpuScene;

photic_status cpu_create_scene(Device *device, const FlatScene *flat, DeviceScene *previous, DeviceScene **scene,
                               photic_error *error);
void cpu_destroy_scene(DeviceScene *scene);
/* Says whether a pass streams its rays, and builds the tree for that if it is due. False if that was cancelled. */
bool cpu_choose_tracer(CpuScene *scene, const Pass *pass, bool *streams);

photic_status cpu_create_film(DeviceScene *scene, const KernelView *view, KernelFilm film,
                              const KernelLearning *learning, DeviceFilm **device_film, photic_error *error);
photic_status cpu_sample(DeviceFilm *film, Pass *pass, Tally *tally, photic_error *error);
photic_status cpu_read_film(DeviceFilm *film, photic_error *error);
photic_status cpu_survey(DeviceFilm *film, const KernelPlan *plan, photic_error *error);
void cpu_destroy_film(DeviceFilm *film);
