/* The public calls that change a scene: each checks its arguments, loads the files they name, and undoes a failure. */
#include "api/handles.h"
#include "base/options.h"
#include "io/image_file.h"
#include "io/light_file.h"
#include "io/model.h"
#include "io/scene_file.h"
#include "io/volume_file.h"
#include "scene/mend.h"
#include "scene/shapes.h"

static photic_status require(const void *argument, const char *name, photic_error *error) {
    return argument ? PHOTIC_OK : fail(error, PHOTIC_INVALID, "%s is NULL", name);
}

/* Starts an edit of `scene`: declares `mark`, and `copy` as the checked options or, for NULL, the defaults. */
#define BEGIN_EDIT(name, NAME, options)                                       \
    TRY(require(scene, "the scene", error));                                  \
    photic_##name##_options copy = (options) ? *(options) : default_##name(); \
    TRY(options_check(PHOTIC_GROUP_##NAME, &copy, error));                    \
    SceneMark mark = scene_mark(&scene->scene)

/* `mark` may be NULL after a step that cleans up for itself. */
static photic_status end_edit(photic_scene *scene, const SceneMark *mark, photic_status status) {
    if (status == PHOTIC_OK)
        scene->has_edits = true;
    else if (mark)
        scene_roll_back(&scene->scene, mark);
    return status;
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
    TRY(require(copy.file, "the model's file", error));
    photic_settings unused = {default_render(), default_display()};
    if (!settings) settings = &unused;
    TRY(options_check_marker(PHOTIC_GROUP_RENDER, &settings->render, error));
    TRY(options_check_marker(PHOTIC_GROUP_DISPLAY, &settings->display, error));
    bool is_scene_file = path_has_extension(copy.file, ".json");
    photic_status status = is_scene_file ? scene_file_load(&scene->scene, &copy, settings, error)
                                         : model_load(&scene->scene, &copy, NULL, error);
    if (status == PHOTIC_OK && !is_scene_file) status = scene_mend(&scene->scene, &mark, copy.file, error);
    return end_edit(scene, &mark, status);
}

photic_status photic_scene_add_image(photic_scene *scene, const photic_image_data *data, photic_image_id *image,
                                     photic_error *error) {
    TRY(require(scene, "the scene", error));
    TRY(require(data, "the image data", error));
    Image copy;
    TRY(image_from_data(scene->scene.host.memory, data, &copy, error));
    return end_edit(scene, NULL, scene_add_image(&scene->scene, &copy, image, error));
}

photic_status photic_scene_add_texture(photic_scene *scene, const photic_texture_options *options,
                                       photic_texture_id *texture, photic_error *error) {
    BEGIN_EDIT(texture, TEXTURE, options);
    TRY(load_if_named(&scene->scene, copy.file, &copy.image, error));
    return end_edit(scene, &mark, scene_add_texture(&scene->scene, &copy, texture, error));
}

photic_status photic_scene_add_material(photic_scene *scene, const photic_material_options *options,
                                        photic_material_id *material, photic_error *error) {
    BEGIN_EDIT(material, MATERIAL, options);
    return end_edit(scene, &mark, scene_add_material(&scene->scene, &copy, material, error));
}

photic_status photic_scene_add_mesh(photic_scene *scene, const photic_mesh_data *data, photic_mesh_id *mesh,
                                    photic_error *error) {
    TRY(require(scene, "the scene", error));
    TRY(require(data, "the mesh data", error));
    Mesh copy;
    TRY(mesh_from_data(scene->scene.host.memory, data, &copy, error));
    return end_edit(scene, NULL, scene_add_mesh(&scene->scene, &copy, mesh, error));
}

photic_status photic_scene_add_shape(photic_scene *scene, const photic_shape_options *options, photic_mesh_id *mesh,
                                     photic_error *error) {
    BEGIN_EDIT(shape, SHAPE, options);
    return end_edit(scene, &mark, scene_add_shape(&scene->scene, copy.type, mesh, error));
}

photic_status photic_scene_add_object(photic_scene *scene, const photic_object_options *options,
                                      photic_object_id *object, photic_error *error) {
    BEGIN_EDIT(object, OBJECT, options);
    return end_edit(scene, &mark, scene_add_object(&scene->scene, &copy, object, error));
}

photic_status photic_scene_add_light(photic_scene *scene, const photic_light_options *options, photic_light_id *light,
                                     photic_error *error) {
    (void)light;
    BEGIN_EDIT(light, LIGHT, options);
    return end_edit(scene, &mark, light_load(&scene->scene, &copy, error));
}

photic_status photic_scene_add_volume(photic_scene *scene, const photic_volume_options *options, photic_error *error) {
    BEGIN_EDIT(volume, VOLUME, options);
    return end_edit(scene, &mark, volume_load(&scene->scene, &copy, error));
}

photic_status photic_scene_add_section(photic_scene *scene, const photic_section_options *options,
                                       photic_error *error) {
    BEGIN_EDIT(section, SECTION, options);
    return end_edit(scene, &mark, scene_add_section(&scene->scene, &copy, error));
}

photic_status photic_scene_move_vertices(photic_scene *scene, photic_mesh_id mesh, const float *positions,
                                         const float *normals, photic_error *error) {
    TRY(require(scene, "the scene", error));
    TRY(require(positions, "the array of positions", error));
    return end_edit(scene, NULL, scene_move_vertices(&scene->scene, mesh, positions, normals, error));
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
    return end_edit(scene, &mark, scene_set_camera(&scene->scene, &copy, error));
}

photic_status photic_scene_set_environment(photic_scene *scene, const photic_environment_options *options,
                                           photic_error *error) {
    BEGIN_EDIT(environment, ENVIRONMENT, options);
    TRY(load_if_named(&scene->scene, copy.file, &copy.image, error));
    return end_edit(scene, &mark, scene_set_environment(&scene->scene, &copy, error));
}

photic_status photic_scene_set_backdrop(photic_scene *scene, const photic_backdrop_options *options,
                                        photic_error *error) {
    BEGIN_EDIT(backdrop, BACKDROP, options);
    TRY(load_if_named(&scene->scene, copy.file, &copy.image, error));
    return end_edit(scene, &mark, scene_set_backdrop(&scene->scene, &copy, error));
}
