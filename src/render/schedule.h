/* Which pixels a film samples next, what it learns in between, and when it has enough. */
#pragma once
#include "render/film.h"
#include "render/regions.h"
#include "render/tiles.h"

typedef struct Goal {
    uint32_t samples;      /* for any one pixel */
    double seconds, noise; /* 0 for none. With either, samples go where the noise is */
    bool is_plain;
    photic_caustics caustics;
} Goal;

/* Zeros are no schedule. */
typedef struct Schedule {
    Goal goal;
    Host host;
    KernelLearning learning; /* the film borrows these arrays */
    KernelPlan plan;
    Tiles tiles;
    Regions regions;
    Round round;
    uint32_t next_pass; /* of the round */
    bool lists_all_pixels;
    double noise;          /* at the last survey; 0 before the first that counts */
    double round_start[2]; /* samples and seconds */
    bool is_finished;
} Schedule;

/* Free it also after a failure. */
photic_status schedule_create(Host host, const KernelView *view, Goal goal, Schedule *schedule, photic_error *error);
void schedule_free(Schedule *schedule);

/* Unless a pass is under way, begins the next or sets `is_finished`. It may do neither after a fault of the GPU.
 * `seconds` have been spent so far; without a goal in seconds, they change nothing. */
photic_status schedule_pass(Schedule *schedule, Film *film, double seconds, photic_error *error);

/* From 0 to 1, towards the nearest of the goals. */
double schedule_progress(const Schedule *schedule, const Film *film, double seconds);
