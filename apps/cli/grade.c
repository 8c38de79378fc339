/* photic grade: from saved radiance to a finished picture. */
#include "arguments.h"
#include "json_output.h"
#include "report.h"

static photic_status grade(const Arguments *arguments, photic_engine *engine, const char *input, const char *output,
                           photic_error *error) {
    photic_display_options options = photic_display_defaults();
    photic_display *display = NULL;
    TRY(arguments_apply(arguments, PHOTIC_GROUP_DISPLAY, &options, error));
    TRY(photic_display_create(engine, &options, &display, error));
    report_status("Finishing the picture");
    photic_status status = photic_display_grade(display, input, output, error);
    clear_status();
    photic_display_destroy(display);
    return status;
}

static photic_status run_grade(const Arguments *arguments, photic_error *error) {
    const char *output = argument_value(arguments, "output");
    if (arguments->operand_count != 1 || !output)
        return refuse(error, "one image and an output file are needed: photic grade %s", GRADE_COMMAND.usage);
    const char *input = arguments->operands[0];
    if (is_same_file(input, output)) return refuse(error, "%s is an input, and will not be overwritten", input);

    photic_engine_options options = photic_engine_defaults();
    photic_engine *engine = NULL;
    options.notice = report_notice;
    TRY(arguments_apply(arguments, PHOTIC_GROUP_ENGINE, &options, error));
    TRY(photic_engine_create(&options, &engine, error));
    photic_status status = grade(arguments, engine, input, output, error);
    photic_engine_destroy(engine);
    return status;
}

const Command GRADE_COMMAND = {
    .name = "grade",
    .usage = "IN.exr -o OUT [options]",
    .summary = "Denoise and tone-map a saved render",
    .details = "IN is linear radiance: an .exr, .pfm or .hdr. An EXR's albedo and normal layers guide the denoiser.",
    .groups = GROUP_BIT(ENGINE) | GROUP_BIT(DISPLAY),
    .own_flags =
        (const OwnFlag[]){{"output", "FILE", "A .png, .jpg or .webp picture, or radiance as .exr or .pfm", 'o'}, {0}},
    .common_flags = (const char *const[]){"denoise", "exposure", "tone-map", "contrast", "saturation", "temperature",
                                          "tint", "vignette", "bloom", "upscale", "bits", NULL},
    .run = run_grade};
