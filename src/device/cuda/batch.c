#include "device/cuda/batch.h"

#include "device/cuda/upload.h"

/* For each multiprocessor, so that a launch takes a few milliseconds on any card. */
enum { WORKSPACE_BYTES = 18 << 20, FUSED_PATHS = 512, SORTED_PATHS = 2048 };
enum { MOST_SLOTS = 1 << 24 };

static size_t bytes_per_path(const KernelView *view) {
    return sizeof(PathRecord) + view->fork_count * sizeof(PathState) +
           (view->plane_count + view->learns * TRAIL_LENGTH) * sizeof(Quad) + 4 * sizeof(uint32_t);
}

uint32_t batch_capacity(const Gpu *gpu, const KernelView *view) {
    return (uint32_t)lesser(MOST_SLOTS,
                            (double)gpu->card.multiprocessors * (double)WORKSPACE_BYTES / (double)bytes_per_path(view));
}

static void *take(char **cursor, size_t count, size_t size) {
    void *start = *cursor;
    *cursor += gpu_aligned(count * size);
    return start;
}

bool batch_reserve(Gpu *gpu, Buffer *workspace, Launch *launch) {
    const KernelView *view = &launch->kernel.view;
    /* Room for the longest pass at once, since growing would stall the GPU each time. */
    double longest = (double)view->width * view->height * greater(64, launch->kernel.batch.samples);
    size_t capacity = (size_t)lesser(batch_capacity(gpu, view), greater(longest, launch->kernel.batch.pixel_count));
    if (!gpu_reserve(gpu, workspace, capacity * bytes_per_path(view) + 16 * gpu_aligned(1))) return false;
    char *cursor = workspace->address;
    launch->counters = take(&cursor, 1, sizeof(Counters));
    launch->kernel.batch.paths = take(&cursor, capacity, sizeof(PathRecord));
    launch->kernel.batch.forks = take(&cursor, capacity, view->fork_count * sizeof(PathState));
    launch->kernel.batch.outputs = take(&cursor, capacity, view->plane_count * sizeof(Quad));
    launch->kernel.batch.trails = take(&cursor, capacity, sizeof(Quad) * TRAIL_LENGTH * view->learns);
    launch->rays = take(&cursor, capacity, sizeof(uint32_t));
    launch->next_rays = take(&cursor, capacity, sizeof(uint32_t));
    launch->shadow_rays = take(&cursor, capacity, sizeof(uint32_t));
    launch->passed_rays = take(&cursor, capacity, sizeof(uint32_t));
    return true;
}

static void launch_for_each(Gpu *gpu, GpuKernel kernel, const Launch *launch) {
    gpu_launch(gpu, kernel, blocks_for(launch->count, BLOCK_THREADS), launch);
}

/* `first` is the kernel for triangles alone. Those for each other set of features follow it. */
static void launch_tracing(Gpu *gpu, GpuKernel first, uint32_t features, const Launch *launch) {
    GpuKernel kernel = first + features;
    gpu_launch(gpu, kernel, (uint32_t)lesser(gpu->resident_blocks[kernel], blocks_for(launch->count, BLOCK_THREADS)),
               launch);
}

static Counters read_counters(Gpu *gpu, const Launch *launch) {
    Counters counters = {0};
    gpu_download(gpu, &counters, launch->counters, sizeof counters);
    return counters;
}

/* Leaves the paths that reach their hits in `rays`. Returns how many shadow rays it took. */
static uint32_t launch_fog(Gpu *gpu, Launch *launch, uint32_t features) {
    launch_for_each(gpu, KERNEL_fog_paths, launch);
    launch_tracing(gpu, KERNEL_shadow_triangles, features, launch);
    Counters counters = read_counters(gpu, launch);
    gpu_clear(gpu, &launch->counters->shadows, sizeof counters.shadows);
    launch->rays = launch->passed_rays;
    launch->count = counters.passed_rays;
    return counters.shadows.length;
}

/* Returns how many rays it traces, but for the shadow rays in the counters. */
static uint32_t launch_stages(Gpu *gpu, Launch own, uint32_t features) {
    Launch *launch = &own;
    uint32_t rays = launch->count;
    launch_tracing(gpu, KERNEL_trace_triangles, features, launch);
    if (launch->kernel.view.readings.wanted) {
        launch_for_each(gpu, KERNEL_read_surfaces, launch);
        launch_tracing(gpu, KERNEL_shadow_triangles, features, launch);
        return rays;
    }
    bool has_photons = launch->kernel.plan.photons.is_emitting;
    if (launch->kernel.scene.fog.node_count && !has_photons) rays += launch_fog(gpu, launch, features);
    if (!launch->count) return rays;
    if (launch->count / (uint32_t)gpu->card.multiprocessors >= SORTED_PATHS)
        gpu_launch(gpu, KERNEL_sort_paths, blocks_for(launch->count, SORT_TILE), launch);
    bool is_plain = !(launch->kernel.scene.material_flags & ~PLAIN_MATERIALS);
    launch_for_each(gpu,
                    has_photons ? KERNEL_advance_photons
                    : is_plain  ? KERNEL_shade_plain
                                : KERNEL_shade_any,
                    launch);
    launch_tracing(gpu, KERNEL_shadow_triangles, features, launch);
    return rays;
}

/* Moves each queued path on by at least one ray. Returns how many rays that took. */
static uint64_t advance_queue(Gpu *gpu, Launch *launch, uint32_t features) {
    bool fuses =
        !launch->kernel.plan.photons.is_emitting && launch->count / (uint32_t)gpu->card.multiprocessors < FUSED_PATHS;
    gpu_clear(gpu, launch->counters, sizeof(Counters));
    uint64_t rays = 0;
    if (fuses && !launch->kernel.view.readings.wanted)
        launch_for_each(gpu, KERNEL_finish_paths, launch);
    else
        rays = launch_stages(gpu, *launch, features);
    Counters counters = read_counters(gpu, launch);
    uint32_t *spent = launch->rays;
    launch->rays = launch->next_rays;
    launch->next_rays = spent;
    launch->count = counters.next_rays;
    return rays + counters.shadows.length + counters.fused_rays;
}

/* Photons add to their map as they go, so their batch is never cancelled. */
static bool run_photons(Gpu *gpu, Launch launch, uint32_t features, Tally *tally) {
    launch.count = launch.kernel.batch.pixel_count;
    gpu_clear(gpu, launch.counters, sizeof(Counters));
    launch_for_each(gpu, KERNEL_start_photons, &launch);
    launch.count = read_counters(gpu, &launch).next_rays;
    while (launch.count && !gpu_has_failed(gpu)) tally->rays += advance_queue(gpu, &launch, features);
    launch.count = launch.kernel.batch.pixel_count;
    launch_for_each(gpu, KERNEL_splat_photons, &launch);
    return !gpu_has_failed(gpu);
}

bool batch_run(Gpu *gpu, Launch launch, uint32_t features, const atomic_bool *cancel, Tally *tally) {
    if (launch.kernel.plan.photons.is_emitting) return run_photons(gpu, launch, features, tally);
    uint64_t rays = 0;
    launch.count = launch.kernel.batch.pixel_count * launch.kernel.batch.samples;
    launch_for_each(gpu, KERNEL_start_paths, &launch);
    while (launch.count) {
        rays += advance_queue(gpu, &launch, features);
        if (gpu_has_failed(gpu) || (cancel && *cancel)) return false;
    }
    launch.count = launch.kernel.batch.pixel_count;
    launch_for_each(gpu, launch.kernel.view.readings.wanted ? KERNEL_accumulate_surfaces : KERNEL_accumulate_pixels,
                    &launch);
    tally->rays += rays;
    tally->invalid_samples += read_counters(gpu, &launch).invalid_samples;
    return !gpu_has_failed(gpu);
}
