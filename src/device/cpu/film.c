/* A film on the CPU: a wavefront for each thread, which take batches in turn. */
#include "base/parallel.h"
#include "device/cpu/objects.h"

typedef struct CpuFilm {
    DeviceFilm base;
    const WavefrontCalls *wavefront;
    int worker_count;
    Wavefront *workers;
} CpuFilm;

void cpu_destroy_film(DeviceFilm *film) {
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

photic_status cpu_create_film(DeviceScene *scene, const KernelView *view, KernelFilm film,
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
        KernelBatch batch = {.paths = allocate_scratch(memory, PathRecord, BATCH_PATHS),
                             .forks = allocate_scratch(memory, PathState, BATCH_PATHS * view->fork_count),
                             .outputs = allocate_scratch(memory, Quad, BATCH_PATHS * view->plane_count),
                             .trails = allocate_scratch(memory, Quad, BATCH_PATHS * TRAIL_LENGTH * view->learns)};
        own->workers[i].kernel = (Kernel){scene->flat->kernel, *view, film, batch, *learning, {0}};
        own->workers[i].stream_memory =
            allocate_scratch(memory, StreamMemory, traced->paths_before_stream != UINT64_MAX);
        is_complete = own->workers[i].stream_memory && batch.paths && batch.forks && batch.outputs && batch.trails;
    }
    if (!is_complete) {
        cpu_destroy_film(&own->base);
        return out_of_memory(error);
    }
    *device_film = &own->base;
    return PHOTIC_OK;
}

enum { LEAST_BATCH_PATHS = 512, SHARES = 8 };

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

/* A small pass is cut into even shares. The thread count has no say, since a path rounds differently beside others. */
static uint32_t batch_pixels_for(const Pass *pass) {
    double paths = (double)pass->pixel_count * pass->samples, turns = ceil(paths / SHARES / BATCH_PATHS);
    double even = ceil(greater(paths / SHARES / turns, LEAST_BATCH_PATHS) / pass->samples);
    uint32_t most = BATCH_PATHS / pass->samples;
    return turns > 8 ? most : (uint32_t)lesser(even, most);
}

photic_status cpu_sample(DeviceFilm *film, Pass *pass, Tally *tally, photic_error *error) {
    (void)error;
    CpuFilm *own = (CpuFilm *)film;
    CpuScene *scene = (CpuScene *)film->scene;
    bool streams = false;
    if (!cpu_choose_tracer(scene, pass, &streams)) return PHOTIC_OK;
    for (int i = 0; i < own->worker_count; i++) {
        own->workers[i].embree = streams ? NULL : &scene->embree.scene;
        if (streams) own->workers[i].streamed = stream_scene_of(&scene->streamed);
    }
    Sampling sampling = {own, pass, batch_pixels_for(pass), pass->done};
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

photic_status cpu_survey(DeviceFilm *film, const KernelPlan *plan, photic_error *error) {
    (void)error;
    CpuFilm *own = (CpuFilm *)film;
    own->workers->kernel.plan = *plan;
    parallel_for(own->worker_count, tiles_along(own->workers->kernel.view.height), survey_row, own);
    return PHOTIC_OK;
}

/* The kernels write straight into the host's film. */
photic_status cpu_read_film(DeviceFilm *film, photic_error *error) {
    (void)film;
    (void)error;
    return PHOTIC_OK;
}
