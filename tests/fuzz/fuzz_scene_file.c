/* The scene file reader. Names resolve in the working folder, so start it beside the files that its seeds name. */
#include <stdlib.h>

#include "base/options.h"
#include "io/scene_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Memory memory = {0};
    Scene scene;
    scene_init(&scene, (Host){.memory = &memory, .threads = 1}, 1);
    photic_model_options options = default_model();
    options.file = "fuzz.json";
    photic_settings settings = {default_render(), default_display()};
    photic_error error;
    photic_status status = scene_file_read(&scene, &options, (Bytes){(uint8_t *)data, size}, &settings, &error);
    bool is_valid = options_check(PHOTIC_GROUP_RENDER, &settings.render, NULL) == PHOTIC_OK &&
                    options_check(PHOTIC_GROUP_CAMERA, &scene.camera, NULL) == PHOTIC_OK;
    for (size_t i = 0; i < scene.materials.count; i++)
        if (options_check(PHOTIC_GROUP_MATERIAL, &scene.materials.items[i].options, NULL) != PHOTIC_OK) abort();
    scene_free(&scene);
    if (!is_valid || memory.bytes || status == PHOTIC_OUT_OF_MEMORY) abort();
    return 0;
}
