/* The light of a hot body. */
#pragma once
#include "base/transform.h"

/* Planck's law, up to a constant factor. */
double blackbody_spectrum(double kelvin, double nanometres);

/* Linear Rec.709 of luminance 1, with no negative channel. */
Vector blackbody_color(double kelvin);
