/* Photic: a physically based path tracer.
 *
 * FIRST STEPS
 *
 *     photic_error error;
 *     photic_engine *engine = NULL;
 *     photic_scene *scene = NULL;
 *     photic_render *render = NULL;
 *     photic_display *display = NULL;
 *     photic_model_options model = photic_model_defaults();
 *     model.file = "chair.glb";
 *     if (photic_engine_create(NULL, &engine, &error) || photic_scene_create(engine, &scene, &error) ||
 *         photic_scene_load(scene, &model, NULL, &error) || photic_scene_commit(scene, &error) ||
 *         photic_render_create(scene, NULL, &render, &error) || photic_render_converge(render, NULL, NULL, &error) ||
 *         photic_display_create(engine, NULL, &display, &error) ||
 *         photic_display_save(display, render, "chair.png", &error))
 *         fprintf(stderr, "%s\n", error.message);
 *     photic_display_destroy(display);
 *     photic_render_destroy(render);
 *     photic_scene_destroy(scene);
 *     photic_engine_destroy(engine);
 *
 * An engine is a device and its memory. A scene is what you edit; a commit makes it ready to trace. A render gathers
 * samples of a committed scene as radiance. A display turns a render into a picture.
 *
 * CONVENTIONS  Right-handed, +Y up, metres, degrees, linear Rec.709. A pixel value of 1 is 1 cd/m². Images start with
 * their top row.
 *
 * OPTIONS  Start each struct from its photic_*_defaults() and change what you need; one that skipped this is refused.
 * The fields, with ranges and meanings, are the rows of photic_options.h. NULL in place of a struct gives the defaults.
 *
 * ERRORS  A call that can fail returns its status and, if `error` is not NULL, fills it with the cause. A failed call
 * leaves its objects usable, and a failed edit or load leaves the scene as it was.
 *
 * OWNERSHIP  You destroy what you create: renders before their scene, scenes and displays before their engine.
 * Destroying NULL does nothing. The library copies all arrays and strings before a call returns. What a scene holds is
 * named by ids, which only that scene accepts; an id of zeros is "none".
 *
 * THREADS  An engine may be used from any number of threads at once. A scene, render or display may be used by one
 * thread at a time, except that several renders of a scene may run at once while nothing edits or commits it, and
 * photic_render_cancel may be called at any time, also from a signal handler. Callbacks run on the calling thread.
 *
 * THE HOST  The library has no mutable globals, never prints, exits or aborts, installs no signal handler, ignores the
 * locale, and leaves the caller's floating-point mode and TBB's limits as they were. */
#ifndef PHOTIC_H
#define PHOTIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "photic_options.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PHOTIC_VERSION "0.1.0"
#define PHOTIC_API __attribute__((visibility("default")))

/* ---- Errors ---- */

typedef enum photic_status {
    PHOTIC_OK,
    PHOTIC_INVALID,       /* a wrong argument, option or input file, or one past a limit */
    PHOTIC_UNAVAILABLE,   /* the device or library that was asked for is not on this machine */
    PHOTIC_OUT_OF_MEMORY, /* on the host or on the GPU */
    PHOTIC_CANCELLED,     /* the samples so far are kept */
    PHOTIC_FAILED         /* anything else, such as a write or a device that failed */
} photic_status;

typedef struct photic_error {
    photic_status status;
    char message[1024];
} photic_error;

/* ---- Handles and ids ---- */

typedef struct photic_engine photic_engine;
typedef struct photic_scene photic_scene;
typedef struct photic_render photic_render;
typedef struct photic_display photic_display;

/* clang-format off */
typedef struct photic_image_id { uint32_t index, stamp; } photic_image_id;
typedef struct photic_texture_id { uint32_t index, stamp; } photic_texture_id;
typedef struct photic_material_id { uint32_t index, stamp; } photic_material_id;
typedef struct photic_mesh_id { uint32_t index, stamp; } photic_mesh_id;
typedef struct photic_object_id { uint32_t index, stamp; } photic_object_id;

/* ---- Choices, in the order of their names in photic_options.h ---- */

typedef enum { PHOTIC_DEVICE_AUTO, PHOTIC_DEVICE_CPU, PHOTIC_DEVICE_CUDA } photic_device;
typedef enum { PHOTIC_TRACER_AUTO, PHOTIC_TRACER_EMBREE, PHOTIC_TRACER_STREAM } photic_tracer;
typedef enum { PHOTIC_SAMPLER_SOBOL, PHOTIC_SAMPLER_ZSOBOL, PHOTIC_SAMPLER_RANDOM } photic_sampler;
typedef enum { PHOTIC_FILTER_GAUSSIAN, PHOTIC_FILTER_BOX, PHOTIC_FILTER_TENT } photic_filter;
typedef enum { PHOTIC_CAUSTICS_AUTO, PHOTIC_CAUSTICS_ON, PHOTIC_CAUSTICS_OFF } photic_caustics;
typedef enum { PHOTIC_OPACITY_SAMPLE, PHOTIC_OPACITY_BLEND } photic_partial_opacity;
typedef enum { PHOTIC_UP_AUTO, PHOTIC_UP_X, PHOTIC_UP_Y, PHOTIC_UP_Z, PHOTIC_UP_MINUS_X, PHOTIC_UP_MINUS_Y,
               PHOTIC_UP_MINUS_Z } photic_up_axis;
typedef enum { PHOTIC_DENOISE_AUTO, PHOTIC_DENOISE_NONE, PHOTIC_DENOISE_OIDN, PHOTIC_DENOISE_JNLM } photic_denoiser;
typedef enum { PHOTIC_QUALITY_AUTO, PHOTIC_QUALITY_HIGH, PHOTIC_QUALITY_BALANCED,
               PHOTIC_QUALITY_FAST } photic_denoise_quality;
typedef enum { PHOTIC_TONE_NEUTRAL, PHOTIC_TONE_AGX, PHOTIC_TONE_NONE, PHOTIC_TONE_ACES, PHOTIC_TONE_CINEON,
               PHOTIC_TONE_REINHARD } photic_tone_map;
typedef enum { PHOTIC_SHAPE_SPHERE, PHOTIC_SHAPE_CUBE, PHOTIC_SHAPE_PLANE, PHOTIC_SHAPE_CYCLORAMA } photic_shape_type;
typedef enum { PHOTIC_CHANNEL_R, PHOTIC_CHANNEL_G, PHOTIC_CHANNEL_B, PHOTIC_CHANNEL_A } photic_channel;
typedef enum { PHOTIC_ENCODING_AUTO, PHOTIC_ENCODING_SRGB, PHOTIC_ENCODING_LINEAR } photic_encoding;
typedef enum { PHOTIC_WRAP_REPEAT, PHOTIC_WRAP_CLAMP, PHOTIC_WRAP_MIRROR } photic_wrap;
typedef enum { PHOTIC_SIDES_FRONT, PHOTIC_SIDES_BOTH } photic_sides;
typedef enum { PHOTIC_VISIBLE_BOTH, PHOTIC_VISIBLE_FRONT } photic_visible_sides;
typedef enum { PHOTIC_CONVENTIONS_OPENPBR, PHOTIC_CONVENTIONS_GLTF } photic_conventions;
typedef enum { PHOTIC_LIGHT_RECT, PHOTIC_LIGHT_DIRECTIONAL, PHOTIC_LIGHT_SPHERE, PHOTIC_LIGHT_SPOT,
               PHOTIC_LIGHT_AMBIENT } photic_light_type;
typedef enum { PHOTIC_ENVIRONMENT_AUTO, PHOTIC_ENVIRONMENT_STUDIO, PHOTIC_ENVIRONMENT_SKY } photic_environment_type;
typedef enum { PHOTIC_BACKDROP_AUTO, PHOTIC_BACKDROP_ENVIRONMENT, PHOTIC_BACKDROP_GROUND,
               PHOTIC_BACKDROP_TRANSPARENT } photic_backdrop_type;
typedef enum { PHOTIC_PERSPECTIVE, PHOTIC_ORTHOGRAPHIC, PHOTIC_EQUIRECTANGULAR } photic_projection;

/* ---- Option structs: the rows of photic_options.h, and what only a program can give ---- */

#define PHOTIC_FIELDS(GROUP) uint32_t marker; PHOTIC_##GROUP##_OPTIONS(PHOTIC_FIELD)

typedef struct photic_render_options { PHOTIC_FIELDS(RENDER) } photic_render_options;
typedef struct photic_display_options { PHOTIC_FIELDS(DISPLAY) } photic_display_options;
typedef struct photic_shape_options { PHOTIC_FIELDS(SHAPE) } photic_shape_options;
typedef struct photic_material_options { PHOTIC_FIELDS(MATERIAL) } photic_material_options;
typedef struct photic_light_options { PHOTIC_FIELDS(LIGHT) } photic_light_options;
typedef struct photic_camera_options { PHOTIC_FIELDS(CAMERA) } photic_camera_options;
typedef struct photic_section_options { PHOTIC_FIELDS(SECTION) } photic_section_options;

/* These three take their picture from `file` or, if that is NULL, from `image`. */
typedef struct photic_texture_options { PHOTIC_FIELDS(TEXTURE) photic_image_id image; } photic_texture_options;
typedef struct photic_environment_options { PHOTIC_FIELDS(ENVIRONMENT) photic_image_id image; } photic_environment_options;
typedef struct photic_backdrop_options { PHOTIC_FIELDS(BACKDROP) photic_image_id image; } photic_backdrop_options;

typedef struct photic_engine_options {
    PHOTIC_FIELDS(ENGINE)
    void (*notice)(void *user, const char *text); /* told what was skipped, mended or moved to another device */
    void *user;
    void *cuda_context; /* a CUcontext of yours to render in; it must outlive the engine */
} photic_engine_options;

typedef struct photic_model_options {
    PHOTIC_FIELDS(MODEL)
    const char *const *outputs; /* NULL, or the files that you will write, ending in NULL; reading one is refused */
    uint32_t aov;               /* the same for these surface outputs beside them, and for those of a scene file */
} photic_model_options;

typedef struct photic_object_options {
    PHOTIC_FIELDS(OBJECT)
    photic_mesh_id mesh;
    const photic_material_id *materials; /* one for each slot that the mesh uses; none gives the default material */
    uint32_t material_count;
    const double *matrix;     /* NULL, or 3 rows of 4 that act before scale, rotation and position */
    const double *end_matrix; /* NULL, or what `matrix` has become when the shutter closes */
} photic_object_options;

typedef struct photic_volume_options {
    PHOTIC_FIELDS(VOLUME)
    const float *densities; /* NULL, or a grid of cells that fills the box, X fastest and Z slowest */
    uint32_t resolution[3];
} photic_volume_options;

#define PHOTIC_DECLARE_DEFAULTS(name, NAME) PHOTIC_API photic_##name##_options photic_##name##_defaults(void);
PHOTIC_GROUPS(PHOTIC_DECLARE_DEFAULTS)
/* clang-format on */

/* ---- Engine ---- */

typedef struct photic_engine_stats {
    photic_device device; /* where new scenes render */
    char device_name[256];
    uint64_t bytes, peak_bytes; /* host memory of the library and of Embree */
} photic_engine_stats;

PHOTIC_API photic_status photic_engine_create(const photic_engine_options *options, photic_engine **engine,
                                              photic_error *error);
PHOTIC_API void photic_engine_destroy(photic_engine *engine);
PHOTIC_API photic_engine_stats photic_engine_get_stats(const photic_engine *engine);

/* After a GPU fault, renders go on from the samples last read back: on a new context if the engine may make one, and
 * otherwise on the CPU. This call moves an engine that started on a GPU to another CUcontext of yours, or with NULL to
 * a context of its own, and its renders return to the GPU. Nothing else may use the engine meanwhile. The old context
 * must last until this returns; after a failure the engine holds neither. */
PHOTIC_API photic_status photic_engine_set_cuda_context(photic_engine *engine, void *context, photic_error *error);

typedef struct photic_device_info {
    photic_device device;
    const char *name;      /* may be empty */
    uint64_t memory_bytes; /* of a GPU */
    const char *problem;   /* why it cannot render; NULL if it can */
} photic_device_info;

/* Calls `receive` for the CPU and for each GPU, or once with the reason that there is none. */
typedef void (*photic_device_receiver)(void *user, const photic_device_info *info);
PHOTIC_API void photic_list_devices(photic_device_receiver receive, void *user);

/* ---- Scene ---- */

typedef enum { PHOTIC_UINT8, PHOTIC_UINT16, PHOTIC_FLOAT } photic_pixel_type;

typedef struct photic_image_data {
    uint32_t width, height;
    uint32_t channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA; alpha is straight */
    photic_pixel_type type;
    const void *pixels;
} photic_image_data;

/* All arrays but `positions` may be NULL. A triangle with a NaN vertex is left out, and a zero normal is the flat
 * one. The front of a triangle is where its corners run counter-clockwise. */
typedef struct photic_mesh_data {
    uint32_t vertex_count, triangle_count;
    const float *positions;         /* 3 for each vertex */
    const float *normals;           /* 3 for each vertex; without them the mesh is faceted */
    const float *tangents;          /* 4 for each vertex, as in glTF; without them they follow the coordinates */
    const float *uvs[2];            /* 2 for each vertex; (0, 0) is the image's top left */
    const float *colors;            /* RGBA for each vertex, linear */
    const uint32_t *indices;        /* 3 for each triangle; without them the vertices are taken in order */
    const uint32_t *material_slots; /* 1 for each triangle: an index into the object's materials */
} photic_mesh_data;

/* What a scene file says about rendering and display. */
typedef struct photic_settings {
    photic_render_options render;
    photic_display_options display;
} photic_settings;

typedef struct photic_scene_stats {
    uint64_t objects, triangles, lights; /* triangles count once for each instance; lights include emissive ones */
    uint64_t texture_bytes;
    uint64_t textures_scaled_down; /* to keep within texture_budget */
} photic_scene_stats;

PHOTIC_API photic_status photic_scene_create(photic_engine *engine, photic_scene **scene, photic_error *error);
PHOTIC_API void photic_scene_destroy(photic_scene *scene);

/* Adds a model or a scene file (.json). The keys of a scene file's "render" and "display" are written over those of
 * `settings`, which may be NULL; a string that they give lasts as long as the scene. */
PHOTIC_API photic_status photic_scene_load(photic_scene *scene, const photic_model_options *model,
                                           photic_settings *settings, photic_error *error);

/* In each of these, the pointer for the new id may be NULL. */
PHOTIC_API photic_status photic_scene_add_image(photic_scene *scene, const photic_image_data *data,
                                                photic_image_id *image, photic_error *error);
PHOTIC_API photic_status photic_scene_add_texture(photic_scene *scene, const photic_texture_options *options,
                                                  photic_texture_id *texture, photic_error *error);
PHOTIC_API photic_status photic_scene_add_material(photic_scene *scene, const photic_material_options *options,
                                                   photic_material_id *material, photic_error *error);
PHOTIC_API photic_status photic_scene_add_mesh(photic_scene *scene, const photic_mesh_data *data, photic_mesh_id *mesh,
                                               photic_error *error);
PHOTIC_API photic_status photic_scene_add_shape(photic_scene *scene, const photic_shape_options *options,
                                                photic_mesh_id *mesh, photic_error *error);
/* Shows a mesh. Objects that share one are instances and share its memory. */
PHOTIC_API photic_status photic_scene_add_object(photic_scene *scene, const photic_object_options *options,
                                                 photic_object_id *object, photic_error *error);
PHOTIC_API photic_status photic_scene_add_light(photic_scene *scene, const photic_light_options *options,
                                                photic_error *error);
PHOTIC_API photic_status photic_scene_add_volume(photic_scene *scene, const photic_volume_options *options,
                                                 photic_error *error);
PHOTIC_API photic_status photic_scene_add_section(photic_scene *scene, const photic_section_options *options,
                                                  photic_error *error);

/* Moves a mesh's vertices and keeps its triangles. `normals` may be NULL to keep them. */
PHOTIC_API photic_status photic_scene_move_vertices(photic_scene *scene, photic_mesh_id mesh, const float *positions,
                                                    const float *normals, photic_error *error);

/* Moves each model that was loaded with an animation, an animation_time or a shutter to another time, without reading
 * it again. After a failure, some of the scene may have moved. */
PHOTIC_API photic_status photic_scene_set_animation_time(photic_scene *scene, double seconds, photic_error *error);
PHOTIC_API double photic_scene_get_animation_length(const photic_scene *scene); /* the longest of them, in seconds */
/* From now on, automatic framing takes in the motion between these times, and so stays still. Moves to `start`. */
PHOTIC_API photic_status photic_scene_hold_framing(photic_scene *scene, double start, double end, photic_error *error);

/* Calls `receive` once, with the objects, materials, cameras, variants, animations and bounds as JSON. */
PHOTIC_API photic_status photic_scene_describe(const photic_scene *scene, void (*receive)(void *user, const char *json),
                                               void *user, photic_error *error);

/* A getter's strings belong to the scene and last until the matching setter returns. Its `file` is NULL, and `image`
 * names what was loaded. */
PHOTIC_API photic_camera_options photic_scene_get_camera(const photic_scene *scene);
PHOTIC_API photic_environment_options photic_scene_get_environment(const photic_scene *scene);
PHOTIC_API photic_backdrop_options photic_scene_get_backdrop(const photic_scene *scene);
PHOTIC_API photic_status photic_scene_set_camera(photic_scene *scene, const photic_camera_options *options,
                                                 photic_error *error);
PHOTIC_API photic_status photic_scene_set_environment(photic_scene *scene, const photic_environment_options *options,
                                                      photic_error *error);
PHOTIC_API photic_status photic_scene_set_backdrop(photic_scene *scene, const photic_backdrop_options *options,
                                                   photic_error *error);

/* Makes the edits so far ready to trace. A render of this scene starts afresh when it next converges. */
PHOTIC_API photic_status photic_scene_commit(photic_scene *scene, photic_error *error);
PHOTIC_API photic_scene_stats photic_scene_get_stats(const photic_scene *scene); /* as of the last commit */

/* ---- Render ---- */

typedef struct photic_render_stats {
    photic_device device;     /* where the last samples were taken */
    double samples;           /* mean per pixel */
    double progress;          /* from 0 to 1, towards the nearer of the limits */
    double sampling_seconds;  /* all work since the commit */
    double ray_share;         /* the part of it spent in ray queries, where the device can tell */
    uint64_t rays;            /* shadow rays included */
    uint64_t invalid_samples; /* NaN or infinite, and counted as black; anything but 0 is a fault in Photic */
} photic_render_stats;

/* Called a few times a second. Returning false cancels. Once there is a sample it may read, denoise or save the
 * render, which changes neither the samples nor the time that they count. */
typedef bool (*photic_progress)(void *user, const photic_render_stats *stats);

PHOTIC_API photic_status photic_render_create(photic_scene *scene, const photic_render_options *options,
                                              photic_render **render, photic_error *error);
PHOTIC_API void photic_render_destroy(photic_render *render);

/* Samples until `samples` or `time` is reached. After PHOTIC_CANCELLED, another call goes on from there. The same
 * scene, options and sample count give the same bytes at any thread count on one machine. */
PHOTIC_API photic_status photic_render_converge(photic_render *render, photic_progress progress, void *user,
                                                photic_error *error);
/* Stops the running photic_render_converge, or the next one, as soon as every pixel has a sample. */
PHOTIC_API void photic_render_cancel(photic_render *render);
PHOTIC_API photic_render_stats photic_render_get_stats(const photic_render *render);

/* Copies the radiance as premultiplied RGBA, with its backdrop. `count` must be 4 × width × height. */
PHOTIC_API photic_status photic_render_read(photic_render *render, float *rgba, size_t count, photic_error *error);
/* The same image at an address in the engine's CUDA context, complete when this returns. It is the render's, and holds
 * until the next such call, the render's end or the context's. Without a GPU this is PHOTIC_UNAVAILABLE. */
PHOTIC_API photic_status photic_render_borrow_cuda_image(photic_render *render, const float **rgba,
                                                         photic_error *error);

/* ---- Surface outputs ---- */

/* The option `aov` has the bit 1 << output for each. docs/outputs.md defines them. */
typedef enum photic_output {
    PHOTIC_OUTPUT_DEPTH,
    PHOTIC_OUTPUT_POSITION,
    PHOTIC_OUTPUT_NORMAL,
    PHOTIC_OUTPUT_COVERAGE,
    PHOTIC_OUTPUT_ALBEDO,
    PHOTIC_OUTPUT_ROUGHNESS,
    PHOTIC_OUTPUT_DIFFUSE_ALBEDO,
    PHOTIC_OUTPUT_SPECULAR_ALBEDO,
    PHOTIC_OUTPUT_DIFFUSE_COLOR,
    PHOTIC_OUTPUT_SPECULAR_COLOR,
    PHOTIC_OUTPUT_SHADOW,
    PHOTIC_OUTPUT_ID,
    PHOTIC_OUTPUT_MOTION,
    PHOTIC_OUTPUT_RAW_DEPTH,
    PHOTIC_OUTPUT_RAW_NORMAL,
    PHOTIC_OUTPUT_RAW_CAMERA_NORMAL,
    PHOTIC_OUTPUT_MASK,
    PHOTIC_OUTPUT_LIGHT_GROUPS,
    PHOTIC_OUTPUT_CRYPTOMATTE,
    PHOTIC_OUTPUT_COUNT
} photic_output;

typedef struct photic_output_image {
    uint32_t width, height, layer_count;
    const void *pixels;        /* layer after layer, with 4 floats for each pixel; uint32_t in `id` and `mask` */
    const char *const *groups; /* in `light_groups`, the name of each layer but the last, which has all other light */
} photic_output_image;

/* Takes over the options whose names start with aov, at any time, and keeps the samples. */
PHOTIC_API photic_status photic_render_set_outputs(photic_render *render, const photic_render_options *options,
                                                   photic_error *error);
/* Traces the outputs if need be. The pixels are the render's, and hold until it converges or its outputs are set. */
PHOTIC_API photic_status photic_render_get_output(photic_render *render, photic_output output,
                                                  photic_output_image *image, photic_error *error);
/* A layer as a picture in 8-bit sRGB. `count` must be 4 × the output's width × height. */
PHOTIC_API photic_status photic_render_draw_output(photic_render *render, photic_output output, uint32_t layer,
                                                   uint8_t *rgba, size_t count, photic_error *error);
/* Calls `receive` once, with the names behind the numbers of `id` and `mask` as JSON. */
PHOTIC_API photic_status photic_render_describe_ids(photic_render *render,
                                                    void (*receive)(void *user, const char *json), void *user,
                                                    photic_error *error);
/* From now on, `motion` points to where the camera, objects and vertices are at this call. `options` gives the
 * picture's size. Like any edit, it needs a commit. */
PHOTIC_API photic_status photic_scene_remember_pose(photic_scene *scene, const photic_render_options *options,
                                                    photic_error *error);

/* ---- Display ---- */

PHOTIC_API photic_status photic_display_create(photic_engine *engine, const photic_display_options *options,
                                               photic_display **display, photic_error *error);
PHOTIC_API void photic_display_destroy(photic_display *display);

/* Turns a render's width and height into those of its display image, which `upscale` and passes change. */
PHOTIC_API photic_status photic_display_get_size(const photic_display *display, uint32_t size[2], photic_error *error);
/* Denoises, exposes and tone-maps into 8-bit sRGB with straight alpha. `count` must be 4 × that width × height. */
PHOTIC_API photic_status photic_display_read(photic_display *display, photic_render *render, uint8_t *rgba,
                                             size_t count, photic_error *error);
/* The same into your memory in the engine's CUDA context, complete when this returns. With no denoiser, the picture
 * never leaves the card. Without a GPU this is PHOTIC_UNAVAILABLE. */
PHOTIC_API photic_status photic_display_read_cuda(photic_display *display, photic_render *render, uint8_t *rgba,
                                                  size_t count, photic_error *error);
/* Writes that picture to a .png, .jpg or .webp, or the radiance to an .exr or .pfm. A file is replaced whole or not at
 * all. The render's surface outputs become layers of an EXR, and files such as a.depth.png beside any other. */
PHOTIC_API photic_status photic_display_save(photic_display *display, photic_render *render, const char *path,
                                             photic_error *error);
/* The same for radiance that was saved as `input`. An EXR's albedo and normal layers guide the denoiser. */
PHOTIC_API photic_status photic_display_grade(photic_display *display, const char *input, const char *path,
                                              photic_error *error);
/* Says before a long render whether saving to `path` would be refused. */
PHOTIC_API photic_status photic_display_check(photic_display *display, const char *path, photic_error *error);
/* The exposure in stops. An automatic one is measured on the first picture and kept, so a sequence does not flicker. */
PHOTIC_API double photic_display_get_exposure(const photic_display *display);
/* Stops the denoising of the running read, save or grade, or of the next one. Safe from any thread or signal handler.
 */
PHOTIC_API void photic_display_cancel(photic_display *display);

/* Each plane has 4 floats for each pixel, of which the first 3 count. A graded file may lack guides. */
typedef struct photic_denoise_input {
    uint32_t width, height;
    const float *color; /* linear radiance; or, where the alpha is noisy, in one more call its opacity per channel */
    const float *albedo, *normal;
    const void *outputs[PHOTIC_OUTPUT_COUNT]; /* the pixels of those that it asked for; NULL for a graded file */
} photic_denoise_input;

/* Fills `output`, a plane like the colour's. Returning false fails the call that needed it. */
typedef bool (*photic_denoise_callback)(void *user, const photic_denoise_input *input, float *output);

/* Your denoiser runs wherever a built-in one would. NULL takes it away. */
PHOTIC_API void photic_display_set_denoiser(photic_display *display, photic_denoise_callback denoiser, void *user);

/* The surface outputs that your denoiser needs, as in `aov`. They have the render's size, and are saved to no file. */
PHOTIC_API photic_status photic_display_set_denoiser_outputs(photic_display *display, uint32_t outputs,
                                                             photic_error *error);

typedef struct photic_pixels {
    uint32_t width, height;
    float *rgba; /* premultiplied and linear; 1 is the display's white */
} photic_pixels;

typedef struct photic_pass {
    /* Fills the output. Returning false fails the call and leaves its file or pixels as they were. */
    bool (*run)(void *user, const photic_pixels *input, const photic_pixels *output);
    void (*resize)(void *user, uint32_t size[2]); /* NULL, or turns the input's size into the output's */
    void *user;
} photic_pass;

/* Replaces the chain of passes, which run in order on display images after grading and upscaling. */
PHOTIC_API photic_status photic_display_set_passes(photic_display *display, const photic_pass *passes, size_t count,
                                                   photic_error *error);

/* Gives your denoiser and passes addresses in the engine's CUDA context, which is current while they run. Their work
 * must be complete when they return, and they may not call Photic. Without a GPU this is PHOTIC_UNAVAILABLE. */
PHOTIC_API photic_status photic_display_use_cuda_callbacks(photic_display *display, bool uses_cuda,
                                                           photic_error *error);

/* ---- The option table, for programs that make command lines, forms or bindings from it ---- */

#define PHOTIC_GROUP_CONSTANT(name, NAME) PHOTIC_GROUP_##NAME,
typedef enum { PHOTIC_GROUPS(PHOTIC_GROUP_CONSTANT) PHOTIC_GROUP_COUNT } photic_group;

typedef enum {
    PHOTIC_OPTION_FLAG,
    PHOTIC_OPTION_INTEGER,
    PHOTIC_OPTION_NUMBER,
    PHOTIC_OPTION_NUMBERS,
    PHOTIC_OPTION_COLOR,
    PHOTIC_OPTION_SIZE,
    PHOTIC_OPTION_CHOICE,
    PHOTIC_OPTION_TEXT,
    PHOTIC_OPTION_PATH,
    PHOTIC_OPTION_MAP,
    PHOTIC_OPTION_SET /* of its choices, written with commas between them */
} photic_option_kind;

typedef struct photic_option {
    const char *name, *help;
    const char *choices; /* separated by | */
    photic_option_kind kind;
    uint32_t count;        /* how many numbers it holds */
    uint32_t preset_count; /* how many the default lists; the last one repeats */
    double preset[3], min, max;
    size_t offset, size; /* of its field */
    bool takes_one;      /* a single number may stand for all of them, as in a colour or a scale */
} photic_option;

typedef struct photic_option_table {
    const char *name;
    const photic_option *options;
    size_t count;
    size_t struct_size;
} photic_option_table;

PHOTIC_API const photic_option_table *photic_option_table_of(photic_group group); /* NULL past the last group */

/* Sets the field `name` of a group's struct from text such as 1280x720, 0,1,5 or #ff8800. A string field keeps
 * pointing at `text`. */
PHOTIC_API photic_status photic_option_parse(photic_group group, void *options, const char *name, const char *text,
                                             photic_error *error);

/* Of `count` names, the one that `word` most likely misspells, to offer in a message. NULL if there are none. */
PHOTIC_API const char *photic_option_nearest(const char *word, const char *const *names, size_t count);

#ifdef __cplusplus
}
#endif
#endif
