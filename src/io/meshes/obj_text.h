/* The lines of an OBJ file, as arrays. */
#pragma once
#include "io/meshes/words.h"
#include "io/model_reader.h"

enum { OBJ_LAST_CORNER = 1 << 30 };

/* These count from 1, and 0 is none. A corner without a position is a gap between faces. */
typedef struct ObjCorner {
    uint32_t position; /* plus OBJ_LAST_CORNER where a face ends */
    uint32_t uv, normal;
} ObjCorner;

typedef enum ObjLine {
    OBJ_POSITION,
    OBJ_UV,
    OBJ_NORMAL,
    OBJ_FACE,
    OBJ_POINTS,
    OBJ_POLYLINE,
    OBJ_OTHER,
    OBJ_OBJECT,
    OBJ_GROUP,
    OBJ_MATERIAL,
    OBJ_LIBRARY /* these are statements */
} ObjLine;

typedef struct ObjStatement {
    ObjLine kind;
    Word name;
    size_t corner; /* the first after it */
} ObjStatement;

typedef struct ObjCounts {
    size_t vertices[OBJ_FACE]; /* positions, coordinates and normals */
    size_t corners, statements, skipped;
} ObjCounts;

typedef struct ObjText {
    ObjCounts counts;
    float (*positions)[3], (*uvs)[2];
    Quad *colors;      /* of positions; w is 1 where there is one */
    uint32_t *normals; /* packed */
    ObjCorner *corners;
    ObjStatement *statements;
    bool has_colors;
} ObjText;

/* Faces have three corners or more, all in range. Free it also after a failure. */
photic_status obj_read_text(const ModelLoad *load, ObjText *text, photic_error *error);
void obj_free_text(ObjText *text);
