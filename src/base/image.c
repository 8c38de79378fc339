#include "base/image.h"

#include <string.h>

photic_status image_check_size(int64_t width, int64_t height, photic_error *error) {
    if (width > 0 && height > 0 && width <= IMAGE_MAX_SIDE && height <= IMAGE_MAX_SIDE &&
        width * height <= IMAGE_MAX_PIXELS)
        return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID,
                "an image of %lld×%lld pixels is outside the limits of 1 to %d a side and %d in all", (long long)width,
                (long long)height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
}

photic_status image_create(Memory *memory, uint32_t width, uint32_t height, uint32_t channels, photic_pixel_type type,
                           Image *image, photic_error *error) {
    TRY(image_check_size(width, height, error));
    size_t count = (size_t)width * height;
    *image = (Image){width, height, channels, type, memory_allocate(memory, count * channels, pixel_type_size(type))};
    return image->pixels ? PHOTIC_OK : out_of_memory(error);
}

photic_status image_create_plane(Memory *memory, uint32_t width, uint32_t height, photic_pixel_type type, Image *image,
                                 photic_error *error) {
    TRY(image_check_size(width, height, error));
    *image = (Image){width, height, 4, type,
                     memory_allocate_plane(memory, (size_t)width * height, 4 * pixel_type_size(type))};
    return image->pixels ? PHOTIC_OK : out_of_memory(error);
}

static void expand_to_rgba(const photic_image_data *data, Image *image) {
    static const float FLOAT_ONE = 1;
    static const uint16_t INTEGER_ONE = UINT16_MAX;
    const void *opaque = data->type == PHOTIC_FLOAT ? (const void *)&FLOAT_ONE : (const void *)&INTEGER_ONE;
    size_t size = pixel_type_size(data->type), step = data->channels == 3 ? size : 0;
    const char *in = data->pixels;
    char *out = image->pixels;
    for (size_t i = 0; i < (size_t)data->width * data->height; i++, in += data->channels * size, out += 4 * size) {
        for (size_t channel = 0; channel < 3; channel++) memcpy(out + channel * size, in + channel * step, size);
        memcpy(out + 3 * size, data->channels == 3 ? opaque : in + size, size);
    }
}

photic_status image_from_data(Memory *memory, const photic_image_data *data, Image *image, photic_error *error) {
    if (data->channels < 1 || data->channels > 4)
        return fail(error, PHOTIC_INVALID, "an image has 1 to 4 channels, not %u", data->channels);
    if ((unsigned)data->type > PHOTIC_FLOAT) return fail(error, PHOTIC_INVALID, "the image's type is unknown");
    if (!data->pixels) return fail(error, PHOTIC_INVALID, "the image's pixels are NULL");
    TRY(image_create(memory, data->width, data->height, data->channels == 1 ? 1 : 4, data->type, image, error));
    if (data->channels == image->channels)
        memcpy(image->pixels, data->pixels, memory_size(image->pixels));
    else
        expand_to_rgba(data, image);
    image_mend(image);
    return PHOTIC_OK;
}

/* As integers, the floats from 0 up are in order, and all others come after them. Whole blocks are vectorized. */
static bool is_sound(const float *values, size_t count) {
    enum { BLOCK = 64 };
    const float brightest = (float)PHOTIC_BRIGHT / 2;
    uint32_t limit, bits[BLOCK] = {0}, is_beyond = 0;
    memcpy(&limit, &brightest, sizeof limit);
    for (size_t first = 0; first < count && !is_beyond; first += BLOCK) {
        memcpy(bits, values + first, count - first < BLOCK ? (count - first) * sizeof *bits : sizeof bits);
        for (size_t i = 0; i < BLOCK; i++) is_beyond |= bits[i] > limit;
    }
    return !is_beyond;
}

void image_mend(Image *image) {
    if (image->type != PHOTIC_FLOAT) return;
    float *values = image->pixels, brightest = 1;
    size_t count = (size_t)image->width * image->height * image->channels;
    if (is_sound(values, count)) return;
    for (size_t i = 0; i < count; i++)
        if (values[i] > brightest && values[i] <= PHOTIC_BRIGHT) brightest = values[i];
    for (size_t i = 0; i < count; i++) values[i] = values[i] > brightest ? brightest : values[i] > 0 ? values[i] : 0;
}

static float value_at(const Image *image, size_t index) {
    if (image->type == PHOTIC_UINT8) return (float)((const uint8_t *)image->pixels)[index] / UINT8_MAX;
    if (image->type == PHOTIC_UINT16) return (float)((const uint16_t *)image->pixels)[index] / UINT16_MAX;
    return ((const float *)image->pixels)[index];
}

void image_texel(const Image *image, uint32_t x, uint32_t y, float rgba[4]) {
    size_t first = ((size_t)y * image->width + x) * image->channels;
    bool grey = image->channels == 1;
    for (size_t channel = 0; channel < 3; channel++) rgba[channel] = value_at(image, grey ? first : first + channel);
    rgba[3] = grey ? 1 : value_at(image, first + 3);
}

float srgb_decode(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

float srgb_encode(float linear) {
    return linear <= 0.0031308f ? linear * 12.92f : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}
