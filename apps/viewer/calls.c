#include "calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const photic_group GROUPS[] = {PHOTIC_GROUP_OBJECT,  PHOTIC_GROUP_MATERIAL,    PHOTIC_GROUP_LIGHT,
                                      PHOTIC_GROUP_CAMERA,  PHOTIC_GROUP_ENVIRONMENT, PHOTIC_GROUP_BACKDROP,
                                      PHOTIC_GROUP_DISPLAY, PHOTIC_GROUP_RENDER};
enum { GROUP_COUNT = sizeof GROUPS / sizeof *GROUPS };

static photic_status reply_as(json_t *value, size_t format, Reply *reply, photic_error *error) {
    *reply = (Reply){.type = "application/json", .bytes = json_dumps(value, format)};
    json_decref(value);
    if (!reply->bytes) return no_memory(error);
    reply->size = strlen(reply->bytes);
    return PHOTIC_OK;
}

photic_status reply_with(json_t *value, Reply *reply, photic_error *error) {
    return reply_as(value, JSON_COMPACT, reply, error);
}

static photic_render *render_of(const Session *session) { return photic_loop_get_render(session->stage->loop); }

/* Until then the final render has no picture and no outputs. */
static photic_status sample_each_pixel(const Session *session, photic_error *error) {
    for (photic_render_state state = PHOTIC_RENDER_STARTING; state == PHOTIC_RENDER_STARTING;)
        TRY(photic_render_refine(render_of(session), 0.01, &state, error));
    return PHOTIC_OK;
}

/* ---- Looking ---- */

static photic_status call_news(Session *session, json_t *request, Reply *reply, photic_error *error) {
    return feed_wait(&session->feed, number_in(request, "after"), reply, error);
}

static photic_status call_tables(Session *session, json_t *request, Reply *reply, photic_error *error) {
    (void)session, (void)request;
    json_t *tables = json_object();
    for (size_t i = 0; i < GROUP_COUNT; i++)
        json_object_set_new(tables, photic_option_table_of(GROUPS[i])->name, describe_rows(GROUPS[i]));
    return reply_with(tables, reply, error);
}

static photic_status call_scene(Session *session, json_t *request, Reply *reply, photic_error *error) {
    (void)request;
    photic_engine_stats engine = photic_engine_get_stats(session->engine);
    json_t *scene = stage_describe(session->stage);
    bool has_shape = json_object_get(json_object_get(session->stage->document, "render"), "size");
    const char *sizing = session->options->is_size_fixed ? "fixed" : has_shape ? "fit" : "fill";
    json_object_update_new(scene, json_pack("{so ss si si si}", "device", text_of(engine.device_name), "sizing", sizing,
                                            "loads", (int)session->loads, "edits", (int)session->edits, "output",
                                            session->output == PHOTIC_OUTPUT_COUNT ? -1 : (int)session->output));
    return reply_with(scene, reply, error);
}

static photic_status read_target(const json_t *request, Target *target, photic_error *error) {
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        *target = (Target){GROUPS[i], index_in(request, "number")};
        if (!strcmp(text_in(request, "group"), photic_option_table_of(GROUPS[i])->name)) return PHOTIC_OK;
    }
    return refuse(error, "there is no group \"%s\"", text_in(request, "group"));
}

static photic_status call_values(Session *session, json_t *request, Reply *reply, photic_error *error) {
    Target target;
    Values values;
    TRY(read_target(request, &target, error));
    TRY(target_get(session->stage, target, &values, error));
    return reply_with(target_describe(session->stage, target), reply, error);
}

/* A fingertip easily misses what is thin, so a miss takes the nearest depth around it. */
static photic_status call_pick(Session *session, json_t *request, Reply *reply, photic_error *error) {
    double x = number_in(request, "x"), y = number_in(request, "y");
    photic_hit hit;
    TRY(photic_render_pick(render_of(session), x, y, &hit, error));
    if (hit.object.stamp)
        return reply_with(json_pack("{si so so sf}", "object", (int)hit.object.index, "material",
                                    hit.material.stamp ? json_integer(hit.material.index) : json_null(), "point",
                                    list_of_numbers(hit.point, 3), "depth", hit.depth),
                          reply, error);
    float depths[49], nearest = 0;
    TRY(photic_render_sample_depths(render_of(session), x, y, 0.02, depths, error));
    for (size_t i = 0; i < sizeof depths / sizeof *depths; i++)
        if (depths[i] > 0 && (nearest == 0 || depths[i] < nearest)) nearest = depths[i];
    return reply_with(json_pack("{sn sf}", "object", "depth", (double)nearest), reply, error);
}

/* The picture's width, its height, and each run of pixels that shows the object as x, y and length. */
static photic_status list_runs(photic_render *render, uint32_t first_mask, uint32_t mask_count, Reply *reply,
                               photic_error *error) {
    photic_output_image image;
    TRY(photic_render_get_output(render, PHOTIC_OUTPUT_MASK, &image, error));
    json_t *runs = json_array();
    for (uint32_t y = 0; y < image.height; y++) {
        const uint32_t *row = (const uint32_t *)image.pixels + 4 * (size_t)image.width * y;
        for (uint32_t x = 0; x < image.width; x++) {
            uint32_t start = x;
            while (x < image.width && row[4 * x] - first_mask < mask_count) x++;
            if (x > start) json_array_append_new(runs, json_pack("[iii]", (int)start, (int)y, (int)(x - start)));
        }
    }
    return reply_with(json_pack("{s[ii] so}", "size", (int)image.width, (int)image.height, "runs", runs), reply, error);
}

static photic_status call_cover(Session *session, json_t *request, Reply *reply, photic_error *error) {
    const photic_scene *scene = session->stage->scene;
    photic_object_info info = {0};
    uint32_t first_mask = 1;
    for (uint32_t i = 0; i <= index_in(request, "object"); i++) {
        first_mask += info.instance_count;
        TRY(photic_scene_get_object(scene, photic_scene_object_at(scene, i), &info, error));
    }
    TRY(sample_each_pixel(session, error));
    photic_render *render = render_of(session);
    photic_render_options own = photic_render_get_options(render), masked = own;
    masked.aov = 1u << PHOTIC_OUTPUT_MASK;
    TRY(photic_render_set_options(render, &masked, error));
    photic_status status = list_runs(render, first_mask, info.instance_count, reply, error);
    photic_render_set_options(render, &own, NULL);
    return status;
}

/* ---- Changing ---- */

static photic_status call_edit(Session *session, json_t *request, Reply *reply, photic_error *error) {
    Target target;
    TRY(read_target(request, &target, error));
    if (is_numbered(target.group) && json_object_get(request, "loads") && index_in(request, "loads") != session->loads)
        return refuse(error, "the scene was loaded again before this edit");
    session->is_edited = true; /* taking back a failed one restarts the picture too */
    TRY(stage_edit(session->stage, target, json_object_get(request, "values"), error));
    session_note_edit(session);
    json_t *answer = target_describe(session->stage, target);
    json_object_set_new(answer, "edits", json_integer(session->edits));
    return reply_with(answer, reply, error);
}

static photic_status call_show(Session *session, json_t *request, Reply *reply, photic_error *error) {
    uint32_t number = index_in(request, "output");
    photic_output output = number < PHOTIC_OUTPUT_COUNT ? (photic_output)number : PHOTIC_OUTPUT_COUNT;
    TRY(photic_loop_show_output(session->stage->loop, output, error));
    session->output = output;
    session_note_edit(session);
    return reply_with(json_object(), reply, error);
}

static photic_status call_drop(Session *session, json_t *request, Reply *reply, photic_error *error) {
    uint32_t number = 0;
    TRY(drop_begin(&session->drops, number_in(request, "bytes"), index_in(request, "files"), &number, error));
    return reply_with(json_pack("{si}", "drop", (int)number), reply, error);
}

static photic_status call_discard(Session *session, json_t *request, Reply *reply, photic_error *error) {
    drop_discard(&session->drops, index_in(request, "drop"));
    return reply_with(json_object(), reply, error);
}

static photic_status call_open(Session *session, json_t *request, Reply *reply, photic_error *error) {
    char path[PATH_MAX];
    TRY(drop_path(&session->drops, index_in(request, "drop"), text_in(request, "name"), path, error));

    TRY(session_open(session, path, index_in(request, "drop"), error));
    return reply_with(json_object(), reply, error);
}

/* Gives the path by which an edit can name a dropped image. */
static photic_status call_offer(Session *session, json_t *request, Reply *reply, photic_error *error) {
    char path[PATH_MAX];
    const char *file = path;
    TRY(drop_path(&session->drops, index_in(request, "drop"), text_in(request, "name"), path, error));
    TRY(stage_allow_file(session->stage, &file, error));
    return reply_with(json_pack("{so}", "file", text_of(file)), reply, error);
}

/* ---- Saving ---- */

static photic_status save_in(Session *session, const char *path, Reply *reply, photic_error *error) {
    TRY(sample_each_pixel(session, error));
    TRY(photic_display_save(photic_loop_get_display(session->stage->loop), render_of(session), path, error));
    struct stat facts;
    int file = stat(path, &facts) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return fail_on(error, path);
    *reply = (Reply){.type = "application/octet-stream", .size = (size_t)facts.st_size, .file = file};
    return PHOTIC_OK;
}

static photic_status call_picture(Session *session, json_t *request, Reply *reply, photic_error *error) {
    const char *format = text_in(request, "format"), *parent = getenv("TMPDIR");
    if (format[strspn(format, "abcdefghijklmnopqrstuvwxyz")]) return refuse(error, "no format is called %s", format);
    char folder[PATH_MAX], path[PATH_MAX + 32];
    (void)snprintf(folder, sizeof folder, "%s/photic-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder)) return fail_on(error, folder);
    (void)snprintf(path, sizeof path, "%s/picture.%.8s", folder, format);
    photic_status status = save_in(session, path, reply, error);
    remove_folder(folder);
    return status;
}

static photic_status call_scene_file(Session *session, json_t *request, Reply *reply, photic_error *error) {
    (void)request;
    Stage *stage = session->stage;
    json_t *document = NULL;
    photic_status status = stage_to_scene_file(stage, &document, error);
    if (status == PHOTIC_OK) status = reply_as(json_incref(document), JSON_INDENT(2), reply, error);
    json_decref(document);
    TRY(status);
    const char *files[] = {stage->file, stage->environment_file, stage->backdrop_file};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) drop_keep(&session->drops, files[i]);
    return PHOTIC_OK;
}

photic_status answer_call(Session *session, const char *name, json_t *request, Reply *reply, photic_error *error) {
    static const struct {
        const char *name;
        photic_status (*answer)(Session *session, json_t *request, Reply *reply, photic_error *error);
        bool needs_turn;
    } CALLS[] = {{"news", call_news, false},      {"tables", call_tables, false},
                 {"scene", call_scene, true},     {"values", call_values, true},
                 {"pick", call_pick, true},       {"cover", call_cover, true},
                 {"edit", call_edit, true},       {"show", call_show, true},
                 {"drop", call_drop, false},      {"discard", call_discard, false},
                 {"open", call_open, false},      {"offer", call_offer, true},
                 {"picture", call_picture, true}, {"scene-file", call_scene_file, true}};
    for (size_t i = 0; i < sizeof CALLS / sizeof *CALLS; i++) {
        if (strcmp(CALLS[i].name, name) != 0) continue;
        if (CALLS[i].needs_turn) session_enter(session);
        photic_status status = CALLS[i].answer(session, request, reply, error);
        if (CALLS[i].needs_turn) session_leave(session);
        return status;
    }
    return refuse(error, "there is no such call");
}
