#include "scene/flat/texture_budget.h"

#include "base/parallel.h"

static uint32_t halved(uint32_t size, int times) { return size >> times ? size >> times : 1; }

static size_t bytes_when_halved(const Image *image, int times) {
    return (size_t)halved(image->width, times) * halved(image->height, times) * image->channels *
           pixel_type_size(image->type);
}

/* How often an image must be halved to take at most `ceiling` bytes, or to be one texel. */
static int halvings_for(const Image *image, size_t ceiling) {
    int times = 0;
    while (bytes_when_halved(image, times) > ceiling && (image->width | image->height) >> times > 1) times++;
    return times;
}

static size_t total_under(const Scene *scene, const ImageUse *uses, size_t ceiling) {
    size_t total = 0;
    for (size_t i = 0; i < scene->images.count; i++) {
        const Image *image = &scene->images.items[i].image;
        if (uses[i]) total += bytes_when_halved(image, halvings_for(image, ceiling));
    }
    return total;
}

typedef struct Shrinking {
    const Image *source;
    Image *target;
    bool is_srgb;
} Shrinking;

static void store_value(Image *image, size_t index, float value) {
    if (image->type == PHOTIC_UINT8) ((uint8_t *)image->pixels)[index] = (uint8_t)lrintf(value * UINT8_MAX);
    if (image->type == PHOTIC_UINT16) ((uint16_t *)image->pixels)[index] = (uint16_t)lrintf(value * UINT16_MAX);
    if (image->type == PHOTIC_FLOAT) ((float *)image->pixels)[index] = value;
}

/* Each texel is the mean of those that it covers, taken in linear light. */
static void shrink_row(void *context, size_t y, int worker) {
    (void)worker;
    const Shrinking *job = context;
    const Image *source = job->source;
    Image *target = job->target;
    size_t top = y * source->height / target->height, bottom = (y + 1) * source->height / target->height;
    for (size_t x = 0; x < target->width; x++) {
        size_t left = x * source->width / target->width, width = (x + 1) * source->width / target->width - left;
        size_t count = width * (bottom - top);
        double sums[4] = {0};
        for (size_t i = 0; i < count; i++) {
            float texel[4];
            image_texel(source, (uint32_t)(left + i % width), (uint32_t)(top + i / width), texel);
            for (int c = 0; c < 4; c++) sums[c] += job->is_srgb && c < 3 ? srgb_decode(texel[c]) : texel[c];
        }
        for (size_t c = 0; c < target->channels; c++) {
            float mean = (float)(sums[c] / (double)count);
            store_value(target, (y * target->width + x) * target->channels + c,
                        job->is_srgb && c < 3 ? srgb_encode(mean) : mean);
        }
    }
}

/* The most bytes that any one image may keep. */
static size_t find_ceiling(const Scene *scene, const ImageUse *uses, size_t budget) {
    if (!budget) return SIZE_MAX;
    size_t fits = 0, too_much = budget + 1;
    while (fits + 1 < too_much) {
        size_t middle = fits + (too_much - fits) / 2;
        *(total_under(scene, uses, middle) <= budget ? &fits : &too_much) = middle;
    }
    return fits;
}

photic_status fit_images_to_budget(Flattener *flattener, const ImageUse *uses, size_t budget, KeyedImage *images) {
    const Scene *scene = flattener->scene;
    photic_scene_stats *stats = &flattener->flat->stats;
    size_t ceiling = find_ceiling(scene, uses, budget);
    stats->texture_bytes = total_under(scene, uses, ceiling);
    for (size_t i = 0; i < scene->images.count; i++) {
        const Image *source = &scene->images.items[i].image;
        images[i] = keyed_scene_image(scene, i);
        int times = uses[i] ? halvings_for(source, ceiling) : 0;
        if (!times) continue;
        stats->textures_scaled_down++;
        images[i].key = key_with(key_with(images[i].key, (uint64_t)times), uses[i]);
        if (blocks_recall_image(&flattener->blocks, &images[i])) continue;
        Image *shrunk = &images[i].image;
        TRY(image_create(scene->host.memory, halved(source->width, times), halved(source->height, times),
                         source->channels, source->type, shrunk, flattener->error));
        TRY(blocks_keep_image(&flattener->blocks, &images[i]));
        parallel_for(scene->host.threads, shrunk->height, shrink_row,
                     &(Shrinking){source, shrunk, uses[i] == IMAGE_AS_SRGB});
    }
    return PHOTIC_OK;
}
