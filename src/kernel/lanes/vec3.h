/* Points, directions and colours, one for each lane. */
#pragma once
#include "kernel/lanes/functions.h"

typedef struct vec3 {
    vfloat x, y, z;
} vec3;

#define make3(x, y, z) make3_float(splat(x), splat(y), splat(z))
#define grey(value) grey_float(splat(value))
#define scale(a, factor) mul(a, grey(factor))
#define with_w(a, w) with_w_float(a, splat(w))

KERNEL vec3 make3_float(vfloat x, vfloat y, vfloat z) {
    vec3 a = {x, y, z};
    return a;
}
KERNEL vquad make4(vfloat x, vfloat y, vfloat z, vfloat w) {
    vquad q = {x, y, z, w};
    return q;
}
KERNEL vec3 grey_float(vfloat value) { return make3(value, value, value); }
KERNEL vec3 broadcast(const float *a) { return make3(a[0], a[1], a[2]); }
KERNEL vec3 xyz(vquad q) { return make3(q.x, q.y, q.z); }
KERNEL vquad with_w_float(vec3 a, vfloat w) { return make4(a.x, a.y, a.z, w); }
KERNEL vquad broadcast_quad(Quad q) { return with_w(make3(q.x, q.y, q.z), q.w); }

KERNEL vec3 add(vec3 a, vec3 b) { return make3(a.x + b.x, a.y + b.y, a.z + b.z); }
KERNEL vec3 sub(vec3 a, vec3 b) { return make3(a.x - b.x, a.y - b.y, a.z - b.z); }
KERNEL vec3 mul(vec3 a, vec3 b) { return make3(a.x * b.x, a.y * b.y, a.z * b.z); }
KERNEL vec3 divide(vec3 a, vec3 b) { return make3(a.x / b.x, a.y / b.y, a.z / b.z); }
KERNEL vec3 negate(vec3 a) { return make3(-a.x, -a.y, -a.z); }
KERNEL vec3 complement(vec3 a) { return sub(grey(1.0f), a); }
KERNEL vec3 add_scaled(vec3 a, vec3 b, vfloat factor) { return add(a, scale(b, factor)); }
KERNEL vec3 mix3(vec3 a, vec3 b, vfloat t) { return add_scaled(a, sub(b, a), t); }
KERNEL vec3 min3(vec3 a, vec3 b) { return make3(vmin(a.x, b.x), vmin(a.y, b.y), vmin(a.z, b.z)); }
KERNEL vec3 max3(vec3 a, vec3 b) { return make3(vmax(a.x, b.x), vmax(a.y, b.y), vmax(a.z, b.z)); }
KERNEL vec3 abs3(vec3 a) { return make3(vabs(a.x), vabs(a.y), vabs(a.z)); }
KERNEL vec3 sqrt3(vec3 a) { return make3(safe_sqrt(a.x), safe_sqrt(a.y), safe_sqrt(a.z)); }
KERNEL vec3 exp3(vec3 a) { return make3(vexp(a.x), vexp(a.y), vexp(a.z)); }
KERNEL vec3 log3(vec3 a) { return make3(vlog(a.x), vlog(a.y), vlog(a.z)); }
KERNEL vec3 saturate3(vec3 a) { return make3(saturate(a.x), saturate(a.y), saturate(a.z)); }
KERNEL vec3 choose3(vmask mask, vec3 a, vec3 b) {
    return make3(choose(mask, a.x, b.x), choose(mask, a.y, b.y), choose(mask, a.z, b.z));
}
KERNEL vec3 only_where(vmask mask, vec3 a) { return choose3(mask, a, grey(0.0f)); }
KERNEL vec3 negate_where(vmask mask, vec3 a) { return scale(a, choose(mask, -1.0f, 1.0f)); }
KERNEL vquad choose4(vmask mask, vquad a, vquad b) {
    return with_w(choose3(mask, xyz(a), xyz(b)), choose(mask, a.w, b.w));
}
KERNEL vquad mix4(vquad a, vquad b, vfloat t) { return with_w(mix3(xyz(a), xyz(b), t), mix(a.w, b.w, t)); }

KERNEL vfloat dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
KERNEL vfloat largest(vec3 a) { return vmax(vmax(a.x, a.y), a.z); }
KERNEL vfloat smallest(vec3 a) { return vmin(vmin(a.x, a.y), a.z); }
KERNEL vfloat average(vec3 a) { return (a.x + a.y + a.z) * (1.0f / 3); }
KERNEL vfloat luminance(vec3 a) { return dot(a, make3(0.2126f, 0.7152f, 0.0722f)); }
KERNEL vfloat length(vec3 a) { return vsqrt(dot(a, a)); }
KERNEL vec3 cross(vec3 a, vec3 b) { return make3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }
KERNEL vec3 reject(vec3 a, vec3 unit) { return add_scaled(a, unit, -dot(a, unit)); }
KERNEL vec3 reflect(vec3 outgoing, vec3 normal) { return sub(scale(normal, 2.0f * dot(outgoing, normal)), outgoing); }

/* Zero stays zero. */
KERNEL vec3 normalize(vec3 a) { return scale(a, 1.0f / vsqrt(vmax(dot(a, a), TINY))); }
/* The same for lengths whose square leaves the range of floats, such as the areas of very small or large triangles. */
KERNEL vec3 normalize_any(vec3 a) { return normalize(scale(a, 1.0f / vmax(largest(abs3(a)), TINY))); }

/* From octahedral coordinates that reach `size` to a direction of any length. */
KERNEL vec3 unfold_octahedron(vfloat x, vfloat y, float size) {
    vfloat z = size - vabs(x) - vabs(y), fold = vmax(-z, 0.0f);
    return make3(x - with_sign(fold, x), y - with_sign(fold, y), z);
}

/* The weights of b and c are u and v. Equal corners give exactly their value. */
KERNEL vec3 barycentric(vec3 a, vec3 b, vec3 c, vfloat u, vfloat v) {
    return add(a, add_scaled(scale(sub(b, a), u), sub(c, a), v));
}

typedef struct Frame {
    vec3 x, y, z;
} Frame;

/* Duff et al. 2017, "Building an Orthonormal Basis, Revisited". */
KERNEL Frame frame_around(vec3 z) {
    vfloat sign = with_sign(splat(1.0f), z.z), a = -1.0f / (sign + z.z), b = z.x * z.y * a;
    Frame frame = {make3(1.0f + sign * z.x * z.x * a, sign * b, -sign * z.x), make3(b, sign + z.y * z.y * a, -z.y), z};
    return frame;
}

/* With x as near to `hint` as can be, if that says anything. */
KERNEL Frame frame_along(vec3 z, vec3 hint) {
    vec3 across = reject(hint, z);
    vmask usable = dot(across, across) > vmax(1e-8f * dot(hint, hint), 1e-30f);
    vec3 x = choose3(usable, normalize(reject(normalize(across), z)), frame_around(z).x);
    Frame frame = {x, cross(z, x), z};
    return frame;
}

KERNEL vec3 to_local(Frame frame, vec3 a) { return make3(dot(a, frame.x), dot(a, frame.y), dot(a, frame.z)); }
KERNEL vec3 to_world(Frame frame, vec3 a) {
    return add_scaled(add_scaled(scale(frame.x, a.x), frame.y, a.y), frame.z, a.z);
}
