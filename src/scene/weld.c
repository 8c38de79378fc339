#include "scene/weld.h"

#include <string.h>

static const double TOLERANCE = 4e-7; /* of the mesh's reach: a few steps of a float */
static const double CELL_SIZE = 32;   /* in tolerances */

/* Open addressing, by the hash of a vertex's cell and label. */
typedef struct Table {
    const Mesh *mesh;
    const uint32_t *labels;
    uint32_t *entries;
    size_t mask;
    double tolerance;
} Table;

static bool matches(const Table *table, uint32_t a, uint32_t b) {
    const float *first = table->mesh->vertices[a].position, *second = table->mesh->vertices[b].position;
    for (int axis = 0; axis < 3; axis++)
        if (fabsf(first[axis] - second[axis]) > table->tolerance) return false;
    return !table->labels || table->labels[a] == table->labels[b];
}

/* The entry that holds the vertex's twin, or else the free one where the search ends. */
static uint32_t *probe(const Table *table, const int64_t cell[3], uint32_t vertex) {
    uint64_t hash = table->labels ? table->labels[vertex] : 0;
    for (int axis = 0; axis < 3; axis++) hash = hash_with(hash + 1, (uint64_t)cell[axis]);
    while (table->entries[hash & table->mask] != NONE && !matches(table, table->entries[hash & table->mask], vertex))
        hash++;
    return &table->entries[hash & table->mask];
}

static uint32_t find_or_add(const Table *table, uint32_t vertex) {
    int64_t home[3], sides[3];
    int near_walls = 0;
    for (int axis = 0; axis < 3; axis++) {
        double at = table->mesh->vertices[vertex].position[axis] / (CELL_SIZE * table->tolerance);
        if (fabs(at) > 1e15) return vertex; /* far outside the bounds, so no triangle uses it */
        home[axis] = (int64_t)(at + copysign(0.5, at));
        sides[axis] = at > (double)home[axis] ? 1 : -1;
        if (fabs(at - (double)home[axis]) >= 0.5 - 1 / CELL_SIZE) near_walls |= 1 << axis;
    }
    uint32_t *entry = probe(table, home, vertex);
    for (int walls = near_walls; walls && *entry == NONE; walls = (walls - 1) & near_walls) {
        int64_t cell[3];
        for (int axis = 0; axis < 3; axis++) cell[axis] = home[axis] + (walls >> axis & 1) * sides[axis];
        uint32_t twin = *probe(table, cell, vertex);
        if (twin != NONE) return twin;
    }
    if (*entry == NONE) *entry = vertex;
    return *entry;
}

uint32_t *mesh_weld(Memory *memory, const Mesh *mesh, const uint32_t *labels) {
    size_t size = 2;
    while (size < 2 * (size_t)mesh->vertex_count) size *= 2;
    Table table = {mesh, labels, allocate(memory, uint32_t, size), size - 1,
                   greater(1e-40, TOLERANCE * box_reach(mesh->bounds))};
    uint32_t *firsts = table.entries ? allocate(memory, uint32_t, mesh->vertex_count) : NULL;
    if (firsts) memset(table.entries, 0xff, size * sizeof *table.entries);
    for (uint32_t vertex = 0; firsts && vertex < mesh->vertex_count; vertex++)
        firsts[vertex] = find_or_add(&table, vertex);
    memory_free(table.entries);
    return firsts;
}
