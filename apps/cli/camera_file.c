/* The file beside a picture that says how it was taken. */
#include <string.h>

#include "events.h"
#include "job.h"
#include "json_output.h"

static json_t *numbers_of(const double *numbers, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) json_array_append_new(list, json_real(numbers[i] + 0.0)); /* never -0 */
    return list;
}

static json_t *rows_of(const double rows[][4], int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) json_array_append_new(list, numbers_of(rows[i], 4));
    return list;
}

static double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static void unit_cross(const double *a, const double *b, double *out) {
    for (int i = 0; i < 3; i++) out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    double length = sqrt(dot(out, out));
    for (int i = 0; i < 3; i++) out[i] /= length;
}

/* The rows are the camera's right, down and forward. */
static void find_pose(const photic_camera_options *camera, double pose[3][4]) {
    double aim[3];
    for (int i = 0; i < 3; i++) aim[i] = camera->target[i] - camera->position[i];
    unit_cross(aim, camera->up, pose[0]);
    unit_cross(aim, pose[0], pose[1]);
    unit_cross(pose[0], pose[1], pose[2]);
    for (int i = 0; i < 3; i++) pose[i][3] = -dot(pose[i], camera->position);
}

/* `given` is the scene's camera, whose own intrinsics may have pixels that are not square. */
static json_t *intrinsics_of(const photic_camera_options *given, const photic_camera_options *camera,
                             const uint32_t traced[2], const uint32_t saved[2]) {
    if (camera->projection == PHOTIC_EQUIRECTANGULAR) return json_null();
    double height = camera->projection == PHOTIC_PERSPECTIVE ? 2 * tan(camera->fov_y * M_PI / 360) : camera->height;
    double values[4] = {traced[1] / height, traced[1] / height, traced[0] / 2.0 - camera->shift[0] * traced[1] - 0.5,
                        traced[1] / 2.0 + camera->shift[1] * traced[1] - 0.5};
    if (!isnan(given->intrinsics[0])) memcpy(values, given->intrinsics, sizeof values);
    for (int axis = 0; axis < 2; axis++) {
        double enlargement = (double)saved[axis] / traced[axis];
        values[axis] *= enlargement;
        values[2 + axis] = (values[2 + axis] + 0.5) * enlargement - 0.5;
    }
    return numbers_of(values, 4);
}

static json_t *convention(void) {
    return json_pack("{ss ss ss ss}", "name", "opencv", "camera", "+x right, +y down, +z forward", "world",
                     "right-handed, +y up", "pixels", "(0, 0) is the centre of the top left pixel");
}

photic_status job_save_camera(const Job *job, photic_error *error) {
    static const char *const PROJECTIONS[] = {"perspective", "orthographic", "equirectangular"};
    const uint32_t *traced = job->framing.size;
    uint32_t saved[2] = {traced[0], traced[1]};
    if (!holds_radiance(job->shot.output)) TRY(photic_display_get_size(job->display, saved, error));
    photic_camera_options given = photic_scene_get_camera(job->scene), camera;
    TRY(photic_scene_resolve_camera(job->scene, traced[0], traced[1], &camera, error));
    double pose[3][4], to_world[4][4] = {[3][3] = 1};
    find_pose(&camera, pose);
    for (int i = 0; i < 12; i++) to_world[i / 4][i % 4] = i % 4 < 3 ? pose[i % 4][i / 4] : camera.position[i / 4];

    json_t *root = json_object();
    add_shot_keys(root, job->series, &job->shot);
    json_t *facts =
        json_pack("{s[ii] ss so so so so s{sfso}}", "size", (int)saved[0], (int)saved[1], "projection",
                  PROJECTIONS[camera.projection], "convention", convention(), "intrinsics",
                  intrinsics_of(&given, &camera, traced, saved), "pose", rows_of(pose, 3), "camera_to_world",
                  rows_of(to_world, 4), "fit", "scale", job->fit.scale, "offset", numbers_of(job->fit.offset, 3));
    if (json_object_update_new(root, facts) != 0) {
        json_decref(root);
        root = NULL;
    }
    return json_output_write(job->shot.camera_file, root, error);
}
