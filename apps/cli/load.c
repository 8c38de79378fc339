/* The steps of a job that run once for a series. */
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "json_output.h"
#include "plan.h"
#include "progress.h"
#include "report.h"

/* The display lives on, with its denoiser, but forgets the exposure that it has measured. */
static photic_status set_display(Job *job, const Series *series, photic_display_options options, photic_error *error) {
    photic_display_options fixed = photic_display_defaults();
    fixed.exposure = 0;
    TRY(arguments_apply(series->arguments, PHOTIC_GROUP_DISPLAY, &options, error));
    TRY(photic_display_set_options(job->display, &fixed, error));
    return photic_display_set_options(job->display, &options, error);
}

static photic_status check_files(const Job *job, const Series *series, photic_error *error) {
    Shot shot;
    TRY(series_shot(series, 0, &shot, error));
    char output[PATH_MAX], stats_file[PATH_MAX];
    path_in_existing_folder(shot.output, output);
    path_in_existing_folder(shot.stats_file, stats_file);
    if (*stats_file) TRY(json_output_check(job->is_alone ? shot.stats_file : stats_file, error));
    const char *path = job->is_alone ? shot.output : output;
    if (argument_value(series->arguments, "sample-range")) return json_output_check(path, error); /* no picture */
    return photic_display_check(job->display, path, error);
}

photic_status job_check_outputs(Job *job, const Series *series, photic_error *error) {
    TRY(set_display(job, series, photic_display_defaults(), error));
    return check_files(job, series, error);
}

static photic_status read_input(Job *job, const Series *series, photic_scene **scene, photic_settings *settings,
                                photic_error *error) {
    photic_model_options model = photic_model_defaults();
    model.file = series->input;
    model.may_read = ledger_may_read;
    model.user = &job->ledger;
    /* The library knows more of the files that go beside a picture than the ledger does. */
    Shot shot;
    TRY(series_shot(series, 0, &shot, error));
    const char *outputs[] = {shot.output, NULL};
    photic_render_options flagged = photic_render_defaults();
    TRY(arguments_apply(series->arguments, PHOTIC_GROUP_RENDER, &flagged, error));
    model.outputs = job->ledger.is_only_noting ? NULL : outputs;
    model.aov = flagged.aov;
    if (series->frames.is_sequence) model.animation_time = 0;
    TRY(arguments_apply(series->arguments, PHOTIC_GROUP_MODEL, &model, error));
    if (series->switches_variant) {
        model.variant = NULL;
        model.variants = "all";
    }
    *settings = (photic_settings){photic_render_defaults(), photic_display_defaults()};
    TRY(photic_scene_create(job->engine, scene, error));
    return photic_scene_load(*scene, &model, settings, error);
}

void job_survey(Job *job, const Series *series) {
    photic_scene *scene = NULL;
    photic_settings settings;
    photic_error ignored; /* a bad file is reported when its turn comes */
    report_status("Checking that no input will be overwritten");
    job->ledger.is_only_noting = true;
    (void)read_input(job, series, &scene, &settings, &ignored);
    job->ledger.is_only_noting = false;
    photic_scene_destroy(scene);
}

void job_drop_scene(Job *job) {
    job_drop_render(job);
    photic_scene_destroy(job->scene);
    json_decref(job->description);
    free((void *)job->loaded_camera.name);
    free((void *)job->loaded_camera.focus_object);
    job->scene = NULL;
    job->series = NULL;
    job->description = NULL;
    job->loaded_camera = photic_camera_defaults();
}

static bool copy_text(const char **text) { return !*text || (*text = strdup(*text)); }

static photic_status set_surroundings(Job *job, photic_environment_options environment,
                                      photic_backdrop_options backdrop, photic_error *error) {
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_ENVIRONMENT, &environment, error));
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_BACKDROP, &backdrop, error));
    TRY(photic_scene_set_environment(job->scene, &environment, error));
    return photic_scene_set_backdrop(job->scene, &backdrop, error);
}

static photic_status load_scene(Job *job, const Series *series, photic_error *error) {
    job_drop_scene(job);
    TRY(read_input(job, series, &job->scene, &job->loaded_settings, error));
    job->loaded_camera = photic_scene_get_camera(job->scene);
    bool has_name = copy_text(&job->loaded_camera.name), has_focus = copy_text(&job->loaded_camera.focus_object);
    if (!has_name || !has_focus) return out_of_memory(error);
    double seconds = photic_scene_get_animation_length(job->scene);
    if (series->frames.is_sequence && photic_scene_hold_framing(job->scene, 0, seconds, error) != PHOTIC_OK)
        return fail(error, error->status, "%s: --frames: %s", series->input, error->message);
    job->fit = (photic_fit){.scale = 1};
    if (series->fits) TRY(locate(error, photic_scene_fit(job->scene, &job->fit, error), series->input));
    return set_surroundings(job, photic_scene_get_environment(job->scene), photic_scene_get_backdrop(job->scene),
                            error);
}

static photic_status reuse_scene(Job *job, const Series *series, photic_error *error) {
    job_drop_render(job);
    if (series_agree(job->series, series, SURROUNDINGS)) return PHOTIC_OK;
    TRY(set_surroundings(job, photic_environment_defaults(), photic_backdrop_defaults(), error));
    return photic_scene_drop_unused(job->scene, error);
}

photic_status job_describe(Job *job, photic_error *error) {
    return job->description ? PHOTIC_OK : describe_scene(job->scene, &job->description, error);
}

static photic_status start_framing(Job *job, const Series *series, photic_error *error) {
    const int64_t *size = job->settings.render.size;
    job->framing = (Framing){.size = {(uint32_t)size[0], (uint32_t)size[1]}};
    if (series->views.kind == VIEWS_NONE) return PHOTIC_OK;
    TRY(job_describe(job, error));
    const json_t *bounds = json_object_get(job->description, "bounds");
    for (size_t axis = 0; axis < 3; axis++)
        job->framing.centre[axis] = (json_number_value(json_array_get(json_object_get(bounds, "min"), axis)) +
                                     json_number_value(json_array_get(json_object_get(bounds, "max"), axis))) /
                                    2;
    return PHOTIC_OK;
}

static photic_status take_up(Job *job, Series *series, photic_error *error) {
    bool is_loaded = job->series && job->series->scene_number == series->scene_number;
    job->arguments = series->arguments;
    TRY(is_loaded ? reuse_scene(job, series, error) : load_scene(job, series, error));
    job->series = series;
    job->is_metered = job->fits_budget = false;
    job->settings = job->loaded_settings;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_RENDER, &job->settings.render, error));
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_DISPLAY, &job->settings.display, error));
    TRY(set_display(job, series, job->settings.display, error));
    if (series_is_open(series)) TRY(job_describe(job, error));
    TRY(series_complete(series, job->scene, job->description, error));
    TRY(check_files(job, series, error));
    return start_framing(job, series, error);
}

photic_status job_load(Job *job, Series *series, photic_error *error) {
    double start = clock_seconds();
    report_status("Loading");
    photic_status status = refuse_past_budget(job, take_up(job, series, error), error);
    if (status != PHOTIC_OK) job_drop_scene(job);
    job->load_seconds += clock_seconds() - start;
    return status;
}
