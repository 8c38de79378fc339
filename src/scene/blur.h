/* Blurring an environment image on the sphere. */
#pragma once
#include "base/host.h"
#include "base/image.h"

/* A point spreads into a round bell whose standard deviation is half of `angle`, in degrees, and keeps its energy.
 * Integer sources are sRGB. The result is float RGBA, of a size that looks smooth under bilinear lookup. */
photic_status environment_blur(const Host *host, const Image *source, double angle, Image *blurred,
                               photic_error *error);
