/* The files of page/, built in. */
#pragma once
#include <stddef.h>

typedef struct PageFile {
    const char *name;
    size_t size;
    const char *bytes;
} PageFile;

extern const PageFile PAGE_FILES[]; /* ends in a NULL name */
