#include "io/meshes/plain.h"

#include "io/image_file.h"

static photic_status add_texture(const ModelLoad *load, Word file, photic_texture_id *id, photic_error *error) {
    const Host *host = &load->scene->host;
    char *name = word_copy(host->memory, file), *path = NULL;
    Image image;
    photic_status status =
        name ? model_find_file(host->memory, load->options, name, &path, error) : out_of_memory(error);
    if (status == PHOTIC_OK) status = image_read(host, path, &image, error);
    memory_free(name);
    memory_free(path);
    TRY(error_locate(error, status, "a texture"));
    photic_texture_options texture = default_texture();
    TRY(scene_add_image(load->scene, &image, &texture.image, error));
    return scene_add_texture(load->scene, &texture, id, error);
}

photic_status plain_add_material(const ModelLoad *load, const PlainLook *look, photic_material_id *id,
                                 photic_error *error) {
    photic_material_options options = default_material();
    options.name = look->name;
    options.vertex_alpha = false;
    if (look->has_vertex_colors || look->texture.length)
        options.base_color[0] = options.base_color[1] = options.base_color[2] = 1;
    else if (look->color)
        memcpy(options.base_color, look->color, sizeof options.base_color);
    if (look->texture.length) TRY(add_texture(load, look->texture, &options.base_color_map, error));
    return scene_add_material(load->scene, &options, id, error);
}

photic_status plain_add_object(const ModelLoad *load, const char *name, Mesh *mesh, const photic_material_id *materials,
                               photic_up_axis up, photic_error *error) {
    if (!mesh->triangle_count) return PHOTIC_OK;
    photic_mesh_id id;
    TRY(surface_add(load, mesh, &id, error));
    Transform to_world = model_to_world(load, up, 1);
    return model_add_object(load, name && *name ? name : NULL, id, materials, &to_world, error);
}
