/* Cutting polygons into triangles. */
#pragma once
#include "base/host.h"
#include "scene/mesh.h"

/* Zeros and the first two members are a valid start. Free `rim.items` with memory_free. */
typedef struct Polygon {
    const Host *host;
    Mesh *mesh;
    ARRAY(struct RimPoint) rim;
} Polygon;

/* A polygon of n corners, 3 or more, is first written as the fan (0 1 2), (0 2 3)... of n - 2 triangles. If it is not
 * convex, this cuts it anew in their place. Its vertices must have their positions. */
photic_status polygon_cut(Polygon *polygon, Triangle *fan, size_t triangle_count, photic_error *error);

/* Puts in the corner number `corner` of such a fan. */
static inline void fan_add(Triangle *fan, size_t corner, uint32_t vertex) {
    if (corner < 3)
        fan->corners[corner] = vertex;
    else
        fan[corner - 2] = (Triangle){{fan->corners[0], fan[corner - 3].corners[2], vertex}, 0};
}
