/* A render read back from a float image, to be denoised and graded. */
#pragma once
#include "display/picture.h"

typedef struct SavedPicture {
    Picture picture;
    Image color, transparency, albedo, normal;
} SavedPicture;

/* An EXR's alpha becomes a transparent backdrop, and its albedo and normal layers the guides. Release `saved` even
 * after a failure. */
photic_status saved_picture_load(Memory *memory, const char *path, SavedPicture *saved, photic_error *error);
void saved_picture_release(SavedPicture *saved);
