#include "io/outputs.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "io/file.h"

static photic_status refuse_output(const char *output, photic_error *error) {
    return fail(error, PHOTIC_INVALID, "%s is an input, and will not be overwritten; choose another output", output);
}

static photic_status check_apart(const char *output, const char *input, photic_error *error) {
    struct stat written, read;
    if (stat(output, &written) != 0 || stat(input, &read) != 0) return PHOTIC_OK;
    return written.st_dev == read.st_dev && written.st_ino == read.st_ino ? refuse_output(output, error) : PHOTIC_OK;
}

void output_name(photic_output kind, char name[OUTPUT_NAME_SIZE]) {
    const char *names = PHOTIC_OUTPUT_NAMES;
    for (unsigned i = 0; i < kind; i++) names = strchr(names, '|') + 1;
    text_format(name, OUTPUT_NAME_SIZE, "%.*s", (int)strcspn(names, "|"), names);
}

void name_sibling(const char *path, const char *name, const char *extension, char sibling[SIBLING_SIZE]) {
    const char *dot = strrchr(path, '.') ? strrchr(path, '.') : path + strlen(path);
    text_format(sibling, SIBLING_SIZE, "%.*s.%s%s", (int)(dot - path), path, name, extension ? extension : dot);
}

static photic_status check_sibling(const char *output, const char *name, const char *extension, const char *input,
                                   photic_error *error) {
    char sibling[SIBLING_SIZE];
    name_sibling(output, name, extension, sibling);
    return check_apart(sibling, input, error);
}

/* The light groups are not known while a scene loads, so any name that the input suggests counts. */
static photic_status check_light_groups(const char *output, const char *input, photic_error *error) {
    const char *end = strrchr(input, '.');
    for (const char *start = strstr(input, ".light_"); start && start < end; start = strstr(start + 1, ".light_")) {
        char name[SIBLING_SIZE];
        text_format(name, sizeof name, "%.*s", (int)(end - start - 1), start + 1);
        TRY(check_sibling(output, name, NULL, input, error));
    }
    return check_sibling(output, "other_light", NULL, input, error);
}

static photic_status check_siblings(const char *output, uint32_t kinds, const char *input, photic_error *error) {
    if (kinds & (1u << PHOTIC_OUTPUT_ID | 1u << PHOTIC_OUTPUT_MASK))
        TRY(check_sibling(output, "names", ".json", input, error));
    if (path_has_extension(output, ".exr")) return check_sibling(output, "outputs", NULL, input, error);
    for (photic_output kind = 0; kind < PHOTIC_OUTPUT_COUNT; kind++) {
        char name[OUTPUT_NAME_SIZE];
        output_name(kind, name);
        if (kinds >> kind & 1) TRY(check_sibling(output, name, NULL, input, error));
    }
    if (kinds >> PHOTIC_OUTPUT_CRYPTOMATTE & 1) {
        for (int i = 0; i < 2; i++) TRY(check_sibling(output, MATTE_NAMES[i], NULL, input, error));
        TRY(check_sibling(output, "cryptomatte", ".exr", input, error));
    }
    for (int i = 0; i < 4 && kinds >> PHOTIC_OUTPUT_ID & 1; i++)
        TRY(check_sibling(output, ID_NAMES[i], NULL, input, error));
    return kinds >> PHOTIC_OUTPUT_LIGHT_GROUPS & 1 ? check_light_groups(output, input, error) : PHOTIC_OK;
}

photic_status check_not_output(const photic_model_options *options, const char *input, photic_error *error) {
    for (const char *const *output = options->outputs; output && *output; output++) {
        TRY(check_apart(*output, input, error));
        if (options->aov) TRY(check_siblings(*output, options->aov, input, error));
    }
    return !options->may_read || options->may_read(options->user, input) ? PHOTIC_OK : refuse_output(input, error);
}
