#include "device/bvh/tree.h"

#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"

enum { NODES_PER_TASK = 2048, SHARED_LEVELS = 3, MOST_SUBTREES = WIDTH * WIDTH * WIDTH };

/* ---- Fitting boxes to a tree whose shape is settled ---- */

typedef struct Fitted {
    Bounds bounds;
    float leaf_area;
} Fitted;

typedef struct Fitting {
    Tree *tree;
    const Bounds *leaf_boxes; /* NULL for the leaves' own */
    Fitted *nodes;
} Fitting;

static void fit_slots(const Fitting *fitting, size_t index, Bounds slots[WIDTH], float *leaf_area) {
    const Tree *tree = fitting->tree;
    const WideNode *node = &tree->nodes[index];
    size_t child = index + node->nodes / NODE_QUADS;
    size_t leaf = (node->leaves - (tree->node_count - index) * NODE_QUADS) / LEAF_QUADS;
    for (int slot = 0; slot < WIDTH; slot++) slots[slot] = bounds_empty();
    for (uint32_t bits = node->present; bits; bits &= bits - 1) {
        int bit = __builtin_ctz(bits);
        Fitted part;
        if (bit >= FIRST_NODE_BIT) {
            part = fitting->nodes[child++];
        } else {
            part.bounds = fitting->leaf_boxes ? fitting->leaf_boxes[leaf] : leaf_bounds(&tree->leaves[leaf]);
            part.leaf_area = half_area(part.bounds);
            leaf++;
        }
        slots[bit % WIDTH] = bounds_union(slots[bit % WIDTH], part.bounds);
        *leaf_area += part.leaf_area;
    }
}

/* Every plane stands at least MARGIN of a step outside its box, which covers the traversal's rounding. Returns the
 * step's bits, of which the lower half is zero. */
static uint32_t quantize_axis(WideNode *node, int axis, Bounds all, const Bounds slots[WIDTH], double least_step) {
    const double MARGIN = 1.0 / 64;
    double start = all.low[axis] - greater(least_step, ((double)all.high[axis] - all.low[axis]) / 253) / 16;
    float origin = (float)start;
    node->origin[axis] = origin = origin < start ? origin : nextafterf(origin, -INFINITY);
    float step = (float)greater(least_step, ((double)all.high[axis] - origin) / 254.9);
    uint32_t bits = 0;
    memcpy(&bits, &step, sizeof bits);
    bits = (bits + 0xffffu) & 0xffff0000u;
    memcpy(&step, &bits, sizeof bits);
    double steps_per_unit = 1.0 / step;
    for (int slot = 0; slot < WIDTH; slot++) {
        if (!(node->present >> slot & 0x01010101u)) continue;
        node->planes[axis][0][slot] = (uint8_t)(((double)slots[slot].low[axis] - origin) * steps_per_unit - MARGIN);
        node->planes[axis][1][slot] =
            (uint8_t)(((double)slots[slot].high[axis] - origin) * steps_per_unit + MARGIN + 1);
    }
    return bits;
}

static void quantize(WideNode *node, Bounds all, const Bounds slots[WIDTH]) {
    double least_step = 1e-30;
    for (int axis = 0; axis < 3; axis++) least_step = greater(least_step, 0x1p-22 * (all.high[axis] - all.low[axis]));
    uint32_t steps[3];
    for (int axis = 0; axis < 3; axis++) steps[axis] = quantize_axis(node, axis, all, slots, least_step);
    node->steps_xy = steps[0] | steps[1] >> 16;
    memcpy(&node->step_z, &steps[2], sizeof node->step_z);
}

static void quantize_nodes(void *context, size_t task, int worker) {
    (void)worker;
    const Fitting *fitting = context;
    for (size_t i = task * NODES_PER_TASK; i < (task + 1) * NODES_PER_TASK && i < fitting->tree->node_count; i++) {
        WideNode *node = &fitting->tree->nodes[i];
        if (!node->present) continue;
        Bounds slots[WIDTH];
        fit_slots(fitting, i, slots, &(float){0});
        quantize(node, fitting->nodes[i].bounds, slots);
    }
}

/* Returns each node's box, or NULL when out of memory. */
static Fitted *fit_tree(const Host *host, Tree *tree, const Bounds *leaf_boxes) {
    Fitting fitting = {tree, leaf_boxes, allocate(host->memory, Fitted, tree->node_count)};
    if (!fitting.nodes) return NULL;
    for (size_t i = tree->node_count; i-- > 0;) {
        Fitted *fitted = &fitting.nodes[i];
        Bounds slots[WIDTH];
        fit_slots(&fitting, i, slots, &fitted->leaf_area);
        fitted->bounds = bounds_empty();
        for (int slot = 0; slot < WIDTH; slot++) fitted->bounds = bounds_union(fitted->bounds, slots[slot]);
    }
    parallel_for(host->threads, (tree->node_count - 1) / NODES_PER_TASK + 1, quantize_nodes, &fitting);
    tree->bounds = fitting.nodes->bounds;
    return fitting.nodes;
}

/* A node's area over that of the leaves in it, which no scale changes. */
static float looseness_of(Fitted node) { return (half_area(node.bounds) + 1e-30f) / (node.leaf_area + 1e-30f); }

bool tree_refit(const Host *host, Tree *tree) {
    Fitted *fitted = tree->looseness ? fit_tree(host, tree, NULL) : NULL;
    if (!fitted) return false;
    double growth = 0;
    for (size_t i = 0; i < tree->node_count; i++) growth += looseness_of(fitted[i]) / tree->looseness[i];
    memory_free(fitted);
    return growth < 1.5 * tree->node_count;
}

/* A node's children lie side by side, so it gets copies of the two roots. */
bool tree_join(Memory *memory, const Tree *first, const Tree *second, Tree *joint) {
    WideNode *nodes = allocate(memory, WideNode, 3);
    if (!nodes) return false;
    *joint = (Tree){nodes, .node_count = 3, .depth = 1 + (first->depth > second->depth ? first->depth : second->depth),
                    .bounds = bounds_union(first->bounds, second->bounds)};
    nodes[0] = (WideNode){.present = 3u << FIRST_NODE_BIT, .nodes = NODE_QUADS};
    quantize(nodes, joint->bounds, (const Bounds[WIDTH]){first->bounds, second->bounds});
    for (int i = 1; i < 3; i++) {
        uint32_t distance = i == 1 ? 2 * NODE_QUADS : NODE_QUADS + (uint32_t)tree_quads(first);
        nodes[i] = *(i == 1 ? first : second)->nodes;
        nodes[i].nodes += distance;
        nodes[i].leaves += distance;
    }
    return true;
}

static Box slot_box(const WideNode *node, int slot, const Quad rows[3]) {
    float steps[3] = {0, 0, node->step_z};
    memcpy(steps, (uint32_t[]){node->steps_xy & 0xffff0000u, node->steps_xy << 16}, 2 * sizeof *steps);
    double middle[3], half[3], low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        half[axis] = 0.5 * steps[axis] * (node->planes[axis][1][slot] - node->planes[axis][0][slot]);
        middle[axis] = node->origin[axis] + (double)steps[axis] * node->planes[axis][0][slot] + half[axis];
    }
    for (int i = 0; i < 3; i++) {
        Vector row = {rows[i].x, rows[i].y, rows[i].z};
        double centre = vector_dot(row, vector_of(middle)) + rows[i].w;
        double reach = vector_dot((Vector){fabs(row.x), fabs(row.y), fabs(row.z)}, vector_of(half));
        low[i] = centre - reach;
        high[i] = centre + reach;
    }
    return (Box){vector_of(low), vector_of(high)};
}

static void enclose_node(const WideNode *node, const Quad rows[3], int levels, Box *box) {
    const WideNode *child = node + node->nodes / NODE_QUADS;
    for (int slot = 0; slot < WIDTH; slot++) {
        if (!(node->present >> slot & 0x01010101u)) continue;
        bool holds_node = node->present >> (FIRST_NODE_BIT + slot) & 1;
        Box grown = box_union(*box, slot_box(node, slot, rows));
        Vector growth = vector_sub(box_size(grown), box_size(*box));
        if (!holds_node || !levels)
            *box = grown;
        else if (growth.x + growth.y + growth.z > 0)
            enclose_node(child, rows, levels - 1, box);
        child += holds_node;
    }
}

void tree_enclose(const Tree *tree, const Quad rows[3], int levels, Box *box) {
    enclose_node(tree->nodes, rows, levels, box);
}

/* ---- Turning a binary tree into a wide one ---- */

typedef struct Job {
    Branch branch;
    uint32_t node, level;
} Job;

/* Threads take their places in any order, which changes no ray's course. */
typedef struct Widening {
    Tree *tree;
    const Leaf *source;
    Bounds *leaf_boxes;
    atomic_uint next_node, next_leaf, depth;
    Job subtrees[MOST_SUBTREES];
    size_t subtree_count;
} Widening;

/* Greedily gives each child the slot towards whose corner it lies. Slots that stay empty get a subtree of 0. */
static void assign_slots(Branch parent, Branch slots[WIDTH]) {
    Branch children[WIDTH];
    int count = gather_slots(parent, children);
    float fits[WIDTH][WIDTH] = {0};
    for (int child = 0; child < count; child++)
        for (int axis = 0; axis < 3; axis++) {
            const Bounds *own = &children[child].bounds;
            float offset = (own->low[axis] - parent.bounds.low[axis]) + (own->high[axis] - parent.bounds.high[axis]);
            for (int slot = 0; slot < WIDTH; slot++) fits[child][slot] += slot >> axis & 1 ? offset : -offset;
        }
    memset(slots, 0, WIDTH * sizeof *slots);
    for (uint32_t waiting = (1u << count) - 1, free_slots = (1u << WIDTH) - 1; waiting;) {
        int best_child = __builtin_ctz(waiting), best_slot = __builtin_ctz(free_slots);
        for (uint32_t some = waiting; some; some &= some - 1)
            for (uint32_t open = free_slots; open; open &= open - 1)
                if (fits[__builtin_ctz(some)][__builtin_ctz(open)] > fits[best_child][best_slot]) {
                    best_child = __builtin_ctz(some);
                    best_slot = __builtin_ctz(open);
                }
        slots[best_slot] = children[best_child];
        waiting ^= 1u << best_child;
        free_slots ^= 1u << best_slot;
    }
}

/* Returns the node's `present`, and what each of those bits stands for. */
static uint32_t list_parts(Branch branch, Branch parts[FIRST_NODE_BIT + WIDTH]) {
    Branch *slots = parts + FIRST_NODE_BIT, leaves[SLOT_LEAVES];
    assign_slots(branch, slots);
    uint32_t present = 0;
    for (int slot = 0; slot < WIDTH; slot++) {
        if (!slots[slot].subtree) continue;
        int count = gather_leaves(slots[slot], leaves);
        if (!count) present |= 1u << (FIRST_NODE_BIT + slot);
        for (int k = 0; k < count; k++) {
            parts[k * WIDTH + slot] = leaves[k];
            present |= 1u << (k * WIDTH + slot);
        }
    }
    return present;
}

static void widen(Widening *widening, Job job) {
    Tree *tree = widening->tree;
    Branch parts[FIRST_NODE_BIT + WIDTH];
    uint32_t present = list_parts(job.branch, parts),
             node_count = (uint32_t)__builtin_popcount(present >> FIRST_NODE_BIT);
    uint32_t child = atomic_fetch_add(&widening->next_node, node_count);
    uint32_t leaf = atomic_fetch_add(&widening->next_leaf, (uint32_t)__builtin_popcount(present) - node_count);
    tree->nodes[job.node] = (WideNode){.present = present,
                                       .nodes = (child - job.node) * NODE_QUADS,
                                       .leaves = (tree->node_count - job.node) * NODE_QUADS + leaf * LEAF_QUADS};
    for (unsigned seen = widening->depth; seen < job.level;)
        atomic_compare_exchange_weak(&widening->depth, &seen, job.level);
    for (uint32_t bits = present; bits; bits &= bits - 1) {
        Branch part = parts[__builtin_ctz(bits)];
        if (__builtin_ctz(bits) < FIRST_NODE_BIT) {
            if (widening->leaf_boxes) widening->leaf_boxes[leaf] = part.bounds;
            tree->leaves[leaf++] = widening->source[leaf_index(part)];
        } else if (job.level + 1 == SHARED_LEVELS) {
            widening->subtrees[widening->subtree_count++] = (Job){part, child++, job.level + 1};
        } else {
            widen(widening, (Job){part, child++, job.level + 1});
        }
    }
}

static void widen_subtree(void *context, size_t index, int worker) {
    (void)worker;
    Widening *widening = context;
    widen(widening, widening->subtrees[index]);
}

static bool fill_tree(const Host *host, const BinaryTree *binary, Widening *widening) {
    Tree *tree = widening->tree;
    widen(widening, (Job){binary->root, 0, 0});
    parallel_for(tree->node_count > NODES_PER_TASK ? host->threads : 1, widening->subtree_count, widen_subtree,
                 widening);
    tree->depth = widening->depth;
    Fitted *fitted = fit_tree(host, tree, widening->leaf_boxes);
    if (!fitted) return false;
    for (size_t i = 0; tree->looseness && i < tree->node_count; i++) tree->looseness[i] = looseness_of(fitted[i]);
    memory_free(fitted);
    return true;
}

static photic_status widen_tree(const TreeBuilder *builder, const BinaryTree *binary, const Leaf *leaves, size_t count,
                                Tree *tree, photic_error *error) {
    Memory *memory = builder->host.memory;
    *tree = (Tree){.node_count = binary->wide_node_count, .leaf_count = binary->leaf_count};
    tree->nodes = memory_allocate(memory, tree_quads(tree), sizeof(Quad));
    if (!tree->nodes) return out_of_memory(error);
    tree->leaves = (Leaf *)(tree->nodes + tree->node_count);
    Widening widening = {.tree = tree, .source = leaves, .next_node = 1};
    if (builder->spatial_splits) {
        widening.leaf_boxes = allocate(memory, Bounds, tree->leaf_count);
        if (!widening.leaf_boxes) return out_of_memory(error);
    } else if (tree->leaf_count == count) {
        tree->looseness = allocate(memory, float, tree->node_count);
        if (!tree->looseness) return out_of_memory(error);
    }
    bool is_filled = fill_tree(&builder->host, binary, &widening);
    memory_free(widening.leaf_boxes);
    return is_filled ? PHOTIC_OK : out_of_memory(error);
}

photic_status tree_build(const TreeBuilder *builder, const Leaf *leaves, size_t count, Tree *tree,
                         photic_error *error) {
    *tree = (Tree){0};
    BinaryTree binary;
    photic_status status = binary_build(builder, leaves, count, &binary, error);
    if (status == PHOTIC_OK) status = widen_tree(builder, &binary, leaves, count, tree, error);
    binary_free(&binary);
    if (status != PHOTIC_OK) tree_free(tree);
    return status;
}

void tree_lend(Tree *tree, Quad *quads) {
    if ((Quad *)tree->nodes == quads) return;
    memcpy(quads, tree->nodes, tree_quads(tree) * sizeof(Quad));
    if (!tree->is_lent) memory_free(tree->nodes);
    tree->nodes = (WideNode *)quads;
    tree->leaves = (Leaf *)(tree->nodes + tree->node_count);
    tree->is_lent = true;
}

void tree_free(Tree *tree) {
    if (!tree->is_lent) memory_free(tree->nodes);
    memory_free(tree->looseness);
    *tree = (Tree){0};
}
