/* A lamp's measured intensities, and their resampling to an even table. */
#pragma once
#include "base/image.h"

typedef enum { PHOTOMETRY_C = 1, PHOTOMETRY_B, PHOTOMETRY_A } PhotometryType; /* as IES files number them */

typedef struct Angles {
    const double *degrees; /* in rising order */
    uint32_t count;
} Angles;

typedef struct Photometry {
    PhotometryType type;
    Angles vertical, horizontal;
    const double *candela; /* the vertical angle runs fastest */
} Photometry;

/* Gives the table that SceneLight.profile describes, or refuses angles that fit no symmetry. */
photic_status photometry_tabulate(Memory *memory, const Photometry *photometry, Image *profile, photic_error *error);
