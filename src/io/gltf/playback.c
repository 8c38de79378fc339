/* Moving a model that is already in the scene to another time. */
#include <string.h>

#include "io/gltf/gltf.h"
#include "scene/checks.h"
#include "scene/edits.h"

static bool needs_deforming(const Gltf *gltf, const GltfShape *shape) {
    return shape->deforms && holds(gltf->load.scene->meshes, shape->id);
}

static void deform_again(Reader *reader, size_t index) {
    const Gltf *gltf = reader->gltf;
    const GltfShape *shape = &gltf->shapes.items[index];
    if (!needs_deforming(gltf, shape)) return;
    Mesh *mesh = &gltf->load.scene->meshes.items[shape->id.index].mesh, posed = {0};
    gltf_build_shape(reader, shape, &posed);
    if (is_ok(reader)) {
        memcpy(mesh->vertices, posed.vertices, memory_size(posed.vertices));
        if (posed.tangents) memcpy(mesh->tangents, posed.tangents, memory_size(posed.tangents));
        Quad *drifts = mesh->drifts;
        mesh->drifts = posed.drifts;
        posed.drifts = drifts;
        mesh->bounds = posed.bounds;
    }
    mesh_free(&posed);
}

photic_status gltf_move_to(void *state, double time, photic_error *error) {
    Gltf *gltf = state;
    Scene *scene = gltf->load.scene;
    Reader reader = {gltf, PHOTIC_OK, error};
    gltf->time = time;
    gltf->spent_bytes = 0;
    gltf_pose_nodes(&reader);
    reader_for_each(&reader, gltf->shapes.count, deform_again);
    for (size_t i = 0; i < gltf->shapes.count; i++)
        if (needs_deforming(gltf, &gltf->shapes.items[i])) scene_mark_moved(scene, gltf->shapes.items[i].id.index);
    for (size_t i = 0; i < json_array_size(gltf->lists.nodes) && is_ok(&reader); i++)
        if (gltf->nodes[i].is_moving) gltf_move_node(&reader, &gltf->nodes[i]);
    return error_locate(error, reader.status, "%s", gltf->options.file);
}
