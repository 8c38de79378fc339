/* Lending a render's image to the application's own GPU code. */
#include "api/handles.h"

static photic_status upload_radiance(photic_render *render, const float **rgba, photic_error *error) {
    size_t count = 4 * film_pixel_count(&render->render.light.film);
    float *pixels = allocate(&render->scene->engine->memory, float, count);
    if (!pixels) return out_of_memory(error);
    photic_status status = photic_render_read(render, pixels, count, error);
    if (status == PHOTIC_OK) status = cuda_image_from_host(render->cuda_image, pixels, count, rgba, error);
    memory_free(pixels);
    return status;
}

photic_status photic_render_borrow_cuda_image(photic_render *render, const float **rgba, photic_error *error) {
    if (!render || !rgba) return fail(error, PHOTIC_INVALID, "%s is NULL", render ? "rgba" : "render");
    *rgba = NULL;
    Device *device = devices_preferred(&render->scene->engine->devices);
    if (device->kind != PHOTIC_DEVICE_CUDA) return fail(error, PHOTIC_UNAVAILABLE, "the engine has no GPU");
    if (!render->cuda_image) render->cuda_image = cuda_image_create(device);
    if (!render->cuda_image) return out_of_memory(error);

    /* A film of one plane is the image already, but for its alpha. */
    const Film *film = &render->render.light.film;
    bool is_current =
        !render->scene->has_edits && render->render.commit_number == render->scene->commit.number && film->samples;
    if (is_current && film->device == device && film->on_device && film->view.plane_count == 1 &&
        cuda_image_from_film(render->cuda_image, film->on_device, rgba, NULL) == PHOTIC_OK)
        return PHOTIC_OK;
    return upload_radiance(render, rgba, error);
}
