#include "render/regions.h"

#include <string.h>

#include "base/transform.h"

enum {
    REGION_LANDMARKS = 96, /* a region is divided while it has more */
    DEEPEST = 40,
    LEAST_VERTICES = 64, /* before a region's lessons are believed */
    BORROWED_VERTICES = 2000
};
#define MOST_GUIDED 0.6f
#define LEAST_GAIN 1.3f     /* what the noise in the lessons alone seems to promise */
#define NORMAL_VARIANCE 0.1 /* that a region may have along one axis */

bool regions_create(Memory *memory, size_t landmark_count, KernelLearning *learning, Regions *regions) {
    size_t most = 2 * landmark_count / REGION_LANDMARKS + 1;
    *regions = (Regions){0, allocate(memory, Division, 2 * most), allocate(memory, Quad, most),
                         allocate(memory, Evidence, 2 * most)};
    learning->landmarks = allocate(memory, Landmark, landmark_count);
    learning->region_nodes = allocate(memory, RegionNode, 4 * most);
    learning->regions = allocate(memory, GuideRegion, most);
    learning->guides = allocate(memory, Quad, most * GUIDE_QUADS);
    learning->lessons = allocate(memory, Lessons, most);
    return regions->divisions && regions->normals && regions->evidence && learning->landmarks &&
           learning->region_nodes && learning->regions && learning->guides && learning->lessons;
}

void regions_free(Regions *regions) {
    memory_free(regions->divisions);
    memory_free(regions->normals);
    memory_free(regions->evidence);
}

static float coordinate(const Landmark *landmark, uint32_t axis) {
    return ((const float *)landmark)[axis < 3 ? axis : axis + 1];
}

static uint32_t bits_of_split(float split) {
    uint32_t bits = 0;
    memcpy(&bits, &split, sizeof bits);
    return bits;
}

static uint32_t axis_of_split(float split) {
    return (bits_of_split(split) & 3) + (bits_of_split(split) & SPLIT_BY_NORMAL ? 3 : 0);
}

typedef struct Divider {
    Division *nodes;
    Quad *normals;
    uint32_t node_count, region_count, spare_regions;
} Divider;

/* At the mean, along the normals while they differ much, else along the widest side. */
static float choose_split(const Landmark *landmarks, size_t count, Quad *normal) {
    double means[6] = {0}, squares[6] = {0};
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 6
        for (uint32_t axis = 0; axis < 6; axis++) {
            double value = coordinate(&landmarks[i], axis);
            means[axis] += value;
            squares[axis] += value * value;
        }
    }
    uint32_t widest[2] = {0, 3};
    for (uint32_t axis = 0; axis < 6; axis++) {
        means[axis] /= (double)count;
        squares[axis] = squares[axis] / (double)count - means[axis] * means[axis];
        if (squares[axis] > squares[widest[axis / 3]]) widest[axis / 3] = axis;
    }
    *normal = (Quad){(float)means[3], (float)means[4], (float)means[5], 0};
    uint32_t axis = widest[squares[widest[1]] > NORMAL_VARIANCE];
    /* A split near 0 is kept clear of the denormals, which a GPU would flush along with the axis. */
    float split = fabs(means[axis]) < 1e-30 ? 1e-30f : (float)means[axis];
    uint32_t bits = (bits_of_split(split) & ~7u) | (axis < 3 ? axis : SPLIT_BY_NORMAL + axis - 3);
    memcpy(&split, &bits, sizeof split);
    return split;
}

static void divide(Divider *divider, uint32_t index, Landmark *landmarks, size_t count, int depth) {
    Quad normal;
    Division node = {.split = choose_split(landmarks, count, &normal)};
    size_t below = 0;
    for (size_t i = 0; count > REGION_LANDMARKS && i < count; i++) {
        /* Swapping every one costs less than a branch that cannot be predicted. */
        Landmark swapped = landmarks[i];
        bool is_below = coordinate(&landmarks[i], axis_of_split(node.split)) < node.split;
        landmarks[i] = landmarks[below];
        landmarks[below] = swapped;
        below += is_below;
    }
    if (!below || below == count || depth == DEEPEST || !divider->spare_regions) {
        divider->normals[divider->region_count] = normal;
        divider->nodes[index] = (Division){.region = divider->region_count++};
        return;
    }
    divider->spare_regions--;
    node.below = divider->node_count;
    divider->node_count += 2;
    divider->nodes[index] = node;
    divide(divider, node.below, landmarks, below, depth + 1);
    divide(divider, node.below + 1, landmarks + below, count - below, depth + 1);
}

/* A half that is a leaf stands for both its quarters. */
static void pair_levels(const Division *divisions, const Division *division, RegionNode *nodes, uint32_t index,
                        uint32_t *count) {
    nodes[index].link = division->region;
    if (!division->below) return;
    const Division *halves = &divisions[division->below];
    uint32_t first = *count;
    nodes[index] = (RegionNode){{division->split, halves[0].split, halves[1].split}, NODE_HAS_PARTS | first};
    *count += 4;
    for (uint32_t i = 0; i < 4; i++) {
        const Division *half = &halves[i / 2];
        pair_levels(divisions, half->below ? &divisions[half->below + i % 2] : half, nodes, first + i, count);
    }
}

void divide_into_regions(Regions *regions, const KernelLearning *learning) {
    size_t count = 0;
    for (size_t i = 0; i < memory_size(learning->landmarks) / sizeof(Landmark); i++) {
        Quad normal = learning->landmarks[i].normal;
        if (normal.x != 0 || normal.y != 0 || normal.z != 0) learning->landmarks[count++] = learning->landmarks[i];
    }
    Divider divider = {regions->divisions, regions->normals, 1, 0,
                       (uint32_t)(memory_size(regions->normals) / sizeof(Quad)) - 1};
    if (count) divide(&divider, 0, learning->landmarks, count, 0);
    regions->count = divider.region_count;
    pair_levels(regions->divisions, regions->divisions, learning->region_nodes, 0, &(uint32_t){1});
}

/* Whether the nodes from `index` down are numbered as `divide` does it. */
static bool is_numbered(Divider *seen, uint32_t index, int depth) {
    const Division *node = &seen->nodes[index];
    if (!node->below) return node->region == seen->region_count++;
    if (node->below != seen->node_count || depth == DEEPEST || !seen->spare_regions) return false;
    seen->spare_regions--;
    seen->node_count += 2;
    return is_numbered(seen, node->below, depth + 1) && is_numbered(seen, node->below + 1, depth + 1);
}

bool regions_restore(const Regions *regions, const KernelLearning *learning) {
    Divider seen = {regions->divisions, regions->normals, 1, 0, (uint32_t)regions->count - 1};
    if (!is_numbered(&seen, 0, 0) || seen.spare_regions) return false;
    for (size_t i = 0; i < regions->count; i++)
        if (learning->regions[i].guided_share > MOST_GUIDED) return false;
    pair_levels(regions->divisions, regions->divisions, learning->region_nodes, 0, &(uint32_t){1});
    return true;
}

typedef struct Fitter {
    const KernelLearning *arrays;
    const Regions *regions;
    float stake_unit;

    float directions[3][GUIDE_BINS]; /* of the bins' centres */
} Fitter;

static void read_evidence(const Lessons *lessons, Evidence *evidence) {
    for (int i = 0; i < ADVISED_GROUPS; i++) evidence->groups[i] = (float)lessons->groups[i] / LESSON_UNIT;
    evidence->vertices = (float)lessons->vertices;
    evidence->yield_squares = (float)lessons->yield_squares / LESSON_UNIT;
    evidence->stakes = (float)lessons->stakes / LESSON_UNIT;
    for (int bin = 0; bin < GUIDE_BINS; bin++) evidence->bins[bin] = (float)(int64_t)lessons->bins[bin] / LESSON_UNIT;
}

static void add_evidence(Evidence *restrict sum, const Evidence *restrict part, float weight) {
    for (int i = 0; i < ADVISED_GROUPS; i++) sum->groups[i] += weight * part->groups[i];
    sum->vertices += weight * part->vertices;
    sum->yield_squares += weight * part->yield_squares;
    sum->stakes += weight * part->stakes;
    for (int bin = 0; bin < GUIDE_BINS; bin++) sum->bins[bin] += weight * part->bins[bin];
}

static Quad advise_lights(const Evidence *evidence) {
    float roots[ADVISED_GROUPS], sum = 0;
    for (int i = 0; i < ADVISED_GROUPS; i++) sum += roots[i] = sqrtf(evidence->groups[i]);
    return sum > 0 && evidence->vertices > LEAST_VERTICES
               ? (Quad){roots[0] / sum, roots[1] / sum, roots[2] / sum, roots[3] / sum}
               : (Quad){0};
}

/* The best density is the root of each bin's second moment. How much it would gain over the cosine decides how often
 * it is used. */
static void fit_region(const Fitter *fitter, uint32_t index, const Evidence *evidence) {
    Quad normal = fitter->regions->normals[index];
    float *tree = &fitter->arrays->guides[(size_t)index * GUIDE_QUADS].x, *bins = tree + 4 * GUIDE_QUADS - GUIDE_BINS;
    float cosines[GUIDE_BINS], cosine_sum = 0, total = 0, root_sum = 0, unguided = 0;
    float blur = 0.1f + 0.5f * (1 - sqrtf(normal.x * normal.x + normal.y * normal.y + normal.z * normal.z));
    for (int bin = 0; bin < GUIDE_BINS; bin++) {
        float cosine = normal.x * fitter->directions[0][bin] + normal.y * fitter->directions[1][bin] +
                       normal.z * fitter->directions[2][bin];
        cosines[bin] = fmaxf(cosine + blur, 0.01f);
        cosine_sum += cosines[bin];
        total += evidence->bins[bin];
    }
    for (int bin = 0; bin < GUIDE_BINS; bin++) {
        bins[bin] = sqrtf(evidence->bins[bin]);
        root_sum += bins[bin];
        unguided += evidence->bins[bin] * cosine_sum / cosines[bin];
    }
    GuideRegion *region = &fitter->arrays->regions[index];
    *region = (GuideRegion){.light_advice = advise_lights(evidence)};
    if (!(total > 0)) return;
    for (int bin = 0; bin < GUIDE_BINS; bin++) bins[bin] /= root_sum;
    for (int i = GUIDE_QUADS - 1; i > 0; i--)
        tree[i - 1] = tree[4 * i] + tree[4 * i + 1] + tree[4 * i + 2] + tree[4 * i + 3];
    float gain = unguided / (root_sum * root_sum);

    region->guided_share = MOST_GUIDED * fminf(fmaxf(gain - LEAST_GAIN, 0), 1);
    if (evidence->stakes > 0 && evidence->vertices > LEAST_VERTICES)
        region->potential = sqrtf(evidence->yield_squares / evidence->stakes) * fitter->stake_unit;
}

static void gather_evidence(const Fitter *fitter, uint32_t index) {
    const Division *node = &fitter->regions->divisions[index];
    Evidence *all = fitter->regions->evidence, *evidence = &all[index];
    if (!node->below) {
        read_evidence(&fitter->arrays->lessons[node->region], evidence);
        return;
    }
    for (uint32_t child = node->below; child < node->below + 2; child++) gather_evidence(fitter, child);
    *evidence = all[node->below];
    add_evidence(evidence, &all[node->below + 1], 1);
}

/* Each node borrows a fixed number of vertices from its parent, which matter only while its own are few. */
static void hand_down(const Fitter *fitter, uint32_t index) {
    const Division *node = &fitter->regions->divisions[index];
    Evidence *all = fitter->regions->evidence;
    if (!node->below) {
        fit_region(fitter, node->region, &all[index]);
        return;
    }
    float weight =
        axis_of_split(node->split) >= 3 ? 0 : BORROWED_VERTICES / fmaxf(all[index].vertices, BORROWED_VERTICES);
    for (uint32_t child = node->below; child < node->below + 2; child++) {
        add_evidence(&all[child], &all[index], weight);
        hand_down(fitter, child);
    }
}

void fit_regions(const Regions *regions, const KernelLearning *learning, float stake_unit) {
    Fitter fitter = {.arrays = learning, .regions = regions, .stake_unit = stake_unit};
    for (int bin = 0; bin < GUIDE_BINS; bin++) {
        int x = 0, y = 0;
        for (int level = 0; level < GUIDE_LEVELS; level++) {
            x |= (bin >> 2 * level & 1) << level;
            y |= (bin >> (2 * level + 1) & 1) << level;
        }
        double height = (y + 0.5) * 2 / (1 << GUIDE_LEVELS) - 1,
               azimuth = 2 * M_PI * ((x + 0.5) / (1 << GUIDE_LEVELS) - 0.5);
        fitter.directions[0][bin] = (float)(sqrt(1 - height * height) * cos(azimuth));
        fitter.directions[1][bin] = (float)height;
        fitter.directions[2][bin] = (float)(sqrt(1 - height * height) * sin(azimuth));
    }
    gather_evidence(&fitter, 0);
    hand_down(&fitter, 0);
}
