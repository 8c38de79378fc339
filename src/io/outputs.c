#include "io/outputs.h"

#include <sys/stat.h>

photic_status check_not_output(const photic_model_options *options, const char *input, photic_error *error) {
    for (const char *const *output = options->outputs; output && *output; output++) {
        struct stat written, read;
        if (stat(*output, &written) != 0 || stat(input, &read) != 0) continue;
        if (written.st_dev == read.st_dev && written.st_ino == read.st_ino)
            return fail(error, PHOTIC_INVALID, "%s is an input, and will not be overwritten; choose another output",
                        *output);
    }
    return PHOTIC_OK;
}
