#include "device/cpu/stream_scene.h"

enum { QUICK_TRIANGLES = 1 << 20, MOST_TRIANGLES = 1 << 23, PATHS_PER_TRIANGLE = 16 };
enum { MOST_INSTANCES = 1 << 18 }; /* with more, the build would take several times the scene's memory */

uint64_t paths_before_stream(const FlatScene *flat, bool is_edited) {
    /* Embree's boxes follow a drifting triangle through time, where ours hold all of its way. */
    if (flat->kernel.instance_count > MOST_INSTANCES || flat->kernel.has_drifts) return UINT64_MAX;
    uint64_t triangles = 0;
    for (size_t i = 0; i < flat->kernel.mesh_count; i++) triangles += flat->kernel.meshes[i].triangle_count;
    if (triangles > MOST_TRIANGLES) return UINT64_MAX;
    return triangles <= QUICK_TRIANGLES || is_edited ? 0 : PATHS_PER_TRIANGLE * triangles;
}

/* The trees move into one block. In that of the previous commit, those that keep their place stay as they are. */
static photic_status join_trees(Memory *memory, StreamTrees *previous, StreamTrees *trees, photic_error *error) {
    const SceneBvh *bvh = &trees->bvh;
    bool fits = previous && memory_size(previous->quads) >= bvh->quad_count * sizeof(Quad);
    for (const PlacedTree *placed = bvh->trees; fits && placed < bvh->trees + bvh->tree_count; placed++)
        fits = !placed->tree.is_lent || (Quad *)placed->tree.nodes == previous->quads + placed->start;
    trees->quads =
        fits ? previous->quads : allocate(memory, Quad, bvh->quad_count + (previous ? bvh->quad_count / 16 : 0));
    if (!trees->quads) return out_of_memory(error);
    if (fits) previous->quads = NULL;
    for (PlacedTree *placed = bvh->trees; placed < bvh->trees + bvh->tree_count; placed++)
        if (placed->tree.nodes) tree_lend(&placed->tree, trees->quads + placed->start);
    return PHOTIC_OK;
}

photic_status stream_trees_build(const TreeBuilder *builder, const FlatScene *flat, StreamTrees *previous,
                                 StreamTrees *trees, photic_error *error) {
    photic_status status = scene_bvh_build(builder, flat, previous ? &previous->bvh : NULL, &trees->bvh, error);
    if (status == PHOTIC_OK) status = join_trees(flat->host.memory, previous, trees, error);
    if (status != PHOTIC_OK) stream_trees_free(trees);
    return status;
}

void stream_trees_free(StreamTrees *trees) {
    scene_bvh_free(&trees->bvh);
    memory_free(trees->quads);
    trees->quads = NULL;
}
