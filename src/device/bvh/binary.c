#include "device/bvh/binary.h"

#include <stdatomic.h>

#include "base/watch.h"
#include "device/bvh/embree.h"

/* Of testing a leaf, where a node costs 1. */
#define LEAF_COST 0.5f

typedef struct BinaryNode {
    Branch children[2];
    /* For filling at most i + 1 slots: the least cost, the wide nodes that it takes, and the first child's share of the
     * slots. A share of 0 means that one slot is best. */
    float costs[WIDTH - 1];
    uint32_t wide_nodes[WIDTH - 1];
    uint8_t shares[WIDTH];
    uint32_t leaf_count;
} BinaryNode;

typedef struct Building {
    const Leaf *leaves;
    atomic_bool lacks_memory;
    const TreeBuilder *builder;
} Building;

static BinaryNode *node_of(Branch branch) {
    return branch.subtree & 1 ? NULL : (BinaryNode *)branch.subtree; // NOLINT(performance-no-int-to-ptr)
}

static uint32_t leaves_under(Branch branch) { return node_of(branch) ? node_of(branch)->leaf_count : 1; }
static uint32_t wide_nodes_in(Branch branch, int slots) {
    return node_of(branch) ? node_of(branch)->wide_nodes[slots - 1] : 0;
}

static float cost_in(Branch branch, int slots) {
    return node_of(branch) ? node_of(branch)->costs[slots - 1] : LEAF_COST * half_area(branch.bounds);
}

/* Sets the best share of that many slots, and returns its cost. */
static float share_slots(BinaryNode *node, int slots, uint32_t *wide_nodes) {
    float least = INFINITY;
    int best = 1;
    for (int share = 1; share < slots; share++) {
        float cost = cost_in(node->children[0], share) + cost_in(node->children[1], slots - share);
        best = cost < least ? share : best;
        least = cost < least ? cost : least;
    }
    node->shares[slots - 1] = (uint8_t)best;
    *wide_nodes = wide_nodes_in(node->children[0], best) + wide_nodes_in(node->children[1], slots - best);
    return least;
}

/* The paper's dynamic programme. Embree calls it once both children are done, on the thread that built them. */
static void set_children(void *address, void **children, unsigned count, void *user) {
    const Building *building = user;
    BinaryNode *node = address;
    if (building->lacks_memory) return;
    for (unsigned i = 0; i < count; i++) node->children[i].subtree = (Subtree)children[i];
    node->leaf_count = leaves_under(node->children[0]) + leaves_under(node->children[1]);
    float area = half_area(bounds_union(node->children[0].bounds, node->children[1].bounds));
    node->costs[0] = area + share_slots(node, WIDTH, &node->wide_nodes[0]);
    node->wide_nodes[0]++;
    if (node->leaf_count <= SLOT_LEAVES && LEAF_COST * area * (float)node->leaf_count <= node->costs[0]) {
        node->costs[0] = LEAF_COST * area * (float)node->leaf_count;
        node->wide_nodes[0] = 0;
    }
    for (int i = 1; i < WIDTH - 1; i++) {
        node->costs[i] = share_slots(node, i + 1, &node->wide_nodes[i]);
        if (node->costs[i] <= node->costs[0]) continue;
        node->costs[i] = node->costs[0];
        node->wide_nodes[i] = node->wide_nodes[0];
        node->shares[i] = 0;
    }
}

static void *create_node(RTCThreadLocalAllocator allocator, unsigned count, void *user) {
    (void)count;
    BinaryNode *node = rtcThreadLocalAlloc(allocator, sizeof *node, _Alignof(BinaryNode));
    if (node)
        node->shares[0] = 0;
    else
        ((Building *)user)->lacks_memory = true;
    return node;
}

static void set_bounds(void *address, const struct RTCBounds **bounds, unsigned count, void *user) {
    (void)user;
    BinaryNode *node = address;
    for (unsigned i = 0; node && i < count; i++) {
        const struct RTCBounds *b = bounds[i];
        node->children[i].bounds = (Bounds){{b->lower_x, b->lower_y, b->lower_z}, {b->upper_x, b->upper_y, b->upper_z}};
    }
}

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *primitives, size_t count,
                         void *user) {
    (void)allocator, (void)count, (void)user;
    return (void *)((Subtree)primitives->primID << 1 | 1); // NOLINT(performance-no-int-to-ptr)
}

/* The part of a triangle on one side of a plane. Cut points are rounded outwards. */
static Bounds clip_triangle(const Leaf *leaf, unsigned axis, float position, bool is_low) {
    const float *corners[4] = {leaf->a, leaf->b, leaf->c, leaf->a};
    Bounds part = bounds_empty();
    for (int i = 0; i < 3; i++) {
        const float *from = corners[i], *to = corners[i + 1];
        if (from[axis] == position || (from[axis] < position) == is_low) part = bounds_with(part, from);
        if ((from[axis] < position) == (to[axis] < position)) continue;
        double share = ((double)position - from[axis]) / ((double)to[axis] - from[axis]);
        Bounds cut;
        for (int k = 0; k < 3; k++) {
            float x = (float)(from[k] + share * ((double)to[k] - from[k]));
            cut.low[k] = x - 2e-7f * fabsf(x);
            cut.high[k] = x + 2e-7f * fabsf(x);
        }
        part = bounds_union(part, cut);
    }
    return part;
}

static void split_leaf(const struct RTCBuildPrimitive *piece, unsigned axis, float position, struct RTCBounds *low_part,
                       struct RTCBounds *high_part, void *user) {
    const Leaf *leaf = &((const Building *)user)->leaves[piece->primID];
    for (int is_low = 0; is_low < 2; is_low++) {
        Bounds limit = {{piece->lower_x, piece->lower_y, piece->lower_z},
                        {piece->upper_x, piece->upper_y, piece->upper_z}};
        (is_low ? limit.high : limit.low)[axis] = position;
        Bounds part =
            leaf->flags & (LEAF_IS_INSTANCE | LEAF_DRIFTS) ? limit : clip_triangle(leaf, axis, position, is_low);
        *(is_low ? low_part : high_part) =
            (struct RTCBounds){fmaxf(part.low[0], limit.low[0]),   fmaxf(part.low[1], limit.low[1]),
                               fmaxf(part.low[2], limit.low[2]),   0,
                               fminf(part.high[0], limit.high[0]), fminf(part.high[1], limit.high[1]),
                               fminf(part.high[2], limit.high[2]), 0};
    }
}

static size_t list_primitives(const Leaf *leaves, size_t count, struct RTCBuildPrimitive *primitives, Bounds *all) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        if (!leaf_is_valid(&leaves[i])) continue;
        Bounds b = leaf_bounds(&leaves[i]);
        *all = bounds_union(*all, b);
        primitives[listed++] =
            (struct RTCBuildPrimitive){b.low[0], b.low[1], b.low[2], 0, b.high[0], b.high[1], b.high[2], (unsigned)i};
    }
    return listed;
}

static bool report_progress(void *user, double done) {
    const TreeBuilder *builder = ((const Building *)user)->builder;
    return watch_allows(builder->host.watch, builder->done + builder->share * done);
}

photic_status binary_build(const TreeBuilder *builder, const Leaf *leaves, size_t count, BinaryTree *tree,
                           photic_error *error) {
    *tree = (BinaryTree){.memory = rtcNewBVH(builder->embree), .root.bounds = bounds_empty()};
    TRY(embree_status(builder->embree, error));
    Building building = {leaves, false, builder};
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.primitiveArrayCapacity = builder->spatial_splits ? count + count / 2 + 64 : count;
    arguments.primitives = allocate(builder->host.memory, struct RTCBuildPrimitive, arguments.primitiveArrayCapacity);
    if (!arguments.primitives) return out_of_memory(error);
    arguments.primitiveCount = list_primitives(leaves, count, arguments.primitives, &tree->root.bounds);
    arguments.buildQuality = builder->spatial_splits ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM;
    arguments.maxDepth = 96;
    arguments.maxLeafSize = 1;
    arguments.bvh = tree->memory;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_bounds;
    arguments.createLeaf = create_leaf;
    arguments.splitPrimitive = builder->spatial_splits ? split_leaf : NULL;
    arguments.buildProgress = report_progress;
    arguments.userPtr = &building;
    if (arguments.primitiveCount) tree->root.subtree = (Subtree)rtcBuildBVH(&arguments);
    memory_free(arguments.primitives);
    TRY(embree_status(builder->embree, error));
    if (building.lacks_memory) return out_of_memory(error);

    tree->leaf_count = tree->root.subtree ? leaves_under(tree->root) : 0;
    tree->wide_node_count = tree->leaf_count > 1 ? wide_nodes_in(tree->root, 1) : 0;
    if (!tree->wide_node_count) tree->wide_node_count = 1;
    return PHOTIC_OK;
}

void binary_free(BinaryTree *tree) {
    if (tree->memory) rtcReleaseBVH(tree->memory);
}

static int fill_slots(Branch branch, int most, Branch *slots) {
    const BinaryNode *node = node_of(branch);
    int share = node ? node->shares[most - 1] : 0;
    if (!share) {
        *slots = branch;
        return 1;
    }
    int count = fill_slots(node->children[0], share, slots);
    return count + fill_slots(node->children[1], most - share, slots + count);
}

int gather_slots(Branch branch, Branch slots[WIDTH]) {
    if (!branch.subtree) return 0;
    return fill_slots(branch, wide_nodes_in(branch, 1) ? WIDTH : 1, slots);
}

static int list_leaves(Branch branch, Branch *leaves) {
    const BinaryNode *node = node_of(branch);
    if (!node) {
        *leaves = branch;
        return 1;
    }
    int count = list_leaves(node->children[0], leaves);
    return count + list_leaves(node->children[1], leaves + count);
}

int gather_leaves(Branch slot, Branch leaves[SLOT_LEAVES]) {
    return wide_nodes_in(slot, 1) ? 0 : list_leaves(slot, leaves);
}

size_t binary_node_size(void) { return sizeof(BinaryNode); }
