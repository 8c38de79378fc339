#include "scene/prepare.h"

#include "scene/recipes.h"
#include "scene/section/sections.h"
#include "scene/shapes.h"

/* A plane cuts each copy in its own way. */
static photic_status part_copies(const Scene *scene, Prepared *prepared, photic_error *error) {
    size_t count = 0, *firsts = allocate(scene->host.memory, size_t, scene->objects.count);
    if (!firsts) return out_of_memory(error);
    prepared->first_copies = firsts;
    for (size_t i = 0; i < scene->objects.count; count += scene->objects.items[i++].copy_count) firsts[i] = count;
    uint32_t *meshes = allocate(scene->host.memory, uint32_t, count);
    if (!meshes) return out_of_memory(error);
    for (size_t i = 0; i < scene->objects.count; i++)
        for (uint32_t copy = 0; copy < scene->objects.items[i].copy_count; copy++)
            meshes[firsts[i] + copy] = prepared->object_meshes[i];
    memory_free(prepared->object_meshes);
    prepared->object_meshes = meshes;
    return PHOTIC_OK;
}

/* Cuts depend on each other, so they are kept only all together. */
static photic_status make_and_cut(const Scene *scene, const Recipes *recipes, Prepared *previous, Prepared *prepared,
                                  photic_error *error) {
    Key key = scene->sections.count ? key_with_recipes(sections_key(scene), recipes) : 0;
    if (key) key = key_with_bytes(key, prepared->object_meshes, memory_size(prepared->object_meshes));
    if (key && previous && previous->cut_key == key) {
        Prepared planned = *prepared;
        *prepared = *previous;
        *previous = planned;
        return PHOTIC_OK;
    }
    if (previous) {
        prepared->floor = previous->floor;
        previous->floor = (Mesh){0};
    }
    if (recipes->count) TRY(recipes_follow(scene, recipes, previous, prepared, error));
    prepared->cut_key = key;
    if (key) TRY(part_copies(scene, prepared, error));
    return key ? cut_by_sections(scene, prepared, error) : PHOTIC_OK;
}

photic_status prepare_meshes(const Scene *scene, Prepared *previous, Prepared *prepared, photic_error *error) {
    *prepared = (Prepared){.object_meshes = allocate(scene->host.memory, uint32_t, scene->objects.count)};
    if (!prepared->object_meshes) return out_of_memory(error);
    for (size_t i = 0; i < scene->objects.count; i++)
        prepared->object_meshes[i] = scene->objects.items[i].is_hidden ? NONE : scene->objects.items[i].mesh;
    Recipes recipes = {0};
    photic_status status = recipes_plan(scene, prepared, &recipes, error);
    if (status == PHOTIC_OK) status = make_and_cut(scene, &recipes, previous, prepared, error);
    if (status == PHOTIC_OK && scene->backdrop.floor && !prepared->floor.vertices)
        status = make_floor(scene->host.memory, &prepared->floor, error);
    memory_free(recipes.items);
    return status;
}

void prepared_keys(const Scene *scene, const Prepared *prepared, uint32_t index, Key *identity, Key *version) {
    size_t derived = index - scene->meshes.count;
    if (index < scene->meshes.count) {
        *identity = key_with(0, scene->meshes.items[index].stamp);
        *version = key_with(*identity, scene->meshes.items[index].version);
    } else if (derived < prepared->derived.count) {
        *identity = prepared->derived.items[derived].identity;
        *version = prepared->derived.items[derived].version;
    } else {
        *identity = *version = key_with(0, 0);
    }
}

void prepared_free(Prepared *prepared) {
    for (size_t i = 0; i < prepared->derived.count; i++) derived_mesh_free(&prepared->derived.items[i].made);
    memory_free(prepared->derived.items);
    mesh_free(&prepared->floor);
    memory_free(prepared->object_meshes);
    memory_free(prepared->first_copies);
    *prepared = (Prepared){0};
}
