#include "scene/flat/enclosure.h"

#include "scene/section/sections.h"

/* Positive from behind (Van Oosterom and Strackee 1983). */
static double solid_angle(const Mesh *mesh, const Triangle *triangle, Vector point) {
    Vector c[3];
    for (int i = 0; i < 3; i++) c[i] = vector_unit(vector_sub(mesh_corner(mesh, triangle, i), point));
    return 2 * atan2(vector_dot(c[0], vector_cross(c[1], c[2])),
                     1 + vector_dot(c[0], c[1]) + vector_dot(c[0], c[2]) + vector_dot(c[1], c[2]));
}

static bool box_holds(Box box, Vector point) {
    return point.x > box.min.x && point.x < box.max.x && point.y > box.min.y && point.y < box.max.y &&
           point.z > box.min.z && point.z < box.max.z;
}

/* By the winding number, which forgives small holes. Of several materials, the one that looms largest counts. */
static uint32_t solid_around(const Scene *scene, const FlatScene *flat, const SceneObject *object,
                             const Transform *to_world, Vector point) {
    const Mesh *mesh = object_mesh(scene, object);
    Transform to_mesh;
    if (!transform_invert(to_world, &to_mesh)) return NONE;
    point = transform_point(&to_mesh, point);
    if (!box_holds(mesh->bounds, point)) return NONE;
    uint32_t found = NONE;
    double sum = 0, largest = 0;
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++) {
        uint32_t material = object_slots(scene, object)[triangle->slot];
        if (material == NONE || !(flat->kernel.materials[material].flags & MATERIAL_SOLID)) continue;
        double angle = solid_angle(mesh, triangle, point);
        sum += angle;
        if (angle > largest) largest = angle, found = material;
    }
    return sum > 0.9 * 4 * M_PI ? found : NONE;
}

static bool has_solid(const Scene *scene, const SceneObject *object) {
    for (uint32_t slot = 0; !object->is_hidden && slot < object_mesh(scene, object)->slot_count; slot++) {
        const photic_material_options *material = slot_material(scene, object, slot);
        if (material && material_is_solid(material)) return true;
    }
    return false;
}

void find_enclosing_solids(const Scene *scene, const FlatScene *flat, const Vector *points, int point_count,
                           uint32_t solids[SOLID_DEPTH]) {
    double volumes[SOLID_DEPTH];
    for (int i = 0; i < SOLID_DEPTH; i++) solids[i] = NONE, volumes[i] = INFINITY;
    if (!(flat->kernel.material_flags & MATERIAL_SOLID) || is_cut_away(scene, points[0])) return;
    for (size_t index = 0; index < scene->objects.count; index++) {
        const SceneObject *object = &scene->objects.items[index];
        uint32_t count = has_solid(scene, object) ? object->copy_count : 0;
        for (uint32_t copy = 0; copy < count; copy++) {
            Transform to_world = object_transform(object, copy);
            uint32_t material = solid_around(scene, flat, object, &to_world, points[0]);
            for (int i = 1; i < point_count && material != NONE; i++)
                material = solid_around(scene, flat, object, &to_world, points[i]);
            if (material == NONE) continue;
            Vector size = box_size(object_mesh(scene, object)->bounds);
            double volume = fabs(size.x * size.y * size.z * transform_determinant(&to_world));
            for (int i = SOLID_DEPTH - 1; i >= 0 && volume < volumes[i]; i--) {
                if (i + 1 < SOLID_DEPTH) solids[i + 1] = solids[i], volumes[i + 1] = volumes[i];
                solids[i] = material, volumes[i] = volume;
            }
        }
    }
}
