/* What the parts of the scene file reader share. */
#pragma once
#include <jansson.h>

#include "base/option_input.h"
#include "io/file.h"
#include "io/model.h"

enum { PLACE_DEPTH = 8, PLACE_SIZE = 256 };

/* The way from the document to what is being read. A failure leaves it standing, so that the message can name it. */
typedef struct Place {
    struct {
        const char *key; /* NULL in a list */
        size_t index;
    } steps[PLACE_DEPTH];
    int depth;
} Place;

/* An image of the scene that is still empty. */
typedef struct WantedImage {
    const char *path;
    photic_image_id id;
    Place place;
    photic_error error;
} WantedImage;

/* A model file that has been loaded. */
typedef struct ModelSource {
    photic_model_options options;
    SceneMark start, end;
    ModelNodes nodes;
    Transform unplace; /* undoes its placement */
    uint32_t earlier;  /* NONE, or a source from the same file with other options */
} ModelSource;

/* An item of "models": the objects of a source, or copies of them. */
typedef struct PlacedModel {
    size_t source, first_object;
} PlacedModel;

/* The last changed copy that was made of a material, so that its users go on sharing it. */
typedef struct MaterialCopy {
    const json_t *changes;
    uint32_t material;
} MaterialCopy;

typedef struct Reader {
    Scene *scene;
    const photic_model_options *given; /* by the caller: the scene file, and options for each of its models */
    const char *neighbour;             /* paths start from its folder */
    Place place;
    ARRAY(char *) paths; /* the strings that PATH options point at */
    ARRAY(WantedImage) images;
    ARRAY(ModelSource) sources;
    ARRAY(MaterialCopy) copies; /* first of the default material, then of each of the scene's */
    json_t *source_indices;     /* from a path to the last index in `sources` that can be repeated */
    json_t *image_indices;      /* from a path to its index in `images` */
    json_t *material_indices;   /* from the text of a shape's material to its index in the scene */
    photic_error *error;
} Reader;

/* Runs `call` one step further into the document, and returns from the calling function if it fails. */
#define TRY_AT(reader, key, index, call)           \
    do {                                           \
        place_enter(&(reader)->place, key, index); \
        TRY(call);                                 \
        (reader)->place.depth--;                   \
    } while (0)
#define TRY_IN(reader, key, call) TRY_AT(reader, key, 0, call)

photic_status parse_scene_text(Bytes content, json_t **root, photic_error *error);

void place_enter(Place *place, const char *key, size_t index);
void place_format(const Place *place, char text[PLACE_SIZE]); /* such as shapes[2].material */

/* Where the keys of one JSON object go. */
typedef struct Keys {
    struct {
        photic_group group;
        void *options; /* NULL ends the list */
    } structs[2];
    const char *const *others; /* NULL, or a list ending in NULL of the keys that the caller reads itself */
} Keys;

/* From now on, paths start from the folder that `value` names. */
photic_status read_folder(Reader *reader, const json_t *value);
photic_status read_keys(Reader *reader, json_t *object, Keys keys);
photic_status read_value(Reader *reader, const photic_option *option, json_t *value, void *options);
photic_status expect_type(Reader *reader, const json_t *value, json_type type); /* an object or a list */

/* Gives the id at once, and the pixels when load_wanted_images decodes all files side by side. */
photic_status want_image(Reader *reader, const char *path, photic_image_id *id);
photic_status load_wanted_images(Reader *reader);

photic_status read_map(Reader *reader, json_t *value, photic_texture_id *id);
/* Changes `material` as `value` says. */
photic_status read_material(Reader *reader, json_t *value, photic_material_options *material);
/* Shapes with the same words for their material share it. */
photic_status add_shared_material(Reader *reader, json_t *value, photic_material_id *id);

/* `start` is where the scene stood before the file. */
photic_status read_edit(Reader *reader, json_t *edit, const SceneMark *start);

photic_status read_models(Reader *reader, json_t *list);
/* Applies the "materials" and "objects" of `item`. */
photic_status override_model(Reader *reader, json_t *item, PlacedModel model);
