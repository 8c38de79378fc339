/* The steps from an input file to a picture, and the library's objects that they work on. */
#pragma once
#include <jansson.h>

#include "interim.h"
#include "ledger.h"

typedef struct Job {
    const Arguments *arguments; /* of the series, once one is loaded */
    const Series *series;       /* the one that `scene` holds, or NULL */
    Shot shot;
    bool is_alone; /* one input and one named picture, which is written even if sampling is interrupted */
    bool is_dry;   /* nothing will be written */
    Ledger ledger;
    photic_settings settings; /* the scene file's, with the arguments over them */
    photic_engine *engine;
    photic_scene *scene;
    photic_render *render;
    photic_display *display;

    /* What the loaded scene was before any series changed it. The camera's strings are the job's. */
    photic_settings loaded_settings;
    photic_camera_options loaded_camera;
    photic_fit fit;
    json_t *description; /* NULL until it is needed */

    Framing framing;
    bool is_metered;
    const char *metered_camera;
    double load_seconds, build_seconds, display_seconds;
    bool was_interrupted;
    bool fits_budget;             /* a shot of this series has passed its preflight */
    double save_seconds, save_at; /* between pictures of the work so far; 0 for none */
    Interim *interim;
    json_t *more_stats; /* NULL, or keys that join the stats */
    void *user;         /* of the BatchHooks */
} Job;

/* Once for a run. Call job_end even after a failure. */
photic_status job_start(Job *job, const Arguments *arguments, photic_error *error);
void job_end(Job *job);

/* Says before anything is loaded whether the files of a series could be written. */
photic_status job_check_outputs(Job *job, const Series *series, photic_error *error);
/* Reads an input only to enter the files that it names in the ledger. */
void job_survey(Job *job, const Series *series);

/* Once for a series: reads its input, unless the last one had the same, and completes it. */
photic_status job_load(Job *job, Series *series, photic_error *error);
void job_drop_scene(Job *job);
void job_drop_render(Job *job);
/* Fills `description`. */
photic_status job_describe(Job *job, photic_error *error);

/* For each shot, in this order. */
photic_status job_aim(Job *job, const Shot *shot, photic_error *error); /* sets its variant, time and camera */
photic_status job_build(Job *job, photic_error *error);                 /* commits, and makes `render` */
photic_status job_sample(Job *job, photic_error *error);                /* a signal sets `was_interrupted` */
photic_status job_save(Job *job, photic_error *error);                  /* the picture, and the files that go with it */

/* Parts of those steps: the photic_progress callback of job_sample, and the stats and messages that end job_save. */
bool job_follow_progress(void *user, const photic_render_stats *stats);
photic_status job_report(Job *job, photic_error *error);
photic_status job_save_camera(const Job *job, photic_error *error);
/* What --stats writes; NULL if memory ran out. */
json_t *job_stats(const Job *job);
