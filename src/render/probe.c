#include "render/probe.h"

#include "base/options.h"
#include "render/naming.h"
#include "render/view.h"

/* `side` × `side` rays, `step` pixels apart. */
static photic_status trace_grid(const Render *render, const double centre[2], uint32_t side, double step,
                                Accumulation *traced, photic_error *error) {
    CameraView camera;
    TRY(render_camera(render, &camera, error));
    for (int axis = 0; axis < 2; axis++) {
        double first = centre[axis] * (double)render->options.size[axis] - step * side / 2;
        camera.plane_offset[axis] += first * camera.plane_scale[axis];
        camera.plane_scale[axis] *= step;
    }
    photic_render_options options = default_render();
    options.size[0] = options.size[1] = side;
    KernelView view = view_create(render->scene, &render->commit->flat, &camera, &options);
    view = view_for_readings(&view, READS(READ_DEPTH) | READS(READ_POSITION) | READS(READ_NORMAL) | READS(READ_HIT),
                             true, (float)render->options.aov_alpha_threshold);
    return trace_whole(render->commit, &view, 1, NULL, traced, error);
}

static const Quad *reading(const Film *film, Reading kind) {
    return film_plane(film, (int)film->view.readings.planes[kind]);
}

static photic_status describe_hit(const Render *render, const Film *film, photic_hit *hit, photic_error *error) {
    const Scene *scene = render->scene;
    const FlatScene *flat = &render->commit->flat;
    ReadHit met = *(const ReadHit *)reading(film, READ_HIT);
    if (!met.number) return PHOTIC_OK;
    Identity *identities = identify_instances(scene, flat);
    if (!identities) return out_of_memory(error);
    Identity identity = identities[met.number - 1];
    memory_free(identities);
    if (identity.scene_object == NONE) return PHOTIC_OK;

    const KernelInstance *instance = &flat->kernel.instances[met.number - 1];
    uint32_t slot = flat->kernel.meshes[instance->mesh].triangles[met.triangle].slot;
    uint32_t material = flat->kernel.slots[instance->first_slot + slot];
    const Quad *point = reading(film, READ_POSITION), *normal = reading(film, READ_NORMAL);
    *hit = (photic_hit){.object = {identity.scene_object, scene->objects.items[identity.scene_object].stamp},
                        .instance = identity.copy,
                        .triangle = met.triangle,
                        .point = {flat->origin.x + point->x, flat->origin.y + point->y, flat->origin.z + point->z},
                        .normal = {normal->x, normal->y, normal->z},
                        .depth = reading(film, READ_DEPTH)->x};
    if (material < scene->materials.count)
        hit->material = (photic_material_id){material, scene->materials.items[material].stamp};
    return PHOTIC_OK;
}

static bool is_in_picture(double x, double y) { return x >= 0 && x <= 1 && y >= 0 && y <= 1; }

photic_status probe_hit(const Render *render, double x, double y, photic_hit *hit, photic_error *error) {
    *hit = (photic_hit){.depth = 0};
    if (!is_in_picture(x, y)) return PHOTIC_OK;
    Accumulation traced = {.seconds = 0};
    photic_status status = trace_grid(render, (double[]){x, y}, 1, 0, &traced, error);
    if (status == PHOTIC_OK) status = describe_hit(render, &traced.film, hit, error);
    accumulation_free(&traced);
    return status;
}

photic_status probe_depths(const Render *render, double x, double y, double reach,
                           float depths[DEPTH_SIDE * DEPTH_SIDE], photic_error *error) {
    enum { MIDDLE = DEPTH_SIDE / 2 };
    const double width = (double)render->options.size[0], height = (double)render->options.size[1];
    const double step = reach * height / MIDDLE;
    Accumulation traced = {.seconds = 0};
    photic_status status = trace_grid(render, (double[]){x, y}, DEPTH_SIDE, step, &traced, error);
    for (int row = 0; status == PHOTIC_OK && row < DEPTH_SIDE; row++)
        for (int column = 0, i = row * DEPTH_SIDE; column < DEPTH_SIDE; column++, i++)
            depths[i] = is_in_picture(x + (column - MIDDLE) * step / width, y + (row - MIDDLE) * step / height)
                            ? reading(&traced.film, READ_DEPTH)[i].x
                            : 0;
    accumulation_free(&traced);
    return status;
}
