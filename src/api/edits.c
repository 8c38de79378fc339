/* The public calls that find and change what a scene holds. */
#include "scene/edits.h"

#include <string.h>

#include "api/handles.h"
#include "base/options.h"
#include "io/light_file.h"
#include "scene/checks.h"

photic_scene_counts photic_scene_get_counts(const photic_scene *scene) {
    if (!scene) return (photic_scene_counts){0};
    const Scene *own = &scene->scene;
    return (photic_scene_counts){(uint32_t)own->objects.count, (uint32_t)own->materials.count,
                                 (uint32_t)own->lights.count};
}

#define ID_AT(noun, array)                                                                                        \
    photic_##noun##_id photic_scene_##noun##_at(const photic_scene *scene, uint32_t number) {                     \
        uint32_t stamp = scene && number < scene->scene.array.count ? scene->scene.array.items[number].stamp : 0; \
        return (photic_##noun##_id){stamp ? number : 0, stamp};                                                   \
    }
ID_AT(object, objects)
ID_AT(material, materials)
ID_AT(light, lights)

#define FIND_BY_NAME(noun, array, field)                                                                          \
    photic_status photic_scene_find_##noun(const photic_scene *scene, const char *name, photic_##noun##_id *noun, \
                                           photic_error *error) {                                                 \
        REQUIRE(scene);                                                                                           \
        REQUIRE(name);                                                                                            \
        REQUIRE(noun);                                                                                            \
        for (uint32_t i = 0; i < scene->scene.array.count; i++) {                                                 \
            const char *own = scene->scene.array.items[i].field;                                                  \
            if (!own || strcmp(own, name) != 0) continue;                                                         \
            *(noun) = photic_scene_##noun##_at(scene, i);                                                         \
            return PHOTIC_OK;                                                                                     \
        }                                                                                                         \
        return fail(error, PHOTIC_INVALID, "no " #noun " is called \"%s\"", name);                                \
    }
FIND_BY_NAME(object, objects, name)
FIND_BY_NAME(material, materials, options.name)

photic_status photic_scene_get_object(const photic_scene *scene, photic_object_id object, photic_object_info *info,
                                      photic_error *error) {
    REQUIRE(scene);
    REQUIRE(info);
    SceneObject *own = NULL;
    TRY(scene_find_object(&scene->scene, object, &own, error));
    const SceneMesh *shown = &scene->scene.meshes.items[own->mesh];
    *info = (photic_object_info){own->name,
                                 {own->mesh, shown->stamp},
                                 shown->mesh.vertex_count,
                                 shown->mesh.triangle_count,
                                 shown->mesh.slot_count,
                                 own->copy_count,
                                 .is_visible = !own->is_hidden};
    memcpy(info->matrix, own->transform.rows, sizeof info->matrix);
    box_store(info->bounds, object_box(&scene->scene, own));
    return PHOTIC_OK;
}

photic_status photic_scene_set_transform(photic_scene *scene, photic_object_id object, const double *matrix,
                                         const double *end_matrix, photic_error *error) {
    REQUIRE(scene);
    REQUIRE(matrix);
    return scene_set_transform(&scene->scene, object, matrix, end_matrix, &scene->changes, error);
}

photic_status photic_scene_set_visible(photic_scene *scene, photic_object_id object, bool is_visible,
                                       photic_error *error) {
    REQUIRE(scene);
    SceneObject *own = NULL;
    TRY(scene_find_object(&scene->scene, object, &own, error));
    if (own->is_hidden == is_visible) scene->changes |= PHOTIC_CHANGED_CONTENT;
    own->is_hidden = !is_visible;
    return PHOTIC_OK;
}

photic_status photic_scene_get_slot(const photic_scene *scene, photic_object_id object, uint32_t slot,
                                    photic_material_id *material, photic_error *error) {
    REQUIRE(scene);
    REQUIRE(material);
    uint32_t *own = NULL;
    TRY(scene_find_slot(&scene->scene, object, slot, &own, error));
    *material = photic_scene_material_at(scene, *own);
    return PHOTIC_OK;
}

photic_status photic_scene_set_slot(photic_scene *scene, photic_object_id object, uint32_t slot,
                                    photic_material_id material, photic_error *error) {
    REQUIRE(scene);
    uint32_t *own = NULL, index = material.stamp ? material.index : NONE;
    TRY(scene_find_slot(&scene->scene, object, slot, &own, error));
    if (material.stamp && !holds(scene->scene.materials, material)) return unknown_id("material", error);
    if (*own != index) scene->changes |= PHOTIC_CHANGED_MATERIALS;
    *own = index;
    return PHOTIC_OK;
}

photic_status photic_scene_remove_object(photic_scene *scene, photic_object_id object, photic_error *error) {
    REQUIRE(scene);
    return note_change(scene, PHOTIC_CHANGED_CONTENT, scene_remove_object(&scene->scene, object, error));
}

photic_status photic_scene_set_instances(photic_scene *scene, photic_object_id object, uint32_t first, uint32_t count,
                                         const photic_instance *instances, photic_error *error) {
    REQUIRE(scene);
    if (count) REQUIRE(instances);
    return scene_set_copies(&scene->scene, object, first, count, instances, &scene->changes, error);
}

photic_status photic_scene_keep_instances(photic_scene *scene, photic_object_id object, uint32_t count,
                                          photic_error *error) {
    REQUIRE(scene);
    return scene_keep_copies(&scene->scene, object, count, &scene->changes, error);
}

photic_status photic_scene_get_material(const photic_scene *scene, photic_material_id material,
                                        photic_material_options *options, photic_error *error) {
    REQUIRE(scene);
    REQUIRE(options);
    SceneMaterial *own = NULL;
    TRY(scene_find_material(&scene->scene, material, &own, error));
    *options = own->options;
    return PHOTIC_OK;
}

photic_status photic_scene_set_material(photic_scene *scene, photic_material_id material,
                                        const photic_material_options *options, photic_error *error) {
    REQUIRE(scene);
    CHECKED_OPTIONS(material, MATERIAL, options);
    return scene_set_material(&scene->scene, material, &chosen, &scene->changes, error);
}

photic_status photic_scene_get_light(const photic_scene *scene, photic_light_id light, photic_light_options *options,
                                     photic_error *error) {
    REQUIRE(scene);
    REQUIRE(options);
    SceneLight *own = NULL;
    TRY(scene_find_light(&scene->scene, light, &own, error));
    *options = own->options;
    return PHOTIC_OK;
}

photic_status photic_scene_set_light(photic_scene *scene, photic_light_id light, const photic_light_options *options,
                                     photic_error *error) {
    REQUIRE(scene);
    CHECKED_OPTIONS(light, LIGHT, options);
    SceneLight *own = NULL;
    TRY(scene_find_light(&scene->scene, light, &own, error));
    if (options_are_equal(PHOTIC_GROUP_LIGHT, &chosen, &own->options)) return PHOTIC_OK;
    TRY(light_load(&scene->scene, &chosen, error));
    scene_replace_light(&scene->scene, light.index);
    return note_change(scene, PHOTIC_CHANGED_LIGHTING, PHOTIC_OK);
}

photic_status photic_scene_remove_light(photic_scene *scene, photic_light_id light, photic_error *error) {
    REQUIRE(scene);
    return note_change(scene, PHOTIC_CHANGED_LIGHTING, scene_remove_light(&scene->scene, light, error));
}

photic_status photic_scene_drop_unused(photic_scene *scene, photic_error *error) {
    REQUIRE(scene);
    return note_change(scene, PHOTIC_CHANGED_CONTENT, scene_drop_unused(&scene->scene, error));
}
