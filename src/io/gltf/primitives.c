#include "io/gltf/primitives.h"

#include <stdlib.h>

#include "base/text.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

Accessor primitive_attribute(Reader *reader, const Primitive *primitive, const json_t *owner, const char *name,
                             uint32_t least, uint32_t most) {
    Accessor accessor = accessor_open(reader, owner, name, least, most);
    if (owner == primitive->attributes) draco_fill(reader, &primitive->draco, name, &accessor);
    if (accessor.data && primitive->positions.data && accessor.count != primitive->positions.count)
        refuse(reader, owner, name, "has %zu elements, but POSITION has %zu", accessor.count,
               primitive->positions.count);
    if (!is_ok(reader)) accessor_close(&accessor);
    return accessor;
}

static int compare_indices(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void list_used_vertices(Reader *reader, Primitive *primitive) {
    const Accessor *indices = &primitive->indices;
    uint32_t *list = reader_allocate(reader, indices->count, sizeof *list);
    if (!list) return;
    for (size_t i = 0; i < indices->count; i++) list[i] = accessor_index(indices, i);
    qsort(list, indices->count, sizeof *list, compare_indices);
    size_t count = 0;
    for (size_t i = 0; i < indices->count; i++)
        if (!count || list[i] != list[count - 1]) list[count++] = list[i];
    primitive->used = (Selection){0, count, list};
}

static void find_used_vertices(Reader *reader, Primitive *primitive) {
    const Accessor indices = primitive->indices;
    primitive->used = (Selection){0, primitive->positions.count, NULL};
    if (!indices.data) return;
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (size_t i = 0; i < indices.count; i++) {
        uint32_t index = accessor_index(&indices, i);
        lowest = index < lowest ? index : lowest;
        highest = index > highest ? index : highest;
    }
    if (highest >= primitive->positions.count)
        refuse(reader, primitive->json, "indices", "names vertex %u, but there are only %zu", highest,
               primitive->positions.count);
    primitive->used = (Selection){lowest, (size_t)highest - lowest + 1, NULL};
    if (primitive->used.count > indices.count) list_used_vertices(reader, primitive);
}

static void open_attributes(Reader *reader, Primitive *primitive) {
    const json_t *owner = primitive->attributes;
    primitive->normals = primitive_attribute(reader, primitive, owner, "NORMAL", 3, 3);
    if (primitive->normals.data) primitive->tangents = primitive_attribute(reader, primitive, owner, "TANGENT", 4, 4);
    primitive->colors = primitive_attribute(reader, primitive, owner, "COLOR_0", 3, 4);
    primitive->colors.normalized = true; /* as it must be, though some exporters leave that out */
    const GltfMaterial *material = gltf_material_of(reader, primitive->json, reader->gltf->variant);
    for (int set = 0; set < 2; set++) {
        char name[32];
        text_format(name, sizeof name, "TEXCOORD_%zu", material->uv_sets[set]);
        primitive->uvs[set] = primitive_attribute(reader, primitive, owner, name, 2, 2);
    }
}

void primitive_open(Reader *reader, const json_t *json, Primitive *primitive) {
    *primitive = (Primitive){.json = json, .mode = get_size(reader, json, "mode", MODE_TRIANGLES)};
    require(reader, json, "attributes");
    primitive->attributes = get_object(reader, json, "attributes");
    if (primitive->mode > MODE_FAN) refuse(reader, json, "mode", "%zu is not a mode of glTF", primitive->mode);
    if (primitive->mode < MODE_TRIANGLES) reader->gltf->skipped_primitives++;
    if (primitive->mode < MODE_TRIANGLES || !is_ok(reader)) return;

    primitive->draco = draco_open(reader, json, &primitive->indices);
    if (primitive->draco.mesh)
        primitive->mode = MODE_TRIANGLES;
    else
        primitive->indices = accessor_open_indices(reader, json, "indices");
    primitive->positions = primitive_attribute(reader, primitive, primitive->attributes, "POSITION", 3, 3);
    size_t corners = primitive->indices.data ? primitive->indices.count : primitive->positions.count;
    if (!primitive->positions.data || corners < 3) return;
    primitive->triangle_count = primitive->mode == MODE_TRIANGLES ? corners / 3 : corners - 2;
    if (reader_spend(reader, json, primitive->triangle_count, sizeof(Triangle))) find_used_vertices(reader, primitive);
    open_attributes(reader, primitive);
}

void primitive_close(Primitive *primitive) {
    Accessor *accessors[] = {&primitive->indices, &primitive->positions, &primitive->normals, &primitive->tangents,
                             &primitive->colors,  &primitive->uvs[0],    &primitive->uvs[1]};
    for (size_t i = 0; i < sizeof accessors / sizeof(Accessor *); i++) accessor_close(accessors[i]);
    memory_free((void *)primitive->used.list);
    draco_close(&primitive->draco);
}

/* Which entry of the indices a corner of a triangle is. */
static inline size_t entry_of(size_t mode, size_t triangle, size_t corner) {
    if (mode == MODE_TRIANGLES) return 3 * triangle + corner;
    if (mode == MODE_FAN) return corner == 2 ? 0 : triangle + 1 + corner;
    return triangle + (corner && triangle % 2 ? 3 - corner : corner);
}

static inline uint32_t place_among(Selection used, uint32_t vertex) {
    if (!used.list) return vertex - (uint32_t)used.first;
    return (uint32_t)((const uint32_t *)bsearch(&vertex, used.list, used.count, sizeof vertex, compare_indices) -
                      used.list);
}

void primitive_write_triangles(const Primitive *primitive, uint32_t first_vertex, uint32_t slot, Triangle *triangles) {
    const Primitive own = *primitive; /* a copy, which the stores below cannot change */
    for (size_t i = 0; i < own.triangle_count; i++) {
        for (size_t corner = 0; corner < 3; corner++) {
            size_t entry = entry_of(own.mode, i, corner);
            uint32_t vertex = own.indices.data ? accessor_index(&own.indices, entry) : (uint32_t)entry;
            triangles[i].corners[corner] = first_vertex + place_among(own.used, vertex);
        }
        triangles[i].slot = slot;
    }
}
