/* Surface outputs as pictures to look at. */
#pragma once
#include "base/image.h"
#include "photic/outputs.h"

/* Fills opaque 8-bit sRGB from one layer of an output. Only light is exposed. */
void draw_output(photic_output kind, const photic_output_image *image, uint32_t layer, double exposure, uint8_t *rgba);
