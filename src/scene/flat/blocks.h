/* The blocks that a flat scene owns. One that is costly to fill is kept under a key made of all that went into it, and
 * the next commit recalls it instead of filling it again. */
#pragma once
#include "scene/flat/flat_scene.h"

typedef struct Blocks {
    FlatScene *flat;
    FlatScene *previous; /* may be NULL */
    KeyTable kept;       /* of its blocks */
} Blocks;

/* Free `kept.entries` with memory_free. These fail only for want of memory, and leave the message to the caller. */
photic_status blocks_open(FlatScene *flat, FlatScene *previous, Blocks *blocks);

/* Takes over a block, which is freed at once if that fails. Passes on a NULL as a failure. A key of 0 is none. */
photic_status blocks_own(Blocks *blocks, Key key, void *block);
/* Records a pointer that the kernels follow. A null one needs no record. */
photic_status blocks_link(Blocks *blocks, Key key, const void *place, size_t bytes);

/* Allocates an owned array, and links the pointer at `place` to it. NULL when out of memory. */
void *blocks_allocate(Blocks *blocks, Key key, const void *place, size_t count, size_t size);
/* The same with the previous commit's array. False if there is none. */
bool blocks_recall(Blocks *blocks, Key key, const void *place);

/* For a few bytes that go with such arrays. */
photic_status blocks_keep_value(Blocks *blocks, Key key, const void *value, size_t size);
bool blocks_recall_value(Blocks *blocks, Key key, void *value, size_t size);

typedef struct KeyedImage {
    Image image;
    Key key;
} KeyedImage;

/* Both go by `image->key`. The first takes over the pixels. */
photic_status blocks_keep_image(Blocks *blocks, const KeyedImage *image);
bool blocks_recall_image(Blocks *blocks, KeyedImage *image);
