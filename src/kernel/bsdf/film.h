/* Interference in a thin film: Airy's reflectance as a Fourier series in the path difference, each term integrated
 * over the spectrum beforehand (Belcour and Barla 2017). Amplitudes are taken as real, also under a metal. */
#pragma once
#include "kernel/bsdf/fresnel.h"
#include "kernel/material_data.h"

enum { FILM_ORDERS = 3 };

typedef struct Film {
    vfloat weight, thickness;
    vfloat eta; /* over that of what lies above */
} Film;

/* Light that has entered the film at some angle. */
typedef struct FilmCrossing {
    vfloat cosine;
    Amplitudes top;
    vec3 waves[FILM_ORDERS];
} FilmCrossing;

KERNEL_CALL void cross_film(const KernelTables *tables, vmask mask, const Film *film, vfloat cosine,
                            FilmCrossing *crossing) {
    crossing->cosine = refracted_cosine(cosine, film->eta);
    crossing->top = fresnel_amplitudes(cosine, crossing->cosine, film->eta);
    vfloat step = 2.0f * film->eta * film->thickness * crossing->cosine * ((FILM_STEPS - 1.0f) / FILM_REACH);
    for (int order = 0; order < FILM_ORDERS; order++) {
        vfloat place = vclamp(step * (order + 1.0f), 0.0f, FILM_STEPS - 1.001f);
        vaddress entry = locate(mask, tables->film, to_index(place));
        crossing->waves[order] =
            mix3(xyz(load_quad(entry, 0)), xyz(load_quad(entry, sizeof(Quad))), place - vfloor(place));
    }
}

KERNEL vfloat airy_reflectance(vfloat top, vfloat bottom, vfloat first, vfloat second, vfloat third) {
    vfloat echo = -top * bottom, series = 1.0f + 2.0f * echo * (first + echo * (second + echo * third));
    return saturate(1.0f - series * (1.0f - top * top) * (1.0f - bottom * bottom) / vmax(1.0f - echo * echo, 1e-6f));
}

KERNEL vec3 airy_color(const FilmCrossing *crossing, vfloat top, vec3 bottom) {
    const vec3 *w = crossing->waves;
    return make3(airy_reflectance(top, bottom.x, w[0].x, w[1].x, w[2].x),
                 airy_reflectance(top, bottom.y, w[0].y, w[1].y, w[2].y),
                 airy_reflectance(top, bottom.z, w[0].z, w[1].z, w[2].z));
}

/* `eta` is the substrate's index over the film's. */
KERNEL_CALL vec3 film_on_dielectric(const FilmCrossing *crossing, vfloat eta) {
    Amplitudes bottom = fresnel_amplitudes(crossing->cosine, refracted_cosine(crossing->cosine, eta), eta);
    return scale(add(airy_color(crossing, crossing->top.s, grey(bottom.s)),
                     airy_color(crossing, crossing->top.p, grey(bottom.p))),
                 0.5f);
}

/* The metal counts as a dielectric that reflects as much, seen from inside the film. */
KERNEL_CALL vec3 film_on_metal(const FilmCrossing *crossing, const Film *film, const Metal *metal) {
    vec3 bare = sqrt3(fresnel_metal(metal, crossing->cosine));
    vfloat head_on = (film->eta - 1.0f) / (film->eta + 1.0f);
    vec3 bottom = divide(sub(bare, grey(head_on)), complement(scale(bare, head_on)));
    return scale(
        add(airy_color(crossing, crossing->top.s, negate(bottom)), airy_color(crossing, crossing->top.p, bottom)),
        0.5f);
}
