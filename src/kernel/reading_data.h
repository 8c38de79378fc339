/* What a film can gather from the first surface that a camera ray meets, in place of light. */
#pragma once
#include "kernel/geometry_data.h"

/* A film has a plane for each of its readings, in this order. Up to READ_HIT they are means over all samples, with the
 * share that met a surface in w. */
typedef enum Reading {
    READ_LIGHT,            /* the direct light that arrives */
    READ_UNSHADOWED_LIGHT, /* and that would, with nothing in the way */
    READ_DEPTH,
    READ_POSITION,
    READ_NORMAL,
    READ_ROUGHNESS, /* and metalness */
    READ_DIFFUSE_ALBEDO,
    READ_SPECULAR_ALBEDO,
    READ_DIFFUSE_COLOR,
    READ_SPECULAR_COLOR,
    READ_HIT,    /* a ReadHit, of the last sample */
    READ_MATTES, /* MATTE_PLANES planes of MatteCounts: half for instances, then half for materials */
    READING_COUNT
} Reading;

#define READS(reading) (1u << (reading))

enum { MATTE_PLANES = 8 };

typedef struct QUAD_ALIGNED ReadHit {
    float u, v;
    uint32_t triangle;
    uint32_t number; /* 1 + the instance; 0 for a miss */
} ReadHit;

typedef struct QUAD_ALIGNED MatteCounts {
    uint32_t numbers[2]; /* 1 + the instance or the material; 0 while the place is free */
    uint32_t samples[2];
} MatteCounts;

/* Zeros gather light. */
typedef struct KernelReadings {
    uint32_t wanted;                /* a bit for each */
    uint32_t planes[READING_COUNT]; /* of those */
    float least_opacity;            /* that stops a ray, in a view that blends opacity */
} KernelReadings;
