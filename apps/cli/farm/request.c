#include "request.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../json_output.h"
#include "../progress.h"
#include "../report.h"
#include "recipe.h"

#define USUAL_INTERVAL 300.0

uint64_t hash_text(uint64_t hash, const char *text) {
    do hash = (hash + (uint8_t)*text + 1) * 0x9e3779b97f4a7c15u;
    while (*text++);
    return hash ^ hash >> 32;
}

static photic_status parse_checkpoint(const Arguments *arguments, Request *request, photic_error *error) {
    const char *path = argument_value(arguments, "checkpoint"), *every = argument_value(arguments, "checkpoint-every");
    request->resumes = argument_value(arguments, "resume");
    if (!path && (every || request->resumes))
        return refuse(error, "--%s needs --checkpoint FILE", every ? "checkpoint-every" : "resume");
    if (!path) return PHOTIC_OK;
    if (!*path || is_stream(path)) return refuse(error, "--checkpoint must name a file, not \"%s\"", path);
    (void)snprintf(request->checkpoint, sizeof request->checkpoint, "%s", path);
    char *end = NULL;
    request->interval = every ? strtod(every, &end) : USUAL_INTERVAL;
    if (!every || (*every && !*end && request->interval >= 0)) return PHOTIC_OK;
    return refuse(error, "--checkpoint-every must be a number of seconds, not \"%s\"", every);
}

static photic_status parse_range(const char *text, Request *request, photic_error *error) {
    char *dash = NULL, *end = NULL;
    unsigned long long first = strtoull(text, &dash, 10), last = 0;
    if (isdigit((uint8_t)*text) && *dash == '-' && isdigit((uint8_t)dash[1])) last = strtoull(dash + 1, &end, 10);
    if (!end || *end || first > last || last >= UINT32_MAX)
        return refuse(error, "--sample-range must be FIRST-LAST, as in 0-255 and 256-511, not \"%s\"", text);
    request->first = (uint32_t)first;
    request->count = (uint32_t)(last - first + 1);
    return PHOTIC_OK;
}

static photic_status check_range(const Arguments *arguments, const Request *request, photic_error *error) {
    static const char *const RIVALS[] = {"time", "noise-threshold", "save-every"};
    for (size_t i = 0; i < sizeof RIVALS / sizeof *RIVALS; i++)
        if (argument_value(arguments, RIVALS[i]))
            return refuse(error, "--sample-range cannot be combined with --%s", RIVALS[i]);
    photic_render_options flagged = photic_render_defaults();
    TRY(arguments_apply(arguments, PHOTIC_GROUP_RENDER, &flagged, error));
    if (flagged.samples && request->first + request->count > flagged.samples)
        return refuse(error, "--sample-range passes sample %lld, the last of --samples %lld",
                      (long long)flagged.samples - 1, (long long)flagged.samples);
    const char *output = argument_value(arguments, "output");
    if (!output || has_extension(output, PART_EXTENSION)) return PHOTIC_OK;
    return refuse(error, "%s: --sample-range writes a part for photic merge, whose name must end in " PART_EXTENSION,
                  output);
}

photic_status request_parse(const Arguments *arguments, Request *request, photic_error *error) {
    *request = (Request){.interval = INFINITY};
    TRY(parse_checkpoint(arguments, request, error));
    const char *range = argument_value(arguments, "sample-range");
    if (!range) return PHOTIC_OK;
    TRY(parse_range(range, request, error));
    return check_range(arguments, request, error);
}

photic_status request_complete(Request *request, const Job *job, bool is_only_shot, photic_error *error) {
    if (request->count && series_count(job->series) > 1)
        return refuse(error, "--sample-range splits one picture, and %s has %zu here", job->series->input,
                      series_count(job->series));
    char *path = request->checkpoint, canonical[PATH_MAX];
    if (!*path) return PHOTIC_OK;
    request->is_shared_name = !is_only_shot;
    if (request->is_shared_name)
        (void)snprintf(path + strlen(path), PATH_MAX - strlen(path), ".%016llx",
                       (unsigned long long)hash_text(0, job->shot.output));
    canonical_path(path, canonical);
    const json_t *use = json_object_get(job->ledger.files, canonical);
    if (json_is_true(use)) return refuse_overwriting(error, path);
    if (use) return refuse(error, "%s cannot be both the checkpoint and an output", path);
    return json_output_check(path, error);
}

/* Forgetting --resume must not cost a night's work. */
static photic_status move_aside(const char *path, photic_error *error) {
    char old[PATH_MAX + sizeof ".old"];
    (void)snprintf(old, sizeof old, "%s.old", path);
    if (rename(path, old) != 0) return fail(error, PHOTIC_FAILED, "%s: cannot rename it: %s", path, strerror(errno));
    report("starting afresh without --resume; the earlier checkpoint is now %s", old);
    return PHOTIC_OK;
}

photic_status request_begin(const Request *request, Job *job, photic_error *error) {
    if (request->count) TRY(photic_render_add_range(job->render, request->first, request->count, error));
    if (access(request->checkpoint, F_OK) != 0) return PHOTIC_OK;
    return request->resumes ? photic_render_resume(job->render, request->checkpoint, error)
                            : move_aside(request->checkpoint, error);
}

static photic_status save_state(const Job *job, const char *path, photic_error *error) {
    char *recipe = recipe_of(job->series);
    photic_status status =
        recipe ? photic_render_save_checkpoint(job->render, path, recipe, error) : out_of_memory(error);
    free(recipe);
    return status;
}

photic_status request_save_checkpoint(const Request *request, const Job *job, photic_error *error) {
    return *request->checkpoint ? save_state(job, request->checkpoint, error) : PHOTIC_OK;
}

static photic_status save_part(Job *job, photic_error *error) {
    double start = clock_seconds();
    TRY(save_state(job, job->shot.output, error));
    job->display_seconds = clock_seconds() - start;
    return job_report(job, error);
}

photic_status request_finish(const Request *request, Job *job, photic_error *error) {
    if (!request->is_shared_name) TRY(request_save_checkpoint(request, job, error));
    TRY(request->count ? save_part(job, error) : job_save(job, error));
    if (request->is_shared_name) (void)unlink(request->checkpoint);
    return PHOTIC_OK;
}
