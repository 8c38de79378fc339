#include "device/cpu/cpu.h"

#include <pthread.h>

#include "base/parallel.h"
#include "base/text.h"
#include "base/watch.h"
#include "device/cpu/embree_scene.h"
#include "device/cpu/widths.h"

typedef struct CpuDevice {
    Device base;
    Width width;
    bool spatial_splits;
    photic_tracer tracer;
    RTCDevice embree;
} CpuDevice;

typedef struct CpuScene {
    DeviceScene base;
    EmbreeTrees embree; /* empty if rays are streamed from the start */
    Key embree_key;
    uint64_t paths_before_stream;
    pthread_mutex_t stream_lock; /* films may ask for `streamed` at once */
    bool has_tried_stream;
    StreamTrees streamed;
} CpuScene;

typedef struct CpuFilm {
    DeviceFilm base;
    const WavefrontCalls *wavefront;
    int worker_count;
    Wavefront *workers;
} CpuFilm;

static void destroy(Device *device) {
    CpuDevice *cpu = (CpuDevice *)device;
    if (cpu->embree) rtcReleaseDevice(cpu->embree);
    memory_free(cpu);
}

static void destroy_scene(DeviceScene *scene) {
    CpuScene *own = (CpuScene *)scene;
    embree_free(&own->embree);
    stream_trees_free(&own->streamed);
    memory_free(own);
}

static TreeBuilder builder_for(const CpuDevice *cpu, const FlatScene *flat) {
    return (TreeBuilder){.host = flat->host, .embree = cpu->embree, .spatial_splits = cpu->spatial_splits};
}

static photic_status build_scene(const CpuDevice *cpu, const FlatScene *flat, CpuScene *previous, CpuScene *scene,
                                 photic_error *error) {
    bool may_stream = cpu->tracer != PHOTIC_TRACER_EMBREE && cpu->width.lanes >= LEAST_STREAM_LANES;
    StreamTrees *streamed = previous && previous->streamed.quads ? &previous->streamed : NULL;
    EmbreeTrees *embree = previous && previous->embree.scene.top ? &previous->embree : NULL;
    Key key = embree ? embree_key(flat) : 0;
    bool is_same = key && key == previous->embree_key;
    scene->stream_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    scene->paths_before_stream = cpu->tracer == PHOTIC_TRACER_STREAM ? 0
                                 : may_stream ? paths_before_stream(flat, flat->is_live || (previous && !is_same))
                                              : UINT64_MAX;
    TreeBuilder builder = builder_for(cpu, flat);
    if (scene->paths_before_stream == 0) {
        if (embree) embree_free(embree);
        embree = NULL;
        photic_status status = stream_trees_build(&builder, flat, streamed, &scene->streamed, error);
        if (cpu->tracer == PHOTIC_TRACER_STREAM || status != PHOTIC_UNAVAILABLE) return status;
        scene->paths_before_stream = UINT64_MAX;
    }
    scene->embree_key = embree_key(flat);
    if (!embree || !is_same) return embree_build(cpu->embree, flat, cpu->spatial_splits, embree, &scene->embree, error);
    scene->embree = *embree;
    scene->embree.scenes_built = 0;
    *embree = (EmbreeTrees){.mesh_count = 0};
    scene->has_tried_stream = streamed;
    return streamed ? stream_trees_build(&builder, flat, streamed, &scene->streamed, error) : PHOTIC_OK;
}

static photic_status create_scene(Device *device, const FlatScene *flat, DeviceScene *previous, DeviceScene **scene,
                                  photic_error *error) {

    CpuDevice *cpu = (CpuDevice *)device;
    CpuScene *own = allocate(device->host.memory, CpuScene, 1);
    if (!own) return out_of_memory(error);
    own->base = (DeviceScene){device, flat, {0}};
    FloatMode mode = enter_kernel_float_mode();
    photic_status status = build_scene(cpu, flat, (CpuScene *)previous, own, error);
    restore_float_mode(mode);
    own->base.bvh = scene_bvh_figures(&own->streamed.bvh);
    own->base.bvh.trees_built += own->embree.scenes_built;
    bool streams = own->paths_before_stream == 0;
    if (status == PHOTIC_OK)
        *scene = &own->base;
    else
        destroy_scene(&own->base);
    if (status == PHOTIC_OUT_OF_MEMORY)
        memory_note_need(device->host.memory, streams ? wide_tree_bytes(flat).building : embree_building_bytes(flat));
    return status;
}

TreeBytes cpu_late_tree(const DeviceScene *scene, double paths) {
    const CpuScene *own = (const CpuScene *)scene;
    bool is_due = own->embree.scene.top && !own->has_tried_stream && paths > (double)own->paths_before_stream;
    return is_due && own->paths_before_stream != UINT64_MAX ? wide_tree_bytes(scene->flat) : (TreeBytes){0};
}

static void destroy_film(DeviceFilm *film) {
    CpuFilm *own = (CpuFilm *)film;
    for (int i = 0; own->workers && i < own->worker_count; i++) {
        const KernelBatch *batch = &own->workers[i].kernel.batch;
        memory_free(own->workers[i].stream_memory);
        memory_free(batch->paths);
        memory_free(batch->forks);
        memory_free(batch->outputs);
        memory_free(batch->trails);
    }
    memory_free(own->workers);
    memory_free(own);
}

static photic_status create_film(DeviceScene *scene, const KernelView *view, KernelFilm film,
                                 const KernelLearning *learning, DeviceFilm **device_film, photic_error *error) {
    const CpuDevice *cpu = (CpuDevice *)scene->device;
    const CpuScene *traced = (CpuScene *)scene;
    Memory *memory = cpu->base.host.memory;
    CpuFilm *own = allocate(memory, CpuFilm, 1);
    if (!own) return out_of_memory(error);
    int count = cpu->base.host.threads;
    *own = (CpuFilm){{scene}, cpu->width.wavefront, count, allocate(memory, Wavefront, count)};
    bool is_complete = own->workers;
    for (int i = 0; is_complete && i < count; i++) {
        KernelBatch batch = {.paths = allocate(memory, PathRecord, BATCH_PATHS),
                             .forks = allocate(memory, PathState, BATCH_PATHS * view->fork_count),
                             .outputs = allocate(memory, Quad, BATCH_PATHS * view->plane_count),
                             .trails = allocate(memory, Quad, BATCH_PATHS * TRAIL_LENGTH * view->learns)};
        own->workers[i].kernel = (Kernel){scene->flat->kernel, *view, film, batch, *learning, {0}};
        own->workers[i].stream_memory = allocate(memory, StreamMemory, traced->paths_before_stream != UINT64_MAX);
        is_complete = own->workers[i].stream_memory && batch.paths && batch.forks && batch.outputs && batch.trails;
    }
    if (!is_complete) {
        destroy_film(&own->base);
        return out_of_memory(error);
    }
    *device_film = &own->base;
    return PHOTIC_OK;
}

enum { LEAST_BATCH_PATHS = 512 };

typedef struct Sampling {
    CpuFilm *film;
    const Pass *pass;
    uint32_t batch_pixels;
    atomic_size_t next_pixel;
} Sampling;

/* Batches are claimed in order and always finished, so those that are done are the first ones. */
static void sample_batches(void *context, size_t task, int worker) {
    (void)task;
    Sampling *sampling = context;
    const Pass *pass = sampling->pass;
    Wavefront *wave = &sampling->film->workers[worker];
    KernelBatch *batch = &wave->kernel.batch;
    FloatMode mode = enter_kernel_float_mode();
    double start = seconds_now();
    wave->kernel.plan = pass->plan;
    do {
        size_t first = atomic_fetch_add(&sampling->next_pixel, sampling->batch_pixels);
        if (first >= pass->pixel_count) break;
        batch->first = (uint32_t)first;
        batch->pixels = pass->plan.photons.is_emitting ? NULL : wave->kernel.learning.pixels + first;
        batch->pixel_count = (uint32_t)lesser(sampling->batch_pixels, (double)(pass->pixel_count - first));
        batch->samples = pass->samples;
        sampling->film->wavefront->run_batch(wave);
    } while (!(pass->cancel && *pass->cancel) && seconds_now() < pass->pause_at);
    wave->tally.busy_seconds += seconds_now() - start;
    restore_float_mode(mode);
}

/* Where the tree cannot be built, Embree simply goes on. Returns false if it was cancelled. */
static bool try_stream(CpuScene *scene, const atomic_bool *cancel) {
    Watch watch = {.cancel = (atomic_bool *)cancel};
    TreeBuilder builder = builder_for((CpuDevice *)scene->base.device, scene->base.flat);
    builder.host.watch = &watch;
    FloatMode mode = enter_kernel_float_mode();
    pthread_mutex_lock(&scene->stream_lock);
    if (!scene->has_tried_stream &&
        memory_can_spare(scene->base.flat->host.memory, wide_tree_bytes(scene->base.flat).building))
        scene->has_tried_stream =
            stream_trees_build(&builder, scene->base.flat, NULL, &scene->streamed, NULL) != PHOTIC_CANCELLED;
    bool is_settled = scene->has_tried_stream;
    pthread_mutex_unlock(&scene->stream_lock);
    restore_float_mode(mode);
    return is_settled;
}

/* The tracers round differently, so the pass alone decides: a resumed render then chooses as an unbroken one does. */
static bool choose_tracer(CpuFilm *film, const Pass *pass) {
    CpuScene *scene = (CpuScene *)film->base.scene;
    bool is_due = pass->earlier_paths >= scene->paths_before_stream;
    if (is_due && scene->embree.scene.top && !try_stream(scene, pass->cancel)) return false;
    bool streams = is_due && scene->streamed.quads;
    for (int i = 0; i < film->worker_count; i++) {
        film->workers[i].embree = streams ? NULL : &scene->embree.scene;
        if (streams) film->workers[i].streamed = stream_scene_of(&scene->streamed);
    }
    return true;
}

/* A small pass is cut so that every worker gets as many batches. */
static uint32_t batch_pixels_for(const Pass *pass, int workers) {
    double paths = (double)pass->pixel_count * pass->samples, turns = ceil(paths / workers / BATCH_PATHS);
    double even = ceil(greater(paths / workers / turns, LEAST_BATCH_PATHS) / pass->samples);
    uint32_t most = BATCH_PATHS / pass->samples;
    return turns > 8 ? most : (uint32_t)lesser(even, most);
}

static photic_status sample(DeviceFilm *film, Pass *pass, Tally *tally, photic_error *error) {
    (void)error;
    CpuFilm *own = (CpuFilm *)film;
    if (!choose_tracer(own, pass)) return PHOTIC_OK;
    Sampling sampling = {own, pass, batch_pixels_for(pass, own->worker_count), pass->done};
    size_t batches = (pass->pixel_count - pass->done - 1) / sampling.batch_pixels + 1;
    parallel_for(own->worker_count, (size_t)lesser(own->worker_count, (double)batches), sample_batches, &sampling);
    pass->done = (uint32_t)lesser(pass->pixel_count, (double)sampling.next_pixel);
    for (int i = 0; i < own->worker_count; i++) {
        Tally *part = &own->workers[i].tally;
        *tally = (Tally){tally->rays + part->rays, tally->invalid_samples + part->invalid_samples,
                         tally->busy_seconds + part->busy_seconds, tally->ray_seconds + part->ray_seconds};
        *part = (Tally){0};
    }
    return PHOTIC_OK;
}

static void survey_row(void *context, size_t row, int worker) {
    (void)worker;
    const CpuFilm *film = context;
    const Kernel *kernel = &film->workers->kernel;
    FloatMode mode = enter_kernel_float_mode();
    film->wavefront->survey_tiles(kernel, (uint32_t)row * tiles_along(kernel->view.width),
                                  tiles_along(kernel->view.width));
    restore_float_mode(mode);
}

static photic_status survey(DeviceFilm *film, const KernelPlan *plan, photic_error *error) {
    (void)error;
    CpuFilm *own = (CpuFilm *)film;
    own->workers->kernel.plan = *plan;
    parallel_for(own->worker_count, tiles_along(own->workers->kernel.view.height), survey_row, own);
    return PHOTIC_OK;
}

/* The kernels write straight into the host's film. */
static photic_status read_film(DeviceFilm *film, photic_error *error) {
    (void)film;
    (void)error;
    return PHOTIC_OK;
}

static photic_status run_image(Device *device, const ImageProgram *program, photic_error *error) {
    return run_image_rows(((const CpuDevice *)device)->width.run_image_row, &device->host, program, error);
}

photic_status cpu_device_create(Host host, const photic_engine_options *options, Device **device, photic_error *error) {
    static const DeviceCalls CALLS = {destroy,   create_scene, destroy_scene, create_film,  sample,
                                      read_film, survey,       NULL,          destroy_film, run_image};
    CpuDevice *cpu = allocate(host.memory, CpuDevice, 1);
    if (!cpu) return out_of_memory(error);
    cpu->base = (Device){.calls = &CALLS, .host = host, .kind = PHOTIC_DEVICE_CPU};
    cpu->spatial_splits = options->spatial_splits;
    cpu->tracer = options->tracer;
    photic_status status = choose_width((int)options->lanes, &cpu->width, error);
    if (status == PHOTIC_OK && cpu->tracer == PHOTIC_TRACER_STREAM && cpu->width.lanes < LEAST_STREAM_LANES)
        status = fail(error, PHOTIC_UNAVAILABLE, "the stream tracer needs %d lanes, and these kernels have %d",
                      LEAST_STREAM_LANES, cpu->width.lanes);
    if (status == PHOTIC_OK) status = embree_open(&host, &cpu->embree, error);
    if (status != PHOTIC_OK) {
        destroy(&cpu->base);
        return status;
    }
    text_format(cpu->base.name, sizeof cpu->base.name, "CPU, %d thread%s, %s", host.threads,
                host.threads == 1 ? "" : "s", cpu->width.instruction_set);
    *device = &cpu->base;
    return PHOTIC_OK;
}
