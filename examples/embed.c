/* Photic inside another program: a triangle from arrays on a floor, rendered with progress and saved as embed.png.
 * Build it with: cc examples/embed.c -Iinclude -Lbuild -lphotic -Wl,-rpath,"$PWD/build" */
#include <photic.h>
#include <stdio.h>

static photic_status add_triangle(photic_scene *scene, photic_error *error) {
    static const float POSITIONS[] = {-1, 0, 0, 1, 0, 0, 0, 1.5f, 0};
    photic_mesh_data mesh = {.vertex_count = 3, .triangle_count = 1, .positions = POSITIONS};

    photic_material_options paint = photic_material_defaults();
    paint.base_color[1] = paint.base_color[2] = 0.05;
    paint.coat_weight = 1;

    photic_material_id material;
    photic_object_options object = photic_object_defaults();
    object.materials = &material;
    object.material_count = 1;

    photic_status status = photic_scene_add_mesh(scene, &mesh, &object.mesh, error);
    if (!status) status = photic_scene_add_material(scene, &paint, &material, error);
    return status ? status : photic_scene_add_object(scene, &object, NULL, error);
}

static bool show_progress(void *user, const photic_render_stats *stats) {
    (void)user;
    printf("%3.0f%%\n", 100 * stats->progress);
    return true; /* false would cancel */
}

int main(void) {
    photic_backdrop_options backdrop = photic_backdrop_defaults();
    backdrop.floor = true;
    photic_render_options options = photic_render_defaults();
    options.size[0] = 320;
    options.size[1] = 240;
    options.samples = 16;

    /* With no camera or light of its own, the scene is framed and lit by the studio. */
    photic_error error;
    photic_engine *engine = NULL;
    photic_scene *scene = NULL;
    photic_render *render = NULL;
    photic_display *display = NULL;
    bool failed = photic_engine_create(NULL, &engine, &error) || photic_scene_create(engine, &scene, &error) ||
                  add_triangle(scene, &error) || photic_scene_set_backdrop(scene, &backdrop, &error) ||
                  photic_scene_commit(scene, NULL, &error) || photic_render_create(scene, &options, &render, &error) ||
                  photic_render_converge(render, show_progress, NULL, &error) ||
                  photic_display_create(engine, NULL, &display, &error) ||
                  photic_display_save(display, render, "embed.png", &error);
    if (failed) (void)fprintf(stderr, "%s\n", error.message);

    photic_display_destroy(display);
    photic_render_destroy(render);
    photic_scene_destroy(scene);
    photic_engine_destroy(engine);
    return failed;
}
