/* Opening a 3MF package and placing what it builds. */
#include "io/3mf/package.h"

#include "base/options.h"

enum { MAX_NESTING = 64, MAX_PLACEMENTS = 1 << 22 };

static photic_status place(Package *package, Component component, const Transform *outer, int depth,
                           photic_error *error) {
    if (depth > MAX_NESTING)
        return fail(error, PHOTIC_INVALID, "objects contain themselves, or nest more than %d deep", MAX_NESTING);
    TRY(package_read_part(package, component.part, error));
    const Resource *found = package_find(package, component.part, component.object);
    if (!found || found->kind != RESOURCE_OBJECT)
        return fail(error, PHOTIC_INVALID, "objectid %u names no object", component.object);
    const Resource resource = *found; /* reading another part moves the resources */
    Scene *scene = package->load->scene;
    uint32_t slot_count = resource.mesh.stamp ? scene->meshes.items[resource.mesh.index].mesh.slot_count : 0;
    package->placements += 1 + slot_count / 32;
    if (package->placements > MAX_PLACEMENTS)
        return fail(error, PHOTIC_INVALID, "the build places more than %d objects", MAX_PLACEMENTS);
    if (resource.is_hidden) return PHOTIC_OK;

    Transform to_world = transform_multiply(outer, &component.transform);
    uint32_t node = NONE;
    TRY(model_open_node(package->load, resource.name, &node, error));
    if (slot_count)
        TRY(model_add_object(package->load, resource.name, resource.mesh, package->slots.items + resource.first_slot,
                             &to_world, error));
    for (size_t i = 0; i < resource.count; i++)
        TRY(place(package, package->components.items[resource.first + i], &to_world, depth + 1, error));
    model_close_node(package->load, node);
    return PHOTIC_OK;
}

static photic_status read_package(Package *package, photic_error *error) {
    TRY(zip_open(package->memory, package->load->file, &package->zip, error));
    package->parts_read = allocate(package->memory, bool, package->zip.entries.count);
    Finish *plain = array_push(package->memory, &package->finishes);
    if (!package->parts_read || !package->resource_indices || !plain ||
        !array_push(package->memory, &package->properties))
        return out_of_memory(error);
    plain->last_object = NONE;

    const ZipEntry *relationships = zip_find(&package->zip, "_rels/.rels");
    if (relationships) TRY(package_read_part(package, (uint32_t)(relationships - package->zip.entries.items), error));
    if (package->root_part == NONE) return fail(error, PHOTIC_INVALID, "_rels/.rels does not name a 3D model");
    TRY(package_read_part(package, package->root_part, error));

    Transform to_world = model_to_world(package->load, PHOTIC_UP_Z, package->metres_per_unit);
    for (size_t i = 0; i < package->items.count; i++) TRY(place(package, package->items.items[i], &to_world, 0, error));
    if (package->has_unread_properties)
        model_notify(package->load, "layered properties show their top layer, and mixed materials are grey");
    return PHOTIC_OK;
}

photic_status three_mf_load(const ModelLoad *load, photic_error *error) {
    Package package = {
        .load = load, .memory = load->scene->host.memory, .root_part = NONE, .resource_indices = json_object()};
    photic_status status = read_package(&package, error);
    for (size_t i = 0; i < package.resources.count; i++) memory_free(package.resources.items[i].name);
    void *blocks[] = {package.zip.entries.items, package.parts_read,     package.resources.items,
                      package.properties.items,  package.finishes.items, package.components.items,
                      package.items.items,       package.slots.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) memory_free(blocks[i]);
    json_decref(package.resource_indices);
    return status;
}
