#include "device/cpu/embree_filters.h"

#define LANES 1
#include "kernel/path/opacity.h"

/* Embree hands over N rays and hits with each field as an array, and has accessors for them only in C++. */
#define HIT_FIELD(Type, field) (((const Type *)arguments->hit)[offsetof(struct RTCHit, field) / 4 * arguments->N + i])

static Candidate candidate_at(const struct RTCFilterFunctionNArguments *arguments, unsigned i) {
    unsigned instance = HIT_FIELD(unsigned, instID);
    return (Candidate){instance == RTC_INVALID_GEOMETRY_ID ? HIT_FIELD(unsigned, geomID) : instance,
                       HIT_FIELD(unsigned, primID), HIT_FIELD(float, u), HIT_FIELD(float, v)};
}

static void filter(const struct RTCFilterFunctionNArguments *arguments, bool is_shadow) {
    QueryContext *context = (QueryContext *)arguments->context;
    for (unsigned i = 0; i < arguments->N; i++) {
        if (!arguments->valid[i]) continue;
        unsigned lane = ((const unsigned *)arguments->ray)[offsetof(struct RTCRay, id) / 4 * arguments->N + i];
        const PathRecord *path = &context->kernel->batch.paths[context->slots[lane]];
        Candidate candidate = candidate_at(arguments, i);
        bool stops = is_shadow
                         ? stops_shadow_ray(context->kernel, path->shadow.identity, candidate, &context->layers[lane])
                         : stops_ray(context->kernel, path->state.identity, candidate);
        if (!stops) arguments->valid[i] = 0;
    }
}

void filter_hits(const struct RTCFilterFunctionNArguments *arguments) { filter(arguments, false); }
void filter_shadow_hits(const struct RTCFilterFunctionNArguments *arguments) { filter(arguments, true); }
