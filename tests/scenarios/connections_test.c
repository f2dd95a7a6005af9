// Clients that stall, change address or lose their gateway.
#include "tests/sim/story.h"

enum { MOVERS = 500, FIRST_MOVER = 100 };

static void jiggle_movers(sim_worker_t *worker) {
    jiggle(worker, FIRST_MOVER, MOVERS);
}

START_TEST(client_that_stops_reading_costs_flat_memory_and_hurts_nobody) {
    stage();
    sim_client_t *other = join(free_claims(8));
    spawn_ring(W, FIRST_MOVER, MOVERS, 0, 90);
    W->on_tick = jiggle_movers;
    fleet.step_ns = W->period_ns / 2;
    settle();
    C->paused = true;
    run_for(3);
    int64_t held_bytes = G->heap.bytes;
    uint64_t snapshots = other->journal.snapshots;
    for (int second = 3; second < 60; second++) {
        run_for(1);
        ck_assert_int_le(G->heap.bytes, held_bytes + 16384);
    }
    ck_assert_uint_eq(other->journal.snapshots - snapshots, 57 * 20);

    C->paused = false;
    C->renews_tokens = true;
    W->on_tick = NULL;
    RUN_UNTIL(sees_all_in_place(C, W, FIRST_MOVER, MOVERS));
}

START_TEST(policy_set_by_a_worker_holds_from_the_first_tick_on_another_gateway) {
    enum { SPIES = 10 };
    sim_gateway_t *other = stage_two_gateways();
    add_client_with(free_claims(8), other, ambit_client_defaults());
    forbid_on_the_wire(C, "a secret");
    // The token does not know of this group.
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, (uint64_t[]){SPIES}, 1));
    spawn(W, E, 5, 0);
    set_text(W, E, 0, "a secret");
    MUST(ambit_worker_set_hidden_groups(W->api, E, (uint64_t[]){SPIES}, 1));
    settle();

    kill_gateway(G);
    RUN_UNTIL(client_stats(C).resumes_total == 1);
    settle();
    ck_assert_ptr_eq(gateway_of(C), other);
    ASSERT_STAYS(C, E, 0, 0);
}

START_TEST(play_resumes_by_itself_when_the_source_port_changes) {
    stage_with_avatar();
    spawn(W, E, 10, 0);
    settle();
    change_ports(C);
    move(W, E, 11, 0);
    RUN_WITHIN(2, sees_at(C, E, 11, 0));
    settle();
    ASSERT_STAYS(C, E, 1, 0);
    ASSERT_STAYS(C, AVATAR, 1, 0);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_JOINED), 1);
    ck_assert_uint_eq(gateway_report(G->core).clients, 1);
}

START_TEST(play_continues_after_sends_fail_for_two_seconds) {
    stage_with_avatar();
    C->unreachable = true;
    C->down.blackout = _i;
    spawn(W, E, 10, 0);
    run_for(2);
    C->unreachable = C->down.blackout = false;
    settle();
    MUST(ambit_client_send_input(C->api, 0, "x", 1));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_INPUT));
    ASSERT_STAYS(C, E, 1, 0);
    ASSERT_STAYS(C, AVATAR, 1, 0);
    ck_assert_uint_gt(client_stats(C).send_failures_total, 0);
}

START_TEST(view_is_reconciled_after_returning_through_another_gateway) {
    enum { STAYER = 3, REBORN = 4 };
    sim_gateway_t *other = stage_two_gateways();
    spawn(W, E, 10, 0);
    spawn(W, STAYER, 30, 0);
    set_text(W, STAYER, 0, "soon gone");
    spawn(W, REBORN, 40, 0);
    settle();
    set_blackout(C, true);
    kill_gateway(G);
    destroy(W, E);
    spawn(W, F, 20, 0);
    MUST(ambit_worker_remove_field(W->api, STAYER, 0));
    destroy(W, REBORN);
    spawn(W, REBORN, -40, 0);
    run_for(2);

    set_blackout(C, false);
    settle();
    ck_assert_ptr_eq(gateway_of(C), other);
    ASSERT_STAYS(C, E, 1, 1);
    ASSERT_STAYS(C, F, 1, 0);
    ASSERT_STAYS(C, STAYER, 1, 0);
    ASSERT_STAYS(C, REBORN, 2, 1);
    ck_assert(!has_field(C, STAYER, 0));
}

START_TEST(drain_moves_clients_away_at_its_rate_without_a_leave) {
    enum { CLIENTS = 20, PER_S = 10 };
    sim_gateway_t *other = stage_two_gateways();
    for (uint64_t player = 101; player < 100 + CLIENTS; player++)
        add_client(free_claims(player));
    settle();
    drain_gateway(G, PER_S);
    run_for(1);
    ck_assert_uint_le(gateway_report(other->core).clients, PER_S + 1);
    RUN_WITHIN(3, gateway_report(G->core).clients == 0);
    stop_gateway(G);
    settle();
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_JOINED), CLIENTS);
    for (size_t i = 0; i < CLIENTS; i++) {
        ambit_client_stats_t stats = client_stats(fleet.clients.items[i]);
        ck_assert(stats.resumes_total == 1 && stats.enters_total == CLIENTS && stats.leaves_total == 0);
    }
}

START_TEST(client_kicked_while_cut_off_cannot_resume) {
    stage_two_gateways();
    settle();
    set_blackout(C, true);
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "cheating"));
    run_for(3);
    set_blackout(C, false);
    run_for(10);
    ck_assert_uint_eq(client_stats(C).resumes_total, 0);
    ck_assert_int_ge(ambit_client_state(C->api), AMBIT_CLIENT_STATE_NEEDS_TOKEN);
    ck_assert_uint_eq(worker_status(W).players, 0);
}

START_TEST(input_and_messages_arrive_at_most_once_across_a_resume) {
    stage_two_gateways();
    settle();
    C->down.blackout = true; // the gateway gets everything, and the client never learns so
    for (uint8_t number = 0; number < 100; number++) {
        if (number == 15) {
            kill_gateway(G);
            C->down.blackout = false;
        }
        ambit_client_send_input(C->api, 0, &number, 1);
        ambit_client_send_message(C->api, 0, &number, 1);
        run_ticks(1);
    }
    settle();
    ck_assert_uint_eq(client_stats(C).resumes_total, 1);
    for (ambit_worker_event_type_t type = AMBIT_WORKER_INPUT; type <= AMBIT_WORKER_MESSAGE; type++) {
        size_t count = count_news(W, type);
        for (size_t i = 1; i < count; i++)
            ck_assert_uint_gt(nth_news(W, type, i)->data[0], nth_news(W, type, i - 1)->data[0]);
        ck_assert_uint_eq(nth_news(W, type, count - 1)->data[0], 99);
    }
}

START_TEST(event_is_not_heard_again_from_a_gateway_that_trails) {
    sim_gateway_t *other = stage_two_gateways();
    add_client_with(free_claims(8), other, ambit_client_defaults());
    settle();
    wiring(W, other)->stalled = true;
    ambit_emission_t emission = ambit_emission_defaults();
    MUST(ambit_worker_emit(W->api, &emission));
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT));
    kill_gateway(G);
    run_for(2);
    wiring(W, other)->stalled = false;
    RUN_UNTIL(client_stats(C).resumes_total == 1);
    emission.kind = 1;
    MUST(ambit_worker_emit(W->api, &emission));
    settle();
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 2);
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 1)->event.number, 1);
}

START_TEST(restarted_gateway_is_refilled_by_the_worker) {
    stage_with_avatar();
    spawn(W, E, 10, 0);
    set_text(W, E, 0, "kept");
    settle();
    restart_gateway(G);
    RUN_UNTIL(client_stats(C).resumes_total == 1);
    settle();
    ASSERT_STAYS(C, E, 1, 0);
    ck_assert(has_text(C, E, 0, "kept"));
}

START_TEST(field_does_not_go_backwards_on_a_gateway_that_trails) {
    sim_gateway_t *other = stage_two_gateways();
    add_client_with(free_claims(8), other, ambit_client_defaults());
    settle();
    sim_worker_t *slow = add_worker("slow");
    spawn(slow, E, 10, 0);
    set_text(slow, E, 0, "old");
    spawn(W, F, 20, 0);
    settle();
    wiring(slow, other)->stalled = true;
    set_text(slow, E, 0, "new");
    RUN_UNTIL(has_text(C, E, 0, "new"));
    kill_gateway(G);
    set_text(W, F, 0, "not held up");
    RUN_WITHIN(3, has_text(C, F, 0, "not held up"));
    run_for(0.5);
    ck_assert(has_text(C, E, 0, "new"));
    wiring(slow, other)->stalled = false;
    set_text(slow, E, 0, "newest");
    settle();
    ck_assert(has_text(C, E, 0, "newest"));
    ASSERT_STAYS(C, E, 1, 0);
}

// The link is stalled for less than its timeout, or for so long that the gateway only keeps the entities.
START_TEST(nothing_goes_backwards_on_a_gateway_that_has_lost_touch_with_a_worker) {
    sim_gateway_t *other = stage_two_gateways();
    add_client_with(free_claims(8), other, ambit_client_defaults());
    settle();
    sim_worker_t *slow = add_worker("slow");
    spawn(slow, E, 10, 0);
    set_text(slow, E, 0, "old");
    settle();
    wiring(slow, other)->stalled = true;
    move(slow, E, 20, 0);
    set_text(slow, E, 0, "new");
    run_for(_i ? fleet.gateway_options.limits.worker_timeout_s : 1);
    drain_gateway(G, 100);
    RUN_UNTIL(client_stats(C).resumes_total == 1);
    for (int tick = 0; tick < 60; tick++) {
        run_ticks(1);
        ck_assert(sees_at(C, E, 20, 0) && has_text(C, E, 0, "new"));
    }
    wiring(slow, other)->stalled = false;
    settle();
    ASSERT_STAYS(C, E, 1, 0);
}

START_TEST(client_leaves_a_gateway_that_has_lost_the_workers) {
    sim_gateway_t *other = stage_two_gateways();
    settle();
    wiring(W, G)->stalled = true;
    move(W, AVATAR, 5, 0);
    RUN_WITHIN(2.5, sees_at(C, AVATAR, 5, 0));
    ck_assert_ptr_eq(gateway_of(C), other);
    ASSERT_STAYS(C, AVATAR, 1, 0);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_JOINED), 1);
}

START_TEST(client_stays_and_needs_no_token_when_every_gateway_has_lost_the_workers) {
    stage_two_gateways();
    kill_worker(W);
    run_for(20);
    restart_worker(W);
    RUN_UNTIL(sees(C, AVATAR) && ambit_client_state(C->api) == AMBIT_CLIENT_STATE_CONNECTED);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_NEED_TOKEN), 0);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_JOINED), 2);
}

START_TEST(client_that_stayed_can_still_resume_where_it_showed_its_token) {
    sim_gateway_t *other = stage_two_gateways();
    wiring(W, G)->stalled = wiring(W, other)->stalled = true;
    cut_link(W, NULL);
    RUN_UNTIL(ambit_client_state(C->api) == AMBIT_CLIENT_STATE_RESUMING);
    RUN_WITHIN(14, ambit_client_state(C->api) == AMBIT_CLIENT_STATE_CONNECTED);
    wiring(W, G)->stalled = wiring(W, other)->stalled = false;
    RUN_UNTIL(is_linked(W) && sees(C, AVATAR));
    settle();
    kill_gateway(G);
    RUN_WITHIN(3, client_stats(C).resumes_total == 1);
}

START_TEST(entity_that_was_made_anew_after_a_crash_stays_through_a_later_resume) {
    stage_two_gateways();
    spawn(W, E, 10, 0);
    settle();
    restart_worker(W);
    spawn(W, E, 11, 0);
    settle();
    kill_gateway(G);
    RUN_UNTIL(client_stats(C).resumes_total == 1);
    settle();
    ASSERT_STAYS(C, E, 1, 0);
    ASSERT_STAYS(C, AVATAR, 1, 0);
}

static bool lose_seats(Amb__Link__ToGateway *message) {
    for (size_t i = 0;
         message->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT && i < message->commit->n_changes; i++)
        message->commit->changes[i]->n_seats = 0;
    return true;
}

START_TEST(join_that_its_holder_never_answers_is_asked_again) {
    sim_gateway_t *other = stage_two_gateways();
    wiring(W, other)->edit_to_gateway = lose_seats;
    kill_gateway(G);
    RUN_UNTIL(count_news(W, AMBIT_WORKER_PLAYER_RESUMED));
    run_ticks(2);
    wiring(W, other)->edit_to_gateway = NULL;
    RUN_WITHIN(3, client_stats(C).resumes_total == 1);
}

// Each run fails other allocations.
START_TEST(resume_goes_on_past_a_gateway_that_is_short_of_memory) {
    sim_gateway_t *starved = stage_two_gateways();
    C->renews_tokens = true;
    seed_chance((uint64_t)_i);
    kill_gateway(G);
    starved->heap.failure_rate = 0.1;
    run_for(3);
    starved->heap.failure_rate = 0;
    RUN_UNTIL(client_stats(C).resumes_total && ambit_client_state(C->api) == AMBIT_CLIENT_STATE_CONNECTED);
}

// The round trip is longer than a handshake first waits for an address.
START_TEST(client_connects_and_resumes_through_its_simulated_network) {
    sim_gateway_t *other = stage_two_gateways();
    spawn(W, E, 5, 0);
    ambit_client_options_t options = ambit_client_defaults();
    options.simulated_network = (ambit_simulated_network_t){
        .round_trip_s = 0.4, .jitter_s = 0.05, .loss = 0.05, .seed = (uint64_t)_i};
    sim_client_t *far = add_client_with(free_claims(8), G, options);
    double start_s = now_s();
    RUN_UNTIL(sees_at(far, E, 5, 0));
    ck_assert_double_ge(now_s() - start_s, 3 * 0.4);

    run_for(2);
    sim_gateway_t *first = gateway_of(far);
    kill_gateway(first);
    move(W, E, 6, 0);
    start_s = now_s();
    RUN_UNTIL(client_stats(far).resumes_total == 1 && sees_at(far, E, 6, 0));
    ck_assert_double_ge(now_s() - start_s, 3 * 0.4);
    ck_assert_ptr_eq(gateway_of(far), first == G ? other : G);
    ASSERT_STAYS(far, E, 1, 0);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, client_connects_and_resumes_through_its_simulated_network, 0, 8);
    tcase_add_test(tests, client_that_stops_reading_costs_flat_memory_and_hurts_nobody);
    tcase_add_test(tests, policy_set_by_a_worker_holds_from_the_first_tick_on_another_gateway);
    tcase_add_test(tests, play_resumes_by_itself_when_the_source_port_changes);
    tcase_add_loop_test(tests, play_continues_after_sends_fail_for_two_seconds, 0, 2);
    tcase_add_test(tests, view_is_reconciled_after_returning_through_another_gateway);
    tcase_add_test(tests, drain_moves_clients_away_at_its_rate_without_a_leave);
    tcase_add_test(tests, client_kicked_while_cut_off_cannot_resume);
    tcase_add_test(tests, input_and_messages_arrive_at_most_once_across_a_resume);
    tcase_add_loop_test(tests, event_is_not_heard_again_from_a_gateway_that_trails, 0, 2);
    tcase_add_test(tests, restarted_gateway_is_refilled_by_the_worker);
    tcase_add_test(tests, field_does_not_go_backwards_on_a_gateway_that_trails);
    tcase_add_loop_test(tests, nothing_goes_backwards_on_a_gateway_that_has_lost_touch_with_a_worker, 0, 2);
    tcase_add_test(tests, client_leaves_a_gateway_that_has_lost_the_workers);
    tcase_add_test(tests, client_stays_and_needs_no_token_when_every_gateway_has_lost_the_workers);
    tcase_add_test(tests, client_that_stayed_can_still_resume_where_it_showed_its_token);
    tcase_add_test(tests, entity_that_was_made_anew_after_a_crash_stays_through_a_later_resume);
    tcase_add_test(tests, join_that_its_holder_never_answers_is_asked_again);
    tcase_add_loop_test(tests, resume_goes_on_past_a_gateway_that_is_short_of_memory, 0, 16);
}
