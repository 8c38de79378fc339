#include "scene/normals.h"

#include <string.h>

#define LANES 1
#include "kernel/lanes/functions.h"

static void add_triangle(const Mesh *mesh, const Triangle *triangle, float *sums) {
    Vector edges[3];
    for (int i = 0; i < 3; i++)
        edges[i] = vector_sub(mesh_corner(mesh, triangle, (i + 1) % 3), mesh_corner(mesh, triangle, i));
    Vector across = vector_cross(edges[0], edges[1]);
    double shrink = 1 / vector_length(across);
    for (int i = 0; i < 3 && shrink < INFINITY; i++) {
        float *sum = sums + 3 * (size_t)triangle->corners[i];
        float angle = vatan2(1, (float)(-shrink * vector_dot(edges[i], edges[(i + 2) % 3])));
        vector_store(sum, vector_add(vector_of_floats(sum), vector_scale(across, angle * shrink)));
    }
}

void mesh_smooth_normals(const Mesh *mesh, float *normals) {
    memset(normals, 0, mesh->vertex_count * sizeof(float[3]));
    for (size_t i = 0; i < mesh->triangle_count; i++) add_triangle(mesh, &mesh->triangles[i], normals);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        vector_store(normals + 3 * i, vector_unit(vector_of_floats(normals + 3 * i)));
}
