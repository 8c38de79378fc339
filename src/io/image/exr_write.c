/* Writing layers as one part of ZIP-compressed scanlines. Threads compress a batch of chunks, which then go to the
 * file in order. */
#include <string.h>

#include "base/parallel.h"
#include "io/image/exr_stream.h"

enum { CHUNK_ROWS = 16, CHUNKS_PER_THREAD = 4, NAME_SIZE = 256, LARGEST_HALF = 65504 };
enum { FEWEST_SHARED_PIXELS = 1 << 14 }; /* fewer take less time than starting a thread */

typedef struct Chunk {
    exr_encode_pipeline_t pipeline;
    exr_result_t result;
} Chunk;

typedef struct Writer {
    ExrStream stream;
    const Host *host;
    const Layers *layers;
    Chunk *batch;
    size_t batch_size;
} Writer;

/* Only the table of chunks is written out of order. */
static int64_t on_write(exr_const_context_t context, void *user, const void *data, uint64_t size, uint64_t offset,
                        exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    ExrStream *stream = user;
    if (offset != stream->size && fseeko(stream->file, (off_t)offset, SEEK_SET)) return -1;
    stream->size = offset + size;
    return fwrite(data, 1, size, stream->file) == size ? (int64_t)size : -1;
}

static void name_channel(const Layer *layer, size_t channel, char name[NAME_SIZE]) {
    text_format(name, NAME_SIZE, "%s%s%c", layer->name, *layer->name ? "." : "", layer->channels[channel]);
}

static exr_pixel_type_t stored_type(const Writer *writer, const Layer *layer) {
    if (layer->type != LAYER_HALF) return layer->type == LAYER_INTEGER ? EXR_PIXEL_UINT : EXR_PIXEL_FLOAT;
    const float *values = layer->pixels;
    size_t count = (size_t)writer->layers->width * writer->layers->height, channels = strlen(layer->channels);
    for (size_t i = 0; i < count; i++)
        for (size_t channel = 0; channel < channels; channel++) {
            if (fabsf(values[i * layer->stride + channel]) <= LARGEST_HALF) continue;
            notify(&writer->host->notices, "%s has values above %d, so it keeps 32 bits",
                   *layer->name ? layer->name : "the picture", LARGEST_HALF);
            return EXR_PIXEL_FLOAT;
        }
    return EXR_PIXEL_HALF;
}

static photic_status write_header(Writer *writer, photic_error *error) {
    ExrStream *stream = &writer->stream;
    const Layers *layers = writer->layers;
    exr_context_initializer_t setup = exr_setup(stream);
    setup.write_fn = on_write;
    setup.zip_level = 1;
    TRY_EXR(exr_start_write(&stream->context, "image", EXR_WRITE_FILE_DIRECTLY, &setup));
    TRY_EXR(exr_set_longname_support(stream->context, true));
    TRY_EXR(exr_add_part(stream->context, NULL, EXR_STORAGE_SCANLINE, &(int){0}));
    TRY_EXR(exr_initialize_required_attr_simple(stream->context, 0, (int32_t)layers->width, (int32_t)layers->height,
                                                EXR_COMPRESSION_ZIP));
    if (layers->has_real_units) TRY_EXR(exr_attr_set_float(stream->context, 0, "whiteLuminance", 1));
    for (size_t i = 0; i < layers->attribute_count; i++)
        TRY_EXR(exr_attr_set_string(stream->context, 0, layers->attributes[i].name, layers->attributes[i].text));
    for (const Layer *layer = layers->items; layer < array_end(layers); layer++) {
        exr_pixel_type_t type = stored_type(writer, layer);
        for (size_t channel = 0; layer->channels[channel]; channel++) {
            char name[NAME_SIZE];
            name_channel(layer, channel, name);
            TRY_EXR(exr_add_channel(stream->context, 0, name, type, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
        }
    }
    return exr_check(stream, exr_write_header(stream->context), error);
}

/* The file sorts its channels by name. */
static void point_at_rows(const Layers *layers, const Layer *layer, size_t y, exr_encode_pipeline_t *pipeline) {
    for (size_t index = 0; layer->channels[index]; index++) {
        char name[NAME_SIZE];
        name_channel(layer, index, name);
        exr_coding_channel_info_t *channel = pipeline->channels;
        while (strcmp(channel->channel_name, name) != 0) channel++;
        channel->user_data_type = layer->type == LAYER_INTEGER ? EXR_PIXEL_UINT : EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = (int32_t)(layer->stride * sizeof(float));
        channel->user_line_stride = channel->user_pixel_stride * (int32_t)layers->width;
        channel->encode_from_ptr =
            (const uint8_t *)layer->pixels + (y * layers->width * layer->stride + index) * sizeof(float);
    }
}

static exr_result_t leave_for_later(exr_encode_pipeline_t *pipeline) {
    (void)pipeline;
    return EXR_ERR_SUCCESS;
}

static photic_status prepare_chunk(Writer *writer, size_t y, exr_encode_pipeline_t *pipeline, photic_error *error) {
    const ExrStream *stream = &writer->stream;
    exr_chunk_info_t chunk;
    TRY_EXR(exr_write_scanline_chunk_info(stream->context, 0, (int)y, &chunk));
    TRY_EXR(pipeline->context ? exr_encoding_update(stream->context, 0, &chunk, pipeline)
                              : exr_encoding_initialize(stream->context, 0, &chunk, pipeline));
    for (size_t i = 0; i < writer->layers->count; i++)
        point_at_rows(writer->layers, &writer->layers->items[i], y, pipeline);
    TRY_EXR(exr_encoding_choose_default_routines(stream->context, 0, pipeline));
    pipeline->yield_until_ready_fn = pipeline->write_fn = leave_for_later;
    return PHOTIC_OK;
}

static void compress_chunk(void *context, size_t index, int worker) {
    (void)worker;
    const Writer *writer = context;
    writer->batch[index].result = exr_encoding_run(writer->stream.context, 0, &writer->batch[index].pipeline);
}

static photic_status write_chunks(Writer *writer, photic_error *error) {
    const ExrStream *stream = &writer->stream;
    bool is_small = (size_t)writer->layers->width * writer->layers->height < FEWEST_SHARED_PIXELS;
    int threads = is_small ? 1 : writer->host->threads;
    for (size_t y = 0; y < writer->layers->height;) {
        size_t count = 0;
        for (; count < writer->batch_size && y < writer->layers->height; count++, y += CHUNK_ROWS)
            TRY(prepare_chunk(writer, y, &writer->batch[count].pipeline, error));
        parallel_for(threads, count, compress_chunk, writer);
        for (const Chunk *chunk = writer->batch; chunk < writer->batch + count; chunk++) {
            TRY_EXR(chunk->result);
            TRY_EXR(exr_write_scanline_chunk(stream->context, 0, chunk->pipeline.chunk.start_y,
                                             chunk->pipeline.compressed_buffer, chunk->pipeline.compressed_bytes));
        }
    }
    return PHOTIC_OK;
}

/* For as many chunks at once as there is room for. */
static void *claim_batch(Writer *writer) {
    Memory *memory = writer->host->memory;
    const Layers *layers = writer->layers;
    double channels = 0, stretch = sqrt(memory_scale(memory));
    for (size_t i = 0; i < layers->count; i++) channels += (double)strlen(layers->items[i].channels);
    double chunk = ceil(stretch * layers->width) * channels * CHUNK_ROWS * sizeof(float) * EXR_CHUNK_COPIES;
    double count = fmin(writer->host->threads * CHUNKS_PER_THREAD, ceil(stretch * layers->height / CHUNK_ROWS));
    void *claim = memory_claim(memory, chunk, count * chunk);
    writer->batch_size = (size_t)((double)memory_size(claim) / chunk);
    return claim;
}

photic_status encode_exr(const ImageOutput *output, FILE *file, photic_error *error) {
    if (ftello(file) < 0) return fail(error, PHOTIC_INVALID, "OpenEXR cannot be written to a pipe");
    Writer writer = {
        .stream = {.failure = PHOTIC_FAILED, .file = file}, .host = output->host, .layers = &output->layers};
    void *claim = claim_batch(&writer);
    writer.batch = claim ? allocate(output->host->memory, Chunk, writer.batch_size) : NULL;
    if (!writer.batch) {
        memory_free(claim);
        return out_of_memory(error);
    }
    photic_status status = write_header(&writer, error);
    if (status == PHOTIC_OK) status = write_chunks(&writer, error);
    for (size_t i = 0; i < writer.batch_size; i++)
        if (writer.batch[i].pipeline.context) exr_encoding_destroy(writer.stream.context, &writer.batch[i].pipeline);
    exr_result_t result = exr_finish(&writer.stream.context);
    memory_free(writer.batch);
    memory_free(claim);
    return status == PHOTIC_OK ? exr_check(&writer.stream, result, error) : status;
}
