#include "scene/mend.h"

#include "base/parallel.h"
#include "scene/variants.h"
#include "scene/winding.h"

/* A surface's area vectors add up to the size of its openings. As a share of its area, that is 0 for a closed one, 0.2
 * for a cube without one face, 0.5 for a bowl and 1 for a sheet. */
static const double MOST_OPENING = 0.3;
static const double LEVEL = 0.9; /* the cosine within which an opening counts as facing down */

typedef struct MeshPlan {
    uint8_t *roles; /* for each slot; NULL if winding decides nothing */
    bool has_solid;
    size_t turned;
    photic_status status;
    Vector *openings; /* for each slot, in the mesh's space */
    double *areas;
} MeshPlan;

typedef struct Mender {
    Scene *scene;
    const SceneMark *start;
    MeshPlan *plans;    /* for each new mesh */
    size_t solid_count; /* of objects */
} Mender;

static WindingRole role_of(const photic_material_options *material) {
    if (!material) return WINDING_FREE;
    if (material_is_solid(material)) return WINDING_SOLID;
    if (material->emission_luminance > 0 && luminance_of(vector_of(material->emission_color)) > 0 &&
        material->emission_sides != PHOTIC_SIDES_BOTH)
        return WINDING_EMITS;
    return material->visible_sides == PHOTIC_VISIBLE_FRONT ? WINDING_SHOWN : WINDING_FREE;
}

static MeshPlan *plan_of(const Mender *mender, const SceneObject *object) {
    return &mender->plans[object->mesh - mender->start->meshes];
}

static bool note_roles(Mender *mender, const SceneObject *object) {
    MeshPlan *plan = plan_of(mender, object);
    uint32_t slot_count = object_mesh(mender->scene, object)->slot_count;
    bool is_solid = false;
    for (uint32_t entry = 0; entry < slots_with_variants(mender->scene, object); entry++) {
        uint32_t slot = entry % slot_count;
        WindingRole role = role_of(slot_material(mender->scene, object, entry));
        if (role == WINDING_FREE) continue;
        if (!plan->roles) plan->roles = allocate(mender->scene->host.memory, uint8_t, slot_count);
        if (!plan->roles) return false;
        if (role > plan->roles[slot]) plan->roles[slot] = (uint8_t)role;
        is_solid |= role == WINDING_SOLID;
    }
    plan->has_solid |= is_solid;
    mender->solid_count += is_solid;
    return true;
}

static bool measure_openings(Memory *memory, const Mesh *mesh, MeshPlan *plan) {
    plan->openings = allocate(memory, Vector, mesh->slot_count);
    plan->areas = allocate(memory, double, mesh->slot_count);
    if (!plan->openings || !plan->areas) return false;
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++) {
        Vector normal = triangle_normal(mesh, triangle);
        plan->openings[triangle->slot] = vector_add(plan->openings[triangle->slot], normal);
        plan->areas[triangle->slot] += vector_length(normal);
    }
    return true;
}

static void mend_mesh(void *context, size_t index, int worker) {
    (void)worker;
    const Mender *mender = context;
    MeshPlan *plan = &mender->plans[index];
    Memory *memory = mender->scene->host.memory;
    Mesh *mesh = &mender->scene->meshes.items[mender->start->meshes + index].mesh;
    if (!plan->roles) return;
    /* Beside other solids, one that is inside out may be a bubble in them. */
    plan->status =
        mesh_mend_winding(memory, mesh, plan->roles, plan->has_solid && mender->solid_count == 1, &plan->turned, NULL);
    if (plan->has_solid && !measure_openings(memory, mesh, plan)) plan->status = PHOTIC_OUT_OF_MEMORY;
}

/* ---- Open glass ---- */

typedef struct Opening {
    Vector sum;
    double area;
} Opening;

/* Adds an object's slots to their materials, since several objects may close one solid. Areas are exact only where
 * the transform does not stretch. */
static void add_openings(const Mender *mender, const SceneObject *object, Opening *openings) {
    const MeshPlan *plan = plan_of(mender, object);
    Transform to_world = object_transform(object, 0);
    Transform cofactors = transform_cofactors(&to_world);
    double stretch = transform_longest_axis(&cofactors), sign = copysign(1, transform_determinant(&to_world));
    for (uint32_t entry = 0; entry < slots_with_variants(mender->scene, object); entry++) {
        if (role_of(slot_material(mender->scene, object, entry)) != WINDING_SOLID ||
            repeats_earlier_variant(mender->scene, object, entry))
            continue;
        uint32_t slot = entry % object_mesh(mender->scene, object)->slot_count;
        Opening *opening = &openings[object_slots(mender->scene, object)[entry]];
        opening->sum =
            vector_add(opening->sum, vector_scale(transform_direction(&cofactors, plan->openings[slot]), sign));
        opening->area += stretch * plan->areas[slot];
    }
}

/* Glass that is open only below is water, or stands on something that closes it. */
static bool encloses_nothing(Opening opening) {
    double size = vector_length(opening.sum);
    return size > MOST_OPENING * opening.area && opening.sum.y < LEVEL * size;
}

static photic_status thin_open_glass(const Mender *mender, const char *file) {
    Scene *scene = mender->scene;
    Opening *openings = allocate(scene->host.memory, Opening, scene->materials.count), all = {.area = 0};
    if (!openings) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = mender->start->objects; i < scene->objects.count; i++)
        if (plan_of(mender, &scene->objects.items[i])->has_solid)
            add_openings(mender, &scene->objects.items[i], openings);
    for (size_t i = 0; i < scene->materials.count; i++)
        if (encloses_nothing(openings[i]) || openings[i].sum.y > MOST_OPENING * openings[i].area)
            all = (Opening){vector_add(all.sum, openings[i].sum), all.area + vector_length(openings[i].sum)};
    /* Openings that cancel are those of one solid with several materials. */
    for (size_t i = 0; vector_length(all.sum) > 1e-3 * all.area && i < scene->materials.count; i++) {
        if (!encloses_nothing(openings[i])) continue;
        photic_material_options *material = &scene->materials.items[i].options;
        material->geometry_thin_walled = true;
        material->transmission_depth = 0;
        notify(&scene->host.notices, "%s: the glass of material \"%s\" encloses nothing, so it counts as a thin sheet",
               file, material->name ? material->name : "");
    }
    memory_free(openings);
    return PHOTIC_OK;
}

static photic_status mend_all(Mender *mender, size_t mesh_count, const char *file) {
    Scene *scene = mender->scene;
    for (size_t i = mender->start->objects; i < scene->objects.count; i++)
        if (!note_roles(mender, &scene->objects.items[i])) return PHOTIC_OUT_OF_MEMORY;
    parallel_for(scene->host.threads, mesh_count, mend_mesh, mender);
    size_t turned = 0;
    for (size_t i = 0; i < mesh_count; i++) {
        TRY(mender->plans[i].status);
        turned += mender->plans[i].turned;
    }
    if (turned) notify(&scene->host.notices, "%s: triangles that faced the wrong way are turned: %zu", file, turned);
    return mender->solid_count ? thin_open_glass(mender, file) : PHOTIC_OK;
}

photic_status scene_mend(Scene *scene, const SceneMark *start, const char *file, photic_error *error) {
    size_t mesh_count = scene->meshes.count - start->meshes;
    Mender mender = {scene, start, allocate(scene->host.memory, MeshPlan, mesh_count), 0};
    if (!mender.plans) return out_of_memory(error);
    photic_status status = mend_all(&mender, mesh_count, file);
    for (size_t i = 0; i < mesh_count; i++) {
        memory_free(mender.plans[i].roles);
        memory_free(mender.plans[i].openings);
        memory_free(mender.plans[i].areas);
    }
    memory_free(mender.plans);
    return status == PHOTIC_OK ? PHOTIC_OK : out_of_memory(error);
}
