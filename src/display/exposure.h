#pragma once
#include "display/picture.h"

/* The stops that make a picture in real units look right. NaN if nothing in it is lit. */
double measure_exposure(const Picture *picture);
