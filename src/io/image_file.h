/* Reading image files. The format is told from the content, and float images come back mended. */
#pragma once
#include "base/image.h"

/* May run on several threads at once. */
photic_status image_decode(Memory *memory, const uint8_t *bytes, size_t size, Image *image, photic_error *error);

/* The same from a file, whose path starts any message. */
photic_status image_load(Memory *memory, const char *path, Image *image, photic_error *error);
