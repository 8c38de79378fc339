/* Draco's decoder, behind a C interface. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "photic/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DracoMesh DracoMesh;

/* `type` is a glTF componentType. */
typedef struct DracoLayout {
    size_t count;
    uint32_t width, type;
} DracoLayout;

/* On failure, `cause` has Draco's reason. */
photic_status draco_decode(const uint8_t *bytes, size_t size, DracoMesh **mesh, char *cause, size_t cause_size);
void draco_free(DracoMesh *mesh);

/* Three for each triangle, valid as long as the mesh. */
const uint32_t *draco_indices(const DracoMesh *mesh, size_t *count);

/* False if there is no such attribute, or glTF has no type for it. Copying packs an element for each vertex. */
bool draco_find_attribute(const DracoMesh *mesh, uint32_t id, DracoLayout *layout);
bool draco_copy_attribute(const DracoMesh *mesh, uint32_t id, uint8_t *out);

#ifdef __cplusplus
}
#endif
