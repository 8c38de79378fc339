#include "scene/scene.h"

#include "base/options.h"
#include "scene/checks.h"

uint32_t scene_next_stamp(Scene *scene) {
    if (++scene->last_stamp == 0) scene->last_stamp = 1;
    return scene->last_stamp;
}

void scene_init(Scene *scene, Host host, uint32_t first_stamp) {
    *scene = (Scene){.host = host,
                     .last_stamp = first_stamp,
                     .camera = default_camera(),
                     .environment = default_environment(),
                     .backdrop = default_backdrop()};
}

SceneMark scene_mark(const Scene *scene) {
#define X(Type, name) .name = scene->name.count,
    return (SceneMark){SCENE_ARRAYS(X)};
#undef X
}

void scene_light_free(SceneLight *light) {
    memory_free(light->profile.pixels);
    options_free_texts(PHOTIC_GROUP_LIGHT, &light->options);
}

void scene_roll_back(Scene *scene, const SceneMark *mark) {
    for (size_t i = mark->images; i < scene->images.count; i++) memory_free(scene->images.items[i].image.pixels);
    for (size_t i = mark->materials; i < scene->materials.count; i++)
        options_free_texts(PHOTIC_GROUP_MATERIAL, &scene->materials.items[i].options);
    for (size_t i = mark->meshes; i < scene->meshes.count; i++) mesh_free(&scene->meshes.items[i].mesh);
    for (size_t i = mark->objects; i < scene->objects.count; i++) scene_object_free(&scene->objects.items[i]);
    for (size_t i = mark->lights; i < scene->lights.count; i++) scene_light_free(&scene->lights.items[i]);
    for (size_t i = mark->volumes; i < scene->volumes.count; i++) density_grid_free(&scene->volumes.items[i].grid);
    for (size_t i = mark->model_choices; i < scene->model_choices.count; i++)
        memory_free(scene->model_choices.items[i].name);
    for (size_t i = mark->texts; i < scene->texts.count; i++) memory_free(scene->texts.items[i]);
    for (size_t i = mark->players; i < scene->players.count; i++)
        scene->players.items[i].release(scene->players.items[i].state);
    for (size_t i = mark->model_cameras; i < scene->model_cameras.count; i++)
        options_free_texts(PHOTIC_GROUP_CAMERA, &scene->model_cameras.items[i]);
#define X(Type, name) scene->name.count = mark->name;
    SCENE_ARRAYS(X)
#undef X
}

void scene_free(Scene *scene) {
    scene_roll_back(scene, &(SceneMark){0});
#define X(Type, name) memory_free(scene->name.items);
    SCENE_ARRAYS(X)
#undef X
    options_free_texts(PHOTIC_GROUP_CAMERA, &scene->camera);
    options_free_texts(PHOTIC_GROUP_ENVIRONMENT, &scene->environment);
}

const Image *scene_image(const Scene *scene, photic_image_id id) {
    return holds(scene->images, id) ? &scene->images.items[id.index].image : NULL;
}

photic_status scene_add_image(Scene *scene, Image *image, photic_image_id *id, photic_error *error) {
    SceneImage *item = array_push(scene->host.memory, &scene->images);
    if (item)
        *item = (SceneImage){scene_next_stamp(scene), *image};
    else
        memory_free(image->pixels);
    *image = (Image){0};
    if (!item) return out_of_memory(error);
    if (id) *id = (photic_image_id){(uint32_t)scene->images.count - 1, item->stamp};
    return PHOTIC_OK;
}

photic_status scene_add_mesh(Scene *scene, Mesh *mesh, photic_mesh_id *id, photic_error *error) {
    SceneMesh *item = array_push(scene->host.memory, &scene->meshes);
    if (!item) {
        mesh_free(mesh);
        return out_of_memory(error);
    }
    uint32_t stamp = scene_next_stamp(scene);
    *item = (SceneMesh){stamp, stamp, *mesh};
    *mesh = (Mesh){0};
    if (id) *id = (photic_mesh_id){(uint32_t)scene->meshes.count - 1, stamp};
    return PHOTIC_OK;
}

photic_status scene_add_texture(Scene *scene, const photic_texture_options *options, photic_texture_id *id,
                                photic_error *error) {
    if (!options->image.stamp) return fail(error, PHOTIC_INVALID, "a texture needs a file or an image");
    if (!holds(scene->images, options->image)) return unknown_id("image", error);
    SceneTexture *item = array_push(scene->host.memory, &scene->textures);
    if (!item) return out_of_memory(error);
    *item = (SceneTexture){scene_next_stamp(scene), *options};
    item->options.file = NULL;
    if (id) *id = (photic_texture_id){(uint32_t)scene->textures.count - 1, item->stamp};
    return PHOTIC_OK;
}

photic_status scene_add_material(Scene *scene, const photic_material_options *options, photic_material_id *id,
                                 photic_error *error) {
    TRY(check_maps(scene, options, error));
    photic_material_options copy = *options;
    TRY(options_copy_texts(scene->host.memory, PHOTIC_GROUP_MATERIAL, &copy, error));
    SceneMaterial *item = array_push(scene->host.memory, &scene->materials);
    if (!item) {
        options_free_texts(PHOTIC_GROUP_MATERIAL, &copy);
        return out_of_memory(error);
    }
    *item = (SceneMaterial){scene_next_stamp(scene), copy};
    if (id) *id = (photic_material_id){(uint32_t)scene->materials.count - 1, item->stamp};
    return PHOTIC_OK;
}

photic_status scene_add_light(Scene *scene, const photic_light_options *options, Image *profile, bool from_model,
                              photic_error *error) {
    SceneLight light = {scene_next_stamp(scene), *options, from_model, profile ? *profile : (Image){0}};
    light.options.ies = NULL;
    if (profile) *profile = (Image){0};
    photic_status status = options_copy_texts(scene->host.memory, PHOTIC_GROUP_LIGHT, &light.options, error);
    if (status == PHOTIC_OK) status = check_light(options, light.profile.pixels, error);
    SceneLight *item = status == PHOTIC_OK ? array_push(scene->host.memory, &scene->lights) : NULL;
    if (!item) {
        scene_light_free(&light);
        return status == PHOTIC_OK ? out_of_memory(error) : status;
    }
    *item = light;
    return PHOTIC_OK;
}

photic_status scene_add_volume(Scene *scene, const photic_volume_options *options, const Transform *to_world,
                               DensityGrid *grid, photic_error *error) {
    SceneVolume volume = {.options = *options, .to_world = *to_world};
    if (grid) volume.grid = *grid;
    volume.options.file = volume.options.grid = NULL;
    volume.options.densities = NULL;
    if (grid) *grid = (DensityGrid){0};
    SceneVolume *item = array_push(scene->host.memory, &scene->volumes);
    if (!item) {
        density_grid_free(&volume.grid);
        return out_of_memory(error);
    }
    *item = volume;
    return PHOTIC_OK;
}

photic_status scene_add_section(Scene *scene, const photic_section_options *options, photic_error *error) {
    if (vector_length(vector_of(options->normal)) == 0) return fail(error, PHOTIC_INVALID, "normal is zero");
    photic_section_options *item = array_push(scene->host.memory, &scene->sections);
    if (!item) return out_of_memory(error);
    *item = *options;
    return PHOTIC_OK;
}

photic_status scene_add_model_camera(Scene *scene, const photic_camera_options *options, photic_error *error) {
    photic_camera_options *item = array_push(scene->host.memory, &scene->model_cameras);
    if (!item) return out_of_memory(error);
    *item = *options;
    photic_status status = options_copy_texts(scene->host.memory, PHOTIC_GROUP_CAMERA, item, error);
    if (status != PHOTIC_OK) scene->model_cameras.count--;
    return status;
}

photic_status scene_set_camera(Scene *scene, const photic_camera_options *options, photic_error *error) {
    return options_assign(scene->host.memory, PHOTIC_GROUP_CAMERA, &scene->camera, options, error);
}

photic_status scene_set_environment(Scene *scene, const photic_environment_options *options, photic_error *error) {
    if (options->image.stamp && !holds(scene->images, options->image)) return unknown_id("image", error);
    photic_environment_options copy = *options;
    copy.file = NULL;
    return options_assign(scene->host.memory, PHOTIC_GROUP_ENVIRONMENT, &scene->environment, &copy, error);
}

photic_status scene_set_backdrop(Scene *scene, const photic_backdrop_options *options, photic_error *error) {
    if (options->image.stamp && !holds(scene->images, options->image)) return unknown_id("image", error);
    scene->backdrop = *options;
    scene->backdrop.file = NULL;
    return PHOTIC_OK;
}
