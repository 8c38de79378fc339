#include "io/photometry.h"

#include "base/transform.h"

enum { MOST_ROWS = 3600, MOST_COLUMNS = 720, FINE_ROWS = 720 };
static const double SLACK = 0.006; /* files round their angles, as in 51.43 */

typedef enum { AXIAL, QUADRANTS, MIRRORED_AT_0, MIRRORED_AT_90, ALL_ROUND, NO_SYMMETRY_FITS } Symmetry;

static double first(Angles angles) { return angles.degrees[0]; }
static double last(Angles angles) { return angles.degrees[angles.count - 1]; }
static bool spans(Angles angles, double from, double to) {
    return fabs(first(angles) - from) < SLACK && fabs(last(angles) - to) < SLACK;
}

static Symmetry symmetry_of(Angles horizontal) {
    double span = last(horizontal) - first(horizontal);
    if (horizontal.count == 1) return AXIAL;
    if (spans(horizontal, 0, 90)) return QUADRANTS;
    if (spans(horizontal, 0, 180)) return MIRRORED_AT_0;
    if (spans(horizontal, 90, 270) || spans(horizontal, -90, 90)) return MIRRORED_AT_90;
    return span > 180 && span < 360 + SLACK ? ALL_ROUND : NO_SYMMETRY_FITS;
}

/* Where an angle lies between two of a list. */
typedef struct Bracket {
    uint32_t low, high;
    double blend;
} Bracket;

static Bracket bracket(Angles angles, double angle) {
    uint32_t low = 0, high = angles.count - 1;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(angles.degrees[middle] <= angle ? &low : &high) = middle;
    }
    double gap = angles.degrees[high] - angles.degrees[low];
    return (Bracket){low, high, gap > 0 ? lesser(greater((angle - angles.degrees[low]) / gap, 0), 1) : 0};
}

static bool covers(Angles angles, double angle) {
    return angle > first(angles) - SLACK && angle < last(angles) + SLACK;
}

static double interpolate(const Photometry *photometry, double vertical, Bracket across) {
    if (!covers(photometry->vertical, vertical)) return 0;
    Bracket down = bracket(photometry->vertical, vertical);
    const double *low = photometry->candela + (size_t)across.low * photometry->vertical.count;
    const double *high = photometry->candela + (size_t)across.high * photometry->vertical.count;
    return (1 - across.blend) * ((1 - down.blend) * low[down.low] + down.blend * low[down.high]) +
           across.blend * ((1 - down.blend) * high[down.low] + down.blend * high[down.high]);
}

/* The measured planes that stand for the C plane at `angle`. */
static Bracket c_planes(Angles horizontal, double angle) {
    Symmetry symmetry = symmetry_of(horizontal);
    double turned = fmod(angle - first(horizontal) + 720, 360), gap_start = last(horizontal) - first(horizontal);
    if (symmetry == ALL_ROUND && turned > gap_start)
        return (Bracket){horizontal.count - 1, 0, (turned - gap_start) / (360 - gap_start)};
    if (symmetry != ALL_ROUND && turned > 180) turned = 360 - turned;
    if (symmetry == QUADRANTS && turned > 90) turned = 180 - turned;
    return bracket(horizontal, first(horizontal) + turned);
}

/* Both types count from the beam's axis, to the right and up. Type A has its poles above and below the lamp, and type
 * B at its sides. A list that starts at 0 holds for both sides. */
static double floodlight_candela(const Photometry *photometry, double from_axis, double around) {
    double forward = cos(radians(from_axis)), sideways = sin(radians(from_axis));
    double right = sideways * cos(radians(around)), up = sideways * sin(radians(around));
    bool is_a = photometry->type == PHOTOMETRY_A;
    double horizontal = degrees(is_a ? atan2(right, forward) : asin(right));
    double vertical = degrees(is_a ? asin(up) : atan2(up, forward));
    if (first(photometry->horizontal) == 0) horizontal = fabs(horizontal);
    if (first(photometry->vertical) == 0) vertical = fabs(vertical);
    if (!covers(photometry->horizontal, horizontal)) return 0;
    return interpolate(photometry, vertical, bracket(photometry->horizontal, horizontal));
}

/* The fewest steps over `range` that hit every angle, which makes the table exact; else `most`. */
static uint32_t fitting_steps(Angles angles, double range, uint32_t multiple_of, uint32_t least, uint32_t most) {
    for (uint32_t steps = least; steps < most && angles.count <= most; steps += multiple_of) {
        uint32_t hit = 0;
        while (hit < angles.count && fabs(remainder(angles.degrees[hit], range / steps)) < SLACK) hit++;
        if (hit == angles.count) return steps;
    }
    return most;
}

/* Whether light stops abruptly where the vertical angles end. A table can only fade, so it has to be fine. */
static bool has_cut_off(const Photometry *photometry) {
    const Angles vertical = photometry->vertical;
    for (size_t plane = 0; plane < photometry->horizontal.count; plane++) {
        const double *candela = photometry->candela + plane * vertical.count;
        if ((first(vertical) > 0 && candela[0] > 0) || (last(vertical) < 180 && candela[vertical.count - 1] > 0))
            return true;
    }
    return false;
}

static bool all_planes_agree(const Photometry *photometry) {
    size_t count = photometry->vertical.count;
    for (size_t i = count; i < count * photometry->horizontal.count; i++)
        if (photometry->candela[i] != photometry->candela[i - count]) return false;
    return true;
}

static photic_status check_angles(const Photometry *photometry, photic_error *error) {
    Angles vertical = photometry->vertical, horizontal = photometry->horizontal;
    bool is_c = photometry->type == PHOTOMETRY_C;
    double lowest = is_c ? 0 : -180;
    if (first(vertical) < lowest || last(vertical) > 180 || first(vertical) == last(vertical))
        return fail(error, PHOTIC_INVALID, "the vertical angles run from %g to %g, which is no range within %g to 180",
                    first(vertical), last(vertical), lowest);
    bool fits = is_c ? symmetry_of(horizontal) != NO_SYMMETRY_FITS && fabs(first(horizontal)) <= 360
                     : first(horizontal) >= -180 && last(horizontal) <= 180 && first(horizontal) < last(horizontal);
    if (fits) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "the horizontal angles run from %g to %g, which type %c does not allow",
                first(horizontal), last(horizontal), " CBA"[photometry->type]);
}

photic_status photometry_tabulate(Memory *memory, const Photometry *photometry, Image *profile, photic_error *error) {
    TRY(check_angles(photometry, error));
    bool is_c = photometry->type == PHOTOMETRY_C;
    uint32_t steps = FINE_ROWS, width = MOST_COLUMNS;
    if (is_c) {
        steps = fitting_steps(photometry->vertical, 180, 1, has_cut_off(photometry) ? FINE_ROWS : 1, MOST_ROWS);
        width = all_planes_agree(photometry) ? 1 : fitting_steps(photometry->horizontal, 360, 4, 4, MOST_COLUMNS);
    }
    TRY(image_create(memory, width, steps + 1, 1, PHOTIC_FLOAT, profile, error));
    float *table = profile->pixels;
    for (uint32_t column = 0; column < width; column++) {
        double around = 360.0 * column / width;
        Bracket planes = c_planes(photometry->horizontal, around);
        for (size_t row = 0; row <= steps; row++) {
            double from_axis = 180.0 * (double)row / steps;
            table[row * width + column] = (float)(is_c ? interpolate(photometry, from_axis, planes)
                                                       : floodlight_candela(photometry, from_axis, around));
        }
    }
    return PHOTIC_OK;
}
