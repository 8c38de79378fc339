/* Checking a job against its budgets before it starts. */
#include <string.h>
#include <sys/statvfs.h>

#include "api/outputs.h"
#include "api/pilot.h"
#include "device/cpu/cpu.h"

#define SLACK (2 * MIB) /* for what a pilot's picture is too small to show */
/* By how much an estimate must pass a budget of work for a refusal, since it may itself be off. */
#define SURELY_LATE 3.0
#define SURELY_TOO_MANY_RAYS 2.0

static photic_status check_picture(photic_engine *engine, const photic_settings *settings, const char *path,
                                   photic_error *error) {
    photic_display *display = NULL;
    ImageFormat format;
    uint32_t size[2] = {(uint32_t)settings->render.size[0], (uint32_t)settings->render.size[1]};
    TRY(image_format_of(path ? path : ".png", &format, error));
    TRY(photic_display_create(engine, &settings->display, &display, error));
    photic_status status = path ? photic_display_check(display, path, error) : PHOTIC_OK;
    if (status == PHOTIC_OK && !format.holds_floats) status = photic_display_get_size(display, size, error);
    photic_display_destroy(display);
    return status == PHOTIC_OK && path ? image_check_fits(path, size[0], size[1], error) : status;
}

/* What the job takes in each way that it can run. */
typedef struct Needs {
    double resident, counted, whole; /* with no budget */
    double tight;                    /* with the libraries at their smallest */
    double paged, scratch;           /* and in tiles */
} Needs;

static Needs needs_of(const photic_scene *scene, const photic_render_options *options, const Forecast *forecast) {
    const Memory *memory = &scene->engine->memory;
    const Peaks *peaks = &forecast->peaks;
    photic_engine_stats stats = photic_engine_get_stats(scene->engine);
    double counted = (double)stats.bytes, used = (double)memory_used(memory), past = (double)stats.peak_estimated_bytes;
    TreeBytes late = {0}; /* which a budget with no room for it does without */
    if (scene->commit.on_device->device->kind == PHOTIC_DEVICE_CPU)
        late =
            cpu_late_tree(scene->commit.on_device, forecast->samples * (double)(options->size[0] * options->size[1]));
    double building = forecast->sampling_bytes + late.building,
           whole = used + greater(building, late.kept + peaks->whole);
    return (Needs){.resident = greater(past, whole - forecast->untouched),
                   .counted =
                       greater((double)stats.peak_bytes, counted + greater(building, late.kept + peaks->counted)),
                   .whole = greater(past, whole),
                   .tight = greater(past, used + peaks->tight + SLACK),
                   .paged = greater(past, used + peaks->paged + (double)memory->pager.window + SLACK),
                   .scratch = peaks->planes};
}

static photic_status check_scratch(double bytes, photic_error *error) {
    struct statvfs disk;
    if (statvfs(scratch_folder(), &disk) != 0) return PHOTIC_OK;
    double free_bytes = (double)disk.f_bavail * (double)disk.f_frsize;
    if (bytes <= free_bytes) return PHOTIC_OK;
    return fail(error, PHOTIC_OUT_OF_MEMORY,
                "to fit memory_budget, the job needs %.0f MiB of scratch files, and %s has %.0f MiB free; "
                "set TMPDIR to a folder with more",
                ceil(bytes / MIB), scratch_folder(), floor(free_bytes / MIB));
}

/* Either all planes stay in memory or all are paged, which leaves the most to the denoiser. */
static photic_status fit_memory(Memory *memory, const Needs *needs, photic_estimate *estimate, photic_error *error) {
    double budget = (double)memory->budget;
    if (!memory->budget) return PHOTIC_OK;
    if ((double)estimate->least_bytes > budget)
        return fail(error, PHOTIC_OUT_OF_MEMORY,
                    "the job needs %.0f MiB or more (%.0f MiB at full speed), and memory_budget is %.0f MiB",
                    ceil((double)estimate->least_bytes / MIB), ceil((double)estimate->ample_bytes / MIB), budget / MIB);
    bool is_tiled = needs->tight > budget;
    estimate->scratch_bytes = is_tiled ? (uint64_t)needs->scratch : 0;
    TRY(check_scratch((double)estimate->scratch_bytes, error));
    memory_plan(memory, is_tiled, (is_tiled ? needs->paged : needs->tight) - (double)memory_used(memory));
    return PHOTIC_OK;
}

static photic_status check_work(const Host *host, const char *name, const char *unit, double need, double budget,
                                double sure_factor, photic_error *error) {
    if (budget == 0 || need <= budget) return PHOTIC_OK;
    if (need > sure_factor * budget)
        return fail(error, PHOTIC_OVER_BUDGET, "sampling needs about %.3g %s, and %s is %g", need, unit, name, budget);
    notify(&host->notices, "sampling may need %.3g %s, and %s is %g", need, unit, name, budget);
    return PHOTIC_OK;
}

static photic_status preflight(photic_scene *scene, const photic_settings *settings, const char *path,
                               double pilot_seconds, photic_estimate *estimate, photic_error *error) {
    photic_engine *engine = scene->engine;
    const photic_render_options *options = &settings->render;
    TRY(options_check(PHOTIC_GROUP_RENDER, options, error));
    TRY(check_outputs(options, error));
    TRY(check_picture(engine, settings, path, error));
    TRY(photic_scene_commit(scene, NULL, error));
    Forecast forecast;
    TRY(fly_pilot(scene, settings, path ? strrchr(path, '.') : ".png", pilot_seconds, &forecast, error));
    Needs needs = needs_of(scene, options, &forecast);
    *estimate = (photic_estimate){.device = forecast.device,
                                  .resident_bytes = (uint64_t)needs.resident,
                                  .counted_bytes = (uint64_t)needs.counted,
                                  .ample_bytes = (uint64_t)(needs.whole + 2 * SLACK),
                                  .least_bytes = (uint64_t)ceil(lesser(needs.tight, needs.paged))};
    if (pilot_seconds > 0) {
        estimate->samples = forecast.samples;
        estimate->rays = forecast.rays;
        estimate->sampling_seconds = forecast.sampling_seconds;
        estimate->finishing_seconds = forecast.finishing_seconds;
    }
    TRY(fit_memory(&engine->memory, &needs, estimate, error));
    TRY(check_work(&engine->host, "ray_budget", "rays", estimate->rays, options->ray_budget, SURELY_TOO_MANY_RAYS,
                   error));
    return check_work(&engine->host, "timeout", "seconds", estimate->sampling_seconds, options->timeout, SURELY_LATE,
                      error);
}

photic_status photic_scene_preflight(photic_scene *scene, const photic_settings *settings, const char *path,
                                     double pilot_seconds, photic_estimate *estimate, photic_error *error) {
    photic_estimate unwanted;
    if (!estimate) estimate = &unwanted;
    *estimate = (photic_estimate){.device = PHOTIC_DEVICE_AUTO};
    REQUIRE(scene);
    if (!(pilot_seconds >= 0)) return fail(error, PHOTIC_INVALID, "pilot_seconds must be 0 or more");
    photic_settings chosen = settings ? *settings : (photic_settings){default_render(), default_display()};
    return memory_explain(&scene->engine->memory, preflight(scene, &chosen, path, pilot_seconds, estimate, error),
                          error);
}
