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

/* Collapses the triangles of unusable vertices, and moves those onto a corner that stays, so the bounds do not grow. */
static size_t leave_out_unusable(Mesh *mesh) {
    size_t first = 0, left_out = 0;
    while (first < mesh->vertex_count && is_usable(mesh->vertices[first].position)) first++;
    if (first == mesh->vertex_count) return 0;
    Vertex stand_in = {{0, 0, 0}, FLAT_NORMAL};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *corners = mesh->triangles[i].corners;
        bool stays = true;
        for (int corner = 0; corner < 3; corner++) stays &= is_usable(mesh->vertices[corners[corner]].position);
        if (stays)
            stand_in = mesh->vertices[corners[0]];
        else
            corners[0] = corners[1] = corners[2] = (uint32_t)first;
        left_out += !stays;
    }
    for (size_t i = first; i < mesh->vertex_count; i++)
        if (!is_usable(mesh->vertices[i].position)) mesh->vertices[i] = stand_in;
    return left_out;
}

static photic_status store_triangles(Mesh *mesh, const photic_mesh_data *data, photic_error *error) {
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

photic_status mesh_check_counts(size_t vertex_count, size_t triangle_count, photic_error *error) {
    if (vertex_count <= MESH_MAX_COUNT && triangle_count <= MESH_MAX_COUNT) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "a mesh may have at most %d vertices and as many triangles", MESH_MAX_COUNT);
}

photic_status mesh_create(Memory *memory, const MeshLayout *layout, Mesh *mesh, photic_error *error) {
    size_t count = layout->vertex_count;
    TRY(mesh_check_counts(count, layout->triangle_count, error));
    *mesh = (Mesh){.vertex_count = (uint32_t)count,
                   .triangle_count = (uint32_t)layout->triangle_count,
                   .slot_count = 1,
                   .vertices = allocate(memory, Vertex, count),
                   .triangles = allocate(memory, Triangle, layout->triangle_count),
                   .uvs = {layout->uvs[0] ? allocate(memory, float, 2 * count) : NULL,
                           layout->uvs[1] ? allocate(memory, float, 2 * count) : NULL},
                   .tangents = layout->tangents ? allocate(memory, Quad, count) : NULL,
                   .colors = layout->colors ? allocate(memory, Quad, count) : NULL};
    if (mesh->vertices && mesh->triangles && !mesh->uvs[0] == !layout->uvs[0] && !mesh->uvs[1] == !layout->uvs[1] &&
        !mesh->tangents == !layout->tangents && !mesh->colors == !layout->colors)
        return PHOTIC_OK;
    mesh_free(mesh);
    return out_of_memory(error);
}

/* Values that are not finite become 0. */
static void mend_attribute(void *attribute, float least) {
    float *values = attribute;
    size_t count = memory_size(attribute) / sizeof *values;
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= least && values[i] <= (float)PHOTIC_FAR)) values[i] = 0;
}

size_t mesh_finish(Mesh *mesh) {
    for (int set = 0; set < 2; set++) mend_attribute(mesh->uvs[set], (float)-PHOTIC_FAR);
    mend_attribute(mesh->tangents, (float)-PHOTIC_FAR);
    mend_attribute(mesh->colors, 0);
    size_t left_out = leave_out_unusable(mesh);
    mesh_update_bounds(mesh);
    return left_out;
}

static void copy_attribute(void *attribute, const float *values) {
    if (values) memcpy(attribute, values, memory_size(attribute));
}

photic_status mesh_from_data(Memory *memory, const photic_mesh_data *data, Mesh *mesh, photic_error *error) {
    if (data->vertex_count && !data->positions) return fail(error, PHOTIC_INVALID, "the mesh's positions are NULL");
    MeshLayout layout = {
        data->vertex_count, data->triangle_count, {data->uvs[0], data->uvs[1]}, data->tangents, data->colors};
    TRY(mesh_create(memory, &layout, mesh, error));
    photic_status status = store_triangles(mesh, data, error);
    if (status != PHOTIC_OK) {
        mesh_free(mesh);
        return status;
    }
    for (int set = 0; set < 2; set++) copy_attribute(mesh->uvs[set], data->uvs[set]);
    copy_attribute(mesh->tangents, data->tangents);
    copy_attribute(mesh->colors, data->colors);
    for (size_t i = 0; !data->normals && i < mesh->vertex_count; i++) mesh->vertices[i].normal = FLAT_NORMAL;
    store_vertices(mesh, data->positions, data->normals);
    mesh_finish(mesh);
    return PHOTIC_OK;
}

photic_status mesh_move_vertices(Mesh *mesh, const float *positions, const float *normals, photic_error *error) {
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (!is_usable(positions + 3 * i))
            return fail(error, PHOTIC_INVALID, "vertex %zu is not finite, or further out than %g", i, PHOTIC_FAR);
    store_vertices(mesh, positions, normals);
    memory_free(mesh->drifts);
    mesh->drifts = NULL;
    mesh_update_bounds(mesh);
    return PHOTIC_OK;
}

photic_status mesh_set_drifts(Memory *memory, Mesh *mesh, const float *ends, size_t stride, photic_error *error) {
    if (!mesh->drifts) mesh->drifts = allocate(memory, Quad, mesh->vertex_count);
    if (!mesh->drifts) return out_of_memory(error);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *start = mesh->vertices[i].position,
                    *end = is_usable(ends + stride * i) ? ends + stride * i : start;
        mesh->drifts[i] = (Quad){end[0] - start[0], end[1] - start[1], end[2] - start[2], 0};
    }
    mesh_update_bounds(mesh);
    return PHOTIC_OK;
}

static inline void widen(float *low, float *high, float a, float b, float c) {
    float least = a < b ? a : b, most = a > b ? a : b;
    least = least < c ? least : c;
    most = most > c ? most : c;
    *low = *low < least ? *low : least;
    *high = *high > most ? *high : most;
}

void mesh_update_bounds(Mesh *mesh) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        const float *a = mesh->vertices[corners[0]].position, *b = mesh->vertices[corners[1]].position,
                    *c = mesh->vertices[corners[2]].position;
        /* Spelled out, so that all six stay in registers. */
        widen(&low[0], &high[0], a[0], b[0], c[0]);
        widen(&low[1], &high[1], a[1], b[1], c[1]);
        widen(&low[2], &high[2], a[2], b[2], c[2]);
    }
    mesh->bounds = (Box){vector_of_floats(low), vector_of_floats(high)};
    for (size_t i = 0; mesh->drifts && i < 3 * (size_t)mesh->triangle_count; i++) {
        uint32_t corner = mesh->triangles[i / 3].corners[i % 3];
        mesh->bounds = box_with(mesh->bounds, drifted(mesh->vertices[corner], mesh->drifts[corner]));
    }
}

void mesh_free(Mesh *mesh) {
    void *arrays[] = {mesh->vertices, mesh->triangles, mesh->uvs[0], mesh->uvs[1],
                      mesh->tangents, mesh->colors,    mesh->drifts};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) memory_free(arrays[i]);
    *mesh = (Mesh){0};
}
