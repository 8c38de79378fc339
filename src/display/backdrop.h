#pragma once
#include "base/host.h"
#include "display/picture.h"

/* Gives the backdrop's image as linear pixels of the picture's size: scaled to cover it, centred, and laid over white
 * where it has alpha. NULL if there is none to be seen. Free it with memory_free. */
photic_status backdrop_fit(const Host *host, const Picture *picture, Quad **pixels, photic_error *error);
