#include "render/view.h"

#include "scene/camera.h"
#include "scene/flat/enclosure.h"

#define DEFAULT_NOISE 0.06 /* which the denoiser removes without a trace */
enum {
    MOST_DEFAULT_SAMPLES = 512,
    MOST_SAMPLES_FOR_NOISE = 1 << 20,
    UNPLANNED_BLOCK = 64,
    GUIDE_BOUNCES = 8,
    MANY_LIGHTS = 64
};

_Static_assert(PROJECTION_EQUIRECTANGULAR == (int)PHOTIC_EQUIRECTANGULAR && FILTER_TENT == (int)PHOTIC_FILTER_TENT &&
                   SAMPLER_RANDOM == (int)PHOTIC_SAMPLER_RANDOM,
               "the kernels number these choices as the API does");

Goal goal_of(const photic_render_options *options) {
    Goal goal = {options->samples ? (uint32_t)options->samples : UINT32_MAX, options->time, options->noise_threshold,
                 options->plain, options->caustics};
    if (options->samples || options->time > 0) return goal;
    goal.samples = goal.noise > 0 ? MOST_SAMPLES_FOR_NOISE : MOST_DEFAULT_SAMPLES;
    if (goal.noise == 0) goal.noise = DEFAULT_NOISE;
    return goal;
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

/* The rays of an orthographic view start all over its frame, so a solid must hold the four corners. */
static void find_camera_solids(const Scene *scene, const FlatScene *flat, const CameraView *camera, KernelView *view) {
    Vector starts[5] = {transform_column(&camera->to_world, 3)};
    for (int i = 1; i < 5; i++) {
        Vector corner = {(i & 1 ? view->width : 0) * camera->plane_scale[0] + camera->plane_offset[0],
                         (i & 2 ? view->height : 0) * camera->plane_scale[1] + camera->plane_offset[1], 0};
        starts[i] = transform_point(&camera->to_world, corner);
    }
    find_enclosing_solids(scene, flat, starts, camera->projection == PHOTIC_ORTHOGRAPHIC ? 5 : 1, view->camera.solids);
}

/* A block holds the planned samples; with no plan, it holds what a short render takes. */
static uint32_t zsobol_block_bits(int64_t samples) {
    uint32_t bits = 0;
    while (bits < 20 && 1u << bits < (samples ? samples : UNPLANNED_BLOCK)) bits++;
    return bits;
}

/* The tree chooses well among a few lights; among many, a second look costs less than a shadow ray saves. */
static uint32_t light_candidates(const KernelScene *scene, const photic_render_options *options) {
    if (options->light_candidates) return (uint32_t)options->light_candidates;
    return !options->plain && scene->light_node_count > 2 * MANY_LIGHTS ? 2 : 1;
}

KernelView view_create(const Scene *scene, const FlatScene *flat, const CameraView *camera,
                       const photic_render_options *options) {
    const KernelScene *kernel = &flat->kernel;
    uint32_t width = (uint32_t)options->size[0], height = (uint32_t)options->size[1];

    bool blends = options->partial_opacity == PHOTIC_OPACITY_BLEND && kernel->material_flags & MATERIAL_HOLES;
    bool splits = kernel->material_flags & MATERIAL_DISPERSION, bevels = kernel->material_flags & MATERIAL_BEVEL;
    bool connects = !options->plain && options->roughening == 0 && kernel->pane_box_count;
    /* For each kind of vertex, a place where its connection waits and one where the path then does. */
    uint32_t pane_forks = connects ? 1 + 2 * (kernel->fog.node_count ? 2 : 1) : 0;
    uint32_t last_plane = kernel->has_catchers                             ? PLANE_CATCHER_BARE
                          : kernel->environment.backdrop == BACKDROP_LAYER ? PLANE_TRANSPARENCY
                                                                           : PLANE_RADIANCE;
    KernelView view = {.camera = kernel_camera(camera, flat->origin, options->filter),
                       .sampler = {options->sampler, (uint32_t)options->seed, zsobol_block_bits(options->samples)},
                       .width = width,
                       .height = height,
                       .sequence_offset = (uint32_t)options->sequence_offset,
                       .bounces = (uint32_t)options->bounces,
                       .light_candidates = light_candidates(kernel, options),
                       .wavelengths = (uint32_t)options->wavelengths,
                       .bevel_samples = (uint32_t)options->bevel_samples,
                       .clamp = (float)options->clamp,
                       .roughening = (float)options->roughening,
                       .blends_opacity = blends,
                       .keeps_squares = true,
                       .learns = !options->plain && options->bounces > 1,
                       .connects = connects,
                       .plane_count = last_plane + 1 + flat->light_group_count,
                       .light_group_count = flat->light_group_count,
                       .fork_count = blends + kernel->has_catchers + 2 * splits + bevels + pane_forks};
    find_camera_solids(scene, flat, camera, &view);
    return view;
}

void view_make_preview(const KernelScene *scene, KernelView *view) {
    bool is_blurred = view->camera.lens_radius > 0 || scene->motions;
    view->camera.filter = is_blurred ? FILTER_BOX : FILTER_CENTRE;
    if (scene->fog.node_count) return;
    view->keeps_guides = true;
    view->plane_count += GUIDE_PLANE_COUNT;
}

KernelView view_for_guides(const KernelView *view) {
    KernelView guides = *view;
    guides.traces_guides = true;
    guides.clamp = 0;
    guides.learns = guides.keeps_guides = guides.keeps_squares = guides.connects = false;
    guides.light_group_count = 0;
    guides.plane_count = GUIDE_PLANE_COUNT;
    if (guides.bounces > GUIDE_BOUNCES) guides.bounces = GUIDE_BOUNCES;
    return guides;
}

KernelView view_for_readings(const KernelView *light, uint32_t readings, bool at_centres, float least_opacity) {
    KernelView view = view_for_guides(light);
    view.readings = (KernelReadings){.wanted = readings, .least_opacity = least_opacity};
    view.plane_count = view.fork_count = 0;
    for (int reading = 0; reading < READING_COUNT; reading++) {
        view.readings.planes[reading] = view.plane_count;
        if (readings & READS(reading)) view.plane_count += reading == READ_MATTES ? MATTE_PLANES : 1;
    }
    view.blends_opacity = at_centres;
    if (at_centres) view.camera.filter = FILTER_CENTRE;
    for (int i = 0; i < SOLID_DEPTH; i++) view.camera.solids[i] = NONE;
    return view;
}
