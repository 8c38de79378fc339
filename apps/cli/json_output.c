#include "json_output.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "report.h"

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
    if (!document) return out_of_memory(error);
    bool is_written = false;
    if (is_standard_output(path))
        is_written = write_to(stdout, document);
    else
        is_written = is_stream(path) ? write_and_close(fopen(path, "w"), document) : replace(path, document);
    photic_status status = is_written ? PHOTIC_OK : fail(error, PHOTIC_FAILED, "%s: %s", path, strerror(errno));
    json_decref(document);
    return status;
}

json_t *json_text(const char *text) {
    json_t *string = text ? json_string(text) : NULL;
    if (string || !text) return string;
    char plain[PATH_MAX] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof plain; i++) plain[i] = (char)(text[i] & 0x80 ? '?' : text[i]);
    return json_string(plain);
}

static void keep_description(void *description, const char *json) {
    *(json_t **)description = json_loads(json, 0, NULL);
}

photic_status describe_scene(const photic_scene *scene, json_t **description, photic_error *error) {
    TRY(photic_scene_describe(scene, keep_description, (void *)description, error));
    return *description ? PHOTIC_OK : out_of_memory(error);
}
