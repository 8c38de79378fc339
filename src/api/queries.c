/* The public calls that ask what a scene or a render shows, and the helpers for meshes. */
#include <string.h>

#include "api/handles.h"
#include "render/probe.h"
#include "scene/normals.h"
#include "scene/tangents.h"

bool photic_scene_get_bounds(const photic_scene *scene, double bounds[2][3]) {
    Box all = scene ? visible_box(&scene->scene) : box_empty();
    if (bounds) box_store(bounds, all);
    return !box_is_empty(all);
}

photic_status photic_scene_resolve_camera(const photic_scene *scene, uint32_t width, uint32_t height,
                                          photic_camera_options *camera, photic_error *error) {
    REQUIRE(scene);
    REQUIRE(camera);
    TRY(image_check_size(width, height, error));
    return camera_spell_out(&scene->scene, width, height, camera, error);
}

photic_status photic_render_pick(photic_render *render, double x, double y, photic_hit *hit, photic_error *error) {
    TRY(check_committed(render, error));
    REQUIRE(hit);
    return probe_hit(&render->render, x, y, hit, error);
}

photic_status photic_render_sample_depths(photic_render *render, double x, double y, double reach, float depths[49],
                                          photic_error *error) {
    TRY(check_committed(render, error));
    REQUIRE(depths);
    if (!(reach >= 0 && fabs(x) + fabs(y) + reach < 1e6))
        return fail(error, PHOTIC_INVALID, "x, y and reach must be below a million, and reach not negative");
    return probe_depths(&render->render, x, y, reach, depths, error);
}

photic_status photic_mesh_make_normals(photic_engine *engine, const photic_mesh_data *mesh, float *normals,
                                       photic_error *error) {
    REQUIRE(engine);
    REQUIRE(mesh);
    REQUIRE(normals);
    Mesh copy;
    TRY(mesh_from_data(&engine->memory, mesh, &copy, error));
    mesh_smooth_normals(&copy, engine->host.threads, normals);
    mesh_free(&copy);
    return PHOTIC_OK;
}

photic_status photic_mesh_make_tangents(photic_engine *engine, const photic_mesh_data *mesh, float *tangents,
                                        photic_error *error) {
    REQUIRE(engine);
    REQUIRE(mesh);
    REQUIRE(tangents);
    if (!mesh->normals || !mesh->uvs[0]) return fail(error, PHOTIC_INVALID, "tangents need normals and uvs[0]");
    photic_mesh_data bare = *mesh;
    bare.tangents = NULL;
    DerivedMesh derived = {.mesh.vertex_count = 0};
    TRY(mesh_from_data(&engine->memory, &bare, &derived.owned, error));
    derived.mesh = derived.owned;
    photic_status status = mesh_make_tangents(&engine->memory, &derived, 0, error);
    if (status == PHOTIC_OK) memset(tangents, 0, mesh->vertex_count * sizeof(Quad));
    if (status == PHOTIC_OK && derived.mesh.tangents)
        memcpy(tangents, derived.mesh.tangents, mesh->vertex_count * sizeof(Quad));
    derived_mesh_free(&derived);
    return status;
}
