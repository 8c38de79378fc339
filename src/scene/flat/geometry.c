/* Meshes, instances and the automatic floor. */
#include "scene/extent.h"
#include "scene/flat/parts.h"

static size_t scene_mesh_count(const Flattener *flattener) {
    return flattener->scene->meshes.count + flattener->flat->prepared.derived.count + flattener->has_floor;
}

/* NULL if the object shows nothing. */
static const Mesh *traced_mesh(const Flattener *flattener, size_t object, uint32_t copy) {
    uint32_t index = *prepared_index(&flattener->flat->prepared, object, copy);
    const Mesh *mesh = index == NONE ? NULL : prepared_mesh(flattener->scene, &flattener->flat->prepared, index);
    return mesh && mesh->triangle_count ? mesh : NULL;
}

static bool is_blurred(const SceneObject *object, const Mesh *mesh) { return object->motion != NONE || mesh->drifts; }

/* The lowest point exactly, since the floor must touch it; a turned box would reach further down. */
static double lowest_point(const Mesh *mesh, const Transform *transform) {
    double lowest = INFINITY;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++) {
            const float *position = mesh->vertices[mesh->triangles[i].corners[corner]].position;
            lowest = lesser(lowest, vector_dot(vector_of(transform->rows[1]), vector_of_floats(position)));
        }
    return lowest + transform->rows[1][3];
}

/* Small meshes are measured sooner than looked up. */
static double recall_lowest_point(Flattener *flattener, uint32_t index, const Transform *transform) {
    const Mesh *mesh = prepared_mesh(flattener->scene, &flattener->flat->prepared, index);
    if (mesh->triangle_count < 1000) return lowest_point(mesh, transform);
    Key identity = 0, version = 0;
    prepared_keys(flattener->scene, &flattener->flat->prepared, index, &identity, &version);
    Key key = key_with_value(key_with(KEY_OF_LOWEST_POINT, version), transform->rows[1]);
    double lowest = 0;
    if (flat_recall(flattener, key, lowest)) return lowest;
    lowest = lowest_point(mesh, transform);
    (void)flat_keep(flattener, key, lowest);
    return lowest;
}

/* On a coarse grid, so that it stays put while things move a little. */
static Vector origin_near(Box bounds) {
    Vector centre = box_centre(bounds);
    double size = vector_length(box_size(bounds)), step = exp2(floor(log2(size)) - 1);
    if (!(vector_length(centre) > 2 * size)) return (Vector){0, 0, 0};
    if (!(size > 0)) return centre;
    return vector_scale((Vector){round(centre.x / step), round(centre.y / step), round(centre.z / step)}, step);
}

static void measure_scene(Flattener *flattener) {
    const Scene *scene = flattener->scene;
    FlatScene *flat = flattener->flat;
    bool needs_ground = scene->backdrop.floor || scene->backdrop.type == PHOTIC_BACKDROP_GROUND;
    Box bounds = box_empty();
    for (size_t i = 0; i < scene->objects.count; i++) {
        const SceneObject *object = &scene->objects.items[i];
        for (uint32_t copy = 0; copy < object->copy_count; copy++) {
            const Mesh *mesh = traced_mesh(flattener, i, copy);
            if (!mesh) continue;
            flat->stats.objects++;
            flat->stats.triangles += mesh->triangle_count;
            Transform transform = object_transform(object, copy);
            Box box = transform_box(&transform, mesh->bounds);
            if (needs_ground && box.min.y < bounds.min.y)
                box.min.y = recall_lowest_point(flattener, *prepared_index(&flat->prepared, i, copy), &transform);
            bounds = box_union(bounds, box);
            if (!is_blurred(object, mesh)) continue;
            transform = transform_at_close(scene, object, copy);
            bounds = box_union(bounds, transform_box(&transform, mesh->bounds));
            flattener->moving_count++;
        }
    }
    /* Fog says where the ground is only if nothing stands on it. */
    bool has_subject = flat->stats.objects || has_visible_volume(scene);
    if (box_is_empty(bounds)) bounds = has_subject ? subject_bounds(scene) : (Box){{0, 0, 0}, {0, 0, 0}};
    flat->origin = origin_near(bounds);
    flat->bounds = (Box){vector_sub(bounds.min, flat->origin), vector_sub(bounds.max, flat->origin)};
    flattener->has_floor = scene->backdrop.floor && has_subject;
}

static photic_status flatten_meshes(Flattener *flattener) {
    const Scene *scene = flattener->scene;
    FlatScene *flat = flattener->flat;
    size_t count = scene_mesh_count(flattener);
    KernelMesh *meshes = flat_array(flattener, flat->kernel.meshes, count);
    if (!meshes) return PHOTIC_OUT_OF_MEMORY;
    MeshMark *marks = allocate(flat->host.memory, MeshMark, count);
    TRY(flat_own(flattener, marks));
    flat->mesh_marks = marks;
    flat->kernel.mesh_count = (uint32_t)count;

    for (size_t i = 0; i < flat->kernel.instance_count; i++) {
        uint32_t index = flattener->instances[i].mesh;
        KernelMesh *out = &meshes[index];
        if (out->vertices) continue;
        const Mesh *mesh = prepared_mesh(scene, &flat->prepared, index);
        *out = (KernelMesh){mesh->vertices, mesh->triangles, {mesh->uvs[0], mesh->uvs[1]}, mesh->tangents,
                            mesh->colors,   mesh->drifts,    mesh->vertex_count,           mesh->triangle_count};
        marks[index] = (MeshMark){
            .bounds = mesh->bounds, .slot_count = mesh->slot_count, .moves_in_place = index < scene->meshes.count};
        prepared_keys(scene, &flat->prepared, index, &marks[index].identity, &marks[index].version);
        const void *pointers[] = {&out->vertices, &out->triangles, &out->uvs[0], &out->uvs[1],
                                  &out->tangents, &out->colors,    &out->drifts};
        for (size_t k = 0; k < sizeof pointers / sizeof *pointers; k++)
            TRY(flat_link(flattener, key_with(marks[index].version, k), *(const void *const *)pointers[k]));
    }
    return PHOTIC_OK;
}

static void store_rows(Quad rows[3], const Transform *transform, Vector origin) {
    for (int row = 0; row < 3; row++)
        rows[row] = quad_of(vector_of(transform->rows[row]), transform->rows[row][3] - vector_axis(origin, row));
}

static void add_instance(Flattener *flattener, const SceneObject *object, uint32_t copy, uint32_t mesh_index) {
    const float *color = object->copies ? object->copies[copy].color : object->color;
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
    store_rows(instance->to_world, &transform, flat->origin);
    if (is_blurred(object, mesh)) {
        Transform at_close = transform_at_close(flattener->scene, object, copy);
        instance->motion = 3 * flattener->moving_count++;
        store_rows(flattener->motions + instance->motion, &at_close, flat->origin);
    }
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
    add_instance(flattener, &floor, 0, (uint32_t)scene_mesh_count(flattener) - 1);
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

photic_status flatten_geometry(Flattener *flattener) {
    const Scene *scene = flattener->scene;
    FlatScene *flat = flattener->flat;
    measure_scene(flattener);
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
    return flatten_meshes(flattener);
}
