/* Arguments that are written as JSON, in a manifest or a file of views. */
#pragma once
#include <jansson.h>

#include "arguments.h"

/* Adds each key as the flag of that name, after `prefix` if that is not empty. Paths are relative to `file`. */
photic_status arguments_add_json(Arguments *arguments, json_t *object, const char *prefix, const char *file,
                                 photic_error *error);

/* `name` as seen from the folder of `file`. */
photic_status path_beside(const char *file, const char *name, char *path, size_t size, photic_error *error);

/* Parses a JSON text, which may start with a byte-order mark. `line` is where in `file` it starts. */
photic_status parse_json(const char *text, size_t size, const char *file, size_t line, json_t **root,
                         photic_error *error);
