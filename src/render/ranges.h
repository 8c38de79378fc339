/* Which indices of the sample sequence a film has used. */
#pragma once
#include "base/memory.h"
#include "base/status.h"

typedef struct Range {
    uint32_t first, count;
} Range;

/* In rising order, with gaps between them. */
typedef ARRAY(Range) Ranges;

static inline uint64_t range_end(Range range) { return (uint64_t)range.first + range.count; }

/* Joins it with those that it touches, and refuses it if it shares a sample with them. */
photic_status ranges_add(Memory *memory, Ranges *ranges, Range range, photic_error *error);
