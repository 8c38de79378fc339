#include "render/film.h"

enum { LONGEST_PASS = 64 };

photic_status film_create(Commit *commit, const KernelView *view, const uint32_t *pixels, Film *film,
                          photic_error *error) {
    Memory *memory = commit->flat.host.memory;
    *film = (Film){.view = *view, .calls = commit->on_device->device->calls};
    film->host.planes = allocate(memory, Quad, film_pixel_count(film) * view->plane_count);
    film->host.counts = allocate(memory, uint32_t, film_pixel_count(film));
    if (!film->host.planes || !film->host.counts) return out_of_memory(error);
    return film->calls->create_film(commit->on_device, view, film->host, pixels, &film->on_device, error);
}

void film_free(Film *film) {
    if (film->on_device) film->calls->destroy_film(film->on_device);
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

photic_status film_sample(Film *film, uint32_t most_samples, double pause_at, const atomic_bool *cancel,
                          photic_error *error) {
    Pass *pass = &film->pass;
    if (!pass->samples) {
        uint32_t length = pass_length(film->samples);
        *pass = (Pass){.pixel_count = (uint32_t)film_pixel_count(film),
                       .samples = length < most_samples ? length : most_samples};
    }
    pass->pause_at = pause_at;
    pass->cancel = cancel;
    TRY(film->calls->sample(film->on_device, pass, &film->tally, error));
    if (pass->done == pass->pixel_count) {
        film->samples += pass->samples;
        pass->samples = 0;
    }
    return PHOTIC_OK;
}

photic_status film_read(Film *film, photic_error *error) { return film->calls->read_film(film->on_device, error); }
