/* Pictures of the work so far, which a thread denoises and writes while sampling goes on. */
#pragma once
#include <photic.h>

typedef struct Interim Interim;

/* Starts on one, unless the last is still being written. A failure is reported, and sampling goes on. */
void interim_start(Interim **interim, photic_engine *engine, const photic_display_options *options,
                   photic_render *render, const char *path);
/* Waits for it, so that it cannot replace a later picture. `is_wanted` lets its denoising finish. */
void interim_end(Interim **interim, bool is_wanted);
