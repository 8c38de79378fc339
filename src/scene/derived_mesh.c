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
    MeshLayout layout = {
        mesh->vertex_count, mesh->triangle_count, {like->uvs[0], like->uvs[1]}, like->tangents, like->colors};
    TRY(mesh_create(memory, &layout, mesh, error));
    mesh->slot_count = like->slot_count;
    mesh->bounds = like->bounds;
    if (like->drifts) mesh->drifts = allocate(memory, Quad, mesh->vertex_count);
    if (mesh->drifts || !like->drifts) return PHOTIC_OK;
    mesh_free(mesh);
    return out_of_memory(error);
}
