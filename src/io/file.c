#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* From errno. A path that cannot be right is the caller's mistake; a full or broken disk is not. */
static photic_status system_error(photic_error *error, const char *action) {
    bool is_wrong_path = errno == ENOENT || errno == ENOTDIR || errno == EISDIR || errno == EACCES || errno == EROFS ||
                         errno == ELOOP || errno == ENAMETOOLONG;
    return fail(error, is_wrong_path ? PHOTIC_INVALID : PHOTIC_FAILED, "cannot %s: %m", action);
}

typedef void *(*Allocator)(Memory *memory, size_t count, size_t size);

static photic_status read_all(Memory *memory, Allocator allocator, int descriptor, Bytes *bytes, photic_error *error) {
    struct stat facts;
    if (fstat(descriptor, &facts)) return system_error(error, "read it");
    if (!S_ISREG(facts.st_mode))
        return fail(error, PHOTIC_INVALID, "it is %s", S_ISDIR(facts.st_mode) ? "a folder" : "not a regular file");
    size_t size = (size_t)facts.st_size;
    bytes->data = allocator(memory, size + 1, 1);
    if (!bytes->data) return out_of_memory(error);
    while (bytes->size < size) {
        ssize_t count = read(descriptor, bytes->data + bytes->size, size - bytes->size);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) return system_error(error, "read it");
        if (count > 0) bytes->size += (size_t)count;
    }
    return PHOTIC_OK;
}

static photic_status read_with(Memory *memory, Allocator allocator, const char *path, Bytes *bytes,
                               photic_error *error) {
    *bytes = (Bytes){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a FIFO must not make it wait */
    if (descriptor < 0) return error_locate(error, system_error(error, "open it"), "%s", path);
    photic_status status = read_all(memory, allocator, descriptor, bytes, error);
    close(descriptor);
    if (status != PHOTIC_OK) {
        memory_free(bytes->data);
        *bytes = (Bytes){0};
    }
    return error_locate(error, status, "%s", path);
}

photic_status file_read(Memory *memory, const char *path, Bytes *bytes, photic_error *error) {
    return read_with(memory, memory_allocate, path, bytes, error);
}

photic_status file_read_plane(Memory *memory, const char *path, Bytes *bytes, photic_error *error) {
    return read_with(memory, memory_allocate_plane, path, bytes, error);
}

static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Where a write to a path ends up. */
typedef struct Target {
    char path[2 * PATH_MAX], temporary[2 * PATH_MAX + 32];
    bool is_named; /* the temporary file has that name by now */
    mode_t mode;   /* 0 if nothing is there yet */
} Target;

static bool is_stream(const Target *target) { return target->mode && !S_ISREG(target->mode); }

static photic_status find_target(const char *path, Target *target, photic_error *error) {
    struct stat facts = {0};
    if (stat(path, &facts) && (errno != ENOENT || !*path)) return system_error(error, "write it");
    if (S_ISDIR(facts.st_mode)) return fail(error, PHOTIC_INVALID, "it is a folder");
    if (facts.st_mode && access(path, W_OK)) return system_error(error, "write it");
    target->mode = facts.st_mode;
    target->is_named = false;
    text_format(target->path, sizeof target->path, "%s", path);

    /* A link stays and its file is replaced. stat has ruled out a loop. */
    char link[PATH_MAX];
    for (ssize_t length; !is_stream(target) && (length = readlink(target->path, link, sizeof link)) > 0;) {
        size_t kept = link[0] == '/' ? 0 : folder_length(target->path);
        text_format(target->path + kept, sizeof target->path - kept, "%.*s", (int)length, link);
    }
    return PHOTIC_OK;
}

/* A file without a name leaves nothing behind if the process is killed. NFS has none, and naming one needs /proc. */
static int open_nameless(const Target *target, mode_t permissions) {
    char folder[sizeof target->path + 1];
    text_format(folder, sizeof folder, "%.*s.", (int)folder_length(target->path), target->path);
    return access("/proc/self/fd", X_OK) ? -1 : open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, permissions);
}

static photic_status name_temporary(Target *target, FILE *file, photic_error *error) {
    if (target->is_named || is_stream(target)) return PHOTIC_OK;
    char own[32];
    text_format(own, sizeof own, "/proc/self/fd/%d", fileno(file));
    target->is_named = !fflush(file) && !linkat(AT_FDCWD, own, AT_FDCWD, target->temporary, AT_SYMLINK_FOLLOW);
    return target->is_named ? PHOTIC_OK : system_error(error, "write it");
}

/* Unlike mkstemp, this leaves a new file's permissions to the umask. */
static photic_status open_temporary(Target *target, int *descriptor, photic_error *error) {
    unsigned long long random = 0;
    if (getentropy(&random, sizeof random)) return system_error(error, "name a temporary file");
    text_format(target->temporary, sizeof target->temporary, "%.*s.photic-%016llx", (int)folder_length(target->path),
                target->path, random);
    mode_t permissions = target->mode ? target->mode & ACCESSPERMS : DEFFILEMODE;
    *descriptor = open_nameless(target, permissions);
    target->is_named = *descriptor < 0;
    if (target->is_named) *descriptor = open(target->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (*descriptor < 0) return system_error(error, "create a file in its folder");
    if (target->mode) (void)fchmod(*descriptor, permissions); /* some file systems have none to keep */
    return PHOTIC_OK;
}

static photic_status write_and_close(Target *target, int descriptor, FileWriter write, void *context,
                                     photic_error *error) {
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        close(descriptor);
        return out_of_memory(error);
    }
    photic_status status = write(context, file, error);
    if (ferror(file)) status = system_error(error, "write it"); /* says more than a codec's own message */
    if (status == PHOTIC_OK) status = name_temporary(target, file, error);
    if (fclose(file) && status == PHOTIC_OK) status = system_error(error, "write it");
    return status;
}

static photic_status replace(const char *path, FileWriter write, void *context, photic_error *error) {
    Target target;
    int descriptor = -1;
    TRY(find_target(path, &target, error));
    if (is_stream(&target)) {
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return descriptor < 0 ? system_error(error, "write it")
                              : write_and_close(&target, descriptor, write, context, error);
    }
    TRY(open_temporary(&target, &descriptor, error));
    photic_status status = write_and_close(&target, descriptor, write, context, error);
    if (status == PHOTIC_OK && rename(target.temporary, target.path)) status = system_error(error, "replace it");
    if (status != PHOTIC_OK) unlink(target.temporary);
    return status;
}

photic_status file_replace(const char *path, FileWriter write, void *context, photic_error *error) {
    return error_locate(error, replace(path, write, context, error), "%s", path);
}

static photic_status try_creating(const char *path, photic_error *error) {
    Target target;
    int descriptor = -1;
    TRY(find_target(path, &target, error));
    if (is_stream(&target)) return PHOTIC_OK;
    TRY(open_temporary(&target, &descriptor, error));
    close(descriptor);
    unlink(target.temporary);
    return PHOTIC_OK;
}

photic_status file_check_replaceable(const char *path, photic_error *error) {
    return error_locate(error, try_creating(path, error), "%s", path);
}

char *path_beside(Memory *memory, const char *neighbour, const char *name) {
    size_t kept = name[0] == '/' ? 0 : folder_length(neighbour), size = kept + strlen(name) + 1;
    char *path = allocate(memory, char, size);
    if (path) text_format(path, size, "%.*s%s", (int)kept, neighbour, name);
    return path;
}

bool path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), count = strlen(extension);
    return length >= count && text_compare_ignoring_case(path + length - count, extension, count) == 0;
}
