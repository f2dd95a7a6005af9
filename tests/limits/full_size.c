// The limits that take gigabytes to reach. In a loop test, _i is 0 at the limit and 1 just past it.
#include "tests/limits/rig/forgery.h"
#include "tests/limits/rig/raw_client.h"

enum { MIB = 1 << 20 };

// A planar region is a column, so the gateway holds those that are high above a client, unseen.
static void spawn_many(uint64_t first, size_t count, double height_m) {
    for (uint64_t id = first; id < first + count; id++) {
        ambit_pose_t pose = {.position = {(double)(id % 101) - 50, height_m, (double)(id % 103) - 51}};
        MUST(ambit_worker_spawn(W->api, NULL, &id, NULL, &pose, 1));
    }
}

START_TEST(gateway_holds_2097152_entities_unless_set_otherwise) {
    enum { ENTITIES = 2097152 };
    stage_for_forgery();
    wiring(W, G)->buffer_bytes = (size_t)16 * MIB;
    spawn_many(10, ENTITIES - 1, 1000);
    spawn(W, E, 0, 0);
    RUN_UNTIL(sees(C, E));
    assert_taken();
    ck_assert_uint_eq(gateway_report(G->core).entities, ENTITIES);
    printf("%d entities take %.0f MB in the gateway\n", ENTITIES, (double)G->heap.bytes / 1e6);
    (void)fflush(stdout);
    spawn(W, F, 0, 0);
    assert_refused(REFUSED_entity_limit, "limits.entities");
    move(W, E, 5, 5);
    RUN_UNTIL(sees_at(C, E, 5, 5));
}

START_TEST(commit_has_512_mib) {
    enum { FRAMES = 32 };
    stage_for_forgery();
    Amb__Link__Commit part = AMB__LINK__COMMIT__INIT;
    Amb__Link__ToGateway message = AMB__LINK__TO_GATEWAY__INIT;
    message.body_case = AMB__LINK__TO_GATEWAY__BODY_COMMIT;
    message.commit = &part;
    part.time_ns = W->committed_ns;
    uint64_t commits = gateway_counters(G->core)->commits;
    for (int i = 1; i <= FRAMES; i++) {
        part.more = i < FRAMES; // the limit leaves out the last frame's header
        forge_padded(&message, (size_t)16 * MIB - (part.more ? AMB_FRAME_HEADER_BYTES : 0) + (i == 1 && _i));
    }
    ck_assert_uint_eq(gateway_counters(G->core)->commits - commits, !_i);
    if (_i)
        assert_refused(REFUSED_worker_protocol, "536870912");
    else
        assert_taken();
}

// One tick's budget lets them all enter. The test ends before they are delivered.
START_TEST(view_holds_4194304_entities) {
    enum { VIEW = 4194304 };
    fleet.gateway_options.limits.entities = 2 * VIEW;
    fleet.worlds[0].client_budget = 1 << 30;
    fleet.worlds[0].tick_rate = 1;
    stage_servers();
    wiring(W, G)->buffer_bytes = (size_t)16 * MIB;
    spawn_many(1, (size_t)VIEW + (size_t)_i, 0);
    raw_connect(PLAYER);
    raw_say_hello(false);
    fleet.after_step = raw_acknowledge;
    RUN_UNTIL(gateway_counters(G->core)->enters_sent >= VIEW);
    run_for(0.2);
    ck_assert_int_eq(raw_count_told("more than 4194304 entities are in view") > 0, _i);
    ck_assert_uint_eq(refusals(REFUSED_client_limit), (size_t)_i);
    ck_assert_uint_eq(refusals(REFUSED_memory), 0);
}

void add_tests(TCase *tests) {
    cap_memory_and_time(8192, 600);
    tcase_set_timeout(tests, 3600);
    use_fleet(tests);
    tcase_add_test(tests, gateway_holds_2097152_entities_unless_set_otherwise);
    tcase_add_loop_test(tests, commit_has_512_mib, 0, 2);
    tcase_add_loop_test(tests, view_holds_4194304_entities, 0, 2);
}
