// What each codec and rotation promises, measured from a worker's call to a client's view.
#include "grid/vec3.h"
#include "tests/sim/story.h"

#include <float.h>

enum { PROFILES = 2, ROTATIONS = 4, COUNT = 20, ROTATION_BITS = 12 };

static ambit_pose_t random_pose(ambit_vec3_t center, double reach_m) {
    ambit_pose_t pose = {.position = {center.x + random_between(-reach_m, reach_m),
                                      center.y + random_between(-reach_m, reach_m),
                                      center.z + random_between(-reach_m, reach_m)}};
    ambit_rotation_t kind = fleet.worlds[0].rotation;
    double turn[4] = {random_between(-3, 3), random_between(-1.5, 1.5), random_between(0, 2),
                      random_between(-1, 1)};
    double norm =
        kind == AMBIT_ROTATION_QUATERNION ? hypot(hypot(turn[0], turn[1]), hypot(turn[2], turn[3])) : 1;
    for (uint32_t i = 0; i < ambit_rotation_floats(kind); i++)
        pose.rotation[i] = (float)(turn[i] / norm);
    return pose;
}

static void require_rotation(const float shown[4], const float sent[4]) {
    const world_settings_t *world = &fleet.worlds[0];
    bool is_quaternion = world->rotation == AMBIT_ROTATION_QUATERNION;
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += shown[i] * sent[i];
    double sign = is_quaternion && dot < 0 && world->codec != AMB_CODEC_EXACT ? -1 : 1;
    for (int i = 0; i < 4; i++) {
        double tolerance = world->codec == AMB_CODEC_EXACT ? 0 : M_PI / (1 << ROTATION_BITS) + 1e-6;
        REQUIRE(fabs(sign * shown[i] - sent[i]) <= tolerance, "rotation %d is %g, not %g", i, shown[i],
                sent[i]);
    }
}

static void require_coordinate(double shown, double sent) {
    const world_settings_t *world = &fleet.worlds[0];
    bool compact = world->profile == AMBIT_PROFILE_COMPACT;
    double ulp = fabs(sent) * (compact ? FLT_EPSILON : DBL_EPSILON);
    double tolerance = world->codec == AMB_CODEC_EXACT    ? 0
                       : world->codec == AMB_CODEC_SOURCE ? 1.0 / 32 + ulp
                                                          : world->resolution_m / 2 + ulp;
    REQUIRE(fabs(shown - (compact ? (float)sent : sent)) <= tolerance, "%.9f is shown as %.9f", sent, shown);
}

static void move_and_compare(ambit_vec3_t center, double reach_m) {
    ambit_pose_t poses[COUNT];
    for (int tick = 0; tick < 5; tick++) {
        for (uint64_t id = 1; id <= COUNT; id++) {
            poses[id - 1] = random_pose(center, reach_m);
            MUST(ambit_worker_move(W->api, &id, &poses[id - 1], 1));
        }
        run_ticks(1);
    }
    settle();
    for (uint64_t id = 1; id <= COUNT; id++) {
        const ambit_pose_t *shown = &seen(C, id)->pose, *sent = &poses[id - 1];
        require_coordinate(shown->position.x, sent->position.x);
        require_coordinate(shown->position.y, sent->position.y);
        require_coordinate(shown->position.z, sent->position.z);
        require_rotation(shown->rotation, sent->rotation);
    }
}

START_TEST(every_codec_profile_and_rotation_keeps_its_promise_near_and_far) {
    static const ambit_vec3_t PLACES[] = {
        {0, 0, 0}, {-20000, 17000, 40000}, {67108864, 1e6, -5e7}, {2e9, -2e9, -2e9}};
    world_settings_t *world = &fleet.worlds[0];
    world->profile = _i % PROFILES ? AMBIT_PROFILE_COMPACT : AMBIT_PROFILE_LARGE;
    world->rotation = (ambit_rotation_t)(AMBIT_ROTATION_NONE + _i / PROFILES % ROTATIONS);
    world->codec = (amb_codec_t)(_i / PROFILES / ROTATIONS);
    world->rotation_bits = ROTATION_BITS;
    stage();
    set_weather(C, (weather_t){.loss = 0.1, .reordering = 0.2, .delay_s = 0.03});
    for (uint64_t id = 1; id <= COUNT; id++) {
        spawn(W, id, 0, 0);
        MUST(ambit_worker_set_owner(W->api, id, id % 2 ? PLAYER : 0));
        MUST(ambit_worker_set_global(W->api, id, id % 2 == 0));
    }
    for (size_t place = 0; place < sizeof PLACES / sizeof *PLACES; place++)
        for (int scale = -2; scale <= 2; scale += 2)
            move_and_compare(PLACES[place], 0.5 * pow(10, scale));
    ASSERT_STAYS(C, COUNT, 1, 0);
}

static size_t movers;

static void jiggle_movers(sim_worker_t *worker) {
    jiggle(worker, 1, movers);
}

static size_t smallest_payload;

static void note_smallest(sim_client_t *client, const uint8_t *payload, size_t size) {
    (void)client, (void)payload;
    smallest_payload = size < smallest_payload ? size : smallest_payload;
}

static size_t payload_bytes_with(size_t count) {
    movers = count;
    run_for(1);
    smallest_payload = SIZE_MAX;
    run_for(1);
    return smallest_payload;
}

START_TEST(exact_record_with_look_takes_30_or_42_bytes) {
    world_settings_t *world = &fleet.worlds[0];
    world->profile = _i ? AMBIT_PROFILE_LARGE : AMBIT_PROFILE_COMPACT;
    world->codec = AMB_CODEC_EXACT;
    world->rotation = AMBIT_ROTATION_LOOK;
    stage();
    spawn_ring(W, 1, 24, 5, 50);
    W->on_tick = jiggle_movers;
    C->on_payload = note_smallest;
    size_t few = payload_bytes_with(8), many = payload_bytes_with(24);
    // Each record also has its 3-bit tag.
    ck_assert_uint_eq(many - few, 16 * (_i ? 42 : 30) + 16 * 3 / 8);
}

// At its anchor and without a rotation, a source record is the shortest that there is. With a skip between
// each two, a payload holds more runs of handles than in any other way.
START_TEST(payload_full_of_the_shortest_records_arrives_and_is_acknowledged) {
    enum { ROW = 2400 };
    fleet.worlds[0].codec = AMB_CODEC_SOURCE;
    fleet.worlds[0].rotation = AMBIT_ROTATION_NONE;
    stage();
    for (uint64_t id = 1; id <= ROW; id++)
        spawn(W, id, (double)id / 32, 0);
    settle();
    for (int z = 1; z >= 0; z--) {
        for (uint64_t id = 1; id <= ROW; id += 2)
            move(W, id, (double)id / 32, z);
        run_ticks(1);
    }
    settle();
    ck_assert(sees_all_in_place(C, W, 1, ROW));
    assert_costs_nothing(C);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, every_codec_profile_and_rotation_keeps_its_promise_near_and_far, 0,
                        AMB_CODECS * ROTATIONS * PROFILES);
    tcase_add_loop_test(tests, exact_record_with_look_takes_30_or_42_bytes, 0, 2);
    tcase_add_test(tests, payload_full_of_the_shortest_records_arrives_and_is_acknowledged);
}
