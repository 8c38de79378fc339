/* Filtered lookups in images of any stored type. */
#pragma once
#include "kernel/lanes/vec3.h"
#include "kernel/material_data.h"

/* Within 1e-4 of the curve, relatively, and exact at 0 and 1. */
KERNEL vfloat decode_srgb(vfloat x) {
    vfloat tail = -0.398783673f + x * (0.492665171f + x * (-0.406808261f + x * 0.144717382f));
    vfloat curve = 1.0f + (x - 1.0f) * (0.999153772f + x * (0.96353104f + x * (0.482081847f + x * tail)));
    return choose(x > 0.04045f, curve, x * (1 / 12.92f));
}

KERNEL vfloat unpack_unit(vuint word, uint32_t most) { return from_index(word & most) * (1.0f / (float)most); }

KERNEL vquad fetch_texel(vmask mask, const float *words, uint32_t format, vuint texel) {
    if (format == TEXTURE_UINT8) {
        vuint word = gather_uint(mask, words, texel);
        return make4(unpack_unit(word, 255), unpack_unit(word >> 8, 255), unpack_unit(word >> 16, 255),
                     unpack_unit(word >> 24, 255));
    }
    if (format == TEXTURE_UINT16) {
        vquad pair = load_pair(locate(mask, words, texel * 2u), 0);
        vuint low = bits_of(pair.x), high = bits_of(pair.y);
        return make4(unpack_unit(low, 65535), unpack_unit(low >> 16, 65535), unpack_unit(high, 65535),
                     unpack_unit(high >> 16, 65535));
    }
    if (format == TEXTURE_FLOAT) return gather_quad(mask, (const Quad *)words, texel);
    vfloat value;
    if (format == (TEXTURE_GREY | TEXTURE_UINT8))
        value = unpack_unit(gather_uint(mask, words, texel >> 2) >> (texel % 4u * 8u), 255);
    else if (format == (TEXTURE_GREY | TEXTURE_UINT16))
        value = unpack_unit(gather_uint(mask, words, texel >> 1) >> (texel % 2u * 16u), 65535);
    else
        value = gather_float(mask, words, texel);
    return with_w(grey(value), 1.0f);
}

/* The two texels that a coordinate lies between. */
typedef struct TexelPair {
    vuint first, second;
    vfloat blend;
} TexelPair;

KERNEL TexelPair texel_pair(vfloat u, uint32_t size, bool clamps, bool mirrors, bool is_nearest) {
    if (mirrors) u = 1.0f - vabs(1.0f - (u - 2.0f * vfloor(0.5f * u)));
    bool repeats = !clamps && !mirrors;
    float last = (float)size - 1;
    vfloat place = saturate(repeats ? u - vfloor(u) : u) * (float)size - (is_nearest ? 0.0f : 0.5f);
    vfloat first = vfloor(place), second = first + 1.0f;
    TexelPair pair = {to_index(choose(first < 0.0f, repeats ? last : 0.0f, vmin(first, last))),
                      to_index(choose(second > last, repeats ? 0.0f : last, second)),
                      is_nearest ? splat(0.0f) : place - first};
    return pair;
}

KERNEL vquad look_up_in(const KernelTexture *texture, vmask mask, vquad uvs) {
    uint32_t flags = texture->flags;
    vec3 uv = flags & TEXTURE_SECOND_UV ? make3(uvs.z, uvs.w, 1.0f) : make3(uvs.x, uvs.y, 1.0f);
    TexelPair column = texel_pair(dot(xyz(broadcast_quad(texture->to_u)), uv), texture->width, flags & TEXTURE_CLAMP_U,
                                  flags & TEXTURE_MIRROR_U, flags & TEXTURE_NEAREST);
    TexelPair row = texel_pair(dot(xyz(broadcast_quad(texture->to_v)), uv), texture->height, flags & TEXTURE_CLAMP_V,
                               flags & TEXTURE_MIRROR_V, flags & TEXTURE_NEAREST);
    vquad texels[4];
    UNROLLED for (int corner = 0; corner < 4; corner++) {
        vuint texel =
            (corner & 2 ? row.second : row.first) * texture->width + (corner & 1 ? column.second : column.first);
        texels[corner] = fetch_texel(mask, texture->words, flags & TEXTURE_FORMAT, texel);
    }
    if (flags & TEXTURE_SRGB) UNROLLED for (int corner = 0; corner < 4; corner++) {
            vquad t = texels[corner];
            texels[corner] = make4(decode_srgb(t.x), decode_srgb(t.y), decode_srgb(t.z), t.w);
        }
    vquad value = mix4(mix4(texels[0], texels[1], column.blend), mix4(texels[2], texels[3], column.blend), row.blend);
    uint32_t channel = flags >> TEXTURE_CHANNEL_SHIFT;
    vfloat chosen = channel == 0 ? value.x : channel == 1 ? value.y : channel == 2 ? value.z : value.w;
    return with_w(add_scaled(grey(texture->to_u.w), xyz(value), splat(texture->to_v.w)),
                  texture->to_u.w + chosen * texture->to_v.w);
}

/* RGBA in the texture's range, with the chosen channel in place of alpha. `uvs` holds both sets of coordinates. Sorted
 * paths seldom need more than one or two textures, so these are taken in turn. */
KERNEL_SHARED vquad texture_lookup(const KernelTexture *textures, vmask mask, vuint index, vquad uvs) {
    vquad result = with_w(grey(0.0f), 0.0f);
    while (any_lane(mask)) {
        uint32_t next = LANE(index, first_bit(lane_bits(mask)));
        vmask these = mask & (index == next);
        result = choose4(these, look_up_in(&textures[next], these, uvs), result);
        mask = except(mask, these);
    }
    return result;
}
