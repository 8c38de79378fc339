/* Morph targets and skins. */
#pragma once
#include "io/gltf/primitives.h"

typedef struct Pose {
    size_t weight_count, joint_count;
    double *weights;
    Transform *joints; /* from the mesh as it was bound to the space of its node */
} Pose;

Pose pose_open(Reader *reader, const GltfShape *shape, bool at_close);
void pose_close(Pose *pose);

/* Moves the primitive's vertices, which start at `first` in the mesh. */
void pose_apply(Reader *reader, const Pose *pose, const Primitive *primitive, Mesh *mesh, size_t first);
