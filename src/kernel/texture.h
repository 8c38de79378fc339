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

KERNEL vuint texture_word(vmask mask, vaddress texture, vuint index) {
    return bits_of(load_float(follow(mask, texture, KernelTexture, words, index), 0));
}

KERNEL vquad fetch_texel(vmask mask, vaddress texture, uint32_t format, vuint texel) {
    if (format == TEXTURE_UINT8) {
        vuint word = texture_word(mask, texture, texel);
        return make4(unpack_unit(word, 255), unpack_unit(word >> 8, 255), unpack_unit(word >> 16, 255),
                     unpack_unit(word >> 24, 255));
    }
    if (format == TEXTURE_UINT16) {
        vuint low = texture_word(mask, texture, texel * 2u), high = texture_word(mask, texture, texel * 2u + 1u);
        return make4(unpack_unit(low, 65535), unpack_unit(low >> 16, 65535), unpack_unit(high, 65535),
                     unpack_unit(high >> 16, 65535));
    }
    if (format == TEXTURE_FLOAT) return load_quad(follow(mask, texture, KernelTexture, words, texel * 4u), 0);
    vfloat value;
    if (format == (TEXTURE_GREY | TEXTURE_UINT8))
        value = unpack_unit(texture_word(mask, texture, texel >> 2) >> (texel % 4u * 8u), 255);
    else if (format == (TEXTURE_GREY | TEXTURE_UINT16))
        value = unpack_unit(texture_word(mask, texture, texel >> 1) >> (texel % 2u * 16u), 65535);
    else
        value = from_bits(texture_word(mask, texture, texel));
    return with_w(grey(value), 1.0f);
}

/* The two texels that a coordinate lies between. */
typedef struct TexelPair {
    vuint first, second;
    vfloat blend;
} TexelPair;

KERNEL TexelPair texel_pair(vfloat u, vuint size, vmask clamps, vmask mirrors, vmask is_nearest) {
    vfloat folded = 1.0f - vabs(1.0f - (u - 2.0f * vfloor(0.5f * u)));
    vfloat inside = saturate(choose(clamps, u, choose(mirrors, folded, u - vfloor(u))));
    vfloat count = from_index(size), last = count - 1.0f, place = inside * count - choose(is_nearest, 0.0f, 0.5f);
    vfloat first = vfloor(place), second = first + 1.0f;
    vmask repeats = invert(clamps | mirrors);
    TexelPair pair = {to_index(choose(repeats & (first < 0.0f), last, vclamp(first, 0.0f, last))),
                      to_index(choose(repeats & (second > last), 0.0f, vmin(second, last))),
                      choose(is_nearest, 0.0f, place - first)};
    return pair;
}

/* RGBA in the texture's range, with the chosen channel in place of alpha. `uvs` holds both sets of coordinates. */
KERNEL_SHARED vquad texture_lookup(const KernelTexture *textures, vmask mask, vuint index, vquad uvs) {
    vaddress texture = locate(mask, textures, index);
    vquad layout = quad_field(texture, KernelTexture, width);
    vquad to_u = quad_field(texture, KernelTexture, to_u), to_v = quad_field(texture, KernelTexture, to_v);
    vuint width = bits_of(layout.x), flags = bits_of(layout.z);
    vmask second_set = has_bits(flags, TEXTURE_SECOND_UV), is_nearest = has_bits(flags, TEXTURE_NEAREST);
    vec3 uv = make3(choose(second_set, uvs.z, uvs.x), choose(second_set, uvs.w, uvs.y), 1.0f);
    TexelPair column = texel_pair(dot(xyz(to_u), uv), width, has_bits(flags, TEXTURE_CLAMP_U),
                                  has_bits(flags, TEXTURE_MIRROR_U), is_nearest);
    TexelPair row = texel_pair(dot(xyz(to_v), uv), bits_of(layout.y), has_bits(flags, TEXTURE_CLAMP_V),
                               has_bits(flags, TEXTURE_MIRROR_V), is_nearest);

    vquad result = with_w(grey(0.0f), 0.0f);
    vuint formats = flags & (uint32_t)TEXTURE_FORMAT;
    for (vmask left = mask; any_lane(left);) {
        uint32_t format = LANE(formats, first_bit(lane_bits(left)));
        vmask these = left & (formats == format), is_srgb = these & has_bits(flags, TEXTURE_SRGB);
        vquad texels[4];
        for (int corner = 0; corner < 4; corner++) {
            vuint texel = (corner & 2 ? row.second : row.first) * width + (corner & 1 ? column.second : column.first);
            texels[corner] = fetch_texel(these, texture, format, texel);
        }
        for (int corner = 0; corner < 4 && any_lane(is_srgb); corner++) {
            vquad t = texels[corner];
            texels[corner] = choose4(is_srgb, make4(decode_srgb(t.x), decode_srgb(t.y), decode_srgb(t.z), t.w), t);
        }
        vquad top = mix4(texels[0], texels[1], column.blend), bottom = mix4(texels[2], texels[3], column.blend);
        result = choose4(these, mix4(top, bottom, row.blend), result);
        left = except(left, these);
    }
    vuint channel = flags >> TEXTURE_CHANNEL_SHIFT;
    vfloat chosen =
        choose(channel < 2u, choose(channel == 0u, result.x, result.y), choose(channel == 2u, result.z, result.w));
    return with_w(add_scaled(grey(to_u.w), xyz(result), to_v.w), to_u.w + chosen * to_v.w);
}
