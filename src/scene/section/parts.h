/* The steps of cutting one mesh. Those that return a bool give false when out of memory. */
#pragma once
#include "scene/mesh.h"

/* In a mesh's own space. The normal points to the side that is removed, and its length makes heights the world's. */
typedef struct Plane {
    Vector normal;
    double offset;
} Plane;

static inline double height_over(const Plane *plane, Vector point) {
    return vector_dot(plane->normal, point) - plane->offset;
}

/* How far along an edge the plane lies. Taken from the kept end, so that both of the edge's triangles agree. */
static inline double crossing_share(double kept_height, double removed_height) {
    return kept_height / (kept_height - removed_height);
}

static inline Vector point_between(Vector a, Vector b, double share) {
    return vector_add(a, vector_scale(vector_sub(b, a), share));
}

/* ---- clip.c: a mesh of the triangles that the planes leave ---- */

/* A vertex with all its attributes. */
typedef struct Corner {
    Vertex vertex;
    Quad uvs, tangent, color, drift;
} Corner;

typedef struct Clipper {
    Memory *memory;
    const Mesh *source;
    const Plane *planes;
    size_t plane_count;
    ARRAY(Corner) corners; /* numbered on from the source's vertices */
    ARRAY(Triangle) triangles;
} Clipper;

Corner clipper_corner(const Clipper *clipper, uint32_t index);
bool clipper_add_corner(Clipper *clipper, Corner corner, uint32_t *index);
/* Adds what all planes but `spared`, which may be NULL, leave of the triangle. */
bool clipper_add_triangle(Clipper *clipper, Triangle triangle, const Plane *spared);
photic_status clipper_finish(const Clipper *clipper, Mesh *mesh, photic_error *error);

/* ---- outline.c: the closed loops in which a plane meets a mesh ---- */

/* A corner of a loop, in the plane. A loop's corners follow each other, counter-clockwise around what is solid. */
typedef struct Knot {
    double x, y;
    uint32_t loop;
} Knot;

typedef struct Loop {
    size_t first, count;   /* of its knots */
    uint32_t slot, vertex; /* the material along most of it, and a vertex that has that */
    double area;           /* negative for a hole */
    Box bounds;
} Loop;

typedef struct Outline {
    Vector origin, x, y; /* x × y is along the plane's normal */
    ARRAY(Knot) knots;
    ARRAY(Loop) loops;
} Outline;

/* Of the triangles whose slots are `capped`. Cracks are bridged, and what still does not close is left out. Free the
 * arrays also after a failure. */
bool outline_trace(Memory *memory, const Mesh *mesh, const bool *capped, const Plane *plane, Outline *outline);

/* ---- fill.c: the area around which loops wind counter-clockwise ---- */

typedef struct Trapezoid {
    double y[2], left[2], right[2]; /* below and above */
} Trapezoid;
typedef ARRAY(Trapezoid) Trapezoids;

bool fill_loops(Memory *memory, const Knot *knots, size_t count, Trapezoids *filled);

/* ---- cap.c ---- */

typedef struct CapStyle {
    const bool *capped; /* for each slot */
    uint32_t slot;      /* of the caps, or NONE for each solid's own */
    double step;        /* the caps of one mesh's materials lie up to CAP_LEVELS of these apart */
} CapStyle;
enum { CAP_LEVELS = 8 };

bool clipper_add_caps(Clipper *clipper, const Plane *plane, const CapStyle *style);
