/* Lists of numbers that are filled and read a vector at a time. */
#pragma once
#include <stdint.h>

/* Few enough that a core's paths stay in its cache, and enough that sorted vectors are full. */
enum { BATCH_PATHS = 4096, QUEUE_LENGTH = BATCH_PATHS + 16 };

/* With room for a whole vector past the last. */
typedef struct Queue {
    uint32_t count;
    uint32_t slots[QUEUE_LENGTH];
} Queue;

#ifdef LANES
#include <string.h>

#include "kernel/lanes/bits.h"

#define FOR_EACH_VECTOR(first, count) for (uint32_t first = 0; first < (count); first += LANES)

KERNEL vmask lanes_below(uint32_t first, uint32_t count) { return (vint)lane_numbers() < (int32_t)(count - first); }

KERNEL vuint slots_at(const Queue *queue, uint32_t first) {
    vuint slots;
    memcpy(&slots, queue->slots + first, sizeof slots);
    return slots;
}

KERNEL void enqueue(Queue *queue, vmask mask, vuint slots) {
    slots = packed_to_front(mask, slots);
    memcpy(queue->slots + queue->count, &slots, sizeof slots);
    queue->count += (uint32_t)__builtin_popcount(lane_bits(mask));
}
#endif
