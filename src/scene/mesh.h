/* A triangle mesh, stored as the kernels read it. */
#pragma once
#include "base/memory.h"
#include "base/status.h"
#include "base/transform.h"
#include "kernel/geometry_data.h"
#include "photic/scene.h"

enum { MESH_MAX_COUNT = 1 << 30 }; /* of vertices, and of triangles */

/* Every array is its own allocation. Positions are finite, and corners are in range. */
typedef struct Mesh {
    uint32_t vertex_count, triangle_count;
    uint32_t slot_count; /* one more than the largest slot */
    Vertex *vertices;
    Triangle *triangles;
    float *uvs[2]; /* these five may be NULL */
    Quad *tangents, *colors;
    Quad *drifts; /* how far each vertex moves while the shutter is open */
    Box bounds;
} Mesh;

/* Checks and copies. A triangle with a corner that is not finite becomes a point, so indices keep their meaning. */
photic_status mesh_from_data(Memory *memory, const photic_mesh_data *data, Mesh *mesh, photic_error *error);

/* For readers that fill the arrays in place: create them zeroed, write corners in range and slot_count, then finish,
 * which mends values as mesh_from_data does. */
typedef struct MeshLayout {
    size_t vertex_count, triangle_count;
    bool uvs[2], tangents, colors;
} MeshLayout;
photic_status mesh_check_counts(size_t vertex_count, size_t triangle_count, photic_error *error);
photic_status mesh_create(Memory *memory, const MeshLayout *layout, Mesh *mesh, photic_error *error);
size_t mesh_finish(Mesh *mesh); /* gives the number of triangles left out */

photic_status mesh_move_vertices(Mesh *mesh, const float *positions, const float *normals, photic_error *error);
/* Gives it drifts towards `ends`, whose positions lie `stride` floats apart. One that is not finite stays put. */
photic_status mesh_set_drifts(Memory *memory, Mesh *mesh, const float *ends, size_t stride, photic_error *error);
void mesh_update_bounds(Mesh *mesh);
void mesh_free(Mesh *mesh);

/* Zero and FLAT_NORMAL stand for each other. */
uint32_t normal_pack(const float normal[3]);
Vector normal_unpack(uint32_t packed);

static inline Vector drifted(Vertex vertex, Quad drift) {
    return vector_add(vector_of_floats(vertex.position), (Vector){drift.x, drift.y, drift.z});
}

static inline Vector mesh_corner(const Mesh *mesh, const Triangle *triangle, int corner) {
    return vector_of_floats(mesh->vertices[triangle->corners[corner]].position);
}

/* Twice its area long. */
static inline Vector triangle_normal(const Mesh *mesh, const Triangle *triangle) {
    Vector first = mesh_corner(mesh, triangle, 0);
    return vector_cross(vector_sub(mesh_corner(mesh, triangle, 1), first),
                        vector_sub(mesh_corner(mesh, triangle, 2), first));
}
