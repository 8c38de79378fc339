/* The series of a run, from its operands and its manifest. */
#pragma once
#include "shots.h"

typedef struct Plan {
    Series *series; /* those of one input are neighbours */
    size_t count;
    struct Line *lines; /* the last of the manifest, which leads to the others */
} Plan;

/* Free the result whether this succeeds or not. */
photic_status plan_read(const Arguments *arguments, Plan *plan, photic_error *error);
void plan_free(Plan *plan);

#define SURROUNDINGS (GROUP_BIT(ENVIRONMENT) | GROUP_BIT(BACKDROP))

/* Whether two series have the same flags in these groups, variants aside. */
bool series_agree(const Series *a, const Series *b, unsigned groups);
