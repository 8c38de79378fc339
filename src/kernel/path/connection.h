/* A light sample whose ray may meet a pane of glass is followed as a path of its own, a connection, in place of a
 * shadow ray. Its throughput is what it delivers if it arrives. path/panes.h takes it through the glass. */
#pragma once
#include "kernel/path/path.h"

KERNEL bool has_panes(const Kernel *kernel) {
    return scene_has(&kernel->scene, MATERIAL_TRANSMISSION) && kernel->view.connects;
}

KERNEL vmask connections_among(const Kernel *kernel, vmask mask, vuint flags) {
    return has_panes(kernel) ? mask & has_bits(flags, PATH_IS_CONNECTION) : no_lanes();
}

/* `place` is one of the FORK_ constants, which count from the end of the slot's forks. */
KERNEL vaddress reserved_fork(const Kernel *kernel, vmask mask, vuint slot, uint32_t place) {
    return locate(mask, kernel->batch.forks, (slot + 1u) * kernel->view.fork_count - 1u - place);
}

/* The light samples that must become connections. A catcher's bare pass sees no glass. */
KERNEL_CALL vmask heads_for_panes(const Kernel *kernel, vmask mask, const Path *path, vec3 origin,
                                  const LightSample *light) {
    vec3 pace = divide(grey(1.0f), add(light->direction, grey(1e-20f)));
    vmask meets = no_lanes();
    for (uint32_t i = 0; i < kernel->scene.pane_box_count; i++) {
        const PaneBox *box = &kernel->scene.pane_boxes[i];
        vec3 low = mul(sub(broadcast(box->min), origin), pace), high = mul(sub(broadcast(box->max), origin), pace);
        meets |= vmax(largest(min3(low, high)), 0.0f) <= vmin(smallest(max3(low, high)), light->distance);
    }
    return mask & meets & invert(is_bare_pass(path->flags));
}

/* Turns the shadow ray that `path` has just cast into a connection, which waits until the path's step is over. Its
 * vertex is where it must end, its density its reach, and its normal holds the shadow ray's lesson and light group. */
KERNEL_CALL void park_connection(const Kernel *kernel, vmask mask, Path *path, uint32_t place) {
    vquad origin = quad_field(path->record, PathRecord, shadow.origin);
    path->origin = xyz(origin);
    path->direction = xyz(quad_field(path->record, PathRecord, shadow.direction));
    vquad light = quad_field(path->record, PathRecord, shadow.light);
    path->throughput = xyz(light);
    path->normal.x = light.w;
    path->normal.y = from_bits(bits_of(quad_field(path->record, PathRecord, shadow.identity).w) >> SHADOW_GROUP_SHIFT);
    path->distance = path->density = origin.w;
    path->vertex = add_scaled(path->origin, path->direction, choose(origin.w < ENDLESS, origin.w, 0.0f));
    path->flags = (path->flags & (uint32_t)(PATH_PLANE | PATH_CHANNEL | PATH_IN_MEDIUM | PATH_MEETS_HOLES)) |
                  (uint32_t)PATH_IS_CONNECTION;
    path->step += 1u;
    write_state(&kernel->scene, mask, reserved_fork(kernel, mask, path->slot, place), path);
}

/* Which paths have parked a connection since this was last asked. */
KERNEL vmask take_parked(const Kernel *kernel, vmask mask, Path *path) {
    if (!has_panes(kernel)) return no_lanes();
    mask &= has_bits(path->flags, PATH_HAS_PARKED);
    path->flags &= ~(uint32_t)PATH_HAS_PARKED;
    return mask;
}

/* After store_path: the connection goes first, so that no more than one waits for each place, and so that its light
 * arrives when a shadow ray's would. Returns the slots that have a ray. */
KERNEL_SHARED vmask start_connections(const Kernel *kernel, vmask mask, vmask has_ray, vuint slot, uint32_t place) {
    Path path;
    load_path(kernel, mask, slot, &path);
    if (any_lane(mask & has_ray)) fork_path(kernel, mask & has_ray, &path, &path);
    vuint waiting = choose_uint(has_ray, path.flags & (uint32_t)PATH_FORKS, 0u);
    read_state(&kernel->scene, reserved_fork(kernel, mask, slot, place), &path);
    path.flags |= waiting;
    write_state(&kernel->scene, mask, path.record, &path);
    return has_ray | mask;
}
