/* An instance for each copy of each object that shows something, and for the automatic floor. */
#include "scene/flat/parts.h"

static void store_rows(Quad rows[3], const Transform *transform, Vector origin) {
    for (int row = 0; row < 3; row++)
        rows[row] = quad_of(vector_of(transform->rows[row]), transform->rows[row][3] - vector_axis(origin, row));
}

static void add_instance(Flattener *flattener, const SceneObject *object, uint32_t copy, uint32_t mesh_index) {
    const float *color = object->details ? object->details[copy].color : object->color;
    Transform transform = object_transform(object, copy);
    FlatScene *flat = flattener->flat;
    KernelScene *kernel = &flat->kernel;
    const Mesh *mesh = prepared_mesh(flattener->scene, &flat->prepared, mesh_index);
    KernelInstance *instance = &flattener->instances[kernel->instance_count++];
    *instance = (KernelInstance){.mesh = mesh_index,
                                 .first_slot = object->first_slot,
                                 .flags = object->shadow_catcher ? RAY_SEES_CATCHERS : RAY_SEES_OBJECTS,
                                 .motion = NONE,
                                 .color = {color[0], color[1], color[2]},
                                 .first_emitter = NONE};
    if (is_blurred(object, mesh)) {
        /* What moves cannot be baked into place, so rays must be able to enter its space. */
        transform = transform_thicken(transform);
        Transform at_close = transform_thicken(transform_at_close(flattener->scene, object, copy));
        instance->motion = 3 * flattener->moving_count++;
        store_rows(flattener->motions + instance->motion, &at_close, flat->origin);
    }
    store_rows(instance->to_world, &transform, flat->origin);
    uint32_t material_flags = 0;
    for (size_t slot = 0; slot < mesh->slot_count; slot++) {
        uint32_t material = kernel->slots[object->first_slot + slot];
        material_flags |= kernel->materials[material].flags;
        if (material < flattener->scene->materials.count &&
            material_is_displaced(&flattener->scene->materials.items[material].options))
            instance->flags |= INSTANCE_DISPLACED;
    }
    if (mesh->colors && material_flags & MATERIAL_HOLES_IF_PAINTED) material_flags |= MATERIAL_HOLES;
    if (material_flags & MATERIAL_HOLES) instance->flags |= INSTANCE_HAS_HOLES;
    if (transform_determinant(&transform) < 0) instance->flags |= INSTANCE_MIRRORED;
    if (mesh->uvs[1]) instance->flags |= INSTANCE_HAS_SECOND_UV;
    if (mesh->colors) instance->flags |= INSTANCE_HAS_VERTEX_COLORS;
    kernel->material_flags |= material_flags;
    kernel->has_drifts |= mesh->drifts != NULL;
    kernel->has_catchers |= object->shadow_catcher;
}

static void add_floor(Flattener *flattener) {
    FlatScene *flat = flattener->flat;
    double size = greater(vector_length(box_size(flat->bounds)), 1e-12);
    Vector centre = vector_add(box_centre(flat->bounds), flat->origin);
    /* Just clear of a flat underside, which would flicker through it. */
    centre.y = flat->bounds.min.y + flat->origin.y - 1e-5 * (size + box_reach(flat->bounds));
    SceneObject floor = {
        .first_slot = (uint32_t)flattener->scene->slots.count,
        .motion = NONE,
        .transform = transform_from_columns((Vector){size, 0, 0}, (Vector){0, size, 0}, (Vector){0, 0, size}, centre),
        .color = {1, 1, 1},
        .shadow_catcher = true};
    add_instance(flattener, &floor, 0, floor_mesh_index(flattener));
}

static uint32_t own_slot_count(const Scene *scene, size_t object) {
    return scene->meshes.items[scene->objects.items[object].mesh].mesh.slot_count;
}

/* An object with coloured caps needs a longer list of slots than it has. 0 for any other. */
static uint32_t capped_slot_count(const Flattener *flattener, size_t object, uint32_t copy) {
    const Mesh *mesh = traced_mesh(flattener, object, copy);
    return mesh && mesh->slot_count > own_slot_count(flattener->scene, object) ? mesh->slot_count : 0;
}

static void add_objects(Flattener *flattener, uint32_t *slots) {
    const Scene *scene = flattener->scene;
    uint32_t next_slot = (uint32_t)scene->slots.count + 1;
    for (size_t i = 0; i < scene->objects.count; i++)
        for (uint32_t copy = 0; copy < scene->objects.items[i].copy_count; copy++) {
            if (!traced_mesh(flattener, i, copy)) continue;
            SceneObject object = scene->objects.items[i];
            uint32_t own = own_slot_count(scene, i), count = capped_slot_count(flattener, i, copy);
            for (uint32_t slot = 0; slot < count; slot++)
                slots[next_slot + slot] =
                    slot < own ? slots[object.first_slot + slot] : cap_material_index(scene, slot - own);
            if (count) object.first_slot = next_slot;
            next_slot += count;
            add_instance(flattener, &object, copy, *prepared_index(&flattener->flat->prepared, i, copy));
        }
}

photic_status flatten_instances(Flattener *flattener) {
    const Scene *scene = flattener->scene;
    FlatScene *flat = flattener->flat;
    if (flat->stats.objects > MESH_MAX_COUNT)
        return fail(flattener->error, PHOTIC_INVALID, "the scene has more than %d instances", MESH_MAX_COUNT);

    size_t slot_count = scene->slots.count + 1;
    for (size_t i = 0; i < scene->objects.count; i++)
        for (uint32_t copy = 0; copy < scene->objects.items[i].copy_count; copy++)
            slot_count += capped_slot_count(flattener, i, copy);
    uint32_t *slots = flat_array(flattener, flat->kernel.slots, slot_count);
    flattener->instances = flat_array(flattener, flat->kernel.instances, flat->stats.objects + flattener->has_floor);
    if (!slots || !flattener->instances) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < scene->slots.count; i++)
        slots[i] = scene->slots.items[i] == NONE ? default_material_index(scene) : scene->slots.items[i];
    slots[scene->slots.count] = floor_material_index(scene);

    if (flattener->moving_count) {
        flattener->motions = flat_array(flattener, flat->kernel.motions, 3 * (size_t)flattener->moving_count);
        if (!flattener->motions) return PHOTIC_OUT_OF_MEMORY;
        flattener->moving_count = 0;
    }
    add_objects(flattener, slots);
    if (flattener->has_floor) add_floor(flattener);
    return PHOTIC_OK;
}
