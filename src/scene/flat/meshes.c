/* The meshes that instances show. Their arrays are borrowed. */
#include "scene/flat/parts.h"

photic_status flatten_meshes(Flattener *flattener) {
    const Scene *scene = flattener->scene;
    FlatScene *flat = flattener->flat;
    size_t count = floor_mesh_index(flattener) + flattener->has_floor;
    KernelMesh *meshes = flat_array(flattener, flat->kernel.meshes, count);
    if (!meshes) return PHOTIC_OUT_OF_MEMORY;
    MeshMark *marks = allocate(flat->host.memory, MeshMark, count);
    TRY(flat_own(flattener, marks));
    flat->mesh_marks = marks;
    flat->kernel.mesh_count = (uint32_t)count;

    for (size_t i = 0; i < flat->kernel.instance_count; i++) {
        uint32_t index = flattener->instances[i].mesh;
        KernelMesh *out = &meshes[index];
        if (out->vertices) continue;
        const Mesh *mesh = prepared_mesh(scene, &flat->prepared, index);
        *out = (KernelMesh){mesh->vertices, mesh->triangles, {mesh->uvs[0], mesh->uvs[1]}, mesh->tangents,
                            mesh->colors,   mesh->drifts,    mesh->vertex_count,           mesh->triangle_count};
        marks[index] = (MeshMark){
            .bounds = mesh->bounds, .slot_count = mesh->slot_count, .moves_in_place = index < scene->meshes.count};
        prepared_keys(scene, &flat->prepared, index, &marks[index].identity, &marks[index].version);
        const void *pointers[] = {&out->vertices, &out->triangles, &out->uvs[0], &out->uvs[1],
                                  &out->tangents, &out->colors,    &out->drifts};
        for (size_t k = 0; k < sizeof pointers / sizeof *pointers; k++)
            TRY(flat_link(flattener, key_with(marks[index].version, k), *(const void *const *)pointers[k]));
    }
    return PHOTIC_OK;
}
