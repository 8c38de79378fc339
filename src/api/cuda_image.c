/* Lending a render's image to the application's own GPU code. */
#include "api/handles.h"
#include "display/display.h"

static photic_status compose_on_gpu(photic_render *render, const Picture *picture, float **rgba) {
    photic_engine *engine = engine_of(render);
    TRY(cuda_image_prepare(render->cuda_image, NULL, 4 * (size_t)picture->width * picture->height, rgba, NULL));
    return picture_compose(&engine->host, &engine->devices, picture, (Quad *)*rgba, NULL);
}

static photic_status upload_radiance(photic_render *render, float **rgba, photic_error *error) {
    size_t count = 4 * film_pixel_count(&render->render.light.film);
    float *pixels = allocate_plane(&render->scene->engine->memory, float, count);
    if (!pixels) return out_of_memory(error);
    photic_status status = photic_render_read(render, pixels, count, error);
    if (status == PHOTIC_OK) status = cuda_image_prepare(render->cuda_image, pixels, count, rgba, error);
    memory_free(pixels);
    return status;
}

photic_status photic_render_borrow_cuda_image(photic_render *render, const float **rgba, photic_error *error) {
    REQUIRE(render);
    REQUIRE(rgba);
    *rgba = NULL;
    Device *device = devices_preferred(&render->scene->engine->devices);
    if (device->kind != PHOTIC_DEVICE_CUDA) return fail(error, PHOTIC_UNAVAILABLE, "the engine has no GPU");
    if (!render->cuda_image) render->cuda_image = cuda_image_create(device);
    if (!render->cuda_image) return out_of_memory(error);

    Picture picture;
    float *address = NULL;
    if (!picture_on_gpu(render, &picture) || compose_on_gpu(render, &picture, &address) != PHOTIC_OK)
        TRY(upload_radiance(render, &address, error));
    *rgba = address;
    return PHOTIC_OK;
}
