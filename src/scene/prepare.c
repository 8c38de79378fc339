#include "scene/prepare.h"

photic_status prepare_meshes(const Scene *scene, Prepared *prepared, photic_error *error) {
    *prepared = (Prepared){.object_meshes = allocate(scene->host.memory, uint32_t, scene->objects.count)};
    if (!prepared->object_meshes) return out_of_memory(error);
    for (size_t i = 0; i < scene->objects.count; i++) prepared->object_meshes[i] = scene->objects.items[i].mesh;
    return PHOTIC_OK;
}

void prepared_free(Prepared *prepared) {
    for (size_t i = 0; i < prepared->derived.count; i++) mesh_free(&prepared->derived.items[i]);
    memory_free(prepared->derived.items);
    memory_free(prepared->object_meshes);
    *prepared = (Prepared){0};
}
