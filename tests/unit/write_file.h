/* Small input files for tests. */
#pragma once
#include "scratch.h"

static inline void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

/* Each ' becomes ", so that JSON and XML can be read in a C string. */
static inline void write_quoted(const char *path, const char *text) {
    char *copy = strdup(text);
    assert_non_null(copy);
    for (char *c = strchr(copy, '\''); c; c = strchr(c, '\'')) *c = '"';
    write_bytes(path, copy, strlen(copy));
    free(copy);
}

/* A PFM image of one pixel, with the value 0.5. */
static inline void write_grey_pixel(const char *path) {
    static const char BYTES[] = "Pf\n1 1\n-1\n\0\0\0\x3f";
    write_bytes(path, BYTES, sizeof BYTES - 1);
}

/* The nodes car > (body, wheel > bolt), spare and empty. Bolt has no material; the rest share the textured "paint". */
static inline void write_car(const char *path) {
    static const float CORNERS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    write_bytes("car.bin", CORNERS, sizeof CORNERS);
    write_grey_pixel("paint.pfm");
    write_quoted(
        path, "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 4, 5]}],"
              "'nodes': [{'name': 'car', 'children': [1, 2]}, {'name': 'body', 'mesh': 0},"
              "  {'name': 'wheel', 'mesh': 0, 'children': [3]}, {'name': 'bolt', 'mesh': 1},"
              "  {'name': 'spare', 'mesh': 0, 'translation': [0, 0, 3]}, {'name': 'empty'}],"
              "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, 'material': 0}]},"
              "  {'primitives': [{'attributes': {'POSITION': 0}}]}],"
              "'materials': [{'name': 'paint', 'alphaMode': 'MASK',"
              "  'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}, 'roughnessFactor': 0.25}}],"
              "'textures': [{'source': 0}], 'images': [{'uri': 'paint.pfm'}],"
              "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"
              "  {'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC2'}],"
              "'bufferViews': [{'buffer': 0, 'byteLength': 36}], 'buffers': [{'uri': 'car.bin', 'byteLength': 36}]}");
}
