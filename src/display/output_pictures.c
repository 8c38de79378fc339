#include "display/output_pictures.h"

#include "base/transform.h"

#define LANES 1
#include "kernel/lanes/vec3.h"

/* Of the values on surfaces. */
static Box range_of(const Quad *pixels, size_t count) {
    Box range = box_empty();
    for (size_t i = 0; i < count; i++)
        if (pixels[i].w > 0) range = box_with(range, (Vector){pixels[i].x, pixels[i].y, pixels[i].z});
    return range;
}

static float within(float value, double least, double most) {
    return most > least ? (float)((value - least) / (most - least)) : 0.5f;
}

static vec3 pure_hue(float turns) {
    float sixths = 6 * (turns - floorf(turns));
    return saturate3(make3(fabsf(sixths - 3) - 1, 2 - fabsf(sixths - 2), 2 - fabsf(sixths - 4)));
}

/* Near numbers get far hues. */
static vec3 color_of_number(uint32_t number) {
    float hue = (float)(number * 0x9e3779b9u) * 0x1p-32f, shade = (float)(number * 0xc13fa9a9u) * 0x1p-32f;
    return scale(mix3(pure_hue(hue), grey(1), 0.25f), 1 - 0.45f * shade);
}

static vec3 color_of_ranks(const Quad *pixel, size_t layer_size) {
    vec3 color = grey(0);
    for (size_t layer = 0; layer < 3; layer++) {
        Quad ranks = pixel[layer * layer_size];
        color = add_scaled(add_scaled(color, color_of_number(bits_of(ranks.x)), ranks.y),
                           color_of_number(bits_of(ranks.z)), ranks.w);
    }
    return color;
}

static vec3 encoded(vec3 linear) {
    linear = saturate3(linear);
    return make3(srgb_encode(linear.x), srgb_encode(linear.y), srgb_encode(linear.z));
}

static vec3 color_of(photic_output kind, const Quad *pixel, size_t layer_size, Box range, float gain) {
    Quad value = *pixel;
    switch (kind) {
    case PHOTIC_OUTPUT_DEPTH:
    case PHOTIC_OUTPUT_RAW_DEPTH: /* by ratios, so that a far horizon leaves room for what is near */
        range.min.x = greater(range.min.x, 1e-4 * range.max.x);
        return grey(value.w > 0 ? mix(1, within(logf(vmax(value.x, TINY)), log(range.min.x), log(range.max.x)), value.w)
                                : 1);
    case PHOTIC_OUTPUT_POSITION:
        return scale(make3(within(value.x, range.min.x, range.max.x), within(value.y, range.min.y, range.max.y),
                           within(value.z, range.min.z, range.max.z)),
                     value.w);
    case PHOTIC_OUTPUT_NORMAL:
    case PHOTIC_OUTPUT_RAW_NORMAL:
    case PHOTIC_OUTPUT_RAW_CAMERA_NORMAL: return scale(add_scaled(grey(0.5f), xyz(value), 0.5f), value.w);
    case PHOTIC_OUTPUT_COVERAGE: return xyz(value);
    case PHOTIC_OUTPUT_ROUGHNESS: return scale(xyz(value), value.w);
    case PHOTIC_OUTPUT_SHADOW: return grey(1 - value.x * value.w);
    case PHOTIC_OUTPUT_ID:
        return only_where(bits_of(value.x) != NONE, color_of_number(bits_of(value.x) + 1021 * bits_of(value.y)));
    case PHOTIC_OUTPUT_MASK: return only_where(bits_of(value.x) != 0, color_of_number(bits_of(value.x)));
    case PHOTIC_OUTPUT_MOTION:
        return scale(pure_hue(atan2f(value.y, value.x) / (2 * PI)),
                     saturate(safe_ratio(hypotf(value.x, value.y), (float)box_reach(range))));
    case PHOTIC_OUTPUT_LIGHT_GROUPS: return encoded(scale(xyz(value), gain));
    case PHOTIC_OUTPUT_CRYPTOMATTE: return color_of_ranks(pixel, layer_size);
    default: return encoded(scale(xyz(value), value.w));
    }
}

void draw_output(photic_output kind, const photic_output_image *image, uint32_t layer, double exposure, uint8_t *rgba) {
    size_t count = (size_t)image->width * image->height;
    if (kind == PHOTIC_OUTPUT_CRYPTOMATTE) layer -= layer % 3;
    const Quad *pixels = (const Quad *)image->pixels + layer * count;
    Box range = range_of(pixels, count);
    float gain = (float)exp2(exposure);
    for (size_t i = 0; i < count; i++, rgba += 4) {
        vec3 color = add_scaled(grey(0.5f), saturate3(color_of(kind, pixels + i, count, range, gain)), 255);
        rgba[0] = (uint8_t)color.x;
        rgba[1] = (uint8_t)color.y;
        rgba[2] = (uint8_t)color.z;
        rgba[3] = 255;
    }
}
