/* Random numbers as a function of seed, pixel, sample index and a named dimension: shuffled, Owen-scrambled Sobol
 * points (Burley 2020, "Practical Hash-based Owen Scrambling"). Each dimension is its own sequence of up to three
 * coordinates. All of it is integer arithmetic, so every device gets the same bits. */
#pragma once
#include "kernel/data.h"
#include "kernel/lanes/vec3.h"

/* The decisions at one step of a path. */
typedef enum Dimension {
    DIMENSION_PIXEL,
    DIMENSION_LENS, /* and time */
    DIMENSION_WAVELENGTH,
    DIMENSION_LIGHT,
    DIMENSION_SCATTER,
    DIMENSION_ROULETTE,
    DIMENSION_FREE_PATH,
    DIMENSION_BEVEL,
    DIMENSION_OPACITY,
    DIMENSION_SHADOW_OPACITY,
    DIMENSION_FOG, /* the optical depth of the collision, and which volume is lit */
    DIMENSION_FOG_POINT,
    DIMENSION_FOG_LIGHT,
    DIMENSION_FOG_VEIL, /* the transmittance up to the lit point */
    DIMENSION_FOG_SHADOW,
    DIMENSION_CANDIDATE,
    DIMENSION_SHADOW_ROULETTE,
    DIMENSION_COUNT
} Dimension;

typedef struct Sampler {
    vuint seed;           /* of the pixel's sequences */
    vuint reversed_index; /* scrambles work from the low bit up */
    vuint step;
    bool is_white;
} Sampler;

/* Wellons's two-round mixer. */
KERNEL vuint hash(vuint x) {
    x = (x ^ (x >> 16)) * 0x21f0aaadu;
    x = (x ^ (x >> 15)) * 0x735a2d97u;
    return x ^ (x >> 15);
}

KERNEL vuint hash_with(vuint seed, vuint value) { return hash(seed + value * 0x9e3779b9u); }
KERNEL vfloat unit_float(vuint bits) { return from_index(bits >> 8) * (1.0f / 16777216.0f); }

/* Each bit is flipped by a hash of those below it (Laine and Karras 2011, with Vegdahl's constants). */
KERNEL vuint scramble(vuint x, vuint seed) {
    x ^= x * 0x3d20adeau;
    x = (x + seed) * ((seed >> 16) | 1u);
    x ^= x * 0x05526c56u;
    return x ^ (x * 0x53a22864u);
}

/* Sobol's second and third coordinates, bit-reversed. Read as a polynomial over GF(2), the index is written in powers
 * of the coordinate's primitive polynomial, x + 1 or x² + x + 1, by halving; that takes no table and no loop. */
KERNEL vuint sobol_second(vuint x) {
    x ^= x >> 16;
    x ^= (x >> 8) & 0x00ff00ffu;
    x ^= (x >> 4) & 0x0f0f0f0fu;
    x ^= (x >> 2) & 0x33333333u;
    return x ^ ((x >> 1) & 0x55555555u);
}

KERNEL vuint divide_quarters(vuint x, int quarter, uint32_t lowest) {
    x ^= (x >> quarter) & (lowest << quarter | lowest << 2 * quarter);
    return x ^ ((x >> 2 * quarter) & lowest);
}

KERNEL vuint sobol_third(vuint x) {
    x = divide_quarters(divide_quarters(x, 8, 0x000000ffu), 4, 0x000f000fu);
    x = divide_quarters(divide_quarters(x, 2, 0x03030303u), 1, 0x11111111u);
    return x ^ ((x >> 1) & 0x55555555u);
}

KERNEL vuint spread_bits(vuint x) {
    x = (x | (x << 8)) & 0x00ff00ffu;
    x = (x | (x << 4)) & 0x0f0f0f0fu;
    x = (x | (x << 2)) & 0x33333333u;
    return (x | (x << 1)) & 0x55555555u;
}

KERNEL Sampler sampler_for(const KernelSampler *settings, vuint pixel, vuint index, vuint step) {
    vuint owner = pixel;
    if (settings->kind == SAMPLER_ZSOBOL) {
        /* Pixels take consecutive blocks of one sequence in Morton order, which the shuffle permutes at every level
         * (Ahmed and Wonka 2020). Whatever does not fit in the index picks another sequence. */
        uint32_t bits = settings->block_bits;
        vuint morton = spread_bits(pixel & 0xffffu) | spread_bits(pixel >> 16) << 1;
        owner = hash_with(hash(morton >> 1 >> (31 - bits)), index >> bits);
        index = morton << bits | (index & ((1u << bits) - 1));
    }
    vuint seed = hash(hash(owner) ^ hash(splat_uint(settings->seed) + 0x68bc21ebu));
    Sampler sampler = {seed, reverse_bits(index), step, settings->kind == SAMPLER_RANDOM};
    return sampler;
}

/* The same decisions at this step, independent for each `key`. */
KERNEL Sampler sampler_keyed(Sampler sampler, vuint key) {
    sampler.seed = hash_with(sampler.seed, hash(key) + 1u);
    return sampler;
}

KERNEL vuint dimension_seed(Sampler sampler, Dimension dimension) {
    return hash_with(sampler.seed, sampler.step * (uint32_t)DIMENSION_COUNT + (uint32_t)dimension);
}

/* Starts a stream of white noise, for loops of no fixed length. */
KERNEL vuint noise_stream(Sampler sampler, Dimension dimension) {
    return hash(dimension_seed(sampler, dimension) ^ hash(sampler.reversed_index));
}

KERNEL vfloat next_noise(vuint *stream) {
    *stream += 0x9e3779b9u;
    return unit_float(hash(*stream));
}

KERNEL vec3 noise_3d(Sampler sampler, Dimension dimension) {
    vuint stream = noise_stream(sampler, dimension);
    vfloat x = next_noise(&stream), y = next_noise(&stream);
    return make3(x, y, next_noise(&stream));
}

KERNEL vfloat scrambled_coordinate(vuint reversed, vuint seed, uint32_t coordinate) {
    return unit_float(reverse_bits(scramble(reversed, hash_with(seed, splat_uint(coordinate)))));
}

/* x and y form a (0, 2)-sequence, so they should place the point; z makes the discrete choice. */
KERNEL vec3 sample_3d(Sampler sampler, Dimension dimension) {
    if (sampler.is_white) return noise_3d(sampler, dimension);
    vuint seed = dimension_seed(sampler, dimension), index = reverse_bits(scramble(sampler.reversed_index, seed));
    return make3(scrambled_coordinate(index, seed, 1), scrambled_coordinate(sobol_second(index), seed, 2),
                 scrambled_coordinate(sobol_third(index), seed, 3));
}

KERNEL vfloat sample_1d(Sampler sampler, Dimension dimension) { return sample_3d(sampler, dimension).x; }
