/* Image files. Reading tells the format from the content, and float images come back mended. Writing tells it from
 * the path, and replaces a file whole or not at all. */
#pragma once
#include "base/host.h"
#include "base/image.h"

/* May run on several threads at once. Reports to the host's watch. */
photic_status image_decode(const Host *host, const uint8_t *bytes, size_t size, Image *image, photic_error *error);

/* The same from a file, whose path starts any message. */
photic_status image_read(const Host *host, const char *path, Image *image, photic_error *error);
/* For a call that nobody watches. */
static inline photic_status image_load(Memory *memory, const char *path, Image *image, photic_error *error) {
    return image_read(&(Host){.memory = memory}, path, image, error);
}

typedef struct ImageFormat {
    const char *name;
    uint32_t bits, other_bits; /* of a channel: the default, and the alternative or 0 */
    uint32_t most_side;
    bool has_alpha;
    bool holds_floats; /* written by layers_save, not image_save */
} ImageFormat;

/* Refuses an extension that cannot be written. */
photic_status image_format_of(const char *path, ImageFormat *format, photic_error *error);

/* Also refuses a size that the format cannot hold. */
photic_status image_check_fits(const char *path, uint32_t width, uint32_t height, photic_error *error);

typedef struct ImageEncoding {
    int quality; /* 1 to 100, for JPEG and WebP; WebP is lossless at 100 */
    bool is_pq;  /* a PNG's pixels are BT.2100 PQ, not sRGB */
} ImageEncoding;

/* Writes RGBA of 8 bits, or of 16 to a PNG. Alpha is left out when everything is opaque. */
photic_status image_save(const Host *host, const char *path, const Image *image, const ImageEncoding *encoding,
                         photic_error *error);

typedef enum { LAYER_FLOAT, LAYER_HALF, LAYER_INTEGER } LayerType;

typedef struct Layer {
    const char *name;     /* "" for the picture itself */
    const char *channels; /* a letter for each, such as "RGBA", "XYZ" or "Z" */
    LayerType type;       /* in an EXR; a layer too bright for halves stays in floats */
    const void *pixels;   /* floats, or uint32_t for LAYER_INTEGER; colours are premultiplied */
    uint32_t stride;      /* values from one pixel to the next */
} Layer;

typedef struct Attribute {
    const char *name, *text;
} Attribute;

typedef struct Layers {
    uint32_t width, height;
    const Layer *items;
    size_t count;
    bool has_real_units;         /* an EXR then says that white is 1 cd/m², and is exposed automatically when graded */
    const Attribute *attributes; /* for an EXR's header */
    size_t attribute_count;
} Layers;

/* An EXR takes all layers, as channels such as normal.X. Beside a.pfm, a named layer goes to a.NAME.pfm. */
photic_status layers_save(const Host *host, const char *path, const Layers *layers, photic_error *error);
