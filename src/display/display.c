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
_Static_assert(2 * MOST_BLOOM_LEVELS + 1 <= IMAGE_PROGRAM_STEPS && MOST_BLOOM_LEVELS + 5 <= IMAGE_PROGRAM_PLANES,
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
    ImagePlane *out = add_plane(&program, PLANE_OUTPUT, rgba, quads_size(picture->width, picture->height));
    add_step(&program, step_over_backdrop(picture), IMAGE_COMPOSE,
             (StepPlanes){out, add_input(&program, picture, picture->radiance),
                          add_input(&program, picture, picture->transparency), add_input(&program, picture, backdrop)});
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
        levels[level] = add_plane(program, PLANE_SCRATCH, NULL, quads_size(down.width, down.height));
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

/* Grades and upscales into `image`, in the code that the step names. */
static photic_status grade(Display *display, const Picture *picture, ImageStep step, const Image *image,
                           photic_error *error) {
    Quad *backdrop = NULL;
    TRY(backdrop_fit(display->host, picture, &backdrop, error));
    ImageProgram program = {0};
    ImagePlane *out = add_plane(&program, PLANE_OUTPUT, image->pixels, image_row_size(image) * image->height);
    ImagePlane *radiance = add_input(&program, picture, picture->radiance), *graded = out;
    double radius = display->options.bloom_radius;
    int finest = radius * picture->height < 64 ? 1 : 2; /* a wide glow needs no fine detail */
    ImagePlane *bloom = step.grade.bloom > 0 ? add_bloom(&program, step, radius, finest, radiance) : NULL;
    ImageStep grading = between_levels(step, 0, finest), upscaling = between_levels(step, 0, 0);
    upscaling.width = image->width;
    upscaling.height = image->height;
    if (image->width != picture->width || image->height != picture->height) {
        graded = add_plane(&program, PLANE_SCRATCH, NULL, quads_size(picture->width, picture->height));
        grading.code.bits = 32;
    }
    add_step(&program, grading, IMAGE_GRADE,
             (StepPlanes){graded, radiance, add_input(&program, picture, picture->transparency),
                          add_input(&program, picture, backdrop), bloom});
    if (graded != out) add_step(&program, upscaling, IMAGE_UPSCALE, (StepPlanes){out, graded});
    photic_status status = run_image_program(display->devices, &program, error);
    memory_free(backdrop);
    return status;
}

static photic_status encode(const Display *display, const Image *linear, ImageStep step, const Image *image,
                            photic_error *error) {
    if (linear->width != image->width || linear->height != image->height)
        return fail(error, PHOTIC_FAILED, "a pass gave two different sizes for the same input");
    ImageProgram program = {0};
    step.width = image->width;
    step.height = image->height;
    add_step(&program, step, IMAGE_ENCODE,
             (StepPlanes){add_plane(&program, PLANE_OUTPUT, image->pixels, image_row_size(image) * image->height),
                          add_plane(&program, PLANE_INPUT, linear->pixels, memory_size(linear->pixels))});
    return run_image_program(display->devices, &program, error);
}

static photic_status upscale_size(const Display *display, uint32_t size[2], photic_error *error) {
    int64_t width = llround(size[0] * display->options.upscale), height = llround(size[1] * display->options.upscale);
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

/* Replaces `image` by what the pass makes of it. */
static photic_status run_pass(const Display *display, size_t index, Image *image, photic_error *error) {
    const photic_pass *pass = &display->passes.items[index];
    uint32_t size[2] = {image->width, image->height};
    Image input = *image, output;
    TRY(size_after_pass(display, index, size, error));
    TRY(image_create(display->host->memory, size[0], size[1], 4, PHOTIC_FLOAT, &output, error));
    bool is_done = pass->run(pass->user, &(photic_pixels){input.width, input.height, input.pixels},
                             &(photic_pixels){output.width, output.height, output.pixels});
    memory_free(input.pixels);
    *image = output;
    return is_done ? PHOTIC_OK : fail(error, PHOTIC_FAILED, "the application's pass %zu failed", index + 1);
}

photic_status display_develop(Display *display, const Picture *picture, bool is_pq, const Image *image,
                              photic_error *error) {
    if (!is_given(display->exposure) && picture->has_real_units) display->exposure = measure_exposure(picture);
    ImageStep step = grading_step(display, picture, is_pq, image), to_floats = step;
    if (!display->passes.count) return grade(display, picture, step, image, error);

    uint32_t size[2] = {picture->width, picture->height};
    Image linear;
    TRY(upscale_size(display, size, error));
    TRY(image_create(display->host->memory, size[0], size[1], 4, PHOTIC_FLOAT, &linear, error));
    to_floats.code.bits = 32;
    photic_status status = grade(display, picture, to_floats, &linear, error);
    for (size_t i = 0; i < display->passes.count && status == PHOTIC_OK; i++)
        status = run_pass(display, i, &linear, error);
    if (status == PHOTIC_OK) status = encode(display, &linear, step, image, error);
    memory_free(linear.pixels);
    return status;
}
