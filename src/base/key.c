#include "base/key.h"

#include <string.h>

Key key_with_bytes(Key key, const void *bytes, size_t size) {
    uint64_t word = 0;
    size_t done = 0;
    for (; done + sizeof word <= size; done += sizeof word) {
        memcpy(&word, (const char *)bytes + done, sizeof word);
        key = key_with(key, word);
    }
    word = size << 56;
    if (done < size) memcpy(&word, (const char *)bytes + done, size - done);
    return key_with(key, word);
}

bool key_table_create(Memory *memory, size_t most_keys, KeyTable *table) {
    size_t size = 2;
    while (size < 2 * most_keys) size *= 2;
    *table = (KeyTable){allocate(memory, KeyEntry, size), size - 1};
    return table->entries;
}

static KeyEntry *entry_for(const KeyTable *table, Key key) {
    size_t place = key & table->mask;
    while (table->entries[place].number_after && table->entries[place].key != key) place = (place + 1) & table->mask;
    return &table->entries[place];
}

void key_table_put(KeyTable *table, Key key, size_t number) { *entry_for(table, key) = (KeyEntry){key, number + 1}; }

bool key_table_get(const KeyTable *table, Key key, size_t *number) {
    size_t after = table->entries ? entry_for(table, key)->number_after : 0;
    if (after) *number = after - 1;
    return after;
}
