#include "scene/prepare.h"

#include "base/parallel.h"
#include "base/watch.h"
#include "scene/contact.h"
#include "scene/displace.h"
#include "scene/grow.h"
#include "scene/section/sections.h"
#include "scene/shapes.h"
#include "scene/tangents.h"

/* What a material asks of its mesh. */
enum { TANGENTS_ON_UV_0 = 1, TANGENTS_ON_UV_1 = 2, TANGENTS = 3, DISPLACED = 4, SOLID = 8 };

/* One mesh to be made. Objects that would get the same one share it. */
typedef struct Recipe {
    const SceneObject *object; /* the first of them */
    unsigned needs;
    Vector growth;
    uint32_t next; /* NONE, or another recipe for the same mesh */
    Key identity, version;
    photic_error error;
} Recipe;

typedef struct Planner {
    const Scene *scene;
    Prepared *prepared;
    uint8_t *material_needs;
    uint32_t *first_recipes; /* for each mesh */
    Contacts contacts;
    ARRAY(Recipe) recipes;
} Planner;

static uint8_t needs_of(const Scene *scene, const photic_material_options *material) {
    const photic_texture_id maps[] = {material->geometry_normal_map, material->geometry_coat_normal_map,
                                      material->geometry_tangent_map, material->geometry_coat_tangent_map};
    unsigned needs = 0;
    for (size_t i = 0; i < sizeof maps / sizeof *maps && !needs; i++)
        if (maps[i].stamp) needs = TANGENTS_ON_UV_0 << scene->textures.items[maps[i].index].options.uv_set;
    if (!needs && material->specular_roughness_anisotropy + material->coat_roughness_anisotropy > 0)
        needs = TANGENTS_ON_UV_0;
    if (material_is_displaced(material)) needs |= DISPLACED;
    if (material_is_solid(material)) needs |= SOLID;
    return (uint8_t)needs;
}

static uint32_t material_in(const Planner *planner, const SceneObject *object, uint32_t slot) {
    return planner->scene->slots.items[object->first_slot + slot];
}

static unsigned slot_needs(const Planner *planner, const SceneObject *object, uint32_t slot) {
    uint32_t material = material_in(planner, object, slot);
    return material == NONE ? 0 : planner->material_needs[material];
}

static const Mesh *mesh_of(const Planner *planner, const SceneObject *object) {
    return &planner->scene->meshes.items[object->mesh].mesh;
}

/* ---- Planning ---- */

static bool is_made_by(const Planner *planner, const Recipe *recipe, const SceneObject *object, unsigned needs,
                       Vector growth) {
    if (recipe->needs != needs || vector_length(vector_sub(recipe->growth, growth)) != 0) return false;
    for (uint32_t slot = 0; slot < mesh_of(planner, object)->slot_count; slot++) {
        unsigned own = slot_needs(planner, object, slot);
        if ((own ^ slot_needs(planner, recipe->object, slot)) & needs & ~(unsigned)TANGENTS) return false;
        if (own & DISPLACED && material_in(planner, object, slot) != material_in(planner, recipe->object, slot))
            return false;
    }
    return true;
}

static void make_keys(const Planner *planner, Recipe *recipe) {
    const Scene *scene = planner->scene;
    const SceneMesh *source = &scene->meshes.items[recipe->object->mesh];
    recipe->identity = key_with(source->stamp, recipe->needs);
    Key key = key_with_value(key_with(recipe->identity, source->version), recipe->growth);
    for (uint32_t slot = 0; slot < source->mesh.slot_count; slot++) {
        unsigned needs = slot_needs(planner, recipe->object, slot) & recipe->needs & ~(unsigned)TANGENTS;
        key = key_with(key, needs);
        if (!(needs & DISPLACED)) continue;
        const photic_material_options *material =
            &scene->materials.items[material_in(planner, recipe->object, slot)].options;
        key = key_with(key_with(key, material->displacement_map.stamp), (uint64_t)material->displacement_triangles);
        key = key_with_value(key, material->displacement_height);
    }
    recipe->version = key;
}

static photic_status plan_object(Planner *planner, size_t index, photic_error *error) {
    const Scene *scene = planner->scene;
    const SceneObject *object = &scene->objects.items[index];
    if (object->is_hidden) return PHOTIC_OK;
    const Mesh *mesh = mesh_of(planner, object);
    unsigned needs = 0;
    for (uint32_t slot = 0; slot < mesh->slot_count; slot++) needs |= slot_needs(planner, object, slot);
    /* A mesh has one tangent for each vertex, so where both sets are wanted each triangle takes its own. */
    if ((needs & TANGENTS) == TANGENTS) needs &= ~(unsigned)TANGENTS;
    if (needs & SOLID && !planner->contacts.boxes) TRY(contacts_create(scene, &planner->contacts, error));
    Vector growth = needs & SOLID ? contact_growth(&planner->contacts, index) : (Vector){0, 0, 0};
    if (growth.x == 0) needs &= ~(unsigned)SOLID;
    if (!needs || !mesh->triangle_count) return PHOTIC_OK;

    uint32_t *first = &planner->first_recipes[object->mesh], found = *first;
    while (found != NONE && !is_made_by(planner, &planner->recipes.items[found], object, needs, growth))
        found = planner->recipes.items[found].next;
    if (found == NONE) {
        Recipe *recipe = array_push(scene->host.memory, &planner->recipes);
        if (!recipe) return out_of_memory(error);
        *recipe = (Recipe){.object = object, .needs = needs, .growth = growth, .next = *first};
        make_keys(planner, recipe);
        *first = found = (uint32_t)planner->recipes.count - 1;
    }
    planner->prepared->object_meshes[index] = (uint32_t)scene->meshes.count + found;
    return PHOTIC_OK;
}

static photic_status plan(Planner *planner, photic_error *error) {
    const Scene *scene = planner->scene;
    planner->material_needs = allocate(scene->host.memory, uint8_t, scene->materials.count);
    if (!planner->material_needs) return out_of_memory(error);
    unsigned all_needs = 0;
    for (size_t i = 0; i < scene->materials.count; i++)
        all_needs |= planner->material_needs[i] = needs_of(scene, &scene->materials.items[i].options);
    if (!all_needs) return PHOTIC_OK;
    planner->first_recipes = allocate(scene->host.memory, uint32_t, scene->meshes.count);
    if (!planner->first_recipes) return out_of_memory(error);
    for (size_t i = 0; i < scene->meshes.count; i++) planner->first_recipes[i] = NONE;
    for (size_t i = 0; i < scene->objects.count; i++) TRY(plan_object(planner, i, error));
    return PHOTIC_OK;
}

/* ---- Making ---- */

static photic_status displace(const Planner *planner, Recipe *recipe, DerivedMesh *derived) {
    const Scene *scene = planner->scene;
    HeightMap *maps = allocate(scene->host.memory, HeightMap, derived->mesh.slot_count);
    if (!maps) return out_of_memory(&recipe->error);
    double most_triangles = INFINITY;
    for (uint32_t slot = 0; slot < derived->mesh.slot_count; slot++) {
        if (!(slot_needs(planner, recipe->object, slot) & DISPLACED)) continue;
        const photic_material_options *material =
            &scene->materials.items[material_in(planner, recipe->object, slot)].options;
        const photic_texture_options *texture = &scene->textures.items[material->displacement_map.index].options;
        maps[slot] = height_map_make(scene_image(scene, texture->image), texture, material->displacement_height);
        most_triangles = lesser(most_triangles, (double)material->displacement_triangles);
    }
    photic_status status = mesh_displace(scene->host.memory, derived, maps, (uint32_t)most_triangles, &recipe->error);
    memory_free(maps);
    return status;
}

static photic_status grow(const Planner *planner, Recipe *recipe, DerivedMesh *derived) {
    Memory *memory = planner->scene->host.memory;
    bool *solid = allocate(memory, bool, derived->mesh.slot_count);
    if (!solid) return out_of_memory(&recipe->error);
    for (uint32_t slot = 0; slot < derived->mesh.slot_count; slot++)
        solid[slot] = slot_needs(planner, recipe->object, slot) & SOLID;
    photic_status status = mesh_grow(memory, derived, solid, recipe->growth, &recipe->error);
    memory_free(solid);
    return status;
}

static photic_status follow(const Planner *planner, Recipe *recipe, DerivedMesh *derived) {
    if (recipe->needs & DISPLACED) TRY(displace(planner, recipe, derived));
    if (recipe->needs & TANGENTS)
        TRY(mesh_make_tangents(planner->scene->host.memory, derived, recipe->needs & TANGENTS_ON_UV_1 ? 1 : 0,
                               &recipe->error));
    return recipe->needs & SOLID ? grow(planner, recipe, derived) : PHOTIC_OK;
}

static void make_mesh(void *context, size_t index, int worker) {
    (void)worker;
    const Planner *planner = context;
    Recipe *recipe = &planner->recipes.items[index];
    Derived *derived = &planner->prepared->derived.items[index];
    double done = 0.5 * (double)index / (double)planner->recipes.count;
    if (derived->version || watch_check(planner->scene->host.watch, done, &recipe->error) != PHOTIC_OK) return;
    *derived = (Derived){{.mesh = *mesh_of(planner, recipe->object)}, recipe->identity, recipe->version};
    recipe->error.status = follow(planner, recipe, &derived->made);
}

static bool take_unchanged(const Planner *planner, Prepared *previous) {
    KeyTable versions;
    if (!key_table_create(planner->scene->host.memory, previous->derived.count, &versions)) return false;
    for (size_t i = 0; i < previous->derived.count; i++)
        key_table_put(&versions, previous->derived.items[i].version, i);
    for (size_t i = 0, old = 0; i < planner->recipes.count; i++) {
        if (!key_table_get(&versions, planner->recipes.items[i].version, &old)) continue;
        planner->prepared->derived.items[i] = previous->derived.items[old];
        previous->derived.items[old] = (Derived){.version = 0};
    }
    memory_free(versions.entries);
    return true;
}

static photic_status make_meshes(Planner *planner, Prepared *previous, photic_error *error) {
    const Scene *scene = planner->scene;
    Prepared *prepared = planner->prepared;
    size_t count = planner->recipes.count, missing = 0;
    prepared->derived.items = allocate(scene->host.memory, Derived, count);
    if (!prepared->derived.items) return out_of_memory(error);
    prepared->derived.count = count;
    if (previous && !take_unchanged(planner, previous)) return out_of_memory(error);
    for (size_t i = 0; i < count; i++) missing += !prepared->derived.items[i].version;
    parallel_for(missing > 1 ? scene->host.threads : 1, count, make_mesh, planner);
    for (size_t i = 0; i < count; i++) {
        const photic_error *cause = &planner->recipes.items[i].error;
        if (cause->status != PHOTIC_OK) return fail(error, cause->status, "%s", cause->message);
    }

    /* A mesh that turned out to need nothing stays the user's own. */
    for (size_t i = 0; i < scene->objects.count; i++) {
        if (prepared->object_meshes[i] < scene->meshes.count || prepared->object_meshes[i] == NONE) continue;
        const Mesh *owned = &prepared->derived.items[prepared->object_meshes[i] - scene->meshes.count].made.owned;
        if (!owned->vertices && !owned->tangents) prepared->object_meshes[i] = scene->objects.items[i].mesh;
    }
    return PHOTIC_OK;
}

/* A plane cuts each copy in its own way. */
static photic_status part_copies(const Scene *scene, Prepared *prepared, photic_error *error) {
    size_t count = 0, *firsts = allocate(scene->host.memory, size_t, scene->objects.count);
    if (!firsts) return out_of_memory(error);
    prepared->first_copies = firsts;
    for (size_t i = 0; i < scene->objects.count; count += scene->objects.items[i++].copy_count) firsts[i] = count;
    uint32_t *meshes = allocate(scene->host.memory, uint32_t, count);
    if (!meshes) return out_of_memory(error);
    for (size_t i = 0; i < scene->objects.count; i++)
        for (uint32_t copy = 0; copy < scene->objects.items[i].copy_count; copy++)
            meshes[firsts[i] + copy] = prepared->object_meshes[i];
    memory_free(prepared->object_meshes);
    prepared->object_meshes = meshes;
    return PHOTIC_OK;
}

/* Cuts depend on each other, so they are kept only all together. */
static photic_status make_and_cut(Planner *planner, Prepared *previous, photic_error *error) {
    const Scene *scene = planner->scene;
    Prepared *prepared = planner->prepared;
    Key key = scene->sections.count ? sections_key(scene) : 0;
    for (size_t i = 0; key && i < planner->recipes.count; i++) key = key_with(key, planner->recipes.items[i].version);
    if (key) key = key_with_bytes(key, prepared->object_meshes, memory_size(prepared->object_meshes));
    if (key && previous && previous->cut_key == key) {
        Prepared planned = *prepared;
        *prepared = *previous;
        *previous = planned;
        return PHOTIC_OK;
    }
    if (previous) {
        prepared->floor = previous->floor;
        previous->floor = (Mesh){0};
    }
    if (planner->recipes.count) TRY(make_meshes(planner, previous, error));
    prepared->cut_key = key;
    if (key) TRY(part_copies(scene, prepared, error));
    return key ? cut_by_sections(scene, prepared, error) : PHOTIC_OK;
}

photic_status prepare_meshes(const Scene *scene, Prepared *previous, Prepared *prepared, photic_error *error) {
    *prepared = (Prepared){.object_meshes = allocate(scene->host.memory, uint32_t, scene->objects.count)};
    if (!prepared->object_meshes) return out_of_memory(error);
    for (size_t i = 0; i < scene->objects.count; i++)
        prepared->object_meshes[i] = scene->objects.items[i].is_hidden ? NONE : scene->objects.items[i].mesh;
    Planner planner = {.scene = scene, .prepared = prepared};
    photic_status status = plan(&planner, error);
    if (status == PHOTIC_OK) status = make_and_cut(&planner, previous, error);
    if (status == PHOTIC_OK && scene->backdrop.floor && !prepared->floor.vertices)
        status = make_floor(scene->host.memory, &prepared->floor, error);
    memory_free(planner.material_needs);
    memory_free(planner.first_recipes);
    memory_free(planner.contacts.boxes);
    memory_free(planner.recipes.items);
    return status;
}

void prepared_keys(const Scene *scene, const Prepared *prepared, uint32_t index, Key *identity, Key *version) {
    size_t derived = index - scene->meshes.count;
    if (index < scene->meshes.count) {
        *identity = key_with(0, scene->meshes.items[index].stamp);
        *version = key_with(*identity, scene->meshes.items[index].version);
    } else if (derived < prepared->derived.count) {
        *identity = prepared->derived.items[derived].identity;
        *version = prepared->derived.items[derived].version;
    } else {
        *identity = *version = key_with(0, 0);
    }
}

void prepared_free(Prepared *prepared) {
    for (size_t i = 0; i < prepared->derived.count; i++) derived_mesh_free(&prepared->derived.items[i].made);
    memory_free(prepared->derived.items);
    mesh_free(&prepared->floor);
    memory_free(prepared->object_meshes);
    memory_free(prepared->first_copies);
    *prepared = (Prepared){0};
}
