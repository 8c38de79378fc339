/* Photic inside another program: a triangle from arrays is rendered, turned and repainted, and rendered again.
 * Build it with: cc examples/embed.c $(pkg-config --cflags --libs photic) */
#include <photic.h>
#include <stdio.h>

static photic_error error;
static photic_engine *engine;
static photic_scene *scene;
static photic_render *render;
static photic_display *display;

static bool fails_to_draw(const char *path) {
    return photic_scene_commit(scene, NULL, &error) || photic_render_converge(render, NULL, NULL, &error) ||
           photic_display_save(display, render, path, &error);
}

int main(void) {
    const float positions[] = {-1, 0, 0, 1, 0, 0, 0, 1.5f, 0};
    const double turned[12] = {0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0};
    photic_mesh_data mesh = {.vertex_count = 3, .triangle_count = 1, .positions = positions};
    photic_material_options red = photic_material_defaults(), metal = photic_material_defaults();
    red.base_color[1] = red.base_color[2] = 0.05;
    metal.base_metalness = 1;
    photic_material_id material;
    photic_object_id triangle;
    photic_object_options object = photic_object_defaults();
    object.materials = &material;
    object.material_count = 1;
    photic_render_options options = photic_render_defaults();
    options.size[0] = options.size[1] = 256;
    options.samples = 16;

    /* With no camera or light of its own, the scene is framed and lit by the studio. */
    bool failed = photic_engine_create(NULL, &engine, &error) || photic_scene_create(engine, &scene, &error) ||
                  photic_scene_add_mesh(scene, &mesh, &object.mesh, &error) ||
                  photic_scene_add_material(scene, &red, &material, &error) ||
                  photic_scene_add_object(scene, &object, &triangle, &error) ||
                  photic_scene_commit(scene, NULL, &error) || photic_render_create(scene, &options, &render, &error) ||
                  photic_display_create(engine, NULL, &display, &error) || fails_to_draw("embed.png");

    /* The next commit pays only for these two edits, and the render starts afresh by itself. */
    failed = failed || photic_scene_set_transform(scene, triangle, turned, NULL, &error) ||
             photic_scene_set_material(scene, material, &metal, &error) || fails_to_draw("embed-edited.png");
    if (failed) (void)fprintf(stderr, "%s\n", error.message);

    photic_display_destroy(display);
    photic_render_destroy(render);
    photic_scene_destroy(scene);
    photic_engine_destroy(engine);
    return failed;
}
