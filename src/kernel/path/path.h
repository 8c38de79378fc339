/* A vector of paths, loaded from their slots, and what any stage may do to them. */
#pragma once
#include "kernel/light/light.h"
#include "kernel/sampler.h"

#define PATH_MEMBERS(name, ...) __VA_ARGS__
#define PATH_QUAD_COUNT(name, ...) +1
enum { PATH_QUADS = 0 PATH_FIELDS(PATH_QUAD_COUNT), PATH_MEDIUM_QUADS = 0 PATH_MEDIUM_FIELDS(PATH_QUAD_COUNT) };

typedef struct Path {
    union {
        struct {
            PATH_FIELDS(PATH_MEMBERS)
            PATH_MEDIUM_FIELDS(PATH_MEMBERS)
        };
        vquad quads[PATH_QUADS + PATH_MEDIUM_QUADS];
    };
    vuint slot;
    vaddress record;
} Path;

/* What a stage leaves for the device to trace. */
typedef struct Outcome {
    vmask has_ray, has_shadow_ray;
} Outcome;

KERNEL bool scene_has(const KernelScene *scene, uint32_t material_flags) {
    return scene->material_flags & material_flags & COMPILED_MATERIALS;
}

KERNEL bool has_interiors(const KernelScene *scene) { return scene_has(scene, MATERIAL_SOLID | MATERIAL_SUBSURFACE); }
KERNEL bool has_media(const KernelScene *scene) { return scene_has(scene, MATERIAL_INTERIOR | MATERIAL_SUBSURFACE); }

KERNEL bool uses_quad(const KernelScene *scene, int quad) {
    return quad < PATH_QUADS || (quad == PATH_QUADS ? has_interiors(scene) : has_media(scene));
}

#define FOR_EACH_PATH_QUAD(quad) UNROLLED for (int quad = 0; quad < PATH_QUADS + PATH_MEDIUM_QUADS; quad++)

KERNEL_CALL void read_state(const KernelScene *scene, vaddress state, Path *path) {
    FOR_EACH_PATH_QUAD (i) {
        vquad absent = with_w(grey(0.0f), 0.0f);
        path->quads[i] = uses_quad(scene, i) ? load_quad(state, sizeof(Quad) * (size_t)i) : absent;
    }
}

KERNEL_CALL void write_state(const KernelScene *scene, vmask mask, vaddress state, const Path *path) {
    PathState scrap;
    vaddress target = writable(mask, state, &scrap);
    FOR_EACH_PATH_QUAD (i) {
        if (uses_quad(scene, i)) store_quad(target, sizeof(Quad) * (size_t)i, path->quads[i]);
    }
}

KERNEL void load_path(const Kernel *kernel, vmask mask, vuint slot, Path *path) {
    path->slot = slot;
    path->record = locate(mask, kernel->batch.paths, slot);
    read_state(&kernel->scene, path->record, path);
}

/* `identity` is that quad of a path or of its shadow ray. */
KERNEL Sampler sampler_of(const Kernel *kernel, vquad identity) {
    return sampler_for(&kernel->view.sampler, bits_of(identity.x), bits_of(identity.y), bits_of(identity.z));
}

KERNEL Sampler path_sampler(const Kernel *kernel, const Path *path) {
    return sampler_for(&kernel->view.sampler, path->pixel, path->index, path->step);
}

KERNEL Receiver last_receiver(const Path *path) {
    Receiver receiver = {path->vertex, path->normal, path->time};
    return receiver;
}

KERNEL vuint path_plane(vuint flags) { return flags & (uint32_t)PATH_PLANE; }

/* A shadow catcher's pass with nothing else in the scene. */
KERNEL vmask is_bare_pass(vuint flags) { return path_plane(flags) == (uint32_t)PLANE_CATCHER_BARE; }

/* What a slot's sample has gathered in one plane. */
#define locate_output(kernel, mask, slot, plane) \
    locate(mask, (kernel)->batch.outputs, (slot) * (kernel)->view.plane_count + (plane))
#define load_output(kernel, mask, slot, plane) load_quad(locate_output(kernel, mask, slot, plane), 0)

KERNEL_CALL void add_to_plane(const Kernel *kernel, vmask mask, vuint slot, vuint plane, vec3 value) {
    Quad scrap;
    vaddress output = locate_output(kernel, mask, slot, plane);
    vquad sum = load_quad(output, 0);
    store_quad(writable(mask, output, &scrap), 0, with_w(add(xyz(sum), value), sum.w));
}

/* Light that reaches the path's ray, to be carried to the film. */
KERNEL void gather_light(const Kernel *kernel, vmask mask, const Path *path, vec3 radiance) {
    add_to_plane(kernel, mask, path->slot, path_plane(path->flags), mul(path->throughput, radiance));
}

KERNEL void add_to_guide(const Kernel *kernel, vmask mask, const Path *path, uint32_t guide, vec3 value) {
    add_to_plane(kernel, mask, path->slot, splat_uint(first_guide_plane(&kernel->view) + guide), value);
}

KERNEL vmask lacks_guides(vmask mask, const Path *path) {
    return except(mask, has_bits(path->flags, PATH_HAS_GUIDES)) & invert(is_bare_pass(path->flags));
}

/* Repeats light that goes to `plane` in its group's plane. What a shadow catcher shows belongs to no group. */
KERNEL_CALL void add_to_light_group(const Kernel *kernel, vmask mask, vuint slot, vuint plane, vuint group,
                                    vec3 value) {
    mask &= (group != 0u) & (plane == (uint32_t)PLANE_RADIANCE);
    if (any_lane(mask)) add_to_plane(kernel, mask, slot, picture_plane_count(&kernel->view) - 1 + group, value);
}

/* Goes with gather_light. Where there are no groups, it works out none of its arguments. */
#define gather_group_light(kernel, mask, path, group, radiance)                                  \
    if ((kernel)->view.light_group_count)                                                        \
    add_to_light_group(kernel, mask, (path)->slot, path_plane((path)->flags), splat_uint(group), \
                       mul((path)->throughput, radiance))

KERNEL vaddress top_fork(const Kernel *kernel, vmask mask, const Path *path, uint32_t below) {
    vuint waiting = (path->flags & (uint32_t)PATH_FORKS) / (uint32_t)PATH_FORK;
    return locate(mask, kernel->batch.forks, path->slot * kernel->view.fork_count + waiting - below);
}

/* Sets a copy of the path aside, to go on in the same slot when the path has ended. */
KERNEL void fork_path(const Kernel *kernel, vmask mask, Path *path, const Path *copy) {
    write_state(&kernel->scene, mask, top_fork(kernel, mask, path, 0), copy);
    path->flags += choose_uint(mask, (uint32_t)PATH_FORK, 0u);
}

/* A copy that takes up the same hit again. */
KERNEL Path path_at_hit(const Path *path) {
    Path copy = *path;
    copy.distance = -vmax(path->distance, TINY);
    return copy;
}

/* Stores the paths that go on, and in place of the others those that waited. Returns which slots hold one. */
KERNEL vmask store_path(const Kernel *kernel, vmask mask, vmask goes_on, Path *path) {
    path->step += 1u;
    if (any_lane(goes_on)) write_state(&kernel->scene, goes_on, path->record, path);
    vmask resumes = except(mask, goes_on) & has_bits(path->flags, PATH_FORKS);
    if (!kernel->view.fork_count || !any_lane(resumes)) return goes_on;
    read_state(&kernel->scene, top_fork(kernel, resumes, path, 1), path);
    write_state(&kernel->scene, resumes, path->record, path);
    return goes_on | resumes;
}

/* Russian roulette. Returns the lanes that survive, whose throughput makes up for the others. */
KERNEL vmask survive_roulette(Path *path, vmask mask, vfloat u, vfloat chance) {
    chance = vmin(chance, 1.0f);
    path->throughput = scale(path->throughput, choose(mask, 1.0f / chance, 1.0f));
    return mask & (u < chance);
}

KERNEL vfloat path_importance(const Path *path) { return largest(path->throughput) * path->eta_scale; }

/* Asks for the ray from `origin` to a light sample taken for the point `lit`. */
KERNEL_CALL void cast_shadow_ray(vmask mask, const Path *path, vec3 lit, vec3 origin, vmask is_in_solid,
                                 const LightSample *light, vec3 value) {
    vec3 span = add(add_scaled(sub(lit, origin), light->direction, light->distance), light->clearance);
    vmask is_endless = light->distance >= ENDLESS;
    PathRecord scrap;
    vaddress target = writable(mask, path->record, &scrap);
    store_quad(target, offsetof(PathRecord, shadow.origin),
               with_w(origin, choose(is_endless, ENDLESS, length(span) * (1 - 1e-5f))));
    store_quad(target, offsetof(PathRecord, shadow.direction),
               with_w(choose3(is_endless, light->direction, normalize(span)), path->time));
    store_quad(target, offsetof(PathRecord, shadow.light),
               with_w(mul(path->throughput, value),
                      from_bits(set_bits(invert(is_in_solid), light->lesson, SHADOW_IN_OPEN_AIR))));
    store_quad(target, offsetof(PathRecord, shadow.identity),
               with_w(xyz(path->quads[offsetof(PathState, identity) / sizeof(Quad)]),
                      from_bits(path_plane(path->flags) | light->light_group << SHADOW_GROUP_SHIFT)));
}
