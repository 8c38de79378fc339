/* Adding objects, and where they stand. */
#include <string.h>

#include "scene/checks.h"

void scene_object_free(SceneObject *object) {
    memory_free(object->name);
    memory_free(object->copies);
    memory_free(object->details);
}

static Transform place_object(const photic_object_options *options, const double *matrix) {
    Transform outer = transform_from_placement(options->position, options->rotation, options->scale), inner;
    if (!matrix) return outer;
    memcpy(inner.rows, matrix, sizeof inner.rows);
    return transform_multiply(&outer, &inner);
}

static photic_status push_slots(Scene *scene, const photic_object_options *options, uint32_t slot_count,
                                photic_error *error) {
    uint32_t given = options->materials ? options->material_count : 0;
    if (given < slot_count && (given || slot_count > 1))
        return fail(error, PHOTIC_INVALID, "the mesh uses %u material slots, but the object has %u materials",
                    slot_count, given);
    for (uint32_t i = 0; i < slot_count; i++) {
        photic_material_id material = given ? options->materials[i] : (photic_material_id){0, 0};
        if (material.stamp && !holds(scene->materials, material)) return unknown_id("a material", error);
        uint32_t *slot = array_push(scene->host.memory, &scene->slots);
        if (!slot) return out_of_memory(error);
        *slot = material.stamp ? material.index : NONE;
    }
    return PHOTIC_OK;
}

static photic_status push_object(Scene *scene, const photic_object_options *options, photic_error *error) {
    const Mesh *mesh = &scene->meshes.items[options->mesh.index].mesh;
    SceneObject *object = array_push(scene->host.memory, &scene->objects);
    if (!object) return out_of_memory(error);
    *object = (SceneObject){.stamp = scene_next_stamp(scene),
                            .mesh = options->mesh.index,
                            .first_slot = (uint32_t)scene->slots.count,
                            .motion = NONE,
                            .copy_count = 1,
                            .shadow_catcher = options->shadow_catcher};
    vector_store(object->color, vector_of(options->color));
    if (options->name) {
        object->name = memory_copy_text(scene->host.memory, options->name);
        if (!object->name) return out_of_memory(error);
    }
    object->transform = place_object(options, options->matrix);
    if (options->end_matrix) {
        object->motion = (uint32_t)scene->motions.count;
        Transform *end = array_push(scene->host.memory, &scene->motions);
        if (!end) return out_of_memory(error);
        *end = place_object(options, options->end_matrix);
    }
    TRY(check_object(scene, object, error));
    return push_slots(scene, options, mesh->slot_count, error);
}

photic_status scene_add_object(Scene *scene, const photic_object_options *options, photic_object_id *id,
                               photic_error *error) {
    if (!holds(scene->meshes, options->mesh)) return unknown_id("mesh", error);
    SceneMark mark = scene_mark(scene);
    photic_status status = push_object(scene, options, error);
    if (status != PHOTIC_OK)
        scene_roll_back(scene, &mark);
    else if (id)
        *id = (photic_object_id){(uint32_t)mark.objects, scene->objects.items[mark.objects].stamp};
    return status;
}

photic_status scene_add_copies(Scene *scene, Copy *copies, CopyDetail *details, uint32_t count, photic_error *error) {
    SceneObject *last = &scene->objects.items[scene->objects.count - 1], object = *last;
    object.copies = copies;
    object.details = details;
    object.copy_count = count;
    photic_status status = check_object(scene, &object, error);
    if (status == PHOTIC_OK) {
        *last = object;
    } else {
        memory_free(copies);
        memory_free(details);
    }
    return status;
}

Transform copy_transform(const SceneObject *object, uint32_t copy, const Transform *to_world) {
    if (!object->copies) return *to_world;
    const Copy *own = &object->copies[copy];
    const float *r = own->rotation, *s = own->scale;
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = (double)own->position[axis] + (object->details ? object->details[copy].residue[axis] : 0);
    Transform local = transform_from_parts(position, (double[]){r[0], r[1], r[2], r[3]}, (double[]){s[0], s[1], s[2]});
    return transform_multiply(to_world, &local);
}

Box object_box(const Scene *scene, const SceneObject *object) {
    Box box = box_empty();
    for (uint32_t copy = 0; object->stamp && copy < object->copy_count; copy++) {
        Transform transform = object_transform(object, copy);
        box = box_union(box, transform_box(&transform, object_mesh(scene, object)->bounds));
    }
    return box;
}

Box visible_box(const Scene *scene) {
    Box box = box_empty();
    for (size_t i = 0; i < scene->objects.count; i++)
        if (!scene->objects.items[i].is_hidden) box = box_union(box, object_box(scene, &scene->objects.items[i]));
    return box;
}
