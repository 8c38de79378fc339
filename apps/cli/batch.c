#include "batch.h"

#include "report.h"

static photic_status run_series(Job *job, Series *series, const BatchHooks *hooks, photic_error *error) {
    TRY(job_load(job, series, error));
    job->is_alone = !series->frames.is_sequence;
    for (size_t i = 0; i < series_count(series) && !job->was_interrupted; i++) {
        if (hooks->claims && !hooks->claims(hooks->user, i)) continue;
        Shot shot;
        TRY(series_shot(series, i, &shot, error));
        TRY(job_aim(job, &shot, error));
        TRY(hooks->take_shot(job, error));
    }
    return PHOTIC_OK;
}

photic_status batch_run(const Arguments *arguments, const BatchHooks *hooks, photic_error *error) {
    if (!arguments->operand_count)
        return refuse(error, "a model or scene file is needed: photic render %s", RENDER_COMMAND.usage);
    if (arguments->operand_count > 1)
        return refuse(error, "\"%s\" follows the scene \"%s\"; render takes one scene, and its output after -o",
                      arguments->operands[1], arguments->operands[0]);
    Series series;
    TRY(series_parse(arguments, arguments->operands[0], &series, error));
    Job job = {.user = hooks->user};
    photic_status status = job_start(&job, arguments, error);
    if (status == PHOTIC_OK) status = run_series(&job, &series, hooks, error);
    job_end(&job);
    return status;
}
