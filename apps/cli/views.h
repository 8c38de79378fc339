/* The views of a model: a turntable, directions from a seed, or the cameras of a file. */
#pragma once
#include <jansson.h>

#include "arguments.h"

typedef enum { VIEWS_NONE, VIEWS_TURNTABLE, VIEWS_SEEDED, VIEWS_LISTED } ViewsKind;

typedef struct Views {
    ViewsKind kind;
    size_t count;
    uint32_t seed;
    double elevations[2];
    const char *file;
    json_t *cameras; /* of the file */
} Views;

/* `earlier` may be NULL, or lends its cameras if they are those of the same file. */
photic_status views_parse(const Arguments *arguments, const Views *earlier, Views *views, photic_error *error);
void views_free(Views *views);

/* What the views of one series have in common, so that its framing holds. */
typedef struct Framing {
    double centre[3];        /* of the subject */
    double distance, height; /* at which it fits from all their directions; 0 until it is needed */
    uint32_t size[2];
} Framing;

/* Gives the scene view number `index`, which starts from `base`. */
photic_status views_aim(const Views *views, size_t index, const Arguments *arguments, photic_camera_options base,
                        Framing *framing, photic_scene *scene, photic_error *error);
