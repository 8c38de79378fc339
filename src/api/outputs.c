/* The public calls on surface outputs. */
#include "api/outputs.h"

#include "base/options.h"
#include "display/display.h"
#include "display/output_pictures.h"
#include "render/naming.h"

photic_status photic_scene_remember_pose(photic_scene *scene, const photic_render_options *options,
                                         photic_error *error) {
    REQUIRE(scene);
    photic_render_options chosen = options ? *options : default_render();
    TRY(options_check(PHOTIC_GROUP_RENDER, &chosen, error));
    TRY(pose_remember(&scene->scene, (uint32_t)chosen.size[0], (uint32_t)chosen.size[1], &scene->earlier, error));
    scene->changes |= PHOTIC_CHANGED_CAMERA;
    return PHOTIC_OK;
}

static OutputRequest request_of(const photic_render_options *options) {
    return (OutputRequest){options->aov, (uint32_t)llround((double)options->size[0] * options->aov_scale),
                           (uint32_t)llround((double)options->size[1] * options->aov_scale),
                           (uint32_t)options->aov_samples};
}

photic_status check_outputs(const photic_render_options *options, photic_error *error) {
    OutputRequest request = request_of(options);
    return options->aov ? error_locate(error, image_check_size(request.width, request.height, error), "aov_scale")
                        : PHOTIC_OK;
}

/* The last layer is what the groups leave of the picture, so all of them sum to it. */
static photic_status split_by_groups(photic_render *render, OutputImage *image, photic_error *error) {
    const Film *film = &render->render.light.film;
    photic_engine *engine = engine_of(render);
    size_t count = film_pixel_count(film), groups = film->view.light_group_count;
    Picture picture;
    TRY(picture_of(render, false, &picture, error));
    Quad *pixels = image->pixels ?: allocate_plane(engine->host.memory, Quad, (groups + 1) * count);
    if (!pixels) return out_of_memory(error);
    cuda_image_destroy(image->on_gpu);
    *image = (OutputImage){
        picture.width, picture.height, (uint32_t)groups + 1, 0, pixels, film->commit->flat.light_groups, NULL};
    Quad *rest = image->pixels + groups * count;
    TRY(picture_compose(&engine->host, &engine->devices, &picture, rest, error));
    for (size_t group = 0; group < groups; group++) {
        const Quad *light = film_plane(film, (int)(picture_plane_count(&film->view) + group));
        for (size_t i = 0; i < count; i++) {
            image->pixels[group * count + i] = (Quad){light[i].x, light[i].y, light[i].z, 1};
            rest[i] = (Quad){rest[i].x - light[i].x, rest[i].y - light[i].y, rest[i].z - light[i].z, 1};
        }
    }
    for (size_t i = 0; i < count; i++)
        rest[i] = (Quad){fmaxf(rest[i].x, 0), fmaxf(rest[i].y, 0), fmaxf(rest[i].z, 0), 1};
    return PHOTIC_OK;
}

static photic_status update(photic_render *render, OutputRequest request, Outputs *outputs, photic_error *error) {
    TRY(check_sampled(render, error));
    if (request.kinds >> PHOTIC_OUTPUT_LIGHT_GROUPS & 1)
        TRY(split_by_groups(render, &outputs->images[PHOTIC_OUTPUT_LIGHT_GROUPS], error));
    return outputs_update(&render->render, request, outputs, error);
}

photic_status lend_to_denoiser(photic_render *render, uint32_t kinds, Picture *picture, photic_error *error) {
    Outputs *outputs = &render->render.denoiser_outputs;
    TRY(update(render,
               (OutputRequest){kinds, picture->width, picture->height, (uint32_t)render->render.options.aov_samples},
               outputs, error));
    for (int kind = 0; kind < PHOTIC_OUTPUT_COUNT; kind++)
        picture->outputs[kind] = kinds >> kind & 1 ? outputs->images[kind].pixels : NULL;
    return PHOTIC_OK;
}

static bool has_kind(const OutputSet *outputs, photic_output kind) { return outputs->kinds >> kind & 1; }

photic_status gather_outputs(photic_render *render, OutputSet *outputs, photic_error *error) {
    Render *own = &render->render;
    outputs->kinds = own->options.aov;
    TRY(update(render, request_of(&own->options), &own->outputs, error));
    for (int kind = 0; kind < PHOTIC_OUTPUT_COUNT; kind++)
        if (has_kind(outputs, kind)) outputs->images[kind] = public_output(&own->outputs.images[kind]);
    bool has_numbers = has_kind(outputs, PHOTIC_OUTPUT_ID) || has_kind(outputs, PHOTIC_OUTPUT_MASK);
    if (has_numbers && !(outputs->names = table_of_names(own->scene, &own->commit->flat))) return out_of_memory(error);
    for (int type = 0; type < MATTE_TYPES && has_kind(outputs, PHOTIC_OUTPUT_CRYPTOMATTE); type++)
        if (!(outputs->manifests[type] = matte_manifest(own->scene, &own->commit->flat, type)))
            return out_of_memory(error);
    return PHOTIC_OK;
}

void output_set_release(OutputSet *outputs) {
    memory_free(outputs->names);
    for (int type = 0; type < MATTE_TYPES; type++) memory_free(outputs->manifests[type]);
}

photic_status photic_render_get_output(photic_render *render, photic_output kind, photic_output_image *image,
                                       photic_error *error) {
    REQUIRE(render);
    REQUIRE(image);
    if ((unsigned)kind >= PHOTIC_OUTPUT_COUNT) return fail(error, PHOTIC_INVALID, "%d is no output", (int)kind);
    char name[OUTPUT_NAME_SIZE];
    output_name(kind, name);
    if (!(render->render.options.aov >> kind & 1))
        return fail(
            error, PHOTIC_INVALID,
            "the output %s was not asked for; add it to aov with photic_render_set_options, which keeps the samples",
            name);
    OutputRequest request = request_of(&render->render.options);
    if (kind != PHOTIC_OUTPUT_LIGHT_GROUPS) request.kinds &= ~(1u << PHOTIC_OUTPUT_LIGHT_GROUPS);
    TRY(memory_explain(&engine_of(render)->memory, update(render, request, &render->render.outputs, error), error));
    *image = public_output(&render->render.outputs.images[kind]);
    return PHOTIC_OK;
}

photic_status photic_render_borrow_cuda_output(photic_render *render, photic_output kind, photic_output_image *image,
                                               photic_error *error) {
    REQUIRE(render);
    Device *device = devices_preferred(&engine_of(render)->devices);
    if (device->kind != PHOTIC_DEVICE_CUDA) return fail(error, PHOTIC_UNAVAILABLE, "the engine has no GPU");
    TRY(photic_render_get_output(render, kind, image, error));
    OutputImage *own = &render->render.outputs.images[kind];
    if ((image->pixels = cuda_image_address(own->on_gpu))) return PHOTIC_OK;
    if (!own->on_gpu && !(own->on_gpu = cuda_image_create(device))) return out_of_memory(error);
    float *address = NULL;
    TRY(cuda_image_prepare(own->on_gpu, &own->pixels->x, memory_size(own->pixels) / sizeof(float), &address, error));
    image->pixels = address;
    return PHOTIC_OK;
}

photic_status photic_render_draw_output(photic_render *render, photic_output kind, uint32_t layer, uint8_t *rgba,
                                        size_t count, photic_error *error) {
    photic_output_image image = {0};
    REQUIRE(rgba);
    TRY(photic_render_get_output(render, kind, &image, error));
    if (layer >= image.layer_count)
        return fail(error, PHOTIC_INVALID, "layer must be below %u, not %u", image.layer_count, layer);
    TRY(check_count(count, image.width, image.height, error));
    draw_output(kind, &image, layer, 0, rgba);
    return PHOTIC_OK;
}

photic_status photic_render_describe_ids(photic_render *render, void (*receive)(void *user, const char *json),
                                         void *user, photic_error *error) {
    REQUIRE(receive);
    TRY(check_sampled(render, error));
    char *table = table_of_names(render->render.scene, &render->render.commit->flat);
    if (!table) return out_of_memory(error);
    receive(user, table);
    memory_free(table);
    return PHOTIC_OK;
}
