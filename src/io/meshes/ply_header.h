/* What the header of a PLY file says. */
#pragma once
#include "io/meshes/words.h"

typedef enum PlyType {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT32,
    PLY_FLOAT64,
    PLY_NO_TYPE
} PlyType;

/* What a property is read as. */
typedef enum PlyRole {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_U,
    PLY_V,
    PLY_TEXTURE,
    PLY_CORNERS,
    PLY_CORNER_UVS, /* these two are lists */
    PLY_IGNORED,
    PLY_ROLE_COUNT
} PlyRole;

typedef struct PlyProperty {
    PlyType count_type; /* PLY_NO_TYPE unless it is a list */
    PlyType type;
    PlyRole role;
} PlyProperty;

typedef struct PlyElement {
    Word name;
    size_t count, first_property, property_count;
    unsigned roles; /* a bit for each that it has */
} PlyElement;

typedef struct PlyHeader {
    ARRAY(PlyElement) elements;
    ARRAY(PlyProperty) properties;
    ARRAY(Word) textures;
    bool is_text, is_big_endian;
    const char *body;
} PlyHeader;

/* Free it also after a failure. */
photic_status ply_read_header(Memory *memory, Bytes file, PlyHeader *header, photic_error *error);
void ply_free_header(PlyHeader *header);

static inline bool ply_has(const PlyElement *element, PlyRole role) { return element->roles >> role & 1; }
static inline size_t ply_size_of(PlyType type) {
    return type == PLY_FLOAT32 ? 4 : type == PLY_FLOAT64 ? 8 : 1u << type / 2;
}
