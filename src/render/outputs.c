#include "render/outputs.h"

#include <string.h>

#include "base/parallel.h"
#include "device/cuda/cuda.h"
#include "render/cryptomatte.h"
#include "render/naming.h"
#include "render/render.h"
#include "render/view.h"

#define LANES 1
#include "kernel/lanes/vec3.h"

/* The outputs of one kind of film share its rays. */
typedef enum { FILM_CENTRES, FILM_SURFACES, FILM_MATTES, FILM_SHADOWS, FILM_GUIDES, FILM_KINDS } FilmKind;

/* Unless told otherwise, a film takes this share of the light's samples, within these limits. */
static const struct {
    double share, least, most;
} SAMPLING[FILM_KINDS] = {{0, 1, 1}, {0.0625, 4, 16}, {1, 4, 64}, {1, 64, 256}, {1, 4, 32}};

static const struct {
    FilmKind film;
    Reading reading;
} SOURCES[PHOTIC_OUTPUT_COUNT] = {[PHOTIC_OUTPUT_DEPTH] = {FILM_SURFACES, READ_DEPTH},
                                  [PHOTIC_OUTPUT_POSITION] = {FILM_SURFACES, READ_POSITION},
                                  [PHOTIC_OUTPUT_NORMAL] = {FILM_SURFACES, READ_NORMAL},
                                  [PHOTIC_OUTPUT_COVERAGE] = {FILM_SURFACES, READ_DEPTH},
                                  [PHOTIC_OUTPUT_ALBEDO] = {FILM_GUIDES, READING_COUNT},
                                  [PHOTIC_OUTPUT_ROUGHNESS] = {FILM_SURFACES, READ_ROUGHNESS},
                                  [PHOTIC_OUTPUT_DIFFUSE_ALBEDO] = {FILM_SURFACES, READ_DIFFUSE_ALBEDO},
                                  [PHOTIC_OUTPUT_SPECULAR_ALBEDO] = {FILM_SURFACES, READ_SPECULAR_ALBEDO},
                                  [PHOTIC_OUTPUT_DIFFUSE_COLOR] = {FILM_SURFACES, READ_DIFFUSE_COLOR},
                                  [PHOTIC_OUTPUT_SPECULAR_COLOR] = {FILM_SURFACES, READ_SPECULAR_COLOR},
                                  [PHOTIC_OUTPUT_SHADOW] = {FILM_SHADOWS, READ_UNSHADOWED_LIGHT},
                                  [PHOTIC_OUTPUT_ID] = {FILM_CENTRES, READ_HIT},
                                  [PHOTIC_OUTPUT_MOTION] = {FILM_CENTRES, READ_HIT},
                                  [PHOTIC_OUTPUT_RAW_DEPTH] = {FILM_CENTRES, READ_DEPTH},
                                  [PHOTIC_OUTPUT_RAW_NORMAL] = {FILM_CENTRES, READ_NORMAL},
                                  [PHOTIC_OUTPUT_RAW_CAMERA_NORMAL] = {FILM_CENTRES, READ_NORMAL},
                                  [PHOTIC_OUTPUT_MASK] = {FILM_CENTRES, READ_HIT},
                                  [PHOTIC_OUTPUT_LIGHT_GROUPS] = {FILM_KINDS, READING_COUNT},
                                  [PHOTIC_OUTPUT_CRYPTOMATTE] = {FILM_MATTES, READ_MATTES}};

void output_image_free(OutputImage *image) {
    memory_free(image->pixels);
    cuda_image_destroy(image->on_gpu);
    *image = (OutputImage){0};
}

void outputs_free(Outputs *outputs) {
    for (int kind = 0; kind < PHOTIC_OUTPUT_COUNT; kind++) output_image_free(&outputs->images[kind]);
    if (outputs->fine_guides) accumulation_free(outputs->fine_guides);
    memory_free(outputs->fine_guides);
    *outputs = (Outputs){0};
}

static KernelView view_for(const Render *render, FilmKind film, uint32_t readings, uint32_t width, uint32_t height) {
    KernelView view = view_for_guides(&render->light.film.view);
    view.camera.plane_scale[0] *= (float)view.width / (float)width;
    view.camera.plane_scale[1] *= (float)view.height / (float)height;
    view.width = width;
    view.height = height;
    if (film == FILM_GUIDES) return view;
    return view_for_readings(&view, readings | (film == FILM_SHADOWS ? READS(READ_LIGHT) : 0), film == FILM_CENTRES,
                             (float)render->options.aov_alpha_threshold);
}

typedef struct Resolving {
    const Film *film;
    const Identity *identities;
    Motion motion;
    photic_output kind;
    Quad *pixels;
} Resolving;

static Quad from_hit(const Resolving *resolving, ReadHit hit) {
    const KernelScene *scene = &resolving->film->commit->flat.kernel;
    uint32_t numbers[4] = {0};
    if (hit.number) {
        Identity identity = resolving->identities[hit.number - 1];
        if (resolving->kind == PHOTIC_OUTPUT_MOTION)
            return motion_of(&resolving->motion, identity.scene_object, identity.copy, hit);
        const KernelInstance *instance = &scene->instances[hit.number - 1];
        numbers[0] = identity.mask;
        if (resolving->kind == PHOTIC_OUTPUT_ID) {
            uint32_t slot = scene->meshes[instance->mesh].triangles[hit.triangle].slot;
            uint32_t ids[4] = {identity.object, identity.instance, scene->slots[instance->first_slot + slot],
                               hit.triangle};
            memcpy(numbers, ids, sizeof ids);
        }
    } else if (resolving->kind == PHOTIC_OUTPUT_ID) {
        memset(numbers, 0xff, sizeof numbers);
    }
    Quad quad;
    memcpy(&quad, numbers, sizeof quad);
    return quad;
}

static vec3 unit_or_zero(vec3 normal) { return length(normal) > 0 ? divide(normal, grey(length(normal))) : normal; }

/* Samples that miss do not dilute the value. */
static vec3 from_mean(const Resolving *resolving, Quad mean, size_t pixel) {
    const KernelCamera *camera = &resolving->film->view.camera;
    Vector origin = resolving->film->commit->flat.origin;
    vec3 value = divide(xyz(mean), grey(mean.w));
    switch (resolving->kind) {
    case PHOTIC_OUTPUT_COVERAGE: return grey(mean.w);
    case PHOTIC_OUTPUT_POSITION: return add(value, make3((float)origin.x, (float)origin.y, (float)origin.z));
    case PHOTIC_OUTPUT_NORMAL:
    case PHOTIC_OUTPUT_RAW_NORMAL: return unit_or_zero(value);
    case PHOTIC_OUTPUT_RAW_CAMERA_NORMAL:
        return to_local((Frame){broadcast(camera->right), broadcast(camera->up), broadcast(camera->back)},
                        unit_or_zero(value));
    case PHOTIC_OUTPUT_SHADOW: {
        float bare = luminance(xyz(mean)), lit = luminance(xyz(film_plane(resolving->film, 0)[pixel]));
        return grey(bare > 0 ? saturate(1 - lit / bare) : 0);
    }
    default: return value;
    }
}

static void resolve_row(void *context, size_t y, int worker) {
    (void)worker;
    const Resolving *resolving = context;
    const Film *film = resolving->film;
    Reading reading = SOURCES[resolving->kind].reading;
    const Quad *plane =
        film_plane(film, reading == READING_COUNT ? PLANE_ALBEDO : (int)film->view.readings.planes[reading]);
    for (size_t i = y * film->view.width; i < (y + 1) * film->view.width; i++) {
        if (reading == READING_COUNT)
            resolving->pixels[i] = with_w(saturate3(xyz(plane[i])), 1);
        else if (reading == READ_HIT)
            resolving->pixels[i] = from_hit(resolving, ((const ReadHit *)plane)[i]);
        else if (plane[i].w > 0)
            resolving->pixels[i] = with_w(from_mean(resolving, plane[i], i), plane[i].w);
    }
}

static photic_status resolve(const Render *render, const Film *film, photic_output kind, Quad *pixels,
                             photic_error *error) {
    if (kind == PHOTIC_OUTPUT_CRYPTOMATTE) return resolve_mattes(render->scene, film, pixels, error);
    const FlatScene *flat = &render->commit->flat;
    const KernelView *own = &render->light.film.view;
    Resolving resolving = {film,
                           NULL,
                           {render->scene, flat, render->earlier, .size = {film->view.width, film->view.height}},
                           kind,
                           pixels};
    if (kind == PHOTIC_OUTPUT_MOTION) {
        CameraView *camera = &resolving.motion.camera;
        TRY(render_camera(render, camera, error));
        camera->plane_scale[0] *= (double)own->width / film->view.width;
        camera->plane_scale[1] *= (double)own->height / film->view.height;
    }
    Identity *identities = NULL;
    if (SOURCES[kind].reading == READ_HIT && !(identities = identify_instances(render->scene, flat)))
        return out_of_memory(error);
    resolving.identities = identities;
    parallel_for(flat->host.threads, film->view.height, resolve_row, &resolving);
    memory_free(identities);
    return PHOTIC_OK;
}

static photic_status keep(const Render *render, const Film *film, photic_output kind, OutputImage *image,
                          photic_error *error) {
    uint32_t layers = kind == PHOTIC_OUTPUT_CRYPTOMATTE ? MATTE_TYPES * MATTE_LAYERS : 1;
    Quad *pixels = allocate_plane(render->commit->flat.host.memory, Quad, layers * film_pixel_count(film));
    photic_status status = pixels ? resolve(render, film, kind, pixels, error) : out_of_memory(error);
    OutputImage made = {film->view.width, film->view.height, layers, (uint32_t)film->samples, pixels, NULL, NULL};
    output_image_free(status == PHOTIC_OK ? image : &made);
    if (status == PHOTIC_OK) *image = made;
    return status;
}

static uint32_t samples_for(const Render *render, FilmKind film, uint32_t asked) {
    if (asked && film != FILM_CENTRES) return asked;
    return (uint32_t)greater(SAMPLING[film].least,
                             lesser(SAMPLING[film].most, SAMPLING[film].share * render->light.film.samples));
}

static photic_status update_from(Render *render, FilmKind film, OutputRequest request, Outputs *outputs,
                                 photic_error *error) {
    uint32_t samples = samples_for(render, film, request.samples), kinds = 0, readings = 0;
    for (int kind = 0; kind < PHOTIC_OUTPUT_COUNT; kind++) {
        const OutputImage *image = &outputs->images[kind];
        bool is_current = image->samples == samples && image->width == request.width && image->height == request.height;
        if (!(request.kinds >> kind & 1) || SOURCES[kind].film != film || is_current) continue;
        kinds |= 1u << kind;
        readings |= READS(SOURCES[kind].reading);
    }
    if (!kinds) return PHOTIC_OK;
    KernelView view = view_for(render, film, readings, request.width, request.height);
    Accumulation traced = {.seconds = 0};
    photic_status status = trace_whole(render->commit, &view, samples, &render->cancel, &traced, error);
    for (int kind = 0; kind < PHOTIC_OUTPUT_COUNT && status == PHOTIC_OK; kind++)
        if (kinds >> kind & 1) status = keep(render, &traced.film, kind, &outputs->images[kind], error);
    accumulation_free(&traced);
    return status;
}

photic_status outputs_update(Render *render, OutputRequest request, Outputs *outputs, photic_error *error) {
    for (FilmKind film = 0; film < FILM_KINDS; film++) TRY(update_from(render, film, request, outputs, error));
    return PHOTIC_OK;
}

static photic_status lend_guides(Render *render, Accumulation *guides, uint32_t samples, bool stays_on_gpu,
                                 GuidePlanes *planes, photic_error *error) {
    const Film *film = &guides->film;
    KernelView view = view_for(render, FILM_GUIDES, 0, planes->width, planes->height);
    if (film->view.width != view.width || film->view.height != view.height) accumulation_free(guides);
    if (!guides->schedule.is_finished || film->samples < samples)
        TRY(trace_whole(render->commit, &view, samples, &render->cancel, guides, error));
    planes->planes = film_plane(film, PLANE_ALBEDO);
    if (stays_on_gpu && film->on_device && film->device->kind == PHOTIC_DEVICE_CUDA &&
        cuda_film_is_alive(film->on_device))
        planes->film = film->on_device;
    return PHOTIC_OK;
}

photic_status lend_detail(Render *render, const uint32_t upscaled[2], Picture *picture, photic_error *error) {
    Accumulation **fine = &render->outputs.fine_guides;
    if (!*fine && !(*fine = allocate(render->commit->flat.host.memory, Accumulation, 1))) return out_of_memory(error);
    picture->detail[0] = (GuidePlanes){.width = picture->width, .height = picture->height};
    picture->detail[1] = (GuidePlanes){.width = upscaled[0], .height = upscaled[1]};
    TRY(lend_guides(render, &render->guides, samples_for(render, FILM_GUIDES, 0), picture->film, &picture->detail[0],
                    error));
    /* Their noise goes straight into the picture. */
    uint32_t samples = samples_for(render, picture->is_view_sharp ? FILM_SURFACES : FILM_GUIDES, 0);
    return lend_guides(render, *fine, samples, picture->film, &picture->detail[1], error);
}
