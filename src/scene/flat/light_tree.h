/* Building the tree over lamps and emissive triangles. */
#pragma once
#include "base/transform.h"
#include "kernel/light_data.h"

typedef struct LightBounds {
    Box box;
    Vector axis;
    double spread; /* the angle from the axis within which it shines at full strength */
    double power;  /* its greatest intensity */
    bool is_two_sided;
    bool has_lamp_area;
    Emitter emitter;
} LightBounds;

/* Fills 2 × count - 1 nodes, and reorders the lights as the leaves are. */
void build_light_tree(LightBounds *lights, uint32_t count, LightNode *nodes);
