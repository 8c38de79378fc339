/* What the camera's paths take from the photon map. */
#pragma once
#include "kernel/bsdf/shading_frame.h"
#include "kernel/caustics/map.h"
#include "kernel/caustics/partition.h"
#include "kernel/medium/phase.h"
#include "kernel/path/guide.h"

/* Tells the bins how much their photons' noise shows: `light` reaches the pixel, and `share` of its square is noise. */
KERNEL_CALL void learn_from_photons(const Kernel *kernel, vmask mask, vuint pixel, vuint bin, vec3 light,
                                    vfloat share) {
    const float largest_yield = 10.0f; /* so that one firefly does not draw all photons after it */
    vec3 sensitivity = pixel_sensitivity(kernel, mask, pixel);
    vfloat yield =
        choose(sensitivity.x > 0.0f, dot(light, sensitivity), average(light) / kernel->plan.photons.typical_radiance);
    vfloat lesson = vmin(square(yield) * share, largest_yield * largest_yield) * BIN_LESSON_UNIT;
    FOR_EACH_LANE (lane, mask & (lesson >= 1.0f))
        add_atomically(&kernel->learning.bin_lessons[LANE(bin, lane)].variance, (uint64_t)(int64_t)LANE(lesson, lane));
}

/* A pixel's samples share a cell's noise, so their spread does not show it. This is what their variance lacks. */
KERNEL vfloat shared_variance(const Kernel *kernel, vec3 light, const CellContent *cell) {
    return square(vmin(luminance(light), 1e15f)) * (kernel->plan.photons.sharing - 1) / vmax(cell->count, 1.0f);
}

KERNEL_SHARED void gather_group_cells(const Kernel *kernel, vmask mask, vuint slot, vuint plane, CellKey key,
                                      vec3 weight) {
    for (uint32_t group = 1; group <= kernel->view.light_group_count; group++) {
        CellContent cell;
        read_cell(kernel, mask, group_key(key, splat_uint(group)), &cell);
        add_to_light_group(kernel, cell.is_lit, slot, plane, splat_uint(group), mul(cell.light, weight));
    }
}

/* What photons have brought straight to the pixel. Each of its samples starts with that. */
KERNEL_SHARED vquad traced_light(const Kernel *kernel, vmask mask, vuint pixel) {
    CellContent cell;
    read_cell(kernel, mask, pixel_key(pixel), &cell);
    return with_w(cell.light, shared_variance(kernel, cell.light, &cell));
}

/* `weight` turns the cell's light into radiance. `is_shared`: the pixel's other samples read much the same cell. */
KERNEL_CALL void gather_cell(const Kernel *kernel, vmask mask, const Path *path, const CellContent *cell, vec3 weight,
                             vmask is_shared) {
    vec3 light = mul(mul(cell->light, weight), path->throughput);
    if (kernel->view.light_group_count)
        gather_group_cells(kernel, mask, path->slot, path_plane(path->flags), cell->key, mul(weight, path->throughput));
    float samples = (float)kernel->batch.samples;
    learn_from_photons(kernel, mask, path->pixel, cell->witness.bin, light,
                       choose(is_shared, 1.0f, 1.0f / samples) / (samples * cell->count));
    Quad scrap;
    vaddress output = locate_output(kernel, mask, path->slot, path_plane(path->flags));
    vquad sum = load_quad(output, 0);
    store_quad(writable(mask, output, &scrap), 0,
               with_w(add(xyz(sum), light), sum.w + choose(is_shared, shared_variance(kernel, light, cell), 0.0f)));
}

typedef struct Landing {
    vec3 position, normal;
} Landing;

/* Photons and paths have times of their own, so they meet where a moving surface was at first. */
KERNEL_CALL Landing find_landing(const KernelScene *scene, vmask mask, const Path *path, const Surface *surface,
                                 vmask is_back) {
    Landing landing = {surface->position, surface->normal};
    vmask moves = mask & (surface->face.motion != NONE);
    if (scene->motions && any_lane(moves)) {
        Surface first;
        load_triangle(scene, moves, path->instance, path->triangle, splat(0.0f), &first);
        place_on_triangle(&first, surface->u, surface->v);
        landing.position = choose3(moves, first.position, landing.position);
        landing.normal = choose3(moves, first.normal, landing.normal);
    }
    landing.normal = negate_where(is_back, landing.normal);
    return landing;
}

/* From the flux on a triangle to the radiance that its rough lobes send to the viewer. */
KERNEL_CALL vec3 photon_response(const Material *material, const Viewpoint *view, const Bsdf *bsdf, vmask mask,
                                 vec3 incoming, vmask from_behind) {
    const float most_gain = 8.0f; /* from a shading normal that faces grazing light */
    Scattering scattering = evaluate_bsdf(bsdf, mask, incoming, from_behind);
    vfloat cosine = vmax(vabs(dot(incoming, view->flat_normal)), vabs(dot(incoming, bsdf->diffuse.normal)) / most_gain);
    return scale(scattering.value,
                 safe_ratio(rough_part(material, bsdf, mask, incoming, from_behind, scattering.density), cosine));
}

/* `front` and `back` are the lanes that take photons from the viewer's side and from the other. */
KERNEL_CALL void gather_photons(const Kernel *kernel, vmask front, vmask back, vmask ends_walk, const Path *path,
                                const Material *material, const Viewpoint *view, const Bsdf *bsdf) {
    front = except(front, (path->step == 0u) & can_be_traced_to_camera(kernel, material));
    if (!any_lane(front | back)) return;
    vmask is_coarse = has_bits(path->flags, PATH_HAS_GATHERED) | (ends_walk & (path->bounces > 1u));
    Landing landing = find_landing(&kernel->scene, front | back, path, material->surface, view->is_back);
    vfloat level = vfloor(cell_level(kernel, landing.position, is_coarse));
    GridAxis axis = axis_near(kernel, landing.normal, false);
    vuint bounces = path->bounces + choose_uint(ends_walk, 0u, 1u);
    NOT_UNROLLED for (int side = 0; side < 2; side++) {
        vmask from_behind = lanes_if(side), mask = side ? back : front;
        if (!any_lane(mask)) continue;
        CellContent cell;
        vec3 normal = negate_where(from_behind, landing.normal);
        read_cell(kernel, mask, surface_cell(kernel, landing.position, normal, axis, level, is_coarse).key, &cell);
        mask = cell.is_lit & (bounces + cell.witness.bounces <= kernel->view.bounces);
        if (any_lane(mask))
            gather_cell(kernel, mask, path, &cell,
                        photon_response(material, view, bsdf, mask, cell.witness.incoming, from_behind),
                        invert(is_coarse | ends_walk));
    }
}

/* For a path that has collided at its vertex, and has counted that bounce and its albedo. */
KERNEL_CALL void gather_photons_in_fog(const Kernel *kernel, vmask mask, const Path *path, vuint volume,
                                       vfloat extinction, vfloat anisotropy) {
    CellContent cell;
    vfloat level = vfloor(cell_level(kernel, path->vertex, all_lanes()));
    read_cell(kernel, mask, fog_cell(kernel, path->vertex, volume, level).key, &cell);
    mask = cell.is_lit & (path->bounces + cell.witness.bounces <= kernel->view.bounces);
    if (!any_lane(mask)) return;
    vfloat phase = henyey_greenstein(anisotropy, dot(path->direction, cell.witness.incoming));
    gather_cell(kernel, mask, path, &cell, grey(safe_ratio(phase, extinction)), no_lanes());
}
