#include "display/backdrop.h"

#include "base/parallel.h"

typedef struct Fit {
    const Image *image;
    uint32_t width, height;
    double texels_per_pixel;
    float *linear_of_code; /* NULL for floats */
    Quad *pixels;
} Fit;

/* The texels under a tent that is as wide as two pixels or two texels, whichever is more. */
typedef struct Tent {
    double middle, radius;
    uint32_t first, end;
} Tent;

static Tent tent_of(const Fit *fit, size_t pixel, uint32_t pixel_count, uint32_t texel_count) {
    double middle = ((double)pixel + 0.5 - 0.5 * pixel_count) * fit->texels_per_pixel + 0.5 * texel_count - 0.5;
    double radius = fmax(fit->texels_per_pixel, 1);
    return (Tent){middle, radius, (uint32_t)fmax(floor(middle - radius) + 1, 0),
                  (uint32_t)fmin(ceil(middle + radius), texel_count)};
}

static float tent_weight(const Tent *tent, uint32_t texel) {
    return (float)(tent->radius - fabs(texel - tent->middle));
}

static float largest_code(const Image *image) { return image->type == PHOTIC_UINT8 ? UINT8_MAX : UINT16_MAX; }

static void add_texel(const Fit *fit, uint32_t x, uint32_t y, float weight, float sums[4]) {
    float rgba[4];
    image_texel(fit->image, x, y, rgba);
    for (int i = 0; i < 3; i++) {
        float linear = fit->linear_of_code ? fit->linear_of_code[lrintf(rgba[i] * largest_code(fit->image))] : rgba[i];
        sums[i] += weight * (linear * rgba[3] + (1 - rgba[3]));
    }
    sums[3] += weight;
}

static void fit_row(void *context, size_t y, int worker) {
    (void)worker;
    const Fit *fit = context;
    Tent rows = tent_of(fit, y, fit->height, fit->image->height);
    for (size_t x = 0; x < fit->width; x++) {
        Tent columns = tent_of(fit, x, fit->width, fit->image->width);
        float sums[4] = {0};
        for (uint32_t row = rows.first; row < rows.end; row++)
            for (uint32_t column = columns.first; column < columns.end; column++)
                add_texel(fit, column, row, tent_weight(&rows, row) * tent_weight(&columns, column), sums);
        fit->pixels[y * fit->width + x] = (Quad){sums[0] / sums[3], sums[1] / sums[3], sums[2] / sums[3], 0};
    }
}

photic_status backdrop_fit(const Host *host, const Picture *picture, Quad **pixels, photic_error *error) {
    const Image *image = picture->backdrop.image;
    *pixels = NULL;
    if (!image || !picture->transparency || picture->backdrop.is_transparent) return PHOTIC_OK;
    Fit fit = {.image = image, .width = picture->width, .height = picture->height};
    fit.texels_per_pixel = fmin((double)image->width / fit.width, (double)image->height / fit.height);
    if (image->type != PHOTIC_FLOAT) {
        size_t count = (size_t)largest_code(image) + 1;
        fit.linear_of_code = allocate(host->memory, float, count);
        if (!fit.linear_of_code) return out_of_memory(error);
        for (size_t code = 0; code < count; code++) fit.linear_of_code[code] = srgb_decode(code / largest_code(image));
    }
    *pixels = fit.pixels = allocate_plane(host->memory, Quad, (size_t)fit.width * fit.height);
    if (fit.pixels) parallel_for(host->threads, fit.height, fit_row, &fit);
    memory_free(fit.linear_of_code);
    return fit.pixels ? PHOTIC_OK : out_of_memory(error);
}
