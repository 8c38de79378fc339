/* What a render learns between its passes, and what the kernels note down for it. */
#pragma once
#include "kernel/photon_data.h"

enum { TILE_SIDE = 4 }; /* pixels are surveyed, and given samples, by the two colours of a checkered tile */

#define tiles_along(pixels) (((pixels) + TILE_SIDE - 1) / TILE_SIDE)

typedef struct TileSurvey {
    Quad radiance;     /* the mean over the tile; w: that of the steps of a path */
    float variance[2]; /* relative, of one sample, for each colour */
    float samples[2];
} TileSurvey;

/* Where a path scattered during the first pass. A normal of zeros is none. */
typedef struct Landmark {
    Quad position, normal;
} Landmark;

/* Two levels of a k-d tree over position and normal, whose leaves are regions. The lowest bits of a split are its
 * axis, with SPLIT_BY_NORMAL. */
typedef struct QUAD_ALIGNED RegionNode {
    float splits[3]; /* the first, then those below and above it */
    uint32_t link;   /* a region, or NODE_HAS_PARTS and the first of four nodes */
} RegionNode;

#define NODE_HAS_PARTS 0x80000000u
enum { SPLIT_BY_NORMAL = 4 };

/* Directions are binned by azimuth about +Y and by height, in Morton order. */
enum { GUIDE_LEVELS = 4, GUIDE_BINS = 1 << 2 * GUIDE_LEVELS, GUIDE_QUADS = (GUIDE_BINS - 1) / 3 };

enum { ADVISED_GROUPS = 4 };

typedef struct GuideRegion {
    float guided_share; /* of the diffuse lobe's samples */
    float potential;    /* the root mean square of what a path finds from here, for a throughput of 1. 0: not known */
    float unused[2];
    Quad light_advice; /* probabilities of the groups of lights; zeros if not known */
} GuideRegion;

/* Sums over a region's vertices, in fixed point so that their order does not matter. A vertex's yield is the light that
 * its ray brought, relative to its pixel; its stake is what that would be for a radiance of stake_unit. */
typedef struct Lessons {
    uint64_t vertices, yield_squares, stakes, unused;
    uint64_t groups[ADVISED_GROUPS]; /* the square of what light samples yield, times their group's probability */
    uint64_t bins[GUIDE_BINS];       /* the square of the diffuse part of the yield, times the ray's density */
} Lessons;

#define LESSON_UNIT 65536.0f
enum { TRAIL_LENGTH = 6 }; /* the vertices of a path that are learned from */

/* What changes from pass to pass. Zeros are plain path tracing. */
typedef struct KernelPlan {
    uint32_t landmark_stride; /* every so many pixels leave a landmark */
    uint32_t has_regions;
    uint32_t is_training;
    float darkness;      /* radiance below which differences count absolutely, not relatively */
    float stake_unit;    /* the radiance that stakes are counted for */
    float roulette_gain; /* from the yield that a path may expect to its chance of going on */
    uint32_t skipped;    /* sample indices so far that other parts of a split render take */
    PhotonPlan photons;
} KernelPlan;

/* Arrays that the host and a device hand to each other between passes, as X(item type, name). */
#define LEARNING_ARRAYS(X)                                             \
    X(uint32_t, pixels) /* x | y << 16, in the order of the passes */  \
    X(TileSurvey, surveys)                                             \
    X(Quad, sensitivities) /* for each tile */                         \
    X(Landmark, landmarks)                                             \
    X(RegionNode, region_nodes)                                        \
    X(GuideRegion, regions)                                            \
    X(Quad, guides) /* a quadtree for each region */                   \
    X(Caster, casters)                                                 \
    X(double, caster_shares) /* shares are given by where each ends */ \
    X(double, triangle_shares)                                         \
    X(double, bin_shares)                                              \
    X(BinLesson, bin_lessons)                                          \
    X(PhotonCell, photon_cells)                                        \
    X(Lessons, lessons)

#define X(Type, name) LEARNING_##name,
typedef enum LearningArray { LEARNING_ARRAYS(X) LEARNING_ARRAY_COUNT } LearningArray;
#undef X

typedef union KernelLearning {
    struct {
#define X(Type, name) Type *name;
        LEARNING_ARRAYS(X)
#undef X
    };
    void *arrays[LEARNING_ARRAY_COUNT];
} KernelLearning;
