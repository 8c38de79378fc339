#include "io/image/png_stripes.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/parallel.h"

enum { STRIPE_BYTES = 96 << 10, MOST_STRIPES = 32, PAETH = 4, BLOCK = 16 };

typedef struct Stripe {
    uint8_t *bytes; /* NULL if memory ran out */
    size_t size, plain_size;
    uLong checksum;
} Stripe;

typedef struct Wave {
    Memory *memory;
    const Image *image;
    size_t pixel_size, row_size, stripe_rows, first_row;
    Stripe stripes[MOST_STRIPES];
} Wave;

/* As the file holds it: big-endian, and without an alpha that is not needed. */
static void pack_row(const Wave *wave, size_t y, uint8_t *out) {
    const uint8_t *in = image_row(wave->image, y);
    size_t width = wave->image->width, pixel_size = wave->pixel_size;
    if (wave->image->type == PHOTIC_UINT8) {
        for (size_t x = 0; x < width; x++) memcpy(out + x * pixel_size, in + 4 * x, 4);
        return;
    }
    for (size_t x = 0; x < width; x++)
        for (size_t i = 0; i < pixel_size; i++) out[x * pixel_size + i] = in[8 * x + (i ^ 1)];
}

/* In whole blocks, which the compiler turns into vectors; the rows have room for that. */
static void filter_row(const Wave *wave, const uint8_t *restrict row, const uint8_t *restrict above,
                       uint8_t *restrict out) {
    const uint8_t *left = row - wave->pixel_size, *corner = above - wave->pixel_size;
    size_t size = (wave->row_size + BLOCK - 1) / BLOCK * BLOCK;
    for (size_t i = 0; i < size; i++) {
        int16_t a = left[i], b = above[i], c = corner[i];
        int16_t to_a = (int16_t)abs(b - c), to_b = (int16_t)abs(a - c), to_c = (int16_t)abs(a + b - 2 * c);
        int16_t other = to_b <= to_c ? b : c;
        out[i] = (uint8_t)(row[i] - (((to_a <= to_b) & (to_a <= to_c)) ? a : other));
    }
}

/* `rows` is zeroed room for two, each after a block. */
static void filter_stripe(const Wave *wave, size_t first, size_t end, uint8_t *rows, size_t stride, uint8_t *out) {
    for (size_t y = first ? first - 1 : 0; y < end; y++) {
        uint8_t *row = rows + BLOCK + y % 2 * stride, *above = rows + BLOCK + (y + 1) % 2 * stride;
        pack_row(wave, y, row);
        if (y < first) continue;
        *out = PAETH;
        filter_row(wave, row, above, out + 1);
        out += 1 + wave->row_size;
    }
}

static void *on_allocate(void *memory, unsigned count, unsigned size) { return memory_allocate(memory, count, size); }

static void on_free(void *memory, void *block) {
    (void)memory;
    memory_free(block);
}

/* Rendered pixels hardly repeat, so searching for matches takes several times as long and saves little. */
static void deflate_stripe(Memory *memory, uint8_t *plain, bool is_last, Stripe *stripe) {
    z_stream stream = {.next_in = plain,
                       .avail_in = (uInt)stripe->plain_size,
                       .zalloc = on_allocate,
                       .zfree = on_free,
                       .opaque = memory};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK) return;
    stream.avail_out = (uInt)deflateBound(&stream, stripe->plain_size) + BLOCK; /* and the flush */
    stream.next_out = stripe->bytes = allocate(memory, uint8_t, stream.avail_out);
    if (stripe->bytes) (void)deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    stripe->size = stream.total_out;
    stripe->checksum = adler32(1, plain, (uInt)stripe->plain_size);
    (void)deflateEnd(&stream);
}

static void make_stripe(void *context, size_t index, int worker) {
    (void)worker;
    Wave *wave = context;
    size_t first = wave->first_row + index * wave->stripe_rows, height = wave->image->height;
    size_t end = first + wave->stripe_rows < height ? first + wave->stripe_rows : height,
           stride = wave->row_size + 2 * (size_t)BLOCK;
    Stripe *stripe = &wave->stripes[index];
    *stripe = (Stripe){.plain_size = (end - first) * (1 + wave->row_size)};
    uint8_t *rows = allocate(wave->memory, uint8_t, 2 * stride + stripe->plain_size + BLOCK);
    if (!rows) return;
    filter_stripe(wave, first, end, rows, stride, rows + 2 * stride);
    deflate_stripe(wave->memory, rows + 2 * stride, end == height, stripe);
    memory_free(rows);
}

photic_status png_compress(const Host *host, const Image *image, size_t channels, PngDataWriter write, void *user,
                           photic_error *error) {
    Wave wave = {.memory = host->memory, .image = image, .pixel_size = channels * pixel_type_size(image->type)};
    wave.row_size = image->width * wave.pixel_size;
    wave.stripe_rows = STRIPE_BYTES / (1 + wave.row_size) + 1;
    write(user, (const uint8_t[]){0x78, 0x01}, 2);
    uLong checksum = 1;
    bool has_memory = true;
    for (; wave.first_row < image->height && has_memory; wave.first_row += MOST_STRIPES * wave.stripe_rows) {
        size_t count = (image->height - wave.first_row - 1) / wave.stripe_rows + 1;
        if (count > MOST_STRIPES) count = MOST_STRIPES;
        parallel_for(host->threads, count, make_stripe, &wave);
        for (const Stripe *stripe = wave.stripes; stripe < wave.stripes + count; stripe++) {
            has_memory = has_memory && stripe->bytes;
            if (has_memory) write(user, stripe->bytes, stripe->size);
            checksum = adler32_combine(checksum, stripe->checksum, (z_off_t)stripe->plain_size);
            memory_free(stripe->bytes);
        }
    }
    write(user,
          (const uint8_t[]){(uint8_t)(checksum >> 24), (uint8_t)(checksum >> 16), (uint8_t)(checksum >> 8),
                            (uint8_t)checksum},
          4);
    return has_memory ? PHOTIC_OK : out_of_memory(error);
}
