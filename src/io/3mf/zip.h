/* The entries of a ZIP archive in memory, stored or deflated, with or without the 64-bit extensions. */
#pragma once
#include "io/file.h"

typedef struct ZipEntry {
    const char *name; /* not ended by a zero */
    size_t name_length;
    uint64_t size, packed_size, offset;
    uint32_t method, flags, checksum;
} ZipEntry;

/* Free `entries.items` with memory_free, also after a failure. */
typedef struct Zip {
    Memory *memory;
    Bytes bytes;
    ARRAY(ZipEntry) entries; /* sorted by name */
    uint64_t packed_bytes_read;
} Zip;

photic_status zip_open(Memory *memory, Bytes bytes, Zip *zip, photic_error *error);

/* Ignores case and a leading slash. NULL if there is none. */
const ZipEntry *zip_find(const Zip *zip, const char *name);
photic_status zip_extract(Zip *zip, const ZipEntry *entry, Bytes *content, photic_error *error);
