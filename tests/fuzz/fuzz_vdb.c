/* The records that come from photic-vdb, which a damaged file may have led astray. */
#include <stdlib.h>
#include <string.h>

#include "io/vdb/records.h"
#include "io/vdb/vdb.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { SKIPPED = offsetof(VdbHeader, min) }; /* no refusal, so that the rest is read */
    uint8_t *records = calloc(SKIPPED + size, 1);
    if (!records) return 0;
    memcpy(records + SKIPPED, data, size);
    /* Room for the blocks is reserved before they come, up to a limit that the fuzzer would take for a runaway. */
    if (SKIPPED + size >= sizeof(VdbHeader)) ((VdbHeader *)records)->block_count %= 64;
    FILE *stream = fmemopen(records, SKIPPED + size, "rb");
    if (!stream) abort();

    Memory memory = {0};
    VdbGrid result = {0};
    photic_error error;
    photic_status status = vdb_receive(&memory, stream, &result, &error);
    for (size_t i = 0; i < result.grid.cell_count; i++)
        if (!(result.grid.cells[i] >= 0 && result.grid.cells[i] < INFINITY)) abort();
    density_grid_free(&result.grid);
    (void)fclose(stream);
    free(records);
    if ((status != PHOTIC_OK && status != PHOTIC_INVALID) || memory.bytes) abort();
    return 0;
}
