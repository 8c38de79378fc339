/* Which pixels a film samples next, what it learns in between, and when it has enough. */
#pragma once
#include "render/film.h"
#include "render/ranges.h"
#include "render/regions.h"
#include "render/tiles.h"

enum { LONGEST_PASS = 64 };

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
    uint32_t next_pass;    /* of the round */
    bool is_uneven;        /* pixels may differ in their samples, and are not all listed alike */
    double noise;          /* at the last survey; 0 before the first that counts */
    double round_start[2]; /* samples and seconds */
    bool waits_to_learn;   /* with its landmarks in hand */
    bool is_finished;
    /* A part of a split render has used these ranges, and goes on in one from `range_first`. */
    Ranges ranges;
    uint32_t range_first;
    bool has_begun_range;
} Schedule;

/* Free it also after a failure. */
photic_status schedule_create(Host host, const KernelView *view, Goal goal, Schedule *schedule, photic_error *error);
void schedule_free(Schedule *schedule);

/* Unless a pass is under way, begins the next or sets `is_finished`. It may do neither after a fault of the GPU.
 * `seconds` have been spent so far; without a goal in seconds, they change nothing. */
photic_status schedule_pass(Schedule *schedule, Film *film, double seconds, photic_error *error);

/* Forgets the passes that were planned. A film that becomes even must be sent the list of pixels. */
void schedule_drop_round(Schedule *schedule, bool is_uneven);

/* Of the pixels that leave a landmark. */
uint32_t landmark_stride(const KernelView *view);

/* These need a film that has been read. */

/* That any pixel has once the pass under way is done. */
uint64_t schedule_most_samples(const Schedule *schedule, const Film *film);
/* The indices that it has used lie from the first up to the end. */
uint32_t schedule_first_sample(const Schedule *schedule);
uint64_t schedule_end(const Schedule *schedule, const Film *film);
/* Adds them to empty `ranges`. */
photic_status list_ranges(const Schedule *schedule, const Film *film, Ranges *ranges, photic_error *error);

/* From 0 to 1, towards the nearest of the goals. */
double schedule_progress(const Schedule *schedule, const Film *film, double seconds);
