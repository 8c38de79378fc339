#include "io/gltf/draco.h"

#include <cstdio>
#include <cstring>

#include <draco/compression/decode.h>

struct DracoMesh {
    draco::Mesh mesh;
};

photic_status draco_decode(const uint8_t *bytes, size_t size, DracoMesh **mesh, char *cause, size_t cause_size) {
    try {
        auto result = std::make_unique<DracoMesh>();
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &result->mesh);
        (void)std::snprintf(cause, cause_size, "%s", status.error_msg());
        if (!status.ok()) return PHOTIC_INVALID;
        *mesh = result.release();
        return PHOTIC_OK;
    } catch (const std::exception &problem) {
        (void)std::snprintf(cause, cause_size, "%s", problem.what());
        return dynamic_cast<const std::bad_alloc *>(&problem) ? PHOTIC_OUT_OF_MEMORY : PHOTIC_INVALID;
    }
}

void draco_free(DracoMesh *mesh) { delete mesh; }

const uint32_t *draco_indices(const DracoMesh *mesh, size_t *count) {
    static_assert(sizeof(draco::Mesh::Face) == 3 * sizeof(uint32_t), "faces are packed indices");
    *count = 3 * size_t{mesh->mesh.num_faces()};
    return *count ? reinterpret_cast<const uint32_t *>(&mesh->mesh.face(draco::FaceIndex(0))) : nullptr;
}

static uint32_t component_type(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8: return 5120;
    case draco::DT_UINT8: return 5121;
    case draco::DT_INT16: return 5122;
    case draco::DT_UINT16: return 5123;
    case draco::DT_UINT32: return 5125;
    case draco::DT_FLOAT32: return 5126;
    default: return 0;
    }
}

bool draco_find_attribute(const DracoMesh *mesh, uint32_t id, DracoLayout *layout) {
    const draco::PointAttribute *attribute = mesh->mesh.GetAttributeByUniqueId(id);
    if (!attribute || !attribute->buffer()) return false;
    *layout = {mesh->mesh.num_points(), attribute->num_components(), component_type(attribute->data_type())};
    return layout->type != 0 && (attribute->is_mapping_identity() || attribute->indices_map_size() >= layout->count);
}

bool draco_copy_attribute(const DracoMesh *mesh, uint32_t id, uint8_t *out) {
    const draco::PointAttribute *attribute = mesh->mesh.GetAttributeByUniqueId(id);
    size_t size = size_t{attribute->num_components()} * draco::DataTypeLength(attribute->data_type());
    for (uint32_t i = 0; i < mesh->mesh.num_points(); i++) {
        size_t offset = attribute->GetBytePos(attribute->mapped_index(draco::PointIndex(i)));
        if (offset + size > attribute->buffer()->data_size()) return false;
        std::memcpy(out + i * size, attribute->buffer()->data() + offset, size);
    }
    return true;
}
