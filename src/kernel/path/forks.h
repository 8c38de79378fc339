/* Hits at which one path becomes several, which take turns in its slot. */
#pragma once
#include "kernel/light/environment.h"
#include "kernel/material.h"
#include "kernel/path/path.h"

/* Starts the ray again just beyond the surface, as if that were not there. */
KERNEL void pass_through(Path *path, vmask mask, const Surface *surface) {
    vfloat offset = with_sign(surface->error, dot(path->direction, surface->normal));
    path->origin = choose3(mask, add_scaled(surface->position, surface->normal, offset), path->origin);
    path->distance = choose(mask, ENDLESS, path->distance);
}

/* Shades a partly opaque layer and, afterwards, what lies behind it. */
KERNEL_CALL void blend_layer(const Kernel *kernel, vmask mask, Path *path, const Material *material) {
    vfloat opacity = material_opacity(material);
    mask &= opacity < 1.0f;
    Path behind = *path;
    pass_through(&behind, mask, material->surface);
    behind.throughput = scale(path->throughput, 1.0f - opacity);
    behind.step += 1u;
    fork_path(kernel, mask & (largest(behind.throughput) > 0.0f), path, &behind);
    path->throughput = scale(path->throughput, choose(mask, opacity, 1.0f));
}

/* Notes what the catcher hides, then follows it twice with the same random numbers: with and without the objects. */
KERNEL_CALL void catch_shadow(const Kernel *kernel, vmask mask, Path *path) {
    add_to_plane(kernel, mask, path->slot, splat_uint((uint32_t)PLANE_CATCHER_COVER), path->throughput);
    if (kernel->scene.environment.backdrop != BACKDROP_LAYER) {
        vec3 behind = backdrop_radiance(&kernel->scene, mask, path->origin, path->direction);
        add_to_plane(kernel, mask, path->slot, splat_uint((uint32_t)PLANE_CATCHER_BEHIND),
                     mul(path->throughput, behind));
    }
    path->flags = clear_bits(mask, path->flags, PATH_SEES_BACKDROP);
    Path bare = path_at_hit(path);
    bare.flags |= (uint32_t)PLANE_CATCHER_BARE;
    fork_path(kernel, mask, path, &bare);
    path->flags = set_bits(mask, path->flags, PLANE_CATCHER_LIT);
}

KERNEL vuint path_channel(const Path *path) { return (path->flags & (uint32_t)PATH_CHANNEL) >> PATH_CHANNEL_SHIFT; }

KERNEL void keep_channel(Path *path, vmask mask, vuint channel, vfloat gain) {
    vec3 kept =
        make3(choose(channel == 1u, gain, 0.0f), choose(channel == 2u, gain, 0.0f), choose(channel == 3u, gain, 0.0f));
    path->throughput = choose3(mask, mul(path->throughput, kept), path->throughput);
    path->flags |= choose_uint(mask, channel << PATH_CHANNEL_SHIFT, 0u);
}

KERNEL void pick_channel(Path *path, vmask mask, Sampler sampler) {
    vec3 light = path->throughput;
    vfloat total = 3.0f * average(light), u = sample_3d(sampler, DIMENSION_WAVELENGTH).y * total;
    vmask is_red = u < light.x, is_blue = (u >= light.x + light.y) & (light.z > 0.0f);
    vfloat chosen = choose(is_red, light.x, choose(is_blue, light.z, light.y));
    keep_channel(path, mask, choose_uint(is_red, 1u, choose_uint(is_blue, 3u, 2u)), safe_ratio(total, chosen));
}

/* Each channel goes on alone, with a wavelength from its own response, so white light stays exactly white. */
KERNEL_CALL void split_by_wavelength(const Kernel *kernel, vmask mask, Path *path, Sampler sampler) {
    if (kernel->view.wavelengths == 1) {
        pick_channel(path, mask, sampler);
        return;
    }
    for (uint32_t channel = 3; channel > 1; channel--) {
        Path other = path_at_hit(path);
        keep_channel(&other, mask, splat_uint(channel), splat(1.0f));
        fork_path(kernel, mask & (largest(other.throughput) > 0.0f), path, &other);
    }
    keep_channel(path, mask, splat_uint(1u), splat(1.0f));
}

/* In micrometres. It is the same at every step, so it need not be stored. */
KERNEL_CALL vfloat path_wavelength(const Kernel *kernel, vmask mask, const Path *path, Sampler sampler) {
    sampler.step = splat_uint(0u);
    vfloat place = sample_1d(sampler, DIMENSION_WAVELENGTH) * (WAVELENGTH_STEPS - 1.001f);
    vaddress entry = locate(mask, kernel->scene.tables->wavelengths, to_index(place));
    vec3 all = mix3(xyz(load_quad(entry, 0)), xyz(load_quad(entry, sizeof(Quad))), place - vfloor(place));
    vuint channel = path_channel(path);
    return choose(channel == 1u, all.x, choose(channel == 2u, all.y, all.z));
}
