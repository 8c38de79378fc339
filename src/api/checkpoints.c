/* The public calls on checkpoints and parts. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "api/handles.h"
#include "io/file.h"
#include "render/parts.h"

static photic_status explained(const photic_render *render, photic_status status, photic_error *error) {
    return memory_explain(&engine_of(render)->memory, status, error);
}

typedef struct Saving {
    Render *render;
    const char *note;
} Saving;

static photic_status write_checkpoint(void *context, FILE *file, photic_error *error) {
    const Saving *saving = context;
    Records records = records_begin(file);
    records_write(&records, "note", saving->note, strlen(saving->note) + 1);
    TRY(checkpoint_write(saving->render, &records, error));
    records_end(&records);
    /* Else a power cut could leave the new name on an empty file. A pipe or device has nothing to sync. */
    if (fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL)) return PHOTIC_OK;
    return fail(error, PHOTIC_FAILED, "cannot write it: %m");
}

photic_status photic_render_save_checkpoint(photic_render *render, const char *path, const char *note,
                                            photic_error *error) {
    TRY(check_committed(render, error));
    REQUIRE(path);
    Saving saving = {&render->render, note ? note : ""};
    return explained(render, file_replace(path, write_checkpoint, &saving, error), error);
}

/* Free `bytes` if this succeeds. */
static photic_status open_file(photic_engine *engine, const char *path, Bytes *bytes, Records *records,
                               photic_error *error) {
    TRY(memory_explain(&engine->memory, file_read_plane(&engine->memory, path, bytes, error), error));
    photic_status status = records_open(bytes->data, bytes->size, records, error);
    if (status != PHOTIC_OK) memory_free(bytes->data);
    return error_locate(error, status, "%s", path);
}

static photic_status read_into(photic_render *render, const char *path,
                               photic_status (*take)(Render *, Records *, photic_error *), photic_error *error) {
    TRY(check_committed(render, error));
    REQUIRE(path);
    Bytes bytes;
    Records records;
    TRY(open_file(engine_of(render), path, &bytes, &records, error));
    photic_status status = explained(render, take(&render->render, &records, error), error);
    memory_free(bytes.data);
    return error_locate(error, status, "%s", path);
}

photic_status photic_render_resume(photic_render *render, const char *path, photic_error *error) {
    return read_into(render, path, checkpoint_resume, error);
}

photic_status photic_render_merge(photic_render *render, const char *path, photic_error *error) {
    return read_into(render, path, render_merge, error);
}

photic_status photic_checkpoint_read_note(photic_engine *engine, const char *path,
                                          void (*receive)(void *user, const char *note), void *user,
                                          photic_error *error) {
    REQUIRE(engine);
    REQUIRE(path);
    REQUIRE(receive);
    Bytes bytes;
    Records records;
    TRY(open_file(engine, path, &bytes, &records, error));
    size_t size = 0;
    const char *note = records_find(&records, "note", &size);
    receive(user, size && !note[size - 1] ? note : "");
    memory_free(bytes.data);
    return PHOTIC_OK;
}

photic_status photic_render_add_range(photic_render *render, uint32_t first, uint32_t count, photic_error *error) {
    TRY(check_committed(render, error));
    return explained(render, render_add_range(&render->render, (Range){first, count}, error), error);
}

photic_status photic_render_even_out(photic_render *render, photic_error *error) {
    TRY(check_committed(render, error));
    return explained(render, render_even_out(&render->render, error), error);
}

photic_status photic_render_get_part(photic_render *render, photic_part *part, photic_error *error) {
    TRY(check_committed(render, error));
    REQUIRE(part);
    return explained(render, render_describe_part(&render->render, part, error), error);
}

photic_status photic_render_combine(photic_render *render, const photic_team *team, uint32_t first,
                                    photic_error *error) {
    TRY(check_committed(render, error));
    REQUIRE(team);
    REQUIRE(team->sum);
    return explained(render, render_combine(&render->render, team, first, error), error);
}
