/* The container of a checkpoint: named records between a version and a checksum. docs/farms.md gives the layout. */
#pragma once
#include <stdio.h>

#include "base/memory.h"
#include "base/status.h"

enum { RECORD_NAME_SIZE = 40 };

/* Writes if it has a file, and otherwise reads. So one list of fields serves both ways. */
typedef struct Records {
    FILE *file;
    uint32_t checksum;
    const uint8_t *data; /* aligned for quads */
    size_t size;
    const char *flaw; /* the first field that was missing or wrong */
} Records;

Records records_begin(FILE *file);
void records_end(Records *records);

/* Checks the version, the checksum and that every record lies inside. `data` is borrowed. */
photic_status records_open(const uint8_t *data, size_t size, Records *records, photic_error *error);
/* NULL if there is none. */
const void *records_find(const Records *records, const char *name, size_t *size);
/* NULL, and a flaw, unless there is one of that size. */
const void *records_view(Records *records, const char *name, size_t size);

void records_write(Records *records, const char *name, const void *data, size_t size);
void record_bytes(Records *records, const char *name, void *data, size_t size);
#define record(records, name, field) record_bytes(records, name, &(field), sizeof(field))

static inline bool is_reading(const Records *records) { return !records->file; }

/* Notes a flaw unless what was read `holds`. Returns whether all is well so far. */
static inline bool records_require(Records *records, bool holds, const char *name) {
    if (is_reading(records) && !holds && !records->flaw) records->flaw = name;
    return !records->flaw;
}
