/* The even medium inside a solid or under a surface, and which solids a path is in. */
#pragma once
#include "kernel/bsdf/specular_layer.h"
#include "kernel/path/path.h"

KERNEL void set_medium(Path *path, vmask mask, vec3 extinction, vec3 scattering, vfloat anisotropy) {
    path->extinction = choose3(mask, extinction, path->extinction);
    path->scattering = choose3(mask, scattering, path->scattering);
    path->anisotropy = choose(mask, anisotropy, path->anisotropy);
    path->flags = set_bits(mask, path->flags, PATH_IN_MEDIUM);
}

/* The path is now inside the solid that the material bounds. */
KERNEL_CALL void take_interior(Path *path, vmask mask, const Material *material) {
    path->flags = clear_bits(mask, path->flags, PATH_IN_MEDIUM);
    if (!any_has(material, MATERIAL_INTERIOR)) return;
    vfloat depth = read_transmission_depth(material), per_depth = 1.0f / vmax(depth, 1e-15f);
    vec3 scattering = scale(saturate3(read_transmission_scatter(material)), per_depth);
    vec3 absorption = sub(scale(log3(saturate3(read_transmission_color(material))), -per_depth), scattering);
    absorption = sub(absorption, grey(vmin(smallest(absorption), 0.0f)));
    set_medium(path, mask & lanes_with(material, MATERIAL_INTERIOR) & (depth > 0.0f), add(absorption, scattering),
               scattering, read_transmission_scatter_anisotropy(material));
}

/* The single-scattering albedo at which a thick slab shows `color` (van de Hulst's inversion, as in OpenPBR). */
KERNEL vfloat walk_albedo(vfloat color, vfloat g) {
    vfloat s = 4.09712f + 4.20863f * color - vsqrt(9.59217f + 41.6808f * color + 17.7126f * color * color);
    return saturate((1.0f - s * s) / (1.0f - g * s * s));
}

KERNEL_CALL void start_walk(Path *path, vmask mask, const Material *material) {
    vec3 color = saturate3(read_subsurface_color(material));
    vec3 radius = scale(read_subsurface_radius_scale(material), read_subsurface_radius(material));
    /* Steps shorter than the ray's offset could never get back out. */
    vec3 extinction = divide(grey(1.0f), max3(radius, grey(64.0f * material->surface->error)));
    vfloat g = vclamp(read_subsurface_scatter_anisotropy(material), -0.95f, 0.95f);
    vec3 albedo = make3(walk_albedo(color.x, g), walk_albedo(color.y, g), walk_albedo(color.z, g));
    set_medium(path, mask, extinction, mul(extinction, albedo), g);
    path->walked = choose_uint(mask, path->instance, path->walked);
    path->flags = set_bits(mask, path->flags, PATH_IN_SUBSURFACE);
}

KERNEL vmask in_scattering_medium(const Path *path) {
    return has_bits(path->flags, PATH_IN_MEDIUM) & (largest(path->scattering) > 0.0f);
}

/* Distances are drawn for one channel, picked by the throughput, and weighted for all (Chiang et al. 2016). */
KERNEL vec3 channel_shares(const Path *path) {
    return scale(path->throughput, 1.0f / vmax(3.0f * average(path->throughput), TINY));
}

/* How far the next ray goes before it scatters. */
KERNEL vfloat sample_free_path(const Path *path, vfloat u_distance, vfloat u_channel) {
    vec3 shares = channel_shares(path), extinction = path->extinction;
    vmask is_blue = (u_channel >= shares.x + shares.y) & (shares.z > 0.0f);
    vfloat chosen = choose(u_channel < shares.x, extinction.x, choose(is_blue, extinction.z, extinction.y));
    return choose(chosen > 0.0f, vclamp(-vlog(1.0f - u_distance) / chosen, 1e-30f, ENDLESS), ENDLESS);
}

KERNEL void limit_to_free_path(Path *path, vmask mask, Sampler sampler) {
    mask &= in_scattering_medium(path);
    if (!any_lane(mask)) return;
    vec3 u = sample_3d(sampler, DIMENSION_FREE_PATH);
    path->distance = choose(mask, sample_free_path(path, u.x, u.y), path->distance);
}

KERNEL vec3 medium_transmittance(const Path *path, vfloat distance) { return exp3(scale(path->extinction, -distance)); }

/* What the throughput is multiplied by for getting this far, and for scattering there if `scatters`. */
KERNEL_CALL vec3 medium_weight(const Path *path, vfloat distance, vmask scatters) {
    vec3 passed = medium_transmittance(path, distance);
    vfloat density = dot(channel_shares(path), choose3(scatters, mul(passed, path->extinction), passed));
    vec3 weight = scale(choose3(scatters, mul(passed, path->scattering), passed), safe_ratio(splat(1.0f), density));
    return choose3(has_bits(path->flags, PATH_IN_MEDIUM), choose3(in_scattering_medium(path), weight, passed),
                   grey(1.0f));
}

/* Where solids overlap, the one entered last holds. With too many, the outermost is forgotten. */
KERNEL void enter_solid(vuint solids[SOLID_DEPTH], vmask mask, vuint material) {
    for (int i = SOLID_DEPTH - 1; i > 0; i--) solids[i] = choose_uint(mask, solids[i - 1], solids[i]);
    solids[0] = choose_uint(mask, material, solids[0]);
}

/* Returns the lanes in which the solid was there but not the innermost: its surface is then no real interface. */
KERNEL vmask leave_solid(vuint solids[SOLID_DEPTH], vmask mask, vuint material) {
    vmask was_innermost = solids[0] == material, found = no_lanes();
    for (int i = 0; i < SOLID_DEPTH; i++) {
        found |= mask & (solids[i] == material);
        solids[i] =
            choose_uint(found, i + 1 < SOLID_DEPTH ? solids[(i + 1) % SOLID_DEPTH] : splat_uint(NONE), solids[i]);
    }
    return except(found, was_innermost);
}

/* Takes on the medium of the innermost solid, after leaving another medium. */
KERNEL_CALL void restore_medium(const KernelScene *scene, Path *path, vmask mask) {
    path->flags = clear_bits(mask, path->flags, PATH_IN_MEDIUM | PATH_IN_SUBSURFACE);
    mask &= path->solids[0] != NONE;
    if (!(scene->material_flags & MATERIAL_INTERIOR) || !any_lane(mask)) return;
    Material outer;
    open_material(scene, mask, path->solids[0], NULL, &outer);
    take_interior(path, mask, &outer);
}

/* The index of the solid with this material, or of air for NONE. */
KERNEL_CALL vfloat solid_ior(const KernelScene *scene, vmask mask, vuint material, vuint channel, vfloat wavelength) {
    mask &= material != NONE;
    if (!any_lane(mask)) return splat(1.0f);
    Material solid;
    open_material(scene, mask, material, NULL, &solid);
    return choose(mask, material_ior(&solid, channel, wavelength), 1.0f);
}

/* A ray that escapes from within a solid has left by an opening, and gets back the radiance that going in had cost it.
 */
KERNEL void leave_through_opening(const KernelScene *scene, vmask mask, Path *path) {
    mask &= path->solids[0] != NONE;
    if (!any_lane(mask)) return;
    vfloat ior = solid_ior(scene, mask, path->solids[0], splat_uint(0u), splat(1.0f));
    path->throughput = scale(path->throughput, square(ior));
}
