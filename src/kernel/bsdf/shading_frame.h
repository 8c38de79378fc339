/* The normals and tangents that lobes are built around: smoothed, mapped, and turned towards the viewer. */
#pragma once
#include "kernel/material.h"

/* A surface point as one ray meets it. All normals are on the viewer's side. */
typedef struct Viewpoint {
    vec3 outgoing; /* towards the viewer */
    vec3 flat_normal, smooth_normal;
    vmask is_back;     /* of the triangle */
    vmask is_reversed; /* the viewer is on the other side from the mesh's own normals */
    vfloat outer_ior;  /* of what surrounds the material */
    vuint channel;     /* 0 for white light, else 1 + the channel that `wavelength` stands for */
    vfloat wavelength;
    vfloat least_roughness;
} Viewpoint;

/* The mesh's tangent frame for the coordinates of a map. Seen from behind, all of it is reversed, as in glTF. */
KERNEL_CALL Frame tangent_frame(const Material *material, const Viewpoint *view, vmask mask, int map) {
    vaddress texture =
        locate(mask & lanes_with_map(material, map), material->scene->textures, map_texture(material, map));
    vmask second_set = has_bits(uint_field(texture, KernelTexture, flags), TEXTURE_SECOND_UV);
    vquad tangent = surface_tangent(mask, material->surface, material->corner_uvs, second_set);
    Frame frame = frame_along(view->smooth_normal, negate_where(view->is_reversed, xyz(tangent)));
    frame.y = negate_where((tangent.w < 0.0f) ^ view->is_reversed, frame.y);
    return frame;
}

KERNEL vec3 signed_texel(vquad texel) { return sub(scale(xyz(texel), 2.0f), grey(1.0f)); }

KERNEL_CALL vec3 mapped_normal(const Material *material, const Viewpoint *view, int map, size_t strength_offset) {
    if (!any_has_map(material, map)) return view->smooth_normal;
    vmask mapped = lanes_with_map(material, map);
    vec3 texel = signed_texel(map_value(material, map));
    vfloat strength = material_word(material, strength_offset);
    vec3 local = make3(texel.x * strength, texel.y * strength, vmax(texel.z, 1e-3f));
    return choose3(mapped, normalize(to_world(tangent_frame(material, view, mapped, map), local)), view->smooth_normal);
}

/* The nearest normal whose mirror direction clears the triangle, so that grazing reflections are not black. */
KERNEL vec3 reflecting_normal(const Viewpoint *view, vec3 normal) {
    vec3 mirrored = reflect(view->outgoing, normal);
    vfloat least = vmin(0.5f * dot(view->outgoing, view->flat_normal), 0.01f),
           height = dot(mirrored, view->flat_normal);
    vmask dips = (height < least) | (dot(normal, view->outgoing) <= 0.0f);
    if (!any_lane(dips)) return normal;
    vec3 level = scale(normalize(reject(mirrored, view->flat_normal)), other_leg(least));
    vec3 halfway = add(view->outgoing, add_scaled(level, view->flat_normal, least));
    return choose3(dips, choose3(dot(halfway, halfway) > 1e-8f, normalize(halfway), view->flat_normal), normal);
}

/* A frame about `normal` whose x follows the direction map and the rotation, in degrees. */
KERNEL_CALL Frame anisotropy_frame(const Material *material, const Viewpoint *view, vec3 normal, int map,
                                   vfloat rotation) {
    vmask mask = lanes_with(material, MATERIAL_ANISOTROPY);
    vec3 along = make3(1.0f, 0.0f, 0.0f);
    if (any_has_map(material, map))
        along = choose3(lanes_with_map(material, map), signed_texel(map_value(material, map)), along);
    vfloat c = cos_turns(rotation * (1.0f / 360)), s = sin_turns(rotation * (1.0f / 360));
    along = make3(c * along.x - s * along.y, s * along.x + c * along.y, 0.0f);
    return frame_along(normal, only_where(mask, to_world(tangent_frame(material, view, mask, map), along)));
}
