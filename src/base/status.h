/* Reporting failures and notices. `error` may be NULL everywhere. */
#pragma once
#include "photic/base.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                               \
    do {                                        \
        photic_status tried_ = (call);          \
        if (tried_ != PHOTIC_OK) return tried_; \
    } while (0)

/* Records the cause and gives `status`. A macro, so that analysers see the value. */
#define fail(error, status, ...) (error_record(error, status, __VA_ARGS__), (status))
#define out_of_memory(error) fail(error, PHOTIC_OUT_OF_MEMORY, "out of memory")

void error_record(photic_error *error, photic_status status, const char *format, ...) PRINTF_LIKE(3);

/* Unless `status` is PHOTIC_OK, puts "place: " before the message. Returns `status`. */
photic_status error_locate(photic_error *error, photic_status status, const char *format, ...) PRINTF_LIKE(3);

typedef struct Notices {
    void (*callback)(void *user, const char *text);
    void *user;
} Notices;

void notify(const Notices *notices, const char *format, ...) PRINTF_LIKE(2);
