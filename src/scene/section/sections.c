#include "scene/section/sections.h"

#include <stdlib.h>

#include "base/options.h"
#include "base/parallel.h"
#include "scene/section/parts.h"

static const double STEP = 2e-6; /* of the size of an object's coordinates: a few times the offset of rays */
enum { MOST_STEPS = 256, COMPARED_CUTS = 2048 };

/* An object that some plane goes through. */
typedef struct Cut {
    size_t object;
    uint32_t copy;
    Box bounds;
    double step;
    double retreat; /* how far behind the planes it is cut, so that no caps that overlap coincide */
    Mesh mesh;
    photic_status status;
} Cut;

typedef struct Cutter {
    const Scene *scene;
    Prepared *prepared;
    ARRAY(Cut) cuts;
} Cutter;

static Plane plane_for(const photic_section_options *section, const Transform *to_world) {
    Vector normal = vector_unit(vector_of(section->normal));
    return (Plane){{vector_dot(normal, transform_column(to_world, 0)),
                    vector_dot(normal, transform_column(to_world, 1)),
                    vector_dot(normal, transform_column(to_world, 2))},
                   vector_dot(normal, vector_sub(vector_of(section->position), transform_column(to_world, 3)))};
}

bool is_cut_away(const Scene *scene, Vector point) {
    Transform world = transform_identity();
    for (size_t i = 0; i < scene->sections.count; i++) {
        Plane plane = plane_for(&scene->sections.items[i], &world);
        if (height_over(&plane, point) > 0) return true;
    }
    return false;
}

static const Mesh *uncut_mesh(const Cutter *cutter, size_t object, uint32_t copy) {
    return prepared_mesh(cutter->scene, cutter->prepared, *prepared_index(cutter->prepared, object, copy));
}

typedef enum Fate { KEPT, CUT, REMOVED } Fate;

/* What only touches the plane, within `margin`, is not cut. */
static Fate fate_of(const Mesh *mesh, const Plane *plane, double margin) {
    int above = 0, below = 0;
    for (int i = 0; i < 8; i++) {
        double height = height_over(plane, box_corner(mesh->bounds, i));
        above += height > margin;
        below += height < -margin;
    }
    if (!above || !below) return above ? REMOVED : KEPT;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (height_over(plane, vector_of_floats(mesh->vertices[i].position)) > margin) return CUT;
    return KEPT;
}

/* A scene that lies far off is moved to the origin before it is traced. */
static double step_for(const Mesh *mesh, const Transform *to_world, double scene_size) {
    Box placed = transform_box(to_world, mesh->bounds);
    Vector origin = transform_column(to_world, 3);
    double reach = box_reach((Box){vector_sub(placed.min, origin), vector_sub(placed.max, origin)});
    return STEP * (2 * reach + lesser(vector_length(origin), 2.5 * scene_size));
}

static bool plan_cut(Cutter *cutter, size_t object, uint32_t copy, double scene_size) {
    const Scene *scene = cutter->scene;
    const Mesh *mesh = uncut_mesh(cutter, object, copy);
    if (scene->objects.items[object].shadow_catcher || box_is_empty(mesh->bounds)) return true;
    Transform to_world = object_transform(&scene->objects.items[object], copy);
    double step = step_for(mesh, &to_world, scene_size);
    Fate fate = KEPT;
    for (size_t k = 0; k < scene->sections.count && fate != REMOVED; k++) {
        Plane plane = plane_for(&scene->sections.items[k], &to_world);
        Fate own = fate_of(mesh, &plane, step);
        if (own != KEPT) fate = own;
    }
    if (fate == REMOVED) *prepared_index(cutter->prepared, object, copy) = NONE;
    if (fate != CUT) return true;
    Cut *cut = array_push(scene->host.memory, &cutter->cuts);
    if (cut)
        *cut = (Cut){.object = object, .copy = copy, .bounds = transform_box(&to_world, mesh->bounds), .step = step};
    return cut;
}

static bool find_cuts(Cutter *cutter) {
    const Scene *scene = cutter->scene;
    double scene_size = vector_length(box_size(visible_box(scene)));
    for (size_t i = 0; i < scene->objects.count; i++)
        for (uint32_t copy = 0; !scene->objects.items[i].is_hidden && copy < scene->objects.items[i].copy_count; copy++)
            if (!plan_cut(cutter, i, copy, scene_size)) return false;
    return true;
}

static int by_size(const void *left, const void *right) {
    const Cut *a = left, *b = right;
    double difference = vector_length(box_size(a->bounds)) - vector_length(box_size(b->bounds));
    if (difference != 0) return difference < 0 ? -1 : 1;
    if (a->object != b->object) return a->object < b->object ? -1 : 1;
    return a->copy < b->copy ? -1 : a->copy > b->copy;
}

static bool overlap(Box a, Box b) {
    return a.min.x < b.max.x && b.min.x < a.max.x && a.min.y < b.max.y && b.min.y < a.max.y && a.min.z < b.max.z &&
           b.min.z < a.max.z;
}

/* Each object steps back behind the smaller ones that it overlaps, so a part within another shows. */
static void stagger(const Cutter *cutter) {
    Cut *cuts = cutter->cuts.items;
    qsort(cuts, cutter->cuts.count, sizeof *cuts, by_size);
    for (size_t i = 0; i < cutter->cuts.count; i++) {
        Cut *cut = &cuts[i];
        /* Faces that lie in the plane must not be cut by chance. */
        cut->retreat = cut->step;
        /* Among very many, only the largest are compared with all. */
        size_t first = i < COMPARED_CUTS || cutter->cuts.count - i < COMPARED_CUTS / 8 ? 0 : i - COMPARED_CUTS;
        for (const Cut *other = cuts + first; other < cut; other++) {
            if (!overlap(cut->bounds, other->bounds)) continue;
            double levels = lesser(uncut_mesh(cutter, other->object, other->copy)->slot_count, CAP_LEVELS);
            cut->retreat =
                greater(cut->retreat, other->retreat + (levels - 1) * other->step + greater(cut->step, other->step));
        }
        if (cut->retreat > MOST_STEPS * cut->step) cut->retreat = 1.5 * cut->step;
    }
}

/* A wall that light passes as a thin one has nothing inside. */
static bool takes_cap(const photic_material_options *material) {
    return !material || !material->geometry_thin_walled ||
           !(material->transmission_weight + material->subsurface_weight > 0);
}

static bool clip_and_cap(const Scene *scene, const Cut *cut, Clipper *clipper, Plane *planes, bool *capped) {
    const SceneObject *object = &scene->objects.items[cut->object];
    const Mesh *mesh = clipper->source;
    Transform to_world = object_transform(object, cut->copy);
    for (uint32_t slot = 0; slot < mesh->slot_count; slot++)
        capped[slot] = takes_cap(slot_material(scene, object, slot));
    for (size_t i = 0; i < scene->sections.count; i++) {
        planes[i] = plane_for(&scene->sections.items[i], &to_world);
        planes[i].offset += fate_of(mesh, &planes[i], cut->step) == KEPT ? 2 * cut->step : -cut->retreat;
    }
    for (size_t i = 0; i < mesh->triangle_count; i++)
        if (!clipper_add_triangle(clipper, mesh->triangles[i], NULL)) return false;
    for (uint32_t i = 0; i < scene->sections.count; i++) {
        const photic_section_options *section = &scene->sections.items[i];
        CapStyle style = {capped, is_given(section->cap_color[0]) ? mesh->slot_count + i : NONE, cut->step};
        if (section->cap && !clipper_add_caps(clipper, &planes[i], &style)) return false;
    }
    return true;
}

static void make_cut(void *context, size_t index, int worker) {
    (void)worker;
    const Cutter *cutter = context;
    const Scene *scene = cutter->scene;
    Cut *cut = &cutter->cuts.items[index];
    Plane *planes = allocate(scene->host.memory, Plane, scene->sections.count);
    Clipper clipper = {.memory = scene->host.memory,
                       .source = uncut_mesh(cutter, cut->object, cut->copy),
                       .planes = planes,
                       .plane_count = scene->sections.count};
    bool *capped = allocate(scene->host.memory, bool, clipper.source->slot_count);
    photic_error error;
    cut->status = planes && capped && clip_and_cap(scene, cut, &clipper, planes, capped)
                      ? clipper_finish(&clipper, &cut->mesh, &error)
                      : PHOTIC_OUT_OF_MEMORY;
    memory_free(clipper.corners.items);
    memory_free(clipper.triangles.items);
    memory_free(planes);
    memory_free(capped);
}

/* Takes over the cut's mesh, unless it fails. */
static photic_status keep_cut(const Cutter *cutter, const Cut *cut, photic_error *error) {
    Prepared *prepared = cutter->prepared;
    if (cut->status == PHOTIC_INVALID)
        return fail(error, PHOTIC_INVALID, "sections: a cut mesh has too many triangles");
    Derived *derived = cut->status == PHOTIC_OK ? array_push(cutter->scene->host.memory, &prepared->derived) : NULL;
    if (!derived) return out_of_memory(error);
    Key identity = key_with(key_with(NONE, cutter->scene->objects.items[cut->object].stamp), cut->copy);
    *derived = (Derived){{cut->mesh, cut->mesh}, identity, key_with(identity, prepared->cut_key)};
    size_t index = cutter->scene->meshes.count + prepared->derived.count - 1;
    *prepared_index(prepared, cut->object, cut->copy) = cut->mesh.triangle_count ? (uint32_t)index : NONE;
    return PHOTIC_OK;
}

photic_status cut_by_sections(const Scene *scene, Prepared *prepared, photic_error *error) {
    Cutter cutter = {.scene = scene, .prepared = prepared};
    photic_status status = find_cuts(&cutter) ? PHOTIC_OK : out_of_memory(error);
    if (status == PHOTIC_OK && cutter.cuts.count) {
        stagger(&cutter);
        parallel_for(scene->host.threads, cutter.cuts.count, make_cut, &cutter);
    }
    for (size_t i = 0; i < cutter.cuts.count; i++) {
        if (status == PHOTIC_OK) status = keep_cut(&cutter, &cutter.cuts.items[i], error);
        if (status != PHOTIC_OK) mesh_free(&cutter.cuts.items[i].mesh);
    }
    memory_free(cutter.cuts.items);
    return status;
}

Key sections_key(const Scene *scene) {
    Key key = key_with_bytes(scene->meshes.count, scene->sections.items,
                             scene->sections.count * sizeof *scene->sections.items);
    for (const SceneObject *object = scene->objects.items; object < array_end(&scene->objects); object++) {
        key = key_with(key, object->copy_count); /* hidden copies have their entries too */
        if (object->is_hidden) continue;
        key = key_with(key_with(key_with_value(key, object->transform), object->stamp),
                       scene->meshes.items[object->mesh].version);
        key = key_with(key_with(key, object->motion != NONE), object->shadow_catcher);
        if (object->copies) key = key_with_bytes(key, object->copies, object->copy_count * sizeof(Copy));
        if (object->details) key = key_with_bytes(key, object->details, object->copy_count * sizeof(CopyDetail));
        for (uint32_t slot = 0; slot < object_mesh(scene, object)->slot_count; slot++)
            key = key_with(key, takes_cap(slot_material(scene, object, slot)));
    }
    return key;
}
