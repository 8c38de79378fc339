/* Keeping a picture from replacing a file that its scene is made of, as chair.png would beside chair.obj. */
#pragma once
#include "base/status.h"

/* Refuses `input` if it is, by any name, one of options->outputs. */
photic_status check_not_output(const photic_model_options *options, const char *input, photic_error *error);
