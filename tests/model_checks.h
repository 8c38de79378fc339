/* What the tests and the fuzzers of the model readers share. */
#pragma once
#include <string.h>
#include <zlib.h>

#include "base/options.h"
#include "io/model.h"

/* Whether a reader has left only what the layers below may rely on. */
static inline bool scene_is_sound(const Scene *scene) {
    bool sound = true;
#define CHECK_OPTIONS(array, GROUP, member)         \
    for (size_t i = 0; i < scene->array.count; i++) \
    sound &= options_check(PHOTIC_GROUP_##GROUP, &scene->array.items[i] member, NULL) == PHOTIC_OK
    CHECK_OPTIONS(materials, MATERIAL, .options);
    CHECK_OPTIONS(textures, TEXTURE, .options);
    CHECK_OPTIONS(lights, LIGHT, .options);
    CHECK_OPTIONS(model_cameras, CAMERA, );
#undef CHECK_OPTIONS
    for (size_t i = 0; i < scene->images.count; i++) sound &= scene->images.items[i].image.pixels != NULL;
    for (size_t m = 0; m < scene->meshes.count; m++) {
        const Mesh *mesh = &scene->meshes.items[m].mesh;
        for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
            sound &= mesh->triangles[i / 3].corners[i % 3] < mesh->vertex_count &&
                     mesh->triangles[i / 3].slot < mesh->slot_count;
        for (size_t i = 0; i < mesh->vertex_count; i++)
            sound &= isfinite(vector_length(vector_of_floats(mesh->vertices[i].position))) != 0;
    }
    return sound;
}

static inline uint8_t *put_number(uint8_t *at, size_t number, size_t size) {
    for (size_t i = 0; i < size; i++) at[i] = (uint8_t)(i < sizeof number ? number >> 8 * i : 0);
    return at + size;
}

static inline uint8_t *put_entry_facts(uint8_t *at, const char *name, const void *data, size_t size) {
    at = put_number(put_number(at, 0, 10), crc32_z(0, data, size), 4);
    return put_number(put_number(put_number(at, size, 4), size, 4), strlen(name), 4);
}

/* A 3MF package around a model's XML, without compression. */
static inline Bytes package_3mf(Memory *memory, const void *xml, size_t size) {
    static const char RELATIONSHIPS[] = "<Relationship Type='/3dmodel' Target='/m'/>";
    const struct {
        const char *name;
        const void *data;
        size_t size;
    } entries[] = {{"_rels/.rels", RELATIONSHIPS, sizeof RELATIONSHIPS - 1}, {"m", xml, size}};
    uint8_t *start = allocate(memory, uint8_t, size + 512), *at = start;
    size_t offsets[3] = {0};
    for (size_t i = 0; i < 2; offsets[++i] = (size_t)(at - start)) {
        at = put_entry_facts(mempcpy(at, "PK\3\4", 4), entries[i].name, entries[i].data, entries[i].size);
        at = mempcpy(mempcpy(at, entries[i].name, strlen(entries[i].name)), entries[i].data, entries[i].size);
    }
    for (size_t i = 0; i < 2; i++) {
        at = put_entry_facts(mempcpy(at, "PK\1\2\0", 6), entries[i].name, entries[i].data, entries[i].size);
        at = mempcpy(put_number(put_number(at, 0, 10), offsets[i], 4), entries[i].name, strlen(entries[i].name));
    }
    at = put_number(put_number(mempcpy(at, "PK\5\6", 4), 0, 12), offsets[2], 6);
    return (Bytes){start, (size_t)(at - start)};
}
