/* Putting back what upscaling cannot know. Around each source pixel, each channel of the picture is fitted as a linear
 * function of the albedo's and of the normal (He et al. 2010, "Guided Image Filtering"). With those slopes, a source
 * pixel tells what it would show on a finer pixel's surface. What does not follow the guides stays as it is. */
#pragma once
#include "kernel/data.h"
#include "kernel/image/pixels.h"

/* The planes of IMAGE_FIT_DETAIL and IMAGE_UPSCALE. Guides and slopes are several planes, one after the other. */
enum { DETAIL_GRADED = 1, DETAIL_GUIDES, DETAIL_SLOPES, DETAIL_FINE_GUIDES };

typedef struct Guides {
    vec3 albedo, normal;
} Guides;

KERNEL const Quad *plane_among(const void *planes, int index, uint32_t width, uint32_t height) {
    return (const Quad *)planes + (size_t)index * width * height;
}

KERNEL Guides read_guides(const void *planes, uint32_t width, uint32_t height, vint x, int32_t y) {
    Guides guides = {xyz(read_at(plane_among(planes, PLANE_ALBEDO, width, height), width, height, x, y)),
                     xyz(read_at(plane_among(planes, PLANE_NORMAL, width, height), width, height, x, y))};
    return guides;
}

KERNEL vfloat channel_of(vec3 color, int channel) { return channel == 0 ? color.x : channel == 1 ? color.y : color.z; }

/* Over 3×3 pixels: means, and covariances for each channel or each axis of the normal. */
typedef struct Moments {
    vec3 light, albedo, normal;
    vec3 light_light, albedo_albedo, albedo_light, normal_normal[3], normal_albedo[3], normal_light[3];
    vfloat least_alpha;
} Moments;

KERNEL void add_moments(Moments *sums, vec3 light, Guides guides, vfloat weight) {
    sums->light_light = add_scaled(sums->light_light, mul(light, light), weight);
    sums->albedo_albedo = add_scaled(sums->albedo_albedo, mul(guides.albedo, guides.albedo), weight);
    sums->albedo_light = add_scaled(sums->albedo_light, mul(guides.albedo, light), weight);
    UNROLLED for (int i = 0; i < 3; i++) {
        sums->normal_normal[i] =
            add_scaled(sums->normal_normal[i], guides.normal, weight * channel_of(guides.normal, i));
        sums->normal_albedo[i] =
            add_scaled(sums->normal_albedo[i], guides.normal, weight * channel_of(guides.albedo, i));
        sums->normal_light[i] = add_scaled(sums->normal_light[i], guides.normal, weight * channel_of(light, i));
    }
}

KERNEL Moments measure_moments(const ImageStep *step, Pixels at) {
    vec3 zero = grey(0.0f);
    Moments sums = {
        zero, zero, zero, zero, zero, zero, {zero, zero, zero}, {zero, zero, zero}, {zero, zero, zero}, splat(1.0f)};
    for (int row = -1; row < 2; row++)
        for (int column = -1; column < 2; column++) {
            vfloat weight = splat((row ? 0.25f : 0.5f) * (column ? 0.25f : 0.5f));
            vquad light = read_source(step, DETAIL_GRADED, at.x + column, at.y + row);
            Guides guides =
                read_guides(step->planes[DETAIL_GUIDES], step->width, step->height, at.x + column, at.y + row);
            sums.light = add_scaled(sums.light, xyz(light), weight);
            sums.albedo = add_scaled(sums.albedo, guides.albedo, weight);
            sums.normal = add_scaled(sums.normal, guides.normal, weight);
            sums.least_alpha = vmin(sums.least_alpha, light.w);
            add_moments(&sums, xyz(light), guides, weight);
        }
    Guides means = {sums.albedo, sums.normal};
    add_moments(&sums, sums.light, means, splat(-1.0f));
    return sums;
}

/* For a symmetric matrix. */
KERNEL vec3 solve(const vec3 rows[3], vec3 side) {
    vec3 first = cross(rows[1], rows[2]);
    return scale(make3(dot(first, side), dot(cross(rows[2], rows[0]), side), dot(cross(rows[0], rows[1]), side)),
                 1.0f / dot(rows[0], first));
}

/* Where the albedo is too even to tell, most of the light is taken to follow it, unless that is burnt out or is a
 * backdrop, which has none. Outlines against a transparent backdrop get no slopes, since alpha has none. */
KERNEL void fit_detail(const ImageStep *step, Pixels at) {
    const float usual_share = 0.7f, albedo_doubt = 0.003f, normal_doubt = 0.005f, darkest = 0.02f;
    Moments moments = measure_moments(step, at);
    const vec3 rows[3] = {add(moments.normal_normal[0], make3(normal_doubt, 0.0f, 0.0f)),
                          add(moments.normal_normal[1], make3(0.0f, normal_doubt, 0.0f)),
                          add(moments.normal_normal[2], make3(0.0f, 0.0f, normal_doubt))};
    vfloat share =
        choose(largest(moments.albedo) > 0.0f, usual_share * saturate(4.0f * (1.0f - largest(moments.light))), 0.0f);
    UNROLLED for (int i = 0; i < 3; i++) {
        vfloat level = channel_of(moments.albedo, i) + darkest, whole = channel_of(moments.light, i) / level;
        vfloat doubt = albedo_doubt * square(level);
        vec3 for_albedo = solve(rows, moments.normal_albedo[i]), for_light = solve(rows, moments.normal_light[i]);
        vfloat spread = vmax(channel_of(moments.albedo_albedo, i) - dot(moments.normal_albedo[i], for_albedo), 0.0f);
        vfloat slope =
            (channel_of(moments.albedo_light, i) - dot(moments.normal_albedo[i], for_light) + doubt * share * whole) /
            (spread + doubt);
        slope = vclamp(slope, -2.0f * whole, 2.0f * whole);
        vec3 by_normal = add_scaled(for_light, for_albedo, -slope);
        /* A poor fit, as beside a lamp, would only add the guides' noise. */
        vfloat explained = slope * channel_of(moments.albedo_light, i) + dot(by_normal, moments.normal_light[i]);
        vfloat slight = square(0.05f * channel_of(moments.light, i)) + 1e-12f;
        vfloat trust = square(saturate(1.15f * (explained + slight) / (channel_of(moments.light_light, i) + slight)));
        vquad slopes = with_w(scale(by_normal, trust), slope * trust);
        Pixels in_plane = {at.left, at.y + i * (int32_t)step->height, at.x, at.inside};
        write_pixels(step, in_plane, choose4(moments.least_alpha > 0.999f, slopes, with_w(grey(0.0f), 0.0f)));
    }
}

/* What a finer pixel needs of the fit. */
typedef struct Detail {
    vquad slopes[3]; /* for each channel: by the normal, and in w by the albedo */
    Guides guides;
} Detail;

KERNEL_CALL void read_detail(const ImageStep *step, Pixels at, Detail *detail) {
    uint32_t width = step->source_width, height = step->source_height;
    vfloat x = source_x(step, at);
    float y = source_y(step, at);
    int32_t top = (int32_t)(y + 1) - 1;
    vint left = to_int(vfloor(x));
    UNROLLED for (int i = 0; i < 3; i++) {
        const Quad *plane = plane_among(step->planes[DETAIL_SLOPES], i, width, height);
        vquad rows[2];
        UNROLLED for (int row = 0; row < 2; row++) rows[row] =
            mix4(read_at(plane, width, height, left, top + row), read_at(plane, width, height, left + 1, top + row),
                 x - vfloor(x));
        detail->slopes[i] = mix4(rows[0], rows[1], splat(y - (float)top));
    }
    detail->guides = read_guides(step->planes[DETAIL_FINE_GUIDES], step->width, step->height, at.x, at.y);
}

/* The source pixel (x, y) as it would be with the finer pixel's guides. */
KERNEL vec3 with_detail(const ImageStep *step, const Detail *detail, vint x, int32_t y, vec3 light) {
    Guides coarse = read_guides(step->planes[DETAIL_GUIDES], step->source_width, step->source_height, x, y);
    vec3 albedo = sub(detail->guides.albedo, coarse.albedo), normal = sub(detail->guides.normal, coarse.normal);
    const vquad *slopes = detail->slopes;
    vec3 change = add(mul(make3(slopes[0].w, slopes[1].w, slopes[2].w), albedo),
                      make3(dot(xyz(slopes[0]), normal), dot(xyz(slopes[1]), normal), dot(xyz(slopes[2]), normal)));
    return min3(max3(add(light, change), scale(light, 0.1f)), grey(step->code.headroom));
}
