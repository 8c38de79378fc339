#include "device/cuda/upload.h"

#include <stdlib.h>
#include <string.h>

/* What one or more links point to. */
typedef struct Block {
    const char *source;
    size_t bytes, offset;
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

/* Returns where they end, if laid out from `offset`. Like the host's, each can be read for a quad past its end. */
static size_t list_blocks(const FlatScene *flat, size_t offset, Blocks *blocks) {
    Block *items = blocks->items;
    for (size_t i = 0; i < flat->links.count; i++)
        items[i] = (Block){.source = *flat->links.items[i].place, .bytes = flat->links.items[i].bytes};
    qsort(items, flat->links.count, sizeof *items, by_address);
    for (size_t i = 0; i < flat->links.count; i++) {
        if (!blocks->count || items[i].source != items[blocks->count - 1].source) items[blocks->count++] = items[i];
        if (items[i].bytes > items[blocks->count - 1].bytes) items[blocks->count - 1].bytes = items[i].bytes;
    }
    for (size_t i = 0; i < blocks->count; i++) {
        items[i].offset = offset;
        offset += gpu_aligned(items[i].bytes + sizeof(Quad));
    }
    return offset;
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
    Block top = {(const char *)&flat->kernel, sizeof flat->kernel, 0, (char *)&upload->scene};
    for (size_t i = 0; i < flat->links.count; i++) {
        const void *const *place = flat->links.items[i].place;
        Block *holder =
            (uintptr_t)place - (uintptr_t)top.source < top.bytes ? &top : block_at(blocks, (const void *)place);
        if (!holder->patched) holder->patched = memory_copy(flat->host.memory, holder->source, holder->bytes, 1);
        if (!holder->patched) return false;
        const char *target = *place ? upload->buffer.address + block_at(blocks, *place)->offset : NULL;
        memcpy(holder->patched + ((const char *)place - holder->source), (const void *)&target, sizeof target);
    }
    return true;
}

static void upload_trees(Gpu *gpu, const SceneBvh *bvh, Upload *upload) {
    Quad *quads = (Quad *)upload->buffer.address;
    upload->bvh = (KernelBvh){quads, world_tree(bvh)->start};
    for (const PlacedTree *placed = bvh->trees; placed < bvh->trees + bvh->tree_count; placed++)
        gpu_upload(gpu, quads + placed->start, placed->tree.nodes, tree_quads(&placed->tree) * sizeof(Quad));
}

bool upload_scene(Gpu *gpu, const FlatScene *flat, const SceneBvh *bvh, Upload *upload) {
    Blocks blocks = {allocate(flat->host.memory, Block, flat->links.count), 0};
    if (!blocks.items) return false;
    size_t bytes = list_blocks(flat, gpu_aligned(bvh->quad_count * sizeof(Quad)), &blocks);
    bool has_room = gpu_reserve(gpu, &upload->buffer, bytes),
         is_patched = has_room && patch_links(flat, &blocks, upload);
    if (is_patched) upload_trees(gpu, bvh, upload);
    for (size_t i = 0; i < blocks.count; i++) {
        Block *block = &blocks.items[i];
        if (is_patched && block->source)
            gpu_upload(gpu, upload->buffer.address + block->offset, block->patched ? block->patched : block->source,
                       block->bytes);
        memory_free(block->patched);
    }
    memory_free(blocks.items);
    gpu_wait(gpu);
    if (!is_patched || gpu_has_failed(gpu)) gpu_free(gpu, &upload->buffer);
    return is_patched || !has_room;
}
