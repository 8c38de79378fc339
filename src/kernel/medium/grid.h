/* Tracking through a density grid, brick by brick. A brick's least extinction is integrated exactly and the rest by
 * ratio tracking (Novák et al. 2014). Stopping where that estimate of the transmittance falls below a uniform number is
 * delta tracking, with one stratified number in place of a test at every tentative collision. */
#pragma once
#include "kernel/sampler.h"

/* Bounds the steps through a brick. No more can be told apart: the light then gets a sixteenth of a cell far. */
#define MOST_COLLISIONS_IN_BRICK (16.0f * FOG_BRICK_SIDE)

/* From the unit cube to the lattice, in bricks. */
KERNEL vec3 lattice_point(const FogVolume *volume, vec3 point) {
    return add(mul(saturate3(point), xyz(broadcast_quad(volume->extent))), grey(0.5f / FOG_BRICK_SIDE));
}

typedef struct Brick {
    vec3 corner;
    vfloat least, range, reach;
    vuint first_word;
} Brick;

KERNEL vfloat brick_coordinate(vfloat x, uint32_t count) { return vclamp(vfloor(x), 0.0f, (float)(count - 1)); }

KERNEL Brick brick_at(const FogVolume *volume, vmask mask, vec3 point) {
    const uint32_t *across = volume->bricks_across;
    vec3 corner = make3(brick_coordinate(point.x, across[0]), brick_coordinate(point.y, across[1]),
                        brick_coordinate(point.z, across[2]));
    vuint index = (to_index(corner.z) * across[1] + to_index(corner.y)) * across[0] + to_index(corner.x);
    vquad record = gather_quad(mask, volume->bricks, index);
    Brick brick = {corner, record.x, record.y, record.w, bits_of(record.z)};
    return brick;
}

KERNEL vfloat along_y(vfloat word, vfloat y) {
    return mix(from_index(bits_of(word) & (uint32_t)FOG_STEPS), from_index(bits_of(word) >> 16), y);
}

KERNEL vfloat in_layer(vaddress first, size_t layer, vec3 t) {
    vquad row = load_pair(first, layer * FOG_BRICK_LAYER * sizeof(uint32_t));
    return mix(along_y(row.x, t.y), along_y(row.y, t.y), t.x);
}

/* The extinction above the brick's least. */
KERNEL vfloat excess_extinction(const FogVolume *volume, vmask mask, const Brick *brick, vec3 point) {
    vec3 at = scale(min3(max3(sub(point, brick->corner), grey(0.0f)), grey(BELOW_ONE)), (float)FOG_BRICK_SIDE);
    vec3 cell = make3(vfloor(at.x), vfloor(at.y), vfloor(at.z)), t = sub(at, cell);
    vuint index = to_index(dot(cell, make3(1.0f, (float)FOG_BRICK_ROW, (float)FOG_BRICK_LAYER)));
    vaddress first = locate(mask, volume->words, brick->first_word + index);
    return mix(in_layer(first, 0, t), in_layer(first, 1, t), t.z) * (brick->range * (1.0f / FOG_STEPS));
}

/* At a point of the unit cube. */
KERNEL_CALL vfloat grid_extinction(const FogVolume *volume, vmask mask, vec3 point) {
    point = lattice_point(volume, point);
    Brick brick = brick_at(volume, mask, point);
    return brick.least + excess_extinction(volume, mask & (brick.range > 0.0f), &brick, point);
}

/* Where a ray is within a volume. The origin and direction are those on its unit cube. */
typedef struct FogSpan {
    vec3 origin, direction;
    vfloat near, far;
} FogSpan;

typedef struct Flight {
    vfloat distance; /* ENDLESS if it got through */
    vfloat depth;    /* then the optical depth: e^-depth is an unbiased estimate of the transmittance */
} Flight;

KERNEL vfloat exponential(vfloat u) { return -vlog(1.0f - u); }

/* Follows the span until the optical depth reaches `limit`. */
KERNEL_SHARED Flight track_grid(const FogVolume *volume, vmask mask, const FogSpan *span, vfloat limit, vuint stream) {
    vec3 origin = lattice_point(volume, add_scaled(span->origin, span->direction, span->near));
    vec3 direction = mul(span->direction, xyz(broadcast_quad(volume->extent)));
    vec3 pace = divide(grey(1.0f), max3(abs3(direction), grey(1e-20f)));
    vec3 ahead = make3(with_sign(pace.x, direction.x), with_sign(pace.y, direction.y), with_sign(pace.z, direction.z));
    vfloat most_rate = MOST_COLLISIONS_IN_BRICK / smallest(pace), end = span->far - span->near;
    vfloat t = splat(0.0f), to_collision = exponential(next_noise(&stream));
    Flight flight = {splat(ENDLESS), splat(0.0f)};
    /* The steps do not wait for what the densities decide, so that a processor can work on both at once. */
    for (vmask moves = mask; any_lane(mask); mask &= moves) {
        Brick brick = brick_at(volume, moves, add_scaled(origin, direction, t));
        vec3 to_centre = mul(sub(add(brick.corner, grey(0.5f)), origin), ahead);
        vfloat exit = vmin(smallest(add_scaled(to_centre, pace, brick.reach + (0.5f + volume->overlap))), end);
        vfloat rate = vmin(brick.range, most_rate), per_rate = 1.0f / vmax(rate, 1e-30f), start = t;
        moves &= exit > t;
        vmask collides = moves & (to_collision < rate * (exit - t));
        vfloat step = choose(collides, to_collision * per_rate, exit - t);
        t = choose(collides, t + step, exit);
        to_collision = choose(collides, exponential(next_noise(&stream)), to_collision - rate * step);

        mask &= moves;
        vfloat depth = flight.depth + brick.least * step, stop = t;
        vmask fades = mask & (depth > limit);
        if (any_lane(fades)) stop = choose(fades, start + (limit - flight.depth) / brick.least, t);
        collides &= mask;
        if (any_lane(collides)) {
            vfloat excess = excess_extinction(volume, collides, &brick, add_scaled(origin, direction, t));
            depth += choose(collides, exponential(excess * per_rate), 0.0f);
        }
        flight.depth = choose(mask, depth, flight.depth);
        flight.distance = choose(mask & (depth > limit), span->near + stop, flight.distance);
        mask &= depth <= limit;
        moves &= t < end;
    }
    return flight;
}
