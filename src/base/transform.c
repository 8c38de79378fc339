#include "base/transform.h"

Transform transform_identity(void) { return (Transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}; }

Transform transform_from_columns(Vector x, Vector y, Vector z, Vector origin) {
    return (Transform){{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

Transform transform_multiply(const Transform *outer, const Transform *inner) {
    return transform_from_columns(
        transform_direction(outer, transform_column(inner, 0)), transform_direction(outer, transform_column(inner, 1)),
        transform_direction(outer, transform_column(inner, 2)), transform_point(outer, transform_column(inner, 3)));
}

double transform_determinant(const Transform *t) {
    return vector_dot(transform_column(t, 0), vector_cross(transform_column(t, 1), transform_column(t, 2)));
}

Transform transform_cofactors(const Transform *t) {
    Vector x = transform_column(t, 0), y = transform_column(t, 1), z = transform_column(t, 2);
    return transform_from_columns(vector_cross(y, z), vector_cross(z, x), vector_cross(x, y), (Vector){0, 0, 0});
}

bool transform_invert(const Transform *t, Transform *inverse) {
    double scale = 1 / transform_determinant(t);
    if (!isfinite(scale)) return false;
    Transform result;
    for (int i = 0; i < 3; i++) {
        Vector row = vector_cross(transform_column(t, (i + 1) % 3), transform_column(t, (i + 2) % 3));
        row = vector_scale(row, scale);
        result.rows[i][0] = row.x;
        result.rows[i][1] = row.y;
        result.rows[i][2] = row.z;
        result.rows[i][3] = -vector_dot(row, transform_column(t, 3));
    }
    *inverse = result;
    return true;
}

double transform_longest_axis(const Transform *t) {
    double longest = 0;
    for (int i = 0; i < 3; i++) longest = greater(longest, vector_length(transform_column(t, i)));
    return longest;
}

/* The cofactors of a transform onto a plane take the direction that it loses to that plane's normal. */
Transform transform_thicken(Transform t) {
    const double flat = 1e-9, thin = 1e-4; /* of the plane's shorter side */
    Transform cofactors = transform_cofactors(&t);
    double size = transform_longest_axis(&t), area = transform_longest_axis(&cofactors);
    if (!(fabs(transform_determinant(&t)) < flat * area * area / size)) return t;
    for (int i = 0; i < 9; i++) t.rows[i / 3][i % 3] += thin * cofactors.rows[i / 3][i % 3] / size;
    return t;
}

Box transform_box(const Transform *t, Box box) {
    Box result = box_empty();
    if (box_is_empty(box)) return result;
    for (int corner = 0; corner < 8; corner++) result = box_with(result, transform_point(t, box_corner(box, corner)));
    return result;
}

/* Quarter turns come out exact, so that walls placed by them meet. */
static Transform rotation_about(int axis, double angle) {
    double s = sin(radians(angle)), c = cos(radians(angle));
    if (fmod(angle, 90) == 0) {
        s = round(s);
        c = round(c);
    }
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    Transform rotation = transform_identity();
    rotation.rows[u][u] = rotation.rows[v][v] = c;
    rotation.rows[u][v] = -s;
    rotation.rows[v][u] = s;
    return rotation;
}

Transform transform_from_placement(const double position[3], const double rotation[3], const double scale[3]) {
    Transform result = {{{scale[0], 0, 0, 0}, {0, scale[1], 0, 0}, {0, 0, scale[2], 0}}};
    for (int axis = 0; axis < 3; axis++) {
        if (rotation[axis] == 0) continue;
        Transform turn = rotation_about(axis, rotation[axis]);
        result = transform_multiply(&turn, &result);
    }
    for (int axis = 0; axis < 3; axis++) result.rows[axis][3] = position[axis];
    return result;
}

Transform transform_aim(Vector position, Vector aim, Vector up) {
    Vector back = vector_unit(vector_scale(aim, -1));
    const Vector candidates[] = {vector_unit(up), {0, 0, -1}, {0, 1, 0}};
    Vector right = {0, 0, 0};
    for (int i = 0; i < 3 && vector_length(right) < 1e-6; i++) right = vector_cross(candidates[i], back);
    right = vector_unit(right);
    return transform_from_columns(right, vector_cross(back, right), back, position);
}

Transform transform_from_parts(const double translation[3], const double rotation[4], const double scale[3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double norm = x * x + y * y + z * z + w * w, s = norm > 0 ? 2 / norm : 0;
    Vector right = {1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)};
    Vector up = {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)};
    Vector back = {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)};
    return transform_from_columns(vector_scale(right, scale[0]), vector_scale(up, scale[1]),
                                  vector_scale(back, scale[2]), vector_of(translation));
}
