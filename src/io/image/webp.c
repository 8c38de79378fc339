#include <webp/decode.h>
#include <webp/encode.h>

#include "io/image/codecs.h"

enum { LOSSY = 1 };
/* The most that the encoder was seen to take for a pixel, with its copy. Alpha is always lossless. */
enum { LOSSY_BYTES = 18, LOSSLESS_BYTES = 40 };

static photic_status check(VP8StatusCode code, photic_error *error) {
    switch (code) {
    case VP8_STATUS_OK: return PHOTIC_OK;
    case VP8_STATUS_OUT_OF_MEMORY: return out_of_memory(error);
    case VP8_STATUS_SUSPENDED:
    case VP8_STATUS_NOT_ENOUGH_DATA: return truncated(error);
    default: return fail(error, PHOTIC_INVALID, "the data is damaged");
    }
}

static photic_status decode_in_steps(const Host *host, const uint8_t *bytes, size_t size, WebPDecoderConfig *config,
                                     photic_error *error) {
    enum { STEP = 1 << 20 };
    WebPIDecoder *decoder = WebPIDecode(NULL, 0, config);
    VP8StatusCode code = decoder ? VP8_STATUS_SUSPENDED : VP8_STATUS_OUT_OF_MEMORY;
    photic_status status = PHOTIC_OK;
    for (size_t given = 0; code == VP8_STATUS_SUSPENDED && given < size && status == PHOTIC_OK;) {
        size_t step = size - given < STEP ? size - given : STEP;
        code = WebPIUpdate(decoder, bytes, given += step);
        status =
            note_decoded(host, (double)config->input.width * config->input.height * (double)step / (double)size, error);
    }
    WebPIDelete(decoder);
    return status == PHOTIC_OK ? check(code, error) : status;
}

/* A lossless image of one colour takes some 30 bytes at any size, so the file's length rules nothing out. */
photic_status decode_webp(const Host *host, const uint8_t *bytes, size_t size, Image *image, photic_error *error) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) return fail(error, PHOTIC_UNAVAILABLE, "libwebp has another version");
    TRY(check(WebPGetFeatures(bytes, size, &config.input), error));
    if (config.input.has_animation) return fail(error, PHOTIC_INVALID, "it is an animation, not one image");
    TRY(image_create(host->memory, (uint32_t)config.input.width, (uint32_t)config.input.height, 4, PHOTIC_UINT8, image,
                     error));
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){image->pixels, (int)image_row_size(image), memory_size(image->pixels)};
    /* Lossless pixels, and alpha, are first decoded whole. */
    double copy = config.input.format == LOSSY && !config.input.has_alpha ? 0 : (double)memory_size(image->pixels);
    void *claim = memory_claim(host->memory, copy, copy);
    photic_status status = claim ? decode_in_steps(host, bytes, size, &config, error) : out_of_memory(error);
    memory_free(claim);
    return status;
}

static int on_write(const uint8_t *data, size_t size, const WebPPicture *picture) {
    return fwrite(data, 1, size, picture->custom_ptr) == size;
}

static photic_status encode(const ImageOutput *output, FILE *file, photic_error *error) {
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return fail(error, PHOTIC_UNAVAILABLE, "libwebp has another version");
    config.quality = (float)output->encoding.quality;
    if (output->encoding.quality == 100) (void)WebPConfigLosslessPreset(&config, 2);
    picture.use_argb = 1;
    picture.width = (int)output->image->width;
    picture.height = (int)output->image->height;
    picture.writer = on_write;
    picture.custom_ptr = file;
    bool is_written = WebPPictureImportRGBA(&picture, output->image->pixels, (int)image_row_size(output->image)) &&
                      WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    if (is_written) return PHOTIC_OK;
    if (picture.error_code <= VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY) return out_of_memory(error);
    return fail(error, PHOTIC_FAILED, "libwebp failed with code %d", picture.error_code);
}

photic_status encode_webp(const ImageOutput *output, FILE *file, photic_error *error) {
    Memory *memory = output->host->memory;
    const Image *image = output->image;
    bool is_lossy = output->encoding.quality < 100 && image_is_opaque(image);
    double bytes = memory_scale(memory) * image->width * image->height * (is_lossy ? LOSSY_BYTES : LOSSLESS_BYTES);
    void *claim = memory_claim(memory, bytes, bytes);
    photic_status status = claim ? encode(output, file, error) : out_of_memory(error);
    memory_free(claim);
    return status;
}
