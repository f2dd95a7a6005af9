// What inputs cost and how late they come on a bad network, and their replay after CONTROL. The world, its
// worker and the clients all run at 60 Hz.
#include "tests/sim/story.h"

#include "base/durations.h"

#include <stdio.h>

enum { RATE = 60, INPUT_BYTES = 7, MAX_PLAYERS = 16, MAX_INPUTS = 4096 };

typedef struct player {
    sim_client_t *client;
    uint32_t sent, taken; // the latest numbers
    int64_t sent_steps[MAX_INPUTS];
} player_t;

static player_t players[MAX_PLAYERS];
static size_t player_count, input_size;
static int64_t step, every_steps, path_steps;
static size_t arrivals, late_arrivals, skipped;

static void make_input(uint8_t *data, uint32_t number) {
    for (size_t i = 0; i < input_size; i++)
        data[i] = (uint8_t)amb_mix64(number * 256 + i); // every byte changes, which is the worst case
}

static void take_input(sim_worker_t *worker, const ambit_worker_event_t *event) {
    (void)worker;
    if (event->type != AMBIT_WORKER_INPUT)
        return;
    player_t *player = &players[event->player - 1];
    uint8_t data[AMBIT_MAX_INPUT_BYTES];
    make_input(data, event->input);
    REQUIRE(event->input > player->taken && event->data_size == input_size &&
                !memcmp(event->data, data, input_size),
            "input %u is spoiled, or follows %u", event->input, player->taken);
    skipped += event->input - player->taken - 1;
    player->taken = event->input;
    int64_t steps = step - player->sent_steps[event->input];
    path_steps = amb_min_ns(path_steps, steps);
    arrivals++;
    late_arrivals += steps > path_steps + 3;
}

static void play(void) {
    step++;
    for (size_t i = 0; every_steps && step % every_steps == 0 && i < player_count; i++) {
        player_t *player = &players[i];
        uint8_t data[AMBIT_MAX_INPUT_BYTES];
        make_input(data, ++player->sent);
        MUST(ambit_client_send_input(player->client->api, 0, data, input_size));
        player->sent_steps[player->sent] = step;
        move(W, AVATAR_IDS + i + 1, 1000 * (double)i, (double)(step % 100) / 10);
    }
}

static void stage_at_60_hz(double round_trip_s) {
    fleet.step_ns = AMB_SECOND / RATE + 1;
    fleet.worlds[0].tick_rate = RATE;
    fleet.weather.delay_s = round_trip_s / 2;
    stage_servers();
    W->period_ns = fleet.step_ns;
    W->makes_avatars = true;
}

static void stage_players(size_t count, double round_trip_s, double loss) {
    stage_at_60_hz(round_trip_s);
    W->on_event = take_input;
    memset(players, 0, sizeof players);
    for (player_count = 0; player_count < count; player_count++)
        players[player_count].client = join(free_claims(player_count + 1));
    for (size_t i = 0; i < count; i++)
        set_weather(players[i].client, (weather_t){.loss = loss, .delay_s = round_trip_s / 2});
    arrivals = late_arrivals = skipped = 0;
    input_size = INPUT_BYTES;
    every_steps = 1;
    path_steps = INT64_MAX;
    fleet.after_step = play;
}

static void assert_all_arrive(void) {
    every_steps = 0;
    run_for(1.5);
    ck_assert_uint_eq(skipped, 0);
    for (size_t i = 0; i < player_count; i++)
        ck_assert_uint_eq(players[i].taken, players[i].sent);
}

// Whole UDP payloads, with netcode's header and the acks.
static double upload_bytes_per_s(double duration_s) {
    uint64_t before = client_stats(players[0].client).bytes_sent_total;
    run_for(duration_s);
    return (double)(client_stats(players[0].client).bytes_sent_total - before) / duration_s;
}

START_TEST(upload_is_under_6_kb_a_second_at_any_round_trip) {
    double round_trip_s = (double[]){0, 0.15, 0.3, 0.6}[_i];
    stage_players(1, round_trip_s, 0.05);
    run_for(2);
    double upload = upload_bytes_per_s(20);
    printf("%.0f ms, 5%% loss: %.0f bytes a second up\n", round_trip_s * 1e3, upload);
    ck_assert_double_lt(upload, 6000);
    assert_all_arrive();
}
END_TEST

// Each ack comes after its input has expired.
START_TEST(a_round_trip_of_over_a_second_is_measured_too) {
    stage_players(1, 0.15, 0);
    set_weather(players[0].client, (weather_t){.delay_s = 0.55});
    run_for(4);
    ck_assert_double_eq_tol(client_stats(players[0].client).round_trip_s, 1.1, 0.06);
    assert_all_arrive();
}
END_TEST

START_TEST(at_5_percent_loss_999_in_1000_inputs_are_at_most_three_ticks_late) {
    stage_players(8, 0.15, 0.05);
    every_steps = (int64_t[]){1, 2, 7}[_i];
    run_for(_i < 2 ? 30 : 60);
    assert_all_arrive();
    printf("an input every %d ticks: %zu of %zu are late\n", (int[]){1, 2, 7}[_i], late_arrivals, arrivals);
    ck_assert_uint_gt(arrivals, 4000);
    ck_assert_uint_le(late_arrivals * 1000, arrivals);
}
END_TEST

START_TEST(a_burst_of_loss_is_repaired_within_the_second) {
    stage_players(1, _i & 1 ? 0.6 : 0.15, 0);
    input_size = _i & 2 ? AMBIT_MAX_INPUT_BYTES : INPUT_BYTES;
    every_steps = _i & 4 ? 20 : 1;
    run_for(2);
    for (int tenths = 1; tenths <= (_i & 2 ? 7 : 9); tenths += 2) {
        players[0].client->up.blackout = true;
        run_for(tenths / 10.0);
        players[0].client->up.blackout = false;
        run_for(2);
    }
    size_t late_before = late_arrivals;
    run_for(1);
    ck_assert(late_before > 0 && late_arrivals == late_before);
    assert_all_arrive();
    ck_assert_uint_eq(client_stats(players[0].client).resumes_total, 0);
}
END_TEST

START_TEST(a_repair_in_several_payloads_catches_up_although_they_overtake_each_other) {
    stage_players(1, 0.15, 0);
    set_weather(players[0].client, (weather_t){.delay_s = 0.075, .jitter_s = 0.03});
    input_size = (size_t[]){64, 128, AMBIT_MAX_INPUT_BYTES}[_i];
    run_for(2);
    for (int burst = 0; burst < 3; burst++) {
        players[0].client->up.blackout = true;
        run_for(0.3);
        players[0].client->up.blackout = false;
        run_for(2);
        ck_assert_uint_ge(players[0].taken + 12, players[0].sent);
    }
    assert_all_arrive();
}
END_TEST

// The message's ack comes after the outage, and seems to show a round trip of seconds.
START_TEST(an_earlier_outage_does_not_put_off_the_repair_of_a_rare_input) {
    stage_at_60_hz(0.05);
    W->on_event = take_input;
    ambit_client_options_t options = ambit_client_defaults();
    options.silence_s = 10;
    players[0] = (player_t){.client = C = add_client_with(free_claims(1), G, options)};
    settle();
    C->up.blackout = true;
    MUST(ambit_client_send_message(C->api, 0, NULL, 0));
    run_for(4);
    C->up.blackout = false;
    run_for(5);
    C->up.blackout = true;
    input_size = 0;
    MUST(ambit_client_send_input(C->api, 0, NULL, 0));
    run_for(0.1);
    C->up.blackout = false;
    run_for(0.15);
    ck_assert_uint_eq(players[0].taken, 1);
}
END_TEST

START_TEST(inputs_that_have_expired_hold_up_no_others) {
    stage_players(1, 0.15, 0);
    run_for(1);
    players[0].client->up.blackout = true;
    run_for(1.5);
    players[0].client->up.blackout = false;
    run_for(0.2);
    ck_assert_uint_ge(players[0].taken + 8, players[0].sent);
    ck_assert(skipped >= 29 && skipped <= 34);
}
END_TEST

// A game in which an input is one signed byte, which is added to an entity's x.

static double predicted_x[2];
static size_t replays, replayed_inputs;

static void apply_step(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_INPUT)
        move(worker, event->entity, worker_pose(worker, event->entity).position.x + (int8_t)event->data[0],
             0);
}

static void replay(sim_client_t *client, const ambit_client_event_t *event) {
    if (event->type != AMBIT_CLIENT_CONTROL)
        return;
    const ambit_client_input_t *inputs;
    int count = ambit_client_unapplied(client->api, event->entity, &inputs);
    double x = event->pose.position.x;
    for (int i = 0; i < count; i++)
        x += (int8_t)inputs[i].data[0];
    REQUIRE(x == predicted_x[event->entity == E], "the replay gives %g, not %g", x,
            predicted_x[event->entity == E]);
    replays++;
    replayed_inputs += (size_t)count;
}

static void steer(void) {
    size_t which = chance(0.5);
    int8_t by = (int8_t)((predicted_x[which] > 0 ? -1 : 1) * (chance(0.5) ? 1 : 3));
    MUST(ambit_client_send_input(C->api, which ? E : 0, &by, 1));
    predicted_x[which] += by;
}

START_TEST(a_replay_after_each_control_gives_the_prediction_through_loss_and_a_resume) {
    stage_at_60_hz(0.1);
    add_gateway();
    RUN_UNTIL(is_linked(W));
    ambit_client_options_t options = ambit_client_defaults();
    options.silence_s = 0.3;
    C = add_client_with(free_claims(PLAYER), G, options);
    spawn(W, E, 0, 0);
    MUST(ambit_worker_set_owner(W->api, E, PLAYER));
    settle();
    set_weather(C, (weather_t){.loss = 0.05, .delay_s = 0.05, .jitter_s = 0.03});
    W->on_event = apply_step;
    C->on_event = replay;
    fleet.after_step = steer;
    run_for(5);
    set_weather(C, (weather_t){.delay_s = 0.02});
    kill_gateway(G);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_RESUMED));
    size_t before = replays;
    run_for(2);
    ck_assert(before > 200 && replays > before + 100 && replayed_inputs > 2 * replays);
}
END_TEST

START_TEST(the_last_input_of_an_earlier_login_covers_none_of_the_next) {
    stage_at_60_hz(0.1);
    C = join(free_claims(PLAYER));
    for (int i = 0; i < 50; i++)
        MUST(ambit_client_send_input(C->api, 0, NULL, 0));
    run_for(0.3);
    W->makes_avatars = false;
    C = join(free_claims(PLAYER));
    C->up.blackout = true;
    MUST(ambit_client_send_input(C->api, 0, NULL, 0));
    size_t controls = count_heard(C, AMBIT_CLIENT_CONTROL);
    move(W, AVATAR, 1, 0);
    RUN_WITHIN(0.3, count_heard(C, AMBIT_CLIENT_CONTROL) > controls);
    const ambit_client_input_t *inputs;
    ck_assert_int_eq(ambit_client_unapplied(C->api, 0, &inputs), 1);
}
END_TEST

START_TEST(unapplied_inputs_are_the_latest_512_of_3_seconds_in_this_world) {
    add_world("other");
    stage_with_avatar();
    const ambit_client_input_t *inputs;
    W->idle = true;
    for (int i = 1; i <= 600; i++) {
        MUST(ambit_client_send_input(C->api, 0, &i, sizeof i));
        if (i % 10 == 0)
            fleet_step();
    }
    ck_assert_int_eq(ambit_client_unapplied(C->api, E, &inputs), 0);
    ck_assert_int_eq(ambit_client_unapplied(C->api, AVATAR, &inputs), 512);
    ck_assert(inputs[0].number == 89 && inputs[0].data_size == sizeof(int) && inputs[0].data[0] == 89);
    run_for(2.4);
    ck_assert_int_eq(ambit_client_unapplied(C->api, 0, &inputs), 512);
    run_for(0.6);
    ck_assert_int_eq(ambit_client_unapplied(C->api, 0, &inputs), 0);

    W->idle = W->makes_avatars = false;
    ambit_worker_world_t other = ambit_worker_world_defaults();
    other.name = "other";
    MUST(ambit_worker_declare(W->api, &other));
    settle();
    MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "other", at(0, 0), NULL, 0));
    MUST(ambit_client_send_input(C->api, F, NULL, 0));
    ck_assert_int_eq(ambit_client_unapplied(C->api, F, &inputs), 1);
    RUN_WITHIN(2, count_heard(C, AMBIT_CLIENT_WORLD) == 2);
    ck_assert_int_eq(ambit_client_unapplied(C->api, F, &inputs), 0);
}
END_TEST

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, upload_is_under_6_kb_a_second_at_any_round_trip, 0, 4);
    tcase_add_test(tests, a_round_trip_of_over_a_second_is_measured_too);
    tcase_add_loop_test(tests, at_5_percent_loss_999_in_1000_inputs_are_at_most_three_ticks_late, 0, 3);
    tcase_add_loop_test(tests, a_burst_of_loss_is_repaired_within_the_second, 0, 8);
    tcase_add_loop_test(tests, a_repair_in_several_payloads_catches_up_although_they_overtake_each_other, 0,
                        3);
    tcase_add_test(tests, an_earlier_outage_does_not_put_off_the_repair_of_a_rare_input);
    tcase_add_test(tests, the_last_input_of_an_earlier_login_covers_none_of_the_next);
    tcase_add_test(tests, inputs_that_have_expired_hold_up_no_others);
    tcase_add_test(tests, a_replay_after_each_control_gives_the_prediction_through_loss_and_a_resume);
    tcase_add_test(tests, unapplied_inputs_are_the_latest_512_of_3_seconds_in_this_world);
}
