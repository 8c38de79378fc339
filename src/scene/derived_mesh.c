#include "scene/derived_mesh.h"

void derived_mesh_take(DerivedMesh *derived, const Mesh *changes) {
#define TAKE(array)                                                  \
    if (changes->array) {                                            \
        memory_free(derived->owned.array);                           \
        derived->mesh.array = derived->owned.array = changes->array; \
    }
    TAKE(vertices)
    TAKE(triangles)
    TAKE(uvs[0])
    TAKE(uvs[1])
    TAKE(tangents)
    TAKE(colors)
    TAKE(drifts)
#undef TAKE
    if (changes->vertex_count) derived->mesh.vertex_count = changes->vertex_count;
    if (changes->triangle_count) derived->mesh.triangle_count = changes->triangle_count;
}

photic_status mesh_allocate_like(Memory *memory, const Mesh *like, Mesh *mesh, photic_error *error) {
    size_t count = mesh->vertex_count;
    mesh->slot_count = like->slot_count;
    mesh->bounds = like->bounds;
    mesh->vertices = allocate(memory, Vertex, count);
    mesh->triangles = allocate(memory, Triangle, mesh->triangle_count);
    bool complete = mesh->vertices && mesh->triangles;
    for (int set = 0; set < 2; set++)
        if (like->uvs[set]) complete &= (mesh->uvs[set] = allocate(memory, float, 2 * count)) != NULL;
    if (like->tangents) complete &= (mesh->tangents = allocate(memory, Quad, count)) != NULL;
    if (like->colors) complete &= (mesh->colors = allocate(memory, Quad, count)) != NULL;
    if (like->drifts) complete &= (mesh->drifts = allocate(memory, Quad, count)) != NULL;
    if (complete) return PHOTIC_OK;
    mesh_free(mesh);
    return out_of_memory(error);
}
