/* Where the texels of an environment image lie: top row +Y, centre +X, and +Z to the right of that. */
#pragma once
#include <stdint.h>

#include "base/transform.h"

/* The angle of a row's centre from +Y. */
static inline double row_polar_angle(uint32_t row, uint32_t height) { return M_PI * (row + 0.5) / height; }

/* The angle of a column's centre from +X towards +Z. */
static inline double column_longitude(uint32_t column, uint32_t width) {
    return 2 * M_PI * ((column + 0.5) / width - 0.5);
}

static inline double texel_solid_angle(uint32_t row, uint32_t width, uint32_t height) {
    return 4 * M_PI / width * sin(row_polar_angle(row, height)) * sin(M_PI / 2 / height);
}

static inline Vector direction_at(double polar_angle, double longitude) {
    return (Vector){sin(polar_angle) * cos(longitude), cos(polar_angle), sin(polar_angle) * sin(longitude)};
}
