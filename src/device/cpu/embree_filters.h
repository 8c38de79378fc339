/* Embree's callbacks for instances with holes. A ray's id is its lane. */
#pragma once
#include <embree4/rtcore.h>

#include "kernel/data.h"

enum { MOST_LANES = 16 };

typedef struct QueryContext {
    struct RTCRayQueryContext embree;
    const Kernel *kernel;
    const uint32_t *slots;
    ShadowLayers layers[MOST_LANES];
} QueryContext;

void filter_hits(const struct RTCFilterFunctionNArguments *arguments);
void filter_shadow_hits(const struct RTCFilterFunctionNArguments *arguments);
