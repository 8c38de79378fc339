/* Edits: making them, taking back one that fails, and carrying them over to a scene that was loaded again. */
#include "stage.h"

void edited_destroy(Edited *edited) {
    for (Edited *next = NULL; edited; edited = next) {
        next = edited->next;
        json_decref(edited->loaded_json);
        json_decref(edited->name);
        free(edited);
    }
}

static Edited **link_to(Stage *stage, const Edited *edited) {
    Edited **link = &stage->edited;
    while (*link != edited) link = &(*link)->next;
    return link;
}

/* Notes how a target was loaded, before its first edit. */
static photic_status remember(Stage *stage, Target target, Edited **found, photic_error *error) {
    *found = find_edited(stage, target);
    if (*found) return PHOTIC_OK;
    Edited edited = {.target = target};
    TRY(target_get(stage, target, &edited.loaded, error));
    if (target.group == PHOTIC_GROUP_OBJECT) {
        photic_object_info info;
        TRY(photic_scene_get_object(stage->scene, photic_scene_object_at(stage->scene, target.number), &info, error));
        edited.object = edited.loaded.object;
        memcpy(edited.matrix, info.matrix, sizeof edited.matrix);
        for (int i = 0; i < 3; i++) edited.middle[i] = (info.bounds[0][i] + info.bounds[1][i]) / 2;
    }
    *found = *link_to(stage, NULL) = malloc(sizeof edited);
    if (!*found) return no_memory(error);
    edited.loaded_json = values_to_json(target.group, &edited.loaded);
    edited.name = text_of(target_name(stage, target));
    **found = edited;
    return PHOTIC_OK;
}

static photic_status apply(Stage *stage, Edited *edited, json_t *changes, photic_error *error) {
    Values values;
    TRY(target_get(stage, edited->target, &values, error));
    TRY(values_write(edited->target.group, changes, (Allowed){&edited->loaded, stage->files}, &values, error));
    TRY(target_set(stage, edited->target, edited, &values, error));
    return stage_check(stage, error);
}

static photic_status change(Stage *stage, Target target, json_t *changes, photic_error *error) {
    Edited *edited = NULL;
    TRY(remember(stage, target, &edited, error));
    json_t *before = target_to_json(stage, target);
    if (!before) return no_memory(error);
    photic_status status = apply(stage, edited, changes, error);
    if (status != PHOTIC_OK) {
        json_t *now = target_to_json(stage, target);
        photic_error unheard;
        apply(stage, edited, values_changed(now, before), &unheard);
        json_decref(now);
    }
    json_decref(before);
    return status;
}

static photic_status remove_last_light(Stage *stage, photic_error *error) {
    Target target = {PHOTIC_GROUP_LIGHT, stage->lights - 1};
    TRY(photic_scene_remove_light(stage->scene, light_at(stage, target.number), error));
    stage->lights--;
    Edited *edited = find_edited(stage, target);
    if (edited) {
        *link_to(stage, edited) = edited->next;
        edited->next = NULL;
        edited_destroy(edited);
    }
    return stage_check(stage, error);
}

static photic_status add_light(Stage *stage, json_t *changes, photic_error *error) {
    TRY(photic_scene_add_light(stage->scene, NULL, NULL, error));
    photic_status status = change(stage, (Target){PHOTIC_GROUP_LIGHT, stage->lights++}, changes, error);
    photic_error unheard;
    if (status != PHOTIC_OK) remove_last_light(stage, &unheard);
    return status;
}

photic_status stage_edit(Stage *stage, Target target, json_t *changes, photic_error *error) {
    if (json_is_null(changes) && is_added(stage, target) && target.number + 1 == stage->lights)
        return remove_last_light(stage, error);
    if (!json_is_object(changes)) return refuse(error, "an edit needs values");
    if (is_added(stage, target) && target.number == stage->lights) return add_light(stage, changes, error);
    return change(stage, target, changes, error);
}

static bool is_as_loaded(const Stage *stage, Target target, const Edited *edited) {
    json_t *name = text_of(target_name(stage, target));
    json_t *values = json_equal(name, edited->name) ? target_to_json(stage, target) : NULL;
    bool is_same = json_equal(values, edited->loaded_json) && !find_edited(stage, target);
    json_decref(values);
    json_decref(name);
    return is_same;
}

/* Finds what an edit of the old stage is to change in the new one. A named item may have moved in its list. */
static bool find_heir(const Stage *stage, const Stage *old, const Edited *edited, Target *heir) {
    *heir = edited->target;
    photic_group group = heir->group;
    if (stage->is_dropped) /* a model comes into the setting that was there */
        return !is_scene_file(stage->file) && !is_numbered(group) && group != PHOTIC_GROUP_CAMERA;
    if (is_added(old, *heir)) heir->number = stage->lights;
    if (is_added(old, edited->target) || is_as_loaded(stage, *heir, edited)) return true;
    for (heir->number = 0; json_is_string(edited->name) && heir->number < target_count(stage, group); heir->number++)
        if (is_as_loaded(stage, *heir, edited)) return true;
    return false;
}

size_t stage_inherit(Stage *stage, const Stage *old) {
    size_t left_out = 0;
    json_object_update_missing(stage->files, old->files);
    for (const Edited *edited = old->edited; edited; edited = edited->next) {
        json_t *changes = values_changed(edited->loaded_json, target_to_json(old, edited->target));
        Target heir;
        photic_error unheard;
        if (json_object_size(changes) &&
            (!find_heir(stage, old, edited, &heir) || stage_edit(stage, heir, changes, &unheard) != PHOTIC_OK))
            left_out++;
        json_decref(changes);
    }
    return left_out;
}
