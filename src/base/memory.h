/* Counted allocation. Everything that the library allocates goes through an engine's Memory. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Safe to share between threads. Zeros are a valid start. */
typedef struct Memory {
    int64_t bytes, peak_bytes;
    int64_t failure_countdown; /* when positive, that allocation from now fails; tests set it */
} Memory;

/* Zeroed, aligned to a cache line, and readable for 16 bytes past its end. NULL if it cannot be had. */
void *memory_allocate(Memory *memory, size_t count, size_t size);
#define allocate(memory, Type, count) ((Type *)memory_allocate(memory, count, sizeof(Type)))

void *memory_copy(Memory *memory, const void *source, size_t count, size_t size);
char *memory_copy_text(Memory *memory, const char *text);
void memory_free(void *block);
size_t memory_size(const void *block); /* as asked for; 0 for NULL */

/* Counts what another library takes (positive) or returns. False means that it must not take it. */
bool memory_count(Memory *memory, int64_t bytes);

/* A growing array. Zeros are an empty one; free `items` with memory_free. */
#define ARRAY(Type)   \
    struct {          \
        Type *items;  \
        size_t count; \
    }

/* Appends a zeroed item and gives its address, or NULL. Earlier addresses become invalid. */
#define array_push(memory, array) \
    ((__typeof__((array)->items))memory_push(memory, &(array)->items, &(array)->count, sizeof *(array)->items))
void *memory_push(Memory *memory, void *items_address, size_t *count, size_t size);
