/* Photons as the kernels and the host share them. docs/caustics.md gives the method. */
#pragma once
#include "kernel/geometry_data.h"

/* A microfacet lobe up to this roughness is sharp: photons follow it. They land on all other lobes. */
#define SHARP_ROUGHNESS 0.1001f

/* An instance with sharp lobes. The casters' triangles are laid end to end from 0 to 1. */
typedef struct Caster {
    uint32_t instance;
    uint32_t first_share, triangle_count; /* of its mesh's entries in KernelLearning.triangle_shares */
} Caster;

/* That line is cut into bins, whose shares of the photons are learned. */
enum { PHOTON_BIN_BITS = 14, PHOTON_BINS = 1 << PHOTON_BIN_BITS };

/* Sums over one map's photons from a bin. */
typedef struct BinLesson {
    uint64_t variance; /* that they add to the pixels, relative to those */
    uint64_t cells;    /* that they were the first to reach; only the sum over all bins repeats */
} BinLesson;

#define BIN_LESSON_UNIT 0x1p30f

/* The photons in a patch of surface, a cube of fog or a pixel. The order in which they arrive changes nothing. */
typedef struct PhotonCell {
    uint64_t key; /* 0 while it is free */
    uint64_t light[3];
    uint64_t count;
    uint64_t witness; /* one of them, drawn by brightness */
} PhotonCell;

/* One map of photons. Zeros are none, and leave all light to the camera's paths. */
typedef struct PhotonPlan {
    uint32_t count;
    uint32_t is_emitting; /* the batch's paths are photons */
    uint32_t identity;    /* in place of a pixel, for their random numbers */
    uint32_t caster_count, cell_count;
    uint32_t traces_to_camera;
    float least_radiance; /* lights above this are the photons' */
    float typical_radiance;
    float sharing;       /* how many of a pixel's samples read this map, for their variance */
    float cell_sides[3]; /* the greatest of a constant, a share of the distance, and a share of that from the axis */
    float grid_axes[3][3], grid_shift[4]; /* drawn anew for each map; the last shifts the levels of size */
} PhotonPlan;
