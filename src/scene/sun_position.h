/* Where the sun stands at a place and time. */
#pragma once
#include "base/status.h"

/* In degrees, without refraction. The azimuth runs clockwise from north. */
typedef struct SunPosition {
    double elevation, azimuth;
} SunPosition;

/* `time` is ISO 8601 with a UTC offset, such as 2027-06-21T15:30+02:00. Good to 0.02° from 1900 to 2100. */
photic_status sun_position(const char *time, double latitude, double longitude, SunPosition *position,
                           photic_error *error);
