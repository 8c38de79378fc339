#include "scene/checks.h"

#include "base/options.h"

photic_status check_maps(const Scene *scene, const photic_material_options *material, photic_error *error) {
    const photic_option_table *table = options_table(PHOTIC_GROUP_MATERIAL);
    for (const photic_option *option = table->options; option < table->options + table->count; option++) {
        if (option->kind != PHOTIC_OPTION_MAP) continue;
        const photic_texture_id *map = option_field(option, (void *)material);
        if (map->stamp && !holds(scene->textures, *map)) return unknown_id(option->name, error);
    }
    return PHOTIC_OK;
}

static photic_status check_place(const Transform *transform, const Mesh *mesh, photic_error *error) {
    for (int column = 0; column < 4; column++)
        if (!(vector_length(transform_column(transform, column)) <= 2 * PHOTIC_FAR))
            return fail(error, PHOTIC_INVALID, "the object's transform is not finite, or exceeds %g", PHOTIC_FAR);
    if (box_reach(transform_box(transform, mesh->bounds)) > 2 * PHOTIC_FAR)
        return fail(error, PHOTIC_INVALID, "the object reaches further out than %g", PHOTIC_FAR);
    return PHOTIC_OK;
}

photic_status check_copies(const Scene *scene, const SceneObject *object, const Transform *to_world,
                           photic_error *error) {
    for (uint32_t copy = 0; copy < object->copy_count; copy++) {
        Transform transform = copy_transform(object, copy, to_world);
        TRY(check_place(&transform, object_mesh(scene, object), error));
    }
    return PHOTIC_OK;
}

photic_status check_object(const Scene *scene, const SceneObject *object, photic_error *error) {
    TRY(check_copies(scene, object, &object->transform, error));
    return object->motion == NONE ? PHOTIC_OK
                                  : check_copies(scene, object, &scene->motions.items[object->motion], error);
}

photic_status check_light(const photic_light_options *options, bool has_profile, photic_error *error) {
    bool is_aimed = options->type != PHOTIC_LIGHT_SPHERE && options->type != PHOTIC_LIGHT_AMBIENT;
    if (is_aimed && vector_length(vector_sub(vector_of(options->target), vector_of(options->position))) == 0)
        return fail(error, PHOTIC_INVALID, "the light's target is its position, so it has no direction");
    if (options->type == PHOTIC_LIGHT_SPOT && options->inner_angle > options->outer_angle)
        return fail(error, PHOTIC_INVALID, "inner_angle exceeds outer_angle");
    if (has_profile && options->type != PHOTIC_LIGHT_SPOT)
        return fail(error, PHOTIC_INVALID, "only a light of type spot takes an ies profile");
    return PHOTIC_OK;
}
