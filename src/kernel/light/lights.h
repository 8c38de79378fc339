/* Choosing one light of all, and the density of that choice. The groups are the tree, the environment and each distant
 * light. */
#pragma once
#include "kernel/light/environment.h"
#include "kernel/light/lamp.h"
#include "kernel/light/tree.h"
#include "kernel/light/triangle.h"

enum { GROUP_TREE, GROUP_ENVIRONMENT, GROUP_FIRST_DISTANT };

KERNEL uint32_t group_count(const KernelScene *scene) { return GROUP_FIRST_DISTANT + scene->distant_light_count; }

KERNEL bool has_group(const KernelScene *scene, uint32_t group) {
    return group == GROUP_TREE ? scene->light_node_count > 0
                               : group != GROUP_ENVIRONMENT || scene->environment.irradiance > 0;
}

KERNEL uint32_t present_groups(const KernelScene *scene) {
    return has_group(scene, GROUP_TREE) + has_group(scene, GROUP_ENVIRONMENT) + scene->distant_light_count;
}

KERNEL vfloat group_irradiance(const KernelScene *scene, vmask mask, const Receiver *receiver, uint32_t group) {
    if (!has_group(scene, group)) return splat(0.0f);
    if (group == GROUP_TREE) return tree_importance(scene, mask, receiver);
    if (group == GROUP_ENVIRONMENT) return splat(scene->environment.irradiance);
    const DistantLight *light = &scene->distant_lights[group - GROUP_FIRST_DISTANT];
    vfloat cosine = dot(receiver->normal, broadcast(light->direction)) + sqrtf(light->cone * (2 - light->cone));
    return average(broadcast(light->irradiance)) *
           choose(dot(receiver->normal, receiver->normal) > 0.0f, saturate(cosine), 1.0f);
}

/* Turns a group's irradiance into its probability. Estimates ignore shadows, so part of it goes by the root. */
typedef struct GroupChoice {
    vfloat per_irradiance, per_root;
} GroupChoice;

KERNEL_CALL GroupChoice weigh_groups(const KernelScene *scene, vmask mask, const Receiver *receiver) {
    const float root_share = 0.4f;
    GroupChoice choice = {splat(0.0f), splat(1.0f)};
    if (present_groups(scene) == 1) return choice;
    vfloat total = splat(0.0f), roots = total;
    for (uint32_t group = 0; group < group_count(scene); group++) {
        vfloat irradiance = group_irradiance(scene, mask, receiver, group);
        total += irradiance;
        roots += vsqrt(irradiance);
    }
    choice.per_irradiance = safe_ratio(splat(1 - root_share), total);
    choice.per_root = safe_ratio(splat(root_share), roots);
    return choice;
}

KERNEL_CALL vfloat group_probability(const KernelScene *scene, vmask mask, const Receiver *receiver, GroupChoice choice,
                                     uint32_t group) {
    if (present_groups(scene) == 1) return splat(has_group(scene, group) ? 1.0f : 0.0f);
    vfloat irradiance = group_irradiance(scene, mask, receiver, group);
    return choose(irradiance > 0.0f, irradiance * choice.per_irradiance + vsqrt(irradiance) * choice.per_root, 0.0f);
}

KERNEL vfloat emitter_probability(const KernelScene *scene, vmask mask, const Receiver *receiver, vuint emitter) {
    return group_probability(scene, mask, receiver, weigh_groups(scene, mask, receiver), GROUP_TREE) *
           descend_tree(scene, mask, receiver, NULL, &emitter);
}

KERNEL vuint lamp_group(const KernelScene *scene, vmask mask, vuint lamp) {
    return scene->has_light_groups ? uint_field(locate(mask, scene->lamps, lamp), Lamp, light_group) : splat_uint(0u);
}

KERNEL uint32_t distant_group(const KernelScene *scene, uint32_t group) {
    return group == GROUP_ENVIRONMENT ? scene->environment.light_group
                                      : scene->distant_lights[group - GROUP_FIRST_DISTANT].light_group;
}

KERNEL void sample_tree(const KernelScene *scene, vmask mask, const Receiver *receiver, vec3 u, LightSample *sample) {
    vuint index = splat_uint(0u);
    vfloat probability = descend_tree(scene, mask, receiver, &u.z, &index);
    mask &= probability > 0.0f;
    vquad emitter = load_quad(locate(mask, scene->emitters, index), 0);
    vuint kind = bits_of(emitter.x);
    vmask triangles = mask & (kind == (uint32_t)EMITTER_TRIANGLE), lamps = except(mask, triangles);
    if (any_lane(triangles))
        sample_triangle(scene, triangles, receiver, bits_of(emitter.y), bits_of(emitter.z), u, sample);
    if (any_lane(lamps)) {
        LampView view;
        view_lamp(scene, lamps, bits_of(emitter.y), receiver->position, &view);
        vmask rects = lamps & (kind == (uint32_t)EMITTER_RECT), spheres = except(lamps, rects);
        sample->light_group = choose_uint(lamps, lamp_group(scene, lamps, bits_of(emitter.y)), sample->light_group);
        if (any_lane(rects)) sample_rect(rects, &view, u, sample);
        if (any_lane(spheres)) sample_sphere(scene, spheres, &view, u, sample);
        /* A lamp may lie in a ceiling, which must not shadow it. */
        vfloat error = 2 * SURFACE_ERROR * (largest(abs3(receiver->position)) + 2.0f * sample->distance);
        sample->clearance =
            choose3(lamps, scale(choose3(rects, view.frame.z, sample->direction), -error), sample->clearance);
    }
    sample->density *= choose(mask, probability, 1.0f);
}

/* `advice` is null, or learned probabilities of the first ADVISED_GROUPS groups, with zeros where they are yet to be
 * learned. */
KERNEL_CALL void sample_advised_lights(const KernelScene *scene, vmask mask, const Receiver *receiver,
                                       const vquad *advice, vec3 u, LightSample *sample) {
    const float trust = 0.9f, curiosity = 0.3f;
    sample->group = sample->light_group = sample->lesson = splat_uint(0u);
    sample->chance = sample->oversampling = splat(1.0f);
    sample->direction = sample->clearance = sample->radiance = grey(0.0f);
    sample->distance = sample->density = splat(0.0f);
    sample->is_singular = sample->is_sky = sample->is_object = no_lanes();
    GroupChoice choice = weigh_groups(scene, mask, receiver);
    vfloat start = splat(0.0f);
    for (uint32_t group = 0; group < group_count(scene); group++) {
        if (!has_group(scene, group)) continue;
        vfloat probability = group_probability(scene, mask, receiver, choice, group);
        vfloat chance = probability;
        if (advice) {
            vfloat advised = group == 0 ? advice->x : group == 1 ? advice->y : group == 2 ? advice->z : advice->w;
            chance = choose(advice->x + advice->y + advice->z + advice->w > 0.0f, mix(probability, advised, trust),
                            mix(probability, splat(1.0f / (float)present_groups(scene)), curiosity));
            chance = choose(probability > 0.0f, chance, 0.0f);
        }
        vmask picked = mask & (u.z >= start) & (u.z < start + chance);
        vec3 rest = make3(u.x, u.y, vmin((u.z - start) / chance, BELOW_ONE));
        start += chance;
        if (!any_lane(picked)) continue;
        if (group == GROUP_TREE)
            sample_tree(scene, picked, receiver, rest, sample);
        else if (group == GROUP_ENVIRONMENT)
            sample_environment(scene, picked, u.x, u.y, sample);
        else
            sample_distant(&scene->distant_lights[group - GROUP_FIRST_DISTANT], picked, u.x, u.y, sample);
        sample->density *= choose(picked, probability, 1.0f);
        if (scene->has_light_groups && group != GROUP_TREE)
            sample->light_group = choose_uint(picked, distant_group(scene, group), sample->light_group);
        sample->group = choose_uint(picked, group, sample->group);
        sample->chance = choose(picked, chance, sample->chance);
        sample->oversampling = choose(picked, chance / probability, sample->oversampling);
    }
}

KERNEL void sample_lights(const KernelScene *scene, vmask mask, const Receiver *receiver, vec3 u, LightSample *sample) {
    sample_advised_lights(scene, mask, receiver, NULL, u, sample);
}
