/* Setting the loaded scene up for one shot. */
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "progress.h"
#include "report.h"

/* The model's name for a variant that is given by name or number. NULL is the model as it comes. */
static photic_status find_variant(Job *job, const char *wanted, const char **name, photic_error *error) {
    TRY(job_describe(job, error));
    const json_t *variants = json_object_get(job->description, "variants");
    char known[sizeof error->message / 2] = "default";
    *name = NULL;
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const char *own = json_string_value(json_object_get(json_array_get(variants, i), "name"));
        char number[24];
        (void)snprintf(number, sizeof number, "%zu", i);
        if (!strcmp(own, wanted) || !strcmp(number, wanted)) *name = own;
        if (!strcmp(own, wanted)) break;
        (void)snprintf(known + strlen(known), sizeof known - strlen(known), ", \"%s\"", own);
    }
    if (*name || !strcmp(wanted, "default")) return PHOTIC_OK;
    return refuse(error, "there is no variant \"%s\"; the model has %s", wanted, known);
}

static photic_status set_variant(Job *job, const Shot *shot, photic_error *error) {
    const char *name = shot->variant;
    if (!name && job->series->switches_variant) name = argument_value(job->arguments, "variant");
    if (name) TRY(find_variant(job, name, &name, error));
    return photic_scene_set_variant(job->scene, name, error);
}

static photic_status set_moment(Job *job, const char *camera_name, long frame, long view, photic_error *error) {
    const Series *series = job->series;
    if (series->frames.is_sequence)
        TRY(photic_scene_set_animation_time(job->scene, (double)frame / series->frames.rate, error));
    photic_camera_options camera = job->loaded_camera;
    TRY(arguments_apply(job->arguments, PHOTIC_GROUP_CAMERA, &camera, error));
    if (camera_name) {
        photic_option_reset_rivals(PHOTIC_GROUP_CAMERA, &camera, "name");
        camera.name = camera_name;
    }
    if (series->views.kind == VIEWS_NONE) return photic_scene_set_camera(job->scene, &camera, error);
    return views_aim(&series->views, (size_t)view, job->arguments, camera, &job->framing, job->scene, error);
}

/* Each camera gets one exposure, from the model as it comes, at the start and in the first view. So it is the same
 * whichever shots are skipped or fall to other processes. */
static photic_status meter(Job *job, const Shot *shot, photic_error *error) {
    const Series *series = job->series;
    bool has_company = !series_is_single(series) || series->switches_variant;
    bool is_needed = has_company && !job->is_dry && !holds_radiance(shot->output);
    if (!is_needed || (job->is_metered && job->metered_camera == shot->camera)) return PHOTIC_OK;
    TRY(photic_scene_set_variant(job->scene, NULL, error));
    TRY(set_moment(job, shot->camera, 0, 0, error));
    TRY(job_check_memory(job, error));
    TRY(photic_scene_commit(job->scene, NULL, error));
    TRY(photic_display_meter(job->display, job->scene, &job->settings.render, error));
    job->is_metered = true;
    job->metered_camera = shot->camera;
    return PHOTIC_OK;
}

/* The output `motion` points to the frame before or, without frames, to the turntable's view before. */
static photic_status remember_earlier(Job *job, const Shot *shot, photic_error *error) {
    const Series *series = job->series;
    bool turns = !series->frames.is_sequence && series->views.kind == VIEWS_TURNTABLE;
    if (!(job->settings.render.aov >> PHOTIC_OUTPUT_MOTION & 1) || !(turns || series->frames.is_sequence))
        return PHOTIC_OK;
    long count = (long)series->views.count;
    TRY(set_moment(job, shot->camera, shot->frame - 1, turns ? (shot->view + count - 1) % count : shot->view, error));
    return photic_scene_remember_pose(job->scene, &job->settings.render, error);
}

static photic_status aim(Job *job, const Shot *shot, photic_error *error) {
    TRY(meter(job, shot, error));
    TRY(set_variant(job, shot, error));
    TRY(remember_earlier(job, shot, error));
    return set_moment(job, shot->camera, shot->frame, shot->view, error);
}

photic_status job_aim(Job *job, const Shot *shot, photic_error *error) {
    double start = clock_seconds();
    job->shot = *shot;
    job_drop_render(job);
    TRY(locate(error, aim(job, shot, error), job->series->input));
    job->build_seconds = clock_seconds() - start;
    if (job->is_dry || job->is_alone) return PHOTIC_OK;
    TRY(make_folders(shot->stats_file, error));
    return make_folders(shot->output, error);
}
