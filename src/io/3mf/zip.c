#include "io/3mf/zip.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"

enum { END_SIZE = 22, LOCATOR_SIZE = 20, END64_SIZE = 56, RECORD_SIZE = 46, HEADER_SIZE = 30 };
enum { STORED = 0, DEFLATED = 8, DEFLATE_MAX_RATIO = 1032, ENCRYPTED = 1, WIDE_FIELDS = 1, MOST_REREADS = 16 };

static uint64_t number_at(const uint8_t *at, size_t size) {
    uint64_t number = 0;
    while (size--) number = number << 8 | at[size];
    return number;
}

/* NULL unless `size` bytes that start with the signature lie at `offset`. */
static const uint8_t *record_at(const Zip *zip, uint64_t offset, size_t size, const char signature[4]) {
    if (offset > zip->bytes.size || size > zip->bytes.size - offset) return NULL;
    return memcmp(zip->bytes.data + offset, signature, 4) == 0 ? zip->bytes.data + offset : NULL;
}

static bool find_directory(const Zip *zip, uint64_t *offset) {
    for (size_t back = END_SIZE; back <= zip->bytes.size && back <= END_SIZE + UINT16_MAX; back++) {
        const uint8_t *end = record_at(zip, zip->bytes.size - back, END_SIZE, "PK\5\6");
        if (!end) continue;
        const uint8_t *locator = record_at(zip, zip->bytes.size - back - LOCATOR_SIZE, LOCATOR_SIZE, "PK\6\7");
        const uint8_t *wide = locator ? record_at(zip, number_at(locator + 8, 8), END64_SIZE, "PK\6\6") : NULL;
        *offset = wide ? number_at(wide + 48, 8) : number_at(end + 16, 4);
        return true;
    }
    return false;
}

/* Numbers that did not fit their fields follow in this order. */
static void read_wide_fields(const uint8_t *extra, size_t size, ZipEntry *entry) {
    uint64_t *fields[] = {&entry->size, &entry->packed_size, &entry->offset};
    for (size_t at = 0; at + 4 <= size; at += 4 + number_at(extra + at + 2, 2)) {
        if (number_at(extra + at, 2) != WIDE_FIELDS) continue;
        for (size_t i = 0, next = at + 4; i < 3 && next + 8 <= size; i++) {
            if (*fields[i] != UINT32_MAX) continue;
            *fields[i] = number_at(extra + next, 8);
            next += 8;
        }
    }
}

static int compare_names(const void *a, const void *b) {
    const ZipEntry *left = a, *right = b;
    if (left->name_length != right->name_length) return left->name_length < right->name_length ? -1 : 1;
    return text_compare_ignoring_case(left->name, right->name, left->name_length);
}

photic_status zip_open(Memory *memory, Bytes bytes, Zip *zip, photic_error *error) {
    *zip = (Zip){.memory = memory, .bytes = bytes};
    uint64_t offset = 0;
    if (!find_directory(zip, &offset)) return fail(error, PHOTIC_INVALID, "it is not a ZIP archive, or is cut short");
    for (const uint8_t *record; (record = record_at(zip, offset, RECORD_SIZE, "PK\1\2"));) {
        size_t name_length = number_at(record + 28, 2), extra_length = number_at(record + 30, 2);
        offset += RECORD_SIZE + name_length + extra_length + number_at(record + 32, 2);
        if (offset > bytes.size) return fail(error, PHOTIC_INVALID, "the archive's directory is cut short");
        ZipEntry *entry = array_push(memory, &zip->entries);
        if (!entry) return out_of_memory(error);
        *entry = (ZipEntry){.name = (const char *)record + RECORD_SIZE,
                            .name_length = name_length,
                            .flags = (uint32_t)number_at(record + 8, 2),
                            .method = (uint32_t)number_at(record + 10, 2),
                            .checksum = (uint32_t)number_at(record + 16, 4),
                            .packed_size = number_at(record + 20, 4),
                            .size = number_at(record + 24, 4),
                            .offset = number_at(record + 42, 4)};
        read_wide_fields(record + RECORD_SIZE + name_length, extra_length, entry);
    }
    if (!zip->entries.count) return fail(error, PHOTIC_INVALID, "the archive is empty");
    qsort(zip->entries.items, zip->entries.count, sizeof(ZipEntry), compare_names);
    return PHOTIC_OK;
}

const ZipEntry *zip_find(const Zip *zip, const char *name) {
    name += *name == '/';
    ZipEntry key = {.name = name, .name_length = strlen(name)};
    return bsearch(&key, zip->entries.items, zip->entries.count, sizeof key, compare_names);
}

/* Gives zlib's status. */
static int inflate_all(const uint8_t *packed, size_t packed_size, Bytes content) {
    z_stream stream = {.next_in = packed, .next_out = content.data};
    int result = inflateInit2(&stream, -MAX_WBITS);
    while (result == Z_OK) {
        size_t in = packed_size - stream.total_in, out = content.size + 1 - stream.total_out;
        stream.avail_in = in < UINT_MAX ? (unsigned)in : UINT_MAX;
        stream.avail_out = out < UINT_MAX ? (unsigned)out : UINT_MAX;
        result = inflate(&stream, Z_NO_FLUSH);
    }
    if (result == Z_STREAM_END) result = stream.total_out == content.size ? Z_OK : Z_DATA_ERROR;
    inflateEnd(&stream);
    return result;
}

photic_status zip_extract(Zip *zip, const ZipEntry *entry, Bytes *content, photic_error *error) {
    *content = (Bytes){0};
    if (entry->flags & ENCRYPTED || (entry->method != STORED && entry->method != DEFLATED))
        return fail(error, PHOTIC_INVALID, "it is encrypted, or compressed by something other than deflate");
    const uint8_t *header = record_at(zip, entry->offset, HEADER_SIZE, "PK\3\4");
    uint64_t start =
        header ? entry->offset + HEADER_SIZE + number_at(header + 26, 2) + number_at(header + 28, 2) : UINT64_MAX;
    if (start > zip->bytes.size || entry->packed_size > zip->bytes.size - start ||
        entry->size > entry->packed_size * (entry->method == STORED ? 1 : DEFLATE_MAX_RATIO))
        return fail(error, PHOTIC_INVALID, "its place or size in the archive is impossible");
    zip->packed_bytes_read += entry->packed_size;
    if (zip->packed_bytes_read > MOST_REREADS * zip->bytes.size)
        return fail(error, PHOTIC_INVALID, "the archive's entries overlap");

    Bytes bytes = {allocate(zip->memory, uint8_t, entry->size + 1), entry->size};
    if (!bytes.data) return out_of_memory(error);
    int result = Z_OK;
    if (entry->method == STORED)
        memcpy(bytes.data, zip->bytes.data + start, bytes.size);
    else
        result = inflate_all(zip->bytes.data + start, entry->packed_size, bytes);
    if (result == Z_OK && crc32_z(0, bytes.data, bytes.size) == entry->checksum) {
        *content = bytes;
        return PHOTIC_OK;
    }
    memory_free(bytes.data);
    return result == Z_MEM_ERROR ? out_of_memory(error) : fail(error, PHOTIC_INVALID, "its data is damaged");
}
