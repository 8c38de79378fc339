/* Each way of sampling a light or a medium, against the density with which a scattered ray is weighed. */
#define LANES 1
#include "chi_square.h"

static void add_light(const char *text) {
    photic_light_options options = default_light();
    set_options(PHOTIC_GROUP_LIGHT, &options, "%s", text);
    assert_ok(scene_add_light(&scene, &options, NULL, false, &error));
}

static void add_glowing_triangle(const float corners[9], photic_material_id material) {
    Mesh mesh;
    photic_object_options object = default_object();
    photic_mesh_data data = {.vertex_count = 3, .triangle_count = 1, .positions = corners};
    assert_ok(mesh_from_data(&memory, &data, &mesh, &error));
    assert_ok(scene_add_mesh(&scene, &mesh, &object.mesh, &error));
    object.materials = &material;
    object.material_count = 1;
    assert_ok(scene_add_object(&scene, &object, NULL, &error));
}

static Receiver world_origin(void) {
    return (Receiver){.position = make3(-flat.origin.x, -flat.origin.y, -flat.origin.z)};
}

static float environment_part(const Receiver *receiver, vec3 direction) {
    const KernelScene *kernel = &flat.kernel;
    GroupChoice choice = weigh_groups(kernel, true, receiver);
    float sum = 0;
    if (has_group(kernel, GROUP_ENVIRONMENT))
        sum = group_probability(kernel, true, receiver, choice, GROUP_ENVIRONMENT) *
              environment_density(&kernel->environment, true, environment_coordinates(&kernel->environment, direction));
    for (uint32_t i = 0; i < kernel->distant_light_count; i++)
        if (meets_distant(&kernel->distant_lights[i], direction))
            sum += distant_density(&kernel->distant_lights[i]) *
                   group_probability(kernel, true, receiver, choice, GROUP_FIRST_DISTANT + i);
    return sum;
}

static float emitter_part(const Emitter *emitter, vec3 point, vec3 direction) {
    if (emitter->kind != EMITTER_TRIANGLE) {
        LampView view;
        view_lamp(&flat.kernel, true, emitter->owner, point, &view);
        LampHit hit = hit_lamp(&flat.kernel, true, emitter->kind, &view, direction);
        return hit.is_hit ? hit.density : 0;
    }
    Surface surface;
    SphericalTriangle seen;
    float u, v;
    load_triangle(&flat.kernel, true, emitter->owner, emitter->triangle, 0, &surface);
    aim_at_triangle(&surface, point, direction, &u, &v);
    place_on_triangle(&surface, u, v);
    if (length(sub(normalize(sub(surface.position, point)), direction)) > 1e-5f) return 0;
    project_triangle(&surface, point, &seen);
    return triangle_density(&surface, &seen, point);
}

static uint32_t emitter_count(void) { return (flat.kernel.light_node_count + 1) / 2; }

static float light_density(const void *context, vec3 direction) {
    const Receiver *receiver = context;
    float sum = environment_part(receiver, direction);
    for (uint32_t i = 0; i < emitter_count(); i++) {
        float density = emitter_part(&flat.kernel.emitters[i], receiver->position, direction);
        if (density > 0) sum += density * emitter_probability(&flat.kernel, true, receiver, i);
    }
    return sum;
}

static bool sample_any_light(const void *receiver, vec3 u, vec3 *direction) {
    LightSample sample;
    sample_lights(&flat.kernel, true, receiver, u, &sample);
    *direction = sample.direction;
    return sample.density > 0;
}

static void assert_lights(const char *label, vec3 towards, double reach) {
    flatten(0);
    Receiver receiver = world_origin();
    assert_directions(
        label, (Directions){sample_any_light, light_density, &receiver, frame_around(normalize(towards)), reach});
    /* The density that comes with a sample is that of its direction, wherever only one light lies. */
    int matches = 0;
    for (uint32_t i = 0; i < 1000 && present_groups(&flat.kernel) == 1; i++) {
        LightSample sample;
        sample_lights(&flat.kernel, true, &receiver, sobol_point(i), &sample);
        matches += fabsf(sample.density / light_density(&receiver, sample.direction) - 1) < 1e-3f;
    }
    assert_true(matches >= 995 || present_groups(&flat.kernel) > 1);
}

static void lamps_are_sampled_by_their_density(void **state) {
    (void)state;
    static const struct {
        const char *light;
        double reach;
    } CASES[] = {
        {"position=0.3,1,0.2 target=0.5,0,-0.4 size=3,1", 1.6}, {"position=0,0.05,0 target=0,0,0 size=2,3", 1.6},
        {"position=0,30,0 target=20,0,3 size=1,2", 0.05},       {"type=sphere position=0,1,0 radius=0.8", 1.1},
        {"type=sphere position=0,100,0 radius=0.5", 0.006},     {"type=directional angular_diameter=0.53", 0.006},
        {"type=directional angular_diameter=120", 1.2}};
    for (size_t i = 0; i < COUNT(CASES); i++) {
        empty_the_scene();
        add_light(CASES[i].light);
        assert_lights(CASES[i].light, make3(0, 1, 0), CASES[i].reach);
    }
}

static void triangles_are_sampled_by_their_density(void **state) {
    (void)state;
    static const float CASES[][10] = {{-1, 1, -1, 2, 0.5f, 0, 0, 1.5f, 1, 1.6f},
                                      {-3, 0.3f, -2, 3, 0.3f, -2, 0, 0.3f, 4, 1.6f},
                                      {-1, 3, 0, 1, 3, 0.3f, 1, 3, -0.2f, 0.4f},
                                      {-1, 40, -1, 1, 38, 0, 0, 42, 1, 0.03f}};
    for (size_t i = 0; i < COUNT(CASES); i++) {
        empty_the_scene();
        add_glowing_triangle(CASES[i], add_material("emission_luminance=1 emission_sides=both"));
        assert_lights("a triangle", make3(0, 1, 0), CASES[i][9]);
    }
}

static void the_environment_is_sampled_by_its_density(void **state) {
    (void)state;
    scene.environment.image = add_random_image(13, 6, 4, PHOTIC_FLOAT, 1);
    ((float *)scene.images.items[0].image.pixels)[4 * 30 + 1] = 20;
    scene.environment.rotation = 70;
    assert_lights("the environment", make3(0.3f, 0.7f, 1), M_PI);
    add_light("type=directional position=1,0.3,0 angular_diameter=40");
    add_light("position=0,0.2,1 size=1,0.5 intensity=5");
    add_light("type=sphere position=-1,0,0 radius=0.4");
    assert_lights("all groups", make3(0.3f, 0.7f, 1), M_PI);
}

static void the_tree_picks_each_emitter_by_its_probability(void **state) {
    (void)state;
    enum { TRIANGLES = 200, SAMPLES = 50000 };
    uint32_t seed = 5;
    photic_material_id materials[] = {add_material("emission_luminance=1"),
                                      add_material("emission_luminance=7 emission_sides=both")};
    for (int i = 0; i < TRIANGLES; i++) {
        float corners[9];
        for (int c = 0; c < 9; c++)
            corners[c] = c < 3 ? 8 * next_random(&seed) - 4 : corners[c % 3] + next_random(&seed);
        add_glowing_triangle(corners, materials[i % 2]);
    }
    const KernelScene *kernel = flatten(0);
    assert_int_equal(emitter_count(), TRIANGLES);
    for (int trial = 0; trial < 4; trial++) {

        Receiver receiver = {make3(trial, 1, -2 * trial), make3(0, trial % 2, 0), 0};
        double found[TRIANGLES] = {0}, expected[TRIANGLES], total = 0, drawn = 0;
        for (uint32_t i = 0; i < TRIANGLES; i++) {
            uint32_t emitter = i;
            total += expected[i] = SAMPLES * descend_tree(kernel, true, &receiver, NULL, &emitter);
            /* One that could light the point must have a chance. */
            Surface surface;
            load_triangle(kernel, true, kernel->emitters[i].owner, 0, 0, &surface);
            vec3 offset = sub(surface.corners[0], receiver.position);
            if (dot(offset, surface.normal) < 0 && dot(offset, receiver.normal) >= 0) assert_true(expected[i] > 0);
        }
        for (int i = 0; i < SAMPLES; i++) {
            float u = next_random(&seed);
            uint32_t emitter = 0;
            bool is_found = descend_tree(kernel, true, &receiver, &u, &emitter) > 0;
            found[emitter] += is_found;
            drawn += is_found;
        }
        /* They sum to 1, less the walks that end where neither child can light the point. */
        assert_within(total / SAMPLES, drawn / SAMPLES, 0.005);
        assert_true(total / SAMPLES < 1.0001);
        assert_counts_fit("the light tree", found, expected, TRIANGLES);
    }
}

static void probabilities_sum_to_one_where_all_lamps_shine(void **state) {
    (void)state;
    for (int i = 0; i < 37; i++) {
        char text[128];
        text_format(text, sizeof text, "type=sphere position=%d,%d,%d intensity=%d", i % 5, i % 7 - 3, i, 1 + i * i);
        add_light(text);
    }
    flatten(0);
    Receiver receiver = world_origin();
    double total = 0;
    for (uint32_t i = 0; i < emitter_count(); i++) total += emitter_probability(&flat.kernel, true, &receiver, i);
    assert_within(total, 1, 1e-5);
}

static bool sample_phase(const void *g, vec3 u, vec3 *direction) {
    *direction = sample_henyey_greenstein(*(const float *)g, make3(0, 0, 1), u.x, u.y);
    return true;
}

static float phase_density(const void *g, vec3 direction) { return henyey_greenstein(*(const float *)g, direction.z); }

static void the_phase_function_is_sampled_by_its_density(void **state) {
    (void)state;
    static const float ANISOTROPIES[] = {-0.6f, 0, 1e-4f, 0.8f};
    for (size_t i = 0; i < COUNT(ANISOTROPIES); i++)
        assert_directions("Henyey-Greenstein", (Directions){sample_phase, phase_density, &ANISOTROPIES[i],
                                                            frame_around(make3(1, 0, 0)), M_PI});
}

/* With its weight, a free path gives each channel its own law of extinction. */
static void free_paths_follow_their_density(void **state) {
    (void)state;
    enum { BINS = 40, SAMPLES = 65536 };
    const float reach = 1;
    Path path = {0};
    path.throughput = make3(0.2f, 1, 0.5f);
    set_medium(&path, true, make3(0.5f, 2, 6), make3(0.4f, 1, 0), 0);
    double found[BINS + 1] = {0}, expected[BINS + 1];
    vec3 scattered = grey(0), passed = grey(0);
    uint32_t seed = 1;
    for (int i = 0; i < SAMPLES; i++) {
        float u = next_random(&seed), distance = fminf(sample_free_path(&path, u, next_random(&seed)), reach);
        found[(int)(distance / reach * BINS)]++;
        vec3 *sum = distance < reach ? &scattered : &passed;
        *sum = add_scaled(*sum, medium_weight(&path, distance, distance < reach), 1.0f / SAMPLES);
    }
    for (int i = 0; i <= BINS; i++) {
        vec3 beyond = i < BINS ? medium_transmittance(&path, reach * (i + 1) / BINS) : grey(0);
        expected[i] = SAMPLES * dot(channel_shares(&path), sub(medium_transmittance(&path, reach * i / BINS), beyond));
    }
    assert_counts_fit("free paths", found, expected, COUNT(found));
    assert_within(length(sub(passed, make3(expf(-0.5f), expf(-2), expf(-6)))), 0, 0.02);
    assert_within(length(sub(scattered, make3(0.8f * (1 - expf(-0.5f)), 0.5f * (1 - expf(-2)), 0))), 0, 0.005);
}

int main(void) {
    const struct CMUnitTest tests[] = {kernel_test(lamps_are_sampled_by_their_density),
                                       kernel_test(triangles_are_sampled_by_their_density),
                                       kernel_test(the_environment_is_sampled_by_its_density),
                                       kernel_test(the_tree_picks_each_emitter_by_its_probability),
                                       kernel_test(probabilities_sum_to_one_where_all_lamps_shine),
                                       cmocka_unit_test(the_phase_function_is_sampled_by_its_density),
                                       cmocka_unit_test(free_paths_follow_their_density)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
