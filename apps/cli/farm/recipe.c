#include "recipe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../report.h"

#define SEPARATOR "\x1f" /* unlike JSON, this keeps paths that are not UTF-8 */

/* None of these writes a file of its own choosing, so a part from anywhere is safe to merge. */
static bool shapes_picture(const Flag *flag) {
    static const char *const OTHERS[] = {"frames",          "fps",     "turntable", "views",        "view-seed",
                                         "view-elevations", "cameras", "fit",       "write-camera", "texture-budget"};
    for (size_t i = 0; i < sizeof OTHERS / sizeof *OTHERS; i++)
        if (!strcmp(flag->name, OTHERS[i])) return true;
    return flag->group != PHOTIC_GROUP_ENGINE && flag->group != PHOTIC_GROUP_COUNT;
}

static void write_path(FILE *stream, const char *path) {
    char folder[PATH_MAX];
    if (*path != '/' && realpath(".", folder)) (void)fprintf(stream, "%s/", folder);
    (void)fputs(path, stream);
}

static void write_flags(FILE *stream, const Arguments *arguments) {
    if (arguments->base) write_flags(stream, arguments->base);
    for (size_t i = 0; i < arguments->setting_count; i++) {
        const Setting *setting = &arguments->settings[i];
        if (!shapes_picture(setting->flag)) continue;
        (void)fprintf(stream, SEPARATOR "%s" SEPARATOR, setting->flag->name);
        bool is_path = setting->option ? setting->option->kind == PHOTIC_OPTION_PATH
                                       : !strcmp(setting->flag->name, "views") && is_regular_file(setting->text);
        if (is_path)
            write_path(stream, setting->text);
        else
            (void)fputs(setting->text, stream);
    }
}

char *recipe_of(const Series *series) {
    char *recipe = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&recipe, &size);
    if (!stream) return NULL;
    write_path(stream, series->input);
    write_flags(stream, series->arguments);
    bool has_failed = ferror(stream);
    if (fclose(stream) == 0 && !has_failed) return recipe;
    free(recipe);
    return NULL;
}

photic_status recipe_read(char *recipe, Arguments *arguments, const char **scene, photic_error *error) {
    *scene = strsep(&recipe, SEPARATOR);
    while (recipe) {
        const char *name = strsep(&recipe, SEPARATOR), *text = strsep(&recipe, SEPARATOR);
        const Flag *flag = flag_named(arguments->flags, name);
        if (!flag || !text || !shapes_picture(flag)) return refuse(error, "it holds the unknown flag --%s", name);
        TRY(arguments_add(arguments, flag, text, error));
    }
    return PHOTIC_OK;
}
