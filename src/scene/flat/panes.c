/* Finds the glass that light samples can be taken through, and a few boxes around it. What is found changes only the
 * noise, as long as the boxes hold all of it. */
#include <string.h>

#include "scene/flat/parts.h"

enum { SLAB_PROBES = 16, BOXED_TRIANGLES = 1 << 20 }; /* past that many, whole instances are boxed */
typedef enum Shape { SHAPE_UNKNOWN, SHAPE_SLABS, SHAPE_OTHER } Shape;

typedef struct Glazing {
    const KernelScene *scene;
    const KernelInstance *instance;
    const Mesh *mesh;
} Glazing;

static uint32_t slot_flags(const Glazing *glazing, uint32_t slot) {
    return glazing->scene->materials[glazing->scene->slots[glazing->instance->first_slot + slot]].flags;
}

/* Twice the area, along the normal, of a triangle of solid pane material; else zero. */
static Vector solid_area(const Glazing *glazing, const Triangle *triangle) {
    if (~slot_flags(glazing, triangle->slot) & (MATERIAL_PANE | MATERIAL_SOLID)) return (Vector){0, 0, 0};
    return triangle_normal(glazing->mesh, triangle);
}

static bool is_shaded_flat(const Mesh *mesh, const Triangle *triangle, Vector normal) {
    for (int corner = 0; corner < 3; corner++) {
        uint32_t packed = mesh->vertices[triangle->corners[corner]].normal;
        if (packed != FLAT_NORMAL && vector_length(vector_cross(vector_unit(normal_unpack(packed)), normal)) > 1e-3)
            return false;
    }
    return true;
}

/* Whether most of the area lies in large flat faces with another opposite, judged by a few normals drawn by area. */
static bool is_made_of_slabs(const Glazing *glazing) {
    const Mesh *mesh = glazing->mesh;
    double total = 0, passed = 0, facing[SLAB_PROBES][2] = {{0}};
    for (size_t i = 0; i < mesh->triangle_count; i++) total += vector_length(solid_area(glazing, &mesh->triangles[i]));
    Vector probes[SLAB_PROBES];
    int count = 0, slabs = 0;
    for (size_t i = 0; i < mesh->triangle_count && total > 0; i++) {
        Vector area = solid_area(glazing, &mesh->triangles[i]);
        passed += vector_length(area);
        while (count < SLAB_PROBES && passed > total * (count + 0.5) / SLAB_PROBES) probes[count++] = vector_unit(area);
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vector area = solid_area(glazing, &mesh->triangles[i]), normal = vector_unit(area);
        for (int probe = 0; probe < count; probe++) {
            double cosine = vector_dot(normal, probes[probe]);
            if (fabs(cosine) > 1 - 1e-7 && is_shaded_flat(mesh, &mesh->triangles[i], normal))
                facing[probe][cosine < 0] += vector_length(area);
        }
    }
    for (int probe = 0; probe < count; probe++) slabs += lesser(facing[probe][0], facing[probe][1]) > 0.01 * total;
    return 2 * slabs >= SLAB_PROBES;
}

typedef struct Boxes {
    Box items[PANE_BOXES + 1];
    uint32_t count;
    size_t triangles;
} Boxes;

/* The chance that a ray meets a box goes with this. */
static double half_area(Box box) {
    Vector size = box_size(box);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

/* Joins the two boxes that lose least by it, for as long as that loses nothing or there are too many. */
static void add_box(Boxes *boxes, Box box) {
    Box *items = boxes->items;
    for (uint32_t i = 0; i < boxes->count; i++)
        if (vector_length(vector_sub(box_size(box_union(items[i], box)), box_size(items[i]))) == 0) return;
    items[boxes->count++] = box;
    while (boxes->count > 1) {
        double least = INFINITY;
        uint32_t kept = 0, joined = 1;
        for (uint32_t j = 1; j < boxes->count; j++)
            for (uint32_t i = 0; i < j; i++) {
                double loss = half_area(box_union(items[i], items[j])) - half_area(items[i]) - half_area(items[j]);
                if (loss < least) least = loss, kept = i, joined = j;
            }
        if (least > 0 && boxes->count <= PANE_BOXES) return;
        items[kept] = box_union(items[kept], items[joined]);
        items[joined] = items[--boxes->count];
    }
}

static Box placed_box(const Quad rows[3], Box box) {
    Transform transform;
    for (int i = 0; i < 3; i++)
        memcpy(transform.rows[i], (double[]){rows[i].x, rows[i].y, rows[i].z, rows[i].w}, sizeof *transform.rows);
    return transform_box(&transform, box);
}

/* Where a part of the mesh is at any time. */
static Box swept_box(const Glazing *glazing, Box box) {
    const KernelInstance *instance = glazing->instance;
    Box first = placed_box(instance->to_world, box);
    return instance->motion == NONE ? first
                                    : box_union(first, placed_box(glazing->scene->motions + instance->motion, box));
}

static void box_panes(const Glazing *glazing, Boxes *boxes) {
    const Mesh *mesh = glazing->mesh;
    if (mesh->drifts || boxes->triangles + mesh->triangle_count > BOXED_TRIANGLES) {
        add_box(boxes, swept_box(glazing, mesh->bounds));
        return;
    }
    boxes->triangles += mesh->triangle_count;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        if (!(slot_flags(glazing, mesh->triangles[i].slot) & MATERIAL_PANE)) continue;
        Box box = box_empty();
        for (int corner = 0; corner < 3; corner++) box = box_with(box, mesh_corner(mesh, &mesh->triangles[i], corner));
        add_box(boxes, swept_box(glazing, box));
    }
}

static Glazing glazing_of(const Flattener *flattener, const KernelInstance *instance) {
    return (Glazing){&flattener->flat->kernel, instance,
                     prepared_mesh(flattener->scene, &flattener->flat->prepared, instance->mesh)};
}

static Key key_with_panes(Key key, const Glazing *glazing) {
    for (uint32_t slot = 0; slot < glazing->mesh->slot_count; slot++)
        key = key_with(key, slot_flags(glazing, slot) & (MATERIAL_PANE | MATERIAL_SOLID));
    return key;
}

static photic_status mark_if_glazed(Flattener *flattener, KernelInstance *instance, uint8_t *shape) {
    Glazing glazing = glazing_of(flattener, instance);
    bool has_thin = false, has_solid = false;
    for (uint32_t slot = 0; slot < glazing.mesh->slot_count; slot++) {
        uint32_t flags = slot_flags(&glazing, slot);
        if (flags & MATERIAL_PANE) *(flags & MATERIAL_SOLID ? &has_solid : &has_thin) = true;
    }
    if (has_solid && *shape == SHAPE_UNKNOWN) {
        Key key = key_with_panes(key_with(KEY_OF_SLABS, flattener->flat->mesh_marks[instance->mesh].version), &glazing);
        if (!flat_recall(flattener, key, *shape)) {
            *shape = is_made_of_slabs(&glazing) ? SHAPE_SLABS : SHAPE_OTHER;
            TRY(flat_keep(flattener, key, *shape));
        }
    }
    if (has_thin || (has_solid && *shape == SHAPE_SLABS)) instance->flags |= INSTANCE_HAS_PANES;
    return PHOTIC_OK;
}

static photic_status find_boxes(Flattener *flattener, Boxes *boxes) {
    const KernelScene *kernel = &flattener->flat->kernel;
    uint8_t *shapes = allocate(flattener->flat->host.memory, uint8_t, kernel->mesh_count);
    TRY(flat_own(flattener, shapes));
    Key key = KEY_OF_PANES;
    KernelInstance *first = flattener->instances, *end = first + kernel->instance_count;
    for (KernelInstance *instance = first; instance < end; instance++) {
        if (!(instance->flags & RAY_SEES_CATCHERS)) TRY(mark_if_glazed(flattener, instance, &shapes[instance->mesh]));
        Glazing glazing = glazing_of(flattener, instance);
        if (instance->flags & INSTANCE_HAS_PANES)
            key = key_with_panes(key_with(key, instance_key(flattener->flat, instance)), &glazing);
    }
    if (flat_recall(flattener, key, *boxes)) return PHOTIC_OK;
    for (const KernelInstance *instance = first; instance < end; instance++) {
        Glazing glazing = glazing_of(flattener, instance);
        if (instance->flags & INSTANCE_HAS_PANES) box_panes(&glazing, boxes);
    }
    return flat_keep(flattener, key, *boxes);
}

photic_status flatten_panes(Flattener *flattener) {
    FlatScene *flat = flattener->flat;
    KernelScene *kernel = &flat->kernel;
    if (!(kernel->material_flags & MATERIAL_PANE)) return PHOTIC_OK;
    Boxes boxes = {.count = 0};
    TRY(find_boxes(flattener, &boxes));
    double margin = 1e-5 * box_reach(flat->bounds);
    for (uint32_t i = 0; i < boxes.count; i++) {
        vector_store(kernel->pane_boxes[i].min, vector_sub(boxes.items[i].min, (Vector){margin, margin, margin}));
        vector_store(kernel->pane_boxes[i].max, vector_add(boxes.items[i].max, (Vector){margin, margin, margin}));
    }
    kernel->pane_box_count = boxes.count;
    return PHOTIC_OK;
}
