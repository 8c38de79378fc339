#include "io/gltf/accessors.h"

#include <string.h>

static size_t component_size(ComponentType type) {
    return type <= COMPONENT_UINT8 ? 1 : type <= COMPONENT_UINT16 ? 2 : 4;
}

size_t accessor_element_size(const Accessor *accessor) { return accessor->width * component_size(accessor->type); }

static ComponentType get_component_type(Reader *reader, const json_t *owner) {
    require(reader, owner, "componentType");
    size_t type = get_size(reader, owner, "componentType", COMPONENT_FLOAT);
    if (type >= COMPONENT_INT8 && type <= COMPONENT_FLOAT && type != COMPONENT_UINT32 - 1) return (ComponentType)type;
    refuse(reader, owner, "componentType", "%zu is not a type of glTF", type);
    return COMPONENT_FLOAT;
}

static void check_index_type(Reader *reader, const Accessor *accessor) {
    if (accessor->type != COMPONENT_UINT8 && accessor->type != COMPONENT_UINT16 && accessor->type != COMPONENT_UINT32)
        refuse(reader, accessor->json, "componentType", "indices must be unsigned integers");
}

/* Points the accessor at the view and offset that its JSON names. */
static void bind_view(Reader *reader, Accessor *accessor) {
    Span view = gltf_need_view(reader, accessor->json);
    size_t offset = get_size(reader, accessor->json, "byteOffset", 0), size = accessor_element_size(accessor);
    if (!accessor->stride) accessor->stride = size;
    if (!is_ok(reader)) return;
    if (accessor->stride < size || accessor->stride > UINT16_MAX)
        refuse(reader, accessor->json, NULL, "elements of %zu bytes do not suit a byteStride of %zu", size,
               accessor->stride);
    size_t end = offset + (accessor->count ? (accessor->count - 1) * accessor->stride + size : 0);
    if (end > view.size)
        refuse(reader, accessor->json, NULL, "%zu elements end at byte %zu of a buffer view of %zu", accessor->count,
               end, view.size);
    if (is_ok(reader)) accessor->data = view.data + offset;
}

/* Replaces the data by a copy that has the sparse values. */
static void apply_sparse(Reader *reader, const json_t *sparse, Accessor *accessor) {
    if (!require(reader, sparse, "count") || !require(reader, sparse, "indices") || !require(reader, sparse, "values"))
        return;
    size_t count = get_size(reader, sparse, "count", 0), size = accessor_element_size(accessor);
    Accessor places = {.json = get_object(reader, sparse, "indices"), .count = count, .width = 1};
    Accessor values = {.json = get_object(reader, sparse, "values"), .count = count, .width = accessor->width};
    places.type = get_component_type(reader, places.json);
    values.type = accessor->type;
    check_index_type(reader, &places);
    bind_view(reader, &places);
    bind_view(reader, &values);
    if (!places.data || !values.data || !reader_spend(reader, accessor->json, accessor->count, size)) return;
    uint8_t *copy = reader_allocate(reader, accessor->count, size);
    if (!copy) return;
    for (size_t i = 0; accessor->stride && i < accessor->count; i++)
        memcpy(copy + i * size, accessor->data + i * accessor->stride, size);
    for (size_t i = 0; i < count && is_ok(reader); i++) {
        size_t place = accessor_index(&places, i);
        if (place < accessor->count)
            memcpy(copy + place * size, values.data + i * size, size);
        else
            refuse(reader, places.json, NULL, "entry %zu names element %zu of %zu", i, place, accessor->count);
    }
    accessor->data = accessor->owned = copy;
    accessor->stride = size;
}

static uint32_t get_width(Reader *reader, const json_t *json) {
    static const char *const TYPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
    static const uint32_t WIDTHS[] = {1, 2, 3, 4, 16};
    require(reader, json, "type");
    return WIDTHS[get_choice(reader, json, "type", TYPES)];
}

Accessor accessor_open(Reader *reader, const json_t *owner, const char *key, uint32_t least, uint32_t most) {
    static const uint8_t ZEROS[16 * sizeof(float)] = {0};
    const Gltf *gltf = reader->gltf;
    const json_t *json = json_array_get(gltf->lists.accessors, get_index(reader, owner, key, gltf->lists.accessors));
    if (!json || !require(reader, json, "count")) return (Accessor){0};
    Accessor accessor = {.json = json, .data = ZEROS, .count = get_size(reader, json, "count", 0)};
    accessor.width = get_width(reader, json);
    accessor.type = get_component_type(reader, json);
    accessor.normalized = get_flag(reader, json, "normalized", false);
    if (accessor.width < least || accessor.width > most)
        refuse(reader, owner, key, "needs elements of %u numbers, but its accessor's have %u", most, accessor.width);
    if (accessor.count > UINT32_MAX) refuse(reader, json, "count", "may be at most %u", UINT32_MAX);

    const json_t *view = json_array_get(gltf->lists.views, get_index(reader, json, "bufferView", gltf->lists.views));
    const json_t *sparse = get_object(reader, json, "sparse");
    accessor.stride = get_size(reader, view, "byteStride", 0);
    if (view) bind_view(reader, &accessor);
    if (sparse) apply_sparse(reader, sparse, &accessor);
    if (!view && !sparse) reader_spend(reader, json, accessor.count, accessor_element_size(&accessor));
    if (!is_ok(reader)) accessor_close(&accessor);
    return accessor;
}

Accessor accessor_open_indices(Reader *reader, const json_t *owner, const char *key) {
    Accessor accessor = accessor_open(reader, owner, key, 1, 1);
    if (accessor.data) check_index_type(reader, &accessor);
    if (!is_ok(reader)) accessor_close(&accessor);
    return accessor;
}

void accessor_close(Accessor *accessor) {
    memory_free(accessor->owned);
    *accessor = (Accessor){0};
}

static inline const uint8_t *element_at(const Accessor *accessor, Selection selection, size_t i) {
    return accessor->data +
           (selection.list ? selection.list[selection.first + i] : selection.first + i) * accessor->stride;
}

/* With `size` a constant, each copy is a move or two. */
static inline void copy_floats(Accessor accessor, Selection selection, float *out, size_t step, size_t size) {
    for (size_t i = 0; i < selection.count; i++) memcpy(out + i * step, element_at(&accessor, selection, i), size);
}

static float integer_at(const uint8_t *at, ComponentType type, bool normalized) {
    static const float LARGEST[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, 0, (float)UINT32_MAX};
    float value = 0;
    switch (type) {
    case COMPONENT_INT8: value = (int8_t)at[0]; break;
    case COMPONENT_INT16: value = (int16_t)(at[0] | at[1] << 8); break;
    default: value = (float)accessor_index(&(Accessor){.data = at, .type = type}, 0);
    }
    if (!normalized) return value;
    value /= LARGEST[type - COMPONENT_INT8];
    return value < -1 ? -1 : value;
}

void accessor_read(const Accessor *accessor, Selection selection, float *out, size_t step) {
    if (accessor->type == COMPONENT_FLOAT) {
        switch (accessor->width) {
        case 2: copy_floats(*accessor, selection, out, step, 2 * sizeof *out); break;
        case 3: copy_floats(*accessor, selection, out, step, 3 * sizeof *out); break;
        default: copy_floats(*accessor, selection, out, step, accessor->width * sizeof *out);
        }
        return;
    }
    size_t size = component_size(accessor->type);
    for (size_t i = 0; i < selection.count; i++) {
        const uint8_t *element = element_at(accessor, selection, i);
        for (size_t k = 0; k < accessor->width; k++)
            out[i * step + k] = integer_at(element + k * size, accessor->type, accessor->normalized);
    }
}
