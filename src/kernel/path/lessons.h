/* What paths note down while a render learns: trails of their vertices, and the yield of their light samples. */
#pragma once
#include "kernel/path/guide.h"

KERNEL vaddress trail_entry(const Kernel *kernel, vmask mask, vuint slot, vuint place) {
    return locate(mask, kernel->batch.trails, slot * (uint32_t)TRAIL_LENGTH + place);
}

KERNEL void clear_trail(const Kernel *kernel, vmask mask, vuint slot) {
    Quad scrap[TRAIL_LENGTH];
    vaddress trail = writable(mask, trail_entry(kernel, mask, slot, splat_uint(0u)), scrap);
    for (size_t place = 0; place < TRAIL_LENGTH; place++)
        store_quad(trail, place * sizeof(Quad), with_w(grey(0.0f), 0.0f));
}

KERNEL vfloat relative_light(const Kernel *kernel, vmask mask, vuint slot, vec3 sensitivity) {
    return dot(xyz(load_output(kernel, mask, slot, (uint32_t)PLANE_RADIANCE)), sensitivity);
}

/* A trail's entry holds the region and bin, the weight of the bin's lesson, the sample's light until then, and the
 * stake. The light is filled in by resume_trail, once this vertex's shadow ray has arrived. */
KERNEL_CALL void extend_trail(const Kernel *kernel, vmask mask, Path *path, const Guidance *guidance, vfloat weight,
                              vfloat stake) {
    mask = except(mask & guidance->mask, has_bits(path->flags, PATH_PLANE)) & (path->bounces <= (uint32_t)TRAIL_LENGTH);
    Quad scrap;
    vuint address = guidance->region * (uint32_t)GUIDE_BINS + direction_bin(path->direction);
    store_quad(writable(mask, trail_entry(kernel, mask, path->slot, path->bounces - 1u), &scrap), 0,
               make4(from_bits(address), weight, splat(ENDLESS), stake));
    path->flags |= choose_uint(mask, path->bounces * (uint32_t)PATH_TRAIL_STEP, 0u);
}

KERNEL_CALL void resume_trail(const Kernel *kernel, vmask mask, Path *path) {
    mask &= has_bits(path->flags, PATH_TRAIL);
    if (!any_lane(mask)) return;
    Quad scrap;
    vaddress entry =
        trail_entry(kernel, mask, path->slot, (path->flags & (uint32_t)PATH_TRAIL) / (uint32_t)PATH_TRAIL_STEP - 1u);
    vquad fields = load_quad(entry, 0);
    fields.z = relative_light(kernel, mask, path->slot, pixel_sensitivity(kernel, mask, path->pixel));
    store_quad(writable(mask, entry, &scrap), 0, fields);
    path->flags &= ~(uint32_t)PATH_TRAIL;
}

KERNEL uint64_t in_fixed_point(float value) { return (uint64_t)(int64_t)(value * LESSON_UNIT); }

/* What learn_from_light must know of a light sample, in one word: its region and group, and its chance. 0 for none. */
KERNEL vuint light_lesson(const Guidance *guidance, const Path *path, const LightSample *light) {
    vuint word = (guidance->region * (uint32_t)ADVISED_GROUPS + light->group) << 12 |
                 to_index(vclamp(light->chance * 4095.0f, 1.0f, 4095.0f));
    return choose_uint(except(guidance->mask, has_bits(path->flags, PATH_PLANE)), word, 0u);
}

KERNEL_CALL void learn_from_light(const Kernel *kernel, vmask mask, vuint lesson, vuint pixel, vec3 light) {
    mask &= lesson != 0u;
    vfloat yield = vclamp(dot(light, pixel_sensitivity(kernel, mask, pixel)), 0.0f, 1000.0f);
    vfloat value = square(yield) * from_index(lesson & 4095u) * (1.0f / 4095);
    FOR_EACH_LANE (lane, mask) {
        uint32_t place = LANE(lesson, lane) >> 12;
        add_atomically(&kernel->learning.lessons[place / ADVISED_GROUPS].groups[place % ADVISED_GROUPS],
                       in_fixed_point(LANE(value, lane)));
    }
}

/* Adds a finished sample's trail to the regions' lessons. */
KERNEL_CALL void learn_from_trail(const Kernel *kernel, vmask mask, vuint slot, vec3 sensitivity) {
    const float largest_yield = 80.0f; /* so that one firefly does not draw all rays after it */
    vfloat light = relative_light(kernel, mask, slot, sensitivity);
    for (uint32_t place = 0; place < TRAIL_LENGTH; place++) {
        vquad fields = load_quad(trail_entry(kernel, mask, slot, splat_uint(place)), 0);
        vmask is_used = mask & (fields.w > 0.0f);
        if (!any_lane(is_used)) continue;

        vuint region = bits_of(fields.x) / (uint32_t)GUIDE_BINS, bin = bits_of(fields.x) % (uint32_t)GUIDE_BINS;
        vfloat yield = square(vclamp(light - fields.z, 0.0f, largest_yield)), lesson = vmin(yield * fields.y, 1e6f);
        vfloat stake = vmin(square(fields.w * kernel->plan.stake_unit), 1e6f);
        FOR_EACH_LANE (lane, is_used)
            prefetch_for_writing(&kernel->learning.lessons[LANE(region, lane)].bins[LANE(bin, lane)]);
        FOR_EACH_LANE (lane, is_used) {
            Lessons *lessons = &kernel->learning.lessons[LANE(region, lane)];
            add_atomically(&lessons->vertices, 1);
            add_atomically(&lessons->stakes, in_fixed_point(LANE(stake, lane)));
            if (!(LANE(yield, lane) > 0)) continue;
            add_atomically(&lessons->yield_squares, in_fixed_point(LANE(yield, lane)));
            add_atomically(&lessons->bins[LANE(bin, lane)], in_fixed_point(LANE(lesson, lane)));
        }
    }
}
