/* Which tree holds each instance. The still tree is built at the first commit, and then only loses leaves. Whatever
 * moves or is added later goes into the restless tree, as an instance, so that an edit pays only for that. */
#pragma once
#include "scene/flat/flat_scene.h"

typedef struct Member {
    Key key;             /* its instance_key */
    uint32_t leaf_count; /* its baked triangles, or NONE for one instance leaf */
    uint16_t leaf_flags;
    bool is_restless;
} Member;

/* Zeros are none. */
typedef struct Members {
    Member *items; /* for each instance */
    size_t count;
    KeyTable meshes; /* from the identity of each that is shown to its index */
} Members;

/* If the still tree, with `still_leaves`, is worth keeping, gives in `successors` the instance that each previous
 * member of it now is, or NONE; otherwise NULL. Free both also after a failure, which is for want of memory. */
bool members_assign(const FlatScene *flat, const Members *previous, size_t still_leaves, Members *members,
                    uint32_t **successors);
void members_free(Members *members);

static inline size_t leaves_of(const Member *member) { return member->leaf_count == NONE ? 1 : member->leaf_count; }
