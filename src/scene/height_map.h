/* A material's displacement, read on the host as the kernels would read its texture. */
#pragma once
#include "base/image.h"
#include "scene/mesh.h"

/* Zeros are none. */
typedef struct HeightMap {
    const Image *image;
    const photic_texture_options *texture;
    double to_image[2][3]; /* from a mesh's coordinates to the image's, which run from 0 to 1 */
    double height;
} HeightMap;

HeightMap height_map_make(const Image *image, const photic_texture_options *texture, double height);

double height_map_at(const HeightMap *map, const Mesh *mesh, uint32_t vertex);

/* How many columns or rows of texels, whichever is more, lie between two vertices. */
double height_map_texels(const HeightMap *map, const Mesh *mesh, uint32_t from, uint32_t to);
