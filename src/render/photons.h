/* Gives a film's passes their maps of photons: how many, how fine, and where they start. */
#pragma once
#include "render/casters.h"
#include "render/schedule.h"

/* Zeros are a film without photons. */
typedef struct Photons {
    CausticSources sources;
    double *worths;  /* for each bin: its photons' variance times their number, as a running mean */
    uint32_t maps;   /* begun so far */
    double ratio;    /* photons for each of the camera's samples */
    double filling;  /* cells that a photon takes */
    uint32_t losses; /* the film's, when the map was begun */

    Pass emission;       /* of the current map, which is ready when this is done. No pixels: there is no map */
    double age;          /* the samples that a whole render has by then, which size its cells */
    double samples_left; /* that the map is meant for, over all pixels */
    uint32_t shared;     /* samples that one pixel has taken from it */
    uint32_t last_pixel_count;
    Pass rest; /* of a pass that was too long for one map */
} Photons;

/* Adds its arrays to `learning`, whose owner frees them. Free it also after a failure. */
photic_status photons_create(const FlatScene *flat, const KernelView *view, photic_caustics mode,
                             KernelLearning *learning, Photons *photons, photic_error *error);
void photons_free(Photons *photons);

/* The film's pass gets a new one. */
void photons_drop_map(Photons *photons, Film *film);
/* What the film has lost with its device includes the map. */
void photons_follow_losses(Photons *photons, Film *film);

/* For a map whose counts, identity, age and lessons were read from a file, along with the `sharing` of the film's pass:
 * whether those are within their limits, and sending its photons again. */
bool photons_map_fits(const Photons *photons, const Film *film);
photic_status photons_remake_map(Photons *photons, Schedule *schedule, Film *film, photic_error *error);

/* About how many cells a picture with so many pixels and samples will use, going by these photons' maps so far. */
double photons_expected_cells(const Photons *photons, double pixels, double samples);

/* Call before schedule_pass: it begins the next part of a pass that was cut. */
void photons_resume_pass(Photons *photons, Film *film);
/* film_sample, with whatever photons the pass needs first. */
photic_status photons_sample(Photons *photons, Schedule *schedule, Film *film, double pause_at,
                             const atomic_bool *cancel, photic_error *error);
