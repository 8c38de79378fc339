#include "device/cpu/wavefront.h"

#include "base/parallel.h"
#include "device/cpu/embree_rays.h"

#define FOR_EACH_VECTOR(first, count) for (uint32_t first = 0; first < (count); first += LANES)

KERNEL vmask lanes_below(uint32_t first, uint32_t count) { return (vint)lane_numbers() < (int32_t)(count - first); }

KERNEL vuint slots_at(const Queue *queue, uint32_t first) {
    vuint slots;
    memcpy(&slots, queue->slots + first, sizeof slots);
    return slots;
}

KERNEL void enqueue(Queue *queue, vmask mask, vuint slots) {
#if LANES == 16
    slots = (vuint)_mm512_maskz_compress_epi32((__mmask16)lane_bits(mask), (__m512i)slots);
    memcpy(queue->slots + queue->count, &slots, sizeof slots);
    queue->count += (uint32_t)__builtin_popcount(lane_bits(mask));
#else
    uint32_t count = queue->count, bits = lane_bits(mask);
    for (int lane = 0; lane < LANES; lane++) {
        queue->slots[count] = LANE(slots, lane);
        count += bits >> lane & 1;
    }
    queue->count = count;
#endif
}

static void start_paths(Wavefront *wave) {
    uint32_t count = wave->kernel.batch.pixel_count * wave->kernel.batch.samples;
    wave->rays.count = 0;
    FOR_EACH_VECTOR (first, count) {
        vmask mask = lanes_below(first, count);
        start_path(&wave->kernel, mask, lane_numbers() + first);
        enqueue(&wave->rays, mask, lane_numbers() + first);
    }
}

static void trace(Wavefront *wave, bool from_camera) {
    double start = seconds_now();
    FOR_EACH_VECTOR (first, wave->rays.count)
        trace_rays(&wave->kernel, wave->embree, lanes_below(first, wave->rays.count), slots_at(&wave->rays, first),
                   from_camera);
    wave->tally.ray_seconds += seconds_now() - start;
    wave->tally.rays += wave->rays.count;
}

static void sort_by_key(Wavefront *wave) {
    uint32_t count = wave->rays.count, starts[KEY_COUNT + 1] = {0};
    FOR_EACH_VECTOR (first, count) {
        vuint keys = shading_key(&wave->kernel, lanes_below(first, count), slots_at(&wave->rays, first));
        memcpy(wave->keys + first, &keys, sizeof keys);
    }
    for (uint32_t i = 0; i < count; i++) starts[wave->keys[i] + 1]++;
    for (int key = 1; key < KEY_COUNT; key++) starts[key] += starts[key - 1];
    for (uint32_t i = 0; i < count; i++) wave->sorted.slots[starts[wave->keys[i]]++] = wave->rays.slots[i];
    wave->sorted.count = count;
}

static void advance(Wavefront *wave) {
    wave->rays.count = wave->shadows.count = 0;
    FOR_EACH_VECTOR (first, wave->sorted.count) {
        vuint slots = slots_at(&wave->sorted, first);
        Outcome outcome = advance_path(&wave->kernel, lanes_below(first, wave->sorted.count), slots);
        enqueue(&wave->rays, outcome.has_ray, slots);
        enqueue(&wave->shadows, outcome.has_shadow_ray, slots);
    }
}

static void trace_shadows(Wavefront *wave) {
    double start = seconds_now();
    FOR_EACH_VECTOR (first, wave->shadows.count) {
        vuint slots = slots_at(&wave->shadows, first);
        vfloat transmittance =
            trace_shadow_rays(&wave->kernel, wave->embree, lanes_below(first, wave->shadows.count), slots);
        if (any_lane(transmittance > 0.0f)) deliver_light(&wave->kernel, transmittance > 0.0f, slots, transmittance);
    }
    wave->tally.ray_seconds += seconds_now() - start;
    wave->tally.rays += wave->shadows.count;
}

/* Takes the paths that collide out of the rays' queue. */
static void track_through_fog(Wavefront *wave) {
    uint32_t count = wave->rays.count;
    Queue *lit = &wave->sorted;
    wave->rays.count = lit->count = wave->collided.count = wave->shadows.count = 0;
    FOR_EACH_VECTOR (first, count) {
        vuint slots = slots_at(&wave->rays, first);
        vmask mask = lanes_below(first, count);
        FogOutcome outcome = track_fog(&wave->kernel, mask, slots);
        enqueue(&wave->rays, except(mask, outcome.collides), slots);
        enqueue(&wave->collided, outcome.collides, slots);
        enqueue(lit, outcome.is_lit, slots);
    }
    FOR_EACH_VECTOR (first, lit->count) {
        vuint slots = slots_at(lit, first);
        enqueue(&wave->shadows, sample_fog_light(&wave->kernel, lanes_below(first, lit->count), slots), slots);
    }
    trace_shadows(wave);
}

static void scatter_collided(Wavefront *wave) {
    FOR_EACH_VECTOR (first, wave->collided.count) {
        vuint slots = slots_at(&wave->collided, first);
        enqueue(&wave->rays, scatter_in_fog(&wave->kernel, lanes_below(first, wave->collided.count), slots), slots);
    }
    wave->collided.count = 0;
}

static void accumulate(Wavefront *wave) {
    uint32_t count = wave->kernel.batch.pixel_count;
    FOR_EACH_VECTOR (first, count) {
        vuint invalid = accumulate_pixel(&wave->kernel, lanes_below(first, count), lane_numbers() + first);
        FOR_EACH_LANE (lane, invalid != 0u) wave->tally.invalid_samples += LANE(invalid, lane);
    }
}

static void run_batch(Wavefront *wave) {
    start_paths(wave);
    for (bool from_camera = true; wave->rays.count; from_camera = false) {
        trace(wave, from_camera);
        if (has_fog(&wave->kernel.scene)) track_through_fog(wave);
        sort_by_key(wave);
        advance(wave);
        trace_shadows(wave);
        scatter_collided(wave);
    }
    accumulate(wave);
}

static void survey_tiles(const Kernel *kernel, uint32_t start, uint32_t count) {
    FOR_EACH_VECTOR (first, count) survey_tile(kernel, lanes_below(first, count), lane_numbers() + (start + first));
}

const WavefrontCalls WITH_WIDTH(WAVEFRONT_) = {run_batch, survey_tiles};
