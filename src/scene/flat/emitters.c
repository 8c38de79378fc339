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

/* Counts the entries of triangle_emitters in `table_size`. */
static photic_status list_triangles(Flattener *flattener, LightList *lights, size_t *table_size) {
    const KernelScene *scene = &flattener->flat->kernel;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        KernelInstance *instance = &flattener->instances[i];
        const Mesh *mesh = prepared_mesh(flattener->scene, &flattener->flat->prepared, instance->mesh);
        bool glows = false;
        for (uint32_t slot = 0; slot < mesh->slot_count; slot++) glows |= slot_glows(scene, instance, slot);
        if (!glows) continue;
        instance->first_emitter = (uint32_t)*table_size;
        *table_size += mesh->triangle_count;
        if (*table_size > INT32_MAX)
            return fail(flattener->error, PHOTIC_INVALID, "the objects that glow have more than %d triangles",
                        INT32_MAX);
        for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++)
            if (slot_glows(scene, instance, mesh->triangles[triangle].slot))
                TRY(add_light(flattener, lights, bound_triangle(scene, i, triangle)));
    }
    return PHOTIC_OK;
}

static photic_status build_emitters(Flattener *flattener, const Lamp *lamps, uint32_t lamp_count, LightList *lights) {
    KernelScene *scene = &flattener->flat->kernel;
    size_t table_size = 0;
    for (uint32_t i = 0; i < lamp_count; i++) TRY(add_light(flattener, lights, bound_lamp(scene, &lamps[i], i)));
    TRY(list_triangles(flattener, lights, &table_size));
    uint32_t count = (uint32_t)lights->count;
    scene->light_node_count = count ? 2 * count - 1 : 0;
    flattener->flat->stats.lights += count;

    uint32_t *table = flat_array(flattener, scene->triangle_emitters, table_size);
    Emitter *emitters = flat_array(flattener, scene->emitters, count);
    LightNode *nodes = flat_array(flattener, scene->light_nodes, scene->light_node_count);
    if (!table || !emitters || !nodes) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < table_size; i++) table[i] = NONE;
    if (!count) return PHOTIC_OK;
    build_light_tree(lights->items, count, nodes);
    scene->has_lamp_area = (nodes->next & NODE_HAS_LAMP_AREA) != 0;
    for (uint32_t i = 0; i < count; i++) {
        Emitter emitter = emitters[i] = lights->items[i].emitter;
        if (emitter.kind == EMITTER_TRIANGLE)
            table[scene->instances[emitter.owner].first_emitter + emitter.triangle] = i;
    }
    return PHOTIC_OK;
}

photic_status flatten_emitters(Flattener *flattener, const Lamp *lamps, uint32_t lamp_count) {
    LightList lights = {0};
    photic_status status = build_emitters(flattener, lamps, lamp_count, &lights);
    memory_free(lights.items);
    return status;
}
