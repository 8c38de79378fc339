/* Statuses, handles, ids and option structs. Include photic.h, not this file. */
#ifndef PHOTIC_BASE_H
#define PHOTIC_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "options.h"

#define PHOTIC_VERSION "0.1.0"
#ifdef __cplusplus
#define PHOTIC_API extern "C" __attribute__((visibility("default")))
#else
#define PHOTIC_API __attribute__((visibility("default")))
#endif

/* ---- Errors ---- */

typedef enum photic_status {
    PHOTIC_OK,
    PHOTIC_INVALID,       /* a wrong argument, option or input file, or one past a limit */
    PHOTIC_UNAVAILABLE,   /* the device or library that was asked for is not on this machine */
    PHOTIC_OUT_OF_MEMORY, /* on the host or on the GPU */
    PHOTIC_CANCELLED,     /* the samples so far are kept */
    PHOTIC_FAILED,        /* anything else, such as a write or a device that failed */
    PHOTIC_OVER_BUDGET    /* out of time or rays before the goal; the samples so far are kept */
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
typedef struct photic_light_id { uint32_t index, stamp; } photic_light_id;

/* ---- Choices, in the order of their names in photic/options.h ---- */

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

/* ---- Option structs: the rows of photic/options.h, and what only a program can give ---- */

#define PHOTIC_FIELDS(GROUP) uint32_t marker; PHOTIC_##GROUP##_OPTIONS(PHOTIC_FIELD)

typedef struct photic_render_options { PHOTIC_FIELDS(RENDER) } photic_render_options;
typedef struct photic_display_options { PHOTIC_FIELDS(DISPLAY) } photic_display_options;
typedef struct photic_shape_options { PHOTIC_FIELDS(SHAPE) } photic_shape_options;
typedef struct photic_material_options { PHOTIC_FIELDS(MATERIAL) } photic_material_options;
typedef struct photic_light_options { PHOTIC_FIELDS(LIGHT) } photic_light_options;
typedef struct photic_camera_options { PHOTIC_FIELDS(CAMERA) } photic_camera_options;
typedef struct photic_loop_options { PHOTIC_FIELDS(LOOP) } photic_loop_options;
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
    /* NULL, or asked about each file that the input names, on any of the engine's threads. False refuses it likewise. */
    bool (*may_read)(void *user, const char *path);
    void *user;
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

#endif
