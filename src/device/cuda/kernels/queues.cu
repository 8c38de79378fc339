/* The small kernels: the start and the end of a batch, and the sorting between its stages. */
#include <assert.h>

#include "device/cuda/kernels/threads.h"
#include "kernel/path/stages.h"

/* States go through block memory, so that a warp writes whole lines. That is four times as fast. */
ENTRY(start_paths, 1, Launch) {
    enum { STATE_QUADS = sizeof(PathState) / sizeof(Quad), LINE_QUADS = 8 };
    IN_BLOCK_STATIC Quad states[BLOCK_THREADS][STATE_QUADS | 1];
    static_assert(sizeof states <= 48 << 10, "the most block memory that a kernel gets");
    uint32_t first = BLOCK_INDEX * BLOCK_THREADS;
    FOR_EACH_THREAD (slot) {
        if (slot >= launch->count) break;
        start_path_in(&launch->kernel, true, slot, locate(true, states, slot - first));
        launch->rays[slot] = slot;
    }
    wait_for_block();
    uint32_t quads = uses_quad(&launch->kernel.scene, LINE_QUADS) ? STATE_QUADS : LINE_QUADS;
    FOR_EACH_IN_BLOCK (i, BLOCK_THREADS * quads)
        if (first + i / quads < launch->count)
            ((Quad *)&launch->kernel.batch.paths[first + i / quads])[i % quads] = states[i / quads][i % quads];
}

/* Sorts each tile of the queue by itself. That fills most warps with one material, and keeps neighbours together. */
ENTRY(sort_paths, 1, Launch) {
    IN_BLOCK_STATIC uint32_t entries[SORT_TILE], counts[KEY_COUNT], starts[KEY_COUNT];
    uint32_t *tile = launch->rays + (size_t)BLOCK_INDEX * SORT_TILE, left = launch->count - BLOCK_INDEX * SORT_TILE;
    uint32_t length = left < SORT_TILE ? left : (uint32_t)SORT_TILE;
    FOR_EACH_IN_BLOCK (key, KEY_COUNT) counts[key] = 0;
    wait_for_block();
    FOR_EACH_IN_BLOCK (i, length) {
        uint32_t key = shading_key(&launch->kernel, true, tile[i]);
        entries[i] = tile[i] | key << 24;
        fetch_and_add(&counts[key], 1);
    }
    wait_for_block();
    FOR_EACH_IN_BLOCK (key, KEY_COUNT) {
        uint32_t start = 0;
        for (uint32_t earlier = 0; earlier < key; earlier++) start += counts[earlier];
        starts[key] = start;
    }
    wait_for_block();
    FOR_EACH_IN_BLOCK (i, length) tile[fetch_and_add(&starts[entries[i] >> 24], 1)] = entries[i] & 0xffffffu;
}

ENTRY(accumulate_pixels, 1, Launch) {
    FOR_EACH_THREAD (place) {
        if (place >= launch->count) return;
        uint32_t invalid = accumulate_pixel(&launch->kernel, true, place);
        if (invalid) fetch_and_add(&launch->counters->invalid_samples, invalid);
    }
}

ENTRY(survey_tiles, 1, Launch) {
    FOR_EACH_THREAD (tile)
        if (tile < launch->count) survey_tile(&launch->kernel, true, tile);
}

/* Turns each output, read as pixel, index, step and dimension, into that sample: to hold against the CPU's bits. */
ENTRY(draw_samples, 1, Launch) {
    FOR_EACH_THREAD (i) {
        if (i >= launch->count) return;
        Quad *quad = &launch->kernel.batch.outputs[i];
        Sampler sampler =
            sampler_for(&launch->kernel.view.sampler, bits_of(quad->x), bits_of(quad->y), bits_of(quad->z));
        *quad = with_w(sample_3d(sampler, (Dimension)bits_of(quad->w)), 0);
    }
}
