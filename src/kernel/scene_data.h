/* A committed scene as the kernels read it. */
#pragma once
#include "kernel/fog_data.h"
#include "kernel/geometry_data.h"
#include "kernel/light_data.h"
#include "kernel/material_data.h"

enum { PANE_BOXES = 8 };
typedef struct PaneBox {
    float min[3], max[3];
} PaneBox;

typedef struct KernelScene {
    const KernelMesh *meshes;
    const KernelInstance *instances;
    const Quad *motions;
    const uint32_t *slots; /* indices of materials */
    const KernelMaterial *materials;
    const KernelTexture *textures;
    const KernelTables *tables;
    uint32_t mesh_count, instance_count;
    uint32_t material_flags; /* all that any material has */
    uint32_t has_catchers, has_drifts;

    const LightNode *light_nodes;
    const Emitter *emitters;
    const uint32_t *triangle_emitters; /* NONE for a triangle that is not sampled */
    const Lamp *lamps;
    const DistantLight *distant_lights;
    uint32_t light_node_count, distant_light_count;
    uint32_t has_light_groups;
    uint32_t has_lamp_area; /* rays can meet some lamp of the tree */
    KernelEnvironment environment;
    KernelFog fog;
    uint32_t pane_box_count;
    PaneBox pane_boxes[PANE_BOXES];
} KernelScene;
