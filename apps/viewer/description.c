/* What the page is told about a stage. */
#include "stage.h"

static json_t *box_of(double bounds[2][3]) {
    return json_pack("[oo]", list_of_numbers(bounds[0], 3), list_of_numbers(bounds[1], 3));
}

static json_t *describe_object(const Stage *stage, uint32_t number) {
    photic_object_id object = photic_scene_object_at(stage->scene, number);
    photic_object_info info = {0};
    photic_scene_get_object(stage->scene, object, &info, NULL);
    json_t *materials = json_array();
    for (uint32_t slot = 0; slot < info.slot_count; slot++) {
        photic_material_id material = {0, 0};
        photic_scene_get_slot(stage->scene, object, slot, &material, NULL);
        json_array_append_new(materials, json_integer(material.index));
    }
    return json_pack("{so sb sf so}", "name", text_of(info.name), "visible", info.is_visible, "triangles",
                     (double)info.triangle_count * fmax(1, info.instance_count), "materials", materials);
}

static json_t *describe_material(const Stage *stage, uint32_t number) {
    photic_material_options material = photic_material_defaults();
    photic_scene_get_material(stage->scene, photic_scene_material_at(stage->scene, number), &material, NULL);
    return json_pack("{so so}", "name", text_of(number == stage->default_material ? "Default" : material.name),
                     "base_color", list_of_numbers(material.base_color, 3));
}

static json_t *describe_light(const Stage *stage, uint32_t number) {
    json_t *values = target_to_json(stage, (Target){PHOTIC_GROUP_LIGHT, number});
    json_t *light =
        json_pack("{sO sb}", "type", json_object_get(values, "type"), "is_added", number >= stage->loaded_lights);
    json_decref(values);
    return light;
}

static json_t *list_of(const Stage *stage, photic_group group, json_t *(*describe)(const Stage *, uint32_t)) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < target_count(stage, group); i++) json_array_append_new(list, describe(stage, i));
    return list;
}

static void keep_cameras(void *cameras, const char *json) {
    json_t *description = json_loads(json, 0, NULL);
    *(json_t **)cameras = json_incref(json_object_get(description, "cameras"));
    json_decref(description);
}

json_t *stage_describe(const Stage *stage) {
    json_t *cameras = NULL;
    photic_scene_describe(stage->scene, keep_cameras, (void *)&cameras, NULL);
    double bounds[2][3];
    const char *slash = stage->file ? strrchr(stage->file, '/') : NULL;
    return json_pack("{so so so so so so}", "file", text_of(slash ? slash + 1 : stage->file), "bounds",
                     photic_scene_get_bounds(stage->scene, bounds) ? box_of(bounds) : json_null(), "cameras", cameras,
                     "object", list_of(stage, PHOTIC_GROUP_OBJECT, describe_object), "material",
                     list_of(stage, PHOTIC_GROUP_MATERIAL, describe_material), "light",
                     list_of(stage, PHOTIC_GROUP_LIGHT, describe_light));
}

/* What the values come to: the camera with nothing left automatic, or an object's box. */
static json_t *outcome_of(const Stage *stage, Target target) {
    const int64_t *size = stage->settings.render.size;
    Values values;
    photic_object_info info;
    if (target.group == PHOTIC_GROUP_CAMERA &&
        !photic_scene_resolve_camera(stage->scene, (uint32_t)size[0], (uint32_t)size[1], &values.camera, NULL))
        return values_to_json(target.group, &values);
    if (target.group == PHOTIC_GROUP_OBJECT &&
        !photic_scene_get_object(stage->scene, photic_scene_object_at(stage->scene, target.number), &info, NULL))
        return json_pack("{so}", "bounds", box_of(info.bounds));

    return json_object();
}

json_t *target_describe(const Stage *stage, Target target) {
    const Edited *edited = find_edited(stage, target);
    json_t *values = target_to_json(stage, target);
    return json_pack("{sO? so? so}", "loaded", edited ? edited->loaded_json : values, "values", values, "outcome",
                     outcome_of(stage, target));
}
