/* Finding the vertices of a mesh that are the same point. */
#pragma once
#include "scene/mesh.h"

/* For each vertex, the first one that lies in the same place, within rounding errors, and has the same label. `labels`
 * may be NULL. Returns NULL when out of memory. */
uint32_t *mesh_weld(Memory *memory, const Mesh *mesh, const uint32_t *labels);

static inline uint64_t hash_with(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9u;
    return hash ^ hash >> 32;
}

/* Twice its area long. */
static inline Vector triangle_normal(const Mesh *mesh, const Triangle *triangle) {
    Vector first = mesh_corner(mesh, triangle, 0);
    return vector_cross(vector_sub(mesh_corner(mesh, triangle, 1), first),
                        vector_sub(mesh_corner(mesh, triangle, 2), first));
}

static inline double angle_between(Vector a, Vector b) {
    return atan2(vector_length(vector_cross(a, b)), vector_dot(a, b));
}

/* From the mean of the unit normals that meet at a point: how the point moves when each face moves out by 1. Sharp
 * spikes move less. */
static inline Vector mitre(Vector mean_normal) {
    return vector_scale(mean_normal, 1 / greater(vector_dot(mean_normal, mean_normal), 0.1));
}
