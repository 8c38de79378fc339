/* The camera, and what a render asks of each sample. */
#pragma once
#include "kernel/path_data.h"
#include "kernel/reading_data.h"

enum { PROJECTION_PERSPECTIVE, PROJECTION_ORTHOGRAPHIC, PROJECTION_EQUIRECTANGULAR };
enum { FILTER_GAUSSIAN, FILTER_BOX, FILTER_TENT, FILTER_CENTRE /* also of the lens, as the shutter opens */ };
enum { SAMPLER_SOBOL, SAMPLER_ZSOBOL, SAMPLER_RANDOM };

typedef struct KernelCamera {
    float position[3], right[3], up[3], back[3];
    float plane_scale[2], plane_offset[2]; /* from pixels to the image plane */
    float lens_radius, focus_distance;
    uint32_t projection, filter;
    uint32_t solids[SOLID_DEPTH]; /* those that its rays start in, as in a path */
} KernelCamera;

typedef struct KernelSampler {
    uint32_t kind, seed;
    uint32_t block_bits; /* ZSobol shares one sequence among pixels in blocks of 2^block_bits samples */
} KernelSampler;

/* What a sample adds to. A film has the first few planes of one of these lists. */
enum {
    PLANE_RADIANCE,       /* on the film, each plane's w is the mean square of its luminance */
    PLANE_TRANSPARENCY,   /* how much of the backdrop shows */
    PLANE_CATCHER_COVER,  /* how much of a shadow catcher shows */
    PLANE_CATCHER_BEHIND, /* the radiance of the backdrop that it stands for */
    PLANE_CATCHER_LIT,    /* the light that it reflects */
    PLANE_CATCHER_BARE,   /* and what it would reflect with nothing else there; w is of the difference */
    PLANE_COUNT
};
enum { PLANE_ALBEDO, PLANE_NORMAL, GUIDE_PLANE_COUNT };
enum { MOST_PLANES = 32 };

/* The part of a render's options that decides what a sample is. */
typedef struct KernelView {
    KernelCamera camera;
    KernelSampler sampler;
    uint32_t width, height;
    uint32_t sequence_offset;
    uint32_t bounces, light_candidates, wavelengths, bevel_samples;
    float clamp, roughening; /* 0 for none */
    uint32_t blends_opacity;
    uint32_t traces_guides; /* the denoiser's albedo and normal, in place of light */
    uint32_t learns;        /* paths leave trails, and later ones are guided */
    uint32_t keeps_squares; /* the film has one more plane: each channel's mean square, and the mean steps of a path */
    uint32_t connects;      /* light samples go through panes of glass */
    uint32_t plane_count;
    uint32_t light_group_count; /* after the picture's planes come these, with each group's part of the radiance */
    uint32_t keeps_guides;      /* and last the guides, which the light's own paths then record */
    uint32_t fork_count;        /* the most paths that one sample can have waiting */
    KernelReadings readings;
} KernelView;

#define first_guide_plane(view) ((view)->plane_count - GUIDE_PLANE_COUNT)
#define picture_plane_count(view) \
    ((view)->plane_count - (view)->light_group_count - GUIDE_PLANE_COUNT * (view)->keeps_guides)
#define film_plane_count(view) ((view)->plane_count + (view)->keeps_squares)
