#include "device/cpu/wavefront.h"

#include "base/parallel.h"
#include "device/cpu/embree_rays.h"
#include "kernel/caustics/photons.h"
#include "kernel/path/readings.h"

#if LANES >= LEAST_STREAM_LANES
#include "device/cpu/packet_rays.h"

static Stream stream_through(Wavefront *wave, const Queue *queue) {
    Stream stream = {&wave->kernel, wave->streamed.bvh,  wave->streamed.features,
                     queue,         wave->stream_memory, queue == &wave->shadows};
    run_stream(&stream, wave->is_at_camera ? run_packets(&stream) : 0);
    return stream;
}

static void stream_rays(Wavefront *wave) {
    Stream stream = stream_through(wave, &wave->rays);
    store_stream_hits(&stream);
}

static void stream_shadows(Wavefront *wave) {
    Stream stream = stream_through(wave, &wave->shadows);
    FOR_EACH_VECTOR (first, wave->shadows.count) {
        vfloat transmittance = stream_transmittance(&stream, lanes_below(first, wave->shadows.count), first);
        if (any_lane(transmittance > 0.0f))
            deliver_light(&wave->kernel, transmittance > 0.0f, slots_at(&wave->shadows, first), transmittance);
    }
}
#else
static void stream_rays(Wavefront *wave) { (void)wave; }
static void stream_shadows(Wavefront *wave) { (void)wave; }
#endif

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
    wave->is_at_camera = from_camera;
    double start = seconds_now();
    if (!wave->embree) stream_rays(wave);
    FOR_EACH_VECTOR (first, wave->embree ? wave->rays.count : 0)
        trace_rays(&wave->kernel, wave->embree, lanes_below(first, wave->rays.count), slots_at(&wave->rays, first),
                   from_camera);
    wave->tally.ray_seconds += seconds_now() - start;
    wave->tally.rays += wave->rays.count;
}

/* Hits are scattered over memory, so all their triangles are asked for at once, and later all their vertices. */
KERNEL void prefetch_hits(const Wavefront *wave, bool with_vertices) {
    const KernelScene *scene = &wave->kernel.scene;
    for (uint32_t i = 0; i < wave->rays.count; i++) {
        uint32_t hit[4];
        memcpy(hit, &wave->kernel.batch.paths[wave->rays.slots[i]].state.hit, sizeof hit);
        if (hit[3] == NONE) continue;
        const KernelMesh *mesh = &scene->meshes[scene->instances[hit[3]].mesh];
        const Triangle *triangle = &mesh->triangles[hit[2]];
        if (!with_vertices) __builtin_prefetch(triangle, 0, 2);
        for (int corner = 0; with_vertices && corner < 3; corner++)
            __builtin_prefetch(&mesh->vertices[triangle->corners[corner]], 0, 2);
    }
}

static void sort_by_key(Wavefront *wave) {
    prefetch_hits(wave, false);
    prefetch_hits(wave, true);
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

static inline __attribute__((always_inline)) void advance(Wavefront *wave, bool are_photons) {
    wave->rays.count = wave->shadows.count = 0;
    FOR_EACH_VECTOR (first, wave->sorted.count) {
        vuint slots = slots_at(&wave->sorted, first);
        vmask mask = lanes_below(first, wave->sorted.count);
        Outcome outcome =
            are_photons ? advance_photon(&wave->kernel, mask, slots) : advance_path(&wave->kernel, mask, slots);
        enqueue(&wave->rays, outcome.has_ray, slots);
        enqueue(&wave->shadows, outcome.has_shadow_ray, slots);
    }
}

static void trace_shadows(Wavefront *wave) {
    double start = seconds_now();
    if (!wave->embree) stream_shadows(wave);
    FOR_EACH_VECTOR (first, wave->embree ? wave->shadows.count : 0) {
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

static void run_reading_batch(Wavefront *wave) {
    start_paths(wave);
    for (bool from_camera = true; wave->rays.count; from_camera = false) {
        trace(wave, from_camera);
        uint32_t count = wave->rays.count;
        wave->rays.count = wave->shadows.count = 0;
        FOR_EACH_VECTOR (first, count) {
            vuint slots = slots_at(&wave->rays, first);
            Outcome outcome = read_surface(&wave->kernel, lanes_below(first, count), slots);
            enqueue(&wave->rays, outcome.has_ray, slots);
            enqueue(&wave->shadows, outcome.has_shadow_ray, slots);
        }
        trace_shadows(wave);
    }
    uint32_t pixels = wave->kernel.batch.pixel_count;
    FOR_EACH_VECTOR (first, pixels)
        accumulate_readings(&wave->kernel, lanes_below(first, pixels), lane_numbers() + first);
}

static void run_photons(Wavefront *wave) {
    uint32_t count = wave->kernel.batch.pixel_count;
    wave->rays.count = 0;
    FOR_EACH_VECTOR (first, count) {
        vuint slots = lane_numbers() + first;
        enqueue(&wave->rays, start_photon(&wave->kernel, lanes_below(first, count), slots), slots);
    }
    while (wave->rays.count) {
        trace(wave, false);
        sort_by_key(wave);
        advance(wave, true);
        trace_shadows(wave);
    }
    FOR_EACH_VECTOR (first, count) splat_photon(&wave->kernel, lanes_below(first, count), lane_numbers() + first);
}

static void run_batch(Wavefront *wave) {
    if (wave->kernel.view.readings.wanted) {
        run_reading_batch(wave);
        return;
    }
    if (wave->kernel.plan.photons.is_emitting) {
        run_photons(wave);
        return;
    }
    start_paths(wave);
    for (bool from_camera = true; wave->rays.count; from_camera = false) {
        trace(wave, from_camera);
        if (has_fog(&wave->kernel.scene)) track_through_fog(wave);
        sort_by_key(wave);
        advance(wave, false);
        trace_shadows(wave);
        scatter_collided(wave);
    }
    accumulate(wave);
}

static void survey_tiles(const Kernel *kernel, uint32_t start, uint32_t count) {
    FOR_EACH_VECTOR (first, count) survey_tile(kernel, lanes_below(first, count), lane_numbers() + (start + first));
}

const WavefrontCalls WITH_WIDTH(WAVEFRONT_) = {run_batch, survey_tiles};
