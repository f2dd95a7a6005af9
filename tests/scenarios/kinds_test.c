// Kinds of more than a byte, from a worker's calls to a client's.
#include "tests/sim/story.h"

enum { PIECES = 600, KIND_STEP = 109 };

static uint16_t kind_of(uint64_t id) {
    return id == PIECES ? AMBIT_MAX_KIND : (uint16_t)((id - 1) * KIND_STEP);
}

static void require_kind(uint64_t id, unsigned byte, unsigned wide) {
    REQUIRE(wide == kind_of(id) && byte == (wide < 255 ? wide : 255),
            "entity %" PRIu64 " has kinds %u and %u", id, byte, wide);
}

START_TEST(one_call_spawns_many_kinds_and_the_bytes_stop_at_255) {
    stage();
    uint64_t ids[PIECES];
    uint16_t kinds[PIECES];
    static const ambit_pose_t poses[PIECES];
    static const ambit_posef_t posesf[PIECES];
    for (size_t i = 0; i < PIECES; i++)
        kinds[i] = kind_of(ids[i] = i + 1);
    MUST(_i ? ambit_worker_spawn_widef(W->api, NULL, ids, kinds, posesf, PIECES)
            : ambit_worker_spawn_wide(W->api, NULL, ids, kinds, poses, PIECES));
    settle();

    ambit_camera_t camera = {.size = sizeof camera};
    ambit_client_frame_t frame = {.size = sizeof frame};
    MUST(ambit_client_draw(C->api, &camera, &frame));
    ck_assert_uint_eq(frame.count, PIECES);
    for (size_t i = 0; i < PIECES; i++) {
        uint64_t id = frame.ids[i];
        ambit_worker_entity_t at_worker = {.size = sizeof at_worker};
        ambit_client_entity_t at_client = {.size = sizeof at_client};
        MUST(ambit_worker_get_entity(W->api, id, &at_worker));
        MUST(ambit_client_get_entity(C->api, id, &at_client));
        require_kind(id, at_worker.kind, at_worker.wide_kind);
        require_kind(id, at_client.kind, at_client.wide_kind);
        require_kind(id, frame.kinds[i], frame.wide_kinds[i]);
        ck_assert_uint_eq(seen(C, id)->kind, kind_of(id));
    }
}

START_TEST(change_of_the_high_byte_arrives_and_too_large_a_kind_is_refused) {
    stage();
    spawn(W, E, 1, 1);
    MUST(ambit_worker_set_kind(W->api, E, 0x101));
    settle();
    MUST(ambit_worker_set_kind(W->api, E, 0x201));
    ck_assert_int_eq(ambit_worker_set_kind(W->api, E, AMBIT_MAX_KIND + 1), AMBIT_ELIMIT);
    settle();
    ck_assert_uint_eq(seen(C, E)->kind, 0x201);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, one_call_spawns_many_kinds_and_the_bytes_stop_at_255, 0, 2);
    tcase_add_test(tests, change_of_the_high_byte_arrives_and_too_large_a_kind_is_refused);
}
