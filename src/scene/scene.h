/* What the user edits. Callers have checked options against the table, and turned files into images and grids; these
 * functions check ids and what depends on several fields. A failed call changes nothing. Pointers for new ids may be
 * NULL. */
#pragma once
#include "base/host.h"
#include "base/image.h"
#include "photic/edits.h"
#include "scene/density_grid.h"
#include "scene/mesh.h"

/* Each kind of item that an id can name starts with the stamp of that id, or with 0 once it is removed. */
typedef struct SceneImage {
    uint32_t stamp;
    Image image;
} SceneImage;

typedef struct SceneTexture {
    uint32_t stamp;
    photic_texture_options options;
} SceneTexture;

typedef struct SceneMaterial {
    uint32_t stamp;
    photic_material_options options;
} SceneMaterial;

typedef struct SceneMesh {
    uint32_t stamp;
    uint32_t version; /* the change mark: a new stamp whenever its vertices move */
    Mesh mesh;
} SceneMesh;

/* One of the places at which an object stands, within its own space. */
typedef struct Copy {
    float position[3], rotation[4], scale[3];
} Copy;

/* What models seldom give, kept apart so that a million copies stay small. */
typedef struct CopyDetail {
    float residue[3]; /* what the position lost as floats */
    float color[3];   /* in place of the object's */
} CopyDetail;

typedef struct SceneObject {
    uint32_t stamp;
    uint32_t mesh;
    uint32_t first_slot; /* its materials are the mesh's slot_count entries of Scene.slots from here */
    uint32_t motion;     /* NONE, or its transform at the shutter's close in Scene.motions */
    uint32_t variant_count, first_variant; /* see scene/variants.h */
    Transform transform;
    char *name;          /* may be NULL */
    Copy *copies;        /* NULL if it stands once, at `transform` */
    CopyDetail *details; /* NULL, or one for each copy */
    uint32_t copy_count; /* at least 1. Each is one instance in the kernels */
    float color[3];
    bool shadow_catcher;
    bool is_hidden; /* also once it is removed */
} SceneObject;

typedef struct SceneLight {
    uint32_t stamp;
    photic_light_options options;
    bool from_model;
    /* Empty, or candela as grey floats. Row i lies 180° × i / (height - 1) from the axis. Column j lies 360° × j /
     * width counter-clockwise from the light's +X, seen from behind it. */
    Image profile;
} SceneLight;

typedef struct SceneVolume {
    photic_volume_options options; /* only extinction, albedo and anisotropy still count */
    Transform to_world;            /* from the unit cube, which the grid's cells fill */
    DensityGrid grid;
} SceneVolume;

/* What a model offers to choose from, whether or not it was chosen. */
typedef enum { MODEL_VARIANT, MODEL_SCENE, MODEL_ANIMATION } ModelChoiceKind;
typedef struct ModelChoice {
    ModelChoiceKind kind;
    char *name;     /* may be NULL */
    double seconds; /* of an animation */
} ModelChoice;

/* An animated model, which its reader can move to another time. */
typedef struct ModelPlayer {
    void *state;
    double seconds;
    Transform *to_world; /* its placement, within `state` */
    photic_status (*move_to)(void *state, double time, photic_error *error);
    void (*release)(void *state);
} ModelPlayer;

/* The arrays of a scene, as X(item type, name). */
#define SCENE_ARRAYS(X)                                                    \
    X(SceneImage, images)                                                  \
    X(SceneTexture, textures)                                              \
    X(SceneMaterial, materials)                                            \
    X(SceneMesh, meshes)                                                   \
    X(SceneObject, objects)                                                \
    X(uint32_t, slots) /* indices of materials; NONE is the default one */ \
    X(Transform, motions)                                                  \
    X(SceneLight, lights)                                                  \
    X(SceneVolume, volumes)                                                \
    X(photic_section_options, sections)                                    \
    X(ModelChoice, model_choices)                                          \
    X(char *, texts) /* that a loaded file's settings point to */          \
    X(ModelPlayer, players)                                                \
    X(photic_camera_options, model_cameras) /* placed in the world */

/* The places that removed items have left in an array. */
typedef struct Vacancies {
    size_t count, first; /* none lies before `first` */
} Vacancies;

typedef struct Scene {
    Host host;
    uint32_t last_stamp;
#define X(Type, name) ARRAY(Type) name;
    SCENE_ARRAYS(X)
#undef X
    photic_camera_options camera;
    photic_environment_options environment;
    photic_backdrop_options backdrop;
    Vacancies removed_objects, removed_lights;
    bool holds_subject; /* if so, framing takes this box in place of the objects */
    Box held_subject;
} Scene;

/* How long each array is, to return to after a load that fails. */
typedef struct SceneMark {
#define X(Type, name) size_t name;
    SCENE_ARRAYS(X)
#undef X
} SceneMark;

/* Stamps count up from `first_stamp`, so scenes that start far apart refuse each other's ids. */
void scene_init(Scene *scene, Host host, uint32_t first_stamp);
void scene_free(Scene *scene);
SceneMark scene_mark(const Scene *scene);
void scene_roll_back(Scene *scene, const SceneMark *mark);

uint32_t scene_next_stamp(Scene *scene);
void scene_object_free(SceneObject *object);
void scene_light_free(SceneLight *light);

/* These take over the image, mesh, profile or grid, also when they fail. A profile or grid may be NULL. */
photic_status scene_add_image(Scene *scene, Image *image, photic_image_id *id, photic_error *error);
photic_status scene_add_mesh(Scene *scene, Mesh *mesh, photic_mesh_id *id, photic_error *error);
photic_status scene_add_light(Scene *scene, const photic_light_options *options, Image *profile, bool from_model,
                              photic_error *error);
photic_status scene_add_volume(Scene *scene, const photic_volume_options *options, const Transform *to_world,
                               DensityGrid *grid, photic_error *error);

photic_status scene_add_texture(Scene *scene, const photic_texture_options *options, photic_texture_id *id,
                                photic_error *error);
photic_status scene_add_material(Scene *scene, const photic_material_options *options, photic_material_id *id,
                                 photic_error *error);
photic_status scene_add_object(Scene *scene, const photic_object_options *options, photic_object_id *id,
                               photic_error *error);
/* Takes over both arrays, also when it fails, and gives them to the object that was added last. */
photic_status scene_add_copies(Scene *scene, Copy *copies, CopyDetail *details, uint32_t count, photic_error *error);
photic_status scene_add_section(Scene *scene, const photic_section_options *options, photic_error *error);
photic_status scene_add_model_camera(Scene *scene, const photic_camera_options *options, photic_error *error);

photic_status scene_set_camera(Scene *scene, const photic_camera_options *options, photic_error *error);
photic_status scene_set_environment(Scene *scene, const photic_environment_options *options, photic_error *error);
photic_status scene_set_backdrop(Scene *scene, const photic_backdrop_options *options, photic_error *error);

static inline const Mesh *object_mesh(const Scene *scene, const SceneObject *object) {
    return &scene->meshes.items[object->mesh].mesh;
}

static inline uint32_t *object_slots(const Scene *scene, const SceneObject *object) {
    return scene->slots.items + object->first_slot;
}

/* NULL for the default material. */
static inline const photic_material_options *slot_material(const Scene *scene, const SceneObject *object,
                                                           uint32_t slot) {
    uint32_t index = object_slots(scene, object)[slot];
    return index == NONE ? NULL : &scene->materials.items[index].options;
}

/* Objects without a name that follow a named one and show its mesh count as its instances. */
static inline bool is_instance_of(const SceneObject *object, const SceneObject *named) {
    return object->stamp && !object->name && named->name && object->mesh == named->mesh;
}

/* From the mesh to the world, given the object's transform at some moment. */
Transform copy_transform(const SceneObject *object, uint32_t copy, const Transform *to_world);
static inline Transform object_transform(const SceneObject *object, uint32_t copy) {
    return copy_transform(object, copy, &object->transform);
}
static inline Transform transform_at_close(const Scene *scene, const SceneObject *object, uint32_t copy) {
    return copy_transform(object, copy,
                          object->motion == NONE ? &object->transform : &scene->motions.items[object->motion]);
}
Box object_box(const Scene *scene, const SceneObject *object); /* around all its copies, in the world */
Box visible_box(const Scene *scene);                           /* the same for all objects that are not hidden */

/* The image that an id names, or NULL for none. */
const Image *scene_image(const Scene *scene, photic_image_id id);

/* Whether light that passes its surface is inside something. */
static inline bool material_is_solid(const photic_material_options *material) {
    return material->transmission_weight > 0 && !material->geometry_thin_walled;
}

static inline bool material_is_displaced(const photic_material_options *material) {
    return material->displacement_map.stamp && material->displacement_height != 0;
}
