#include "scene/extent.h"

enum { SPARE_VERTICES = 4 << 20, BOX_CORNERS = 8 };

typedef struct Search {
    const Vector *directions;
    double *reach;
    size_t vertices_left;
} Search;

static double box_support(Box box, Vector direction) {
    return direction.x * (direction.x > 0 ? box.max.x : box.min.x) +
           direction.y * (direction.y > 0 ? box.max.y : box.min.y) +
           direction.z * (direction.z > 0 ? box.max.z : box.min.z);
}

static void vertex_supports(const Mesh *mesh, const Vector *directions, double *supports) {
    for (int i = 0; i < EXTENT_DIRECTIONS; i++) supports[i] = -INFINITY;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        Vector point = vector_of_floats(mesh->vertices[vertex].position);
        for (int i = 0; i < EXTENT_DIRECTIONS; i++)
            supports[i] = greater(supports[i], vector_dot(point, directions[i]));
    }
}

/* `mesh` may be NULL. `padding` is in its own units. */
static void include(Search *search, const Transform *transform, Box box, const Mesh *mesh, double padding) {
    Vector local[EXTENT_DIRECTIONS];
    double offsets[EXTENT_DIRECTIONS], by_box[EXTENT_DIRECTIONS], by_vertices[EXTENT_DIRECTIONS];
    bool may_extend = false;
    for (int i = 0; i < EXTENT_DIRECTIONS; i++) {
        Vector direction = search->directions[i];
        local[i] = (Vector){vector_dot(direction, transform_column(transform, 0)),
                            vector_dot(direction, transform_column(transform, 1)),
                            vector_dot(direction, transform_column(transform, 2))};
        offsets[i] = vector_dot(direction, transform_column(transform, 3));
        if (padding > 0) offsets[i] += padding * vector_length(local[i]);
        by_vertices[i] = by_box[i] = box_support(box, local[i]);
        may_extend |= by_box[i] + offsets[i] > search->reach[i];
    }
    if (!may_extend) return;
    if (mesh && !mesh->drifts && mesh->vertex_count <= search->vertices_left + BOX_CORNERS) {
        if (mesh->vertex_count > BOX_CORNERS) search->vertices_left -= mesh->vertex_count - BOX_CORNERS;
        vertex_supports(mesh, local, by_vertices);
    }
    /* The box can be the tighter one, since it leaves out vertices that no triangle uses. */
    for (int i = 0; i < EXTENT_DIRECTIONS; i++)
        search->reach[i] = greater(search->reach[i], lesser(by_box[i], by_vertices[i]) + offsets[i]);
}

/* The furthest that a height map can lift the object's surface. */
static double displacement_reach(const Scene *scene, const SceneObject *object, uint32_t slot_count) {
    double reach = 0;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        const photic_material_options *material = slot_material(scene, object, slot);
        if (!material || !material->displacement_map.stamp) continue;
        const double *range = scene->textures.items[material->displacement_map.index].options.range;
        for (int end = 0; end < 2; end++) reach = greater(reach, range[end] * material->displacement_height);
    }
    return reach;
}

static void include_all(Search *search, const Scene *scene, bool surroundings) {
    for (size_t i = 0; i < scene->objects.count; i++) {
        const SceneObject *object = &scene->objects.items[i];
        const Mesh *mesh = object_mesh(scene, object);
        if (object->is_hidden || object->shadow_catcher != surroundings || box_is_empty(mesh->bounds)) continue;
        double padding = displacement_reach(scene, object, mesh->slot_count);
        for (uint32_t copy = 0; copy < object->copy_count; copy++) {
            Transform transform = object_transform(object, copy);
            include(search, &transform, mesh->bounds, mesh, padding);
            if (object->motion == NONE) continue;
            transform = transform_at_close(scene, object, copy);
            include(search, &transform, mesh->bounds, mesh, padding);
        }
    }
    for (size_t i = 0; i < scene->volumes.count; i++) {
        const SceneVolume *volume = &scene->volumes.items[i];
        if (!volume->grid.cells == surroundings) include(search, &volume->to_world, (Box){.max = {1, 1, 1}}, NULL, 0);
    }
}

void subject_reach(const Scene *scene, const Vector directions[EXTENT_DIRECTIONS], double reach[EXTENT_DIRECTIONS]) {
    Search search = {directions, reach, SPARE_VERTICES};
    for (size_t i = 0; i < scene->meshes.count; i++) search.vertices_left += scene->meshes.items[i].mesh.vertex_count;
    for (int i = 0; i < EXTENT_DIRECTIONS; i++) reach[i] = -INFINITY;
    if (!scene->holds_subject) include_all(&search, scene, false);
    if (!scene->holds_subject && isinf(reach[0])) include_all(&search, scene, true);
    if (!isinf(reach[0])) return;
    Box box = scene->holds_subject ? scene->held_subject : (Box){{-1, -1, -1}, {1, 1, 1}};
    for (int i = 0; i < EXTENT_DIRECTIONS; i++) reach[i] = box_support(box, directions[i]);
}

Box subject_bounds(const Scene *scene) {
    const Vector axes[EXTENT_DIRECTIONS] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double reach[EXTENT_DIRECTIONS];
    subject_reach(scene, axes, reach);
    return (Box){vector_scale(vector_of(reach), -1), vector_of(reach + 3)};
}
