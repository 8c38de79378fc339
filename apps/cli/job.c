#include "job.h"

#include <stdlib.h>

#include "json_output.h"
#include "progress.h"
#include "report.h"

static photic_status take_save_interval(Job *job, photic_error *error) {
    const char *text = argument_value(job->arguments, "save-every");
    char *end = NULL;
    if (text) job->save_seconds = strtod(text, &end);
    if (!text || (!*end && job->save_seconds > 0)) return PHOTIC_OK;
    return refuse(error, "--save-every must be a number of seconds above 0, not \"%s\"", text);
}

photic_status job_start(Job *job, const Arguments *arguments, photic_error *error) {
    double start = clock_seconds();
    job->arguments = arguments;
    TRY(take_save_interval(job, error));
    photic_engine_options engine = photic_engine_defaults();
    engine.notice = report_notice;
    TRY(arguments_apply(arguments, PHOTIC_GROUP_ENGINE, &engine, error));
    TRY(photic_engine_create(&engine, &job->engine, error));
    job->load_seconds = clock_seconds() - start;
    return PHOTIC_OK;
}

static void drop_render(Job *job) {
    cancel_on_signal(NULL);
    photic_render_destroy(job->render);
    job->render = NULL;
}

static void drop_scene(Job *job) {
    drop_render(job);
    photic_scene_destroy(job->scene);
    job->scene = NULL;
    job->series = NULL;
}

void job_end(Job *job) {
    drop_scene(job);
    photic_display_destroy(job->display);
    photic_engine_destroy(job->engine);
}

/* ---- Loading ---- */

/* Runs before the scene loads, to refuse a bad output at once, and again with the scene file's own settings. */
static photic_status prepare_display(Job *job, const char *output, photic_error *error) {
    photic_display_destroy(job->display);
    job->display = NULL;
    photic_display_options options = job->settings.display;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_DISPLAY, &options, error));
    TRY(photic_display_create(job->engine, &options, &job->display, error));
    return photic_display_check(job->display, output, error);
}

static photic_status override_view(Job *job, photic_error *error) {
    photic_camera_options camera = photic_scene_get_camera(job->scene);
    photic_environment_options environment = photic_scene_get_environment(job->scene);
    photic_backdrop_options backdrop = photic_scene_get_backdrop(job->scene);
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_CAMERA, &camera, error));
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_ENVIRONMENT, &environment, error));
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_BACKDROP, &backdrop, error));
    TRY(photic_scene_set_camera(job->scene, &camera, error));
    TRY(photic_scene_set_environment(job->scene, &environment, error));
    return photic_scene_set_backdrop(job->scene, &backdrop, error);
}

static photic_status load_scene(Job *job, const Series *series, photic_error *error) {
    photic_model_options model = photic_model_defaults();
    model.file = series->input;
    const char *outputs[] = {series->output, series->stats_file, NULL};
    model.outputs = outputs;
    photic_render_options flagged = photic_render_defaults();
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_RENDER, &flagged, error));
    model.aov = flagged.aov;
    if (series->frames.is_sequence) model.animation_time = 0;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_MODEL, &model, error));
    TRY(photic_scene_create(job->engine, &job->scene, error));
    return photic_scene_load(job->scene, &model, &job->settings, error);
}

photic_status job_load(Job *job, Series *series, photic_error *error) {
    double start = clock_seconds();
    report_status("Loading");
    drop_scene(job);
    job->arguments = series->arguments;
    job->settings = (photic_settings){photic_render_defaults(), photic_display_defaults()};
    TRY(prepare_display(job, series->output, error));
    TRY(load_scene(job, series, error));
    TRY(prepare_display(job, series->output, error));
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_RENDER, &job->settings.render, error));
    TRY(override_view(job, error));
    TRY(series_complete(series, job->scene, error));
    job->series = series;
    job->load_seconds += clock_seconds() - start;
    return PHOTIC_OK;
}

/* ---- One shot ---- */

photic_status job_aim(Job *job, const Shot *shot, photic_error *error) {
    job->shot = *shot;
    drop_render(job);
    if (shot->frame < 0) return PHOTIC_OK;
    double rate = job->series->frames.rate;
    if (job->settings.render.aov >> PHOTIC_OUTPUT_MOTION & 1) {
        TRY(photic_scene_set_animation_time(job->scene, (double)(shot->frame - 1) / rate, error));
        TRY(photic_scene_remember_pose(job->scene, &job->settings.render, error));
    }
    return photic_scene_set_animation_time(job->scene, (double)shot->frame / rate, error);
}

photic_status job_build(Job *job, photic_error *error) {
    double start = clock_seconds();
    report_status("Building");
    photic_status status = photic_scene_commit(job->scene, NULL, error);
    if (status == PHOTIC_OK) status = photic_render_create(job->scene, &job->settings.render, &job->render, error);
    job->build_seconds = clock_seconds() - start;
    return status == PHOTIC_INVALID ? refuse(error, "%s: %s", job->series->input, error->message) : status;
}

/* A display of its own keeps the exposure of the finished picture from being measured on a noisy one. */
static photic_status save_so_far(const Job *job, photic_error *error) {
    photic_display_options options = job->settings.display;
    photic_display *display = NULL;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_DISPLAY, &options, error));
    TRY(photic_display_create(job->engine, &options, &display, error));
    photic_status status = photic_display_save(display, job->render, job->shot.output, error);
    photic_display_destroy(display);
    return status;
}

static bool follow_progress(void *user, const photic_render_stats *stats) {
    Job *job = user;
    if (job->save_seconds > 0 && stats->sampling_seconds >= job->save_at && stats->samples >= 1 &&
        stats->progress < 1) {
        photic_error error;
        if (save_so_far(job, &error) != PHOTIC_OK) report("%s; sampling goes on", error.message);
        job->save_at = stats->sampling_seconds + job->save_seconds;
    }
    return show_progress(NULL, stats);
}

photic_status job_sample(Job *job, photic_error *error) {
    cancel_on_signal(job->render);
    job->save_at = job->save_seconds;
    photic_status status = photic_render_converge(job->render, follow_progress, job, error);
    job->was_interrupted = status == PHOTIC_CANCELLED;
    if (!job->was_interrupted) return status;
    report("interrupted at %.1f samples per pixel; writing the picture so far to %s (interrupt again to quit)",
           photic_render_get_stats(job->render).samples, job->shot.output);
    return PHOTIC_OK;
}

photic_status job_save(Job *job, photic_error *error) {
    double start = clock_seconds();
    report_status("Finishing the picture");
    TRY(photic_display_save(job->display, job->render, job->shot.output, error));
    job->display_seconds = clock_seconds() - start;
    clear_status();
    if (*job->shot.stats_file) TRY(json_output_write(job->shot.stats_file, job_stats(job), error));
    photic_render_stats stats = photic_render_get_stats(job->render);
    if (stats.invalid_samples)
        report("%llu samples were not finite and count as black; this is a fault in Photic",
               (unsigned long long)stats.invalid_samples);
    if (reports_to_terminal())
        report("wrote %s: %.0f samples per pixel in %.1f s", job->shot.output, stats.samples,
               job->load_seconds + job->build_seconds + stats.sampling_seconds + job->display_seconds);
    return PHOTIC_OK;
}
