/* The steps of the joint non-local-means denoiser, whose math is in kernel/image/jnlm.h. */
#include "device/image_program.h"
#include "display/denoise.h"

enum { WIDEST_SPACING = 8 };
_Static_assert(2 * WIDEST_SPACING + 1 <= JNLM_PADDING, "the filter must stay within the padding");

typedef struct Planes {
    ImagePlane *albedo, *normal, *guides, *signals[2];
} Planes;

static void add_filter(ImageProgram *program, const Planes *planes, ImageStep step, const Quad *noisy, Quad *clean) {
    size_t size = sizeof(Quad) * step.width * step.height;
    ImagePlane *color = add_plane(program, PLANE_INPUT, noisy, size), *const *signals = planes->signals;
    add_step(program, step, IMAGE_JNLM_SPLIT,
             (StepPlanes){signals[0], planes->guides, color, planes->albedo, planes->normal});
    add_step(program, step, IMAGE_JNLM_TAME, (StepPlanes){signals[1], signals[0]});
    add_step(program, step, IMAGE_JNLM_VARIANCE, (StepPlanes){signals[0], signals[1]});
    int newest = 0;
    for (step.jnlm.spacing = 1; step.jnlm.spacing <= WIDEST_SPACING; step.jnlm.spacing *= 2, newest = !newest)
        add_step(program, step, IMAGE_JNLM_FILTER, (StepPlanes){signals[!newest], planes->guides, signals[newest]});
    add_step(program, step, IMAGE_JNLM_JOIN,
             (StepPlanes){add_plane(program, PLANE_OUTPUT, clean, size), planes->guides, signals[newest]});
}

photic_status jnlm_denoise(Display *display, const DenoiseJob *job, photic_error *error) {
    const Picture *picture = job->picture;
    size_t size = sizeof(Quad) * picture->width * picture->height;
    size_t channel_size = sizeof(float) * JNLM_PITCH(picture->width) * picture->height;
    ImageProgram program = {.is_cancelled = &display->is_cancelled};
    Planes planes = {add_plane(&program, PLANE_INPUT, picture->albedo, size), NULL, NULL, {NULL}};
    planes.normal = add_plane(&program, PLANE_INPUT, picture->normal, size);
    planes.guides = add_plane(&program, PLANE_SCRATCH, NULL, JNLM_GUIDE_CHANNELS * channel_size);
    for (int i = 0; i < 2; i++)
        planes.signals[i] = add_plane(&program, PLANE_SCRATCH, NULL, JNLM_SIGNAL_CHANNELS * channel_size);

    ImageStep step = {.width = picture->width, .height = picture->height, .jnlm.is_preview = display->preview_size[0]};
    if (job->opacity) add_filter(&program, &planes, step, job->opacity, job->opacity);
    step.jnlm = (Jnlm){.has_variance = picture->has_variance, .is_times_albedo = true, step.jnlm.is_preview};
    add_filter(&program, &planes, step, picture->radiance, job->radiance);
    return run_image_program(display->devices, &program, error);
}
