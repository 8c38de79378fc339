/* Keys: 64-bit hashes that stand for what went into them, and a table from keys to numbers. */
#pragma once
#include "base/memory.h"

typedef uint64_t Key;

/* `key` may be a small number too, so it is spread before the word goes in. */
static inline Key key_with(Key key, uint64_t word) {
    key = ((key + 1) * 0x9e3779b97f4a7c15u ^ word) * 0x9fb21c651e98df25u;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93u;
    return key ^ key >> 29;
}
Key key_with_bytes(Key key, const void *bytes, size_t size);
/* Padding that differs only makes equal values seem unlike. */
#define key_with_value(key, value) key_with_bytes(key, &(value), sizeof(value))

typedef struct KeyEntry {
    Key key;
    size_t number_after; /* 0 while it is free */
} KeyEntry;

/* Free `entries` with memory_free. Zeros hold nothing. */
typedef struct KeyTable {
    KeyEntry *entries;
    size_t mask;
} KeyTable;

bool key_table_create(Memory *memory, size_t most_keys, KeyTable *table);
void key_table_put(KeyTable *table, Key key, size_t number);
bool key_table_get(const KeyTable *table, Key key, size_t *number);
