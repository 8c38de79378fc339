/* The environment, distant and ambient lights, and the backdrop. */
#include <string.h>

#include "scene/blur.h"
#include "scene/flat/environment_cells.h"
#include "scene/sky.h"
#include "scene/studio.h"

static photic_status add_panorama(Flattener *flattener, const KeyedImage *image, uint32_t *index) {
    uint32_t flags = TEXTURE_CLAMP_V | (image->image.type == PHOTIC_FLOAT ? 0 : TEXTURE_SRGB);
    return flat_add_texture(flattener, image, flags, index) ? PHOTIC_OK : PHOTIC_OUT_OF_MEMORY;
}

static DistantLight distant_light(Vector direction, Vector irradiance, double angular_diameter, bool is_in_sky,
                                  uint32_t group) {
    DistantLight light = {
        .cone = (float)(2 * pow(sin(radians(angular_diameter / 4)), 2)), .is_in_sky = is_in_sky, .light_group = group};
    if (light.cone < 1e-9f) light.cone = 0; /* floats cannot tell directions that near apart */
    vector_store(light.direction, vector_unit(direction));
    vector_store(light.irradiance, irradiance);
    return light;
}

static photic_status flatten_distant_lights(Flattener *flattener, const Sun *sun) {
    const Scene *scene = flattener->scene;
    KernelScene *kernel = &flattener->flat->kernel;
    DistantLight *lights = flat_array(flattener, kernel->distant_lights, scene->lights.count + 1);
    if (!lights) return PHOTIC_OUT_OF_MEMORY;
    Vector ambient = {0, 0, 0};
    for (size_t i = 0; i < scene->lights.count; i++) {
        const photic_light_options *light = &scene->lights.items[i].options;
        if (!light_is_on(flattener, &scene->lights.items[i])) continue;
        Vector back = vector_sub(vector_of(light->position), vector_of(light->target));
        if (light->type == PHOTIC_LIGHT_AMBIENT) ambient = vector_add(ambient, light_color(light));
        if (light->type == PHOTIC_LIGHT_DIRECTIONAL)
            lights[kernel->distant_light_count++] =
                distant_light(back, light_color(light), light->angular_diameter, false,
                              light_group_number(flattener->flat, light->group));
    }
    vector_store(kernel->environment.ambient, ambient);

    const float *tint = kernel->environment.color;
    Vector sunlight = {sun->irradiance.x * tint[0], sun->irradiance.y * tint[1], sun->irradiance.z * tint[2]};
    if (luminance_of(sunlight) > 0) {
        Transform turn = transform_from_placement((double[]){0, 0, 0}, (double[]){0, scene->environment.rotation, 0},
                                                  (double[]){1, 1, 1});
        lights[kernel->distant_light_count++] =
            distant_light(transform_direction(&turn, sun->direction), sunlight, sun->angular_diameter, true,
                          kernel->environment.light_group);
    }
    flattener->flat->stats.lights += kernel->distant_light_count;
    return PHOTIC_OK;
}

/* `panorama` is the environment's image, which may be empty. */
static photic_status flatten_backdrop(Flattener *flattener, const KeyedImage *panorama, bool is_studio) {
    const photic_backdrop_options *options = &flattener->scene->backdrop;
    FlatScene *flat = flattener->flat;
    KernelEnvironment *environment = &flat->kernel.environment;
    const Image *image = scene_image(flattener->scene, options->image);
    bool has_color = is_given(options->color[0]), is_blurred = options->blur > 0 && panorama->image.pixels;
    environment->glass_alpha = (float)options->glass_alpha;
    environment->backdrop_texture = environment->texture;

    flat->is_backdrop_transparent = options->type == PHOTIC_BACKDROP_TRANSPARENT;
    if (flat->is_backdrop_transparent ||
        (options->type == PHOTIC_BACKDROP_AUTO && (image || has_color || (is_studio && !is_blurred)))) {
        environment->backdrop = BACKDROP_LAYER;
        vector_store(flat->backdrop_color, has_color ? vector_of(options->color) : (Vector){1, 1, 1});
        if (flat->is_backdrop_transparent || !image) return PHOTIC_OK;
        /* Even a load that fails, and so needs no commit, may move the scene's list of images. */
        Image *own = memory_copy(flat->host.memory, image, 1, sizeof *image);
        flat->backdrop_image = own;
        return flat_own(flattener, own);
    }
    if (is_blurred) {
        KeyedImage blurred = {.key = key_with_value(key_with(KEY_OF_BLUR, panorama->key), options->blur)};
        if (!blocks_recall_image(&flattener->blocks, &blurred)) {
            TRY(environment_blur(&flat->host, &panorama->image, options->blur, &blurred.image, flattener->error));
            TRY(blocks_keep_image(&flattener->blocks, &blurred));
        }
        TRY(add_panorama(flattener, &blurred, &environment->backdrop_texture));
        environment->backdrop = BACKDROP_BLURRED;
    }
    if (options->type == PHOTIC_BACKDROP_GROUND) {
        Vector centre = box_centre(flat->bounds);
        centre.y = flat->bounds.min.y + options->ground_height;
        vector_store(environment->ground_centre, centre);
        environment->ground_height = (float)options->ground_height;
        environment->ground_radius = (float)options->ground_radius;
        environment->backdrop = BACKDROP_GROUND;
    }
    return PHOTIC_OK;
}

static photic_status make_studio(Flattener *flattener, KeyedImage *panorama) {
    panorama->key = KEY_OF_STUDIO;
    if (blocks_recall_image(&flattener->blocks, panorama)) return PHOTIC_OK;
    TRY(studio_image(flattener->flat->host.memory, &panorama->image, flattener->error));
    return blocks_keep_image(&flattener->blocks, panorama);
}

static photic_status make_sky(Flattener *flattener, KeyedImage *panorama, Sun *sun) {
    const photic_environment_options *sky = &flattener->scene->environment;
    const double numbers[] = {sky->sun_elevation, sky->sun_azimuth, sky->turbidity,
                              sky->latitude,      sky->longitude,   sky->north};
    Key key = key_with_value(key_with_value(KEY_OF_SKY, numbers), sky->ground_color);
    panorama->key = sky->time ? key_with_bytes(key, sky->time, strlen(sky->time)) : key;
    Key sun_key = key_with(KEY_OF_SUN, panorama->key);
    if (flat_recall(flattener, sun_key, *sun) && blocks_recall_image(&flattener->blocks, panorama)) return PHOTIC_OK;
    TRY(sky_image(&flattener->flat->host, sky, &panorama->image, sun, flattener->error));
    TRY(blocks_keep_image(&flattener->blocks, panorama));
    return flat_keep(flattener, sun_key, *sun);
}

photic_status flatten_environment(Flattener *flattener) {
    const Scene *scene = flattener->scene;
    const photic_environment_options *options = &scene->environment;
    FlatScene *flat = flattener->flat;
    const Image *given = options->type == PHOTIC_ENVIRONMENT_AUTO ? scene_image(scene, options->image) : NULL;
    bool has_color = is_given(options->color[0]), is_sky = options->type == PHOTIC_ENVIRONMENT_SKY;
    bool is_studio = options->type == PHOTIC_ENVIRONMENT_STUDIO ||
                     (!is_sky && !given && !has_color && scene->lights.count == scene->removed_lights.count);

    KeyedImage panorama = given ? keyed_scene_image(scene, options->image.index) : (KeyedImage){.key = 0};
    Sun sun = {.angular_diameter = 0};
    if (is_studio) TRY(make_studio(flattener, &panorama));
    if (is_sky) TRY(make_sky(flattener, &panorama, &sun));
    flat->has_real_units |= is_sky;
    flat->has_only_model_lamps = !is_studio && !is_sky && !given && !has_color;
    for (size_t i = 0; i < scene->lights.count; i++) flat->has_only_model_lamps &= scene->lights.items[i].from_model;

    KernelEnvironment *environment = &flat->kernel.environment;
    double plain = panorama.image.pixels ? 1 : 0;
    Vector tint = has_color ? vector_of(options->color) : (Vector){plain, plain, plain};
    vector_store(environment->color, vector_scale(tint, options->intensity));
    environment->rotation = (float)(fmod(options->rotation, 360) / 360);
    environment->texture = NONE;
    if (panorama.image.pixels) {
        TRY(add_panorama(flattener, &panorama, &environment->texture));
        if (options->intensity > 0) TRY(flatten_environment_cells(flattener, &panorama, tint));
        environment->irradiance *= (float)options->intensity;
    }
    TRY(flatten_distant_lights(flattener, &sun));
    return flatten_backdrop(flattener, &panorama, is_studio);
}
