/* photic render: from a model or a scene file to an image file. */
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "frames.h"
#include "json_output.h"
#include "progress.h"
#include "report.h"

typedef struct Job {
    const Arguments *arguments;
    const char *input, *output, *stats_file;
    Frames frames;
    char frame_output[PATH_MAX], frame_stats[PATH_MAX];
    photic_settings settings;
    photic_engine *engine;
    photic_scene *scene;
    photic_render *render;
    photic_display *display;
    double load_seconds, build_seconds, display_seconds;
    bool was_interrupted;
    double save_seconds, save_at; /* between pictures of the work so far; 0 for none */
} Job;

static photic_status keep_input(const Job *job, const char *input, photic_error *error) {
    if (is_same_file(job->output, input) || (job->stats_file && is_same_file(job->stats_file, input)))
        return refuse(error, "%s is an input, and will not be overwritten", input);
    return PHOTIC_OK;
}

static photic_status take_paths(Job *job, photic_error *error) {
    const Arguments *arguments = job->arguments;
    if (!arguments->operand_count)
        return refuse(error, "a model or scene file is needed: photic render %s", RENDER_COMMAND.usage);
    job->input = arguments->operands[0];
    job->output = argument_value(arguments, "output");
    job->stats_file = argument_value(arguments, "stats");
    if (arguments->operand_count > 1)
        return refuse(error, "\"%s\" follows the scene \"%s\"; render takes one scene, and its output after -o",
                      arguments->operands[1], job->input);
    if (!job->output) return refuse(error, "an output file is needed, as in: -o picture.png");
    TRY(keep_input(job, job->input, error));
    for (const Setting *setting = arguments->settings; setting < arguments->settings + arguments->setting_count;
         setting++)
        if (setting->option && setting->option->kind == PHOTIC_OPTION_PATH) TRY(keep_input(job, setting->text, error));
    if (!job->stats_file) return PHOTIC_OK;
    if (is_same_file(job->stats_file, job->output))
        return refuse(error, "%s cannot hold both the image and the stats", job->output);
    return json_output_check(job->stats_file, error);
}

/* Runs before the scene loads, to refuse a bad output at once, and again with the scene file's own settings. */
static photic_status prepare_display(Job *job, photic_error *error) {
    photic_display_destroy(job->display);
    job->display = NULL;
    photic_display_options options = job->settings.display;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_DISPLAY, &options, error));
    TRY(photic_display_create(job->engine, &options, &job->display, error));
    return photic_display_check(job->display, job->output, error);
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

static photic_status load(Job *job, photic_error *error) {
    photic_engine_options engine = photic_engine_defaults();
    engine.notice = report_notice;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_ENGINE, &engine, error));
    TRY(photic_engine_create(&engine, &job->engine, error));
    TRY(prepare_display(job, error));

    photic_model_options model = photic_model_defaults();
    model.file = job->input;
    const char *outputs[] = {job->output, job->stats_file, NULL};
    model.outputs = outputs;
    photic_render_options flagged = photic_render_defaults();
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_RENDER, &flagged, error));
    model.aov = flagged.aov;
    if (job->frames.is_sequence) model.animation_time = 0;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_MODEL, &model, error));
    TRY(photic_scene_create(job->engine, &job->scene, error));
    TRY(photic_scene_load(job->scene, &model, &job->settings, error));
    TRY(prepare_display(job, error));
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_RENDER, &job->settings.render, error));
    return override_view(job, error);
}

static photic_status build(Job *job, photic_error *error) {
    photic_status status = photic_scene_commit(job->scene, NULL, error);
    if (status == PHOTIC_OK) status = photic_render_create(job->scene, &job->settings.render, &job->render, error);
    return status == PHOTIC_INVALID ? refuse(error, "%s: %s", job->input, error->message) : status;
}

/* A display of its own keeps the exposure of the finished picture from being measured on a noisy one. */
static photic_status save_so_far(const Job *job, photic_error *error) {
    photic_display_options options = job->settings.display;
    photic_display *display = NULL;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_DISPLAY, &options, error));
    TRY(photic_display_create(job->engine, &options, &display, error));
    photic_status status = photic_display_save(display, job->render, job->output, error);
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

static photic_status take_save_interval(Job *job, photic_error *error) {
    const char *text = argument_value(job->arguments, "save-every");
    char *end = NULL;
    if (text) job->save_seconds = strtod(text, &end);
    if (!text || (!*end && job->save_seconds > 0)) return PHOTIC_OK;
    return refuse(error, "--save-every must be a number of seconds above 0, not \"%s\"", text);
}

static photic_status sample(Job *job, photic_error *error) {
    cancel_on_signal(job->render);
    job->save_at = job->save_seconds;
    photic_status status = photic_render_converge(job->render, follow_progress, job, error);
    job->was_interrupted = status == PHOTIC_CANCELLED;
    if (!job->was_interrupted) return status;
    report("interrupted at %.1f samples per pixel; writing the picture so far to %s (interrupt again to quit)",
           photic_render_get_stats(job->render).samples, job->output);
    return PHOTIC_OK;
}

static photic_status save(Job *job, photic_error *error) {
    return photic_display_save(job->display, job->render, job->output, error);
}

static photic_status run_timed(photic_status (*step)(Job *, photic_error *), const char *activity, Job *job,
                               double *seconds, photic_error *error) {
    report_status(activity);
    double start = clock_seconds();
    photic_status status = step(job, error);
    *seconds = clock_seconds() - start;
    return status;
}

static json_t *stats_of(const Job *job) {
    photic_render_stats render = photic_render_get_stats(job->render);
    photic_scene_stats scene = photic_scene_get_stats(job->scene);
    photic_engine_stats engine = photic_engine_get_stats(job->engine);
    const int64_t *size = job->settings.render.size;
    double rays_per_second = render.sampling_seconds > 0 ? (double)render.rays / render.sampling_seconds : 0;
    const struct {
        const char *key;
        json_t *value;
    } rows[] = {{"version", json_string(PHOTIC_VERSION)},
                {"device", json_string(render.device == PHOTIC_DEVICE_CUDA ? "cuda" : "cpu")},
                {"device_name", json_string(engine.device_name)},
                {"size", json_pack("[II]", (json_int_t)size[0], (json_int_t)size[1])},
                {"samples", json_real(render.samples)},
                {"interrupted", json_boolean(job->was_interrupted)},
                {"load_seconds", json_real(job->load_seconds)},
                {"build_seconds", json_real(job->build_seconds)},
                {"sampling_seconds", json_real(render.sampling_seconds)},
                {"display_seconds", json_real(job->display_seconds)},
                {"peak_bytes", json_integer((json_int_t)engine.peak_bytes)},
                {"invalid_samples", json_integer((json_int_t)render.invalid_samples)},
                {"rays", json_integer((json_int_t)render.rays)},
                {"rays_per_second", json_real(rays_per_second)},
                {"ray_share", json_real(render.ray_share)},
                {"exposure", json_real(photic_display_get_exposure(job->display))},
                {"objects", json_integer((json_int_t)scene.objects)},
                {"triangles", json_integer((json_int_t)scene.triangles)},
                {"lights", json_integer((json_int_t)scene.lights)},
                {"texture_bytes", json_integer((json_int_t)scene.texture_bytes)},
                {"textures_scaled_down", json_integer((json_int_t)scene.textures_scaled_down)}};
    json_t *stats = json_object();
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) /* JSON has no NaN, so an unknown number is null */
        json_object_set_new(stats, rows[i].key, rows[i].value ? rows[i].value : json_null());
    return stats;
}

static photic_status render_picture(Job *job, double start, photic_error *error) {
    TRY(run_timed(build, "Building", job, &job->build_seconds, error));
    TRY(sample(job, error));
    TRY(run_timed(save, "Finishing the picture", job, &job->display_seconds, error));
    clear_status();
    if (job->stats_file) TRY(json_output_write(job->stats_file, stats_of(job), error));
    photic_render_stats stats = photic_render_get_stats(job->render);
    if (stats.invalid_samples)
        report("%llu samples were not finite and count as black; this is a fault in Photic",
               (unsigned long long)stats.invalid_samples);
    if (reports_to_terminal())
        report("wrote %s: %.0f samples per pixel in %.1f s", job->output, stats.samples, clock_seconds() - start);
    return PHOTIC_OK;
}

static photic_status render_frames(Job *job, photic_error *error) {
    if (frames_prepare(&job->frames, job->scene, error) != PHOTIC_OK)
        return fail(error, error->status, "%s: --frames: %s", job->input, error->message);
    const char *output = job->output, *stats_file = job->stats_file;
    bool numbers_stats = stats_file && strchr(stats_file, '#');
    for (long frame = job->frames.first; frame <= job->frames.last && !job->was_interrupted; frame++) {
        double start = clock_seconds();
        TRY(frame_path(output, frame, job->frame_output, error));
        job->output = job->frame_output;
        if (numbers_stats) TRY(frame_path(stats_file, frame, job->frame_stats, error));
        if (numbers_stats) job->stats_file = job->frame_stats;
        cancel_on_signal(NULL);
        photic_render_destroy(job->render);
        job->render = NULL;
        if (job->settings.render.aov >> PHOTIC_OUTPUT_MOTION & 1) {
            TRY(photic_scene_set_animation_time(job->scene, (double)(frame - 1) / job->frames.rate, error));
            TRY(photic_scene_remember_pose(job->scene, &job->settings.render, error));
        }
        TRY(photic_scene_set_animation_time(job->scene, (double)frame / job->frames.rate, error));
        TRY(render_picture(job, start, error));
    }
    return PHOTIC_OK;
}

static photic_status run_job(Job *job, photic_error *error) {
    double start = clock_seconds();
    TRY(take_paths(job, error));
    TRY(take_save_interval(job, error));
    TRY(frames_parse(job->arguments, &job->frames, error));
    TRY(run_timed(load, "Loading", job, &job->load_seconds, error));
    return job->frames.is_sequence ? render_frames(job, error) : render_picture(job, start, error);
}

static photic_status run_render(const Arguments *arguments, photic_error *error) {
    Job job = {.arguments = arguments, .settings = {photic_render_defaults(), photic_display_defaults()}};
    photic_status status = run_job(&job, error);
    cancel_on_signal(NULL);
    photic_display_destroy(job.display);
    photic_render_destroy(job.render);
    photic_scene_destroy(job.scene);
    photic_engine_destroy(job.engine);
    return status;
}

const Command RENDER_COMMAND = {
    .name = "render",
    .usage = "SCENE -o OUT [options]",
    .summary = "Render a model or a scene file to an image",
    .details = "SCENE is a model, such as a .glb, or a .json scene file. Options win over the scene file.\n"
               "Ctrl-C writes the picture so far. Defaults are in [brackets].",
    .groups = GROUP_BIT(ENGINE) | GROUP_BIT(RENDER) | GROUP_BIT(DISPLAY) | GROUP_BIT(MODEL) | GROUP_BIT(ENVIRONMENT) |
              GROUP_BIT(BACKDROP) | GROUP_BIT(CAMERA),
    .own_flags =
        (const OwnFlag[]){
            {"output", "FILE", "A .png, .jpg or .webp picture, or radiance as .exr or .pfm", 'o'},
            {"stats", "FILE.json", "Write times, memory and counts; - is standard output", 0},
            {"save-every", "SECONDS", "Finish and write the picture so far at these intervals of sampling", 0},
            {"frames", "all|N|FIRST-LAST", "Render frames of the animation; their numbers replace #### in file names",
             0},
            {"fps", "N", "Frames per second; frame N shows the time N / fps [24]", 0},
            {0}},
    .common_flags =
        (const char *const[]){"size", "samples", "time", "camera", "orbit", "environment", "backdrop", "floor",
                              "exposure", "tone-map", "denoise", "variant", "device", "threads", NULL},
    .run = run_render};
