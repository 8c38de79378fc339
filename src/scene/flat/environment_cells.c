#include "scene/flat/environment_cells.h"

#include "base/parallel.h"

typedef struct Cells {
    const Image *image;
    Vector tint;
    uint32_t side;
    float *columns; /* the image's brightness, `side` wide */
    float *means;   /* side × side */
    float *rows;    /* one row of the image for each worker */
} Cells;

/* The integral of a texel's bilinear weight, up to `x` texels from its centre. */
static double tent_integral(double x) {
    double outside = 0.5 * pow(greater(0, 1 - fabs(x)), 2);
    return x < 0 ? outside : 1 - outside;
}

/* The mean over a cell of what bilinear lookups in a line of values give. */
static float cell_mean(const float *values, size_t stride, int64_t count, bool wraps, uint32_t cell, uint32_t side) {
    double width = (double)count / side, start = cell * width - 0.5, sum = 0;
    for (int64_t i = (int64_t)floor(start); (double)i < start + width + 1; i++) {
        int64_t inside = i < 0 ? (wraps ? count - 1 : 0) : i >= count ? (wraps ? 0 : count - 1) : i;
        sum += values[(size_t)inside * stride] *
               (tent_integral(start + width - (double)i) - tent_integral(start - (double)i));
    }
    return (float)(sum / width);
}

static void average_row(void *context, size_t y, int worker) {
    const Cells *cells = context;
    const Image *image = cells->image;
    float *row = cells->rows + (size_t)worker * image->width;
    for (uint32_t x = 0; x < image->width; x++) {
        float texel[4];
        image_texel(image, x, (uint32_t)y, texel);
        for (int c = 0; c < 3 && image->type != PHOTIC_FLOAT; c++) texel[c] = srgb_decode(texel[c]);
        row[x] = (float)vector_dot(vector_of_floats(texel), cells->tint);
    }
    for (uint32_t x = 0; x < cells->side; x++)
        cells->columns[y * cells->side + x] = cell_mean(row, 1, image->width, true, x, cells->side);
}

static void average_columns(void *context, size_t y, int worker) {
    (void)worker;
    const Cells *cells = context;
    for (uint32_t x = 0; x < cells->side; x++)
        cells->means[y * cells->side + x] =
            cell_mean(cells->columns + x, cells->side, cells->image->height, false, (uint32_t)y, cells->side);
}

static size_t spread_bits(uint32_t x) {
    x = (x | x << 8) & 0x00ff00ffu;
    x = (x | x << 4) & 0x0f0f0f0fu;
    x = (x | x << 2) & 0x33333333u;
    return (x | x << 1) & 0x55555555u;
}

static size_t quads_above(uint32_t level) { return (((size_t)1 << 2 * level) - 1) / 3; }

/* The share of the sphere in a cell of this row. */
static double cell_share(uint32_t y, uint32_t side) {
    return (cos(M_PI * y / side) - cos(M_PI * (y + 1) / side)) / (2.0 * side);
}

/* The mean of how far the cells exceed a level. With `leaves`, also each cell's part of it, times `scale`. */
static double sum_excess(const Cells *cells, double level, float *leaves, double scale) {
    double total = 0;
    for (uint32_t y = 0; y < cells->side; y++) {
        double share = cell_share(y, cells->side);
        for (uint32_t x = 0; x < cells->side; x++) {
            double excess = share * greater(0, cells->means[(size_t)y * cells->side + x] - level);
            if (leaves) leaves[spread_bits(x) | spread_bits(y) << 1] = (float)(excess * scale);
            total += excess;
        }
    }
    return total;
}

/* Scattered rays find the even part of a sky well enough, so only what exceeds the mean is sampled (Karlík et al.
 * 2019, "MIS Compensation"). */
static photic_status build_tree(Flattener *flattener, Key key, const Cells *cells) {
    KernelEnvironment *environment = &flattener->flat->kernel.environment;
    double mean = sum_excess(cells, 0, NULL, 0), excess = sum_excess(cells, mean, NULL, 0);
    if (!(excess > 0.01 * mean)) return PHOTIC_OK;
    Quad *tree = flat_kept_array(flattener, key, environment->cells, quads_above(environment->levels));
    if (!tree) return PHOTIC_OUT_OF_MEMORY;
    sum_excess(cells, mean, &tree[quads_above(environment->levels - 1)].x, 1 / excess);
    /* As in a heap, float i + 1 sums the quad after quad i. */
    float *sums = &tree->x;
    for (size_t i = quads_above(environment->levels) - 1; i > 0; i--)
        sums[i - 1] = tree[i].x + tree[i].y + tree[i].z + tree[i].w;
    environment->irradiance = (float)(M_PI * excess);
    return PHOTIC_OK;
}

photic_status flatten_environment_cells(Flattener *flattener, const KeyedImage *panorama, Vector tint) {
    const Image *image = &panorama->image;
    const Host *host = &flattener->flat->host;
    KernelEnvironment *environment = &flattener->flat->kernel.environment;
    environment->levels = 5;
    while (environment->levels < 11 && 1u << environment->levels < image->width) environment->levels++;
    Key key = key_with_value(key_with(KEY_OF_CELLS, panorama->key), tint);
    if (flat_recall(flattener, key, environment->irradiance) &&
        (environment->irradiance == 0 || flat_recall_array(flattener, key, environment->cells)))
        return PHOTIC_OK;
    uint32_t side = 1u << environment->levels;
    Cells cells = {image,
                   vector_scale(tint, 1.0 / 3),
                   side,
                   allocate(host->memory, float, (size_t)side * image->height),
                   allocate(host->memory, float, (size_t)side *side),
                   allocate(host->memory, float, (size_t)host->threads * image->width)};
    photic_status status = PHOTIC_OUT_OF_MEMORY;
    if (cells.columns && cells.means && cells.rows) {
        parallel_for(host->threads, image->height, average_row, &cells);
        parallel_for(host->threads, side, average_columns, &cells);
        status = build_tree(flattener, key, &cells);
    }
    memory_free(cells.columns);
    memory_free(cells.means);
    memory_free(cells.rows);
    return status == PHOTIC_OK ? flat_keep(flattener, key, environment->irradiance) : status;
}
