/* photic render: from models and scene files to image files. */
#include "farm/farm.h"

static photic_status render_shot(Job *job, photic_error *error) {
    TRY(job_build(job, error));
    TRY(job_sample(job, error));
    return job_save(job, error);
}

static photic_status run_render(const Arguments *arguments, photic_error *error) {
    return farm_run(arguments, render_shot, error);
}

const OwnFlag RENDER_FLAGS[] = {
    {"output", "FILE", "A .png, .jpg or .webp picture, or radiance as .exr or .pfm", 'o'},
    {"stats", "FILE.json", "Write times, memory and counts; - is standard output", 0},
    {"save-every", "SECONDS", "Finish and write the picture so far at these intervals of sampling", 0},
    {"frames", "all|N|FIRST-LAST", "Render frames of the animation; their numbers replace #### in file names", 0},
    {"fps", "N", "Frames per second; frame N shows the time N / fps [24]", 0},
    {"turntable", "N", "Render N views around the model, at one distance", 0},
    {"views", "N|FILE.json", "Render N views from all around, or the cameras of a file, each with a camera file", 0},
    {"view-seed", "N", "Another seed gives --views N other directions [0]", 0},
    {"view-elevations", "LOW,HIGH", "Degrees above the horizon between which they lie [-30,60]", 0},
    {"cameras", "all|NAME,...", "Render these cameras of the model; {camera} in file names stands for each", 0},
    {"fit", NULL, "Scale and centre the model into a box with sides of 1", 0},
    {"write-camera", NULL, "Write intrinsics and pose to NAME.camera.json beside each picture", 0},
    {"manifest", "FILE.jsonl", "Render each line's model, with its output and options; - is standard input", 0},
    {"skip-existing", NULL, "Leave out the pictures that are there already", 0},
    {"progress-json", NULL, "Print what happens as JSON lines on standard output", 0},
    FARM_FLAGS,
    {0}};

const Command RENDER_COMMAND = {
    .name = "render",
    .usage = "SCENE... -o OUT [options]",
    .summary = "Render models or scene files to images",
    .details = "SCENE is a model, such as a .glb, or a .json scene file. Options win over the scene file.\n"
               "OUT may hold {model}, {folder}, {camera}, {variant}, {view} and {frame}.\n"
               "photic help batch has the flags for many pictures and long jobs.\n"
               "Ctrl-C writes the picture so far. Defaults are in [brackets].",
    .groups = RENDER_GROUPS,
    .own_flags = RENDER_FLAGS,
    .common_flags =
        (const char *const[]){"size", "samples", "time", "camera", "orbit", "environment", "backdrop", "floor",
                              "exposure", "tone-map", "denoise", "variant", "variants", "device", "threads", NULL},
    .run = run_render};
