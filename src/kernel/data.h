/* Everything that the kernels read and write. The host fills it, and a device copies it as it is. */
#pragma once
#include "kernel/fog_data.h"
#include "kernel/geometry_data.h"
#include "kernel/learning_data.h"
#include "kernel/light_data.h"
#include "kernel/material_data.h"
#include "kernel/reading_data.h"

enum { PANE_BOXES = 8 };
typedef struct PaneBox {
    float min[3], max[3];
} PaneBox;

typedef struct KernelScene {
    const KernelMesh *meshes;
    const KernelInstance *instances;
    const Quad *motions;
    const uint32_t *slots; /* indices of materials */
    const KernelMaterial *materials;
    const KernelTexture *textures;
    const KernelTables *tables;
    uint32_t mesh_count, instance_count;
    uint32_t material_flags; /* all that any material has */
    uint32_t has_catchers, has_drifts;

    const LightNode *light_nodes;
    const Emitter *emitters;
    const uint32_t *triangle_emitters; /* NONE for a triangle that is not sampled */
    const Lamp *lamps;
    const DistantLight *distant_lights;
    uint32_t light_node_count, distant_light_count;
    uint32_t has_light_groups;
    uint32_t has_lamp_area; /* rays can meet some lamp of the tree */
    KernelEnvironment environment;
    KernelFog fog;
    uint32_t pane_box_count;
    PaneBox pane_boxes[PANE_BOXES];
} KernelScene;

enum { PROJECTION_PERSPECTIVE, PROJECTION_ORTHOGRAPHIC, PROJECTION_EQUIRECTANGULAR };
enum { FILTER_GAUSSIAN, FILTER_BOX, FILTER_TENT, FILTER_CENTRE /* also of the lens, as the shutter opens */ };
enum { SAMPLER_SOBOL, SAMPLER_ZSOBOL, SAMPLER_RANDOM };

enum { SOLID_DEPTH = 4 }; /* how many nested dielectrics a path remembers */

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

/* A path between stages, quad by quad, as X(the quad's name, its fields in the kernels). */
/* clang-format off */
#define PATH_FIELDS(X) \
    /* `distance` is the ray's reach, then its hit's. Negative: the hit stands, so nothing is traced. */ \
    X(origin, vec3 origin; vfloat distance;) \
    X(direction, vec3 direction; vfloat time;) \
    /* The instance is NONE for a miss. */ \
    X(hit, vfloat u; vfloat v; vuint triangle; vuint instance;) \
    /* The pixel is x | y << 16. Every ray is a step, which keeps random decisions apart. */ \
    X(identity, vuint pixel; vuint index; vuint step; vuint flags;) \
    /* The density with which the last vertex chose this ray; 0 if no light sample competes with it. */ \
    X(throughput, vec3 throughput; vfloat density;) \
    /* Where the path last scattered, and how often it has. */ \
    X(vertex, vec3 vertex; vuint bounces;) \
    /* The normal by which lights were chosen there, and what undoes refraction's scaling of the throughput. */ \
    X(normal, vec3 normal; vfloat eta_scale;)

/* What only scenes with solids or subsurface scattering need. */
#define PATH_MEDIUM_FIELDS(X) \
    /* Materials of the dielectrics that it is inside, innermost first, then NONE. */ \
    X(solids, vuint solids[4];) \
    X(extinction, vec3 extinction; vfloat anisotropy;) \
    /* `walked` is the instance of a subsurface walk. */ \
    X(scattering, vec3 scattering; vuint walked;)
/* clang-format on */

#define PATH_QUAD(name, ...) Quad name;
typedef struct PathState {
    PATH_FIELDS(PATH_QUAD)
    PATH_MEDIUM_FIELDS(PATH_QUAD)
} PathState;

#define SHADOW_IN_OPEN_AIR 0x40000000u /* not inside a solid, where there is no fog */

/* Laid out like the start of a PathState. */
typedef struct ShadowRay {
    Quad origin, direction;
    Quad light;    /* what arrives if nothing is in the way; w: its lesson, and SHADOW_IN_OPEN_AIR */
    Quad identity; /* of the flags only the plane, with the light group above it */
} ShadowRay;
enum { SHADOW_GROUP_SHIFT = 3 };

typedef struct PathRecord {
    PathState state;
    Quad bevel; /* the sum of the probed normals; w: probes left */
    Quad fog;   /* a FogEvent */
    ShadowRay shadow;
} PathRecord;

enum {
    PATH_PLANE = 7,              /* the plane that its light goes to */
    PATH_FROM_CAMERA = 1 << 3,   /* has not scattered */
    PATH_SEES_BACKDROP = 1 << 4, /* has only been refracted */
    PATH_IS_SHARP = 1 << 5,      /* has met only mirror finishes */
    PATH_IN_MEDIUM = 1 << 6,
    PATH_IN_SUBSURFACE = 1 << 7,
    PATH_HAS_GATHERED = 1 << 24, /* took photons at its last event that was not sharp */
    PATH_IS_CAUSTIC = 1 << 25,   /* and has had a sharp one since */
    PATH_ONLY_PANES = 1 << 26,   /* all of them in one chain through panes */
    PATH_CAUSTIC = PATH_HAS_GATHERED | PATH_IS_CAUSTIC | PATH_ONLY_PANES,
    PATH_PROBING = 1 << 8,     /* its ray is a bevel probe */
    PATH_BEVELLED = 1 << 9,    /* the probes for this hit are done */
    PATH_HAS_GUIDES = 1 << 10, /* has recorded them */
    PATH_CHANNEL_SHIFT = 11,   /* 0 for white, else 1 + the channel whose wavelength it follows */
    PATH_CHANNEL = 3 << PATH_CHANNEL_SHIFT,
    PATH_FORK = 1 << 13, /* counts the paths of this sample that wait for it to end */
    PATH_FORKS = 7 * PATH_FORK,
    PATH_TRAIL_STEP = 1 << 16, /* counts to 1 + the entry of its trail that waits to be completed */
    PATH_TRAIL = 7 * PATH_TRAIL_STEP,
    PATH_IS_CONNECTION = 1 << 27,  /* a light sample on its way through panes */
    PATH_HAS_PARKED = 1 << 28,     /* a connection waits for the end of this step */
    PATH_CHAIN_STRAIGHT = 1 << 29, /* has met only panes since a vertex with a light sample; see path/panes.h */
    PATH_CHAIN_TURNED = 1 << 30,
    PATH_CHAIN = PATH_CHAIN_STRAIGHT | PATH_CHAIN_TURNED
};

/* A hit that may yet fall through a hole. */
typedef struct Candidate {
    uint32_t instance, triangle;
    float u, v;
} Candidate;

/* A view that connects reserves the last few of a slot's forks for these. */
enum { FORK_CHAIN_STARTS, FORK_FROM_SURFACE, FORK_FROM_FOG };

enum { SHADOW_LAYERS = 4 };

/* The first few partly opaque layers dim a shadow ray; later ones stop it or not by chance. */
typedef struct ShadowLayers {
    float transmittance;
    uint32_t count;
    uint32_t instances[SHADOW_LAYERS], triangles[SHADOW_LAYERS];
} ShadowLayers;

/* Keys that the hits of a batch are sorted by. */
enum { KEY_MISS, KEY_PROBE, KEY_FIRST_MATERIAL, KEY_COUNT = 128 };

typedef struct KernelFilm {
    Quad *planes;     /* running means: plane after plane, each width × height */
    uint32_t *counts; /* samples in each pixel */
} KernelFilm;

/* A unit of work: the next `samples` samples of some pixels. Slot s holds sample s % samples of pixel s / samples. */
typedef struct KernelBatch {
    const uint32_t *pixels; /* x | y << 16 */
    uint32_t pixel_count, samples;
    uint32_t first;    /* its place in the pass */
    PathRecord *paths; /* one for each slot */
    PathState *forks;  /* fork_count for each slot */
    Quad *outputs;     /* plane_count for each slot; w is variance that the samples' spread does not show */
    Quad *trails;      /* TRAIL_LENGTH for each slot, if the view learns */
} KernelBatch;

typedef struct Kernel {
    KernelScene scene;
    KernelView view;
    KernelFilm film;
    KernelBatch batch;
    KernelLearning learning;
    KernelPlan plan;
} Kernel;
