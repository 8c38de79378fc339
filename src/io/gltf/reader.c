#include "io/gltf/reader.h"

#include <pthread.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "base/watch.h"
#include "io/gltf/gltf.h"

enum { PLACE_SIZE = 256 };

/* Places are searched for after a failure, so that reading a sound file spends nothing on them. */
static bool find_place(const json_t *from, const json_t *target, char *place, size_t length) {
    if (from == target) return true;
    if (length + 1 >= PLACE_SIZE) return false;
    void *member = json_object_iter((json_t *)from);
    for (size_t i = 0; member || i < json_array_size(from); i++) {
        const json_t *child = member ? json_object_iter_value(member) : json_array_get(from, i);
        if (json_is_object(child) || json_is_array(child)) {
            if (member)
                text_format(place + length, PLACE_SIZE - length, ".%s", json_object_iter_key(member));
            else
                text_format(place + length, PLACE_SIZE - length, "[%zu]", i);
            if (find_place(child, target, place, strlen(place))) return true;
        }
        if (member) member = json_object_iter_next((json_t *)from, member);
    }
    place[length] = 0;
    return false;
}

static void locate(Reader *reader, const json_t *owner, const char *key) {
    char place[PLACE_SIZE] = "";
    if (owner) find_place(reader->gltf->root, owner, place, 0);
    size_t length = strlen(place);
    if (key) text_format(place + length, sizeof place - length, ".%s", key);
    if (*place) error_locate(reader->error, reader->status, "%s", place + 1);
}

void refuse(Reader *reader, const json_t *owner, const char *key, const char *format, ...) {
    if (!is_ok(reader)) return;
    char cause[sizeof(photic_error)];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(cause, sizeof cause, format, arguments);
    va_end(arguments);
    reader->status = fail(reader->error, PHOTIC_INVALID, "%s", cause);
    locate(reader, owner, key);
}

bool adopt(Reader *reader, const json_t *owner, photic_status status) {
    if (is_ok(reader) && status != PHOTIC_OK) {
        reader->status = status;
        locate(reader, owner, NULL);
    }
    return is_ok(reader);
}

bool reader_has_memory(Reader *reader, const void *allocated) {
    if (!allocated && is_ok(reader)) reader->status = out_of_memory(reader->error);
    return allocated;
}

void *reader_allocate(Reader *reader, size_t count, size_t size) {
    void *block = is_ok(reader) ? memory_allocate(reader->gltf->memory, count, size) : NULL;
    reader_has_memory(reader, block);
    return block;
}

bool reader_spend(Reader *reader, const json_t *owner, size_t count, size_t size) {
    Gltf *gltf = reader->gltf;
    size_t bytes = 0, limit = GLTF_FREE_EXPANSION + GLTF_MAX_EXPANSION * gltf->input_bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > limit ||
        atomic_fetch_add(&gltf->spent_bytes, bytes) + bytes > limit)
        refuse(reader, owner, NULL, "the geometry expands past the limit of %d MiB plus %d times the model's size",
               GLTF_FREE_EXPANSION >> 20, GLTF_MAX_EXPANSION);
    return is_ok(reader);
}

typedef struct Tasks {
    Reader *caller;
    ReaderTask task;
    pthread_mutex_t lock;
    atomic_size_t first_failed;
    size_t count;
} Tasks;

static void run_task(void *context, size_t index, int worker) {
    (void)worker;
    Tasks *tasks = context;
    if (index > tasks->first_failed) return;
    photic_error error;
    Reader reader = {tasks->caller->gltf, PHOTIC_OK, &error};
    reader.status = watch_advance(reader.gltf->load.scene->host.watch, 1.0 / (double)tasks->count, &error);
    if (is_ok(&reader)) tasks->task(&reader, index);
    if (is_ok(&reader)) return;
    pthread_mutex_lock(&tasks->lock);
    if (index < tasks->first_failed) {
        tasks->first_failed = index;
        tasks->caller->status = fail(tasks->caller->error, reader.status, "%s", error.message);
    }
    pthread_mutex_unlock(&tasks->lock);
}

void reader_for_each(Reader *reader, size_t count, ReaderTask task) {
    Tasks tasks = {reader, task, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, count};
    if (is_ok(reader)) parallel_for(reader->gltf->load.scene->host.threads, count, run_task, &tasks);
}

static const json_t *get_value(const json_t *owner, const char *key) {
    const json_t *value = json_object_get(owner, key);
    return json_is_null(value) ? NULL : value;
}

static const json_t *get_typed(Reader *reader, const json_t *owner, const char *key, json_type type, const char *noun) {
    const json_t *value = get_value(owner, key);
    if (!value || type == (json_is_boolean(value) ? JSON_TRUE : json_is_number(value) ? JSON_REAL : json_typeof(value)))
        return value;
    refuse(reader, owner, key, "must be %s", noun);
    return NULL;
}

const json_t *get_object(Reader *reader, const json_t *owner, const char *key) {
    return get_typed(reader, owner, key, JSON_OBJECT, "an object");
}

const json_t *get_extension(Reader *reader, const json_t *owner, const char *name) {
    return get_object(reader, get_object(reader, owner, "extensions"), name);
}

const json_t *get_array(Reader *reader, const json_t *owner, const char *key) {
    return get_typed(reader, owner, key, JSON_ARRAY, "an array");
}

const json_t *get_list(Reader *reader, const json_t *owner, const char *key) {
    const json_t *list = get_array(reader, owner, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_is_object(json_array_get(list, i))) continue;
        refuse(reader, owner, key, "item %zu must be an object", i);
        return NULL;
    }
    return list;
}

const char *get_text(Reader *reader, const json_t *owner, const char *key, const char *fallback) {
    const json_t *value = get_typed(reader, owner, key, JSON_STRING, "a string");
    return value ? json_string_value(value) : fallback;
}

bool get_flag(Reader *reader, const json_t *owner, const char *key, bool fallback) {
    const json_t *value = get_typed(reader, owner, key, JSON_TRUE, "true or false");
    return value ? json_is_true(value) : fallback;
}

double get_number(Reader *reader, const json_t *owner, const char *key, double fallback) {
    const json_t *value = get_typed(reader, owner, key, JSON_REAL, "a number");
    return value ? json_number_value(value) : fallback;
}

bool get_numbers(Reader *reader, const json_t *owner, const char *key, double *numbers, size_t count) {
    const json_t *array = get_array(reader, owner, key);
    if (!array) return false;
    bool is_sound = json_array_size(array) == count;
    for (size_t i = 0; is_sound && i < count; i++) is_sound = json_is_number(json_array_get(array, i));
    if (!is_sound) refuse(reader, owner, key, "must be %zu numbers", count);
    for (size_t i = 0; is_sound && i < count; i++) numbers[i] = json_number_value(json_array_get(array, i));
    return is_sound;
}

static bool is_whole_below(const json_t *value, double limit) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number < limit && number == floor(number);
}

size_t get_size(Reader *reader, const json_t *owner, const char *key, size_t fallback) {
    const json_t *value = get_value(owner, key);
    if (is_whole_below(value, 0x1p40)) return (size_t)json_number_value(value);
    if (value) refuse(reader, owner, key, "must be a whole number from 0 to 2^40");
    return fallback;
}

bool require(Reader *reader, const json_t *owner, const char *key) {
    if (!get_value(owner, key)) refuse(reader, owner, key, "is missing");
    return is_ok(reader);
}

static uint32_t as_index(Reader *reader, const json_t *owner, const char *key, const json_t *value,
                         const json_t *list) {
    if (is_whole_below(value, (double)json_array_size(list))) return (uint32_t)json_number_value(value);
    if (json_is_number(value))
        refuse(reader, owner, key, "names item %.15g of a list of %zu", json_number_value(value),
               json_array_size(list));
    else if (value)
        refuse(reader, owner, key, "an index must be a number");
    return NONE;
}

uint32_t get_index(Reader *reader, const json_t *owner, const char *key, const json_t *list) {
    return as_index(reader, owner, key, get_value(owner, key), list);
}

uint32_t need_index(Reader *reader, const json_t *owner, const char *key, const json_t *list) {
    return require(reader, owner, key) ? get_index(reader, owner, key, list) : NONE;
}

uint32_t index_at(Reader *reader, const json_t *array, size_t position, const json_t *list) {
    return as_index(reader, array, NULL, json_array_get(array, position), list);
}

int get_choice(Reader *reader, const json_t *owner, const char *key, const char *const *choices) {
    const char *text = get_text(reader, owner, key, choices[0]);
    for (int i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0) return i;
    refuse(reader, owner, key, "\"%s\" is not a value that glTF allows here", text);
    return 0;
}

uint32_t find_named(Reader *reader, const json_t *list, const char *kind, const char *name) {
    char known[sizeof(photic_error) / 2] = "none";
    size_t count = json_array_size(list);
    for (size_t i = 0, length = 0; i < count; i++, length = strlen(known)) {
        const char *own = get_text(reader, json_array_get(list, i), "name", NULL);
        if (own && strcmp(own, name) == 0) return (uint32_t)i;
        if (own)
            text_format(known + length, sizeof known - length, "%s\"%s\"", i ? ", " : "", own);
        else
            text_format(known + length, sizeof known - length, "%s%zu", i ? ", " : "", i);
    }
    double number = 0;
    const char *end = name;
    if (text_read_number(&end, &number) && !*end && number >= 0 && number < (double)count && number == floor(number))
        return (uint32_t)number;
    refuse(reader, NULL, NULL, "there is no %s \"%s\"; the model has %s", kind, name, known);
    return NONE;
}
