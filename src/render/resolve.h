/* From a film's planes to radiance and transparency, with shadow catchers worked in. */
#pragma once
#include "render/film.h"

/* `radiance` gets the variance of each pixel's mean luminance in w. `transparency` may be NULL. */
void resolve_film(const Film *film, const photic_backdrop_options *backdrop, Quad *radiance, Quad *transparency);
