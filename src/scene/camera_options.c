#include "scene/camera_options.h"

#include <string.h>

#include "base/options.h"
#include "base/text.h"

static bool names_model_camera(const photic_camera_options *camera) {
    return camera->name && strcmp(camera->name, "auto") != 0;
}

static bool has_own_up(const photic_camera_options *camera) {
    return camera->up[0] != 0 || camera->up[1] != 1 || camera->up[2] != 0;
}

static photic_status check_complete(const photic_camera_options *camera, photic_error *error) {
    const photic_option_table *table = options_table(PHOTIC_GROUP_CAMERA);
    for (const photic_option *option = table->options; option < table->options + table->count; option++)
        for (uint32_t i = 1; option->kind == PHOTIC_OPTION_NUMBERS && i < option->count; i++)
            if (is_given(option_get(option, camera, i)) != is_given(option_get(option, camera, 0)))
                return fail(error, PHOTIC_INVALID, "%s needs all of its %u numbers", option->name, option->count);
    return PHOTIC_OK;
}

static photic_status check_conflicts(const photic_camera_options *camera, photic_error *error) {
    /* Each is the setting's name if it is in use. */
    const char *name = camera->name ? "name" : NULL, *model = names_model_camera(camera) ? "name" : NULL;
    const char *up = has_own_up(camera) ? "up" : NULL, *shift = camera->shift[0] || camera->shift[1] ? "shift" : NULL;
    const char *focus_object = camera->focus_object ? "focus_object" : NULL;
    const char *perspective = camera->projection == PHOTIC_PERSPECTIVE ? "the perspective projection" : NULL;
    const char *orthographic = camera->projection == PHOTIC_ORTHOGRAPHIC ? "the orthographic projection" : NULL;
    const char *panorama = camera->projection == PHOTIC_EQUIRECTANGULAR ? "the equirectangular projection" : NULL;
#define USED(field) (is_given(*(const double *)&camera->field) ? #field : NULL)
    const char *const conflicts[][2] = {
        {name, USED(position)},
        {name, USED(pose)},
        {model, USED(orbit)},
        {USED(orbit), USED(position)},
        {USED(pose), USED(position)},
        {USED(pose), USED(target)},
        {USED(pose), USED(orbit)},
        {USED(pose), up},
        {USED(intrinsics), USED(fov_y)},
        {USED(intrinsics), shift},
        {USED(focus_distance), focus_object},
        {USED(focus_distance), USED(focus_pixel)},
        {focus_object, USED(focus_pixel)},
        {USED(height), perspective ? perspective : panorama},
        {USED(fov_y), orthographic ? orthographic : panorama},
        {USED(intrinsics), orthographic ? orthographic : panorama},
        {USED(f_stop), orthographic ? orthographic : panorama},
        {shift, panorama},
    };
#undef USED
    for (size_t i = 0; i < sizeof conflicts / sizeof *conflicts; i++)
        if (conflicts[i][0] && conflicts[i][1])
            return fail(error, PHOTIC_INVALID, "%s cannot be combined with %s", conflicts[i][0], conflicts[i][1]);
    return PHOTIC_OK;
}

/* A name wins over an index that reads the same. */
static photic_status find_model_camera(const Scene *scene, const char *name, const photic_camera_options **found,
                                       photic_error *error) {
    char known[sizeof error->message / 2] = "auto", index[24];
    *found = NULL;
    for (size_t i = 0; i < scene->model_cameras.count; i++) {
        const photic_camera_options *camera = &scene->model_cameras.items[i];
        text_format(index, sizeof index, "%zu", i);
        const char *label = camera->name && *camera->name ? camera->name : index;
        if (strcmp(index, name) == 0 || strcmp(label, name) == 0) *found = camera;
        if (label != index && strcmp(label, name) == 0) break;
        text_format(known + strlen(known), sizeof known - strlen(known), ", %s", label);
    }
    return *found ? PHOTIC_OK : fail(error, PHOTIC_INVALID, "no camera is called \"%s\"; there are: %s", name, known);
}

static void adopt(photic_camera_options *camera, const photic_camera_options *model) {
    memcpy(camera->position, model->position, sizeof camera->position);
    if (!is_given(camera->target[0])) {
        memcpy(camera->target, model->target, sizeof camera->target);
        if (!has_own_up(camera)) memcpy(camera->up, model->up, sizeof camera->up);
    }
    if (is_given(camera->fov_y) || is_given(camera->intrinsics[0])) return;
    if (camera->projection == PHOTIC_PERSPECTIVE) camera->projection = model->projection;
    if (camera->projection != model->projection) return;
    camera->fov_y = model->fov_y;
    if (!is_given(camera->height)) camera->height = model->height;
}

photic_status camera_options_merge(const Scene *scene, const photic_camera_options *given,
                                   photic_camera_options *camera, photic_error *error) {
    *camera = *given;
    TRY(check_complete(camera, error));
    const photic_camera_options *model = NULL;
    bool is_placed = is_given(camera->position[0]) || is_given(camera->orbit[0]) || is_given(camera->pose[0]);
    if (names_model_camera(camera))
        TRY(find_model_camera(scene, camera->name, &model, error));
    else if (!camera->name && !is_placed && scene->model_cameras.count)
        model = scene->model_cameras.items;
    if (model) adopt(camera, model);

    /* What the user gave is checked under the projection that came out. */
    photic_camera_options checked = *given;
    checked.projection = camera->projection;
    return check_conflicts(&checked, error);
}
