/* A C++ program, which has the system's libstdc++ before Photic's libraries load. */
#include <iostream>
#include <photic.h>

extern "C" bool extension_works();

int main() {
    photic_model_options model = photic_model_defaults();
    model.file = "all.json";
    photic_settings settings = {photic_render_defaults(), photic_display_defaults()};
    settings.render.size[0] = settings.render.size[1] = 32;
    settings.render.samples = 2;
    settings.display.denoise = PHOTIC_DENOISE_OIDN;

    photic_error error;
    photic_engine *engine = nullptr;
    photic_scene *scene = nullptr;
    photic_loop *loop = nullptr;
    bool failed = photic_engine_create(nullptr, &engine, &error) || photic_scene_create(engine, &scene, &error) ||
                  photic_scene_load(scene, &model, nullptr, &error) ||
                  photic_loop_create(scene, &settings, nullptr, &loop, &error);
    for (photic_frame frame = {}; !failed && !frame.is_finished;) failed = photic_loop_tick(loop, &frame, &error);
    if (failed) std::cerr << error.message << '\n';
    photic_loop_destroy(loop);
    photic_scene_destroy(scene);
    photic_engine_destroy(engine);
    return failed || !extension_works();
}
