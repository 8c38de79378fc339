/* The checkpoint reader. An input edits the records of a real checkpoint, which then gets a valid checksum. If it is
 * taken up, rendering must go on safely. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "api/handles.h"
#include "render/parts.h"
#include "unit/caustic_room.h"

enum { SEEDS = 4, MOST_RECORDS = 128, FILE_HEAD = 16, RECORD_HEAD = RECORD_NAME_SIZE + 8, STEPS = 3 };

typedef struct Seed {
    photic_render_options options;
    char *bytes;
    size_t size, count, starts[MOST_RECORDS], sizes[MOST_RECORDS];
} Seed;

typedef struct Edit {
    uint8_t record, kind;
    uint16_t place;
    uint32_t value;
} Edit;

static photic_scene *scene;
static Seed seeds[SEEDS];

static void require(photic_status status) {
    if (status != PHOTIC_OK) abort();
}

static void load_room(void) {
    char path[] = P_tmpdir "/photic-fuzz-XXXXXX.json";
    FILE *file = fdopen(mkstemps(path, (int)strlen(".json")), "w");
    if (!file || fputs(CAUSTIC_ROOM, file) < 0 || fclose(file)) abort();
    photic_engine_options options = photic_engine_defaults();
    options.device = PHOTIC_DEVICE_CPU;
    options.threads = 1;
    static photic_engine *engine;
    photic_model_options model = photic_model_defaults();
    model.file = path;
    require(photic_engine_create(&options, &engine, NULL));
    require(photic_scene_create(engine, &scene, NULL));
    require(photic_scene_load(scene, &model, NULL, NULL));
    require(photic_scene_commit(scene, NULL, NULL));
    unlink(path);
}

static void make_seed(Seed *seed, double samples, photic_caustics caustics, double noise) {
    seed->options = photic_render_defaults();
    seed->options.size[0] = 19;
    seed->options.size[1] = 14;
    seed->options.bounces = 3;
    seed->options.samples = 16;
    seed->options.noise_threshold = noise;
    seed->options.caustics = caustics;
    photic_render *render = NULL;
    require(photic_render_create(scene, &seed->options, &render, NULL));
    while (photic_render_get_stats(render).samples < samples) require(photic_render_refine(render, 0, NULL, NULL));
    Records records = records_begin(open_memstream(&seed->bytes, &seed->size));
    require(checkpoint_write(&render->render, &records, NULL));
    records_end(&records);
    if (fclose(records.file)) abort();
    photic_render_destroy(render);
    for (size_t place = FILE_HEAD; place + RECORD_HEAD < seed->size; seed->count++) {
        size_t *size = &seed->sizes[seed->count];
        memcpy(size, seed->bytes + place + RECORD_NAME_SIZE, sizeof *size);
        seed->starts[seed->count] = place + RECORD_HEAD;
        place += RECORD_HEAD + (*size + 15) / 16 * 16;
    }
}

/* Sets a word of a record or of its head, to any value or to one near what it held. */
static void apply(const Seed *seed, Edit edit, uint8_t *bytes) {
    size_t record = edit.record % seed->count, words = seed->sizes[record] / 4;
    uint8_t *place = bytes + seed->starts[record];
    place +=
        edit.kind == 255 || !words ? -4 * (1 + edit.place % (RECORD_HEAD / 4)) : 4 * (ptrdiff_t)(edit.place % words);
    uint32_t word = 0;
    memcpy(&word, place, sizeof word);
    word = edit.kind % 3 == 0 ? edit.value : edit.kind % 3 == 1 ? edit.value % 300 : word + edit.value % 8 - 4;
    memcpy(place, &word, sizeof word);
}

static void take_up(const Seed *seed, Records *records, int way) {
    photic_render *render = NULL;
    require(photic_render_create(scene, &seed->options, &render, NULL));
    if (way == 2)
        require(photic_render_add_range(render, 100, 1, NULL) || photic_render_converge(render, NULL, NULL, NULL));
    photic_status status = (way ? render_merge : checkpoint_resume)(&render->render, records, NULL);
    if (status != PHOTIC_OK && status != PHOTIC_INVALID) abort();
    for (int step = 0; status == PHOTIC_OK && step < STEPS; step++)
        require(photic_render_refine(render, 0, NULL, NULL));
    photic_render_destroy(render);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!scene) {
        load_room();
        make_seed(&seeds[0], 1, PHOTIC_CAUSTICS_OFF, 0);
        make_seed(&seeds[1], 2, PHOTIC_CAUSTICS_OFF, 0);
        make_seed(&seeds[2], 5, PHOTIC_CAUSTICS_OFF, 0.001);
        make_seed(&seeds[3], 2, PHOTIC_CAUSTICS_AUTO, 0);
    }
    if (!size) return 0;
    const Seed *seed = &seeds[data[0] % SEEDS];
    uint8_t *bytes = malloc(seed->size);
    if (!bytes) return 0;
    memcpy(bytes, seed->bytes, seed->size);
    for (size_t place = 1; place < size; place += sizeof(Edit)) {
        Edit edit = {0};
        memcpy(&edit, data + place, size - place < sizeof edit ? size - place : sizeof edit);
        apply(seed, edit, bytes);
    }
    uint32_t checksum = (uint32_t)crc32_z(0, bytes, seed->size - sizeof checksum);
    memcpy(bytes + seed->size - sizeof checksum, &checksum, sizeof checksum);
    Records records;
    if (records_open(bytes, seed->size, &records, NULL) == PHOTIC_OK) take_up(seed, &records, data[0] / SEEDS % 3);
    free(bytes);
    return 0;
}
