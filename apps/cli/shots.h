/* What a run renders: series, each the shots of one input. */
#pragma once
#include "frames.h"
#include "paths.h"
#include "views.h"

/* An input and the pictures that are wanted of it: one for each camera, variant, frame and view. */
typedef struct Series {
    const Arguments *arguments;
    const char *input;
    const char *output, *stats_file; /* patterns; `stats_file` may be NULL */
    json_t *cameras, *variants;      /* NULL, or lists of names; empty while all of them are still to be found */
    Frames frames;
    Views views;
    bool fits, writes_camera;
    size_t scene_number;   /* neighbours with the same one share a loaded scene */
    bool switches_variant; /* if so, that holds all its variants, and this series picks its own */
} Series;

/* One picture. */
typedef struct Shot {
    const char *camera, *variant; /* NULL leaves the choice to the arguments */
    long view, frame;             /* negative for none */
    char output[PATH_MAX];
    char partial_output[PATH_MAX];                    /* for the work so far, where `output` must mean finished */
    char stats_file[PATH_MAX], camera_file[PATH_MAX]; /* empty for none */
} Shot;

/* `earlier` may be NULL, or lends what it has read. Free the result whether this succeeds or not. */
photic_status series_parse(const Arguments *arguments, const char *input, const Series *earlier, Series *series,
                           photic_error *error);
void series_free(Series *series);

bool series_is_single(const Series *series); /* it asks for no list or sequence */
/* Whether it asks for all of something, so that its shots are known only after series_complete. Until then it has
 * shots that stand for the rest, with placeholders left in their names. */
bool series_is_open(const Series *series);
photic_status series_complete(Series *series, const photic_scene *scene, const json_t *description,
                              photic_error *error);

size_t series_count(const Series *series);
photic_status series_shot(const Series *series, size_t index, Shot *shot, photic_error *error);
bool is_skipped(const Series *series, const Shot *shot); /* because its picture is there already */

/* The file `name` beside a picture: a.png has a.NAME.png, or a.NAME.json for the extension ".json". */
void sibling_path(const char *output, const char *name, const char *extension, char path[PATH_MAX]);
