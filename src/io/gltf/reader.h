/* Checked reading of a glTF file's JSON. A reader keeps its first failure, and a getter that fails gives its fallback,
 * so a run of getters needs one check at its end. An owner may be NULL, and a null counts as absent. */
#pragma once
#include <jansson.h>

#include "base/memory.h"
#include "base/status.h"

typedef struct Gltf Gltf;

/* One for each thread. */
typedef struct Reader {
    Gltf *gltf;
    photic_status status;
    photic_error *error;
} Reader;

static inline bool is_ok(const Reader *reader) { return reader->status == PHOTIC_OK; }

/* Fails with a message that starts with the place of `owner`, and of `key` in it if that is not NULL. */
void refuse(Reader *reader, const json_t *owner, const char *key, const char *format, ...) PRINTF_LIKE(4);

/* Takes over the outcome of a call that was made, while all was well, with the reader's `error`. */
bool adopt(Reader *reader, const json_t *owner, photic_status status);

/* NULL after any failure. */
void *reader_allocate(Reader *reader, size_t count, size_t size);
bool reader_has_memory(Reader *reader, const void *allocated);

/* Counts memory that the file expands to, and refuses it past the limit. */
bool reader_spend(Reader *reader, const json_t *owner, size_t count, size_t size);

/* Runs tasks on all threads, each with a reader of its own, and takes over the failure of the earliest. */
typedef void (*ReaderTask)(Reader *reader, size_t index);
void reader_for_each(Reader *reader, size_t count, ReaderTask task);

const json_t *get_object(Reader *reader, const json_t *owner, const char *key);
const json_t *get_extension(Reader *reader, const json_t *owner, const char *name);
const json_t *get_array(Reader *reader, const json_t *owner, const char *key);
const json_t *get_list(Reader *reader, const json_t *owner, const char *key); /* an array of objects */
const char *get_text(Reader *reader, const json_t *owner, const char *key, const char *fallback);
bool get_flag(Reader *reader, const json_t *owner, const char *key, bool fallback);
double get_number(Reader *reader, const json_t *owner, const char *key, double fallback);
bool get_numbers(Reader *reader, const json_t *owner, const char *key, double *numbers, size_t count);
size_t get_size(Reader *reader, const json_t *owner, const char *key, size_t fallback); /* whole, and below 2^40 */
bool require(Reader *reader, const json_t *owner, const char *key);

/* Indices into `list`, or NONE. */
uint32_t get_index(Reader *reader, const json_t *owner, const char *key, const json_t *list);
uint32_t need_index(Reader *reader, const json_t *owner, const char *key, const json_t *list);
uint32_t index_at(Reader *reader, const json_t *array, size_t position, const json_t *list);

/* The position of a text among `choices`, which end with NULL. Absent, it is the first. */
int get_choice(Reader *reader, const json_t *owner, const char *key, const char *const *choices);

/* The item of `list` with this name or number. Refuses any other, and lists the names. */
uint32_t find_named(Reader *reader, const json_t *list, const char *kind, const char *name);
