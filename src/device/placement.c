#include "device/placement.h"

#define LANES 1
#include "kernel/surface.h"

/* Entering an instance costs about as much as a few levels of a tree, so copies are baked while that is cheap. */
enum { BAKED_COPY_BUDGET = 1 << 19 };

Transform transform_of_rows(const Quad rows[3]) {
    Transform transform;
    for (int i = 0; i < 3; i++) {
        const float row[4] = {rows[i].x, rows[i].y, rows[i].z, rows[i].w};
        for (int k = 0; k < 4; k++) transform.rows[i][k] = row[k];
    }
    return transform;
}

bool instance_is_untransformed(const KernelInstance *instance) {
    Transform transform = transform_of_rows(instance->to_world);
    for (int i = 0; i < 12; i++)
        if (transform.rows[i / 4][i % 4] != (i / 4 == i % 4)) return false;
    return true;
}

bool instance_is_flattened(const KernelInstance *instance) {
    if (instance->motion != NONE) return false;
    Transform transform = transform_of_rows(instance->to_world);
    double size = transform_longest_axis(&transform), volume = fabs(transform_determinant(&transform));
    return !(volume > 1e-9 * size * size * size && volume > 1e-30 && volume < 1e30);
}

bool choose_baked_instances(const FlatScene *flat, bool *is_baked) {
    const KernelScene *scene = &flat->kernel;
    uint64_t *uses = allocate(flat->host.memory, uint64_t, scene->mesh_count);
    if (!uses) return false;
    for (size_t i = 0; i < scene->instance_count; i++) uses[scene->instances[i].mesh]++;
    uint64_t budget = BAKED_COPY_BUDGET;
    for (size_t i = 0; i < scene->mesh_count; i++) {
        uint64_t copies = uses[i] > 1 ? (uses[i] - 1) * scene->meshes[i].triangle_count : 0;
        if (copies > budget) continue;
        budget -= copies;
        uses[i] = 1;
    }
    for (size_t i = 0; i < scene->instance_count; i++) {
        const KernelInstance *instance = &scene->instances[i];
        is_baked[i] = instance->motion == NONE && (uses[instance->mesh] == 1 || instance_is_flattened(instance));
    }
    memory_free(uses);
    return true;
}

void bake_vertices(const KernelMesh *mesh, const KernelInstance *instance, Vertex *baked) {
    Affine to_world = {{instance->to_world[0], instance->to_world[1], instance->to_world[2]}};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        vec3 position = affine_point(&to_world, broadcast(mesh->vertices[i].position));
        baked[i] = (Vertex){{position.x, position.y, position.z}, FLAT_NORMAL};
    }
}
