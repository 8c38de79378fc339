/* What single rays through a render's picture meet. They are traced as a tiny film, on the render's device. */
#pragma once
#include "photic/queries.h"
#include "render/render.h"

enum { DEPTH_SIDE = 7 };

/* `x` and `y` are shares of the picture, and `reach` of its height. */
photic_status probe_hit(const Render *render, double x, double y, photic_hit *hit, photic_error *error);
photic_status probe_depths(const Render *render, double x, double y, double reach,
                           float depths[DEPTH_SIDE * DEPTH_SIDE], photic_error *error);
