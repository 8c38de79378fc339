/* The render loop: which of its two renders works in a tick, at what size, and when a picture is worth showing. */
#include "api/painter.h"
#include "base/parallel.h"

enum { MOST_PREVIEW_SAMPLES = 16, MOST_MOVING_SAMPLES = 4 };
#define WAIT_SECONDS 0.01        /* for the last picture, in each tick */
#define SAMPLING_PER_SHOWING 4.0 /* the final render samples this much longer than its pictures take to make */

typedef struct Hook {
    photic_sync sync;
    void *user;
} Hook;

/* A render and its display. */
typedef struct Stage {
    photic_render *render;
    photic_display *display;
    double shown_samples; /* 0 if its picture is out of date */
} Stage;

struct photic_loop {
    photic_scene *scene;
    photic_loop_options options;
    ARRAY(Hook) hooks;
    Stage preview, final;
    Painter painter;
    photic_output output;

    uint64_t commit_number; /* that the preview shows; 0 for none */
    double changed_at;
    double pixel_seconds; /* what a sample of one pixel has cost the preview lately */
    double fixed_seconds; /* and its picture */
    double show_at;       /* in the final render's sampling_seconds */
    bool has_shown_final; /* since the last change */
    photic_frame frame;
    uint8_t *pixels, *next_pixels;

    pthread_mutex_t lock; /* for these two */
    bool is_interruptible, is_interrupted;
};

static Memory *memory_of(const photic_loop *loop) { return &loop->scene->engine->memory; }

static photic_status create_stage(photic_scene *scene, const photic_render_options *render, Stage *stage,
                                  photic_error *error) {
    TRY(photic_render_create(scene, render, &stage->render, error));
    return photic_display_create(scene->engine, NULL, &stage->display, error);
}

static photic_status open_loop(photic_loop *loop, const photic_settings *settings, photic_error *error) {
    photic_render_options tiny = default_render();
    tiny.size[0] = tiny.size[1] = 1;
    if (!loop->scene->commit.is_live) loop->scene->changes |= PHOTIC_CHANGED_CONTENT;
    loop->scene->commit.is_live = true;
    TRY(photic_scene_commit(loop->scene, NULL, error));
    TRY(create_stage(loop->scene, &tiny, &loop->preview, error));
    TRY(create_stage(loop->scene, settings ? &settings->render : NULL, &loop->final, error));
    return photic_loop_set_settings(loop, settings, error);
}

photic_status photic_loop_create(photic_scene *scene, const photic_settings *settings,
                                 const photic_loop_options *options, photic_loop **loop, photic_error *error) {
    REQUIRE(loop);
    *loop = NULL;
    REQUIRE(scene);
    CHECKED_OPTIONS(loop, LOOP, options);
    photic_loop *created = allocate(&scene->engine->memory, photic_loop, 1);
    if (!created) return out_of_memory(error);
    *created = (photic_loop){scene, chosen, .output = PHOTIC_OUTPUT_COUNT, .lock = PTHREAD_MUTEX_INITIALIZER};
    photic_status status = open_loop(created, settings, error);
    if (status == PHOTIC_OK)
        *loop = created;
    else
        photic_loop_destroy(created);
    return status;
}

void photic_loop_destroy(photic_loop *loop) {
    if (!loop) return;
    painter_free(&loop->painter);
    photic_display_destroy(loop->preview.display);
    photic_display_destroy(loop->final.display);
    photic_render_destroy(loop->preview.render);
    photic_render_destroy(loop->final.render);
    memory_free(loop->hooks.items);
    memory_free(loop->pixels);
    memory_free(loop->next_pixels);
    memory_free(loop);
}

/* The next tick shows the picture anew, and quickly. */
static void redraw(photic_loop *loop) {
    loop->preview.shown_samples = loop->final.shown_samples = loop->show_at = 0;
    loop->has_shown_final = false;
    painter_dismiss(&loop->painter);
}

photic_status photic_loop_set_settings(photic_loop *loop, const photic_settings *settings, photic_error *error) {
    REQUIRE(loop);
    photic_settings chosen = settings ? *settings : (photic_settings){default_render(), default_display()};
    TRY(options_check(PHOTIC_GROUP_RENDER, &chosen.render, error));
    TRY(check_render_options(&chosen.render, error));
    if (!options_are_equal(PHOTIC_GROUP_DISPLAY, &chosen.display, &loop->final.display->display.options)) {
        TRY(photic_display_set_options(loop->final.display, &chosen.display, error));
        TRY(photic_display_set_options(loop->preview.display, &chosen.display, error));
        redraw(loop);
    }
    if (render_set_options(&loop->final.render->render, &chosen.render)) loop->commit_number = 0;
    return PHOTIC_OK;
}

photic_status photic_loop_show_output(photic_loop *loop, photic_output output, photic_error *error) {
    REQUIRE(loop);
    if ((unsigned)output > PHOTIC_OUTPUT_COUNT) return fail(error, PHOTIC_INVALID, "%d is no output", (int)output);
    if (output != loop->output) redraw(loop);
    loop->output = output;
    return PHOTIC_OK;
}

photic_status photic_loop_add_sync(photic_loop *loop, photic_sync sync, void *user, photic_error *error) {
    REQUIRE(loop);
    REQUIRE(sync);
    Hook *hook = array_push(memory_of(loop), &loop->hooks);
    if (hook) *hook = (Hook){sync, user};
    return hook ? PHOTIC_OK : out_of_memory(error);
}

void photic_loop_remove_sync(photic_loop *loop, photic_sync sync, void *user) {
    if (!loop) return;
    size_t kept = 0;
    for (const Hook *hook = loop->hooks.items; hook < array_end(&loop->hooks); hook++)
        if (hook->sync != sync || hook->user != user) loop->hooks.items[kept++] = *hook;
    loop->hooks.count = kept;
}

photic_render *photic_loop_get_render(photic_loop *loop) { return loop ? loop->final.render : NULL; }
photic_display *photic_loop_get_display(photic_loop *loop) { return loop ? loop->final.display : NULL; }

/* ---- Pictures ---- */

static photic_status reserve(photic_loop *loop, const uint32_t size[2], size_t *count, photic_error *error) {
    *count = 4 * (size_t)size[0] * size[1];
    if (memory_size(loop->next_pixels) >= *count) return PHOTIC_OK;
    memory_free(loop->next_pixels);
    loop->next_pixels = allocate(memory_of(loop), uint8_t, *count);
    return loop->next_pixels ? PHOTIC_OK : out_of_memory(error);
}

static photic_status draw_output(photic_loop *loop, photic_render *render, uint32_t size[2], photic_error *error) {
    photic_output_image image;
    size_t count = 0;
    TRY(photic_render_get_output(render, loop->output, &image, error));
    size[0] = image.width;
    size[1] = image.height;
    TRY(reserve(loop, size, &count, error));
    return photic_render_draw_output(render, loop->output, 0, loop->next_pixels, count, error);
}

/* The preview's display has the quick denoiser, and the exposure that the final one measured last. */
static photic_status draw_picture(photic_loop *loop, photic_render *render, bool is_quick, uint32_t size[2],
                                  photic_error *error) {
    Display *quick = &loop->preview.display->display, *final = &loop->final.display->display;
    size_t count = 0;
    if (!is_quick || loop->options.preview_upscale) {
        for (int axis = 0; axis < 2; axis++) size[axis] = (uint32_t)loop->final.render->render.options.size[axis];
        TRY((is_quick ? upscale_size : display_size)(final, size, error));
    }
    TRY(reserve(loop, size, &count, error));
    for (int axis = 0; axis < 2; axis++) quick->preview_size[axis] = size[axis];
    if (is_quick) return photic_display_read(loop->preview.display, render, loop->next_pixels, count, error);
    final->exposure = final->options.exposure;
    TRY(photic_display_read(loop->final.display, render, loop->next_pixels, count, error));
    quick->exposure = final->exposure;
    return PHOTIC_OK;
}

/* Takes the pixels in exchange for those shown before. */
static void present(photic_loop *loop, Stage *stage, uint8_t **pixels, const uint32_t size[2], double samples) {
    const int64_t *traced = stage->render->render.options.size;
    uint8_t *drawn = *pixels;
    *pixels = loop->pixels;
    loop->pixels = drawn;
    stage->shown_samples = samples;
    loop->frame = (photic_frame){.is_new = true,
                                 .is_preview = stage == &loop->preview,
                                 .width = size[0],
                                 .height = size[1],
                                 .rgba = drawn,
                                 .traced_width = (uint32_t)traced[0],
                                 .traced_height = (uint32_t)traced[1]};
}

static photic_status show(photic_loop *loop, Stage *stage, bool is_quick, photic_error *error) {
    photic_render_options *options = &stage->render->render.options;
    uint32_t size[2] = {(uint32_t)options->size[0], (uint32_t)options->size[1]}, saved_outputs = options->aov;
    bool is_picture = loop->output == PHOTIC_OUTPUT_COUNT;
    options->aov = is_picture ? 0 : 1u << loop->output;
    photic_status status = is_picture ? draw_picture(loop, stage->render, is_quick, size, error)
                                      : draw_output(loop, stage->render, size, error);
    options->aov = saved_outputs;
    if (status == PHOTIC_OK)
        present(loop, stage, &loop->next_pixels, size, photic_render_get_stats(stage->render).samples);
    return status;
}

/* ---- The preview ---- */

/* As large as the time allows. It keeps its size unless that is well off, so that the picture does not shimmer. */
static photic_render_options plan_preview(const photic_loop *loop) {
    const photic_render_options *before = &loop->preview.render->render.options;
    photic_render_options options = loop->final.render->render.options;
    double pixels = (double)(options.size[0] * options.size[1]), least = 1.0 / (double)loop->options.preview_divisor;
    double budget = greater(loop->options.frame_time - loop->fixed_seconds, 0.25 * loop->options.frame_time);
    double affordable = loop->pixel_seconds > 0 ? budget / loop->pixel_seconds / pixels : 0;
    double scale = sqrt(affordable), last_scale = (double)before->size[0] / (double)options.size[0];
    if (scale > 0.95 * last_scale && scale < 1.2 * last_scale) scale = last_scale;
    for (int axis = 0; axis < 2; axis++)
        options.size[axis] = (int64_t)greater(1, round((double)options.size[axis] * lesser(1, greater(least, scale))));
    options.samples = (int64_t)greater(1, lesser(affordable, MOST_MOVING_SAMPLES));
    options.time = options.noise_threshold = options.timeout = options.ray_budget = 0;
    options.bounces = (int64_t)lesser((double)options.bounces, (double)loop->options.preview_bounces);
    options.sampler = PHOTIC_SAMPLER_SOBOL;
    options.aov_samples = options.samples;
    options.aov_scale = 1;
    options.plain = true;
    return options;
}

static double blend_cost(double known, double measured) { return known > 0 ? 0.7 * known + 0.3 * measured : measured; }

static photic_status start_preview(photic_loop *loop, photic_error *error) {
    Render *render = &loop->preview.render->render;
    const photic_render_options options = plan_preview(loop), *final = &loop->final.render->render.options;
    render_clear(render);
    render->options = options;
    render->is_preview = true;
    for (int axis = 0; axis < 2; axis++) render->framed_size[axis] = (uint32_t) final->size[axis];
    redraw(loop);
    double start = seconds_now();
    TRY(render_converge(render, NULL, NULL, error));
    double traced = seconds_now();
    TRY(show(loop, &loop->preview, true, error));
    loop->changed_at = seconds_now();
    loop->commit_number = loop->scene->commit.number;
    loop->pixel_seconds = blend_cost(loop->pixel_seconds,
                                     (traced - start) / (double)(options.size[0] * options.size[1] * options.samples));
    loop->fixed_seconds = blend_cost(loop->fixed_seconds, loop->changed_at - traced);
    return PHOTIC_OK;
}

static photic_status improve_preview(photic_loop *loop, photic_error *error) {
    Render *render = &loop->preview.render->render;
    photic_render_options options = render->options;
    options.samples = (int64_t)lesser(floor(render_stats(render).samples) + 1, MOST_PREVIEW_SAMPLES);
    render_set_options(render, &options);
    TRY(render_converge(render, NULL, NULL, error));
    return render_stats(render).samples > loop->preview.shown_samples ? show(loop, &loop->preview, true, error)
                                                                      : PHOTIC_OK;
}

/* ---- The final render ---- */

static void plan_next_showing(photic_loop *loop, double start) {
    loop->show_at = render_stats(&loop->final.render->render).sampling_seconds +
                    greater(loop->options.frame_time, SAMPLING_PER_SHOWING * (seconds_now() - start));
}

static photic_status collect_painting(photic_loop *loop, double seconds, photic_error *error) {
    Painter *painter = &loop->painter;
    if (!painter_collect(painter, seconds) || painter->error.status == PHOTIC_CANCELLED) return PHOTIC_OK;
    if (painter->error.status != PHOTIC_OK) return fail(error, painter->error.status, "%s", painter->error.message);
    present(loop, &loop->final, &painter->pixels, painter->size, painter->samples);
    loop->preview.display->display.exposure = painter->display->display.exposure;
    loop->final.display->display.exposure = painter->display->display.exposure;
    plan_next_showing(loop, painter->start);
    return PHOTIC_OK;
}

/* The first picture is a quick one. The application's own denoiser and passes must run on its thread. */
static photic_status show_final(photic_loop *loop, photic_error *error) {
    const Display *display = &loop->final.display->display;
    bool is_quick = !loop->has_shown_final, has_callbacks = display->own_denoiser || display->passes.count;
    if (!is_quick && !has_callbacks && loop->output == PHOTIC_OUTPUT_COUNT)
        return painter_start(&loop->painter, loop->final.display, loop->final.render, error);
    double start = seconds_now();
    TRY(show(loop, &loop->final, is_quick, error));
    loop->has_shown_final = true;
    if (is_quick) loop->final.shown_samples = 0;
    plan_next_showing(loop, start);
    return PHOTIC_OK;
}

/* Each tick either samples or shows, so that the application gets its turn. */
static photic_status work_on_final(photic_loop *loop, photic_error *error) {
    Render *render = &loop->final.render->render;
    photic_render_state state = render_state(render);
    photic_render_stats stats = render_stats(render);
    bool is_finished = state == PHOTIC_RENDER_FINISHED;
    TRY(collect_painting(loop, is_finished ? WAIT_SECONDS : 0, error));
    if (loop->frame.is_new) return PHOTIC_OK;
    if (state == PHOTIC_RENDER_STARTING && !loop->preview.shown_samples) return show(loop, &loop->preview, true, error);
    bool can_show = state != PHOTIC_RENDER_STARTING && !(loop->painter.snapshot && loop->has_shown_final);
    bool is_due = is_finished ? loop->final.shown_samples != stats.samples : stats.sampling_seconds >= loop->show_at;
    return can_show && is_due ? show_final(loop, error) : render_refine(render, loop->options.frame_time, error);
}

static void set_cancelled(photic_loop *loop, bool is_cancelled) {
    loop->final.render->render.cancel = is_cancelled;
    loop->final.display->display.is_cancelled = is_cancelled;
    loop->preview.display->display.is_cancelled = is_cancelled;
}

/* Returns whether an interruption was waiting. */
static bool allow_interruption(photic_loop *loop, bool allows) {
    pthread_mutex_lock(&loop->lock);
    bool was_interrupted = loop->is_interrupted;
    loop->is_interruptible = allows && !was_interrupted;
    set_cancelled(loop, false);
    loop->is_interrupted = false;
    pthread_mutex_unlock(&loop->lock);
    return was_interrupted;
}

void photic_loop_interrupt(photic_loop *loop) {
    if (!loop) return;
    pthread_mutex_lock(&loop->lock);
    loop->is_interrupted = true;
    if (loop->is_interruptible) set_cancelled(loop, true);
    pthread_mutex_unlock(&loop->lock);
}

static photic_status work(photic_loop *loop, bool is_held, photic_error *error) {
    if (loop->commit_number != loop->scene->commit.number) return start_preview(loop, error);
    if (render_state(&loop->final.render->render) == PHOTIC_RENDER_STARTING &&
        (is_held || seconds_now() < loop->changed_at + loop->options.idle_time))
        return improve_preview(loop, error);
    photic_status status = allow_interruption(loop, true) ? PHOTIC_OK : work_on_final(loop, error);
    allow_interruption(loop, false);
    return status == PHOTIC_CANCELLED ? PHOTIC_OK : status;
}

photic_status photic_loop_tick(photic_loop *loop, photic_frame *frame, photic_error *error) {
    REQUIRE(loop);
    REQUIRE(frame);
    bool is_held = false;
    for (size_t i = 0; i < loop->hooks.count; i++)
        is_held |= loop->hooks.items[i].sync(loop->hooks.items[i].user, loop->scene);
    loop->frame.is_new = false;
    photic_status status = photic_scene_commit(loop->scene, NULL, error);
    if (status == PHOTIC_OK) status = work(loop, is_held, error);
    photic_render_state state = render_state(&loop->final.render->render);
    photic_render_stats stats = photic_render_get_stats(loop->final.render);
    *frame = loop->frame;
    frame->samples = stats.samples;
    frame->progress = stats.progress;
    frame->is_finished = state == PHOTIC_RENDER_FINISHED && loop->final.shown_samples == stats.samples;
    return status;
}
