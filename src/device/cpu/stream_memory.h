/* What a core needs to trace a queue of rays as a stream. */
#pragma once
#include "device/bvh/layout.h"
#include "device/cpu/queue.h"
#include "kernel/data.h"

typedef struct StreamRay {
    Quad origin;    /* w: the reach */
    Quad inverse;   /* w: the time */
    Quad direction; /* w: in the world the ray's mask, and in an instance which one, with IN_INSTANCE_WITH_HOLES */
    Quad hit;       /* as in a PathState */
} StreamRay;

#define IN_INSTANCE_WITH_HOLES 0x80000000u

/* Rays, each with the quad of the node or leaf that it visits next. */
typedef struct Visits {
    Queue places, addresses;
} Visits;

typedef struct StreamMemory {
    StreamRay rays[2 * QUEUE_LENGTH];              /* in the world, then in the instance that each is in */
    Quad stacks[(STACK_DEPTH + 3) * QUEUE_LENGTH]; /* level by level: a node's nodes, leaves, pending and present */
    ShadowLayers layers[QUEUE_LENGTH];
    Queue live;
    Visits nodes, leaves, instances;
} StreamMemory;
