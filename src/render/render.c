#include "render/render.h"

#include "base/options.h"
#include "base/parallel.h"
#include "render/resolve.h"
#include "render/view.h"

#define PROGRESS_SECONDS 0.1
#define GPU_RAY_COST 0.01 /* where a ray on the CPU costs 1 */
enum { LEAST_GUIDE_SAMPLES = 4, MOST_GUIDE_SAMPLES = 32 };

void accumulation_free(Accumulation *accumulation) {
    film_free(&accumulation->film);
    photons_free(&accumulation->photons);
    schedule_free(&accumulation->schedule);
    accumulation->seconds = 0;
}

static photic_status accumulation_create(Commit *commit, const KernelView *view, Goal goal, Accumulation *accumulation,
                                         photic_error *error) {
    double start = seconds_now();
    photic_status status = schedule_create(commit->flat.host, view, goal, &accumulation->schedule, error);
    if (status == PHOTIC_OK)
        status = photons_create(&commit->flat, view, goal.is_plain ? PHOTIC_CAUSTICS_OFF : goal.caustics,
                                &accumulation->schedule.learning, &accumulation->photons, error);
    if (status == PHOTIC_OK)
        status = film_create(commit, view, &accumulation->schedule.learning, &accumulation->film, error);
    accumulation->seconds = seconds_now() - start;
    if (status != PHOTIC_OK) accumulation_free(accumulation);
    return status;
}

/* Samples until it must pause. Once the goal is reached, the host has the film and the schedule is finished. */
static photic_status accumulate(Accumulation *accumulation, double pause_at, const atomic_bool *cancel,
                                photic_error *error) {
    Schedule *schedule = &accumulation->schedule;
    Film *film = &accumulation->film;
    double start = seconds_now();
    photons_resume_pass(&accumulation->photons, film);
    photic_status status = schedule_pass(schedule, film, accumulation->seconds, error);
    uint32_t losses = film->losses;
    if (status == PHOTIC_OK)
        status = schedule->is_finished
                     ? film_read(film, error)
                     : photons_sample(&accumulation->photons, schedule, film, pause_at, cancel, error);
    if (film->losses != losses) schedule->is_finished = false;
    accumulation->seconds += seconds_now() - start;
    return status;
}

static photic_status check_cancel(atomic_bool *cancel, photic_error *error) {
    return cancel && atomic_exchange(cancel, false) ? fail(error, PHOTIC_CANCELLED, "the render was cancelled")
                                                    : PHOTIC_OK;
}

photic_status trace_whole(Commit *commit, const KernelView *view, uint32_t samples, atomic_bool *cancel,
                          Accumulation *accumulation, photic_error *error) {
    Goal goal = {samples, .is_plain = true};
    if (!accumulation->film.host.planes) TRY(accumulation_create(commit, view, goal, accumulation, error));
    accumulation->schedule.goal = goal;
    do {
        TRY(check_cancel(cancel, error));
        TRY(accumulate(accumulation, INFINITY, cancel, error));
    } while (!accumulation->schedule.is_finished);
    return PHOTIC_OK;
}

void render_forget_outputs(Render *render) {
    outputs_free(&render->outputs);
    outputs_free(&render->denoiser_outputs);
}

void render_clear(Render *render) {
    render_forget_outputs(render);
    accumulation_free(&render->light);
    accumulation_free(&render->guides);
    memory_free(render->radiance);
    memory_free(render->transparency);
    render->radiance = render->transparency = NULL;
    render->commit_number = 0;
}

photic_status render_camera(const Render *render, CameraView *camera, photic_error *error) {
    const int64_t *size = render->options.size;
    uint32_t framed[2];
    for (int axis = 0; axis < 2; axis++)
        framed[axis] = render->framed_size[axis] ? render->framed_size[axis] : (uint32_t)size[axis];
    TRY(camera_resolve(render->scene, render->has_own_camera ? &render->own_camera : &render->scene->camera, framed[0],
                       framed[1], camera, error));
    for (int axis = 0; axis < 2; axis++) camera->plane_scale[axis] *= framed[axis] / (double)size[axis];
    return PHOTIC_OK;
}

static bool has_same_samples(const photic_render_options *before, photic_render_options after) {
    if (after.sampler != PHOTIC_SAMPLER_ZSOBOL) after.samples = before->samples;
#define KEEP(name) after.name = before->name
    KEEP(noise_threshold), KEEP(time), KEEP(timeout), KEEP(ray_budget);
    KEEP(aov), KEEP(aov_samples), KEEP(aov_scale), KEEP(aov_alpha_threshold);
#undef KEEP
    return options_are_equal(PHOTIC_GROUP_RENDER, before, &after);
}

bool render_set_options(Render *render, const photic_render_options *options) {
    bool restarts = !has_same_samples(&render->options, *options);
    if (options->aov_alpha_threshold != render->options.aov_alpha_threshold) render_forget_outputs(render);
    render->options = *options;
    if (restarts) render_clear(render);
    Schedule *schedule = &render->light.schedule;
    Goal before = schedule->goal, goal = goal_of(options);
    if (before.samples == goal.samples && before.seconds == goal.seconds && before.noise == goal.noise) return restarts;
    schedule->goal = goal;
    /* A long pass that is under way need not end if there are enough samples without it. */
    schedule->is_finished = render->light.film.pass.samples && render->light.film.samples >= goal.samples;
    return restarts;
}

photic_status render_follow_commit(Render *render, photic_error *error) {
    Commit *commit = render->commit;
    if (render->commit_number == commit->number) return PHOTIC_OK;
    render_clear(render);
    CameraView camera;
    TRY(render_camera(render, &camera, error));
    KernelView view = view_create(render->scene, &commit->flat, &camera, &render->options);
    if (render->is_preview) view_make_preview(&commit->flat.kernel, &view);
    TRY(accumulation_create(commit, &view, goal_of(&render->options), &render->light, error));
    render->resolve = resolve_settings(render->scene, &commit->flat, &view);
    render->commit_number = commit->number;
    return PHOTIC_OK;
}

photic_render_stats render_stats(const Render *render) {
    if (render->commit_number != render->commit->number) return (photic_render_stats){.samples = 0};
    const Film *film = &render->light.film;
    const Tally *tally = &film->tally;
    return (photic_render_stats){.device = film->device ? film->device->kind : PHOTIC_DEVICE_AUTO,
                                 .samples = film_mean_samples(film),
                                 .progress = schedule_progress(&render->light.schedule, film, render->light.seconds),
                                 .sampling_seconds = render->light.seconds,
                                 .ray_share = tally->busy_seconds > 0 ? tally->ray_seconds / tally->busy_seconds : 0,
                                 .rays = tally->rays,
                                 .invalid_samples = tally->invalid_samples};
}

static bool has_samples(const Render *render) {
    return render->commit_number == render->commit->number && render->light.film.samples > 0;
}

photic_render_state render_state(const Render *render) {
    return !has_samples(render)                 ? PHOTIC_RENDER_STARTING
           : render->light.schedule.is_finished ? PHOTIC_RENDER_FINISHED
                                                : PHOTIC_RENDER_REFINING;
}

/* Gives the seconds until a limit on work may be passed. Rays are counted afterwards, so that goes by their pace. */
static photic_status check_limits(const Render *render, double *seconds_left, photic_error *error) {
    const photic_render_options *options = &render->options;
    double seconds = render->light.seconds, rays = (double)render->light.film.tally.rays;
    double samples = film_mean_samples(&render->light.film);
    if (options->timeout > 0 && seconds >= options->timeout)
        return fail(error, PHOTIC_OVER_BUDGET, "the timeout of %g s passed at %.1f samples per pixel", options->timeout,
                    samples);
    if (options->ray_budget > 0 && rays >= options->ray_budget)
        return fail(error, PHOTIC_OVER_BUDGET, "the ray_budget of %g ran out at %.1f samples per pixel",
                    options->ray_budget, samples);
    *seconds_left = options->timeout > 0 ? options->timeout - seconds : INFINITY;
    if (options->ray_budget > 0)
        *seconds_left = lesser(*seconds_left,
                               0.5 * seconds * (options->ray_budget - rays) / greater(rays, options->ray_budget / 16));
    return PHOTIC_OK;
}

photic_status render_refine(Render *render, double seconds, photic_error *error) {
    double pause_at = seconds_now() + seconds, seconds_left = INFINITY;
    TRY(render_follow_commit(render, error));
    Accumulation *light = &render->light;
    for (bool has_worked = false; !light->schedule.is_finished; has_worked = true) {
        /* With all its samples, only the last step is left, and that is not refused. */
        if (light->film.samples < light->schedule.goal.samples) {
            TRY(check_cancel(&render->cancel, error));
            TRY(check_limits(render, &seconds_left, error));
            if (has_worked && seconds_now() >= pause_at) return PHOTIC_OK;
        }
        TRY(accumulate(light, lesser(pause_at, seconds_now() + seconds_left), &render->cancel, error));
    }
    render->cancel = false;
    return PHOTIC_OK;
}

photic_status render_converge(Render *render, photic_progress progress, void *user, photic_error *error) {
    do {
        TRY(render_refine(render, progress ? PROGRESS_SECONDS : INFINITY, error));
        photic_render_stats stats = render_stats(render);
        if (progress && !progress(user, &stats) && !render->light.schedule.is_finished) render->cancel = true;
    } while (!render->light.schedule.is_finished);
    render->cancel = false;
    return PHOTIC_OK;
}

/* Takes again the samples that a fault of the GPU loses on the way. */
static photic_status read_light(Accumulation *light, photic_error *error) {
    Film *film = &light->film;
    double samples = film->samples;
    for (uint32_t losses = film->losses - 1; losses != film->losses;) {
        while (film->samples < samples && !light->schedule.is_finished) TRY(accumulate(light, INFINITY, NULL, error));
        losses = film->losses;
        TRY(film_read(film, error));
    }
    return PHOTIC_OK;
}

/* The first samples of the light, so that both see the same edges. */
static photic_status trace_guides(Render *render, photic_error *error) {
    KernelView view = view_for_guides(&render->light.film.view);
    double samples =
        greater(render->is_preview ? 1 : LEAST_GUIDE_SAMPLES, lesser(MOST_GUIDE_SAMPLES, render->light.film.samples));
    return trace_whole(render->commit, &view, (uint32_t)samples, &render->cancel, &render->guides, error);
}

photic_status render_check_sampled(const Render *render, photic_error *error) {
    if (has_samples(render)) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "the render has no samples of the committed scene: converge it first");
}

static bool is_view_sharp(const KernelScene *scene, const KernelView *view) {
    return !scene->fog.node_count && !scene->motions && view->camera.lens_radius == 0 && view->camera.solids[0] == NONE;
}

static bool is_transparency_noisy(const KernelScene *scene, const KernelView *view) {
    return scene->has_catchers || !is_view_sharp(scene, view) ||
           scene->material_flags & (MATERIAL_TRANSMISSION | MATERIAL_HOLES);
}

/* All but its planes. */
static Picture describe_picture(const Render *render) {
    const Film *film = &render->light.film;
    const FlatScene *flat = &render->commit->flat;
    const float *color = flat->backdrop_color;
    double ray_cost = film->device->kind == PHOTIC_DEVICE_CPU ? 1 : GPU_RAY_COST;
    return (Picture){.width = film->view.width,
                     .height = film->view.height,
                     .backdrop = {flat->is_backdrop_transparent, {color[0], color[1], color[2]}, flat->backdrop_image},
                     .has_real_units = flat->has_real_units,
                     .has_only_model_lamps = flat->has_only_model_lamps,
                     .has_variance = film_mean_samples(film) >= 2,
                     .is_transparency_noisy = is_transparency_noisy(&flat->kernel, &film->view),
                     .is_view_sharp = is_view_sharp(&flat->kernel, &film->view),
                     .sampling_cost = ray_cost * (double)film->tally.rays};
}

static photic_status resolve_light(Render *render, photic_error *error) {
    Film *film = &render->light.film;
    Memory *memory = render->commit->flat.host.memory;
    bool has_layer = render->resolve.has_transparency;
    if (!render->radiance) render->radiance = allocate_plane(memory, Quad, film_pixel_count(film));
    if (!render->transparency && has_layer) render->transparency = allocate_plane(memory, Quad, film_pixel_count(film));
    if (!render->radiance || (has_layer && !render->transparency)) return out_of_memory(error);
    return resolve_on_host(film, &render->resolve, render->radiance, render->transparency, error);
}

photic_status render_picture(Render *render, bool with_guides, Picture *picture, photic_error *error) {
    Film *film = &render->light.film;
    TRY(render_check_sampled(render, error));
    TRY(read_light(&render->light, error));
    /* Only a denoiser's variance and a shadow catcher need more than the film's own planes. */
    bool is_resolved = with_guides || render->resolve.plane_count > PLANE_CATCHER_BARE;
    if (is_resolved) TRY(resolve_light(render, error));
    const Film *guides = film->view.keeps_guides ? film : &render->guides.film;
    if (with_guides && guides != film) TRY(trace_guides(render, error));

    *picture = describe_picture(render);
    picture->has_variance &= is_resolved;
    picture->radiance = is_resolved ? render->radiance : film_plane(film, PLANE_RADIANCE);
    if (render->resolve.has_transparency)
        picture->transparency = is_resolved ? render->transparency : film_plane(film, PLANE_TRANSPARENCY);
    picture->albedo = with_guides ? film_plane(guides, (int)first_guide_plane(&guides->view) + PLANE_ALBEDO) : NULL;
    picture->normal = with_guides ? film_plane(guides, (int)first_guide_plane(&guides->view) + PLANE_NORMAL) : NULL;
    return PHOTIC_OK;
}

bool render_picture_on_gpu(const Render *render, Picture *picture) {
    const Film *film = &render->light.film;
    if (!has_samples(render) || !film->on_device || film->device->kind == PHOTIC_DEVICE_CPU) return false;
    *picture = describe_picture(render);
    picture->film = film->on_device;
    picture->resolve = &render->resolve;
    return true;
}
