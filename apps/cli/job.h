/* The steps from an input file to a picture, and the library's objects that they work on. */
#pragma once
#include <jansson.h>

#include "shots.h"

typedef struct Job {
    const Arguments *arguments; /* of the series, once one is loaded */
    const Series *series;       /* the one that `scene` holds, or NULL */
    Shot shot;
    bool is_alone;            /* the run has this one shot and no other */
    photic_settings settings; /* the scene file's, with the arguments over them */
    photic_engine *engine;
    photic_scene *scene;
    photic_render *render;
    photic_display *display;
    double load_seconds, build_seconds, display_seconds;
    bool was_interrupted;
    double save_seconds, save_at; /* between pictures of the work so far; 0 for none */
    void *user;                   /* of the BatchHooks */
} Job;

/* Once for a run. Call job_end even after a failure. */
photic_status job_start(Job *job, const Arguments *arguments, photic_error *error);
void job_end(Job *job);

/* Once for a series: reads its input in place of the last one, and completes it. */
photic_status job_load(Job *job, Series *series, photic_error *error);

/* For each shot, in this order. */
photic_status job_aim(Job *job, const Shot *shot, photic_error *error); /* sets its variant, time and camera */
photic_status job_build(Job *job, photic_error *error);                 /* commits, and makes `render` */
photic_status job_sample(Job *job, photic_error *error);                /* a signal sets `was_interrupted` */
photic_status job_save(Job *job, photic_error *error);                  /* the picture, and the files that go with it */

/* What --stats writes; NULL if memory ran out. */
json_t *job_stats(const Job *job);
