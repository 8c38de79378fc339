/* The photon map: a hash table of cells, which photons add to in integers and camera paths read. Nothing is sorted, and
 * memory goes with the cells that are lit, not with the photons. */
#pragma once
#include "kernel/sampler.h"

/* Paths that have met a rough lobe, and those in fog, read larger cells. */
#define COARSE_CELLS 6.0f
/* A cell's sums count so many for the typical radiance. */
#define CELL_UNITS 0x1p26f

enum { CELL_PIXEL = 6, CELL_FOG = 7, CELL_KINDS = 8 }; /* kinds below these are the ways that a surface faces */
enum { MOST_PROBES = 512, MOST_PHOTON_BOUNCES = 255 };

typedef struct CellKey {
    vuint low, high;
} CellKey;

KERNEL CellKey cell_key(vuint x, vuint y, vuint z, vuint kind) {
    vuint first = hash_with(hash(x), y), second = hash_with(hash(z), kind);
    CellKey key = {hash_with(first, second), hash_with(hash_with(second, x), first) | 1u};
    return key;
}

KERNEL CellKey pixel_key(vuint pixel) {
    return cell_key(pixel, splat_uint(0u), splat_uint(0u), splat_uint((uint32_t)CELL_PIXEL));
}

/* Cells have sides in powers of two, near to what a pixel covers there. This is the power before it is rounded down. */
KERNEL_CALL vfloat cell_level(const Kernel *kernel, vec3 position, vmask is_coarse) {
    const PhotonPlan *plan = &kernel->plan.photons;
    vec3 offset = sub(position, broadcast(kernel->view.camera.position));
    vfloat aside = length(reject(offset, broadcast(kernel->view.camera.back)));
    vfloat side = vmax(vmax(length(offset) * plan->cell_sides[1], aside * plan->cell_sides[2]), plan->cell_sides[0]);
    return vlog(side * choose(is_coarse, COARSE_CELLS, 1.0f)) * 1.442695f + 0.5f + plan->grid_shift[3];
}

typedef struct CellPlace {
    CellKey key;
    vfloat size; /* an area or a volume */
} CellPlace;

KERNEL Frame grid_frame(const PhotonPlan *plan) {
    Frame frame = {broadcast(plan->grid_axes[0]), broadcast(plan->grid_axes[1]), broadcast(plan->grid_axes[2])};
    return frame;
}

KERNEL vfloat cell_side(const PhotonPlan *plan, vfloat level) {
    return vexp((level - plan->grid_shift[3]) * 0.6931472f);
}

KERNEL vec3 grid_point(const Kernel *kernel, vec3 position, vfloat side) {
    const PhotonPlan *plan = &kernel->plan.photons;
    vec3 local = to_local(grid_frame(plan), sub(position, broadcast(kernel->view.camera.position)));
    return add_scaled(broadcast(plan->grid_shift), local, 1.0f / side);
}

KERNEL CellKey grid_key(vec3 point, vuint kind, vfloat level, vmask is_coarse) {
    /* Adding zero turns -0 into 0. */
    vuint size = bits_of(level + 0.0f) ^ choose_uint(is_coarse, 0x100u, 0u);
    return cell_key(bits_of(vfloor(point.x) + 0.0f), bits_of(vfloor(point.y) + 0.0f), bits_of(vfloor(point.z) + 0.0f),
                    size + kind * 0x201u);
}

KERNEL vec3 with_axis_last(vec3 a, vmask is_x, vmask is_y) {
    return choose3(is_x, make3(a.y, a.z, a.x), choose3(is_y, make3(a.z, a.x, a.y), a));
}

/* An axis of the grid, and the cosine of a normal with it. */
typedef struct GridAxis {
    vmask is_x, is_y;
    vfloat cosine;
} GridAxis;

KERNEL GridAxis longest_axis(vec3 extent) {
    vmask is_x = extent.x > vmax(extent.y, extent.z);
    GridAxis axis = {is_x, except(extent.y > extent.z, is_x), largest(extent)};
    return axis;
}

/* The nearest to the normal, or the second nearest. */
KERNEL GridAxis axis_near(const Kernel *kernel, vec3 normal, bool is_second) {
    vec3 extent = abs3(to_local(grid_frame(&kernel->plan.photons), normal));
    GridAxis axis = longest_axis(extent);
    if (!is_second) return axis;
    return longest_axis(make3(choose(axis.is_x, 0.0f, extent.x), choose(axis.is_y, 0.0f, extent.y),
                              choose(axis.is_x | axis.is_y, extent.z, 0.0f)));
}

/* A column of the grid along an axis near to the normal. Heights are those of the surface's plane in the middle of
 * the column, so a flat surface is never cut in two and its area is known. */
KERNEL_CALL CellPlace surface_cell(const Kernel *kernel, vec3 position, vec3 normal, GridAxis axis, vfloat level,
                                   vmask is_coarse) {
    vfloat side = cell_side(&kernel->plan.photons, level);
    normal = to_local(grid_frame(&kernel->plan.photons), normal);
    vmask is_x = axis.is_x, is_y = axis.is_y;
    vec3 point = with_axis_last(grid_point(kernel, position, side), is_x, is_y);
    normal = with_axis_last(normal, is_x, is_y);
    vfloat rise = normal.x * (point.x - vfloor(point.x) - 0.5f) + normal.y * (point.y - vfloor(point.y) - 0.5f);
    point.z = 0.5f * (point.z + rise / normal.z);
    vuint facing = choose_uint(is_x, 0u, choose_uint(is_y, 2u, 4u)) + choose_uint(normal.z < 0.0f, 1u, 0u);
    CellPlace place = {grid_key(point, facing, level, is_coarse), side * side / vabs(normal.z)};
    return place;
}

KERNEL_CALL CellPlace fog_cell(const Kernel *kernel, vec3 position, vuint volume, vfloat level) {
    vfloat side = cell_side(&kernel->plan.photons, level);
    vuint kind = volume * (uint32_t)CELL_KINDS + (uint32_t)CELL_FOG;
    CellPlace place = {grid_key(grid_point(kernel, position, side), kind, level, all_lanes()), side * side * side};
    return place;
}

/* What a witness tells: from the top bit down, its lot (20 bits), bin, bounces (8) and direction (2 × 11). */
typedef struct Witness {
    vec3 incoming; /* towards the light */
    vuint bin, bounces;
} Witness;

KERNEL vec3 folded_octant(vec3 a, vfloat z) {
    vfloat fold = vmax(-z, 0.0f);
    return make3(a.x + with_sign(fold, a.x), a.y + with_sign(fold, a.y), z);
}

KERNEL vuint pack_direction(vec3 a) {
    a = scale(a, 1.0f / (3.0f * average(abs3(a))));
    a = folded_octant(a, a.z);
    return to_index(a.x * 1023.0f + 1023.5f) | to_index(a.y * 1023.0f + 1023.5f) << 11;
}

KERNEL vec3 unpack_direction(vuint bits) {
    vfloat x = from_index(bits & 2047u) - 1023.0f, y = from_index(bits >> 11 & 2047u) - 1023.0f;
    return normalize(unfold_octahedron(x, y, 1023.0f));
}

KERNEL uint64_t joined(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

KERNEL PhotonCell *first_cell(const Kernel *kernel, uint32_t low) {
    return kernel->learning.photon_cells + ((uint64_t)low * kernel->plan.photons.cell_count >> 32);
}

KERNEL PhotonCell *next_cell(const Kernel *kernel, PhotonCell *cell) {
    PhotonCell *cells = kernel->learning.photon_cells;
    return cell + 1 < cells + kernel->plan.photons.cell_count ? cell + 1 : cells;
}

/* Null only in a table so full that the host throws it away. */
KERNEL PhotonCell *claim_cell(const Kernel *kernel, uint32_t high, uint32_t low, uint32_t bin) {
    PhotonCell *cell = first_cell(kernel, low);
    for (int probe = 0; probe < MOST_PROBES; probe++, cell = next_cell(kernel, cell)) {
        uint64_t holder = claim_atomically(&cell->key, joined(high, low));
        if (!holder) add_atomically(&kernel->learning.bin_lessons[bin].cells, 1);
        if (!holder || holder == joined(high, low)) return cell;
    }
    return NULL;
}

/* The photon with the greatest brightness over an exponential number is the witness (Efraimidis and Spirakis 2006). */
KERNEL_CALL void add_to_cell(const Kernel *kernel, vmask mask, CellKey key, vec3 light, const Witness *witness,
                             vfloat u) {
    light = scale(light, CELL_UNITS / kernel->plan.photons.typical_radiance);
    mask &= (average(light) > 0.0f) & (average(light) < 1e30f);
    FOR_EACH_LANE (lane, mask) prefetch_for_writing(first_cell(kernel, LANE(key.low, lane)));
    vuint lot = bits_of(average(light) / vmax(-vlog(vmax(u, 1e-9f)), 1e-7f)) >> 11;
    vuint high = lot << 12 | witness->bin >> 2;
    vuint low = witness->bin << 30 | witness->bounces << 22 | pack_direction(witness->incoming);
    light = min3(add(max3(light, grey(0.0f)), grey(u)), grey(0x1p58f));
    FOR_EACH_LANE (lane, mask) {
        PhotonCell *cell = claim_cell(kernel, LANE(key.high, lane), LANE(key.low, lane), LANE(witness->bin, lane));
        if (!cell) continue;
        add_atomically(&cell->light[0], (uint64_t)(int64_t)LANE(light.x, lane));
        add_atomically(&cell->light[1], (uint64_t)(int64_t)LANE(light.y, lane));
        add_atomically(&cell->light[2], (uint64_t)(int64_t)LANE(light.z, lane));
        add_atomically(&cell->count, 1);
        raise_atomically(&cell->witness, joined(LANE(high, lane), LANE(low, lane)));
    }
}

/* A light group's photons go to a cell of their own as well. */
KERNEL CellKey group_key(CellKey key, vuint group) { return cell_key(key.low, key.high, group, splat_uint(NONE)); }

KERNEL void add_to_cells(const Kernel *kernel, vmask mask, CellKey key, vuint group, vec3 light, const Witness *witness,
                         vfloat u) {
    add_to_cell(kernel, mask, key, light, witness, u);
    if (kernel->view.light_group_count)
        add_to_cell(kernel, mask & (group != 0u), group_key(key, group), light, witness, u);
}

typedef struct CellContent {
    CellKey key;
    vmask is_lit;
    vec3 light;
    vfloat count;
    Witness witness;
} CellContent;

KERNEL_CALL void read_cell(const Kernel *kernel, vmask mask, CellKey key, CellContent *content) {
    FOR_EACH_LANE (lane, mask) prefetch_for_reading(first_cell(kernel, LANE(key.low, lane)));
    vec3 light = grey(0.0f);
    vfloat count = splat(0.0f);
    vuint high = splat_uint(0u), low = high;
    FOR_EACH_LANE (lane, mask) {
        PhotonCell *cell = first_cell(kernel, LANE(key.low, lane));
        while (cell->key && cell->key != joined(LANE(key.high, lane), LANE(key.low, lane)))
            cell = next_cell(kernel, cell);
        if (!cell->key) continue;
        LANE(light.x, lane) = (float)(int64_t)cell->light[0];
        LANE(light.y, lane) = (float)(int64_t)cell->light[1];
        LANE(light.z, lane) = (float)(int64_t)cell->light[2];
        LANE(count, lane) = (float)(int64_t)cell->count;
        LANE(high, lane) = (uint32_t)(cell->witness >> 32);
        LANE(low, lane) = (uint32_t)cell->witness;
    }
    content->key = key;
    content->is_lit = count > 0.0f;
    content->light = scale(light, kernel->plan.photons.typical_radiance / CELL_UNITS);
    content->count = count;
    content->witness.incoming = unpack_direction(low);
    content->witness.bin = (high << 2 | low >> 30) & (uint32_t)(PHOTON_BINS - 1);
    content->witness.bounces = low >> 22 & 255u;
}
