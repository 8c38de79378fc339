/* Jansson's allocator can be replaced only for the whole process, so its memory is estimated. */
#pragma once
#include "base/memory.h"

/* A claim for parsing this text and keeping the result. */
void *json_claim(Memory *memory, const uint8_t *text, size_t size);
