#include "scene/normals.h"

#include <string.h>

void mesh_smooth_normals(const Mesh *mesh, float *normals) {
    memset(normals, 0, mesh->vertex_count * sizeof(float[3]));
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++)
        for (int corner = 0; corner < 3; corner++) {
            Vector at = mesh_corner(mesh, triangle, corner);
            Vector a = vector_sub(mesh_corner(mesh, triangle, (corner + 1) % 3), at),
                   b = vector_sub(mesh_corner(mesh, triangle, (corner + 2) % 3), at), across = vector_cross(a, b);
            float *sum = normals + 3 * (size_t)triangle->corners[corner];
            double angle = angle_between(a, b);
            vector_store(sum, vector_add(vector_of_floats(sum), vector_scale(vector_unit(across), angle)));
        }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        vector_store(normals + 3 * i, vector_unit(vector_of_floats(normals + 3 * i)));
}
