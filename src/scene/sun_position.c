#include "scene/sun_position.h"

#include <string.h>
#include <time.h>

#include "base/transform.h"

static bool skip(const char **cursor, const char *any_of) {
    if (!**cursor || !strchr(any_of, **cursor)) return false;
    ++*cursor;
    return true;
}

static bool read_digits(const char **cursor, int count, int most, int *value) {
    for (*value = 0; count > 0; count--) {
        if (!skip(cursor, "0123456789")) return false;
        *value = 10 * *value + ((*cursor)[-1] - '0');
    }
    return *value <= most;
}

/* Fractions of a second are passed over: the sun moves 0.004° in a whole one. */
static bool read_clock(const char **at, struct tm *clock) {
    if (!(read_digits(at, 4, 9999, &clock->tm_year) && skip(at, "-") && read_digits(at, 2, 12, &clock->tm_mon) &&
          skip(at, "-") && read_digits(at, 2, 31, &clock->tm_mday) && skip(at, "Tt ") &&
          read_digits(at, 2, 23, &clock->tm_hour) && skip(at, ":") && read_digits(at, 2, 59, &clock->tm_min)))
        return false;
    clock->tm_year -= 1900;
    clock->tm_mon -= 1;
    if (!skip(at, ":")) return true;
    if (!read_digits(at, 2, 59, &clock->tm_sec)) return false;
    if (skip(at, ".,")) *at += strspn(*at, "0123456789");
    return true;
}

static bool read_offset(const char *at, int *seconds) {
    int sign = *at == '-' ? -1 : 1, hours = 0, minutes = 0;
    if (!skip(&at, "Zz")) {
        if (!skip(&at, "+-") || !read_digits(&at, 2, 14, &hours)) return false;
        if ((skip(&at, ":") || *at) && !read_digits(&at, 2, 59, &minutes)) return false;
    }
    *seconds = sign * (3600 * hours + 60 * minutes);
    return !*at;
}

static photic_status days_since_j2000(const char *time, double *days, photic_error *error) {
    const double j2000 = 946728000; /* noon UTC on 1 January 2000 */
    struct tm clock = {0};
    const char *at = time;
    int offset = 0;
    bool has_clock = read_clock(&at, &clock);
    if (has_clock && !*at)
        return fail(error, PHOTIC_INVALID, "time \"%s\" is ambiguous: add its UTC offset, such as +02:00 or Z", time);
    if (!has_clock || !read_offset(at, &offset))
        return fail(error, PHOTIC_INVALID, "time \"%s\" is not a moment like 2027-06-21T15:30+02:00", time);
    int month = clock.tm_mon;
    *days = ((double)timegm(&clock) - offset - j2000) / 86400;
    /* timegm carries a day that the month lacks into another month. */
    if (clock.tm_mon != month) return fail(error, PHOTIC_INVALID, "time \"%s\" is on a day that does not exist", time);
    return PHOTIC_OK;
}

/* The Astronomical Almanac's short formulas, as in Michalsky (1988). */
photic_status sun_position(const char *time, double latitude, double longitude, SunPosition *position,
                           photic_error *error) {
    double days = 0;
    TRY(days_since_j2000(time, &days, error));
    double anomaly = radians(357.528 + 0.9856003 * days), obliquity = radians(23.439 - 4e-7 * days);
    double ecliptic = radians(280.460 + 0.9856474 * days + 1.915 * sin(anomaly) + 0.020 * sin(2 * anomaly));
    double ascension = atan2(cos(obliquity) * sin(ecliptic), cos(ecliptic));
    double declination = asin(sin(obliquity) * sin(ecliptic));
    double hour_angle = radians(280.46061837 + 360.98564736629 * days + longitude) - ascension;

    double pole = radians(latitude), to_meridian = cos(declination) * cos(hour_angle);
    double east = -cos(declination) * sin(hour_angle);
    double north = sin(declination) * cos(pole) - to_meridian * sin(pole);
    double up = sin(declination) * sin(pole) + to_meridian * cos(pole);
    *position = (SunPosition){degrees(atan2(up, hypot(east, north))), fmod(degrees(atan2(east, north)) + 360, 360)};
    return PHOTIC_OK;
}
