/* Points, boxes and affine transforms in double precision, for the host. */
#pragma once
#include <math.h>
#include <stdbool.h>

typedef struct Vector {
    double x, y, z;
} Vector;

static inline Vector vector_of(const double v[3]) { return (Vector){v[0], v[1], v[2]}; }
static inline Vector vector_of_floats(const float v[3]) { return (Vector){v[0], v[1], v[2]}; }
static inline Vector vector_add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vector vector_sub(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vector vector_scale(Vector a, double s) { return (Vector){a.x * s, a.y * s, a.z * s}; }
static inline double vector_dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vector_length(Vector a) { return sqrt(vector_dot(a, a)); }
static inline double vector_axis(Vector a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }
static inline Vector vector_cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
/* Zero stays zero. */
static inline Vector vector_unit(Vector a) {
    double length = vector_length(a);
    return length > 0 ? vector_scale(a, 1 / length) : a;
}
static inline double angle_between(Vector a, Vector b) {
    return atan2(vector_length(vector_cross(a, b)), vector_dot(a, b));
}
static inline void vector_store_doubles(double out[3], Vector a) {
    out[0] = a.x;
    out[1] = a.y;
    out[2] = a.z;
}
static inline void vector_store(float out[3], Vector a) {
    out[0] = (float)a.x;
    out[1] = (float)a.y;
    out[2] = (float)a.z;
}

static inline double radians(double degrees) { return degrees * (M_PI / 180); }
static inline double degrees(double radians) { return radians * (180 / M_PI); }
static inline double luminance_of(Vector rgb) { return vector_dot(rgb, (Vector){0.2126, 0.7152, 0.0722}); }

/* Unlike fmin and fmax these are single instructions. A NaN in `b` is ignored. */
static inline double lesser(double a, double b) { return b < a ? b : a; }
static inline double greater(double a, double b) { return b > a ? b : a; }

typedef struct Box {
    Vector min, max;
} Box;

static inline Box box_empty(void) { return (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}; }
static inline bool box_is_empty(Box box) { return !(box.min.x <= box.max.x); }
static inline Box box_union(Box a, Box b) {
    return (Box){{lesser(a.min.x, b.min.x), lesser(a.min.y, b.min.y), lesser(a.min.z, b.min.z)},
                 {greater(a.max.x, b.max.x), greater(a.max.y, b.max.y), greater(a.max.z, b.max.z)}};
}
static inline Box box_with(Box box, Vector point) { return box_union(box, (Box){point, point}); }
static inline Vector box_centre(Box box) { return vector_scale(vector_add(box.min, box.max), 0.5); }
static inline Vector box_size(Box box) { return vector_sub(box.max, box.min); }
static inline void box_store(double corners[2][3], Box box) {
    vector_store_doubles(corners[0], box.min);
    vector_store_doubles(corners[1], box.max);
}
static inline Vector box_corner(Box box, int corner) {
    return (Vector){corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                    corner & 4 ? box.max.z : box.min.z};
}
/* The largest absolute coordinate. */
static inline double box_reach(Box box) {
    return greater(greater(greater(box.max.x, box.max.y), box.max.z), -lesser(lesser(box.min.x, box.min.y), box.min.z));
}

typedef struct Transform {
    double rows[3][4];
} Transform;

static inline Vector transform_column(const Transform *t, int column) {
    return (Vector){t->rows[0][column], t->rows[1][column], t->rows[2][column]};
}
static inline Vector transform_direction(const Transform *t, Vector v) {
    return (Vector){vector_dot(vector_of(t->rows[0]), v), vector_dot(vector_of(t->rows[1]), v),
                    vector_dot(vector_of(t->rows[2]), v)};
}
static inline Vector transform_point(const Transform *t, Vector p) {
    return vector_add(transform_direction(t, p), transform_column(t, 3));
}

Transform transform_identity(void);
Transform transform_from_columns(Vector x, Vector y, Vector z, Vector origin);
Transform transform_multiply(const Transform *outer, const Transform *inner);
double transform_determinant(const Transform *t);
double transform_longest_axis(const Transform *t);
bool transform_invert(const Transform *t, Transform *inverse); /* false if it flattens space */
Transform transform_cofactors(const Transform *t); /* for normals: the inverse transpose, times the determinant */
/* One that flattens space onto a plane gets just enough depth to be inverted in floats. Any other stays as it is. */
Transform transform_thicken(Transform t);
Box transform_box(const Transform *t, Box box);

/* Scales, rotates about X, Y and Z by degrees, and moves. */
Transform transform_from_placement(const double position[3], const double rotation[3], const double scale[3]);

/* The same with a quaternion (x, y, z, w) of any length. */
Transform transform_from_parts(const double translation[3], const double rotation[4], const double scale[3]);

/* A rigid frame at `position` whose -Z points along `aim`, with +Y as near to `up` as can be. */
Transform transform_aim(Vector position, Vector aim, Vector up);
