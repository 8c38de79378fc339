#include "scene/fit.h"

#include "scene/extent.h"

static void move_aim(const Transform *move, double position[3], double target[3]) {
    vector_store_doubles(position, transform_point(move, vector_of(position)));
    vector_store_doubles(target, transform_point(move, vector_of(target)));
}

static void move_light(const Transform *move, double scale, photic_light_options *light) {
    move_aim(move, light->position, light->target);
    double *lengths[] = {&light->size[0], &light->size[1], &light->radius, &light->range};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) *lengths[i] *= scale;
    if (light->type == PHOTIC_LIGHT_SPHERE || light->type == PHOTIC_LIGHT_SPOT) light->intensity *= scale * scale;
}

static void move_all(Scene *scene, const Transform *move, double scale) {
    for (size_t i = 0; i < scene->objects.count; i++)
        scene->objects.items[i].transform = transform_multiply(move, &scene->objects.items[i].transform);
    for (size_t i = 0; i < scene->motions.count; i++)
        scene->motions.items[i] = transform_multiply(move, &scene->motions.items[i]);
    for (size_t i = 0; i < scene->players.count; i++)
        *scene->players.items[i].to_world = transform_multiply(move, scene->players.items[i].to_world);
    for (size_t i = 0; i < scene->lights.count; i++) move_light(move, scale, &scene->lights.items[i].options);
    for (size_t i = 0; i < scene->model_cameras.count; i++) {
        photic_camera_options *camera = &scene->model_cameras.items[i];
        move_aim(move, camera->position, camera->target);
        camera->height *= scale;
    }
    for (size_t i = 0; i < scene->materials.count; i++) {
        photic_material_options *material = &scene->materials.items[i].options;
        material->transmission_depth *= scale;
        material->subsurface_radius *= scale;
        material->bevel_radius *= scale;
    }
    if (scene->holds_subject) scene->held_subject = transform_box(move, scene->held_subject);
}

photic_status scene_fit(Scene *scene, photic_fit *fit, photic_error *error) {
    if (scene->volumes.count || scene->sections.count)
        return fail(error, PHOTIC_INVALID, "a scene with volumes or sections cannot be fitted");
    Box box = subject_bounds(scene);
    Vector size = vector_sub(box.max, box.min);
    double scale = 1 / greater(size.x, greater(size.y, size.z));
    if (box_is_empty(visible_box(scene)) || !(scale > 0 && scale < PHOTIC_FAR))
        return fail(error, PHOTIC_INVALID, "there is nothing with a size to fit");
    Vector offset = vector_scale(box_centre(box), -scale);
    *fit = (photic_fit){scale, {offset.x, offset.y, offset.z}};
    Transform move =
        transform_from_placement(fit->offset, (const double[]){0, 0, 0}, (const double[]){scale, scale, scale});
    move_all(scene, &move, scale);
    return PHOTIC_OK;
}
