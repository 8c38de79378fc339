/* The scene file that a stage came from, with the present view and the edits. */
#include "stage.h"

static bool set_view_part(const Stage *stage, photic_group group, json_t *document) {
    Values defaults = default_values(group);
    json_t *plain = values_to_json(group, &defaults);
    json_t *part = plain ? values_changed(plain, target_to_json(stage, (Target){group, 0})) : NULL;
    json_decref(plain);
    const char *key = photic_option_table_of(group)->name;
    if (!part || json_object_size(part)) return json_object_set_new(document, key, part) == 0;
    json_decref(part);
    json_object_del(document, key);
    return true;
}

/* A name that no other item bears still fits after the scene has grown; a number does not. */
static json_t *reference_to(const Stage *stage, Target target) {
    if (target.group == PHOTIC_GROUP_MATERIAL && target.number == stage->default_material) return json_null();
    const char *name = target_name(stage, target);
    for (Target other = {target.group, 0}; name && other.number < target_count(stage, target.group); other.number++) {
        const char *other_name = other.number == target.number ? NULL : target_name(stage, other);
        if (other_name && !strcmp(name, other_name)) name = NULL;
    }
    json_t *text = name ? json_string(name) : NULL;
    return text ? text : json_integer(target.number);
}

static json_t *changes_of(const Stage *stage, const Edited *edited) {
    if (edited->target.group != PHOTIC_GROUP_OBJECT)
        return values_changed(edited->loaded_json, target_to_json(stage, edited->target));
    photic_object_info info = {0};
    photic_scene_get_object(stage->scene, photic_scene_object_at(stage->scene, edited->target.number), &info, NULL);
    return json_pack("{so* so*}", "matrix", edited->is_moved ? list_of_numbers(info.matrix, 12) : NULL, "visible",
                     info.is_visible != edited->loaded.object.visible ? json_boolean(info.is_visible) : NULL);
}

static bool add_edit(const Stage *stage, const Edited *edited, json_t *document) {
    Target target = edited->target;
    if (!is_numbered(target.group)) return true;
    json_t *changes = changes_of(stage, edited);
    if (changes && !json_object_size(changes) && !is_added(stage, target)) {
        json_decref(changes);
        return true;
    }
    json_t *edit = json_pack("{so}", photic_option_table_of(target.group)->name, reference_to(stage, target));
    if (!json_object_get(document, "edits")) json_object_set_new(document, "edits", json_array());
    bool is_whole = json_object_update_new(edit, changes) == 0;
    return json_array_append_new(json_object_get(document, "edits"), edit) == 0 && is_whole;
}

photic_status stage_to_scene_file(Stage *stage, json_t **saved, photic_error *error) {
    static const photic_group VIEW[] = {PHOTIC_GROUP_ENVIRONMENT, PHOTIC_GROUP_BACKDROP, PHOTIC_GROUP_CAMERA,
                                        PHOTIC_GROUP_RENDER, PHOTIC_GROUP_DISPLAY};
    json_t *document = *saved = stage->document ? json_deep_copy(stage->document) : json_object();
    if (!document) return no_memory(error);
    json_object_del(document, "$schema");
    if (stage->folder && json_object_set_new(document, "folder", json_string(stage->folder)))
        return refuse(error, "a scene file cannot name the folder %s, as its name is not UTF-8", stage->folder);
    bool is_whole = true;
    for (size_t i = 0; i < sizeof VIEW / sizeof *VIEW; i++) is_whole &= set_view_part(stage, VIEW[i], document);
    for (const Edited *edited = stage->edited; edited; edited = edited->next)
        is_whole &= add_edit(stage, edited, document);
    return is_whole ? PHOTIC_OK : no_memory(error);
}
