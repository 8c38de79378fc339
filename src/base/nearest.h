/* Finding the name that a misspelt word was meant to be. */
#pragma once
#include <stddef.h>

/* Start with `word` alone, and offer each known name. */
typedef struct Nearest {
    const char *word;
    const char *name; /* NULL until one has been offered */
    size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *name); /* a NULL name is skipped */
