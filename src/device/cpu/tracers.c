/* A scene on the CPU: which tracer its rays take, and what each keeps of the previous commit. */
#include "base/watch.h"
#include "device/cpu/objects.h"

void cpu_destroy_scene(DeviceScene *scene) {
    CpuScene *own = (CpuScene *)scene;
    embree_free(&own->embree);
    stream_trees_free(&own->streamed);
    memory_free(own);
}

static TreeBuilder builder_for(const CpuDevice *cpu, const FlatScene *flat) {
    return (TreeBuilder){.host = flat->host, .embree = cpu->embree, .spatial_splits = cpu->spatial_splits};
}

static photic_status build_scene(const CpuDevice *cpu, const FlatScene *flat, CpuScene *previous, CpuScene *scene,
                                 photic_error *error) {
    bool may_stream = cpu->tracer != PHOTIC_TRACER_EMBREE && cpu->width.lanes >= LEAST_STREAM_LANES;
    StreamTrees *streamed = previous && previous->streamed.quads ? &previous->streamed : NULL;
    EmbreeTrees *embree = previous && previous->embree.scene.top ? &previous->embree : NULL;
    Key key = embree ? embree_key(flat) : 0;
    bool is_same = key && key == previous->embree_key;
    scene->stream_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    scene->paths_before_stream = cpu->tracer == PHOTIC_TRACER_STREAM ? 0
                                 : may_stream ? paths_before_stream(flat, flat->is_live || (previous && !is_same))
                                              : UINT64_MAX;
    TreeBuilder builder = builder_for(cpu, flat);
    if (scene->paths_before_stream == 0) {
        if (embree) embree_free(embree);
        embree = NULL;
        photic_status status = stream_trees_build(&builder, flat, streamed, &scene->streamed, error);
        if (cpu->tracer == PHOTIC_TRACER_STREAM || status != PHOTIC_UNAVAILABLE) return status;
        scene->paths_before_stream = UINT64_MAX;
    }
    scene->embree_key = embree_key(flat);
    if (!embree || !is_same) return embree_build(cpu->embree, flat, cpu->spatial_splits, embree, &scene->embree, error);
    scene->embree = *embree;
    scene->embree.scenes_built = 0;
    *embree = (EmbreeTrees){.mesh_count = 0};
    scene->has_tried_stream = streamed;
    return streamed ? stream_trees_build(&builder, flat, streamed, &scene->streamed, error) : PHOTIC_OK;
}

photic_status cpu_create_scene(Device *device, const FlatScene *flat, DeviceScene *previous, DeviceScene **scene,
                               photic_error *error) {
    CpuDevice *cpu = (CpuDevice *)device;
    CpuScene *own = allocate(device->host.memory, CpuScene, 1);
    if (!own) return out_of_memory(error);
    own->base = (DeviceScene){device, flat, {0}};
    FloatMode mode = enter_kernel_float_mode();
    photic_status status = build_scene(cpu, flat, (CpuScene *)previous, own, error);
    restore_float_mode(mode);
    own->base.bvh = scene_bvh_figures(&own->streamed.bvh);
    own->base.bvh.trees_built += own->embree.scenes_built;
    bool streams = own->paths_before_stream == 0;
    if (status == PHOTIC_OK)
        *scene = &own->base;
    else
        cpu_destroy_scene(&own->base);
    if (status == PHOTIC_OUT_OF_MEMORY)
        memory_note_need(device->host.memory, streams ? wide_tree_bytes(flat).building : embree_building_bytes(flat));
    return status;
}

TreeBytes cpu_late_tree(const DeviceScene *scene, double paths) {
    const CpuScene *own = (const CpuScene *)scene;
    bool is_due = own->embree.scene.top && !own->has_tried_stream && paths > (double)own->paths_before_stream;
    return is_due && own->paths_before_stream != UINT64_MAX ? wide_tree_bytes(scene->flat) : (TreeBytes){0};
}

/* Where the tree cannot be built, or the budget cannot spare it, Embree simply goes on. False if it was cancelled. */
static bool try_stream(CpuScene *scene, const atomic_bool *cancel) {
    const FlatScene *flat = scene->base.flat;
    Watch watch = {.cancel = (atomic_bool *)cancel};
    TreeBuilder builder = builder_for((CpuDevice *)scene->base.device, flat);
    builder.host.watch = &watch;
    FloatMode mode = enter_kernel_float_mode();
    pthread_mutex_lock(&scene->stream_lock);
    if (!scene->has_tried_stream)
        scene->has_tried_stream = !memory_can_spare(flat->host.memory, wide_tree_bytes(flat).building) ||
                                  stream_trees_build(&builder, flat, NULL, &scene->streamed, NULL) != PHOTIC_CANCELLED;
    pthread_mutex_unlock(&scene->stream_lock);
    restore_float_mode(mode);
    return scene->has_tried_stream;
}

/* The tracers round differently, so the pass alone decides: a resumed render then chooses as an unbroken one does. */
bool cpu_choose_tracer(CpuScene *scene, const Pass *pass, bool *streams) {
    bool is_due = pass->earlier_paths >= scene->paths_before_stream;
    if (is_due && scene->embree.scene.top && !try_stream(scene, pass->cancel)) return false;
    *streams = is_due && scene->streamed.quads;
    return true;
}
