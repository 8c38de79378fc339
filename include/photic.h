/* Photic: a physically based path tracer.
 *
 * FIRST STEPS
 *
 *     photic_error error;
 *     photic_engine *engine = NULL;
 *     photic_scene *scene = NULL;
 *     photic_render *render = NULL;
 *     photic_display *display = NULL;
 *     photic_model_options model = photic_model_defaults();
 *     model.file = "chair.glb";
 *     if (photic_engine_create(NULL, &engine, &error) || photic_scene_create(engine, &scene, &error) ||
 *         photic_scene_load(scene, &model, NULL, &error) || photic_scene_commit(scene, NULL, &error) ||
 *         photic_render_create(scene, NULL, &render, &error) || photic_render_converge(render, NULL, NULL, &error) ||
 *         photic_display_create(engine, NULL, &display, &error) ||
 *         photic_display_save(display, render, "chair.png", &error))
 *         fprintf(stderr, "%s\n", error.message);
 *     photic_display_destroy(display);
 *     photic_render_destroy(render);
 *     photic_scene_destroy(scene);
 *     photic_engine_destroy(engine);
 *
 * An engine is a device and its memory. A scene is what you edit; a commit makes it ready to trace. A render gathers
 * samples of a committed scene as radiance. A display turns a render into a picture.
 *
 * CONVENTIONS  Right-handed, +Y up, metres, degrees, linear Rec.709. A pixel value of 1 is 1 cd/m². Images start with
 * their top row.
 *
 * OPTIONS  Start each struct from its photic_*_defaults() and change what you need; one that skipped this is refused.
 * The fields, with ranges and meanings, are the rows of photic/options.h. NULL in place of a struct gives the defaults.
 *
 * ERRORS  A call that can fail returns its status and, if `error` is not NULL, fills it with the cause. A failed call
 * leaves its objects usable, and a failed edit or load leaves the scene as it was.
 *
 * OWNERSHIP  You destroy what you create: renders before their scene, scenes and displays before their engine.
 * Destroying NULL does nothing. The library copies all arrays and strings before a call returns. What a scene holds is
 * named by ids, which only that scene accepts; an id of zeros is "none".
 *
 * THREADS  An engine may be used from any number of threads at once. A scene, render or display may be used by one
 * thread at a time, except that several renders of a scene may run at once while nothing edits or commits it, and
 * photic_render_cancel may be called at any time, also from a signal handler. Callbacks run on the calling thread.
 *
 * THE HOST  The library has no mutable globals, never prints, exits or aborts, installs no signal handler, ignores the
 * locale, and leaves the caller's floating-point mode and TBB's limits as they were. */
#ifndef PHOTIC_H
#define PHOTIC_H

/* clang-format off */
#include "photic/base.h"
#include "photic/engine.h"
#include "photic/scene.h"
#include "photic/edits.h"
#include "photic/render.h"
#include "photic/outputs.h"
#include "photic/display.h"
#include "photic/queries.h"
#include "photic/loop.h"
#include "photic/batches.h"
#include "photic/checkpoints.h"
#include "photic/budgets.h"
#include "photic/option_table.h"
/* clang-format on */

#endif
