/* From a pixel to a ray. */
#pragma once
#include "kernel/sampler.h"
#include "kernel/warp.h"

#define FILTER_DEVIATION 0.42f /* of the Gaussian, in pixels */

typedef struct Ray {
    vec3 origin, direction;
    vfloat time;
} Ray;

KERNEL vfloat sample_tent(vfloat u) {
    vfloat side = 2.0f * u - 1.0f;
    return with_sign(1.0f - safe_sqrt(1.0f - vabs(side)), side);
}

/* An offset from the pixel's centre, distributed as the filter, so that every sample has weight 1. */
KERNEL vec3 sample_filter(uint32_t filter, vfloat u, vfloat v) {
    if (filter == FILTER_CENTRE) return grey(0.0f);
    if (filter == FILTER_BOX) return make3(u - 0.5f, v - 0.5f, 0.0f);
    if (filter == FILTER_TENT) return make3(sample_tent(u), sample_tent(v), 0.0f);
    const float kept = 0.998f; /* cut off at 1.5 pixels */
    vec3 disk = sample_disk(u, v);
    vfloat area = vmax(dot(disk, disk), 1e-4f);
    return scale(disk, FILTER_DEVIATION * vsqrt(-2.0f * vlog(1.0f - kept * area) / area));
}

KERNEL Ray camera_ray(const KernelCamera *camera, vuint pixel, Sampler sampler, bool has_motion) {
    vec3 u = sample_3d(sampler, DIMENSION_PIXEL), offset = sample_filter(camera->filter, u.x, u.y);
    vfloat x = (from_index(pixel & 0xffffu) + 0.5f + offset.x) * camera->plane_scale[0] + camera->plane_offset[0];
    vfloat y = (from_index(pixel >> 16) + 0.5f + offset.y) * camera->plane_scale[1] + camera->plane_offset[1];

    Ray ray = {grey(0.0f), make3(x, y, -1.0f), splat(0.0f)};
    if (camera->projection == PROJECTION_ORTHOGRAPHIC) {
        ray.origin = make3(x, y, 0.0f);
        ray.direction = make3(0.0f, 0.0f, -1.0f);
    } else if (camera->projection == PROJECTION_EQUIRECTANGULAR) {
        ray.direction = make3(vcos(y) * vsin(x), vsin(y), -vcos(y) * vcos(x));
    }
    if ((camera->lens_radius > 0 || has_motion) && camera->filter != FILTER_CENTRE) {
        vec3 lens = sample_3d(sampler, DIMENSION_LENS);
        ray.time = lens.z;
        if (camera->lens_radius > 0) {
            vec3 shift = scale(sample_disk(lens.x, lens.y), camera->lens_radius);
            if (camera->projection == PROJECTION_EQUIRECTANGULAR) shift = to_world(frame_around(ray.direction), shift);
            ray.origin = add(ray.origin, shift);
            ray.direction = add_scaled(ray.direction, shift, splat(-1.0f / camera->focus_distance));
        }
    }
    Frame frame = {broadcast(camera->right), broadcast(camera->up), broadcast(camera->back)};
    ray.origin = add(broadcast(camera->position), to_world(frame, ray.origin));
    ray.direction = normalize(to_world(frame, ray.direction));
    return ray;
}
