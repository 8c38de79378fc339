/* One image on many ranks. Each samples the whole of it into a film of its own, and the leader gets their sum at the
 * end of each spell: at every checkpoint, and when there are enough samples. */
#include <stdio.h>
#include <stdlib.h>

#include "../progress.h"
#include "../report.h"
#include "ranks.h"

#define WHOLE ((int64_t)1 << 40) /* all the work, on the counter of an adaptive render */
#define SHORTEST_SPELL 4         /* in times that the leader needs for its first sample */

typedef struct Sharing {
    const Cluster *cluster;
    const Request *request;
    Job *job;
    uint32_t goal;    /* samples of every pixel; 0 if they go where the noise is */
    uint32_t done;    /* the most that a pixel has from earlier spells, */
    double mean_done; /* and the mean */
    double samples;   /* that this rank has taken, */
    double seconds;   /* and in how long */
    double spell_end;
} Sharing;

static bool is_leader(const Sharing *sharing) { return !sharing->cluster->rank; }

static void show(const Sharing *sharing, double progress, double samples) {
    if (!is_leader(sharing)) return;
    photic_render_stats stats = photic_render_get_stats(sharing->job->render);
    stats.progress = fmin(progress, 0.999);
    stats.samples = fmax(samples, stats.samples);
    job_follow_progress(sharing->job, &stats);
}

static photic_status work_a_slice(Sharing *sharing, photic_render_state *state, photic_error *error) {
    photic_render *render = sharing->job->render;
    double start = clock_seconds(), before = photic_render_get_stats(render).samples;
    TRY(photic_render_refine(render, SLICE_SECONDS, state, error));
    sharing->samples += photic_render_get_stats(render).samples - before;
    sharing->seconds += clock_seconds() - start;
    return PHOTIC_OK;
}

/* ---- A count of samples: the ranks take ranges of one sequence from the counter ---- */

/* At most half of what is left for a rank that keeps its share, so that all end together. Its share is only known from
 * what it has done, so a range is no longer than that. */
static int64_t next_length(const Sharing *sharing, int64_t own, int64_t all) {
    double left = (double)(sharing->goal - sharing->done) - (double)all;
    double in_time = (sharing->spell_end - clock_seconds()) * sharing->samples / sharing->seconds;
    double most = own ? fmin(fmin((double)own, in_time), 0.5 * left * (double)own / (double)all) : 1;
    int64_t length = 1;
    while ((double)(2 * length) <= most) length *= 2;
    return length;
}

static photic_status take_ranges(Sharing *sharing, photic_error *error) {
    const Cluster *cluster = sharing->cluster;
    int64_t own = 0, left = sharing->goal - sharing->done;
    do {
        int64_t length = next_length(sharing, own, own ? cluster->add(0) : 0), place = cluster->add(length);
        if (place >= left) break;
        if (length > left - place) length = left - place;
        uint32_t reached = sharing->done + (uint32_t)place;
        TRY(photic_render_add_range(sharing->job->render, sharing->request->first + reached, (uint32_t)length, error));
        for (photic_render_state state = PHOTIC_RENDER_STARTING; state != PHOTIC_RENDER_FINISHED;) {
            TRY(work_a_slice(sharing, &state, error));
            show(sharing, (double)reached / sharing->goal, reached);
        }
        own += length;
    } while (clock_seconds() < sharing->spell_end);
    return PHOTIC_OK;
}

/* ---- A time or a noise level: each rank has a seed of its own, and the counter adds up their progress ---- */

static photic_status set_own_options(const Sharing *sharing, photic_error *error) {
    photic_render_options options = sharing->job->settings.render;
    if (options.noise_threshold > 0) options.time = 0; /* or its progress would be that of the clock */
    /* The samples so far tell this spell from all others, also from those before a resume. */
    char stream[64];
    (void)snprintf(stream, sizeof stream, "%d %a", sharing->cluster->rank, sharing->mean_done);
    if (!is_leader(sharing)) options.seed = (uint32_t)hash_text((uint64_t)options.seed, stream);
    return photic_render_set_options(sharing->job->render, &options, error);
}

/* Of the whole job, by this rank's film. */
static double share_done(const Sharing *sharing, const photic_render_stats *stats) {
    const photic_render_options *options = &sharing->job->settings.render;
    if (options->time == 0 || options->noise_threshold > 0) return stats->progress;
    return options->samples ? stats->samples / (double)options->samples : 0;
}

/* The leader ends the spell for all. Adding up the films drops the photons under way, so a spell lasts several times as
 * long as its first sample, or it might hold nothing but their emission. */
static photic_status take_adaptively(Sharing *sharing, bool *is_done, photic_error *error) {
    TRY(set_own_options(sharing, error));
    double time = sharing->job->settings.render.time, start = clock_seconds(), one_more = sharing->samples + 1;
    double end = is_leader(sharing) ? sharing->spell_end : INFINITY;
    for (int64_t told = 0; !*is_done && (sharing->samples < one_more || clock_seconds() < end);) {
        photic_render_state state = PHOTIC_RENDER_STARTING;
        TRY(work_a_slice(sharing, &state, error));
        if (sharing->samples < one_more) end = fmax(end, start + SHORTEST_SPELL * (clock_seconds() - start));
        photic_render_stats stats = photic_render_get_stats(sharing->job->render);
        double clock_share = time > 0 ? stats.sampling_seconds / time : 0;
        /* The leader finishes a first sample, so that no pixel is left without. */
        if (state == PHOTIC_RENDER_STARTING && is_leader(sharing)) continue;
        int64_t share = 1 + (int64_t)(share_done(sharing, &stats) * (double)WHOLE);
        int64_t total = sharing->cluster->add(share - told) + share - told;
        told = share;
        *is_done = total >= WHOLE || state == PHOTIC_RENDER_FINISHED || (is_leader(sharing) && clock_share >= 1);
        show(sharing, fmax((double)total / (double)WHOLE, clock_share), 0);
    }
    sharing->cluster->add(2 * WHOLE);
    return PHOTIC_OK;
}

/* ---- Spells ---- */

static void sum_over_ranks(void *cluster, void *values, size_t count, photic_sum_type type) {
    _Static_assert(CLUSTER_FLOAT == (int)PHOTIC_SUM_FLOAT && CLUSTER_DOUBLE == (int)PHOTIC_SUM_DOUBLE,
                   "same numbering");
    ((const Cluster *)cluster)->sum(values, count, (ClusterType)type);
}

static photic_status learn_what_is_done(Sharing *sharing, photic_error *error) {
    photic_part part = {0};
    if (is_leader(sharing)) TRY(photic_render_get_part(sharing->job->render, &part, error));
    if (part.samples && part.end - part.first != part.samples)
        return refuse(error, "%s: MPI cannot go on from parts with gaps between them", sharing->request->checkpoint);
    sharing->done = (uint32_t)leaders_value(sharing->cluster, (double)part.samples);
    sharing->mean_done = leaders_value(sharing->cluster, photic_render_get_stats(sharing->job->render).samples);
    return PHOTIC_OK;
}

static photic_status work_a_spell(Sharing *sharing, bool *is_done, photic_error *error) {
    const Cluster *cluster = sharing->cluster;
    sharing->spell_end = clock_seconds() + sharing->request->interval;
    cluster->open_counter();
    TRY(sharing->goal ? take_ranges(sharing, error) : take_adaptively(sharing, is_done, error));
    cluster->close_counter();
    photic_team team = {sum_over_ranks, (void *)cluster, is_leader(sharing)};
    TRY(photic_render_combine(sharing->job->render, &team, sharing->request->first, error));
    TRY(learn_what_is_done(sharing, error));
    *is_done = sharing->goal ? sharing->done >= sharing->goal : leaders_value(cluster, *is_done) != 0;
    return PHOTIC_OK;
}

static photic_status begin(Sharing *sharing, photic_error *error) {
    Job *job = sharing->job;
    photic_part part;
    TRY(job_build(job, error));
    TRY(photic_render_get_part(job->render, &part, error));
    if (!agrees_with_leader(sharing->cluster, part.fingerprint))
        return refuse(error, "%s differs here from what rank 0 has", job->series->input);
    if (is_leader(sharing)) TRY(request_begin(sharing->request, job, error));
    if (is_leader(sharing) && sharing->goal && photic_render_get_stats(job->render).samples > 0)
        TRY(photic_render_even_out(job->render, error));
    return learn_what_is_done(sharing, error);
}

static photic_status add_stats(const Sharing *sharing, double seconds, photic_error *error) {
    const Cluster *cluster = sharing->cluster;
    struct {
        double samples, is_gpu, threads;
    } *ranks = calloc((size_t)cluster->size, sizeof *ranks);
    if (!ranks) return out_of_memory(error);
    photic_engine_options engine = photic_engine_defaults();
    photic_status status = arguments_apply(sharing->job->arguments, PHOTIC_GROUP_ENGINE, &engine, error);
    ranks[cluster->rank].samples = sharing->samples;
    ranks[cluster->rank].is_gpu = photic_render_get_stats(sharing->job->render).device == PHOTIC_DEVICE_CUDA;
    ranks[cluster->rank].threads = (double)engine.threads;
    cluster->sum(ranks, 3 * (size_t)cluster->size, CLUSTER_DOUBLE);
    json_t *list = json_array();
    for (int i = 0; i < cluster->size; i++)
        json_array_append_new(list, json_pack("{sssisf}", "device", ranks[i].is_gpu != 0 ? "cuda" : "cpu", "threads",
                                              (int)ranks[i].threads, "samples", ranks[i].samples));
    free(ranks);
    sharing->job->more_stats = json_pack("{sosf}", "ranks", list, "shared_seconds", seconds);
    return status;
}

photic_status share_shot(const Cluster *cluster, const Request *request, Job *job, photic_error *error) {
    const photic_render_options *options = &job->settings.render;
    bool is_counted = options->time == 0 && options->noise_threshold == 0;
    Sharing sharing = {cluster, request, job,
                       .goal = request->count ? request->count
                               : is_counted   ? (uint32_t)options->samples
                                              : 0};
    TRY(begin(&sharing, error));
    double start = clock_seconds();
    for (bool is_done = false; !is_done;) {
        TRY(work_a_spell(&sharing, &is_done, error));
        if (!is_done && is_leader(&sharing)) TRY(request_save_checkpoint(request, job, error));
    }
    photic_status status = add_stats(&sharing, clock_seconds() - start, error);
    if (status == PHOTIC_OK && is_leader(&sharing)) status = request_finish(request, job, error);
    json_decref(job->more_stats);
    job->more_stats = NULL;
    return status;
}
