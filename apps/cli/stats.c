/* What --stats writes. */
#include "job.h"

json_t *job_stats(const Job *job) {
    photic_render_stats render = photic_render_get_stats(job->render);
    photic_scene_stats scene = photic_scene_get_stats(job->scene);
    photic_engine_stats engine = photic_engine_get_stats(job->engine);
    const int64_t *size = job->settings.render.size;
    double rays_per_second = render.sampling_seconds > 0 ? (double)render.rays / render.sampling_seconds : 0;
    const struct {
        const char *key;
        json_t *value;
    } rows[] = {{"version", json_string(PHOTIC_VERSION)},
                {"device", json_string(render.device == PHOTIC_DEVICE_CUDA ? "cuda" : "cpu")},
                {"device_name", json_string(engine.device_name)},
                {"size", json_pack("[II]", (json_int_t)size[0], (json_int_t)size[1])},
                {"samples", json_real(render.samples)},
                {"interrupted", json_boolean(job->was_interrupted)},
                {"load_seconds", json_real(job->load_seconds)},
                {"build_seconds", json_real(job->build_seconds)},
                {"sampling_seconds", json_real(render.sampling_seconds)},
                {"display_seconds", json_real(job->display_seconds)},
                {"bytes", json_integer((json_int_t)engine.bytes)},
                {"peak_bytes", json_integer((json_int_t)engine.peak_bytes)},
                {"peak_estimated_bytes", json_integer((json_int_t)engine.peak_estimated_bytes)},
                {"scratch_bytes", json_integer((json_int_t)engine.peak_scratch_bytes)},
                {"invalid_samples", json_integer((json_int_t)render.invalid_samples)},
                {"rays", json_integer((json_int_t)render.rays)},
                {"rays_per_second", json_real(rays_per_second)},
                {"ray_share", json_real(render.ray_share)},
                {"exposure", json_real(photic_display_get_exposure(job->display))},
                {"objects", json_integer((json_int_t)scene.objects)},
                {"triangles", json_integer((json_int_t)scene.triangles)},
                {"lights", json_integer((json_int_t)scene.lights)},
                {"texture_bytes", json_integer((json_int_t)scene.texture_bytes)},
                {"textures_scaled_down", json_integer((json_int_t)scene.textures_scaled_down)}};
    json_t *stats = json_object();
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) /* JSON has no NaN, so an unknown number is null */
        json_object_set_new(stats, rows[i].key, rows[i].value ? rows[i].value : json_null());
    if (job->more_stats) json_object_update(stats, job->more_stats);
    return stats;
}
