/* Whole files and their paths. Messages start with the path. */
#pragma once
#include <stdio.h>

#include "base/memory.h"
#include "base/status.h"

/* Followed by a zero byte, so text can be read as a string. Free `data` with memory_free. */
typedef struct Bytes {
    uint8_t *data;
    size_t size;
} Bytes;

/* Refuses anything but a regular file. */
photic_status file_read(Memory *memory, const char *path, Bytes *bytes, photic_error *error);
/* The same for a file that grows with a render's pixels: see memory_allocate_plane. */
photic_status file_read_plane(Memory *memory, const char *path, Bytes *bytes, photic_error *error);

/* Calls `write` on a new file beside `path`, and renames that over `path` only if all of it was written. A link and
 * the old file's permissions are kept, and a device or FIFO is written to directly. `write` need not check its stdio
 * calls: an error on the stream fails the whole. */
typedef photic_status (*FileWriter)(void *context, FILE *file, photic_error *error);
photic_status file_replace(const char *path, FileWriter write, void *context, photic_error *error);

/* Says whether file_replace could start, and changes nothing. */
photic_status file_check_replaceable(const char *path, photic_error *error);

/* `name` as seen from the folder of the file `neighbour`; an absolute name stays. NULL when out of memory. */
char *path_beside(Memory *memory, const char *neighbour, const char *name);

/* `extension` is like ".png"; case is ignored. */
bool path_has_extension(const char *path, const char *extension);
