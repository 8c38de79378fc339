/* photic check: what render would refuse, and what it would take. */
#include "check.h"

#include <stdio.h>

#include "batch.h"
#include "progress.h"
#include "report.h"

#define PILOT_SECONDS 0.6
#define MIB (1024.0 * 1024.0)

static bool has_memory_budget(const Job *job) {
    photic_engine_options engine = photic_engine_defaults();
    photic_error unused;
    return arguments_apply(job->arguments, PHOTIC_GROUP_ENGINE, &engine, &unused) == PHOTIC_OK &&
           engine.memory_budget > 0;
}

photic_status refuse_past_budget(const Job *job, photic_status status, photic_error *error) {
    if (status == PHOTIC_OVER_BUDGET || (status == PHOTIC_OUT_OF_MEMORY && has_memory_budget(job)))
        return error->status = PHOTIC_INVALID;
    return status;
}

static photic_status preflight(const Job *job, double pilot_seconds, photic_estimate *estimate, photic_error *error) {
    char output[PATH_MAX];
    path_in_existing_folder(job->shot.output, output);
    return refuse_past_budget(
        job, photic_scene_preflight(job->scene, &job->settings, output, pilot_seconds, estimate, error), error);
}

photic_status job_check_memory(Job *job, photic_error *error) {
    if (job->fits_budget || !has_memory_budget(job)) return PHOTIC_OK;
    photic_estimate estimate;
    TRY(preflight(job, 0, &estimate, error));
    if (estimate.scratch_bytes && reports_to_terminal())
        report("rendering in tiles, with %.0f MiB of scratch files", (double)estimate.scratch_bytes / MIB);
    job->fits_budget = true;
    return PHOTIC_OK;
}

static photic_status print_estimate(const Job *job, const photic_estimate *estimate, bool is_accepted,
                                    double preparing_seconds, photic_error *error) {
    double seconds = preparing_seconds + estimate->sampling_seconds + estimate->finishing_seconds;
    /* clang-format off */
    json_t *line = json_pack("{s:o?, s:b, s:s, s:I, s:I, s:I, s:I, s:I, s:f, s:f, s:f, s:f, s:f, s:f}",
                             "output", json_string(job->shot.output),
                             "accepted", is_accepted,
                             "device", estimate->device == PHOTIC_DEVICE_CUDA ? "cuda" : "cpu",
                             "resident_bytes", (json_int_t)estimate->resident_bytes,
                             "counted_bytes", (json_int_t)estimate->counted_bytes,
                             "ample_bytes", (json_int_t)estimate->ample_bytes,
                             "least_bytes", (json_int_t)estimate->least_bytes,
                             "scratch_bytes", (json_int_t)estimate->scratch_bytes,
                             "samples", estimate->samples,
                             "rays", estimate->rays,
                             "preparing_seconds", preparing_seconds,
                             "sampling_seconds", estimate->sampling_seconds,
                             "finishing_seconds", estimate->finishing_seconds,
                             "seconds", seconds);
    /* clang-format on */
    if (!line) return out_of_memory(error);
    clear_status();
    (void)json_dumpf(line, stdout, JSON_REAL_PRECISION(4));
    json_decref(line);
    putchar('\n');
    return PHOTIC_OK;
}

static photic_status check_shot(Job *job, photic_error *error) {
    photic_estimate estimate = {.least_bytes = 0};
    report_status("Building");
    double start = clock_seconds();
    photic_status status = refuse_past_budget(job, photic_scene_commit(job->scene, NULL, error), error);
    double preparing_seconds = job->load_seconds + clock_seconds() - start;
    report_status("Estimating");
    if (status == PHOTIC_OK) status = preflight(job, PILOT_SECONDS, &estimate, error);
    if (estimate.least_bytes) TRY(print_estimate(job, &estimate, status == PHOTIC_OK, preparing_seconds, error));
    return status == PHOTIC_INVALID ? refuse(error, "%s: %s", job->series->input, error->message) : status;
}

static photic_status run_check(const Arguments *arguments, photic_error *error) {
    return batch_run(arguments, &(BatchHooks){.take_shot = check_shot, .is_dry = true}, error);
}

const Command CHECK_COMMAND = {
    .name = "check",
    .usage = "SCENE -o OUT [options]",
    .summary = "Say whether a render would run, and estimate its memory and time",
    .details = "Takes the arguments of render, writes no file, and prints a line of JSON for each picture.",
    .groups = RENDER_GROUPS,
    .own_flags = RENDER_FLAGS,
    .common_flags = (const char *const[]){"size", "samples", "memory-budget", "timeout", "ray-budget", "device", NULL},
    .run = run_check};
