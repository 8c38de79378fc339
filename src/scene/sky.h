/* A physical sun and clear sky. */
#pragma once
#include "base/host.h"
#include "base/image.h"
#include "base/transform.h"

typedef struct Sun {
    Vector direction;        /* towards it */
    Vector irradiance;       /* RGB lux on a surface that faces it; 0 once it has set */
    double angular_diameter; /* in degrees */
} Sun;

/* An equirectangular float RGBA image in cd/m², with lit ground below the horizon and without the sun's disc. The
 * options' rotation, intensity and color are left to the caller. */
photic_status sky_image(const Host *host, const photic_environment_options *options, Image *image, Sun *sun,
                        photic_error *error);
