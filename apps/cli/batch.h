/* Going through all the shots that a command line asks for. */
#pragma once
#include "job.h"

/* The arguments of a command that calls batch_run. */
#define RENDER_GROUPS                                                                                         \
    (GROUP_BIT(ENGINE) | GROUP_BIT(RENDER) | GROUP_BIT(DISPLAY) | GROUP_BIT(MODEL) | GROUP_BIT(ENVIRONMENT) | \
     GROUP_BIT(BACKDROP) | GROUP_BIT(CAMERA))
extern const OwnFlag RENDER_FLAGS[];
enum { COMMON_RENDER_FLAGS = 6 }; /* --help shows the first few, and photic help batch all */

typedef struct BatchHooks {
    /* Does the work of a shot, which is loaded and aimed. */
    photic_status (*take_shot)(Job *job, photic_error *error);
    /* NULL, or says whether a piece of the work falls to this process. Every process with the same arguments asks
     * about the same numbers, rising from 0. A piece is a shot or, among several series, the whole of an open one. */
    bool (*claims)(void *user, size_t piece);
    void *user;
    bool is_dry; /* take_shot writes nothing, so no folder is made and no exposure measured */
} BatchHooks;

/* Checks all that it can before the first shot. Of several shots, one that fails is reported and the rest go on. */
photic_status batch_run(const Arguments *arguments, const BatchHooks *hooks, photic_error *error);
