/* Typed, checked arrays inside buffers. */
#pragma once
#include "io/gltf/gltf.h"

typedef enum {
    COMPONENT_INT8 = 5120,
    COMPONENT_UINT8,
    COMPONENT_INT16,
    COMPONENT_UINT16,
    COMPONENT_UINT32 = 5125,
    COMPONENT_FLOAT
} ComponentType;

/* All `count` elements lie in `data`, which is NULL for an accessor that is absent or was refused. */
typedef struct Accessor {
    const json_t *json;
    const uint8_t *data;
    size_t count, stride;
    uint32_t width; /* components of an element */
    ComponentType type;
    bool normalized;
    void *owned;
} Accessor;

/* `count` elements from `first`, or if `list` is not NULL, those that it names from its entry `first`. */
typedef struct Selection {
    size_t first, count;
    const uint32_t *list;
} Selection;

/* Opens the accessor that `owner` names by `key`, if any. Its elements must have `least` to `most` components. */
Accessor accessor_open(Reader *reader, const json_t *owner, const char *key, uint32_t least, uint32_t most);
Accessor accessor_open_indices(Reader *reader, const json_t *owner, const char *key);
void accessor_close(Accessor *accessor);
size_t accessor_element_size(const Accessor *accessor);

/* Writes each element as `width` floats, `step` floats after the one before. */
void accessor_read(const Accessor *accessor, Selection selection, float *out, size_t step);

static inline void accessor_read_one(const Accessor *accessor, size_t index, float *out) {
    accessor_read(accessor, (Selection){index, 1, NULL}, out, 0);
}

static inline uint32_t accessor_index(const Accessor *accessor, size_t index) {
    const uint8_t *at = accessor->data + index * accessor->stride;
    if (accessor->type == COMPONENT_UINT32) return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
    return accessor->type == COMPONENT_UINT16 ? at[0] | (uint32_t)at[1] << 8 : at[0];
}
