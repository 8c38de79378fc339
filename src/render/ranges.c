#include "render/ranges.h"

#include <string.h>

#include "base/transform.h"

/* How many end at or before the range's start. */
static size_t count_before(const Ranges *ranges, Range range) {
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (range_end(ranges->items[middle]) <= range.first)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static photic_status check_free(const Ranges *ranges, size_t place, Range range, photic_error *error) {
    if (place == ranges->count || ranges->items[place].first >= range_end(range)) return PHOTIC_OK;
    Range other = ranges->items[place];
    return fail(error, PHOTIC_INVALID, "it overlaps another part in the samples %.0f-%.0f",
                greater(range.first, other.first), lesser((double)range_end(range), (double)range_end(other)) - 1);
}

static void join_with_next(Ranges *ranges, size_t place) {
    Range *range = &ranges->items[place];
    if (place + 1 >= ranges->count || range_end(*range) != range[1].first) return;
    range->count += range[1].count;
    memmove(range + 1, range + 2, (--ranges->count - place - 1) * sizeof *range);
}

photic_status ranges_add(Memory *memory, Ranges *ranges, Range range, photic_error *error) {
    size_t place = count_before(ranges, range);
    TRY(check_free(ranges, place, range, error));
    if (!array_push(memory, ranges)) return out_of_memory(error);
    memmove(ranges->items + place + 1, ranges->items + place, (ranges->count - 1 - place) * sizeof range);
    ranges->items[place] = range;
    join_with_next(ranges, place);
    if (place) join_with_next(ranges, place - 1);
    return PHOTIC_OK;
}
