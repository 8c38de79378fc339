/* A scene made ready to trace, shared by its renders. */
#pragma once
#include <pthread.h>

#include "device/devices.h"

/* Zeros are a scene that was never committed. */
typedef struct Commit {
    uint64_t number; /* counts the commits that succeeded */
    bool is_live;    /* edits are expected, so a slower start pays */
    FlatScene flat;
    DeviceScene *on_device; /* NULL unless the last one did */

    /* For films that the GPU fails: the scene on the CPU, built when first needed. */
    Devices *devices;
    pthread_mutex_t spare_lock;
    DeviceScene *spare;
    atomic_bool overfills_gpu;
} Commit;

photic_status commit_scene(Commit *commit, const Scene *scene, Devices *devices, size_t texture_budget,
                           photic_error *error);
/* Where nothing else has changed. Each render resolves the camera for itself. */
void commit_camera(Commit *commit);
void commit_free(Commit *commit);

/* Where its films belong now. */
Device *commit_device(const Commit *commit);
/* The scene on that device. Several threads may ask at once. */
photic_status commit_on_device(Commit *commit, Device *device, DeviceScene **scene, photic_error *error);
