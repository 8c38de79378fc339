#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, TAIL = 16, HUGE_PAGE = 2 << 20, PAGE = 4096 };
enum { LEAST_PAGED = 64 << 10, LEAST_MAPPED = 128 << 10 };

#define MOST_BYTES ((size_t)1 << 40)
/* Measured as resident memory: the code of the library and of Embree that a render runs, and each thread's stacks. */
#define CODE_BYTES (10 * MIB)
#define THREAD_BYTES (0.25 * MIB)
/* Until a preflight knows better: the denoiser at its smallest, photons, and each thread's paths. */
#define USUAL_HEADROOM(threads) ((384 + 8 * (threads)) * MIB)

#define load(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define store(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

typedef enum Use { USE_FIXED, USE_SCRATCH, USE_PLANE, USE_CLAIM } Use;
typedef enum Source { FROM_HEAP, FROM_SYSTEM, FROM_PAGER } Source;

/* Lies just before each block. */
typedef struct Header {
    Memory *memory;
    void *start;
    size_t size, least; /* the second of a claim */
    Use use;
    Source source;
    bool is_rehearsed; /* a claim that took nothing */
} Header;

enum { PADDING = sizeof(Header) + ALIGNMENT + TAIL };

static const Header *header_of(const void *block) { return (const Header *)block - 1; }

/* ---- Rehearsals ---- */

static Rehearsal *own_rehearsal(const Memory *memory) {
    return pthread_equal(load(memory->rehearser), pthread_self()) ? memory->rehearsal : NULL;
}

void memory_rehearse(Memory *memory, Rehearsal *rehearsal) {
    if (rehearsal) pthread_mutex_lock(&memory->rehearsal_turn);
    memory->rehearsal = rehearsal;
    store(memory->rehearser, rehearsal ? pthread_self() : (pthread_t)0);
    if (!rehearsal) pthread_mutex_unlock(&memory->rehearsal_turn);
}

double memory_scale(const Memory *memory) { return own_rehearsal(memory) ? memory->rehearsal->scale : 1; }

static void project(const Header *header, double sign) {
    Rehearsal *now = own_rehearsal(header->memory);
    if (!now) return;
    double size = sign * (double)header->size;
    if (header->use == USE_FIXED || header->use == USE_SCRATCH) now->fixed += size;
    if (header->use == USE_PLANE) now->planes += size * now->scale;
    if (header->use == USE_CLAIM) now->most_claims += size;
    now->least_claims += sign * (double)header->least;
    Peaks *peaks = &now->peaks;
    *peaks = (Peaks){fmax(peaks->counted, now->fixed + now->planes),
                     fmax(peaks->whole, now->fixed + now->planes + now->most_claims),
                     fmax(peaks->tight, now->fixed + now->planes + now->least_claims),
                     fmax(peaks->paged, now->fixed + now->least_claims), fmax(peaks->planes, now->planes)};
}

/* ---- Counting ---- */

static void raise_to(const Memory *memory, int64_t *peak, int64_t now) {
    if (own_rehearsal(memory)) return;
    for (int64_t old = load(*peak);
         now > old && !__atomic_compare_exchange_n(peak, &old, now, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
    }
}

static void add_bytes(Memory *memory, int64_t bytes) {
    raise_to(memory, &memory->peak_bytes, __atomic_add_fetch(&memory->bytes, bytes, __ATOMIC_RELAXED));
}

static bool add_used(Memory *memory, int64_t bytes, bool may_refuse) {
    int64_t before = load(memory->used);
    do {
        if (!may_refuse || bytes <= 0 || !memory->budget || before + bytes <= memory->budget) continue;
        store(memory->refused_need, before + bytes);
        return false;
    } while (
        !__atomic_compare_exchange_n(&memory->used, &before, before + bytes, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    raise_to(memory, &memory->peak_used, before + bytes);
    return true;
}

static bool is_made_to_fail(Memory *memory) {
    /* In one step, or two threads could take it below zero. */
    int64_t left = load(memory->failure_countdown);
    while (left > 0 && !__atomic_compare_exchange_n(&memory->failure_countdown, &left, left - 1, true, __ATOMIC_RELAXED,
                                                    __ATOMIC_RELAXED)) {
    }
    return left == 1;
}

void memory_count_taken(Memory *memory, int64_t bytes) {
    add_used(memory, bytes, false);
    add_bytes(memory, bytes);
}

bool memory_count(Memory *memory, int64_t bytes) {
    if ((bytes > 0 && is_made_to_fail(memory)) || !add_used(memory, bytes, !load(memory->rehearser))) return false;
    add_bytes(memory, bytes);
    return true;
}

static double room_in(const Memory *memory) {
    return memory->budget ? (double)(memory->budget - load(memory->used)) : INFINITY;
}

static bool take_for_pages(void *memory, int64_t bytes) { return add_used(memory, bytes, true); }
static double room_for_pages(void *memory) { return room_in(memory); }

void memory_start(Memory *memory, double budget, int threads) {
    memory->budget = (int64_t)ceil(budget * MIB);
    memory->plane_headroom = memory->job_headroom = (int64_t)USUAL_HEADROOM(threads);
    memory->used = memory->peak_used = (int64_t)(CODE_BYTES + THREAD_BYTES * threads);
    pager_start(&memory->pager, (PagerOwner){take_for_pages, room_for_pages, memory}, threads);
}

void memory_plan(Memory *memory, bool is_tiled, double bytes_to_come) {
    store(memory->plane_headroom, is_tiled ? memory->budget : 0);
    store(memory->job_headroom, (int64_t)bytes_to_come);
}

double memory_used(const Memory *memory) { return (double)load(memory->used); }

bool memory_is_paging(const Memory *memory) { return load(memory->pager.share) > 0; }

bool memory_can_spare(const Memory *memory, double bytes) {
    return bytes + (double)load(memory->job_headroom) <= room_in(memory);
}

void memory_note_need(Memory *memory, double bytes) {
    int64_t need = load(memory->used) + (int64_t)bytes, refused = load(memory->refused_need);
    if (refused && need > refused) store(memory->refused_need, need);
}

photic_status memory_explain(Memory *memory, photic_status status, photic_error *error) {
    if (status != PHOTIC_OUT_OF_MEMORY || !error) return status;
    int64_t need = __atomic_exchange_n(&memory->refused_need, 0, __ATOMIC_RELAXED);
    int cause = __atomic_exchange_n(&memory->scratch_errno, 0, __ATOMIC_RELAXED);
    photic_error plain = *error;
    if (cause)
        return fail(error, status,
                    "%s: the picture is too large for memory_budget, and its tiles cannot be kept in %s: %s",
                    plain.message, scratch_folder(), strerror_r(cause, (char[128]){0}, 128));
    if (!need) return status;
    return fail(error, status, "%s: this needs %.0f MiB or more, and memory_budget is %.0f MiB", plain.message,
                ceil((double)need / MIB), (double)memory->budget / MIB);
}

/* ---- Blocks ---- */

static void *place(Header header) {
    char *block = (char *)header.start + sizeof(Header);
    block += -(uintptr_t)block % ALIGNMENT;
    ((Header *)block)[-1] = header;
    project(&header, 1);
    return block;
}

/* The heap keeps much of what is freed, which is quicker, but no budget could see that. */
static void *take(size_t bytes, Source source, bool is_zeroed) {
    /* Unlike aligned_alloc and memset, calloc touches no fresh block. */
    if (source == FROM_HEAP) return is_zeroed ? calloc(1, bytes) : malloc(bytes);
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static void *allocate_in_memory(Memory *memory, size_t bytes, Use use) {
    if (!memory_count(memory, (int64_t)bytes)) return NULL;
    Source source = memory->budget && bytes >= LEAST_MAPPED ? FROM_SYSTEM : FROM_HEAP;
    void *start = take(bytes + PADDING, source, use != USE_SCRATCH);
    if (!start) {
        memory_count(memory, -(int64_t)bytes);
        return NULL;
    }
    char *block = place((Header){memory, start, bytes, 0, use, source, false});
    /* Meshes and textures are read at random, so small pages would miss the TLB on most reads. */
    if (use != USE_SCRATCH && bytes >= HUGE_PAGE)
        (void)madvise(block + -(uintptr_t)block % PAGE, bytes - PAGE, MADV_HUGEPAGE);
    return block;
}

static bool multiply(size_t count, size_t size, size_t *bytes) {
    return !__builtin_mul_overflow(count, size, bytes) && *bytes <= MOST_BYTES;
}

void *memory_allocate(Memory *memory, size_t count, size_t size) {
    size_t bytes = 0;
    return multiply(count, size, &bytes) ? allocate_in_memory(memory, bytes, USE_FIXED) : NULL;
}

void *memory_allocate_scratch(Memory *memory, size_t count, size_t size) {
    size_t bytes = 0;
    return multiply(count, size, &bytes) ? allocate_in_memory(memory, bytes, USE_SCRATCH) : NULL;
}

void *memory_allocate_plane(Memory *memory, size_t count, size_t size) {
    size_t bytes = 0;
    if (!multiply(count, size, &bytes)) return NULL;
    bool has_room = (double)bytes + (double)load(memory->plane_headroom) <= room_in(memory);
    if (has_room || bytes < LEAST_PAGED || own_rehearsal(memory)) return allocate_in_memory(memory, bytes, USE_PLANE);
    if (is_made_to_fail(memory)) return NULL;
    int cause = 0;
    void *start = pager_map(&memory->pager, bytes + PADDING, &cause);
    if (cause && (double)bytes <= room_in(memory)) return allocate_in_memory(memory, bytes, USE_PLANE);
    store(memory->scratch_errno, cause);
    return start ? place((Header){memory, start, bytes, 0, USE_PLANE, FROM_PAGER, false}) : NULL;
}

/* A rehearsal's claims are for a picture that is not made, so they take nothing. */
void *memory_claim(Memory *memory, double least, double most) {
    bool is_real = !own_rehearsal(memory);
    least = fmin(least, MOST_BYTES);
    size_t size = (size_t)fmax(least, fmin(fmin(most, MOST_BYTES), is_real ? 0.9 * room_in(memory) : INFINITY));
    void *start = is_made_to_fail(memory) ? NULL : calloc(1, PADDING);
    if (start && (!is_real || add_used(memory, (int64_t)size, true)))
        return place((Header){memory, start, size, is_real ? 0 : (size_t)least, USE_CLAIM, FROM_HEAP, !is_real});
    free(start);
    return NULL;
}

void *memory_copy(Memory *memory, const void *source, size_t count, size_t size) {
    void *copy = memory_allocate(memory, count, size);
    if (copy && count) memcpy(copy, source, count * size);
    return copy;
}

char *memory_copy_text(Memory *memory, const char *text) { return memory_copy(memory, text, strlen(text) + 1, 1); }

void memory_free(void *block) {
    if (!block) return;
    Header header = *header_of(block);
    project(&header, -1);
    switch (header.source) {
    case FROM_HEAP: free(header.start); break;
    case FROM_SYSTEM: munmap(header.start, header.size + PADDING); break;
    case FROM_PAGER: pager_unmap(&header.memory->pager, header.start); return;
    }
    if (header.use != USE_CLAIM)
        memory_count_taken(header.memory, -(int64_t)header.size);
    else if (!header.is_rehearsed)
        add_used(header.memory, -(int64_t)header.size, false);
}

size_t memory_size(const void *block) { return block ? header_of(block)->size : 0; }

void *memory_push(Memory *memory, void *items_address, size_t *count, size_t size) {
    char *items = NULL;
    memcpy(&items, items_address, sizeof items);
    if (!items || memory_size(items) < (*count + 1) * size) {
        char *grown = memory_allocate(memory, *count + *count / 2 + 4, size);
        if (!grown) return NULL;
        if (items) memcpy(grown, items, *count * size);
        memory_free(items);
        items = grown;
        memcpy(items_address, &items, sizeof items);
    }
    return memset(items + (*count)++ * size, 0, size);
}
