/* A path and its shadow ray as they lie in memory between stages. */
#pragma once
#include "kernel/geometry_data.h"

enum { SOLID_DEPTH = 4 }; /* how many nested dielectrics a path remembers */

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
    X(solids, vuint solids[SOLID_DEPTH];) \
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
    PATH_PROBING = 1 << 8,     /* its ray is a bevel probe */
    PATH_BEVELLED = 1 << 9,    /* the probes for this hit are done */
    PATH_HAS_GUIDES = 1 << 10, /* has recorded them */
    PATH_CHANNEL_SHIFT = 11,   /* 0 for white, else 1 + the channel whose wavelength it follows */
    PATH_CHANNEL = 3 << PATH_CHANNEL_SHIFT,
    PATH_FORK = 1 << 13, /* counts the paths of this sample that wait for it to end */
    PATH_FORKS = 7 * PATH_FORK,
    PATH_TRAIL_STEP = 1 << 16, /* counts to 1 + the entry of its trail that waits to be completed */
    PATH_TRAIL = 7 * PATH_TRAIL_STEP,
    PATH_MEETS_HOLES = 1 << 19,  /* those of solids stop its rays; see path/holes.h */
    PATH_HAS_GATHERED = 1 << 24, /* took photons at its last event that was not sharp */
    PATH_IS_CAUSTIC = 1 << 25,   /* and has had a sharp one since */
    PATH_ONLY_PANES = 1 << 26,   /* all of them in one chain through panes */
    PATH_CAUSTIC = PATH_HAS_GATHERED | PATH_IS_CAUSTIC | PATH_ONLY_PANES,
    PATH_IS_CONNECTION = 1 << 27,  /* a light sample on its way through panes */
    PATH_HAS_PARKED = 1 << 28,     /* a connection waits for the end of this step */
    PATH_CHAIN_STRAIGHT = 1 << 29, /* has met only panes since a vertex with a light sample; see path/panes.h */
    PATH_CHAIN_TURNED = 1 << 30,
    PATH_CHAIN = PATH_CHAIN_STRAIGHT | PATH_CHAIN_TURNED
};

/* A view that connects reserves the last few of a slot's forks for these. */
enum { FORK_CHAIN_STARTS, FORK_FROM_SURFACE, FORK_FROM_FOG };

/* A hit that may yet fall through a hole. */
typedef struct Candidate {
    uint32_t instance, triangle;
    float u, v;
} Candidate;

enum { SHADOW_LAYERS = 4 };

/* The first few partly opaque layers dim a shadow ray; later ones stop it or not by chance. */
typedef struct ShadowLayers {
    float transmittance;
    uint32_t count;
    uint32_t instances[SHADOW_LAYERS], triangles[SHADOW_LAYERS];
} ShadowLayers;

/* Keys that the hits of a batch are sorted by. */
enum { KEY_MISS, KEY_PROBE, KEY_FIRST_MATERIAL, KEY_COUNT = 128 };
