/* Setting options from what people write. A refused value leaves its field as it was. */
#pragma once
#include "base/nearest.h"
#include "base/options.h"

enum { OPTION_MAX_COUNT = 16 }; /* of the numbers in one field */

const photic_option *option_find(photic_group group, const char *name); /* NULL if there is none */
void options_offer(photic_group group, Nearest *nearest);

/* Refuses nearest->word as an unknown `noun`, such as "key", and offers the nearest name. */
photic_status refuse_unknown(const char *noun, const Nearest *nearest, photic_error *error);

/* Refuses what `found` describes, and says what the option takes. */
photic_status option_refuse(const photic_option *option, const char *found, photic_error *error);

/* Checks how many they are, their range, and that they are whole where they must be. */
photic_status option_set_numbers(const photic_option *option, void *options, const double *numbers, size_t count,
                                 photic_error *error);

/* Takes the name of a choice, a colour in sRGB hex, true or false, or a string, which is not copied. */
photic_status option_set_word(const photic_option *option, void *options, const char *word, photic_error *error);

/* Reads numbers with commas between them; a size may have an x. Gives how many, or 0 for any other text. */
size_t option_read_numbers(const photic_option *option, const char *text, double numbers[OPTION_MAX_COUNT]);

/* Takes either of these forms. */
photic_status option_parse(const photic_option *option, void *options, const char *text, photic_error *error);
