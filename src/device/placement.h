/* Which instances a BVH should hold as world-space triangles, and which through a transform. */
#pragma once
#include "scene/flat/flat_scene.h"

/* Sets a flag for each instance. Returns false when out of memory. */
bool choose_baked_instances(const FlatScene *flat, bool *is_baked);

bool instance_is_untransformed(const KernelInstance *instance);
Transform transform_of_rows(const Quad rows[3]);

/* The vertices in world space, rounded as the kernels round them. */
void bake_vertices(const KernelMesh *mesh, const KernelInstance *instance, Vertex *baked);
/* A ray cannot be taken into the space of an instance that stays squashed flat, so that one must be baked. */
bool instance_is_flattened(const KernelInstance *instance);
