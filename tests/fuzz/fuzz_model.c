/* The model parsers that are Photic's own: glTF and GLB, 3MF archives, 3MF's XML alone, PLY, STL, OBJ and the survey of
 * MTL files. The first byte tells which, so such files are seeds if an STL starts with s, and an OBJ with v or #. Start
 * it in an empty folder. seeds/model/ has some. */
#include <stdlib.h>

#include "model_checks.h"
#include "scene/mend.h"

#ifdef PHOTIC_ASSIMP_LIBRARY
#include "io/assimp/import.h"
#endif

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Most changes of bytes only break the JSON or XML. A change of one digit reaches the checks behind it. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    for (size_t at = size ? seed / 20 % size : 0; seed % 2 && at < size; at++) {
        if (data[at] < '0' || data[at] > '9') continue;
        data[at] = (uint8_t)('0' + seed / 2 % 10);
        return size;
    }
    return LLVMFuzzerMutate(data, size, most);
}

static const char *name_for(char first) {
    if (first == 'v' || first == '#') return "fuzz.obj";
    return first == 'P' ? "fuzz.3mf" : first == 'p' ? "fuzz.ply" : first == 's' ? "fuzz.stl" : "fuzz.glb";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) return 0;
    Memory memory = {0};
    photic_error error;
    Bytes content =
        data[0] == '<' ? package_3mf(&memory, data, size) : (Bytes){allocate(&memory, uint8_t, size + 1), size};
    if (data[0] != '<') memcpy(content.data, data, size);
#ifdef PHOTIC_ASSIMP_LIBRARY
    if (data[0] == 'n') {
        json_t *tilings = json_object();
        mtl_survey(tilings, (char *)content.data);
        json_decref(tilings);
    }
#endif
    Scene scene;
    scene_init(&scene, (Host){.memory = &memory, .threads = 1}, 1);
    photic_model_options options = default_model();
    options.file = name_for((char)content.data[0]);
    options.shutter = 0.5;
    ModelNodes nodes = {0};
    photic_status status = model_read(&scene, &options, content, &nodes, &error);
    if (status == PHOTIC_OK) status = scene_mend(&scene, &(SceneMark){0}, options.file, &error);
    if (status == PHOTIC_OK && scene.players.count)
        status = scene.players.items->move_to(scene.players.items->state, 0.7, &error);
    if (status == PHOTIC_OK && !scene_is_sound(&scene)) abort();
    model_nodes_free(&nodes);
    scene_free(&scene);
    if (memory.bytes || status == PHOTIC_OUT_OF_MEMORY) abort();
    return 0;
}
