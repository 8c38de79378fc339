/* MaterialX documents that hold one OpenPBR surface of plain values. */
#pragma once
#include "io/file.h"

/* Gives OpenPBR's defaults with the document's inputs over them, in Rec.709 and within range. */
photic_status mtlx_read(Bytes content, photic_material_options *material, photic_error *error);

/* The same from a file, whose path starts any message. */
photic_status mtlx_load(Memory *memory, const char *path, photic_material_options *material, photic_error *error);
