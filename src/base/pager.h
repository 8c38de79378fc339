/* Blocks that lie in scratch files. A thread takes their pages out of the process once more of them are in it than
 * there is room for, and the system brings back those that are touched again. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whose budget the pages count against. */
typedef struct PagerOwner {
    bool (*take)(void *context, int64_t bytes); /* negative gives back */
    double (*room)(void *context);              /* what is still free */
    void *context;
} PagerOwner;

typedef struct Pager {
    int64_t window; /* the least room that the pages of large blocks need */
    int64_t share;  /* of that, taken from the owner */
    int64_t bytes, peak_bytes;
    PagerOwner owner;
    pthread_mutex_t turn; /* for adding and removing blocks, and so for starting and ending the thread */
    pthread_mutex_t list_lock;
    pthread_t thread;
    struct Mapping *first;
} Pager;

void pager_start(Pager *pager, PagerOwner owner, int threads);

/* Zeroed, and with its room on the disk made sure of. After NULL, `cause` is an errno value, or 0 if the owner refused.
 */
void *pager_map(Pager *pager, size_t size, int *cause);
void pager_unmap(Pager *pager, void *block);

/* TMPDIR, unless that is unset or itself in memory; else /var/tmp. */
const char *scratch_folder(void);
