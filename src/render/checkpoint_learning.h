/* The part of a checkpoint that a render can do without: its guides, and the plan of its photons. */
#pragma once
#include "render/records.h"
#include "render/render.h"

/* Reading needs a film that is off its device and has its pass. After a flaw, none of `light` may be sampled. */
void record_learning(Records *records, Accumulation *light);
