/* The samples of one view, gathered pass by pass. With the view, this is a render's whole state. */
#pragma once
#include "render/commit.h"

/* Zeros are no film. */
typedef struct Film {
    KernelView view;
    KernelFilm host;
    Commit *commit;
    const uint32_t *pixels;
    Device *device;
    DeviceFilm *on_device;
    uint32_t samples; /* that every pixel has */
    Pass pass;        /* under way, unless its `samples` is 0 */
    Tally tally;
    /* Those three when `host` was last brought up to date. A film that loses its device goes on from there. */
    struct {
        uint32_t samples;
        Pass pass;
        Tally tally;
        double time;
    } read;
} Film;

/* Free it also after a failure. `pixels` is borrowed. */
photic_status film_create(Commit *commit, const KernelView *view, const uint32_t *pixels, Film *film,
                          photic_error *error);
void film_free(Film *film);

/* Works on the pass under way, or starts one of at most `most_samples`, until it ends or must pause. After a fault
 * of the GPU, the film has fewer samples than before. */
photic_status film_sample(Film *film, uint32_t most_samples, double pause_at, const atomic_bool *cancel,
                          photic_error *error);
/* Brings `host` up to date, taking again the passes that a fault of the GPU has lost. */
photic_status film_read(Film *film, photic_error *error);

static inline size_t film_pixel_count(const Film *film) { return (size_t)film->view.width * film->view.height; }
static inline const Quad *film_plane(const Film *film, int plane) {
    return film->host.planes + (size_t)plane * film_pixel_count(film);
}
static inline double film_mean_samples(const Film *film) {
    return film->samples +
           (film->pass.samples ? (double)film->pass.samples * film->pass.done / film->pass.pixel_count : 0);
}
