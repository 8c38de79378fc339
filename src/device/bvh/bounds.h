/* Boxes in single precision, and those of leaves. */
#pragma once
#include <math.h>
#include <stdbool.h>

#include "device/bvh/layout.h"

typedef struct Bounds {
    float low[3], high[3];
} Bounds;

static inline Bounds bounds_empty(void) {
    return (Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline Bounds bounds_union(Bounds a, Bounds b) {
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = b.low[axis] < a.low[axis] ? b.low[axis] : a.low[axis];
        a.high[axis] = b.high[axis] > a.high[axis] ? b.high[axis] : a.high[axis];
    }
    return a;
}

static inline Bounds bounds_with(Bounds box, const float point[3]) {
    return bounds_union(box, (Bounds){{point[0], point[1], point[2]}, {point[0], point[1], point[2]}});
}

static inline float half_area(Bounds box) {
    float x = box.high[0] - box.low[0], y = box.high[1] - box.low[1], z = box.high[2] - box.low[2];
    return x * y + y * z + z * x;
}

static inline Bounds leaf_bounds(const Leaf *leaf) {
    return bounds_with(bounds_with(bounds_with(bounds_empty(), leaf->a), leaf->b), leaf->c);
}

/* As in Embree, one with a NaN or a huge coordinate is left out. */
static inline bool leaf_is_valid(const Leaf *leaf) {
    float sum = 0;
    for (int axis = 0; axis < 3; axis++) sum += fabsf(leaf->a[axis]) + fabsf(leaf->b[axis]) + fabsf(leaf->c[axis]);
    return sum < 1e18f;
}
