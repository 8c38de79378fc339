/* What a run renders: a list of series, each the shots of one input. */
#pragma once
#include "frames.h"

/* An input, which loads once, and the pictures that are wanted of it. */
typedef struct Series {
    const Arguments *arguments;
    const char *input;
    const char *output, *stats_file; /* patterns; `stats_file` may be NULL */
    Frames frames;
} Series;

/* One picture. */
typedef struct Shot {
    const char *variant, *camera; /* NULL leaves the choice to the arguments */
    long view, frame;             /* negative for none */
    char output[PATH_MAX];
    char stats_file[PATH_MAX]; /* empty for none */
} Shot;

photic_status series_parse(const Arguments *arguments, const char *input, Series *series, photic_error *error);

/* Whether it asks for all of something, so that its shots are known only after series_complete. */
bool series_is_open(const Series *series);
photic_status series_complete(Series *series, photic_scene *scene, photic_error *error);

size_t series_count(const Series *series);
photic_status series_shot(const Series *series, size_t index, Shot *shot, photic_error *error);
