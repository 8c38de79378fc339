#include "scene/mesh.h"

#include <string.h>

enum { NORMAL_STEPS = 32767 };

uint32_t normal_pack(const float normal[3]) {
    float size = fabsf(normal[0]) + fabsf(normal[1]) + fabsf(normal[2]);
    if (!(size > 1e-30f && size < INFINITY)) return FLAT_NORMAL;
    float x = normal[0] / size, y = normal[1] / size;
    if (normal[2] < 0) {
        float folded_x = copysignf(1 - fabsf(y), x);
        y = copysignf(1 - fabsf(x), y);
        x = folded_x;
    }
    uint16_t low = (uint16_t)(int)(x * NORMAL_STEPS + copysignf(0.5f, x));
    uint16_t high = (uint16_t)(int)(y * NORMAL_STEPS + copysignf(0.5f, y));
    return low | (uint32_t)high << 16;
}

Vector normal_unpack(uint32_t packed) {
    if (packed == FLAT_NORMAL) return (Vector){0, 0, 0};
    double x = (int16_t)packed / (double)NORMAL_STEPS, y = (int16_t)(packed >> 16) / (double)NORMAL_STEPS;
    double z = 1 - fabs(x) - fabs(y), fold = greater(-z, 0);
    return vector_unit((Vector){x - copysign(fold, x), y - copysign(fold, y), z});
}

static bool is_usable(const float position[3]) {
    return fabsf(position[0]) <= PHOTIC_FAR && fabsf(position[1]) <= PHOTIC_FAR && fabsf(position[2]) <= PHOTIC_FAR;
}

static void store_vertices(Mesh *mesh, const float *positions, const float *normals) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        memcpy(mesh->vertices[i].position, positions + 3 * i, sizeof mesh->vertices[i].position);
        if (normals) mesh->vertices[i].normal = normal_pack(normals + 3 * i);
    }
}

/* Moves unusable vertices onto a usable one, after collapsing the triangles that they belong to. */
static void leave_out_unusable(Mesh *mesh) {
    Vertex stand_in = {{0, 0, 0}, FLAT_NORMAL};
    bool all_usable = true;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (is_usable(mesh->vertices[i].position))
            stand_in = mesh->vertices[i];
        else
            all_usable = false;
    }
    if (all_usable) return;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *corners = mesh->triangles[i].corners;
        for (int corner = 0; corner < 3; corner++)
            if (!is_usable(mesh->vertices[corners[corner]].position))
                corners[0] = corners[1] = corners[2] = corners[corner];
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (!is_usable(mesh->vertices[i].position)) mesh->vertices[i] = stand_in;
}

static photic_status store_triangles(Mesh *mesh, const photic_mesh_data *data, photic_error *error) {
    mesh->slot_count = 1;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Triangle *triangle = &mesh->triangles[i];
        for (size_t corner = 0; corner < 3; corner++) {
            size_t index = data->indices ? data->indices[3 * i + corner] : 3 * i + corner;
            if (index >= mesh->vertex_count)
                return fail(error, PHOTIC_INVALID, "triangle %zu names vertex %zu, but there are only %u", i, index,
                            mesh->vertex_count);
            triangle->corners[corner] = (uint32_t)index;
        }
        triangle->slot = data->material_slots ? data->material_slots[i] : 0;
        if (triangle->slot >= MESH_MAX_COUNT)
            return fail(error, PHOTIC_INVALID, "triangle %zu has material slot %u", i, triangle->slot);
        if (triangle->slot >= mesh->slot_count) mesh->slot_count = triangle->slot + 1;
    }
    return PHOTIC_OK;
}

/* Values that are not finite become 0. */
static void *copy_attribute(Memory *memory, const float *values, size_t count, float least, bool *complete) {
    if (!values) return NULL;
    float *copy = allocate(memory, float, count);
    if (!copy) *complete = false;
    for (size_t i = 0; copy && i < count; i++) copy[i] = values[i] >= least && values[i] <= PHOTIC_FAR ? values[i] : 0;
    return copy;
}

photic_status mesh_from_data(Memory *memory, const photic_mesh_data *data, Mesh *mesh, photic_error *error) {
    size_t count = data->vertex_count;
    if (count > MESH_MAX_COUNT || data->triangle_count > MESH_MAX_COUNT)
        return fail(error, PHOTIC_INVALID, "a mesh may have at most %d vertices and as many triangles", MESH_MAX_COUNT);
    if (count && !data->positions) return fail(error, PHOTIC_INVALID, "the mesh's positions are NULL");

    *mesh = (Mesh){.vertex_count = data->vertex_count, .triangle_count = data->triangle_count};
    mesh->vertices = allocate(memory, Vertex, count);
    mesh->triangles = allocate(memory, Triangle, data->triangle_count);
    bool complete = mesh->vertices && mesh->triangles;
    for (int set = 0; set < 2; set++)
        mesh->uvs[set] = copy_attribute(memory, data->uvs[set], 2 * count, -PHOTIC_FAR, &complete);
    mesh->tangents = copy_attribute(memory, data->tangents, 4 * count, -PHOTIC_FAR, &complete);
    mesh->colors = copy_attribute(memory, data->colors, 4 * count, 0, &complete);
    photic_status status = complete ? store_triangles(mesh, data, error) : out_of_memory(error);
    if (status != PHOTIC_OK) {
        mesh_free(mesh);
        return status;
    }
    for (size_t i = 0; !data->normals && i < count; i++) mesh->vertices[i].normal = FLAT_NORMAL;
    store_vertices(mesh, data->positions, data->normals);
    leave_out_unusable(mesh);
    mesh_update_bounds(mesh);
    return PHOTIC_OK;
}

photic_status mesh_move_vertices(Mesh *mesh, const float *positions, const float *normals, photic_error *error) {
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (!is_usable(positions + 3 * i))
            return fail(error, PHOTIC_INVALID, "vertex %zu is not finite, or further out than %g", i, PHOTIC_FAR);
    store_vertices(mesh, positions, normals);
    mesh_update_bounds(mesh);
    return PHOTIC_OK;
}

void mesh_update_bounds(Mesh *mesh) {
    Box bounds = box_empty();
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            bounds = box_with(bounds, vector_of_floats(mesh->vertices[mesh->triangles[i].corners[corner]].position));
    mesh->bounds = bounds;
}

void mesh_free(Mesh *mesh) {
    void *arrays[] = {mesh->vertices, mesh->triangles, mesh->uvs[0], mesh->uvs[1], mesh->tangents, mesh->colors};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) memory_free(arrays[i]);
    *mesh = (Mesh){0};
}
