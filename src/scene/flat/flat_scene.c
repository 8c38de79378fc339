#include "scene/flat/flat_scene.h"

#include <string.h>

#include "scene/flat/parts.h"
#include "scene/flat/tables.h"

photic_status flat_own(Flattener *flattener, void *block) {
    void **entry = block ? array_push(flattener->flat->host.memory, &flattener->flat->owned) : NULL;
    if (!entry) {
        memory_free(block);
        return out_of_memory(flattener->error);
    }
    *entry = block;
    return PHOTIC_OK;
}

static photic_status link_bytes(Flattener *flattener, const void *place, size_t bytes) {
    Link *link = array_push(flattener->flat->host.memory, &flattener->flat->links);
    if (!link) return out_of_memory(flattener->error);
    *link = (Link){place, bytes};
    return PHOTIC_OK;
}

photic_status flat_link(Flattener *flattener, const void *place) {
    const void *target = NULL;
    memcpy(&target, place, sizeof target);
    return target ? link_bytes(flattener, place, memory_size(target)) : PHOTIC_OK;
}

void *flat_allocate(Flattener *flattener, const void *place, size_t count, size_t size) {
    void *block = memory_allocate(flattener->flat->host.memory, count, size);
    if (flat_own(flattener, block) != PHOTIC_OK) return NULL;
    memcpy((void *)place, &block, sizeof block);
    return flat_link(flattener, place) == PHOTIC_OK ? block : NULL;
}

KernelTexture *flat_add_texture(Flattener *flattener, const Image *image, uint32_t flags, uint32_t *index) {
    *index = (uint32_t)flattener->textures.count;
    KernelTexture *texture = array_push(flattener->flat->host.memory, &flattener->textures);
    if (!texture) return NULL;
    _Static_assert(TEXTURE_UINT16 == (int)PHOTIC_UINT16 && TEXTURE_FLOAT == (int)PHOTIC_FLOAT, "same numbering");
    *texture = (KernelTexture){.to_u = {1, 0, 0, 0},
                               .to_v = {0, 1, 0, 1},
                               .width = image->width,
                               .height = image->height,
                               .flags = flags | image->type | (image->channels == 1 ? TEXTURE_GREY : 0),
                               .words = image->pixels};
    return texture;
}

static photic_status publish_textures(Flattener *flattener) {
    KernelTexture *textures = flat_array(flattener, flattener->flat->kernel.textures, flattener->textures.count);
    if (!textures) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < flattener->textures.count; i++) {
        textures[i] = flattener->textures.items[i];
        TRY(flat_link(flattener, &textures[i].words));
    }
    return PHOTIC_OK;
}

static photic_status flatten_parts(Flattener *flattener, size_t texture_budget) {
    FlatScene *flat = flattener->flat;
    Lamp *lamps = NULL;
    uint32_t lamp_count = 0;
    flat->kernel.tables = &KERNEL_TABLES;
    TRY(link_bytes(flattener, &flat->kernel.tables, sizeof KERNEL_TABLES));
    TRY(prepare_meshes(flattener->scene, &flat->prepared, flattener->error));
    TRY(number_light_groups(flattener));
    TRY(flatten_materials(flattener, texture_budget));
    TRY(flatten_geometry(flattener));
    TRY(flatten_panes(flattener));
    TRY(flatten_lamps(flattener, &lamps, &lamp_count));
    TRY(flatten_environment(flattener));
    TRY(flatten_volumes(flattener));
    TRY(publish_textures(flattener));
    return flatten_emitters(flattener, lamps, lamp_count);
}

photic_status flatten_scene(const Scene *scene, size_t texture_budget, FlatScene *flat, photic_error *error) {
    *flat = (FlatScene){.host = scene->host};
    Flattener flattener = {.scene = scene,
                           .flat = flat,
                           .error = error,
                           .uses_model_lights = scene->environment.type != PHOTIC_ENVIRONMENT_STUDIO};
    photic_status status = flatten_parts(&flattener, texture_budget);
    memory_free(flattener.textures.items);
    return status == PHOTIC_OUT_OF_MEMORY ? out_of_memory(error) : status;
}

void flat_scene_free(FlatScene *flat) {
    for (size_t i = 0; i < flat->owned.count; i++) memory_free(flat->owned.items[i]);
    memory_free(flat->owned.items);
    memory_free(flat->links.items);
    prepared_free(&flat->prepared);
    *flat = (FlatScene){.host = flat->host};
}
