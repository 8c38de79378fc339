#include "device/cpu/filters.h"

#define LANES 1
#include "kernel/path/opacity.h"

bool candidate_stops(const Kernel *kernel, uint32_t slot, Candidate candidate, ShadowLayers *layers) {
    const PathRecord *path = &kernel->batch.paths[slot];
    return layers ? stops_shadow_ray(kernel, path->shadow.identity, candidate, layers)
                  : stops_ray(kernel, path->state.identity, candidate);
}

/* Embree hands over N rays and hits with each field as an array, and has accessors for them only in C++. */
#define HIT_FIELD(Type, field) (((const Type *)arguments->hit)[offsetof(struct RTCHit, field) / 4 * arguments->N + i])

static Candidate candidate_at(const struct RTCFilterFunctionNArguments *arguments, unsigned i) {
    unsigned instance = HIT_FIELD(unsigned, instID);
    const uint32_t *firsts = ((const QueryContext *)arguments->context)->first_instances;
    return (Candidate){instance == NONE ? firsts[HIT_FIELD(unsigned, geomID)]
                                        : firsts[instance] + HIT_FIELD(unsigned, instPrimID),
                       HIT_FIELD(unsigned, primID), HIT_FIELD(float, u), HIT_FIELD(float, v)};
}

static void filter(const struct RTCFilterFunctionNArguments *arguments, bool is_shadow) {
    QueryContext *context = (QueryContext *)arguments->context;
    for (unsigned i = 0; i < arguments->N; i++) {
        if (!arguments->valid[i]) continue;
        unsigned lane = ((const unsigned *)arguments->ray)[offsetof(struct RTCRay, id) / 4 * arguments->N + i];
        if (!candidate_stops(context->kernel, context->slots[lane], candidate_at(arguments, i),
                             is_shadow ? &context->layers[lane] : NULL))
            arguments->valid[i] = 0;
    }
}

void filter_hits(const struct RTCFilterFunctionNArguments *arguments) { filter(arguments, false); }
void filter_shadow_hits(const struct RTCFilterFunctionNArguments *arguments) { filter(arguments, true); }
