#include "scene/tangents.h"

#include <string.h>

#include "scene/weld.h"

enum { RIGHT_HANDED, LEFT_HANDED, COLLAPSED };

typedef struct Work {
    const Mesh *mesh;
    const float *uvs;
    uint32_t *firsts;    /* vertices with the same position, normal and coordinates share a tangent */
    float (*sums)[2][3]; /* for each first vertex and each hand */
    uint8_t *hands;      /* of each triangle */
    uint8_t *uses;       /* for each vertex, a bit for each hand */
} Work;

enum { BOTH_HANDS = 1 << RIGHT_HANDED | 1 << LEFT_HANDED };

static bool needs_tangent(const Mesh *mesh, uint32_t vertex) {
    const Quad *given = mesh->tangents ? &mesh->tangents[vertex] : NULL;
    return mesh->vertices[vertex].normal != FLAT_NORMAL && !(given && (given->x || given->y || given->z));
}

static uint32_t *weld_alike(Memory *memory, const Mesh *mesh, const float *uvs) {
    uint32_t *labels = allocate(memory, uint32_t, mesh->vertex_count);
    if (!labels) return NULL;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float uv[2] = {uvs[2 * i] + 0.0f, uvs[2 * i + 1] + 0.0f}; /* makes -0 and 0 alike */
        uint64_t bits = 0;
        memcpy(&bits, uv, sizeof bits);
        labels[i] = (uint32_t)hash_with(hash_with(1, bits), mesh->vertices[i].normal);
    }
    uint32_t *firsts = mesh_weld(memory, mesh, labels);
    memory_free(labels);
    return firsts;
}

static Vector flattened(Vector v, Vector normal) { return vector_sub(v, vector_scale(normal, vector_dot(v, normal))); }

static uint8_t add_triangle(const Work *work, const Triangle *triangle) {
    Vector edges[3], normals[3], mean_normal = {0, 0, 0};
    double du[3], dv[3];
    for (int i = 0; i < 3; i++) {
        size_t from = triangle->corners[i], to = triangle->corners[(i + 1) % 3];
        edges[i] = vector_sub(mesh_corner(work->mesh, triangle, (i + 1) % 3), mesh_corner(work->mesh, triangle, i));
        du[i] = (double)work->uvs[2 * to] - work->uvs[2 * from];
        dv[i] = (double)work->uvs[2 * to + 1] - work->uvs[2 * from + 1];
        normals[i] = normal_unpack(work->mesh->vertices[from].normal);
        mean_normal = vector_add(mean_normal, normals[i]);
    }
    double area = du[0] * dv[1] - du[1] * dv[0], facing = vector_dot(vector_cross(edges[0], edges[1]), mean_normal);
    if (area == 0 || facing == 0) return COLLAPSED;
    Vector along_u =
        vector_scale(vector_sub(vector_scale(edges[0], dv[1]), vector_scale(edges[1], dv[0])), area > 0 ? 1 : -1);
    uint8_t hand = (area > 0) == (facing > 0) ? LEFT_HANDED : RIGHT_HANDED;
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = triangle->corners[i];
        if (!needs_tangent(work->mesh, vertex)) continue;
        double angle = M_PI - angle_between(flattened(edges[(i + 2) % 3], normals[i]), flattened(edges[i], normals[i]));
        float *sum = work->sums[work->firsts[vertex]][hand];
        vector_store(
            sum, vector_add(vector_of_floats(sum), vector_scale(vector_unit(flattened(along_u, normals[i])), angle)));
        work->uses[vertex] |= (uint8_t)(1 << hand);
    }
    return hand;
}

static Quad tangent_of(const Work *work, uint32_t vertex, int hand) {
    Vector tangent = vector_unit(vector_of_floats(work->sums[work->firsts[vertex]][hand]));
    return (Quad){(float)tangent.x, (float)tangent.y, (float)tangent.z, hand == LEFT_HANDED ? -1 : 1};
}

static void copy_vertex(const Mesh *source, size_t from, Mesh *mesh, size_t to) {
    mesh->vertices[to] = source->vertices[from];
    for (int set = 0; set < 2; set++)
        if (mesh->uvs[set]) memcpy(mesh->uvs[set] + 2 * to, source->uvs[set] + 2 * from, 2 * sizeof(float));
    if (mesh->colors) mesh->colors[to] = source->colors[from];
    if (mesh->drifts) mesh->drifts[to] = source->drifts[from];
}

/* Left-handed triangles get copies of the vertices that they share with right-handed ones. */
static void split_mirrored(const Work *work, Mesh *result) {
    const Mesh *mesh = work->mesh;
    uint32_t count = mesh->vertex_count;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        copy_vertex(mesh, vertex, result, vertex);
        if (work->uses[vertex] != BOTH_HANDS) continue;
        copy_vertex(mesh, vertex, result, count);
        result->tangents[count] = tangent_of(work, vertex, LEFT_HANDED);
        work->firsts[vertex] = count++; /* from here on it names the copy */
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        result->triangles[i] = mesh->triangles[i];
        for (uint32_t *corner = result->triangles[i].corners; corner < result->triangles[i].corners + 3; corner++)
            if (work->hands[i] == LEFT_HANDED && work->uses[*corner] == BOTH_HANDS) *corner = work->firsts[*corner];
    }
}

static photic_status make(Memory *memory, const Work *work, Mesh *result, photic_error *error) {
    const Mesh *mesh = work->mesh;
    for (size_t i = 0; i < mesh->triangle_count; i++) work->hands[i] = add_triangle(work, &mesh->triangles[i]);
    *result = (Mesh){.vertex_count = mesh->vertex_count, .triangle_count = mesh->triangle_count};
    for (size_t i = 0; i < mesh->vertex_count; i++) result->vertex_count += work->uses[i] == BOTH_HANDS;
    bool splits = result->vertex_count > mesh->vertex_count;
    if (splits) TRY(mesh_allocate_like(memory, mesh, result, error));
    if (!result->tangents) result->tangents = allocate(memory, Quad, result->vertex_count);
    if (!result->tangents) {
        mesh_free(result);
        return out_of_memory(error);
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        if (work->uses[vertex])
            result->tangents[vertex] =
                tangent_of(work, vertex, work->uses[vertex] & 1 << RIGHT_HANDED ? RIGHT_HANDED : LEFT_HANDED);
        else if (mesh->tangents)
            result->tangents[vertex] = mesh->tangents[vertex];
    if (splits) split_mirrored(work, result);
    return PHOTIC_OK;
}

photic_status mesh_make_tangents(Memory *memory, DerivedMesh *derived, int uv_set, photic_error *error) {
    const Mesh *mesh = &derived->mesh;
    uint32_t first_needy = 0;
    if (!mesh->uvs[uv_set]) return PHOTIC_OK;
    while (first_needy < mesh->vertex_count && !needs_tangent(mesh, first_needy)) first_needy++;
    if (first_needy == mesh->vertex_count) return PHOTIC_OK;

    Work work = {mesh,
                 mesh->uvs[uv_set],
                 weld_alike(memory, mesh, mesh->uvs[uv_set]),
                 memory_allocate(memory, mesh->vertex_count, sizeof *work.sums),
                 allocate(memory, uint8_t, mesh->triangle_count),
                 allocate(memory, uint8_t, mesh->vertex_count)};
    Mesh result;
    bool ready = work.firsts && work.sums && work.hands && work.uses;
    photic_status status = ready ? make(memory, &work, &result, error) : out_of_memory(error);
    if (status == PHOTIC_OK) derived_mesh_take(derived, &result);
    memory_free(work.firsts);
    memory_free(work.sums);
    memory_free(work.hands);
    memory_free(work.uses);
    return status;
}
