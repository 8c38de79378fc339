/* photic render: from models and scene files to image files. */
#include "batch.h"

static photic_status render_shot(Job *job, photic_error *error) {
    TRY(job_build(job, error));
    TRY(job_sample(job, error));
    return job_save(job, error);
}

static photic_status run_render(const Arguments *arguments, photic_error *error) {
    return batch_run(arguments, &(BatchHooks){.take_shot = render_shot}, error);
}

const OwnFlag RENDER_FLAGS[] = {
    {"output", "FILE", "A .png, .jpg or .webp picture, or radiance as .exr or .pfm", 'o'},
    {"stats", "FILE.json", "Write times, memory and counts; - is standard output", 0},
    {"save-every", "SECONDS", "Finish and write the picture so far at these intervals of sampling", 0},
    {"frames", "all|N|FIRST-LAST", "Render frames of the animation; their numbers replace #### in file names", 0},
    {"fps", "N", "Frames per second; frame N shows the time N / fps [24]", 0},
    {0}};

const Command RENDER_COMMAND = {
    .name = "render",
    .usage = "SCENE -o OUT [options]",
    .summary = "Render a model or a scene file to an image",
    .details = "SCENE is a model, such as a .glb, or a .json scene file. Options win over the scene file.\n"
               "Ctrl-C writes the picture so far. Defaults are in [brackets].",
    .groups = RENDER_GROUPS,
    .own_flags = RENDER_FLAGS,
    .common_flags =
        (const char *const[]){"size", "samples", "time", "camera", "orbit", "environment", "backdrop", "floor",
                              "exposure", "tone-map", "denoise", "variant", "device", "threads", NULL},
    .run = run_render};
