/* Choosing animations, and their values at a time. */
#include <string.h>

#include "base/options.h"
#include "io/gltf/accessors.h"

enum { LINEAR, STEP, CUBIC };

/* NONE for a channel that moves something other than a node. */
static uint32_t target_of(Reader *reader, const json_t *channel, GltfPath *path) {
    static const char *const PATHS[] = {"translation", "rotation", "scale", "weights", NULL};
    const json_t *target = get_object(reader, channel, "target");
    uint32_t node = get_index(reader, target, "node", reader->gltf->lists.nodes);
    if (node != NONE && require(reader, target, "path")) *path = (GltfPath)get_choice(reader, target, "path", PATHS);
    return is_ok(reader) ? node : NONE;
}

/* An animation that moves a node which an earlier one moves is another clip, not another part of the same. */
static bool is_rival(Reader *reader, const json_t *channels) {
    for (size_t i = 0; i < json_array_size(channels); i++) {
        GltfPath path = PATH_TRANSLATION;
        uint32_t node = target_of(reader, json_array_get(channels, i), &path);
        for (int other = 0; node != NONE && other < PATH_COUNT; other++)
            if (reader->gltf->nodes[node].samplers[other] && (other == PATH_WEIGHTS) == (path == PATH_WEIGHTS))
                return true;
    }
    return false;
}

double gltf_animation_length(Reader *reader, const json_t *animation) {
    const json_t *samplers = get_list(reader, animation, "samplers"), *accessors = reader->gltf->lists.accessors;
    double seconds = 0;
    for (size_t i = 0; i < json_array_size(samplers); i++) {
        const json_t *times =
            json_array_get(accessors, get_index(reader, json_array_get(samplers, i), "input", accessors));
        seconds = greater(seconds, json_number_value(json_array_get(json_object_get(times, "max"), 0)));
    }
    return seconds;
}

static void attach(Reader *reader, const json_t *animation) {
    const json_t *channels = get_list(reader, animation, "channels"),
                 *samplers = get_list(reader, animation, "samplers");
    if (is_rival(reader, channels)) return;
    reader->gltf->is_animated = true;
    reader->gltf->seconds = greater(reader->gltf->seconds, gltf_animation_length(reader, animation));
    for (size_t i = 0; i < json_array_size(channels); i++) {
        const json_t *channel = json_array_get(channels, i);
        GltfPath path = PATH_TRANSLATION;
        uint32_t node = target_of(reader, channel, &path);
        if (node != NONE)
            reader->gltf->nodes[node].samplers[path] =
                json_array_get(samplers, need_index(reader, channel, "sampler", samplers));
    }
}

void gltf_choose_animations(Reader *reader) {
    Gltf *gltf = reader->gltf;
    const photic_model_options *options = gltf->load.options;
    const json_t *animations = gltf->lists.animations;
    gltf->time = is_given(options->animation_time) ? options->animation_time : 0;
    if (options->animation)
        attach(reader, json_array_get(animations, find_named(reader, animations, "animation", options->animation)));
    else if (is_given(options->animation_time) || options->shutter > 0)
        for (size_t i = 0; i < json_array_size(animations); i++) attach(reader, json_array_get(animations, i));
}

/* Two neighbouring keys, the seconds between them, and how far along the time lies. */
typedef struct Interval {
    size_t before, after;
    double span, share;
} Interval;

static double key_time(const Accessor *times, size_t key) {
    float time = 0;
    accessor_read_one(times, key, &time);
    return time;
}

static Interval find_interval(const Accessor *times, double time) {
    size_t before = 0, after = times->count - 1;
    if (!(time < key_time(times, after))) return (Interval){after, after, 0, 0};
    if (!(time > key_time(times, before))) return (Interval){0, 0, 0, 0};
    while (after - before > 1) {
        size_t middle = before + (after - before) / 2;
        *(key_time(times, middle) <= time ? &before : &after) = middle;
    }
    double start = key_time(times, before), span = key_time(times, after) - start;
    return (Interval){before, after, span, (time - start) / span};
}

/* Component `index` of value `row`, where each value has `width` components. */
static double component(const Accessor *values, size_t width, size_t row, size_t index) {
    float element[4];
    size_t place = row * width + index;
    accessor_read_one(values, place / values->width, element);
    return element[place % values->width];
}

/* The shares of two quaternions that turn at an even rate, the short way round. */
static void slerp_shares(const Accessor *values, Interval at, double shares[2]) {
    double cosine = 0;
    for (size_t i = 0; i < 4; i++) cosine += component(values, 4, at.before, i) * component(values, 4, at.after, i);
    double angle = acos(lesser(1, fabs(cosine)));
    for (int i = 0; angle > 1e-4 && i < 2; i++) shares[i] = sin(shares[i] * angle) / sin(angle);
    if (cosine < 0) shares[1] = -shares[1];
}

static void interpolate(const Accessor *values, int method, Interval at, double *out, size_t width) {
    double t = method == STEP ? 0 : at.share, shares[2] = {1 - t, t};
    if (method == LINEAR && values->width == 4) slerp_shares(values, at, shares);
    for (size_t i = 0; i < width; i++) {
        if (method != CUBIC) {
            out[i] =
                shares[0] * component(values, width, at.before, i) + shares[1] * component(values, width, at.after, i);
            continue;
        }
        /* Hermite's cubic; each key holds its tangent in, its value and its tangent out. */
        double blend = t * t * (3 - 2 * t), tangents = at.span * t * (1 - t);
        out[i] = (1 - blend) * component(values, width, 3 * at.before + 1, i) +
                 blend * component(values, width, 3 * at.after + 1, i) +
                 tangents * (1 - t) * component(values, width, 3 * at.before + 2, i) -
                 tangents * t * component(values, width, 3 * at.after, i);
    }
}

void gltf_sample(Reader *reader, const GltfNode *node, GltfPath path, double time, double *out, size_t width) {
    static const char *const METHODS[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    const json_t *sampler = node->samplers[path];
    if (!sampler || !require(reader, sampler, "input") || !require(reader, sampler, "output")) return;
    int method = get_choice(reader, sampler, "interpolation", METHODS);
    uint32_t element = path == PATH_WEIGHTS ? 1 : (uint32_t)width;
    Accessor times = accessor_open(reader, sampler, "input", 1, 1);
    Accessor values = accessor_open(reader, sampler, "output", element, element);
    size_t needed = times.count * (width / element) * (method == CUBIC ? 3 : 1);
    if (!times.count || values.count < needed)
        refuse(reader, sampler, "output", "has %zu elements, but %zu keys need %zu", values.count, times.count, needed);
    if (is_ok(reader)) interpolate(&values, method, find_interval(&times, time), out, width);
    accessor_close(&times);
    accessor_close(&values);
}
