/* Counted allocation. Everything that the library allocates goes through an engine's Memory. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/pager.h"
#include "base/status.h"

#define MIB (1024.0 * 1024.0)

/* Safe to share between threads. Zeros are a valid start. */
typedef struct Memory {
    int64_t bytes, peak_bytes; /* the library's and Embree's, without paged planes */
    int64_t used, peak_used;   /* those and the claims */
    int64_t budget;            /* for `used`; 0 is none */
    int64_t plane_headroom;    /* of the budget, that planes leave to what cannot be paged */
    int64_t job_headroom;      /* and that what a job can do without leaves to the rest */
    int64_t refused_need;      /* what `used` would have come to at the last refusal */
    int scratch_errno;         /* why a plane could last not be paged */
    int64_t failure_countdown; /* when positive, that allocation from now fails; tests set it */
    Pager pager;

    pthread_mutex_t rehearsal_turn;
    pthread_t rehearser;
    struct Rehearsal *rehearsal;
} Memory;

/* `budget` is in MiB. Claims what a process takes before it has allocated anything. */
void memory_start(Memory *memory, double budget, int threads);
/* Follows a preflight: whether planes are paged, and how much more the job will take. */
void memory_plan(Memory *memory, bool is_tiled, double bytes_to_come);
double memory_used(const Memory *memory);
bool memory_is_paging(const Memory *memory); /* some plane lies in a scratch file */

/* Zeroed, aligned to a cache line, and readable for 16 bytes past its end. NULL if it cannot be had. */
void *memory_allocate(Memory *memory, size_t count, size_t size);
#define allocate(memory, Type, count) ((Type *)memory_allocate(memory, count, sizeof(Type)))

/* The same with any content. For working space of which a small job touches little, and so pays for little. */
void *memory_allocate_scratch(Memory *memory, size_t count, size_t size);
#define allocate_scratch(memory, Type, count) ((Type *)memory_allocate_scratch(memory, count, sizeof(Type)))

/* Zeroed too, for anything that grows with a render's pixels. Where the budget has no room for it, it is paged: it lies
 * in a scratch file, and only the parts being worked on are in memory. So go through it in rows or tiles. */
void *memory_allocate_plane(Memory *memory, size_t count, size_t size);
#define allocate_plane(memory, Type, count) ((Type *)memory_allocate_plane(memory, count, sizeof(Type)))

/* Sets aside an estimate of what another library takes: `most`, or as much as there is room for down to `least`. Gives
 * NULL, or a token whose memory_size is that amount; memory_free ends the claim. */
void *memory_claim(Memory *memory, double least, double most);

void *memory_copy(Memory *memory, const void *source, size_t count, size_t size);
char *memory_copy_text(Memory *memory, const char *text);
void memory_free(void *block);
size_t memory_size(const void *block); /* as asked for; 0 for NULL */

/* Counts what another library takes (positive) or returns. False means that it must not take it. */
bool memory_count(Memory *memory, int64_t bytes);
/* The same where it is too late to refuse. */
void memory_count_taken(Memory *memory, int64_t bytes);

/* Whether something that a job can do without leaves room for what it may still need. */
bool memory_can_spare(const Memory *memory, double bytes);

/* After a refusal by the budget: the step that met it, now undone, needs about so much in all. */
void memory_note_need(Memory *memory, double bytes);
/* If `status` comes from the budget or the scratch files, says so in `error`. Returns `status`. */
photic_status memory_explain(Memory *memory, photic_status status, photic_error *error);

typedef struct Peaks {
    double counted;      /* planes and other blocks */
    double whole, tight; /* those with the most and with the least claims */
    double paged;        /* the same as `tight` without the planes */
    double planes;
} Peaks;

/* Follows one thread's allocations for a small picture, and projects them to one with `scale` times the pixels. The
 * budget refuses nothing meanwhile, since its workers must not fail for what it holds. All amounts are on top of what
 * was held at the start. */
typedef struct Rehearsal {
    double scale;
    double fixed, planes, least_claims, most_claims; /* held now */
    Peaks peaks;
} Rehearsal;

/* NULL ends it. One thread at a time rehearses, and another waits here. */
void memory_rehearse(Memory *memory, Rehearsal *rehearsal);
/* By what to multiply a count of pixels in a claim: 1, except in a rehearsal. */
double memory_scale(const Memory *memory);

/* A growing array. Zeros are an empty one; free `items` with memory_free. */
#define ARRAY(Type)   \
    struct {          \
        Type *items;  \
        size_t count; \
    }

/* C leaves it undefined to add even 0 to a null pointer. */
#define array_end(array) ((array)->count ? (array)->items + (array)->count : (array)->items)

/* Appends a zeroed item and gives its address, or NULL. Earlier addresses become invalid. */
#define array_push(memory, array) \
    ((__typeof__((array)->items))memory_push(memory, &(array)->items, &(array)->count, sizeof *(array)->items))
void *memory_push(Memory *memory, void *items_address, size_t *count, size_t size);
