#include "display/denoise.h"

#include <string.h>

#include "base/parallel.h"
#include "device/image_program.h"

photic_status denoiser_choose(Display *display, bool is_float_image, Denoiser *denoiser, photic_error *error) {
    photic_denoiser wish = display->options.denoise;
    *denoiser = DENOISER_NONE;
    if (wish == PHOTIC_DENOISE_NONE || (wish == PHOTIC_DENOISE_AUTO && is_float_image)) return PHOTIC_OK;
    *denoiser = DENOISER_JNLM;
    if (display->preview_size[0]) return PHOTIC_OK;
    if (display->own_denoiser) *denoiser = DENOISER_OWN;
    bool needs_oidn = wish == PHOTIC_DENOISE_OIDN || display->weights;
    if (display->own_denoiser || wish == PHOTIC_DENOISE_JNLM || (display->is_oidn_missing && !needs_oidn))
        return PHOTIC_OK;

    photic_error cause;
    photic_status status = display->oidn ? PHOTIC_OK : oidn_open(display, &cause);
    if (status == PHOTIC_OK) {
        *denoiser = DENOISER_OIDN;
        return PHOTIC_OK;
    }
    if (status != PHOTIC_UNAVAILABLE || needs_oidn) return fail(error, status, "%s", cause.message);
    display->is_oidn_missing = true;
    notify(&display->host->notices, "%s; denoising with jnlm", cause.message);
    return PHOTIC_OK;
}

/* What is exactly so in a pixel, and must be so after denoising. */
enum {
    IS_OPAQUE = 1,
    IS_CLEAR = 2,
    IS_EMPTY = 4 /* clear and unlit */,
    IS_UNTINTED = 8,
    IS_SKY = 16 /* met nothing */
};

/* The planes of facts have a border of one pixel. */
typedef struct Survey {
    DenoiseJob *job;
    uint8_t *facts, *block_facts;
    size_t pitch;
} Survey;

static uint8_t *facts_row(const Survey *survey, uint8_t *plane, size_t y) {
    return plane + (y + 1) * survey->pitch + 1;
}
static bool is_zero(Quad value) { return value.x == 0 && value.y == 0 && value.z == 0; }
static float above_zero(float value) { return value > 0 ? value : 0; }
static Quad complement(Quad value) {
    return (Quad){above_zero(1 - value.x), above_zero(1 - value.y), above_zero(1 - value.z), 0};
}

static bool shows_sky(const Picture *picture) { return picture->is_view_sharp && picture->normal; }

static void find_facts(void *context, size_t y, int worker) {
    (void)worker;
    const Survey *survey = context;
    const Picture *picture = survey->job->picture;
    uint8_t *facts = facts_row(survey, survey->facts, y);
    for (size_t x = 0, i = y * picture->width; x < picture->width; x++, i++) {
        facts[x] = shows_sky(picture) && is_zero(picture->normal[i]) ? IS_SKY : 0;
        if (!picture->transparency) continue;
        Quad opacity = complement(picture->transparency[i]);
        bool is_clear = opacity.x + opacity.y + opacity.z < 1e-5f; /* a mean of ones may be rounded */
        facts[x] |= is_clear ? (is_zero(picture->radiance[i]) ? IS_CLEAR | IS_EMPTY : IS_CLEAR)
                             : (is_zero(picture->transparency[i]) ? IS_OPAQUE : 0);
        if (opacity.x == opacity.y && opacity.y == opacity.z) facts[x] |= IS_UNTINTED;
        if (survey->job->opacity) survey->job->opacity[i] = opacity;
    }
}

static void find_block_facts(void *context, size_t y, int worker) {
    (void)worker;
    const Survey *survey = context;
    const uint8_t *row = facts_row(survey, survey->facts, y), *above = row - survey->pitch,
                  *below = row + survey->pitch;
    uint8_t *blocks = facts_row(survey, survey->block_facts, y);
    for (ptrdiff_t x = 0; x < (ptrdiff_t)survey->job->picture->width; x++)
        blocks[x] = above[x - 1] & above[x] & above[x + 1] & row[x - 1] & row[x] & row[x + 1] & below[x - 1] &
                    below[x] & below[x + 1];
}

/* In a penumbra or in fog, a lone pixel can be exact by chance. A fact stands if it holds in a whole 3×3 block that
 * includes the pixel, or if the pixel is empty and its guides met nothing. */
static void drop_chance_facts(void *context, size_t y, int worker) {
    (void)worker;
    const Survey *survey = context;
    const Picture *picture = survey->job->picture;
    const uint8_t *row = facts_row(survey, survey->block_facts, y), *above = row - survey->pitch,
                  *below = row + survey->pitch;
    uint8_t *facts = facts_row(survey, survey->facts, y);
    for (ptrdiff_t x = 0; x < (ptrdiff_t)picture->width; x++) {
        uint8_t kept = 0;
        for (ptrdiff_t i = x - 1; i <= x + 1; i++) kept |= above[i] | row[i] | below[i];
        bool is_gap =
            (facts[x] & ~kept & IS_EMPTY) && picture->normal && is_zero(picture->normal[y * picture->width + x]);
        if (!is_gap) facts[x] = kept;
    }
}

static void restore_facts(void *context, size_t y, int worker) {
    (void)worker;
    const Survey *survey = context;
    const DenoiseJob *job = survey->job;
    const uint8_t *facts = facts_row(survey, survey->facts, y), *blocks = facts_row(survey, survey->block_facts, y);
    for (size_t x = 0, i = y * job->picture->width; x < job->picture->width; x++, i++) {
        if (blocks[x] & IS_SKY) job->radiance[i] = job->picture->radiance[i];
        if (facts[x] & IS_EMPTY) job->radiance[i] = (Quad){0};
        if (!job->opacity) continue;
        Quad clean = complement(job->opacity[i]);
        /* A coloured albedo can tint the result, which would fringe a cut-out. */
        if (facts[x] & IS_UNTINTED) clean.x = clean.y = clean.z = (clean.x + clean.y + clean.z) / 3;
        job->opacity[i] = facts[x] & (IS_OPAQUE | IS_CLEAR) ? job->picture->transparency[i] : clean;
    }
}

/* A product on a plain backdrop often fills a fraction of the frame. */
static Region occupied_region(const Survey *survey) {
    const Picture *picture = survey->job->picture;
    Region region = {picture->width, picture->height, 0, 0};
    for (uint32_t y = 0; y < picture->height; y++) {
        const uint8_t *facts = facts_row(survey, survey->facts, y), *blocks = facts_row(survey, survey->block_facts, y);
        for (uint32_t x = 0; x < picture->width; x++) {
            if (facts[x] & IS_EMPTY || (blocks[x] & IS_SKY && !picture->transparency)) continue;
            if (x < region.left) region.left = x;
            if (y < region.top) region.top = y;
            if (x >= region.right) region.right = x + 1;
            region.bottom = y + 1;
        }
    }
    return region;
}

typedef struct OwnCall {
    const Display *display;
    const Picture *picture;
} OwnCall;

enum { OWN_RESULT, OWN_COLOR, OWN_ALBEDO, OWN_NORMAL, OWN_OUTPUTS /* on a GPU, all of them one after the other */ };

static photic_status call_with_planes(const void *context, void *const *planes, photic_error *error) {
    const OwnCall *call = context;
    const Picture *picture = call->picture;
    photic_denoise_input input = {picture->width,     picture->height,    planes[OWN_COLOR],
                                  planes[OWN_ALBEDO], planes[OWN_NORMAL], {NULL}};
    for (size_t kind = 0, offset = 0; kind < PHOTIC_OUTPUT_COUNT; offset += memory_size(picture->outputs[kind++]))
        if (picture->outputs[kind])
            input.outputs[kind] =
                planes[OWN_OUTPUTS] ? (char *)planes[OWN_OUTPUTS] + offset : (const void *)picture->outputs[kind];
    if (call->display->own_denoiser(call->display->own_denoiser_user, &input, planes[OWN_RESULT])) return PHOTIC_OK;
    return fail(error, PHOTIC_FAILED, "the application's denoiser failed");
}

static photic_status call_on_gpu(const OwnCall *call, void *const *planes, photic_error *error) {
    const Quad *const *outputs = call->picture->outputs;
    size_t size = sizeof(Quad) * call->picture->width * call->picture->height, total = 0;
    for (int kind = 0; kind < PHOTIC_OUTPUT_COUNT; kind++) total += memory_size(outputs[kind]);
    char *joined = total ? allocate_plane(call->display->host->memory, char, total) : NULL;
    if (total && !joined) return out_of_memory(error);
    for (size_t kind = 0, offset = 0; kind < PHOTIC_OUTPUT_COUNT; offset += memory_size(outputs[kind++]))
        if (joined && outputs[kind]) memcpy(joined + offset, outputs[kind], memory_size(outputs[kind]));
    ImageProgram program = {0};
    StepPlanes on_gpu = {[OWN_OUTPUTS] = add_plane(&program, PLANE_INPUT, joined, total)};
    for (int i = 0; i < OWN_OUTPUTS; i++)
        on_gpu[i] = add_plane(&program, i == OWN_RESULT ? PLANE_OUTPUT : PLANE_INPUT, planes[i], size);
    add_call(&program, (ImageCall){.run = call_with_planes, .context = call}, on_gpu);
    photic_status status = run_image_program(call->display->devices, &program, error);
    memory_free(joined);
    return status;
}

static photic_status call_own_denoiser(const Display *display, const Picture *picture, const Quad *color, Quad *clean,
                                       photic_error *error) {
    OwnCall call = {display, picture};
    void *planes[IMAGE_STEP_PLANES] = {clean, (void *)color, (void *)picture->albedo, (void *)picture->normal};
    TRY(display->do_callbacks_use_gpu ? call_on_gpu(&call, planes, error) : call_with_planes(&call, planes, error));
    image_mend(&(Image){picture->width, picture->height, 4, PHOTIC_FLOAT, clean});
    return PHOTIC_OK;
}

static photic_status own_denoise(const Display *display, const DenoiseJob *job, photic_error *error) {
    if (job->opacity) { /* the radiance's plane is still free to hold the input */
        memcpy(job->radiance, job->opacity, memory_size(job->opacity));
        TRY(call_own_denoiser(display, job->picture, job->radiance, job->opacity, error));
    }
    return call_own_denoiser(display, job->picture, job->picture->radiance, job->radiance, error);
}

static photic_status run_denoiser(Display *display, Denoiser denoiser, const DenoiseJob *job, photic_error *error) {
    if (denoiser == DENOISER_OWN) return own_denoise(display, job, error);
    if (job->region.right <= job->region.left) return PHOTIC_OK;
    /* OIDN sees black around a picture, which darkens a tiny one. */
    bool is_tiny = job->picture->width < 16 || job->picture->height < 16;
    return denoiser == DENOISER_OIDN && !is_tiny ? oidn_denoise(display, job, error)
                                                 : jnlm_denoise(display, job, error);
}

static photic_status denoise_around_facts(Display *display, Denoiser denoiser, DenoiseJob *job, photic_error *error) {
    const Host *host = display->host;
    size_t height = job->picture->height, pitch = job->picture->width + 2, size = pitch * (height + 2);
    uint8_t *planes = allocate_plane(host->memory, uint8_t, 2 * size);
    if (!planes) return out_of_memory(error);
    Survey survey = {job, planes, planes + size, pitch};
    memset(survey.facts, UINT8_MAX, size);
    parallel_for(host->threads, height, find_facts, &survey);
    parallel_for(host->threads, height, find_block_facts, &survey);
    if (job->opacity) parallel_for(host->threads, height, drop_chance_facts, &survey);
    job->region = occupied_region(&survey);
    photic_status status = run_denoiser(display, denoiser, job, error);
    if (status == PHOTIC_OK) parallel_for(host->threads, height, restore_facts, &survey);
    memory_free(planes);
    return status;
}

photic_status denoise(Display *display, Denoiser denoiser, const Picture *noisy, CleanPicture *clean,
                      photic_error *error) {
    *clean = (CleanPicture){.picture = *noisy};
    if (denoiser == DENOISER_NONE) return PHOTIC_OK;
    size_t count = (size_t)noisy->width * noisy->height;
    clean->picture.radiance = clean->radiance = allocate_plane(display->host->memory, Quad, count);
    if (!clean->radiance) return out_of_memory(error);
    if (noisy->transparency && noisy->is_transparency_noisy) {
        clean->picture.transparency = clean->transparency = allocate_plane(display->host->memory, Quad, count);
        if (!clean->transparency) return out_of_memory(error);
    }
    DenoiseJob job = {noisy, {0, 0, noisy->width, noisy->height}, clean->radiance, clean->transparency};
    return noisy->transparency || shows_sky(noisy) ? denoise_around_facts(display, denoiser, &job, error)
                                                   : run_denoiser(display, denoiser, &job, error);
}

void clean_picture_release(CleanPicture *clean) {
    memory_free(clean->radiance);
    memory_free(clean->transparency);
}
