/* Elementary functions on lanes, good to a few units in the last place. The polynomials are minimax fits. */
#pragma once
#include "kernel/lanes/lanes.h"

#define PI 3.14159265358979f
#define TINY 1e-36f           /* a divisor in place of 0 */
#define ENDLESS 1e30f         /* a distance in place of infinity */
#define BELOW_ONE 0.99999994f /* the last float before 1 */

KERNEL vfloat vabs(vfloat x) { return from_bits(bits_of(x) & 0x7fffffffu); }
KERNEL vfloat with_sign(vfloat x, vfloat sign) { return from_bits(bits_of(vabs(x)) | (bits_of(sign) & 0x80000000u)); }
KERNEL vfloat square(vfloat x) { return x * x; }
KERNEL vfloat fifth_power(vfloat x) { return square(square(x)) * x; }
KERNEL vfloat saturate(vfloat x) { return vclamp(x, 0.0f, 1.0f); }
KERNEL vfloat safe_sqrt(vfloat x) { return vsqrt(vmax(x, 0.0f)); }
/* The sine for a cosine, or the other way round. */
KERNEL vfloat other_leg(vfloat x) { return safe_sqrt(1.0f - x * x); }
KERNEL vfloat safe_ratio(vfloat a, vfloat b) { return choose(b > TINY, a / b, 0.0f); }
KERNEL vuint to_index(vfloat x) { return (vuint)to_int(x); }
KERNEL vfloat from_index(vuint x) { return to_float((vint)x); }

/* Vectors cannot divide integers. Where the result is below 2^23, the float quotient is off by 1 at most. */
KERNEL vuint quotient(vuint x, uint32_t divisor) {
    vuint near = to_index((from_index(x) + 0.5f) * (1.0f / (float)divisor));
    return near + choose_uint((near + 1u) * divisor <= x, 1u, 0u) - choose_uint(near * divisor > x, 1u, 0u);
}

/* 0 below -87, and no more than e^88. */
KERNEL vfloat vexp(vfloat x) {
    vfloat power = vclamp(x, -88.0f, 88.0f) * 1.44269504f, whole = vfloor(power + 0.5f), f = power - whole;
    vfloat tail = 0.00961803075f + f * (0.00133908718f + f * 0.000154697432f);
    vfloat fraction = 1.0f + f * (0.693147188f + f * (0.240226511f + f * (0.055503571f + f * tail)));
    return fraction * from_bits(to_index(whole + 127.0f) << 23);
}

/* About -83 for 0 and below. */
KERNEL vfloat vlog(vfloat x) {
    const uint32_t sqrt_half = 0x3f3504f3u;
    vuint shifted = bits_of(vmax(x, TINY)) - sqrt_half;
    vfloat exponent = to_float((vint)shifted >> 23), mantissa = from_bits((shifted & 0x007fffffu) + sqrt_half);
    vfloat s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s;
    return exponent * 0.693147181f + s * (2.0f + s2 * (2.0f / 3 + s2 * (2.0f / 5 + s2 * (2.0f / 7 + s2 * (2.0f / 9)))));
}

KERNEL vfloat vpow(vfloat base, vfloat exponent) { return vexp(vlog(base) * exponent); }

/* Angles are in turns: 1 is a full circle. */
KERNEL vfloat sin_turns(vfloat turns) {
    vfloat wrapped = turns - vfloor(turns + 0.5f), size = vabs(wrapped);
    vfloat t = with_sign(vmin(size, 0.5f - size), wrapped), t2 = t * t;
    return t * (6.28318527f + t2 * (-41.3416775f + t2 * (81.6022308f + t2 * (-76.5749781f + t2 * 39.7107878f))));
}
KERNEL vfloat cos_turns(vfloat turns) { return sin_turns(turns + 0.25f); }
KERNEL vfloat vsin(vfloat radians) { return sin_turns(radians * (0.5f / PI)); }
KERNEL vfloat vcos(vfloat radians) { return cos_turns(radians * (0.5f / PI)); }

KERNEL vfloat vatan2(vfloat y, vfloat x) {
    vfloat ay = vabs(y), ax = vabs(x), t = vmin(ax, ay) / vmax(vmax(ax, ay), TINY), t2 = t * t;
    vfloat tail =
        0.106546403f + t2 * (-0.075335876f + t2 * (0.0430382102f + t2 * (-0.0162822258f + t2 * 0.00290333933f)));
    vfloat angle = t * (1.0f + t2 * (-0.333330939f + t2 * (0.199930532f + t2 * (-0.142071253f + t2 * tail))));
    angle = choose(ay > ax, PI / 2 - angle, angle);
    return with_sign(choose(x < 0.0f, PI - angle, angle), y);
}

#ifndef HAS_REVERSE_BITS
KERNEL vuint swap_bit_groups(vuint x, int size, uint32_t low) { return ((x >> size) & low) | ((x << size) & ~low); }

KERNEL vuint reverse_bits(vuint x) {
    x = swap_bit_groups(swap_bit_groups(x, 1, 0x55555555u), 2, 0x33333333u);
    x = swap_bit_groups(swap_bit_groups(x, 4, 0x0f0f0f0fu), 8, 0x00ff00ffu);
    return (x >> 16) | (x << 16);
}
#endif
