#include "scene/pick.h"

#include <string.h>

typedef struct HostRay {
    Vector origin, direction;
    double near, far;
} HostRay;

/* An object that is asked for by name counts even while it is hidden. */
static uint32_t copies_named(const SceneObject *object, const char *name) {
    bool counts = name ? object->name && strcmp(object->name, name) == 0 : !object->is_hidden;
    return counts ? object->copy_count : 0;
}

/* Keeps the part of the ray where height + t × slope is not positive. */
static void clip(HostRay *ray, double height, double slope) {
    if (slope > 0) ray->far = lesser(ray->far, -height / slope);
    if (slope < 0) ray->near = greater(ray->near, -height / slope);
    if (slope == 0 && height > 0) ray->far = -INFINITY;
}

static bool meets_box(HostRay ray, Box box) {
    double slack = 1e-9 * box_reach(box);
    for (int axis = 0; axis < 3; axis++) {
        double origin = vector_axis(ray.origin, axis), direction = vector_axis(ray.direction, axis);
        clip(&ray, origin - vector_axis(box.max, axis) - slack, direction);
        clip(&ray, vector_axis(box.min, axis) - slack - origin, -direction);
    }
    return ray.near <= ray.far;
}

static bool hides_its_back(const photic_material_options *material) {
    return material && material->visible_sides == PHOTIC_VISIBLE_FRONT && !material_is_solid(material);
}

/* Möller and Trumbore (1997), with edges that overlap a little so that no ray slips between two triangles. */
static double nearest_triangle(const Scene *scene, const SceneObject *object, HostRay ray) {
    const Mesh *mesh = object_mesh(scene, object);
    double nearest = INFINITY;
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++) {
        Vector first = mesh_corner(mesh, triangle, 0), from_first = vector_sub(ray.origin, first);
        Vector edge_u = vector_sub(mesh_corner(mesh, triangle, 1), first);
        Vector edge_v = vector_sub(mesh_corner(mesh, triangle, 2), first);
        Vector p = vector_cross(ray.direction, edge_v), q = vector_cross(from_first, edge_u);
        double facing = vector_dot(edge_u, p), t = vector_dot(edge_v, q) / facing;
        double u = vector_dot(from_first, p) / facing, v = vector_dot(ray.direction, q) / facing;
        if (!(u >= -1e-9 && v >= -1e-9 && u + v <= 1 + 1e-9 && t > ray.near && t < ray.far)) continue;
        if (facing < 0 && hides_its_back(slot_material(scene, object, triangle->slot))) continue;
        nearest = lesser(nearest, t);
    }
    return nearest;
}

double pick_distance(const Scene *scene, const char *name, Vector origin, Vector direction) {
    HostRay ray = {origin, direction, 0, INFINITY};
    for (size_t i = 0; i < scene->sections.count; i++) {
        Vector normal = vector_of(scene->sections.items[i].normal),
               point = vector_of(scene->sections.items[i].position);
        clip(&ray, vector_dot(vector_sub(origin, point), normal), vector_dot(direction, normal));
    }
    double nearest = INFINITY;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const SceneObject *object = &scene->objects.items[i];
        for (uint32_t copy = 0; copy < copies_named(object, name); copy++) {
            Transform to_world = object_transform(object, copy), to_mesh;
            if (!transform_invert(&to_world, &to_mesh)) continue;
            HostRay local = {transform_point(&to_mesh, origin), transform_direction(&to_mesh, direction), ray.near,
                             lesser(ray.far, nearest)};
            if (meets_box(local, object_mesh(scene, object)->bounds))
                nearest = lesser(nearest, nearest_triangle(scene, object, local));
        }
    }
    return nearest;
}

/* The centre of the triangle that appears nearest to `middle`. */
static Vector nearest_centroid(const Scene *scene, const char *name, Vector eye, Vector middle) {
    Vector best = middle, aim = vector_unit(vector_sub(middle, eye));
    double best_cosine = -INFINITY;
    for (size_t index = 0; index < scene->objects.count; index++) {
        const SceneObject *object = &scene->objects.items[index];
        const Mesh *mesh = object_mesh(scene, object);
        size_t count = copies_named(object, name) ? mesh->triangle_count : 0;
        Transform to_world = object_transform(object, 0);
        for (size_t i = 0; i < count; i++) {
            Vector sum = {0, 0, 0};
            for (int corner = 0; corner < 3; corner++)
                sum = vector_add(sum, mesh_corner(mesh, &mesh->triangles[i], corner));
            Vector centroid = transform_point(&to_world, vector_scale(sum, 1.0 / 3));
            double cosine = vector_dot(vector_unit(vector_sub(centroid, eye)), aim);
            if (cosine <= best_cosine) continue;
            best_cosine = cosine;
            best = centroid;
        }
    }
    return best;
}

bool pick_facing_point(const Scene *scene, const char *name, Vector eye, Vector *point) {
    Box bounds = box_empty();
    for (size_t i = 0; i < scene->objects.count; i++) {
        const SceneObject *object = &scene->objects.items[i];
        if (copies_named(object, name)) bounds = box_union(bounds, object_box(scene, object));
    }
    if (box_is_empty(bounds)) return false;
    *point = box_centre(bounds);
    double t = pick_distance(scene, name, eye, vector_sub(*point, eye));
    if (isinf(t)) { /* the middle of a ring is a hole */
        *point = nearest_centroid(scene, name, eye, *point);
        t = lesser(1, pick_distance(scene, name, eye, vector_sub(*point, eye)));
    }
    *point = vector_add(eye, vector_scale(vector_sub(*point, eye), t));
    return true;
}
