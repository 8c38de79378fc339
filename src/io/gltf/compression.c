#include "io/gltf/compression.h"

#include <meshoptimizer.h>

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL, FILTER_COLOR };

/* The library asserts these rather than checking them. */
static bool suits(int mode, int filter, size_t count, size_t stride) {
    if (mode != MODE_ATTRIBUTES)
        return filter == FILTER_NONE && (stride == 2 || stride == 4) && (mode == MODE_INDICES || count % 3 == 0);
    if (filter == FILTER_QUATERNION) return stride == 8;
    if (filter == FILTER_OCTAHEDRAL || filter == FILTER_COLOR) return stride == 4 || stride == 8;
    return stride && stride % 4 == 0 && stride <= 256;
}

Span meshopt_expand(Reader *reader, const json_t *packing, Span packed) {
    static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", NULL};
    static int (*const DECODE[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const UNFILTER[])(void *, size_t, size_t) = {NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                                               meshopt_decodeFilterExp, meshopt_decodeFilterColor};
    int mode = get_choice(reader, packing, "mode", MODES), filter = get_choice(reader, packing, "filter", FILTERS);
    size_t count = get_size(reader, packing, "count", 0), stride = get_size(reader, packing, "byteStride", 0);
    if (!suits(mode, filter, count, stride))
        refuse(reader, packing, NULL, "%zu elements of %zu bytes do not suit mode %s with filter %s", count, stride,
               MODES[mode], FILTERS[filter]);
    reader_spend(reader, packing, count, stride);
    uint8_t *data = reader_allocate(reader, count, stride);
    if (!data) return (Span){0};
    if (DECODE[mode](data, count, stride, packed.data, packed.size) != 0)
        refuse(reader, packing, NULL, "the compressed data is damaged");
    else if (filter != FILTER_NONE)
        UNFILTER[filter](data, count, stride);
    return (Span){data, count * stride, data};
}

#ifdef PHOTIC_WITH_DRACO

/* Draco was seen to take some 270 bytes for a vertex with a normal and coordinates. */
static void *claim_decoder(Reader *reader, const json_t *primitive) {
    const json_t *accessors = reader->gltf->lists.accessors;
    uint32_t positions = get_index(reader, get_object(reader, primitive, "attributes"), "POSITION", accessors);
    double bytes = 300 * (double)get_size(reader, json_array_get(accessors, positions), "count", 0);
    return memory_claim(reader->gltf->memory, bytes, bytes);
}

Draco draco_open(Reader *reader, const json_t *primitive, Accessor *indices) {
    const json_t *extension = get_extension(reader, primitive, "KHR_draco_mesh_compression");
    Draco draco = {get_object(reader, extension, "attributes"), NULL, NULL};
    if (!extension) return draco;
    Span bytes = gltf_need_view(reader, extension);
    draco.claim = claim_decoder(reader, primitive);
    if (!is_ok(reader) || !reader_has_memory(reader, draco.claim)) return draco;
    char cause[256];
    photic_status status = draco_decode(bytes.data, bytes.size, &draco.mesh, cause, sizeof cause);
    if (status != PHOTIC_OK) {
        adopt(reader, extension, fail(reader->error, status, "the compressed data cannot be decoded: %s", cause));
        return draco;
    }
    *indices = (Accessor){.json = extension, .stride = sizeof(uint32_t), .width = 1, .type = COMPONENT_UINT32};
    indices->data = (const uint8_t *)draco_indices(draco.mesh, &indices->count);
    if (!indices->count) refuse(reader, extension, NULL, "the compressed data has no triangles");
    return draco;
}

void draco_close(Draco *draco) {
    draco_free(draco->mesh);
    memory_free(draco->claim);
}

void draco_fill(Reader *reader, const Draco *draco, const char *name, Accessor *accessor) {
    size_t id = get_size(reader, draco->attributes, name, SIZE_MAX);
    if (!draco->mesh || !accessor->data || id == SIZE_MAX) return;
    DracoLayout layout;
    if (!draco_find_attribute(draco->mesh, (uint32_t)id, &layout) || layout.width != accessor->width) {
        refuse(reader, draco->attributes, name, "the compressed data has no attribute %zu of that type", id);
        return;
    }
    accessor->type = (ComponentType)layout.type;
    accessor->count = layout.count;
    accessor->stride = accessor_element_size(accessor);
    reader_spend(reader, accessor->json, accessor->count, accessor->stride);
    memory_free(accessor->owned);
    accessor->data = accessor->owned = reader_allocate(reader, accessor->count, accessor->stride);
    if (accessor->owned && !draco_copy_attribute(draco->mesh, (uint32_t)id, accessor->owned))
        refuse(reader, draco->attributes, name, "the compressed data is damaged");
}

#else

Draco draco_open(Reader *reader, const json_t *primitive, Accessor *indices) {
    (void)indices;
    const json_t *extension = get_extension(reader, primitive, "KHR_draco_mesh_compression");
    Accessor plain = accessor_open(reader, get_object(reader, primitive, "attributes"), "POSITION", 3, 3);
    if (extension && is_ok(reader) && !json_object_get(plain.json, "bufferView"))
        adopt(reader, extension, fail(reader->error, PHOTIC_UNAVAILABLE, "this Photic was built without Draco"));
    accessor_close(&plain);
    return (Draco){0};
}

void draco_close(Draco *draco) { (void)draco; }

void draco_fill(Reader *reader, const Draco *draco, const char *name, Accessor *accessor) {
    (void)reader, (void)draco, (void)name, (void)accessor;
}

#endif
