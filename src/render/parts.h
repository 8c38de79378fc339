/* Splitting a render by ranges of samples, and putting its parts together. photic/checkpoints.h describes the calls. */
#pragma once
#include "photic/checkpoints.h"
#include "render/checkpoint.h"

photic_status render_add_range(Render *render, Range range, photic_error *error);
photic_status render_even_out(Render *render, photic_error *error);
photic_status render_describe_part(Render *render, photic_part *part, photic_error *error);
photic_status render_merge(Render *render, Records *records, photic_error *error);
photic_status render_combine(Render *render, const photic_team *team, uint32_t first, photic_error *error);
