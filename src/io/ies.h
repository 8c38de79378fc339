/* IES LM-63 photometric files. */
#pragma once
#include "base/image.h"

/* Gives the table that SceneLight.profile describes. */
photic_status ies_load(Memory *memory, const char *path, Image *profile, photic_error *error);

/* The same from a file's text. */
photic_status ies_parse(Memory *memory, const char *text, Image *profile, photic_error *error);
