/* Pixels in memory, top row first. */
#pragma once
#include "base/memory.h"
#include "base/status.h"
#include "photic/scene.h"

enum { IMAGE_MAX_SIDE = 65536, IMAGE_MAX_PIXELS = 1 << 30 };

/* Grey or RGBA with straight alpha: the two layouts that the kernels read. Free `pixels` with memory_free. */
typedef struct Image {
    uint32_t width, height;
    uint32_t channels; /* 1 or 4 */
    photic_pixel_type type;
    void *pixels;
} Image;

static inline size_t pixel_type_size(photic_pixel_type type) { return (size_t)1 << type; }

static inline size_t image_row_size(const Image *image) {
    return (size_t)image->width * image->channels * pixel_type_size(image->type);
}
static inline void *image_row(const Image *image, size_t y) {
    return (char *)image->pixels + y * image_row_size(image);
}

photic_status image_check_size(int64_t width, int64_t height, photic_error *error);

/* Zeroed. Refuses a size past the limits. */
photic_status image_create(Memory *memory, uint32_t width, uint32_t height, uint32_t channels, photic_pixel_type type,
                           Image *image, photic_error *error);

/* The same in RGBA, for a picture of a render: its pixels are a plane, which may be paged. */
photic_status image_create_plane(Memory *memory, uint32_t width, uint32_t height, photic_pixel_type type, Image *image,
                                 photic_error *error);

/* Copies 1 to 4 channels into one of the two layouts, and mends the copy. */
photic_status image_from_data(Memory *memory, const photic_image_data *data, Image *image, photic_error *error);

/* In a float image, makes NaN and negative values 0, and infinite ones as bright as the brightest finite one. */
void image_mend(Image *image);

/* A texel as RGBA, with integers scaled to [0, 1] and nothing decoded. */
void image_texel(const Image *image, uint32_t x, uint32_t y, float rgba[4]);

float srgb_decode(float encoded);
float srgb_encode(float linear);
