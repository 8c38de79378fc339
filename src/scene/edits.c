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
    *material = &object_slots(scene, object)[slot];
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

static void split_instance(const photic_instance *instance, Copy *copy, CopyDetail *detail) {
    for (int axis = 0; axis < 3; axis++) {
        copy->position[axis] = (float)instance->position[axis];
        detail->residue[axis] = (float)(instance->position[axis] - copy->position[axis]);
    }
    memcpy(copy->rotation, instance->rotation, sizeof copy->rotation);
    memcpy(copy->scale, instance->scale, sizeof copy->scale);
    memcpy(detail->color, instance->color, sizeof detail->color);
}

static photic_status check_instance(const Scene *scene, SceneObject object, const photic_instance *instance,
                                    photic_error *error) {
    for (int i = 0; i < 3; i++)
        if (!(instance->color[i] >= 0 && instance->color[i] <= 1))
            return fail(error, PHOTIC_INVALID, "an instance's color must be from 0 to 1");
    Copy copy;
    CopyDetail detail;
    split_instance(instance, &copy, &detail);
    object.copies = &copy;
    object.details = &detail;
    object.copy_count = 1;
    return check_object(scene, &object, error);
}

/* For `wanted` copies with their details, of which it has `count`. */
static bool make_room(Memory *memory, SceneObject *object, size_t count, size_t wanted) {
    if (wanted <= memory_size(object->details) / sizeof(CopyDetail)) return true;
    size_t room = wanted > count ? wanted + count / 2 : count;
    Copy *copies = allocate(memory, Copy, room);
    CopyDetail *details = allocate(memory, CopyDetail, room);
    bool has_room = copies && details;
    for (size_t i = 0; has_room && i < count; i++) {
        copies[i] = object->copies[i];
        if (object->details)
            details[i] = object->details[i];
        else
            memcpy(details[i].color, object->color, sizeof object->color);
    }
    memory_free(has_room ? object->copies : copies);
    memory_free(has_room ? object->details : details);
    if (has_room) object->copies = copies, object->details = details;
    return has_room;
}

photic_status scene_set_copies(Scene *scene, photic_object_id id, uint32_t first, uint32_t count,
                               const photic_instance *instances, uint32_t *changes, photic_error *error) {
    SceneObject *object = NULL;
    TRY(scene_find_object(scene, id, &object, error));
    uint32_t before = object->copies ? object->copy_count : 0;
    if (first > before) return fail(error, PHOTIC_INVALID, "first must be at most %u, not %u", before, first);
    if (count > MESH_MAX_COUNT - first)
        return fail(error, PHOTIC_INVALID, "an object may have at most %d instances", MESH_MAX_COUNT);
    if (!count) return PHOTIC_OK;
    for (uint32_t i = 0; i < count; i++) TRY(check_instance(scene, *object, &instances[i], error));
    if (!make_room(scene->host.memory, object, before, first + count)) return out_of_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        Copy copy;
        CopyDetail detail;
        split_instance(&instances[i], &copy, &detail);
        if (overwrite(&object->copies[first + i], &copy, sizeof copy)) *changes |= PHOTIC_CHANGED_TRANSFORMS;
        if (overwrite(&object->details[first + i], &detail, sizeof detail)) *changes |= PHOTIC_CHANGED_TRANSFORMS;
    }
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
        TRY(check_instance(scene, *object, &(photic_instance){.rotation[3] = 1, .scale = {1, 1, 1}}, error));
        memory_free(object->copies);
        memory_free(object->details);
        object->copies = NULL;
        object->details = NULL;
    }
    object->copy_count = count ? count : 1;
    *changes |= PHOTIC_CHANGED_CONTENT;
    return PHOTIC_OK;
}

void scene_mark_moved(Scene *scene, uint32_t mesh) { scene->meshes.items[mesh].version = scene_next_stamp(scene); }

photic_status scene_move_vertices(Scene *scene, photic_mesh_id id, const float *positions, const float *normals,
                                  photic_error *error) {
    if (!holds(scene->meshes, id)) return unknown_id("mesh", error);
    TRY(mesh_move_vertices(&scene->meshes.items[id.index].mesh, positions, normals, error));
    scene_mark_moved(scene, id.index);
    return PHOTIC_OK;
}

photic_status scene_blur_vertices(Scene *scene, photic_mesh_id id, const float *end_positions, photic_error *error) {
    if (!holds(scene->meshes, id)) return unknown_id("mesh", error);
    TRY(mesh_set_drifts(scene->host.memory, &scene->meshes.items[id.index].mesh, end_positions, 3, error));
    scene_mark_moved(scene, id.index);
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

static void vacate(Vacancies *vacancies, size_t place) {
    if (!vacancies->count++ || place < vacancies->first) vacancies->first = place;
}

photic_status scene_remove_object(Scene *scene, photic_object_id id, photic_error *error) {
    SceneObject *object = NULL;
    TRY(scene_find_object(scene, id, &object, error));
    scene_object_free(object);
    *object = (SceneObject){.motion = NONE, .copy_count = 1, .is_hidden = true};
    vacate(&scene->removed_objects, id.index);
    return PHOTIC_OK;
}

photic_status scene_remove_light(Scene *scene, photic_light_id id, photic_error *error) {
    SceneLight *light = NULL;
    TRY(scene_find_light(scene, id, &light, error));
    scene_light_free(light);
    *light = (SceneLight){.options = default_light(), .from_model = true};
    light->options.intensity = 0;
    vacate(&scene->removed_lights, id.index);
    return PHOTIC_OK;
}

void scene_replace_light(Scene *scene, uint32_t index) {
    SceneLight *old = &scene->lights.items[index], fresh = scene->lights.items[--scene->lights.count];
    fresh.stamp = old->stamp;
    fresh.from_model = old->from_model;
    if (!fresh.profile.pixels) { /* of another type too, as it may become a spot again */
        fresh.profile = old->profile;
        old->profile = (Image){0};
    }
    scene_light_free(old);
    *old = fresh;
}

#define SETTLE(array, vacancies, Id)                                                    \
    size_t last = scene->array.count - 1, place = last;                                 \
    if (scene->vacancies.count) {                                                       \
        for (place = scene->vacancies.first; scene->array.items[place].stamp;) place++; \
        scene->array.items[place] = scene->array.items[last];                           \
        scene->array.count--;                                                           \
        scene->vacancies = (Vacancies){scene->vacancies.count - 1, place + 1};          \
    }                                                                                   \
    return (Id) { (uint32_t) place, scene->array.items[place].stamp }

photic_object_id scene_settle_object(Scene *scene) { SETTLE(objects, removed_objects, photic_object_id); }
photic_light_id scene_settle_light(Scene *scene) { SETTLE(lights, removed_lights, photic_light_id); }
