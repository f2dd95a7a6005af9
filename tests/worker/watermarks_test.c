// How long a worker remembers what it has taken, and how that follows a target to another worker.
#include "tests/worker/players.h"

enum { SEAT = 0, MOST_WATERMARKS = 65536 };

static rig_t *giver, *taker;

static void free_both(void) {
    free_rig(giver);
    free_rig(taker);
}

// Sends one message, and checks the receipt and what the game gets.
#define TRY(rig, target, order, receipt, game_gets)                                                          \
    do {                                                                                                     \
        send_message((rig)->gateways, PLAYER, target, order);                                                \
        DELIVERED(rig, game_gets);                                                                           \
        ANSWERED((rig)->gateways, receipt);                                                                  \
    } while (0)

START_TEST(an_entitys_watermark_lasts_five_minutes_from_its_last_use_and_a_seats_lasts_with_the_seat) {
    rig_t *rig = seated_rig(rig_options("a"));
    TRY(rig, SEAT, fresh(1), "taken 1", "message 1");
    TRY(rig, AVATAR, fresh(2), "taken 2", "message 2");
    for (int i = 0; i < 2; i++) {
        run_for(rig, 299000);
        TRY(rig, AVATAR, again(2), "taken 2", "");
    }
    run_for(rig, 321000);
    TRY(rig, AVATAR, again(2), "taken 2", "message 2");
    TRY(rig, SEAT, again(1), "taken 1", "");
    tick(rig);
    free_rig(rig);
}

START_TEST(a_worker_that_was_paused_forgets_nothing) {
    rig_t *rig = seated_rig(rig_options("a"));
    TRY(rig, AVATAR, fresh(1), "taken 1", "message 1");
    rig->now_ns += 3600000 * MS;
    run_for(rig, 15000);
    TRY(rig, AVATAR, again(1), "taken 1", "");
    free_rig(rig);
}

static Amb__Link__Order from(uint64_t sender, uint64_t number) {
    Amb__Link__Order order = fresh(number);
    order.sender = sender;
    return order;
}

START_TEST(a_player_has_65536_watermarks_and_more_when_they_expire) {
    rig_t *rig = seated_rig(rig_options("a"));
    for (uint64_t sender = 1; sender < MOST_WATERMARKS; sender++) {
        send_message(rig->gateways, PLAYER, AVATAR, from(sender, 1));
        if (sender % 256 == 255)
            delivered(rig);
    }
    rig->gateways->receipts[0] = 0;
    TRY(rig, AVATAR, from(MOST_WATERMARKS, 1), "taken 1", "message 1");
    TRY(rig, AVATAR, from(MOST_WATERMARKS + 1, 1), "lost 1", "");
    TRY(rig, AVATAR, from(1, 2), "taken 2", "message 2");
    send_message(rig->gateways, PLAYER + 1, AVATAR, from(MOST_WATERMARKS + 2, 3));
    DELIVERED(rig, "message 3");
    ANSWERED(rig->gateways, "taken 3");
    tick(rig);
    run_for(rig, 321000);
    TRY(rig, AVATAR, from(MOST_WATERMARKS + 1, 4), "taken 4", "message 4");
    tick(rig);
    free_rig(rig);
}

// The giver takes message 1 and input 1, and then the taker adopts the family.
static void hand_over_after_one(uint64_t target, bool is_same_process) {
    giver = seated_rig(rig_options("a"));
    taker = linked_rig(rig_options("b"));
    giver->peer_incarnation = taker->gateways->incarnation + !is_same_process;
    input(giver->gateways, PLAYER, AVATAR, 1);
    TRY(giver, target, fresh(1), "taken input 1, taken 1", "input 1, message 1");
    tick(giver);
    HEARD(giver->gateways, "applied 1");
    give_avatar(giver);
    pass_letter(giver, taker);
}

START_TEST(an_offer_carries_the_watermarks_of_its_entities_and_seats) {
    uint64_t target = _i ? AVATAR : SEAT;
    hand_over_after_one(target, true);
    send_input(taker->gateways, PLAYER, AVATAR, again(1));
    TRY(taker, target, again(1), "taken input 1, taken 1", "");
    TRY(taker, target, behind(1, 2), "taken 2", "message 2");
    free_both();
}

// The taker takes message 2, but its answer to the offer never arrives.
static void take_back_from_lost_taker(uint64_t target, bool is_same_process) {
    hand_over_after_one(target, is_same_process);
    TRY(taker, target, fresh(2), "taken 2", "message 2");
    list_peer(giver, NULL);
    run_for(giver, 1000);
    ck_assert_int_eq(expect(giver, AMBIT_WORKER_ENTITY_ARRIVED).error, AMBIT_ENOTCONNECTED);
    TRY(giver, target, again(1), "taken 1", "");
    TRY(giver, target, again(2), "later 2", "");
}

static void exchange_claim_and_answer(void) {
    list_peer(giver, "b");
    pass_letter(giver, taker);
    pass_letter(taker, giver);
}

START_TEST(after_taking_back_a_repeat_waits_for_the_takers_watermarks) {
    uint64_t target = _i ? AVATAR : SEAT;
    take_back_from_lost_taker(target, true);
    exchange_claim_and_answer();
    TRY(giver, target, again(2), "taken 2", "");
    TRY(giver, target, again(3), "taken 3", "message 3");
    free_both();
}

START_TEST(a_taker_that_has_restarted_cannot_say_what_was_taken) {
    take_back_from_lost_taker(AVATAR, false);
    exchange_claim_and_answer();
    TRY(giver, AVATAR, again(3), "lost 3", "");
    TRY(giver, AVATAR, fresh(4), "taken 4", "message 4");
    free_both();
}

START_TEST(without_an_answer_a_repeat_waits_30_s_and_the_doubt_ends_after_a_minute) {
    take_back_from_lost_taker(AVATAR, true);
    run_for(giver, 29000);
    TRY(giver, AVATAR, again(2), "later 2", "");
    run_for(giver, 3000);
    TRY(giver, AVATAR, again(2), "lost 2", "");
    TRY(giver, AVATAR, fresh(3), "taken 3", "message 3");
    run_for(giver, 32000);
    TRY(giver, AVATAR, again(4), "taken 4", "message 4");
    free_both();
}

START_TEST(a_doubt_goes_along_in_the_next_offer) {
    uint64_t target = _i ? AVATAR : SEAT;
    take_back_from_lost_taker(target, true);
    rig_t *third = linked_rig(rig_options("c"));
    tick(giver);
    list_peer(giver, "c");
    ck_assert_int_eq(ambit_worker_hand_over(giver->worker, AVATAR, "c", NULL, 0), 0);
    tick(giver);
    pass_letter(giver, third);
    TRY(third, target, again(2), "lost 2", "");
    TRY(third, target, fresh(3), "taken 3", "message 3");
    free_rig(third);
    free_both();
}

static rig_t *moving_rig(void) {
    rig_t *rig = seated_rig(rig_options("a"));
    TRY(rig, SEAT, fresh(3), "taken 3", "message 3");
    ck_assert_int_eq(ambit_worker_move_player(rig->worker, NULL, PLAYER, "cave", (ambit_vec3_t){0}, NULL, 0),
                     0);
    tick(rig);
    HEARD(rig->gateways, "move to cave");
    TRY(rig, SEAT, fresh(4), "later 4", "");
    return rig;
}

START_TEST(a_move_carries_the_seats_watermark) {
    giver = moving_rig();
    taker = linked_rig(rig_options("b"));
    Amb__Link__Join arrival = join_message(PLAYER, SESSION + 1, 0);
    arrival.moved = true;
    arrival.last_message = giver->gateways->moved_last_message;
    SEND(taker->gateways, JOIN, &arrival);
    TRY(taker, SEAT, again(3), "taken 3", "");
    TRY(taker, SEAT, again(4), "taken 4", "message 4");
    free_both();
}

START_TEST(a_seat_whose_move_fails_takes_messages_again) {
    rig_t *rig = moving_rig();
    Amb__Link__MoveResult result = AMB__LINK__MOVE_RESULT__INIT;
    result.world = "default";
    result.player = PLAYER;
    result.session = SESSION;
    result.error = AMBIT_ENOTFOUND;
    SEND(rig->gateways, MOVE_RESULT, &result);
    TRY(rig, SEAT, again(4), "taken 4", "message 4");
    free_rig(rig);
}

// The other seat is sent no message until the client has its token, and then the client never resumes this
// one.
START_TEST(a_seat_that_loses_its_gateway_during_a_move_takes_the_repeats) {
    rig_t *rig = moving_rig();
    cut(rig->gateways);
    run_for(rig, 2000);
    join(rig->gateways, PLAYER, SESSION + 1, rig->gateways->seat_number);
    TRY(rig, SEAT, again(4), "taken 4", "message 4");
    TRY(rig, SEAT, fresh(5), "taken 5", "message 5");
    TRY(rig, SEAT, again(6), "taken 6", "message 6");
    free_rig(rig);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests,
                   an_entitys_watermark_lasts_five_minutes_from_its_last_use_and_a_seats_lasts_with_the_seat);
    tcase_add_test(tests, a_worker_that_was_paused_forgets_nothing);
    tcase_add_test(tests, a_player_has_65536_watermarks_and_more_when_they_expire);
    tcase_add_loop_test(tests, an_offer_carries_the_watermarks_of_its_entities_and_seats, 0, 2);
    tcase_add_loop_test(tests, after_taking_back_a_repeat_waits_for_the_takers_watermarks, 0, 2);
    tcase_add_test(tests, a_taker_that_has_restarted_cannot_say_what_was_taken);
    tcase_add_test(tests, without_an_answer_a_repeat_waits_30_s_and_the_doubt_ends_after_a_minute);
    tcase_add_loop_test(tests, a_doubt_goes_along_in_the_next_offer, 0, 2);
    tcase_add_test(tests, a_move_carries_the_seats_watermark);
    tcase_add_test(tests, a_seat_whose_move_fails_takes_messages_again);
    tcase_add_test(tests, a_seat_that_loses_its_gateway_during_a_move_takes_the_repeats);
}
