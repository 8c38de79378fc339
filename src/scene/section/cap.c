/* Closes one plane's cut through a mesh, material by material. */
#include <stdlib.h>
#include <string.h>

#include "scene/section/parts.h"

/* The solids of one slot. */
typedef struct Region {
    double area;
    Box bounds;
    const Loop *largest;
    size_t first, count; /* of its knots, once they are gathered */
} Region;

static bool encloses(const Region *region, const Loop *hole) {
    Box outer = region->bounds, inner = hole->bounds;
    return region->largest && outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.max.x >= inner.max.x &&
           outer.max.y >= inner.max.y;
}

/* A hole may be lined with another material than the solid around it. */
static void assign_loops(Outline *outline, Region *regions, uint32_t slot_count) {
    Loop *loops = outline->loops.items, *end = loops + outline->loops.count;
    for (const Loop *loop = loops; loop < end; loop++) {
        Region *region = &regions[loop->slot];
        if (loop->area <= 0) continue;
        region->bounds = region->largest ? box_union(region->bounds, loop->bounds) : loop->bounds;
        region->area += loop->area;
        if (!region->largest || loop->area > region->largest->area) region->largest = loop;
    }
    for (Loop *loop = loops; loop < end; loop++) {
        for (uint32_t slot = 0; slot < slot_count && !encloses(&regions[loop->slot], loop); slot++)
            if (encloses(&regions[slot], loop)) loop->slot = slot;
        regions[loop->slot].count += loop->count;
    }
}

static void gather_knots(const Outline *outline, Region *regions, uint32_t slot_count, Knot *knots) {
    size_t total = 0;
    for (uint32_t slot = 0; slot < slot_count; slot++) regions[slot].first = total += regions[slot].count;
    for (size_t i = 0; i < outline->loops.count; i++) {
        const Loop *loop = &outline->loops.items[i];
        memcpy(knots + (regions[loop->slot].first -= loop->count), outline->knots.items + loop->first,
               loop->count * sizeof *knots);
    }
}

static int by_area(const void *left, const void *right) {
    const Region *a = left, *b = right;
    if (a->area != b->area) return a->area < b->area ? -1 : 1;
    return a->first < b->first ? -1 : a->first > b->first;
}

typedef struct Cap {
    const Outline *outline;
    const Plane *plane;
    Vector origin;
    Corner look; /* all but the position */
    uint32_t slot;
} Cap;

static bool add_trapezoid(Clipper *clipper, const Cap *cap, const Trapezoid *trapezoid) {
    const double xs[] = {trapezoid->left[0], trapezoid->right[0], trapezoid->right[1], trapezoid->left[1]};
    uint32_t corners[4];
    for (int i = 0; i < 4; i++) {
        Corner corner = cap->look;
        Vector within =
            vector_add(vector_scale(cap->outline->x, xs[i]), vector_scale(cap->outline->y, trapezoid->y[i / 2]));
        vector_store(corner.vertex.position, vector_add(cap->origin, within));
        if (!clipper_add_corner(clipper, corner, &corners[i])) return false;
    }
    for (int i = 0; i < 4; i += 2) {
        Triangle triangle = {{corners[i], corners[i + 1], corners[(i + 2) % 4]}, cap->slot};
        if (trapezoid->right[i / 2] > trapezoid->left[i / 2] && !clipper_add_triangle(clipper, triangle, cap->plane))
            return false;
    }
    return true;
}

/* A cap has the colour that maps give to one point of its rim. */
static bool add_region(Clipper *clipper, Cap cap, const Region *region, const Knot *knots) {
    cap.look = clipper_corner(clipper, region->largest->vertex);
    cap.look.vertex.normal = FLAT_NORMAL;
    cap.look.tangent = (Quad){0};
    if (cap.slot == NONE)
        cap.slot = region->largest->slot;
    else
        cap.look.color = (Quad){1, 1, 1, 1};
    Trapezoids filled = {0};
    bool ok = fill_loops(clipper->memory, knots + region->first, region->count, &filled);
    for (size_t i = 0; ok && i < filled.count; i++) ok = add_trapezoid(clipper, &cap, &filled.items[i]);
    memory_free(filled.items);
    return ok;
}

static bool fill_outline(Clipper *clipper, Outline *outline, const Plane *plane, const CapStyle *style) {
    uint32_t slot_count = clipper->source->slot_count;
    Region *regions = allocate(clipper->memory, Region, slot_count);
    Knot *knots = allocate(clipper->memory, Knot, outline->knots.count);
    bool ok = regions && knots;
    if (ok) {
        assign_loops(outline, regions, slot_count);
        gather_knots(outline, regions, slot_count, knots);
        qsort(regions, slot_count, sizeof *regions, by_area);
    }
    Vector step = vector_scale(plane->normal, -style->step / vector_dot(plane->normal, plane->normal));
    for (uint32_t i = 0, level = 0; ok && i < slot_count; i++) {
        if (!regions[i].largest) continue;
        Vector origin = vector_add(outline->origin, vector_scale(step, level++ % CAP_LEVELS));
        ok = add_region(clipper, (Cap){.outline = outline, .plane = plane, .origin = origin, .slot = style->slot},
                        &regions[i], knots);
    }
    memory_free(regions);
    memory_free(knots);
    return ok;
}

bool clipper_add_caps(Clipper *clipper, const Plane *plane, const CapStyle *style) {
    Outline outline = {0};
    bool ok = outline_trace(clipper->memory, clipper->source, style->capped, plane, &outline);
    if (ok && outline.loops.count) ok = fill_outline(clipper, &outline, plane, style);
    memory_free(outline.knots.items);
    memory_free(outline.loops.items);
    return ok;
}
