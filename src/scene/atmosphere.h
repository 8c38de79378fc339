/* Sunlight in the Earth's air: Rayleigh scattering, haze and ozone, over twelve bands of the spectrum. Scattering past
 * the first order is estimated as in Hillaire (2020). Angles are in radians. */
#pragma once
#include "base/host.h"
#include "base/transform.h"

typedef struct Atmosphere Atmosphere;

/* Light on its way to an observer near the ground, in cd/m². The first two still lack their phase functions. */
typedef struct Skylight {
    Vector by_air, by_haze, multiple;
} Skylight;

enum { SKYLIGHT_AZIMUTHS = 25 }; /* evenly from towards the sun to away from it */

/* NULL when out of memory; free it with memory_free. */
Atmosphere *atmosphere_create(const Host *host, double turbidity, double ground_albedo, double sun_elevation);

/* What is seen at one elevation. Returns the share of the ground's light that gets through: 0 above the horizon. */
Vector atmosphere_look(const Atmosphere *atmosphere, double elevation, Skylight ring[SKYLIGHT_AZIMUTHS]);

/* Lux on a surface that faces the sun, as long as it is up. */
Vector atmosphere_sunlight(const Atmosphere *atmosphere);

/* `cosine` is that of the angle from the sun. Haze follows Cornette and Shanks (1992). */
static inline double air_phase(double cosine) { return 3 / (16 * M_PI) * (1 + cosine * cosine); }
static inline double haze_phase(double cosine) {
    const double g = 0.68;
    double base = 1 + g * g - 2 * g * cosine;
    return air_phase(cosine) * (2 * (1 - g * g) / (2 + g * g)) / (base * sqrt(base));
}
