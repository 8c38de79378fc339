/* A material's inputs at a point of a surface. */
#pragma once
#include "kernel/surface.h"
#include "kernel/texture.h"

typedef struct Material {
    const KernelScene *scene;
    const Surface *surface;
    const KernelMaterial *shared; /* null unless all lanes have the same; sorting makes that common */
    vaddress record;
    vmask mask;
    vuint flags, map_bits[2];
    uint32_t any_flags, any_map_bits[2];
    vquad corner_uvs[3], uvs;
} Material;

/* Some lane must be in the mask. Without a surface, maps are left out. */
KERNEL_CALL void open_material(const KernelScene *scene, vmask mask, vuint index, const Surface *surface,
                               Material *material) {
    uint32_t first = LANE(index, first_bit(lane_bits(mask)));
    material->scene = scene;
    material->surface = surface;
    material->shared = any_lane(mask & (index != first)) ? NULL : scene->materials + first;
    material->record = locate(mask, scene->materials, index);
    material->mask = mask;
    vquad head = quad_field(material->record, KernelMaterial, flags);
    material->flags = bits_of(head.x) & COMPILED_MATERIALS;
    material->map_bits[0] = surface ? bits_of(head.y) : splat_uint(0u);
    material->map_bits[1] = surface ? bits_of(head.z) : splat_uint(0u);
    material->any_flags = bits_in_any_lane(material->flags);
    for (int i = 0; i < 2; i++) material->any_map_bits[i] = bits_in_any_lane(material->map_bits[i]);
    if (surface &&
        material->any_map_bits[0] | material->any_map_bits[1] | (material->any_flags & MATERIAL_ANISOTROPY)) {
        load_corner_uvs(mask, &surface->face, material->corner_uvs);
        material->uvs = interpolate_quads(surface, material->corner_uvs);
    }
}

KERNEL bool any_has(const Material *material, uint32_t flags) {
    return material->any_flags & flags & COMPILED_MATERIALS;
}
KERNEL vmask lanes_with(const Material *material, uint32_t flags) { return has_bits(material->flags, flags); }
KERNEL bool any_has_map(const Material *material, int map) { return material->any_map_bits[map / 32] >> map % 32 & 1; }
KERNEL vmask lanes_with_map(const Material *material, int map) {
    return has_bits(material->map_bits[map / 32], 1u << map % 32);
}

KERNEL_CALL vfloat material_word(const Material *material, size_t offset) {
    if (LANES == 1 || material->shared) return splat(*(const float *)((const char *)material->shared + offset));
    return load_float(material->record, offset);
}

KERNEL vuint map_texture(const Material *material, int map) {
    size_t offset = offsetof(KernelMaterial, maps) + sizeof(uint32_t) * (size_t)map;
    return bits_of(load_float(material->record, offset));
}

/* Ones in the lanes that lack the map. */
KERNEL_CALL vquad map_value(const Material *material, int map) {
    vmask mapped = lanes_with_map(material, map);
    vquad texel = texture_lookup(material->scene->textures, mapped, map_texture(material, map), material->uvs);
    return choose4(mapped, texel, with_w(grey(1.0f), 1.0f));
}

KERNEL vfloat material_number(const Material *material, size_t offset, int map, float least, float most) {
    vfloat value = material_word(material, offset);
    if (any_has_map(material, map)) value *= map_value(material, map).w;
    return vclamp(value, least, most);
}

KERNEL_CALL vec3 material_color(const Material *material, size_t offset, int map) {
    vec3 value = LANES == 1 || material->shared
                     ? xyz(broadcast_quad(*(const Quad *)((const char *)material->shared + offset)))
                     : xyz(load_quad(material->record, offset));
    return any_has_map(material, map) ? max3(mul(value, xyz(map_value(material, map))), grey(0.0f)) : value;
}

/* One function for each input, such as read_base_color. */
#define X(name, least, most)                                                                       \
    KERNEL vfloat read_##name(const Material *material) {                                          \
        return material_number(material, offsetof(KernelMaterial, name), MAP_##name, least, most); \
    }
MATERIAL_NUMBERS(X)
#undef X
#define X(name)                                                                      \
    KERNEL vec3 read_##name(const Material *material) {                              \
        return material_color(material, offsetof(KernelMaterial, name), MAP_##name); \
    }
MATERIAL_COLORS(X)
#undef X
#define read_constant(material, name) material_word(material, offsetof(KernelMaterial, name))

KERNEL vec3 painted_base_color(const Material *material) {
    return saturate3(mul(read_base_color(material), xyz(surface_color(material->mask, material->surface))));
}

KERNEL vmask has_painted_holes(const Material *material) {
    return lanes_with(material, MATERIAL_HOLES_IF_PAINTED) &
           has_bits(material->surface->face.instance_flags, INSTANCE_HAS_VERTEX_COLORS);
}

KERNEL vmask has_holes(const Material *material) {
    return lanes_with(material, MATERIAL_HOLES) | has_painted_holes(material);
}

KERNEL_CALL vfloat material_opacity(const Material *material) {
    vfloat opacity = read_geometry_opacity(material), cutoff = read_constant(material, geometry_opacity_cutoff);
    vmask painted = has_painted_holes(material);
    if (any_lane(painted)) opacity *= choose(painted, saturate(surface_color(painted, material->surface).w), 1.0f);
    return choose(cutoff < 0.0f, opacity, choose(opacity >= cutoff, 1.0f, 0.0f));
}
