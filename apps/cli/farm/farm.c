#include "farm.h"

#include <stdio.h>
#include <string.h>

#include "../plan.h"
#include "../progress.h"
#include "../report.h"
#include "ranks.h"

typedef struct Farm {
    ShotTaker take_plainly;
    size_t shot_count; /* SIZE_MAX if there are several inputs, or only loading tells */
    Cluster cluster;
    bool shares_shots; /* else each falls to one rank */
    int64_t ticket;    /* the last piece that this rank has drawn */
} Farm;

/* ---- One process on one shot ---- */

static photic_status sample(const Request *request, Job *job, photic_error *error) {
    cancel_on_signal(job->render);
    double save_at = clock_seconds() + request->interval;
    for (photic_render_state state = PHOTIC_RENDER_STARTING; state != PHOTIC_RENDER_FINISHED;) {
        TRY(photic_render_refine(job->render, fmax(fmin(SLICE_SECONDS, save_at - clock_seconds()), 0), &state, error));
        photic_render_stats stats = photic_render_get_stats(job->render);
        job_follow_progress(job, &stats);
        if (state == PHOTIC_RENDER_FINISHED || clock_seconds() < save_at) continue;
        TRY(request_save_checkpoint(request, job, error));
        save_at = clock_seconds() + request->interval;
    }
    return PHOTIC_OK;
}

/* A job that stops early leaves its checkpoint, and nothing that could be taken for its result. */
static photic_status take_alone(const Request *request, Job *job, photic_error *error) {
    TRY(job_build(job, error));
    TRY(request_begin(request, job, error));
    photic_status status = sample(request, job, error);
    if (status == PHOTIC_OK) return request_finish(request, job, error);
    if (!*request->checkpoint || (status != PHOTIC_CANCELLED && status != PHOTIC_OVER_BUDGET)) return status;
    photic_error cause = *error;
    TRY(request_save_checkpoint(request, job, error));
    if (status == PHOTIC_CANCELLED)
        record_failure(&cause, status, "interrupted at %.1f samples per pixel",
                       photic_render_get_stats(job->render).samples);
    return fail(error, status, "%s; --resume goes on from %s", cause.message, request->checkpoint);
}

static photic_status take_requested(const Farm *farm, Job *job, photic_error *error) {
    Request request;
    TRY(request_parse(job->arguments, &request, error));
    TRY(request_complete(&request, job, farm->shot_count == 1, error));
    if (farm->shares_shots) return share_shot(&farm->cluster, &request, job, error);
    return *request.checkpoint || request.count ? take_alone(&request, job, error) : farm->take_plainly(job, error);
}

static photic_status take_shot(Job *job, photic_error *error) {
    const Farm *farm = job->user;
    photic_status status = take_requested(farm, job, error);
    if (status != PHOTIC_OK && farm->shares_shots) ranks_abort(&farm->cluster, error);
    return status;
}

/* ---- Many processes ---- */

static bool claims(void *user, size_t piece) {
    Farm *farm = user;
    while (farm->ticket < (int64_t)piece) farm->ticket = farm->cluster.add(1);
    return farm->ticket == (int64_t)piece;
}

/* Ranks may differ in their engines. */
static uint64_t hash_of_job(const Arguments *arguments) {
    uint64_t hash = 0;
    for (size_t i = 0; i < arguments->operand_count; i++) hash = hash_text(hash, arguments->operands[i]);
    for (const Setting *setting = arguments->settings; setting < arguments->settings + arguments->setting_count;
         setting++)
        if (setting->flag->group != PHOTIC_GROUP_ENGINE)
            hash += hash_text(hash_text(0, setting->flag->name), setting->text);
    return hash;
}

static photic_status add_unless_given(Arguments *arguments, const char *name, int value, photic_error *error) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", value);
    return argument_value(arguments, name) ? PHOTIC_OK
                                           : arguments_add(arguments, flag_named(arguments->flags, name), text, error);
}

static photic_status fit_to_rank(const Farm *farm, Arguments *own, photic_error *error) {
    const Cluster *cluster = &farm->cluster;
    const char *manifest = argument_value(own, "manifest");
    if (!agrees_with_leader(cluster, hash_of_job(own->base)))
        return refuse(error, "its scenes or flags differ from those of rank 0; with --mpi off each rank works alone");
    if (manifest && is_stream(manifest)) return refuse(error, "under MPI, --manifest must name a file");
    if (farm->shares_shots && argument_value(own, "save-every"))
        return refuse(error, "ranks that share a picture cannot --save-every; photic merge shows their --checkpoint");
    TRY(add_unless_given(own, "threads", cluster->threads, error));
    TRY(add_unless_given(own, "gpu", cluster->gpu, error));
    if (!farm->shares_shots || !cluster->rank) return PHOTIC_OK;
    return arguments_add(own, flag_named(own->flags, "progress-json"), "false", error);
}

static photic_status deal_out(Farm *farm, const Arguments *arguments, photic_error *error) {
    const Cluster *cluster = &farm->cluster;
    cluster->open_counter();
    photic_status status =
        batch_run(arguments, &(BatchHooks){.take_shot = take_shot, .claims = claims, .user = farm}, error);
    cluster->close_counter();
    /* The leader's message and exit status stand for a refusal that all share. */
    bool is_echo = leaders_value(cluster, status) == PHOTIC_INVALID && status == PHOTIC_INVALID && cluster->rank;
    return is_echo ? PHOTIC_OK : status;
}

static photic_status run_as_rank(Farm *farm, const Arguments *arguments, photic_status status, photic_error *error) {
    Arguments own = arguments_over(arguments);
    own.operands = arguments->operands;
    own.operand_count = arguments->operand_count;
    farm->shares_shots = farm->shot_count == 1 || farm->shot_count < (size_t)farm->cluster.size;
    if (status == PHOTIC_OK) status = fit_to_rank(farm, &own, error);
    if (status == PHOTIC_OK && farm->shares_shots)
        status = batch_run(&own, &(BatchHooks){.take_shot = take_shot, .user = farm}, error);
    if (status != PHOTIC_OK) ranks_abort(&farm->cluster, error);
    if (!farm->shares_shots) status = deal_out(farm, &own, error);
    own.operands = NULL;
    arguments_free(&own);
    farm->cluster.leave();
    return status;
}

/* ---- The run ---- */

static photic_status look_ahead(Farm *farm, const Arguments *arguments, photic_error *error) {
    Request request;
    TRY(request_parse(arguments, &request, error));
    bool needs_count = *request.checkpoint || farm->cluster.size;
    if (!needs_count || argument_value(arguments, "manifest")) return PHOTIC_OK;
    Plan plan = {0};
    photic_status status = plan_read(arguments, &plan, error);
    if (status == PHOTIC_OK && plan.count == 1 && !series_is_open(plan.series))
        farm->shot_count = series_count(plan.series);
    plan_free(&plan);
    return status;
}

photic_status farm_run(const Arguments *arguments, ShotTaker take_plainly, photic_error *error) {
    Farm farm = {.take_plainly = take_plainly, .shot_count = SIZE_MAX, .ticket = -1};
    TRY(ranks_join(arguments, &farm.cluster, error));
    photic_status status = look_ahead(&farm, arguments, error);
    if (farm.cluster.size) return run_as_rank(&farm, arguments, status, error);
    TRY(status);
    return batch_run(arguments, &(BatchHooks){.take_shot = take_shot, .user = &farm}, error);
}
