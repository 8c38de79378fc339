#include "render/commit.h"

photic_status commit_scene(Commit *commit, const Scene *scene, Devices *devices, size_t texture_budget,
                           photic_error *error) {
    DeviceScene *previous = commit->on_device;
    commit->on_device = NULL;
    flat_scene_free(&commit->flat);
    photic_status status = flatten_scene(scene, texture_budget, &commit->flat, error);
    if (status == PHOTIC_OK) {
        Device *device = devices_preferred(devices);
        status = device->calls->create_scene(
            device, &commit->flat, previous && previous->device == device ? previous : NULL, &commit->on_device, error);
    }
    if (previous) previous->device->calls->destroy_scene(previous);
    if (status == PHOTIC_OK) commit->number++;
    return status;
}

void commit_free(Commit *commit) {
    if (commit->on_device) commit->on_device->device->calls->destroy_scene(commit->on_device);
    flat_scene_free(&commit->flat);
}
