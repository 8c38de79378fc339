/* Lights as the kernels read them. */
#pragma once
#include "kernel/geometry_data.h"

enum { MOST_LIGHT_GROUPS = 16 }; /* numbered from 1; 0 is none */

/* The light tree (Conty Estevez and Kulla 2018) in depth-first order: a node's left child follows it. */
typedef struct QUAD_ALIGNED LightNode {
    Quad sphere;            /* bounds the lights; a negative radius means that some shine to both sides */
    Quad cone;              /* an axis, and the cosine of the angle within which their normals lie */
    float power;            /* the most intensity that they can add up to */
    uint32_t right;         /* 0 in a leaf */
    uint32_t next;          /* the first node after this subtree, with NODE_HAS_LAMP_AREA */
    uint32_t first_emitter; /* emitters are in the order of the leaves */
} LightNode;

#define NODE_HAS_LAMP_AREA 0x80000000u /* rays can meet a lamp in this subtree */

enum { EMITTER_TRIANGLE, EMITTER_RECT, EMITTER_SPHERE };

typedef struct QUAD_ALIGNED Emitter {
    uint32_t kind;
    uint32_t owner; /* an instance or a lamp */
    uint32_t triangle;
    uint32_t unused;
} Emitter;

/* A rect, or a sphere with or without a spot's cone or a profile. */
typedef struct QUAD_ALIGNED Lamp {
    Quad position;                 /* w: a sphere's radius */
    Quad right;                    /* w: half a rect's width */
    Quad up;                       /* w: half its height; the lamp shines along up × right */
    Quad color;                    /* a rect's radiance or a sphere's intensity; w: its range */
    float cone_scale, cone_offset; /* a spot's falloff is the square of cosine × scale + offset, held to [0, 1] */
    uint32_t profile;              /* NONE, or a texture */
    uint32_t light_group;
} Lamp;

typedef struct DistantLight {
    float direction[3];  /* towards it */
    float irradiance[3]; /* on a surface that faces it */
    float cone;          /* 1 - the cosine of its angular radius */
    uint32_t is_in_sky;  /* part of the environment, so the camera sees it */
    uint32_t light_group;
} DistantLight;

enum { BACKDROP_ENVIRONMENT, BACKDROP_LAYER, BACKDROP_BLURRED, BACKDROP_GROUND };

typedef struct KernelEnvironment {
    float color[3];   /* multiplies the texture */
    float ambient[3]; /* added for all but camera rays */
    uint32_t texture; /* NONE for a plain colour */
    float rotation;   /* in turns */

    /* A quadtree over the texture: level by level, each quad holds the probabilities of a cell's four parts. */
    const Quad *cells;
    uint32_t levels;
    float irradiance; /* roughly what the sampled part gives to a surface; 0 if none is sampled */

    uint32_t backdrop; /* BACKDROP_LAYER leaves it to the display, and counts transparency */
    uint32_t backdrop_texture;
    float ground_centre[3]; /* where the environment was photographed from */
    float ground_height, ground_radius;
    float glass_alpha;

    uint32_t light_group;
    const Quad *group_ambients; /* null, or each light group's part of `ambient` */
} KernelEnvironment;
