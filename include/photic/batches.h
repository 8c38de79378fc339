/* Many pictures of one scene that is loaded once. Include photic.h, not this file. */
#ifndef PHOTIC_BATCHES_H
#define PHOTIC_BATCHES_H

#include "base.h"

/* Switches to a glTF variant that the option `variants` had loaded, or with NULL back to the materials as loaded. A
 * model without that variant goes back too; if none has it, that is PHOTIC_INVALID. */
PHOTIC_API photic_status photic_scene_set_variant(photic_scene *scene, const char *name, photic_error *error);

/* A point p has moved to p × scale + offset. */
typedef struct photic_fit {
    double scale, offset[3];
} photic_fit;

/* Centres the box that automatic framing takes in on the origin, and makes its longest side 1. Lamps, the models' own
 * cameras and the depths of materials follow, so the look stays. A scene with volumes or sections is refused. */
PHOTIC_API photic_status photic_scene_fit(photic_scene *scene, photic_fit *fit, photic_error *error);

/* Measures an automatic exposure anew, on a small render of the committed scene with these options. Pictures that
 * follow then have the same exposure whichever of them comes first. */
PHOTIC_API photic_status photic_display_meter(photic_display *display, photic_scene *scene,
                                              const photic_render_options *options, photic_error *error);

#endif
