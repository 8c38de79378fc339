/* The tree of nodes: its order, its transforms, and which part of it is shown. */
#include "io/gltf/gltf.h"

static Transform local_transform(Reader *reader, const GltfNode *node, double time) {
    double matrix[16], translation[3] = {0, 0, 0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    if (get_numbers(reader, node->json, "matrix", matrix, 16))
        return transform_from_columns(vector_of(matrix), vector_of(matrix + 4), vector_of(matrix + 8),
                                      vector_of(matrix + 12));
    get_numbers(reader, node->json, "translation", translation, 3);
    get_numbers(reader, node->json, "rotation", rotation, 4);
    get_numbers(reader, node->json, "scale", scale, 3);
    gltf_sample(reader, node, PATH_TRANSLATION, time, translation, 3);
    gltf_sample(reader, node, PATH_ROTATION, time, rotation, 4);
    gltf_sample(reader, node, PATH_SCALE, time, scale, 3);
    return transform_from_parts(translation, rotation, scale);
}

static void link_parents(Reader *reader, uint32_t count) {
    Gltf *gltf = reader->gltf;
    for (uint32_t i = 0; i < count; i++)
        gltf->nodes[i] = (GltfNode){.json = json_array_get(gltf->lists.nodes, i),
                                    .parent = NONE,
                                    .position = NONE,
                                    .subtree_size = 1,
                                    .record = NONE,
                                    .shape = NONE,
                                    .camera = NONE};
    for (uint32_t i = 0; i < count; i++) {
        const json_t *children = get_array(reader, gltf->nodes[i].json, "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            uint32_t child = index_at(reader, children, k, gltf->lists.nodes);
            if (child == NONE) return;
            if (gltf->nodes[child].parent != NONE)
                refuse(reader, children, NULL, "node %u is already a child of node %u", child,
                       gltf->nodes[child].parent);
            gltf->nodes[child].parent = i;
        }
    }
}

/* Depth first. Each node is in the order or waiting at most once, so those that wait fit at the order's far end. */
static void sort_nodes(Reader *reader, uint32_t count) {
    Gltf *gltf = reader->gltf;
    uint32_t sorted = 0, waiting = count;
    for (uint32_t i = count; i-- > 0;)
        if (gltf->nodes[i].parent == NONE) gltf->order[--waiting] = i;
    while (waiting < count) {
        uint32_t node = gltf->order[waiting++];
        gltf->nodes[node].position = sorted;
        gltf->order[sorted++] = node;
        const json_t *children = get_array(reader, gltf->nodes[node].json, "children");
        for (size_t k = json_array_size(children); k-- > 0;)
            gltf->order[--waiting] = index_at(reader, children, k, gltf->lists.nodes);
    }
    for (uint32_t i = 0; i < count; i++)
        if (gltf->nodes[i].position == NONE)
            refuse(reader, gltf->nodes[i].json, NULL, "the nodes above it form a cycle");
    while (sorted-- > 0) {
        const GltfNode *node = &gltf->nodes[gltf->order[sorted]];
        if (node->parent != NONE) gltf->nodes[node->parent].subtree_size += node->subtree_size;
    }
}

static void mark_shown(Reader *reader, uint32_t count) {
    Gltf *gltf = reader->gltf;
    const json_t *scenes = gltf->lists.scenes;
    const char *wanted = gltf->load.options->scene;
    uint32_t index =
        wanted ? find_named(reader, scenes, "scene", wanted) : get_index(reader, gltf->root, "scene", scenes);
    const json_t *scene = json_array_get(scenes, index == NONE ? 0 : index), *roots = get_array(reader, scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        uint32_t root = index_at(reader, roots, i, gltf->lists.nodes);
        if (root != NONE) gltf->nodes[root].is_shown = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        GltfNode *node = &gltf->nodes[gltf->order[i]];
        node->is_shown |= node->parent == NONE ? !scene : gltf->nodes[node->parent].is_shown;
        node->is_visible =
            get_flag(reader, get_extension(reader, node->json, "KHR_node_visibility"), "visible", true) &&
            (node->parent == NONE || gltf->nodes[node->parent].is_visible);
    }
}

void gltf_read_nodes(Reader *reader) {
    Gltf *gltf = reader->gltf;
    uint32_t count = (uint32_t)json_array_size(gltf->lists.nodes);
    link_parents(reader, count);
    if (is_ok(reader)) sort_nodes(reader, count);
    if (is_ok(reader)) mark_shown(reader, count);
}

void gltf_pose_nodes(Reader *reader) {
    Gltf *gltf = reader->gltf;
    double shutter = gltf->load.options->shutter;
    const GltfNode above_all = {.to_model = transform_identity(), .to_model_at_close = transform_identity()};
    for (size_t i = 0; i < json_array_size(gltf->lists.nodes) && is_ok(reader); i++) {
        GltfNode *node = &gltf->nodes[gltf->order[i]];
        const GltfNode *parent = node->parent == NONE ? &above_all : &gltf->nodes[node->parent];
        node->is_moving = parent->is_moving || node->samplers[PATH_TRANSLATION] || node->samplers[PATH_ROTATION] ||
                          node->samplers[PATH_SCALE];
        Transform local = local_transform(reader, node, gltf->time);
        node->to_model = transform_multiply(&parent->to_model, &local);
        if (shutter > 0) local = local_transform(reader, node, gltf->time + shutter);
        node->to_model_at_close = transform_multiply(&parent->to_model_at_close, &local);
    }
}
