/* A glTF file while it is read, and the steps of reading it. */
#pragma once
#include <stdatomic.h>

#include "io/file.h"
#include "io/gltf/reader.h"
#include "io/model_reader.h"

/* Geometry may take this many bytes, and this many more for each byte of the file and its buffers. */
enum { GLTF_FREE_EXPANSION = 256 << 20, GLTF_MAX_EXPANSION = 1000 };

/* `owned` is NULL, or the allocation that `data` lies in. */
typedef struct Span {
    const uint8_t *data;
    size_t size;
    void *owned;
} Span;

typedef struct GltfMaterial {
    photic_material_id id;
    size_t uv_sets[2]; /* which TEXCOORD each of a mesh's two sets holds where this material is used */
} GltfMaterial;

typedef enum { PATH_TRANSLATION, PATH_ROTATION, PATH_SCALE, PATH_WEIGHTS, PATH_COUNT } GltfPath;

typedef struct GltfNode {
    const json_t *json;
    const json_t *samplers[PATH_COUNT]; /* of the chosen animations, or NULL */
    uint32_t parent;                    /* or NONE */
    uint32_t position;                  /* in Gltf.order */
    uint32_t subtree_size;              /* itself included */
    uint32_t record;                    /* among the ModelNodes, or NONE */
    uint32_t shape;                     /* or NONE */
    uint32_t camera;                    /* among the scene's model_cameras, or NONE */
    photic_object_id object;            /* these two may be none, or have been removed since */
    photic_light_id light;
    bool is_shown;                         /* it belongs to the chosen scene */
    bool is_visible;                       /* false hides its mesh and light, but not its camera */
    bool is_moving;                        /* it, or a node above it, is animated */
    Transform to_model, to_model_at_close; /* as the shutter opens and closes */
} GltfNode;

/* An image or mesh that is used, and its place in the scene, which is reserved before it is decoded. */
typedef struct GltfPicture {
    const json_t *image;
    photic_image_id id;
} GltfPicture;

typedef struct GltfShape {
    const json_t *mesh;
    photic_mesh_id id;
    uint32_t node;     /* the first that shows it, and the only one if it has a pose of its own */
    bool deforms;      /* from one time to another */
    size_t first_slot; /* into Gltf.slots, one for each primitive */
    bool has_variants; /* then as many follow for each of Gltf.variants */
} GltfShape;

struct Gltf {
    ModelLoad load;
    photic_model_options options; /* the copy that an animated model keeps */
    SceneMark start;
    Memory *memory;
    Transform to_world;
    Span binary_chunk;
    json_t *root;
    void *root_claim;
    struct {
        const json_t *accessors, *animations, *buffers, *views, *cameras, *images, *lights, *materials, *meshes, *nodes,
            *samplers, *scenes, *skins, *textures, *variants;
    } lists;
    uint32_t variant;     /* or NONE */
    double time, seconds; /* where the chosen animations are, and how long */
    bool is_animated;
    size_t input_bytes;
    atomic_size_t spent_bytes;

    /* One for each item of a list. Ids and shapes are filled on first use. */
    Span *buffers, *views;
    photic_image_id *images;
    GltfMaterial *materials; /* and last the default one */
    uint32_t *mesh_shapes;   /* one more than the index of the shape that nodes share, or 0 */
    GltfNode *nodes;
    uint32_t *order; /* of the nodes, each followed by all below it */

    ARRAY(GltfPicture) pictures;
    ARRAY(GltfShape) shapes;
    ARRAY(photic_material_id) slots;
    ARRAY(uint32_t) variants; /* those to switch between; `variant` is the first, if there are any */
    atomic_size_t skipped_primitives, dropped_triangles;
};

/* gltf.c */
void gltf_add_choice(Reader *reader, ModelChoiceKind kind, const char *name, double seconds);

/* buffers.c */
void gltf_parse(Reader *reader);
void gltf_load_buffers(Reader *reader);
Span gltf_read_uri(Reader *reader, const json_t *owner);
Span gltf_need_view(Reader *reader, const json_t *owner); /* the one that its "bufferView" names */

/* textures.c. `fresh` has the channel and range; `uv_sets` starts as SIZE_MAX and records the sets in use. */
photic_texture_id gltf_add_texture(Reader *reader, const json_t *info, photic_texture_options fresh, size_t uv_sets[2]);
void gltf_decode_picture(Reader *reader, const GltfPicture *picture);

/* materials.c. The first call for a material adds it to the scene; later ones may come from any thread. */
const GltfMaterial *gltf_material_of(Reader *reader, const json_t *primitive, uint32_t variant);

/* variants.c */
void gltf_choose_variants(Reader *reader);
const json_t *gltf_mappings_of(Reader *reader, const json_t *primitive);
void gltf_plan_variants(Reader *reader, GltfShape *shape);      /* right after its own slots */
void gltf_add_variants(Reader *reader, const GltfShape *shape); /* to the object that was added last */

/* meshes.c */
void gltf_plan_shapes(Reader *reader);
void gltf_build_shape(Reader *reader, const GltfShape *shape, Mesh *mesh);

/* animation.c. Sampling leaves `out` as it is unless that path of the node is animated. */
void gltf_choose_animations(Reader *reader);
double gltf_animation_length(Reader *reader, const json_t *animation);
void gltf_sample(Reader *reader, const GltfNode *node, GltfPath path, double time, double *out, size_t width);

/* nodes.c */
void gltf_read_nodes(Reader *reader);
void gltf_pose_nodes(Reader *reader);

/* objects.c */
void gltf_place_nodes(Reader *reader);
void gltf_move_node(Reader *reader, const GltfNode *node);

/* playback.c */
photic_status gltf_move_to(void *state, double time, photic_error *error);
