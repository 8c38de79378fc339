/* Names of files and folders. */
#pragma once
#include <limits.h>
#include <photic.h>

const char *name_of(const char *path);      /* what follows the last slash */
const char *extension_of(const char *path); /* from the name's last dot, or the empty end */
bool has_extension(const char *path, const char *extension);
bool holds_radiance(const char *path); /* and not a display image */
void folder_of(const char *path, char folder[PATH_MAX]);

/* The one absolute spelling of a path without links, whether or not it exists yet. */
void canonical_path(const char *path, char canonical[PATH_MAX]);
/* Whether writing to one path would change the other. */
bool is_same_file(const char *a, const char *b);

bool is_standard_output(const char *path);
bool is_stream(const char *path); /* such as "-", a pipe or /dev/null, which must be written to and not replaced */
bool is_regular_file(const char *path);

/* Makes the folders that are missing above a file. */
photic_status make_folders(const char *path, photic_error *error);
/* The same name in the nearest folder that exists, to try whether the file could be written once they are made. */
void path_in_existing_folder(const char *path, char moved[PATH_MAX]);
