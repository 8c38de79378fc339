#include "scene/normals.h"

#include <string.h>

#include "base/parallel.h"

#define LANES 1
#include "kernel/lanes/functions.h"

enum { VERTICES_PER_THREAD = 1 << 15, MOST_THREADS = 8 };

/* Each thread goes through all triangles for a range of the vertices, so the sums have one order. */
typedef struct Smoothing {
    const Mesh *mesh;
    float *normals;
    uint32_t range;
} Smoothing;

static void add_triangle(const Smoothing *job, const Triangle *triangle, uint32_t first) {
    Vector edges[3];
    for (int i = 0; i < 3; i++)
        edges[i] = vector_sub(mesh_corner(job->mesh, triangle, (i + 1) % 3), mesh_corner(job->mesh, triangle, i));
    Vector across = vector_cross(edges[0], edges[1]);
    double shrink = 1 / vector_length(across);
    float angles[3] = {vatan2(1, (float)(-shrink * vector_dot(edges[0], edges[2]))),
                       vatan2(1, (float)(-shrink * vector_dot(edges[1], edges[0])))};
    angles[2] = vmax(PI - angles[0] - angles[1], 1e-7f);
    for (int i = 0; i < 3 && shrink < INFINITY; i++) {
        if (triangle->corners[i] - first >= job->range) continue;
        float *sum = job->normals + 3 * (size_t)triangle->corners[i];
        vector_store(sum, vector_add(vector_of_floats(sum), vector_scale(across, angles[i] * shrink)));
    }
}

static void smooth_range(void *context, size_t index, int worker) {
    (void)worker;
    const Smoothing *job = context;
    const Mesh *mesh = job->mesh;
    uint32_t first = (uint32_t)index * job->range, range = job->range;
    for (const Triangle *at = mesh->triangles; at < mesh->triangles + mesh->triangle_count; at++)
        if (at->corners[0] - first < range || at->corners[1] - first < range || at->corners[2] - first < range)
            add_triangle(job, at, first);
    for (size_t i = first; i < first + range && i < mesh->vertex_count; i++)
        vector_store(job->normals + 3 * i, vector_unit(vector_of_floats(job->normals + 3 * i)));
}

void mesh_smooth_normals(const Mesh *mesh, int threads, float *normals) {
    memset(normals, 0, mesh->vertex_count * sizeof(float[3]));
    threads = (int)lesser(lesser(threads, MOST_THREADS), 1 + (double)mesh->vertex_count / VERTICES_PER_THREAD);
    parallel_for(threads, threads, smooth_range, &(Smoothing){mesh, normals, mesh->vertex_count / threads + 1});
}
