#include "stage.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>

photic_status stage_allow_file(Stage *stage, const char **path, photic_error *error) {
    char absolute[PATH_MAX];
    if (!*path) return PHOTIC_OK;
    if (!realpath(*path, absolute)) return fail_on(error, *path);
    if (json_object_set_new_nocheck(stage->files, absolute, json_true())) return no_memory(error);
    *path = json_object_iter_key(json_object_iter_at(stage->files, absolute));
    return PHOTIC_OK;
}

bool is_scene_file(const char *path) { return strrchr(path, '.') && !strcasecmp(strrchr(path, '.'), ".json"); }

static photic_status read_scene_file(Stage *stage, photic_error *error) {
    FILE *file = fopen(stage->file, "rbe");
    if (!file) return fail_on(error, stage->file);
    char start[4] = "";
    if (!fgets(start, sizeof start, file) || strcmp(start, "\xef\xbb\xbf") != 0) (void)fseek(file, 0, SEEK_SET);
    json_error_t cause;
    stage->document = json_loadf(file, 0, &cause);
    (void)fclose(file);
    return stage->document ? PHOTIC_OK : refuse(error, "%s: %s", stage->file, cause.text);
}

/* A path as a scene file in `folder` means it. */
static void path_from(const char *folder, const char *name, char path[PATH_MAX]) {
    if (*name == '/' || *name == '\\') folder = "";
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX) return;
    for (char *c = strchr(path + strlen(folder), '\\'); c; c = strchr(c, '\\')) *c = '/';
}

static photic_status read_document(Stage *stage, photic_error *error) {
    const char *slash = strrchr(stage->file, '/'), *name = slash ? slash + 1 : stage->file;
    if (is_scene_file(name))
        TRY(read_scene_file(stage, error));
    else
        stage->document = json_pack("{s[{so}]}", "models", "file", text_of(name));
    char own_folder[PATH_MAX], folder[PATH_MAX];
    (void)snprintf(own_folder, sizeof own_folder, "%.*s.", (int)(name - stage->file), stage->file);
    path_from(own_folder, *text_in(stage->document, "folder") ? text_in(stage->document, "folder") : ".", folder);
    stage->folder = realpath(folder, NULL);
    return stage->folder ? PHOTIC_OK : fail_on(error, folder);
}

/* As in a render, the flags win over what the scene file says of each model. */
static photic_status note_model_flags(Stage *stage, photic_model_options model, photic_error *error) {
    model.file = NULL;
    TRY(stage_allow_file(stage, &model.allow_folder, error));
    Values defaults = default_values(PHOTIC_GROUP_MODEL);
    json_t *plain = values_to_json(PHOTIC_GROUP_MODEL, &defaults);
    json_t *flags = values_changed(plain, values_to_json(PHOTIC_GROUP_MODEL, &(Values){.model = model}));
    json_t *models = json_object_get(stage->document, "models");
    bool is_noted = plain && flags;
    for (size_t i = 0; i < json_array_size(models); i++)
        is_noted &= json_object_update(json_array_get(models, i), flags) == 0;
    json_decref(plain);
    json_decref(flags);
    return is_noted ? PHOTIC_OK : no_memory(error);
}

/* The scene keeps only the image of an environment or a backdrop, but a saved scene needs its file. */
static photic_status note_image_file(Stage *stage, const char *key, const char **kept, photic_error *error) {
    const char *name = text_in(json_object_get(stage->document, key), "file");
    if (!*name) return PHOTIC_OK;
    char path[PATH_MAX];
    path_from(stage->folder, name, path);
    name = path;
    TRY(stage_allow_file(stage, &name, error));
    *kept = name;
    return PHOTIC_OK;
}

static photic_status load_file(Stage *stage, const ViewerOptions *options, StageSource source, photic_error *error) {
    photic_model_options model = photic_model_defaults();
    model.file = stage->file;
    model.may_read = source.may_read;
    model.user = source.user;
    if (!stage->is_dropped) TRY(options->apply_flags(options->flags, PHOTIC_GROUP_MODEL, &model, error));
    TRY(photic_scene_load(stage->scene, &model, &stage->settings, error));
    TRY(read_document(stage, error));
    TRY(note_model_flags(stage, model, error));
    TRY(note_image_file(stage, "environment", &stage->environment_file, error));
    return note_image_file(stage, "backdrop", &stage->backdrop_file, error);
}

static photic_status apply_flags(Stage *stage, const ViewerOptions *options, photic_group group, photic_error *error) {
    Target target = {group, 0};
    Values values;
    TRY(target_get(stage, target, &values, error));
    TRY(options->apply_flags(options->flags, group, &values, error));
    if (group == PHOTIC_GROUP_ENVIRONMENT) TRY(stage_allow_file(stage, &values.environment.file, error));
    if (group == PHOTIC_GROUP_BACKDROP) TRY(stage_allow_file(stage, &values.backdrop.file, error));
    if (group == PHOTIC_GROUP_DISPLAY) TRY(stage_allow_file(stage, &values.display.denoise_weights, error));
    return target_set(stage, target, NULL, &values, error);
}

/* The default material cannot be edited, so its users get one like it. */
static photic_status replace_default_material(Stage *stage, photic_error *error) {
    photic_material_id stand_in = {0, 0}, material;
    for (uint32_t number = 0; number < target_count(stage, PHOTIC_GROUP_OBJECT); number++) {
        photic_object_id object = photic_scene_object_at(stage->scene, number);
        photic_object_info info;
        TRY(photic_scene_get_object(stage->scene, object, &info, error));
        for (uint32_t slot = 0; slot < info.slot_count; slot++) {
            TRY(photic_scene_get_slot(stage->scene, object, slot, &material, error));
            if (material.stamp) continue;
            if (!stand_in.stamp) TRY(photic_scene_add_material(stage->scene, NULL, &stand_in, error));
            TRY(photic_scene_set_slot(stage->scene, object, slot, stand_in, error));
        }
    }
    stage->default_material = stand_in.stamp ? stand_in.index : UINT32_MAX;
    return PHOTIC_OK;
}

photic_status stage_check(Stage *stage, photic_error *error) {
    photic_camera_options camera;
    const int64_t *size = stage->settings.render.size;
    TRY(photic_scene_commit(stage->scene, NULL, error));
    return photic_scene_resolve_camera(stage->scene, (uint32_t)size[0], (uint32_t)size[1], &camera, error);
}

photic_status stage_load(photic_engine *engine, const ViewerOptions *options, StageSource source, Stage **made,
                         photic_error *error) {
    Stage *stage = *made = calloc(1, sizeof *stage);
    if (!stage) return no_memory(error);
    *stage = (Stage){.settings = {photic_render_defaults(), photic_display_defaults()},
                     .file = source.file ? strdup(source.file) : NULL,
                     .is_dropped = source.is_dropped,
                     .files = json_object()};
    if (!stage->files || (source.file && !stage->file)) return no_memory(error);
    TRY(photic_scene_create(engine, &stage->scene, error));
    photic_scene_watch(stage->scene, source.watch, source.user);
    if (source.file) TRY(load_file(stage, options, source, error));
    if (!source.is_dropped) TRY(apply_flags(stage, options, PHOTIC_GROUP_CAMERA, error));
    static const photic_group GROUPS[] = {PHOTIC_GROUP_ENVIRONMENT, PHOTIC_GROUP_BACKDROP, PHOTIC_GROUP_RENDER,
                                          PHOTIC_GROUP_DISPLAY};
    for (size_t i = 0; i < sizeof GROUPS / sizeof *GROUPS; i++) TRY(apply_flags(stage, options, GROUPS[i], error));
    TRY(replace_default_material(stage, error));
    stage->lights = stage->loaded_lights = photic_scene_get_counts(stage->scene).lights;
    photic_loop_options loop = photic_loop_defaults();
    loop.preview_upscale = false; /* the page does it for less */
    TRY(options->apply_flags(options->flags, PHOTIC_GROUP_LOOP, &loop, error));
    if (photic_loop_create(stage->scene, &stage->settings, &loop, &stage->loop, error) || stage_check(stage, error))
        return fail(error, error->status, "%s: %s", source.file ? source.file : "the scene", error->message);
    photic_scene_watch(stage->scene, NULL, NULL);
    return PHOTIC_OK;
}

void stage_destroy(Stage *stage) {
    if (!stage) return;
    photic_loop_destroy(stage->loop);
    photic_scene_destroy(stage->scene);
    edited_destroy(stage->edited);
    json_decref(stage->document);
    json_decref(stage->files);
    free(stage->file);
    free(stage->folder);
    free(stage);
}
