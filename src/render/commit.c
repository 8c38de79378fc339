#include "render/commit.h"

#include "base/parallel.h"
#include "base/watch.h"

static void destroy_scene(DeviceScene *scene) {
    if (scene) scene->device->calls->destroy_scene(scene);
}

static photic_status place_scene(Commit *commit, DeviceScene *previous, photic_error *error) {
    photic_error cause = {.status = PHOTIC_FAILED};
    for (Device *device = devices_preferred(commit->devices); device;
         device = devices_after_failure(commit->devices, device, &cause, error)) {
        DeviceScene *usable = previous && previous->device == device ? previous : NULL;
        previous = NULL; /* an attempt uses it up */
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
    double start = seconds_now();
    FlatScene earlier = commit->flat;
    photic_status status = flatten_scene(scene, texture_budget, previous ? &earlier : NULL, &commit->flat, error);
    flat_scene_free(&earlier);
    commit->flat.is_live = commit->is_live;
    double prepared = seconds_now();
    if (status == PHOTIC_OK) watch_stage(scene->host.watch, "building");
    if (status == PHOTIC_OK) status = place_scene(commit, previous, error);
    destroy_scene(previous);
    TRY(status);
    commit->number++;
    photic_scene_stats *stats = &commit->flat.stats;
    stats->prepare_seconds = prepared - start;
    stats->build_seconds = seconds_now() - prepared;
    stats->bvh_trees_built = commit->on_device->bvh.trees_built;
    stats->bvh_nodes = commit->on_device->bvh.nodes;
    stats->bvh_bytes = commit->on_device->bvh.bytes;
    return PHOTIC_OK;
}

void commit_camera(Commit *commit) {
    photic_scene_stats *stats = &commit->flat.stats;
    stats->prepare_seconds = stats->build_seconds = 0;
    stats->bvh_trees_built = 0;
    commit->number++;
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
