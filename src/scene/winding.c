#include "scene/winding.h"

#include <string.h>

#include "scene/weld.h"

/* ---- A quick test, since most meshes are sound and welding is slow ---- */

enum { ALWAYS_EXAMINED = 64 }; /* triangles; so few may have no inner vertex */

/* Around a vertex that triangles surround, each neighbour is met twice, so `parity` is 0. If they agree, it is met once
 * coming and once going, so `balance` is 0 too. */
typedef struct Fan {
    uint32_t place, parity, balance;
} Fan;

/* Joins the fans that seams have split, by the hash of their place. True if memory runs out. */
static bool joined_fans_disagree(Memory *memory, const Fan *fans, size_t count, size_t split_count) {
    size_t size = 2 * split_count + 1;
    Fan *joined = allocate(memory, Fan, size);
    bool disagree = !joined;
    for (size_t i = 0; joined && i < count; i++) {
        if (!fans[i].parity) continue;
        Fan *fan = &joined[fans[i].place * (uint64_t)size >> 32];
        fan->parity ^= fans[i].parity;
        fan->balance += fans[i].balance;
    }
    for (size_t i = 0; joined && i < size; i++) disagree |= !joined[i].parity && joined[i].balance;
    memory_free(joined);
    return disagree;
}

static bool may_disagree(Memory *memory, const Mesh *mesh) {
    Fan *fans = mesh->triangle_count > ALWAYS_EXAMINED ? allocate(memory, Fan, mesh->vertex_count) : NULL;
    if (!fans) return true;
    for (size_t i = 0; i < mesh->vertex_count; i++) fans[i].place = hash_of_place(mesh->vertices[i].position);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        Fan *a = &fans[corners[0]], *b = &fans[corners[1]], *c = &fans[corners[2]];
        uint32_t at_a = a->place, at_b = b->place, at_c = c->place;
        a->parity ^= at_b ^ at_c, a->balance += at_b - at_c;
        b->parity ^= at_c ^ at_a, b->balance += at_c - at_a;
        c->parity ^= at_a ^ at_b, c->balance += at_a - at_b;
    }
    bool disagree = false;
    size_t split_count = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        disagree |= !fans[i].parity && fans[i].balance;
        split_count += fans[i].parity != 0;
    }
    disagree = disagree || joined_fans_disagree(memory, fans, mesh->vertex_count, split_count);
    memory_free(fans);
    return disagree;
}

/* ---- Finding neighbours ---- */

/* A side is three times its triangle, plus the corner at which it starts. */
typedef struct Survey {
    Mesh *mesh;
    const uint8_t *roles;
    uint32_t *places; /* of each vertex */
    uint32_t *twins;  /* of each side: the only other one on its edge, or NONE */
    uint32_t *order;  /* the triangles, one connected surface after another */
    uint8_t *states;
} Survey;

enum { SEEN = 1, TURNS = 2 };

static uint32_t place_at(const Survey *survey, uint32_t side, uint32_t step) {
    return survey->places[survey->mesh->triangles[side / 3].corners[(side + step) % 3]];
}

static uint64_t edge_of(const Survey *survey, uint32_t side) {
    uint64_t from = place_at(survey, side, 0), to = place_at(survey, side, 1);
    return from < to ? from << 32 | to : to << 32 | from;
}

static bool takes_part(const Survey *survey, uint32_t triangle) {
    uint32_t a = place_at(survey, 3 * triangle, 0), b = place_at(survey, 3 * triangle, 1),
             c = place_at(survey, 3 * triangle, 2);
    return survey->roles[survey->mesh->triangles[triangle].slot] != WINDING_FREE && a != b && b != c && c != a;
}

/* The table holds the first side on each edge of each slot. A third side parts the first two for good. */
static void add_side(const Survey *survey, uint32_t *table, size_t size, uint32_t side) {
    const Triangle *triangles = survey->mesh->triangles;
    uint64_t edge = edge_of(survey, side);
    uint32_t slot = triangles[side / 3].slot, *twins = survey->twins;
    size_t at = hash_with(slot, edge) % size;
    while (table[at] != NONE && (triangles[table[at] / 3].slot != slot || edge_of(survey, table[at]) != edge))
        at = at + 1 < size ? at + 1 : 0;
    uint32_t first = table[at];
    if (first == NONE)
        table[at] = side;
    else if (twins[first] == NONE)
        twins[first] = side, twins[side] = first;
    else
        twins[twins[first]] = NONE, twins[first] = first;
}

static bool find_twins(Memory *memory, const Survey *survey) {
    uint32_t side_count = 3 * survey->mesh->triangle_count;
    size_t size = (size_t)side_count + side_count / 4 + 1;
    uint32_t *table = allocate(memory, uint32_t, size);
    if (!table) return false;
    memset(table, 0xff, size * sizeof *table);
    memset(survey->twins, 0xff, side_count * sizeof *survey->twins);
    for (uint32_t side = 0; side < side_count; side++)
        if (takes_part(survey, side / 3)) add_side(survey, table, size, side);
    for (uint32_t side = 0; side < side_count; side++)
        if (survey->twins[side] == side) survey->twins[side] = NONE;
    memory_free(table);
    return true;
}

/* ---- Turning ---- */

typedef struct Patch {
    uint32_t count;
    double areas[2], volume; /* of those that stay and that turn; and times 6, as if they had turned */
    bool is_open, is_mixed, is_twisted;
} Patch;

static bool is_doubled(const Survey *survey, Vector normal, uint32_t other) {
    return vector_dot(vector_unit(normal),
                      vector_unit(triangle_normal(survey->mesh, &survey->mesh->triangles[other]))) > 0.9999;
}

/* Lists what is connected to `seed`, and marks the triangles that disagree with it. */
static Patch spread(const Survey *survey, uint32_t seed, uint32_t *list) {
    const Mesh *mesh = survey->mesh;
    Vector origin = mesh_corner(mesh, &mesh->triangles[seed], 0);
    Patch patch = {.count = 1};
    list[0] = seed;
    survey->states[seed] = SEEN;
    for (uint32_t i = 0; i < patch.count; i++) {
        const Triangle *triangle = &mesh->triangles[list[i]];
        uint8_t state = survey->states[list[i]];
        Vector normal = triangle_normal(mesh, triangle);
        patch.areas[state != SEEN] += vector_length(normal);
        patch.volume +=
            (state == SEEN ? 1 : -1) * vector_dot(normal, vector_sub(mesh_corner(mesh, triangle, 0), origin));
        for (uint32_t side = 3 * list[i]; side < 3 * list[i] + 3; side++) {
            uint32_t twin = survey->twins[side];
            bool clashes = twin != NONE && place_at(survey, side, 0) == place_at(survey, twin, 0);
            if (twin == NONE || (clashes && is_doubled(survey, normal, twin / 3))) {
                patch.is_open = true;
                continue;
            }
            uint8_t wanted = clashes ? state ^ TURNS : state, *other = &survey->states[twin / 3];
            if (!*other) *other = wanted, list[patch.count++] = twin / 3;
            patch.is_mixed |= clashes;
            patch.is_twisted |= *other != wanted;
        }
    }
    return patch;
}

/* Marks the triangles to turn, and gives the volume of solid that the surface then encloses, times 6. */
static double settle(const Survey *survey, const Patch *patch, const uint32_t *list, bool *has_open_solid) {
    uint8_t role = survey->roles[survey->mesh->triangles[*list].slot];
    bool has_inside = !patch->is_open && !patch->is_twisted && role >= WINDING_EMITS;
    bool inverts = patch->is_mixed && (has_inside ? patch->volume < 0 : patch->areas[1] > patch->areas[0]);
    for (uint32_t i = 0; i < patch->count; i++)
        survey->states[list[i]] = patch->is_twisted ? SEEN : survey->states[list[i]] ^ (inverts ? TURNS : 0);
    if (role != WINDING_SOLID) return 0;
    *has_open_solid |= !has_inside;
    return inverts ? -patch->volume : patch->volume;
}

static size_t turn_triangles(const Survey *survey, bool is_outermost) {
    Mesh *mesh = survey->mesh;
    double volume = 0;
    bool has_open_solid = false;
    for (uint32_t seed = 0; seed < mesh->triangle_count; seed++) {
        if (survey->states[seed] || !takes_part(survey, seed)) continue;
        Patch patch = spread(survey, seed, survey->order);
        volume += settle(survey, &patch, survey->order, &has_open_solid);
    }
    bool is_inside_out = is_outermost && !has_open_solid && volume < 0;
    size_t turned = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Triangle *triangle = &mesh->triangles[i];
        bool inverts = is_inside_out && survey->states[i] && survey->roles[triangle->slot] == WINDING_SOLID;
        if (inverts == ((survey->states[i] & TURNS) != 0)) continue;
        *triangle = (Triangle){{triangle->corners[0], triangle->corners[2], triangle->corners[1]}, triangle->slot};
        turned++;
    }
    return turned;
}

/* Six times what the solid slots enclose, if they are closed. */
static double solid_volume(const Mesh *mesh, const uint8_t *roles) {
    Vector centre = box_centre(mesh->bounds);
    double volume = 0;
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++)
        if (roles[triangle->slot] == WINDING_SOLID)
            volume += vector_dot(triangle_normal(mesh, triangle), vector_sub(mesh_corner(mesh, triangle, 0), centre));
    return volume;
}

photic_status mesh_mend_winding(Memory *memory, Mesh *mesh, const uint8_t *roles, bool is_outermost, size_t *turned,
                                photic_error *error) {
    if (!mesh->triangle_count || !(may_disagree(memory, mesh) || (is_outermost && solid_volume(mesh, roles) < 0)))
        return PHOTIC_OK;
    Survey survey = {mesh,
                     roles,
                     mesh_weld(memory, mesh, NULL),
                     allocate(memory, uint32_t, 3 * (size_t)mesh->triangle_count),
                     allocate(memory, uint32_t, mesh->triangle_count),
                     allocate(memory, uint8_t, mesh->triangle_count)};
    bool is_ready = survey.places && survey.twins && survey.order && survey.states && find_twins(memory, &survey);
    if (is_ready) *turned += turn_triangles(&survey, is_outermost);
    memory_free(survey.places);
    memory_free(survey.twins);
    memory_free(survey.order);
    memory_free(survey.states);
    return is_ready ? PHOTIC_OK : out_of_memory(error);
}
