#include "base/options.h"

#include <string.h>

/* Each row of photic/options.h becomes one or two photic_option entries for the struct called Options. */
#define UNPACK(...) __VA_ARGS__
#define FIRST(first, ...) (first)
#define ENTRY(KIND, field, ...)           \
    {.kind = PHOTIC_OPTION_##KIND,        \
     .name = #field,                      \
     .offset = offsetof(Options, field),  \
     .size = sizeof((Options *)0)->field, \
     __VA_ARGS__},
#define LENGTH_OF(presets) (sizeof((double[]){UNPACK presets}) / sizeof(double))
#define RANGED(KIND, field, length, presets, low, high, text, ...)                                        \
    ENTRY(KIND, field, .count = (length), .preset = {UNPACK presets}, .preset_count = LENGTH_OF(presets), \
          .min = (low), .max = (high), .help = (text), __VA_ARGS__)
#define IS_FACTOR(presets) (LENGTH_OF(presets) == 1 && FIRST presets == 1)
#define ROW(kind, ...) ROW_##kind(__VA_ARGS__)
#define ROW_FLAG(field, preset, text) RANGED(FLAG, field, 1, (preset), 0, 1, text)
#define ROW_INTEGER(field, preset, ...) RANGED(INTEGER, field, 1, (preset), __VA_ARGS__)
#define ROW_NUMBER(field, preset, ...) RANGED(NUMBER, field, 1, (preset), __VA_ARGS__)
#define ROW_NUMBERS(field, length, presets, ...) \
    RANGED(NUMBERS, field, length, presets, __VA_ARGS__, .takes_one = IS_FACTOR(presets))
#define ROW_COLOR(field, ...) RANGED(COLOR, field, 3, __VA_ARGS__, .takes_one = true)
#define ROW_SIZE(field, ...) RANGED(SIZE, field, 2, __VA_ARGS__)
#define ROW_CHOICE(field, type, names, text) \
    ENTRY(CHOICE, field, .count = 1, .preset_count = 1, .choices = (names), .help = (text))
#define ROW_SET(field, names, text) ENTRY(SET, field, .count = 1, .preset_count = 1, .choices = (names), .help = (text))
#define ROW_TEXT(field, text) ENTRY(TEXT, field, .help = (text))
#define ROW_PATH(field, text) ENTRY(PATH, field, .help = (text))
#define ROW_MAP(field, text) ENTRY(MAP, field, .help = (text))
#define ROW_INPUT(field, ...) ROW_NUMBER(field, __VA_ARGS__) ROW_MAP(field##_map, "Multiplies " #field)
#define ROW_COLOR_INPUT(field, ...) ROW_COLOR(field, __VA_ARGS__) ROW_MAP(field##_map, "Multiplies " #field)

const photic_option_table *options_table(photic_group group) {
    switch (group) {
#define X(name, NAME)                                                                                        \
    case PHOTIC_GROUP_##NAME: {                                                                              \
        typedef photic_##name##_options Options;                                                             \
        static const photic_option ROWS[] = {PHOTIC_##NAME##_OPTIONS(ROW)};                                  \
        static const photic_option_table TABLE = {#name, ROWS, sizeof ROWS / sizeof *ROWS, sizeof(Options)}; \
        return &TABLE;                                                                                       \
    }
        PHOTIC_GROUPS(X)
#undef X
    default: return NULL;
    }
}

static uint32_t marker_of(photic_group group) { return 0x70686f00u + group; }

double option_get(const photic_option *option, const void *options, uint32_t index) {
    const void *field = (const char *)options + option->offset;
    switch (option->kind) {
    case PHOTIC_OPTION_FLAG: return *(const bool *)field;
    case PHOTIC_OPTION_SET:
    case PHOTIC_OPTION_CHOICE: return *(const int *)field;
    case PHOTIC_OPTION_INTEGER:
    case PHOTIC_OPTION_SIZE: return (double)((const int64_t *)field)[index];
    default: return ((const double *)field)[index];
    }
}

void option_set(const photic_option *option, void *options, uint32_t index, double value) {
    void *field = option_field(option, options);
    switch (option->kind) {
    case PHOTIC_OPTION_FLAG: *(bool *)field = value != 0; break;
    case PHOTIC_OPTION_SET:
    case PHOTIC_OPTION_CHOICE: *(int *)field = (int)value; break;
    case PHOTIC_OPTION_INTEGER:
    case PHOTIC_OPTION_SIZE: ((int64_t *)field)[index] = (int64_t)value; break;
    default: ((double *)field)[index] = value;
    }
}

void option_reset(const photic_option *option, void *options) {
    memset(option_field(option, options), 0, option->size);
    for (uint32_t i = 0; i < option->count; i++)
        option_set(option, options, i, option->preset[i < option->preset_count ? i : option->preset_count - 1]);
}

void options_reset(photic_group group, void *options) {
    const photic_option_table *table = options_table(group);
    memset(options, 0, table->struct_size);
    *(uint32_t *)options = marker_of(group);
    for (size_t i = 0; i < table->count; i++) option_reset(&table->options[i], options);
}

photic_status option_check_value(const photic_option *option, double value, photic_error *error) {
    double max = option->max;
    for (const char *c = option->choices; c && *c; c++) max += *c == '|';
    if (option->kind == PHOTIC_OPTION_SET) max = exp2(max + 1) - 1;
    if (value >= option->min && value <= max) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "%s must be from %.10g to %.10g, not %.10g", option->name, option->min, max,
                value);
}

photic_status options_check_marker(photic_group group, const void *options, photic_error *error) {
    if (*(const uint32_t *)options == marker_of(group)) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "the options did not start from photic_%s_defaults()",
                options_table(group)->name);
}

photic_status options_check(photic_group group, const void *options, photic_error *error) {
    TRY(options_check_marker(group, options, error));
    const photic_option_table *table = options_table(group);
    for (const photic_option *option = table->options; option < table->options + table->count; option++) {
        if (!option->count || (!is_given(option->preset[0]) && !is_given(option_get(option, options, 0)))) continue;
        for (uint32_t i = 0; i < option->count; i++)
            TRY(option_check_value(option, option_get(option, options, i), error));
    }
    return PHOTIC_OK;
}

static char **text_field(const photic_option *option, void *options) {
    bool is_text = option->kind == PHOTIC_OPTION_TEXT || option->kind == PHOTIC_OPTION_PATH;
    return is_text ? option_field(option, options) : NULL;
}

photic_status options_copy_texts(Memory *memory, photic_group group, void *options, photic_error *error) {
    const photic_option_table *table = options_table(group);
    bool complete = true;
    for (size_t i = 0; i < table->count; i++) {
        char **text = text_field(&table->options[i], options);
        if (!text || !*text) continue;
        *text = memory_copy_text(memory, *text);
        if (!*text) complete = false;
    }
    if (complete) return PHOTIC_OK;
    options_free_texts(group, options);
    return out_of_memory(error);
}

void options_free_texts(photic_group group, void *options) {
    const photic_option_table *table = options_table(group);
    for (size_t i = 0; i < table->count; i++) {
        char **text = text_field(&table->options[i], options);
        if (!text) continue;
        memory_free(*text);
        *text = NULL;
    }
}

photic_status options_assign(Memory *memory, photic_group group, void *target, const void *source,
                             photic_error *error) {
    union {
#define X(name, NAME) photic_##name##_options name;
        PHOTIC_GROUPS(X)
#undef X
    } copy;
    size_t size = options_table(group)->struct_size;
    memcpy(&copy, source, size);
    TRY(options_copy_texts(memory, group, &copy, error));
    options_free_texts(group, target);
    memcpy(target, &copy, size);
    return PHOTIC_OK;
}

bool options_are_equal(photic_group group, const void *a, const void *b) {
    const photic_option_table *table = options_table(group);
    for (const photic_option *option = table->options; option < table->options + table->count; option++) {
        char **first = text_field(option, (void *)a), **second = text_field(option, (void *)b);
        if (first && *first && *second
                ? strcmp(*first, *second) != 0
                : memcmp(option_field(option, (void *)a), option_field(option, (void *)b), option->size) != 0)
            return false;
    }
    return true;
}
