// Dialling, proving, agreeing, and gateways that are slow or gone.
#include "tests/worker/rig.h"

static const char other_secret[] = "1111111111111111111111111111111111111111111111111111111111111111";

START_TEST(bad_options_are_refused_and_logged) {
    static const int errors[] = {AMBIT_EADDRESS, AMBIT_EKEY, AMBIT_EINVAL, AMBIT_EINVAL, AMBIT_EINVAL};
    ambit_worker_options_t options = rig_options(_i == 2 ? "two words" : "a");
    options.gateways = _i == 0 ? "fleet:port" : options.gateways;
    options.secret = _i == 1 ? "abc" : options.secret;
    options.world = _i == 3 ? "a*b" : options.world;
    options.seat_grace_s = _i == 4 ? -1 : 1;
    rig_t *rig = make_rig();
    ck_assert_int_eq(start(rig, options), errors[_i]);
    ck_assert(!rig->worker && rig->warnings == 1);
    free_rig(rig);
}

START_TEST(gateways_may_list_1024_addresses) {
    static char list[1025 * sizeof "127.0.0.1:65535,"];
    for (int port = 1, length = 0; port <= 1024 + _i; port++)
        length += snprintf(list + length, sizeof list - (size_t)length, "127.0.0.1:%d,", port);
    ambit_worker_options_t options = rig_options("a");
    options.gateways = list;
    rig_t *rig = make_rig();
    ck_assert_int_eq(start(rig, options), _i ? AMBIT_ELIMIT : 0);
    free_rig(rig);
}
END_TEST

START_TEST(only_a_pattern_that_a_gateway_would_take_is_declared) {
    static const char *const names[] = {"dungeon/*", "dungeon/4/*", "/*", "dungeon*", "dun geon/*"};
    rig_t *rig = linked_rig(rig_options("a"));
    ambit_worker_world_t world = ambit_worker_world_defaults();
    world.name = names[_i];
    ck_assert_int_eq(ambit_worker_declare(rig->worker, &world), _i ? AMBIT_EINVAL : 0);
    free_rig(rig);
}
END_TEST

START_TEST(another_grid_is_refused_for_good_naming_both) {
    ambit_grid_t grid = ambit_grid_uniform(64.5, true);
    ambit_worker_options_t options = rig_options("a");
    options.grid = &grid;
    rig_t *rig = make_rig();
    start(rig, options);
    ambit_worker_event_t event = expect(rig, AMBIT_WORKER_UNLINKED);
    ck_assert(event.error == AMBIT_EGRID && event.permanent);
    ck_assert(strstr(event.text, "edge=64,") && strstr(event.text, "edge=64.5,"));
    HEARD(rig->gateways, "proven, refusal");
    ck_assert(status(rig).refused == 1 && status(rig).grid_mismatches_total == 1);
    run_for(rig, 11000);
    EXPECT_NO_EVENT(rig);
    free_rig(rig);
}

START_TEST(a_grid_that_nearly_matches_gives_way_to_the_gateways) {
    ambit_grid_t grid = ambit_grid_uniform(64.0004, true);
    ambit_worker_options_t options = rig_options("a");
    options.grid = &grid;
    rig_t *rig = make_rig();
    gateway_t *gateway = rig->gateways;
    gateway->down = true;
    start(rig, options);
    spawn(rig, 1, 6e7); // six regions apart on the two grids
    tick(rig);
    gateway->down = false;
    run_for(rig, 1000);
    subscribe_whole(gateway);
    subscribe(gateway, REGIONS, region_at(gateway, 6e7), true);
    run_for(rig, 10);
    HEARD(gateway, "proven, entity 1");
    free_rig(rig);
}

START_TEST(a_second_gateway_must_have_exactly_the_first_ones_grid) {
    rig_t *rig = linked_rig(rig_options("a"));
    rig->gateways[1].grid = ambit_grid_uniform(64.0004, true);
    rig->listed = 2;
    run_for(rig, 1100);
    ck_assert_int_eq(expect(rig, AMBIT_WORKER_UNLINKED).error, AMBIT_EGRID);
    ck_assert(status(rig).linked == 1 && status(rig).refused == 1);
    free_rig(rig);
}

START_TEST(another_profile_is_refused) {
    ambit_worker_options_t options = rig_options("a");
    options.profile = AMBIT_PROFILE_COMPACT;
    rig_t *rig = make_rig();
    start(rig, options);
    ck_assert_int_eq(expect(rig, AMBIT_WORKER_UNLINKED).error, AMBIT_EPROFILE);
    free_rig(rig);
}

START_TEST(a_gateway_must_prove_one_of_the_secrets) {
    rig_t *rig = make_rig();
    rig->gateways->secret = other_secret;
    start(rig, rig_options("a"));
    ck_assert_int_eq(expect(rig, AMBIT_WORKER_UNLINKED).error, AMBIT_EAUTH);
    char both[160];
    snprintf(both, sizeof both, "%s,%s", ambit_dev_secret(), other_secret);
    ck_assert_int_eq(ambit_worker_set_secret(rig->worker, both), 0);
    run_for(rig, 50);
    expect(rig, AMBIT_WORKER_LINKED);
    HEARD(rig->gateways, "proven");
    free_rig(rig);
}

START_TEST(a_link_that_is_opening_outlasts_a_change_of_the_secret) {
    rig_t *rig = make_rig();
    rig->gateways->stalled = true;
    start(rig, rig_options("a"));
    ck_assert_int_eq(ambit_worker_set_secret(rig->worker, other_secret), 0);
    rig->gateways->stalled = false;
    run_for(rig, 50);
    expect(rig, AMBIT_WORKER_LINKED);
    free_rig(rig);
}

START_TEST(links_follow_the_name_but_outlast_it) {
    rig_t *rig = linked_rig(rig_options("a"));
    rig->listed = 2;
    run_for(rig, 1100);
    ck_assert_uint_eq(status(rig).linked, 2);
    rig->listed = 1;
    run_for(rig, 1100);
    ck_assert_uint_eq(status(rig).linked, 2);
    cut(&rig->gateways[1]);
    rig->listed = 0; // a failed lookup changes nothing
    run_for(rig, 2000);
    ck_assert(status(rig).gateways == 1 && status(rig).linked == 1 && rig->gateways[1].dials == 1);
    free_rig(rig);
}

START_TEST(one_gateway_with_two_addresses_gets_one_link) {
    rig_t *rig = make_rig();
    rig->listed = 2;
    rig->gateways[1].identity = rig->gateways[0].identity;
    start(rig, rig_options("a"));
    run_for(rig, 3000);
    ck_assert(status(rig).linked == 1 && rig->gateways[0].dials + rig->gateways[1].dials == 2);
    free_rig(rig);
}

START_TEST(a_silent_gateway_is_dropped_dialled_with_backoff_and_refilled) {
    rig_t *rig = linked_rig(rig_options("a"));
    gateway_t *gateway = rig->gateways;
    spawn(rig, 1, 5);
    tick(rig);
    gateway->silent = gateway->down = true;
    run_for(rig, 15000);
    ck_assert_int_eq(expect(rig, AMBIT_WORKER_UNLINKED).error, AMBIT_ETIMEOUT);
    ck_assert(gateway->dials > 10 && gateway->dials < 32);
    gateway->down = false;
    run_for(rig, 900);
    subscribe_whole(gateway);
    subscribe(gateway, REGIONS, region_at(gateway, 0), true);
    run_for(rig, 10);
    HEARD(gateway, "entity 1, refusal, proven, entity 1");
    free_rig(rig);
}

START_TEST(a_gap_or_a_wrong_hash_asks_once_for_the_whole_subscription) {
    rig_t *rig = linked_rig(rig_options("a"));
    gateway_t *gateway = rig->gateways;
    if (_i)
        amb_map_put(&gateway->sets[REGIONS], 12345, 1);
    else
        gateway->number++;
    subscribe(gateway, REGIONS, region_at(gateway, 100), true);
    subscribe(gateway, REGIONS, region_at(gateway, 200), true);
    tick(rig);
    HEARD(gateway, "resync");
    ck_assert_uint_lt(gateway->answered, gateway->number - 1);
    subscribe_whole(gateway);
    run_for(rig, 10);
    ck_assert_uint_eq(gateway->answered, gateway->number);
    free_rig(rig);
}

static void emit(rig_t *rig, uint32_t kind, bool reliable, size_t size) {
    static const uint8_t zeros[65536];
    ambit_emission_t event = ambit_emission_defaults();
    event.kind = kind;
    event.reliable = reliable;
    event.data = zeros;
    event.data_size = size;
    ck_assert_int_eq(ambit_worker_emit(rig->worker, &event), 0);
}

START_TEST(a_slow_gateway_gets_the_latest_state_and_every_reliable_event) {
    rig_t *rig = linked_rig(rig_options("a"));
    gateway_t *gateway = rig->gateways;
    spawn(rig, 1, 0);
    gateway->stalled = true;
    emit(rig, 1, true, 65536);
    tick(rig);
    uint64_t queued = status(rig).queued_bytes;
    for (int i = 1; i <= 50; i++) {
        move(rig, 1, i);
        emit(rig, (uint32_t)i, i % 25 == 0, 10);
        tick(rig);
    }
    ck_assert(status(rig).queued_bytes == queued && status(rig).events_dropped_total == 48);
    ck_assert_int_eq(ambit_worker_flush(rig->worker, 0), AMBIT_ETIMEOUT);
    gateway->stalled = false;
    ck_assert_int_eq(ambit_worker_flush(rig->worker, 0), 0);
    HEARD(gateway, "entity 1, event 1, row 1, event 25, event 50");
    ck_assert_double_eq(gateway->entities[1].position.x, 50);
    free_rig(rig);
}

START_TEST(too_many_reliable_events_drop_a_slow_link_loudly) {
    ambit_worker_options_t options = rig_options("a");
    options.max_queued_bytes = 256 * 1024;
    rig_t *rig = linked_rig(options);
    rig->gateways->stalled = true;
    for (int i = 0; i < 5; i++) {
        ck_assert_uint_eq(status(rig).linked, 1);
        emit(rig, 1, true, 65536);
        tick(rig);
    }
    ambit_worker_event_t event = expect(rig, AMBIT_WORKER_UNLINKED);
    ck_assert(event.error == AMBIT_ESLOW && strstr(event.text, "max_queued_bytes"));
    free_rig(rig);
}

START_TEST(a_commit_larger_than_a_frame_goes_in_parts) {
    rig_t *rig = linked_rig(rig_options("a"));
    gateway_t *gateway = rig->gateways;
    gateway->frames = gateway->commits = 0;
    for (int i = 0; i < 300; i++)
        emit(rig, 1, true, 65536);
    tick(rig);
    ck_assert(gateway->events == 300 && gateway->commits == 1 && gateway->frames > 1);
    free_rig(rig);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, gateways_may_list_1024_addresses, 0, 2);
    tcase_add_loop_test(tests, only_a_pattern_that_a_gateway_would_take_is_declared, 0, 5);
    tcase_add_loop_test(tests, bad_options_are_refused_and_logged, 0, 5);
    tcase_add_test(tests, another_grid_is_refused_for_good_naming_both);
    tcase_add_test(tests, a_grid_that_nearly_matches_gives_way_to_the_gateways);
    tcase_add_test(tests, a_second_gateway_must_have_exactly_the_first_ones_grid);
    tcase_add_test(tests, another_profile_is_refused);
    tcase_add_test(tests, a_gateway_must_prove_one_of_the_secrets);
    tcase_add_test(tests, a_link_that_is_opening_outlasts_a_change_of_the_secret);
    tcase_add_test(tests, links_follow_the_name_but_outlast_it);
    tcase_add_test(tests, one_gateway_with_two_addresses_gets_one_link);
    tcase_add_test(tests, a_silent_gateway_is_dropped_dialled_with_backoff_and_refilled);
    tcase_add_loop_test(tests, a_gap_or_a_wrong_hash_asks_once_for_the_whole_subscription, 0, 2);
    tcase_add_test(tests, a_slow_gateway_gets_the_latest_state_and_every_reliable_event);
    tcase_add_test(tests, too_many_reliable_events_drop_a_slow_link_loudly);
    tcase_add_test(tests, a_commit_larger_than_a_frame_goes_in_parts);
}
