#include "scene/displace.h"

#include <string.h>

#include "scene/tessellate.h"
#include "scene/weld.h"

static const double SMOOTH_COSINE = 0.985; /* normals that differ by more than 10° meet in a hard edge */

/* What is known of a vertex. Those at one place fall into sheets, which hard edges divide; each has a leader. */
typedef struct Point {
    uint32_t leader, next_leader;
    uint32_t slot;
    uint32_t members; /* this and the rest are sums that a leader keeps */
    float height;
    float before[3], after[3]; /* the normals of its triangles */
} Point;

typedef struct Work {
    Mesh *mesh;
    const HeightMap *maps;
    const uint32_t *places;
    uint32_t place_count;
    uint32_t *first_leaders; /* for each place */
    Point *points;
} Work;

static Vector normal_of(const Work *work, uint32_t vertex) {
    return normal_unpack(work->mesh->vertices[vertex].normal);
}

static uint32_t find_leader(const Work *work, uint32_t vertex) {
    uint32_t *link = &work->first_leaders[work->places[vertex]];
    for (; *link != NONE; link = &work->points[*link].next_leader) {
        bool is_same = work->mesh->vertices[*link].normal == work->mesh->vertices[vertex].normal;
        if (is_same || vector_dot(normal_of(work, *link), normal_of(work, vertex)) > SMOOTH_COSINE) return *link;
    }
    work->points[vertex].next_leader = NONE;
    return *link = vertex;
}

/* A height of NaN pins the place. */
static void gather_heights(const Work *work) {
    const Mesh *mesh = work->mesh;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            work->points[mesh->triangles[i].corners[corner]].slot = mesh->triangles[i].slot;
    memset(work->first_leaders, 0xff, work->place_count * sizeof *work->first_leaders);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        Point *point = &work->points[vertex];
        const HeightMap *map = &work->maps[point->slot];
        point->leader = find_leader(work, vertex);
        work->points[point->leader].members++;
        work->points[point->leader].height += map->image ? (float)height_map_at(map, mesh, vertex) : NAN;
    }
}

static void move_place(const Work *work, uint32_t first) {
    Vector normals = {0, 0, 0};
    double sheets = 0, heights = 0;
    for (uint32_t leader = first; leader != NONE; leader = work->points[leader].next_leader) {
        if (work->mesh->vertices[leader].normal == FLAT_NORMAL) continue; /* of a triangle with no area */
        normals = vector_add(normals, normal_of(work, leader));
        heights += work->points[leader].height / (float)work->points[leader].members;
        sheets++;
    }
    double height = heights / sheets;
    if (isnan(height)) return;
    Vector move =
        vector_scale(mitre(vector_scale(normals, 1 / sheets)), lesser(greater(height, -PHOTIC_FAR), PHOTIC_FAR));
    float *position = work->mesh->vertices[first].position;
    vector_store(position, vector_add(vector_of_floats(position), move));
}

static void sum_normals(const Work *work, bool after) {
    const Mesh *mesh = work->mesh;
    double size = box_reach(mesh->bounds), scale = size > 0 ? 1 / (size * size) : 1; /* keeps the sums within a float */
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++) {
        Vector normal = vector_scale(triangle_normal(mesh, triangle), scale);
        for (int corner = 0; corner < 3; corner++) {
            Point *leader = &work->points[work->points[triangle->corners[corner]].leader];
            float *sum = after ? leader->after : leader->before;
            vector_store(sum, vector_add(vector_of_floats(sum), normal));
        }
    }
}

/* The given normal turns as the triangles did. Taking theirs instead would show the facets of a coarse original. */
static void turn_normal(const Work *work, uint32_t vertex) {
    const Point *leader = &work->points[work->points[vertex].leader];
    Vector normal = normal_of(work, vertex), before = vector_unit(vector_of_floats(leader->before));
    Vector turn = vector_sub(vector_unit(vector_of_floats(leader->after)), before);
    float turned[3];
    vector_store(turned, vector_add(normal, vector_scale(turn, vector_dot(normal, before) < 0 ? -1 : 1)));
    work->mesh->vertices[vertex].normal = normal_pack(turned);
}

static void displace(const Work *work) {
    Mesh *mesh = work->mesh;
    gather_heights(work);
    sum_normals(work, false);
    for (size_t place = 0; place < work->place_count; place++)
        if (work->first_leaders[place] != NONE) move_place(work, work->first_leaders[place]);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        memmove(mesh->vertices[vertex].position, mesh->vertices[work->first_leaders[work->places[vertex]]].position,
                sizeof(float[3]));
    sum_normals(work, true);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        if (work->maps[work->points[vertex].slot].image) turn_normal(work, vertex);
}

photic_status mesh_displace(Memory *memory, DerivedMesh *derived, const HeightMap *maps, uint32_t most_triangles,
                            photic_error *error) {
    Tessellation fine;
    TRY(mesh_tessellate(memory, &derived->mesh, maps, most_triangles, &fine, error));
    Work work = {&fine.mesh,
                 maps,
                 fine.places,
                 fine.place_count,
                 allocate(memory, uint32_t, fine.place_count),
                 allocate(memory, Point, fine.mesh.vertex_count)};
    bool ready = work.first_leaders && work.points;
    if (ready) {
        displace(&work);
        derived_mesh_take(derived, &fine.mesh);
        mesh_update_bounds(&derived->mesh);
    } else {
        mesh_free(&fine.mesh);
    }
    memory_free(work.first_leaders);
    memory_free(work.points);
    memory_free(fine.places);
    return ready ? PHOTIC_OK : out_of_memory(error);
}
