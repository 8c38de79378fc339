/* Finding the files that a model names, without letting it read the rest of the disk. */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "io/model_reader.h"
#include "io/outputs.h"

/* `part` is the last part of `path`. Respells it as the one entry of its folder that differs only in case. */
static bool respell(char *path, char *part) {
    part[-1] = 0;
    DIR *folder = opendir(path);
    part[-1] = '/';
    if (!folder) return false;
    int matches = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (text_compare_ignoring_case(entry->d_name, part, SIZE_MAX) != 0) continue;
        memcpy(part, entry->d_name, strlen(part));
        matches++;
    }
    closedir(folder);
    return matches == 1;
}

/* Follows `name` from `folder`, with either kind of slash and in any case, to a path without links. */
static bool resolve(const char *folder, const char *name, char resolved[PATH_MAX]) {
    char path[PATH_MAX];
    size_t start = strlen(folder) + 1;
    if (start + strlen(name) >= sizeof path) return false;
    text_format(path, sizeof path, "%s/%s", folder, name);
    if (realpath(path, resolved)) return true;
    for (char *part = path + start;;) {
        char *end = part + strcspn(part, "/\\");
        bool is_last = !*end;
        *end = 0;
        if (access(path, F_OK) != 0 && !respell(path, part)) return false;
        if (is_last) return realpath(path, resolved);
        *end = '/';
        part = end + 1;
    }
}

static bool lies_in(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return length == 1 || (length && strncmp(path, folder, length) == 0 && path[length] == '/');
}

static bool folder_of(const char *file, char folder[PATH_MAX]) {
    const char *slash = strrchr(file, '/');
    char path[PATH_MAX];
    text_format(path, sizeof path, "%.*s.", slash ? (int)(slash - file) + 1 : 0, file);
    return realpath(path, folder);
}

static bool is_absolute(const char *name) { return name[0] == '/' || name[0] == '\\' || (name[0] && name[1] == ':'); }

/* An absolute path is usually one of the author's machine, and the file has since travelled with the model. */
static bool resolve_tail(const char *folder, const char *name, char resolved[PATH_MAX]) {
    for (const char *slash = strpbrk(name, "/\\"); slash; slash = strpbrk(slash + 1, "/\\"))
        if (resolve(folder, slash + 1, resolved) && lies_in(resolved, folder)) return true;
    return false;
}

photic_status model_find_file(Memory *memory, const photic_model_options *options, const char *name, char **path,
                              photic_error *error) {
    char folder[PATH_MAX], allowed[PATH_MAX] = "", found[PATH_MAX];
    if (!folder_of(options->file, folder)) return fail(error, PHOTIC_INVALID, "the model's folder cannot be opened");
    if (options->allow_folder && !realpath(options->allow_folder, allowed))
        return fail(error, PHOTIC_INVALID, "allow_folder %s cannot be opened", options->allow_folder);
    if (strlen(name) >= PATH_MAX) return fail(error, PHOTIC_INVALID, "the name of a file is too long");

    bool exists = resolve(name[0] == '/' ? "" : folder, name, found);
    bool usable = exists && (lies_in(found, folder) || lies_in(found, allowed));
    if (!usable && !(is_absolute(name) && resolve_tail(folder, name, found))) {
        if (!exists) return fail(error, PHOTIC_INVALID, "%s " MODEL_FILE_NOT_FOUND, name);
        return fail(error, PHOTIC_INVALID,
                    "%s lies outside the model's folder; to read it, name a folder that holds it in allow_folder "
                    "(--allow-folder)",
                    name);
    }
    TRY(check_not_output(options, found, error));
    *path = memory_copy_text(memory, found);
    return *path ? PHOTIC_OK : out_of_memory(error);
}
