#include "render/cryptomatte.h"

#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "render/naming.h"

static uint32_t rotated(uint32_t x, int bits) { return x << bits | x >> (32 - bits); }

uint32_t matte_hash(const char *name) {
    size_t length = strlen(name);
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i += 4) {
        uint32_t word = 0;
        memcpy(&word, name + i, length - i < 4 ? length - i : 4);
        hash ^= rotated(word * 0xcc9e2d51u, 15) * 0x1b873593u;
        if (length - i >= 4) hash = rotated(hash, 13) * 5 + 0xe6546b64u;
    }
    hash ^= (uint32_t)length;
    hash = (hash ^ hash >> 16) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    hash ^= hash >> 16;
    uint32_t exponent = hash >> 23 & 255;
    return exponent == 0 || exponent == 255 ? hash ^ 1u << 23 : hash;
}

/* The hash of each of the kernels' instances or materials. Their names go into `manifest`, unless that is NULL. */
static uint32_t *hash_names(const Scene *scene, const FlatScene *flat, int type, json_t *manifest) {
    size_t count = type == MATTE_OF_OBJECTS ? flat->kernel.instance_count : kernel_material_count(scene);
    Identity *identities = identify_instances(scene, flat);
    uint32_t *hashes = identities ? allocate(flat->host.memory, uint32_t, count) : NULL;
    for (uint32_t i = 0; hashes && i < count; i++) {
        char name[NAME_SIZE_MOST], digits[9];
        if (type == MATTE_OF_OBJECTS)
            name_object(scene, identities[i], name);
        else
            name_material(scene, i, name);
        text_format(digits, sizeof digits, "%08x", hashes[i] = matte_hash(name));
        if (!manifest || !json_object_set_new(manifest, name, json_string(digits))) continue;
        memory_free(hashes);
        hashes = NULL;
    }
    memory_free(identities);
    return hashes;
}

char *matte_manifest(const Scene *scene, const FlatScene *flat, int type) {
    json_t *manifest = json_object();
    uint32_t *hashes = hash_names(scene, flat, type, manifest);
    char *text = text_of_json(flat->host.memory, hashes ? json_incref(manifest) : NULL);
    json_decref(manifest);
    memory_free(hashes);
    return text;
}

typedef struct Rank {
    uint32_t hash;
    float share;
} Rank;

static void add_to_ranks(Rank *ranks, Rank added) {
    int place = 0;
    while (ranks[place].hash && ranks[place].hash != added.hash) place++;
    added.share += ranks[place].share;
    for (; place > 0 && ranks[place - 1].share < added.share; place--) ranks[place] = ranks[place - 1];
    ranks[place] = added;
}

photic_status resolve_mattes(const Scene *scene, const Film *film, Quad *planes, photic_error *error) {
    size_t pixels = film_pixel_count(film);
    for (int type = 0; type < MATTE_TYPES; type++) {
        uint32_t *hashes = hash_names(scene, &film->commit->flat, type, NULL);
        if (!hashes) return out_of_memory(error);
        const MatteCounts *counts = (const MatteCounts *)film_plane(film, (int)film->view.readings.planes[READ_MATTES] +
                                                                              type * MATTE_PLANES / 2);
        for (size_t i = 0; i < pixels; i++) {
            Rank ranks[MATTE_PLANES] = {{0}};
            for (size_t place = 0; place < MATTE_PLANES; place++) {
                const MatteCounts *pair = counts + place / 2 * pixels + i;
                if (!pair->numbers[place % 2]) break;
                add_to_ranks(ranks, (Rank){hashes[pair->numbers[place % 2] - 1],
                                           (float)pair->samples[place % 2] / (float)film->host.counts[i]});
            }
            for (int layer = 0; layer < MATTE_LAYERS; layer++)
                memcpy(planes + (size_t)(type * MATTE_LAYERS + layer) * pixels + i, ranks + 2 * layer, sizeof(Quad));
        }
        memory_free(hashes);
    }
    return PHOTIC_OK;
}
