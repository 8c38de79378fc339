#include <stdlib.h>

#include "scene/section/parts.h"
#include "scene/weld.h"

static const double WIDEST_CRACK = 0.1; /* of the length of the line that ends there */
enum { CRACK_CANDIDATES = 64 };

typedef struct Segment {
    uint32_t from, to; /* points */
    uint32_t triangle; /* NONE across a crack */
    uint32_t next;     /* NONE, or another from the same point */
} Segment;

typedef struct Point {
    Vector place;   /* in the outline's frame */
    uint32_t first; /* NONE, or a segment from here that has not been followed */
    uint32_t line;  /* leads to the point that stands for all that are connected to it */
    uint32_t depth; /* 0, or 1 + its place on the walk */
    int32_t excess; /* of segments that leave over those that arrive */
    double length;  /* of the line that it stands for */
} Point;

typedef struct Tracer {
    Memory *memory;
    const Mesh *mesh;
    Outline *outline;
    ARRAY(Vertex) ends;
    ARRAY(Segment) segments;
    Point *points; /* one for each end */
    double *slot_lengths;
} Tracer;

/* Turned by an odd angle, since models' edges tend to follow the axes and the fill's sweep had better not. */
static void choose_frame(const Plane *plane, Outline *outline) {
    Vector normal = vector_unit(plane->normal);
    Vector hint = fabs(normal.x) < 0.7 ? (Vector){0.93, 0.29, 0.17} : (Vector){0.17, 0.93, 0.29};
    outline->x = vector_unit(vector_cross(hint, normal));
    outline->y = vector_cross(normal, outline->x);
    outline->origin = vector_scale(normal, plane->offset / vector_length(plane->normal));
}

static bool add_segment(Tracer *tracer, uint32_t from, uint32_t to, uint32_t triangle) {
    Segment *segment = array_push(tracer->memory, &tracer->segments);
    if (segment) *segment = (Segment){from, to, triangle, NONE};
    return segment;
}

/* A cap runs against the edge that the cut leaves: from where a triangle's border comes back to where it leaves. */
static bool cross_triangle(Tracer *tracer, uint32_t index, const Plane *plane) {
    Vector corners[3];
    double heights[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = mesh_corner(tracer->mesh, &tracer->mesh->triangles[index], i);
        heights[i] = height_over(plane, corners[i]);
    }
    uint32_t ends[2] = {NONE, NONE};
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, leaves = heights[next] > 0, kept = leaves ? i : next, removed = i + next - kept;
        if ((heights[i] > 0) == leaves) continue;
        ends[leaves] = (uint32_t)tracer->ends.count;
        Vertex *end = array_push(tracer->memory, &tracer->ends);
        if (!end) return false;
        vector_store(end->position,
                     point_between(corners[kept], corners[removed], crossing_share(heights[kept], heights[removed])));
    }
    return ends[0] == NONE || add_segment(tracer, ends[0], ends[1], index);
}

static Point *line_of(Point *points, uint32_t point) {
    while (points[point].line != point) point = points[point].line = points[points[point].line].line;
    return &points[point];
}

static double length_of(const Tracer *tracer, const Segment *segment) {
    return vector_length(vector_sub(tracer->points[segment->to].place, tracer->points[segment->from].place));
}

static void link_segment(Tracer *tracer, uint32_t index) {
    Segment *segment = &tracer->segments.items[index];
    Point *points = tracer->points, *line = line_of(points, segment->from), *other = line_of(points, segment->to);
    if (segment->from == segment->to) return;
    segment->next = points[segment->from].first;
    points[segment->from].first = index;
    points[segment->from].excess++;
    points[segment->to].excess--;
    line->length += length_of(tracer, segment) + (other == line ? 0 : other->length);
    other->line = line->line;
}

static bool join_ends(Tracer *tracer) {
    const Outline *outline = tracer->outline;
    Mesh ends = {
        .vertex_count = (uint32_t)tracer->ends.count, .vertices = tracer->ends.items, .bounds = tracer->mesh->bounds};
    tracer->points = allocate(tracer->memory, Point, ends.vertex_count);
    uint32_t *places = tracer->points ? mesh_weld(tracer->memory, &ends, NULL) : NULL;
    if (!places) return false;
    for (uint32_t i = 0; i < ends.vertex_count; i++) {
        Vector end = vector_of_floats(ends.vertices[i].position);
        tracer->points[i] =
            (Point){.place = {vector_dot(end, outline->x), vector_dot(end, outline->y), 0}, .first = NONE, .line = i};
    }
    for (uint32_t i = 0; i < tracer->segments.count; i++) {
        Segment *segment = &tracer->segments.items[i];
        segment->from = places[segment->from];
        segment->to = places[segment->to];
        link_segment(tracer, i);
    }
    memory_free(places);
    return true;
}

static int by_x(const void *left, const void *right) {
    const Point *a = *(Point *const *)left, *b = *(Point *const *)right;
    if (a->place.x != b->place.x) return a->place.x < b->place.x ? -1 : 1;
    return a < b ? -1 : a > b;
}

/* Leads each line that stops to the nearest one that starts, if that is close. */
static bool bridge_cracks(Tracer *tracer) {
    Point *points = tracer->points, **loose = memory_allocate(tracer->memory, tracer->ends.count, sizeof(void *));
    if (!loose) return false;
    size_t count = 0;
    for (size_t i = 0; i < tracer->ends.count; i++)
        if (points[i].excess) loose[count++] = &points[i];
    qsort(loose, count, sizeof(void *), by_x);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (loose[i]->excess >= 0) continue;
        uint32_t stop = (uint32_t)(loose[i] - points), start = NONE;
        double nearest = WIDEST_CRACK * line_of(points, stop)->length;
        for (size_t k = i > CRACK_CANDIDATES ? i - CRACK_CANDIDATES : 0; k < count && k <= i + CRACK_CANDIDATES; k++) {
            double gap = vector_length(vector_sub(loose[k]->place, loose[i]->place));
            if (loose[k]->excess <= 0 || gap >= nearest) continue;
            nearest = gap;
            start = (uint32_t)(loose[k] - points);
        }
        if (start == NONE) continue;
        ok = add_segment(tracer, stop, start, NONE);
        if (ok) link_segment(tracer, (uint32_t)tracer->segments.count - 1);
    }
    memory_free(loose);
    return ok;
}

static void choose_material(const Tracer *tracer, const uint32_t *segments, Loop *loop) {
    double most = -1;
    for (int clears = 0; clears < 2; clears++)
        for (size_t i = 0; i < loop->count; i++) {
            const Segment *segment = &tracer->segments.items[segments[i]];
            if (segment->triangle == NONE) continue;
            const Triangle *triangle = &tracer->mesh->triangles[segment->triangle];
            double *length = &tracer->slot_lengths[triangle->slot];
            *length = clears ? 0 : *length + length_of(tracer, segment);
            if (*length <= most) continue;
            most = *length;
            loop->slot = triangle->slot;
            loop->vertex = triangle->corners[0];
        }
}

static bool add_loop(Tracer *tracer, const uint32_t *segments, size_t count) {
    Outline *outline = tracer->outline;
    Loop *loop = array_push(tracer->memory, &outline->loops);
    if (!loop) return false;
    *loop = (Loop){.first = outline->knots.count, .count = count, .bounds = box_empty()};
    choose_material(tracer, segments, loop);
    for (size_t i = 0; i < count; i++) {
        const Segment *segment = &tracer->segments.items[segments[i]];
        Vector from = tracer->points[segment->from].place, to = tracer->points[segment->to].place;
        Knot *knot = array_push(tracer->memory, &outline->knots);
        if (!knot) return false;
        *knot = (Knot){from.x, from.y, (uint32_t)outline->loops.count - 1};
        loop->area += 0.5 * (from.x + to.x) * (to.y - from.y);
        loop->bounds = box_with(loop->bounds, from);
    }
    return true;
}

/* Follows segments until it meets itself, which is a loop, and backs out of dead ends. */
static bool walk_from(Tracer *tracer, uint32_t start, uint32_t *walk) {
    Point *points = tracer->points;
    const Segment *segments = tracer->segments.items;
    uint32_t depth = 0;
    points[start].depth = 1;
    while (depth || points[start].first != NONE) {
        Point *here = &points[depth ? segments[walk[depth - 1]].to : start];
        if (here->first == NONE) {
            here->depth = 0;
            depth--;
            continue;
        }
        walk[depth++] = here->first;
        Point *next = &points[segments[here->first].to];
        here->first = segments[here->first].next;
        if (!next->depth) {
            next->depth = depth + 1;
            continue;
        }
        uint32_t first = next->depth - 1;
        if (!add_loop(tracer, walk + first, depth - first)) return false;
        while (--depth > first) points[segments[walk[depth]].from].depth = 0;
    }
    points[start].depth = 0;
    return true;
}

static bool find_loops(Tracer *tracer) {
    tracer->slot_lengths = allocate(tracer->memory, double, tracer->mesh->slot_count);
    uint32_t *walk = allocate(tracer->memory, uint32_t, tracer->segments.count);
    bool ok = walk && tracer->slot_lengths;
    for (uint32_t i = 0; ok && i < tracer->ends.count; i++) ok = walk_from(tracer, i, walk);
    memory_free(walk);
    return ok;
}

bool outline_trace(Memory *memory, const Mesh *mesh, const bool *capped, const Plane *plane, Outline *outline) {
    Tracer tracer = {.memory = memory, .mesh = mesh, .outline = outline};
    choose_frame(plane, outline);
    bool ok = true;
    for (uint32_t i = 0; ok && i < mesh->triangle_count; i++)
        if (capped[mesh->triangles[i].slot]) ok = cross_triangle(&tracer, i, plane);
    if (ok && tracer.segments.count) ok = join_ends(&tracer) && bridge_cracks(&tracer) && find_loops(&tracer);
    memory_free(tracer.ends.items);
    memory_free(tracer.segments.items);
    memory_free(tracer.points);
    memory_free(tracer.slot_lengths);
    return ok;
}
