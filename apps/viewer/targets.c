/* Getting and setting the values of each kind of target. */
#include "stage.h"

Edited *find_edited(const Stage *stage, Target target) {
    Edited *edited = stage->edited;
    while (edited && (edited->target.group != target.group || edited->target.number != target.number))
        edited = edited->next;
    return edited;
}

uint32_t target_count(const Stage *stage, photic_group group) {
    switch (group) {
    case PHOTIC_GROUP_OBJECT: return photic_scene_get_counts(stage->scene).objects;
    case PHOTIC_GROUP_MATERIAL: return photic_scene_get_counts(stage->scene).materials;
    case PHOTIC_GROUP_LIGHT: return stage->lights;
    default: return 1;
    }
}

/* Beside an animated model, a light that was removed leaves a gap in the scene's numbers. */
photic_light_id light_at(const Stage *stage, uint32_t number) {
    uint32_t count = photic_scene_get_counts(stage->scene).lights;
    for (uint32_t i = stage->loaded_lights; i <= number && i < count; i++)
        number += !photic_scene_light_at(stage->scene, i).stamp;
    return photic_scene_light_at(stage->scene, number);
}

const char *target_name(const Stage *stage, Target target) {
    const photic_scene *scene = stage->scene;
    photic_object_info object = {0};
    photic_material_options material = {0};
    if (target.group == PHOTIC_GROUP_OBJECT)
        photic_scene_get_object(scene, photic_scene_object_at(scene, target.number), &object, NULL);
    if (target.group == PHOTIC_GROUP_MATERIAL)
        photic_scene_get_material(scene, photic_scene_material_at(scene, target.number), &material, NULL);
    return object.name ? object.name : material.name;
}

static photic_status get_object(const Stage *stage, Target target, ObjectValues *values, photic_error *error) {
    const Edited *edited = find_edited(stage, target);
    photic_object_info info;
    TRY(photic_scene_get_object(stage->scene, photic_scene_object_at(stage->scene, target.number), &info, error));
    *values = edited ? edited->object : (ObjectValues){photic_object_defaults(), info.is_visible};
    return PHOTIC_OK;
}

photic_status target_get(const Stage *stage, Target target, Values *values, photic_error *error) {
    const photic_scene *scene = stage->scene;
    if (target.number >= target_count(stage, target.group))
        return refuse(error, "there is no %s %u", photic_option_table_of(target.group)->name, target.number);
    switch (target.group) {
    case PHOTIC_GROUP_OBJECT: return get_object(stage, target, &values->object, error);
    case PHOTIC_GROUP_MATERIAL:
        return photic_scene_get_material(scene, photic_scene_material_at(scene, target.number), &values->material,
                                         error);
    case PHOTIC_GROUP_LIGHT:
        return photic_scene_get_light(scene, light_at(stage, target.number), &values->light, error);
    case PHOTIC_GROUP_ENVIRONMENT:
        values->environment = photic_scene_get_environment(scene);
        values->environment.file = stage->environment_file;
        break;
    case PHOTIC_GROUP_BACKDROP:
        values->backdrop = photic_scene_get_backdrop(scene);
        values->backdrop.file = stage->backdrop_file;
        break;
    case PHOTIC_GROUP_CAMERA: values->camera = photic_scene_get_camera(scene); break;
    case PHOTIC_GROUP_RENDER: values->render = stage->settings.render; break;
    default: values->display = stage->settings.display;
    }
    return PHOTIC_OK;
}

json_t *target_to_json(const Stage *stage, Target target) {
    Values values;
    photic_error error;
    return target_get(stage, target, &values, &error) == PHOTIC_OK ? values_to_json(target.group, &values) : NULL;
}

static void place(const Edited *edited, const photic_object_options *placement, double matrix[12]) {
    for (int column = 0; column < 4; column++) {
        double v[3], is_point = column == 3;
        for (int i = 0; i < 3; i++)
            v[i] = (edited->matrix[4 * i + column] - is_point * edited->middle[i]) * placement->scale[i];
        for (int axis = 0; axis < 3; axis++) {
            double angle = placement->rotation[axis] * M_PI / 180, a = v[(axis + 1) % 3], b = v[(axis + 2) % 3];
            v[(axis + 1) % 3] = a * cos(angle) - b * sin(angle);
            v[(axis + 2) % 3] = a * sin(angle) + b * cos(angle);
        }
        for (int i = 0; i < 3; i++)
            matrix[4 * i + column] = v[i] + is_point * (edited->middle[i] + placement->position[i]);
    }
}

static photic_status set_object(Stage *stage, Edited *edited, const ObjectValues *values, photic_error *error) {
    photic_object_id object = photic_scene_object_at(stage->scene, edited->target.number);
    double before[12], after[12];
    place(edited, &edited->object.placement, before);
    place(edited, &values->placement, after);
    for (int i = 0; i < 12 && !edited->is_moved; i++) edited->is_moved = before[i] != after[i];
    if (edited->is_moved) TRY(photic_scene_set_transform(stage->scene, object, after, NULL, error));
    edited->object = *values;
    return photic_scene_set_visible(stage->scene, object, values->visible, error);
}

/* Has a file read only if it is another one. */
static void keep_image(const char *loaded, const char **file, photic_image_id *image) {
    if (*file == loaded)
        *file = NULL;
    else
        *image = (photic_image_id){0, 0};
}

static photic_status set_environment(Stage *stage, photic_environment_options options, photic_error *error) {
    const char *file = options.file;
    keep_image(stage->environment_file, &options.file, &options.image);
    TRY(photic_scene_set_environment(stage->scene, &options, error));
    stage->environment_file = file;
    return PHOTIC_OK;
}

static photic_status set_backdrop(Stage *stage, photic_backdrop_options options, photic_error *error) {
    const char *file = options.file;
    keep_image(stage->backdrop_file, &options.file, &options.image);
    TRY(photic_scene_set_backdrop(stage->scene, &options, error));
    stage->backdrop_file = file;
    return PHOTIC_OK;
}

static photic_status set_settings(Stage *stage, photic_settings settings, photic_error *error) {
    if (stage->loop) TRY(photic_loop_set_settings(stage->loop, &settings, error));
    stage->settings = settings;
    return PHOTIC_OK;
}

photic_status target_set(Stage *stage, Target target, Edited *edited, const Values *values, photic_error *error) {
    photic_scene *scene = stage->scene;
    switch (target.group) {
    case PHOTIC_GROUP_OBJECT: return set_object(stage, edited, &values->object, error);
    case PHOTIC_GROUP_MATERIAL:
        return photic_scene_set_material(scene, photic_scene_material_at(scene, target.number), &values->material,
                                         error);
    case PHOTIC_GROUP_LIGHT:
        return photic_scene_set_light(scene, light_at(stage, target.number), &values->light, error);
    case PHOTIC_GROUP_ENVIRONMENT: return set_environment(stage, values->environment, error);
    case PHOTIC_GROUP_BACKDROP: return set_backdrop(stage, values->backdrop, error);
    case PHOTIC_GROUP_CAMERA: return photic_scene_set_camera(scene, &values->camera, error);
    case PHOTIC_GROUP_RENDER:
        return set_settings(stage, (photic_settings){values->render, stage->settings.display}, error);
    default: return set_settings(stage, (photic_settings){stage->settings.render, values->display}, error);
    }
}
