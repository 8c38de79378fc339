/* What OpenEXR's callbacks share, in reading and in writing. */
#pragma once
#include <openexr.h>
#include <stdatomic.h>

#include "base/text.h"
#include "io/image/codecs.h"

enum { EXR_CHUNK_COPIES = 3 }; /* that OpenEXR holds: plain, reordered and compressed */

typedef struct ExrStream {
    exr_context_t context;
    photic_status failure; /* what an error in OpenEXR means */
    atomic_bool has_cause;
    char cause[256];      /* its first message, which is the most exact */
    const uint8_t *bytes; /* what is read */
    FILE *file;           /* where is written */
    uint64_t size;        /* of the bytes, or where the file stands */
} ExrStream;

static inline void exr_note_error(exr_const_context_t context, exr_result_t code, const char *message) {
    void *user = NULL;
    if (exr_get_user_data(context, &user) != EXR_ERR_SUCCESS || !user) return;
    ExrStream *stream = user;
    if (!atomic_exchange(&stream->has_cause, true)) text_format(stream->cause, sizeof stream->cause, "%s", message);
    (void)code;
}

static inline exr_context_initializer_t exr_setup(ExrStream *stream) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = exr_note_error;
    setup.user_data = stream;
    return setup;
}

static inline photic_status exr_check(const ExrStream *stream, exr_result_t code, photic_error *error) {
    if (code == EXR_ERR_SUCCESS) return PHOTIC_OK;
    if (code == EXR_ERR_OUT_OF_MEMORY) return out_of_memory(error);
    return fail(error, stream->failure, "%s", stream->cause[0] ? stream->cause : exr_get_default_error_message(code));
}

/* For a function with `stream` and `error` in scope. */
#define TRY_EXR(call) TRY(exr_check(stream, call, error))
