#include "views.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "json_arguments.h"
#include "report.h"

enum { MOST_VIEWS = 1000000 };
static const double DEFAULT_ORBIT[2] = {35, 20}, DEGREE = M_PI / 180;

/* ---- Reading ---- */

static bool is_whole_number(const char *text) { return !text[strspn(text, "0123456789")]; }

static photic_status parse_whole(const char *flag, const char *text, double least, double most, double *number,
                                 photic_error *error) {
    *number = strtod(text, NULL);
    if (is_whole_number(text) && *number >= least && *number <= most) return PHOTIC_OK;
    return refuse(error, "--%s takes a whole number from %.0f to %.0f, not \"%s\"", flag, least, most, text);
}

static photic_status parse_spread(const Arguments *arguments, Views *views, photic_error *error) {
    const char *seed = argument_value(arguments, "view-seed"), *range = argument_value(arguments, "view-elevations");
    if ((seed || range) && views->kind != VIEWS_SEEDED)
        return refuse(error, "--view-%s needs --views with a count", seed ? "seed" : "elevations");
    double number = 0, *ends = views->elevations;
    if (seed) TRY(parse_whole("view-seed", seed, 0, UINT32_MAX, &number, error));
    views->seed = (uint32_t)number;
    if (!range) return PHOTIC_OK;
    char *middle = NULL, *end = NULL;
    ends[0] = strtod(range, &middle);
    if (middle > range && *middle == ',') ends[1] = strtod(middle + 1, &end);
    if (end && end > middle + 1 && !*end && -90 <= ends[0] && ends[0] <= ends[1] && ends[1] <= 90) return PHOTIC_OK;
    return refuse(error, "--view-elevations takes LOW,HIGH from -90 to 90, not \"%s\"", range);
}

/* Writes a camera of the file over `camera`. `own` holds its strings. */
static photic_status apply_listed(const Views *views, size_t index, Arguments *own, photic_camera_options *camera,
                                  photic_error *error) {
    photic_status status = arguments_add_json(own, json_array_get(views->cameras, index), "camera", views->file, error);
    if (status == PHOTIC_OK) status = arguments_apply_own(own, PHOTIC_GROUP_CAMERA, camera, error);
    return status == PHOTIC_OK ? status : fail(error, status, "%s: [%zu]: %s", views->file, index, error->message);
}

static photic_status read_cameras(const Arguments *arguments, Views *views, photic_error *error) {
    FILE *file = fopen(views->file, "r");
    if (!file) return refuse(error, "--views: %s: %s", views->file, strerror(errno));
    char *text = NULL;
    size_t room = 0;
    ssize_t size = getdelim(&text, &room, 0, file);
    (void)fclose(file);
    photic_status status =
        parse_json(size > 0 ? text : "", size > 0 ? (size_t)size : 0, views->file, 1, &views->cameras, error);
    free(text);
    if (status == PHOTIC_OK && !json_array_size(views->cameras))
        return refuse(error, "%s: a list of cameras is needed, such as [{\"orbit\": [0, 20]}]", views->file);
    for (size_t i = 0; i < json_array_size(views->cameras) && status == PHOTIC_OK; i++) {
        Arguments own = arguments_over(arguments);
        photic_camera_options camera = photic_camera_defaults();
        status = apply_listed(views, i, &own, &camera, error);
        arguments_free(&own);
    }
    return status;
}

photic_status views_parse(const Arguments *arguments, const Views *earlier, Views *views, photic_error *error) {
    const char *flag = argument_value(arguments, "turntable") ? "turntable" : "views";
    const char *given = argument_value(arguments, flag);
    *views = (Views){.elevations = {-30, 60}};
    if (given && !strcmp(flag, "views") && !is_whole_number(given)) {
        views->kind = VIEWS_LISTED;
        views->file = given;
        if (earlier && earlier->file && !strcmp(earlier->file, given))
            views->cameras = json_incref(earlier->cameras);
        else
            TRY(read_cameras(arguments, views, error));
        views->count = json_array_size(views->cameras);
    } else if (given) {
        double count = 0;
        TRY(parse_whole(flag, given, 1, MOST_VIEWS, &count, error));
        views->kind = !strcmp(flag, "views") ? VIEWS_SEEDED : VIEWS_TURNTABLE;
        views->count = (size_t)count;
    }
    return parse_spread(arguments, views, error);
}

void views_free(Views *views) { json_decref(views->cameras); }

/* ---- Aiming ---- */

static photic_status resolve(photic_scene *scene, const Framing *framing, photic_camera_options *camera,
                             photic_error *error) {
    TRY(photic_scene_set_camera(scene, camera, error));
    return photic_scene_resolve_camera(scene, framing->size[0], framing->size[1], camera, error);
}

/* Frames the subject from a grid of directions, which is fine enough for the margin of the picture to cover the rest.
 * It does not depend on the number of views, so more can be added later. */
static photic_status find_distance(photic_scene *scene, photic_camera_options camera, const double elevations[2],
                                   Framing *framing, photic_error *error) {
    int rows = (int)ceil((elevations[1] - elevations[0]) / 30), columns = rows ? 12 : 24;
    for (int i = 0; i < (rows + 1) * columns; i++) {
        int row = i / columns;
        photic_camera_options probe = camera;
        probe.orbit[0] = 360.0 * (i % columns) / columns;
        probe.orbit[1] = elevations[0] + (rows ? (elevations[1] - elevations[0]) * row / rows : 0);
        probe.f_stop = PHOTIC_AUTO;
        TRY(resolve(scene, framing, &probe, error));
        const double *from = probe.position, *to = camera.target;
        framing->distance = fmax(framing->distance, hypot(hypot(from[0] - to[0], from[1] - to[1]), from[2] - to[2]));
        framing->height = fmax(framing->height, probe.height);
    }
    return PHOTIC_OK;
}

/* Turns the camera's orbit into a position at the distance that all views share. */
static photic_status hold_distance(photic_scene *scene, const double elevations[2], Framing *framing,
                                   photic_camera_options *camera, photic_error *error) {
    if (isnan(camera->target[0])) memcpy(camera->target, framing->centre, sizeof camera->target);
    if (!framing->distance) TRY(find_distance(scene, *camera, elevations, framing, error));
    double azimuth = camera->orbit[0] * DEGREE, elevation = camera->orbit[1] * DEGREE;
    const double back[3] = {cos(elevation) * sin(azimuth), sin(elevation), cos(elevation) * cos(azimuth)};
    for (int axis = 0; axis < 3; axis++) camera->position[axis] = camera->target[axis] + framing->distance * back[axis];
    /* Straight above or below, the azimuth still turns the picture. */
    if (fabs(cos(elevation)) < 1e-6 && camera->up[0] == 0 && camera->up[2] == 0)
        memcpy(camera->up, (const double[]){-back[1] * sin(azimuth), 0, -back[1] * cos(azimuth)}, sizeof camera->up);
    if (camera->projection == PHOTIC_ORTHOGRAPHIC && isnan(camera->height)) camera->height = framing->height;
    camera->name = NULL;
    camera->orbit[0] = camera->orbit[1] = PHOTIC_AUTO;
    return photic_scene_set_camera(scene, camera, error);
}

static void turn(double point[3], const double centre[3], double angle) {
    double x = point[0] - centre[0], z = point[2] - centre[2];
    point[0] = centre[0] + cos(angle) * x + sin(angle) * z;
    point[2] = centre[2] - sin(angle) * x + cos(angle) * z;
}

static photic_status aim_turntable(photic_scene *scene, double degrees, Framing *framing, photic_camera_options camera,
                                   photic_error *error) {
    bool is_named = camera.name && strcmp(camera.name, "auto") != 0;
    if (!is_named && isnan(camera.position[0]) && isnan(camera.pose[0])) {
        if (isnan(camera.orbit[0])) memcpy(camera.orbit, DEFAULT_ORBIT, sizeof camera.orbit);
        camera.orbit[0] += degrees;
        return hold_distance(scene, (const double[]){camera.orbit[1], camera.orbit[1]}, framing, &camera, error);
    }
    double centre[3];
    memcpy(centre, isnan(camera.target[0]) ? framing->centre : camera.target, sizeof centre);
    photic_camera_options placed = camera;
    TRY(resolve(scene, framing, &placed, error));
    if (!isnan(camera.intrinsics[0])) { /* their pixels need not be square */
        photic_option_reset_rivals(PHOTIC_GROUP_CAMERA, &placed, "intrinsics");
        memcpy(placed.intrinsics, camera.intrinsics, sizeof placed.intrinsics);
    }
    turn(placed.position, centre, degrees * DEGREE);
    turn(placed.target, centre, degrees * DEGREE);
    turn(placed.up, (const double[]){0, 0, 0}, degrees * DEGREE);
    return photic_scene_set_camera(scene, &placed, error);
}

/* The R2 sequence from a start that the seed picks: any number of first views is spread evenly. */
static void seeded_orbit(const Views *views, size_t index, double orbit[2]) {
    static const double STEPS[2] = {0.7548776662466927, 0.5698402909980532};
    uint64_t mixed = (views->seed + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    double across = fmod((double)(mixed >> 32) * 0x1p-32 + STEPS[0] * (double)index, 1);
    double along = fmod((double)(uint32_t)mixed * 0x1p-32 + STEPS[1] * (double)index, 1);
    double low = sin(views->elevations[0] * DEGREE), high = sin(views->elevations[1] * DEGREE);
    orbit[0] = 360 * across;
    orbit[1] = asin(low + (high - low) * along) / DEGREE;
}

static photic_status aim_listed(const Views *views, size_t index, Arguments *own, photic_camera_options camera,
                                Framing *framing, photic_scene *scene, photic_error *error) {
    TRY(apply_listed(views, index, own, &camera, error));
    json_t *item = json_array_get(views->cameras, index);
    /* A view with a lens or a target of its own needs a distance of its own. */
    if (json_object_size(item) != 1 || !json_object_get(item, "orbit"))
        return photic_scene_set_camera(scene, &camera, error);
    return hold_distance(scene, (const double[]){-90, 90}, framing, &camera, error);
}

photic_status views_aim(const Views *views, size_t index, const Arguments *arguments, photic_camera_options base,
                        Framing *framing, photic_scene *scene, photic_error *error) {
    if (views->kind == VIEWS_TURNTABLE)
        return aim_turntable(scene, 360.0 * (double)index / (double)views->count, framing, base, error);
    if (views->kind == VIEWS_SEEDED) {
        photic_camera_options camera = base;
        photic_option_reset_rivals(PHOTIC_GROUP_CAMERA, &camera, "orbit");
        memcpy(camera.target, base.target, sizeof camera.target);
        seeded_orbit(views, index, camera.orbit);
        return hold_distance(scene, views->elevations, framing, &camera, error);
    }
    Arguments own = arguments_over(arguments);
    photic_status status = aim_listed(views, index, &own, base, framing, scene, error);
    arguments_free(&own);
    return status;
}
