/* A render's whole state in a file, and merging the parts of a split one. Include photic.h, not this file. */
#ifndef PHOTIC_CHECKPOINTS_H
#define PHOTIC_CHECKPOINTS_H

#include "base.h"

/* ---- Checkpoints ---- */

/* Replaces `path` only once all of the new file is on the disk. It may be called at any point of a render, also from
 * its progress callback, and changes no sample. `note` is NULL or any text of yours. */
PHOTIC_API photic_status photic_render_save_checkpoint(photic_render *render, const char *path, const char *note,
                                                       photic_error *error);
/* Takes up a checkpoint in place of the render's samples. The budget and the surface outputs may differ from the
 * file's, and so may the device. A damaged file, or one of another scene, camera, range or other options, is
 * PHOTIC_INVALID. After a failure the render has its own samples or none. */
PHOTIC_API photic_status photic_render_resume(photic_render *render, const char *path, photic_error *error);
/* Calls `receive` once, with the note of a checkpoint. */
PHOTIC_API photic_status photic_checkpoint_read_note(photic_engine *engine, const char *path,
                                                     void (*receive)(void *user, const char *note), void *user,
                                                     photic_error *error);

/* ---- Splitting ---- */

/* Makes the render a part of a larger one: its goal becomes these samples of every pixel, beside those that it has.
 * All its pixels must have equally many, and `first` must lie past them. What it has learned is kept. */
PHOTIC_API photic_status photic_render_add_range(photic_render *render, uint32_t first, uint32_t count,
                                                 photic_error *error);
/* Samples until every pixel has as many as the one with the most, and makes that the goal. */
PHOTIC_API photic_status photic_render_even_out(photic_render *render, photic_error *error);
/* Adds the samples of a part's checkpoint, weighted by their count. It refuses what photic_render_resume does, and a
 * part that shares a sample with the render. */
PHOTIC_API photic_status photic_render_merge(photic_render *render, const char *path, photic_error *error);

typedef struct photic_part {
    uint64_t fingerprint; /* of the scene's content and of the options that parts must agree in */
    uint64_t first, end;  /* its samples lie from `first` up to, but not at, `end` */
    uint64_t samples;     /* the most that one pixel has, with those that it is taking */
} photic_part;

PHOTIC_API photic_status photic_render_get_part(photic_render *render, photic_part *part, photic_error *error);

typedef enum { PHOTIC_SUM_UINT32, PHOTIC_SUM_FLOAT, PHOTIC_SUM_DOUBLE } photic_sum_type;

/* Several processes, each with a part of one render. */
typedef struct photic_team {
    /* Adds up an array over all of them in place, as MPI_Allreduce does. Only the leader needs the sums of floats. */
    void (*sum)(void *user, void *values, size_t count, photic_sum_type type);
    void *user;
    bool is_leader;
} photic_team;

/* Merging without files, called by the whole team at once. The leader gets all the samples, and counts them from
 * `first` on; the others keep only what they have learned. After a failure the others still wait in `sum`. */
PHOTIC_API photic_status photic_render_combine(photic_render *render, const photic_team *team, uint32_t first,
                                               photic_error *error);

#endif
