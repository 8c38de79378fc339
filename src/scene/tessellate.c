/* Each edge gets a number of segments. A triangle is then cut into rows that run from its two more divided sides
 * towards the third, and neighbouring rows are zipped together. */
#include "scene/tessellate.h"

#include "scene/derived_mesh.h"
#include "scene/weld.h"

enum { CHEAP_TRIANGLES = 1 << 17 }; /* up to here a texel gets two segments, which meet its centre as well as its rim */

typedef struct Edge {
    uint32_t low, high; /* the places of its ends; equal in a free entry */
    float texels;
    uint32_t segments;
    uint32_t first_place; /* of the points between its ends, counted from `low` */
} Edge;

typedef struct Edges {
    const Mesh *mesh;
    uint32_t *welded;
    Edge *table;
    size_t size;          /* the entry past the table stands for every edge of no length */
    uint32_t (*sides)[3]; /* for each triangle, the entry of the edge that starts at each corner */
} Edges;

static uint32_t find_edge(const Edges *edges, uint32_t a, uint32_t b) {
    if (a == b) return (uint32_t)edges->size;
    uint32_t low = a < b ? a : b, high = a < b ? b : a;
    for (size_t at = hash_with(1, (uint64_t)low << 32 | high) % edges->size;; at = at + 1 < edges->size ? at + 1 : 0) {
        Edge *edge = &edges->table[at];
        if (edge->low == edge->high) *edge = (Edge){.low = low, .high = high};
        if (edge->low == low && edge->high == high) return (uint32_t)at;
    }
}

static void measure_edges(const Edges *edges, const HeightMap *maps) {
    for (size_t i = 0; i < edges->mesh->triangle_count; i++) {
        const Triangle *triangle = &edges->mesh->triangles[i];
        for (int side = 0; side < 3; side++) {
            uint32_t from = triangle->corners[side], to = triangle->corners[(side + 1) % 3];
            edges->sides[i][side] = find_edge(edges, edges->welded[from], edges->welded[to]);
            Edge *edge = &edges->table[edges->sides[i][side]];
            if (!maps[triangle->slot].image || edge->low == edge->high) continue;
            double texels = height_map_texels(&maps[triangle->slot], edges->mesh, from, to);
            edge->texels = (float)greater(edge->texels, lesser(texels, 1e9));
        }
    }
}

/* ---- Counting ---- */

typedef struct Plan {
    int apex;                         /* the corner opposite the least divided side */
    uint32_t left, base, right, rows; /* segments of the sides, going round from the apex */
} Plan;

static Plan plan_of(const Edges *edges, size_t triangle) {
    uint32_t segments[3];
    int base = 0;
    for (int side = 0; side < 3; side++) {
        segments[side] = edges->table[edges->sides[triangle][side]].segments;
        if (segments[side] < segments[base]) base = side;
    }
    uint32_t left = segments[(base + 2) % 3], right = segments[(base + 1) % 3];
    return (Plan){(base + 2) % 3, left, segments[base], right, left > right ? left : right};
}

/* How much of `total` the given row has reached, rounded up. */
static uint32_t share_at(const Plan *plan, uint32_t row, uint32_t total) {
    return (uint32_t)(((uint64_t)row * total + plan->rows - 1) / plan->rows);
}

static uint32_t common_divisor(uint32_t a, uint32_t b) {
    for (uint32_t rest = 0; b; a = b, b = rest) rest = a % b;
    return a;
}

/* Divides the edges at that many segments to a texel, and counts what comes of it. */
static double count_triangles(const Edges *edges, double density, double *vertices) {
    for (size_t i = 0; i <= edges->size; i++)
        edges->table[i].segments = (uint32_t)greater(1, ceil(edges->table[i].texels * density - 0.01));
    double triangles = *vertices = 0;
    for (size_t i = 0; i < edges->mesh->triangle_count; i++) {
        Plan plan = plan_of(edges, i);
        double rim = (double)plan.left + plan.base + plan.right;
        double inner = ((plan.base - 1.0) * (plan.rows - 1.0) - (common_divisor(plan.rows, plan.base) - 1.0)) / 2;
        *vertices += rim + inner;
        triangles += rim + 2 * inner - 2;
    }
    return triangles;
}

static photic_status choose_segments(const Edges *edges, uint32_t most, Mesh *counts, photic_error *error) {
    double vertices = 0, density = edges->mesh->triangle_count < most ? 1 : 0;
    if (density && count_triangles(edges, 2, &vertices) <= lesser(most, CHEAP_TRIANGLES)) density = 2;
    double triangles = count_triangles(edges, density, &vertices);
    while (density && triangles > most) {
        /* Only the added triangles shrink with the density. */
        double given = edges->mesh->triangle_count;
        density *= lesser(0.98, sqrt((most - given) / (triangles - given)));
        triangles = count_triangles(edges, density, &vertices);
    }
    if (vertices > MESH_MAX_COUNT) return fail(error, PHOTIC_INVALID, "the mesh is too large to be displaced");
    *counts = (Mesh){.vertex_count = (uint32_t)vertices, .triangle_count = (uint32_t)triangles};
    return PHOTIC_OK;
}

/* ---- Cutting ---- */

typedef struct Cutter {
    const Edges *edges;
    Tessellation *out;
    uint32_t vertex_count, triangle_count; /* so far */
    const Triangle *triangle;
    Vector normals[3];
} Cutter;

static void blend_floats(const Cutter *cutter, const void *source, void *target, size_t width, Vector weights) {
    if (!source) return;
    const float *values = source;
    const uint32_t *corners = cutter->triangle->corners;
    for (size_t i = 0; i < width; i++) {
        Vector three = {values[corners[0] * width + i], values[corners[1] * width + i], values[corners[2] * width + i]};
        ((float *)target)[cutter->vertex_count * width + i] = (float)vector_dot(three, weights);
    }
}

static void add_vertex(Cutter *cutter, Vector weights, uint32_t place) {
    const Mesh *source = cutter->edges->mesh;
    Mesh *mesh = &cutter->out->mesh;
    Vector position = {0, 0, 0}, normal = {0, 0, 0};
    for (int i = 0; i < 3; i++) {
        position =
            vector_add(position, vector_scale(mesh_corner(source, cutter->triangle, i), vector_axis(weights, i)));
        normal = vector_add(normal, vector_scale(cutter->normals[i], vector_axis(weights, i)));
    }
    float unpacked[3];
    vector_store(unpacked, normal);
    vector_store(mesh->vertices[cutter->vertex_count].position, position);
    mesh->vertices[cutter->vertex_count].normal = normal_pack(unpacked);
    for (int set = 0; set < 2; set++) blend_floats(cutter, source->uvs[set], mesh->uvs[set], 2, weights);
    blend_floats(cutter, source->tangents, mesh->tangents, 4, weights);
    blend_floats(cutter, source->colors, mesh->colors, 4, weights);
    blend_floats(cutter, source->drifts, mesh->drifts, 4, weights);
    cutter->out->places[cutter->vertex_count++] = place;
}

static Vector weights_along(int from, int to, double t) {
    double weights[3] = {0, 0, 0};
    weights[from] = 1 - t;
    weights[to] = t;
    return vector_of(weights);
}

static void add_rim(Cutter *cutter, const uint32_t sides[3], int apex) {
    for (int i = 0; i < 3; i++) {
        int side = (apex + i) % 3;
        const Edge *edge = &cutter->edges->table[sides[side]];
        uint32_t start = cutter->edges->welded[cutter->triangle->corners[side]];
        for (uint32_t step = 0; step < edge->segments; step++) {
            uint32_t from_low = start == edge->low ? step : edge->segments - step;
            add_vertex(cutter, weights_along(side, (side + 1) % 3, (double)step / edge->segments),
                       step ? edge->first_place + from_low - 1 : start);
        }
    }
}

typedef struct Row {
    uint32_t start, inner, end; /* vertices; those between the ends follow each other */
    uint32_t segments;
} Row;

static uint32_t row_vertex(Row row, uint32_t i) {
    return i == 0 ? row.start : i == row.segments ? row.end : row.inner + i - 1;
}

static Row add_row(Cutter *cutter, const Plan *plan, uint32_t rim, uint32_t index) {
    uint32_t left = share_at(plan, index, plan->left), right = share_at(plan, index, plan->right);
    Row row = {rim + left, rim + left + 1, rim + plan->left + plan->base + plan->right - right,
               share_at(plan, index, plan->base)};
    if (index == plan->rows) return row;
    Vector from = weights_along(plan->apex, (plan->apex + 1) % 3, (double)left / plan->left);
    Vector to = weights_along(plan->apex, (plan->apex + 2) % 3, (double)right / plan->right);
    row.inner = cutter->vertex_count;
    for (uint32_t i = 1; i < row.segments; i++)
        add_vertex(cutter, vector_add(from, vector_scale(vector_sub(to, from), (double)i / row.segments)),
                   cutter->out->place_count++);
    return row;
}

static void zip(Cutter *cutter, Row upper, Row lower) {
    for (uint32_t up = 0, down = 0; up < upper.segments || down < lower.segments;) {
        uint32_t a = row_vertex(upper, up), b = row_vertex(lower, down);
        bool upper_lags = (2 * (uint64_t)up + 1) * lower.segments < (2 * (uint64_t)down + 1) * upper.segments;
        uint32_t c = upper_lags ? row_vertex(upper, ++up) : row_vertex(lower, ++down);
        /* Two rows can share an end. */
        if (a != b && b != c && c != a)
            cutter->out->mesh.triangles[cutter->triangle_count++] = (Triangle){{a, b, c}, cutter->triangle->slot};
    }
}

static void cut(Cutter *cutter, size_t index) {
    const Mesh *source = cutter->edges->mesh;
    cutter->triangle = &source->triangles[index];
    for (int i = 0; i < 3; i++) {
        uint32_t packed = source->vertices[cutter->triangle->corners[i]].normal;
        cutter->normals[i] =
            packed == FLAT_NORMAL ? vector_unit(triangle_normal(source, cutter->triangle)) : normal_unpack(packed);
    }
    Plan plan = plan_of(cutter->edges, index);
    uint32_t rim = cutter->vertex_count;
    add_rim(cutter, cutter->edges->sides[index], plan.apex);
    Row upper = {rim, rim, rim, 0};
    for (uint32_t row = 1; row <= plan.rows; row++) {
        Row lower = add_row(cutter, &plan, rim, row);
        zip(cutter, upper, lower);
        upper = lower;
    }
}

static photic_status tessellate(Memory *memory, const Edges *edges, uint32_t most_triangles, Tessellation *result,
                                photic_error *error) {
    TRY(choose_segments(edges, most_triangles, &result->mesh, error));
    TRY(mesh_allocate_like(memory, edges->mesh, &result->mesh, error));
    result->places = allocate(memory, uint32_t, result->mesh.vertex_count);
    if (!result->places) {
        mesh_free(&result->mesh);
        return out_of_memory(error);
    }
    result->place_count = edges->mesh->vertex_count;
    for (size_t i = 0; i < edges->size; i++) {
        edges->table[i].first_place = result->place_count;
        result->place_count += edges->table[i].segments - 1;
    }
    Cutter cutter = {.edges = edges, .out = result};
    for (size_t i = 0; i < edges->mesh->triangle_count; i++) cut(&cutter, i);
    return PHOTIC_OK;
}

photic_status mesh_tessellate(Memory *memory, const Mesh *mesh, const HeightMap *maps, uint32_t most_triangles,
                              Tessellation *result, photic_error *error) {
    *result = (Tessellation){0};
    size_t size = (size_t)mesh->triangle_count * 7 / 2 + 1;
    Edges edges = {mesh, mesh_weld(memory, mesh, NULL), allocate(memory, Edge, size + 1), size,
                   memory_allocate(memory, mesh->triangle_count, sizeof *edges.sides)};
    bool ready = edges.welded && edges.table && edges.sides;
    if (ready) measure_edges(&edges, maps);
    photic_status status = ready ? tessellate(memory, &edges, most_triangles, result, error) : out_of_memory(error);
    memory_free(edges.welded);
    memory_free(edges.table);
    memory_free(edges.sides);
    return status;
}
