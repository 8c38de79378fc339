#include "io/outputs.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "io/file.h"

static photic_status check_apart(const char *output, const char *input, photic_error *error) {
    struct stat written, read;
    if (stat(output, &written) != 0 || stat(input, &read) != 0) return PHOTIC_OK;
    if (written.st_dev != read.st_dev || written.st_ino != read.st_ino) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "%s is an input, and will not be overwritten; choose another output", output);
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

photic_status check_not_output(const photic_model_options *options, const char *input, photic_error *error) {
    for (const char *const *output = options->outputs; output && *output; output++) {
        TRY(check_apart(*output, input, error));
        for (photic_output kind = 0; kind < PHOTIC_OUTPUT_COUNT && !path_has_extension(*output, ".exr"); kind++) {
            if (!(options->aov >> kind & 1)) continue;
            char name[OUTPUT_NAME_SIZE], sibling[SIBLING_SIZE];
            output_name(kind, name);
            name_sibling(*output, name, NULL, sibling);
            TRY(check_apart(sibling, input, error));
        }
    }
    return PHOTIC_OK;
}
