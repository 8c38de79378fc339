/* Finding the vertices of a mesh that are the same point. */
#pragma once
#include <string.h>

#include "scene/mesh.h"

/* For each vertex, the first one that lies in the same place, within rounding errors, and has the same label. `labels`
 * may be NULL. Returns NULL when out of memory. */
uint32_t *mesh_weld(Memory *memory, const Mesh *mesh, const uint32_t *labels);

static inline uint64_t hash_with(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9u;
    return hash ^ hash >> 32;
}

static inline uint32_t hash_of_place(const float position[3]) {
    const float plain[3] = {position[0] + 0.0f, position[1] + 0.0f, position[2] + 0.0f}; /* -0 becomes 0 */
    uint32_t bits[3];
    memcpy(bits, plain, sizeof bits);
    return (uint32_t)hash_with(hash_with(bits[0], (uint64_t)bits[1] << 32), bits[2]);
}

/* From the mean of the unit normals that meet at a point: how the point moves when each face moves out by 1. Sharp
 * spikes move less. */
static inline Vector mitre(Vector mean_normal) {
    return vector_scale(mean_normal, 1 / greater(vector_dot(mean_normal, mean_normal), 0.1));
}
