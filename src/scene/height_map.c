#include "scene/height_map.h"

HeightMap height_map_make(const Image *image, const photic_texture_options *texture, double height) {
    double c = cos(radians(texture->rotation)), s = sin(radians(texture->rotation));
    const double *scale = texture->scale, *offset = texture->offset;
    return (HeightMap){
        image, texture, {{c * scale[0], s * scale[1], offset[0]}, {-s * scale[0], c * scale[1], offset[1]}}, height};
}

static double image_coordinate(const HeightMap *map, const Mesh *mesh, size_t vertex, int axis) {
    const float *uvs = mesh->uvs[map->texture->uv_set];
    const double *row = map->to_image[axis];
    return uvs ? row[0] * uvs[2 * vertex] + row[1] * uvs[2 * vertex + 1] + row[2] : row[2];
}

/* The two texels that a coordinate lies between. */
typedef struct Span {
    uint32_t texels[2];
    double blend;
} Span;

static Span span_of(double u, uint32_t size, photic_wrap wrap, bool nearest) {
    double inside = wrap == PHOTIC_WRAP_CLAMP    ? lesser(greater(u, 0), 1)
                    : wrap == PHOTIC_WRAP_MIRROR ? 1 - fabs(1 - (u - 2 * floor(u / 2)))
                                                 : u - floor(u);
    double place = inside * size - (nearest ? 0 : 0.5), first = floor(place), last = size - 1;
    bool repeats = wrap == PHOTIC_WRAP_REPEAT;
    return (Span){{(uint32_t)(first < 0 ? (repeats ? last : 0) : lesser(first, last)),
                   (uint32_t)(first >= last ? (repeats ? 0 : last) : first + 1)},
                  nearest ? 0 : place - first};
}

double height_map_at(const HeightMap *map, const Mesh *mesh, uint32_t vertex) {
    const photic_texture_options *texture = map->texture;
    Span column = span_of(image_coordinate(map, mesh, vertex, 0), map->image->width, texture->wrap_u, texture->nearest);
    Span row = span_of(image_coordinate(map, mesh, vertex, 1), map->image->height, texture->wrap_v, texture->nearest);
    bool is_srgb = texture->encoding == PHOTIC_ENCODING_SRGB && texture->channel != PHOTIC_CHANNEL_A;
    double value = 0;
    for (int corner = 0; corner < 4; corner++) {
        float rgba[4];
        image_texel(map->image, column.texels[corner & 1], row.texels[corner >> 1], rgba);
        value += (is_srgb ? srgb_decode(rgba[texture->channel]) : rgba[texture->channel]) *
                 (corner & 1 ? column.blend : 1 - column.blend) * (corner >> 1 ? row.blend : 1 - row.blend);
    }
    return map->height * (texture->range[0] + value * (texture->range[1] - texture->range[0]));
}

double height_map_texels(const HeightMap *map, const Mesh *mesh, uint32_t from, uint32_t to) {
    double across = image_coordinate(map, mesh, to, 0) - image_coordinate(map, mesh, from, 0);
    double down = image_coordinate(map, mesh, to, 1) - image_coordinate(map, mesh, from, 1);
    return greater(fabs(across) * map->image->width, fabs(down) * map->image->height);
}
