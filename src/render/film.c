#include "render/film.h"

#include <string.h>

#include "base/parallel.h"

#define READ_SECONDS 5.0 /* about the most work that a fault of the GPU can cost */

void film_mark_read(Film *film) {
    film->read.samples = film->samples;
    film->read.pass = film->pass;
    film->read.tally = film->tally;
    film->read.time = seconds_now();
}

void film_leave_device(Film *film) {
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
    film_leave_device(film);
    film->losses++;
    return true;
}

photic_status film_enter_device(Film *film, photic_error *error) {
    for (photic_error cause;;) {
        DeviceScene *scene = NULL;
        film->device = commit_device(film->commit);
        TRY(commit_on_device(film->commit, film->device, &scene, error));
        if (film->device->calls->create_film(scene, &film->view, film->host, film->learning, &film->on_device,
                                             &cause) == PHOTIC_OK)
            return PHOTIC_OK;
        if (!can_go_on(film, &cause, error)) return cause.status;
    }
}

photic_status film_create(Commit *commit, const KernelView *view, const KernelLearning *learning, Film *film,
                          photic_error *error) {
    Memory *memory = commit->flat.host.memory;
    *film = (Film){.view = *view, .commit = commit, .learning = learning};
    film->host.planes = allocate_plane(memory, Quad, film_pixel_count(film) * film_plane_count(view));
    film->host.counts = allocate_plane(memory, uint32_t, film_pixel_count(film));
    if (!film->host.planes || !film->host.counts) return out_of_memory(error);
    film_mark_read(film);
    return film_enter_device(film, error);
}

SampleCounts film_counts(const Film *film) {
    SampleCounts counts = {UINT32_MAX, 0, 0};
    uint64_t total = 0;
    for (size_t i = 0; i < film_pixel_count(film); i++) {
        uint32_t count = film->host.counts[i];
        counts.fewest = count < counts.fewest ? count : counts.fewest;
        counts.most = count > counts.most ? count : counts.most;
        total += count;
    }
    counts.mean = (double)total / (double)film_pixel_count(film);
    return counts;
}

void film_free(Film *film) {
    film_leave_device(film);
    memory_free(film->host.planes);
    memory_free(film->host.counts);
    *film = (Film){.samples = 0};
}

static photic_status read_back(Film *film, photic_error *error) {
    if (film->on_device) TRY(film->device->calls->read_film(film->on_device, error));
    film_mark_read(film);
    return PHOTIC_OK;
}

static photic_status survive(Film *film, photic_status status, const photic_error *cause, photic_error *error) {
    return status == PHOTIC_OK || can_go_on(film, cause, error) ? PHOTIC_OK : status;
}

static photic_status work_on_pass(Film *film, photic_error *error) {
    Pass *pass = &film->pass;
    TRY(film->device->calls->sample(film->on_device, pass, &film->tally, error));
    if (pass->done == pass->pixel_count) {
        film->samples = film_mean_samples(film);
        pass->samples = 0;
    }
    return seconds_now() > film->read.time + READ_SECONDS ? read_back(film, error) : PHOTIC_OK;
}

photic_status film_sample(Film *film, double pause_at, const atomic_bool *cancel, photic_error *error) {
    devices_report_absence(film->commit->devices);
    if (film->device->kind == PHOTIC_DEVICE_CPU && commit_device(film->commit) != film->device) {
        TRY(read_back(film, error));
        film_leave_device(film);
    }
    if (!film->on_device) TRY(film_enter_device(film, error));
    if (!film->pass.samples) return PHOTIC_OK;
    film->pass.earlier_paths = film_paths(film);
    film->pass.pause_at = pause_at;
    film->pass.cancel = cancel;
    photic_error cause;
    return survive(film, work_on_pass(film, &cause), &cause, error);
}

photic_status film_read(Film *film, photic_error *error) {
    photic_error cause;
    return survive(film, read_back(film, &cause), &cause, error);
}

static photic_status copy_array(Film *film, LearningArray array, size_t bytes, Transfer transfer, photic_error *error) {
    size_t size = memory_size(film->learning->arrays[array]);
    if (!film->on_device || !film->device->calls->copy_array || !bytes || !size) return PHOTIC_OK;
    photic_error cause;
    return survive(
        film, film->device->calls->copy_array(film->on_device, array, bytes < size ? bytes : size, transfer, &cause),
        &cause, error);
}

photic_status film_send(Film *film, LearningArray array, size_t bytes, photic_error *error) {
    return copy_array(film, array, bytes, TRANSFER_TO_DEVICE, error);
}
photic_status film_fetch(Film *film, LearningArray array, size_t bytes, photic_error *error) {
    return copy_array(film, array, bytes, TRANSFER_TO_HOST, error);
}

photic_status film_clear(Film *film, LearningArray array, size_t bytes, photic_error *error) {
    if (!film->on_device || !film->device->calls->copy_array) memset(film->learning->arrays[array], 0, bytes);
    return copy_array(film, array, bytes, TRANSFER_ZEROS, error);
}

photic_status film_emit(Film *film, Pass *photons, photic_error *error) {
    if (!film->on_device) TRY(film_enter_device(film, error));
    photic_error cause;
    return survive(film, film->device->calls->sample(film->on_device, photons, &film->tally, &cause), &cause, error);
}

photic_status film_survey(Film *film, const KernelPlan *plan, photic_error *error) {
    if (!film->on_device) TRY(film_enter_device(film, error));
    photic_error cause;
    TRY(survive(film, film->device->calls->survey(film->on_device, plan, &cause), &cause, error));
    return film_fetch(film, LEARNING_surveys, SIZE_MAX, error);
}
