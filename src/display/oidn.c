/* Open Image Denoise, loaded on first need: it is large, and a user's own GPU build may take its place. */
#include "display/denoise.h"

#ifndef PHOTIC_HAS_OIDN

photic_status oidn_open(Display *display, photic_error *error) {
    (void)display;
    return fail(error, PHOTIC_UNAVAILABLE, "this build of Photic has no Open Image Denoise");
}

void oidn_close(struct Oidn *oidn) { (void)oidn; }

photic_status oidn_denoise(Display *display, const DenoiseJob *job, photic_error *error) {
    (void)job;
    return oidn_open(display, error);
}

#else
#include <OpenImageDenoise/oidn.h>
#include <dlfcn.h>
#include <string.h>

/* clang-format off */
#define OIDN_CALLS(X) \
    X(NewDevice) X(SetDeviceBool) X(SetDeviceInt) X(CommitDevice) X(GetDeviceError) X(ReleaseDevice) \
    X(NewBuffer) X(NewSharedBuffer) X(ReadBuffer) X(WriteBuffer) X(ReleaseBuffer) \
    X(NewFilter) X(SetFilterImage) X(SetFilterBool) X(SetFilterInt) X(SetSharedFilterData) \
    X(SetFilterProgressMonitorFunction) X(CommitFilter) X(ExecuteFilter) X(ReleaseFilter)
/* clang-format on */

typedef struct Oidn {
    void *library;
    OIDNDevice device;
    bool is_on_gpu;
#define X(name) __typeof__(oidn##name) *name;
    OIDN_CALLS(X)
#undef X
} Oidn;

static photic_status take_error(const Oidn *oidn, photic_status otherwise, photic_error *error) {
    const char *message = NULL;
    switch (oidn->GetDeviceError(oidn->device, &message)) {
    case OIDN_ERROR_NONE: return PHOTIC_OK;
    case OIDN_ERROR_OUT_OF_MEMORY: return fail(error, PHOTIC_OUT_OF_MEMORY, "out of memory while denoising");
    case OIDN_ERROR_CANCELLED: return fail(error, PHOTIC_CANCELLED, "cancelled");
    default: return fail(error, otherwise, "Open Image Denoise: %s", message ? message : "it failed");
    }
}

static photic_status start_device(Oidn *oidn, OIDNDeviceType type, int threads, photic_error *error) {
    oidn->is_on_gpu = type != OIDN_DEVICE_TYPE_CPU;
    oidn->device = oidn->NewDevice(type);
    if (oidn->device && !oidn->is_on_gpu) {
        oidn->SetDeviceInt(oidn->device, "numThreads", threads); /* sizes an arena of its own, not all of TBB */
        oidn->SetDeviceBool(oidn->device, "setAffinity", false);
    }
    if (oidn->device) oidn->CommitDevice(oidn->device);
    photic_status status = take_error(oidn, PHOTIC_UNAVAILABLE, error);
    if (status != PHOTIC_OK && oidn->device) {
        oidn->ReleaseDevice(oidn->device);
        oidn->device = NULL;
    }
    return status;
}

static photic_status load(Oidn *oidn, const Display *display, photic_error *error) {
    /* Its threads may outlive the display, so the code must stay. */
    oidn->library = dlopen(display->oidn_library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!oidn->library) return fail(error, PHOTIC_UNAVAILABLE, "cannot load Open Image Denoise: %s", dlerror());
#define X(name)                                      \
    oidn->name = dlsym(oidn->library, "oidn" #name); \
    if (!oidn->name) return fail(error, PHOTIC_UNAVAILABLE, "Open Image Denoise lacks oidn" #name);
    OIDN_CALLS(X)
#undef X
    if (display->is_on_gpu && start_device(oidn, OIDN_DEVICE_TYPE_CUDA, 0, NULL) == PHOTIC_OK) return PHOTIC_OK;
    return start_device(oidn, OIDN_DEVICE_TYPE_CPU, display->host->threads, error);
}

photic_status oidn_open(Display *display, photic_error *error) {
    Oidn *oidn = allocate(display->host->memory, Oidn, 1);
    if (!oidn) return out_of_memory(error);
    photic_status status = load(oidn, display, error);
    if (status == PHOTIC_OK)
        display->oidn = oidn;
    else
        oidn_close(oidn);
    return status;
}

void oidn_close(Oidn *oidn) {
    if (!oidn) return;
    if (oidn->device) oidn->ReleaseDevice(oidn->device);
    if (oidn->library) dlclose(oidn->library);
    memory_free(oidn);
}

typedef enum Plane { ALBEDO, NORMAL, CLEAN_ALBEDO, CLEAN_NORMAL, RADIANCE, CLEAN_RADIANCE, OPACITY, PLANE_COUNT } Plane;

/* The buffers hold the rows of the region. */
typedef struct Run {
    Display *display;
    const Oidn *oidn;
    Region region;
    bool trusts_guides; /* to be free of noise, as the large network needs */
    size_t width, first_pixel, size;
    OIDNBuffer buffers[PLANE_COUNT];
    void *own_pixels[PLANE_COUNT];
} Run;

static void lend(Run *run, Plane plane, const Quad *pixels, bool is_input) {
    const Oidn *oidn = run->oidn;
    if (!pixels) return;
    void *rows = (void *)(pixels + run->first_pixel);
    run->buffers[plane] = oidn->is_on_gpu ? oidn->NewBuffer(oidn->device, run->size)
                                          : oidn->NewSharedBuffer(oidn->device, rows, run->size);
    if (oidn->is_on_gpu && is_input && run->buffers[plane]) oidn->WriteBuffer(run->buffers[plane], 0, run->size, rows);
}

static void take_back(const Run *run, Plane plane, Quad *pixels) {
    if (run->oidn->is_on_gpu && pixels)
        run->oidn->ReadBuffer(run->buffers[plane], 0, run->size, pixels + run->first_pixel);
}

static void attach(const Run *run, OIDNFilter filter, const char *name, Plane plane) {
    const Region *region = &run->region;
    if (!run->buffers[plane]) return;
    run->oidn->SetFilterImage(filter, name, run->buffers[plane], OIDN_FORMAT_FLOAT3, region->right - region->left,
                              region->bottom - region->top, region->left * sizeof(Quad), sizeof(Quad),
                              run->width * sizeof(Quad));
}

static bool should_go_on(void *display, double progress) {
    (void)progress;
    return !((const Display *)display)->is_cancelled;
}

/* About what the CPU's networks take when told to stay within `limit`. They split a picture into overlapping tiles,
 * and each row of a tile costs `row_bytes` more. */
static double filter_bytes(const Run *run, OIDNQuality quality, double limit, double row_bytes) {
    const double least_tile = 768, overlaps = 208;
    double per_pixel = quality == OIDN_QUALITY_HIGH ? 725 : quality == OIDN_QUALITY_BALANCED ? 585 : 325;
    double code_and_weights = (quality == OIDN_QUALITY_HIGH ? 32 : 12) * MIB;
    double stretch = sqrt(memory_scale(run->display->host->memory)), counts[2] = {1, 1};
    const double size[2] = {stretch * (run->region.right - run->region.left),
                            stretch * (run->region.bottom - run->region.top)};
    double tile[2] = {size[0] + 8, size[1] + 8}; /* it rounds up to 16 */
    while (per_pixel * tile[0] * tile[1] > limit && fmax(tile[0], tile[1]) > least_tile) {
        int axis = tile[1] > tile[0];
        tile[axis] = fmax(least_tile, (size[axis] - overlaps) / ++counts[axis] + overlaps);
    }
    return code_and_weights + (per_pixel * tile[0] + row_bytes) * tile[1];
}

/* Lowers `limit` to what the engine's budget has room for. */
static void *claim_filter(const Run *run, OIDNQuality quality, double *limit) {
    Memory *memory = run->display->host->memory;
    if (run->oidn->is_on_gpu) return memory_claim(memory, 0, 0);
    /* A tile brings in whole rows of four planes from their scratch files, quicker than they can be dropped. */
    double row_bytes = memory_is_paging(memory) ? 4.0 * (double)(run->width * sizeof(Quad)) : 0;
    void *claim = memory_claim(memory, filter_bytes(run, quality, 0, 0), filter_bytes(run, quality, *limit, row_bytes));
    while (*limit > 0 && floor(filter_bytes(run, quality, *limit, row_bytes)) > (double)memory_size(claim))
        *limit = fmax(fmin(*limit, (double)memory_size(claim)) - 32 * MIB, 0);
    return claim;
}

/* Runs the filter and releases it, so that only one holds memory at a time. */
static photic_status finish_filter(const Run *run, OIDNFilter filter, OIDNQuality quality, photic_status failure,
                                   photic_error *error) {
    const Oidn *oidn = run->oidn;
    double limit = (double)run->display->options.denoise_memory * MIB;
    void *claim = claim_filter(run, quality, &limit);
    oidn->SetFilterInt(filter, "quality", quality);
    oidn->SetFilterInt(filter, "maxMemoryMB", (int)(limit / MIB));
    if (!oidn->is_on_gpu)
        oidn->SetFilterProgressMonitorFunction(filter, should_go_on, run->display); /* it slows a GPU */
    if (claim) oidn->CommitFilter(filter);
    photic_status status = claim ? take_error(oidn, failure, error) : out_of_memory(error);
    if (status == PHOTIC_OK) {
        oidn->ExecuteFilter(filter);
        status = take_error(oidn, PHOTIC_FAILED, error);
    }
    oidn->ReleaseFilter(filter);
    memory_free(claim);
    return status;
}

static photic_status start_filter(const Run *run, Plane output, OIDNFilter *filter, photic_error *error) {
    TRY(take_error(run->oidn, PHOTIC_FAILED, error));
    *filter = run->oidn->NewFilter(run->oidn->device, "RT");
    if (!*filter) return take_error(run->oidn, PHOTIC_FAILED, error);
    attach(run, *filter, "output", output);
    return PHOTIC_OK;
}

static photic_status prefilter(Run *run, const char *name, Plane noisy, Plane clean, photic_error *error) {
    OIDNFilter filter = NULL;
    const Oidn *oidn = run->oidn;
    if (!oidn->is_on_gpu && !(run->own_pixels[clean] = allocate_plane(run->display->host->memory, char, run->size)))
        return out_of_memory(error);
    run->buffers[clean] = oidn->is_on_gpu ? oidn->NewBuffer(oidn->device, run->size)
                                          : oidn->NewSharedBuffer(oidn->device, run->own_pixels[clean], run->size);
    TRY(start_filter(run, clean, &filter, error));
    attach(run, filter, name, noisy);
    return finish_filter(run, filter, OIDN_QUALITY_BALANCED, PHOTIC_FAILED, error);
}

static photic_status filter_color(const Run *run, Plane noisy, Plane clean, OIDNQuality quality, photic_error *error) {
    const Display *display = run->display;
    bool are_guides_clean = run->buffers[CLEAN_ALBEDO];
    OIDNFilter filter = NULL;
    TRY(start_filter(run, clean, &filter, error));
    attach(run, filter, "color", noisy);
    attach(run, filter, "albedo", are_guides_clean ? CLEAN_ALBEDO : ALBEDO);
    attach(run, filter, "normal", are_guides_clean ? CLEAN_NORMAL : NORMAL);
    run->oidn->SetFilterBool(filter, "cleanAux", run->trusts_guides);
    run->oidn->SetFilterBool(filter, "hdr", true); /* that network also does far better on opacity */
    if (noisy != RADIANCE || !display->weights) return finish_filter(run, filter, quality, PHOTIC_FAILED, error);
    run->oidn->SetSharedFilterData(filter, "weights", display->weights, display->weights_size);
    return error_locate(error, finish_filter(run, filter, quality, PHOTIC_INVALID, error), "%s",
                        display->options.denoise_weights);
}

/* For each pixel, in rays. A saved render's is not known, a GPU denoises in no time, and a user's weights expect the
 * best guides. */
static double cost_of_sampling(const Run *run, const Picture *picture) {
    double pixels = (double)(run->region.right - run->region.left) * (run->region.bottom - run->region.top);
    bool is_weighed = picture->sampling_cost > 0 && !run->oidn->is_on_gpu && !run->display->weights;
    return is_weighed && run->display->options.denoise_quality == PHOTIC_QUALITY_AUTO ? picture->sampling_cost / pixels
                                                                                      : INFINITY;
}

/* The large network lowers the error by 6-10%, as a third more samples would, for the time of some 7 rays a pixel. */
static OIDNQuality choose_quality(const Run *run, const Picture *picture) {
    switch (run->display->options.denoise_quality) {
    case PHOTIC_QUALITY_HIGH: return OIDN_QUALITY_HIGH;
    case PHOTIC_QUALITY_BALANCED: return OIDN_QUALITY_BALANCED;
    case PHOTIC_QUALITY_FAST: return OIDN_QUALITY_FAST;
    case PHOTIC_QUALITY_AUTO: break;
    }
    return cost_of_sampling(run, picture) < 20 ? OIDN_QUALITY_BALANCED : OIDN_QUALITY_HIGH;
}

/* That takes as long again, and does little for the guides of a sharp view. */
static bool should_prefilter(const Run *run, const Picture *picture) {
    return !picture->is_view_sharp || cost_of_sampling(run, picture) >= 200;
}

static photic_status run_filters(Run *run, const DenoiseJob *job, photic_error *error) {
    OIDNQuality quality = choose_quality(run, job->picture);
    const Picture *picture = job->picture;
    lend(run, ALBEDO, picture->albedo, true);
    lend(run, NORMAL, picture->albedo ? picture->normal : NULL, true); /* it has no network for normals alone */
    lend(run, RADIANCE, picture->radiance, true);
    /* In place, OIDN would take a whole image more, so the radiance's plane holds the noisy opacity for a while. */
    if (job->opacity) memcpy(job->radiance + run->first_pixel, job->opacity + run->first_pixel, run->size);
    lend(run, CLEAN_RADIANCE, job->radiance, job->opacity);
    lend(run, OPACITY, job->opacity, true);
    run->trusts_guides = quality == OIDN_QUALITY_HIGH && picture->albedo && picture->normal;
    if (run->trusts_guides && should_prefilter(run, picture)) {
        TRY(prefilter(run, "albedo", ALBEDO, CLEAN_ALBEDO, error));
        TRY(prefilter(run, "normal", NORMAL, CLEAN_NORMAL, error));
    }
    if (job->opacity)
        TRY(filter_color(run, CLEAN_RADIANCE, OPACITY, quality == OIDN_QUALITY_HIGH ? OIDN_QUALITY_BALANCED : quality,
                         error));
    TRY(filter_color(run, RADIANCE, CLEAN_RADIANCE, quality, error));
    take_back(run, CLEAN_RADIANCE, job->radiance);
    take_back(run, OPACITY, job->opacity);
    return take_error(run->oidn, PHOTIC_FAILED, error);
}

/* The network needs to see some of what surrounds an outline. A rehearsal's pixels each stand for several. */
static Region with_margin(Region region, const Picture *picture, const Memory *memory) {
    uint32_t margin = (uint32_t)ceil(16 / sqrt(memory_scale(memory)));
    return (Region){region.left > margin ? region.left - margin : 0, region.top > margin ? region.top - margin : 0,
                    region.right + margin < picture->width ? region.right + margin : picture->width,
                    region.bottom + margin < picture->height ? region.bottom + margin : picture->height};
}

photic_status oidn_denoise(Display *display, const DenoiseJob *job, photic_error *error) {
    Run run = {.display = display,
               .oidn = display->oidn,
               .region = with_margin(job->region, job->picture, display->host->memory),
               .width = job->picture->width};
    run.first_pixel = run.region.top * run.width;
    run.size = (run.region.bottom - run.region.top) * run.width * sizeof(Quad);
    photic_status status = run_filters(&run, job, error);
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        if (run.buffers[plane]) run.oidn->ReleaseBuffer(run.buffers[plane]);
        memory_free(run.own_pixels[plane]);
    }
    return status;
}
#endif
