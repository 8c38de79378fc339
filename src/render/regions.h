/* Dividing the scene into regions where paths scatter, and fitting each one's guide to the kernels' lessons. */
#pragma once
#include "base/memory.h"
#include "kernel/learning_data.h"

/* Lessons as floats. A node's are those of all the regions below it. */
typedef struct Evidence {
    float bins[GUIDE_BINS];
    float groups[ADVISED_GROUPS];
    float vertices, yield_squares, stakes, unused;
} Evidence;

typedef struct Division {
    float split;    /* as in a RegionNode */
    uint32_t below; /* the other half follows it. 0 in a leaf */
    uint32_t region;
} Division;

typedef struct Regions {
    size_t count;
    Division *divisions;
    Quad *normals;      /* each region's mean */
    Evidence *evidence; /* for each division */
} Regions;

/* Also allocates the arrays of `learning` that concern regions. Returns false when out of memory. */
bool regions_create(Memory *memory, size_t landmark_count, KernelLearning *learning, Regions *regions);
void regions_free(Regions *regions);

/* Fills region_nodes from the landmarks, which it reorders. */
void divide_into_regions(Regions *regions, const KernelLearning *learning);
/* Fills region_nodes from divisions that were read from a file. False if they are no tree of `count` regions. */
bool regions_restore(const Regions *regions, const KernelLearning *learning);
/* Fills regions and guides from the lessons so far. */
void fit_regions(const Regions *regions, const KernelLearning *learning, float stake_unit);
