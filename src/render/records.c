#include "render/records.h"

#include <string.h>
#include <zlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they lie in memory");

/* A reader passes over records that it does not know, so this rises only if one changes its meaning. */
enum { FORMAT_VERSION = 1 };
enum { ALIGNMENT = 16 };

typedef struct FileHead {
    char magic[12];
    uint32_t version;
} FileHead;

typedef struct RecordHead {
    char name[RECORD_NAME_SIZE];
    uint64_t size;
} RecordHead;

static const FileHead HEAD = {"PHOTIC FILM", FORMAT_VERSION};

static size_t padding(size_t size) { return -size % ALIGNMENT; }

static void put(Records *records, const void *data, size_t size) {
    if (!size) return;
    records->checksum = (uint32_t)crc32_z(records->checksum, data, size);
    (void)fwrite(data, 1, size, records->file);
}

Records records_begin(FILE *file) {
    Records records = {.file = file};
    put(&records, &HEAD, sizeof HEAD);
    return records;
}

void records_write(Records *records, const char *name, const void *data, size_t size) {
    RecordHead head = {.size = size};
    memcpy(head.name, name, strnlen(name, sizeof head.name));
    put(records, &head, sizeof head);
    put(records, data, size);
    put(records, (const char[ALIGNMENT]){0}, padding(size));
}

void records_end(Records *records) { (void)fwrite(&records->checksum, sizeof records->checksum, 1, records->file); }

static const RecordHead *head_at(const Records *records, size_t place) {
    return (const RecordHead *)(records->data + place);
}

static size_t place_after(const Records *records, size_t place) {
    size_t size = head_at(records, place)->size;
    return place + sizeof(RecordHead) + size + padding(size);
}

static bool is_well_formed(const Records *records) {
    size_t place = sizeof HEAD;
    while (place + sizeof(RecordHead) <= records->size && head_at(records, place)->size < records->size)
        place = place_after(records, place);
    return place == records->size;
}

photic_status records_open(const uint8_t *data, size_t size, Records *records, photic_error *error) {
    uint32_t checksum = 0;
    if (size < sizeof HEAD + sizeof checksum || memcmp(data, HEAD.magic, sizeof HEAD.magic) != 0)
        return fail(error, PHOTIC_INVALID, "it is not a checkpoint or a part of a render");
    *records = (Records){.data = data, .size = size - sizeof checksum};
    memcpy(&checksum, data + records->size, sizeof checksum);
    if (checksum != crc32_z(0, data, records->size))
        return fail(error, PHOTIC_INVALID, "it is damaged or cut short: its checksum is wrong");
    uint32_t version = ((const FileHead *)data)->version;
    if (version > FORMAT_VERSION)
        return fail(error, PHOTIC_INVALID, "it has format version %u, and this release of Photic reads up to %d",
                    version, FORMAT_VERSION);
    return is_well_formed(records) ? PHOTIC_OK : fail(error, PHOTIC_INVALID, "it is damaged: a record passes its end");
}

const void *records_find(const Records *records, const char *name, size_t *size) {
    for (size_t place = sizeof HEAD; place < records->size; place = place_after(records, place)) {
        const RecordHead *head = head_at(records, place);
        *size = head->size;
        if (!strncmp(head->name, name, sizeof head->name)) return head + 1;
    }
    *size = 0;
    return NULL;
}

const void *records_view(Records *records, const char *name, size_t size) {
    size_t found = 0;
    const void *data = records_find(records, name, &found);
    return records_require(records, data && found == size, name) ? data : NULL;
}

void record_bytes(Records *records, const char *name, void *data, size_t size) {
    if (!is_reading(records)) {
        records_write(records, name, data, size);
        return;
    }
    const void *source = records_view(records, name, size);
    if (source && size) memcpy(data, source, size);
}
