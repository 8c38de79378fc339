#include "scene/flat/light_tree.h"

#include "scene/flat/parts.h"

enum { BINS = 12, BALANCED_DEPTH = 48 };

typedef struct Cluster {
    Box box;
    Vector facing; /* the sum of power × axis, which shortens as the lights point apart */
    double power;
} Cluster;

static Cluster cluster_union(Cluster a, Cluster b) {
    return (Cluster){box_union(a.box, b.box), vector_add(a.facing, b.facing), a.power + b.power};
}

static Cluster cluster_of(const LightBounds *light) {
    return (Cluster){light->box, vector_scale(light->axis, light->spread < M_PI ? light->power : 0), light->power};
}

/* Grows with how badly one bound stands for all of a cluster's lights. */
static double cluster_cost(Cluster cluster) {
    if (cluster.power == 0) return 0;
    Vector size = box_size(cluster.box);
    return vector_dot(size, size) * (3 * cluster.power - 2 * vector_length(cluster.facing));
}

typedef struct Split {
    int axis, bin;
    double start, scale, cost;
} Split;

static int bin_of(const Split *split, const LightBounds *light) {
    return (int)lesser(BINS - 1, (vector_axis(box_centre(light->box), split->axis) - split->start) * split->scale);
}

static Split best_split_along(const LightBounds *lights, uint32_t count, Box centres, int axis) {
    double extent = vector_axis(box_size(centres), axis);
    Split split = {axis, 0, vector_axis(centres.min, axis), BINS / extent, INFINITY};
    if (!(extent > 0) || !isfinite(split.scale)) return split;
    Cluster bins[BINS], rest[BINS];
    for (int i = 0; i < BINS; i++) bins[i] = (Cluster){.box = box_empty()};
    for (uint32_t i = 0; i < count; i++) {
        Cluster *bin = &bins[bin_of(&split, &lights[i])];
        *bin = cluster_union(*bin, cluster_of(&lights[i]));
    }
    rest[BINS - 1] = bins[BINS - 1];
    for (int i = BINS - 2; i > 0; i--) rest[i] = cluster_union(bins[i], rest[i + 1]);
    Cluster before = bins[0];
    for (int i = 1; i < BINS; before = cluster_union(before, bins[i++])) {
        double cost = cluster_cost(before) + cluster_cost(rest[i]);
        if (cost >= split.cost) continue;
        split.cost = cost;
        split.bin = i;
    }
    return split;
}

/* Moves the left child's lights to the front, and returns how many they are. */
static uint32_t partition(LightBounds *lights, uint32_t count, int depth) {
    if (count == 2 || depth >= BALANCED_DEPTH) return count / 2;
    Box centres = box_empty();
    for (uint32_t i = 0; i < count; i++) centres = box_with(centres, box_centre(lights[i].box));
    Split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        Split split = best_split_along(lights, count, centres, axis);
        if (split.cost < best.cost) best = split;
    }
    if (!isfinite(best.cost)) return count / 2;
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (bin_of(&best, &lights[i]) >= best.bin) continue;
        LightBounds swapped = lights[left];
        lights[left++] = lights[i];
        lights[i] = swapped;
    }
    return left;
}

static double widest_angle(const LightBounds *lights, uint32_t count, Vector axis, bool is_two_sided) {
    double least_cosine = 1, widest = 0;
    for (uint32_t i = 0; i < count; i++) {
        double cosine = vector_dot(axis, lights[i].axis);
        if (is_two_sided) cosine = fabs(cosine);
        if (lights[i].spread == 0)
            least_cosine = lesser(least_cosine, cosine);
        else
            widest = greater(widest,
                             lights[i].spread >= M_PI ? M_PI : acos(greater(-1, lesser(1, cosine))) + lights[i].spread);
    }
    return lesser(M_PI, greater(widest, acos(greater(-1, least_cosine))));
}

static LightNode bound_lights(const LightBounds *lights, uint32_t count) {
    Cluster all = {.box = box_empty()};
    bool is_two_sided = false, has_lamp_area = false;
    for (uint32_t i = 0; i < count; i++) {
        Cluster cluster = cluster_of(&lights[i]);
        if (lights[i].is_two_sided && vector_dot(cluster.facing, all.facing) < 0)
            cluster.facing = vector_scale(cluster.facing, -1);
        all = cluster_union(all, cluster);
        is_two_sided |= lights[i].is_two_sided;
        has_lamp_area |= lights[i].has_lamp_area;
    }
    Vector axis = vector_length(all.facing) > 1e-9 * all.power ? vector_unit(all.facing) : (Vector){0, 1, 0};
    double radius = 0.5001 * vector_length(box_size(all.box)) + 1e-7 * box_reach(all.box) + 1e-30;
    return (LightNode){.sphere = quad_of(box_centre(all.box), is_two_sided ? -radius : radius),
                       .cone = quad_of(axis, cos(widest_angle(lights, count, axis, is_two_sided))),
                       .power = (float)lesser(all.power, 1e30),
                       .next = has_lamp_area ? NODE_HAS_LAMP_AREA : 0};
}

static void build_subtree(LightBounds *lights, uint32_t first, uint32_t count, LightNode *nodes, uint32_t index,
                          int depth) {
    LightNode *node = &nodes[index];
    *node = bound_lights(lights + first, count);
    node->next |= index + 2 * count - 1;
    node->first_emitter = first;
    if (count == 1) return;
    uint32_t left = partition(lights + first, count, depth);
    node->right = index + 2 * left;
    build_subtree(lights, first, left, nodes, index + 1, depth + 1);
    build_subtree(lights, first + left, count - left, nodes, node->right, depth + 1);
}

void build_light_tree(LightBounds *lights, uint32_t count, LightNode *nodes) {
    build_subtree(lights, 0, count, nodes, 0, 0);
}
