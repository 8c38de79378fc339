/* Names of outputs with placeholders, such as out/{model}/{view}.png. */
#pragma once
#include "paths.h"

typedef struct Labels {
    const char *input;
    const char *camera, *variant; /* NULL leaves the placeholder */
    long view, frame;             /* negative for none */
} Labels;

/* A number that the pattern has no place for goes before its extension. */
photic_status fill_pattern(const char *pattern, const Labels *labels, char path[PATH_MAX], photic_error *error);
