// A kick, a move or a handover in the middle of a resume.
#include "tests/sim/story.h"

static void tell_player(sim_worker_t *worker) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = AMBIT_TO_PLAYER;
    emission.id = PLAYER;
    MUST(ambit_worker_emit(worker->api, &emission));
}

static void stage_with_lobby(void) {
    stage_two_gateways();
    ambit_worker_world_t lobby = ambit_worker_world_defaults();
    lobby.name = "default/lobby";
    MUST(ambit_worker_declare(W->api, &lobby));
    W->makes_avatars = false;
    settle();
}

static void move_to_lobby(void) {
    MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "default/lobby", at(0, 0), NULL, 0));
}

static void kick_on_resume(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type != AMBIT_WORKER_PLAYER_RESUMED)
        return;
    tell_player(worker);
    MUST(ambit_worker_kick(worker->api, NULL, PLAYER, "match over"));
}

// While a change waits for its commit, so does the answer to a resume.
static void keep_a_change_waiting(void) {
    move(W, E, now_s(), 0);
}

START_TEST(player_kicked_in_the_tick_of_its_resume_gets_its_events) {
    stage_two_gateways();
    run_for(0.01 * _i);
    spawn(W, E, 0, 0);
    fleet.after_step = keep_a_change_waiting;
    W->on_event = kick_on_resume;
    kill_gateway(G);
    tell_player(W);
    RUN_UNTIL(ambit_client_state(C->api) == AMBIT_CLIENT_STATE_CLOSED);
    ck_assert_int_eq(nth_heard(C, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_EKICKED);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 2);
}

START_TEST(player_moved_while_its_gateway_stalls_changes_world_once) {
    stage_with_lobby();
    G->paused = true;
    move_to_lobby();
    run_for(1 + 0.03 * _i);
    G->paused = false;
    run_for(5);
    ck_assert_int_eq(nth_news(W, AMBIT_WORKER_MOVE_RESULT, 0)->error, 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_WORLD), 2);
    ck_assert_int_eq(ambit_client_state(C->api), AMBIT_CLIENT_STATE_CONNECTED);
}

START_TEST(gateway_that_dies_during_a_move_loses_no_message) {
    stage_with_lobby();
    move_to_lobby();
    int sent = 0;
    for (; sent <= _i; sent++) {
        MUST(ambit_client_send_message(C->api, 0, &sent, sizeof sent));
        fleet_step();
    }
    kill_gateway(G);
    run_for(5);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_MESSAGE_LOST), 0);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_MESSAGE), sent);
    for (int number = 0; number < sent; number++)
        ck_assert_mem_eq(nth_news(W, AMBIT_WORKER_MESSAGE, (size_t)number)->data, &number, sizeof number);
}

static void pass_back(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_ENTITY_ARRIVED && count_news(worker, event->type) < 2)
        MUST(ambit_worker_hand_over(worker->api, AVATAR, event->peer, NULL, 0));
}

// Each offer tries the player's gateway first. A seat that lost that time would seem younger than the event.
START_TEST(new_seat_keeps_its_age_through_delayed_handovers) {
    stage_servers();
    add_gateway();
    sim_worker_t *other = add_worker("other");
    W->makes_avatars = other->makes_avatars = true;
    W->on_event = other->on_event = pass_back;
    settle();
    C = add_client(free_claims(PLAYER));
    RUN_UNTIL(is_complete(C));
    sim_worker_t *holder = ambit_worker_holds(W->api, AVATAR) ? W : other;
    G->paused = true;
    tell_player(holder);
    MUST(ambit_worker_hand_over(holder->api, AVATAR, (holder == W ? other : W)->name, NULL, 0));
    run_for(4);
    ck_assert_uint_eq(client_stats(C).resumes_total, 1);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, player_kicked_in_the_tick_of_its_resume_gets_its_events, 0, 5);
    tcase_add_loop_test(tests, player_moved_while_its_gateway_stalls_changes_world_once, 0, 20);
    tcase_add_loop_test(tests, gateway_that_dies_during_a_move_loses_no_message, 0, 30);
    tcase_add_test(tests, new_seat_keeps_its_age_through_delayed_handovers);
}
