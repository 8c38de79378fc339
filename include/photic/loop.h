/* The render loop: a quick preview while things move, and the final render once they rest. Include photic.h, not this
 * file. */
#ifndef PHOTIC_LOOP_H
#define PHOTIC_LOOP_H

#include "outputs.h"
#include "scene.h"

typedef struct photic_loop photic_loop;

typedef struct photic_frame {
    bool is_new;            /* the pixels differ from the last tick's */
    bool is_preview;        /* of a scene that is still changing */
    bool is_finished;       /* nothing is left to do until the next edit */
    uint32_t width, height; /* a surface output, or a preview without preview_upscale, has its traced size */
    const uint8_t *rgba;    /* 8-bit sRGB with straight alpha; the loop's until the next tick. NULL before the first */
    uint32_t traced_width, traced_height;
    double samples, progress; /* of the final render */
} photic_frame;

/* `settings` are those of the final render; NULL gives the defaults. Destroy a loop before its scene. */
PHOTIC_API photic_status photic_loop_create(photic_scene *scene, const photic_settings *settings,
                                            const photic_loop_options *options, photic_loop **loop,
                                            photic_error *error);
PHOTIC_API void photic_loop_destroy(photic_loop *loop);
/* As in photic_render_set_options; a change of the display keeps the samples too. */
PHOTIC_API photic_status photic_loop_set_settings(photic_loop *loop, const photic_settings *settings,
                                                  photic_error *error);
/* Shows a surface output in place of the picture, or with PHOTIC_OUTPUT_COUNT the picture again. */
PHOTIC_API photic_status photic_loop_show_output(photic_loop *loop, photic_output output, photic_error *error);

/* Edits the scene to match the application's own. Returning true holds the preview, as while a drag pauses. */
typedef bool (*photic_sync)(void *user, photic_scene *scene);
/* Hooks run at the start of each tick, in the order that they were added. */
PHOTIC_API photic_status photic_loop_add_sync(photic_loop *loop, photic_sync sync, void *user, photic_error *error);
PHOTIC_API void photic_loop_remove_sync(photic_loop *loop, photic_sync sync, void *user);

/* Syncs, commits, and works for about frame_time. The final render is denoised on another thread meanwhile, unless its
 * display has a denoiser or passes of yours. */
PHOTIC_API photic_status photic_loop_tick(photic_loop *loop, photic_frame *frame, photic_error *error);
/* Makes the running tick return soon, with PHOTIC_OK, as when an edit waits. Safe from any thread. */
PHOTIC_API void photic_loop_interrupt(photic_loop *loop);

/* The final render and its display, for picking, reading and saving between ticks. They are the loop's. */
PHOTIC_API photic_render *photic_loop_get_render(photic_loop *loop);
PHOTIC_API photic_display *photic_loop_get_display(photic_loop *loop);

#endif
