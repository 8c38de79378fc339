/* Long jobs: checkpoints, parts of an image for any scheduler, and many processes under MPI. */
#pragma once
#include "../batch.h"

/* clang-format off */
#define FARM_FLAGS \
    {"checkpoint", "FILE", "Keep the render's state in this file: at intervals, when interrupted and at the end", 0}, \
    {"checkpoint-every", "SECONDS", "The interval [300]", 0}, \
    {"resume", NULL, "Go on from the checkpoint, if there is one yet; --samples may be higher than before", 0}, \
    {"sample-range", "FIRST-LAST", "Render only these samples, counted from 0, to a .photic part for photic merge", 0}, \
    {"mpi", "auto|on|off", "Share the work with the other ranks; auto does under mpirun or srun [auto]", 0}
/* clang-format on */

typedef photic_status (*ShotTaker)(Job *job, photic_error *error);

/* batch_run with those flags. A shot that needs none of them goes to `take_plainly`. */
photic_status farm_run(const Arguments *arguments, ShotTaker take_plainly, photic_error *error);
