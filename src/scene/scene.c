#include "scene/scene.h"

#include <string.h>

#include "base/options.h"
#include "scene/checks.h"

static uint32_t next_stamp(Scene *scene) {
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
    for (size_t i = mark->objects; i < scene->objects.count; i++) {
        memory_free(scene->objects.items[i].name);
        memory_free(scene->objects.items[i].copies);
    }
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
        *item = (SceneImage){next_stamp(scene), *image};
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
    uint32_t stamp = next_stamp(scene);
    *item = (SceneMesh){stamp, stamp, *mesh};
    *mesh = (Mesh){0};
    if (id) *id = (photic_mesh_id){(uint32_t)scene->meshes.count - 1, stamp};
    return PHOTIC_OK;
}

void scene_mark_moved(Scene *scene, uint32_t mesh) { scene->meshes.items[mesh].version = next_stamp(scene); }

photic_status scene_move_vertices(Scene *scene, photic_mesh_id id, const float *positions, const float *normals,
                                  photic_error *error) {
    if (!holds(scene->meshes, id)) return unknown_id("mesh", error);
    TRY(mesh_move_vertices(&scene->meshes.items[id.index].mesh, positions, normals, error));
    scene_mark_moved(scene, id.index);
    return PHOTIC_OK;
}

photic_status scene_add_texture(Scene *scene, const photic_texture_options *options, photic_texture_id *id,
                                photic_error *error) {
    if (!options->image.stamp) return fail(error, PHOTIC_INVALID, "a texture needs a file or an image");
    if (!holds(scene->images, options->image)) return unknown_id("image", error);
    SceneTexture *item = array_push(scene->host.memory, &scene->textures);
    if (!item) return out_of_memory(error);
    *item = (SceneTexture){next_stamp(scene), *options};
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
    *item = (SceneMaterial){next_stamp(scene), copy};
    if (id) *id = (photic_material_id){(uint32_t)scene->materials.count - 1, item->stamp};
    return PHOTIC_OK;
}

static Transform place_object(const photic_object_options *options, const double *matrix) {
    Transform outer = transform_from_placement(options->position, options->rotation, options->scale), inner;
    if (!matrix) return outer;
    memcpy(inner.rows, matrix, sizeof inner.rows);
    return transform_multiply(&outer, &inner);
}

static photic_status push_slots(Scene *scene, const photic_object_options *options, uint32_t slot_count,
                                photic_error *error) {
    uint32_t given = options->materials ? options->material_count : 0;
    if (given < slot_count && (given || slot_count > 1))
        return fail(error, PHOTIC_INVALID, "the mesh uses %u material slots, but the object has %u materials",
                    slot_count, given);
    for (uint32_t i = 0; i < slot_count; i++) {
        photic_material_id material = given ? options->materials[i] : (photic_material_id){0, 0};
        if (material.stamp && !holds(scene->materials, material)) return unknown_id("a material", error);
        uint32_t *slot = array_push(scene->host.memory, &scene->slots);
        if (!slot) return out_of_memory(error);
        *slot = material.stamp ? material.index : NONE;
    }
    return PHOTIC_OK;
}

static photic_status push_object(Scene *scene, const photic_object_options *options, photic_error *error) {
    const Mesh *mesh = &scene->meshes.items[options->mesh.index].mesh;
    SceneObject *object = array_push(scene->host.memory, &scene->objects);
    if (!object) return out_of_memory(error);
    *object = (SceneObject){.stamp = next_stamp(scene),
                            .mesh = options->mesh.index,
                            .first_slot = (uint32_t)scene->slots.count,
                            .motion = NONE,
                            .copy_count = 1,
                            .shadow_catcher = options->shadow_catcher};
    vector_store(object->color, vector_of(options->color));
    if (options->name) {
        object->name = memory_copy_text(scene->host.memory, options->name);
        if (!object->name) return out_of_memory(error);
    }
    object->transform = place_object(options, options->matrix);
    if (options->end_matrix) {
        object->motion = (uint32_t)scene->motions.count;
        Transform *end = array_push(scene->host.memory, &scene->motions);
        if (!end) return out_of_memory(error);
        *end = place_object(options, options->end_matrix);
    }
    TRY(check_object(scene, object, error));
    return push_slots(scene, options, mesh->slot_count, error);
}

photic_status scene_add_object(Scene *scene, const photic_object_options *options, photic_object_id *id,
                               photic_error *error) {
    if (!holds(scene->meshes, options->mesh)) return unknown_id("mesh", error);
    SceneMark mark = scene_mark(scene);
    photic_status status = push_object(scene, options, error);
    if (status != PHOTIC_OK)
        scene_roll_back(scene, &mark);
    else if (id)
        *id = (photic_object_id){(uint32_t)mark.objects, scene->objects.items[mark.objects].stamp};
    return status;
}

Transform copy_transform(const SceneObject *object, uint32_t copy, const Transform *to_world) {
    if (!object->copies) return *to_world;
    const Copy *own = &object->copies[copy];
    const float *r = own->rotation, *s = own->scale;
    Transform local =
        transform_from_parts(own->position, (double[]){r[0], r[1], r[2], r[3]}, (double[]){s[0], s[1], s[2]});
    return transform_multiply(to_world, &local);
}

Box object_box(const Scene *scene, const SceneObject *object) {
    Box box = box_empty();
    for (uint32_t copy = 0; object->stamp && copy < object->copy_count; copy++) {
        Transform transform = object_transform(object, copy);
        box = box_union(box, transform_box(&transform, scene->meshes.items[object->mesh].mesh.bounds));
    }
    return box;
}

photic_status scene_add_copies(Scene *scene, Copy *copies, uint32_t count, photic_error *error) {
    SceneObject *last = &scene->objects.items[scene->objects.count - 1], object = *last;
    object.copies = copies;
    object.copy_count = count;
    photic_status status = check_object(scene, &object, error);
    if (status == PHOTIC_OK)
        *last = object;
    else
        memory_free(copies);
    return status;
}

photic_status scene_add_light(Scene *scene, const photic_light_options *options, Image *profile, bool from_model,
                              photic_error *error) {
    SceneLight light = {next_stamp(scene), *options, from_model, profile ? *profile : (Image){0}};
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
