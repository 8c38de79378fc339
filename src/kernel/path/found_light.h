/* Light that a path's own ray runs into: lamps on the way, an emissive surface, or what lies beyond the scene. */
#pragma once
#include "kernel/caustics/partition.h"
#include "kernel/light/lights.h"
#include "kernel/medium/interior.h"

KERNEL vmask passes_node(const LightNode *node, const Path *path) {
    vec3 offset = sub(xyz(broadcast_quad(node->sphere)), path->vertex), aside = reject(offset, path->direction);
    float radius = fabsf(node->sphere.w);
    return (dot(aside, aside) <= radius * radius) & (dot(offset, path->direction) >= -radius);
}

/* Lamps are met from the last vertex, as they were sampled, but count only within this stretch of the ray. */
KERNEL_CALL void gather_lamp(const Kernel *kernel, vmask mask, const Path *path, uint32_t index) {
    const KernelScene *scene = &kernel->scene;
    const Emitter *emitter = &scene->emitters[index];
    LampView view;
    view_lamp(scene, mask, splat_uint(emitter->owner), path->vertex, &view);
    LampHit hit = hit_lamp(scene, mask, emitter->kind, &view, path->direction);
    vfloat start = dot(sub(path->origin, path->vertex), path->direction), distance = hit.distance - start;
    vfloat slack = 4 * SURFACE_ERROR * (largest(abs3(path->origin)) + 2.0f * hit.distance);
    mask = hit.is_hit & (distance > 0.0f) & (distance <= path->distance + slack);
    mask = except(mask, is_left_to_photons(kernel, mask, path, hit.radiance));
    if (!any_lane(mask)) return;
    Receiver receiver = last_receiver(path);
    vfloat density = hit.density * emitter_probability(scene, mask, &receiver, splat_uint(index));
    vec3 radiance = scale(hit.radiance, scattered_weight(path->density, density));
    if (has_media(scene)) radiance = mul(radiance, medium_weight(path, distance, no_lanes()));
    gather_light(kernel, mask, path, radiance);
    gather_group_light(kernel, mask, path, scene->lamps[emitter->owner].light_group, radiance);
}

/* All lanes walk the tree together, into each node that some ray passes. */
KERNEL_CALL void gather_lamps(const Kernel *kernel, vmask mask, const Path *path) {
    mask = except(mask, has_bits(path->flags, PATH_FROM_CAMERA | PATH_IN_SUBSURFACE));
    if (!any_lane(mask)) return;
    for (uint32_t index = 0; index < kernel->scene.light_node_count;) {
        const LightNode *node = &kernel->scene.light_nodes[index];
        vmask near = node->next & NODE_HAS_LAMP_AREA ? mask & passes_node(node, path) : no_lanes();
        if (!node->right && any_lane(near)) gather_lamp(kernel, near, path, node->first_emitter);
        index = any_lane(near) ? index + 1 : node->next & ~NODE_HAS_LAMP_AREA;
    }
}

KERNEL vuint emitter_at(const KernelScene *scene, vmask mask, const Path *path, const Surface *surface) {
    vuint first = uint_field(surface->face.instance, KernelInstance, first_emitter);
    mask &= first != NONE;
    return choose_uint(mask, gather_uint(mask, scene->triangle_emitters, first + path->triangle), NONE);
}

KERNEL_CALL void gather_emission(const Kernel *kernel, vmask mask, const Path *path, const Material *material) {
    const KernelScene *scene = &kernel->scene;
    const Surface *surface = material->surface;
    vec3 radiance = emitted_radiance(material, vabs(dot(path->direction, surface->normal)));
    if (any_lane(mask & has_bits(path->flags, PATH_IS_CAUSTIC))) {
        vfloat opacity = any_lane(has_holes(material)) ? material_opacity(material) : splat(1.0f);
        vmask is_left = is_left_to_photons(kernel, mask, path, scale(radiance, opacity));
        mask = except(mask, emitter_at(scene, is_left, path, surface) != NONE);
    }
    vmask competes = mask & (path->density > 0.0f);
    if (any_lane(competes)) {
        vuint emitter = emitter_at(scene, competes, path, surface);
        competes &= emitter != NONE;
        if (any_lane(competes)) {
            Receiver receiver = last_receiver(path);
            SphericalTriangle seen;
            project_triangle(surface, path->vertex, &seen);
            vfloat density = triangle_density(surface, &seen, path->vertex) *
                             emitter_probability(scene, competes, &receiver, emitter);
            radiance = scale(radiance, choose(competes, power_heuristic(path->density, density), 1.0f));
        }
    }
    gather_light(kernel, mask, path, radiance);
    gather_group_light(kernel, mask, path, bits_of(read_constant(material, light_group)), radiance);
}

/* How much of the sky a path with these flags sees; the rest is the backdrop. */
KERNEL vfloat sky_share(const KernelEnvironment *environment, vuint flags) {
    if (environment->backdrop == BACKDROP_ENVIRONMENT) return splat(1.0f);
    return choose(has_bits(flags, PATH_FROM_CAMERA), 0.0f,
                  choose(has_bits(flags, PATH_SEES_BACKDROP), environment->glass_alpha, 1.0f));
}

/* The environment and the distant lights, each weighted against its own samples. */
KERNEL_CALL vec3 distant_light(const Kernel *kernel, vmask mask, const Path *path, vfloat sky) {
    const KernelScene *scene = &kernel->scene;
    const KernelEnvironment *environment = &scene->environment;
    Receiver receiver = last_receiver(path);
    vmask has_scattered = invert(has_bits(path->flags, PATH_FROM_CAMERA));
    GroupChoice choice = weigh_groups(scene, mask, &receiver);
    vec3 place = environment->texture == NONE ? grey(0.0f) : environment_coordinates(environment, path->direction);
    vec3 radiance = environment_texel(scene, mask, environment->texture, place);
    vmask is_left = is_left_to_photons(kernel, mask, path, radiance);
    if (has_group(scene, GROUP_ENVIRONMENT) && any_lane(is_left))
        radiance = only_where(invert(is_left & (environment_density(environment, is_left, place) > 0.0f)), radiance);
    if (has_group(scene, GROUP_ENVIRONMENT) && any_lane(mask & (path->density > 0.0f))) {
        vfloat probability = group_probability(scene, mask, &receiver, choice, GROUP_ENVIRONMENT);
        radiance = scale(radiance,
                         scattered_weight(path->density, probability * environment_density(environment, mask, place)));
    }
    gather_group_light(kernel, mask, path, environment->light_group, scale(radiance, sky));
    for (uint32_t i = 0; environment->group_ambients && i < kernel->view.light_group_count; i++)
        gather_group_light(kernel, mask & has_scattered, path, i + 1,
                           scale(xyz(broadcast_quad(environment->group_ambients[i])), sky));
    radiance = scale(add(radiance, only_where(has_scattered, broadcast(environment->ambient))), sky);
    for (uint32_t i = 0; i < scene->distant_light_count; i++) {
        const DistantLight *light = &scene->distant_lights[i];
        vmask meets = mask & meets_distant(light, path->direction) & (has_scattered | lanes_if(light->is_in_sky));
        meets = except(meets, is_left_to_photons(kernel, meets, path, distant_radiance(light)));
        if (!any_lane(meets)) continue;
        vfloat density =
            distant_density(light) * group_probability(scene, meets, &receiver, choice, GROUP_FIRST_DISTANT + i);
        vfloat weight = scattered_weight(path->density, density) * (light->is_in_sky ? sky : splat(1.0f));
        gather_group_light(kernel, meets, path, light->light_group, scale(distant_radiance(light), weight));
        radiance = add(radiance, only_where(meets, scale(distant_radiance(light), weight)));
    }
    return radiance;
}

KERNEL_CALL void escape(const Kernel *kernel, vmask mask, const Path *path) {
    const KernelScene *scene = &kernel->scene;
    vfloat sky = sky_share(&scene->environment, path->flags);
    vec3 radiance = distant_light(kernel, mask, path, sky);
    vmask sees_backdrop = mask & (sky < 1.0f);
    if (any_lane(sees_backdrop) && scene->environment.backdrop != BACKDROP_LAYER)
        radiance =
            add_scaled(radiance, backdrop_radiance(scene, sees_backdrop, path->origin, path->direction), 1.0f - sky);
    else if (any_lane(sees_backdrop) && !kernel->view.traces_guides)
        add_to_plane(kernel, sees_backdrop, path->slot, splat_uint((uint32_t)PLANE_TRANSPARENCY),
                     scale(path->throughput, 1.0f - sky));
    if (kernel->view.keeps_guides || kernel->view.traces_guides)
        add_to_guide(kernel, lacks_guides(mask, path), path, PLANE_ALBEDO, mul(path->throughput, saturate3(radiance)));
    /* Only a ray that has met nothing leaves no normal. In a mirror or through glass, the sky is a dome. */
    vmask is_mirrored = except(lacks_guides(mask, path), has_bits(path->flags, PATH_FROM_CAMERA));
    if ((kernel->view.keeps_guides || kernel->view.traces_guides) && any_lane(is_mirrored))
        add_to_guide(kernel, is_mirrored, path, PLANE_NORMAL,
                     scale(path->direction, -average(path->throughput) * path->eta_scale));
    if (!kernel->view.traces_guides) gather_light(kernel, mask, path, radiance);
}
