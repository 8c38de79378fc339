/* The clock, the progress bar and Ctrl-C. */
#pragma once
#include <photic.h>

double clock_seconds(void);

/* A photic_progress callback that draws the bar, if standard error is a terminal. */
bool show_progress(void *user, const photic_render_stats *stats);

/* From now on, SIGINT or SIGTERM cancels `render`, and a second one ends the program. NULL puts an end to this. */
void cancel_on_signal(photic_render *render);
bool was_signalled(void);
