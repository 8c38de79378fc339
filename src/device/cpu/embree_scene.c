#include "device/cpu/embree_scene.h"
#include "base/parallel.h"
#include "base/text.h"
#include "device/cpu/filters.h"
#include "device/placement.h"

photic_status embree_status(RTCDevice device, photic_error *error) {
    enum RTCError code = rtcGetDeviceError(device);
    if (code == RTC_ERROR_NONE) return PHOTIC_OK;
    if (code == RTC_ERROR_OUT_OF_MEMORY) return out_of_memory(error);
    return fail(error, PHOTIC_FAILED, "Embree failed: %s", rtcGetErrorString(code));
}

/* Once Embree has the memory it cannot be refused. */
static bool count_memory(void *memory, ssize_t bytes, bool is_taken) {
    if (is_taken) memory_count_taken(memory, bytes);
    return is_taken || memory_count(memory, bytes);
}

photic_status embree_open(const Host *host, RTCDevice *device, photic_error *error) {
    /* `threads` would cap TBB for the whole process. Reserving the other cores' slots limits only this device's builds.
     */
    int spare_cores = core_count() - host->threads;
    char settings[64];
    text_format(settings, sizeof settings, "user_threads=%d", spare_cores > 0 ? spare_cores + 1 : 1);
    *device = rtcNewDevice(settings);
    if (!*device) return embree_status(NULL, error);
    rtcSetDeviceMemoryMonitorFunction(*device, count_memory, host->memory);
    return PHOTIC_OK;
}

/* An array shares the kernels' transforms, but inverts one for each ray that enters it. */
enum { MOST_SINGLE_INSTANCES = 1 << 16, MOST_ROOMY_INSTANCES = 1 << 19 };

typedef struct Builder {
    RTCDevice device;
    const KernelScene *scene;
    bool spatial_splits;
    const bool *is_baked;
    bool *has_holes;       /* for each mesh: in some instance */
    RTCScene *mesh_scenes; /* made when first needed */
} Builder;

static RTCScene new_scene(const Builder *builder) {
    RTCScene scene = rtcNewScene(builder->device);
    /* Embree offers spatial splits only with its faster triangle test, which is not watertight. */
    if (scene) rtcSetSceneFlags(scene, builder->spatial_splits ? RTC_SCENE_FLAG_NONE : RTC_SCENE_FLAG_ROBUST);
    if (scene)
        rtcSetSceneBuildQuality(scene, builder->spatial_splits ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM);
    return scene;
}

/* With `instance`, the triangles are put where it shows them. */
static RTCGeometry new_triangles(const Builder *builder, const KernelMesh *mesh, const KernelInstance *instance,
                                 bool has_holes) {
    RTCGeometry geometry = rtcNewGeometry(builder->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry) return NULL;
    if (instance && !instance_is_untransformed(instance)) {
        Vertex *baked = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vertex),
                                                mesh->vertex_count);
        if (baked) bake_vertices(mesh, instance, baked);
    } else {
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh->vertices, 0,
                                   sizeof(Vertex), mesh->vertex_count);
    }
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->triangles, 0,
                               sizeof(Triangle), mesh->triangle_count);
    if (has_holes) {
        rtcSetGeometryIntersectFilterFunction(geometry, filter_hits);
        rtcSetGeometryOccludedFilterFunction(geometry, filter_shadow_hits);
    }
    return geometry;
}

static void attach(RTCScene scene, RTCGeometry geometry, uint32_t mask, uint32_t id) {
    if (!geometry) return;
    rtcSetGeometryMask(geometry, mask);
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, id);
    rtcReleaseGeometry(geometry);
}

static RTCScene mesh_scene(const Builder *builder, uint32_t mesh) {
    RTCScene *scene = &builder->mesh_scenes[mesh];
    if (*scene) return *scene;
    *scene = new_scene(builder);
    if (!*scene) return NULL;
    attach(*scene, new_triangles(builder, &builder->scene->meshes[mesh], NULL, builder->has_holes[mesh]), RAY_SEES_ALL,
           0);
    rtcCommitScene(*scene);
    return *scene;
}

static RTCGeometry new_instance(const Builder *builder, const KernelInstance *instance) {
    RTCScene shown = mesh_scene(builder, instance->mesh);
    RTCGeometry geometry = shown ? rtcNewGeometry(builder->device, RTC_GEOMETRY_TYPE_INSTANCE) : NULL;
    if (!geometry) return NULL;
    rtcSetGeometryInstancedScene(geometry, shown);
    if (instance->motion != NONE) {
        rtcSetGeometryTimeStepCount(geometry, 2);
        rtcSetGeometryTransform(geometry, 1, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, &builder->scene->motions[instance->motion]);
    }
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, instance->to_world);
    return geometry;
}

static RTCGeometry new_array(const Builder *builder, const KernelInstance *first, uint32_t count) {
    RTCScene shown = mesh_scene(builder, first->mesh);
    RTCGeometry geometry = shown ? rtcNewGeometry(builder->device, RTC_GEOMETRY_TYPE_INSTANCE_ARRAY) : NULL;
    if (!geometry) return NULL;
    rtcSetGeometryInstancedScene(geometry, shown);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_TRANSFORM, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, first->to_world,
                               0, sizeof *first, count);
    return geometry;
}

/* How many instances from `first` on could share an array; at least 1. */
static uint32_t run_length(const Builder *builder, uint32_t first) {
    const KernelInstance *all = builder->scene->instances;
    uint32_t end = first;
    while (end < builder->scene->instance_count && !builder->is_baked[end] && all[end].motion == NONE &&
           all[end].mesh == all[first].mesh && !((all[end].flags ^ all[first].flags) & INSTANCE_MASK))
        end++;
    return end > first ? end - first : 1;
}

static RTCGeometry new_geometry(const Builder *builder, uint32_t first, uint32_t count) {
    const KernelInstance *instance = &builder->scene->instances[first];
    if (count > 1) return new_array(builder, instance, count);
    if (!builder->is_baked[first]) return new_instance(builder, instance);
    return new_triangles(builder, &builder->scene->meshes[instance->mesh], instance,
                         instance->flags & INSTANCE_HAS_HOLES);
}

static photic_status fill_scene(const Builder *builder, const EmbreeScene *out, photic_error *error) {
    const KernelScene *scene = builder->scene;
    for (uint32_t i = 0; i < scene->instance_count; i++)
        if (scene->instances[i].flags & INSTANCE_HAS_HOLES) builder->has_holes[scene->instances[i].mesh] = true;
    bool uses_arrays = scene->instance_count > MOST_SINGLE_INSTANCES;
    if (scene->instance_count > MOST_ROOMY_INSTANCES)
        rtcSetSceneFlags(out->top, rtcGetSceneFlags(out->top) | RTC_SCENE_FLAG_COMPACT);
    for (uint32_t first = 0, id = 0, count = 0; first < scene->instance_count; first += count, id++) {
        count = uses_arrays ? run_length(builder, first) : 1;
        out->first_instances[id] = first;
        attach(out->top, new_geometry(builder, first, count), scene->instances[first].flags & INSTANCE_MASK, id);
        TRY(embree_status(builder->device, error));
    }
    rtcCommitScene(out->top);
    return embree_status(builder->device, error);
}

photic_status embree_build(RTCDevice device, const FlatScene *flat, bool spatial_splits, EmbreeScene *scene,
                           photic_error *error) {
    Memory *memory = flat->host.memory;
    size_t mesh_count = flat->kernel.mesh_count;
    bool *is_baked = allocate(memory, bool, flat->kernel.instance_count);
    Builder builder = {device,
                       &flat->kernel,
                       spatial_splits,
                       is_baked,
                       allocate(memory, bool, mesh_count),
                       memory_allocate(memory, mesh_count, sizeof(void *))};
    *scene = (EmbreeScene){new_scene(&builder), allocate(memory, uint32_t, flat->kernel.instance_count)};
    photic_status status = embree_status(device, error);
    if (status == PHOTIC_OK) {
        bool is_ready = scene->first_instances && is_baked && builder.has_holes && builder.mesh_scenes &&
                        choose_baked_instances(flat, is_baked);
        status = is_ready ? fill_scene(&builder, scene, error) : out_of_memory(error);
    }
    for (size_t i = 0; builder.mesh_scenes && i < mesh_count; i++)
        if (builder.mesh_scenes[i]) rtcReleaseScene(builder.mesh_scenes[i]);
    memory_free(builder.mesh_scenes);
    memory_free(builder.has_holes);
    memory_free(is_baked);
    return status;
}
