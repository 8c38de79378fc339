#include "scene/camera.h"

#include "base/options.h"
#include "scene/camera_options.h"
#include "scene/extent.h"
#include "scene/pick.h"

static const double DEFAULT_FOV = 30, DEFAULT_ORBIT[2] = {DEFAULT_AZIMUTH, DEFAULT_ELEVATION};

/* The share of the picture that automatic framing fills. A floor's shadow needs room. */
static double frame_fill(const Scene *scene) { return scene->backdrop.floor ? 0.76 : 0.9; }

/* ---- The image plane ---- */

static void centre_plane(CameraView *view, const double size[2], double height, const double shift[2]) {
    double pixel = height / size[1];
    view->plane_scale[0] = pixel;
    view->plane_scale[1] = -pixel;
    view->plane_offset[0] = shift[0] * height - pixel * size[0] / 2;
    view->plane_offset[1] = shift[1] * height + height / 2;
}

/* OpenCV's Y points down, and its pixel centres are whole numbers. */
static photic_status plane_from_intrinsics(CameraView *view, const double intrinsics[4], photic_error *error) {
    if (intrinsics[0] < 1e-6 || intrinsics[1] < 1e-6)
        return fail(error, PHOTIC_INVALID, "intrinsics: fx and fy must be positive");
    for (int axis = 0; axis < 2; axis++) {
        view->plane_scale[axis] = (axis ? -1 : 1) / intrinsics[axis];
        view->plane_offset[axis] = -(intrinsics[2 + axis] + 0.5) * view->plane_scale[axis];
    }
    return PHOTIC_OK;
}

static photic_status set_angular_plane(const photic_camera_options *camera, const double size[2], CameraView *view,
                                       photic_error *error) {
    if (is_given(camera->intrinsics[0])) return plane_from_intrinsics(view, camera->intrinsics, error);
    if (camera->projection == PHOTIC_PERSPECTIVE) {
        double fov = is_given(camera->fov_y) ? camera->fov_y : DEFAULT_FOV;
        centre_plane(view, size, 2 * tan(radians(fov) / 2), camera->shift);
    } else if (camera->projection == PHOTIC_EQUIRECTANGULAR) {
        centre_plane(view, size, M_PI, camera->shift);
        view->plane_scale[0] = 2 * M_PI / size[0];
        view->plane_offset[0] = -M_PI;
    }
    return PHOTIC_OK;
}

/* ---- Framing ---- */

/* Where the sides of a frustum that just holds the subject cross the camera's X and Y axes, and what it spans on Z. */
typedef struct Fit {
    double low[3], high[3];
} Fit;

static Fit fit_subject(const Scene *scene, const Transform *frame, const double slopes[2]) {
    Vector directions[EXTENT_DIRECTIONS], origin = transform_column(frame, 3);
    for (int axis = 0; axis < 3; axis++) {
        Vector lean = vector_scale(transform_column(frame, 2), axis < 2 ? slopes[axis] : 0);
        directions[axis] = vector_sub(lean, transform_column(frame, axis));
        directions[3 + axis] = vector_add(lean, transform_column(frame, axis));
    }
    double reach[EXTENT_DIRECTIONS];
    subject_reach(scene, directions, reach);
    Fit fit;
    for (int axis = 0; axis < 3; axis++) {
        fit.low[axis] = vector_dot(origin, directions[axis]) - reach[axis];
        fit.high[axis] = reach[3 + axis] - vector_dot(origin, directions[3 + axis]);
    }
    return fit;
}

/* Along an axis with room to spare, equal gaps to the frustum's sides look unequal if they lie at different depths. A
 * frustum narrowed to about the subject's width has no such gaps. */
static void centre_in_picture(const Scene *scene, const Transform *frame, const double slopes[2], const Fit *fit,
                              double move[3]) {
    double spare[2], narrowed[2], depth = move[2] - (fit->low[2] + fit->high[2]) / 2;
    for (int axis = 0; axis < 2; axis++) {
        spare[axis] = greater(0, slopes[axis] * move[2] - (fit->high[axis] - fit->low[axis]) / 2);
        narrowed[axis] = greater(0, slopes[axis] - spare[axis] / depth);
    }
    Fit close = fit_subject(scene, frame, narrowed);
    for (int axis = 0; axis < 2; axis++)
        move[axis] += lesser(greater((close.low[axis] + close.high[axis]) / 2 - move[axis], -spare[axis]), spare[axis]);
}

/* Moves the camera, which stands at its target, back until it sees everything; without a target also sideways. */
static void step_back(const Scene *scene, bool has_target, const double size[2], CameraView *view) {
    double slopes[2], move[3] = {0, 0, -INFINITY};
    for (int axis = 0; axis < 2; axis++)
        slopes[axis] = frame_fill(scene) * fabs(view->plane_scale[axis]) * size[axis] / 2;
    Fit fit = fit_subject(scene, &view->to_world, slopes);
    for (int axis = 0; axis < 2; axis++) {
        if (!has_target) move[axis] = (fit.low[axis] + fit.high[axis]) / 2;
        double half = greater(fit.high[axis] - move[axis], move[axis] - fit.low[axis]);
        move[2] = greater(move[2], slopes[axis] > 0 ? half / slopes[axis] : fit.high[2] + half);
    }
    double extent = greater(move[2] - fit.low[2], fit.high[2] - fit.low[2]);
    bool is_a_point = !(extent > 1e-9 * vector_length(transform_column(&view->to_world, 3)) + 1e-30);
    move[2] = greater(move[2], greater(fit.high[2], 0) + (is_a_point ? 1 : 0.05 * extent));
    if (!has_target && slopes[0] > 0) centre_in_picture(scene, &view->to_world, slopes, &fit, move);
    Vector position = transform_point(&view->to_world, vector_of(move));
    for (int axis = 0; axis < 3; axis++) view->to_world.rows[axis][3] = vector_axis(position, axis);
}

static double framing_height(const Scene *scene, const double size[2], const CameraView *view) {
    Fit fit = fit_subject(scene, &view->to_world, (const double[]){0, 0});
    double half = 0;
    for (int axis = 0; axis < 2; axis++)
        half = greater(half, greater(fit.high[axis], -fit.low[axis]) * size[1] / size[axis]);
    return half > 0 ? 2 * half / frame_fill(scene) : 1;
}

/* ---- Placement ---- */

static photic_status place_by_pose(const double pose[12], Transform *to_world, photic_error *error) {
    Vector right = vector_of(pose), down = vector_of(pose + 4), forward = vector_of(pose + 8);
    double flaw = vector_length(vector_sub(vector_cross(right, down), forward)) + fabs(vector_dot(right, down)) +
                  fabs(vector_length(right) - 1) + fabs(vector_length(down) - 1);
    if (flaw > 0.01)
        return fail(error, PHOTIC_INVALID,
                    "pose: R is not a rotation; give the three rows of [R|t], four numbers each");
    Transform to_camera, inverse;
    for (int i = 0; i < 12; i++) to_camera.rows[i / 4][i % 4] = pose[i];
    (void)transform_invert(&to_camera, &inverse);
    *to_world = transform_aim(transform_column(&inverse, 3), transform_column(&inverse, 2),
                              vector_scale(transform_column(&inverse, 1), -1));
    return PHOTIC_OK;
}

static Transform orbit_frame(Vector centre, const double orbit[2], Vector up) {
    Vector back = orbit_direction(orbit[0], orbit[1]);
    /* Straight above or below, the azimuth still turns the picture. */
    if (vector_length(vector_cross(vector_unit(up), back)) < 1e-6) up = orbit_direction(orbit[0], orbit[1] + 90);
    return transform_aim(centre, vector_scale(back, -1), up);
}

static photic_status place(const Scene *scene, const photic_camera_options *camera, const double size[2],
                           CameraView *view, photic_error *error) {
    if (is_given(camera->pose[0])) return place_by_pose(camera->pose, &view->to_world, error);
    bool has_target = is_given(camera->target[0]), has_position = is_given(camera->position[0]);
    bool is_panorama = camera->projection == PHOTIC_EQUIRECTANGULAR;
    Vector target = has_target ? vector_of(camera->target) : box_centre(subject_bounds(scene));
    Vector up = vector_of(camera->up);
    if (vector_length(up) == 0) return fail(error, PHOTIC_INVALID, "up is zero");

    if (!has_position && (!is_panorama || is_given(camera->orbit[0]))) {
        view->to_world = orbit_frame(target, is_given(camera->orbit[0]) ? camera->orbit : DEFAULT_ORBIT, up);
        if (!is_panorama) step_back(scene, has_target, size, view);
        return PHOTIC_OK;
    }
    Vector position = has_position ? vector_of(camera->position) : box_centre(subject_bounds(scene));
    /* A panorama without a target lies as an environment image does. */
    Vector aim = is_panorama && !has_target ? (Vector){1, 0, 0} : vector_sub(target, position);
    if (vector_length(aim) == 0) {
        if (has_target) return fail(error, PHOTIC_INVALID, "target is the camera's position, so it has no direction");
        aim = (Vector){0, 0, -1};
    }
    view->to_world = transform_aim(position, aim, up);
    return PHOTIC_OK;
}

/* ---- The lens ---- */

static double depth_of(const CameraView *view, Vector point) {
    return vector_dot(vector_sub(transform_column(&view->to_world, 3), point), transform_column(&view->to_world, 2));
}

static double depth_at(const Scene *scene, const CameraView *view, double x, double y) {
    Vector on_plane = {x * view->plane_scale[0] + view->plane_offset[0],
                       y * view->plane_scale[1] + view->plane_offset[1], -1};
    return pick_distance(scene, NULL, transform_column(&view->to_world, 3),
                         transform_direction(&view->to_world, on_plane));
}

static photic_status focus_on_object(const Scene *scene, const char *name, CameraView *view, photic_error *error) {
    Vector point;
    if (!pick_facing_point(scene, name, transform_column(&view->to_world, 3), &point))
        return fail(error, PHOTIC_INVALID, "focus_object: no object is called \"%s\"", name);
    view->focus_distance = depth_of(view, point);
    if (view->focus_distance > 0) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "focus_object: \"%s\" is behind the camera", name);
}

static photic_status focus(const Scene *scene, const photic_camera_options *camera, bool has_own_target,
                           const double size[2], CameraView *view, photic_error *error) {
    const double *pixel = camera->focus_pixel;
    if (camera->focus_object) return focus_on_object(scene, camera->focus_object, view, error);
    double depth = camera->focus_distance;
    if (is_given(pixel[0])) {
        if (pixel[0] >= size[0] || pixel[1] >= size[1])
            return fail(error, PHOTIC_INVALID, "focus_pixel lies outside the picture of %g×%g", size[0], size[1]);
        depth = depth_at(scene, view, floor(pixel[0]) + 0.5, floor(pixel[1]) + 0.5);
    } else if (!is_given(depth) && has_own_target) {
        depth = depth_of(view, vector_of(camera->target));
    } else if (!is_given(depth)) {
        depth = depth_at(scene, view, size[0] / 2, size[1] / 2);
        if (isinf(depth)) depth = depth_of(view, box_centre(subject_bounds(scene)));
    }
    view->focus_distance = depth > 0 ? lesser(depth, PHOTIC_FAR) : PHOTIC_FAR;
    return PHOTIC_OK;
}

static photic_status resolve(const Scene *scene, const photic_camera_options *given, const double size[2],
                             CameraView *view, photic_error *error) {
    photic_camera_options camera;
    TRY(camera_options_merge(scene, given, &camera, error));
    *view = (CameraView){.projection = camera.projection, .focus_distance = 1};
    TRY(set_angular_plane(&camera, size, view, error));
    TRY(place(scene, &camera, size, view, error));
    if (camera.projection == PHOTIC_ORTHOGRAPHIC)
        centre_plane(view, size, is_given(camera.height) ? camera.height : framing_height(scene, size, view),
                     camera.shift);
    if (!is_given(camera.f_stop)) return PHOTIC_OK;
    double focal_length = camera.sensor_height / (size[1] * fabs(view->plane_scale[1]));
    view->lens_radius = focal_length / camera.f_stop / 2 / camera.metres_per_unit;
    return focus(scene, &camera, is_given(given->target[0]), size, view, error);
}

photic_status camera_resolve(const Scene *scene, const photic_camera_options *camera, uint32_t width, uint32_t height,
                             CameraView *view, photic_error *error) {
    return error_locate(error, resolve(scene, camera, (const double[]){width, height}, view, error), "camera");
}

/* What to orbit around: the middle of a subject that is seen from outside, else what lies straight ahead. */
static double pivot_depth(const Scene *scene, const CameraView *view) {
    Box subject = subject_bounds(scene);
    Vector eye = transform_column(&view->to_world, 3);
    double middle = depth_of(view, box_centre(subject));
    if (middle > 0.4 * vector_length(box_size(subject))) return middle;
    double ahead = pick_distance(scene, NULL, eye, vector_scale(transform_column(&view->to_world, 2), -1));
    return ahead > 0 && ahead < PHOTIC_FAR ? ahead : greater(middle, 0.25 * vector_length(box_size(subject)) + 1e-9);
}

photic_status camera_spell_out(const Scene *scene, uint32_t width, uint32_t height, photic_camera_options *camera,
                               photic_error *error) {
    const photic_camera_options *given = &scene->camera;
    CameraView view = {.lens_radius = 0};
    TRY(camera_resolve(scene, given, width, height, &view, error));
    *camera = default_camera();
    camera->projection = view.projection;
    camera->f_stop = given->f_stop;
    camera->sensor_height = given->sensor_height;
    camera->metres_per_unit = given->metres_per_unit;
    if (view.lens_radius > 0) camera->focus_distance = view.focus_distance;

    double depth = is_given(given->target[0]) ? depth_of(&view, vector_of(given->target)) : pivot_depth(scene, &view);
    bool is_level = fabs(view.to_world.rows[1][0]) < 1e-6 && view.to_world.rows[1][1] > 1e-3;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = view.to_world.rows[axis];
        camera->position[axis] = row[3];
        camera->target[axis] = row[3] - depth * row[2];
        if (!is_level) camera->up[axis] = row[1];
    }
    double plane_height = -view.plane_scale[1] * height;
    if (view.projection == PHOTIC_EQUIRECTANGULAR) return PHOTIC_OK;
    if (view.projection == PHOTIC_ORTHOGRAPHIC)
        camera->height = plane_height;
    else
        camera->fov_y = degrees(2 * atan(plane_height / 2));
    for (int axis = 0; axis < 2; axis++) {
        double shift = (view.plane_offset[axis] + view.plane_scale[axis] * (axis ? height : width) / 2) / plane_height;
        camera->shift[axis] = fabs(shift) < 1e-12 ? 0 : shift;
    }
    return PHOTIC_OK;
}
