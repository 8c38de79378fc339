#include "scene/flat/flat_scene.h"

#include "base/watch.h"
#include "scene/flat/parts.h"
#include "scene/flat/tables.h"

KernelTexture *flat_add_texture(Flattener *flattener, const KeyedImage *source, uint32_t flags, uint32_t *index) {
    const Image *image = &source->image;
    *index = (uint32_t)flattener->textures.count;
    KeyedTexture *added = array_push(flattener->flat->host.memory, &flattener->textures);
    if (!added) return NULL;
    _Static_assert(TEXTURE_UINT16 == (int)PHOTIC_UINT16 && TEXTURE_FLOAT == (int)PHOTIC_FLOAT, "same numbering");
    added->image_key = source->key;
    added->texture = (KernelTexture){.to_u = {1, 0, 0, 0},
                                     .to_v = {0, 1, 0, 1},
                                     .width = image->width,
                                     .height = image->height,
                                     .flags = flags | image->type | (image->channels == 1 ? TEXTURE_GREY : 0),
                                     .words = image->pixels};
    return &added->texture;
}

static photic_status publish_textures(Flattener *flattener) {
    KernelTexture *textures = flat_array(flattener, flattener->flat->kernel.textures, flattener->textures.count);
    if (!textures) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < flattener->textures.count; i++) {
        textures[i] = flattener->textures.items[i].texture;
        TRY(flat_link(flattener, flattener->textures.items[i].image_key, textures[i].words));
    }
    return PHOTIC_OK;
}

static photic_status flatten_parts(Flattener *flattener, FlatScene *previous, size_t texture_budget) {
    FlatScene *flat = flattener->flat;
    Lamp *lamps = NULL;
    uint32_t lamp_count = 0;
    TRY(blocks_open(flat, previous, &flattener->blocks));
    flat->kernel.tables = &KERNEL_TABLES;
    TRY(blocks_link(&flattener->blocks, KEY_OF_TABLES, &flat->kernel.tables, sizeof KERNEL_TABLES));
    TRY(prepare_meshes(flattener->scene, previous ? &previous->prepared : NULL, &flat->prepared, flattener->error));
    TRY(watch_check(flat->host.watch, 0.5, flattener->error));
    TRY(number_light_groups(flattener));
    TRY(flatten_materials(flattener, texture_budget));
    measure_scene(flattener);
    TRY(flatten_instances(flattener));
    TRY(flatten_meshes(flattener));
    TRY(flatten_panes(flattener));
    TRY(watch_check(flat->host.watch, 0.7, flattener->error));
    TRY(flatten_lamps(flattener, &lamps, &lamp_count));
    TRY(flatten_environment(flattener));
    TRY(flatten_volumes(flattener));
    TRY(publish_textures(flattener));
    TRY(watch_check(flat->host.watch, 0.9, flattener->error));
    return flatten_emitters(flattener, lamps, lamp_count);
}

photic_status flatten_scene(const Scene *scene, size_t texture_budget, FlatScene *previous, FlatScene *flat,
                            photic_error *error) {
    *flat = (FlatScene){.host = scene->host};
    Flattener flattener = {.scene = scene,
                           .flat = flat,
                           .error = error,
                           .uses_model_lights = scene->environment.type != PHOTIC_ENVIRONMENT_STUDIO};
    photic_status status = flatten_parts(&flattener, previous, texture_budget);
    memory_free(flattener.textures.items);
    memory_free(flattener.blocks.kept.entries);
    return status == PHOTIC_OUT_OF_MEMORY ? out_of_memory(error) : status;
}

void flat_scene_free(FlatScene *flat) {
    for (size_t i = 0; i < flat->owned.count; i++)
        if (!flat->owned.items[i].is_taken) memory_free(flat->owned.items[i].block);
    memory_free(flat->owned.items);
    memory_free(flat->links.items);
    prepared_free(&flat->prepared);
    *flat = (FlatScene){.host = flat->host};
}
