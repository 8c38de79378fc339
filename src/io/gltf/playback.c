/* Moving a model that is already in the scene to another time. */
#include <string.h>

#include "io/gltf/gltf.h"

static void deform_again(Reader *reader, size_t index) {
    const Gltf *gltf = reader->gltf;
    const GltfShape *shape = &gltf->shapes.items[index];
    if (!shape->deforms) return;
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

#define COPY_AIM(to, from)                                                                                             \
    (memcpy((to).position, (from).position, sizeof(double[3])), memcpy((to).target, (from).target, sizeof(double[3])), \
     memcpy((to).up, (from).up, sizeof(double[3])))

/* The model has been placed twice: from `first` when it was loaded, and from `fresh` just now. */
static void copy_places(Scene *scene, const SceneMark *first, const SceneMark *fresh) {
    for (size_t i = 0; fresh->objects + i < scene->objects.count; i++) {
        SceneObject *to = &scene->objects.items[first->objects + i];
        const SceneObject *from = &scene->objects.items[fresh->objects + i];
        to->transform = from->transform;
        if (to->motion != NONE && from->motion != NONE)
            scene->motions.items[to->motion] = scene->motions.items[from->motion];
    }
    for (size_t i = 0; fresh->lights + i < scene->lights.count; i++)
        COPY_AIM(scene->lights.items[first->lights + i].options, scene->lights.items[fresh->lights + i].options);
    for (size_t i = 0; fresh->model_cameras + i < scene->model_cameras.count; i++)
        COPY_AIM(scene->model_cameras.items[first->model_cameras + i],
                 scene->model_cameras.items[fresh->model_cameras + i]);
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
        if (gltf->shapes.items[i].deforms) scene_mark_moved(scene, gltf->shapes.items[i].id.index);

    SceneMark fresh = scene_mark(scene);
    gltf_place_nodes(&reader);
    if (is_ok(&reader)) copy_places(scene, &gltf->start, &fresh);
    scene_roll_back(scene, &fresh);
    return error_locate(error, reader.status, "%s", gltf->options.file);
}
