/* The source is first gathered into cells of about equal size, a few to the bell's radius. So a texel of the result
 * costs the same few dozen taps at any angle, and at the poles too. */
#include "scene/blur.h"

#include "base/parallel.h"
#include "scene/equirectangular.h"

static const double CELLS_PER_RADIUS = 6, TEXELS_PER_RADIUS = 12;
enum { LEAST_ROWS = 128, LEAST_FINEST_ROWS = 512, LEAST_RING = 4 };

typedef float Light __attribute__((vector_size(16))); /* RGB × solid angle, and the solid angle */

typedef struct Cell {
    Light light;
    float x, z;
} Cell;

typedef struct Ring {
    Cell *cells;
    uint32_t count;
    double level, y; /* sine and cosine of its polar angle */
} Ring;

typedef struct Blur {
    const Image *source;
    Image *result;
    double radius; /* as an angle */
    uint32_t ring_count;
    Ring *rings;
    Cell *cells;
    float *decoded; /* for an integer source, the linear value of each 16-bit code */
} Blur;

static Light source_texel(const Blur *blur, uint32_t x, uint32_t y) {
    float rgba[4];
    image_texel(blur->source, x, y, rgba);
    for (int i = 0; blur->decoded && i < 3; i++) rgba[i] = blur->decoded[(int)(rgba[i] * UINT16_MAX + 0.5f)];
    return (Light){rgba[0], rgba[1], rgba[2], 1};
}

/* Each texel is shared between the two nearest cells, which keeps its centre in place. */
static void splat_row(const Blur *blur, uint32_t row, uint32_t splits, float weight, Ring *ring) {
    double step = (double)ring->count / ((double)blur->source->width * splits);
    for (uint32_t x = 0; x < blur->source->width; x++) {
        Light light = source_texel(blur, x, row) * weight;
        for (uint32_t i = 0; i < splits; i++) {
            double at = (x * splits + i + 0.5) * step + 0.5;
            uint32_t next = (uint32_t)at;
            float share = (float)(at - next);
            ring->cells[next ? next - 1 : ring->count - 1].light += light * (1 - share);
            ring->cells[next < ring->count ? next : 0].light += light * share;
        }
    }
}

static void fill_ring(void *context, size_t index, int worker) {
    (void)worker;
    const Blur *blur = context;
    Ring *ring = &blur->rings[index];
    for (uint32_t i = 0; i < ring->count; i++) {
        ring->cells[i].x = (float)(ring->level * cos(column_longitude(i, ring->count)));
        ring->cells[i].z = (float)(ring->level * sin(column_longitude(i, ring->count)));
    }
    /* Texels that are larger than cells are split. */
    uint32_t row_splits = (blur->ring_count - 1) / blur->source->height + 1, rows = blur->source->height * row_splits;
    uint32_t splits = (ring->count - 1) / blur->source->width + 1;
    double rows_per_ring = (double)rows / blur->ring_count, here = (double)index;
    uint32_t end = (uint32_t)lesser(rows, ceil((here + 1.5) * rows_per_ring));
    for (uint32_t row = (uint32_t)greater(0, (here - 0.5) * rows_per_ring); row < end; row++) {
        double at = lesser(greater((row + 0.5) / rows_per_ring - 0.5, 0), blur->ring_count - 1);
        double share = 1 - fabs(at - here);
        if (share > 0)
            splat_row(blur, row / row_splits, splits, (float)(share * sin(row_polar_angle(row, rows)) / splits), ring);
    }
}

/* The bell is (1 - d²/r²)³ of the chord d. It ends smoothly, so even a sun leaves no rim. */
static void add_ring(const Blur *blur, const Ring *ring, double polar_angle, const Cell *points, Light *sums) {
    uint32_t width = blur->result->width;
    double level = sin(polar_angle), y = cos(polar_angle), chord = 2 * sin(blur->radius / 2);
    double least_cosine = (cos(blur->radius) - y * ring->y) / (level * ring->level);
    if (least_cosine >= 1) return;
    double half_span = acos(greater(-1, least_cosine)) / (2 * M_PI) * ring->count;
    uint32_t taps = (uint32_t)lesser(ring->count, 2 * half_span + 1);
    float falloff = (float)(1 / (chord * chord)), peak = (float)(1 - pow((y - ring->y) / chord, 2));
    for (uint32_t x = 0; x < width; x++) {
        uint32_t at = (uint32_t)((x + 0.5) / width * ring->count + 0.5 - half_span + ring->count) % ring->count;
        float here_x = (float)level * points[x].x, here_z = (float)level * points[x].z;
        Light sum = sums[x];
        for (uint32_t tap = 0; tap < taps; tap++, at = at + 1 < ring->count ? at + 1 : 0) {
            const Cell *cell = &ring->cells[at];
            float dx = cell->x - here_x, dz = cell->z - here_z, bell = peak - falloff * (dx * dx + dz * dz);
            bell = (bell + fabsf(bell)) / 2;
            sum += cell->light * (bell * bell * bell);
        }
        sums[x] = sum;
    }
}

static void fill_row(void *context, size_t row, int worker) {
    (void)worker;
    const Blur *blur = context;
    Light *sums = (Light *)blur->result->pixels + row * blur->result->width;
    double polar_angle = row_polar_angle((uint32_t)row, blur->result->height), per_radian = blur->ring_count / M_PI;
    uint32_t end = (uint32_t)lesser(blur->ring_count, (polar_angle + blur->radius) * per_radian + 1);
    for (uint32_t i = (uint32_t)greater(0, (polar_angle - blur->radius) * per_radian); i < end; i++)
        add_ring(blur, &blur->rings[i], polar_angle, blur->cells, sums);
    for (uint32_t x = 0; x < blur->result->width; x++) sums[x] /= sums[x][3];
}

/* The first cells are no ring's: they hold the heading of each column of the result. */
static bool lay_out_rings(Memory *memory, Blur *blur) {
    blur->rings = allocate(memory, Ring, blur->ring_count);
    if (!blur->rings) return false;
    size_t total = blur->result->width;
    for (uint32_t i = 0; i < blur->ring_count; i++) {
        double angle = row_polar_angle(i, blur->ring_count);
        uint32_t count = (uint32_t)greater(LEAST_RING, ceil(2 * blur->ring_count * sin(angle)));
        /* A ring gathers more on the side of the equator. Moving it that way keeps the poles from gaining weight. */
        angle += pow(M_PI / blur->ring_count, 2) / 12 / tan(angle);
        blur->rings[i] = (Ring){NULL, count, sin(angle), cos(angle)};
        total += count;
    }
    Cell *cell = blur->cells = allocate(memory, Cell, total);
    if (!cell) return false;
    for (uint32_t x = 0; x < blur->result->width; x++, cell++) {
        cell->x = (float)cos(column_longitude(x, blur->result->width));
        cell->z = (float)sin(column_longitude(x, blur->result->width));
    }
    for (Ring *ring = blur->rings; ring < blur->rings + blur->ring_count; cell += ring++->count) ring->cells = cell;
    return true;
}

static bool prepare_decoding(Memory *memory, Blur *blur) {
    if (blur->source->type == PHOTIC_FLOAT) return true;
    blur->decoded = allocate(memory, float, UINT16_MAX + 1);
    for (int i = 0; blur->decoded && i <= UINT16_MAX; i++) blur->decoded[i] = srgb_decode((float)i / UINT16_MAX);
    return blur->decoded;
}

photic_status environment_blur(const Host *host, const Image *source, double angle, Image *blurred,
                               photic_error *error) {
    /* Nothing needs to be finer than the source. The bell's variance is a tenth of its squared radius. */
    double finest_rows = greater(LEAST_FINEST_ROWS, sqrt((double)source->width * source->height / 2));
    double radius = greater(sqrt(10) * radians(angle) / 2, 1.5 * M_PI / finest_rows);
    uint32_t rows = (uint32_t)lesser(finest_rows, greater(LEAST_ROWS, TEXELS_PER_RADIUS * M_PI / radius));
    uint32_t ring_count = (uint32_t)lesser(finest_rows, greater(16, CELLS_PER_RADIUS * M_PI / radius));
    TRY(image_create(host->memory, 2 * rows, rows, 4, PHOTIC_FLOAT, blurred, error));

    Blur blur = {.source = source, .result = blurred, .radius = radius, .ring_count = ring_count};
    bool ready = lay_out_rings(host->memory, &blur) && prepare_decoding(host->memory, &blur);
    if (ready) {
        parallel_for(host->threads, ring_count, fill_ring, &blur);
        parallel_for(host->threads, rows, fill_row, &blur);
    } else {
        memory_free(blurred->pixels);
        *blurred = (Image){0};
    }
    memory_free(blur.rings);
    memory_free(blur.cells);
    memory_free(blur.decoded);
    return ready ? PHOTIC_OK : out_of_memory(error);
}
