#include "io/surface.h"

#include <string.h>

#include "base/watch.h"
#include "scene/weld.h"
#include "scene/winding.h"

/* Comparing all faces around a point takes the square of their number, so past this they are smooth or flat as one. */
enum { MOST_FACES_COMPARED = 64, RECENT_VERTICES = 16, WATCHED_VERTICES = 1 << 16 };

typedef struct Facing {
    float normal[3], size;
} Facing;

typedef struct Joined {
    uint32_t source, normal;
} Joined;

typedef struct Surface {
    const Mesh *data;
    float least_cosine;
    uint32_t *points;  /* for each vertex, the first one at the same position */
    uint32_t *ends;    /* for each of those, where its corners end in `corners` */
    uint32_t *corners; /* grouped by position */
    Facing *facings;
    Joined *joined;
    uint32_t *joined_at; /* for each corner */
    uint32_t joined_count;
    bool has_smoothed;
} Surface;

static bool are_equal(const float *values, size_t width, size_t a, size_t b) {
    for (size_t i = 0; values && i < width; i++)
        if (values[width * a + i] != values[width * b + i]) return false;
    return true;
}

static uint32_t source_of(const Mesh *data, uint32_t corner) { return data->triangles[corner / 3].corners[corner % 3]; }

static size_t place_in_table(const Vertex *vertex, size_t capacity) {
    return (size_t)hash_of_place(vertex->position) * capacity >> 32;
}

static bool coincide(const Vertex *a, const Vertex *b) {
    return a->position[0] == b->position[0] && a->position[1] == b->position[1] && a->position[2] == b->position[2];
}

static bool find_points(Memory *memory, Surface *surface) {
    enum { AHEAD = 16 };
    const Vertex *vertices = surface->data->vertices;
    size_t count = surface->data->vertex_count, capacity = 2 * count + 1;
    uint32_t *table = allocate(memory, uint32_t, capacity); /* a vertex plus 1, or 0 */
    for (uint32_t i = 0; table && i < count; i++) {
        if (i + AHEAD < count) __builtin_prefetch(table + place_in_table(&vertices[i + AHEAD], capacity));
        surface->points[i] = i;
        if (!coincide(&vertices[i], &vertices[i])) continue; /* NaN */
        size_t at = place_in_table(&vertices[i], capacity);
        while (table[at] && !coincide(&vertices[i], &vertices[table[at] - 1])) at = at + 1 < capacity ? at + 1 : 0;
        if (!table[at]) table[at] = i + 1;
        surface->points[i] = table[at] - 1;
    }
    bool found = table;
    memory_free(table);
    return found;
}

static void group_corners(Surface *surface) {
    const Mesh *data = surface->data;
    uint32_t count = 3 * data->triangle_count, start = 0;
    for (uint32_t i = 0; i < count; i++) surface->ends[surface->points[source_of(data, i)]]++;
    for (uint32_t i = 0; i < data->vertex_count; i++) {
        uint32_t size = surface->ends[i];
        surface->ends[i] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++) surface->corners[surface->ends[surface->points[source_of(data, i)]]++] = i;
}

static Vector position_at(const Mesh *data, uint32_t corner) {
    return vector_of_floats(data->vertices[source_of(data, corner)].position);
}

static void find_facings(Surface *surface) {
    const Mesh *data = surface->data;
    for (uint32_t i = 0; i < data->triangle_count; i++) {
        Vector a = position_at(data, 3 * i), b = position_at(data, 3 * i + 1), c = position_at(data, 3 * i + 2);
        Vector cross = vector_cross(vector_sub(b, a), vector_sub(c, a));
        double size = vector_length(cross);
        if (!(size > 0 && size < INFINITY)) continue;
        vector_store(surface->facings[i].normal, vector_scale(cross, 1 / size));
        surface->facings[i].size = (float)size;
    }
}

/* By angle, so that it does not matter how a face was cut into triangles, and by area, so that a large flat face stays
 * flat beside a small fillet. */
static Vector weighted_normal(const Surface *surface, uint32_t corner) {
    const Facing *facing = &surface->facings[corner / 3];
    if (!(facing->size > 0)) return (Vector){0, 0, 0};
    uint32_t first = corner / 3 * 3;
    Vector own = position_at(surface->data, corner);
    Vector next = vector_sub(position_at(surface->data, first + (corner + 1) % 3), own);
    Vector last = vector_sub(position_at(surface->data, first + (corner + 2) % 3), own);
    return vector_scale(vector_of_floats(facing->normal),
                        facing->size * atan2f(facing->size, (float)vector_dot(next, last)));
}

/* The corners at one position. `shares` is filled when first needed; a crowd has only their sum. */
typedef struct Fan {
    const uint32_t *corners;
    size_t count;
    bool is_weighed;
    Vector shares[MOST_FACES_COMPARED];
} Fan;

static void weigh(const Surface *surface, Fan *fan) {
    bool is_crowd = fan->count > MOST_FACES_COMPARED;
    for (size_t i = 0; i < fan->count; i++) {
        Vector share = weighted_normal(surface, fan->corners[i]);
        fan->shares[is_crowd ? 0 : i] = is_crowd && i ? vector_add(fan->shares[0], share) : share;
    }
    fan->is_weighed = true;
}

static uint32_t smooth_normal(const Surface *surface, Fan *fan, uint32_t corner) {
    if (!fan->is_weighed) weigh(surface, fan);
    Vector own = vector_of_floats(surface->facings[corner / 3].normal), sum = {0, 0, 0};
    if (fan->count > MOST_FACES_COMPARED) {
        if (vector_dot(own, vector_unit(fan->shares[0])) >= surface->least_cosine) sum = fan->shares[0];
    } else {
        for (size_t i = 0; i < fan->count; i++)
            if (vector_dot(own, vector_of_floats(surface->facings[fan->corners[i] / 3].normal)) >=
                surface->least_cosine)
                sum = vector_add(sum, fan->shares[i]);
    }
    float normal[3];
    vector_store(normal, vector_unit(sum));
    return normal_pack(normal);
}

static void join_fan(Surface *surface, Fan *fan) {
    const Mesh *data = surface->data;
    uint32_t first = surface->joined_count;
    for (const uint32_t *corner = fan->corners; corner < fan->corners + fan->count; corner++) {
        uint32_t source = source_of(data, *corner);
        uint32_t normal = data->vertices[source].normal;
        if (normal == FLAT_NORMAL && surface->least_cosine < 1) normal = smooth_normal(surface, fan, *corner);
        uint32_t at = surface->joined_count - first > RECENT_VERTICES ? surface->joined_count - RECENT_VERTICES : first;
        while (at < surface->joined_count &&
               !(surface->joined[at].normal == normal &&
                 are_equal(data->uvs[0], 2, source, surface->joined[at].source) &&
                 are_equal((const float *)data->colors, 4, source, surface->joined[at].source)))
            at++;
        if (at == surface->joined_count) surface->joined[surface->joined_count++] = (Joined){source, normal};
        surface->joined_at[*corner] = at;
    }
}

static photic_status write_mesh(Memory *memory, const Surface *surface, Mesh *mesh, photic_error *error) {
    const Mesh *data = surface->data;
    MeshLayout layout = {surface->joined_count, data->triangle_count, {data->uvs[0], false}, false, data->colors};
    TRY(mesh_create(memory, &layout, mesh, error));
    for (size_t i = 0; i < layout.vertex_count; i++) {
        size_t source = surface->joined[i].source;
        memcpy(mesh->vertices[i].position, data->vertices[source].position, sizeof mesh->vertices[i].position);
        mesh->vertices[i].normal = surface->joined[i].normal;
        if (data->uvs[0]) memcpy(mesh->uvs[0] + 2 * i, data->uvs[0] + 2 * source, 2 * sizeof(float));
        if (data->colors) mesh->colors[i] = data->colors[source];
    }
    for (size_t i = 0; i < layout.triangle_count; i++) {
        Triangle *triangle = &mesh->triangles[i];
        memcpy(triangle->corners, surface->joined_at + 3 * i, sizeof triangle->corners);
        triangle->slot = data->triangles[i].slot;
    }
    mesh->slot_count = data->slot_count;
    return PHOTIC_OK;
}

static photic_status join_all(const Host *host, Surface *surface, Mesh *mesh, size_t *left_out, photic_error *error) {
    Fan fan = {0};
    surface->joined_count = 0;
    for (uint32_t i = 0, start = 0; i < surface->data->vertex_count; start = surface->ends[i++]) {
        if (i % WATCHED_VERTICES == WATCHED_VERTICES - 1) TRY(watch_advance(host->watch, 0.01, error));
        fan.corners = surface->corners + start;
        fan.count = surface->ends[i] - start;
        fan.is_weighed = false;
        join_fan(surface, &fan);
        surface->has_smoothed |= fan.is_weighed;
    }
    TRY(write_mesh(host->memory, surface, mesh, error));
    *left_out = mesh_finish(mesh);
    return PHOTIC_OK;
}

/* A triangle that is wound against its neighbours would be smoothed apart from them. This turns their facings, and
 * spoils `mesh` if there are any. The winding itself is mended later, where a material cares. */
static photic_status align_facings(Memory *memory, Surface *surface, Mesh *mesh, size_t *turned, photic_error *error) {
    uint8_t *roles = allocate(memory, uint8_t, mesh->slot_count);
    if (!roles) return out_of_memory(error);
    memset(roles, WINDING_SHOWN, mesh->slot_count);
    photic_status status = mesh_mend_winding(memory, mesh, roles, false, turned, error);
    memory_free(roles);
    for (size_t i = 0; *turned && i < mesh->triangle_count; i++) {
        float *normal = surface->facings[i].normal;
        if (mesh->triangles[i].corners[1] != surface->joined_at[3 * i + 1])
            vector_store(normal, vector_scale(vector_of_floats(normal), -1));
    }
    return status;
}

static photic_status build(const Host *host, Surface *surface, Mesh *mesh, size_t *left_out, photic_error *error) {
    if (!surface->points || !surface->ends || !surface->corners || !surface->facings || !surface->joined ||
        !surface->joined_at || !find_points(host->memory, surface))
        return out_of_memory(error);
    group_corners(surface);
    find_facings(surface);
    TRY(join_all(host, surface, mesh, left_out, error));
    size_t turned = 0;
    if (surface->has_smoothed) TRY(align_facings(host->memory, surface, mesh, &turned, error));
    if (!turned) return PHOTIC_OK;
    mesh_free(mesh);
    return join_all(host, surface, mesh, left_out, error);
}

static photic_status rebuild(const ModelLoad *load, Mesh *data, size_t *left_out, photic_error *error) {
    Memory *memory = load->scene->host.memory;
    size_t corner_count = 3 * (size_t)data->triangle_count;
    /* A little less, so that rounding does not decide each edge of a twelve-sided prism by itself. */
    double crease = greater(0, load->options->crease_angle - 0.1);
    Surface surface = {.data = data,
                       .least_cosine = (float)cos(radians(crease)),
                       .points = allocate(memory, uint32_t, data->vertex_count),
                       .ends = allocate(memory, uint32_t, data->vertex_count),
                       .corners = allocate(memory, uint32_t, corner_count),
                       .facings = allocate(memory, Facing, data->triangle_count),
                       .joined = allocate(memory, Joined, corner_count),
                       .joined_at = allocate(memory, uint32_t, corner_count)};
    Mesh mesh = {0};
    photic_status status = build(&load->scene->host, &surface, &mesh, left_out, error);
    void *blocks[] = {surface.points,  surface.ends,   surface.corners,
                      surface.facings, surface.joined, surface.joined_at};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) memory_free(blocks[i]);
    mesh_free(data);
    *data = mesh;
    return status;
}

/* With a normal for each vertex, and few enough of them that joining would save little. */
static bool is_ready(const Mesh *mesh) {
    if (mesh->vertex_count > mesh->triangle_count) return false;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (mesh->vertices[i].normal == FLAT_NORMAL) return false;
    return true;
}

photic_status surface_add(const ModelLoad *load, Mesh *mesh, photic_mesh_id *id, photic_error *error) {
    size_t left_out = 0;
    photic_status status = watch_check(load->scene->host.watch, 0, error);
    if (is_ready(mesh))
        left_out = mesh_finish(mesh);
    else if (status == PHOTIC_OK)
        status = rebuild(load, mesh, &left_out, error);
    if (status != PHOTIC_OK) mesh_free(mesh);
    TRY(status);
    model_report_left_out(load, left_out);
    return scene_add_mesh(load->scene, mesh, id, error);
}

void surface_decode_colors(Mesh *mesh) {
    float *colors = (float *)mesh->colors, brightest = 0;
    size_t count = colors ? 4 * (size_t)mesh->vertex_count : 0;
    for (size_t i = 0; i < count; i++)
        if (colors[i] > brightest && colors[i] < INFINITY) brightest = colors[i];
    /* Some exporters write floats from 0 to 255. */
    for (size_t i = 0; i < count; i++)
        colors[i] = i % 4 == 3 ? 1 : srgb_decode((float)lesser(1, brightest >= 2 ? colors[i] / 255 : colors[i]));
}
