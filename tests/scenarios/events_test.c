// The game's own events: who gets them, and when.
#include "tests/sim/story.h"

enum { RED = 10 };

static sim_client_t *near, *far, *elsewhere;

// C, who is red, looks from 0, `near` from 150 and `far` from 1,000. E is at 70.
static void stage_audience(void) {
    stage_servers();
    ambit_worker_world_t instances = ambit_worker_world_defaults();
    instances.name = "default/*";
    MUST(ambit_worker_declare(W->api, &instances));
    C = add_client(claims_in_group(PLAYER, RED));
    near = add_client(free_claims(8));
    far = add_client(free_claims(9));
    elsewhere = add_client(claims_in_world(10, "default/2"));
    LOOK(near, disc(150, 0, 100));
    LOOK(far, disc(1000, 0, 100));
    spawn(W, E, 70, 0);
    settle();
}

static ambit_emission_t emission_to(ambit_target_t target, uint64_t id, bool reliable) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = target;
    emission.id = id;
    emission.reliable = reliable;
    emission.kind = 77;
    emission.data = "bang";
    emission.data_size = 4;
    return emission;
}

// A digit for each of C, near, far and elsewhere: how often it heard the event.
static const char *hearers_of(ambit_emission_t emission) {
    static char counts[5];
    size_t before[4];
    for (size_t i = 0; i < 4; i++)
        before[i] = count_heard(fleet.clients.items[i], AMBIT_CLIENT_EVENT);
    MUST(ambit_worker_emit(W->api, &emission));
    run_for(1);
    for (size_t i = 0; i < 4; i++)
        counts[i] = (char)('0' + count_heard(fleet.clients.items[i], AMBIT_CLIENT_EVENT) - before[i]);
    return counts;
}

START_TEST(event_for_a_player_reaches_only_that_player_with_its_bytes_and_time) {
    stage_audience();
    int64_t before_ns = W->committed_ns;
    ck_assert_str_eq(hearers_of(emission_to(AMBIT_TO_PLAYER, 9, _i)), "0010");
    const ambit_client_event_t *event = &nth_heard(far, AMBIT_CLIENT_EVENT, 0)->event;
    ck_assert(event->number == 77 && event->entity == 0 && event->data_size == 4);
    ck_assert_str_eq((const char *)event->data, "bang");
    ck_assert_int_eq(event->time_ns, before_ns + W->period_ns);
}

START_TEST(event_for_viewers_reaches_those_who_see_the_entity) {
    stage_audience();
    ck_assert_str_eq(hearers_of(emission_to(AMBIT_TO_VIEWERS, E, _i)), "1100");
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event.entity, E);
    hide_from(W, E, 8);
    ck_assert_str_eq(hearers_of(emission_to(AMBIT_TO_VIEWERS, E, _i)), "1000");
}

START_TEST(event_for_a_disc_reaches_foci_whose_centre_or_box_is_within_it) {
    stage_audience();
    ambit_emission_t emission = emission_to(AMBIT_TO_DISC, 0, _i);
    emission.center = at(100, 0);
    emission.radius_m = 99;
    ck_assert_str_eq(hearers_of(emission), "0100");
    emission.radius_m = 101;
    ck_assert_str_eq(hearers_of(emission), "1100");
    LOOK(far, box(200, -10, 400, 10), box(200, -20, 300, 20));
    settle();
    ck_assert_str_eq(hearers_of(emission), "1110");
}

START_TEST(event_for_a_world_reaches_that_instance_or_one_group_of_it) {
    stage_audience();
    ambit_emission_t emission = emission_to(AMBIT_TO_WORLD, 0, _i);
    ck_assert_str_eq(hearers_of(emission), "1110");
    emission.group = RED;
    ck_assert_str_eq(hearers_of(emission), "1000");
    emission.group = 0;
    emission.world = "default/2";
    ck_assert_str_eq(hearers_of(emission), "0001");
}

START_TEST(event_in_an_entitys_first_tick_follows_its_enter) {
    stage();
    C->down.drop_next = (uint32_t)_i;
    spawn(W, E, 10, 0);
    emit_from(W, E, 1);
    settle();
    ck_assert_uint_gt(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->order, seen(C, E)->enter_order);
}

START_TEST(event_is_not_lost_to_a_leave_for_range) {
    stage();
    spawn(W, E, 10, 0);
    settle();
    C->down.drop_next = 4;
    emit_from(W, E, 1);
    run_ticks(_i);
    move(W, E, 5000, 0);
    settle();
    ASSERT_STAYS(C, E, 1, 1);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
}

START_TEST(unreliable_events_are_never_repeated_or_doubled) {
    enum { EVENTS = 200 };
    stage();
    set_weather(C, (weather_t){.loss = 0.3, .duplication = 0.5, .delay_s = 0.03});
    ambit_emission_t emission = emission_to(AMBIT_TO_PLAYER, PLAYER, false);
    for (emission.kind = 0; emission.kind < EVENTS; emission.kind++) {
        MUST(ambit_worker_emit(W->api, &emission));
        run_ticks(1);
    }
    settle();
    size_t count = count_heard(C, AMBIT_CLIENT_EVENT);
    ck_assert(count > EVENTS / 2 && count < EVENTS);
    for (size_t i = 1; i < count; i++)
        ck_assert_uint_gt(nth_heard(C, AMBIT_CLIENT_EVENT, i)->event.number,
                          nth_heard(C, AMBIT_CLIENT_EVENT, i - 1)->event.number);
}

START_TEST(client_too_slow_for_its_reliable_events_is_closed_with_a_reason) {
    static uint8_t bytes[65536];
    fleet.worlds[0].client_budget = 20000;
    fleet.gateway_options.limits.client_queue_bytes = 4 * sizeof bytes;
    stage_servers();
    ambit_client_options_t options = ambit_client_defaults();
    options.resume = false;
    C = add_client_with(free_claims(PLAYER), G, options);
    settle();
    ambit_emission_t emission = emission_to(AMBIT_TO_WORLD, 0, true);
    emission.data = bytes;
    emission.data_size = sizeof bytes;
    MUST(ambit_worker_emit(W->api, &emission));
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT));
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event.data_size, sizeof bytes);

    for (int tick = 0; tick < 10; tick++) {
        MUST(ambit_worker_emit(W->api, &emission));
        run_ticks(1);
    }
    RUN_UNTIL(C->journal.closed);
    ck_assert_int_eq(nth_heard(C, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_ESLOW);
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[REFUSED_client_slow], 1);
}

START_TEST(event_of_a_rider_whose_ship_is_made_anew_comes_once) {
    stage();
    spawn(W, E, 10, 0);
    spawn_child(W, F, E, 1, 0);
    settle();
    ambit_pose_t pose = {.position = at(1, 0)};
    MUST(ambit_worker_set_parent(W->api, F, 0, &pose));
    destroy(W, E);
    spawn(W, E, 20, 0);
    if (_i)
        MUST(ambit_worker_set_parent(W->api, F, E, &pose));
    emit_from(W, F, 1);
    settle();
    ck_assert(sees_at(C, F, _i ? 21 : 1, 0));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, event_for_a_player_reaches_only_that_player_with_its_bytes_and_time, 0, 2);
    tcase_add_loop_test(tests, event_for_viewers_reaches_those_who_see_the_entity, 0, 2);
    tcase_add_loop_test(tests, event_for_a_disc_reaches_foci_whose_centre_or_box_is_within_it, 0, 2);
    tcase_add_loop_test(tests, event_for_a_world_reaches_that_instance_or_one_group_of_it, 0, 2);
    tcase_add_loop_test(tests, event_in_an_entitys_first_tick_follows_its_enter, 0, 2);
    tcase_add_loop_test(tests, event_is_not_lost_to_a_leave_for_range, 0, 2);
    tcase_add_test(tests, unreliable_events_are_never_repeated_or_doubled);
    tcase_add_test(tests, client_too_slow_for_its_reliable_events_is_closed_with_a_reason);
    tcase_add_loop_test(tests, event_of_a_rider_whose_ship_is_made_anew_comes_once, 0, 2);
}
