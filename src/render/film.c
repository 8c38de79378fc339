#include "render/film.h"

#include "base/parallel.h"

enum { LONGEST_PASS = 64 };
#define READ_SECONDS 5.0 /* about the most work that a fault of the GPU can cost */

static void mark_read(Film *film) {
    film->read.samples = film->samples;
    film->read.pass = film->pass;
    film->read.tally = film->tally;
    film->read.time = seconds_now();
}

/* Drops what only the device has. */
static void leave_device(Film *film) {
    if (film->on_device) film->device->calls->destroy_film(film->on_device);
    film->on_device = NULL;
    film->samples = film->read.samples;
    film->pass = film->read.pass;
    film->tally = film->read.tally;
}

/* Whether there is somewhere else to go on. */
static bool can_go_on(Film *film, const photic_error *cause, photic_error *error) {
    if (!devices_after_failure(film->commit->devices, film->device, cause, error)) return false;
    if (cause->status != PHOTIC_FAILED) film->commit->overfills_gpu = true;
    leave_device(film);
    return true;
}

static photic_status enter_device(Film *film, photic_error *error) {
    for (photic_error cause;;) {
        DeviceScene *scene = NULL;
        film->device = commit_device(film->commit);
        TRY(commit_on_device(film->commit, film->device, &scene, error));
        if (film->device->calls->create_film(scene, &film->view, film->host, film->pixels, &film->on_device, &cause) ==
            PHOTIC_OK)
            return PHOTIC_OK;
        if (!can_go_on(film, &cause, error)) return cause.status;
    }
}

photic_status film_create(Commit *commit, const KernelView *view, const uint32_t *pixels, Film *film,
                          photic_error *error) {
    Memory *memory = commit->flat.host.memory;
    *film = (Film){.view = *view, .commit = commit, .pixels = pixels};
    film->host.planes = allocate(memory, Quad, film_pixel_count(film) * view->plane_count);
    film->host.counts = allocate(memory, uint32_t, film_pixel_count(film));
    if (!film->host.planes || !film->host.counts) return out_of_memory(error);
    mark_read(film);
    return enter_device(film, error);
}

void film_free(Film *film) {
    leave_device(film);
    memory_free(film->host.planes);
    memory_free(film->host.counts);
    *film = (Film){.samples = 0};
}

/* Long passes keep rays coherent, and short ones keep an interrupted picture even. So they grow as 1, 1, 2, 4, ..., and
 * depend on nothing but the samples so far. */
static uint32_t pass_length(uint32_t samples) {
    uint32_t length = 1;
    while (length < LONGEST_PASS && 2 * length <= samples) length *= 2;
    return length - samples % length;
}

static photic_status work_on_pass(Film *film, uint32_t most_samples, double pause_at, const atomic_bool *cancel,
                                  photic_error *error) {
    Pass *pass = &film->pass;
    if (!pass->samples) {
        uint32_t length = pass_length(film->samples);
        *pass = (Pass){.pixel_count = (uint32_t)film_pixel_count(film),
                       .samples = length < most_samples ? length : most_samples};
    }
    pass->pause_at = pause_at;
    pass->cancel = cancel;
    TRY(film->device->calls->sample(film->on_device, pass, &film->tally, error));
    if (pass->done == pass->pixel_count) {
        film->samples += pass->samples;
        pass->samples = 0;
    }
    return PHOTIC_OK;
}

static photic_status read_back(Film *film, photic_error *error) {
    if (film->on_device) TRY(film->device->calls->read_film(film->on_device, error));
    mark_read(film);
    return PHOTIC_OK;
}

photic_status film_sample(Film *film, uint32_t most_samples, double pause_at, const atomic_bool *cancel,
                          photic_error *error) {
    if (film->device->kind == PHOTIC_DEVICE_CPU && commit_device(film->commit) != film->device) {
        TRY(read_back(film, error));
        leave_device(film);
    }
    if (!film->on_device) TRY(enter_device(film, error));
    photic_error cause;
    photic_status status = work_on_pass(film, most_samples, pause_at, cancel, &cause);
    if (status == PHOTIC_OK && seconds_now() > film->read.time + READ_SECONDS) status = read_back(film, &cause);
    return status == PHOTIC_OK || can_go_on(film, &cause, error) ? PHOTIC_OK : status;
}

photic_status film_read(Film *film, photic_error *error) {
    uint32_t samples = film->samples;
    for (photic_error cause; read_back(film, &cause) != PHOTIC_OK;) {
        if (!can_go_on(film, &cause, error)) return cause.status;
        while (film->samples < samples) TRY(film_sample(film, samples - film->samples, INFINITY, NULL, error));
    }
    return PHOTIC_OK;
}
