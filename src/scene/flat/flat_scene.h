/* A committed scene: flat arrays for the kernels. It borrows the Scene's meshes and images. */
#pragma once
#include "kernel/data.h"
#include "scene/prepare.h"
#include "scene/scene.h"

/* A pointer that the kernels follow. It lies in FlatScene.kernel, or in what another link points to. From these alone
 * a device can copy the scene to memory of its own; several may share a target. */
typedef struct Link {
    const void *const *place;
    size_t bytes;
    Key key; /* 0, or the same from commit to commit for as long as the target's content is */
} Link;

typedef struct OwnedBlock {
    void *block;
    Key key;
    bool is_taken; /* by the next commit */
} OwnedBlock;

/* Says across commits whether a mesh is the same one, and whether its vertices have moved. */
typedef struct MeshMark {
    Key identity, version; /* 0 for a mesh that is not shown */
    Box bounds;
    uint32_t slot_count;
    bool moves_in_place; /* its identity keeps its arrays and triangles */
} MeshMark;

typedef struct FlatScene {
    Host host;
    KernelScene kernel;
    ARRAY(Link) links;
    ARRAY(OwnedBlock) owned;
    Prepared prepared;
    const MeshMark *mesh_marks; /* one for each of kernel.meshes */

    Vector origin; /* kernel coordinates are the world's less this, so that a far-off scene keeps its precision */
    Box bounds;    /* in kernel coordinates, without the automatic floor */
    photic_scene_stats stats;
    bool is_live; /* more edits are expected */
    bool has_real_units, has_only_model_lamps;
    const char *light_groups[MOST_LIGHT_GROUPS]; /* their names; the kernels number them from 1 */
    uint32_t light_group_count;
    float backdrop_color[3]; /* these three describe a BACKDROP_LAYER */
    const Image *backdrop_image;
    bool is_backdrop_transparent;
} FlatScene;

/* `flat` must stay where it is, and be freed also after a failure. It takes what still holds from `previous`, which
 * may be NULL or a moved copy, and is then fit only to be freed. */
photic_status flatten_scene(const Scene *scene, size_t texture_budget, FlatScene *previous, FlatScene *flat,
                            photic_error *error);
void flat_scene_free(FlatScene *flat);

/* The scene's materials come first, then these. */
static inline uint32_t default_material_index(const Scene *scene) { return (uint32_t)scene->materials.count; }
static inline uint32_t floor_material_index(const Scene *scene) { return (uint32_t)scene->materials.count + 1; }
static inline uint32_t cap_material_index(const Scene *scene, size_t section) {
    return floor_material_index(scene) + 1 + (uint32_t)section;
}

/* Stands for which triangles an instance shows, and where. */
static inline Key instance_key(const FlatScene *flat, const KernelInstance *instance) {
    Key key = key_with_value(flat->mesh_marks[instance->mesh].version, instance->to_world);
    return instance->motion == NONE
               ? key
               : key_with_bytes(key, flat->kernel.motions + instance->motion, sizeof instance->to_world);
}
