#include "io/model.h"

#include "io/model_reader.h"

void model_nodes_free(ModelNodes *nodes) {
    for (size_t i = 0; i < nodes->count; i++) memory_free(nodes->items[i].name);
    memory_free(nodes->items);
    *nodes = (ModelNodes){0};
}

#ifndef PHOTIC_ASSIMP_LIBRARY
photic_status fbx_load(const ModelLoad *load, photic_error *error) {
    (void)load;
    return fail(error, PHOTIC_UNAVAILABLE, "this format needs assimp, and this Photic was built without it");
}

photic_status mtl_load(const ModelLoad *sampler, MeshMaterial *materials, size_t count, photic_error *error) {
    (void)materials, (void)count;
    return error_locate(error, fbx_load(sampler, error), "its MTL materials");
}
#endif

static bool find_format(const char *path, ModelFormat *format) {
    static const struct {
        const char *extension;
        ModelFormat format;
    } FORMATS[] = {{".glb", FORMAT_GLTF}, {".gltf", FORMAT_GLTF}, {".3mf", FORMAT_3MF}, {".obj", FORMAT_OBJ},
                   {".ply", FORMAT_PLY},  {".stl", FORMAT_STL},   {".fbx", FORMAT_FBX}};
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++) {
        *format = FORMATS[i].format;
        if (path_has_extension(path, FORMATS[i].extension)) return true;
    }
    return false;
}

static photic_status read_mesh_format(const ModelLoad *load, ModelFormat format, photic_error *error) {
    const photic_model_options *options = load->options;
    if (options->variant || options->scene || options->animation)
        return fail(error, PHOTIC_INVALID, "variants, scenes and animations are read only from glTF");
    if (format == FORMAT_3MF) return three_mf_load(load, error);
    if (format == FORMAT_OBJ) return obj_load(load, error);
    if (format == FORMAT_PLY) return ply_load(load, error);
    return format == FORMAT_STL ? stl_load(load, error) : fbx_load(load, error);
}

static photic_status run_reader(ModelLoad *load, photic_error *error) {
    ModelFormat format = FORMAT_GLTF;
    if (!find_format(load->options->file, &format))
        return fail(error, PHOTIC_INVALID, "a model's name must end in .glb, .gltf, .obj, .ply, .stl, .3mf or .fbx");
    if (!load->file.size) return fail(error, PHOTIC_INVALID, "the file is empty");
    if (format == FORMAT_GLTF) return gltf_load(load, error);
    size_t objects = load->scene->objects.count;
    TRY(read_mesh_format(load, format, error));
    if (load->scene->objects.count > objects) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, MODEL_WITHOUT_TRIANGLES);
}

photic_status model_read(Scene *scene, const photic_model_options *options, Bytes content, ModelNodes *nodes,
                         photic_error *error) {
    ModelLoad load = {scene, options, nodes, content};
    photic_status status = run_reader(&load, error);
    memory_free(load.file.data);
    return error_locate(error, status, "%s", options->file);
}

photic_status model_load(Scene *scene, const photic_model_options *options, ModelNodes *nodes, photic_error *error) {
    if (!options->file) return fail(error, PHOTIC_INVALID, "a model needs a file");
    Bytes content;
    TRY(file_read(scene->host.memory, options->file, &content, error));
    return model_read(scene, options, content, nodes, error);
}
