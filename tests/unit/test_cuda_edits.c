/* Edits on the stand-in GPU. */
#include "cuda/fake_driver.h"
#include "playroom.h"

const void *module_image(GpuModule module) { return (void)module, ""; }

static App live, fresh;

static void random_edits_match_fresh_scenes(void **state) {
    (void)state;
    assert_works(&live, open_app(&live, PHOTIC_DEVICE_CUDA, NULL));
    assert_works(&fresh, open_app(&fresh, PHOTIC_DEVICE_CPU, NULL));
    for (uint32_t seed = 10; seed < 12; seed++) assert_edits_match_fresh_scenes(&live, &fresh, seed, 20);
    assert_vertices_blur_as_objects_do(&live);
    close_app(&live);
    close_app(&fresh);
    assert_int_equal(fake_cuda()->bytes, 0);
    assert_int_equal(fake_cuda()->misuses, 0);
}

static void a_commit_sends_only_what_has_changed(void **state) {
    (void)state;
    static Playroom room;
    furnish(&room, 0);
    room.has_lamp[0] = false; /* the studio's image is most of the scene */
    assert_works(&live, open_app(&live, PHOTIC_DEVICE_CUDA, NULL));
    long start = fake_cuda()->copied_bytes;
    assert_works(&live, build_playroom(&live, &room));
    long whole = fake_cuda()->copied_bytes - start;
    for (int turn = 0; turn < 4; turn++) {
        start = fake_cuda()->copied_bytes;
        room.toys[1].matrix[3] += 0.1;
        assert_works(&live,
                     photic_scene_set_transform(live.scene, room.toy_ids[1], room.toys[1].matrix, NULL, &live.error));
        assert_works(&live, photic_scene_commit(live.scene, NULL, &live.error));
        if (turn) assert_int_in_range(fake_cuda()->copied_bytes - start, 1, whole / 100);
    }
    close_app(&live);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_edits_match_fresh_scenes),
                                       cmocka_unit_test(a_commit_sends_only_what_has_changed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
