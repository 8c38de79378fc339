#pragma once
#include "display/picture.h"

/* The stops that make a picture in real units look right. NaN if nothing in it is lit. */
double measure_exposure(const Picture *picture);

/* The share of the picture that is not nearly black at that exposure. */
double lit_share(const Picture *picture, double stops);
