#include "display/light_groups.h"

#include <string.h>

static photic_status denoise_layer(Display *display, Denoiser denoiser, Picture picture, const Quad *noisy, Quad *layer,
                                   photic_error *error) {
    picture.radiance = noisy;
    picture.has_variance = picture.is_transparency_noisy = false;
    CleanPicture clean;
    photic_status status = denoise(display, denoiser, &picture, &clean, error);
    if (status == PHOTIC_OK) memcpy(layer, clean.radiance, memory_size(clean.radiance));
    clean_picture_release(&clean);
    return status;
}

/* Each layer keeps its share of each channel. Light that none has goes to the last. */
static void share_out(const Quad *whole, size_t count, uint32_t layer_count, Quad *layers) {
    for (size_t i = 0; i < 4 * count; i++) {
        float *values = (float *)layers + i, total = ((const float *)whole)[i], sum = 0;
        for (size_t layer = 0; layer < layer_count; layer++) sum += values[4 * count * layer];
        for (size_t layer = 0; layer < layer_count; layer++) {
            float *value = &values[4 * count * layer];
            *value = i % 4 == 3 ? 1 : total * (sum > 0 ? *value / sum : (float)(layer + 1 == layer_count));
        }
    }
}

photic_status denoise_light_groups(Display *display, Denoiser denoiser, const Picture *noisy, const Picture *clean,
                                   const photic_output_image *groups, Quad **layers, photic_error *error) {
    size_t count = (size_t)groups->width * groups->height;
    *layers = allocate_plane(display->host->memory, Quad, count * groups->layer_count);
    if (!*layers) return out_of_memory(error);
    for (size_t first = 0; first < count * groups->layer_count; first += count)
        TRY(denoise_layer(display, denoiser, *noisy, (const Quad *)groups->pixels + first, *layers + first, error));
    Quad *whole = allocate_plane(display->host->memory, Quad, count);
    photic_status status =
        whole ? picture_compose(display->host, display->devices, clean, whole, error) : out_of_memory(error);
    if (status == PHOTIC_OK) share_out(whole, count, groups->layer_count, *layers);
    memory_free(whole);
    return status;
}
