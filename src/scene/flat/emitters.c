/* Finding what glows, how strongly, and where, for the light tree. Triangles are measured by the kernels' own code. */
#define LANES 1
#include "kernel/light/triangle.h"
#include "scene/flat/light_tree.h"
#include "scene/flat/parts.h"

enum { MOST_EMITTERS = 1 << 26 };

typedef ARRAY(LightBounds) LightList;

static Vector vector_of_lanes(vec3 a) { return (Vector){a.x, a.y, a.z}; }

/* About one for every four texels of the emission's maps that the triangle covers. */
static int probes_along_edge(const Material *material) {
    static const int MAPS[] = {MAP_emission_color, MAP_emission_luminance, MAP_geometry_opacity};
    float texels = 0;
    for (size_t i = 0; i < sizeof MAPS / sizeof *MAPS; i++) {
        if (!any_has_map(material, MAPS[i])) continue;
        const KernelTexture *texture = &material->scene->textures[map_texture(material, MAPS[i])];
        const Quad *uv = material->corner_uvs;
        float area = texture->flags & TEXTURE_SECOND_UV
                         ? (uv[1].z - uv[0].z) * (uv[2].w - uv[0].w) - (uv[2].z - uv[0].z) * (uv[1].w - uv[0].w)
                         : (uv[1].x - uv[0].x) * (uv[2].y - uv[0].y) - (uv[2].x - uv[0].x) * (uv[1].y - uv[0].y);
        area *= texture->to_u.x * texture->to_v.y - texture->to_u.y * texture->to_v.x;
        texels = fmaxf(texels, 8 + fabsf(area) * (float)texture->width * (float)texture->height);
    }
    return (int)fminf(1 + sqrtf(texels / 8), 48);
}

/* A glow that the probes miss is still found by scattered rays, which then count in full. */
static double mean_radiance(Surface *surface, Material *material) {
    int side = probes_along_edge(material);
    double sum = 0;
    for (int i = 0; i < side * side; i++) {
        float u = ((float)(i % side) + 1.0f / 3) / (float)side,
              v = (floorf((float)i / (float)side) + 1.0f / 3) / (float)side;
        bool is_folded = u + v > 1;
        place_on_triangle(surface, is_folded ? 1 - u : u, is_folded ? 1 - v : v);
        if (side > 1) material->uvs = interpolate_quads(surface, material->corner_uvs);
        sum += average(emitted_radiance(material, 1)) * (has_holes(material) ? material_opacity(material) : 1);
    }
    return sum / (side * side);
}

static LightBounds bound_triangle(const KernelScene *scene, uint32_t instance, uint32_t triangle) {
    Surface surface;
    Material material = {0};
    load_triangle(scene, true, instance, triangle, 0, &surface);
    place_on_triangle(&surface, 0, 0);
    open_material(scene, true, surface.face.material, &surface, &material);
    Vector corners[3];
    LightBounds light = {.box = box_empty(),
                         .axis = vector_of_lanes(surface.normal),
                         .is_two_sided = any_has(&material, MATERIAL_EMITS_BOTH_SIDES),
                         .emitter = {EMITTER_TRIANGLE, instance, triangle, 0}};
    for (int i = 0; i < 3; i++) {
        corners[i] = vector_of_lanes(surface.corners[i]);
        light.box = box_with(light.box, corners[i]);
    }
    double area =
        0.5 * vector_length(vector_cross(vector_sub(corners[1], corners[0]), vector_sub(corners[2], corners[0])));
    light.power = area * mean_radiance(&surface, &material);
    if (surface.face.motion != NONE) {
        load_triangle(scene, true, instance, triangle, 1, &surface);
        for (int i = 0; i < 3; i++) light.box = box_with(light.box, vector_of_lanes(surface.corners[i]));
        light.spread = M_PI;
    }
    return light;
}

static LightBounds bound_lamp(const KernelScene *scene, const Lamp *lamp, uint32_t index) {
    Vector right = vector_of_quad(lamp->right), up = vector_of_quad(lamp->up), centre = vector_of_quad(lamp->position);
    double width = lamp->right.w, height = lamp->up.w, radius = lamp->position.w;
    Vector reach = {fabs(right.x) * width + fabs(up.x) * height + radius,
                    fabs(right.y) * width + fabs(up.y) * height + radius,
                    fabs(right.z) * width + fabs(up.z) * height + radius};
    LightBounds light = {.box = {vector_sub(centre, reach), vector_add(centre, reach)},
                         .axis = vector_cross(up, right),
                         .power = (lamp->color.x + lamp->color.y + lamp->color.z) / 3,
                         .has_lamp_area = width > 0 || radius > 0,
                         .emitter = {width > 0 ? EMITTER_RECT : EMITTER_SPHERE, index, 0, 0}};
    if (width > 0) {
        light.power *= 4 * width * height;
        return light;
    }
    /* The tree expects a cosine's falloff beyond the spread, which half the cone's angle leaves room for. */
    double outer = lamp->cone_scale > 0 ? acos(greater(-1, -lamp->cone_offset / lamp->cone_scale)) : M_PI;
    light.spread = outer > 2.5 ? M_PI : outer / 2;
    if (lamp->profile != NONE) {
        const KernelTexture *profile = &scene->textures[lamp->profile];
        double sum = 0;
        for (size_t i = 0; i < (size_t)profile->width * profile->height; i++) sum += profile->words[i];
        light.power *= sum / ((double)profile->width * profile->height);
    }
    return light;
}

static photic_status add_light(Flattener *flattener, LightList *lights, LightBounds light) {
    if (!(light.power > 1e-30)) return PHOTIC_OK;
    if (lights->count == MOST_EMITTERS)
        return fail(flattener->error, PHOTIC_INVALID, "the scene has more than %d lamps and emissive triangles",
                    MOST_EMITTERS);
    LightBounds *entry = array_push(flattener->flat->host.memory, lights);
    if (entry) *entry = light;
    return entry ? PHOTIC_OK : PHOTIC_OUT_OF_MEMORY;
}

static bool slot_glows(const KernelScene *scene, const KernelInstance *instance, uint32_t slot) {
    return scene->materials[scene->slots[instance->first_slot + slot]].flags & MATERIAL_EMISSION;
}

static Key key_with_texture(const Flattener *flattener, Key key, uint32_t index) {
    const KeyedTexture *keyed = &flattener->textures.items[index];
    key = key_with_value(key_with_value(key, keyed->texture.to_u), keyed->texture.to_v);
    return key_with(key_with(key, keyed->texture.flags), keyed->image_key);
}

static Key key_with_material(const Flattener *flattener, Key key, KernelMaterial material) {
    material.key = 0;
    for (int map = 0; map < MAP_COUNT; map++)
        if (material.map_bits[map / 32] >> map % 32 & 1) key = key_with_texture(flattener, key, material.maps[map]);
    return key_with_value(key, material);
}

/* Gives each instance that glows its entries of triangle_emitters, and adds all that decides its light to the key. */
static photic_status number_triangles(Flattener *flattener, size_t *table_size, Key *key) {
    const KernelScene *scene = &flattener->flat->kernel;
    for (uint32_t i = 0; scene->material_flags & MATERIAL_EMISSION && i < scene->instance_count; i++) {
        KernelInstance *instance = &flattener->instances[i];
        const MeshMark *mark = &flattener->flat->mesh_marks[instance->mesh];
        bool glows = false;
        for (uint32_t slot = 0; slot < mark->slot_count; slot++) {
            if (!slot_glows(scene, instance, slot)) continue;
            glows = true;
            *key = key_with_material(flattener, key_with(*key, slot),
                                     scene->materials[scene->slots[instance->first_slot + slot]]);
        }
        if (!glows) continue;
        instance->first_emitter = (uint32_t)*table_size;
        *key = key_with_value(key_with(key_with(*key, i), instance_key(flattener->flat, instance)), *instance);
        *table_size += scene->meshes[instance->mesh].triangle_count;
        if (*table_size > INT32_MAX)
            return fail(flattener->error, PHOTIC_INVALID, "the objects that glow have more than %d triangles",
                        INT32_MAX);
    }
    return PHOTIC_OK;
}

static photic_status list_triangles(Flattener *flattener, LightList *lights) {
    const KernelScene *scene = &flattener->flat->kernel;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const KernelInstance *instance = &scene->instances[i];
        const KernelMesh *mesh = &scene->meshes[instance->mesh];
        for (uint32_t triangle = 0; instance->first_emitter != NONE && triangle < mesh->triangle_count; triangle++)
            if (slot_glows(scene, instance, mesh->triangles[triangle].slot))
                TRY(add_light(flattener, lights, bound_triangle(scene, i, triangle)));
    }
    return PHOTIC_OK;
}

/* `lights` has the lamps already. */
static photic_status build_emitters(Flattener *flattener, LightList *lights) {
    KernelScene *scene = &flattener->flat->kernel;
    size_t table_size = 0;
    Key key = KEY_OF_EMITTERS;
    for (const LightBounds *lamp = lights->items; lamp < array_end(lights); lamp++)
        key = key_with_value(key_with_value(key_with(key, lamp->emitter.owner), scene->lamps[lamp->emitter.owner]),
                             lamp->power);
    TRY(number_triangles(flattener, &table_size, &key));
    if (flat_recall_array(flattener, key, scene->triangle_emitters) &&
        flat_recall_array(flattener, key + 1, scene->emitters) &&
        flat_recall_array(flattener, key + 2, scene->light_nodes))
        return PHOTIC_OK;

    TRY(list_triangles(flattener, lights));
    uint32_t count = (uint32_t)lights->count;
    uint32_t *table = flat_kept_array(flattener, key, scene->triangle_emitters, table_size);
    Emitter *emitters = flat_kept_array(flattener, key + 1, scene->emitters, count);
    LightNode *nodes = flat_kept_array(flattener, key + 2, scene->light_nodes, count ? 2 * count - 1 : 0);
    if (!table || !emitters || !nodes) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < table_size; i++) table[i] = NONE;
    if (!count) return PHOTIC_OK;
    build_light_tree(lights->items, count, nodes);

    for (uint32_t i = 0; i < count; i++) {
        Emitter emitter = emitters[i] = lights->items[i].emitter;
        if (emitter.kind == EMITTER_TRIANGLE)
            table[scene->instances[emitter.owner].first_emitter + emitter.triangle] = i;
    }
    return PHOTIC_OK;
}

photic_status flatten_emitters(Flattener *flattener, const Lamp *lamps, uint32_t lamp_count) {
    LightList lights = {0};
    KernelScene *scene = &flattener->flat->kernel;
    photic_status status = PHOTIC_OK;
    for (uint32_t i = 0; i < lamp_count && status == PHOTIC_OK; i++)
        status = add_light(flattener, &lights, bound_lamp(scene, &lamps[i], i));
    if (status == PHOTIC_OK) status = build_emitters(flattener, &lights);
    memory_free(lights.items);
    TRY(status);
    scene->light_node_count = (uint32_t)(memory_size(scene->light_nodes) / sizeof(LightNode));
    scene->has_lamp_area = scene->light_node_count && scene->light_nodes->next & NODE_HAS_LAMP_AREA;
    flattener->flat->stats.lights += (scene->light_node_count + 1) / 2;
    return PHOTIC_OK;
}
