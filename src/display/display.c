#include "display/display.h"

#include <stdlib.h>

#include "base/options.h"
#include "device/image_program.h"
#include "display/backdrop.h"
#include "display/denoise.h"
#include "display/exposure.h"

_Static_assert((int)TONE_NONE == PHOTIC_TONE_NONE && (int)TONE_REINHARD == PHOTIC_TONE_REINHARD,
               "the curves must agree");

enum { MOST_BLOOM_LEVELS = 15 };
_Static_assert(2 * MOST_BLOOM_LEVELS + 6 <= IMAGE_PROGRAM_STEPS && MOST_BLOOM_LEVELS + 14 <= IMAGE_PROGRAM_PLANES,
               "a grade must fit in a program");

void display_init(Display *display, const Host *host, struct Devices *devices, const photic_display_options *options) {
    *display = (Display){.host = host,
                         .devices = devices,
                         .options = *options,
                         .exposure = options->exposure,
                         .oidn_library = "libOpenImageDenoise.so.2"};
#ifndef PHOTIC_HAS_OIDN
    display->is_oidn_missing = true;
#endif
}

void display_release(Display *display) {
    oidn_close(display->oidn);
    memory_free(display->weights);
    memory_free(display->passes.items);
}

static size_t quads_size(uint32_t width, uint32_t height) { return sizeof(Quad) * width * height; }

static ImagePlane *add_input(ImageProgram *program, const Picture *picture, const Quad *pixels) {
    return add_plane(program, PLANE_INPUT, pixels, quads_size(picture->width, picture->height));
}

static ImagePlane *add_scratch(ImageProgram *program, uint32_t width, uint32_t height) {
    return add_plane(program, PLANE_SCRATCH, NULL, quads_size(width, height));
}

static ImagePlane *add_target(ImageProgram *program, const Target *target) {
    const Image *image = &target->image;
    return add_plane(program, target->is_on_gpu ? PLANE_ON_GPU : PLANE_OUTPUT, image->pixels,
                     image_row_size(image) * image->height);
}

typedef struct Light {
    ImagePlane *radiance, *transparency;
} Light;

static Light add_light(ImageProgram *program, const Picture *picture) {
    if (!picture->film)
        return (Light){add_input(program, picture, picture->radiance),
                       add_input(program, picture, picture->transparency)};
    ImageStep step = {.width = picture->width, .height = picture->height, .resolve = *picture->resolve};
    Light light = {add_scratch(program, step.width, step.height), NULL};
    if (step.resolve.has_transparency) light.transparency = add_scratch(program, step.width, step.height);
    add_step(program, step, IMAGE_RESOLVE,
             (StepPlanes){light.radiance, light.transparency, add_plane(program, PLANE_OF_FILM, picture->film, 0),
                          add_plane(program, PLANE_OF_FILM_COUNTS, picture->film, 0)});
    return light;
}

static ImageStep step_over_backdrop(const Picture *picture) {
    ImageStep step = {.width = picture->width, .height = picture->height};
    step.grade.is_backdrop_transparent = picture->backdrop.is_transparent;
    for (int i = 0; i < 3; i++) step.grade.backdrop[i] = step.code.backdrop[i] = picture->backdrop.color[i];
    return step;
}

photic_status picture_compose(const Host *host, struct Devices *devices, const Picture *picture, Quad *rgba,
                              photic_error *error) {
    Quad *backdrop = NULL;
    TRY(backdrop_fit(host, picture, &backdrop, error));
    ImageProgram program = {0};
    ImagePlane *out = add_plane(&program, picture->film ? PLANE_ON_GPU : PLANE_OUTPUT, rgba,
                                quads_size(picture->width, picture->height));
    Light light = add_light(&program, picture);
    add_step(&program, step_over_backdrop(picture), IMAGE_COMPOSE,
             (StepPlanes){out, light.radiance, light.transparency, add_input(&program, picture, backdrop)});
    photic_status status = run_image_program(devices, &program, error);
    memory_free(backdrop);
    return status;
}

/* White balance shifts the channels by up to half a stop each, and keeps the luminance of grey. */
static void find_gains(const Display *display, float gains[3]) {
    const photic_display_options *options = &display->options;
    double shifts[3] = {exp2(options->temperature / 2), exp2(-options->tint / 2), exp2(-options->temperature / 2)};
    double exposure = exp2(is_given(display->exposure) ? display->exposure : 0);
    for (int i = 0; i < 3; i++)
        gains[i] = (float)(exposure * shifts[i] / (0.2126 * shifts[0] + 0.7152 * shifts[1] + 0.0722 * shifts[2]));
}

static ImageStep grading_step(const Display *display, const Picture *picture, bool is_pq, const Image *image) {
    const photic_display_options *options = &display->options;
    ImageStep step = step_over_backdrop(picture);
    find_gains(display, step.grade.gains);
    find_gains(display, step.bloom.gains);
    step.bloom.threshold = (float)options->bloom_threshold;
    step.grade.contrast = (float)options->contrast;
    step.grade.saturation = (float)options->saturation;
    step.grade.vignette = (float)options->vignette;
    step.grade.bloom = (float)options->bloom;
    step.grade.curve = (ToneCurve)options->tone_map;
    step.code.bits = 8 * (uint32_t)pixel_type_size(image->type);
    step.code.headroom = is_pq ? (float)options->hdr_peak / PQ_WHITE : 1;
    step.code.is_pq = is_pq;
    step.code.is_dithered = options->dither && step.code.bits == 8;
    return step;
}

/* Level 0 is the picture, and each further one has half the size. */
static ImageStep between_levels(ImageStep step, int level, int source_level) {
    step.bloom.levels = abs(level - source_level);
    step.source_width = ((step.width - 1) >> source_level) + 1;
    step.source_height = ((step.height - 1) >> source_level) + 1;
    step.width = ((step.width - 1) >> level) + 1;
    step.height = ((step.height - 1) >> level) + 1;
    return step;
}

/* All levels weigh the same but the coarsest, which fades in with the radius. Gives their mean, at the finest. */
static ImagePlane *add_bloom(ImageProgram *program, ImageStep step, double radius, int finest, ImagePlane *radiance) {
    double depth = fmin(fmax(log2(radius * step.height), finest), MOST_BLOOM_LEVELS);
    int coarsest = (int)ceil(depth);
    ImagePlane *levels[MOST_BLOOM_LEVELS + 1] = {radiance};
    for (int level = finest, source = 0; level <= coarsest; source = level++) {
        ImageStep down = between_levels(step, level, source);
        levels[level] = add_scratch(program, down.width, down.height);
        add_step(program, down, source ? IMAGE_BLOOM_DOWN : IMAGE_BLOOM_START,
                 (StepPlanes){levels[level], levels[source]});
    }
    for (int level = coarsest - 1; level >= finest; level--) {
        step.bloom.coarser_share = (float)((depth - level) / (depth - level + 1));
        add_step(program, between_levels(step, level, level + 1), IMAGE_BLOOM_UP,
                 (StepPlanes){levels[level], levels[level + 1]});
    }
    return levels[finest];
}

/* What the stages of one display image share. */
typedef struct Job {
    Display *display;
    const Picture *picture;
    const Target *target;
    Quad *backdrop;
    ImageStep step;
    uint32_t upscaled[2];
    size_t largest_pass; /* in bytes */
} Job;

static ImagePlane *add_guides(ImageProgram *program, const GuidePlanes *guides) {
    return guides->film ? add_plane(program, PLANE_OF_FILM, guides->film, 0)
                        : add_plane(program, PLANE_INPUT, guides->planes, guide_planes_size(guides));
}

static void add_detailed_upscale(ImageProgram *program, const Picture *picture, ImageStep step, ImagePlane *graded,
                                 ImagePlane *out) {
    ImagePlane *guides = add_guides(program, &picture->detail[0]);
    ImagePlane *slopes = add_scratch(program, picture->width, 3 * picture->height);
    ImageStep fitting = step;
    fitting.width = picture->width;
    fitting.height = picture->height;
    add_step(program, fitting, IMAGE_FIT_DETAIL, (StepPlanes){slopes, graded, guides});
    add_step(program, step, IMAGE_UPSCALE,
             (StepPlanes){out, graded, guides, slopes, add_guides(program, &picture->detail[1])});
}

static void add_stretch(ImageProgram *program, ImageStep step, ImagePlane *graded, ImagePlane *out) {
    const size_t vector = 16;
    ImagePlane *wide = add_plane(program, PLANE_SCRATCH, NULL, 4 * ((size_t)step.width * step.source_height + vector));
    ImagePlane *smooth = add_plane(program, PLANE_SCRATCH, NULL, 4 * (size_t)step.source_width * step.source_height);
    ImageStep smoothing = step, widening = step;
    smoothing.width = step.source_width;
    smoothing.height = widening.height = step.source_height;
    add_step(program, smoothing, IMAGE_SMOOTH_STAIRS, (StepPlanes){smooth, graded});
    add_step(program, widening, IMAGE_WIDEN, (StepPlanes){wide, smooth});
    add_step(program, step, IMAGE_HEIGHTEN, (StepPlanes){out, wide});
}

/* Grades and upscales into `out`, with values of that many bits. */
static void add_grade(ImageProgram *program, const Job *job, uint32_t bits, ImagePlane *out) {
    const Picture *picture = job->picture;
    ImageStep step = job->step;
    step.code.bits = bits;
    Light light = add_light(program, picture);
    double radius = job->display->options.bloom_radius;
    int finest = radius * picture->height < 64 ? 1 : 2; /* a wide glow needs no fine detail */
    ImagePlane *bloom = step.grade.bloom > 0 ? add_bloom(program, step, radius, finest, light.radiance) : NULL;
    ImageStep grading = between_levels(step, 0, finest), upscaling = between_levels(step, 0, 0);
    upscaling.width = job->upscaled[0];
    upscaling.height = job->upscaled[1];
    ImagePlane *graded = out;
    bool stretches = job->display->preview_size[0] && bits == 8;
    if (upscaling.width != picture->width || upscaling.height != picture->height) {
        graded = add_scratch(program, picture->width, picture->height);
        grading.code.bits = stretches ? 8 : 32;
    }
    add_step(
        program, grading, IMAGE_GRADE,
        (StepPlanes){graded, light.radiance, light.transparency, add_input(program, picture, job->backdrop), bloom});
    if (graded == out) return;
    if (stretches)
        add_stretch(program, upscaling, graded, out);
    else if (picture->detail[1].width == upscaling.width && picture->detail[1].height == upscaling.height)
        add_detailed_upscale(program, picture, upscaling, graded, out);
    else
        add_step(program, upscaling, IMAGE_UPSCALE, (StepPlanes){out, graded});
}

static void add_encoding(ImageProgram *program, const Job *job, ImagePlane *linear) {
    ImageStep step = job->step;
    step.width = job->target->image.width;
    step.height = job->target->image.height;
    add_step(program, step, IMAGE_ENCODE, (StepPlanes){add_target(program, job->target), linear});
}

photic_status upscale_size(const Display *display, uint32_t size[2], photic_error *error) {
    int64_t width = display->preview_size[0] ?: llround(size[0] * display->options.upscale);
    int64_t height = display->preview_size[1] ?: llround(size[1] * display->options.upscale);
    TRY(image_check_size(width, height, error));
    size[0] = (uint32_t)width;
    size[1] = (uint32_t)height;
    return PHOTIC_OK;
}

static photic_status size_after_pass(const Display *display, size_t index, uint32_t size[2], photic_error *error) {
    const photic_pass *pass = &display->passes.items[index];
    if (pass->resize) pass->resize(pass->user, size);
    return error_locate(error, image_check_size(size[0], size[1], error), "pass %zu", index + 1);
}

photic_status display_size(const Display *display, uint32_t size[2], photic_error *error) {
    TRY(upscale_size(display, size, error));
    for (size_t i = 0; i < display->passes.count; i++) TRY(size_after_pass(display, i, size, error));
    return PHOTIC_OK;
}

static photic_status measure_passes(Job *job, photic_error *error) {
    uint32_t size[2] = {job->upscaled[0], job->upscaled[1]};
    job->largest_pass = quads_size(size[0], size[1]);
    for (size_t i = 0; i < job->display->passes.count; i++) {
        TRY(size_after_pass(job->display, i, size, error));
        if (quads_size(size[0], size[1]) > job->largest_pass) job->largest_pass = quads_size(size[0], size[1]);
    }
    return PHOTIC_OK;
}

/* The passes go back and forth between two planes, starting from the first. */
static photic_status run_passes(const void *context, void *const *planes, photic_error *error) {
    const Job *job = context;
    const Display *display = job->display;
    uint32_t size[2] = {job->upscaled[0], job->upscaled[1]};
    for (size_t i = 0; i < display->passes.count; i++) {
        const photic_pass *pass = &display->passes.items[i];
        photic_pixels input = {size[0], size[1], planes[i % 2]};
        TRY(size_after_pass(display, i, size, error));
        if (quads_size(size[0], size[1]) > job->largest_pass) break;
        if (!pass->run(pass->user, &input, &(photic_pixels){size[0], size[1], planes[(i + 1) % 2]}))
            return fail(error, PHOTIC_FAILED, "the application's pass %zu failed", i + 1);
    }
    if (size[0] == job->target->image.width && size[1] == job->target->image.height &&
        quads_size(size[0], size[1]) <= job->largest_pass)
        return PHOTIC_OK;
    return fail(error, PHOTIC_FAILED, "a pass gave two different sizes for the same input");
}

static photic_status develop_through(const Job *job, void *const *planes, photic_error *error) {
    ImageProgram before = {0}, after = {0};
    const Image *image = &job->target->image;
    add_grade(&before, job, 32,
              add_plane(&before, PLANE_OUTPUT, planes[0], quads_size(job->upscaled[0], job->upscaled[1])));
    TRY(run_image_program(job->display->devices, &before, error));
    TRY(run_passes(job, planes, error));
    add_encoding(&after, job,
                 add_plane(&after, PLANE_INPUT, planes[job->display->passes.count % 2],
                           quads_size(image->width, image->height)));
    return run_image_program(job->display->devices, &after, error);
}

static photic_status develop_with_host_passes(const Job *job, photic_error *error) {
    Memory *memory = job->display->host->memory;
    void *planes[2] = {allocate_plane(memory, char, job->largest_pass),
                       allocate_plane(memory, char, job->largest_pass)};
    photic_status status = planes[0] && planes[1] ? develop_through(job, planes, error) : out_of_memory(error);
    memory_free(planes[0]);
    memory_free(planes[1]);
    return status;
}

static photic_status develop(const Job *job, photic_error *error) {
    const Display *display = job->display;
    if (display->passes.count && !display->do_callbacks_use_gpu) return develop_with_host_passes(job, error);
    ImageProgram program = {0};
    if (display->passes.count) {
        StepPlanes planes = {0};
        for (int i = 0; i < 2; i++) planes[i] = add_plane(&program, PLANE_SCRATCH, NULL, job->largest_pass);
        add_grade(&program, job, 32, planes[0]);
        add_call(&program, (ImageCall){.run = run_passes, .context = job}, planes);
        add_encoding(&program, job, planes[display->passes.count % 2]);
    } else {
        add_grade(&program, job, job->step.code.bits, add_target(&program, job->target));
    }
    return run_image_program(display->devices, &program, error);
}

bool display_will_measure(const Display *display, const Picture *picture) {
    return !is_given(display->exposure) && picture->has_real_units;
}

void display_meter(Display *display, const Picture *picture) {
    static const double LEAST_LIT = 0.15;
    display->exposure = measure_exposure(picture);
    if (picture->has_only_model_lamps && lit_share(picture, display->exposure) < LEAST_LIT)
        notify(&display->host->notices,
               "the model's own lamps leave most of the picture black; --environment studio lights all of it");
}

photic_status display_develop(Display *display, const Picture *picture, const Target *target, photic_error *error) {
    if (display_will_measure(display, picture)) display_meter(display, picture);
    Job job = {display, picture, target, .step = grading_step(display, picture, target->is_pq, &target->image),
               .upscaled = {picture->width, picture->height}};
    TRY(upscale_size(display, job.upscaled, error));
    TRY(measure_passes(&job, error));
    TRY(backdrop_fit(display->host, picture, &job.backdrop, error));
    photic_status status = develop(&job, error);
    memory_free(job.backdrop);
    return status;
}
