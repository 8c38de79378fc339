#include "io/saved_picture.h"

#include "io/file.h"
#include "io/image/codecs.h"

static photic_status spread_grey(Memory *memory, Image *image, photic_error *error) {
    if (image->channels == 4) return PHOTIC_OK;
    Image grey = *image, rgba;
    TRY(image_create(memory, grey.width, grey.height, 4, PHOTIC_FLOAT, &rgba, error));
    for (uint32_t y = 0; y < grey.height; y++)
        for (uint32_t x = 0; x < grey.width; x++) image_texel(&grey, x, y, (float *)image_row(&rgba, y) + 4 * x);
    memory_free(grey.pixels);
    *image = rgba;
    return PHOTIC_OK;
}

static photic_status split_alpha(Memory *memory, SavedPicture *saved, photic_error *error) {
    const Quad *color = saved->color.pixels;
    size_t count = (size_t)saved->color.width * saved->color.height, opaque = 0;
    while (opaque < count && color[opaque].w >= 1) opaque++;
    if (opaque == count) return PHOTIC_OK;
    TRY(image_create(memory, saved->color.width, saved->color.height, 4, PHOTIC_FLOAT, &saved->transparency, error));
    for (size_t i = opaque; i < count; i++) {
        float clear = color[i].w < 1 ? 1 - color[i].w : 0;
        ((Quad *)saved->transparency.pixels)[i] = (Quad){clear, clear, clear, 0};
    }
    return PHOTIC_OK;
}

static void limit_guide(const Image *guide, float least) {
    float *values = guide->pixels;
    for (size_t i = 0; i < memory_size(values) / sizeof *values; i++)
        values[i] = isnan(values[i]) ? 0 : fminf(fmaxf(values[i], least), 1);
}

static photic_status decode_planes(Memory *memory, const Bytes *bytes, SavedPicture *saved, photic_error *error) {
    const Host host = {.memory = memory};
    if (!is_exr(bytes->data, bytes->size)) {
        TRY(image_decode(&host, bytes->data, bytes->size, &saved->color, error));
        if (saved->color.type == PHOTIC_FLOAT) return PHOTIC_OK;
        return fail(error, PHOTIC_INVALID,
                    "it holds a finished picture; grading needs radiance, in an .exr, .pfm or .hdr");
    }
    ExrLayer layers[] = {
        {.image = &saved->color}, {"albedo.", "RGB", &saved->albedo}, {"normal.", "XYZ", &saved->normal}};
    TRY(decode_exr_layers(&host, bytes->data, bytes->size, layers, sizeof layers / sizeof *layers,
                          &saved->picture.has_real_units, error));
    image_mend(&saved->color);
    limit_guide(&saved->albedo, 0);
    limit_guide(&saved->normal, -1);
    return PHOTIC_OK;
}

photic_status saved_picture_load(Memory *memory, const char *path, SavedPicture *saved, photic_error *error) {
    Bytes bytes;
    *saved = (SavedPicture){0};
    TRY(file_read(memory, path, &bytes, error));
    photic_status status = error_locate(error, decode_planes(memory, &bytes, saved, error), "%s", path);
    memory_free(bytes.data);
    TRY(status);
    TRY(spread_grey(memory, &saved->color, error));
    TRY(split_alpha(memory, saved, error));
    Picture *picture = &saved->picture;
    picture->width = saved->color.width;
    picture->height = saved->color.height;
    picture->radiance = saved->color.pixels;
    picture->transparency = saved->transparency.pixels;
    picture->albedo = saved->albedo.pixels;
    picture->normal = saved->normal.pixels;
    picture->backdrop.is_transparent = picture->is_transparency_noisy = picture->transparency;
    return PHOTIC_OK;
}

void saved_picture_release(SavedPicture *saved) {
    memory_free(saved->color.pixels);
    memory_free(saved->transparency.pixels);
    memory_free(saved->albedo.pixels);
    memory_free(saved->normal.pixels);
}
