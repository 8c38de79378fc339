/* Integrates the tables of kernel/material_data.h with the kernels' own lobes, and prints them as C. */
#define LANES 1
#include <stdio.h>
#include <stdlib.h>

#include "base/spectrum.h"
#include "kernel/bsdf/fuzz.h"

enum { POINTS = 987, POINT_STRIDE = 610 }; /* a Fibonacci lattice */

static float lattice_u(int i) { return ((float)i + 0.5f) / POINTS; }
static float lattice_v(int i) { return ((float)(i * POINT_STRIDE % POINTS) + 0.5f) / POINTS; }

static Microfacets facets_seen_at(float cosine, float turns, float alpha_x, float alpha_y) {
    Frame frame = {make3(1, 0, 0), make3(0, 1, 0), make3(0, 0, 1)};
    return microfacets(frame, from_polar(cosine, turns), alpha_x, alpha_y);
}

static float white_share(const Microfacets *facets, vec3 normal) {
    return escaping(facets, reflect(facets->outgoing, normal), 1);
}

/* The inverse of ior_slice. */
static float slice_eta(int slice) {
    float amplitude = fminf(square((float)(slice % ALBEDO_IOR_STEPS) / (ALBEDO_IOR_STEPS - 1)), 0.995f) + 1e-4f;
    float eta = (1 + amplitude) / (1 - amplitude);
    return slice < ALBEDO_LEAVING ? eta : 1 / eta;
}

static void integrate_dielectrics(Quad *cell, float cosine, float roughness) {
    Microfacets facets = facets_seen_at(cosine, 0, roughness * roughness, roughness * roughness);
    for (int i = 0; i < POINTS; i++) {
        float weight = 0;
        vec3 normal = lattice_normal(&facets, i, POINTS, &weight);
        float white = weight * white_share(&facets, normal), facing = saturate(dot(facets.outgoing, normal));
        for (int slice = ALBEDO_ENTERING; slice < ALBEDO_ANISOTROPIC; slice++) {
            float eta = slice_eta(slice), fresnel = fresnel_dielectric(facing, eta);
            vec3 refracted = refract(facets.outgoing, normal, eta);
            Quad *sum = &cell[slice * ALBEDO_SIDE * ALBEDO_SIDE];
            sum->x += white * fresnel;
            sum->y += weight * (1 - fresnel) * escaping(&facets, refracted, -1);
            sum->z += white * (fresnel + far_face_reflectance(fresnel, fresnel));
            sum->w += white;
        }
    }
}

/* `along` runs from the smaller alpha to the larger, as in anisotropic_white_albedo. */
static float integrate_anisotropic(float cosine, float high, float ratio, float along) {
    float alpha = mix(ratio, 1, along), share = ratio < 1 ? (alpha * alpha - ratio * ratio) / (1 - ratio * ratio) : 1;
    Microfacets facets = facets_seen_at(cosine, acosf(safe_sqrt(fminf(share, 1))) / (2 * PI), high, high * ratio);
    float sum = 0;
    for (int i = 0; i < POINTS; i++) {
        float weight = 0;
        vec3 normal = lattice_normal(&facets, i, POINTS, &weight);
        sum += weight * white_share(&facets, normal);
    }
    return sum;
}

static float integrate_sheen(float cosine, float roughness) {
    float sum = 0;
    for (int i = 0; i < POINTS; i++) {
        float t = lattice_u(i); /* squared, since the lobe hugs the horizon */
        sum += 2 * t * charlie_value(fmaxf(cosine, 1e-3f), from_polar(t * t, lattice_v(i) / 2), roughness);
    }
    return sum * 2 * PI / POINTS;
}

static void fill_albedos(Quad *albedo) {
    enum { SLICE = ALBEDO_SIDE * ALBEDO_SIDE };
    for (int row = 0; row < ALBEDO_SIDE; row++)
        for (int column = 0; column < ALBEDO_SIDE; column++) {
            float cosine = fmaxf(square((float)column / (ALBEDO_SIDE - 1)), 1e-4f),
                  roughness = (float)row / (ALBEDO_SIDE - 1);
            Quad *cell = &albedo[row * ALBEDO_SIDE + column];
            integrate_dielectrics(cell, cosine, roughness);
            for (int step = 0; step < ALBEDO_ANISOTROPY_STEPS; step++) {
                float ratio = square((float)step / (ALBEDO_ANISOTROPY_STEPS - 1)), values[4];
                for (int i = 0; i < 4; i++)
                    values[i] = integrate_anisotropic(cosine, roughness * roughness, ratio, (float)i / 3);
                cell[(ALBEDO_ANISOTROPIC + step) * SLICE] = make4(values[0], values[1], values[2], values[3]);
            }
            cell[ALBEDO_SHEEN * SLICE].x = integrate_sheen(cosine, roughness);
        }
}

static Quad film_wave(double path_difference) {
    Vector sum = {0, 0, 0}, total = {0, 0, 0};
    for (int nanometres = WAVELENGTH_MIN; nanometres <= WAVELENGTH_MAX; nanometres++) {
        Vector response = wavelength_to_rgb(nanometres);
        sum = vector_add(sum, vector_scale(response, cos(2 * M_PI * 1000 * path_difference / nanometres)));
        total = vector_add(total, response);
    }
    double fade = lesser(1, 4 * (1 - path_difference / FILM_REACH));
    return make4((float)(fade * sum.x / total.x), (float)(fade * sum.y / total.y), (float)(fade * sum.z / total.z), 0);
}

/* A path cannot carry negative light, so each channel follows only the positive part of its response. */
static float channel_wavelength(int channel, double share) {
    enum { STEPS = 10 * (WAVELENGTH_MAX - WAVELENGTH_MIN) };
    static double sums[STEPS + 1];
    for (int i = 0; i < STEPS; i++)
        sums[i + 1] = sums[i] + vector_axis(rgb_clip(wavelength_to_rgb(WAVELENGTH_MIN + 0.1 * i)), channel);
    int step = 0;
    while (sums[step + 1] < share * sums[STEPS]) step++;
    return (float)((WAVELENGTH_MIN + 0.1 * step) / 1000);
}

static void print_quads(const Quad *quads, size_t count) {
    puts("{");
    for (const Quad *q = quads; q < quads + count; q++) printf("{%.5g,%.5g,%.5g,%.5g},\n", q->x, q->y, q->z, q->w);
    puts("},");
}

int main(void) {
    static KernelTables tables;
    fill_albedos(tables.albedo);
    for (int i = 0; i < FILM_STEPS; i++) tables.film[i] = film_wave((double)FILM_REACH * i / (FILM_STEPS - 1));
    for (int i = 0; i < WAVELENGTH_STEPS; i++) {
        double share = (i + 0.1) / (WAVELENGTH_STEPS - 0.8);
        tables.wavelengths[i] =
            make4(channel_wavelength(0, share), channel_wavelength(1, share), channel_wavelength(2, share), 0);
    }
    puts("#include \"scene/flat/tables.h\"\nconst KernelTables KERNEL_TABLES = {");
    print_quads(tables.albedo, sizeof tables.albedo / sizeof(Quad));
    print_quads(tables.film, FILM_STEPS);
    print_quads(tables.wavelengths, WAVELENGTH_STEPS);
    puts("};");
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
