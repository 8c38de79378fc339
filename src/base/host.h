/* What an engine lends to every layer. */
#pragma once
#include "base/memory.h"
#include "base/status.h"

typedef struct Host {
    Memory *memory;
    Notices notices;     /* only for the thread that called the library */
    int threads;         /* at least 1 */
    struct Watch *watch; /* may be NULL */
} Host;
