/* What the scene shows: its counts and bounds, the origin of the kernels, and whether it gets a floor. */
#include "scene/extent.h"
#include "scene/flat/parts.h"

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

void measure_scene(Flattener *flattener) {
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
