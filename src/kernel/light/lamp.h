/* Rect, sphere and spot lamps. They block nothing, and only rays that have scattered see them. */
#pragma once
#include "kernel/light/light.h"
#include "kernel/surface.h"
#include "kernel/texture.h"

/* A lamp as a point sees it. */
typedef struct LampView {
    vaddress record;
    Frame frame; /* it shines along -z */
    vec3 offset; /* from the point to its centre, in that frame */
    vfloat radius, half_width, half_height;
    vquad color;
} LampView;

KERNEL_CALL void view_lamp(const KernelScene *scene, vmask mask, vuint lamp, vec3 point, LampView *view) {
    view->record = locate(mask, scene->lamps, lamp);
    vquad position = quad_field(view->record, Lamp, position);
    vquad right = quad_field(view->record, Lamp, right), up = quad_field(view->record, Lamp, up);
    Frame frame = {xyz(right), xyz(up), cross(xyz(right), xyz(up))};
    view->frame = frame;
    view->offset = to_local(frame, sub(xyz(position), point));
    view->radius = position.w;
    view->half_width = right.w;
    view->half_height = up.w;
    view->color = quad_field(view->record, Lamp, color);
}

/* The solid angle of the rectangle between the foot of the perpendicular and (x, y), with the sign of xy. */
KERNEL_SHARED vfloat corner_angle(vfloat x, vfloat y, vfloat height) {
    return vatan2(x * y, height * vsqrt(x * x + y * y + height * height));
}

/* Of the part left of x. */
KERNEL vfloat strip_angle(const LampView *view, vfloat x) {
    return corner_angle(x, view->offset.y + view->half_height, view->offset.z) -
           corner_angle(x, view->offset.y - view->half_height, view->offset.z);
}

KERNEL vfloat rect_solid_angle(const LampView *view) {
    return strip_angle(view, view->offset.x + view->half_width) - strip_angle(view, view->offset.x - view->half_width);
}

/* Per solid angle, of a point given like view->offset. */
KERNEL vfloat rect_density(const LampView *view, vfloat solid_angle, vec3 point) {
    vfloat by_area = dot(point, point) / (4.0f * view->half_width * view->half_height) * (length(point) / point.z);
    return choose(point.z > 0.0f, choose(solid_angle > LEAST_SOLID_ANGLE, 1.0f / solid_angle, by_area), 0.0f);
}

/* Ureña, Fajardo and King 2013. */
KERNEL vec3 sample_spherical_rect(const LampView *view, vfloat solid_angle, vfloat u, vfloat v) {
    vfloat x0 = view->offset.x - view->half_width, x1 = view->offset.x + view->half_width, z = view->offset.z;
    vfloat y0 = view->offset.y - view->half_height, y1 = view->offset.y + view->half_height;
    vfloat b0 = y0 / vsqrt(y0 * y0 + z * z), b1 = y1 / vsqrt(y1 * y1 + z * z);
    vfloat angle = u * solid_angle + strip_angle(view, x0), sine = vsin(angle), rise = b1 - b0 * vcos(angle);
    vfloat x = vclamp(z * sine / vsqrt(vmax(square(rise) - square(sine) * (1.0f - b0 * b0), 1e-20f)), x0, x1);
    vfloat reach_squared = x * x + z * z;
    vfloat h = mix(y0 / vsqrt(reach_squared + y0 * y0), y1 / vsqrt(reach_squared + y1 * y1), v);
    return make3(x, vclamp(h * vsqrt(reach_squared / vmax(1.0f - h * h, 1e-12f)), y0, y1), z);
}

KERNEL_CALL void sample_rect(vmask mask, const LampView *view, vec3 random, LightSample *sample) {
    vfloat solid_angle = rect_solid_angle(view);
    vec3 point = add(view->offset, make3((2.0f * random.x - 1.0f) * view->half_width,
                                         (2.0f * random.y - 1.0f) * view->half_height, 0.0f));
    vmask is_near = mask & (solid_angle > LEAST_SOLID_ANGLE);
    if (any_lane(is_near))
        point = choose3(is_near, sample_spherical_rect(view, solid_angle, random.x, random.y), point);
    keep_light_sample(sample, mask, normalize(to_world(view->frame, point)), length(point), xyz(view->color),
                      rect_density(view, solid_angle, point));
}

/* A sphere's intensity towards the point, shaped by its cone, profile and range. */
KERNEL_CALL vec3 sphere_intensity(const KernelScene *scene, vmask mask, const LampView *view) {
    vquad shape = quad_field(view->record, Lamp, cone_scale);
    vec3 towards = normalize(view->offset);
    vfloat gain = square(saturate(towards.z * shape.x + shape.y));
    gain *= saturate(1.0f - square(dot(view->offset, view->offset) / square(view->color.w)));
    vmask profiled = mask & (bits_of(shape.z) != NONE);
    if (any_lane(profiled)) {
        vfloat around = vatan2(-towards.y, -towards.x) * (0.5f / PI);
        vfloat from_axis = vatan2(vsqrt(square(towards.x) + square(towards.y)), towards.z) * (1 / PI);
        vquad candela =
            texture_lookup(scene->textures, profiled, bits_of(shape.z), make4(around, from_axis, around, from_axis));
        gain *= choose(profiled, candela.x, 1.0f);
    }
    return scale(xyz(view->color), gain);
}

/* 1 - the cosine of the angular radius. 0 for a sphere that counts as a point: a tiny one, or one around the point. */
KERNEL vfloat sphere_cone(const LampView *view) {
    vfloat sine_squared = square(view->radius) / dot(view->offset, view->offset);
    return choose((sine_squared > 1e-9f) & (sine_squared < 1.0f),
                  sine_squared / (1.0f + safe_sqrt(1.0f - sine_squared)), 0.0f);
}

KERNEL vec3 sphere_radiance(const LampView *view, vec3 intensity) {
    return scale(intensity, 1.0f / (PI * square(view->radius)));
}

/* Along a ray to the near side of the sphere at `offset`. */
KERNEL vfloat sphere_distance(vec3 offset, vfloat radius, vec3 direction) {
    vec3 aside = reject(offset, direction);
    return dot(offset, direction) - safe_sqrt(radius * radius - dot(aside, aside));
}

KERNEL_CALL void sample_sphere(const KernelScene *scene, vmask mask, const LampView *view, vec3 random,
                               LightSample *sample) {
    vec3 intensity = sphere_intensity(scene, mask, view), offset = to_world(view->frame, view->offset);
    vfloat cone = sphere_cone(view), distance = length(offset);
    vmask is_point = cone == 0.0f;
    vec3 direction = to_world(frame_around(normalize(offset)), sample_cap(random.x, random.y, cone));
    vec3 irradiance = scale(intensity, 1.0f / square(vmax(distance, view->radius)));
    keep_light_sample(sample, mask & (distance > 0.0f), direction,
                      choose(is_point, distance, sphere_distance(offset, view->radius, direction)),
                      choose3(is_point, irradiance, sphere_radiance(view, intensity)),
                      choose(is_point, 1.0f, 0.5f / (PI * cone)));
    sample->is_singular |= mask & is_point;
}

/* A lamp that a ray from the viewing point runs into. */
typedef struct LampHit {
    vmask is_hit;
    vfloat distance, density;
    vec3 radiance;
} LampHit;

KERNEL_CALL LampHit hit_lamp(const KernelScene *scene, vmask mask, uint32_t kind, const LampView *view,
                             vec3 direction) {
    vec3 local = to_local(view->frame, direction);
    LampHit hit = {mask, splat(0.0f), splat(0.0f), xyz(view->color)};
    if (kind == EMITTER_RECT) {
        hit.distance = view->offset.z / local.z;
        vec3 point = scale(local, hit.distance), aside = abs3(sub(point, view->offset));
        hit.is_hit &=
            (local.z > 0.0f) & (view->offset.z > 0.0f) & (aside.x <= view->half_width) & (aside.y <= view->half_height);
        if (any_lane(hit.is_hit)) hit.density = rect_density(view, rect_solid_angle(view), point);
        return hit;
    }
    vfloat cone = sphere_cone(view);
    vec3 chord = sub(local, normalize(view->offset));
    hit.is_hit &= 0.5f * dot(chord, chord) < cone;
    if (!any_lane(hit.is_hit)) return hit;
    hit.distance = sphere_distance(view->offset, view->radius, local);
    hit.density = 0.5f / (PI * cone);
    hit.radiance = sphere_radiance(view, sphere_intensity(scene, hit.is_hit, view));
    return hit;
}
