/* Meshes and instances as the kernels read them. Records are whole quads, so that a vector loads them by rows. */
#pragma once
#include <stdint.h>

#define QUAD_ALIGNED __attribute__((aligned(16)))

typedef struct QUAD_ALIGNED Quad {
    float x, y, z, w;
} Quad;

#define NONE 0xffffffffu /* in place of an index */

/* A packed normal is two signed 16-bit octahedral coordinates, or this. */
#define FLAT_NORMAL 0x80008000u

typedef struct QUAD_ALIGNED Vertex {
    float position[3];
    uint32_t normal;
} Vertex;

typedef struct QUAD_ALIGNED Triangle {
    uint32_t corners[3];
    uint32_t slot; /* which of the instance's materials */
} Triangle;

typedef struct QUAD_ALIGNED KernelMesh {
    const Vertex *vertices;
    const Triangle *triangles;
    const float *uvs[2];  /* these five may be null */
    const Quad *tangents; /* w is the bitangent's sign; zero means none */
    const Quad *colors;
    const Quad *drifts; /* how far each vertex moves while the shutter is open */
    uint32_t vertex_count, triangle_count;
} KernelMesh;

/* A ray meets an instance if their masks share a bit. */
enum { RAY_SEES_OBJECTS = 1, RAY_SEES_CATCHERS = 2, RAY_SEES_ALL = 3 };

enum {
    INSTANCE_MASK = RAY_SEES_ALL,
    INSTANCE_HAS_HOLES = 4, /* some material is partly transparent, so candidate hits go through the alpha test */
    INSTANCE_MIRRORED = 8,
    INSTANCE_HAS_SECOND_UV = 16,
    INSTANCE_HAS_VERTEX_COLORS = 32,
    INSTANCE_HAS_PANES = 256, /* its triangles of MATERIAL_PANE lie within the scene's pane boxes */
    INSTANCE_DISPLACED = 512
};

typedef struct QUAD_ALIGNED KernelInstance {
    Quad to_world[3]; /* rows */
    uint32_t mesh;
    uint32_t first_slot; /* into KernelScene.slots */
    uint32_t flags;
    uint32_t motion; /* NONE, or where its rows at time 1 start in KernelScene.motions */
    float color[3];
    uint32_t first_emitter; /* NONE, or where its triangles start in KernelScene.triangle_emitters */
} KernelInstance;
