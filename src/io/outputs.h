/* Keeping a picture from replacing a file that its scene is made of, as chair.png would beside chair.obj. */
#pragma once
#include <limits.h>

#include "base/status.h"
#include "photic/outputs.h"

enum { OUTPUT_NAME_SIZE = 32, SIBLING_SIZE = 2 * PATH_MAX };

static const char *const MATTE_NAMES[] = {"CryptoObject", "CryptoMaterial"};
static const char *const ID_NAMES[] = {"object_id", "instance_id", "material_id", "triangle_id"};

void output_name(photic_output kind, char name[OUTPUT_NAME_SIZE]);
/* From a.png to a.NAME.png, or to a.NAME with another extension if one is given. */
void name_sibling(const char *path, const char *name, const char *extension, char sibling[SIBLING_SIZE]);

/* Refuses `input` if it is, by any name, one of options->outputs or a surface output beside one. */
photic_status check_not_output(const photic_model_options *options, const char *input, photic_error *error);
