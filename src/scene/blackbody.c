#include "scene/blackbody.h"

#include "base/spectrum.h"

double blackbody_spectrum(double kelvin, double nanometres) {
    const double second_radiation_constant = 14387.77; /* µm K */
    double micrometres = nanometres / 1000;
    return 1 / (pow(micrometres, 5) * expm1(second_radiation_constant / (micrometres * kelvin)));
}

Vector blackbody_color(double kelvin) {
    Vector sum = {0, 0, 0};
    for (int nanometres = WAVELENGTH_MIN; nanometres <= WAVELENGTH_MAX; nanometres += 5)
        sum = vector_add(sum, vector_scale(wavelength_to_rgb(nanometres), blackbody_spectrum(kelvin, nanometres)));
    sum = rgb_clip(sum);
    return vector_scale(sum, 1 / luminance_of(sum));
}
