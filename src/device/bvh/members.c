#include "device/bvh/members.h"

#include "device/bvh/layout.h"
#include "device/placement.h"

static bool list_members(const FlatScene *flat, Members *members) {
    const KernelScene *scene = &flat->kernel;
    Memory *memory = flat->host.memory;
    *members = (Members){allocate(memory, Member, scene->instance_count), scene->instance_count, {0}};
    bool *is_baked = allocate(memory, bool, scene->instance_count);
    bool is_ready = members->items && is_baked && key_table_create(memory, scene->mesh_count, &members->meshes) &&
                    choose_baked_instances(flat, is_baked);
    for (size_t i = 0; is_ready && i < scene->instance_count; i++) {
        const KernelInstance *instance = &scene->instances[i];
        uint32_t flags =
            (instance->flags & INSTANCE_MASK) | (instance->flags & INSTANCE_HAS_HOLES ? LEAF_HAS_HOLES : 0);
        members->items[i] =
            (Member){instance_key(flat, instance), is_baked[i] ? scene->meshes[instance->mesh].triangle_count : NONE,
                     (uint16_t)flags, false};
    }
    for (size_t i = 0; is_ready && i < scene->mesh_count; i++)
        if (flat->mesh_marks[i].identity) key_table_put(&members->meshes, flat->mesh_marks[i].identity, i);
    memory_free(is_baked);
    return is_ready;
}

/* Leaves `is_restless` on all that the still tree does not hold. Most are where they were, so few are looked up. */
static bool match(Memory *memory, const Members *previous, const Members *members, uint32_t *successors) {
    size_t lost_count = 0;
    for (size_t i = 0; i < members->count; i++) members->items[i].is_restless = true;
    for (size_t i = 0; i < previous->count; i++) {
        const Member *old = &previous->items[i];
        bool stays = !old->is_restless && i < members->count && members->items[i].key == old->key;
        successors[i] = stays ? (uint32_t)i : NONE;
        if (stays) members->items[i].is_restless = false;
        lost_count += !old->is_restless && !stays;
    }
    KeyTable lost;
    if (!key_table_create(memory, lost_count, &lost)) return false;
    for (size_t i = 0; i < previous->count; i++)
        if (!previous->items[i].is_restless && successors[i] == NONE) key_table_put(&lost, previous->items[i].key, i);
    for (size_t i = 0, old = 0; i < members->count; i++) {
        Member *member = &members->items[i];
        if (!member->is_restless || !key_table_get(&lost, member->key, &old) || successors[old] != NONE) continue;
        successors[old] = (uint32_t)i;
        member->is_restless = false;
    }
    memory_free(lost.entries);
    return true;
}

static bool shows_new_mesh(const FlatScene *flat, const Members *previous, size_t instance) {
    return !key_table_get(&previous->meshes, flat->mesh_marks[flat->kernel.instances[instance].mesh].identity,
                          &(size_t){0});
}

/* Rays are slower among instances, and among the boxes of leaves that are gone. */
static bool is_worth_keeping(const FlatScene *flat, const Members *previous, size_t still_leaves,
                             const Members *members, const uint32_t *successors) {
    size_t staying = 0, coming = 0;
    for (size_t i = 0; i < previous->count; i++)
        if (successors[i] != NONE) staying += leaves_of(&previous->items[i]);
    for (size_t i = 0; i < members->count; i++)
        if (members->items[i].is_restless && shows_new_mesh(flat, previous, i)) coming += leaves_of(&members->items[i]);
    return 4 * staying >= still_leaves && 2 * coming <= staying;
}

bool members_assign(const FlatScene *flat, const Members *previous, size_t still_leaves, Members *members,
                    uint32_t **successors) {
    *successors = NULL;
    if (!list_members(flat, members)) return false;
    if (!previous) return true;
    *successors = allocate(flat->host.memory, uint32_t, previous->count);
    if (!*successors || !match(flat->host.memory, previous, members, *successors)) return false;
    if (!is_worth_keeping(flat, previous, still_leaves, members, *successors)) {
        memory_free(*successors);
        *successors = NULL;
    }
    for (size_t i = 0; *successors && i < previous->count; i++)
        if ((*successors)[i] != NONE) members->items[(*successors)[i]].leaf_count = previous->items[i].leaf_count;
    for (size_t i = 0; i < members->count; i++) {
        Member *member = &members->items[i];
        if (!*successors && shows_new_mesh(flat, previous, i)) member->is_restless = false;
        if (member->is_restless && !instance_is_flattened(&flat->kernel.instances[i])) member->leaf_count = NONE;
    }
    return true;
}

void members_free(Members *members) {
    memory_free(members->items);
    memory_free(members->meshes.entries);
    *members = (Members){0};
}
