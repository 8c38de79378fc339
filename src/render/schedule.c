#include "render/schedule.h"

enum {
    MOST_LANDMARKS = 1 << 17,
    PILOT_SAMPLES = 8,       /* for every pixel, before any gets more than another */
    TRUSTED_SAMPLES = 16,    /* before a low noise level is believed */
    LATE_START = 64,         /* of training, in an open scene */
    TRAINING_SAMPLES = 16,   /* training ends after this many a pixel, */
    TRAINING_PATHS = 1 << 24 /* or this many in all */
};

/* The root of a whole path's cost over that of going on, and a margin since rare bright paths are underrated. */
#define ROULETTE_CAUTION 1.7
#define HIGH_VARIANCE 1.2    /* relative, of one sample */
#define OPEN_SCENE_STEPS 2.5 /* a room's paths take about four */

static bool adapts(const Goal *goal) { return !goal->is_plain && (goal->seconds > 0 || goal->noise > 0); }

static size_t landmark_count(const KernelView *view, uint32_t stride) {
    return (size_t)((view->width + stride - 1) / stride) * ((view->height + stride - 1) / stride);
}

uint32_t landmark_stride(const KernelView *view) {
    uint32_t stride = 1;
    while (landmark_count(view, stride) > MOST_LANDMARKS + MOST_LANDMARKS / 2) stride *= 2;
    return stride;
}

photic_status schedule_create(Host host, const KernelView *view, Goal goal, Schedule *schedule, photic_error *error) {
    Memory *memory = host.memory;
    *schedule = (Schedule){.goal = goal, .host = host};
    KernelLearning *learning = &schedule->learning;
    Tiles *tiles = &schedule->tiles;
    *tiles = (Tiles){.width = view->width,
                     .height = view->height,
                     .columns = tiles_along(view->width),
                     .rows = tiles_along(view->height),
                     .threads = host.threads};
    size_t surveyed = view->keeps_squares ? tile_count(tiles) : 0;
    learning->pixels = allocate_plane(memory, uint32_t, (size_t)view->width * view->height);
    tiles->surveys = learning->surveys = allocate_plane(memory, TileSurvey, surveyed);
    learning->sensitivities = allocate_plane(memory, Quad, surveyed);
    tiles->scratch = allocate_plane(memory, float, 2 * surveyed);
    tiles->passes = allocate_plane(memory, uint8_t, 2 * tile_count(tiles));
    if (!learning->pixels || !learning->surveys || !learning->sensitivities || !tiles->scratch || !tiles->passes)
        return out_of_memory(error);
    list_all_pixels(tiles, 1, learning->pixels);
    size_t landmarks = view->learns ? landmark_count(view, landmark_stride(view)) : 0;
    return regions_create(memory, landmarks, learning, &schedule->regions) ? PHOTIC_OK : out_of_memory(error);
}

void schedule_free(Schedule *schedule) {
#define X(Type, name) memory_free(schedule->learning.name);
    LEARNING_ARRAYS(X)
#undef X
    memory_free(schedule->tiles.scratch);
    memory_free(schedule->tiles.passes);
    memory_free(schedule->ranges.items);
    regions_free(&schedule->regions);
    *schedule = (Schedule){.noise = 0};
}

/* Where paths soon leave the scene and are not very noisy, as around a product, learning costs a short render more than
 * it gains. */
static photic_status start_learning(Schedule *schedule, Film *film, photic_error *error) {
    KernelPlan *plan = &schedule->plan;
    if (plan->landmark_stride) TRY(film_fetch(film, LEARNING_landmarks, SIZE_MAX, error));
    plan->landmark_stride = 0;
    schedule->waits_to_learn = film->samples < LATE_START && typical_steps(&schedule->tiles) < OPEN_SCENE_STEPS &&
                               typical_variance(&schedule->tiles) < HIGH_VARIANCE;
    if (schedule->waits_to_learn) return PHOTIC_OK;
    divide_into_regions(&schedule->regions, &schedule->learning);
    plan->is_training = plan->has_regions = schedule->regions.count > 0;
    return film_send(film, LEARNING_region_nodes, SIZE_MAX, error);
}

static photic_status learn_lessons(Schedule *schedule, Film *film, photic_error *error) {
    Regions *regions = &schedule->regions;
    double paths = film->samples * (double)film_pixel_count(film);
    TRY(film_fetch(film, LEARNING_lessons, regions->count * sizeof(Lessons), error));
    fit_regions(regions, &schedule->learning, schedule->plan.stake_unit);
    /* An open scene's training began later, so it ends later. */
    double end = typical_steps(&schedule->tiles) < OPEN_SCENE_STEPS ? 2 * TRAINING_SAMPLES : TRAINING_SAMPLES;
    schedule->plan.is_training = film->samples < 4 || (film->samples < end && paths < TRAINING_PATHS);
    TRY(film_send(film, LEARNING_regions, regions->count * sizeof(GuideRegion), error));
    return film_send(film, LEARNING_guides, regions->count * GUIDE_QUADS * sizeof(Quad), error);
}

/* Surveys the film and, while it trains, learns from it. */
static photic_status take_stock(Schedule *schedule, Film *film, photic_error *error) {
    KernelPlan *plan = &schedule->plan;
    bool is_due = film->samples <= TRAINING_SAMPLES || film->samples >= LATE_START;
    bool starts = plan->landmark_stride || (schedule->waits_to_learn && is_due), learns = starts || plan->is_training;
    if (!learns && schedule->goal.noise == 0 && !adapts(&schedule->goal) && !schedule->is_uneven) return PHOTIC_OK;
    TRY(film_survey(film, plan, error));
    if (film->samples >= TRUSTED_SAMPLES)
        schedule->noise = greater(noise_level(&schedule->tiles, schedule->goal.samples), 1e-9);
    float darkness = measure_darkness(&schedule->tiles);
    if (darkness > 0) {
        plan->darkness = darkness;
        measure_sensitivities(&schedule->tiles, darkness, schedule->learning.sensitivities);
        TRY(film_send(film, LEARNING_sensitivities, SIZE_MAX, error));
    }
    if (!learns) return PHOTIC_OK;
    TRY((starts ? start_learning : learn_lessons)(schedule, film, error));
    if (plan->stake_unit == 0) plan->stake_unit = 32 * darkness;
    plan->roulette_gain = (float)(ROULETTE_CAUTION / sqrt(greater(typical_variance(&schedule->tiles), 1e-3)));
    return PHOTIC_OK;
}

/* Long passes keep rays coherent, and short ones keep an interrupted picture even. So they grow as 1, 1, 2, 4, ..., and
 * depend on nothing but the samples so far. */
static uint32_t pass_length(double samples) {
    uint32_t length = 1;
    while (length < LONGEST_PASS && 2 * length <= samples) length *= 2;
    return length;
}

/* The samples a pixel that still fit in the time, at the pace of the last round. */
static double affordable_samples(const Schedule *schedule, const Film *film, double seconds) {
    double samples = film->samples - schedule->round_start[0], spent = seconds - schedule->round_start[1];
    return schedule->goal.seconds > 0 && samples > 0 && spent > 0 ? (schedule->goal.seconds - seconds) * samples / spent
                                                                  : INFINITY;
}

/* Early on, the first lessons are taken from one sample, so that they soon pay. */
static void plan_even_round(Schedule *schedule, const Film *film, bool starts_training, double affordable) {
    uint32_t samples = (uint32_t)film->samples,
             length = starts_training && samples < TRAINING_SAMPLES ? 1 : pass_length(samples);
    length =
        (uint32_t)lesser(lesser(length - samples % length, schedule->goal.samples - samples), floor(affordable + 0.5));
    schedule->round = (Round){length, {length ? (uint32_t)film_pixel_count(film) : 0}};
}

/* Where the goal is a plain count, this brings every pixel up to it. */
static photic_status plan_adaptive_round(Schedule *schedule, Film *film, double affordable, photic_error *error) {
    const Goal *goal = &schedule->goal;
    double budget = adapts(goal) ? lesser(film->samples, 4 * LONGEST_PASS) : INFINITY;
    if (goal->noise > 0 && schedule->noise > 0)
        budget = lesser(budget, film->samples * greater(0.15, pow(schedule->noise / goal->noise, 2) - 1));
    /* The pace is not certain, so a long round leaves some of the time for a short one. */
    budget = lesser(budget, affordable > 0.25 * film->samples ? 0.85 * affordable : affordable);
    /* A film that loses its device takes up the pass that it was last read in, which must find its list. */
    if (film->read.pass.samples) TRY(film_read(film, error));
    schedule->is_uneven = true;
    schedule->round = (Round){.samples = 2 * pass_length(greater(budget, film->samples / 2))};
    while (schedule->round.samples > 1 && !schedule->round.pixel_counts[0])
        schedule->round = list_noisy_pixels(&schedule->tiles, schedule->round.samples / 2, budget, goal->samples,
                                            schedule->learning.pixels);
    return film_send(film, LEARNING_pixels, schedule->round.pixel_counts[0] * sizeof(uint32_t), error);
}

void schedule_drop_round(Schedule *schedule, bool is_uneven) {
    if (schedule->is_uneven && !is_uneven) list_all_pixels(&schedule->tiles, 1, schedule->learning.pixels);
    schedule->is_uneven = is_uneven;
    schedule->round = (Round){0};
    schedule->next_pass = 0;
    schedule->is_finished = false;
}

/* Leaves the round empty if the film has enough. */
static photic_status plan_round(Schedule *schedule, Film *film, double seconds, photic_error *error) {
    const Goal *goal = &schedule->goal;
    double affordable = affordable_samples(schedule, film, seconds);
    /* A film that has lost its device may be back where it began. */
    if (schedule->is_uneven && film->samples == 0) {
        schedule_drop_round(schedule, false);
        TRY(film_send(film, LEARNING_pixels, SIZE_MAX, error));
    }
    schedule->round = (Round){0};
    schedule->next_pass = 0;
    bool is_even = !schedule->is_uneven && (!adapts(goal) || film->samples < PILOT_SAMPLES);
    bool has_enough = film->samples >= goal->samples && (is_even || adapts(goal));
    if (has_enough || affordable < (is_even ? 0.5 : 0.02 * film->samples)) return PHOTIC_OK;
    bool had_regions = schedule->regions.count;
    if (film->samples > 0)
        TRY(take_stock(schedule, film, error));
    else if (film->view.learns && !schedule->regions.count)
        schedule->plan.landmark_stride = landmark_stride(&film->view);
    if (schedule->noise > 0 && schedule->noise <= goal->noise) return PHOTIC_OK;
    schedule->round_start[0] = film->samples;
    schedule->round_start[1] = seconds;
    if (!is_even) return plan_adaptive_round(schedule, film, affordable, error);
    plan_even_round(schedule, film, !had_regions && schedule->regions.count, affordable);
    return PHOTIC_OK;
}

photic_status schedule_pass(Schedule *schedule, Film *film, double seconds, photic_error *error) {
    schedule->is_finished = false;
    if (film->pass.samples) return PHOTIC_OK;
    bool is_late = schedule->goal.seconds > 0 && seconds >= schedule->goal.seconds;
    if (!schedule->round.pixel_counts[schedule->next_pass] || is_late) {
        uint32_t losses = film->losses;
        photic_status status = plan_round(schedule, film, seconds, error);
        if (status != PHOTIC_OK || film->losses != losses) {
            schedule->round = (Round){0};
            schedule->noise = 0;
            return status;
        }
    }
    uint32_t pixel_count = schedule->round.pixel_counts[schedule->next_pass];
    schedule->is_finished = !pixel_count;
    if (!pixel_count) return PHOTIC_OK;
    film->pass = (Pass){.pixel_count = pixel_count, .samples = schedule->round.samples, .plan = schedule->plan};
    schedule->next_pass++;
    schedule->has_begun_range = true;
    return PHOTIC_OK;
}

uint64_t schedule_most_samples(const Schedule *schedule, const Film *film) {
    uint64_t most = film_counts(film).most;
    for (uint32_t i = film->pass.done; film->pass.samples && i < film->pass.pixel_count; i++) {
        uint32_t pixel = schedule->learning.pixels[i];
        uint64_t count = film->host.counts[(size_t)(pixel >> 16) * film->view.width + (pixel & 0xffff)];
        if (count + film->pass.samples > most) most = count + film->pass.samples;
    }
    return most;
}

uint32_t schedule_first_sample(const Schedule *schedule) {
    return schedule->ranges.count ? schedule->ranges.items->first : schedule->range_first;
}

uint64_t schedule_end(const Schedule *schedule, const Film *film) {
    const Ranges *ranges = &schedule->ranges;
    if (schedule->has_begun_range) return schedule->plan.skipped + schedule_most_samples(schedule, film);
    return ranges->count ? range_end(ranges->items[ranges->count - 1]) : 0;
}

photic_status list_ranges(const Schedule *schedule, const Film *film, Ranges *ranges, photic_error *error) {
    Memory *memory = schedule->host.memory;
    for (size_t i = 0; i < schedule->ranges.count; i++)
        TRY(ranges_add(memory, ranges, schedule->ranges.items[i], error));
    uint32_t first = schedule->range_first, end = (uint32_t)lesser((double)schedule_end(schedule, film), UINT32_MAX);
    return schedule->has_begun_range && end > first ? ranges_add(memory, ranges, (Range){first, end - first}, error)
                                                    : PHOTIC_OK;
}

double schedule_progress(const Schedule *schedule, const Film *film, double seconds) {
    const Goal *goal = &schedule->goal;
    if (schedule->is_finished) return 1;
    double samples = film_mean_samples(film), needed = goal->samples;
    if (goal->noise > 0 && schedule->noise > 0)
        needed = lesser(needed, schedule->round_start[0] * pow(schedule->noise / goal->noise, 2));
    return lesser(0.999, greater(samples / greater(needed, 1), goal->seconds > 0 ? seconds / goal->seconds : 0));
}
