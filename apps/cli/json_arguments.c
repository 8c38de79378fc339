#include "json_arguments.h"

#include <string.h>

#include "paths.h"
#include "report.h"

photic_status parse_json(const char *text, size_t size, const char *file, size_t line, json_t **root,
                         photic_error *error) {
    size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    json_error_t problem;
    *root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &problem);
    if (*root) return PHOTIC_OK;
    return refuse(error, "%s:%zu: %s", file, line + (size_t)(problem.line > 0 ? problem.line - 1 : 0), problem.text);
}

photic_status path_beside(const char *file, const char *name, char *path, size_t size, photic_error *error) {
    int kept = *name == '/' ? 0 : (int)(name_of(file) - file);
    return (size_t)snprintf(path, size, "%.*s%s", kept, file, name) < size ? PHOTIC_OK
                                                                           : refuse(error, "the value is too long");
}

/* Appends the value as it would be written after a flag. */
static photic_status spell(const json_t *value, const char *separator, char text[PATH_MAX], photic_error *error) {
    for (size_t i = 0; i < json_array_size(value); i++) TRY(spell(json_array_get(value, i), separator, text, error));
    if (json_is_array(value)) return PHOTIC_OK;
    if (json_is_null(value) || json_is_object(value))
        return refuse(error, "must be a string, a number, true, false or a list of them");
    char number[32];
    (void)snprintf(number, sizeof number, "%.17g", json_number_value(value));
    const char *word = json_is_string(value)   ? json_string_value(value)
                       : json_is_number(value) ? number
                       : json_is_true(value)   ? "true"
                                               : "false";
    size_t length = strlen(text), room = PATH_MAX - length;
    if ((size_t)snprintf(text + length, room, "%s%s", length ? separator : "", word) < room) return PHOTIC_OK;
    return refuse(error, "the value is too long");
}

static bool names_a_file(const Flag *flag, const char *text) {
    if (!*text || !strcmp(text, "-") || !flag->value || !strstr(flag->value, "FILE")) return false;
    bool has_other_forms = strchr(flag->value, '|');
    return !has_other_forms || (strpbrk(text, "./") && !looks_like_color(text));
}

static photic_status add_value(Arguments *arguments, const Flag *flag, const json_t *value, const char *file,
                               photic_error *error) {
    char text[PATH_MAX] = "", path[PATH_MAX];
    if (!flag->value && !json_is_boolean(value)) return refuse(error, "must be true or false");
    TRY(spell(value, flag->option && flag->option->kind == PHOTIC_OPTION_SIZE ? "x" : ",", text, error));
    if (!names_a_file(flag, text)) return arguments_add(arguments, flag, text, error);
    TRY(path_beside(file, text, path, sizeof path, error));
    return arguments_add(arguments, flag, path, error);
}

static photic_status refuse_key(const Flags *flags, const char *name, size_t prefix_length, photic_error *error) {
    const char *names[MAX_FLAGS];
    size_t count = 0;
    for (size_t i = 0; i < flags->count; i++)
        if (!strncmp(flags->items[i].name, name, prefix_length)) names[count++] = flags->items[i].name + prefix_length;
    const char *nearest = photic_option_nearest(name + prefix_length, names, count);
    return nearest ? refuse(error, "unknown key; the nearest is \"%s\"", nearest) : refuse(error, "unknown key");
}

static photic_status add_key(Arguments *arguments, const char *prefix, const char *key, json_t *value, const char *file,
                             photic_error *error) {
    if (json_is_object(value) && !*prefix) {
        bool has_prefix = strcmp(key, "render") != 0 && strcmp(key, "display") != 0;
        return arguments_add_json(arguments, value, has_prefix ? key : "", file, error);
    }
    char name[sizeof arguments->flags->items->name];
    (void)snprintf(name, sizeof name, "%s%s%s", prefix, *prefix ? "-" : "", key);
    for (char *c = strchr(name, '_'); c; c = strchr(c, '_')) *c = '-';
    const Flag *flag = flag_named(arguments->flags, name);
    if (flag) return add_value(arguments, flag, value, file, error);
    return refuse_key(arguments->flags, name, *prefix ? strnlen(prefix, sizeof name - 2) + 1 : 0, error);
}

photic_status arguments_add_json(Arguments *arguments, json_t *object, const char *prefix, const char *file,
                                 photic_error *error) {
    if (!json_is_object(object)) return refuse(error, "an object in { } is needed");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value)
        TRY(locate(error, add_key(arguments, prefix, key, value, file, error), key));
    return PHOTIC_OK;
}
