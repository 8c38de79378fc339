/* The samples of one view, gathered pass by pass. With the view, this is a render's whole state. */
#pragma once
#include "render/commit.h"

/* Zeros are no film. */
typedef struct Film {
    KernelView view;
    KernelFilm host;
    Commit *commit;
    const KernelLearning *learning;
    Device *device;
    DeviceFilm *on_device;
    double samples;  /* the mean over all pixels, of the passes that are done */
    uint32_t losses; /* how often it has lost its device */
    Pass pass;       /* under way, unless its `samples` is 0 */
    Tally tally;
    /* Those three when `host` was last brought up to date. A film that loses its device goes on from there. */
    struct {
        double samples;
        Pass pass;
        Tally tally;
        double time;
    } read;
    uint64_t fingerprint; /* of the scene; 0 until a checkpoint needs it */
} Film;

/* Free it also after a failure. `learning` is borrowed. */
photic_status film_create(Commit *commit, const KernelView *view, const KernelLearning *learning, Film *film,
                          photic_error *error);
void film_free(Film *film);

/* Between these two, `host`, `view` and the arrays of `learning` may be changed. The first drops what was not read. */
void film_leave_device(Film *film);
void film_mark_read(Film *film);
/* Sampling does this by itself. */
photic_status film_enter_device(Film *film, photic_error *error);

/* Over the pixels of `host`. */
typedef struct SampleCounts {
    uint32_t fewest, most;
    double mean;
} SampleCounts;
SampleCounts film_counts(const Film *film);

/* After a fault of the GPU these succeed if there is somewhere else to go on, and the film may have fewer samples. */

/* Works on the pass under way until it ends or must pause. */
photic_status film_sample(Film *film, double pause_at, const atomic_bool *cancel, photic_error *error);
/* Brings `host` up to date. */
photic_status film_read(Film *film, photic_error *error);
/* Brings the host's surveys up to date. */
photic_status film_survey(Film *film, const KernelPlan *plan, photic_error *error);
/* Copy the first `bytes` of an array, or all if it has fewer, to the device and from it. */
photic_status film_send(Film *film, LearningArray array, size_t bytes, photic_error *error);
photic_status film_fetch(Film *film, LearningArray array, size_t bytes, photic_error *error);
photic_status film_clear(Film *film, LearningArray array, size_t bytes, photic_error *error);
/* Works on a pass of photons until it ends or must pause. */
photic_status film_emit(Film *film, Pass *photons, photic_error *error);

static inline size_t film_pixel_count(const Film *film) { return (size_t)film->view.width * film->view.height; }
static inline const Quad *film_plane(const Film *film, int plane) {
    return film->host.planes + (size_t)plane * film_pixel_count(film);
}
static inline uint64_t film_paths(const Film *film) {
    return (uint64_t)(film->samples * (double)film_pixel_count(film));
}
static inline double film_mean_samples(const Film *film) {
    return film->samples +
           (double)film->pass.samples * film->pass.done / (double)(film->pass.samples ? film_pixel_count(film) : 1);
}
