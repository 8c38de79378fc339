#include "plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "json_arguments.h"
#include "report.h"

typedef struct Line {
    struct Line *earlier;
    Arguments arguments;
    char *input;
} Line;

static photic_status add_series(Plan *plan, const Arguments *arguments, const char *input, photic_error *error) {
    if (!(plan->count & (plan->count - 1))) { /* room doubles at each power of two */
        Series *grown = reallocarray(plan->series, 2 * plan->count + 1, sizeof *grown);
        if (!grown) return out_of_memory(error);
        plan->series = grown;
    }
    Series *series = &plan->series[plan->count++];
    return series_parse(arguments, input, plan->count > 1 ? series - 1 : NULL, series, error);
}

/* ---- The manifest ---- */

static bool may_differ_by_line(const Flag *flag) {
    static const char *const OWN[] = {"output", "stats",     "frames",          "fps", "cameras",     "turntable",
                                      "views",  "view-seed", "view-elevations", "fit", "write-camera"};
    for (size_t i = 0; i < sizeof OWN / sizeof *OWN; i++)
        if (!strcmp(flag->name, OWN[i])) return true;
    return flag->group != PHOTIC_GROUP_COUNT && flag->group != PHOTIC_GROUP_ENGINE;
}

static photic_status add_line(Plan *plan, const Arguments *base, json_t *object, const char *file,
                              photic_error *error) {
    const char *model = json_string_value(json_object_get(object, "model"));
    if (!model || !*model)
        return refuse(error, "a line needs a \"model\", as in {\"model\": \"a.glb\", \"output\": \"a.png\"}");
    char input[PATH_MAX];
    TRY(path_beside(file, model, input, sizeof input, error));
    json_object_del(object, "model");
    Line *line = malloc(sizeof *line);
    if (!line) return out_of_memory(error);
    *line = (Line){plan->lines, arguments_over(base), strdup(input)};
    plan->lines = line;
    if (!line->input) return out_of_memory(error);
    TRY(arguments_add_json(&line->arguments, object, "", file, error));
    for (size_t i = 0; i < line->arguments.setting_count; i++)
        if (!may_differ_by_line(line->arguments.settings[i].flag))
            return refuse(error, "--%s holds for the whole run, and belongs on the command line",
                          line->arguments.settings[i].flag->name);
    return add_series(plan, &line->arguments, line->input, error);
}

static photic_status read_line(Plan *plan, const Arguments *base, const char *text, size_t size, const char *file,
                               size_t number, photic_error *error) {
    if (strspn(text, " \t\r\n") == size) return PHOTIC_OK;
    json_t *object = NULL;
    TRY(parse_json(text, size - (text[size - 1] == '\n'), file, number, &object, error));
    photic_status status = add_line(plan, base, object, file, error);
    json_decref(object);
    return status == PHOTIC_OK ? status : fail(error, status, "%s:%zu: %s", file, number, error->message);
}

static photic_status read_manifest(Plan *plan, const Arguments *base, const char *path, photic_error *error) {
    bool is_piped = !strcmp(path, "-");
    FILE *file = is_piped ? stdin : fopen(path, "r");
    if (!file) return refuse(error, "%s: %s", path, strerror(errno));
    char *text = NULL;
    size_t room = 0, number = 0;
    photic_status status = PHOTIC_OK;
    for (ssize_t size = 0; status == PHOTIC_OK && (size = getline(&text, &room, file)) > 0;)
        status = read_line(plan, base, text, (size_t)size, is_piped ? "standard input" : path, ++number, error);
    if (status == PHOTIC_OK && ferror(file)) status = refuse(error, "%s: %s", path, strerror(errno));
    free(text);
    if (!is_piped) (void)fclose(file);
    return status;
}

/* ---- Loading each input once ---- */

static int by_scene_number(const void *first, const void *second) {
    const Series *a = first, *b = second;
    return (a->scene_number > b->scene_number) - (a->scene_number < b->scene_number);
}

/* Keeps the order of the inputs' first mentions, and that of the series of each. */
static photic_status gather_inputs(Plan *plan, photic_error *error) {
    json_t *firsts = json_object();
    bool is_numbered = firsts;
    for (size_t i = 0; i < plan->count && is_numbered; i++) {
        Series *series = &plan->series[i];
        if (!json_object_get(firsts, series->input))
            is_numbered = json_object_set_new_nocheck(firsts, series->input, json_integer((json_int_t)i)) == 0;
        series->scene_number = (size_t)json_integer_value(json_object_get(firsts, series->input)) * plan->count + i;
    }
    json_decref(firsts);
    if (!is_numbered) return out_of_memory(error);
    if (plan->count) qsort(plan->series, plan->count, sizeof *plan->series, by_scene_number);
    return PHOTIC_OK;
}

static bool is_same_text(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

static bool is_variant_flag(const Flag *flag) {
    return !strcmp(flag->name, "variant") || !strcmp(flag->name, "variants");
}

bool series_agree(const Series *a, const Series *b, unsigned groups) {
    const Arguments *both[] = {a->arguments, b->arguments};
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < both[side]->setting_count; i++) {
            const Flag *flag = both[side]->settings[i].flag;
            if (groups >> flag->group & 1 && !is_variant_flag(flag) &&
                !is_same_text(argument_value(both[0], flag->name), argument_value(both[1], flag->name)))
                return false;
        }
    return true;
}

/* A scene file's own surroundings are gone once others have replaced them. */
static bool can_share_scene(const Series *a, const Series *b) {
    unsigned groups = GROUP_BIT(MODEL) | (has_extension(a->input, ".json") ? SURROUNDINGS : 0);
    return !strcmp(a->input, b->input) && a->fits == b->fits && a->frames.is_sequence == b->frames.is_sequence &&
           series_agree(a, b, groups);
}

static void share_scenes(Plan *plan) {
    for (size_t first = 0, end = 0; first < plan->count; first = end) {
        const Series *leader = &plan->series[first];
        bool switches = false;
        for (; end < plan->count && can_share_scene(leader, &plan->series[end]); end++)
            for (const char *const *flag = (const char *const[]){"variant", "variants", NULL}; *flag; flag++)
                switches |= !is_same_text(argument_value(leader->arguments, *flag),
                                          argument_value(plan->series[end].arguments, *flag));
        for (size_t i = first; i < end; i++) {
            plan->series[i].scene_number = first;
            plan->series[i].switches_variant = switches;
        }
    }
}

photic_status plan_read(const Arguments *arguments, Plan *plan, photic_error *error) {
    *plan = (Plan){0};
    const char *manifest = argument_value(arguments, "manifest");
    if (!arguments->operand_count && !manifest)
        return refuse(error, "a model or scene file is needed: photic render %s", RENDER_COMMAND.usage);
    for (size_t i = 0; i < arguments->operand_count; i++)
        TRY(add_series(plan, arguments, arguments->operands[i], error));
    if (manifest) TRY(read_manifest(plan, arguments, manifest, error));
    TRY(gather_inputs(plan, error));
    share_scenes(plan);
    return PHOTIC_OK;
}

void plan_free(Plan *plan) {
    for (size_t i = 0; i < plan->count; i++) series_free(&plan->series[i]);
    free(plan->series);
    while (plan->lines) {
        Line *line = plan->lines;
        plan->lines = line->earlier;
        arguments_free(&line->arguments);
        free(line->input);
        free(line);
    }
}
