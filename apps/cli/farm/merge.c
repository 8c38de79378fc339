/* photic merge: from the parts of a split render to its picture. */
#include <stdlib.h>
#include <string.h>

#include "../batch.h"
#include "../report.h"
#include "recipe.h"
#include "request.h"

#define USAGE "PART... -o OUT [options]"

typedef struct Merge {
    const Arguments *given;
    const char *scene; /* NULL leaves it to the first part */
    char *recipe;
    Flags render_flags;
    Arguments none, recalled;
} Merge;

static void keep_recipe(void *merge, const char *note) { ((Merge *)merge)->recipe = strdup(note); }

static photic_status recall_flags(Merge *merge, photic_error *error) {
    const char *part = merge->given->operands[0], *scene = NULL;
    photic_engine_options options = photic_engine_defaults();
    photic_engine *engine = NULL;
    TRY(arguments_apply(merge->given, PHOTIC_GROUP_ENGINE, &options, error));
    options.device = PHOTIC_DEVICE_CPU;
    TRY(photic_engine_create(&options, &engine, error));
    photic_status status = photic_checkpoint_read_note(engine, part, keep_recipe, merge, error);
    photic_engine_destroy(engine);
    TRY(status);
    if (!merge->recipe) return out_of_memory(error);
    flags_of(&RENDER_COMMAND, &merge->render_flags);
    merge->none.flags = &merge->render_flags;
    merge->recalled = arguments_over(&merge->none);
    TRY(locate(error, recipe_read(merge->recipe, &merge->recalled, &scene, error), part));
    if (merge->scene) return PHOTIC_OK;
    merge->scene = scene;
    if (is_regular_file(scene)) return PHOTIC_OK;
    return refuse(error, "%s: its scene \"%s\" is not there; say where it is with --scene-file", part, scene);
}

static photic_status keep_part(const Job *job, const Request *request, const char *part, photic_error *error) {
    const char *written[] = {job->shot.output, job->shot.stats_file, request->checkpoint};
    for (size_t i = 0; i < sizeof written / sizeof *written; i++)
        if (*written[i] && is_same_file(written[i], part)) return refuse_overwriting(error, part);
    return PHOTIC_OK;
}

static photic_status report_gaps(const Job *job, photic_error *error) {
    photic_part whole;
    TRY(photic_render_get_part(job->render, &whole, error));
    uint64_t planned = (uint64_t)job->settings.render.samples;
    if (planned < whole.end) planned = whole.end;
    double samples = photic_render_get_stats(job->render).samples;
    if (samples < (double)planned)
        report("the parts hold %.10g of the %llu samples a pixel", samples, (unsigned long long)planned);
    return PHOTIC_OK;
}

static photic_status merge_shot(Job *job, photic_error *error) {
    const Arguments *given = ((const Merge *)job->user)->given;
    Request request;
    TRY(request_parse(given, &request, error));
    TRY(request_complete(&request, job, true, error));
    TRY(job_build(job, error));
    report_status("Merging");
    for (size_t i = 0; i < given->operand_count; i++) {
        TRY(keep_part(job, &request, given->operands[i], error));
        TRY(photic_render_merge(job->render, given->operands[i], error));
    }
    TRY(report_gaps(job, error));
    return request_finish(&request, job, error);
}

static photic_status run_merge(const Arguments *arguments, photic_error *error) {
    if (!arguments->operand_count || !argument_value(arguments, "output"))
        return refuse(error, "parts and an output file are needed: photic merge " USAGE);
    Merge merge = {.given = arguments, .scene = argument_value(arguments, "scene-file")};
    photic_status status = recall_flags(&merge, error);
    Arguments all = *arguments;
    all.base = &merge.recalled;
    all.operands = &merge.scene;
    all.operand_count = 1;
    if (status == PHOTIC_OK) status = batch_run(&all, &(BatchHooks){.take_shot = merge_shot, .user = &merge}, error);
    arguments_free(&merge.recalled);
    free(merge.recipe);
    return status;
}

const Command MERGE_COMMAND = {
    .name = "merge",
    .usage = USAGE,
    .summary = "Merge the parts of a split render into its image",
    .details = "Each PART comes from photic render --sample-range. The first one's scene is loaded again with its\n"
               "flags, for the denoiser and the surface outputs. Options here win over those.",
    .groups = RENDER_GROUPS,
    .own_flags =
        (const OwnFlag[]){{"output", "FILE", "A .png, .jpg or .webp picture, or radiance as .exr or .pfm", 'o'},
                          {"scene-file", "FILE", "The parts' model or scene file, if it has moved", 0},
                          {"checkpoint", "FILE", "Keep the merged samples too, to resume or to merge again", 0},
                          {"stats", "FILE.json", "Write times, memory and counts; - is standard output", 0},
                          {0}},
    .common_flags = (const char *const[]){"aov", "denoise", "exposure", "tone-map", "device", "threads", NULL},
    .run = run_merge};
