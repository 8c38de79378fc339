/* Materials, colours and textures. */
#include <string.h>

#include "base/text.h"
#include "io/3mf/part.h"
#include "io/image_file.h"

static photic_status read_color(const Part *part, const char *name, double color[3]) {
    const char *text = part_text(part, name, "");
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if (digits != 6 && digits != 8) return fail(part->error, PHOTIC_INVALID, "%s must be like #ff8800", name);
    /* Alpha only blends layers; the surface itself is opaque. */
    for (int i = 0; i < 3; i++)
        color[i] = srgb_decode((float)(16 * text_hex_value(text[1 + 2 * i]) + text_hex_value(text[2 + 2 * i])) / 255);
    return PHOTIC_OK;
}

static photic_status add_finish(const Part *part, const photic_material_options *material, uint32_t *index) {
    Package *package = part->package;
    Finish *finish = array_push(package->memory, &package->finishes);
    if (!finish) return out_of_memory(part->error);
    finish->last_object = NONE;
    *index = (uint32_t)package->finishes.count - 1;
    return scene_add_material(package->load->scene, material, &finish->id, part->error);
}

static photic_status add_property(const Part *part, Property property) {
    Resource *group = part_resource(part, RESOURCE_PROPERTIES);
    if (!group) return part_misplaced(part);
    Property *item = array_push(part->package->memory, &part->package->properties);
    if (!item) return out_of_memory(part->error);
    *item = property;
    if (property.finish == NONE) item->finish = group->finish;
    group->count++;
    return PHOTIC_OK;
}

photic_status part_find_property(const Part *part, uint32_t group_id, uint32_t index, uint32_t *property) {
    const Resource *group = package_find(part->package, part->index, group_id);
    *property = PLAIN;
    if (group_id == NONE || index == NONE || (group && group->kind == RESOURCE_UNREAD)) return PHOTIC_OK;
    if (!group || group->kind != RESOURCE_PROPERTIES || index >= group->count)
        return fail(part->error, PHOTIC_INVALID, "there is no property %u in a group with id %u", index, group_id);
    *property = (uint32_t)group->first + index;
    return PHOTIC_OK;
}

static photic_material_options white_material(void) {
    photic_material_options material = default_material();
    material.base_color[0] = material.base_color[1] = material.base_color[2] = 1;
    return material;
}

photic_status part_on_base_materials(Part *part) {
    return part_open_resource(part, (Resource){.kind = RESOURCE_PROPERTIES});
}

photic_status part_on_base(Part *part) {
    photic_material_options material = default_material();
    material.name = part_text(part, "name", NULL);
    TRY(read_color(part, "displaycolor", material.base_color));
    Property property = {0};
    TRY(add_finish(part, &material, &property.finish));
    return add_property(part, property);
}

photic_status part_on_color_group(Part *part) {
    Resource group = {.kind = RESOURCE_PROPERTIES};
    photic_material_options material = white_material();
    TRY(add_finish(part, &material, &group.finish));
    return part_open_resource(part, group);
}

photic_status part_on_color(Part *part) {
    double color[3];
    TRY(read_color(part, "color", color));
    return add_property(part,
                        (Property){NONE, true, false, {(float)color[0], (float)color[1], (float)color[2], 1}, {0}});
}

static photic_wrap wrap_of(const char *style) {
    return strcmp(style, "wrap") == 0     ? PHOTIC_WRAP_REPEAT
           : strcmp(style, "mirror") == 0 ? PHOTIC_WRAP_MIRROR
                                          : PHOTIC_WRAP_CLAMP;
}

photic_status part_on_texture(Part *part) {
    Package *package = part->package;
    uint32_t entry = 0;
    Bytes bytes;
    Image image;
    TRY(part_path(part, "path", &entry));
    photic_status status = zip_extract(&package->zip, &package->zip.entries.items[entry], &bytes, part->error);
    if (status == PHOTIC_OK)
        status = image_decode(&package->load->scene->host, bytes.data, bytes.size, &image, part->error);
    memory_free(bytes.data);
    TRY(error_locate(part->error, status, "%s", part_text(part, "path", "")));

    photic_texture_options texture = default_texture();
    texture.wrap_u = wrap_of(part_text(part, "tilestyleu", "wrap"));
    texture.wrap_v = wrap_of(part_text(part, "tilestylev", "wrap"));
    texture.nearest = strcmp(part_text(part, "filter", ""), "nearest") == 0;
    photic_material_options material = white_material();
    Resource resource = {.kind = RESOURCE_TEXTURE};
    TRY(scene_add_image(package->load->scene, &image, &texture.image, part->error));
    TRY(scene_add_texture(package->load->scene, &texture, &material.base_color_map, part->error));
    TRY(add_finish(part, &material, &resource.finish));
    return part_open_resource(part, resource);
}

photic_status part_on_texture_group(Part *part) {
    uint32_t id = NONE;
    TRY(part_index(part, "texid", &id));
    const Resource *texture = package_find(part->package, part->index, id);
    if (!texture || texture->kind != RESOURCE_TEXTURE)
        return fail(part->error, PHOTIC_INVALID, "texid names no texture");
    return part_open_resource(part, (Resource){.kind = RESOURCE_PROPERTIES, .finish = texture->finish});
}

photic_status part_on_coordinates(Part *part) {
    double u = 0, v = 0;
    TRY(part_numbers(part, "u", &u, 1));
    TRY(part_numbers(part, "v", &v, 1));
    return add_property(part, (Property){NONE, false, true, {0}, {(float)u, (float)(1 - v)}});
}

photic_status part_on_layered_group(Part *part) {
    part->top_layer = NONE;
    part->layer_count = 0;
    for (const char *ids = part_text(part, "pids", ""); xml_parse_index(&ids, &part->top_layer);) part->layer_count++;
    part->package->has_unread_properties = true;
    return part_on_base_materials(part);
}

photic_status part_on_layers(Part *part) {
    const char *indices = part_text(part, "pindices", "");
    uint32_t index = 0, count = 0, property = PLAIN;
    while (count < part->layer_count && xml_parse_index(&indices, &index)) count++;
    TRY(part_find_property(part, part->top_layer, count == part->layer_count ? index : 0, &property));
    return add_property(part, part->package->properties.items[property]);
}

photic_status part_on_mixtures(Part *part) {
    part->package->has_unread_properties = true;
    return part_open_resource(part, (Resource){.kind = RESOURCE_UNREAD});
}
