/* The container: GLB chunks, JSON, URIs, buffers and their views. */
#include <string.h>

#include "base/text.h"
#include "io/gltf/compression.h"
#include "io/json_claim.h"

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

static size_t word_at(const uint8_t *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Gives the JSON chunk. */
static Span split_glb(Reader *reader) {
    Gltf *gltf = reader->gltf;
    const uint8_t *bytes = gltf->load.file.data;
    size_t size = word_at(bytes + 8);
    Span text = {0};
    if (word_at(bytes + 4) != 2)
        refuse(reader, NULL, NULL, "this is GLB version %zu, and only 2 is read", word_at(bytes + 4));
    if (size > gltf->load.file.size)
        refuse(reader, NULL, NULL, "the file is cut short: it has %zu of %zu bytes", gltf->load.file.size, size);
    for (size_t at = GLB_HEADER; is_ok(reader) && at + CHUNK_HEADER <= size;) {
        Span chunk = {bytes + at + CHUNK_HEADER, word_at(bytes + at), NULL};
        if (chunk.size > gltf->load.file.size - at - CHUNK_HEADER)
            refuse(reader, NULL, NULL, "byte %zu: a chunk of %zu bytes runs past the end of the file", at, chunk.size);
        if (!text.data && memcmp(bytes + at + 4, "JSON", 4) == 0) text = chunk;
        if (!gltf->binary_chunk.data && memcmp(bytes + at + 4, "BIN", 4) == 0) gltf->binary_chunk = chunk;
        at += CHUNK_HEADER + chunk.size;
    }
    if (!text.data) refuse(reader, NULL, NULL, "the file has no JSON chunk");
    return text;
}

void gltf_parse(Reader *reader) {
    Gltf *gltf = reader->gltf;
    Span text = {gltf->load.file.data, gltf->load.file.size, NULL};
    gltf->input_bytes = text.size;
    if (text.size >= GLB_HEADER && memcmp(text.data, "glTF", 4) == 0) text = split_glb(reader);
    if (!is_ok(reader)) return;
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0) text = (Span){text.data + 3, text.size - 3, NULL};
    while (text.size && !text.data[text.size - 1]) text.size--; /* some exporters pad with zeros */

    gltf->root_claim = json_claim(gltf->memory, text.data, text.size);
    if (!reader_has_memory(reader, gltf->root_claim)) return;
    json_error_t problem;
    gltf->root = json_loadb((const char *)text.data, text.size, 0, &problem);
    /* Reading all numbers as reals is slower, but some exporters write the largest float as an integer. */
    if (!gltf->root && json_error_code(&problem) == json_error_numeric_overflow)
        gltf->root = json_loadb((const char *)text.data, text.size, JSON_DECODE_INT_AS_REAL, &problem);
    if (!gltf->root)
        refuse(reader, NULL, NULL, "line %d, column %d: this is not glTF's JSON: %s", problem.line, problem.column,
               problem.text);
}

/* ---- URIs ---- */

enum { NOT_A_DIGIT = 64 };

static void fill_digit_values(uint8_t values[256]) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    memset(values, NOT_A_DIGIT, 256);
    for (size_t i = 0; DIGITS[i]; i++) values[(uint8_t)DIGITS[i]] = (uint8_t)i;
    values['-'] = values['+'];
    values['_'] = values['/'];
}

static Span decode_base64(Reader *reader, const json_t *owner, const char *text) {
    uint8_t values[256], *bytes = reader_allocate(reader, strlen(text) / 4 + 1, 3);
    if (!bytes) return (Span){0};
    fill_digit_values(values);
    size_t size = 0;
    for (uint32_t bits = 0, bit_count = 0; *text && *text != '=' && is_ok(reader); text++) {
        uint8_t value = values[(uint8_t)*text];
        if (value == NOT_A_DIGIT) {
            if (!strchr(" \r\n", *text)) refuse(reader, owner, "uri", "byte 0x%02x is not base64", (uint8_t)*text);
            continue;
        }
        bits = bits << 6 | value;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        bytes[size++] = (uint8_t)(bits >> bit_count);
    }
    return (Span){bytes, size, bytes};
}

/* The result is followed by a zero byte. A percent sign without two digits stands for itself. */
static Span decode_percents(Reader *reader, const char *text) {
    uint8_t *bytes = reader_allocate(reader, strlen(text) + 1, 1);
    size_t size = 0;
    while (bytes && *text) {
        bool is_escape = text[0] == '%' && text_hex_value(text[1]) >= 0 && text_hex_value(text[2]) >= 0;
        bytes[size++] = (uint8_t)(is_escape ? text_hex_value(text[1]) * 16 + text_hex_value(text[2]) : text[0]);
        text += is_escape ? 3 : 1;
    }
    return (Span){bytes, size, bytes};
}

static Span read_file_at(Reader *reader, const json_t *owner, const char *uri) {
    Gltf *gltf = reader->gltf;
    Span name = decode_percents(reader, uri);
    if (!name.data) return name;
    char *path = NULL;
    Bytes bytes = {0};
    photic_status status = model_find_file(gltf->memory, gltf->load.options, name.owned, &path, reader->error);
    /* Some exporters write a file's name as it is, percent signs and all. */
    if (status == PHOTIC_INVALID && model_find_file(gltf->memory, gltf->load.options, uri, &path, NULL) == PHOTIC_OK)
        status = PHOTIC_OK;
    if (adopt(reader, owner, status)) adopt(reader, owner, file_read(gltf->memory, path, &bytes, reader->error));
    memory_free(path);
    memory_free(name.owned);
    return is_ok(reader) ? (Span){bytes.data, bytes.size, bytes.data} : (Span){0};
}

Span gltf_read_uri(Reader *reader, const json_t *owner) {
    const char *uri = get_text(reader, owner, "uri", "");
    if (strncmp(uri, "data:", 5) == 0) {
        const char *comma = strchr(uri, ',');
        if (comma && comma - uri >= 12 && memcmp(comma - 7, ";base64", 7) == 0)
            return decode_base64(reader, owner, comma + 1);
        if (comma) return decode_percents(reader, comma + 1);
        refuse(reader, owner, "uri", "a data URI needs a comma before its data");
    }
    if (strncmp(uri, "file://", 7) == 0) uri += 7;
    if (strstr(uri, "://")) refuse(reader, owner, "uri", "%s is not a file, and Photic downloads nothing", uri);
    return read_file_at(reader, owner, uri);
}

/* ---- Buffers and views ---- */

static void load_buffer(Reader *reader, size_t index) {
    Gltf *gltf = reader->gltf;
    const json_t *buffer = json_array_get(gltf->lists.buffers, index);
    Span *span = &gltf->buffers[index];
    /* Only readers without meshoptimizer need a fallback, so it may well be missing. */
    if (get_flag(reader, get_extension(reader, buffer, "EXT_meshopt_compression"), "fallback", false) ||
        get_flag(reader, get_extension(reader, buffer, "KHR_meshopt_compression"), "fallback", false))
        return;
    if (get_text(reader, buffer, "uri", NULL))
        *span = gltf_read_uri(reader, buffer);
    else if (index == 0)
        *span = gltf->binary_chunk;
    size_t length = get_size(reader, buffer, "byteLength", span->size);
    if (span->data && length > span->size)
        refuse(reader, buffer, "byteLength", "is %zu, but there are only %zu bytes", length, span->size);
}

/* The bytes that `owner` names by "buffer", "byteOffset" and "byteLength". */
static Span slice_buffer(Reader *reader, const json_t *owner) {
    uint32_t index = need_index(reader, owner, "buffer", reader->gltf->lists.buffers);
    size_t offset = get_size(reader, owner, "byteOffset", 0), length = get_size(reader, owner, "byteLength", 0);
    if (!require(reader, owner, "byteLength")) return (Span){0};
    const Span *buffer = &reader->gltf->buffers[index];
    if (!buffer->data)
        refuse(reader, owner, "buffer", "buffer %u has neither a uri nor a binary chunk", index);
    else if (offset + length > buffer->size)
        refuse(reader, owner, NULL, "ends at byte %zu of a buffer of %zu", offset + length, buffer->size);
    return is_ok(reader) ? (Span){buffer->data + offset, length, NULL} : (Span){0};
}

static void load_view(Reader *reader, size_t index) {
    const json_t *view = json_array_get(reader->gltf->lists.views, index);
    const json_t *packing = get_extension(reader, view, "KHR_meshopt_compression");
    if (!packing) packing = get_extension(reader, view, "EXT_meshopt_compression");
    Span bytes = slice_buffer(reader, packing ? packing : view);
    reader->gltf->views[index] = packing ? meshopt_expand(reader, packing, bytes) : bytes;
}

void gltf_load_buffers(Reader *reader) {
    Gltf *gltf = reader->gltf;
    size_t count = json_array_size(gltf->lists.buffers);
    reader_for_each(reader, count, load_buffer);
    for (size_t i = 0; is_ok(reader) && i < count; i++) gltf->input_bytes += memory_size(gltf->buffers[i].owned);
    reader_for_each(reader, json_array_size(gltf->lists.views), load_view);
}

Span gltf_need_view(Reader *reader, const json_t *owner) {
    uint32_t index = need_index(reader, owner, "bufferView", reader->gltf->lists.views);
    if (index == NONE) return (Span){0};
    return (Span){reader->gltf->views[index].data, reader->gltf->views[index].size, NULL};
}
