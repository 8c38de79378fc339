#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, TAIL = 16, HUGE_PAGE = 2 << 20, PAGE = 4096 };

/* Lies just before each block. */
typedef struct Header {
    Memory *memory;
    void *start;
    size_t size;
} Header;

static const Header *header_of(const void *block) { return (const Header *)block - 1; }

bool memory_count(Memory *memory, int64_t bytes) {
    if (bytes > 0 && __atomic_load_n(&memory->failure_countdown, __ATOMIC_RELAXED) > 0 &&
        __atomic_sub_fetch(&memory->failure_countdown, 1, __ATOMIC_RELAXED) == 0)
        return false;
    int64_t now = __atomic_add_fetch(&memory->bytes, bytes, __ATOMIC_RELAXED);
    int64_t peak = __atomic_load_n(&memory->peak_bytes, __ATOMIC_RELAXED);
    while (now > peak &&
           !__atomic_compare_exchange_n(&memory->peak_bytes, &peak, now, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return true;
}

void *memory_allocate(Memory *memory, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)1 << 40) return NULL;
    if (!memory_count(memory, (int64_t)bytes)) return NULL;
    /* calloc gets large blocks zeroed from the system, which aligned_alloc and memset would touch twice. */
    char *start = calloc(1, sizeof(Header) + ALIGNMENT + bytes + TAIL);
    if (!start) {
        memory_count(memory, -(int64_t)bytes);
        return NULL;
    }
    char *block = start + sizeof(Header);
    block += -(uintptr_t)block % ALIGNMENT;
    /* Meshes and textures are read at random, so small pages would miss the TLB on most reads. */
    if (bytes >= HUGE_PAGE) (void)madvise(block + -(uintptr_t)block % PAGE, bytes - PAGE, MADV_HUGEPAGE);
    ((Header *)block)[-1] = (Header){memory, start, bytes};
    return block;
}

void *memory_copy(Memory *memory, const void *source, size_t count, size_t size) {
    void *copy = memory_allocate(memory, count, size);
    if (copy && count) memcpy(copy, source, count * size);
    return copy;
}

char *memory_copy_text(Memory *memory, const char *text) { return memory_copy(memory, text, strlen(text) + 1, 1); }

void memory_free(void *block) {
    if (!block) return;
    const Header *header = header_of(block);
    memory_count(header->memory, -(int64_t)header->size);
    free(header->start);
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
