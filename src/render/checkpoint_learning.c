#include "render/checkpoint_learning.h"

#include <float.h>

/* Rises whenever one of these records, or a struct in them, changes its layout or its meaning. */
enum { LEARNING_VERSION = 1 };

/* Of an array that holds nothing but floats. */
static void record_floats(Records *records, const char *name, void *data, size_t size, float least, float most) {
    record_bytes(records, name, data, size);
    const float *values = data;
    for (size_t i = 0; is_reading(records) && i < size / sizeof *values; i++)
        if (!records_require(records, values[i] >= least && values[i] <= most, name)) return;
}

static void record_positive(Records *records, const char *name, void *data, size_t size) {
    record_floats(records, name, data, size, 0, FLT_MAX);
}

static void record_number(Records *records, const char *name, double *value, double least, double most) {
    record(records, name, *value);
    records_require(records, *value >= least && *value <= most, name);
}

static void record_plan(Records *records, Schedule *schedule, const KernelView *view) {
    KernelPlan *plan = &schedule->plan;
    record(records, "plan.landmark_stride", plan->landmark_stride);
    record(records, "plan.is_training", plan->is_training);
    record_positive(records, "plan.darkness", &plan->darkness, sizeof(float));
    record_positive(records, "plan.stake_unit", &plan->stake_unit, sizeof(float));
    record_positive(records, "plan.roulette_gain", &plan->roulette_gain, sizeof(float));
    records_require(records, !plan->landmark_stride || (view->learns && plan->landmark_stride == landmark_stride(view)),
                    "plan.landmark_stride");
    KernelLearning *learning = &schedule->learning;
    record_bytes(records, "surveys", learning->surveys, memory_size(learning->surveys));
    record_positive(records, "sensitivities", learning->sensitivities, memory_size(learning->sensitivities));
    record(records, "waits_to_learn", schedule->waits_to_learn);
    records_require(records, view->learns || !schedule->waits_to_learn, "waits_to_learn");
    if (plan->landmark_stride || schedule->waits_to_learn)
        record_floats(records, "landmarks", learning->landmarks, memory_size(learning->landmarks), -FLT_MAX, FLT_MAX);
}

static void record_regions(Records *records, Schedule *schedule, const KernelView *view) {
    Regions *regions = &schedule->regions;
    KernelLearning *learning = &schedule->learning;
    uint64_t count = regions->count;
    record(records, "regions.count", count);
    bool fits = view->learns && count <= memory_size(regions->normals) / sizeof(Quad);
    if (!records_require(records, count ? fits : !schedule->plan.is_training, "regions.count") || !count) return;
    regions->count = count;
    record_bytes(records, "regions.divisions", regions->divisions, (2 * count - 1) * sizeof(Division));
    record_floats(records, "regions.normals", regions->normals, count * sizeof(Quad), -2, 2);
    record_positive(records, "regions.advice", learning->regions, count * sizeof(GuideRegion));
    record_floats(records, "regions.guides", learning->guides, count * GUIDE_QUADS * sizeof(Quad), 0, 1.01f);
    if (schedule->plan.is_training)
        record_bytes(records, "regions.lessons", learning->lessons, count * sizeof(Lessons));
    if (!is_reading(records) || records->flaw) return;
    schedule->plan.has_regions = true;
    records_require(records, regions_restore(regions, learning), "regions.divisions");
}

static void record_bins(Records *records, Photons *photons, KernelLearning *learning) {
    double *shares = learning->bin_shares;
    record_bytes(records, "photons.worths", photons->worths, PHOTON_BINS * sizeof(double));
    record_bytes(records, "photons.bin_shares", shares, PHOTON_BINS * sizeof(double));
    for (int bin = 0; bin < PHOTON_BINS; bin++)
        records_require(records, shares[bin] > (bin ? shares[bin - 1] : 0) && shares[bin] <= 1, "photons.bin_shares");
    records_require(records, shares[PHOTON_BINS - 1] == 1, "photons.bin_shares");
    record_bytes(records, "photons.bin_lessons", learning->bin_lessons, PHOTON_BINS * sizeof(BinLesson));
}

/* Its cells are left out: the same photons can be sent again. */
static void record_map(Records *records, Photons *photons, Film *film) {
    Pass *emission = &photons->emission;
    PhotonPlan *plan = &emission->plan.photons;
    record(records, "map.photons", emission->pixel_count);
    record(records, "map.done", emission->done);
    record(records, "map.earlier_paths", emission->earlier_paths);
    record(records, "map.identity", plan->identity);
    record(records, "map.cell_count", plan->cell_count);
    record_number(records, "map.age", &photons->age, 0, 1e12);
    record_number(records, "map.samples_left", &photons->samples_left, -1e18, 1e18);
    record(records, "map.shared", photons->shared);
    record(records, "map.last_pixel_count", photons->last_pixel_count);
    record_positive(records, "pass.sharing", &film->pass.plan.photons.sharing, sizeof(float));
    records_require(records, photons_map_fits(photons, film), "map.photons");
}

static void record_photons(Records *records, Accumulation *light) {
    Photons *photons = &light->photons;
    record(records, "photons.maps", photons->maps);
    record_number(records, "photons.ratio", &photons->ratio, 1e-3, 1e3);
    record_number(records, "photons.filling", &photons->filling, 1e-3, 1e9);
    record_bins(records, photons, &light->schedule.learning);
    record_map(records, photons, &light->film);
    Pass *rest = &photons->rest;
    record(records, "rest.samples", rest->samples);
    record(records, "rest.pixel_count", rest->pixel_count);
    bool has_pixels = rest->pixel_count && rest->pixel_count <= film_pixel_count(&light->film);
    records_require(records, !rest->samples || (rest->samples <= LONGEST_PASS && has_pixels), "rest.samples");
}

void record_learning(Records *records, Accumulation *light) {
    uint32_t version = LEARNING_VERSION;
    record(records, "learning.version", version);
    if (!records_require(records, version == LEARNING_VERSION, "learning.version")) return;
    record_plan(records, &light->schedule, &light->film.view);
    record_regions(records, &light->schedule, &light->film.view);
    if (is_reading(records)) light->film.pass.plan = light->photons.rest.plan = light->schedule.plan;
    if (light->photons.sources.caster_count) record_photons(records, light);
}
