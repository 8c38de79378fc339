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
} Link;

/* Says across commits whether a mesh is the same one, and whether its vertices have moved. */
typedef struct MeshMark {
    uint32_t identity, version; /* an identity of 0 matches nothing */
    Box bounds;
    uint32_t slot_count;
} MeshMark;

typedef struct FlatScene {
    Host host;
    KernelScene kernel;
    ARRAY(Link) links;
    ARRAY(void *) owned;
    Prepared prepared;
    const MeshMark *mesh_marks; /* one for each of kernel.meshes */

    Vector origin; /* kernel coordinates are the world's less this, so that a far-off scene keeps its precision */
    Box bounds;    /* in kernel coordinates, without the automatic floor */
    photic_scene_stats stats;
    bool has_real_units, has_only_model_lamps;
    const char *light_groups[MOST_LIGHT_GROUPS]; /* their names; the kernels number them from 1 */
    uint32_t light_group_count;
    float backdrop_color[3]; /* these three describe a BACKDROP_LAYER */
    const Image *backdrop_image;
    bool is_backdrop_transparent;
} FlatScene;

/* `flat` must stay where it is, and be freed also after a failure. */
photic_status flatten_scene(const Scene *scene, size_t texture_budget, FlatScene *flat, photic_error *error);
void flat_scene_free(FlatScene *flat);
