/* The display's calls that write files. */
#include "api/display.h"
#include "base/options.h"
#include "display/light_groups.h"
#include "io/file.h"
#include "io/image_file.h"
#include "io/saved_picture.h"

/* How a file will be made. */
typedef struct Plan {
    const char *path;
    ImageFormat format;
    uint32_t bits;
    bool is_pq;
    Denoiser denoiser;
} Plan;

static photic_status make_plan(photic_display *display, const char *path, Plan *plan, photic_error *error) {
    REQUIRE(display);
    REQUIRE(path);
    const photic_display_options *options = &display->display.options;
    const ImageFormat *format = &plan->format;
    plan->path = path;
    TRY(image_format_of(path, &plan->format, error));
    plan->is_pq = is_given(options->hdr_peak) && !format->holds_floats;
    plan->bits = options->bits ? (uint32_t)options->bits : plan->is_pq ? 16 : format->bits;
    if (plan->is_pq && (plan->bits != 16 || format->other_bits != 16))
        return fail(error, PHOTIC_INVALID, "%s: hdr_peak needs a PNG of 16 bits", path);
    if (plan->bits != format->bits && plan->bits != format->other_bits)
        return fail(error, PHOTIC_INVALID, "%s: bits cannot be %u in a %s file", path, plan->bits, format->name);
    TRY(file_check_replaceable(path, error));
    return denoiser_choose(&display->display, format->holds_floats, &plan->denoiser, error);
}

photic_status photic_display_check(photic_display *display, const char *path, photic_error *error) {
    Plan plan;
    return make_plan(display, path, &plan, error);
}

static photic_status save_radiance(const Display *display, const Subject *subject, const Plan *plan,
                                   photic_error *error) {
    const Picture *picture = &subject->picture;
    Image image;
    TRY(image_create_plane(display->host->memory, picture->width, picture->height, PHOTIC_FLOAT, &image, error));
    Layer layer = {"", picture->backdrop.is_transparent ? "RGBA" : "RGB", plan->bits == 16 ? LAYER_HALF : LAYER_FLOAT,
                   image.pixels, 4};
    Layers layers = {picture->width, picture->height, &layer, 1, .has_real_units = picture->has_real_units};
    photic_status status = picture_compose(display->host, display->devices, picture, image.pixels, error);
    if (status == PHOTIC_OK) status = save_with_outputs(display->host, &subject->outputs, plan->path, &layers, error);
    memory_free(image.pixels);
    return status;
}

static photic_status save_developed(Display *display, const Subject *subject, const Plan *plan, photic_error *error) {
    const Picture *picture = &subject->picture;
    uint32_t size[2] = {picture->width, picture->height};
    Image image;
    TRY(display_size(display, size, error));
    TRY(image_create_plane(display->host->memory, size[0], size[1], plan->bits == 16 ? PHOTIC_UINT16 : PHOTIC_UINT8,
                           &image, error));
    ImageEncoding encoding = {(int)display->options.quality, plan->is_pq};
    photic_status status = display_develop(display, picture, &(Target){.image = image, .is_pq = plan->is_pq}, error);
    if (status == PHOTIC_OK)
        status = save_output_pictures(display->host, &subject->outputs,
                                      is_given(display->exposure) ? display->exposure : 0, plan->path, error);
    if (status == PHOTIC_OK) status = image_save(display->host, plan->path, &image, &encoding, error);
    memory_free(image.pixels);
    return status;
}

static photic_status save_clean(Display *display, Subject *subject, const Plan *plan, photic_error *error) {
    float paper = plan->format.holds_floats ? 0 : 1;
    if (subject->picture.backdrop.is_transparent && !plan->format.has_alpha)
        subject->picture.backdrop = (Backdrop){.color = {paper, paper, paper}};
    return plan->format.holds_floats ? save_radiance(display, subject, plan, error)
                                     : save_developed(display, subject, plan, error);
}

static photic_status save(Display *display, Subject subject, const Plan *plan, photic_error *error) {
    CleanPicture clean;
    Quad *clean_groups = NULL;
    photic_output_image *groups = &subject.outputs.images[PHOTIC_OUTPUT_LIGHT_GROUPS];
    photic_status status = denoise(display, plan->denoiser, &subject.picture, &clean, error);
    if (status == PHOTIC_OK && groups->pixels && plan->denoiser != DENOISER_NONE) {
        status = denoise_light_groups(display, plan->denoiser, &subject.picture, &clean.picture, groups, &clean_groups,
                                      error);
        groups->pixels = clean_groups;
    }
    subject.picture = clean.picture;
    status = heed_cancel(display, status, error);
    if (status == PHOTIC_OK) status = save_clean(display, &subject, plan, error);
    memory_free(clean_groups);
    clean_picture_release(&clean);
    return status;
}

photic_status gather_subject(photic_display *display, photic_render *render, const char *path, Subject *subject,
                             photic_error *error) {
    Plan plan = {.path = NULL};
    TRY(path ? make_plan(display, path, &plan, error)
             : denoiser_choose(&display->display, false, &plan.denoiser, error));
    TRY(picture_for(&display->display, render, plan.denoiser, !plan.format.holds_floats, &subject->picture, error));
    return path ? gather_outputs(render, &subject->outputs, error) : PHOTIC_OK;
}

static photic_status save_subject(photic_display *display, const Subject *subject, const char *path,
                                  photic_error *error) {
    Plan plan;
    TRY(make_plan(display, path, &plan, error));
    return save(&display->display, *subject, &plan, error);
}

photic_status photic_display_save(photic_display *display, photic_render *render, const char *path,
                                  photic_error *error) {
    REQUIRE(display);
    REQUIRE(render);
    REQUIRE(path);
    Subject subject = {.outputs.kinds = 0};
    photic_status status = gather_subject(display, render, path, &subject, error);
    if (status == PHOTIC_OK) status = save_subject(display, &subject, path, error);
    output_set_release(&subject.outputs);
    return memory_explain(&engine_of(render)->memory, status, error);
}

photic_status photic_display_save_snapshot(photic_display *display, const photic_snapshot *snapshot, const char *path,
                                           photic_error *error) {
    REQUIRE(display);
    REQUIRE(snapshot);
    return memory_explain(&display->engine->memory, save_subject(display, &snapshot->subject, path, error), error);
}

photic_status photic_display_grade(photic_display *display, const char *input, const char *path, photic_error *error) {
    REQUIRE(input);
    Plan plan;
    SavedPicture saved;
    TRY(make_plan(display, path, &plan, error));
    photic_status status = saved_picture_load(&display->engine->memory, input, &saved, error);
    if (status == PHOTIC_OK) status = save(&display->display, (Subject){.picture = saved.picture}, &plan, error);
    saved_picture_release(&saved);
    return memory_explain(&display->engine->memory, status, error);
}
