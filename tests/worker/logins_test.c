// Which of a player's logins keeps the seat.
#include "tests/worker/players.h"

static rig_t *rig;
static gateway_t *gateway;

static void begin(void) {
    rig = seated_rig(rig_options("a"));
    gateway = rig->gateways;
}

// Of another seat, in another world.
static Amb__Link__Login login_of(uint64_t sender, uint64_t rank) {
    Amb__Link__Login login = AMB__LINK__LOGIN__INIT;
    login.world = "cave";
    login.player = PLAYER;
    login.session = SESSION + 1;
    login.seat = gateway->seat_number + 1;
    login.sender = sender;
    login.rank = rank;
    return login;
}

static void tell(Amb__Link__Login login) {
    SEND(gateway, LOGIN, &login);
    tick(rig);
}

static void ask(Amb__Link__Join message) {
    SEND(gateway, JOIN, &message);
    run_for(rig, 10);
    skip_events(rig);
    tick(rig);
}

START_TEST(the_higher_rank_wins_and_then_the_higher_sender) {
    static const struct {
        int rank, sender;
        bool wins;
    } rivals[] = {{1, -1, true}, {-1, 1, false}, {0, 1, true}, {0, -1, false}};
    begin();
    tell(login_of(SENDER + (uint64_t)rivals[_i].sender, gateway->seat_rank + (uint64_t)rivals[_i].rank));
    HEARD(gateway, rivals[_i].wins ? "unseat 100 EREPLACED" : "");
    ck_assert_uint_eq(status(rig).players, !rivals[_i].wins);
    free_rig(rig);
}

START_TEST(a_seat_is_not_ended_by_word_of_itself) {
    begin();
    Amb__Link__Login own = login_of(SENDER, gateway->seat_rank);
    own.seat = gateway->seat_number;
    own.attempt = 1;
    tell(own);
    HEARD(gateway, "");
    EXPECT_NO_EVENT(rig);
    free_rig(rig);
}

START_TEST(between_seats_of_one_client_the_later_attempt_wins_whatever_the_ranks) {
    begin();
    Amb__Link__Join resume = join_message(PLAYER, SESSION, gateway->seat_number);
    resume.attempt = 2;
    ask(resume);
    HEARD(gateway, "seat 100 in 0 groups");
    Amb__Link__Login login = login_of(SENDER, _i ? gateway->seat_rank - 1 : gateway->seat_rank + 1);
    login.attempt = _i ? 3 : 1;
    tell(login);
    HEARD(gateway, _i ? "unseat 100 EREPLACED" : "");
    free_rig(rig);
}

START_TEST(a_login_outranks_every_login_that_the_worker_has_heard_of) {
    begin();
    uint64_t from_a_fast_clock = gateway->seat_rank + 3600000 * MS;
    tell(login_of(SENDER + 1, from_a_fast_clock));
    ask(join_message(PLAYER, SESSION + 2, 0));
    HEARD(gateway, "unseat 100 EREPLACED, seat 102 in 0 groups");
    ck_assert_uint_gt(gateway->seat_rank, from_a_fast_clock);
    free_rig(rig);
}

START_TEST(a_later_login_outranks_one_that_its_worker_never_heard_of) {
    begin();
    rig_t *other = linked_rig(rig_options("b"));
    run_for(other, 1000);
    join(other->gateways, PLAYER, SESSION + 1, 0);
    delivered(other);
    tick(other);
    ck_assert_uint_gt(other->gateways->seat_rank, gateway->seat_rank);
    free_rig(other);
    free_rig(rig);
}

START_TEST(a_resume_and_a_move_keep_the_rank) {
    begin();
    uint64_t rank = gateway->seat_rank;
    ask(join_message(PLAYER, SESSION + 1, gateway->seat_number));
    ck_assert_uint_eq(gateway->seat_rank, rank);
    Amb__Link__Join arrival = join_message(PLAYER + 1, SESSION + 2, 0);
    arrival.moved = true;
    arrival.rank = 5;
    ask(arrival);
    ck_assert_uint_eq(gateway->seat_rank, 5);
    free_rig(rig);
}

START_TEST(a_login_replaces_a_seat_only_when_it_is_assigned) {
    begin();
    Amb__Link__Join login = join_message(PLAYER, SESSION + 1, 0);
    login.sender++;
    login.assign = false;
    ask(login);
    HEARD(gateway, "holds");
    login.assign = true;
    ask(login);
    HEARD(gateway, "unseat 100 EREPLACED, seat 101 in 0 groups");
    free_rig(rig);
}

START_TEST(a_join_of_an_earlier_attempt_is_refused) {
    begin();
    Amb__Link__Join latest = join_message(PLAYER, SESSION + 2, gateway->seat_number);
    latest.attempt = 2;
    ask(latest);
    HEARD(gateway, "seat 102 in 0 groups, unseat 100 ESHUTDOWN");
    Amb__Link__Join stalled = join_message(PLAYER, SESSION + 1, _i ? gateway->seat_number : 0);
    stalled.attempt = 1;
    ask(stalled);
    HEARD(gateway, "unseat 101 ESHUTDOWN");
    free_rig(rig);
}

START_TEST(word_of_the_seat_that_a_player_moved_to_completes_the_move) {
    begin();
    ck_assert_int_eq(ambit_worker_move_player(rig->worker, NULL, PLAYER, "cave", (ambit_vec3_t){0}, NULL, 0),
                     0);
    tick(rig);
    tell(login_of(SENDER, gateway->seat_rank));
    HEARD(gateway, "move to cave");
    ck_assert_int_eq(expect(rig, AMBIT_WORKER_MOVE_RESULT).error, 0);
    ck_assert(expect(rig, AMBIT_WORKER_PLAYER_LEFT).moved);
    ask(join_message(PLAYER, SESSION + 2, gateway->seat_number));
    ck_assert_ptr_nonnull(strstr(gateway->transcript, "seat 102 in 0 groups"));
    ck_assert_ptr_nonnull(strstr(gateway->transcript, "moved to cave"));
    ck_assert_uint_eq(status(rig).players, 0);
    free_rig(rig);
}

START_TEST(a_login_follows_a_seat_that_is_being_handed_over) {
    rig = giving_rig();
    gateway = rig->gateways;
    rig_t *taker = linked_rig(rig_options("b"));
    tell(login_of(SENDER + 1, gateway->seat_rank + 1));
    pass_letter(rig, taker);
    ck_assert_uint_eq(status(taker).players, 1);
    pass_letter(taker, rig);
    HEARD(gateway, "forward to b");
    pass_letter(rig, taker);
    ck_assert_uint_eq(status(taker).players, 0);
    free_rig(taker);
    free_rig(rig);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_higher_rank_wins_and_then_the_higher_sender, 0, 4);
    tcase_add_test(tests, a_seat_is_not_ended_by_word_of_itself);
    tcase_add_loop_test(tests, between_seats_of_one_client_the_later_attempt_wins_whatever_the_ranks, 0, 2);
    tcase_add_test(tests, a_login_outranks_every_login_that_the_worker_has_heard_of);
    tcase_add_test(tests, a_later_login_outranks_one_that_its_worker_never_heard_of);
    tcase_add_test(tests, a_resume_and_a_move_keep_the_rank);
    tcase_add_test(tests, a_login_replaces_a_seat_only_when_it_is_assigned);
    tcase_add_loop_test(tests, a_join_of_an_earlier_attempt_is_refused, 0, 2);
    tcase_add_test(tests, word_of_the_seat_that_a_player_moved_to_completes_the_move);
    tcase_add_test(tests, a_login_follows_a_seat_that_is_being_handed_over);
}
