/* Engines, and the life of scenes. */
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "base/options.h"
#include "base/parallel.h"

photic_status photic_engine_create(const photic_engine_options *options, photic_engine **engine, photic_error *error) {
    REQUIRE(engine);
    *engine = NULL;
    CHECKED_OPTIONS(engine, ENGINE, options);
    photic_engine *created = calloc(1, sizeof *created); /* it holds the counter, so it is not counted */
    if (!created) return out_of_memory(error);
    created->options = chosen;
    created->host = (Host){
        &created->memory, {chosen.notice, chosen.user}, chosen.threads ? (int)chosen.threads : core_count(), NULL};
    memory_start(&created->memory, chosen.memory_budget, created->host.threads);
    photic_status status =
        memory_explain(&created->memory, devices_open(created->host, &chosen, &created->devices, error), error);
    if (status == PHOTIC_OK)
        *engine = created;
    else
        photic_engine_destroy(created);
    return status;
}

void photic_engine_destroy(photic_engine *engine) {
    if (!engine) return;
    devices_close(&engine->devices);
    free(engine);
}

photic_engine_stats photic_engine_get_stats(const photic_engine *engine) {
    photic_engine_stats stats = {.device = PHOTIC_DEVICE_AUTO};
    if (!engine) return stats;
    const Device *device = devices_preferred(&engine->devices);
    stats.device = device->kind;
    memcpy(stats.device_name, device->name, sizeof stats.device_name);
    stats.bytes = (uint64_t)__atomic_load_n(&engine->memory.bytes, __ATOMIC_RELAXED);
    stats.peak_bytes = (uint64_t)__atomic_load_n(&engine->memory.peak_bytes, __ATOMIC_RELAXED);
    stats.peak_estimated_bytes = (uint64_t)__atomic_load_n(&engine->memory.peak_used, __ATOMIC_RELAXED);
    stats.peak_scratch_bytes = (uint64_t)__atomic_load_n(&engine->memory.pager.peak_bytes, __ATOMIC_RELAXED);
    return stats;
}

photic_status photic_engine_set_cuda_context(photic_engine *engine, void *context, photic_error *error) {
    REQUIRE(engine);
    return devices_set_cuda_context(&engine->devices, context, error);
}

void photic_list_devices(photic_device_receiver receive, void *user) {
    Memory memory = {0};
    if (receive) devices_list((Host){.memory = &memory, .threads = core_count()}, receive, user);
}

photic_status photic_scene_create(photic_engine *engine, photic_scene **scene, photic_error *error) {
    REQUIRE(engine);
    REQUIRE(scene);
    *scene = allocate(&engine->memory, photic_scene, 1);
    if (!*scene) return out_of_memory(error);
    /* Steps of the golden ratio keep any number of scenes' stamps far apart, and the address those of other engines. */
    uint32_t turn = engine->scene_count++ + (uint32_t)((uintptr_t)engine >> 4);
    (*scene)->engine = engine;
    (*scene)->changes = PHOTIC_CHANGED_CONTENT;
    scene_init(&(*scene)->scene, engine->host, turn * 0x9e3779b9u);
    (*scene)->scene.host.watch = &(*scene)->watch;
    return PHOTIC_OK;
}

void photic_scene_destroy(photic_scene *scene) {
    if (!scene) return;
    commit_free(&scene->commit);
    pose_free(&scene->earlier);
    scene_free(&scene->scene);
    memory_free(scene);
}

void photic_scene_watch(photic_scene *scene, photic_scene_progress watch, void *user) {
    if (scene) scene->watch = (Watch){.callback = watch, .user = user};
}

void photic_scene_cancel(photic_scene *scene) {
    if (scene) scene->cancel = true;
}

void begin_watched(photic_scene *scene, const char *stage) {
    scene->watch.cancel = &scene->cancel;
    watch_stage(&scene->watch, stage);
}

photic_status end_watched(photic_scene *scene, photic_status status, photic_error *error) {
    if (status == PHOTIC_OK) status = watch_check(&scene->watch, 1, error);
    if (status == PHOTIC_CANCELLED) scene->cancel = false;
    scene->watch.cancel = NULL;
    return memory_explain(&scene->engine->memory, status, error);
}

photic_status photic_scene_commit(photic_scene *scene, uint32_t *changes, photic_error *error) {
    REQUIRE(scene);
    photic_engine *engine = scene->engine;
    if (changes) *changes = scene->changes;
    if (scene->changes == PHOTIC_CHANGED_CAMERA) {
        commit_camera(&scene->commit);
    } else if (scene->changes) {
        size_t texture_budget = (size_t)ceil(engine->options.texture_budget * (1 << 20));
        begin_watched(scene, "preparing");
        TRY(end_watched(scene, commit_scene(&scene->commit, &scene->scene, &engine->devices, texture_budget, error),
                        error));
    }
    scene->changes = 0;
    return PHOTIC_OK;
}

photic_scene_stats photic_scene_get_stats(const photic_scene *scene) {
    return scene ? scene->commit.flat.stats : (photic_scene_stats){0};
}
