#include "io/gltf/deform.h"

#include "base/text.h"

enum { MAX_JOINT_SETS = 8 }; /* of four joints for each vertex */

static void read_weights(Reader *reader, const GltfShape *shape, bool at_close, Pose *pose) {
    const Gltf *gltf = reader->gltf;
    const GltfNode *node = &gltf->nodes[shape->node];
    const json_t *primitives = get_array(reader, shape->mesh, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        size_t count = json_array_size(get_list(reader, json_array_get(primitives, i), "targets"));
        if (count > pose->weight_count) pose->weight_count = count;
    }
    if (!pose->weight_count || !reader_spend(reader, shape->mesh, pose->weight_count, sizeof *pose->weights)) return;
    pose->weights = reader_allocate(reader, pose->weight_count, sizeof *pose->weights);
    if (!pose->weights) return;
    if (!get_numbers(reader, node->json, "weights", pose->weights, pose->weight_count))
        get_numbers(reader, shape->mesh, "weights", pose->weights, pose->weight_count);
    gltf_sample(reader, node, PATH_WEIGHTS, gltf->time + (at_close ? gltf->load.options->shutter : 0), pose->weights,
                pose->weight_count);
}

static Transform inverse_bind_of(const Accessor *matrices, size_t joint) {
    if (!matrices->data) return transform_identity();
    float m[16];
    accessor_read_one(matrices, joint, m);
    return transform_from_columns(vector_of_floats(m), vector_of_floats(m + 4), vector_of_floats(m + 8),
                                  vector_of_floats(m + 12));
}

static const Transform *to_model_of(const GltfNode *node, bool at_close) {
    return at_close ? &node->to_model_at_close : &node->to_model;
}

static void read_joints(Reader *reader, const GltfNode *node, bool at_close, Pose *pose) {
    const Gltf *gltf = reader->gltf;
    const json_t *skin = json_array_get(gltf->lists.skins, get_index(reader, node->json, "skin", gltf->lists.skins));
    const json_t *joints = get_array(reader, skin, "joints");
    size_t count = json_array_size(joints);
    /* Only the joints place a skinned mesh, so its node's transform is undone here and applied again by its object. */
    Transform to_node;
    if (!count || !transform_invert(to_model_of(node, at_close), &to_node)) return;
    Accessor matrices = accessor_open(reader, skin, "inverseBindMatrices", 16, 16);
    if (matrices.data && matrices.count < count)
        refuse(reader, skin, "inverseBindMatrices", "has %zu matrices for %zu joints", matrices.count, count);
    reader_spend(reader, skin, count, sizeof *pose->joints);
    pose->joints = reader_allocate(reader, count, sizeof *pose->joints);
    for (; pose->joints && pose->joint_count < count; pose->joint_count++) {
        uint32_t joint = index_at(reader, joints, pose->joint_count, gltf->lists.nodes);
        if (joint == NONE) break;
        Transform to_joint = inverse_bind_of(&matrices, pose->joint_count);
        Transform to_model = transform_multiply(to_model_of(&gltf->nodes[joint], at_close), &to_joint);
        pose->joints[pose->joint_count] = transform_multiply(&to_node, &to_model);
    }
    accessor_close(&matrices);
}

Pose pose_open(Reader *reader, const GltfShape *shape, bool at_close) {
    Pose pose = {0};
    read_weights(reader, shape, at_close, &pose);
    read_joints(reader, &reader->gltf->nodes[shape->node], at_close, &pose);
    return pose;
}

void pose_close(Pose *pose) {
    memory_free(pose->weights);
    memory_free(pose->joints);
}

/* A primitive's vertices while they move: XYZ at the start of each four floats. The last two may be NULL. */
typedef struct Moving {
    float *positions, *normals, *tangents;
} Moving;

static void add_target(Reader *reader, const Primitive *primitive, const json_t *target, const char *name,
                       double weight, float *values) {
    if (!values) return;
    Accessor offsets = primitive_attribute(reader, primitive, target, name, 3, 3);
    Selection used = primitive->used;
    if (offsets.data) reader_spend(reader, target, used.count, sizeof(float));
    for (size_t i = 0; offsets.data && i < used.count && is_ok(reader); i++) {
        float offset[3];
        accessor_read(&offsets, (Selection){used.first + i, 1, used.list}, offset, 0);
        for (size_t axis = 0; axis < 3; axis++) values[4 * i + axis] += (float)weight * offset[axis];
    }
    accessor_close(&offsets);
}

static void morph(Reader *reader, const Pose *pose, const Primitive *primitive, Moving moving) {
    const json_t *targets = get_array(reader, primitive->json, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        if (pose->weights[i] == 0) continue;
        const json_t *target = json_array_get(targets, i);
        add_target(reader, primitive, target, "POSITION", pose->weights[i], moving.positions);
        add_target(reader, primitive, target, "NORMAL", pose->weights[i], moving.normals);
        add_target(reader, primitive, target, "TANGENT", pose->weights[i], moving.tangents);
    }
}

typedef struct Influences {
    size_t set_count;
    Accessor joints[MAX_JOINT_SETS], weights[MAX_JOINT_SETS];
} Influences;

/* The weighted mean of a vertex's joints. False for a vertex that none of them moves. */
static bool blend_joints(Reader *reader, const Pose *pose, const Influences *influences, Selection vertex,
                         Transform *blend) {
    double total = 0;
    *blend = (Transform){0};
    for (size_t set = 0; set < influences->set_count; set++) {
        float joints[4], weights[4];
        accessor_read(&influences->joints[set], vertex, joints, 0);
        accessor_read(&influences->weights[set], vertex, weights, 0);
        for (int k = 0; k < 4; k++) {
            if (!(weights[k] > 0)) continue;
            if (!(joints[k] >= 0 && joints[k] < (double)pose->joint_count)) {
                refuse(reader, influences->joints[set].json, NULL, "names joint %g of %zu", joints[k],
                       pose->joint_count);
                return false;
            }
            const Transform *joint = &pose->joints[(size_t)joints[k]];
            for (int i = 0; i < 12; i++) blend->rows[i / 4][i % 4] += weights[k] * joint->rows[i / 4][i % 4];
            total += weights[k];
        }
    }
    for (int i = 0; total > 0 && i < 12; i++) blend->rows[i / 4][i % 4] /= total;
    return total > 0;
}

static void move_vertex(const Transform *blend, Moving moving, size_t at) {
    vector_store(moving.positions + at, transform_point(blend, vector_of_floats(moving.positions + at)));
    if (moving.tangents)
        vector_store(moving.tangents + at,
                     vector_unit(transform_direction(blend, vector_of_floats(moving.tangents + at))));
    if (!moving.normals) return;
    Transform cofactors = transform_cofactors(blend);
    vector_store(moving.normals + at,
                 vector_unit(transform_direction(&cofactors, vector_of_floats(moving.normals + at))));
}

static void skin(Reader *reader, const Pose *pose, const Primitive *primitive, Moving moving) {
    Influences influences = {0};
    for (size_t set = 0; set < MAX_JOINT_SETS && set == influences.set_count; set++) {
        char name[32];
        text_format(name, sizeof name, "JOINTS_%zu", set);
        influences.joints[set] = primitive_attribute(reader, primitive, primitive->attributes, name, 4, 4);
        influences.joints[set].normalized = false;
        text_format(name, sizeof name, "WEIGHTS_%zu", set);
        influences.weights[set] = primitive_attribute(reader, primitive, primitive->attributes, name, 4, 4);
        if (influences.joints[set].data && influences.weights[set].data) influences.set_count++;
    }
    Selection used = primitive->used;
    for (size_t i = 0; i < used.count && is_ok(reader); i++) {
        Transform blend;
        if (blend_joints(reader, pose, &influences, (Selection){used.first + i, 1, used.list}, &blend))
            move_vertex(&blend, moving, 4 * i);
    }
    for (size_t set = 0; set < MAX_JOINT_SETS; set++) {
        accessor_close(&influences.joints[set]);
        accessor_close(&influences.weights[set]);
    }
}

void pose_apply(Reader *reader, const Pose *pose, const Primitive *primitive, Mesh *mesh, size_t first) {
    if (!pose->weight_count && !pose->joint_count) return;
    size_t count = primitive->used.count;
    Moving moving = {(float *)(mesh->vertices + first),
                     primitive->normals.data ? reader_allocate(reader, count, sizeof(Quad)) : NULL,
                     primitive->tangents.data ? (float *)(mesh->tangents + first) : NULL};
    if (moving.normals) accessor_read(&primitive->normals, primitive->used, moving.normals, 4);
    if (is_ok(reader)) morph(reader, pose, primitive, moving);
    if (pose->joint_count) skin(reader, pose, primitive, moving);
    for (size_t i = 0; moving.normals && i < count; i++)
        mesh->vertices[first + i].normal = normal_pack(moving.normals + 4 * i);
    memory_free(moving.normals);
}
