/* From a point of the scene to a pixel: camera_ray backwards. */
#pragma once
#include "kernel/camera.h"
#include "kernel/light/light.h"

typedef struct Sighting {
    vmask is_seen;
    vec3 direction; /* towards the lens */
    vfloat distance;
    vuint pixel;
    vfloat gain; /* from the point's intensity that way to the pixel's radiance */
} Sighting;

/* The density of sample_filter along one axis. */
KERNEL vfloat filter_density(uint32_t filter, vfloat offset) {
    if (filter == FILTER_TENT) return vmax(1.0f - vabs(offset), 0.0f);
    return vexp(square(offset) * (-0.5f / (FILTER_DEVIATION * FILTER_DEVIATION))) * (0.39894f / FILTER_DEVIATION);
}

/* Draws one of the three nearest pixels by the filter, and multiplies *gain by their sum. */
KERNEL_CALL vfloat filtered_pixel(uint32_t filter, vfloat place, vfloat u, vfloat *gain) {
    vfloat nearest = vfloor(place), offset = place - nearest - 0.5f;
    if (filter == FILTER_BOX) return nearest;
    vfloat before = filter_density(filter, offset + 1.0f), after = filter_density(filter, offset - 1.0f);
    vfloat sum = before + filter_density(filter, offset) + after;
    *gain *= sum;
    return nearest + choose(u * sum < before, -1.0f, choose(u * sum < before + after, 1.0f, 0.0f));
}

/* Not for an equirectangular camera with a lens. */
KERNEL_CALL Sighting sight_point(const KernelView *view, vmask mask, vec3 point, Sampler sampler) {
    const KernelCamera *camera = &view->camera;
    Frame frame = {broadcast(camera->right), broadcast(camera->up), broadcast(camera->back)};
    vec3 local = to_local(frame, sub(point, broadcast(camera->position))), shift = grey(0.0f), tilt = shift;
    if (camera->lens_radius > 0) {
        vec3 u = sample_3d(sampler, DIMENSION_LENS);
        shift = scale(sample_disk(u.x, u.y), camera->lens_radius);
        tilt = scale(shift, 1 / camera->focus_distance);
    }
    vec3 ray = sub(local, shift), place;
    vfloat depth = -local.z, gain;
    if (camera->projection == PROJECTION_EQUIRECTANGULAR) {
        vfloat level = vsqrt(square(ray.x) + square(ray.z));
        place = make3(vatan2(ray.x, depth), vatan2(ray.y, level), 0.0f);
        gain = 1.0f / (length(ray) * level);
    } else if (camera->projection == PROJECTION_ORTHOGRAPHIC) {
        place = add_scaled(ray, tilt, depth);
        ray = scale(make3(-tilt.x, -tilt.y, -1.0f), depth);
        gain = length(ray) / depth;
    } else {
        place = add_scaled(tilt, ray, 1.0f / depth);
        gain = length(ray) / (depth * depth * depth);
    }
    gain *= 1 / fabsf(camera->plane_scale[0] * camera->plane_scale[1]);
    vec3 u = noise_3d(sampler, DIMENSION_PIXEL);
    float width = (float)view->width;
    vfloat x = filtered_pixel(camera->filter, (place.x - camera->plane_offset[0]) / camera->plane_scale[0], u.x, &gain);
    vfloat y = filtered_pixel(camera->filter, (place.y - camera->plane_offset[1]) / camera->plane_scale[1], u.y, &gain);
    if (camera->projection == PROJECTION_EQUIRECTANGULAR && camera->plane_scale[0] * width > 1.9999f * PI)
        x += choose(x < 0.0f, width, choose(x >= width, -width, 0.0f));
    mask &= (gain > 0.0f) & (x >= 0.0f) & (x < width) & (y >= 0.0f) & (y < (float)view->height);
    Sighting sighting = {mask, negate(normalize_any(to_world(frame, ray))), length(ray),
                         to_index(choose(mask, x, 0.0f)) | to_index(choose(mask, y, 0.0f)) << 16, gain};
    return sighting;
}
