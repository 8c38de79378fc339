/* A line sweeps upwards over the loops' edges, which may cross. Its cost grows with how many it meets at once, so a
 * crowded drawing is first cut into upright strips. */
#include <stdlib.h>

#include "scene/section/parts.h"

enum { CROWDED = 24, MOST_HALVINGS = 12 };

typedef struct Edge {
    double bottom, top, bottom_x, top_x;
    int winding; /* what crossing it to the right adds */
    /* The trapezoid to its right that is still growing: its other side, or NULL, and where it began. */
    const struct Edge *partner;
    double since;
} Edge;

typedef struct Sweep {
    Memory *memory;
    Trapezoids *filled;
    Edge **met; /* from left to right */
    size_t count;
    double y, least_step;
} Sweep;

static double x_at(const Edge *edge, double y) {
    return edge->bottom_x + (edge->top_x - edge->bottom_x) * ((y - edge->bottom) / (edge->top - edge->bottom));
}

static bool change_partner(Sweep *sweep, Edge *edge, const Edge *partner) {
    const Edge *old = edge->partner;
    if (partner == old) return true;
    double low = edge->since, high = sweep->y;
    edge->partner = partner;
    edge->since = high;
    if (!old) return true;
    Trapezoid *added = array_push(sweep->memory, sweep->filled);
    if (added)
        *added = (Trapezoid){{low, high}, {x_at(edge, low), x_at(edge, high)}, {x_at(old, low), x_at(old, high)}};
    return added;
}

/* Orders the edges just above the line. Returns how far up, to `limit` at most, that order holds. */
static double order_edges(Sweep *sweep, double limit) {
    Edge **met = sweep->met;
    double y = lesser(sweep->y + sweep->least_step, 0.5 * (sweep->y + limit)), reach = limit;
    for (size_t i = 1; i < sweep->count; i++) {
        Edge *edge = met[i];
        size_t place = i;
        for (double x = x_at(edge, y); place && x_at(met[place - 1], y) > x; place--) met[place] = met[place - 1];
        met[place] = edge;
    }
    for (size_t i = 1; i < sweep->count; i++) {
        double gap = x_at(met[i], y) - x_at(met[i - 1], y), overlap = x_at(met[i - 1], limit) - x_at(met[i], limit);
        if (overlap > sweep->least_step) reach = lesser(reach, y + (limit - y) * gap / (gap + overlap));
    }
    return reach > sweep->y ? reach : limit;
}

static bool pair_edges(Sweep *sweep) {
    Edge *left = NULL;
    int winding = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        Edge *edge = sweep->met[i];
        winding += edge->winding;
        if (winding > 0 && !left) {
            left = edge;
            continue;
        }
        if (!change_partner(sweep, edge, NULL)) return false;
        if (winding > 0 || !left) continue;
        if (!change_partner(sweep, left, edge)) return false;
        left = NULL;
    }
    return true;
}

/* `edges` are sorted by their bottoms. */
static bool sweep_edges(Sweep *sweep, Edge *edges, const Edge *end) {
    for (sweep->y = edges->bottom; edges < end || sweep->count;) {
        while (edges < end && edges->bottom <= sweep->y) sweep->met[sweep->count++] = edges++;
        double limit = edges < end ? edges->bottom : INFINITY;
        size_t kept = 0;
        for (size_t i = 0; i < sweep->count; i++) {
            Edge *edge = sweep->met[i];
            if (edge->top > sweep->y) {
                sweep->met[kept++] = edge;
                limit = lesser(limit, edge->top);
            } else if (!change_partner(sweep, edge, NULL)) {
                return false;
            }
        }
        sweep->count = kept;
        limit = order_edges(sweep, limit);
        if (!pair_edges(sweep)) return false;
        sweep->y = limit;
    }
    return true;
}

/* Called for each knot in turn, with *first at 0 to begin with. */
static const Knot *next_knot(const Knot *knots, size_t count, size_t index, size_t *first) {
    if (knots[index].loop != knots[*first].loop) *first = index;
    return &knots[index + 1 < count && knots[index + 1].loop == knots[index].loop ? index + 1 : *first];
}

static int by_bottom(const void *left, const void *right) {
    const Edge *a = left, *b = right;
    return a->bottom < b->bottom ? -1 : a->bottom > b->bottom;
}

static bool sweep_loops(Memory *memory, const Knot *knots, size_t count, Box bounds, Trapezoids *filled) {
    Sweep sweep = {.memory = memory,
                   .filled = filled,
                   .met = memory_allocate(memory, count, sizeof(void *)),
                   .least_step = 1e-10 * box_reach(bounds)};
    Edge *edges = allocate(memory, Edge, count), *end = edges;
    bool ok = edges && sweep.met;
    for (size_t i = 0, first = 0; ok && i < count; i++) {
        const Knot *a = &knots[i], *b = next_knot(knots, count, i, &first);
        if (a->y < b->y) *end++ = (Edge){a->y, b->y, a->x, b->x, -1, NULL, 0};
        if (a->y > b->y) *end++ = (Edge){b->y, a->y, b->x, a->x, 1, NULL, 0};
    }
    if (ok) qsort(edges, (size_t)(end - edges), sizeof *edges, by_bottom);
    ok = ok && sweep_edges(&sweep, edges, end);
    memory_free(edges);
    memory_free(sweep.met);
    return ok;
}

/* The loops' parts on one side of an upright line, closed along it (Sutherland and Hodgman 1974). */
static size_t keep_side(const Knot *knots, size_t count, double x, bool left, Knot *kept) {
    size_t size = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        const Knot *a = &knots[i], *b = next_knot(knots, count, i, &first);
        if ((a->x < x) == left) kept[size++] = *a;
        if ((a->x < x) != (b->x < x))
            kept[size++] = (Knot){x, a->y + (b->y - a->y) * (x - a->x) / (b->x - a->x), a->loop};
    }
    return size;
}

static bool fill_strip(Memory *memory, const Knot *knots, size_t count, int halvings, Trapezoids *filled) {
    Box bounds = box_empty();
    double climb = 0, middle = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        bounds = box_with(bounds, (Vector){knots[i].x, knots[i].y, 0});
        climb += fabs(next_knot(knots, count, i, &first)->y - knots[i].y);
        middle += knots[i].x / (double)count;
    }
    if (!count || climb <= CROWDED * box_size(bounds).y || halvings == MOST_HALVINGS)
        return sweep_loops(memory, knots, count, bounds, filled);
    Knot *half = allocate(memory, Knot, 2 * count);
    bool ok = half;
    for (int left = 0; ok && left < 2; left++) {
        size_t size = keep_side(knots, count, middle, left, half);
        /* Long edges fall into both halves, and halving those again would only multiply them. */
        ok = fill_strip(memory, half, size, 10 * size < 9 * count ? halvings + 1 : MOST_HALVINGS, filled);
    }
    memory_free(half);
    return ok;
}

bool fill_loops(Memory *memory, const Knot *knots, size_t count, Trapezoids *filled) {
    return fill_strip(memory, knots, count, 0, filled);
}
