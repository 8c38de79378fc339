#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "io/file.h"
#include "io/image/codecs.h"

typedef struct Writer {
    const char *extension;
    ImageFormat format;
    ImageEncoder *encode;
} Writer;

static const Writer WRITERS[] = {
    {".png", {"PNG", 8, 16, IMAGE_MAX_SIDE, .has_alpha = true}, encode_png},
    {".jpg", {"JPEG", 8, 0, 65500, .has_alpha = false}, encode_jpeg},
    {".jpeg", {"JPEG", 8, 0, 65500, .has_alpha = false}, encode_jpeg},
    {".webp", {"WebP", 8, 0, 16383, .has_alpha = true}, encode_webp},
    {".exr", {"OpenEXR", 32, 16, IMAGE_MAX_SIDE, .has_alpha = true, .holds_floats = true}, encode_exr},
    {".pfm", {"PFM", 32, 0, IMAGE_MAX_SIDE, .holds_floats = true}, encode_pfm},
};

static photic_status find_writer(const char *path, const Writer **writer, photic_error *error) {
    for (*writer = WRITERS; *writer < WRITERS + sizeof WRITERS / sizeof *WRITERS; ++*writer)
        if (path_has_extension(path, (*writer)->extension)) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "%s: the name must end in .png, .jpg, .webp, .exr or .pfm", path);
}

photic_status image_format_of(const char *path, ImageFormat *format, photic_error *error) {
    const Writer *writer = NULL;
    TRY(find_writer(path, &writer, error));
    *format = writer->format;
    return PHOTIC_OK;
}

photic_status image_check_fits(const char *path, uint32_t width, uint32_t height, photic_error *error) {
    ImageFormat format;
    TRY(image_format_of(path, &format, error));
    if (width <= format.most_side && height <= format.most_side) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "%s: %s holds at most %u pixels a side", path, format.name, format.most_side);
}

bool image_is_opaque(const Image *image) {
    size_t size = pixel_type_size(image->type);
    const uint8_t *end = image_row(image, image->height);
    for (const uint8_t *alpha = (const uint8_t *)image->pixels + 3 * size; alpha < end; alpha += 4 * size)
        if ((alpha[0] & alpha[size - 1]) != UINT8_MAX) return false;
    return true;
}

typedef struct Call {
    ImageEncoder *encode;
    const ImageOutput *output;
} Call;

static photic_status call_encoder(void *context, FILE *file, photic_error *error) {
    const Call *call = context;
    return call->encode(call->output, file, error);
}

photic_status image_save(const Host *host, const char *path, const Image *image, const ImageEncoding *encoding,
                         photic_error *error) {
    const Writer *writer = NULL;
    TRY(find_writer(path, &writer, error));
    TRY(image_check_fits(path, image->width, image->height, error));
    ImageOutput output = {.host = host, .image = image, .encoding = *encoding};
    return file_replace(path, call_encoder, &(Call){writer->encode, &output}, error);
}

photic_status layers_save(const Host *host, const char *path, const Layers *layers, photic_error *error) {
    ImageOutput output = {.host = host, .layers = *layers};
    if (!path_has_extension(path, ".pfm")) return file_replace(path, call_encoder, &(Call){encode_exr, &output}, error);
    int stem = (int)(strlen(path) - strlen(".pfm"));
    for (size_t i = layers->count; i--;) { /* where the picture is, the others are too */
        const char *name = layers->items[i].name;
        char sibling[2 * PATH_MAX];
        text_format(sibling, sizeof sibling, "%.*s%s%s%s", stem, path, *name ? "." : "", name, path + stem);
        output.layers.items = &layers->items[i];
        TRY(file_replace(sibling, call_encoder, &(Call){encode_pfm, &output}, error));
    }
    return PHOTIC_OK;
}
