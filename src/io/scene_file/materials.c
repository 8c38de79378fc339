/* The materials and maps of a scene file. */
#include <string.h>

#include "io/mtlx.h"
#include "io/scene_file/reader.h"

static const photic_option FILE_KEY = {.name = "file", .kind = PHOTIC_OPTION_PATH};

static photic_status expect_name_or_object(Reader *reader, const json_t *value) {
    if (json_is_string(value) || json_is_object(value)) return PHOTIC_OK;
    return fail(reader->error, PHOTIC_INVALID, "must be a file name or an object%s",
                json_is_null(value) ? ", not null" : "");
}

photic_status read_map(Reader *reader, json_t *value, photic_texture_id *id) {
    TRY(expect_name_or_object(reader, value));
    photic_texture_options texture = default_texture();
    TRY(json_is_string(value) ? read_value(reader, &FILE_KEY, value, &texture.file)
                              : read_keys(reader, value, (Keys){.structs = {{PHOTIC_GROUP_TEXTURE, &texture}}}));
    if (!texture.file) return fail(reader->error, PHOTIC_INVALID, "a map needs a \"file\"");
    TRY(want_image(reader, texture.file, &texture.image));
    return scene_add_texture(reader->scene, &texture, id, reader->error);
}

static photic_status replace_by_file(Reader *reader, json_t *name, photic_material_options *material) {
    const char *path = NULL, *material_name = material->name;
    TRY(read_value(reader, &FILE_KEY, name, &path));
    if (!path_has_extension(path, ".mtlx"))
        return fail(reader->error, PHOTIC_INVALID,
                    "\"%s\" is no .mtlx file; a colour belongs in \"base_color\" and an image in \"base_color_map\"",
                    json_string_value(name));
    TRY(mtlx_load(reader->scene->host.memory, path, material, reader->error));
    material->name = material_name;
    return PHOTIC_OK;
}

/* In the table, the map that multiplies an input comes straight after it. */
static bool multiplies(const photic_option *map, const photic_option *input) {
    size_t length = strlen(input->name);
    return map->kind == PHOTIC_OPTION_MAP && !strncmp(map->name, input->name, length) &&
           !strcmp(map->name + length, "_map");
}

/* What is written is what shows: a value alone drops the old map, and a map alone is not dimmed by the old value. */
static void settle_inputs(const json_t *object, photic_material_options *material) {
    const photic_option_table *table = options_table(PHOTIC_GROUP_MATERIAL);
    for (size_t row = 1; row < table->count; row++) {
        const photic_option *input = &table->options[row - 1], *map = &table->options[row];
        if (!multiplies(map, input)) continue;
        bool has_value = json_object_get(object, input->name), has_map = json_object_get(object, map->name);
        if (has_value && !has_map) memset(option_field(map, material), 0, map->size);
        for (uint32_t i = 0; has_map && !has_value && i < input->count; i++) option_set(input, material, i, 1);
    }
}

/* A model's alpha mask would round a new opacity to 0 or 1. */
static void settle_cutoff(const json_t *object, photic_material_options *material) {
    bool has_opacity = json_object_get(object, "geometry_opacity") || json_object_get(object, "geometry_opacity_map");
    if (has_opacity && !json_object_get(object, "geometry_opacity_cutoff"))
        material->geometry_opacity_cutoff = PHOTIC_AUTO;
}

photic_status read_material(Reader *reader, json_t *value, photic_material_options *material) {
    static const char *const OTHERS[] = {"file", NULL};
    TRY(expect_name_or_object(reader, value));
    if (json_is_string(value)) return replace_by_file(reader, value, material);
    json_t *file = json_object_get(value, "file");
    if (file) TRY(replace_by_file(reader, file, material));
    TRY(read_keys(reader, value, (Keys){.structs = {{PHOTIC_GROUP_MATERIAL, material}}, .others = OTHERS}));
    settle_inputs(value, material);
    settle_cutoff(value, material);
    return PHOTIC_OK;
}

photic_status add_shared_material(Reader *reader, json_t *value, photic_material_id *id) {
    char words[4096];
    size_t length = json_dumpb(value, words, sizeof words, JSON_COMPACT | JSON_ENCODE_ANY);
    bool can_share = length > 0 && length <= sizeof words;
    const json_t *known = can_share ? json_object_getn(reader->material_indices, words, length) : NULL;
    if (known) {
        uint32_t index = (uint32_t)json_integer_value(known);
        *id = (photic_material_id){index, reader->scene->materials.items[index].stamp};
        return PHOTIC_OK;
    }
    photic_material_options material = default_material();
    TRY(read_material(reader, value, &material));
    TRY(scene_add_material(reader->scene, &material, id, reader->error));
    if (can_share && json_object_setn_new_nocheck(reader->material_indices, words, length, json_integer(id->index)))
        return out_of_memory(reader->error);
    return PHOTIC_OK;
}
