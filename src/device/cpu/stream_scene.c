#include "device/cpu/stream_scene.h"

#include <string.h>

#include "device/bvh/scene_bvh.h"

enum { QUICK_TRIANGLES = 1 << 20, MOST_TRIANGLES = 1 << 23, PATHS_PER_TRIANGLE = 16 };
enum { MOST_INSTANCES = 1 << 18 }; /* with more, the build would take several times the scene's memory */

uint64_t paths_before_stream(const FlatScene *flat) {
    if (flat->kernel.instance_count > MOST_INSTANCES) return UINT64_MAX;
    uint64_t triangles = 0;
    for (size_t i = 0; i < flat->kernel.mesh_count; i++) triangles += flat->kernel.meshes[i].triangle_count;
    return triangles <= QUICK_TRIANGLES ? 0 : triangles <= MOST_TRIANGLES ? PATHS_PER_TRIANGLE * triangles : UINT64_MAX;
}

static photic_status join_trees(Memory *memory, const SceneBvh *bvh, StreamScene *scene, photic_error *error) {
    Quad *quads = allocate(memory, Quad, bvh->quad_count);
    if (!quads) return out_of_memory(error);
    for (const PlacedTree *placed = bvh->trees; placed < bvh->trees + bvh->tree_count; placed++)
        if (placed->tree.nodes)
            memcpy(quads + placed->start, placed->tree.nodes, tree_quads(&placed->tree) * sizeof(Quad));
    *scene = (StreamScene){{quads, world_tree(bvh)->start}, bvh->features};
    return PHOTIC_OK;
}

photic_status stream_scene_build(RTCDevice embree, const FlatScene *flat, bool spatial_splits, StreamScene *scene,
                                 photic_error *error) {
    TreeBuilder builder = {.host = flat->host, .embree = embree, .spatial_splits = spatial_splits};
    SceneBvh bvh;
    photic_status status = scene_bvh_build(&builder, flat, NULL, &bvh, error);
    if (status == PHOTIC_OK) status = join_trees(flat->host.memory, &bvh, scene, error);
    scene_bvh_free(&bvh);
    return status;
}
