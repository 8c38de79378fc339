/* Writing a JSON report to a file, which is replaced whole or not at all, or to standard output for "-". */
#pragma once
#include <jansson.h>
#include <photic.h>

/* Says before the work whether the file could be written. */
photic_status json_output_check(const char *path, photic_error *error);

/* Takes over `document`, which is NULL if making it ran out of memory. */
photic_status json_output_write(const char *path, json_t *document, photic_error *error);

/* Whether writing to one path would change the other, whether or not they exist yet. */
bool is_same_file(const char *a, const char *b);
