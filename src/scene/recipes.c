#include "scene/recipes.h"

#include "base/parallel.h"
#include "base/watch.h"
#include "scene/contact.h"
#include "scene/displace.h"
#include "scene/grow.h"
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
    Recipes *recipes;
    uint8_t *material_needs;
    uint32_t *first_recipes; /* for each mesh */
    Contacts contacts;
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

/* ---- Planning ---- */

static unsigned slot_needs(const Planner *planner, const SceneObject *object, uint32_t slot) {
    uint32_t material = object_slots(planner->scene, object)[slot];
    return material == NONE ? 0 : planner->material_needs[material];
}

static Recipe recipe_for(const Planner *planner, const SceneObject *object, unsigned needs, Vector growth) {
    const SceneMesh *source = &planner->scene->meshes.items[object->mesh];
    Key key = key_with_value(key_with(source->stamp, needs), growth);
    for (uint32_t slot = 0; slot < source->mesh.slot_count; slot++) {
        unsigned own = slot_needs(planner, object, slot) & needs & ~(unsigned)TANGENTS;
        key = key_with(key, own);
        if (!(own & DISPLACED)) continue;
        const photic_material_options *material = slot_material(planner->scene, object, slot);
        key = key_with(key_with(key, material->displacement_map.stamp), (uint64_t)material->displacement_triangles);
        key = key_with_value(key, material->displacement_height);
    }
    return (Recipe){object, needs, growth, .identity = key, .version = key_with(key, source->version)};
}

static photic_status plan_object(Planner *planner, size_t index, photic_error *error) {
    const Scene *scene = planner->scene;
    const SceneObject *object = &scene->objects.items[index];
    if (object->is_hidden) return PHOTIC_OK;
    const Mesh *mesh = object_mesh(scene, object);
    unsigned needs = 0;
    for (uint32_t slot = 0; slot < mesh->slot_count; slot++) needs |= slot_needs(planner, object, slot);
    /* A mesh has one tangent for each vertex, so where both sets are wanted each triangle takes its own. */
    if ((needs & TANGENTS) == TANGENTS) needs &= ~(unsigned)TANGENTS;
    if (needs & SOLID && !planner->contacts.boxes) TRY(contacts_create(scene, &planner->contacts, error));
    Vector growth = needs & SOLID ? contact_growth(&planner->contacts, index) : (Vector){0, 0, 0};
    if (growth.x == 0) needs &= ~(unsigned)SOLID;
    if (!needs || !mesh->triangle_count) return PHOTIC_OK;

    Recipe wanted = recipe_for(planner, object, needs, growth);
    Recipes *recipes = planner->recipes;
    uint32_t *first = &planner->first_recipes[object->mesh], found = *first;
    while (found != NONE && recipes->items[found].identity != wanted.identity) found = recipes->items[found].next;
    if (found == NONE) {
        if (!array_push(scene->host.memory, recipes)) return out_of_memory(error);
        wanted.next = *first;
        *first = found = (uint32_t)recipes->count - 1;
        recipes->items[found] = wanted;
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

photic_status recipes_plan(const Scene *scene, Prepared *prepared, Recipes *recipes, photic_error *error) {
    Planner planner = {.scene = scene, .prepared = prepared, .recipes = recipes};
    photic_status status = plan(&planner, error);
    memory_free(planner.material_needs);
    memory_free(planner.first_recipes);
    memory_free(planner.contacts.boxes);
    return status;
}

Key key_with_recipes(Key key, const Recipes *recipes) {
    for (size_t i = 0; i < recipes->count; i++) key = key_with(key, recipes->items[i].version);
    return key;
}

/* ---- Making ---- */

typedef struct Maker {
    const Scene *scene;
    const Recipes *recipes;
    Prepared *prepared;
} Maker;

static photic_status displace(const Scene *scene, Recipe *recipe, DerivedMesh *derived) {
    HeightMap *maps = allocate(scene->host.memory, HeightMap, derived->mesh.slot_count);
    if (!maps) return out_of_memory(&recipe->error);
    double most_triangles = INFINITY;
    for (uint32_t slot = 0; slot < derived->mesh.slot_count; slot++) {
        const photic_material_options *material = slot_material(scene, recipe->object, slot);
        if (!material || !material_is_displaced(material)) continue;
        const photic_texture_options *texture = &scene->textures.items[material->displacement_map.index].options;
        maps[slot] = height_map_make(scene_image(scene, texture->image), texture, material->displacement_height);
        most_triangles = lesser(most_triangles, (double)material->displacement_triangles);
    }
    photic_status status = mesh_displace(scene->host.memory, derived, maps, (uint32_t)most_triangles, &recipe->error);
    memory_free(maps);
    return status;
}

static photic_status grow(const Scene *scene, Recipe *recipe, DerivedMesh *derived) {
    Memory *memory = scene->host.memory;
    bool *solid = allocate(memory, bool, derived->mesh.slot_count);
    if (!solid) return out_of_memory(&recipe->error);
    for (uint32_t slot = 0; slot < derived->mesh.slot_count; slot++) {
        const photic_material_options *material = slot_material(scene, recipe->object, slot);
        solid[slot] = material && material_is_solid(material);
    }
    photic_status status = mesh_grow(memory, derived, solid, recipe->growth, &recipe->error);
    memory_free(solid);
    return status;
}

static photic_status follow(const Scene *scene, Recipe *recipe, DerivedMesh *derived) {
    if (recipe->needs & DISPLACED) TRY(displace(scene, recipe, derived));
    if (recipe->needs & TANGENTS)
        TRY(mesh_make_tangents(scene->host.memory, derived, recipe->needs & TANGENTS_ON_UV_1 ? 1 : 0, &recipe->error));
    return recipe->needs & SOLID ? grow(scene, recipe, derived) : PHOTIC_OK;
}

static void make_mesh(void *context, size_t index, int worker) {
    (void)worker;
    const Maker *maker = context;
    Recipe *recipe = &maker->recipes->items[index];
    Derived *derived = &maker->prepared->derived.items[index];
    double done = 0.5 * (double)index / (double)maker->recipes->count;
    if (derived->version || watch_check(maker->scene->host.watch, done, &recipe->error) != PHOTIC_OK) return;
    *derived = (Derived){{.mesh = *object_mesh(maker->scene, recipe->object)}, recipe->identity, recipe->version};
    recipe->error.status = follow(maker->scene, recipe, &derived->made);
}

static bool take_unchanged(const Maker *maker, Prepared *previous) {
    KeyTable versions;
    if (!key_table_create(maker->scene->host.memory, previous->derived.count, &versions)) return false;
    for (size_t i = 0; i < previous->derived.count; i++)
        key_table_put(&versions, previous->derived.items[i].version, i);
    for (size_t i = 0, old = 0; i < maker->recipes->count; i++) {
        if (!key_table_get(&versions, maker->recipes->items[i].version, &old)) continue;
        maker->prepared->derived.items[i] = previous->derived.items[old];
        previous->derived.items[old] = (Derived){.version = 0};
    }
    memory_free(versions.entries);
    return true;
}

photic_status recipes_follow(const Scene *scene, const Recipes *recipes, Prepared *previous, Prepared *prepared,
                             photic_error *error) {
    Maker maker = {scene, recipes, prepared};
    size_t count = recipes->count, missing = 0;
    prepared->derived.items = allocate(scene->host.memory, Derived, count);
    if (!prepared->derived.items) return out_of_memory(error);
    prepared->derived.count = count;
    if (previous && !take_unchanged(&maker, previous)) return out_of_memory(error);
    for (size_t i = 0; i < count; i++) missing += !prepared->derived.items[i].version;
    parallel_for(missing > 1 ? scene->host.threads : 1, count, make_mesh, &maker);
    for (size_t i = 0; i < count; i++) {
        const photic_error *cause = &recipes->items[i].error;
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
