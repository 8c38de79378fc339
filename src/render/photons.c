#include "render/photons.h"

#define LANES 1
#include "kernel/sampler.h"
#include "kernel/warp.h"

enum {
    LEAST_CELLS = 1 << 18,
    MOST_CELLS = 1 << 21, /* 96 MiB */
    LEAST_PHOTONS = 1 << 12,
    USUAL_PHOTONS = 1 << 16, /* a small picture's passes are not cut below this */
    MOST_SHARING = 16,       /* samples of a pixel for one map, so that its grid does not show */
    LEAST_RESOLUTION = 200   /* a smaller picture has the cells of this one */
};

#define FIRST_RATIO 0.25
#define FIRST_FILLING 2
#define LEAST_RATIO (1.0 / 64)
#define MOST_RATIO 2.0
#define USUAL_LOAD 0.4 /* of the table */
#define MOST_LOAD 0.7
#define EVEN_SHARE 0.15 /* of the photons, whatever has been learned */

photic_status photons_create(const FlatScene *flat, const KernelView *view, photic_caustics mode,
                             KernelLearning *learning, Photons *photons, photic_error *error) {
    Memory *memory = flat->host.memory;
    *photons = (Photons){.ratio = FIRST_RATIO, .filling = FIRST_FILLING};
    if (mode == PHOTIC_CAUSTICS_OFF || !view->learns || view->roughening > 0) return PHOTIC_OK;
    if (!find_casters(flat, &view->camera, mode == PHOTIC_CAUSTICS_ON, learning, &photons->sources))
        return out_of_memory(error);
    if (!photons->sources.caster_count) return PHOTIC_OK;
    double cells = greater(LEAST_CELLS, lesser(MOST_CELLS, 8.0 * view->width * view->height));
    learning->photon_cells = allocate(memory, PhotonCell, (size_t)cells);
    learning->bin_shares = allocate(memory, double, PHOTON_BINS);
    learning->bin_lessons = allocate(memory, BinLesson, PHOTON_BINS);
    photons->worths = allocate(memory, double, 2 * PHOTON_BINS);
    if (!learning->photon_cells || !learning->bin_shares || !learning->bin_lessons || !photons->worths)
        return out_of_memory(error);
    for (int bin = 0; bin < PHOTON_BINS; bin++) learning->bin_shares[bin] = (bin + 1.0) / PHOTON_BINS;
    return PHOTIC_OK;
}

void photons_free(Photons *photons) {
    memory_free(photons->worths);
    *photons = (Photons){0};
}

double photons_expected_cells(const Photons *photons, double pixels, double samples) {
    double sharing =
        lesser(MOST_SHARING, greater(samples / 2, lesser(samples, 4))); /* early maps have twice the room */
    return pixels * greater(FIRST_RATIO * FIRST_FILLING, sharing * photons->ratio * photons->filling) / USUAL_LOAD;
}

/* A bin's variance falls as 1 over its photons, so the least sum comes from shares that go with the root of its worth.
 * Lessons are sparse, so each bin takes on some of its neighbours' at several scales. */
static void share_out_bins(const Photons *photons, double *shares) {
    double *sums = photons->worths + PHOTON_BINS, total = 0;
    for (int bin = 0; bin < PHOTON_BINS; bin++) sums[bin] = total += photons->worths[bin];
    if (!(total > 0)) return;
    total = 0;
    for (int bin = 0; bin < PHOTON_BINS; bin++) {
        double worth = 0, weight = 1;
        for (int reach = 2; reach <= 128; reach *= 8) {
            double last = sums[bin + reach < PHOTON_BINS ? bin + reach : PHOTON_BINS - 1];
            worth += weight * (last - (bin > reach ? sums[bin - reach - 1] : 0)) / (2 * reach + 1);
            weight *= 0.25;
        }
        shares[bin] = total += sqrt(worth);
    }
    for (int bin = 0; bin < PHOTON_BINS; bin++)
        shares[bin] = (1 - EVEN_SHARE) * shares[bin] / total + EVEN_SHARE * (bin + 1) / PHOTON_BINS;
    shares[PHOTON_BINS - 1] = 1;
}

/* From the map that has just been used up. The ratio balances the photons' noise against that of the paths. */
static photic_status learn_from_map(Photons *photons, Schedule *schedule, Film *film, photic_error *error) {
    KernelLearning *learning = &schedule->learning;
    TRY(film_fetch(film, LEARNING_bin_lessons, SIZE_MAX, error));
    if (film->losses != photons->losses) return PHOTIC_OK;
    double count = photons->emission.pixel_count, variance = 0, pace = greater(1.0 / photons->maps, 1.0 / 16);
    for (int bin = 0; bin < PHOTON_BINS; bin++) {
        double lesson = (double)(int64_t)learning->bin_lessons[bin].variance / BIN_LESSON_UNIT;
        double share = learning->bin_shares[bin] - (bin ? learning->bin_shares[bin - 1] : 0);
        photons->worths[bin] += pace * (lesson * count * share - photons->worths[bin]);
        variance += lesson;
    }
    double pixels = (double)film_pixel_count(film), of_photons = variance / pixels * count / pixels;
    double of_paths = film->samples >= 2 ? greater(typical_variance(&schedule->tiles), 0.01) : 0.25;
    /* A faint caustic's variance lies in a few outliers, which more photons do little for, so it gets less than the
     * root. */
    double balance = 4 * of_photons / of_paths;
    photons->ratio = greater(LEAST_RATIO, lesser(MOST_RATIO, lesser(balance, sqrt(balance))));
    if (photons->maps > 8 && photons->maps % 4) return PHOTIC_OK;
    share_out_bins(photons, learning->bin_shares);
    return film_send(film, LEARNING_bin_shares, SIZE_MAX, error);
}

/* Cells start at two pixels and shrink with the sixth root of the samples, which balances blur against noise (Knaus and
 * Zwicker 2011). Far from a narrow view they grow. */
static void size_cells(const KernelView *view, double samples, float sides[3]) {
    double resolution = greater(view->width, view->height), shrinking = 2 * pow(1 + samples, -1.0 / 6);
    double pixel = fabsf(view->camera.plane_scale[1]) * lesser(1, resolution / LEAST_RESOLUTION);
    bool is_parallel = view->camera.projection == PROJECTION_ORTHOGRAPHIC;
    sides[0] = is_parallel ? (float)(shrinking * pixel) : 1e-12f;
    sides[1] = is_parallel ? 0 : (float)(shrinking * lesser(pixel, 2.0 / LEAST_RESOLUTION));
    sides[2] = (float)(shrinking * 2 / greater(resolution, LEAST_RESOLUTION));
}

static void draw_grid(PhotonPlan *plan, uint32_t stream) {
    float u[3];
    for (int i = 0; i < 3; i++) u[i] = next_noise(&stream);
    for (int i = 0; i < 4; i++) plan->grid_shift[i] = next_noise(&stream);
    Frame frame = frame_along(from_polar(2 * u[0] - 1, u[1]), from_polar(0, u[2]));
    const vec3 axes[3] = {frame.x, frame.y, frame.z};
    for (int i = 0; i < 3; i++) vector_store(plan->grid_axes[i], (Vector){axes[i].x, axes[i].y, axes[i].z});
}

/* A shadow ray to the lens must see what the camera's first ray does. */
static bool can_trace_to_camera(const KernelView *view) {
    return !view->blends_opacity && view->camera.solids[0] == NONE &&
           !(view->camera.projection == PROJECTION_EQUIRECTANGULAR && view->camera.lens_radius > 0);
}

static double cell_capacity(const Film *film) {
    return (double)memory_size(film->learning->photon_cells) / sizeof(PhotonCell);
}

static double most_photons(const Film *film) { return greater(USUAL_PHOTONS, 8.0 * (double)film_pixel_count(film)); }

/* Works out the rest of the plan from its counts, identity and age, and empties the table. */
static photic_status lay_out_map(Photons *photons, Film *film, photic_error *error) {
    PhotonPlan *plan = &photons->emission.plan.photons;
    photons->emission.samples = 1;
    plan->count = photons->emission.pixel_count;
    plan->is_emitting = true;
    plan->caster_count = photons->sources.caster_count;
    plan->traces_to_camera = can_trace_to_camera(&film->view);
    plan->least_radiance = photons->sources.least_radiance;
    plan->typical_radiance = photons->sources.typical_radiance;
    size_cells(&film->view, photons->age, plan->cell_sides);
    draw_grid(plan, hash_with(plan->identity, film->view.sampler.seed));
    TRY(film_clear(film, LEARNING_photon_cells, plan->cell_count * sizeof(PhotonCell), error));
    return film_clear(film, LEARNING_bin_lessons, PHOTON_BINS * sizeof(BinLesson), error);
}

static photic_status begin_map(Photons *photons, const Schedule *schedule, Film *film, photic_error *error) {
    double pixels = (double)film_pixel_count(film), capacity = cell_capacity(film);
    double most = lesser(USUAL_LOAD * capacity / photons->filling, most_photons(film));
    uint32_t sharing = 1;
    while (2 * sharing <= lesser(film->pass.samples, greater(MOST_SHARING, LEAST_PHOTONS * 4 / pixels)) &&
           2 * sharing * pixels * photons->ratio <= most)
        sharing *= 2;
    double count = lesser(most, greater(LEAST_PHOTONS, sharing * pixels * photons->ratio));
    uint32_t identity = hash_with(hash(film->view.sequence_offset + schedule->range_first), ++photons->maps);
    PhotonPlan plan = {.identity = identity | 1u << 31,
                       .cell_count = (uint32_t)lesser(capacity, count * photons->filling / USUAL_LOAD + 4096)};
    photons->emission =
        (Pass){.pixel_count = (uint32_t)ceil(count), .plan.photons = plan, .earlier_paths = film_paths(film)};
    photons->age = film->samples + schedule->plan.skipped;
    photons->samples_left = sharing * pixels;
    photons->shared = 0;
    return lay_out_map(photons, film, error);
}

static double used_cells(const Film *film) {
    double cells = 0;
    for (int bin = 0; bin < PHOTON_BINS; bin++) cells += (double)(int64_t)film->learning->bin_lessons[bin].cells;
    return cells;
}

/* A table that is too full may have turned photons away, and which ones depends on the threads, so it is dropped. */
static photic_status check_map(Photons *photons, Film *film, photic_error *error) {
    TRY(film_fetch(film, LEARNING_bin_lessons, SIZE_MAX, error));
    const PhotonPlan *plan = &photons->emission.plan.photons;
    double cells = used_cells(film);
    if (cells > MOST_LOAD * plan->cell_count) {
        photons->filling *= 3;
        photons->emission = (Pass){0};
    } else {
        /* The next map aims better, and may light more cells. */
        photons->filling = greater(0.05, cells / plan->count * (photons->maps < 3 ? 2 : 1));
    }
    return PHOTIC_OK;
}

static void lend_map(const Photons *photons, Pass *pass, float sharing) {
    pass->plan.photons = photons->emission.plan.photons;
    pass->plan.photons.is_emitting = false;
    pass->plan.photons.sharing = sharing;
}

/* Gives the map to the film's pass, and sets aside the samples that it is not meant for. */
static void equip_pass(Photons *photons, Film *film) {
    Pass *pass = &film->pass;
    double allowed = greater(1, photons->samples_left / (double)film_pixel_count(film));
    if (photons->shared) allowed = lesser(pass->samples, greater(1, photons->samples_left / pass->pixel_count));
    if (!pass->done && pass->samples > allowed) {
        photons->rest = *pass;
        photons->rest.plan.photons = (PhotonPlan){0};
        pass->samples = (uint32_t)allowed;
        photons->rest.samples -= pass->samples;
    }
    lend_map(photons, pass, (float)(2 * photons->shared + pass->samples));
    photons->shared += pass->samples;
    photons->samples_left -= (double)pass->samples * pass->pixel_count;
    photons->last_pixel_count = pass->pixel_count;
}

void photons_drop_map(Photons *photons, Film *film) {
    photons->losses = film->losses;
    photons->emission = photons->rest = (Pass){0};
    film->pass.plan.photons = (PhotonPlan){0};
}

void photons_follow_losses(Photons *photons, Film *film) {
    if (photons->losses != film->losses) photons_drop_map(photons, film);
}

bool photons_map_fits(const Photons *photons, const Film *film) {
    const Pass *emission = &photons->emission;
    uint32_t cells = emission->plan.photons.cell_count;
    return emission->done <= emission->pixel_count && emission->pixel_count <= most_photons(film) &&
           (!emission->pixel_count || (cells && cells <= cell_capacity(film)));
}

/* The photons that were sent before are not counted again. */
static photic_status emit_again(Photons *photons, Film *film, photic_error *error) {
    TRY(lay_out_map(photons, film, error));
    Pass again = photons->emission;
    Tally tally = film->tally;
    again.pixel_count = again.done;
    again.done = 0;
    again.pause_at = INFINITY;
    if (again.pixel_count) TRY(film_emit(film, &again, error));
    film->tally = tally;
    return film_fetch(film, LEARNING_bin_lessons, SIZE_MAX, error);
}

photic_status photons_remake_map(Photons *photons, Schedule *schedule, Film *film, photic_error *error) {
    const Pass *emission = &photons->emission;
    if (!emission->pixel_count) return PHOTIC_OK;
    BinLesson *lessons = schedule->learning.bin_lessons;
    BinLesson *saved = memory_copy(schedule->host.memory, lessons, PHOTON_BINS, sizeof *lessons);
    photic_status status = saved ? emit_again(photons, film, error) : out_of_memory(error);
    for (int bin = 0; saved && bin < PHOTON_BINS; bin++) lessons[bin].variance = saved[bin].variance;
    memory_free(saved);
    TRY(status);
    bool is_sent = emission->done == emission->pixel_count;
    if (is_sent && film->pass.plan.photons.sharing > 0) lend_map(photons, &film->pass, film->pass.plan.photons.sharing);
    /* Another device may fill more cells, and a search of a full table would never end. */
    if (is_sent && used_cells(film) > MOST_LOAD * emission->plan.photons.cell_count) photons_drop_map(photons, film);
    return film_send(film, LEARNING_bin_lessons, SIZE_MAX, error);
}

void photons_resume_pass(Photons *photons, Film *film) {
    photons_follow_losses(photons, film);
    if (film->pass.samples || !photons->rest.samples) return;
    film->pass = photons->rest;
    photons->rest = (Pass){0};
}

/* A pass with more pixels than the last begins a round, whose plan has seen this map's noise and must not favour it. */
static bool is_used_up(const Photons *photons, const Pass *pass) {
    return photons->shared &&
           (photons->samples_left < pass->pixel_count || pass->pixel_count > photons->last_pixel_count);
}

photic_status photons_sample(Photons *photons, Schedule *schedule, Film *film, double pause_at,
                             const atomic_bool *cancel, photic_error *error) {
    photons_follow_losses(photons, film);
    Pass *emission = &photons->emission;
    if (!photons->sources.caster_count || !film->pass.samples || film->pass.plan.photons.count)
        return film_sample(film, pause_at, cancel, error);
    if (emission->pixel_count && is_used_up(photons, &film->pass)) {
        TRY(learn_from_map(photons, schedule, film, error));
        *emission = (Pass){0};
    }
    if (film->losses == photons->losses && !emission->pixel_count) TRY(begin_map(photons, schedule, film, error));
    if (film->losses == photons->losses && emission->done < emission->pixel_count) {
        emission->pause_at = pause_at;
        emission->cancel = cancel;
        TRY(film_emit(film, emission, error));
        if (emission->done < emission->pixel_count) return PHOTIC_OK;
        TRY(check_map(photons, film, error));
    }
    if (film->losses != photons->losses || !emission->pixel_count) return PHOTIC_OK;
    equip_pass(photons, film);
    return film_sample(film, pause_at, cancel, error);
}
