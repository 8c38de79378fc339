/* Finding resources by their ids, and opening new ones. */
#include "io/3mf/part.h"

Resource *package_find(const Package *package, uint32_t part, uint32_t id) {
    const uint32_t key[] = {part, id};
    const json_t *index = json_object_getn(package->resource_indices, (const char *)key, sizeof key);
    return index ? &package->resources.items[json_integer_value(index)] : NULL;
}

Resource *part_resource(const Part *part, ResourceKind kind) {
    Resource *resource = part->resource == NONE ? NULL : &part->package->resources.items[part->resource];
    return resource && resource->kind == kind ? resource : NULL;
}

photic_status part_open_resource(Part *part, Resource resource) {
    Package *package = part->package;
    uint32_t key[] = {part->index, NONE};
    TRY(part_index(part, "id", &key[1]));
    if (key[1] == NONE || package_find(package, key[0], key[1]))
        return fail(part->error, PHOTIC_INVALID, "a resource needs an id of its own");
    Resource *item = array_push(package->memory, &package->resources);
    if (!item) return out_of_memory(part->error);
    *item = resource;
    item->first = resource.kind == RESOURCE_OBJECT ? package->components.count : package->properties.count;
    part->resource = (uint32_t)package->resources.count - 1;
    if (json_object_setn_new_nocheck(package->resource_indices, (const char *)key, sizeof key,
                                     json_integer(part->resource)))
        return out_of_memory(part->error);
    return PHOTIC_OK;
}

photic_status part_misplaced(const Part *part) {
    return fail(part->error, PHOTIC_INVALID, "this element is out of place");
}
