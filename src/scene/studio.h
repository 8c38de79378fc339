/* The built-in photo studio. */
#pragma once
#include "base/image.h"

/* An equirectangular float RGBA image. A surface that faces the default camera gets as much light from it as from a
 * uniform environment of radiance 1, and so shows its base colour. */
photic_status studio_image(Memory *memory, Image *image, photic_error *error);
