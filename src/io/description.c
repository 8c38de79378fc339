#include "io/description.h"

#include <jansson.h>

#include "scene/extent.h"

/* Each of these takes over what it is given, and gives NULL if anything in it ran out of memory. */

static json_t *append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) return list;
    json_decref(list);
    return NULL;
}

/* Names in the older formats need not be UTF-8. */
static json_t *name_of(const char *name) {
    if (!name) return json_null();
    json_t *text = json_string(name);
    if (text) return text;
    char plain[256] = "";
    for (size_t i = 0; name[i] && i + 1 < sizeof plain; i++) plain[i] = (char)(name[i] & 0x80 ? '?' : name[i]);
    return json_string(plain);
}

/* Adding 0 turns -0 into 0. */
static json_t *point_of(Vector point) { return json_pack("[fff]", point.x + 0.0, point.y + 0.0, point.z + 0.0); }

static json_t *box_of(Box box) {
    return box_is_empty(box) ? json_null() : json_pack("{soso}", "min", point_of(box.min), "max", point_of(box.max));
}

static json_t *objects_of(const Scene *scene, size_t *triangles) {
    json_t *list = json_array();
    const SceneObject *objects = scene->objects.items;
    for (size_t first = 0, end = 0; first < scene->objects.count; first = end) {
        end = first + 1;
        if (!objects[first].stamp) continue;
        const Mesh *mesh = object_mesh(scene, &objects[first]);
        Box bounds = box_empty();
        size_t instances = 0;
        for (end = first;
             end < scene->objects.count && (end == first || is_instance_of(&objects[end], &objects[first])); end++) {
            bounds = box_union(bounds, object_box(scene, &objects[end]));
            instances += objects[end].copy_count;
        }
        json_t *materials = json_array();
        for (uint32_t slot = 0; slot < mesh->slot_count; slot++) {
            uint32_t material = object_slots(scene, &objects[first])[slot];
            materials = append(materials, material == NONE ? json_null() : json_integer(material));
        }
        *triangles += instances * mesh->triangle_count;
        list = append(list, json_pack("{so sI sI so so}", "name", name_of(objects[first].name), "triangles",
                                      (json_int_t)mesh->triangle_count, "instances", (json_int_t)instances, "materials",
                                      materials, "bounds", box_of(bounds)));
    }
    return list;
}

static json_t *materials_of(const Scene *scene) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene->materials.count; i++)
        list = append(list, json_pack("{so}", "name", name_of(scene->materials.items[i].options.name)));
    return list;
}

static json_t *images_of(const Scene *scene) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene->images.count; i++) {
        const Image *image = &scene->images.items[i].image;
        if (image->pixels)
            list = append(list, json_pack("{sisi}", "width", (int)image->width, "height", (int)image->height));
    }
    return list;
}

static json_t *cameras_of(const Scene *scene) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene->model_cameras.count; i++) {
        const photic_camera_options *camera = &scene->model_cameras.items[i];
        bool is_perspective = camera->projection == PHOTIC_PERSPECTIVE;
        list =
            append(list, json_pack("{so so so so sf}", "name", name_of(camera->name), "position",
                                   point_of(vector_of(camera->position)), "target", point_of(vector_of(camera->target)),
                                   "up", point_of(vector_of(camera->up)), is_perspective ? "fov_y" : "height",
                                   is_perspective ? camera->fov_y : camera->height));
    }
    return list;
}

static json_t *choices_of(const Scene *scene, ModelChoiceKind kind) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene->model_choices.count; i++) {
        const ModelChoice *choice = &scene->model_choices.items[i];
        if (choice->kind != kind) continue;
        json_t *seconds = kind == MODEL_ANIMATION ? json_real(choice->seconds) : NULL;
        list = append(list, json_pack("{so so*}", "name", name_of(choice->name), "seconds", seconds));
    }
    return list;
}

photic_status scene_describe(const Scene *scene, char **text, photic_error *error) {
    size_t triangles = 0;
    json_t *objects = objects_of(scene, &triangles);
    Box bounds = box_is_empty(visible_box(scene)) ? box_empty() : subject_bounds(scene);
    json_t *root = json_pack("{sI sI so so so so so so so so}", "triangles", (json_int_t)triangles, "lights",
                             (json_int_t)(scene->lights.count - scene->removed_lights.count), "bounds", box_of(bounds),
                             "objects", objects, "materials", materials_of(scene), "images", images_of(scene),
                             "cameras", cameras_of(scene), "variants", choices_of(scene, MODEL_VARIANT), "scenes",
                             choices_of(scene, MODEL_SCENE), "animations", choices_of(scene, MODEL_ANIMATION));
    size_t size = root ? json_dumpb(root, NULL, 0, JSON_COMPACT) : 0;
    *text = size ? allocate(scene->host.memory, char, size + 1) : NULL;
    if (*text) json_dumpb(root, *text, size, JSON_COMPACT);
    json_decref(root);
    return *text ? PHOTIC_OK : out_of_memory(error);
}
