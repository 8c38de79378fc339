/* From wavelengths to colours. */
#pragma once
#include "base/transform.h"

enum { WAVELENGTH_MIN = 380, WAVELENGTH_MAX = 780 }; /* nanometres */

/* A Gaussian with another width on each side of its peak. */
static inline double spectrum_lobe(double nanometres, double peak, double width_below, double width_above) {
    double t = (nanometres - peak) / (nanometres < peak ? width_below : width_above);
    return exp(-0.5 * t * t);
}

/* The CIE 1931 observer, by the multi-lobe fit of Wyman, Sloan and Shirley (2013). */
static inline Vector wavelength_to_xyz(double nanometres) {
    return (Vector){
        1.056 * spectrum_lobe(nanometres, 599.8, 37.9, 31.0) + 0.362 * spectrum_lobe(nanometres, 442.0, 16.0, 26.7) -
            0.065 * spectrum_lobe(nanometres, 501.1, 20.4, 26.2),
        0.821 * spectrum_lobe(nanometres, 568.8, 46.9, 40.5) + 0.286 * spectrum_lobe(nanometres, 530.9, 16.3, 31.1),
        1.217 * spectrum_lobe(nanometres, 437.0, 11.8, 36.0) + 0.681 * spectrum_lobe(nanometres, 459.0, 26.0, 13.8)};
}

static inline Vector xyz_to_rgb(Vector xyz) {
    return (Vector){vector_dot(xyz, (Vector){3.2409699, -1.5373832, -0.4986108}),
                    vector_dot(xyz, (Vector){-0.9692436, 1.8759675, 0.0415551}),
                    vector_dot(xyz, (Vector){0.0556301, -0.2039770, 1.0569715})};
}

/* Linear Rec.709. Pure colours lie outside its gamut, so a channel may be negative. */
static inline Vector wavelength_to_rgb(double nanometres) { return xyz_to_rgb(wavelength_to_xyz(nanometres)); }

/* The nearest colour without a negative channel. */
static inline Vector rgb_clip(Vector rgb) { return (Vector){greater(0, rgb.x), greater(0, rgb.y), greater(0, rgb.z)}; }
