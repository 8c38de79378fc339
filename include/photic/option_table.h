/* The option table, for programs that make command lines, forms or bindings from it. Include photic.h, not this file.
 */
#ifndef PHOTIC_OPTION_TABLE_H
#define PHOTIC_OPTION_TABLE_H

#include "base.h"

#define PHOTIC_GROUP_CONSTANT(name, NAME) PHOTIC_GROUP_##NAME,
typedef enum { PHOTIC_GROUPS(PHOTIC_GROUP_CONSTANT) PHOTIC_GROUP_COUNT } photic_group;

typedef enum {
    PHOTIC_OPTION_FLAG,
    PHOTIC_OPTION_INTEGER,
    PHOTIC_OPTION_NUMBER,
    PHOTIC_OPTION_NUMBERS,
    PHOTIC_OPTION_COLOR,
    PHOTIC_OPTION_SIZE,
    PHOTIC_OPTION_CHOICE,
    PHOTIC_OPTION_TEXT,
    PHOTIC_OPTION_PATH,
    PHOTIC_OPTION_MAP,
    PHOTIC_OPTION_SET /* of its choices, written with commas between them */
} photic_option_kind;

typedef struct photic_option {
    const char *name, *help;
    const char *choices; /* separated by | */
    photic_option_kind kind;
    uint32_t count;        /* how many numbers it holds */
    uint32_t preset_count; /* how many the default lists; the last one repeats */
    double preset[3], min, max;
    size_t offset, size; /* of its field */
    bool takes_one;      /* a single number may stand for all of them, as in a colour or a scale */
} photic_option;

typedef struct photic_option_table {
    const char *name;
    const photic_option *options;
    size_t count;
    size_t struct_size;
} photic_option_table;

PHOTIC_API const photic_option_table *photic_option_table_of(photic_group group); /* NULL past the last group */

/* Sets the field `name` of a group's struct from text such as 1280x720, 0,1,5 or #ff8800. A string field keeps
 * pointing at `text`. */
PHOTIC_API photic_status photic_option_parse(photic_group group, void *options, const char *name, const char *text,
                                             photic_error *error);

/* Before the field `name` is set over older values, such as a scene file's: resets those that say the same thing in
 * another way, as a camera's `position` does for its `orbit`. */
PHOTIC_API void photic_option_reset_rivals(photic_group group, void *options, const char *name);

/* Of `count` names, the one that `word` most likely misspells, to offer in a message. NULL if there are none. */
PHOTIC_API const char *photic_option_nearest(const char *word, const char *const *names, size_t count);

#endif
