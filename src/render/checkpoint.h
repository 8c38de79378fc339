/* A render's state as records. */
#pragma once
#include "render/records.h"
#include "render/render.h"

photic_status checkpoint_write(Render *render, Records *records, photic_error *error);
photic_status checkpoint_resume(Render *render, Records *records, photic_error *error);

/* ---- For merging ---- */

/* Of its scene, worked out when first asked for. */
photic_status render_fingerprint(Render *render, uint64_t *fingerprint, photic_error *error);
/* Refuses the records of another scene or camera, or of other options. */
photic_status checkpoint_check_alike(Render *render, Records *records, photic_error *error);
/* Takes the records of a like render in place of all that this one has, but for the map of photons. Its film is left
 * off its device. */
photic_status checkpoint_restore(Render *render, Records *records, photic_error *error);

/* The film as it lies in the records, and the ranges that it has taken samples from. */
typedef struct SavedFilm {
    const Quad *planes;
    const uint32_t *counts;
    const Range *ranges;
    size_t range_count;
    Tally tally;
    double seconds;
    uint32_t block_bits;
} SavedFilm;

photic_status checkpoint_view_film(const Film *film, Records *records, SavedFilm *saved, photic_error *error);
/* Adds its samples to those of a film that has left its device. */
void blend_saved_film(Accumulation *light, const SavedFilm *saved);

/* Brings to the host all that the device has gathered. */
photic_status accumulation_fetch(Accumulation *light, photic_error *error);
