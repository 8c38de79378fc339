/* Surface outputs as layers of an EXR, and as files beside the picture. */
#include "api/outputs.h"
#include "base/text.h"
#include "display/output_pictures.h"
#include "io/file.h"

enum { MOST_LAYERS = 64, LAYER_NAME_SIZE = 128, MATTE_KEYS = 4 };

typedef struct Sheet {
    Layer layers[MOST_LAYERS];
    char names[MOST_LAYERS][LAYER_NAME_SIZE];
    size_t count;
    Attribute attributes[MATTE_TYPES * MATTE_KEYS];
    char keys[MATTE_TYPES * MATTE_KEYS][LAYER_NAME_SIZE];
} Sheet;

static void add_layer(Sheet *sheet, const char *name, const char *channels, LayerType type, const void *pixels) {
    text_format(sheet->names[sheet->count], LAYER_NAME_SIZE, "%s", name);
    sheet->layers[sheet->count] = (Layer){sheet->names[sheet->count], channels, type, pixels, 4};
    sheet->count++;
}

static const char *channels_of(photic_output kind) {
    switch (kind) {
    case PHOTIC_OUTPUT_DEPTH:
    case PHOTIC_OUTPUT_RAW_DEPTH: return "Z";
    case PHOTIC_OUTPUT_COVERAGE:
    case PHOTIC_OUTPUT_SHADOW:
    case PHOTIC_OUTPUT_MASK: return "X";
    case PHOTIC_OUTPUT_POSITION:
    case PHOTIC_OUTPUT_NORMAL:
    case PHOTIC_OUTPUT_MOTION:
    case PHOTIC_OUTPUT_RAW_NORMAL:
    case PHOTIC_OUTPUT_RAW_CAMERA_NORMAL: return "XYZ";
    default: return "RGB";
    }
}

static bool needs_32_bits(photic_output kind) {
    return kind == PHOTIC_OUTPUT_DEPTH || kind == PHOTIC_OUTPUT_RAW_DEPTH || kind == PHOTIC_OUTPUT_POSITION ||
           kind == PHOTIC_OUTPUT_MOTION;
}

static void name_light_group(const photic_output_image *image, uint32_t layer, char name[LAYER_NAME_SIZE]) {
    bool is_rest = layer + 1 == image->layer_count;
    text_format(name, LAYER_NAME_SIZE, "%s%s", is_rest ? "other_light" : "light_", is_rest ? "" : image->groups[layer]);
}

static const Quad *layer_of(const photic_output_image *image, uint32_t layer) {
    return (const Quad *)image->pixels + (size_t)layer * image->width * image->height;
}

static void add_light_groups(Sheet *sheet, const photic_output_image *image, LayerType type) {
    for (uint32_t layer = 0; layer < image->layer_count; layer++) {
        char name[LAYER_NAME_SIZE];
        name_light_group(image, layer, name);
        add_layer(sheet, name, "RGB", type, layer_of(image, layer));
    }
}

static void add_output(Sheet *sheet, photic_output kind, const photic_output_image *image, LayerType type) {
    char name[OUTPUT_NAME_SIZE];
    output_name(kind, name);
    if (kind == PHOTIC_OUTPUT_ID) {
        for (int i = 0; i < 4; i++)
            add_layer(sheet, ID_NAMES[i], "X", LAYER_INTEGER, (const uint32_t *)image->pixels + i);
    } else if (kind == PHOTIC_OUTPUT_CRYPTOMATTE) {
        for (uint32_t layer = 0; layer < image->layer_count; layer++) {
            text_format(name, sizeof name, "%s%02u", MATTE_NAMES[layer / MATTE_LAYERS], layer % MATTE_LAYERS);
            add_layer(sheet, name, "rgba", LAYER_FLOAT, layer_of(image, layer));
        }
    } else {
        add_layer(sheet, name, channels_of(kind),
                  output_holds_integers(kind) ? LAYER_INTEGER
                  : needs_32_bits(kind)       ? LAYER_FLOAT
                                              : type,
                  image->pixels);
    }
}

static void describe_mattes(const OutputSet *outputs, Sheet *sheet) {
    static const char *const KEYS[MATTE_KEYS] = {"name", "hash", "conversion", "manifest"};
    for (int type = 0; type < MATTE_TYPES; type++) {
        const char *values[MATTE_KEYS] = {MATTE_NAMES[type], "MurmurHash3_32", "uint32_to_float32",
                                          outputs->manifests[type]};
        for (int i = 0; i < MATTE_KEYS; i++) {
            char *key = sheet->keys[type * MATTE_KEYS + i];
            text_format(key, LAYER_NAME_SIZE, "cryptomatte/%07x/%s", matte_hash(MATTE_NAMES[type]) >> 4, KEYS[i]);
            sheet->attributes[type * MATTE_KEYS + i] = (Attribute){key, values[i]};
        }
    }
}

static photic_status write_line(void *text, FILE *file, photic_error *error) {
    (void)error;
    (void)fprintf(file, "%s\n", (const char *)text);
    return PHOTIC_OK;
}

static photic_status save_names(const OutputSet *outputs, const char *path, photic_error *error) {
    char sibling[SIBLING_SIZE];
    name_sibling(path, "names", ".json", sibling);
    return outputs->names ? file_replace(sibling, write_line, outputs->names, error) : PHOTIC_OK;
}

/* Outputs of another size than the picture's go to a second EXR. A PFM has too few channels for Cryptomatte. */
static photic_status save_beside(const Host *host, const char *path, Layers layers, bool has_mattes,
                                 photic_error *error) {
    bool is_exr = path_has_extension(path, ".exr");
    char sibling[SIBLING_SIZE];
    name_sibling(path, is_exr ? "outputs" : "cryptomatte", ".exr", sibling);
    if (is_exr) return layers_save(host, sibling, &layers, error);
    layers.count -= has_mattes ? MATTE_TYPES * MATTE_LAYERS : 0; /* they come last */
    TRY(layers_save(host, path, &layers, error));
    layers.items += layers.count;
    layers.count = MATTE_TYPES * MATTE_LAYERS;
    return has_mattes ? layers_save(host, sibling, &layers, error) : PHOTIC_OK;
}

/* The picture is written last, so that where it is, the files beside it are too. */
photic_status save_with_outputs(const Host *host, const OutputSet *outputs, const char *path, const Layers *picture,
                                photic_error *error) {
    TRY(save_names(outputs, path, error));
    Sheet sheet = {.layers = {picture->items[0]}, .count = 1};
    Layers layers = *picture, light = *picture;
    uint32_t kinds = outputs->kinds;
    bool is_exr = path_has_extension(path, ".exr"), has_mattes = kinds >> PHOTIC_OUTPUT_CRYPTOMATTE & 1;
    if (kinds >> PHOTIC_OUTPUT_LIGHT_GROUPS & 1)
        add_light_groups(&sheet, &outputs->images[PHOTIC_OUTPUT_LIGHT_GROUPS], picture->items[0].type);
    light.items = sheet.layers;
    light.count = sheet.count;
    for (int kind = 0; kind < PHOTIC_OUTPUT_COUNT; kind++) {
        const photic_output_image *image = &outputs->images[kind];
        if (!(kinds >> kind & 1) || kind == PHOTIC_OUTPUT_LIGHT_GROUPS) continue;
        layers.width = image->width;
        layers.height = image->height;
        add_output(&sheet, kind, image, picture->items[0].type);
    }
    if (has_mattes) describe_mattes(outputs, &sheet);
    layers.items = sheet.layers;
    layers.count = sheet.count;
    layers.attributes = sheet.attributes;
    layers.attribute_count = has_mattes ? MATTE_TYPES * MATTE_KEYS : 0;
    if (is_exr && layers.width == picture->width && layers.height == picture->height)
        return layers_save(host, path, &layers, error);

    layers.items += light.count;
    layers.count -= light.count;
    TRY(save_beside(host, path, layers, has_mattes, error));
    return layers_save(host, path, &light, error);
}

static photic_status save_drawn(const Host *host, const OutputSet *outputs, photic_output kind, uint32_t layer,
                                double exposure, const char *path, photic_error *error) {
    photic_output_image output = outputs->images[kind];
    char name[LAYER_NAME_SIZE], sibling[SIBLING_SIZE];
    output_name(kind, name);
    if (kind == PHOTIC_OUTPUT_LIGHT_GROUPS) name_light_group(&outputs->images[kind], layer, name);
    name_sibling(path, kind == PHOTIC_OUTPUT_CRYPTOMATTE ? MATTE_NAMES[layer / MATTE_LAYERS] : name, NULL, sibling);
    Image image;
    TRY(image_create_plane(host->memory, output.width, output.height, PHOTIC_UINT8, &image, error));
    draw_output(kind, &output, layer, exposure, image.pixels);
    photic_status status = image_save(host, sibling, &image, &(ImageEncoding){.quality = 100}, error);
    memory_free(image.pixels);
    return status;
}

photic_status save_output_pictures(const Host *host, const OutputSet *outputs, double exposure, const char *path,
                                   photic_error *error) {
    for (int kind = 0; kind < PHOTIC_OUTPUT_COUNT; kind++)
        for (uint32_t layer = 0; layer < outputs->images[kind].layer_count;
             layer += kind == PHOTIC_OUTPUT_CRYPTOMATTE ? MATTE_LAYERS : 1)
            TRY(save_drawn(host, outputs, kind, layer, exposure, path, error));
    return save_names(outputs, path, error);
}
