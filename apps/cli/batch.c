#include "batch.h"

#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "json_output.h"
#include "plan.h"
#include "progress.h"
#include "report.h"

typedef struct Batch {
    const Arguments *arguments;
    const BatchHooks *hooks;
    Plan plan;
    Job job;
    bool has_many_inputs;
    bool *is_surveyed;       /* for each scene_number */
    size_t surveyed_folders; /* how many the ledger had at the last survey */
    size_t next_piece;
    size_t finished, skipped, failed;
} Batch;

/* ---- Before the first shot ---- */

/* Only loading tells which files an input names. So where a file will be replaced that another input could name, such
 * as a texture, that input is read ahead of its turn. */
static photic_status survey(Batch *batch, photic_error *error) {
    Ledger *ledger = &batch->job.ledger;
    const Plan *plan = &batch->plan;
    if (json_object_size(ledger->folders) == batch->surveyed_folders || !plan->series[plan->count - 1].scene_number)
        return PHOTIC_OK;
    batch->surveyed_folders = json_object_size(ledger->folders);
    *ledger->clash = 0;
    for (const Series *series = plan->series; series < plan->series + plan->count; series++) {
        if (batch->is_surveyed[series->scene_number] || !ledger_endangers(ledger, series)) continue;
        batch->is_surveyed[series->scene_number] = true;
        job_survey(&batch->job, series);
    }
    return *ledger->clash ? refuse_overwriting(error, ledger->clash) : PHOTIC_OK;
}

static photic_status check_all(Batch *batch, photic_error *error) {
    const Series *first = batch->plan.series, *end = first + batch->plan.count;
    for (const Series *series = first; series < end; series++)
        TRY(ledger_add_inputs(&batch->job.ledger, series, error));
    for (const Series *series = first; series < end; series++) {
        if (series->stats_file && is_standard_output(series->stats_file) &&
            argument_value(batch->arguments, "progress-json"))
            return refuse(error, "--progress-json needs standard output to itself, and includes the stats");
        TRY(ledger_add_outputs(&batch->job.ledger, series, error));
        TRY(job_check_outputs(&batch->job, series, error));
    }
    return survey(batch, error);
}

static void announce_plan(const Batch *batch) {
    json_int_t shots = 0, open = 0;
    for (const Series *series = batch->plan.series; series < batch->plan.series + batch->plan.count; series++) {
        open += series_is_open(series);
        shots += series_is_open(series) ? 0 : (json_int_t)series_count(series);
    }
    announce(batch->arguments, "planned", NULL, NULL, json_pack("{sIsI}", "shots", shots, "uncounted_inputs", open));
}

/* ---- The shots ---- */

static bool claims_next(Batch *batch) {
    size_t piece = batch->next_piece++;
    return !batch->hooks->claims || batch->hooks->claims(batch->hooks->user, piece);
}

static void note_failure(Batch *batch, const Series *series, const Shot *shot, const photic_error *error) {
    batch->failed++;
    announce(batch->arguments, "failed", series, shot, json_pack("{so*}", "message", json_text(error->message)));
}

/* A failure that the batch goes on after. */
static void report_failure(const Series *series, const Shot *shot, const photic_error *error) {
    const char *subject = shot ? shot->output : series->input;
    if (strstr(error->message, subject))
        report("%s", error->message);
    else
        report("%s: %s", subject, error->message);
}

static photic_status take_shot(Batch *batch, const Shot *shot, photic_error *error) {
    announce(batch->arguments, "started", batch->job.series, shot, NULL);
    photic_status status = job_aim(&batch->job, shot, error);
    if (status == PHOTIC_OK) status = batch->hooks->take_shot(&batch->job, error);
    batch->job.load_seconds = 0;
    batch->finished += status == PHOTIC_OK;
    return status;
}

/* Fails if the whole series does. It is loaded only once a shot needs it. */
static photic_status run_shots(Batch *batch, Series *series, bool is_claimed, photic_error *error) {
    size_t finished_before = batch->finished;
    for (size_t i = 0; i < series_count(series) && !was_signalled(); i++) {
        if (!is_claimed && !claims_next(batch)) continue;
        Shot shot;
        TRY(series_shot(series, i, &shot, error));
        if (is_skipped(series, &shot)) {
            batch->skipped++;
            announce(batch->arguments, "skipped", series, &shot, NULL);
            continue;
        }
        if (batch->job.series != series) TRY(job_load(&batch->job, series, error));
        photic_status status = take_shot(batch, &shot, error);
        if (status == PHOTIC_OK || (status == PHOTIC_CANCELLED && !batch->job.is_alone)) continue;
        /* What is wrong with the first of many numbered shots is wrong with them all. */
        bool is_general = status == PHOTIC_INVALID && batch->finished == finished_before && !series->cameras &&
                          !series->variants && series->views.kind != VIEWS_LISTED;
        if (is_general || series_count(series) == 1) return status;
        note_failure(batch, series, &shot, error);
        report_failure(series, &shot, error);
    }
    return PHOTIC_OK;
}

static photic_status run_series(Batch *batch, Series *series, photic_error *error) {
    if (!series_is_open(series)) {
        size_t end = batch->next_piece + series_count(series);
        photic_status status = run_shots(batch, series, false, error);
        batch->next_piece = end;
        return status;
    }
    bool is_one_piece = batch->plan.count > 1;
    if (is_one_piece && !claims_next(batch)) return PHOTIC_OK;
    TRY(job_load(&batch->job, series, error));
    TRY(ledger_add_outputs(&batch->job.ledger, series, error));
    TRY(survey(batch, error));
    return run_shots(batch, series, is_one_piece, error);
}

static photic_status run_all(Batch *batch, photic_error *error) {
    for (size_t i = 0; i < batch->plan.count && !was_signalled(); i++) {
        Series *series = &batch->plan.series[i];
        photic_status status = run_series(batch, series, error);
        if (status == PHOTIC_OK) continue;
        note_failure(batch, series, NULL, error);
        if (!batch->has_many_inputs) return status;
        report_failure(series, NULL, error);
    }
    if (batch->job.is_alone) return PHOTIC_OK;
    if (was_signalled())
        return fail(error, PHOTIC_CANCELLED, "interrupted after %zu pictures; --skip-existing goes on from there",
                    batch->finished);
    if (!batch->failed) return PHOTIC_OK;
    return fail(error, PHOTIC_FAILED, "%zu failed; %zu finished, %zu skipped", batch->failed, batch->finished,
                batch->skipped);
}

static photic_status run_batch(Batch *batch, photic_error *error) {
    const Arguments *arguments = batch->arguments;
    TRY(plan_read(arguments, &batch->plan, error));
    const Series *first = batch->plan.series;
    batch->has_many_inputs = batch->plan.count != 1 || argument_value(arguments, "manifest");
    batch->job.is_alone = !batch->has_many_inputs && series_is_single(first) && !strchr(first->output, '{') &&
                          !argument_value(arguments, "skip-existing");
    batch->is_surveyed = calloc(batch->plan.count + 1, sizeof(bool));
    if (!batch->is_surveyed) return out_of_memory(error);
    TRY(job_start(&batch->job, arguments, error));
    TRY(check_all(batch, error));
    announce_plan(batch);
    photic_status status = run_all(batch, error);
    announce(arguments, "ended", NULL, NULL,
             json_pack("{sIsIsIsb}", "finished", (json_int_t)batch->finished, "skipped", (json_int_t)batch->skipped,
                       "failed", (json_int_t)batch->failed, "interrupted", was_signalled()));
    return status;
}

photic_status batch_run(const Arguments *arguments, const BatchHooks *hooks, photic_error *error) {
    Batch batch = {.arguments = arguments, .hooks = hooks, .job = {.user = hooks->user, .is_dry = hooks->is_dry}};
    photic_status status = run_batch(&batch, error);
    job_end(&batch.job);
    plan_free(&batch.plan);
    free(batch.is_surveyed);
    return status;
}
