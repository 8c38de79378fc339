/* From camera options to one definite view. */
#pragma once
#include "scene/scene.h"

typedef struct CameraView {
    photic_projection projection;
    Transform to_world; /* rigid; the camera looks along -Z with +Y up */
    /* A point p of the image, in pixels from its top left corner, lies at p × plane_scale + plane_offset: on the plane
     * z = -1 in perspective, on z = 0 in an orthographic view, and in a panorama as radians right of and above -Z. */
    double plane_scale[2], plane_offset[2];
    double lens_radius; /* 0 is a pinhole */
    double focus_distance;
} CameraView;

photic_status camera_resolve(const Scene *scene, const photic_camera_options *camera, uint32_t width, uint32_t height,
                             CameraView *view, photic_error *error);
/* The scene's camera as options that leave nothing automatic. */
photic_status camera_spell_out(const Scene *scene, uint32_t width, uint32_t height, photic_camera_options *camera,
                               photic_error *error);

/* Azimuth from +Z towards +X, and elevation, of the three-quarter view. */
enum { DEFAULT_AZIMUTH = 35, DEFAULT_ELEVATION = 20 };

/* From the subject towards a camera at these angles, in degrees. */
static inline Vector orbit_direction(double azimuth, double elevation) {
    double level = cos(radians(elevation));
    return (Vector){level * sin(radians(azimuth)), sin(radians(elevation)), level * cos(radians(azimuth))};
}
