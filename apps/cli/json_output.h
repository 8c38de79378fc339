/* Writing a JSON report to a file, which is replaced whole or not at all, or to standard output for "-". */
#pragma once
#include <jansson.h>
#include <photic.h>

#include "paths.h"

/* Says before the work whether the file could be written. */
photic_status json_output_check(const char *path, photic_error *error);

/* Takes over `document`, which is NULL if making it ran out of memory. */
photic_status json_output_write(const char *path, json_t *document, photic_error *error);

/* A string even of a file name that is not UTF-8; NULL for NULL. */
json_t *json_text(const char *text);

/* What photic_scene_describe says, parsed. */
photic_status describe_scene(const photic_scene *scene, json_t **description, photic_error *error);
