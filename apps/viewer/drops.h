/* Files that were dropped on the page. Each drop has a folder of its own, so that a model finds its textures and
 * nothing else. Any thread may call these. */
#pragma once
#include <limits.h>
#include <pthread.h>

#include "common.h"

typedef struct Drop {
    uint32_t number;
    char *folder;
    uint64_t size, room; /* the bytes reserved for it, and those still to come */
    bool is_kept;
    struct Drop *next;
} Drop;

typedef struct Drops {
    pthread_mutex_t lock;
    uint64_t room;
    uint32_t count;
    Drop *first;
} Drops;

/* Reserves room for so many files of so many bytes in all. */
photic_status drop_begin(Drops *drops, double bytes, uint32_t file_count, uint32_t *number, photic_error *error);
/* Makes a file of a drop, to write `size` bytes to. `name` may have folders, but none that leads out. */
photic_status drop_create_file(Drops *drops, uint32_t number, const char *name, uint64_t size, int *file,
                               photic_error *error);
photic_status drop_path(Drops *drops, uint32_t number, const char *name, char path[PATH_MAX], photic_error *error);
/* Whether a file that exists lies in this drop. */
bool drop_holds(Drops *drops, uint32_t number, const char *path);
/* Has the drop that holds this file, if any, outlast the viewer. `path` may be NULL. */
void drop_keep(Drops *drops, const char *path);
/* Deletes a drop, unless it is kept. */
void drop_discard(Drops *drops, uint32_t number);
void drops_release(Drops *drops);

void remove_folder(const char *path);
