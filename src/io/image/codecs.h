/* The image formats. A decoder that fails may leave pixels in `image`, which its caller frees. */
#pragma once
#include <stdio.h>

#include "base/watch.h"
#include "io/image_file.h"

typedef photic_status ImageDecoder(const Host *host, const uint8_t *bytes, size_t size, Image *image,
                                   photic_error *error);
ImageDecoder decode_exr, decode_hdr, decode_jpeg, decode_pfm, decode_png, decode_webp;

/* The channels whose names end in `suffix` and a letter; with no suffix, the picture itself. */
typedef struct ExrLayer {
    const char *suffix, *letters;
    Image *image; /* stays empty if the file has no such layer */
} ExrLayer;

bool is_exr(const uint8_t *bytes, size_t size);
/* Gives the values as they are stored: premultiplied, and not mended. */
photic_status decode_exr_layers(const Host *host, const uint8_t *bytes, size_t size, const ExrLayer *layers,
                                size_t count, bool *has_real_units, photic_error *error);

/* PNG, JPEG and WebP write `image`. EXR writes `layers`, and PFM the first of them. */
typedef struct ImageOutput {
    const Host *host;
    const Image *image;
    ImageEncoding encoding;
    Layers layers;
} ImageOutput;

typedef photic_status ImageEncoder(const ImageOutput *output, FILE *file, photic_error *error);
ImageEncoder encode_exr, encode_jpeg, encode_pfm, encode_png, encode_webp;

bool image_is_opaque(const Image *image); /* of RGBA in integers */

/* Fails once the load is cancelled. */
static inline photic_status note_decoded(const Host *host, double pixels, photic_error *error) {
    return watch_advance(host->watch, pixels / (8192.0 * 8192), error);
}

#define truncated(error) fail(error, PHOTIC_INVALID, "the file ends before the image does")

/* Refuses a size past the limits, or one of more than `most_pixels`: what the file could hold at best. */
photic_status check_claimed_size(int64_t width, int64_t height, uint64_t most_pixels, photic_error *error);
