/* Checking a job before it starts, and keeping it within its memory. Include photic.h, not this file. */
#ifndef PHOTIC_BUDGETS_H
#define PHOTIC_BUDGETS_H

#include "base.h"

#endif
