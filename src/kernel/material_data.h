/* Materials and textures as the kernels read them. */
#pragma once
#include "kernel/geometry_data.h"

/* Inputs that a map can multiply, under the names of their options: X(name) for colours, and X(name, least, most) for
 * numbers, with the range that the product is held to. */
/* clang-format off */
#define MATERIAL_COLORS(X) \
    X(base_color) X(specular_color) X(transmission_color) X(transmission_scatter) X(subsurface_color) \
    X(subsurface_radius_scale) X(coat_color) X(fuzz_color) X(emission_color)
/* clang-format on */

/* clang-format off */
#define MATERIAL_NUMBERS(X) \
    X(base_weight, 0, 1) \
    X(base_diffuse_roughness, 0, 1) \
    X(base_metalness, 0, 1) \
    X(specular_weight, 0, 100) \
    X(specular_roughness, 0, 1) \
    X(specular_roughness_anisotropy, 0, 1) \
    X(specular_rotation, -1e6f, 1e6f) \
    X(specular_ior, 0.1f, 100) \
    X(transmission_weight, 0, 1) \
    X(transmission_depth, 0, 1e15f) \
    X(transmission_scatter_anisotropy, -0.999f, 0.999f) \
    X(transmission_dispersion_scale, 0, 100) \
    X(transmission_dispersion_abbe_number, 1, 1000) \
    X(subsurface_weight, 0, 1) \
    X(subsurface_radius, 0, 1e15f) \
    X(subsurface_scatter_anisotropy, -1, 1) \
    X(coat_weight, 0, 1) \
    X(coat_roughness, 0, 1) \
    X(coat_roughness_anisotropy, 0, 1) \
    X(coat_rotation, -1e6f, 1e6f) \
    X(coat_ior, 1, 100) \
    X(coat_darkening, 0, 1) \
    X(fuzz_weight, 0, 1) \
    X(fuzz_roughness, 0, 1) \
    X(thin_film_weight, 0, 1) \
    X(thin_film_thickness, 0, 100) \
    X(thin_film_ior, 1, 100) \
    X(emission_luminance, 0, 1e15f) \
    X(geometry_opacity, 0, 1)
/* clang-format on */

/* Maps of directions, which multiply nothing. */
#define MATERIAL_DIRECTIONS(X) X(geometry_normal) X(geometry_coat_normal) X(geometry_tangent) X(geometry_coat_tangent)

#define MAP_CONSTANT(...) MAP_CONSTANT_OF(__VA_ARGS__, )
#define MAP_CONSTANT_OF(name, ...) MAP_##name,
enum { MATERIAL_COLORS(MAP_CONSTANT) MATERIAL_NUMBERS(MAP_CONSTANT) MATERIAL_DIRECTIONS(MAP_CONSTANT) MAP_COUNT };

/* What a material may have. Work for a flag is skipped unless some lane has it. */
enum {
    MATERIAL_SPECULAR = 1 << 0, /* any reflection, refraction or metal: all but plain diffuse */
    MATERIAL_METAL = 1 << 1,
    MATERIAL_TRANSMISSION = 1 << 2,
    MATERIAL_EMISSION = 1 << 3,
    MATERIAL_ROUGH_DIFFUSE = 1 << 4,
    MATERIAL_ANISOTROPY = 1 << 5,
    MATERIAL_SUBSURFACE = 1 << 6,
    MATERIAL_COAT = 1 << 7,
    MATERIAL_FUZZ = 1 << 8,
    MATERIAL_FILM = 1 << 9,
    MATERIAL_DISPERSION = 1 << 10,
    MATERIAL_BEVEL = 1 << 11,
    MATERIAL_UNLIT = 1 << 12,
    MATERIAL_HOLES = 1 << 13,
    MATERIAL_INTERIOR = 1 << 14,   /* a solid that absorbs or scatters */
    MATERIAL_SOLID = 1 << 15,      /* transmits, and is not thin-walled */
    MATERIAL_WORK = (1 << 16) - 1, /* the flags above choose code; those below only values */
    MATERIAL_THIN = 1 << 16,
    MATERIAL_EMITS_BOTH_SIDES = 1 << 17,
    MATERIAL_HIDES_BACK = 1 << 18,
    MATERIAL_HOLES_IF_PAINTED = 1 << 19, /* by the alpha of vertex colours */
    MATERIAL_GLTF = 1 << 20,
    MATERIAL_PANE = 1 << 24, /* clear enough for a window */
    MATERIAL_CASTS = 1 << 25 /* may have a lobe that photons follow */
};

/* A GPU build may narrow this, for a kernel that serves only plain materials. */
#ifndef COMPILED_MATERIALS
#define COMPILED_MATERIALS 0xffffffffu
#endif

typedef struct QUAD_ALIGNED KernelMaterial {
    uint32_t flags;
    uint32_t map_bits[2]; /* one for each MAP_ constant */
    uint32_t key;         /* paths are sorted by it; like materials have near keys */
#define X(name) Quad name;
    MATERIAL_COLORS(X)
#undef X
#define X(name, least, most) float name;
    MATERIAL_NUMBERS(X)
#undef X
    float geometry_normal_scale, geometry_coat_normal_scale;
    float geometry_opacity_cutoff; /* negative for none */
    float bevel_radius;
    uint32_t light_group;
    uint32_t maps[MAP_COUNT]; /* into KernelScene.textures */
} KernelMaterial;

enum {
    TEXTURE_UINT8 = 0,
    TEXTURE_UINT16 = 1,
    TEXTURE_FLOAT = 2,
    TEXTURE_GREY = 4,
    TEXTURE_FORMAT = 7, /* the bits above */
    TEXTURE_SRGB = 1 << 3,
    TEXTURE_NEAREST = 1 << 4,
    TEXTURE_SECOND_UV = 1 << 5,
    TEXTURE_CLAMP_U = 1 << 6,
    TEXTURE_MIRROR_U = 1 << 7,
    TEXTURE_CLAMP_V = 1 << 8,
    TEXTURE_MIRROR_V = 1 << 9,
    TEXTURE_CHANNEL_SHIFT = 10
};

typedef struct QUAD_ALIGNED KernelTexture {
    Quad to_u, to_v; /* rows of the coordinate transform; to_u.w is added to a texel after to_v.w multiplies it */
    uint32_t width, height, flags, unused;
    const float *words; /* the pixels, whatever their type */
} KernelTexture;

/* Directional albedos of the microfacet lobes, over the square root of the view cosine and the roughness. */
enum {
    ALBEDO_SIDE = 32,
    ALBEDO_IOR_STEPS = 24,
    ALBEDO_ANISOTROPY_STEPS = 9,
    ALBEDO_ENTERING = 0, /* the first slice of each table; kernel/bsdf/albedo.h says what they hold */
    ALBEDO_LEAVING = ALBEDO_ENTERING + ALBEDO_IOR_STEPS,
    ALBEDO_ANISOTROPIC = ALBEDO_LEAVING + ALBEDO_IOR_STEPS,
    ALBEDO_SHEEN = ALBEDO_ANISOTROPIC + ALBEDO_ANISOTROPY_STEPS,
    ALBEDO_SLICES = ALBEDO_SHEEN + 1,
    FILM_STEPS = 512,
    FILM_REACH = 8, /* micrometres of path difference, past which white light no longer interferes */
    WAVELENGTH_STEPS = 128
};

/* Worked out when Photic is built. */
typedef struct KernelTables {
    Quad albedo[ALBEDO_SLICES * ALBEDO_SIDE * ALBEDO_SIDE];
    Quad film[FILM_STEPS];              /* each channel's mean of cos(2π × path difference / wavelength) */
    Quad wavelengths[WAVELENGTH_STEPS]; /* each channel's inverse distribution of wavelengths, in micrometres */
} KernelTables;
