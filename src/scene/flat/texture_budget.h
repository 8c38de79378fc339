/* Scaling material textures down until they fit a budget. */
#pragma once
#include "scene/flat/parts.h"

typedef enum ImageUse { IMAGE_UNUSED, IMAGE_AS_DATA, IMAGE_AS_SRGB } ImageUse;

/* Fills `images` with the scene's own, or with smaller copies that the flat scene owns. A budget of 0 is no limit. */
photic_status fit_images_to_budget(Flattener *flattener, const ImageUse *uses, size_t budget, KeyedImage *images);
