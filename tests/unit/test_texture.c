/* Texture lookups against a plain reference, and the texture budget. */
#define LANES 1
#include "flat_scenery.h"

static uint32_t wrapped(int64_t i, int64_t size, photic_wrap wrap) {
    if (wrap == PHOTIC_WRAP_CLAMP) return (uint32_t)(i < 0 ? 0 : i < size ? i : size - 1);
    int64_t period = wrap == PHOTIC_WRAP_MIRROR ? 2 * size : size, place = (i % period + period) % period;
    return (uint32_t)(place < size ? place : period - 1 - place);
}

static double plain_lookup(const photic_texture_options *options, double u, double v, int channel) {
    const Image *image = scene_image(&scene, options->image);
    double c = cos(radians(options->rotation)), s = sin(radians(options->rotation)), sum = 0;
    u *= options->scale[0], v *= options->scale[1];
    double x = (u * c + v * s + options->offset[0]) * image->width,
           y = (v * c - u * s + options->offset[1]) * image->height;
    x = options->nearest ? floor(x) : x - 0.5;
    y = options->nearest ? floor(y) : y - 0.5;
    for (int64_t row = (int64_t)floor(y); row < y + 1; row++)
        for (int64_t column = (int64_t)floor(x); column < x + 1; column++) {
            float texel[4];
            image_texel(image, wrapped(column, image->width, options->wrap_u),
                        wrapped(row, image->height, options->wrap_v), texel);
            bool is_srgb = channel < 3 && options->encoding == PHOTIC_ENCODING_SRGB;
            sum +=
                (1 - fabs(x - column)) * (1 - fabs(y - row)) * (is_srgb ? srgb_decode(texel[channel]) : texel[channel]);
        }
    return options->range[0] + sum * (options->range[1] - options->range[0]);
}

static void add_painted_material(const photic_texture_options *texture) {
    photic_material_options material = default_material();
    assert_ok(scene_add_texture(&scene, texture, &material.base_color_map, &error));
    assert_ok(scene_add_material(&scene, &material, NULL, &error));
}

static vquad base_color_texel(size_t material, vquad uvs) {
    return texture_lookup(flat.kernel.textures, true, flat.kernel.materials[material].maps[MAP_base_color], uvs);
}

static void lookups_match_the_reference(void **state) {
    (void)state;
    enum { TEXTURES = 300 };
    uint32_t seed = 1;
    for (uint32_t i = 0; i < TEXTURES; i++) {
        photic_texture_options texture = default_texture();
        texture.image = add_random_image(1 + i % 7, 1 + i % 5, i % 2 ? 4 : 1, (photic_pixel_type)(i % 3), i);
        texture.wrap_u = (photic_wrap)(3 * next_random(&seed));
        texture.wrap_v = (photic_wrap)(3 * next_random(&seed));
        texture.channel = (photic_channel)(4 * next_random(&seed));
        texture.encoding = next_random(&seed) < 0.5f ? PHOTIC_ENCODING_SRGB : PHOTIC_ENCODING_LINEAR;
        texture.nearest = next_random(&seed) < 0.3f;
        texture.uv_set = next_random(&seed) < 0.5f;
        if (next_random(&seed) < 0.5f)
            set_options(PHOTIC_GROUP_TEXTURE, &texture, "rotation=%u scale=1.5,-0.7 offset=0.2,0.6 range=0.5,-1", i);
        add_painted_material(&texture);
    }
    flatten(0);
    for (size_t trial = 0; trial < 20 * TEXTURES; trial++) {
        const photic_texture_options *texture = &scene.textures.items[trial % TEXTURES].options;
        float u = 6 * next_random(&seed) - 3, v = 6 * next_random(&seed) - 3;
        vquad found = base_color_texel(trial % TEXTURES, texture->uv_set ? make4(0, 0, u, v) : make4(u, v, 0, 0));
        assert_within(found.x, plain_lookup(texture, u, v, 0), 1e-4);
        assert_within(found.y, plain_lookup(texture, u, v, 1), 1e-4);
        assert_within(found.z, plain_lookup(texture, u, v, 2), 1e-4);
        assert_within(found.w, plain_lookup(texture, u, v, (int)texture->channel), 1e-4);
    }
    static const float WILD[] = {NAN, INFINITY, -INFINITY, 3e38f, -1e-30f};
    for (size_t trial = 0; trial < COUNT(WILD) * TEXTURES; trial++) {
        float u = WILD[trial / TEXTURES];
        assert_within(base_color_texel(trial % TEXTURES, make4(u, u, u, u)).w, 0, 1.001);
    }
}

static double mean_red(size_t material) {
    const KernelTexture *texture = &flat.kernel.textures[flat.kernel.materials[material].maps[MAP_base_color]];
    double sum = 0;
    for (uint32_t y = 0; y < texture->height; y++)
        for (uint32_t x = 0; x < texture->width; x++)
            sum += base_color_texel(material, make4((x + 0.5f) / texture->width, (y + 0.5f) / texture->height, 0, 0)).x;
    return sum / (texture->width * texture->height);
}

static void the_budget_halves_the_largest_and_keeps_their_light(void **state) {
    (void)state;
    enum { LARGE = 128 * 64 * 4, SMALL = 16 * 16 * 4 };
    photic_texture_options texture = default_texture();
    texture.image = add_random_image(128, 64, 4, PHOTIC_UINT8, 1);
    add_painted_material(&texture);
    add_painted_material(&texture);
    texture.image = add_random_image(16, 16, 1, PHOTIC_FLOAT, 2);
    add_painted_material(&texture);
    add_random_image(512, 512, 4, PHOTIC_UINT8, 3); /* which no material uses */
    flatten(0);
    const double means[] = {mean_red(0), mean_red(2)};
    const size_t cases[][3] = {{LARGE + SMALL, LARGE + SMALL, 0},
                               {LARGE + SMALL - 1, LARGE / 4 + SMALL, 1},
                               {SMALL, LARGE / 64 + SMALL / 4, 2},
                               {1, 4 + 4, 2}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        flatten(cases[i][0]);
        assert_int_equal(flat.stats.texture_bytes, cases[i][1]);
        assert_int_equal(flat.stats.textures_scaled_down, cases[i][2]);
        assert_within(mean_red(0), means[0], 0.003);
        assert_within(mean_red(2), means[1], 1e-5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {kernel_test(lookups_match_the_reference),
                                       kernel_test(the_budget_halves_the_largest_and_keeps_their_light)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
