/* The option table at run time: defaults, checks and lookups for the structs of photic.h. */
#pragma once
#include "base/memory.h"
#include "base/status.h"
#include "photic/option_table.h"

const photic_option_table *options_table(photic_group group);

/* Fills a group's struct with its defaults and its marker. */
void options_reset(photic_group group, void *options);

#define DECLARE_DEFAULTS(name, NAME)                             \
    static inline photic_##name##_options default_##name(void) { \
        photic_##name##_options options;                         \
        options_reset(PHOTIC_GROUP_##NAME, &options);            \
        return options;                                          \
    }
PHOTIC_GROUPS(DECLARE_DEFAULTS)
#undef DECLARE_DEFAULTS

static inline void *option_field(const photic_option *option, void *options) {
    return (char *)options + option->offset;
}

/* One of the `count` numbers of a field, whatever type stores it. Check a value before setting it. */
double option_get(const photic_option *option, const void *options, uint32_t index);
void option_reset(const photic_option *option, void *options); /* to its default */
void option_set(const photic_option *option, void *options, uint32_t index, double value);
photic_status option_check_value(const photic_option *option, double value, photic_error *error);

/* Refuses a struct without its marker or with a value out of range, naming the field. */
photic_status options_check(photic_group group, const void *options, photic_error *error);
photic_status options_check_marker(photic_group group, const void *options, photic_error *error);

/* Replaces each string of the struct by a copy, which options_free_texts releases. On failure all are NULL. */
photic_status options_copy_texts(Memory *memory, photic_group group, void *options, photic_error *error);
void options_free_texts(photic_group group, void *options);

/* Replaces `target` by a copy of `source` with strings of its own. After a failure it is as it was. */
photic_status options_assign(Memory *memory, photic_group group, void *target, const void *source, photic_error *error);
/* Compares the rows of the table, and no other fields. */
bool options_are_equal(photic_group group, const void *a, const void *b);

static inline bool is_given(double value) { return !isnan(value); }
