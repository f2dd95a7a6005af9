// Messages and inputs reach the game once and in order, whatever happens between client and worker.
#include "tests/sim/fleet/mishaps.h"

enum { SHOP = 5, PLAYERS = 3 };
enum { TO_SEAT, TO_AVATAR, TO_SHOP, INPUTS, STREAMS };

// Each player numbers each stream from 0, in the first bytes.
static struct stream { uint32_t sent, taken, next; } streams[PLAYERS][STREAMS];
static sim_worker_t *second;
static size_t message_bytes = sizeof(uint32_t);
static uint8_t bytes[AMBIT_CLIENT_MAX_MESSAGE_BYTES];

static int send_next(sim_client_t *client, int kind) {
    uint64_t player = client->claims.player;
    struct stream *stream = &streams[player - PLAYER][kind];
    uint64_t entity = kind == TO_SHOP ? SHOP : kind == TO_AVATAR ? AVATAR_IDS + player : 0;
    memcpy(bytes, &stream->sent, sizeof stream->sent);
    int64_t result = kind == INPUTS ? ambit_client_send_input(client->api, 0, bytes, sizeof stream->sent)
                                    : ambit_client_send_message(client->api, entity, bytes, message_bytes);
    stream->sent += result >= 0;
    return result < 0 ? (int)result : 0;
}

static void chatter(sim_client_t *client) {
    MUST(send_next(client, (int)(client->journal.poll % STREAMS)));
}

// One handler for all workers, so that the order holds across a handover too.
static void take_in_order(sim_worker_t *worker, const ambit_worker_event_t *event) {
    bool is_input = event->type == AMBIT_WORKER_INPUT;
    if (!is_input && event->type != AMBIT_WORKER_MESSAGE)
        return;
    int kind = is_input ? INPUTS : event->entity == SHOP ? TO_SHOP : event->entity ? TO_AVATAR : TO_SEAT;
    struct stream *stream = &streams[event->player - PLAYER][kind];
    uint32_t number;
    memcpy(&number, event->data, sizeof number);
    REQUIRE(is_input ? number >= stream->next : number == stream->next && event->data_size == message_bytes,
            "%s got number %u of stream %d in place of %u", worker->name, number, kind, stream->next);
    stream->next = number + 1;
    stream->taken++;
}

// W seats the players, and `second` has the shop.
static void stage_shop(size_t gateways, size_t players) {
    memset(streams, 0, sizeof streams);
    stage_gateways(gateways);
    for (size_t i = 0; i < players; i++)
        join(free_claims(PLAYER + i));
    C = fleet.clients.items[0];
    second = add_worker("second");
    spawn(second, SHOP, 5, 0);
    W->on_event = second->on_event = take_in_order;
    settle();
}

static void start_chatter(void) {
    for (size_t i = 0; i < fleet.clients.count; i++)
        fleet.clients.items[i]->after_poll = chatter;
    run_for(0.5);
}

static void assert_all_arrive(bool inputs_too) {
    for (size_t i = 0; i < fleet.clients.count; i++)
        fleet.clients.items[i]->after_poll = NULL;
    for (size_t i = 0; i < fleet.clients.count; i++) {
        const sim_client_t *client = fleet.clients.items[i];
        RUN_UNTIL(!ambit_client_unconfirmed(client->api, NULL, 0));
        run_for(1);
        for (int kind = 0; kind < STREAMS; kind++) {
            const struct stream *stream = &streams[i][kind];
            uint32_t arrived = kind == INPUTS && !inputs_too ? stream->next : stream->taken;
            REQUIRE(arrived == stream->sent, "%u of the %u of stream %d arrived", arrived, stream->sent,
                    kind);
        }
        ck_assert_uint_eq(count_heard(client, AMBIT_CLIENT_MESSAGE_LOST), 0);
        ck_assert(!client->journal.closed);
    }
}

START_TEST(messages_arrive_once_and_in_order_through_repeated_mishaps) {
    mishap_t mishap = _i % MISHAPS;
    bool is_rough = _i / MISHAPS;
    message_bytes = is_rough ? 300 : 4;
    stage_shop(is_rough ? 3 : 2, PLAYERS);
    if (is_rough) {
        set_weather(C, LOSSY_WEATHER);
        wiring(W, G)->delay_s = wiring(second, fleet.gateways.items[1])->delay_s = 0.1;
    }
    start_chatter();
    for (int round = 0; round < 3; round++)
        suffer(C, mishap);
    // In the other mishaps, inputs outlive their second.
    assert_all_arrive(!is_rough && mishap <= MISHAP_SHORT_STALL);
}

START_TEST(messages_outlast_a_mishap_during_a_long_worker_tick) {
    message_bytes = 8;
    stage_shop(2, 1);
    W->paused = second->paused = true;
    for (int i = 0; i < 6000; i++)
        MUST(send_next(C, i % INPUTS));
    run_for(_i < 3 ? 0.1 : 0.8);
    if (_i % 3 == 0)
        kill_gateway(G);
    else if (_i % 3 == 1)
        drain_gateway(G, 100);
    else
        stall_gateway(G, 4);
    run_for(2);
    ck_assert_uint_eq(ambit_client_unconfirmed(C->api, NULL, 0), 6000);
    W->paused = second->paused = false;
    run_for(3);
    assert_all_arrive(true);
}

static void pass_on(uint64_t id) {
    bool is_first = ambit_worker_holds(W->api, id);
    if (is_first || ambit_worker_holds(second->api, id))
        // Refused only while the two share no gateway.
        (void)ambit_worker_hand_over((is_first ? W : second)->api, id, is_first ? "second" : "first", NULL,
                                     0);
}

static void juggle(void) {
    if (fleet.now_ns % seconds(0.37) == 0) {
        pass_on(AVATAR);
        pass_on(SHOP);
    }
}

START_TEST(messages_follow_handovers_through_a_mishap) {
    stage_shop(2 + _i / MISHAPS, 1);
    fleet.after_step = juggle;
    start_chatter();
    suffer(C, _i % MISHAPS);
    suffer(C, _i % MISHAPS);
    fleet.after_step = NULL;
    ck_assert_uint_ge(worker_status(W).handovers_taken_total, 10);
    assert_all_arrive(false);
}

START_TEST(handover_loses_no_input_while_another_gateway_is_stalled) {
    stage_shop(3, 1);
    size_t own = (size_t)_i % 3, stalled = (own + 1 + (size_t)_i / 3 % 2) % 3;
    for (size_t i = 0; i < own; i++)
        suffer(C, MISHAP_DRAIN);
    ck_assert_uint_eq(gateway_of(C)->index, own);
    start_chatter();
    stall_gateway(fleet.gateways.items[stalled], _i / 6 ? 15 : 3);
    run_for(0.1);
    pass_on(AVATAR);
    pass_on(SHOP);
    RUN_WITHIN(1, ambit_worker_holds(second->api, AVATAR) && ambit_worker_holds(W->api, SHOP));
    run_for(16);
    assert_all_arrive(true);
    ck_assert_uint_eq(worker_status(W).players, 0);
    ck_assert_uint_eq(worker_status(second).players, 1);
}

static void chatter_to_seat(sim_client_t *client) {
    MUST(send_next(client, TO_SEAT));
}

START_TEST(messages_to_the_seat_follow_a_move_through_a_mishap) {
    add_world("dungeon");
    stage_shop(2, 1);
    ambit_worker_options_t options = worker_options("keeper");
    options.world = "dungeon";
    sim_worker_t *keeper = add_worker_with(options);
    keeper->on_event = take_in_order;
    settle();
    C->after_poll = chatter_to_seat;
    run_for(0.5);
    MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "dungeon", at(0, 0), NULL, 0));
    RUN_UNTIL(count_news(keeper, AMBIT_WORKER_PLAYER_JOINED));
    run_ticks(_i / MISHAPS);
    suffer(C, _i % MISHAPS);
    assert_all_arrive(true);
    ck_assert_uint_eq(worker_status(W).players + worker_status(keeper).players, 1);
}

START_TEST(only_what_no_worker_has_is_unconfirmed) {
    stage_shop(2, 1);
    second->paused = true;
    for (int i = 0; i < 6; i++)
        MUST(send_next(C, i % 2 ? TO_SHOP : TO_SEAT));
    run_for(1);
    uint64_t numbers[6];
    ck_assert_uint_eq(ambit_client_unconfirmed(C->api, numbers, 6), 3);
    ck_assert(numbers[0] == 2 && numbers[1] == 4 && numbers[2] == 6);
    second->paused = false;
    assert_all_arrive(true);
}

START_TEST(full_mebibyte_of_messages_outlasts_a_killed_gateway_and_then_there_is_room) {
    static const size_t SIZES[] = {992, 20000, AMBIT_CLIENT_MAX_MESSAGE_BYTES};
    message_bytes = SIZES[_i];
    stage_shop(2, 1);
    second->paused = true;
    for (size_t i = 0; i < AMBIT_CLIENT_MAX_QUEUED_BYTES / (message_bytes + 32); i++)
        MUST(send_next(C, TO_SHOP));
    run_for(2);
    ck_assert_int_eq(send_next(C, TO_SHOP), AMBIT_ESLOW);
    kill_gateway(G);
    second->paused = false;
    RUN_WITHIN(60, !send_next(C, TO_SHOP));
    assert_all_arrive(true);
}

START_TEST(sender_learns_which_messages_died_with_their_worker) {
    stage_shop(2, 1);
    MUST(send_next(C, TO_SHOP));
    run_for(1);
    second->paused = true;
    MUST(ambit_client_send_message(C->api, SHOP, "buy", 3));
    MUST(send_next(C, TO_SEAT));
    run_for(1);
    kill_worker(second);
    if (_i)
        kill_gateway(G);
    RUN_WITHIN(40, !ambit_client_unconfirmed(C->api, NULL, 0));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_MESSAGE_LOST), 1);
    const ambit_client_event_t *lost = &nth_heard(C, AMBIT_CLIENT_MESSAGE_LOST, 0)->event;
    ck_assert(lost->number == 2 && lost->entity == SHOP);
    ck_assert_str_eq((const char *)lost->data, "buy");
    ck_assert_uint_eq(streams[0][TO_SEAT].taken, 1);
}

START_TEST(a_client_with_more_targets_than_a_gateway_queues_for_waits_and_stays) {
    enum { TARGETS = 4200, FIRST_ABSENT = 100000 };
    stage_shop(2, 1);
    kill_gateway(G);
    for (uint64_t i = 0; i < TARGETS; i++)
        MUST(ambit_client_send_message(C->api, FIRST_ABSENT + i, "x", 1));
    RUN_WITHIN(30, !ambit_client_unconfirmed(C->api, NULL, 0));
    ambit_client_stats_t stats = {.size = sizeof stats};
    MUST(ambit_client_get_stats(C->api, &stats));
    ck_assert_uint_eq(stats.messages_lost_total, TARGETS);
    ck_assert_uint_eq(stats.resumes_total, 1);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, a_client_with_more_targets_than_a_gateway_queues_for_waits_and_stays);
    tcase_add_loop_test(tests, messages_arrive_once_and_in_order_through_repeated_mishaps, 0, 2 * MISHAPS);
    tcase_add_loop_test(tests, messages_outlast_a_mishap_during_a_long_worker_tick, 0, 6);
    tcase_add_loop_test(tests, messages_follow_handovers_through_a_mishap, 0, 2 * MISHAPS);
    tcase_add_loop_test(tests, handover_loses_no_input_while_another_gateway_is_stalled, 0, 12);
    tcase_add_loop_test(tests, messages_to_the_seat_follow_a_move_through_a_mishap, 0, 3 * MISHAPS);
    tcase_add_test(tests, only_what_no_worker_has_is_unconfirmed);
    tcase_add_loop_test(tests, full_mebibyte_of_messages_outlasts_a_killed_gateway_and_then_there_is_room, 0,
                        3);
    tcase_add_loop_test(tests, sender_learns_which_messages_died_with_their_worker, 0, 2);
}
