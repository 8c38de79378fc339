#include "scene/grow.h"

#include "scene/weld.h"

typedef struct Shell {
    uint64_t balance; /* 0 if each edge has a twin that runs the other way */
    bool grows;
} Shell;

/* Sorts the vertices into shells: one for each slot, and after those one for all the open slots. */
static void find_shells(const Mesh *mesh, const uint32_t *places, const bool *solid, Shell *shells, uint32_t *labels) {
    const Triangle *end = mesh->triangles + mesh->triangle_count;
    for (const Triangle *triangle = mesh->triangles; triangle < end; triangle++)
        for (int i = 0; i < 3; i++) {
            uint64_t from = places[triangle->corners[i]], to = places[triangle->corners[(i + 1) % 3]];
            shells[triangle->slot].balance += hash_with(1, from << 32 | to) - hash_with(1, to << 32 | from);
        }
    Shell *rest = &shells[mesh->slot_count];
    for (uint32_t slot = 0; slot < mesh->slot_count; slot++) {
        rest->balance += shells[slot].balance;
        (shells[slot].balance ? rest : &shells[slot])->grows |= solid[slot];
    }
    rest->grows &= rest->balance == 0;
    for (const Triangle *triangle = mesh->triangles; triangle < end; triangle++)
        for (int i = 0; i < 3; i++)
            labels[triangle->corners[i]] = shells[triangle->slot].balance ? mesh->slot_count : triangle->slot;
}

/* Sums normals, weighted by the corner's angle, in a space where the distance is 1 along every axis. */
static void sum_normals(const Mesh *mesh, const uint32_t *places, Vector distance, Quad *sums) {
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++) {
        Vector edges[3];
        bool is_collapsed = false;
        for (int i = 0; i < 3; i++) {
            Vector edge = vector_sub(mesh_corner(mesh, triangle, (i + 1) % 3), mesh_corner(mesh, triangle, i));
            edges[i] = (Vector){edge.x / distance.x, edge.y / distance.y, edge.z / distance.z};
            is_collapsed |= places[triangle->corners[i]] == places[triangle->corners[(i + 1) % 3]];
        }
        Vector normal = vector_unit(vector_cross(edges[0], edges[1]));
        for (int i = 0; i < 3 && !is_collapsed && vector_length(normal) > 0; i++) {
            double angle = M_PI - angle_between(edges[(i + 2) % 3], edges[i]);
            Quad *sum = &sums[places[triangle->corners[i]]];
            *sum = (Quad){sum->x + (float)(angle * normal.x), sum->y + (float)(angle * normal.y),
                          sum->z + (float)(angle * normal.z), sum->w + (float)angle};
        }
    }
}

static photic_status move_shells(Memory *memory, DerivedMesh *derived, const Shell *shells, const uint32_t *labels,
                                 Vector distance, photic_error *error) {
    const Mesh *mesh = &derived->mesh;
    uint32_t *places = mesh_weld(memory, mesh, labels);
    Quad *sums = allocate(memory, Quad, mesh->vertex_count);
    Vertex *vertices = places && sums ? memory_copy(memory, mesh->vertices, mesh->vertex_count, sizeof(Vertex)) : NULL;
    if (vertices) sum_normals(mesh, places, distance, sums);
    for (size_t i = 0; vertices && i < mesh->vertex_count; i++) {
        Quad sum = sums[places[i]];
        if (!shells[labels[i]].grows || sum.w <= 0) continue;
        Vector move = mitre(vector_scale((Vector){sum.x, sum.y, sum.z}, 1 / sum.w));
        move = (Vector){move.x * distance.x, move.y * distance.y, move.z * distance.z};
        vector_store(vertices[i].position, vector_add(vector_of_floats(mesh->vertices[places[i]].position), move));
    }
    memory_free(places);
    memory_free(sums);
    if (!vertices) return out_of_memory(error);
    derived_mesh_take(derived, &(Mesh){.vertices = vertices});
    mesh_update_bounds(&derived->mesh);
    return PHOTIC_OK;
}

photic_status mesh_grow(Memory *memory, DerivedMesh *derived, const bool *solid, Vector distance, photic_error *error) {
    const Mesh *mesh = &derived->mesh;
    uint32_t *places = mesh_weld(memory, mesh, NULL), *labels = allocate(memory, uint32_t, mesh->vertex_count);
    Shell *shells = allocate(memory, Shell, mesh->slot_count + 1);
    photic_status status = places && labels && shells ? PHOTIC_OK : out_of_memory(error);
    if (status == PHOTIC_OK) {
        find_shells(mesh, places, solid, shells, labels);
        bool any_grows = false;
        for (size_t i = 0; i <= mesh->slot_count; i++) any_grows |= shells[i].grows;
        if (any_grows) status = move_shells(memory, derived, shells, labels, distance, error);
    }
    memory_free(places);
    memory_free(labels);
    memory_free(shells);
    return status;
}
