#include "render/checkpoint.h"

#include <string.h>

#include "base/options.h"
#include "base/parallel.h"
#include "base/text.h"
#include "render/checkpoint_learning.h"
#include "render/fingerprint.h"

static photic_status check_flawless(const Records *records, photic_error *error) {
    if (!records->flaw) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "it is damaged: its record \"%s\" is missing or wrong", records->flaw);
}

/* ---- What is rendered ---- */

photic_status render_fingerprint(Render *render, uint64_t *fingerprint, photic_error *error) {
    Film *film = &render->light.film;
    if (!film->fingerprint) TRY(scene_fingerprint(render->scene, &render->commit->flat, &film->fingerprint, error));
    *fingerprint = film->fingerprint;
    return PHOTIC_OK;
}

enum { CAMERA_VECTORS = 9 };
typedef struct SavedCamera {
    float vectors[CAMERA_VECTORS][3];
} SavedCamera;

static SavedCamera saved_camera(const KernelCamera *camera) {
    SavedCamera saved = {{{camera->plane_scale[0], camera->plane_scale[1]},
                          {camera->plane_offset[0], camera->plane_offset[1]},
                          {camera->lens_radius},
                          {camera->lens_radius > 0 ? camera->focus_distance : 0},
                          {(float)camera->projection}}};
    const float *const pose[] = {camera->position, camera->right, camera->up, camera->back};
    for (int i = 0; i < 4; i++) memcpy(saved.vectors[CAMERA_VECTORS - 4 + i], pose[i], sizeof *saved.vectors);
    return saved;
}

/* Another machine may round the framing otherwise. */
static bool is_same_camera(const SavedCamera *own, const SavedCamera *other) {
    for (int i = 0; i < CAMERA_VECTORS; i++) {
        Vector wanted = vector_of_floats(own->vectors[i]);
        if (!(vector_length(vector_sub(wanted, vector_of_floats(other->vectors[i]))) <= 1e-6 * vector_length(wanted)))
            return false;
    }
    return true;
}

/* Returns the first option that the records give another value, or NULL. One that they lack has its default. */
static const char *record_options(Records *records, const photic_render_options *options) {
    const photic_option_table *table = options_table(PHOTIC_GROUP_RENDER);
    const photic_render_options defaults = default_render();
    for (const photic_option *option = table->options; option < table->options + table->count; option++)
        for (uint32_t i = 0; shapes_samples(option) && i < option->count; i++) {
            char name[RECORD_NAME_SIZE];
            text_format(name, sizeof name, "option.%s.%u", option->name, i);
            double own = option_get(option, options, i), saved = own;
            if (is_reading(records) && !records_find(records, name, &(size_t){0}))
                saved = option_get(option, &defaults, i);
            else
                record(records, name, saved);
            if (records->flaw == name) records->flaw = option->name;
            if (saved != own && (is_given(saved) || is_given(own))) return option->name;
        }
    return NULL;
}

static photic_status record_subject(Render *render, Records *records, photic_error *error) {
    uint64_t own = 0;
    TRY(render_fingerprint(render, &own, error));
    uint64_t fingerprint = own;
    SavedCamera own_camera = saved_camera(&render->light.film.view.camera), camera = own_camera;
    record(records, "scene", fingerprint);
    record(records, "camera", camera);
    const char *option = record_options(records, &render->options);
    TRY(check_flawless(records, error));
    if (fingerprint != own) return fail(error, PHOTIC_INVALID, "it belongs to another scene, or the scene has changed");
    if (option) return fail(error, PHOTIC_INVALID, "it was rendered with another value of the option %s", option);
    if (is_reading(records) && !is_same_camera(&own_camera, &camera))
        return fail(error, PHOTIC_INVALID, "it was rendered through another camera");
    return PHOTIC_OK;
}

photic_status checkpoint_check_alike(Render *render, Records *records, photic_error *error) {
    TRY(render_follow_commit(render, error));
    return record_subject(render, records, error);
}

/* ---- The samples ---- */

static void record_totals(Records *records, SavedFilm *saved) {
    record(records, "rays", saved->tally.rays);
    record(records, "invalid_samples", saved->tally.invalid_samples);
    record(records, "busy_seconds", saved->tally.busy_seconds);
    record(records, "ray_seconds", saved->tally.ray_seconds);
    record(records, "seconds", saved->seconds);
    record(records, "zsobol_block_bits", saved->block_bits);
    records_require(records, saved->seconds >= 0 && saved->seconds < 1e15, "seconds");
    records_require(records, saved->block_bits < 32, "zsobol_block_bits");
}

static photic_status write_film(Accumulation *light, Records *records, photic_error *error) {
    const Film *film = &light->film;
    Ranges ranges = {0};
    photic_status status = list_ranges(&light->schedule, film, &ranges, error);
    records_write(records, "ranges", ranges.items, ranges.count * sizeof(Range));
    memory_free(ranges.items);
    record_totals(
        records,
        &(SavedFilm){.tally = film->tally, .seconds = light->seconds, .block_bits = film->view.sampler.block_bits});
    records_write(records, "counts", film->host.counts, memory_size(film->host.counts));
    records_write(records, "planes", film->host.planes, memory_size(film->host.planes));
    return status;
}

photic_status checkpoint_view_film(const Film *film, Records *records, SavedFilm *saved, photic_error *error) {
    size_t size = 0;
    *saved = (SavedFilm){.planes = records_view(records, "planes", memory_size(film->host.planes)),
                         .counts = records_view(records, "counts", memory_size(film->host.counts)),
                         .ranges = records_find(records, "ranges", &size)};
    saved->range_count = size / sizeof(Range);
    record_totals(records, saved);
    uint64_t end = 0, total = 0;
    for (size_t i = 0; i < saved->range_count; i++) {
        const Range *range = &saved->ranges[i];
        records_require(records, range->first >= end && range->count && range_end(*range) <= UINT32_MAX, "ranges");
        end = range_end(*range);
        total += range->count;
    }
    for (size_t i = 0; saved->counts && i < film_pixel_count(film); i++)
        records_require(records, saved->counts[i] <= total, "counts");
    return check_flawless(records, error);
}

typedef struct Blending {
    const Film *film;
    const SavedFilm *saved;
} Blending;

static void blend_row(void *context, size_t row, int worker) {
    (void)worker;
    const Film *film = ((const Blending *)context)->film;
    const SavedFilm *saved = ((const Blending *)context)->saved;
    size_t pixels = film_pixel_count(film), width = film->view.width;
    for (size_t pixel = row * width; pixel < (row + 1) * width; pixel++) {
        if (!saved->counts[pixel]) continue;
        film->host.counts[pixel] += saved->counts[pixel];
        double share = (double)saved->counts[pixel] / film->host.counts[pixel];
        for (size_t plane = 0; plane < film_plane_count(&film->view); plane++) {
            float *means = (float *)&film->host.planes[plane * pixels + pixel];
            const float *others = (const float *)&saved->planes[plane * pixels + pixel];
            for (int i = 0; i < 4; i++) {
                float other = isfinite(others[i]) ? others[i] : 0;
                means[i] = share == 1 ? other : (float)(means[i] + share * ((double)other - means[i]));
            }
        }
    }
}

void blend_saved_film(Accumulation *light, const SavedFilm *saved) {
    Film *film = &light->film;
    parallel_for(light->schedule.host.threads, film->view.height, blend_row, &(Blending){film, saved});
    film->tally.rays += saved->tally.rays;
    film->tally.invalid_samples += saved->tally.invalid_samples;
    film->tally.busy_seconds += saved->tally.busy_seconds;
    film->tally.ray_seconds += saved->tally.ray_seconds;
    light->seconds += saved->seconds;
}

/* ---- The work under way ---- */

static void record_round(Records *records, Schedule *schedule, const Film *film) {
    Round *round = &schedule->round;
    record(records, "round.samples", round->samples);
    record(records, "round.pixel_counts", round->pixel_counts);
    record(records, "round.next_pass", schedule->next_pass);
    record(records, "round.start", schedule->round_start);
    record(records, "noise", schedule->noise);
    records_require(records, round->samples <= LONGEST_PASS && (round->samples || !round->pixel_counts[0]),
                    "round.samples");
    for (int i = 0; i <= MOST_PASSES; i++) {
        size_t most = i == MOST_PASSES ? 0 : i ? round->pixel_counts[i - 1] : film_pixel_count(film);
        records_require(records, round->pixel_counts[i] <= most, "round.pixel_counts");
    }
    records_require(records, schedule->next_pass <= MOST_PASSES, "round.next_pass");

    /* The list of pixels follows from these. */
    uint32_t is_uneven = schedule->is_uneven;
    record(records, "is_uneven", is_uneven);
    schedule->is_uneven = is_uneven;
    if (!is_uneven) return;
    Tiles *tiles = &schedule->tiles;
    record_bytes(records, "round.tile_passes", tiles->passes, 2 * tile_count(tiles));
    for (size_t i = 0; i < 2 * tile_count(tiles); i++)
        records_require(records, tiles->passes[i] <= MOST_PASSES, "round.tile_passes");
    if (is_reading(records) && !records->flaw) list_pixels(tiles, round->samples, schedule->learning.pixels);
}

static void record_work(Records *records, Accumulation *light) {
    Schedule *schedule = &light->schedule;
    Film *film = &light->film;
    Pass *pass = &film->pass;
    uint32_t has_begun = schedule->has_begun_range;
    record(records, "range.has_begun", has_begun);
    schedule->has_begun_range = has_begun;
    record(records, "range.first", schedule->range_first);
    record(records, "range.skipped", schedule->plan.skipped);
    record_round(records, schedule, film);
    record(records, "samples", film->samples);
    record(records, "pass.samples", pass->samples);
    record(records, "pass.pixel_count", pass->pixel_count);
    record(records, "pass.done", pass->done);
    records_require(records, pass->samples <= LONGEST_PASS, "pass.samples");
    records_require(records, pass->pixel_count <= film_pixel_count(film), "pass.pixel_count");
    records_require(records, !pass->samples || pass->done < pass->pixel_count, "pass.done");
    if (is_reading(records))
        records_require(records, film->samples >= 0 && fabs(film_mean_samples(film) - film_counts(film).mean) < 0.01,
                        "samples");
}

/* ---- Writing ---- */

photic_status accumulation_fetch(Accumulation *light, photic_error *error) {
    Film *film = &light->film;
    const KernelPlan *plan = &light->schedule.plan;
    for (uint32_t losses = film->losses - 1; losses != film->losses;) {
        losses = film->losses;
        TRY(film_read(film, error));
        TRY(film_fetch(film, LEARNING_landmarks, plan->landmark_stride ? SIZE_MAX : 0, error));
        TRY(film_fetch(film, LEARNING_lessons, plan->is_training ? SIZE_MAX : 0, error));
        TRY(film_fetch(film, LEARNING_bin_lessons, SIZE_MAX, error));
    }
    photons_follow_losses(&light->photons, film);
    return PHOTIC_OK;
}

photic_status checkpoint_write(Render *render, Records *records, photic_error *error) {
    TRY(render_follow_commit(render, error));
    Accumulation *light = &render->light;
    TRY(accumulation_fetch(light, error));
    TRY(record_subject(render, records, error));
    record_work(records, light);
    record_learning(records, light);
    return write_film(light, records, error);
}

/* ---- Reading ---- */

/* The last of the saved ones ends in the range that is being sampled. */
static photic_status restore_ranges(Schedule *schedule, const SavedFilm *saved, photic_error *error) {
    for (size_t i = 0; i < saved->range_count && saved->ranges[i].first < schedule->range_first; i++) {
        Range range = saved->ranges[i];
        range.count = (uint32_t)lesser(range.count, schedule->range_first - range.first);
        TRY(ranges_add(schedule->host.memory, &schedule->ranges, range, error));
    }
    return PHOTIC_OK;
}

static photic_status start_afresh(Render *render, photic_error *error) {
    Goal goal = render->light.schedule.goal;
    uint64_t fingerprint = render->light.film.fingerprint;
    render_clear(render);
    TRY(render_follow_commit(render, error));
    render->light.schedule.goal = goal;
    render->light.film.fingerprint = fingerprint;
    return PHOTIC_OK;
}

static photic_status restore_samples(Render *render, Records *records, photic_error *error) {
    Accumulation *light = &render->light;
    SavedFilm saved;
    TRY(start_afresh(render, error));
    TRY(checkpoint_view_film(&light->film, records, &saved, error));
    film_leave_device(&light->film);
    light->seconds = 0;
    light->film.view.sampler.block_bits = saved.block_bits;
    blend_saved_film(light, &saved);
    record_work(records, light);
    TRY(check_flawless(records, error));
    light->film.pass.plan = light->schedule.plan;
    return restore_ranges(&light->schedule, &saved, error);
}

static photic_status restore(Render *render, Records *records, photic_error *error) {
    TRY(restore_samples(render, records, error));
    record_learning(records, &render->light);
    if (records->flaw) {
        notify(&render->light.schedule.host.notices,
               "a checkpoint's samples are kept, but this release cannot use what it has learned (\"%s\")",
               records->flaw);
        records->flaw = NULL;
        TRY(restore_samples(render, records, error));
    }
    film_mark_read(&render->light.film);
    return PHOTIC_OK;
}

photic_status checkpoint_restore(Render *render, Records *records, photic_error *error) {
    photic_status status = restore(render, records, error);
    if (status != PHOTIC_OK) render_clear(render);
    return status;
}

/* `first` is where the render was to begin. */
static photic_status go_on(Accumulation *light, uint32_t first, photic_error *error) {
    Schedule *schedule = &light->schedule;
    const Goal *goal = &schedule->goal;
    uint32_t saved_first = schedule_first_sample(schedule);
    uint64_t most = schedule_most_samples(schedule, &light->film);
    if (saved_first != first)
        return fail(error, PHOTIC_INVALID, "its range of samples starts at %u, and this render's at %u", saved_first,
                    first);
    if (most > goal->samples && goal->seconds == 0 && goal->noise == 0)
        return fail(error, PHOTIC_INVALID, "it has reached %llu samples a pixel, more than the %u that are asked for",
                    (unsigned long long)most, goal->samples);
    /* What was planned for a higher goal would pass this one. */
    if (most + light->photons.rest.samples > goal->samples && !schedule->is_uneven) light->photons.rest = (Pass){0};
    TRY(film_enter_device(&light->film, error));
    return photons_remake_map(&light->photons, schedule, &light->film, error);
}

photic_status checkpoint_resume(Render *render, Records *records, photic_error *error) {
    TRY(checkpoint_check_alike(render, records, error));
    uint32_t first = schedule_first_sample(&render->light.schedule);
    TRY(checkpoint_restore(render, records, error));
    photic_status status = go_on(&render->light, first, error);
    if (status != PHOTIC_OK) render_clear(render);
    return status;
}
