/* A render's whole state in a file, and merging the parts of a split one. Include photic.h, not this file. */
#ifndef PHOTIC_CHECKPOINTS_H
#define PHOTIC_CHECKPOINTS_H

#include "base.h"

#endif
