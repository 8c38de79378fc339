#include "base/option_input.h"

#include <stdlib.h>
#include <string.h>

#include "base/image.h"
#include "base/text.h"

const photic_option *option_find(photic_group group, const char *name) {
    const photic_option_table *table = options_table(group);
    for (size_t i = 0; i < table->count; i++)
        if (!strcmp(table->options[i].name, name)) return &table->options[i];
    return NULL;
}

void options_offer(photic_group group, Nearest *nearest) {
    const photic_option_table *table = options_table(group);
    for (size_t i = 0; i < table->count; i++) nearest_offer(nearest, table->options[i].name);
}

photic_status refuse_unknown(const char *noun, const Nearest *nearest, photic_error *error) {
    if (!nearest->name)
        return fail(error, PHOTIC_INVALID, "unknown %s \"%.200s\"; none has a name", noun, nearest->word);
    return fail(error, PHOTIC_INVALID, "unknown %s \"%.200s\"; the nearest is \"%.200s\"", noun, nearest->word,
                nearest->name);
}

static void describe(const photic_option *option, char *text, size_t size) {
    static const char *const FORMS[] = {[PHOTIC_OPTION_FLAG] = "true or false",
                                        [PHOTIC_OPTION_INTEGER] = "a whole number",
                                        [PHOTIC_OPTION_NUMBER] = "a number",
                                        [PHOTIC_OPTION_COLOR] =
                                            "a colour (three linear numbers, one number, or sRGB as \"#rrggbb\")",
                                        [PHOTIC_OPTION_SIZE] = "two whole numbers, width and height",
                                        [PHOTIC_OPTION_TEXT] = "a string",
                                        [PHOTIC_OPTION_PATH] = "a file name",
                                        [PHOTIC_OPTION_MAP] = "a texture"};
    if (option->choices)
        text_format(text, size, "%s of %s", option->kind == PHOTIC_OPTION_SET ? "none or some" : "one",
                    option->choices);
    else if (option->kind == PHOTIC_OPTION_NUMBERS)
        text_format(text, size, "%u numbers%s", option->count, option->takes_one ? " or one" : "");
    else
        text_format(text, size, "%s", FORMS[option->kind]);
}

photic_status option_refuse(const photic_option *option, const char *found, photic_error *error) {
    char wanted[512];
    describe(option, wanted, sizeof wanted);
    return fail(error, PHOTIC_INVALID, "%s must be %s, not %s", option->name, wanted, found);
}

static bool is_whole(const photic_option *option) {
    return option->kind == PHOTIC_OPTION_INTEGER || option->kind == PHOTIC_OPTION_SIZE;
}

static bool is_numeric(const photic_option *option) {
    return option->count && option->kind != PHOTIC_OPTION_FLAG && !option->choices;
}

photic_status option_set_numbers(const photic_option *option, void *options, const double *numbers, size_t count,
                                 photic_error *error) {
    char found[64];
    if (!is_numeric(option) || (count != option->count && !(count == 1 && option->takes_one))) {
        text_format(found, sizeof found, "%zu numbers", count);
        return option_refuse(option, count == 1 ? "a number" : found, error);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(option_check_value(option, numbers[i], error));
        if (!is_whole(option) || numbers[i] == floor(numbers[i])) continue;
        text_format(found, sizeof found, "%.15g", numbers[i]);
        return option_refuse(option, found, error);
    }
    for (uint32_t i = 0; i < option->count; i++) option_set(option, options, i, numbers[count == 1 ? 0 : i]);
    return PHOTIC_OK;
}

/* Where `word` comes in a list such as "first|second", or -1. */
static int position_among(const char *choices, const char *word) {
    for (int position = 0;; position++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && !memcmp(choices, word, length)) return position;
        if (!choices[length]) return -1;
        choices += length + 1;
    }
}

static bool read_hex_color(const char *word, double color[3]) {
    if (word[0] != '#') return false;
    size_t digits = strspn(word + 1, "0123456789abcdefABCDEF");
    if (word[1 + digits] || (digits != 3 && digits != 6)) return false;
    unsigned long bits = strtoul(word + 1, NULL, 16), width = digits / 3 * 4, largest = (1ul << width) - 1;
    for (unsigned long i = 0; i < 3; i++)
        color[i] = fmin(1, srgb_decode((float)(bits >> (2 - i) * width & largest) / (float)largest));
    return true;
}

static photic_status set_members(const photic_option *option, void *options, const char *list, photic_error *error) {
    uint32_t members = 0;
    for (bool goes_on = strcmp(list, "none") != 0; goes_on;) {
        list += strspn(list, " ");
        char word[64], found[128];
        text_format(word, sizeof word, "%.*s", (int)strcspn(list, ","), list);
        int position = position_among(option->choices, word);
        text_format(found, sizeof found, "\"%s\"", word);
        if (position < 0) return option_refuse(option, found, error);
        members |= 1u << position;
        list += strcspn(list, ",");
        goes_on = *list++;
    }
    option_set(option, options, 0, members);
    return PHOTIC_OK;
}

photic_status option_set_word(const photic_option *option, void *options, const char *word, photic_error *error) {
    if (option->kind == PHOTIC_OPTION_SET) return set_members(option, options, word, error);
    if (option->kind == PHOTIC_OPTION_TEXT || (option->kind == PHOTIC_OPTION_PATH && *word)) {
        *(const char **)option_field(option, options) = word;
        return PHOTIC_OK;
    }
    double color[3];
    if (option->kind == PHOTIC_OPTION_COLOR && read_hex_color(word, color))
        return option_set_numbers(option, options, color, 3, error);
    const char *choices = option->kind == PHOTIC_OPTION_FLAG ? "false|true" : option->choices;
    int position = choices ? position_among(choices, word) : -1;
    if (position >= 0) {
        option_set(option, options, 0, position);
        return PHOTIC_OK;
    }
    char found[128];
    text_format(found, sizeof found, "\"%.100s\"", word);
    return option_refuse(option, found, error);
}

size_t option_read_numbers(const photic_option *option, const char *text, double numbers[OPTION_MAX_COUNT]) {
    const char *separators = option->kind == PHOTIC_OPTION_SIZE ? ",xX" : ",";
    for (size_t count = 0; count < OPTION_MAX_COUNT; text++) {
        /* Cut out first, or the size 0x10 would be read as one hexadecimal number. */
        char number[64];
        size_t length = strcspn(text, separators);
        if (length >= sizeof number) return 0;
        memcpy(number, text, length);
        number[length] = 0;
        const char *end = number;
        if (!text_read_number(&end, &numbers[count++]) || end[strspn(end, " \t")]) return 0;
        text += length;
        if (!*text) return count;
    }
    return 0;
}

photic_status option_parse(const photic_option *option, void *options, const char *text, photic_error *error) {
    double numbers[OPTION_MAX_COUNT];
    size_t count = is_numeric(option) ? option_read_numbers(option, text, numbers) : 0;
    return count ? option_set_numbers(option, options, numbers, count, error)
                 : option_set_word(option, options, text, error);
}
