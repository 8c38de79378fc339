/* The display's handle, and the calls that give its pixels. */
#include "api/display.h"

#include <string.h>

#include "base/options.h"
#include "io/file.h"

static photic_status read_weights(Memory *memory, const char *path, Bytes *weights, photic_error *error) {
    if (!path) return PHOTIC_OK;
    TRY(file_read(memory, path, weights, error));
    return weights->size ? PHOTIC_OK : fail(error, PHOTIC_INVALID, "%s: the file is empty", path);
}

photic_status photic_display_set_options(photic_display *display, const photic_display_options *options,
                                         photic_error *error) {
    REQUIRE(display);
    Display *own = &display->display;
    photic_display_options chosen = options ? *options : default_display();
    Bytes weights = {0};
    TRY(options_check(PHOTIC_GROUP_DISPLAY, &chosen, error));
    TRY(options_copy_texts(own->host->memory, PHOTIC_GROUP_DISPLAY, &chosen, error));
    photic_status status = read_weights(own->host->memory, chosen.denoise_weights, &weights, error);
    options_free_texts(PHOTIC_GROUP_DISPLAY, status == PHOTIC_OK ? &own->options : &chosen);
    memory_free(status == PHOTIC_OK ? own->weights : weights.data);
    if (status != PHOTIC_OK) return status;
    if (is_given(chosen.exposure) || is_given(own->options.exposure)) own->exposure = chosen.exposure;
    own->options = chosen;
    own->weights = weights.data;
    own->weights_size = weights.size;
    return PHOTIC_OK;
}

photic_status photic_display_create(photic_engine *engine, const photic_display_options *options,
                                    photic_display **display, photic_error *error) {
    REQUIRE(display);
    *display = NULL;
    REQUIRE(engine);
    photic_display *made = allocate(&engine->memory, photic_display, 1);
    if (!made) return out_of_memory(error);
    photic_display_options defaults = default_display();
    made->engine = engine;
    display_init(&made->display, &engine->host, &engine->devices, &defaults);
    made->display.is_on_gpu = photic_engine_get_stats(engine).device == PHOTIC_DEVICE_CUDA;
    photic_status status = photic_display_set_options(made, options, error);
    if (status == PHOTIC_OK)
        *display = made;
    else
        photic_display_destroy(made);
    return status;
}

void photic_display_destroy(photic_display *display) {
    if (!display) return;
    options_free_texts(PHOTIC_GROUP_DISPLAY, &display->display.options);
    display_release(&display->display);
    memory_free(display);
}

void photic_display_cancel(photic_display *display) {
    if (display) display->display.is_cancelled = true;
}

double photic_display_get_exposure(const photic_display *display) {
    return display && is_given(display->display.exposure) ? display->display.exposure : 0;
}

void photic_display_set_denoiser(photic_display *display, photic_denoise_callback denoiser, void *user) {
    if (!display) return;
    display->display.own_denoiser = denoiser;
    display->display.own_denoiser_user = user;
}

photic_status photic_display_set_denoiser_outputs(photic_display *display, uint32_t outputs, photic_error *error) {
    REQUIRE(display);
    if (outputs >> PHOTIC_OUTPUT_COUNT) return fail(error, PHOTIC_INVALID, "outputs has a bit that stands for none");
    display->display.own_denoiser_outputs = outputs;
    return PHOTIC_OK;
}

photic_status photic_display_set_passes(photic_display *display, const photic_pass *passes, size_t count,
                                        photic_error *error) {
    REQUIRE(display);
    if (count) REQUIRE(passes);
    for (size_t i = 0; i < count; i++)
        if (!passes[i].run) return fail(error, PHOTIC_INVALID, "run is NULL in pass %zu", i + 1);
    photic_pass *copy = memory_copy(&display->engine->memory, passes, count, sizeof *passes);
    if (!copy) return out_of_memory(error);
    memory_free(display->display.passes.items);
    display->display.passes.items = copy;
    display->display.passes.count = count;
    return PHOTIC_OK;
}

photic_status photic_display_use_cuda_callbacks(photic_display *display, bool uses_cuda, photic_error *error) {
    REQUIRE(display);
    if (uses_cuda && !display->engine->devices.cuda) return fail(error, PHOTIC_UNAVAILABLE, "the engine has no GPU");
    display->display.do_callbacks_use_gpu = uses_cuda;
    return PHOTIC_OK;
}

photic_status photic_display_get_size(const photic_display *display, uint32_t size[2], photic_error *error) {
    REQUIRE(display);
    REQUIRE(size);
    return display_size(&display->display, size, error);
}

photic_status check_count(size_t count, uint32_t width, uint32_t height, photic_error *error) {
    size_t needed = 4 * (size_t)width * height;
    if (count == needed) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "count must be %zu for %u×%u pixels, not %zu", needed, width, height, count);
}

static photic_status read_radiance(photic_render *render, float *rgba, size_t count, photic_error *error) {
    photic_engine *engine = engine_of(render);
    Picture picture;
    TRY(picture_of(render, false, &picture, error));
    TRY(check_count(count, picture.width, picture.height, error));
    bool is_aligned = (uintptr_t)rgba % _Alignof(Quad) == 0;
    Quad *pixels = is_aligned ? (Quad *)rgba : allocate_plane(engine->host.memory, Quad, count / 4);
    if (!pixels) return out_of_memory(error);
    photic_status status = picture_compose(&engine->host, &engine->devices, &picture, pixels, error);
    if (is_aligned) return status;
    if (status == PHOTIC_OK) memcpy(rgba, pixels, count * sizeof *rgba);
    memory_free(pixels);
    return status;
}

photic_status photic_render_read(photic_render *render, float *rgba, size_t count, photic_error *error) {
    REQUIRE(render);
    REQUIRE(rgba);
    return memory_explain(&engine_of(render)->memory, read_radiance(render, rgba, count, error), error);
}

photic_status heed_cancel(Display *display, photic_status status, photic_error *error) {
    return atomic_exchange(&display->is_cancelled, false) ? fail(error, PHOTIC_CANCELLED, "cancelled") : status;
}

static photic_status develop_pixels(Display *display, Denoiser denoiser, const Picture *picture, Target target,
                                    size_t count, photic_error *error) {
    uint32_t size[2] = {picture->width, picture->height};
    TRY(display_size(display, size, error));
    TRY(check_count(count, size[0], size[1], error));
    target.image = (Image){size[0], size[1], 4, PHOTIC_UINT8, target.image.pixels};
    CleanPicture clean;
    photic_status status = heed_cancel(display, denoise(display, denoiser, picture, &clean, error), error);
    if (status == PHOTIC_OK) status = display_develop(display, &clean.picture, &target, error);
    clean_picture_release(&clean);
    return status;
}

static photic_status add_detail(const Display *display, photic_render *render, Picture *picture, photic_error *error) {
    if (!display->options.upscale_detail || display->options.upscale == 1 || display->preview_size[0]) return PHOTIC_OK;
    uint32_t size[2] = {picture->width, picture->height};
    TRY(upscale_size(display, size, error));
    return lend_detail(&render->render, size, picture, error);
}

photic_status picture_for(const Display *display, photic_render *render, Denoiser denoiser, bool is_developed,
                          Picture *picture, photic_error *error) {
    TRY(picture_of(render, denoiser != DENOISER_NONE, picture, error));
    if (denoiser == DENOISER_OWN) TRY(lend_to_denoiser(render, display->own_denoiser_outputs, picture, error));
    return is_developed ? add_detail(display, render, picture, error) : PHOTIC_OK;
}

static photic_status read_pixels(photic_display *display, photic_render *render, Target target, size_t count,
                                 photic_error *error) {
    Denoiser denoiser = DENOISER_NONE;
    Picture picture;
    TRY(denoiser_choose(&display->display, false, &denoiser, error));
    if (denoiser == DENOISER_NONE && engine_of(render) == display->engine && picture_on_gpu(render, &picture) &&
        !display_will_measure(&display->display, &picture)) {
        TRY(add_detail(&display->display, render, &picture, error));
        photic_status status = develop_pixels(&display->display, denoiser, &picture, target, count, error);
        /* The host has the samples too, but a fault also ends the memory of a target on the GPU. */
        if (status != PHOTIC_UNAVAILABLE || target.is_on_gpu) return status;
    }
    TRY(picture_for(&display->display, render, denoiser, true, &picture, error));
    return develop_pixels(&display->display, denoiser, &picture, target, count, error);
}

static photic_status read_into(photic_display *display, photic_render *render, uint8_t *rgba, bool is_on_gpu,
                               size_t count, photic_error *error) {
    REQUIRE(display);
    REQUIRE(render);
    REQUIRE(rgba);
    Target target = {.image.pixels = rgba, .is_on_gpu = is_on_gpu};
    return memory_explain(&display->engine->memory, read_pixels(display, render, target, count, error), error);
}

photic_status photic_display_read(photic_display *display, photic_render *render, uint8_t *rgba, size_t count,
                                  photic_error *error) {
    return read_into(display, render, rgba, false, count, error);
}

photic_status photic_display_read_cuda(photic_display *display, photic_render *render, uint8_t *rgba, size_t count,
                                       photic_error *error) {
    return read_into(display, render, rgba, true, count, error);
}

photic_status photic_display_read_snapshot(photic_display *display, const photic_snapshot *snapshot, uint8_t *rgba,
                                           size_t count, photic_error *error) {
    REQUIRE(display);
    REQUIRE(snapshot);
    REQUIRE(rgba);
    Denoiser denoiser = DENOISER_NONE;
    TRY(denoiser_choose(&display->display, false, &denoiser, error));
    return develop_pixels(&display->display, denoiser, &snapshot->subject.picture, (Target){.image.pixels = rgba},
                          count, error);
}
