#include "json_output.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report.h"

static const char *name_of(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static void folder_of(const char *path, char folder[PATH_MAX]) {
    (void)snprintf(folder, PATH_MAX, "%.*s.", (int)(name_of(path) - path), path);
}

static bool is_same_entry(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool is_same_file(const char *a, const char *b) {
    char folders[2][PATH_MAX];
    folder_of(a, folders[0]);
    folder_of(b, folders[1]);
    return is_same_entry(a, b) || (!strcmp(name_of(a), name_of(b)) && is_same_entry(folders[0], folders[1]));
}

/* Such as a pipe or /dev/null, which must be written to and not replaced. */
static bool is_stream(const char *path) {
    struct stat entry;
    return stat(path, &entry) == 0 && !S_ISREG(entry.st_mode);
}

photic_status json_output_check(const char *path, photic_error *error) {
    if (!strcmp(path, "-")) return PHOTIC_OK;
    struct stat entry;
    bool exists = stat(path, &entry) == 0;
    if (exists && S_ISDIR(entry.st_mode)) return refuse(error, "%s: this is a folder", path);
    char folder[PATH_MAX];
    folder_of(path, folder);
    if ((exists && access(path, W_OK) != 0) || (!is_stream(path) && access(folder, W_OK | X_OK) != 0))
        return refuse(error, "%s: cannot be written: %s", path, strerror(errno));
    return PHOTIC_OK;
}

static bool write_to(FILE *file, const json_t *document) {
    return json_dumpf(document, file, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0 && fputc('\n', file) != EOF;
}

static bool write_and_close(FILE *file, const json_t *document) {
    if (!file) return false;
    bool is_written = write_to(file, document);
    return fclose(file) == 0 && is_written;
}

static bool replace(const char *path, const json_t *document) {
    char target[PATH_MAX], temporary[PATH_MAX + 32];
    if (realpath(path, target)) path = target; /* a link stays a link */
    (void)snprintf(temporary, sizeof temporary, "%s.%d.part", path, (int)getpid());
    FILE *file = fopen(temporary, "wx");
    if (!file) return false;
    if (write_and_close(file, document) && rename(temporary, path) == 0) return true;
    int cause = errno;
    (void)remove(temporary);
    errno = cause;
    return false;
}

photic_status json_output_write(const char *path, json_t *document, photic_error *error) {
    if (!document) return fail(error, PHOTIC_OUT_OF_MEMORY, "out of memory");
    bool is_written = false;
    if (!strcmp(path, "-") || is_same_entry(path, "/dev/stdout"))
        is_written = write_to(stdout, document);
    else
        is_written = is_stream(path) ? write_and_close(fopen(path, "w"), document) : replace(path, document);
    photic_status status = is_written ? PHOTIC_OK : fail(error, PHOTIC_FAILED, "%s: %s", path, strerror(errno));
    json_decref(document);
    return status;
}
