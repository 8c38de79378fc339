/* Normals for a mesh that an application is building. */
#pragma once
#include "scene/mesh.h"

/* Three floats for each vertex: the mean over the triangles that use it, weighted by their angles there. */
void mesh_smooth_normals(const Mesh *mesh, int threads, float *normals);
