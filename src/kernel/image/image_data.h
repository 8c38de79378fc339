/* One run of an image kernel over every pixel of a grid. Unless a kernel says otherwise, a plane is rows of Quads. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "kernel/geometry_data.h"

/* With the planes that each takes, in order; those in brackets may be missing. */
typedef enum ImageKernel {
    IMAGE_RESOLVE,       /* radiance, [transparency], a film's planes, its counts */
    IMAGE_COMPOSE,       /* out, radiance, [transparency], [backdrop] */
    IMAGE_GRADE,         /* out, radiance, [transparency], [backdrop], [bloom] */
    IMAGE_BLOOM_START,   /* out, radiance */
    IMAGE_BLOOM_DOWN,    /* out, the finer level */
    IMAGE_BLOOM_UP,      /* in and out, the coarser level */
    IMAGE_UPSCALE,       /* out, graded, [guides, slopes, the guides at this size] */
    IMAGE_SMOOTH_STAIRS, /* out, in: both RGBA in 8 bits */
    IMAGE_WIDEN,         /* the same */
    IMAGE_HEIGHTEN,      /* the same */
    IMAGE_FIT_DETAIL,    /* slopes, graded, guides */
    IMAGE_ENCODE,        /* out, in */
    IMAGE_JNLM_SPLIT,    /* signal, guides, colour, [albedo], [normal] */
    IMAGE_JNLM_TAME,     /* new signal, signal */
    IMAGE_JNLM_VARIANCE, /* new signal, signal */
    IMAGE_JNLM_FILTER,   /* new signal, guides, signal */
    IMAGE_JNLM_JOIN      /* out, guides, signal */
} ImageKernel;

enum { FADE_BORDER = 2 };

/* How a catcher's shadow fades towards one edge of the picture. Zeros keep it whole. */
typedef struct FadingEdge {
    float amount;    /* the share that is gone at the edge */
    float per_pixel; /* 1 over the width of the fade */
} FadingEdge;

typedef struct Resolve {
    uint32_t plane_count;
    bool has_transparency, is_shadow_grey;
    float shadow_color[3], shadow_strength;
    FadingEdge edges[4]; /* left, top, right, bottom */
} Resolve;

/* As photic_tone_map. */
typedef enum ToneCurve { TONE_NEUTRAL, TONE_AGX, TONE_NONE, TONE_ACES, TONE_CINEON, TONE_REINHARD } ToneCurve;

/* How display-linear, premultiplied RGBA is stored. */
typedef struct PixelCode {
    uint32_t bits;  /* 8 or 16 for encoded RGBA with straight alpha; 32 keeps the Quads */
    float headroom; /* the brightest value, where white is 1 */
    bool is_pq;     /* else sRGB */
    bool is_dithered;
    float backdrop[3]; /* a colour that is never dithered */
} PixelCode;

#define PQ_WHITE 203.0f /* cd/m² of diffuse white, from ITU-R BT.2408 */

typedef struct Grade {
    float gains[3]; /* exposure and white balance */
    float contrast, saturation, vignette, bloom;
    ToneCurve curve;
    float backdrop[3]; /* multiplies the backdrop's plane, if there is one */
    bool is_backdrop_transparent;
} Grade;

typedef struct Bloom {
    float gains[3], threshold;
    float coarser_share;
    int32_t levels; /* between the grid and the source; each halves the size */
} Bloom;

/* The filter reads runs of one channel, so each row of its planes holds one padded run for each channel. */
enum { JNLM_SIGNAL_CHANNELS = 4, JNLM_GUIDE_CHANNELS = 6, JNLM_PADDING = 32 };
#define JNLM_PITCH(width) ((((size_t)(width) + 15) & ~(size_t)15) + 2 * JNLM_PADDING)

typedef struct Jnlm {
    int32_t spacing;      /* between the pixels that are compared; under half of the padding */
    bool has_variance;    /* in the colour's w */
    bool is_times_albedo; /* so the filter works on the quotient, and textures stay sharp */
    bool is_preview;      /* of very few samples: smoother, and it drops stray light */
} Jnlm;

enum { IMAGE_STEP_PLANES = 5 };

typedef struct ImageStep {
    ImageKernel kernel;
    uint32_t width, height;
    uint32_t source_width, source_height; /* of the plane that is resampled */
    void *planes[IMAGE_STEP_PLANES];
    Resolve resolve;
    PixelCode code;
    Grade grade;
    Bloom bloom;
    Jnlm jnlm;
} ImageStep;
