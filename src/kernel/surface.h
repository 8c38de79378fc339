/* A point on a triangle of an instance, in world space. */
#pragma once
#include "kernel/data.h"
#include "kernel/lanes/vec3.h"

typedef struct Affine {
    vquad rows[3];
} Affine;

KERNEL vec3 affine_direction(const Affine *m, vec3 a) {
    return make3(dot(xyz(m->rows[0]), a), dot(xyz(m->rows[1]), a), dot(xyz(m->rows[2]), a));
}
KERNEL vec3 affine_origin(const Affine *m) { return make3(m->rows[0].w, m->rows[1].w, m->rows[2].w); }
KERNEL vec3 affine_point(const Affine *m, vec3 a) { return add(affine_direction(m, a), affine_origin(m)); }

/* The inverse transpose, up to a factor with the determinant's sign. Scaled first, to stay within range. */
KERNEL Affine affine_cofactors(const Affine *m) {
    vfloat shrink =
        1.0f / vmax(largest(max3(abs3(xyz(m->rows[0])), max3(abs3(xyz(m->rows[1])), abs3(xyz(m->rows[2]))))), TINY);
    vec3 a = scale(xyz(m->rows[0]), shrink), b = scale(xyz(m->rows[1]), shrink), c = scale(xyz(m->rows[2]), shrink);
    Affine cofactors = {{with_w(cross(b, c), 0.0f), with_w(cross(c, a), 0.0f), with_w(cross(a, b), 0.0f)}};
    return cofactors;
}

KERNEL Affine transform_at_open(vaddress instance) {
    Affine m = {{quad_field(instance, KernelInstance, to_world[0]), quad_field(instance, KernelInstance, to_world[1]),
                 quad_field(instance, KernelInstance, to_world[2])}};
    return m;
}

KERNEL Affine instance_transform(const KernelScene *scene, vmask mask, vaddress instance, vuint motion, vfloat time) {
    Affine m = transform_at_open(instance);
    vmask moves = mask & (motion != NONE);
    if (scene->motions && any_lane(moves))
        for (uint32_t row = 0; row < 3; row++)
            m.rows[row] =
                choose4(moves, mix4(m.rows[row], gather_quad(moves, scene->motions, motion + row), time), m.rows[row]);
    return m;
}

/* A triangle by its place in the scene, before any of its vertices are read. */
typedef struct Face {
    vaddress instance, mesh;
    vuint corners[3];
    vuint instance_flags, motion, material;
} Face;

KERNEL_CALL void find_face(const KernelScene *scene, vmask mask, vuint instance, vuint triangle, Face *face) {
    face->instance = locate(mask, scene->instances, instance);
    vquad ids = quad_field(face->instance, KernelInstance, mesh);
    face->instance_flags = bits_of(ids.z);
    face->motion = bits_of(ids.w);
    face->mesh = locate(mask, scene->meshes, bits_of(ids.x));
    vquad corners = load_quad(follow(mask, face->mesh, KernelMesh, triangles, triangle), 0);
    face->corners[0] = bits_of(corners.x);
    face->corners[1] = bits_of(corners.y);
    face->corners[2] = bits_of(corners.z);
    face->material = gather_uint(mask, scene->slots, bits_of(ids.y) + bits_of(corners.w));
}

KERNEL vquad vertex_at(const KernelScene *scene, vmask mask, vaddress mesh, vuint index, vfloat time) {
    vquad vertex = load_quad(follow(mask, mesh, KernelMesh, vertices, index), 0);
    if (!scene->has_drifts) return vertex;
    vquad drift = load_quad(follow(mask, mesh, KernelMesh, drifts, index), 0);
    return with_w(add_scaled(xyz(vertex), xyz(drift), time), vertex.w);
}

typedef struct Surface {
    Face face;
    Affine to_world;
    vec3 corners[3];
    vuint packed_normals[3];
    vec3 normal;  /* of the triangle, on its front */
    vfloat error; /* how far off its plane a ray must start to be sure of missing it */
    vfloat width; /* about its least height */
    vfloat u, v;
    vec3 position;
} Surface;

/* The offset of rays, as a share of the size of the coordinates that went into a position. */
#define SURFACE_ERROR 4e-7f
#define EDGE_CLEARANCE 32.0f /* in such offsets */

/* Bounds what is summed in transforming a point that lies within `reach` of the origin. */
KERNEL vfloat largest_term(const Affine *m, vec3 reach) {
    vec3 terms =
        make3(dot(abs3(xyz(m->rows[0])), reach), dot(abs3(xyz(m->rows[1])), reach), dot(abs3(xyz(m->rows[2])), reach));
    return largest(add(terms, abs3(affine_origin(m))));
}

/* A moving triangle is placed from where it started, so it rounds as coarsely as there, however near the origin. */
KERNEL_CALL vfloat terms_at_open(vmask mask, const Face *face) {
    if (!any_lane(mask)) return splat(0.0f);
    Affine m = transform_at_open(face->instance);
    vec3 start = xyz(load_quad(follow(mask, face->mesh, KernelMesh, vertices, face->corners[0]), 0));
    return choose(mask, largest_term(&m, abs3(start)), 0.0f);
}

KERNEL_CALL void load_triangle(const KernelScene *scene, vmask mask, vuint instance, vuint triangle, vfloat time,
                               Surface *surface) {
    Face *face = &surface->face;
    find_face(scene, mask, instance, triangle, face);
    Affine m = surface->to_world = instance_transform(scene, mask, face->instance, face->motion, time);
    vec3 local[3], reach = grey(0.0f);
    for (int i = 0; i < 3; i++) {
        vquad vertex = vertex_at(scene, mask, face->mesh, face->corners[i], time);
        local[i] = xyz(vertex);
        reach = max3(reach, abs3(local[i]));
        surface->corners[i] = affine_point(&m, local[i]);
        surface->packed_normals[i] = bits_of(vertex.w);
    }
    /* Edges are taken before the transform, where they are exact. */
    vec3 first = affine_direction(&m, sub(local[1], local[0])), second = affine_direction(&m, sub(local[2], local[0]));
    vfloat size = largest(max3(abs3(first), abs3(second))), shrink = 1.0f / vmax(size, TINY);
    vec3 area = cross(scale(first, shrink), scale(second, shrink)), normal = normalize(area);
    surface->width = size * dot(area, normal);
    surface->normal = negate_where(has_bits(face->instance_flags, INSTANCE_MIRRORED), normal);
    vfloat terms = largest_term(&m, reach);
    if (scene->motions) terms = vmax(terms, terms_at_open(mask & (face->motion != NONE), face));
    surface->error = SURFACE_ERROR * (terms + 0.5f * size);
}

KERNEL void place_on_triangle(Surface *surface, vfloat u, vfloat v) {
    surface->u = u;
    surface->v = v;
    surface->position = barycentric(surface->corners[0], surface->corners[1], surface->corners[2], u, v);
}

/* In a crease sharper than a right angle, a ray that leaves one face close to the edge would start beyond the other. */
KERNEL void keep_off_edges(Surface *surface) {
    vfloat margin = vmin(EDGE_CLEARANCE * surface->error / vmax(surface->width, TINY), 0.05f);
    vfloat u = vmax(surface->u, margin), v = vmax(surface->v, margin);
    vfloat shrink = 1.0f / (u + v + vmax(1.0f - surface->u - surface->v, margin));
    surface->position =
        barycentric(surface->corners[0], surface->corners[1], surface->corners[2], u * shrink, v * shrink);
}

KERNEL vquad interpolate_quads(const Surface *surface, const vquad corners[3]) {
    vfloat w = corners[0].w + (corners[1].w - corners[0].w) * surface->u + (corners[2].w - corners[0].w) * surface->v;
    return with_w(barycentric(xyz(corners[0]), xyz(corners[1]), xyz(corners[2]), surface->u, surface->v), w);
}

/* Both sets of coordinates at each corner; zeros where the mesh has none. */
KERNEL_CALL void load_corner_uvs(vmask mask, const Face *face, vquad corners[3]) {
    vmask has_second = mask & has_bits(face->instance_flags, INSTANCE_HAS_SECOND_UV);
    for (int i = 0; i < 3; i++) {
        vaddress first = follow(mask, face->mesh, KernelMesh, uvs[0], face->corners[i] * 2u);
        corners[i] = load_pair(first, 0);
        if (!any_lane(has_second)) continue;
        vquad second = load_pair(follow(has_second, face->mesh, KernelMesh, uvs[1], face->corners[i] * 2u), 0);
        corners[i].z = second.x;
        corners[i].w = second.y;
    }
}

/* The instance's colour times the vertices', with their alpha. */
KERNEL_CALL vquad surface_color(vmask mask, const Surface *surface) {
    const Face *face = &surface->face;
    vquad color = with_w(xyz(quad_field(face->instance, KernelInstance, color)), 1.0f);
    vmask painted = mask & has_bits(face->instance_flags, INSTANCE_HAS_VERTEX_COLORS);
    if (!any_lane(painted)) return color;
    vquad corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = load_quad(follow(painted, face->mesh, KernelMesh, colors, face->corners[i]), 0);
    vquad paint = interpolate_quads(surface, corners);
    return choose4(painted, with_w(mul(xyz(color), xyz(paint)), paint.w), color);
}

/* Of any length. */
KERNEL vec3 unpack_normal(vuint packed) {
    return unfold_octahedron(to_float((vint)(packed << 16) >> 16), to_float((vint)packed >> 16), 32767.0f);
}

/* The smooth surface that a triangle stands for, on the triangle's front. */
typedef struct SmoothSurface {
    vec3 normal;
    vec3 lift;   /* from the triangle up to where that surface bulges (Hanika 2021, "Hacking the Shadow Terminator") */
    vfloat tilt; /* the sine of the largest angle between the triangle's normal and a corner's */
    vmask is_flipped; /* the mesh's normals point to the back */
} SmoothSurface;

KERNEL_CALL void smooth_surface(const Surface *surface, SmoothSurface *smooth) {
    Affine cofactors = affine_cofactors(&surface->to_world);
    vmask mirrored = has_bits(surface->face.instance_flags, INSTANCE_MIRRORED);
    vfloat weights[3] = {1.0f - surface->u - surface->v, surface->u, surface->v}, least_cosine = splat(1.0f);
    vec3 normals[3], sum = grey(0.0f), lift = grey(0.0f);
    for (int i = 0; i < 3; i++) {
        vec3 normal = normalize(affine_direction(&cofactors, unpack_normal(surface->packed_normals[i])));
        normals[i] =
            choose3(surface->packed_normals[i] == FLAT_NORMAL, surface->normal, negate_where(mirrored, normal));
        sum = add_scaled(sum, normals[i], weights[i]);
    }
    smooth->is_flipped = dot(sum, surface->normal) < 0.0f;
    smooth->normal = choose3(dot(sum, sum) > 1e-8f, negate_where(smooth->is_flipped, normalize(sum)), surface->normal);
    for (int i = 0; i < 3; i++) {
        vec3 normal = negate_where(smooth->is_flipped, normals[i]);
        lift = add_scaled(lift, normal, weights[i] * dot(sub(surface->corners[i], surface->position), normal));
        least_cosine = vmin(least_cosine, dot(normal, surface->normal));
    }
    /* Normals smoothed across a sharp edge describe no real bulge, and lifting rays there would leak light. So it
     * would in the folds of a displaced mesh, whose facets are too small to cast stepped shadows. */
    smooth->lift =
        only_where(except(least_cosine > 0.72f, has_bits(surface->face.instance_flags, INSTANCE_DISPLACED)), lift);
    smooth->tilt = other_leg(least_cosine);
}

/* The tangent of the mesh with the sign of its bitangent, or failing that the way in which u grows. May be zero. */
KERNEL_CALL vquad surface_tangent(vmask mask, const Surface *surface, const vquad uvs[3], vmask second_set) {
    const Face *face = &surface->face;
    vquad corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = load_quad(follow(mask, face->mesh, KernelMesh, tangents, face->corners[i]), 0);
    vquad given = interpolate_quads(surface, corners);
    vfloat handedness = choose(has_bits(face->instance_flags, INSTANCE_MIRRORED) ^ (given.w < 0.0f), -1.0f, 1.0f);

    vfloat du[2], dv[2];
    for (int i = 0; i < 2; i++) {
        du[i] = choose(second_set, uvs[i + 1].z - uvs[0].z, uvs[i + 1].x - uvs[0].x);
        dv[i] = choose(second_set, uvs[i + 1].w - uvs[0].w, uvs[i + 1].y - uvs[0].y);
    }
    vec3 first = sub(surface->corners[1], surface->corners[0]), second = sub(surface->corners[2], surface->corners[0]);
    vfloat area = du[0] * dv[1] - du[1] * dv[0];
    vec3 along_u = negate_where(area < 0.0f, sub(scale(first, dv[1]), scale(second, dv[0])));
    vec3 along_v = negate_where(area < 0.0f, sub(scale(second, du[0]), scale(first, du[1])));
    along_u = only_where(area != 0.0f, normalize_any(along_u));
    /* v runs down the image, and the bitangent up. */
    vquad derived = with_w(along_u, choose(dot(cross(surface->normal, along_u), along_v) > 0.0f, -1.0f, 1.0f));

    vmask is_given = dot(xyz(given), xyz(given)) > 1e-12f;
    return choose4(is_given, with_w(normalize_any(affine_direction(&surface->to_world, xyz(given))), handedness),
                   derived);
}
