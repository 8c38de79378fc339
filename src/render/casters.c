#include "render/casters.h"

#include <stdlib.h>

#define LANES 1
#include "kernel/light/lights.h"

enum { PROBES = 256, PROBE_SAMPLES = 8 };

/* A light is the photons' if its radiance is so many times the usual irradiance. Scattered rays would meet it less than
 * once in a hundred. */
#define BRIGHTNESS 40

static bool slot_casts(const KernelScene *scene, const KernelInstance *instance, uint32_t slot) {
    return scene->materials[scene->slots[instance->first_slot + slot]].flags & MATERIAL_CASTS;
}

static bool instance_casts(const FlatScene *flat, const KernelInstance *instance) {
    bool casts = false;
    for (uint32_t slot = 0; slot < flat->mesh_marks[instance->mesh].slot_count; slot++)
        casts |= slot_casts(&flat->kernel, instance, slot);
    return casts && flat->kernel.meshes[instance->mesh].triangle_count > 0;
}

/* `place` runs from 0 to 1 across the bounds of its mesh. */
static vec3 point_in(const FlatScene *flat, const KernelInstance *instance, vec3 place) {
    Box box = flat->mesh_marks[instance->mesh].bounds;
    vec3 low = make3(box.min.x, box.min.y, box.min.z), high = make3(box.max.x, box.max.y, box.max.z);
    Affine to_world = {{instance->to_world[0], instance->to_world[1], instance->to_world[2]}};
    return affine_point(&to_world, add(low, mul(sub(high, low), place)));
}

/* The first guess at a caster's share: it grows with its size in the view, up to a limit. */
static double apparent_size(const FlatScene *flat, const KernelCamera *camera, const KernelInstance *instance) {
    double size = length(sub(point_in(flat, instance, grey(1)), point_in(flat, instance, grey(0))));
    double distance = length(sub(point_in(flat, instance, grey(0.5f)), broadcast(camera->position)));
    return size > 0 && size + distance < 1e30 ? pow(size / (size + distance), 1.5) : 1e-12;
}

/* From weights to where each part ends. With no weight at all, the parts are even. */
static void sum_shares(double *shares, size_t count) {
    for (size_t i = 1; i < count; i++) shares[i] += shares[i - 1];
    double total = shares[count - 1];
    for (size_t i = 0; i < count; i++) shares[i] = total > 0 ? shares[i] / total : (double)(i + 1) / (double)count;
}

static int by_value(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The irradiance at a point, from all sides and with no shadows. Raises *brightest to the radiance of the lights. */
static float probe_light(const KernelScene *scene, vec3 point, uint32_t probe, float *brightest) {
    const KernelSampler settings = {SAMPLER_SOBOL, 0, 0};
    Receiver receiver = {point, grey(0), 0};
    float sum = 0;
    for (uint32_t i = 0; i < PROBE_SAMPLES; i++) {
        LightSample light;
        sample_lights(scene, true, &receiver, sample_3d(sampler_for(&settings, probe, i, 0), DIMENSION_LIGHT), &light);
        if (!(light.density > 0)) continue;
        sum += average(light.radiance) / light.density;
        *brightest = fmaxf(*brightest, light.is_singular ? ENDLESS : average(light.radiance));
    }
    return sum / PROBE_SAMPLES;
}

/* The median irradiance between the camera and the casters, of the places that have any. */
static float usual_irradiance(const FlatScene *flat, const KernelCamera *camera, const KernelLearning *learning,
                              float *brightest) {
    float irradiances[PROBES];
    size_t count = 0, caster = 0;
    for (uint32_t probe = 0, stream = 0; probe < PROBES; probe++) {
        while (learning->caster_shares[caster] < (probe + 0.5) / PROBES) caster++;
        float x = next_noise(&stream), y = next_noise(&stream), z = next_noise(&stream);
        vec3 point = point_in(flat, &flat->kernel.instances[learning->casters[caster].instance], make3(x, y, z));
        float at_caster = probe_light(&flat->kernel, point, probe, brightest);
        point = mix3(point, broadcast(camera->position), next_noise(&stream));
        float between = probe_light(&flat->kernel, point, probe, brightest);
        irradiances[count] = between > 0 ? between : at_caster;
        count += irradiances[count] > 0 && irradiances[count] < ENDLESS;
    }
    qsort(irradiances, count, sizeof *irradiances, by_value);
    return count ? irradiances[count / 2] : 0;
}

/* Probes may miss a narrow beam, and without photons a point's caustics would be lost. Returns its irradiance at the
 * distance of the camera, or 0. */
static float point_lamp_irradiance(const KernelScene *scene, const KernelCamera *camera) {
    float irradiance = 0;
    for (uint32_t i = 0; i < (scene->light_node_count + 1) / 2; i++) {
        if (scene->emitters[i].kind != EMITTER_SPHERE) continue;
        const Lamp *lamp = &scene->lamps[scene->emitters[i].owner];
        float distance = length(sub(xyz(lamp->position), broadcast(camera->position)));
        if (lamp->position.w <= 0.01f * distance)
            irradiance = fmaxf(irradiance, average(xyz(lamp->color)) / (distance > 0 ? distance * distance : 1));
    }
    return irradiance;
}

static void weigh_triangles(const KernelScene *scene, const KernelInstance *instance, double *shares) {
    const KernelMesh *mesh = &scene->meshes[instance->mesh];
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const Triangle *triangle = &mesh->triangles[i];
        if (shares[i] > 0 || !slot_casts(scene, instance, triangle->slot)) continue;
        Vector corners[3];
        for (int j = 0; j < 3; j++) corners[j] = vector_of_floats(mesh->vertices[triangle->corners[j]].position);
        double area =
            vector_length(vector_cross(vector_sub(corners[1], corners[0]), vector_sub(corners[2], corners[0])));
        shares[i] = isfinite(area) ? area : 0;
    }
}

/* The instances of a mesh share its table, which has the slots that cast in any of them. */
typedef struct MeshUse {
    size_t first_share;
    bool is_used;
    uint64_t weighed_slots; /* a bit for each of the first 64 */
} MeshUse;

static bool has_new_slots(const FlatScene *flat, const KernelInstance *instance, MeshUse *use) {
    uint64_t before = use->weighed_slots;
    uint32_t count = flat->mesh_marks[instance->mesh].slot_count;
    for (uint32_t slot = 0; slot < count && slot < 64; slot++)
        use->weighed_slots |= (uint64_t)slot_casts(&flat->kernel, instance, slot) << slot;
    return count > 64 || use->weighed_slots != before;
}

static bool share_triangles(const FlatScene *flat, uint32_t caster_count, KernelLearning *learning) {
    const KernelScene *scene = &flat->kernel;
    MeshUse *uses = allocate(flat->host.memory, MeshUse, scene->mesh_count);
    if (!uses) return false;
    size_t total = 0;
    for (Caster *caster = learning->casters; caster < learning->casters + caster_count; caster++) {
        uint32_t mesh = scene->instances[caster->instance].mesh;
        caster->triangle_count = scene->meshes[mesh].triangle_count;
        if (!uses[mesh].is_used) {
            uses[mesh] = (MeshUse){total, true, 0};
            total += caster->triangle_count;
        }
        caster->first_share = (uint32_t)uses[mesh].first_share;
    }
    double *shares = learning->triangle_shares =
        total <= UINT32_MAX ? allocate(flat->host.memory, double, total) : NULL;
    for (const Caster *caster = learning->casters; shares && caster < learning->casters + caster_count; caster++) {
        const KernelInstance *instance = &scene->instances[caster->instance];
        if (has_new_slots(flat, instance, &uses[instance->mesh]))
            weigh_triangles(scene, instance, shares + caster->first_share);
    }
    for (uint32_t mesh = 0; shares && mesh < scene->mesh_count; mesh++)
        if (uses[mesh].is_used) sum_shares(shares + uses[mesh].first_share, scene->meshes[mesh].triangle_count);
    memory_free(uses);
    return shares;
}

bool find_casters(const FlatScene *flat, const KernelCamera *camera, bool takes_all_lights, KernelLearning *learning,
                  CausticSources *sources) {
    const KernelScene *scene = &flat->kernel;
    *sources = (CausticSources){0};
    if (!(scene->material_flags & MATERIAL_CASTS) || !present_groups(scene)) return true;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++) count += instance_casts(flat, &scene->instances[i]);
    if (!count) return true;
    learning->casters = allocate(flat->host.memory, Caster, count);
    learning->caster_shares = allocate(flat->host.memory, double, count);
    if (!learning->casters || !learning->caster_shares) return false;
    for (uint32_t i = 0, next = 0; i < scene->instance_count; i++) {
        if (!instance_casts(flat, &scene->instances[i])) continue;
        learning->caster_shares[next] = apparent_size(flat, camera, &scene->instances[i]);
        learning->casters[next++].instance = i;
    }
    sum_shares(learning->caster_shares, count);

    float brightest = 0, irradiance = usual_irradiance(flat, camera, learning, &brightest);
    float from_points = point_lamp_irradiance(scene, camera);
    if (irradiance == 0) irradiance = from_points;
    float least_radiance = takes_all_lights ? 0 : BRIGHTNESS * irradiance;
    if (!(irradiance > 1e-25f) || (brightest <= least_radiance && from_points == 0)) return true;
    *sources = (CausticSources){count, least_radiance, 0.1f * irradiance};
    return share_triangles(flat, count, learning);
}
