/* The public calls that change a scene: each checks its arguments, loads the files they name, and undoes a failure. */
#include "api/handles.h"
#include "base/options.h"
#include "io/image_file.h"
#include "io/light_file.h"
#include "io/model.h"
#include "io/scene_file.h"
#include "io/volume_file.h"
#include "scene/edits.h"
#include "scene/mend.h"
#include "scene/shapes.h"

/* Starts an edit of `scene`: declares `chosen`, and the `mark` to return to. */
#define BEGIN_EDIT(name, NAME, options)   \
    REQUIRE(scene);                       \
    CHECKED_OPTIONS(name, NAME, options); \
    SceneMark mark = scene_mark(&scene->scene)

static photic_status end_edit(photic_scene *scene, const SceneMark *mark, uint32_t change, photic_status status) {
    if (status != PHOTIC_OK) scene_roll_back(&scene->scene, mark);
    return note_change(scene, change, status);
}

static photic_status load_if_named(Scene *scene, const char *file, photic_image_id *id, photic_error *error) {
    if (!file) return PHOTIC_OK;
    Image image;
    TRY(image_load(scene->host.memory, file, &image, error));
    return scene_add_image(scene, &image, id, error);
}

photic_status photic_scene_load(photic_scene *scene, const photic_model_options *model, photic_settings *settings,
                                photic_error *error) {
    BEGIN_EDIT(model, MODEL, model);
    if (!chosen.file) return fail(error, PHOTIC_INVALID, "the model's file is NULL");
    photic_settings unused = {default_render(), default_display()};
    if (!settings) settings = &unused;
    TRY(options_check_marker(PHOTIC_GROUP_RENDER, &settings->render, error));
    TRY(options_check_marker(PHOTIC_GROUP_DISPLAY, &settings->display, error));
    bool is_scene_file = path_has_extension(chosen.file, ".json");
    begin_watched(scene, "reading");
    photic_status status = is_scene_file ? scene_file_load(&scene->scene, &chosen, settings, error)
                                         : model_load(&scene->scene, &chosen, NULL, error);
    if (status == PHOTIC_OK && !is_scene_file) status = scene_mend(&scene->scene, &mark, chosen.file, error);
    /* A scene file has replaced the camera and the environment by now, so it is too late to cancel. */
    if (status == PHOTIC_OK && is_scene_file) scene->watch.cancel = NULL;
    return end_edit(scene, &mark, PHOTIC_CHANGED_CONTENT, end_watched(scene, status, error));
}

photic_status photic_scene_add_image(photic_scene *scene, const photic_image_data *data, photic_image_id *image,
                                     photic_error *error) {
    REQUIRE(scene);
    REQUIRE(data);
    Image copy;
    TRY(image_from_data(scene->scene.host.memory, data, &copy, error));
    return note_change(scene, PHOTIC_CHANGED_CONTENT, scene_add_image(&scene->scene, &copy, image, error));
}

photic_status photic_scene_add_texture(photic_scene *scene, const photic_texture_options *options,
                                       photic_texture_id *texture, photic_error *error) {
    BEGIN_EDIT(texture, TEXTURE, options);
    TRY(load_if_named(&scene->scene, chosen.file, &chosen.image, error));
    return end_edit(scene, &mark, PHOTIC_CHANGED_MATERIALS, scene_add_texture(&scene->scene, &chosen, texture, error));
}

photic_status photic_scene_add_material(photic_scene *scene, const photic_material_options *options,
                                        photic_material_id *material, photic_error *error) {
    BEGIN_EDIT(material, MATERIAL, options);
    return end_edit(scene, &mark, PHOTIC_CHANGED_MATERIALS,
                    scene_add_material(&scene->scene, &chosen, material, error));
}

photic_status photic_scene_add_mesh(photic_scene *scene, const photic_mesh_data *data, photic_mesh_id *mesh,
                                    photic_error *error) {
    REQUIRE(scene);
    REQUIRE(data);
    Mesh copy;
    TRY(mesh_from_data(scene->scene.host.memory, data, &copy, error));
    return note_change(scene, PHOTIC_CHANGED_CONTENT, scene_add_mesh(&scene->scene, &copy, mesh, error));
}

photic_status photic_scene_add_shape(photic_scene *scene, const photic_shape_options *options, photic_mesh_id *mesh,
                                     photic_error *error) {
    BEGIN_EDIT(shape, SHAPE, options);
    return end_edit(scene, &mark, PHOTIC_CHANGED_CONTENT, scene_add_shape(&scene->scene, chosen.type, mesh, error));
}

photic_status photic_scene_add_object(photic_scene *scene, const photic_object_options *options,
                                      photic_object_id *object, photic_error *error) {
    BEGIN_EDIT(object, OBJECT, options);
    TRY(end_edit(scene, &mark, PHOTIC_CHANGED_CONTENT, scene_add_object(&scene->scene, &chosen, NULL, error)));
    photic_object_id id = scene_settle_object(&scene->scene);
    if (object) *object = id;
    return PHOTIC_OK;
}

photic_status photic_scene_add_light(photic_scene *scene, const photic_light_options *options, photic_light_id *light,
                                     photic_error *error) {
    BEGIN_EDIT(light, LIGHT, options);
    TRY(end_edit(scene, &mark, PHOTIC_CHANGED_LIGHTING, light_load(&scene->scene, &chosen, error)));
    photic_light_id id = scene_settle_light(&scene->scene);
    if (light) *light = id;
    return PHOTIC_OK;
}

photic_status photic_scene_add_volume(photic_scene *scene, const photic_volume_options *options, photic_error *error) {
    BEGIN_EDIT(volume, VOLUME, options);
    return end_edit(scene, &mark, PHOTIC_CHANGED_LIGHTING, volume_load(&scene->scene, &chosen, error));
}

photic_status photic_scene_add_section(photic_scene *scene, const photic_section_options *options,
                                       photic_error *error) {
    BEGIN_EDIT(section, SECTION, options);
    return end_edit(scene, &mark, PHOTIC_CHANGED_CONTENT, scene_add_section(&scene->scene, &chosen, error));
}

photic_status photic_scene_move_vertices(photic_scene *scene, photic_mesh_id mesh, const float *positions,
                                         const float *normals, photic_error *error) {
    REQUIRE(scene);
    REQUIRE(positions);
    return note_change(scene, PHOTIC_CHANGED_VERTICES,
                       scene_move_vertices(&scene->scene, mesh, positions, normals, error));
}

photic_status photic_scene_blur_vertices(photic_scene *scene, photic_mesh_id mesh, const float *end_positions,
                                         photic_error *error) {
    REQUIRE(scene);
    REQUIRE(end_positions);
    return note_change(scene, PHOTIC_CHANGED_VERTICES, scene_blur_vertices(&scene->scene, mesh, end_positions, error));
}

photic_camera_options photic_scene_get_camera(const photic_scene *scene) {
    return scene ? scene->scene.camera : default_camera();
}

photic_environment_options photic_scene_get_environment(const photic_scene *scene) {
    return scene ? scene->scene.environment : default_environment();
}

photic_backdrop_options photic_scene_get_backdrop(const photic_scene *scene) {
    return scene ? scene->scene.backdrop : default_backdrop();
}

photic_status photic_scene_set_camera(photic_scene *scene, const photic_camera_options *options, photic_error *error) {
    BEGIN_EDIT(camera, CAMERA, options);
    if (options_are_equal(PHOTIC_GROUP_CAMERA, &chosen, &scene->scene.camera)) return PHOTIC_OK;
    return end_edit(scene, &mark, PHOTIC_CHANGED_CAMERA, scene_set_camera(&scene->scene, &chosen, error));
}

#define is_unchanged(name, NAME)                                            \
    (options_are_equal(PHOTIC_GROUP_##NAME, &chosen, &scene->scene.name) && \
     chosen.image.stamp == scene->scene.name.image.stamp)

photic_status photic_scene_set_environment(photic_scene *scene, const photic_environment_options *options,
                                           photic_error *error) {
    BEGIN_EDIT(environment, ENVIRONMENT, options);
    if (is_unchanged(environment, ENVIRONMENT)) return PHOTIC_OK;
    TRY(load_if_named(&scene->scene, chosen.file, &chosen.image, error));
    return end_edit(scene, &mark, PHOTIC_CHANGED_LIGHTING, scene_set_environment(&scene->scene, &chosen, error));
}

photic_status photic_scene_set_backdrop(photic_scene *scene, const photic_backdrop_options *options,
                                        photic_error *error) {
    BEGIN_EDIT(backdrop, BACKDROP, options);
    if (is_unchanged(backdrop, BACKDROP)) return PHOTIC_OK;
    TRY(load_if_named(&scene->scene, chosen.file, &chosen.image, error));
    return end_edit(scene, &mark, PHOTIC_CHANGED_LIGHTING, scene_set_backdrop(&scene->scene, &chosen, error));
}
