#include "device/cuda/upload.h"

#include <stdlib.h>
#include <string.h>

/* What one or more links point to. */
typedef struct Block {
    const char *source;
    size_t bytes, offset;
    Key key;
    bool is_there; /* from the previous commit */
    char *patched; /* a copy with the GPU's pointers, if it holds any */
} Block;

typedef struct Blocks {
    Block *items; /* by address */
    size_t count;
} Blocks;

static int by_address(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const Block *)a)->source, second = (uintptr_t)((const Block *)b)->source;
    return (first > second) - (first < second);
}

static void list_blocks(const FlatScene *flat, Blocks *blocks) {
    Block *items = blocks->items;
    for (size_t i = 0; i < flat->links.count; i++)
        items[i] = (Block){.source = *flat->links.items[i].place,
                           .bytes = flat->links.items[i].bytes,
                           .key = flat->links.items[i].key};
    qsort(items, flat->links.count, sizeof *items, by_address);
    for (size_t i = 0; i < flat->links.count; i++) {
        if (!blocks->count || items[i].source != items[blocks->count - 1].source) items[blocks->count++] = items[i];
        /* Meshes share arrays under several keys, and any one of them would do. */
        if (items[i].key > items[blocks->count - 1].key) items[blocks->count - 1].key = items[i].key;
    }
}

/* Like the host's, each can be read for a quad past its end. */
static size_t room_for(const Block *block) { return gpu_aligned(block->bytes + sizeof(Quad)); }

/* Blocks that are there stay, and the others follow the last of them: first those with keys, which may stay next time.
 * Returns where they end. */
static size_t lay_out(const KeyTable *offsets, const Blocks *blocks) {
    size_t end = 0;
    for (Block *block = blocks->items; block < array_end(blocks); block++) {
        block->is_there = block->key && key_table_get(offsets, block->key, &block->offset);
        if (block->is_there && block->offset + room_for(block) > end) end = block->offset + room_for(block);
    }
    for (int has_key = 1; has_key >= 0; has_key--)
        for (Block *block = blocks->items; block < array_end(blocks); block++) {
            if (block->is_there || (block->key != 0) != has_key) continue;
            block->offset = end;
            end += room_for(block);
        }
    return end;
}

/* The last one that starts at or before the address. */
static Block *block_at(const Blocks *blocks, const void *address) {
    size_t low = 0, high = blocks->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *((uintptr_t)blocks->items[middle].source <= (uintptr_t)address ? &low : &high) = middle;
    }
    return &blocks->items[low];
}

static bool patch_links(const FlatScene *flat, const Blocks *blocks, Upload *upload) {
    upload->scene = flat->kernel;
    Block top = {(const char *)&flat->kernel, sizeof flat->kernel, .patched = (char *)&upload->scene};
    for (size_t i = 0; i < flat->links.count; i++) {
        const void *const *place = flat->links.items[i].place;
        Block *holder =
            (uintptr_t)place - (uintptr_t)top.source < top.bytes ? &top : block_at(blocks, (const void *)place);
        if (!holder->patched) holder->patched = memory_copy(flat->host.memory, holder->source, holder->bytes, 1);
        if (!holder->patched) return false;
        const char *target = *place ? upload->arrays.address + block_at(blocks, *place)->offset : NULL;
        memcpy(holder->patched + ((const char *)place - holder->source), (const void *)&target, sizeof target);
    }
    return true;
}

/* A scene that outgrows its buffer is being edited, and may grow again. */
static size_t with_spare_room(const Buffer *buffer, size_t bytes) {
    return buffer->address ? bytes + bytes / 4 + (1 << 20) : bytes;
}

static void upload_trees(Gpu *gpu, const SceneBvh *bvh, Upload *upload) {
    size_t bytes = (bvh->quad_count + 1) * sizeof(Quad);
    bool fits = upload->trees.address && upload->trees.bytes >= bytes;
    if (!fits && !gpu_reserve(gpu, &upload->trees, with_spare_room(&upload->trees, bytes))) return;
    Quad *quads = (Quad *)upload->trees.address;
    upload->bvh = (KernelBvh){quads, bvh->root};
    for (const PlacedTree *placed = bvh->trees; placed < bvh->trees + bvh->tree_count; placed++)
        if (placed->tree.nodes && (placed->is_changed || !fits))
            gpu_upload(gpu, quads + placed->start, placed->tree.nodes, tree_quads(&placed->tree) * sizeof(Quad));
}

static bool upload_arrays(Gpu *gpu, const FlatScene *flat, const Blocks *blocks, Upload *upload) {
    if (!upload->arrays.address || lay_out(&upload->offsets, blocks) > upload->arrays.bytes) {
        size_t bytes = lay_out(&(KeyTable){0}, blocks);
        if (bytes + bytes / 8 > upload->arrays.bytes &&
            !gpu_reserve(gpu, &upload->arrays, with_spare_room(&upload->arrays, bytes)))
            return true;
    }
    memory_free(upload->offsets.entries);
    if (!key_table_create(flat->host.memory, blocks->count, &upload->offsets) || !patch_links(flat, blocks, upload))
        return false;
    for (const Block *block = blocks->items; block < array_end(blocks); block++) {
        if (block->key) key_table_put(&upload->offsets, block->key, block->offset);
        if (!block->is_there)
            gpu_upload(gpu, upload->arrays.address + block->offset, block->patched ? block->patched : block->source,
                       block->bytes);
    }
    return true;
}

bool upload_scene(Gpu *gpu, const FlatScene *flat, const SceneBvh *bvh, Upload *upload) {
    Blocks blocks = {allocate(flat->host.memory, Block, flat->links.count), 0};
    if (blocks.items) list_blocks(flat, &blocks);
    upload_trees(gpu, bvh, upload);
    bool has_memory = blocks.items && upload_arrays(gpu, flat, &blocks, upload);
    for (size_t i = 0; blocks.items && i < blocks.count; i++) memory_free(blocks.items[i].patched);
    memory_free(blocks.items);
    gpu_wait(gpu);
    upload->is_current = has_memory && !gpu_has_failed(gpu);
    if (!upload->is_current) {
        gpu_free(gpu, &upload->trees);
        gpu_free(gpu, &upload->arrays);
    }
    return has_memory;
}

void upload_destroy(Gpu *gpu, Upload *upload) {
    if (!upload) return;
    gpu_discard(gpu, &upload->trees);
    gpu_discard(gpu, &upload->arrays);
    memory_free(upload->offsets.entries);
    memory_free(upload);
}
