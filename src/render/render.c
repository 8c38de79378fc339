#include "render/render.h"

#include "base/parallel.h"
#include "render/resolve.h"
#include "render/view.h"

#define PROGRESS_SECONDS 0.1
enum { LEAST_GUIDE_SAMPLES = 4, MOST_GUIDE_SAMPLES = 32 };

void render_clear(Render *render) {
    film_free(&render->light);
    film_free(&render->guides);
    memory_free(render->pixels);
    memory_free(render->radiance);
    memory_free(render->transparency);
    render->pixels = NULL;
    render->radiance = render->transparency = NULL;
    render->seconds = 0;
    render->commit_number = 0;
}

photic_status render_follow_commit(Render *render, photic_error *error) {
    Commit *commit = render->commit;
    if (render->commit_number == commit->number) return PHOTIC_OK;
    render_clear(render);
    double start = seconds_now();
    KernelView view;
    TRY(view_create(render->scene, &commit->flat, &render->options, &view, error));
    render->pixels = list_pixels(commit->flat.host.memory, view.width, view.height);
    if (!render->pixels) return out_of_memory(error);
    TRY(film_create(commit, &view, render->pixels, &render->light, error));
    render->commit_number = commit->number;
    render->seconds = seconds_now() - start;
    return PHOTIC_OK;
}

/* How many more samples every pixel should get. Passes are whole, so the time limit is met by foresight. */
static uint32_t samples_left(const Render *render) {
    const Film *film = &render->light;
    uint32_t left = sample_limit(&render->options) - film->samples;
    if (render->options.time == 0 || !film->samples || film->pass.samples) return left;
    double affordable = floor((render->options.time - render->seconds) * film->samples / render->seconds + 0.5);
    return (uint32_t)greater(0, lesser(left, affordable));
}

photic_render_stats render_stats(const Render *render) {
    const Tally *tally = &render->light.tally;
    double samples = film_mean_samples(&render->light), progress = samples / sample_limit(&render->options);
    if (render->options.time > 0) progress = greater(progress, render->seconds / render->options.time);
    return (photic_render_stats){.device = render->light.device ? render->light.device->kind : PHOTIC_DEVICE_AUTO,
                                 .samples = samples,
                                 .progress = samples_left(render) ? lesser(progress, 0.999) : 1,
                                 .sampling_seconds = render->seconds,
                                 .ray_share = tally->busy_seconds > 0 ? tally->ray_seconds / tally->busy_seconds : 0,
                                 .rays = tally->rays,
                                 .invalid_samples = tally->invalid_samples};
}

photic_status render_converge(Render *render, photic_progress progress, void *user, photic_error *error) {
    TRY(render_follow_commit(render, error));
    Film *film = &render->light;
    double report_at = seconds_now() + PROGRESS_SECONDS;
    for (uint32_t left = samples_left(render); left; left = samples_left(render)) {
        if (film->samples && atomic_exchange(&render->cancel, false))
            return fail(error, PHOTIC_CANCELLED, "the render was cancelled");
        double start = seconds_now();
        photic_status status =
            film_sample(film, left, progress ? report_at : INFINITY, film->samples ? &render->cancel : NULL, error);
        if (status == PHOTIC_OK && !samples_left(render)) status = film_read(film, error);
        render->seconds += seconds_now() - start;
        TRY(status);
        if (progress && (seconds_now() >= report_at || !samples_left(render))) {
            photic_render_stats stats = render_stats(render);
            if (!progress(user, &stats)) render->cancel = true;
            report_at = seconds_now() + PROGRESS_SECONDS;
        }
    }
    render->cancel = false;
    return PHOTIC_OK;
}

/* The first samples of the light, so that both see the same edges. */
static photic_status trace_guides(Render *render, photic_error *error) {
    Film *guides = &render->guides;
    if (!guides->on_device) {
        film_free(guides);
        KernelView view = view_for_guides(&render->light.view);
        TRY(film_create(render->commit, &view, render->pixels, guides, error));
    }
    uint32_t wanted = (uint32_t)greater(LEAST_GUIDE_SAMPLES, lesser(MOST_GUIDE_SAMPLES, render->light.samples));
    while (guides->samples < wanted) TRY(film_sample(guides, wanted - guides->samples, INFINITY, NULL, error));
    return film_read(guides, error);
}

photic_status render_picture(Render *render, bool with_guides, Picture *picture, photic_error *error) {
    Film *film = &render->light;
    const FlatScene *flat = &render->commit->flat;
    if (render->commit_number != render->commit->number || !film->samples)
        return fail(error, PHOTIC_INVALID, "the render has no samples of the committed scene: converge it first");
    bool has_layer = flat->kernel.environment.backdrop == BACKDROP_LAYER;
    if (!render->radiance) render->radiance = allocate(flat->host.memory, Quad, film_pixel_count(film));
    if (!render->transparency && has_layer)
        render->transparency = allocate(flat->host.memory, Quad, film_pixel_count(film));
    if (!render->radiance || (has_layer && !render->transparency)) return out_of_memory(error);
    TRY(film_read(film, error));
    resolve_film(film, &render->scene->backdrop, render->radiance, render->transparency);
    if (with_guides) TRY(trace_guides(render, error));

    const float *color = flat->backdrop_color;
    *picture =
        (Picture){.width = film->view.width,
                  .height = film->view.height,
                  .radiance = render->radiance,
                  .transparency = render->transparency,
                  .albedo = with_guides ? film_plane(&render->guides, PLANE_ALBEDO) : NULL,
                  .normal = with_guides ? film_plane(&render->guides, PLANE_NORMAL) : NULL,
                  .backdrop = {flat->is_backdrop_transparent, {color[0], color[1], color[2]}, flat->backdrop_image},
                  .has_real_units = flat->has_real_units,
                  .has_variance = render_stats(render).samples >= 2,
                  .is_transparency_noisy = flat->kernel.has_catchers || flat->kernel.fog.node_count ||
                                           flat->kernel.material_flags & (MATERIAL_TRANSMISSION | MATERIAL_HOLES)};
    return PHOTIC_OK;
}
