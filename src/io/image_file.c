#include "io/image_file.h"

#include <string.h>

#include "io/file.h"
#include "io/image/codecs.h"

typedef struct Signature {
    const char *format, *text;
    size_t offset;
    ImageDecoder *decode;
} Signature;

static const Signature SIGNATURES[] = {
    {"PNG", "\x89PNG", 0, decode_png},     {"JPEG", "\xff\xd8\xff", 0, decode_jpeg}, {"WebP", "WEBP", 8, decode_webp},
    {"OpenEXR", "v/1\x01", 0, decode_exr}, {"Radiance HDR", "#?", 0, decode_hdr},    {"PFM", "PF", 0, decode_pfm},
    {"PFM", "Pf", 0, decode_pfm},
};

photic_status check_claimed_size(int64_t width, int64_t height, uint64_t most_pixels, photic_error *error) {
    TRY(image_check_size(width, height, error));
    if ((uint64_t)(width * height) <= most_pixels) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "the file is too short for its %d×%d pixels", (int)width, (int)height);
}

static const Signature *signature_of(const uint8_t *bytes, size_t size) {
    for (const Signature *known = SIGNATURES; known < SIGNATURES + sizeof SIGNATURES / sizeof *known; known++) {
        size_t length = strlen(known->text);
        if (size >= known->offset + length && memcmp(bytes + known->offset, known->text, length) == 0) return known;
    }
    return NULL;
}

bool is_exr(const uint8_t *bytes, size_t size) {
    const Signature *signature = signature_of(bytes, size);
    return signature && signature->decode == decode_exr;
}

photic_status image_decode(const Host *host, const uint8_t *bytes, size_t size, Image *image, photic_error *error) {
    *image = (Image){0};
    const Signature *signature = signature_of(bytes, size);
    if (!signature)
        return fail(error, PHOTIC_INVALID, "%s",
                    size ? "it is not a PNG, JPEG, WebP, OpenEXR, Radiance HDR or PFM image" : "the file is empty");
    photic_status status = signature->decode(host, bytes, size, image, error);
    if (status == PHOTIC_OK) {
        image_mend(image);
    } else {
        memory_free(image->pixels);
        *image = (Image){0};
    }
    return error_locate(error, status, "%s", signature->format);
}

photic_status image_read(const Host *host, const char *path, Image *image, photic_error *error) {
    Bytes bytes;
    *image = (Image){0};
    TRY(file_read(host->memory, path, &bytes, error));
    photic_status status = image_decode(host, bytes.data, bytes.size, image, error);
    memory_free(bytes.data);
    return error_locate(error, status, "%s", path);
}
