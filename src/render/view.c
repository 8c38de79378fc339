#include "render/view.h"

#include "scene/camera.h"

enum { DEFAULT_SAMPLES = 64, GUIDE_BOUNCES = 8, TILE_BITS = 5 };

_Static_assert(PROJECTION_EQUIRECTANGULAR == (int)PHOTIC_EQUIRECTANGULAR && FILTER_TENT == (int)PHOTIC_FILTER_TENT &&
                   SAMPLER_RANDOM == (int)PHOTIC_SAMPLER_RANDOM,
               "the kernels number these choices as the API does");

uint32_t sample_limit(const photic_render_options *options) {
    return options->samples ? (uint32_t)options->samples : options->time > 0 ? UINT32_MAX : DEFAULT_SAMPLES;
}

static KernelCamera kernel_camera(const CameraView *view, Vector origin, photic_filter filter) {
    KernelCamera camera = {.plane_scale = {(float)view->plane_scale[0], (float)view->plane_scale[1]},
                           .plane_offset = {(float)view->plane_offset[0], (float)view->plane_offset[1]},
                           .lens_radius = (float)view->lens_radius,
                           .focus_distance = (float)view->focus_distance,
                           .projection = view->projection,
                           .filter = filter};
    vector_store(camera.right, transform_column(&view->to_world, 0));
    vector_store(camera.up, transform_column(&view->to_world, 1));
    vector_store(camera.back, transform_column(&view->to_world, 2));
    vector_store(camera.position, vector_sub(transform_column(&view->to_world, 3), origin));
    return camera;
}

/* A block holds the planned samples; with no plan, it holds what a short render takes. */
static uint32_t zsobol_block_bits(uint32_t samples) {
    uint32_t bits = 0;
    while (bits < 20 && 1u << bits < (samples == UINT32_MAX ? DEFAULT_SAMPLES : samples)) bits++;
    return bits;
}

photic_status view_create(const Scene *scene, const FlatScene *flat, const photic_render_options *options,
                          KernelView *view, photic_error *error) {
    const KernelScene *kernel = &flat->kernel;
    uint32_t width = (uint32_t)options->size[0], height = (uint32_t)options->size[1];
    CameraView camera;
    TRY(camera_resolve(scene, width, height, &camera, error));
    bool blends = options->partial_opacity == PHOTIC_OPACITY_BLEND && kernel->material_flags & MATERIAL_HOLES;
    bool splits = kernel->material_flags & MATERIAL_DISPERSION, bevels = kernel->material_flags & MATERIAL_BEVEL;
    uint32_t last_plane = kernel->has_catchers                             ? PLANE_CATCHER_BARE
                          : kernel->environment.backdrop == BACKDROP_LAYER ? PLANE_TRANSPARENCY
                                                                           : PLANE_RADIANCE;
    *view =
        (KernelView){.camera = kernel_camera(&camera, flat->origin, options->filter),
                     .sampler = {options->sampler, (uint32_t)options->seed, zsobol_block_bits(sample_limit(options))},
                     .width = width,
                     .height = height,
                     .sequence_offset = (uint32_t)options->sequence_offset,
                     .bounces = (uint32_t)options->bounces,
                     .wavelengths = (uint32_t)options->wavelengths,
                     .bevel_samples = (uint32_t)options->bevel_samples,
                     .blends_opacity = blends,
                     .plane_count = last_plane + 1,
                     .fork_count = blends + kernel->has_catchers + 2 * splits + bevels};
    return PHOTIC_OK;
}

KernelView view_for_guides(const KernelView *view) {
    KernelView guides = *view;
    guides.traces_guides = true;
    guides.plane_count = GUIDE_PLANE_COUNT;
    if (guides.bounces > GUIDE_BOUNCES) guides.bounces = GUIDE_BOUNCES;
    return guides;
}

/* Rows of tiles, in Morton order within each. */
uint32_t *list_pixels(Memory *memory, uint32_t width, uint32_t height) {
    uint32_t *pixels = allocate(memory, uint32_t, (size_t)width * height), *next = pixels;
    uint32_t offsets[1 << 2 * TILE_BITS] = {0};
    for (uint32_t i = 0; i < 1 << 2 * TILE_BITS; i++)
        for (int bit = 0; bit < TILE_BITS; bit++)
            offsets[i] |= (i >> 2 * bit & 1) << bit | (i >> (2 * bit + 1) & 1) << (bit + 16);
    for (uint32_t y = 0; pixels && y < height; y += 1 << TILE_BITS)
        for (uint32_t x = 0; x < width; x += 1 << TILE_BITS)
            for (uint32_t i = 0; i < 1 << 2 * TILE_BITS; i++) {
                uint32_t pixel = (x | y << 16) + offsets[i];
                if ((pixel & 0xffff) < width && pixel >> 16 < height) *next++ = pixel;
            }
    return pixels;
}
