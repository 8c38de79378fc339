/* The note that the program leaves in a checkpoint: the scene's path and the flags that shape its picture. So a merge
 * can load the scene again, for the denoiser's guides and the surface outputs. */
#pragma once
#include "../shots.h"

/* NULL when out of memory. Free it. */
char *recipe_of(const Series *series);

/* Cuts `recipe` up, and adds its flags to `arguments`. `scene` is left pointing into it. */
photic_status recipe_read(char *recipe, Arguments *arguments, const char **scene, photic_error *error);
