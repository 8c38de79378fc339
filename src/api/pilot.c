#include "api/pilot.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/text.h"
#include "render/view.h"

enum {
    PILOT_PIXELS = 1 << 15,
    TINY_PIXELS = 1 << 10,
    LEAST_SIDE = 32,            /* a thinner picture takes another denoiser */
    SATURATED_PIXELS = 1 << 20, /* from a quarter of this on, guides and photons take no more memory */
    PATIENCE = 4                /* times its seconds, that a pilot may wait for a noise level */
};

typedef struct Pilot {
    photic_scene *scene;
    const photic_settings *settings;
    photic_display *display;
    char folder[PATH_MAX], path[PATH_MAX + 16];
    double seconds;
    /* What the job's render holds besides its planes, and the parts of it that are filled only as far as needed. */
    double fixed_bytes, cell_bytes, region_bytes;

    photic_render *render;
    photic_render_stats warmed_up; /* when half of the time had gone */
} Pilot;

static double pixels_of(const photic_render_options *options) {
    return (double)options->size[0] * (double)options->size[1];
}

static photic_render_options shrunk(photic_render_options options, double factor) {
    for (int axis = 0; axis < 2; axis++) {
        double side = (double)options.size[axis];
        options.size[axis] = llround(lesser(side, greater(ceil(side * factor), LEAST_SIDE)));
    }
    return options;
}

static double region_bytes(const Schedule *schedule) {
    return (double)(memory_size(schedule->regions.evidence) + memory_size(schedule->learning.lessons) +
                    memory_size(schedule->learning.guides));
}

/* Halving a picture leaves its landmarks as they are. */
static photic_status measure_fixed_memory(Pilot *pilot, photic_error *error) {
    photic_render_options options = pilot->settings->render;
    while (pixels_of(&options) > SATURATED_PIXELS) options = shrunk(options, 0.5);
    Memory *memory = &pilot->scene->engine->memory;
    photic_render *render = NULL;
    Rehearsal rehearsal = {.scale = 1};
    memory_rehearse(memory, &rehearsal);
    photic_status status = photic_render_create(pilot->scene, &options, &render, error);
    pilot->fixed_bytes = rehearsal.fixed;
    if (render) {
        pilot->cell_bytes = (double)memory_size(render->render.light.schedule.learning.photon_cells);
        pilot->region_bytes = region_bytes(&render->render.light.schedule);
    }
    photic_render_destroy(render);
    memory_rehearse(memory, NULL);
    return status;
}

static bool goes_on(void *user, const photic_render_stats *stats) {
    Pilot *pilot = user;
    const Schedule *schedule = &pilot->render->render.light.schedule;
    bool awaits_noise = schedule->goal.noise > 0 && schedule->noise == 0;
    if (!pilot->warmed_up.samples && stats->samples >= 1 && stats->sampling_seconds >= pilot->seconds / 2)
        pilot->warmed_up = *stats;
    return stats->samples < 1 || stats->sampling_seconds < pilot->seconds * (awaits_noise ? PATIENCE : 1);
}

/* The first passes are short and learn, so the rest goes at the pace of the later ones. */
static void extrapolate(const Pilot *pilot, double scale, Forecast *forecast) {
    const photic_render_options *options = &pilot->settings->render;
    photic_render_stats end = photic_render_get_stats(pilot->render), start = pilot->warmed_up;
    if (end.samples < 1.2 * start.samples) start = (photic_render_stats){.samples = 0};
    double samples = end.samples - start.samples, pace = (end.sampling_seconds - start.sampling_seconds) / samples;
    double wanted = pilot->seconds > 0 ? end.samples / end.progress : goal_of(options).samples;
    double seconds = scale * (end.sampling_seconds + (wanted - end.samples) * pace);
    if (pilot->seconds > 0 && options->time > 0 && seconds > options->time) {
        wanted = greater(1, wanted * options->time / seconds);
        seconds = options->time;
    }
    forecast->device = end.device;
    forecast->samples = wanted;
    forecast->sampling_seconds = seconds;
    forecast->rays = scale * wanted * (double)(end.rays - start.rays) / samples;
}

static double untouched_bytes(const Pilot *pilot, double samples) {
    const Accumulation *light = &pilot->render->render.light;
    const Regions *regions = &light->schedule.regions;
    double cells = photons_expected_cells(&light->photons, pixels_of(&pilot->settings->render), samples);
    double region_share = (double)(regions->count * sizeof *regions->normals) / (double)memory_size(regions->normals);
    return greater(0, pilot->cell_bytes - cells * sizeof(PhotonCell)) + (1 - region_share) * pilot->region_bytes;
}

static photic_status sample(Pilot *pilot, double scale, Forecast *forecast, photic_error *error) {
    pilot->warmed_up = (photic_render_stats){.samples = 0};
    photic_status status = photic_render_converge(pilot->render, goes_on, pilot, error);
    if (status != PHOTIC_OK && status != PHOTIC_CANCELLED) return status;
    extrapolate(pilot, scale, forecast);
    forecast->untouched = untouched_bytes(pilot, forecast->samples);
    Film *film = &pilot->render->render.light.film;
    /* The denoiser picks its network by the rays, and the largest that the job may come to must fit. */
    double most_rays = 1.25 * forecast->rays / forecast->samples * goal_of(&pilot->settings->render).samples;
    film->tally.rays = (uint64_t)lesser(most_rays / scale, 1e18);
    if (forecast->device == PHOTIC_DEVICE_CPU) return PHOTIC_OK;
    /* A longer render on a GPU reads its film back through a copy. */
    memory_free(allocate_plane(&pilot->scene->engine->memory, char,
                               memory_size(film->host.planes) + memory_size(film->host.counts)));
    return PHOTIC_OK;
}

static photic_status rehearse(Pilot *pilot, const photic_render_options *options, Rehearsal *rehearsal,
                              Forecast *forecast, photic_error *error) {
    TRY(photic_render_create(pilot->scene, options, &pilot->render, error));
    rehearsal->fixed = pilot->fixed_bytes;
    forecast->sampling_bytes = rehearsal->fixed + rehearsal->planes;
    TRY(sample(pilot, rehearsal->scale, forecast, error));
    double start = seconds_now();
    TRY(photic_display_save(pilot->display, pilot->render, pilot->path, error));
    forecast->finishing_seconds = seconds_now() - start;
    forecast->peaks = rehearsal->peaks;
    return PHOTIC_OK;
}

/* Leaves the time of finishing as it was measured. */
static photic_status fly(Pilot *pilot, double pixels, double *scale, Forecast *forecast, photic_error *error) {
    const photic_render_options *whole = &pilot->settings->render;
    photic_render_options options = shrunk(*whole, sqrt(pixels / pixels_of(whole)));
    Rehearsal rehearsal = {.scale = *scale = pixels_of(whole) / pixels_of(&options)};
    options.time /= rehearsal.scale;
    options.timeout = options.ray_budget = 0;
    if (pilot->seconds == 0) options.samples = 1;
    Memory *memory = &pilot->scene->engine->memory;
    memory_rehearse(memory, &rehearsal);
    photic_status status = rehearse(pilot, &options, &rehearsal, forecast, error);
    photic_render_destroy(pilot->render);
    pilot->render = NULL;
    memory_rehearse(memory, NULL);
    return status;
}

/* A tiny picture shows what finishing costs at any size. */
static photic_status fly_all(Pilot *pilot, double seconds, Forecast *forecast, photic_error *error) {
    double scale = 1;
    Forecast tiny = {.samples = 0};
    TRY(measure_fixed_memory(pilot, error));
    for (int turn = 0; turn < 2 && seconds > 0; turn++) /* the first loads the denoiser */
        TRY(fly(pilot, TINY_PIXELS, &scale, &tiny, error));
    pilot->seconds = seconds;
    TRY(fly(pilot, PILOT_PIXELS, &scale, forecast, error));
    double measured = forecast->finishing_seconds;
    forecast->finishing_seconds += (scale - 1) * greater(measured - tiny.finishing_seconds, measured / 4);
    return PHOTIC_OK;
}

static void remove_folder(const char *path) {
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) closedir(folder);
    rmdir(path);
}

photic_status fly_pilot(photic_scene *scene, const photic_settings *settings, const char *extension, double seconds,
                        Forecast *forecast, photic_error *error) {
    Pilot pilot = {.scene = scene, .settings = settings};
    text_format(pilot.folder, sizeof pilot.folder, "%s/photic-XXXXXX", scratch_folder());
    if (!mkdtemp(pilot.folder))
        return fail(error, PHOTIC_FAILED, "%s cannot hold scratch files: %s; set TMPDIR to a folder that can",
                    scratch_folder(), strerror_r(errno, (char[128]){0}, 128));
    text_format(pilot.path, sizeof pilot.path, "%s/pilot%s", pilot.folder, extension);
    photic_status status = photic_display_create(scene->engine, &settings->display, &pilot.display, error);
    if (status == PHOTIC_OK) status = fly_all(&pilot, seconds, forecast, error);
    photic_display_destroy(pilot.display);
    remove_folder(pilot.folder);
    return status;
}
