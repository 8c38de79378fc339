#include "scene/contact.h"

static const double RAY_OFFSET = 4e-7; /* the kernels' SURFACE_ERROR */
static const double MOST_OFFSETS = 16, LEAST_OFFSETS = 4;
static const double MOST_THICKENING = 0.002; /* a thin plate grows by less, to keep its tint */

/* Once the tests have run out every solid counts as touching, which does no harm. */
enum { SPARE_TESTS = 1 << 22, TESTS_PER_OBJECT = 8 };

photic_status contacts_create(const Scene *scene, Contacts *contacts, photic_error *error) {
    Box *boxes = allocate(scene->host.memory, Box, scene->objects.count), all = box_empty();
    if (!boxes) return out_of_memory(error);
    for (size_t i = 0; i < scene->objects.count; i++) {
        boxes[i] = scene->objects.items[i].is_hidden ? box_empty() : object_box(scene, &scene->objects.items[i]);
        all = box_union(all, boxes[i]);
    }
    *contacts =
        (Contacts){scene, boxes, vector_length(box_size(all)), SPARE_TESTS + TESTS_PER_OBJECT * scene->objects.count};
    return PHOTIC_OK;
}

static bool touches_another(Contacts *contacts, size_t object, double margin) {
    Vector pad = {margin, margin, margin};
    Box own = {vector_sub(contacts->boxes[object].min, pad), vector_add(contacts->boxes[object].max, pad)};
    for (size_t i = 0; i < contacts->scene->objects.count; i++) {
        if (!contacts->tests_left) return true;
        contacts->tests_left--;
        const Box *other = &contacts->boxes[i];
        if (i != object && other->min.x <= own.max.x && other->max.x >= own.min.x && other->min.y <= own.max.y &&
            other->max.y >= own.min.y && other->min.z <= own.max.z && other->max.z >= own.min.z)
            return true;
    }
    return false;
}

/* In the world; 0 for a flat one. `scales` is how much each of the mesh's axes is stretched. */
static double growth_distance(const Contacts *contacts, const Mesh *mesh, const Transform *transform,
                              double scales[3]) {
    /* A scene that lies far off is moved to the origin before it is traced. */
    double moved = lesser(vector_length(transform_column(transform, 3)), 2.5 * contacts->scene_size);
    double reach = 0, thickness = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double low = vector_axis(mesh->bounds.min, axis), high = vector_axis(mesh->bounds.max, axis);
        scales[axis] = vector_length(transform_column(transform, axis));
        reach = greater(reach, scales[axis] * greater(high, -low));
        thickness = lesser(thickness, scales[axis] * (high - low));
    }
    double offset = RAY_OFFSET * (moved + 2 * reach);
    return thickness > 0 ? greater(LEAST_OFFSETS * offset, lesser(MOST_OFFSETS * offset, MOST_THICKENING * thickness))
                         : 0;
}

Vector contact_growth(Contacts *contacts, size_t index) {
    const Vector none = {0, 0, 0};
    const SceneObject *object = &contacts->scene->objects.items[index];
    const Mesh *mesh = object_mesh(contacts->scene, object);
    if (box_is_empty(mesh->bounds)) return none;

    /* Copies share one mesh, so they grow by their geometric mean. */
    double exponents[3] = {0, 0, 0}, count = 0, distance = 0;
    for (uint32_t copy = 0; copy < object->copy_count; copy++) {
        Transform transform = object_transform(object, copy);
        double scales[3];
        distance = growth_distance(contacts, mesh, &transform, scales);
        for (int axis = 0; distance > 0 && axis < 3; axis++) exponents[axis] += log2(distance / scales[axis]);
        count += distance > 0;
    }
    /* The slots of one mesh, and copies, can be solids that touch each other. */
    bool is_single = mesh->slot_count == 1 && object->copy_count == 1;
    if (count == 0 || (is_single && !touches_another(contacts, index, distance))) return none;
    for (int axis = 0; axis < 3; axis++) exponents[axis] = exp2(round(exponents[axis] / count));
    return vector_of(exponents);
}
