#include "io/vdb/vdb.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"
#include "io/vdb/records.h"

static const char READER[] = "photic-vdb";

/* Returns an errno value. */
static int spawn(char *const arguments[], int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause) return cause;
    cause = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!cause) cause = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (!cause) cause = posix_spawn(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static photic_status start_reader(Memory *memory, const char *path, const char *name, int output, pid_t *child,
                                  photic_error *error) {
    Dl_info library;
    bool is_located =
        dladdr(READER, &library) && strchr(library.dli_fname, '/'); /* never run one from the working folder */
    char *program = path_beside(memory, is_located ? library.dli_fname : "/", READER);
    if (!program) return out_of_memory(error);
    int cause = spawn((char *const[]){program, (char *)path, (char *)name, NULL}, output, child);
    photic_status status = PHOTIC_OK;
    if (cause == ENOENT)
        status = fail(error, PHOTIC_INVALID, "this build of Photic lacks OpenVDB: there is no %s", program);
    else if (cause)
        status = fail(error, PHOTIC_FAILED, "%s does not start (error %d)", program, cause);
    memory_free(program);
    return status;
}

static photic_status receive(FILE *stream, void *record, size_t size, photic_error *error) {
    for (size_t got = 0; got < size; clearerr(stream)) {
        got += fread((char *)record + got, 1, size - got, stream);
        if (got < size && (feof(stream) || errno != EINTR))
            return fail(error, PHOTIC_INVALID, "the file is damaged: OpenVDB gave up on it");
    }
    return PHOTIC_OK;
}

/* The grid starts on a leaf's corner, so that leaves are bricks. */
static void lay_out(const VdbHeader *header, int64_t origin[3], int64_t resolution[3], VdbGrid *result) {
    double corner[3], low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = ((int64_t)header->min[axis] - 1) & -(int64_t)BRICK_SIDE;
        resolution[axis] = (int64_t)header->max[axis] + 2 - origin[axis];
        corner[axis] = (double)origin[axis] - 0.5;
        low[axis] = (double)(header->min[axis] - origin[axis]);
        high[axis] = (double)resolution[axis] - 1;
    }
    result->active = (Box){vector_of(low), vector_of(high)};
    memcpy(result->to_world.rows, header->index_to_world, sizeof result->to_world.rows);
    Vector start = transform_point(&result->to_world, vector_of(corner));
    for (int axis = 0; axis < 3; axis++) result->to_world.rows[axis][3] = vector_axis(start, axis);
}

photic_status vdb_receive(Memory *memory, FILE *stream, VdbGrid *result, photic_error *error) {
    VdbHeader header;
    TRY(receive(stream, &header, sizeof header, error));
    if (header.refusal[0]) return fail(error, PHOTIC_INVALID, "%.*s", (int)sizeof header.refusal, header.refusal);
    int64_t origin[3], resolution[3], first[3];
    lay_out(&header, origin, resolution, result);
    TRY(density_grid_create(memory, resolution, header.block_count, &result->grid, error));
    for (uint64_t i = 0; i < header.block_count; i++) {
        VdbBlock block;
        TRY(receive(stream, &block, sizeof block, error));
        for (int axis = 0; axis < 3; axis++) first[axis] = (block.origin[axis] - origin[axis]) / BRICK_SIDE;
        density_grid_fill(&result->grid, first, block.side / BRICK_SIDE, block.cells);
    }
    return PHOTIC_OK;
}

static photic_status run_reader(Memory *memory, const char *path, const char *name, VdbGrid *result,
                                photic_error *error) {
    enum { CANNOT_LOAD = 127 }; /* the exit status where a shared library is missing */
    int ends[2], ending = 0;
    if (pipe2(ends, O_CLOEXEC)) return fail(error, PHOTIC_FAILED, "%s: too many files are open", path);
    pid_t child = 0;
    FILE *stream = fdopen(ends[0], "rb");
    photic_status status = stream ? start_reader(memory, path, name, ends[1], &child, error) : out_of_memory(error);
    bool started = status == PHOTIC_OK;
    close(ends[1]);
    if (started) status = vdb_receive(memory, stream, result, error);
    (void)(stream ? fclose(stream) : close(ends[0])); /* this also ends a reader that has more to say */
    while (started && waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == CANNOT_LOAD)
        status = fail(error, PHOTIC_FAILED, "%s cannot load the OpenVDB library", READER);
    if (status != PHOTIC_OK) density_grid_free(&result->grid);
    return error_locate(error, status, "%s", path);
}

/* The reader's memory is part of the job's: its code, and all the file's grids unpacked. */
photic_status vdb_load(Memory *memory, const char *path, const char *name, VdbGrid *result, photic_error *error) {
    *result = (VdbGrid){0};
    struct stat file;
    double bytes = 14 * MIB + (stat(path, &file) == 0 ? 4 * (double)file.st_size : 0);
    void *claim = memory_claim(memory, bytes, bytes);
    photic_status status = claim ? run_reader(memory, path, name, result, error) : out_of_memory(error);
    memory_free(claim);
    return status;
}
