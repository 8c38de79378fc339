/* Where rays are traced. A device's structs start with these, and go on with what is its own. */
#pragma once
#include <stdatomic.h>

#include "device/image_program.h"
#include "scene/flat/flat_scene.h"

typedef struct Device {
    const struct DeviceCalls *calls;
    Host host;
    photic_device kind;
    char name[256];
} Device;

typedef struct BvhFigures {
    uint64_t trees_built, nodes, bytes;
} BvhFigures;

typedef struct DeviceScene {
    Device *device;
    const FlatScene *flat;
    BvhFigures bvh;
} DeviceScene;

typedef struct DeviceFilm {
    DeviceScene *scene;
} DeviceFilm;

/* The next `samples` samples of the first pixels of KernelLearning.pixels, taken batch by batch in the list's order.
 * Neither where batches are cut nor where a pass is interrupted changes any
 * result. If the plan emits photons, those take the place of pixels. */
typedef struct Pass {
    uint32_t pixel_count, samples;
    KernelPlan plan;
    uint64_t earlier_paths; /* that the film had before it, by which a device may choose how to trace */
    uint32_t done;          /* pixels that have their samples; the device goes on from here */
    /* It returns early, after at least one batch, once the clock passes `pause_at` or `cancel` is set. */
    double pause_at;
    const atomic_bool *cancel;
} Pass;

typedef struct Tally {
    uint64_t rays, invalid_samples;
    double busy_seconds, ray_seconds; /* summed over threads */
} Tally;

typedef enum Transfer { TRANSFER_TO_HOST, TRANSFER_TO_DEVICE, TRANSFER_ZEROS /* to the device */ } Transfer;

typedef struct DeviceCalls {
    void (*destroy)(Device *device);

    /* `previous` is NULL or an earlier commit of the same scene, from which it may take what has not changed. That
     * one's flat scene is gone, and it is destroyed next. */
    photic_status (*create_scene)(Device *device, const FlatScene *flat, DeviceScene *previous, DeviceScene **scene,
                                  photic_error *error);
    void (*destroy_scene)(DeviceScene *scene);

    /* Goes on from what `film` and `learning` hold, and may keep using their arrays. Several films of one scene may be
     * sampled at once, and a film may be destroyed after its scene. */
    photic_status (*create_film)(DeviceScene *scene, const KernelView *view, KernelFilm film,
                                 const KernelLearning *learning, DeviceFilm **device_film, photic_error *error);
    photic_status (*sample)(DeviceFilm *film, Pass *pass, Tally *tally, photic_error *error);
    /* Brings the KernelFilm that it was created from up to date. */
    photic_status (*read_film)(DeviceFilm *film, photic_error *error);
    /* Runs survey_tile on every tile. */
    photic_status (*survey)(DeviceFilm *film, const KernelPlan *plan, photic_error *error);
    /* Brings the start of an array up to date, on the device or on the host. NULL where both use the same. */
    photic_status (*copy_array)(DeviceFilm *film, LearningArray array, size_t bytes, Transfer transfer,
                                photic_error *error);
    void (*destroy_film)(DeviceFilm *film);

    /* May run on several threads at once. */
    photic_status (*run_image)(Device *device, const ImageProgram *program, photic_error *error);
} DeviceCalls;
