/* photic view: a model or a scene file, live in a browser. */
#include <dlfcn.h>
#include <stdlib.h>

#include "../viewer/viewer.h"
#include "arguments.h"
#include "report.h"

static photic_status apply_flags(const void *arguments, photic_group group, void *options, photic_error *error) {
    return arguments_apply(arguments, group, options, error);
}

static const char *value_or(const Arguments *arguments, const char *flag, const char *preset) {
    const char *value = argument_value(arguments, flag);
    return value ? value : preset;
}

static photic_status read_whole(const char *flag, const char *text, long most, long *number, photic_error *error) {
    char *end = NULL;
    *number = strtol(text, &end, 10);
    if (!*end && *number >= 0 && *number <= most) return PHOTIC_OK;
    return refuse(error, "--%s must be a whole number from 0 to %ld, not \"%s\"", flag, most, text);
}

static photic_status run_view(const Arguments *arguments, photic_error *error) {
    if (arguments->operand_count > 1)
        return refuse(error, "\"%s\" follows the scene; view takes one scene", arguments->operands[1]);
    ViewerOptions options = {.file = arguments->operand_count ? arguments->operands[0] : NULL,
                             .host = value_or(arguments, "host", "127.0.0.1"),
                             .port = value_or(arguments, "port", "0"),
                             .is_size_fixed = argument_value(arguments, "size"),
                             .apply_flags = apply_flags,
                             .flags = arguments};
    long port = 0, limit = 0;
    TRY(read_whole("port", options.port, UINT16_MAX, &port, error));
    TRY(read_whole("upload-limit", value_or(arguments, "upload-limit", "1024"), 1L << 24, &limit, error));
    options.upload_limit = (uint64_t)limit << 20;

    void *module = dlopen(VIEWER_MODULE, RTLD_NOW);
    ViewerRun *run = module ? (ViewerRun *)dlsym(module, VIEWER_ENTRY) : NULL;
    if (!run) return fail(error, PHOTIC_UNAVAILABLE, "this Photic was built without the viewer (%s)", dlerror());
    return run(&options, error);
}

const Command VIEW_COMMAND = {
    .name = "view",
    .usage = "[SCENE] [options]",
    .summary = "Look at a model or a scene file in a browser, and change it live",
    .details = "Prints an address to open. Whoever has it can see the scene and change it. Ctrl-C ends the viewer.",
    .groups = GROUP_BIT(ENGINE) | GROUP_BIT(RENDER) | GROUP_BIT(DISPLAY) | GROUP_BIT(MODEL) | GROUP_BIT(ENVIRONMENT) |
              GROUP_BIT(BACKDROP) | GROUP_BIT(CAMERA) | GROUP_BIT(LOOP),
    .own_flags =
        (const OwnFlag[]){{"host", "ADDRESS", "Where to listen; 0.0.0.0 lets other machines in [127.0.0.1]", 0},
                          {"port", "N", "The port to listen on; 0 takes a free one [0]", 0},
                          {"upload-limit", "MIB", "Room for all files dropped on the page; 0 refuses them [1024]", 0},
                          {0}},
    .common_flags = (const char *const[]){"size", "samples", "camera", "orbit", "environment", "backdrop", "floor",
                                          "exposure", "denoise", "variant", "device", "threads", NULL},
    .run = run_view};
