/* Asking what a render shows, and helpers for meshes. Include photic.h, not this file. */
#ifndef PHOTIC_QUERIES_H
#define PHOTIC_QUERIES_H

#include "scene.h"

/* The box around all visible objects. False if there are none. */
PHOTIC_API bool photic_scene_get_bounds(const photic_scene *scene, double bounds[2][3]);
/* The scene's camera for a picture of this size with nothing left automatic, to start orbiting from: no name, orbit,
 * pose or intrinsics, but a position, target, up, fov_y or height, and with a lens its focus_distance. */
PHOTIC_API photic_status photic_scene_resolve_camera(const photic_scene *scene, uint32_t width, uint32_t height,
                                                     photic_camera_options *camera, photic_error *error);

typedef struct photic_hit {
    photic_object_id object; /* zeros for a miss, and then so is the rest */
    photic_material_id material;
    uint32_t instance, triangle;
    double point[3], normal[3];
    double depth; /* along the camera's axis */
} photic_hit;

/* These need a commit but no samples. `x` and `y` run from 0 to 1 from the picture's top left. Rays stop at glass. */
PHOTIC_API photic_status photic_render_pick(photic_render *render, double x, double y, photic_hit *hit,
                                            photic_error *error);
/* For autofocus: 7 rows of 7 depths over a square that reaches `reach` picture heights each way, edges included. A
 * miss, or a place outside the picture, gives 0. */
PHOTIC_API photic_status photic_render_sample_depths(photic_render *render, double x, double y, double reach,
                                                     float depths[49], photic_error *error);

/* Fills 3 floats for each vertex with normals, weighted by angle and smooth wherever triangles share a vertex. */
PHOTIC_API photic_status photic_mesh_make_normals(photic_engine *engine, const photic_mesh_data *mesh, float *normals,
                                                  photic_error *error);
/* Fills 4 floats for each vertex with tangents that follow uvs[0]. The mesh needs normals. Where the coordinates
 * are mirrored at a vertex, it takes the right-handed side. */
PHOTIC_API photic_status photic_mesh_make_tangents(photic_engine *engine, const photic_mesh_data *mesh, float *tangents,
                                                   photic_error *error);

#endif
