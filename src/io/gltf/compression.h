/* Geometry that is compressed by meshoptimizer or Draco. */
#pragma once
#include "io/gltf/accessors.h"
#include "io/gltf/draco.h"

/* Expands a buffer view. `packing` is its extension's object, and `packed` the bytes that this names. */
Span meshopt_expand(Reader *reader, const json_t *packing, Span packed);

/* A primitive's Draco data; `mesh` is NULL if it has none. */
typedef struct Draco {
    const json_t *attributes;
    DracoMesh *mesh;
    void *claim;
} Draco;

/* Also sets `indices`, if the primitive is compressed. */
Draco draco_open(Reader *reader, const json_t *primitive, Accessor *indices);
void draco_close(Draco *draco);

/* Gives an attribute's accessor the decoded data, if that attribute is compressed. */
void draco_fill(Reader *reader, const Draco *draco, const char *name, Accessor *accessor);
