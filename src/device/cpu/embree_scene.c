#include "device/cpu/embree_scene.h"

#include "base/watch.h"
#include "device/cpu/filters.h"
#include "device/placement.h"

/* An array shares the kernels' transforms, but inverts one for each ray that enters it. */
enum { MOST_SINGLE_INSTANCES = 1 << 16, MOST_ROOMY_INSTANCES = 1 << 19 };

typedef struct Builder {
    RTCDevice device;
    const FlatScene *flat;
    const KernelScene *scene;
    bool spatial_splits;
    const bool *is_baked;
    EmbreeTrees *trees;
    EmbreeTrees *previous;    /* may be NULL */
    KeyTable previous_meshes; /* by identity */
} Builder;

static bool report_progress(void *watch, double done) { return watch_allows(watch, done); }
static bool go_on(void *watch, double done) { return (void)done, watch_allows(watch, 0); }

static RTCScene new_scene(const Builder *builder) {
    RTCScene scene = rtcNewScene(builder->device);
    builder->trees->scenes_built++;
    /* Embree offers spatial splits only with its faster triangle test, which is not watertight. */
    if (scene) rtcSetSceneFlags(scene, builder->spatial_splits ? RTC_SCENE_FLAG_NONE : RTC_SCENE_FLAG_ROBUST);
    if (scene)
        rtcSetSceneBuildQuality(scene, builder->spatial_splits ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM);
    return scene;
}

static void add_end_vertices(RTCGeometry geometry, const KernelMesh *mesh) {
    rtcSetGeometryTimeStepCount(geometry, 2);
    Vertex *ends = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 1, RTC_FORMAT_FLOAT3, sizeof(Vertex),
                                           mesh->vertex_count);
    for (size_t i = 0; ends && i < mesh->vertex_count; i++)
        vector_store(ends[i].position, drifted(mesh->vertices[i], mesh->drifts[i]));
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
    if (mesh->drifts) add_end_vertices(geometry, mesh);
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

/* Takes the previous commit's scene of the same triangles, and refits it if their vertices have moved. */
static void take_over(const Builder *builder, EmbreeMesh *own) {
    size_t index = 0;
    if (!key_table_get(&builder->previous_meshes, own->identity, &index)) return;
    EmbreeMesh *old = &builder->previous->meshes[index];
    bool is_same = old->version == own->version;
    if (!old->scene || old->has_holes != own->has_holes || !(is_same || (own->is_refittable && old->is_refittable)))
        return;
    own->scene = old->scene;
    old->scene = NULL;
    if (is_same) return;
    RTCGeometry geometry = rtcGetGeometry(own->scene, 0);
    rtcSetSceneFlags(own->scene, rtcGetSceneFlags(own->scene) | RTC_SCENE_FLAG_DYNAMIC);
    rtcSetSceneBuildQuality(own->scene, RTC_BUILD_QUALITY_LOW);
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
    rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(geometry);
    rtcCommitScene(own->scene);
}

static RTCScene mesh_scene(const Builder *builder, uint32_t mesh) {
    EmbreeMesh *own = &builder->trees->meshes[mesh];
    if (!own->scene) take_over(builder, own);
    if (own->scene) return own->scene;
    own->scene = new_scene(builder);
    if (!own->scene) return NULL;
    rtcSetSceneProgressMonitorFunction(own->scene, go_on, builder->flat->host.watch);
    attach(own->scene, new_triangles(builder, &builder->scene->meshes[mesh], NULL, own->has_holes), RAY_SEES_ALL, 0);
    rtcCommitScene(own->scene);
    return own->scene;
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
    rtcSetSceneProgressMonitorFunction(out->top, report_progress, builder->flat->host.watch);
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

static void embree_release_top(EmbreeTrees *trees) {
    if (trees->scene.top) rtcReleaseScene(trees->scene.top);
    memory_free(trees->scene.first_instances);
    trees->scene = (EmbreeScene){0};
}

static bool list_meshes(Builder *builder, bool *is_baked) {
    const FlatScene *flat = builder->flat;
    const KernelScene *scene = builder->scene;
    const EmbreeTrees *previous = builder->previous;
    for (size_t i = 0; i < scene->mesh_count; i++)
        builder->trees->meshes[i] =
            (EmbreeMesh){.identity = flat->mesh_marks[i].identity,
                         .version = key_with(flat->mesh_marks[i].version, (uintptr_t)scene->meshes[i].vertices),
                         .is_refittable = flat->mesh_marks[i].moves_in_place && !scene->meshes[i].drifts};
    for (uint32_t i = 0; i < scene->instance_count; i++)
        if (scene->instances[i].flags & INSTANCE_HAS_HOLES)
            builder->trees->meshes[scene->instances[i].mesh].has_holes = true;
    if (!previous && !flat->is_live) return choose_baked_instances(flat, is_baked);
    /* Once a scene is edited, only instances let the next edit be cheap. */
    for (uint32_t i = 0; i < scene->instance_count; i++) is_baked[i] = instance_is_flattened(&scene->instances[i]);
    if (!previous) return true;
    if (!key_table_create(flat->host.memory, previous->mesh_count, &builder->previous_meshes)) return false;
    for (size_t i = 0; i < previous->mesh_count; i++)
        if (previous->meshes[i].scene) key_table_put(&builder->previous_meshes, previous->meshes[i].identity, i);
    return true;
}

photic_status embree_build(RTCDevice device, const FlatScene *flat, bool spatial_splits, EmbreeTrees *previous,
                           EmbreeTrees *trees, photic_error *error) {
    Memory *memory = flat->host.memory;
    if (previous) embree_release_top(previous);
    bool *is_baked = allocate(memory, bool, flat->kernel.instance_count);
    Builder builder = {device, flat, &flat->kernel, spatial_splits, is_baked, trees, previous, {0}};
    *trees = (EmbreeTrees){.meshes = allocate(memory, EmbreeMesh, flat->kernel.mesh_count)};
    trees->mesh_count = trees->meshes ? flat->kernel.mesh_count : 0;
    trees->scene = (EmbreeScene){new_scene(&builder), allocate(memory, uint32_t, flat->kernel.instance_count)};
    photic_status status = embree_status(device, error);
    if (status == PHOTIC_OK) {
        bool is_ready = trees->scene.first_instances && is_baked && trees->meshes && list_meshes(&builder, is_baked);
        status = is_ready ? fill_scene(&builder, &trees->scene, error) : out_of_memory(error);
    }
    memory_free(builder.previous_meshes.entries);
    memory_free(is_baked);
    return status;
}

void embree_free(EmbreeTrees *trees) {
    embree_release_top(trees);
    for (size_t i = 0; i < trees->mesh_count; i++)
        if (trees->meshes[i].scene) rtcReleaseScene(trees->meshes[i].scene);
    memory_free(trees->meshes);
    *trees = (EmbreeTrees){.mesh_count = 0};
}

Key embree_key(const FlatScene *flat) {
    const KernelScene *scene = &flat->kernel;
    /* Arrays read the flat scene's own transforms, which the next one replaces. */
    if (scene->instance_count > MOST_SINGLE_INSTANCES) return 0;
    Key key = 1;
    for (const KernelInstance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++)
        key = key_with(key_with(key, instance_key(flat, instance)),
                       (uintptr_t)scene->meshes[instance->mesh].vertices ^
                           (instance->flags & (INSTANCE_MASK | INSTANCE_HAS_HOLES)));
    return key;
}
