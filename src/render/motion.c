#include "render/motion.h"

void pose_free(Pose *pose) {
    for (size_t i = 0; pose->objects && i < pose->object_count; i++) scene_object_free(&pose->objects[i]);
    for (size_t i = 0; pose->meshes && i < pose->mesh_count; i++) memory_free(pose->meshes[i]);
    memory_free(pose->objects);
    memory_free(pose->meshes);
    *pose = (Pose){.mesh_count = 0};
}

static bool remember_object(Memory *memory, const SceneObject *object, SceneObject *kept) {
    *kept = *object;
    kept->name = NULL;
    if (object->copies) kept->copies = memory_copy(memory, object->copies, object->copy_count, sizeof(Copy));
    if (object->details) kept->details = memory_copy(memory, object->details, object->copy_count, sizeof(CopyDetail));
    return !kept->copies == !object->copies && !kept->details == !object->details;
}

photic_status pose_remember(const Scene *scene, uint32_t width, uint32_t height, Pose *pose, photic_error *error) {
    Memory *memory = scene->host.memory;
    Pose now = {.size = {width, height}, .object_count = scene->objects.count, .mesh_count = scene->meshes.count};
    TRY(camera_resolve(scene, &scene->camera, width, height, &now.camera, error));
    now.objects = allocate(memory, SceneObject, now.object_count);
    now.meshes = allocate(memory, Vertex *, now.mesh_count);
    bool is_whole = now.objects && now.meshes;
    for (size_t i = 0; is_whole && i < now.object_count; i++)
        is_whole = remember_object(memory, &scene->objects.items[i], &now.objects[i]);
    for (size_t i = 0; is_whole && i < now.mesh_count; i++) {
        const Mesh *mesh = &scene->meshes.items[i].mesh;
        if (!mesh->vertices) continue;
        now.meshes[i] = memory_copy(memory, mesh->vertices, mesh->vertex_count, sizeof(Vertex));
        is_whole = now.meshes[i];
    }
    pose_free(is_whole ? pose : &now);
    if (!is_whole) return out_of_memory(error);
    *pose = now;
    return PHOTIC_OK;
}

static Vector point_on(const Vertex *vertices, const Triangle *triangle, ReadHit hit) {
    double weights[3] = {1.0 - hit.u - hit.v, hit.u, hit.v};
    Vector point = {0, 0, 0};
    for (int i = 0; i < 3; i++)
        point = vector_add(point, vector_scale(vector_of_floats(vertices[triangle->corners[i]].position), weights[i]));
    return point;
}

/* As shares of the picture's width and height. NaN behind the camera. */
static Vector project(const CameraView *camera, const double size[2], Vector point) {
    Vector offset = vector_sub(point, transform_column(&camera->to_world, 3));
    double x = vector_dot(offset, transform_column(&camera->to_world, 0)),
           y = vector_dot(offset, transform_column(&camera->to_world, 1)),
           depth = -vector_dot(offset, transform_column(&camera->to_world, 2));
    Vector plane = {x, y, 0};
    if (camera->projection == PHOTIC_EQUIRECTANGULAR) plane = (Vector){atan2(x, depth), atan2(y, hypot(x, depth)), 0};
    if (camera->projection == PHOTIC_PERSPECTIVE) plane = vector_scale(plane, depth > 0 ? 1 / depth : NAN);
    return (Vector){(plane.x - camera->plane_offset[0]) / camera->plane_scale[0] / size[0],
                    (plane.y - camera->plane_offset[1]) / camera->plane_scale[1] / size[1], 0};
}

/* A mesh that was cut or subdivided for tracing has other triangles, and follows only its object. */
static Vector earlier_place(const Motion *motion, uint32_t scene_object, uint32_t copy, const Mesh *traced, ReadHit hit,
                            Vector local) {
    const Pose *pose = motion->earlier;
    const SceneObject *object = &motion->scene->objects.items[scene_object];
    const SceneObject *then = scene_object < pose->object_count ? &pose->objects[scene_object] : NULL;
    if (!then || then->stamp != object->stamp || copy >= then->copy_count) return (Vector){NAN, NAN, 0};
    const Mesh *own = object_mesh(motion->scene, object);
    if (own == traced || (own->triangle_count == traced->triangle_count && !motion->scene->sections.count)) {
        const Triangle *triangle = &own->triangles[hit.triangle];
        local = vector_add(local, vector_sub(point_on(pose->meshes[object->mesh], triangle, hit),
                                             point_on(own->vertices, triangle, hit)));
    }
    Transform to_world = object_transform(then, copy);
    return project(&pose->camera, pose->size, transform_point(&to_world, local));
}

Quad motion_of(const Motion *motion, uint32_t scene_object, uint32_t copy, ReadHit hit) {
    const Scene *scene = motion->scene;
    const SceneObject *object = &scene->objects.items[scene_object];
    const Mesh *mesh =
        prepared_mesh(scene, &motion->flat->prepared, *prepared_index(&motion->flat->prepared, scene_object, copy));
    Vector local = point_on(mesh->vertices, &mesh->triangles[hit.triangle], hit);
    Transform at_open = object_transform(object, copy);
    Vector earlier = project(&motion->camera, motion->size, transform_point(&at_open, local)), later = earlier;
    if (motion->earlier->objects) {
        earlier = earlier_place(motion, scene_object, copy, mesh, hit, local);
    } else {
        Transform at_close = transform_at_close(scene, object, copy);
        _Static_assert(sizeof(Vertex) == sizeof(Quad), "a drift is read as a position");
        if (mesh->drifts)
            local = vector_add(local, point_on((const Vertex *)mesh->drifts, &mesh->triangles[hit.triangle], hit));
        later = project(&motion->camera, motion->size, transform_point(&at_close, local));
    }
    Vector shift = vector_sub(earlier, later);
    if (motion->camera.projection == PHOTIC_EQUIRECTANGULAR) shift.x -= round(shift.x); /* the short way round */
    if (!(vector_length(shift) < 1e30)) return (Quad){0};
    return (Quad){(float)(shift.x * motion->size[0]), (float)(shift.y * motion->size[1]), 0, 1};
}
