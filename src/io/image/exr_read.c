/* Reading the first part of an OpenEXR file, at its finest level, as its display window shows it. */
#include <string.h>

#include "base/parallel.h"
#include "io/file.h"
#include "io/image/exr_stream.h"

enum { MOST_PIXELS_PER_BYTE = 1 << 15 /* above what DWA makes of one flat colour */ };

enum { PIXELS_PER_THREAD = 1 << 18 };

/* A thread's own. */
typedef struct Unpacker {
    exr_decode_pipeline_t pipeline;
    float *chunk; /* RGBA */
    exr_result_t result;
} Unpacker;

typedef struct Reader {
    const Host *host;
    ExrStream stream;
    exr_attr_box2i_t data, display;
    bool is_tiled;
    int32_t chunk_width, chunk_height, columns, rows;
    int sources[4]; /* the file's channel for each of R, G, B and A, or -1 */
    bool straightens_alpha;
    Image *image;
    Unpacker *unpackers;
} Reader;

static int64_t on_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const ExrStream *)user)->size;
}

static int64_t on_read(exr_const_context_t context, void *user, void *buffer, uint64_t size, uint64_t offset,
                       exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    const ExrStream *stream = user;
    if (offset >= stream->size) return 0;
    if (size > stream->size - offset) size = stream->size - offset;
    memcpy(buffer, stream->bytes + offset, size);
    return (int64_t)size;
}

static int64_t box_width(const exr_attr_box2i_t *box) { return (int64_t)box->max.x - box->min.x + 1; }
static int64_t box_height(const exr_attr_box2i_t *box) { return (int64_t)box->max.y - box->min.y + 1; }
static int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t greater(int64_t a, int64_t b) { return a > b ? a : b; }

static int find_channel(const exr_attr_chlist_t *channels, const char *prefix, size_t prefix_length, const char *name) {
    for (int i = 0; i < channels->num_channels; i++) {
        const char *candidate = channels->entries[i].name.str;
        if (strncmp(candidate, prefix, prefix_length) == 0 && strcmp(candidate + prefix_length, name) == 0) return i;
    }
    return -1;
}

/* The red channel of the picture itself: R, else that of Blender's combined pass, else that of the only layer. */
static const char *find_main_red(const exr_attr_chlist_t *channels) {
    if (find_channel(channels, "", 0, "R") >= 0) return "R";
    const char *found = "R";
    int layers = 0;
    for (int i = 0; i < channels->num_channels; i++) {
        const char *name = channels->entries[i].name.str, *dot = strrchr(name, '.');
        if (!dot || strcmp(dot, ".R") != 0) continue;
        if (strstr(name, "Combined.R")) return name;
        found = ++layers == 1 ? name : "R";
    }
    return found;
}

static void find_letters(const exr_attr_chlist_t *channels, const char *first, const char *letters, int sources[4]) {
    for (size_t i = 0; i < 4; i++)
        sources[i] =
            i < strlen(letters) ? find_channel(channels, first, strlen(first) - 1, (char[]){letters[i], 0}) : -1;
}

/* The shortest name wins, so albedo.R goes before diffuse_albedo.R. */
static bool find_layer(const exr_attr_chlist_t *channels, const ExrLayer *layer, int sources[4]) {
    char ending[32];
    const char *found = NULL;
    text_format(ending, sizeof ending, "%s%c", layer->suffix, layer->letters[0]);
    for (int i = 0; i < channels->num_channels; i++) {
        const char *name = channels->entries[i].name.str;
        if (path_has_extension(name, ending) && (!found || strlen(name) < strlen(found))) found = name;
    }
    if (found) find_letters(channels, found, layer->letters, sources);
    return found;
}

static photic_status find_picture(const exr_attr_chlist_t *channels, int sources[4], photic_error *error) {
    find_letters(channels, find_main_red(channels), "RGBA", sources);
    if (channels->num_channels == 1) {
        sources[0] = sources[1] = sources[2] = 0;
        sources[3] = -1;
    } else if (sources[0] < 0 && sources[1] < 0 && sources[2] < 0) {
        sources[0] = sources[1] = sources[2] = find_channel(channels, "", 0, "Y");
        if (sources[0] < 0 || find_channel(channels, "", 0, "RY") >= 0)
            return fail(error, PHOTIC_INVALID, "it has neither R, G and B channels nor a single grey one");
    }
    return PHOTIC_OK;
}

static photic_status check_sampling(const exr_attr_chlist_t *channels, const int sources[4], photic_error *error) {
    for (int i = 0; i < 4; i++) {
        const exr_attr_chlist_entry_t *channel = sources[i] < 0 ? NULL : &channels->entries[sources[i]];
        if (channel && (channel->x_sampling != 1 || channel->y_sampling != 1))
            return fail(error, PHOTIC_INVALID, "its channel %s is subsampled", channel->name.str);
    }
    return PHOTIC_OK;
}

static photic_status read_layout(Reader *reader, photic_error *error) {
    const ExrStream *stream = &reader->stream;
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    TRY_EXR(exr_get_storage(stream->context, 0, &storage));
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return fail(error, PHOTIC_INVALID, "it holds deep data, not a flat image");
    TRY_EXR(exr_get_data_window(stream->context, 0, &reader->data));
    TRY_EXR(exr_get_display_window(stream->context, 0, &reader->display));
    int64_t width = box_width(&reader->data), height = box_height(&reader->data);
    uint64_t most_pixels = stream->size * MOST_PIXELS_PER_BYTE;
    TRY(check_claimed_size(width, height, most_pixels, error));
    TRY(check_claimed_size(box_width(&reader->display), box_height(&reader->display), most_pixels, error));

    reader->is_tiled = storage == EXR_STORAGE_TILED;
    reader->chunk_width = (int32_t)width;
    TRY_EXR(reader->is_tiled ? exr_get_tile_sizes(stream->context, 0, 0, 0, &reader->chunk_width, &reader->chunk_height)
                             : exr_get_scanlines_per_chunk(stream->context, 0, &reader->chunk_height));
    reader->chunk_width = (int32_t)lesser(reader->chunk_width, width);
    reader->chunk_height = (int32_t)lesser(reader->chunk_height, height);
    reader->columns = (int32_t)((width - 1) / reader->chunk_width + 1);
    reader->rows = (int32_t)((height - 1) / reader->chunk_height + 1);
    return PHOTIC_OK;
}

static exr_result_t find_chunk(const Reader *reader, int column, int row, exr_chunk_info_t *chunk) {
    exr_const_context_t context = reader->stream.context;
    return reader->is_tiled
               ? exr_read_tile_chunk_info(context, 0, column, row, 0, 0, chunk)
               : exr_read_scanline_chunk_info(context, 0, reader->data.min.y + row * reader->chunk_height, chunk);
}

static exr_result_t unpack_chunk(const Reader *reader, const exr_chunk_info_t *chunk, Unpacker *unpacker) {
    exr_const_context_t context = reader->stream.context;
    exr_decode_pipeline_t *pipeline = &unpacker->pipeline;
    exr_result_t result = pipeline->context ? exr_decoding_update(context, 0, chunk, pipeline)
                                            : exr_decoding_initialize(context, 0, chunk, pipeline);
    if (result != EXR_ERR_SUCCESS) return result;
    for (int i = 3; i >= 0; i--) { /* backwards, so that grey lands in red */
        if (reader->sources[i] < 0) continue;
        exr_coding_channel_info_t *channel = &pipeline->channels[reader->sources[i]];
        channel->decode_to_ptr = (uint8_t *)(unpacker->chunk + i);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = 4 * sizeof(float);
        channel->user_line_stride = channel->user_pixel_stride * reader->chunk_width;
    }
    result = exr_decoding_choose_default_routines(context, 0, pipeline);
    return result == EXR_ERR_SUCCESS ? exr_decoding_run(context, 0, pipeline) : result;
}

static bool is_grey(const Reader *reader) {
    return reader->sources[0] >= 0 && reader->sources[0] == reader->sources[1];
}

static void straighten_alpha(float pixel[4]) {
    if (pixel[3] >= 1) {
        pixel[3] = 1;
    } else if (pixel[3] > 0) {
        for (int i = 0; i < 3; i++) pixel[i] /= pixel[3];
    }
}

/* Copies what the display window shows of the unpacked chunk. */
static void place_chunk(const Reader *reader, int column, int row, const exr_chunk_info_t *chunk, const float *pixels) {
    Image *image = reader->image;
    int64_t left = (int64_t)reader->data.min.x - reader->display.min.x + (int64_t)column * reader->chunk_width;
    int64_t top = (int64_t)reader->data.min.y - reader->display.min.y + (int64_t)row * reader->chunk_height;
    int64_t right = lesser(left + chunk->width, image->width), bottom = lesser(top + chunk->height, image->height);
    bool has_alpha = reader->sources[3] >= 0;
    size_t step = is_grey(reader) ? 0 : 1;
    for (int64_t y = greater(top, 0); y < bottom; y++) {
        float *out = image_row(image, (size_t)y);
        for (int64_t x = greater(left, 0); x < right; x++) {
            const float *in = pixels + 4 * ((y - top) * reader->chunk_width + x - left);
            if (image->channels == 1)
                out[x] = in[0];
            else
                memcpy(out + 4 * x, (float[4]){in[0], in[step], in[2 * step], has_alpha ? in[3] : 1}, sizeof(float[4]));
            if (has_alpha && reader->straightens_alpha) straighten_alpha(out + 4 * x);
        }
    }
}

static photic_status check_chunks(const Reader *reader, photic_error *error) {
    const ExrStream *stream = &reader->stream;
    for (int row = 0; row < reader->rows; row++)
        for (int column = 0; column < reader->columns; column++) {
            exr_chunk_info_t chunk;
            TRY_EXR(find_chunk(reader, column, row, &chunk));
            if (chunk.unpacked_size / (4 * sizeof(float) * MOST_PIXELS_PER_BYTE) > chunk.packed_size)
                return fail(error, PHOTIC_INVALID, "the chunk at row %d is too short for its pixels",
                            reader->data.min.y + row * reader->chunk_height);
        }
    return PHOTIC_OK;
}

static void read_chunk(void *context, size_t index, int worker) {
    const Reader *reader = context;
    Unpacker *unpacker = &reader->unpackers[worker];
    int column = (int)(index % (size_t)reader->columns), row = (int)(index / (size_t)reader->columns);
    exr_chunk_info_t chunk;
    if (unpacker->result || note_decoded(reader->host, (double)reader->chunk_width * reader->chunk_height, NULL))
        return;
    unpacker->result = find_chunk(reader, column, row, &chunk);
    if (!unpacker->result) unpacker->result = unpack_chunk(reader, &chunk, unpacker);
    if (!unpacker->result) place_chunk(reader, column, row, &chunk, unpacker->chunk);
}

static photic_status read_chunks(Reader *reader, int channel_count, photic_error *error) {
    Memory *memory = reader->host->memory;
    size_t pixels = (size_t)reader->chunk_width * (size_t)reader->chunk_height;
    int64_t count = (int64_t)reader->columns * reader->rows;
    int threads = (int)lesser(lesser(reader->host->threads, count), count * (int64_t)pixels / PIXELS_PER_THREAD);
    double buffers = (double)(pixels * sizeof(float)) * EXR_CHUNK_COPIES * channel_count;
    if (threads < 1 || !memory_can_spare(memory, threads * (buffers + (double)(pixels * sizeof(float[4])))))
        threads = 1;
    float *chunks = allocate(memory, float, 4 * pixels * (size_t)threads);
    void *claim = memory_claim(memory, threads * buffers, threads * buffers);
    reader->unpackers = allocate(memory, Unpacker, (size_t)threads);
    photic_status status = PHOTIC_OK;
    if (chunks && claim && reader->unpackers) {
        for (int i = 0; i < threads; i++) reader->unpackers[i].chunk = chunks + 4 * pixels * (size_t)i;
        parallel_for(threads, (size_t)count, read_chunk, reader);
        status = note_decoded(reader->host, 0, error);
        for (Unpacker *unpacker = reader->unpackers; unpacker < reader->unpackers + threads; unpacker++) {
            if (status == PHOTIC_OK) status = exr_check(&reader->stream, unpacker->result, error);
            if (unpacker->pipeline.context) exr_decoding_destroy(reader->stream.context, &unpacker->pipeline);
        }
    } else {
        status = out_of_memory(error);
    }
    memory_free(reader->unpackers);
    memory_free(chunks);
    memory_free(claim);
    return status;
}

static photic_status open_file(Reader *reader, photic_error *error) {
    ExrStream *stream = &reader->stream;
    exr_context_initializer_t setup = exr_setup(stream);
    setup.read_fn = on_read;
    setup.size_fn = on_size;
    TRY_EXR(exr_start_read(&stream->context, "image", &setup));
    TRY(read_layout(reader, error));
    return check_chunks(reader, error);
}

static photic_status read_layer(Reader *reader, const ExrLayer *layer, photic_error *error) {
    Memory *memory = reader->host->memory;
    const ExrStream *stream = &reader->stream;
    const exr_attr_chlist_t *channels = NULL;
    TRY_EXR(exr_get_channels(stream->context, 0, &channels));
    if (!layer->suffix) TRY(find_picture(channels, reader->sources, error));
    if (layer->suffix && !find_layer(channels, layer, reader->sources)) return PHOTIC_OK;
    TRY(check_sampling(channels, reader->sources, error));
    TRY(image_create(memory, (uint32_t)box_width(&reader->display), (uint32_t)box_height(&reader->display),
                     is_grey(reader) && reader->sources[3] < 0 ? 1 : 4, PHOTIC_FLOAT, layer->image, error));
    reader->image = layer->image;
    return read_chunks(reader, channels->num_channels, error);
}

static Reader reader_of(const Host *host, const uint8_t *bytes, size_t size) {
    return (Reader){host, .stream = {.failure = PHOTIC_INVALID, .bytes = bytes, .size = size}};
}

photic_status decode_exr_layers(const Host *host, const uint8_t *bytes, size_t size, const ExrLayer *layers,
                                size_t count, bool *has_real_units, photic_error *error) {
    Reader reader = reader_of(host, bytes, size);
    photic_status status = open_file(&reader, error);
    for (size_t i = 0; i < count && status == PHOTIC_OK; i++) status = read_layer(&reader, &layers[i], error);
    *has_real_units = status == PHOTIC_OK &&
                      exr_attr_get_float(reader.stream.context, 0, "whiteLuminance", &(float){0}) == EXR_ERR_SUCCESS;
    exr_finish(&reader.stream.context);
    return status;
}

photic_status decode_exr(const Host *host, const uint8_t *bytes, size_t size, Image *image, photic_error *error) {
    Reader reader = reader_of(host, bytes, size);
    reader.straightens_alpha = true;
    photic_status status = open_file(&reader, error);
    if (status == PHOTIC_OK) status = read_layer(&reader, &(ExrLayer){.image = image}, error);
    exr_finish(&reader.stream.context);
    return status;
}
