// Agreement between workers and gateways, and what a gateway does with a worker that errs.
#include "tests/sim/story.h"

static sim_worker_t *refused_worker(ambit_worker_options_t options, int error, refusal_t reason) {
    stage();
    spawn(W, E, 10, 0);
    sim_worker_t *worker = add_worker_with(options);
    spawn(worker, F, 20, 0);
    run_for(3);
    ambit_worker_status_t status = worker_status(worker);
    ck_assert(status.linked == 0 && status.permanent);
    ck_assert_int_eq(status.error, error);
    ck_assert_uint_ge(gateway_counters(G->core)->refusals[reason], 1);
    ck_assert(sees(C, E) && !sees(C, F) && is_complete(C));
    return worker;
}

START_TEST(worker_with_another_grid_is_refused_and_both_ends_name_both_grids) {
    ambit_grid_t grid = ambit_grid_uniform(64.5, true);
    ambit_worker_options_t options = worker_options("odd");
    options.grid = &grid;
    ambit_worker_status_t status = worker_status(refused_worker(options, AMBIT_EGRID, REFUSED_worker_grid));
    ck_assert(strstr(status.error_text, "edge=64.5,") && strstr(status.error_text, "edge=64,"));
    ck_assert(strstr(G->log, "edge=64.5,") && strstr(G->log, "edge=64,"));
    ck_assert(status.grid_mismatches_total && gateway_counters(G->core)->grid_mismatches);
}

START_TEST(worker_with_another_profile_is_refused) {
    ambit_worker_options_t options = worker_options("odd");
    options.profile = AMBIT_PROFILE_COMPACT;
    refused_worker(options, AMBIT_EPROFILE, REFUSED_worker_profile);
}

START_TEST(worker_with_another_secret_is_refused) {
    ambit_worker_options_t options = worker_options("odd");
    options.secret = "0123456789012345678901234567890123456789012345678901234567890123";
    refused_worker(options, AMBIT_EAUTH, REFUSED_worker_secret);
}

START_TEST(worker_with_a_nearly_equal_grid_gives_right_views_far_away) {
    G = add_gateway();
    ambit_grid_t grid = ambit_grid_uniform(64.0004, true);
    ambit_worker_options_t options = worker_options("first");
    options.grid = &grid;
    W = add_worker_with(options);
    for (int i = 0; i <= 40; i++)
        spawn(W, (uint64_t)i + 1, 6e7 - 199 + i * 10, 0);
    C = add_client(free_claims(PLAYER));
    LOOK(C, disc(6e7, 0, 100));
    settle();
    for (int i = 0; i <= 40; i++)
        ck_assert_int_eq(sees(C, (uint64_t)i + 1), abs(i * 10 - 199) <= 100);
}

START_TEST(second_gateway_with_another_fingerprint_is_refused) {
    stage();
    fleet.worlds[0].grid = ambit_grid_uniform(64.0009, true);
    add_gateway();
    spawn(W, E, 10, 0);
    run_for(4);
    ambit_worker_status_t status = worker_status(W);
    ck_assert(status.linked == 1 && status.refused == 1 && status.error == AMBIT_EGRID);
    ck_assert(sees(C, E));
}

static bool spoiled;

static bool lose_one_delta(Amb__Link__ToWorker *message) {
    if (spoiled || message->body_case != AMB__LINK__TO_WORKER__BODY_SUBSCRIBE || message->subscribe->whole)
        return true;
    spoiled = true;
    return false;
}

static bool lose_one_region(Amb__Link__ToWorker *message) {
    if (!spoiled && message->body_case == AMB__LINK__TO_WORKER__BODY_SUBSCRIBE &&
        message->subscribe->regions && message->subscribe->regions->n_add) {
        message->subscribe->regions->add[0] ^= 1u << 10;
        spoiled = true;
    }
    return true;
}

START_TEST(gap_or_wrong_hash_in_a_subscription_is_mended_by_a_resync) {
    stage();
    spawn(W, E, 1000, 0);
    spawn(W, F, 2000, 0);
    settle();
    spoiled = false;
    wiring(W, G)->edit_to_worker = _i ? lose_one_region : lose_one_delta;
    LOOK(C, disc(1000, 0, 100));
    run_for(0.5);
    LOOK(C, disc(1000, 0, 100), disc(2000, 0, 100));
    settle();
    ck_assert(spoiled && sees(C, E) && sees(C, F));
    ck_assert_uint_eq(worker_status(W).resyncs_total, 1);
    ck_assert_uint_eq(gateway_counters(G->core)->subscription_resyncs, 1);
}

enum { NAN_ROW, INFINITE_ROTATION_ROW, FAR_ROW, NAN_POSITION, NAN_RANGE, OWN_PARENT, BAD_VALUES };
static int bad_value;

static void spoil(Amb__Link__Changes *changes) {
    for (size_t i = 0; changes->poses && i < changes->poses->n_ids; i++) {
        if (changes->poses->ids[i] != E)
            continue;
        if (bad_value == INFINITE_ROTATION_ROW)
            changes->poses->rotations[i] = INFINITY;
        else
            changes->poses->large[3 * i] = bad_value == FAR_ROW ? 3e9 : NAN;
    }
    for (size_t i = 0; i < changes->n_entities; i++) {
        Amb__Link__Entity *entity = changes->entities[i];
        if (bad_value == NAN_POSITION)
            entity->position->y = NAN;
        else if (bad_value == NAN_RANGE)
            entity->range_m = NAN;
        else
            entity->parent = entity->id;
    }
}

// Stands for a worker that is not built on the library, which would have refused these itself.
static bool spoil_commit(Amb__Link__ToGateway *message) {
    if (message->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT)
        for (size_t i = 0; i < message->commit->n_changes; i++)
            spoil(message->commit->changes[i]);
    return true;
}

START_TEST(bad_value_on_the_wire_is_refused_and_counted_and_the_last_good_state_stays) {
    stage();
    spawn(W, E, 10, 0);
    spawn(W, F, 20, 0);
    settle();
    bad_value = _i;
    wiring(W, G)->edit_to_gateway = spoil_commit;
    move(W, E, 11, 0);
    move(W, F, 21, 0);
    if (bad_value >= NAN_POSITION)
        MUST(ambit_worker_set_flags(W->api, E, 1));
    settle();
    ck_assert(sees_at(C, E, 10, 0) && sees_at(C, F, 21, 0));
    ck_assert_uint_eq(nth_news(W, AMBIT_WORKER_REJECTED, 0)->entity, E);
    refusal_t reason = bad_value == FAR_ROW      ? REFUSED_entity_range
                       : bad_value == OWN_PARENT ? REFUSED_entity_family
                                                 : REFUSED_entity_value;
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[reason], 1);
    ck_assert_uint_eq(worker_status(W).links_lost_total, 0);
}

START_TEST(idle_worker_delays_nobody) {
    stage();
    sim_worker_t *idler = add_worker("idler");
    spawn(idler, F, 20, 0);
    spawn(W, E, 0, 0);
    settle();
    idler->idle = true;
    run_for(1);
    for (int tick = 1; tick <= 40; tick++) {
        move(W, E, tick, 0);
        run_ticks(1);
        ck_assert_double_ge(seen(C, E)->pose.position.x, tick - 1);
    }
    ck_assert(sees(C, F));
}

START_TEST(worker_holds_bounded_memory_for_a_stalled_gateway_and_then_refills_it) {
    enum { COUNT = 2000 };
    stage();
    spawn_ring(W, 1, COUNT, 0, 95);
    settle();
    wiring(W, G)->buffer_bytes = 4096;
    wiring(W, G)->stalled = true;
    uint64_t queued_early = 0;
    for (int tick = 0; tick < 80; tick++) {
        jiggle(W, 1, COUNT);
        run_ticks(1);
        queued_early = tick == 40 ? worker_status(W).queued_bytes : queued_early;
    }
    ck_assert_uint_le(worker_status(W).queued_bytes, queued_early + 1024);
    wiring(W, G)->stalled = false;
    RUN_UNTIL(sees_all_in_place(C, W, 1, COUNT));
    ck_assert_uint_eq(client_stats(C).leaves_total, 0);
}

START_TEST(gateway_forgets_what_its_clients_no_longer_look_at) {
    stage();
    spawn_ring(W, 1, 100, 0, 95);
    settle();
    LOOK(C, disc(5000, 0, 100));
    run_for(fleet.worlds[0].region_linger_s - 0.5);
    ck_assert_uint_eq(gateway_report(G->core).entities, 100);
    run_for(2);
    ck_assert_uint_eq(gateway_report(G->core).entities, 0);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, worker_with_another_grid_is_refused_and_both_ends_name_both_grids);
    tcase_add_test(tests, worker_with_another_profile_is_refused);
    tcase_add_test(tests, worker_with_another_secret_is_refused);
    tcase_add_test(tests, worker_with_a_nearly_equal_grid_gives_right_views_far_away);
    tcase_add_test(tests, second_gateway_with_another_fingerprint_is_refused);
    tcase_add_loop_test(tests, gap_or_wrong_hash_in_a_subscription_is_mended_by_a_resync, 0, 2);
    tcase_add_loop_test(tests, bad_value_on_the_wire_is_refused_and_counted_and_the_last_good_state_stays, 0,
                        BAD_VALUES);
    tcase_add_test(tests, idle_worker_delays_nobody);
    tcase_add_test(tests, worker_holds_bounded_memory_for_a_stalled_gateway_and_then_refills_it);
    tcase_add_test(tests, gateway_forgets_what_its_clients_no_longer_look_at);
}
