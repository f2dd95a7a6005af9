// Reliable events reach their clients once and in order through failures, and before a kick or a move.
#include "tests/sim/fleet/mishaps.h"

enum { RED = 10, BLUE = 11, SPEAKERS = 2, FAR_PLAYER = 8 };
enum { FOR_PLAYER, FOR_WORLD, FOR_GROUP, FOR_VIEWERS, FOR_DISC, TARGETS };

static uint8_t bytes[65536];
static size_t event_bytes = 4;
static uint32_t emitted[SPEAKERS];

// Each reaches C. Only FOR_WORLD reaches a blue player far away.
static void emit_to(sim_worker_t *worker, int target, uint32_t kind) {
    static const ambit_target_t TARGET_OF[] = {AMBIT_TO_PLAYER, AMBIT_TO_WORLD, AMBIT_TO_WORLD,
                                               AMBIT_TO_VIEWERS, AMBIT_TO_DISC};
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = TARGET_OF[target];
    emission.id = target == FOR_PLAYER ? PLAYER : target != FOR_VIEWERS ? 0 : worker == W ? E : F;
    emission.group = target == FOR_GROUP ? RED : 0;
    emission.radius_m = target == FOR_DISC ? 50 : 0;
    emission.kind = kind;
    emission.data = bytes;
    emission.data_size = event_bytes;
    MUST(ambit_worker_emit(worker->api, &emission));
}

// An event's kind is its number times SPEAKERS, plus its worker. The targets take turns.
static void speak(sim_worker_t *worker) {
    uint32_t speaker = worker != W, number = emitted[speaker]++;
    emit_to(worker, (int)(number % TARGETS), number * SPEAKERS + speaker);
}

static void assert_heard(const sim_client_t *client, uint32_t first, uint32_t stride) {
    uint32_t next[SPEAKERS] = {first, first};
    for (size_t i = 0; i < client->journal.news.count; i++) {
        const ambit_client_event_t *event = &client->journal.news.items[i].event;
        if (event->type != AMBIT_CLIENT_EVENT)
            continue;
        uint32_t *expected = &next[event->number % SPEAKERS];
        REQUIRE(event->number / SPEAKERS == *expected && event->data_size == event_bytes,
                "player %" PRIu64 " heard event %" PRIu64 " of worker %" PRIu64 " in place of %u",
                client->claims.player, event->number / SPEAKERS, event->number % SPEAKERS, *expected);
        *expected += stride;
    }
    for (size_t i = 0; i < SPEAKERS; i++)
        REQUIRE(next[i] >= emitted[i], "event %u of worker %zu's %u never came", next[i], i, emitted[i]);
    ck_assert_uint_eq(count_heard(client, AMBIT_CLIENT_EVENTS_MISSED), 0);
}

static void stage_listener(void) {
    memset(emitted, 0, sizeof emitted);
    spawn(W, E, 10, 0);
    ambit_client_options_t options = ambit_client_defaults();
    options.connect_timeout_s = 30; // so that it resumes after every blackout here
    C = add_client_with(claims_in_group(PLAYER, RED), G, options);
    settle();
}

static void speak_to_every_target(void) {
    for (int target = 0; target < TARGETS; target++)
        speak(W);
}

START_TEST(events_of_every_target_arrive_once_and_in_order_through_repeated_mishaps) {
    bool is_rough = _i / MISHAPS;
    event_bytes = is_rough ? 400 : 4;
    stage_gateways(is_rough ? 3 : 2);
    stage_listener();
    ambit_claims_t claims = claims_in_group(FAR_PLAYER, BLUE);
    claims.start = at(1000, 0);
    sim_client_t *far = join(claims);
    sim_worker_t *second = add_worker("second");
    spawn(second, F, 20, 0);
    settle();
    if (is_rough) {
        set_weather(C, LOSSY_WEATHER);
        wiring(W, G)->delay_s = wiring(second, fleet.gateways.items[1])->delay_s = 0.2;
    }
    W->on_tick = second->on_tick = speak;
    run_for(0.5);
    for (int round = 0; round < 3; round++)
        suffer(C, _i % MISHAPS);
    W->on_tick = second->on_tick = NULL;
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT) >= emitted[0] + emitted[1]);
    settle();
    assert_heard(C, 0, 1);
    assert_heard(far, FOR_WORLD, TARGETS);
}

// The holder's answer says how old the seat is, so the seat looks younger by the answer's delay.
START_TEST(late_answer_of_the_seat_holder_costs_no_event_of_another_worker) {
    stage_gateways(2);
    sim_gateway_t *next = fleet.gateways.items[1];
    sim_worker_t *second = add_worker("second");
    settle();
    C = add_client_with(free_claims(PLAYER), G, ambit_client_defaults());
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_SEAT));
    run_for(0.2);
    bool is_second_holder = count_news(second, AMBIT_WORKER_PLAYER_JOINED);
    wiring(is_second_holder ? second : W, next)->delay_s = 1.2;
    kill_gateway(G);
    emit_to(is_second_holder ? W : second, FOR_WORLD, 0);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_RESUMED), 1);
}

// The client has no cursor for the second worker, whose link breaks in one of the first ticks after the
// resume.
START_TEST(link_that_breaks_just_as_a_client_resumes_skips_no_event) {
    stage_gateways(2);
    sim_gateway_t *next = fleet.gateways.items[1];
    stage_listener();
    sim_worker_t *second = add_worker("second");
    spawn(second, F, 20, 0);
    add_client_with(free_claims(FAR_PLAYER), next, ambit_client_defaults());
    settle();
    kill_gateway(G);
    second->on_tick = speak;
    second->period_ns = fleet.step_ns;
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_RESUMED));
    for (int step = 0; step < _i; step++)
        fleet_step();
    cut_link(second, next);
    run_for(2);
    second->on_tick = NULL;
    settle();
    assert_heard(C, 0, 1);
}

START_TEST(client_is_told_exactly_when_the_history_was_too_short) {
    static const struct {
        double history_s, away_s;
        size_t history_bytes, event_bytes;
        bool misses;
    } ROWS[] = {{2, 6, 1 << 20, 4, true}, {10, 6, 1 << 20, 4, false},    {60, 4, 20000, 1000, true},
                {0, 3, 1 << 20, 4, true}, {60, 4, 1 << 20, 1000, false}, {60, 20, 1 << 20, 4, false}};
    stage_gateways(2);
    W->options.event_history_s = ROWS[_i].history_s;
    W->options.event_history_bytes = ROWS[_i].history_bytes;
    event_bytes = ROWS[_i].event_bytes;
    restart_worker(W);
    stage_listener();
    W->on_tick = speak;
    run_for(1);
    set_blackout(C, true);
    kill_gateway(G);
    run_for(ROWS[_i].away_s);
    set_blackout(C, false);
    run_for(5);
    W->on_tick = NULL;
    settle();
    if (!ROWS[_i].misses) {
        assert_heard(C, 0, 1);
        return;
    }
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 1);
    uint64_t told = nth_heard(C, AMBIT_CLIENT_EVENTS_MISSED, 0)->order, next = 0, gaps = 0;
    for (size_t i = 0, count = count_heard(C, AMBIT_CLIENT_EVENT); i < count; i++) {
        const client_news_t *news = nth_heard(C, AMBIT_CLIENT_EVENT, i);
        uint64_t number = news->event.number / SPEAKERS;
        REQUIRE(number == next || (number > next && news->order > told && !gaps++),
                "event %" PRIu64 " came in place of %" PRIu64, number, next);
        next = number + 1;
    }
    ck_assert(gaps == 1 && next == emitted[0]);
}

static sim_worker_t *add_keeper(const char *world) {
    ambit_worker_options_t options = worker_options(world);
    options.world = world;
    sim_worker_t *keeper = add_worker_with(options);
    keeper->makes_avatars = true;
    return keeper;
}

enum { PERFECT, LOSSY, LARGE, CUT_OFF, GATEWAY_KILLED, GATEWAY_STALLED, LINK_CUT, PLIGHTS };

// Runs from just before the commit of a kick or a move, until the client can have come back.
static void endure(int plight) {
    if (plight == LOSSY)
        set_weather(C, LOSSY_WEATHER);
    set_blackout(C, plight == CUT_OFF || plight == GATEWAY_KILLED);
    if (plight == GATEWAY_STALLED)
        stall_gateway(G, 5);
    if (plight == LINK_CUT)
        cut_link(W, G);
    run_for(0.5);
    if (plight == GATEWAY_KILLED)
        kill_gateway(G);
    run_for(4);
    set_blackout(C, false);
    run_for(10);
}

START_TEST(events_of_its_tick_come_before_a_kick) {
    event_bytes = _i == LARGE ? sizeof bytes : 4;
    stage_gateways(2);
    stage_listener();
    speak_to_every_target();
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "match over"));
    endure(_i);
    RUN_UNTIL(C->journal.closed);
    assert_heard(C, 0, 1);
    const ambit_client_event_t *closed = &nth_heard(C, AMBIT_CLIENT_CLOSED, 0)->event;
    ck_assert_int_eq(closed->error, AMBIT_EKICKED);
    ck_assert_ptr_nonnull(strstr(closed->text, "match over"));
}

static void assert_is_in(const char *name) {
    ambit_client_world_t world = {.size = sizeof world};
    MUST(ambit_client_get_world(C->api, &world));
    ck_assert_str_eq(world.name, name);
    ck_assert_int_eq(ambit_client_state(C->api), AMBIT_CLIENT_STATE_CONNECTED);
}

START_TEST(events_of_its_tick_come_before_a_move) {
    event_bytes = _i == LARGE ? sizeof bytes : 4;
    add_world("dungeon");
    stage_gateways(2);
    sim_worker_t *keeper = add_keeper("dungeon");
    stage_listener();
    speak_to_every_target();
    MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "dungeon", at(0, 0), NULL, 0));
    endure(_i);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT) >= TARGETS);
    settle();
    assert_heard(C, 0, 1);
    // A move may fail with the gateway that was to make it, and then the game is told so.
    bool failed = nth_news(W, AMBIT_WORKER_MOVE_RESULT, 0)->error;
    ck_assert(!failed || _i == GATEWAY_STALLED || _i == LINK_CUT);
    assert_is_in(failed ? "default" : "dungeon");
    ck_assert_uint_eq(worker_status(W).players, failed);
    ck_assert_uint_eq(worker_status(keeper).players, !failed);
    if (!failed)
        ck_assert_uint_lt(nth_heard(C, AMBIT_CLIENT_EVENT, TARGETS - 1)->order,
                          nth_heard(C, AMBIT_CLIENT_WORLD, 1)->order);
}

START_TEST(client_kicked_longer_ago_than_the_grace_is_told_that_it_missed_events) {
    stage_gateways(2);
    W->options.seat_grace_s = 3;
    restart_worker(W);
    stage_listener();
    set_blackout(C, true);
    speak_to_every_target();
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "match over"));
    run_ticks(2);
    kill_gateway(G);
    run_for(6 + 6 * _i);
    set_blackout(C, false);
    RUN_UNTIL(C->journal.closed || count_heard(C, AMBIT_CLIENT_NEED_TOKEN));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 1);
    ck_assert_int_eq(nth_heard(C, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_EKICKED);
}

// Greets with the kind that is the worker's place in the fleet, and the second sends the player on at once.
// It asks again if the client was too slow to hear of the first move.
static void greet(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_MOVE_RESULT && event->error == AMBIT_ETIMEOUT)
        worker->context = worker;
    if (event->type != AMBIT_WORKER_PLAYER_JOINED)
        return;
    bool is_second = worker == fleet.workers.items[1];
    emit_to(worker, FOR_PLAYER, is_second ? 1 : 2);
    worker->context = is_second ? worker : NULL;
}

static void send_on(sim_worker_t *worker) {
    if (worker->context && !ambit_worker_move_player(worker->api, NULL, PLAYER, "vault", at(0, 0), NULL, 0))
        worker->context = NULL;
}

static void steer_with_the_worlds_name(sim_client_t *client) {
    ambit_client_world_t world = {.size = sizeof world};
    MUST(ambit_client_get_world(client->api, &world));
    MUST(ambit_client_send_input(client->api, 0, world.name, strlen(world.name)));
}

START_TEST(two_quick_moves_keep_events_and_inputs_in_their_worlds) {
    static const char *const WORLDS[] = {"default", "dungeon", "vault"};
    seed_chance((uint64_t)_i);
    add_world("dungeon");
    add_world("vault");
    stage_gateways(2);
    sim_worker_t *dungeon = add_keeper("dungeon"), *vault = add_keeper("vault");
    dungeon->on_event = vault->on_event = greet;
    dungeon->on_tick = send_on;
    stage_listener();
    set_weather(C, (weather_t){.loss = _i ? 0.3 : 0, .reordering = 0.2, .delay_s = 0.02 * (_i % 8 + 1)});
    C->after_poll = steer_with_the_worlds_name;
    run_for(1);
    emit_to(W, FOR_PLAYER, 0);
    MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "dungeon", at(0, 0), NULL, 0));
    if (_i % 2) {
        RUN_UNTIL(count_news(dungeon, AMBIT_WORKER_PLAYER_LEFT));
        kill_gateway(G);
    }
    run_for(10);
    assert_is_in("vault");
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENTS_MISSED), 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 3);
    for (size_t i = 0; i < 3; i++) {
        const client_news_t *world = nth_heard(C, AMBIT_CLIENT_WORLD, i);
        const client_news_t *event = nth_heard(C, AMBIT_CLIENT_EVENT, i);
        ck_assert_str_eq(world->event.text, WORLDS[i]);
        ck_assert(event->event.number == i && event->order > world->order);
        ck_assert(i == 2 || event->order < nth_heard(C, AMBIT_CLIENT_WORLD, i + 1)->order);
        const sim_worker_t *worker = fleet.workers.items[i];
        for (size_t j = 0, count = count_news(worker, AMBIT_WORKER_INPUT); j < count; j++)
            REQUIRE(!strcmp((const char *)nth_news(worker, AMBIT_WORKER_INPUT, j)->data, WORLDS[i]),
                    "an input from another world reached %s", WORLDS[i]);
    }
    ck_assert_uint_gt(count_news(vault, AMBIT_WORKER_INPUT), 100);
}

START_TEST(a_far_parent_of_what_was_always_relevant_has_its_event_replayed) {
    stage_two_gateways();
    spawn(W, E, 5000, 0);
    spawn_child(W, F, E, 1, 0);
    MUST(_i == 0   ? ambit_worker_set_owner(W->api, F, PLAYER)
         : _i == 1 ? ambit_worker_set_pins(W->api, NULL, PLAYER, &(uint64_t){F}, 1)
                   : ambit_worker_set_global(W->api, F, true));
    settle();
    ck_assert(sees(C, E));
    kill_gateway(G);
    emit_from(W, E, 1);
    run_ticks(2);
    destroy(W, F);
    run_ticks(2);
    emit_from(W, E, 2);
    run_for(2);
    settle();
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
    ck_assert_uint_eq(nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event.number, 1);
    ck_assert(!sees(C, E));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, a_far_parent_of_what_was_always_relevant_has_its_event_replayed, 0, 3);
    tcase_add_loop_test(tests, events_of_every_target_arrive_once_and_in_order_through_repeated_mishaps, 0,
                        2 * MISHAPS);
    tcase_add_test(tests, late_answer_of_the_seat_holder_costs_no_event_of_another_worker);
    tcase_add_loop_test(tests, link_that_breaks_just_as_a_client_resumes_skips_no_event, 0, 8);
    tcase_add_loop_test(tests, client_is_told_exactly_when_the_history_was_too_short, 0, 6);
    tcase_add_loop_test(tests, events_of_its_tick_come_before_a_kick, 0, PLIGHTS);
    tcase_add_loop_test(tests, events_of_its_tick_come_before_a_move, 0, PLIGHTS);
    tcase_add_loop_test(tests, client_kicked_longer_ago_than_the_grace_is_told_that_it_missed_events, 0, 2);
    tcase_add_loop_test(tests, two_quick_moves_keep_events_and_inputs_in_their_worlds, 0, 64);
}
