#include "scene/edits.h"

#include <string.h>

#include "base/options.h"
#include "scene/checks.h"

#define FIND(array, id, found, noun)                              \
    if (!holds(scene->array, id)) return unknown_id(noun, error); \
    *(found) = &scene->array.items[(id).index];                   \
    return PHOTIC_OK

photic_status scene_find_object(const Scene *scene, photic_object_id id, SceneObject **object, photic_error *error) {
    FIND(objects, id, object, "object");
}

photic_status scene_find_material(const Scene *scene, photic_material_id id, SceneMaterial **material,
                                  photic_error *error) {
    FIND(materials, id, material, "material");
}

photic_status scene_find_light(const Scene *scene, photic_light_id id, SceneLight **light, photic_error *error) {
    FIND(lights, id, light, "light");
}

photic_status scene_find_slot(const Scene *scene, photic_object_id id, uint32_t slot, uint32_t **material,
                              photic_error *error) {
    SceneObject *object = NULL;
    TRY(scene_find_object(scene, id, &object, error));
    uint32_t count = object_mesh(scene, object)->slot_count;
    if (slot >= count) return fail(error, PHOTIC_INVALID, "slot must be below %u, not %u", count, slot);
    *material = &scene->slots.items[object->first_slot + slot];
    return PHOTIC_OK;
}

/* Returns whether that changed it. */
static bool overwrite(void *target, const void *source, size_t size) {
    bool differs = memcmp(target, source, size) != 0;
    memcpy(target, source, size);
    return differs;
}

photic_status scene_set_transform(Scene *scene, photic_object_id id, const double *matrix, const double *end_matrix,
                                  uint32_t *changes, photic_error *error) {
    SceneObject *object = NULL;
    TRY(scene_find_object(scene, id, &object, error));
    Transform ends[2];
    memcpy(ends[0].rows, matrix, sizeof ends->rows);
    memcpy(ends[1].rows, end_matrix ? end_matrix : matrix, sizeof ends->rows);
    for (int end = 0; end <= (end_matrix != NULL); end++) TRY(check_copies(scene, object, &ends[end], error));
    bool differs = (object->motion != NONE) != (end_matrix != NULL);
    if (end_matrix && object->motion == NONE) {
        if (!array_push(scene->host.memory, &scene->motions)) return out_of_memory(error);
        object->motion = (uint32_t)scene->motions.count - 1;
    }
    if (end_matrix)
        differs |= overwrite(&scene->motions.items[object->motion], &ends[1], sizeof *ends);
    else
        object->motion = NONE;
    if (overwrite(&object->transform, &ends[0], sizeof *ends) || differs) *changes |= PHOTIC_CHANGED_TRANSFORMS;
    return PHOTIC_OK;
}

static photic_status check_new_copies(const Scene *scene, SceneObject object, const Copy *copies, uint32_t count,
                                      photic_error *error) {
    for (uint32_t i = 0; i < 3 * (size_t)count; i++)
        if (!(copies[i / 3].color[i % 3] >= 0 && copies[i / 3].color[i % 3] <= 1))
            return fail(error, PHOTIC_INVALID, "an instance's color must be from 0 to 1");
    object.copies = (Copy *)copies;
    object.copy_count = count;
    return check_object(scene, &object, error);
}

photic_status scene_set_copies(Scene *scene, photic_object_id id, uint32_t first, uint32_t count, const Copy *copies,
                               uint32_t *changes, photic_error *error) {
    SceneObject *object = NULL;
    TRY(scene_find_object(scene, id, &object, error));
    uint32_t before = object->copies ? object->copy_count : 0;
    if (first > before) return fail(error, PHOTIC_INVALID, "first must be at most %u, not %u", before, first);
    if (count > MESH_MAX_COUNT - first)
        return fail(error, PHOTIC_INVALID, "an object may have at most %d instances", MESH_MAX_COUNT);
    if (!count) return PHOTIC_OK;
    TRY(check_new_copies(scene, *object, copies, count, error));
    if (first + count > memory_size(object->copies) / sizeof(Copy)) {
        Copy *grown = allocate(scene->host.memory, Copy, (size_t)first + count + before / 2);
        if (!grown) return out_of_memory(error);
        if (before) memcpy(grown, object->copies, before * sizeof(Copy));
        memory_free(object->copies);
        object->copies = grown;
    }
    if (overwrite(object->copies + first, copies, count * sizeof(Copy))) *changes |= PHOTIC_CHANGED_TRANSFORMS;
    if (first + count <= before) return PHOTIC_OK;
    object->copy_count = first + count;
    *changes |= PHOTIC_CHANGED_CONTENT;
    return PHOTIC_OK;
}

photic_status scene_keep_copies(Scene *scene, photic_object_id id, uint32_t count, uint32_t *changes,
                                photic_error *error) {
    SceneObject *object = NULL;
    TRY(scene_find_object(scene, id, &object, error));
    if (!object->copies || count >= object->copy_count) return PHOTIC_OK;
    if (!count) {
        TRY(check_new_copies(scene, *object, &(Copy){.rotation[3] = 1, .scale = {1, 1, 1}}, 1, error));
        memory_free(object->copies);
        object->copies = NULL;
    }
    object->copy_count = count ? count : 1;
    *changes |= PHOTIC_CHANGED_CONTENT;
    return PHOTIC_OK;
}

photic_status scene_set_material(Scene *scene, photic_material_id id, const photic_material_options *options,
                                 uint32_t *changes, photic_error *error) {
    SceneMaterial *material = NULL;
    TRY(scene_find_material(scene, id, &material, error));
    TRY(check_maps(scene, options, error));
    if (options_are_equal(PHOTIC_GROUP_MATERIAL, options, &material->options)) return PHOTIC_OK;
    TRY(options_assign(scene->host.memory, PHOTIC_GROUP_MATERIAL, &material->options, options, error));
    *changes |= PHOTIC_CHANGED_MATERIALS;
    return PHOTIC_OK;
}

/* ---- Removing. An item keeps its place with a stamp of 0, so that the others keep their ids. ---- */

photic_status scene_remove_object(Scene *scene, photic_object_id id, photic_error *error) {
    SceneObject *object = NULL;
    TRY(scene_find_object(scene, id, &object, error));
    memory_free(object->name);
    memory_free(object->copies);
    *object = (SceneObject){.motion = NONE, .copy_count = 1, .is_hidden = true};
    scene->removed_objects++;
    return PHOTIC_OK;
}

photic_status scene_remove_light(Scene *scene, photic_light_id id, photic_error *error) {
    SceneLight *light = NULL;
    TRY(scene_find_light(scene, id, &light, error));
    scene_light_free(light);
    *light = (SceneLight){.options = default_light(), .from_model = true};
    light->options.intensity = 0;
    scene->removed_lights++;
    return PHOTIC_OK;
}

void scene_replace_light(Scene *scene, uint32_t index) {
    SceneLight *old = &scene->lights.items[index], fresh = scene->lights.items[--scene->lights.count];
    fresh.stamp = old->stamp;
    fresh.from_model = old->from_model;
    if (!fresh.profile.pixels && fresh.options.type == PHOTIC_LIGHT_SPOT) {
        fresh.profile = old->profile;
        old->profile = (Image){0};
    }
    scene_light_free(old);
    *old = fresh;
}

/* An animated model finds its items by their places, so beside one no place is given out again. */
#define SETTLE(array, removed, Id)                                 \
    size_t last = scene->array.count - 1, place = last;            \
    if (scene->removed && !scene->players.count) {                 \
        for (place = 0; scene->array.items[place].stamp;) place++; \
        scene->array.items[place] = scene->array.items[last];      \
        scene->array.count--;                                      \
        scene->removed--;                                          \
    }                                                              \
    return (Id) { (uint32_t) place, scene->array.items[place].stamp }

photic_object_id scene_settle_object(Scene *scene) { SETTLE(objects, removed_objects, photic_object_id); }
photic_light_id scene_settle_light(Scene *scene) { SETTLE(lights, removed_lights, photic_light_id); }
