#include "scene/derived_mesh.h"
#include "scene/section/parts.h"

Corner clipper_corner(const Clipper *clipper, uint32_t index) {
    const Mesh *mesh = clipper->source;
    if (index >= mesh->vertex_count) return clipper->corners.items[index - mesh->vertex_count];
    Corner corner = {.vertex = mesh->vertices[index]};
    size_t u = 2 * (size_t)index, v = u + 1;
    if (mesh->uvs[0]) corner.uvs = (Quad){mesh->uvs[0][u], mesh->uvs[0][v], 0, 0};
    if (mesh->uvs[1]) corner.uvs = (Quad){corner.uvs.x, corner.uvs.y, mesh->uvs[1][u], mesh->uvs[1][v]};
    if (mesh->tangents) corner.tangent = mesh->tangents[index];
    if (mesh->colors) corner.color = mesh->colors[index];
    if (mesh->drifts) corner.drift = mesh->drifts[index];
    return corner;
}

static void store_corner(Mesh *mesh, size_t index, const Corner *corner) {
    const float uvs[2][2] = {{corner->uvs.x, corner->uvs.y}, {corner->uvs.z, corner->uvs.w}};
    mesh->vertices[index] = corner->vertex;
    for (int set = 0; set < 2; set++)
        for (size_t i = 0; i < 2 && mesh->uvs[set]; i++) mesh->uvs[set][2 * index + i] = uvs[set][i];
    if (mesh->tangents) mesh->tangents[index] = corner->tangent;
    if (mesh->colors) mesh->colors[index] = corner->color;
    if (mesh->drifts) mesh->drifts[index] = corner->drift;
}

bool clipper_add_corner(Clipper *clipper, Corner corner, uint32_t *index) {
    size_t count = clipper->source->vertex_count + clipper->corners.count;
    Corner *added = count < NONE ? array_push(clipper->memory, &clipper->corners) : NULL;
    if (added) *added = corner;
    *index = (uint32_t)count;
    return added;
}

static Quad quad_between(Quad a, Quad b, float t) {
    return (Quad){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t, a.w + (b.w - a.w) * t};
}

static Corner corner_between(Corner a, Corner b, double share) {
    Corner corner = {.vertex.normal = FLAT_NORMAL,
                     .uvs = quad_between(a.uvs, b.uvs, (float)share),
                     .tangent = quad_between(a.tangent, b.tangent, (float)share),
                     .color = quad_between(a.color, b.color, (float)share),
                     .drift = quad_between(a.drift, b.drift, (float)share)};
    vector_store(corner.vertex.position,
                 point_between(vector_of_floats(a.vertex.position), vector_of_floats(b.vertex.position), share));
    if (a.vertex.normal == FLAT_NORMAL || b.vertex.normal == FLAT_NORMAL) return corner;
    float normal[3];
    vector_store(normal, point_between(vector_unit(normal_unpack(a.vertex.normal)),
                                       vector_unit(normal_unpack(b.vertex.normal)), share));
    corner.vertex.normal = normal_pack(normal);
    return corner;
}

static int find_heights(const Clipper *clipper, const Triangle *triangle, const Plane *plane, double heights[3]) {
    const Mesh *mesh = clipper->source;
    int removed = 0;
    for (int i = 0; i < 3; i++) {
        uint32_t index = triangle->corners[i];
        const Vertex *vertex = index < mesh->vertex_count ? &mesh->vertices[index]
                                                          : &clipper->corners.items[index - mesh->vertex_count].vertex;
        heights[i] = height_over(plane, vector_of_floats(vertex->position));
        removed += heights[i] > 0;
    }
    return removed;
}

/* Clips by the planes from `plane` on. */
static bool clip_triangle(Clipper *clipper, Triangle triangle, const Plane *plane, const Plane *spared) {
    const Plane *end = clipper->planes + clipper->plane_count;
    double heights[3] = {0};
    while (plane < end && (plane == spared || !find_heights(clipper, &triangle, plane, heights))) plane++;
    if (plane == end) {
        Triangle *added = array_push(clipper->memory, &clipper->triangles);
        if (added) *added = triangle;
        return added;
    }
    uint32_t polygon[4];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, kept = heights[i] > 0 ? next : i, removed = i + next - kept;
        if (!(heights[i] > 0)) polygon[count++] = triangle.corners[i];
        if ((heights[i] > 0) == (heights[next] > 0)) continue;
        Corner corner = corner_between(clipper_corner(clipper, triangle.corners[kept]),
                                       clipper_corner(clipper, triangle.corners[removed]),
                                       crossing_share(heights[kept], heights[removed]));
        if (!clipper_add_corner(clipper, corner, &polygon[count++])) return false;
    }
    for (int i = 2; i < count; i++)
        if (!clip_triangle(clipper, (Triangle){{polygon[0], polygon[i - 1], polygon[i]}, triangle.slot}, plane + 1,
                           spared))
            return false;
    return true;
}

bool clipper_add_triangle(Clipper *clipper, Triangle triangle, const Plane *spared) {
    return clip_triangle(clipper, triangle, clipper->planes, spared);
}

photic_status clipper_finish(const Clipper *clipper, Mesh *mesh, photic_error *error) {
    size_t corner_count = clipper->source->vertex_count + clipper->corners.count, used = 0;
    uint32_t *numbers = allocate(clipper->memory, uint32_t, corner_count); /* from 1, of the corners that remain */
    if (!numbers) return out_of_memory(error);
    for (size_t i = 0; i < clipper->triangles.count; i++)
        for (int k = 0; k < 3; k++) numbers[clipper->triangles.items[i].corners[k]] = 1;
    for (size_t i = 0; i < corner_count; i++)
        if (numbers[i]) numbers[i] = (uint32_t)++used;

    *mesh = (Mesh){.vertex_count = (uint32_t)used, .triangle_count = (uint32_t)clipper->triangles.count};
    photic_status status = mesh_check_counts(used, clipper->triangles.count, error);
    if (status == PHOTIC_OK) status = mesh_allocate_like(clipper->memory, clipper->source, mesh, error);
    for (uint32_t i = 0; status == PHOTIC_OK && i < corner_count; i++) {
        Corner corner = clipper_corner(clipper, i);
        if (numbers[i]) store_corner(mesh, numbers[i] - 1, &corner);
    }
    for (size_t i = 0; status == PHOTIC_OK && i < clipper->triangles.count; i++) {
        Triangle *triangle = &mesh->triangles[i];
        *triangle = clipper->triangles.items[i];
        for (int k = 0; k < 3; k++) triangle->corners[k] = numbers[triangle->corners[k]] - 1;
        if (triangle->slot >= mesh->slot_count) mesh->slot_count = triangle->slot + 1;
    }
    memory_free(numbers);
    if (status == PHOTIC_OK) mesh_update_bounds(mesh);
    return status;
}
