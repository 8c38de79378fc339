/* Dividing triangles until they match the texels of their height maps. */
#pragma once
#include "scene/height_map.h"

typedef struct Tessellation {
    Mesh mesh;        /* no vertex is shared between two of the original triangles, and flat normals are spelt out */
    uint32_t *places; /* for each vertex; those that are one point of the surface have the same number */
    uint32_t place_count;
} Tessellation;

/* `maps` has an entry for each slot. The two sides of an edge are divided alike, so no cracks can open. A mesh that is
 * already past `most_triangles` is not divided. */
photic_status mesh_tessellate(Memory *memory, const Mesh *mesh, const HeightMap *maps, uint32_t most_triangles,
                              Tessellation *result, photic_error *error);
