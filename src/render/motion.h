/* How far a point of a surface moves across the picture. */
#pragma once
#include "scene/camera.h"
#include "scene/flat/flat_scene.h"

/* Where everything was at an earlier moment. Zeros are none. */
typedef struct Pose {
    CameraView camera;
    double size[2];       /* of the picture that the camera was resolved for */
    SceneObject *objects; /* with their own copies, and no names */
    Vertex **meshes;
    size_t object_count, mesh_count;
} Pose;

/* A failure leaves `pose` as it was. */
photic_status pose_remember(const Scene *scene, uint32_t width, uint32_t height, Pose *pose, photic_error *error);
void pose_free(Pose *pose);

typedef struct Motion {
    const Scene *scene;
    const FlatScene *flat;
    const Pose *earlier; /* if it is none, the motion is that while the shutter is open */
    CameraView camera;
    double size[2]; /* in pixels */
} Motion;

/* The earlier place minus the later one in x and y, and 1 in w. Zeros if either is unknown or behind the camera. */
Quad motion_of(const Motion *motion, uint32_t scene_object, uint32_t copy, ReadHit hit);
