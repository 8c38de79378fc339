#include "render/resolve.h"

#include "scene/extent.h"

/* As shares of the picture's shorter side. */
static const double NARROWEST_FADE = 0.06, WIDEST_FADE = 0.3;

/* About how many pixels lie between the subject and each edge of the picture; negative where it crosses one. */
static void find_margins(const Scene *scene, const FlatScene *flat, const KernelView *view, double margins[4]) {
    const KernelCamera *camera = &view->camera;
    bool is_perspective = camera->projection == PROJECTION_PERSPECTIVE;
    Vector back = vector_of_floats(camera->back), position = vector_of_floats(camera->position);
    Vector directions[EXTENT_DIRECTIONS] = {{0}};
    double limits[4], reach[EXTENT_DIRECTIONS];
    for (int edge = 0; edge < 4; edge++) {
        int axis = edge % 2;
        double pixel = edge < 2 ? 0 : axis ? view->height : view->width;
        double place = camera->plane_offset[axis] + pixel * camera->plane_scale[axis];
        double outwards = copysign(1, camera->plane_scale[axis]) * (edge < 2 ? -1 : 1);
        Vector along = vector_of_floats(axis ? camera->up : camera->right);
        directions[edge] = vector_scale(vector_add(along, vector_scale(back, is_perspective ? place : 0)), outwards);
        limits[edge] =
            vector_dot(vector_add(position, flat->origin), directions[edge]) + (is_perspective ? 0 : outwards * place);
    }
    subject_reach(scene, directions, reach);
    double depth = is_perspective ? greater(vector_length(vector_sub(box_centre(flat->bounds), position)), 1e-30) : 1;
    for (int edge = 0; edge < 4; edge++)
        margins[edge] = (limits[edge] - reach[edge]) / (depth * fabsf(camera->plane_scale[edge % 2]));
}

/* The shadow fades across the margin. In a view that cuts the subject it stays: that is a close-up, not a cut-out. */
static void fade_before_frame(const Scene *scene, const FlatScene *flat, const KernelView *view, FadingEdge edges[4]) {
    double margins[4], side = lesser(view->width, view->height);
    find_margins(scene, flat, view, margins);
    double least = lesser(lesser(margins[0], margins[1]), lesser(margins[2], margins[3]));
    for (int i = 0; i < 4; i++) {
        edges[i].amount = (float)lesser(greater(1 + least / (NARROWEST_FADE * side), 0), 1);
        edges[i].per_pixel = (float)(1 / lesser(greater(margins[i], NARROWEST_FADE * side), WIDEST_FADE * side));
    }
}

Resolve resolve_settings(const Scene *scene, const FlatScene *flat, const KernelView *view) {
    const photic_backdrop_options *backdrop = &scene->backdrop;
    Resolve settings = {.plane_count = picture_plane_count(view),
                        .has_transparency = flat->kernel.environment.backdrop == BACKDROP_LAYER,
                        .is_shadow_grey = backdrop->type == PHOTIC_BACKDROP_TRANSPARENT,
                        .shadow_strength = (float)backdrop->shadow_strength};
    for (int i = 0; i < 3; i++) settings.shadow_color[i] = (float)backdrop->shadow_color[i];
    /* A plain backdrop must blend into the page around it. In a photograph, a shadow goes on past the frame. */
    if (backdrop->floor && settings.has_transparency && !flat->backdrop_image &&
        view->camera.projection != PROJECTION_EQUIRECTANGULAR)
        fade_before_frame(scene, flat, view, settings.edges);
    return settings;
}

photic_status resolve_on_host(const Film *film, const Resolve *settings, Quad *radiance, Quad *transparency,
                              photic_error *error) {
    size_t size = sizeof(Quad) * film_pixel_count(film);
    ImageProgram program = {0};
    add_step(&program, (ImageStep){.width = film->view.width, .height = film->view.height, .resolve = *settings},
             IMAGE_RESOLVE,
             (StepPlanes){add_plane(&program, PLANE_OUTPUT, radiance, size),
                          add_plane(&program, PLANE_OUTPUT, transparency, size),
                          add_plane(&program, PLANE_INPUT, film->host.planes, memory_size(film->host.planes)),
                          add_plane(&program, PLANE_INPUT, film->host.counts, memory_size(film->host.counts))});
    Device *cpu = film->commit->devices->cpu;
    return cpu->calls->run_image(cpu, &program, error);
}
