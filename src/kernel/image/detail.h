/* Putting back the texture that upscaling cannot know. Around each source pixel the picture is fitted as a linear
 * function of the surfaces' colour (He et al. 2010, "Guided Image Filtering"), and the colour's missing detail is added
 * at that slope. A highlight or a reflection does not follow the colour, and so stays as it is. */
#pragma once
#include "kernel/image/encode.h"

/* Where the colour is too even to tell, most of the light is taken to follow it, unless it is burnt out. */
KERNEL void fit_detail(const ImageStep *step, Pixels at) {
    const float usual_share = 0.8f, doubt = 0.003f, darkest = 0.02f;
    vec3 light = grey(0.0f), color = light, squares = light, products = light;
    vfloat coverage = splat(1.0f);
    for (int row = -1; row < 2; row++)
        for (int column = -1; column < 2; column++) {
            float weight = (row ? 0.25f : 0.5f) * (column ? 0.25f : 0.5f);
            vec3 seen = xyz(read_source(step, 1, at.x + column, at.y + row));
            vquad surface = read_source(step, 2, at.x + column, at.y + row);
            light = add_scaled(light, seen, splat(weight));
            color = add_scaled(color, xyz(surface), splat(weight));
            squares = add_scaled(squares, mul(xyz(surface), xyz(surface)), splat(weight));
            products = add_scaled(products, mul(xyz(surface), seen), splat(weight));
            coverage = vmin(coverage, surface.w);
        }
    vec3 level = add(color, grey(darkest)), whole = divide(light, level),
         prior = scale(mul(level, level), splat(doubt));
    vec3 slope = divide(add_scaled(sub(products, mul(color, light)), mul(prior, whole),
                                   usual_share * saturate(4.0f * (1.0f - largest(light)))),
                        add(positive3(sub(squares, mul(color, color))), prior));
    slope = min3(positive3(slope), scale(whole, splat(1.25f)));
    write_pixels(step, at, with_w(only_where(coverage > 0.999f, slope), 0.0f));
}

KERNEL vec3 read_between(const ImageStep *step, int plane, Pixels at) {
    vfloat x = source_x(step, at);
    float y = source_y(step, at);
    int32_t top = (int32_t)(y + 1) - 1;
    vint left = to_int(vfloor(x));
    vec3 rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] = mix3(xyz(read_source(step, plane, left, top + i)), xyz(read_source(step, plane, left + 1, top + i)),
                       x - vfloor(x));
    return mix3(rows[0], rows[1], splat(y - (float)top));
}

/* No pixel changes by more than its colour does, which keeps dark rims from lamps and reflections. */
KERNEL void add_detail(const ImageStep *step, Pixels at) {
    vquad plain = read_pixels(step, 1, at);
    vec3 fine = xyz(read_pixels(step, 3, at)), blurred = xyz(read_pixels(step, 4, at));
    vec3 slope = min3(read_between(step, 2, at), divide(xyz(plain), add(blurred, grey(0.01f))));
    write_encoded(step, at, with_w(positive3(add(xyz(plain), mul(slope, sub(fine, blurred)))), plain.w));
}
