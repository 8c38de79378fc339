/* A scene made ready to trace, shared by its renders. */
#pragma once
#include "device/devices.h"

/* Zeros are a scene that was never committed. */
typedef struct Commit {
    uint64_t number; /* counts the commits that succeeded */
    FlatScene flat;
    DeviceScene *on_device; /* NULL unless the last one did */
} Commit;

photic_status commit_scene(Commit *commit, const Scene *scene, Devices *devices, size_t texture_budget,
                           photic_error *error);
void commit_free(Commit *commit);
