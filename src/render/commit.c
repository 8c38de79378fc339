#include "render/commit.h"

#include "base/watch.h"

static void destroy_scene(DeviceScene *scene) {
    if (scene) scene->device->calls->destroy_scene(scene);
}

static photic_status place_scene(Commit *commit, DeviceScene *previous, photic_error *error) {
    photic_error cause = {.status = PHOTIC_FAILED};
    for (Device *device = devices_preferred(commit->devices); device;
         device = devices_after_failure(commit->devices, device, &cause, error)) {
        DeviceScene *usable = previous && previous->device == device ? previous : NULL;
        if (device->calls->create_scene(device, &commit->flat, usable, &commit->on_device, &cause) == PHOTIC_OK)
            return PHOTIC_OK;
        if (cause.status == PHOTIC_CANCELLED) return fail(error, cause.status, "%s", cause.message);
    }
    return cause.status;
}

photic_status commit_scene(Commit *commit, const Scene *scene, Devices *devices, size_t texture_budget,
                           photic_error *error) {
    DeviceScene *previous = commit->on_device;
    destroy_scene(commit->spare);
    commit->on_device = commit->spare = NULL;
    commit->devices = devices;
    commit->spare_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    commit->overfills_gpu = false;
    FlatScene earlier = commit->flat;
    photic_status status = flatten_scene(scene, texture_budget, previous ? &earlier : NULL, &commit->flat, error);
    flat_scene_free(&earlier);
    commit->flat.is_live = commit->is_live;
    if (status == PHOTIC_OK) watch_stage(scene->host.watch, "building");
    if (status == PHOTIC_OK) status = place_scene(commit, previous, error);
    destroy_scene(previous);
    if (status == PHOTIC_OK) commit->number++;
    return status;
}

void commit_free(Commit *commit) {
    destroy_scene(commit->on_device);
    destroy_scene(commit->spare);
    flat_scene_free(&commit->flat);
}

Device *commit_device(const Commit *commit) {
    const Devices *devices = commit->devices;
    return commit->on_device->device == devices->cpu || commit->overfills_gpu ? devices->cpu
                                                                              : devices_preferred(devices);
}

photic_status commit_on_device(Commit *commit, Device *device, DeviceScene **scene, photic_error *error) {
    *scene = commit->on_device;
    if ((*scene)->device == device) return PHOTIC_OK;
    pthread_mutex_lock(&commit->spare_lock);
    photic_status status =
        commit->spare ? PHOTIC_OK : device->calls->create_scene(device, &commit->flat, NULL, &commit->spare, error);
    *scene = commit->spare;
    pthread_mutex_unlock(&commit->spare_lock);
    return status;
}
