/* Textures, their samplers and their images. */
#include <string.h>

#include "io/gltf/gltf.h"
#include "io/image_file.h"

enum { FILTER_NEAREST = 9728, WRAP_REPEAT = 10497, WRAP_CLAMP = 33071, WRAP_MIRROR = 33648 };

static photic_wrap get_wrap(Reader *reader, const json_t *sampler, const char *key) {
    size_t mode = get_size(reader, sampler, key, WRAP_REPEAT);
    return mode == WRAP_CLAMP ? PHOTIC_WRAP_CLAMP : mode == WRAP_MIRROR ? PHOTIC_WRAP_MIRROR : PHOTIC_WRAP_REPEAT;
}

/* The plain image where there is one, since it has lost the least. */
static uint32_t source_of(Reader *reader, const json_t *texture) {
    static const char *const EXTENSIONS[] = {"EXT_texture_webp", "KHR_texture_basisu"};
    const json_t *images = reader->gltf->lists.images;
    uint32_t source = get_index(reader, texture, "source", images);
    for (size_t i = 0; source == NONE && i < sizeof EXTENSIONS / sizeof *EXTENSIONS; i++)
        source = get_index(reader, get_extension(reader, texture, EXTENSIONS[i]), "source", images);
    if (source == NONE && json_object_size(get_object(reader, texture, "extensions")))
        refuse(reader, texture, NULL, "has its image only in an extension that Photic does not read");
    return source;
}

static photic_image_id reserve_image(Reader *reader, uint32_t index) {
    Gltf *gltf = reader->gltf;
    photic_image_id *id = &gltf->images[index];
    if (id->stamp || !is_ok(reader)) return *id;
    GltfPicture *picture = array_push(gltf->memory, &gltf->pictures);
    if (reader_has_memory(reader, picture) &&
        adopt(reader, NULL, scene_add_image(gltf->load.scene, &(Image){0}, id, reader->error)))
        *picture = (GltfPicture){json_array_get(gltf->lists.images, index), *id};
    return *id;
}

/* A mesh keeps two sets of coordinates. Sets 0 and 1 stay in their places unless a higher one came first. */
static int64_t claim_uv_set(Reader *reader, const json_t *info, size_t wanted, size_t uv_sets[2]) {
    int place = wanted > 0;
    if (uv_sets[!place] == wanted || (uv_sets[place] != wanted && uv_sets[place] != SIZE_MAX)) place = !place;
    if (uv_sets[place] != wanted && uv_sets[place] != SIZE_MAX)
        refuse(reader, info, "texCoord", "a material may use at most two sets of texture coordinates");
    uv_sets[place] = wanted;
    return place;
}

photic_texture_id gltf_add_texture(Reader *reader, const json_t *info, photic_texture_options fresh,
                                   size_t uv_sets[2]) {
    Gltf *gltf = reader->gltf;
    photic_texture_id id = {0};
    if (!info) return id;
    const json_t *texture =
        json_array_get(gltf->lists.textures, need_index(reader, info, "index", gltf->lists.textures));
    uint32_t source = source_of(reader, texture);
    if (source == NONE) return id;
    fresh.image = reserve_image(reader, source);

    const json_t *samplers = gltf->lists.samplers;
    const json_t *sampler = json_array_get(samplers, get_index(reader, texture, "sampler", samplers));
    fresh.wrap_u = get_wrap(reader, sampler, "wrapS");
    fresh.wrap_v = get_wrap(reader, sampler, "wrapT");
    fresh.nearest = get_size(reader, sampler, "magFilter", 0) == FILTER_NEAREST;

    const json_t *transform = get_extension(reader, info, "KHR_texture_transform");
    get_numbers(reader, transform, "offset", fresh.offset, 2);
    get_numbers(reader, transform, "scale", fresh.scale, 2);
    fresh.rotation = degrees(get_number(reader, transform, "rotation", 0));
    size_t wanted = get_size(reader, transform, "texCoord", get_size(reader, info, "texCoord", 0));
    fresh.uv_set = claim_uv_set(reader, info, wanted, uv_sets);

    model_clamp_options(PHOTIC_GROUP_TEXTURE, &fresh);
    if (is_ok(reader)) adopt(reader, info, scene_add_texture(gltf->load.scene, &fresh, &id, reader->error));
    return id;
}

void gltf_decode_picture(Reader *reader, const GltfPicture *picture) {
    const Gltf *gltf = reader->gltf;
    const char *uri = get_text(reader, picture->image, "uri", NULL);
    Span bytes = uri ? gltf_read_uri(reader, picture->image) : gltf_need_view(reader, picture->image);
    if (bytes.size >= 8 && memcmp(bytes.data, "\xabKTX 20\xbb", 8) == 0)
        refuse(reader, picture->image, NULL,
               "KTX2 textures are not read, and this one has no fallback image; "
               "`npx @gltf-transform/cli ktxdecompress IN OUT` converts the model");
    if (is_ok(reader)) {
        Image image = {0};
        photic_status status = image_decode(&gltf->load.scene->host, bytes.data, bytes.size, &image, reader->error);
        if (uri && strncmp(uri, "data:", 5) != 0) error_locate(reader->error, status, "%s", uri);
        if (adopt(reader, picture->image, status)) gltf->load.scene->images.items[picture->id.index].image = image;
    }
    memory_free(bytes.owned);
}
