/* What photic-vdb writes to its standard output: a header, then that many blocks. */
#pragma once
#include <stdint.h>

enum { VDB_LEAF_SIDE = 8, VDB_LEAF_CELLS = 512 };

typedef struct VdbHeader {
    char refusal[400];           /* empty if all is well */
    int32_t min[3], max[3];      /* the first and last active voxel */
    double index_to_world[3][4]; /* a voxel's centre has whole coordinates */
    uint64_t block_count;
} VdbHeader;

/* A leaf, or a larger tile in which the cells repeat. */
typedef struct VdbBlock {
    int32_t origin[3], side;
    float cells[VDB_LEAF_CELLS]; /* X fastest */
} VdbBlock;
