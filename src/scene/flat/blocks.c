#include "scene/flat/blocks.h"

#include <string.h>

photic_status blocks_open(FlatScene *flat, FlatScene *previous, Blocks *blocks) {
    *blocks = (Blocks){flat, previous, {0}};
    if (!previous) return PHOTIC_OK;
    if (!key_table_create(flat->host.memory, previous->owned.count, &blocks->kept)) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < previous->owned.count; i++)
        if (previous->owned.items[i].key) key_table_put(&blocks->kept, previous->owned.items[i].key, i);
    return PHOTIC_OK;
}

photic_status blocks_own(Blocks *blocks, Key key, void *block) {
    OwnedBlock *entry = block ? array_push(blocks->flat->host.memory, &blocks->flat->owned) : NULL;
    if (entry)
        *entry = (OwnedBlock){block, key, false};
    else
        memory_free(block);
    return entry ? PHOTIC_OK : PHOTIC_OUT_OF_MEMORY;
}

photic_status blocks_link(Blocks *blocks, Key key, const void *place, size_t bytes) {
    if (!*(const void *const *)place) return PHOTIC_OK;
    Link *link = array_push(blocks->flat->host.memory, &blocks->flat->links);
    if (link) *link = (Link){place, bytes, key};
    return link ? PHOTIC_OK : PHOTIC_OUT_OF_MEMORY;
}

static void *point_at(Blocks *blocks, Key key, const void *place, void *block) {
    memcpy((void *)place, &block, sizeof block);
    return blocks_link(blocks, key, place, memory_size(block)) == PHOTIC_OK ? block : NULL;
}

void *blocks_allocate(Blocks *blocks, Key key, const void *place, size_t count, size_t size) {
    void *block = memory_allocate(blocks->flat->host.memory, count, size);
    return blocks_own(blocks, key, block) == PHOTIC_OK ? point_at(blocks, key, place, block) : NULL;
}

static void *take(Blocks *blocks, Key key) {
    size_t index = 0;
    if (!key_table_get(&blocks->kept, key, &index)) return NULL;
    OwnedBlock *old = &blocks->previous->owned.items[index];
    if (old->is_taken) return old->block;
    old->is_taken = true;
    if (blocks_own(blocks, key, old->block) != PHOTIC_OK) old->block = NULL;
    return old->block;
}

bool blocks_recall(Blocks *blocks, Key key, const void *place) {
    void *block = take(blocks, key);
    return block && point_at(blocks, key, place, block);
}

photic_status blocks_keep_value(Blocks *blocks, Key key, const void *value, size_t size) {
    return blocks_own(blocks, key_with(key, size), memory_copy(blocks->flat->host.memory, value, size, 1));
}

bool blocks_recall_value(Blocks *blocks, Key key, void *value, size_t size) {
    const void *block = take(blocks, key_with(key, size));
    if (block) memcpy(value, block, size);
    return block;
}

photic_status blocks_keep_image(Blocks *blocks, const KeyedImage *image) {
    TRY(blocks_own(blocks, image->key, image->image.pixels));
    return blocks_keep_value(blocks, image->key, &image->image, sizeof image->image);
}

bool blocks_recall_image(Blocks *blocks, KeyedImage *image) {
    if (!blocks_recall_value(blocks, image->key, &image->image, sizeof image->image)) return false;
    image->image.pixels = take(blocks, image->key);
    return image->image.pixels;
}
