/* Rect, sphere and spot lamps. */
#include "scene/blackbody.h"
#include "scene/flat/parts.h"

Vector light_color(const photic_light_options *light) {
    Vector tint = is_given(light->temperature) ? blackbody_color(light->temperature) : (Vector){1, 1, 1};
    return vector_scale((Vector){light->color[0] * tint.x, light->color[1] * tint.y, light->color[2] * tint.z},
                        light->intensity);
}

/* The first and last rows lie on the axis, and the first column on +X. */
static photic_status add_profile(Flattener *flattener, const Image *profile, uint32_t *index) {
    KeyedImage keyed = {*profile, key_with_bytes(KEY_OF_PROFILE, profile->pixels, memory_size(profile->pixels))};
    KernelTexture *texture = flat_add_texture(flattener, &keyed, TEXTURE_CLAMP_V, index);
    if (!texture) return PHOTIC_OUT_OF_MEMORY;
    texture->to_u.z = 0.5f / (float)profile->width;
    texture->to_v.y = 1 - 1 / (float)profile->height;
    texture->to_v.z = 0.5f / (float)profile->height;
    return PHOTIC_OK;
}

static photic_status flatten_lamp(Flattener *flattener, const SceneLight *light, Lamp *lamp) {
    const photic_light_options *options = &light->options;
    Vector position = vector_of(options->position);
    Vector aim =
        options->type == PHOTIC_LIGHT_SPHERE ? (Vector){0, -1, 0} : vector_sub(vector_of(options->target), position);
    Transform frame = transform_aim(position, aim, vector_of(options->up));
    bool is_rect = options->type == PHOTIC_LIGHT_RECT;
    *lamp = (Lamp){.position = quad_of(vector_sub(position, flattener->flat->origin), is_rect ? 0 : options->radius),
                   .right = quad_of(transform_column(&frame, 0), is_rect ? options->size[0] / 2 : 0),
                   .up = quad_of(transform_column(&frame, 1), is_rect ? options->size[1] / 2 : 0),
                   .color = quad_of(light_color(options), options->range > 0 ? options->range : INFINITY),
                   .cone_offset = 1,
                   .profile = NONE,
                   .light_group = light_group_number(flattener->flat, options->group)};
    if (light->profile.pixels && options->type == PHOTIC_LIGHT_SPOT)
        return add_profile(flattener, &light->profile, &lamp->profile);
    if (options->type == PHOTIC_LIGHT_SPOT) {
        double outer = cos(radians(options->outer_angle));
        double steepness =
            1 / greater(cos(radians(options->inner_angle)) - outer, lesser(0.001, 0.1 * (1 - outer) + 1e-7));
        lamp->cone_scale = (float)steepness;
        lamp->cone_offset = (float)(-outer * steepness);
    }
    return PHOTIC_OK;
}

photic_status flatten_lamps(Flattener *flattener, Lamp **lamps, uint32_t *lamp_count) {
    const Scene *scene = flattener->scene;
    *lamps = flat_array(flattener, flattener->flat->kernel.lamps, scene->lights.count);
    if (!*lamps) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const SceneLight *light = &scene->lights.items[i];
        const photic_light_options *options = &light->options;
        if (!light_is_on(flattener, light)) continue;
        flattener->flat->has_real_units |= light->from_model;
        bool is_empty = options->type == PHOTIC_LIGHT_RECT && !((float)options->size[0] * (float)options->size[1] > 0);
        if (options->type == PHOTIC_LIGHT_DIRECTIONAL || options->type == PHOTIC_LIGHT_AMBIENT || is_empty) continue;
        TRY(flatten_lamp(flattener, light, &(*lamps)[(*lamp_count)++]));
    }
    return PHOTIC_OK;
}
