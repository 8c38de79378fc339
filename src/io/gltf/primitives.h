/* One primitive's triangles, and the vertices that they use. */
#pragma once
#include "io/gltf/compression.h"

typedef struct Primitive {
    const json_t *json, *attributes;
    size_t mode, triangle_count; /* no triangles for points and lines */
    Draco draco;
    Accessor indices, positions, normals, tangents, colors, uvs[2];
    /* Many primitives may share one long accessor, so each takes only what its triangles use. */
    Selection used;
} Primitive;

void primitive_open(Reader *reader, const json_t *json, Primitive *primitive);
void primitive_close(Primitive *primitive);

/* An attribute, or one of a morph target, with an element for each vertex. */
Accessor primitive_attribute(Reader *reader, const Primitive *primitive, const json_t *owner, const char *name,
                             uint32_t least, uint32_t most);

/* `first_vertex` is where the vertices in `used` start in the mesh. */
void primitive_write_triangles(const Primitive *primitive, uint32_t first_vertex, uint32_t slot, Triangle *triangles);
