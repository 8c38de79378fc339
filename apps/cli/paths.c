#include "paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report.h"

const char *name_of(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

const char *extension_of(const char *path) {
    const char *dot = strrchr(name_of(path), '.');
    return dot ? dot : path + strlen(path);
}

bool has_extension(const char *path, const char *extension) { return !strcasecmp(extension_of(path), extension); }

bool holds_radiance(const char *path) { return has_extension(path, ".exr") || has_extension(path, ".pfm"); }

void folder_of(const char *path, char folder[PATH_MAX]) {
    (void)snprintf(folder, PATH_MAX, "%.*s.", (int)(name_of(path) - path), path);
}

void canonical_path(const char *path, char canonical[PATH_MAX]) {
    if (realpath(path, canonical)) return;
    if (!realpath(*path == '/' ? "/" : ".", canonical)) *canonical = 0;
    for (const char *part = path + strspn(path, "/"); *part; part += strspn(part, "/")) {
        int length = (int)strcspn(part, "/");
        char longer[2 * PATH_MAX];
        (void)snprintf(longer, sizeof longer, "%s/%.*s", strcmp(canonical, "/") ? canonical : "", length, part);
        if (length == 2 && !strncmp(part, "..", 2))
            canonical[name_of(canonical) - canonical - (name_of(canonical) > canonical + 1)] = 0;
        else if ((length != 1 || *part != '.') && !realpath(longer, canonical))
            (void)snprintf(canonical, PATH_MAX, "%.*s", PATH_MAX - 1, longer);
        part += length;
    }
}

static bool is_same_entry(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool is_same_file(const char *a, const char *b) {
    char first[PATH_MAX], second[PATH_MAX];
    canonical_path(a, first);
    canonical_path(b, second);
    return !strcmp(first, second) || is_same_entry(a, b);
}

bool is_standard_output(const char *path) { return !strcmp(path, "-") || is_same_entry(path, "/dev/stdout"); }

bool is_stream(const char *path) {
    struct stat entry;
    return is_standard_output(path) || (stat(path, &entry) == 0 && !S_ISREG(entry.st_mode) && !S_ISDIR(entry.st_mode));
}

bool is_regular_file(const char *path) {
    struct stat entry;
    return stat(path, &entry) == 0 && S_ISREG(entry.st_mode);
}

/* How much of the path names the first folder that is missing; 0 if none is. */
static int first_missing(const char *path, char folder[PATH_MAX]) {
    for (const char *slash = strchr(path + (*path == '/'), '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)snprintf(folder, PATH_MAX, "%.*s", (int)(slash - path), path);
        if (access(folder, F_OK) != 0) return (int)(slash - path);
    }
    return 0;
}

photic_status make_folders(const char *path, photic_error *error) {
    char folder[PATH_MAX];
    for (int made = 0, length = first_missing(path, folder); length > made; length = first_missing(path, folder)) {
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return fail(error, PHOTIC_FAILED, "%s: %s", folder, strerror(errno));
        made = length;
    }
    return PHOTIC_OK;
}

void path_in_existing_folder(const char *path, char moved[PATH_MAX]) {
    char folder[PATH_MAX];
    long kept = first_missing(path, folder) ? name_of(folder) - folder : name_of(path) - path;
    (void)snprintf(moved, PATH_MAX, "%.*s%s", (int)kept, path, name_of(path));
}
