#include "render/parts.h"

#include <string.h>

#include "render/fingerprint.h"

/* Ends the range that is being sampled, and adds some more. Changes nothing unless it succeeds. */
static photic_status close_range(Accumulation *light, const Range *more, size_t count, photic_error *error) {
    Schedule *schedule = &light->schedule;
    Ranges ranges = {0};
    photic_status status = list_ranges(schedule, &light->film, &ranges, error);
    for (size_t i = 0; i < count && status == PHOTIC_OK; i++)
        status = ranges_add(schedule->host.memory, &ranges, more[i], error);
    memory_free(status == PHOTIC_OK ? schedule->ranges.items : ranges.items);
    TRY(status);
    schedule->ranges = ranges;
    schedule->has_begun_range = false;
    return PHOTIC_OK;
}

/* The pixels with the fewest samples take `first` next. */
static void begin_range(Schedule *schedule, uint32_t first, uint32_t fewest) {
    schedule->range_first = first;
    schedule->plan.skipped = first - fewest;
}

/* For a film whose samples were changed on the host: drops the work that was planned for it. */
static void take_up(Render *render) {
    Accumulation *light = &render->light;
    SampleCounts counts = film_counts(&light->film);
    light->film.samples = counts.mean;
    light->film.pass = (Pass){0};
    photons_drop_map(&light->photons, &light->film);
    schedule_drop_round(&light->schedule, counts.fewest != counts.most);
    render_forget_outputs(render);
    film_mark_read(&light->film);
}

static void aim_at_count(Schedule *schedule, uint32_t samples) {
    schedule->goal = (Goal){samples, 0, 0, schedule->goal.is_plain, schedule->goal.caustics};
    schedule->is_finished = false;
}

photic_status render_even_out(Render *render, photic_error *error) {
    TRY(render_follow_commit(render, error));
    Accumulation *light = &render->light;
    TRY(accumulation_fetch(light, error));
    aim_at_count(&light->schedule, (uint32_t)schedule_most_samples(&light->schedule, &light->film));
    schedule_drop_round(&light->schedule, light->schedule.is_uneven);
    light->photons.rest = (Pass){0};
    return render_converge(render, NULL, NULL, error);
}

photic_status render_add_range(Render *render, Range range, photic_error *error) {
    TRY(render_follow_commit(render, error));
    Accumulation *light = &render->light;
    Schedule *schedule = &light->schedule;
    Film *film = &light->film;
    if (!range.count || range_end(range) > UINT32_MAX)
        return fail(error, PHOTIC_INVALID, "a range needs at least one sample, and none past %u", UINT32_MAX - 1);
    TRY(accumulation_fetch(light, error));
    SampleCounts counts = film_counts(film);
    if (film->pass.samples || light->photons.rest.samples || counts.fewest != counts.most)
        return fail(error, PHOTIC_INVALID, "a range can only follow samples that every pixel has taken");
    if (schedule_end(schedule, film) > range.first)
        return fail(error, PHOTIC_INVALID, "the range from %u does not lie past the samples so far", range.first);
    TRY(close_range(light, NULL, 0, error));
    begin_range(schedule, range.first, counts.most);
    aim_at_count(schedule, counts.most + range.count);
    if (!schedule->is_uneven) return PHOTIC_OK;
    film_leave_device(film);
    take_up(render);
    return PHOTIC_OK;
}

photic_status render_describe_part(Render *render, photic_part *part, photic_error *error) {
    TRY(render_follow_commit(render, error));
    Accumulation *light = &render->light;
    uint64_t scene = 0;
    TRY(render_fingerprint(render, &scene, error));
    TRY(accumulation_fetch(light, error));
    *part = (photic_part){fingerprint_with_options(scene, &render->options), schedule_first_sample(&light->schedule),
                          schedule_end(&light->schedule, &light->film),
                          schedule_most_samples(&light->schedule, &light->film)};
    return PHOTIC_OK;
}

/* ---- From files ---- */

/* Changes nothing unless it succeeds. */
static photic_status add_part(Accumulation *light, Records *records, photic_error *error) {
    const KernelSampler *sampler = &light->film.view.sampler;
    SavedFilm saved;
    TRY(checkpoint_view_film(&light->film, records, &saved, error));
    if (sampler->kind == SAMPLER_ZSOBOL && sampler->block_bits != saved.block_bits)
        return fail(error, PHOTIC_INVALID, "it was rendered with zsobol for another value of the option samples");
    TRY(close_range(light, saved.ranges, saved.range_count, error));
    film_leave_device(&light->film);
    blend_saved_film(light, &saved);
    return PHOTIC_OK;
}

/* The first part brings what it has learned. */
static photic_status take_first_part(Render *render, Records *records, photic_error *error) {
    TRY(checkpoint_restore(render, records, error));
    photic_status status = close_range(&render->light, NULL, 0, error);
    if (status != PHOTIC_OK) render_clear(render);
    return status;
}

photic_status render_merge(Render *render, Records *records, photic_error *error) {
    Accumulation *light = &render->light;
    TRY(checkpoint_check_alike(render, records, error));
    TRY(accumulation_fetch(light, error));
    TRY(film_mean_samples(&light->film) > 0 ? add_part(light, records, error)
                                            : take_first_part(render, records, error));
    begin_range(&light->schedule, (uint32_t)schedule_end(&light->schedule, &light->film),
                film_counts(&light->film).fewest);
    take_up(render);
    return PHOTIC_OK;
}

/* ---- From other processes ---- */

/* Each mean is weighted before the sum, which could otherwise overflow. */
static void sum_films(Film *film, const photic_team *team, uint32_t *totals) {
    size_t pixels = film_pixel_count(film);
    memcpy(totals, film->host.counts, pixels * sizeof *totals);
    team->sum(team->user, totals, pixels, PHOTIC_SUM_UINT32);
    for (size_t plane = 0; plane < film_plane_count(&film->view); plane++) {
        Quad *means = film->host.planes + plane * pixels;
        for (size_t i = 0; i < pixels; i++) {
            float share = totals[i] ? (float)film->host.counts[i] / (float)totals[i] : 0;
            means[i] = (Quad){share * means[i].x, share * means[i].y, share * means[i].z, share * means[i].w};
        }
        team->sum(team->user, means, 4 * pixels, PHOTIC_SUM_FLOAT);
    }
    memcpy(film->host.counts, totals, pixels * sizeof *totals);
    const Tally *own = &film->tally;
    double sums[] = {(double)own->rays, (double)own->invalid_samples, own->busy_seconds, own->ray_seconds};
    team->sum(team->user, sums, sizeof sums / sizeof *sums, PHOTIC_SUM_DOUBLE);
    film->tally = (Tally){(uint64_t)sums[0], (uint64_t)sums[1], sums[2], sums[3]};
}

static void empty_film(Accumulation *light) {
    KernelFilm host = light->film.host;
    memset(host.planes, 0, memory_size(host.planes));
    memset(host.counts, 0, memory_size(host.counts));
    light->film.tally = (Tally){0};
    light->schedule.noise = 0;
}

photic_status render_combine(Render *render, const photic_team *team, uint32_t first, photic_error *error) {
    TRY(render_follow_commit(render, error));
    Accumulation *light = &render->light;
    Schedule *schedule = &light->schedule;
    Film *film = &light->film;
    TRY(accumulation_fetch(light, error));
    uint32_t *totals = allocate_plane(schedule->host.memory, uint32_t, film_pixel_count(film));
    if (!totals) return out_of_memory(error);
    film_leave_device(film);
    sum_films(film, team, totals);
    memory_free(totals);
    if (!team->is_leader) empty_film(light);
    schedule->ranges.count = 0;
    schedule->has_begun_range = team->is_leader;
    begin_range(schedule, first, 0);
    take_up(render);
    return PHOTIC_OK;
}
