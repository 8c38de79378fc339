/* Doing a whole job on a small picture, to see what it takes on its own. */
#pragma once
#include "api/handles.h"

/* Of the job itself. */
typedef struct Forecast {
    Peaks peaks;           /* beyond what the engine holds now */
    double sampling_bytes; /* held while it samples */
    double untouched;      /* of both, what is set aside and probably never used */
    photic_device device;
    double samples, rays, sampling_seconds, finishing_seconds;
} Forecast;

/* The scene is committed. With no `seconds`, the samples and rays are the most that the job may take. `extension` is
 * the output's. */
photic_status fly_pilot(photic_scene *scene, const photic_settings *settings, const char *extension, double seconds,
                        Forecast *forecast, photic_error *error);
