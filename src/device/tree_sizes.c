#include "device/tree_sizes.h"

#include "device/bvh/binary.h"
#include "device/placement.h"

#define LEAVES_PER_NODE 9.0     /* as the builder usually fills them */
#define EMBREE_LEAF_BYTES 100.0 /* for a triangle: its copy, its share of the nodes, and the builder's reference */

typedef struct LeafCounts {
    double all, largest; /* the second of one tree */
} LeafCounts;

/* Without the memory to tell which are baked, all count as instances. */
static LeafCounts count_leaves(const FlatScene *flat) {
    const KernelScene *scene = &flat->kernel;
    bool *is_baked = allocate(flat->host.memory, bool, (size_t)scene->instance_count + scene->mesh_count);
    bool is_known = is_baked && choose_baked_instances(flat, is_baked);
    bool *is_all_baked = is_known ? is_baked + scene->instance_count : NULL;
    double world = 0;
    for (size_t i = 0; i < scene->instance_count; i++) {
        uint32_t mesh = scene->instances[i].mesh;
        if (is_known) is_all_baked[mesh] = is_baked[i];
        world += is_known && is_baked[i] ? scene->meshes[mesh].triangle_count : 1;
    }
    LeafCounts counts = {world, world};
    for (size_t i = 0; i < scene->mesh_count; i++) {
        double own = is_known && is_all_baked[i] ? 0 : scene->meshes[i].triangle_count;
        counts = (LeafCounts){counts.all + own, greater(counts.largest, own)};
    }
    memory_free(is_baked);
    return counts;
}

/* A tree is made from its leaves and a binary tree; at the end all are copied into one block. */
TreeBytes wide_tree_bytes(const FlatScene *flat) {
    LeafCounts leaves = count_leaves(flat);
    double kept = leaves.all * (sizeof(Leaf) + (sizeof(WideNode) + sizeof(float)) / LEAVES_PER_NODE);
    return (TreeBytes){kept + greater(kept, leaves.largest * (double)(sizeof(Leaf) + binary_node_size())), kept};
}

double embree_building_bytes(const FlatScene *flat) { return count_leaves(flat).all * EMBREE_LEAF_BYTES; }
