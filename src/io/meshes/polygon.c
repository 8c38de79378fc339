/* Clipping ears, in the plane that a polygon mostly lies in. */
#include "io/meshes/polygon.h"

#include "base/watch.h"

enum { MOST_CONCAVE_CORNERS = 1 << 14 }; /* the time grows with their square */

typedef struct RimPoint {
    double x, y;
    uint32_t vertex, before, after;
    bool is_ear;
} RimPoint;

static Vector area_of(const Mesh *mesh, const Triangle *fan, size_t count) {
    Vector sum = {0, 0, 0};
    for (size_t i = 0; i < count; i++) sum = vector_add(sum, triangle_normal(mesh, &fan[i]));
    return sum;
}

static bool folds_over(const Mesh *mesh, const Triangle *fan, size_t count, Vector area) {
    for (size_t i = 0; i < count; i++)
        if (vector_dot(triangle_normal(mesh, &fan[i]), area) < -1e-7 * vector_dot(area, area)) return true;
    return false;
}

/* Counter-clockwise, whichever way it faces. */
static void flatten(const Mesh *mesh, const Triangle *fan, uint32_t count, Vector area, RimPoint *rim) {
    const double sizes[3] = {area.x, area.y, area.z};
    int axis = fabs(area.x) > fabs(area.y) ? 0 : 1;
    if (fabs(area.z) > fabs(sizes[axis])) axis = 2;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = i < 2 ? fan->corners[i] : fan[i - 2].corners[2];
        const float *position = mesh->vertices[vertex].position;
        rim[i] = (RimPoint){position[(axis + 1) % 3] * copysign(1, sizes[axis]),
                            position[(axis + 2) % 3],
                            vertex,
                            (i + count - 1) % count,
                            (i + 1) % count,
                            false};
    }
}

static double turn(const RimPoint *a, const RimPoint *b, const RimPoint *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const RimPoint *a, const RimPoint *b) { return a->x == b->x && a->y == b->y; }

/* The bridge to a hole passes its ends twice, so points at the ear's own corners are not in it. */
static bool is_ear(const RimPoint *rim, uint32_t tip) {
    const RimPoint *b = &rim[tip], *a = &rim[b->before], *c = &rim[b->after];
    if (coincide(a, b) || coincide(b, c) || coincide(c, a)) return true;
    if (!(turn(a, b, c) > 0)) return false;
    for (const RimPoint *other = &rim[c->after]; other != a; other = &rim[other->after])
        if (turn(c, a, other) >= 0 && turn(a, b, other) >= 0 && turn(b, c, other) >= 0 && !coincide(other, a) &&
            !coincide(other, b) && !coincide(other, c))
            return false;
    return true;
}

static void clip_ears(RimPoint *rim, uint32_t count, Triangle *triangles) {
    for (uint32_t i = 0; i < count; i++) rim[i].is_ear = is_ear(rim, i);
    for (uint32_t tip = 0; count >= 3; count--) {
        /* One that crosses itself may have no ear, and loses any corner. */
        for (uint32_t tried = 0; tried < count && !rim[tip].is_ear; tried++) tip = rim[tip].after;
        uint32_t before = rim[tip].before, after = rim[tip].after;
        *triangles++ = (Triangle){{rim[before].vertex, rim[tip].vertex, rim[after].vertex}, 0};
        rim[before].after = after;
        rim[after].before = before;
        rim[before].is_ear = is_ear(rim, before);
        rim[after].is_ear = is_ear(rim, after);
        tip = rim[after].after;
    }
}

photic_status polygon_cut(Polygon *polygon, Triangle *fan, size_t triangle_count, photic_error *error) {
    Vector area = area_of(polygon->mesh, fan, triangle_count);
    if (!folds_over(polygon->mesh, fan, triangle_count, area)) return PHOTIC_OK;
    size_t count = triangle_count + 2;
    if (count > MOST_CONCAVE_CORNERS)
        return fail(error, PHOTIC_INVALID, "a concave face may have at most %d corners", MOST_CONCAVE_CORNERS);
    TRY(watch_advance(polygon->host->watch, 0, error));
    while (polygon->rim.count < count)
        if (!array_push(polygon->host->memory, &polygon->rim)) return out_of_memory(error);
    flatten(polygon->mesh, fan, (uint32_t)count, area, polygon->rim.items);
    clip_ears(polygon->rim.items, (uint32_t)count, fan);
    return PHOTIC_OK;
}
