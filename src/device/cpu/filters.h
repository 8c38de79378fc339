/* The one-lane questions that tracers ask about candidate hits on instances with holes. */
#pragma once
#include <embree4/rtcore.h>

#include "kernel/data.h"

enum { MOST_LANES = 16 };

typedef struct EmbreeScene {
    RTCScene top;
    uint32_t *first_instances; /* for each of its geometries, since an array holds many */
} EmbreeScene;

typedef struct QueryContext {
    struct RTCRayQueryContext embree;
    const Kernel *kernel;
    const uint32_t *first_instances;
    const uint32_t *slots;
    ShadowLayers layers[MOST_LANES];
} QueryContext;

/* `layers` is NULL for a path's own ray. */
bool candidate_stops(const Kernel *kernel, uint32_t slot, Candidate candidate, ShadowLayers *layers);

/* Embree's callbacks. A ray's id is its lane. */
void filter_hits(const struct RTCFilterFunctionNArguments *arguments);
void filter_shadow_hits(const struct RTCFilterFunctionNArguments *arguments);
