#include "job.h"

#include <stdlib.h>

#include "check.h"
#include "events.h"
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
    TRY(ledger_open(&job->ledger, error));
    TRY(take_save_interval(job, error));
    photic_engine_options engine = photic_engine_defaults();
    engine.notice = report_notice;
    TRY(arguments_apply(arguments, PHOTIC_GROUP_ENGINE, &engine, error));
    TRY(photic_engine_create(&engine, &job->engine, error));
    TRY(photic_display_create(job->engine, NULL, &job->display, error));
    job->load_seconds = clock_seconds() - start;
    return PHOTIC_OK;
}

void job_drop_render(Job *job) {
    interim_end(&job->interim, true);
    cancel_on_signal(NULL);
    photic_render_destroy(job->render);
    job->render = NULL;
}

void job_end(Job *job) {
    job_drop_scene(job);
    photic_display_destroy(job->display);
    photic_engine_destroy(job->engine);
    ledger_close(&job->ledger);
}

photic_status job_build(Job *job, photic_error *error) {
    double start = clock_seconds();
    report_status("Building");
    job->save_at = job->save_seconds;
    photic_status status = job_check_memory(job, error);
    if (status == PHOTIC_OK) status = photic_scene_commit(job->scene, NULL, error);
    if (status == PHOTIC_OK) status = photic_render_create(job->scene, &job->settings.render, &job->render, error);
    job->build_seconds += clock_seconds() - start;
    return status == PHOTIC_INVALID ? refuse(error, "%s: %s", job->series->input, error->message) : status;
}

bool job_follow_progress(void *user, const photic_render_stats *stats) {
    Job *job = user;
    if (job->save_seconds > 0 && stats->sampling_seconds >= job->save_at && stats->samples >= 1 &&
        stats->progress < 1) {
        interim_start(&job->interim, job->engine, &job->settings.display, job->render,
                      job->is_alone ? job->shot.output : job->shot.partial_output);
        job->save_at = stats->sampling_seconds + job->save_seconds;
    }
    announce(job->arguments, "progress", job->series, &job->shot,
             json_pack("{sfsf}", "progress", stats->progress, "samples", stats->samples));
    return show_progress(NULL, stats);
}

photic_status job_sample(Job *job, photic_error *error) {
    cancel_on_signal(job->render);
    photic_status status = photic_render_converge(job->render, job_follow_progress, job, error);
    job->was_interrupted = status == PHOTIC_CANCELLED;
    if (!job->was_interrupted || !job->is_alone) return status;
    photic_render_state state = PHOTIC_RENDER_STARTING;
    while (state == PHOTIC_RENDER_STARTING) {
        status = photic_render_refine(job->render, 0, &state, error);
        if (status != PHOTIC_OK && status != PHOTIC_CANCELLED) return status;
    }
    report("interrupted at %.1f samples per pixel; writing the picture so far to %s (interrupt again to quit)",
           photic_render_get_stats(job->render).samples, job->shot.output);
    return PHOTIC_OK;
}

photic_status job_save(Job *job, photic_error *error) {
    double start = clock_seconds();
    report_status("Finishing the picture");
    interim_end(&job->interim, false);
    /* The picture comes last, since it marks the shot as finished. */
    if (*job->shot.camera_file) TRY(job_save_camera(job, error));
    /* A first interrupt must not cost the samples. */
    photic_status status = PHOTIC_CANCELLED;
    while (status == PHOTIC_CANCELLED) status = photic_display_save(job->display, job->render, job->shot.output, error);
    TRY(status);
    if (job->save_seconds > 0 && !job->is_alone) (void)remove(job->shot.partial_output);
    job->display_seconds = clock_seconds() - start;
    return job_report(job, error);
}

photic_status job_report(Job *job, photic_error *error) {
    clear_status();
    if (*job->shot.stats_file) TRY(json_output_write(job->shot.stats_file, job_stats(job), error));
    announce(job->arguments, "finished", job->series, &job->shot, job_stats(job));
    photic_render_stats stats = photic_render_get_stats(job->render);
    if (stats.invalid_samples)
        report("%llu samples were not finite and count as black; this is a fault in Photic",
               (unsigned long long)stats.invalid_samples);
    if (reports_to_terminal())
        report("wrote %s: %.0f samples per pixel in %.1f s", job->shot.output, stats.samples,
               job->load_seconds + job->build_seconds + stats.sampling_seconds + job->display_seconds);
    return PHOTIC_OK;
}
