// What a worker answers to an input or a message, and what its game then gets.
#include "tests/worker/players.h"

#include "proto/tags.h"

enum { SEAT = 0, CRATE = 2 };

static rig_t *rig;
static gateway_t *gateway;

static void begin(void) {
    rig = seated_rig(rig_options("a"));
    gateway = rig->gateways;
    spawn(rig, CRATE, 6);
    tick(rig);
    HEARD(gateway, "entity 2");
}

START_TEST(a_message_is_taken_once_and_confirmed_each_time) {
    begin();
    const uint64_t numbers[] = {1, 1, 4, 1, 4, 5};
    for (size_t i = 0; i < 6; i++)
        send_message(gateway, PLAYER, _i ? CRATE : SEAT, fresh(numbers[i]));
    DELIVERED(rig, "message 1, message 4, message 5");
    ANSWERED(gateway, "taken 1, taken 1, taken 4, taken 1, taken 4, taken 5");
    free_rig(rig);
}

START_TEST(each_sender_and_target_counts_inputs_and_messages_by_itself) {
    begin();
    Amb__Link__Order of_another = fresh(3);
    of_another.sender++;
    send_message(gateway, PLAYER, AVATAR, fresh(9));
    send_message(gateway, PLAYER, CRATE, fresh(5));
    send_message(gateway, PLAYER, SEAT, fresh(4));
    send_message(gateway, PLAYER + 1, AVATAR, of_another);
    input(gateway, PLAYER, AVATAR, 2);
    DELIVERED(rig, "message 9, message 5, message 4, message 3, input 2");
    free_rig(rig);
}

START_TEST(a_message_waits_for_the_one_before_it) {
    begin();
    send_message(gateway, PLAYER, CRATE, behind(3, 5));
    DELIVERED(rig, "");
    send_message(gateway, PLAYER, CRATE, fresh(3));
    send_message(gateway, PLAYER, CRATE, behind(3, 5));
    DELIVERED(rig, "message 3, message 5");
    ANSWERED(gateway, "later 5, taken 3, taken 5");
    free_rig(rig);
}

START_TEST(an_unknown_entity_seat_or_world_is_absent) {
    begin();
    send_message(gateway, PLAYER, 99, fresh(1));
    send_message(gateway, PLAYER + 1, SEAT, fresh(2));
    Amb__Link__Order order = fresh(3);
    Amb__Link__Input astray = input_message(PLAYER, AVATAR, &order);
    astray.world = "elsewhere";
    SEND(gateway, INPUT, &astray);
    DELIVERED(rig, "");
    ANSWERED(gateway, "absent 1, absent 2, absent input 3");
    free_rig(rig);
}

START_TEST(a_world_that_has_never_had_an_entity_takes_messages_for_its_seats) {
    rig = linked_rig(rig_options("a"));
    join(rig->gateways, PLAYER, SESSION, 0);
    send_message(rig->gateways, PLAYER, SEAT, fresh(1));
    send_message(rig->gateways, PLAYER, CRATE, fresh(2));
    DELIVERED(rig, "message 1");
    ANSWERED(rig->gateways, "taken 1, absent 2");
    free_rig(rig);
}

START_TEST(a_probe_tells_what_was_taken_and_takes_nothing) {
    begin();
    send_message(gateway, PLAYER, CRATE, fresh(1));
    DELIVERED(rig, "message 1");
    if (_i)
        ambit_worker_destroy(rig->worker, &(uint64_t){CRATE}, 1);
    tick(rig);
    for (uint64_t number = 1; number <= 2; number++) {
        Amb__Link__Order probe = again(number);
        probe.probe = true;
        send_message(gateway, PLAYER, CRATE, probe);
    }
    DELIVERED(rig, "");
    ANSWERED(gateway, "taken 1, taken 1, absent 2");
    free_rig(rig);
}

static Amb__Link__Order again_to(uint32_t tag, uint64_t previous, uint64_t number) {
    Amb__Link__Order order = again(number);
    order.tag = tag;
    order.previous = previous;
    return order;
}

START_TEST(a_repeat_does_not_reach_the_next_entity_with_the_id) {
    begin();
    uint32_t old_tag = amb_entity_tag(amb_short_birth(gateway->entities[CRATE].birth));
    ambit_worker_destroy(rig->worker, &(uint64_t){CRATE}, 1);
    spawn(rig, CRATE, 7);
    tick(rig);
    send_message(gateway, PLAYER, CRATE, again_to(old_tag, 0, 1));
    send_message(gateway, PLAYER, CRATE, again_to(old_tag, 1, 2));
    send_message(gateway, PLAYER, CRATE,
                 again_to(amb_entity_tag(amb_short_birth(gateway->entities[CRATE].birth)), 0, 3));
    DELIVERED(rig, "message 3");
    ANSWERED(gateway, "lost 1, later 2, taken 3"); // only the first in line may be lost
    ck_assert_uint_eq(status(rig).relays_dropped_total, 1);
    free_rig(rig);
}

START_TEST(a_repeat_does_not_reach_the_seat_of_another_rank) {
    begin();
    send_message(gateway, PLAYER, SEAT, again_to(amb_seat_tag(gateway->seat_rank - 1), 0, 1));
    send_message(gateway, PLAYER, SEAT, again_to(amb_seat_tag(gateway->seat_rank), 0, 2));
    DELIVERED(rig, "message 2");
    ANSWERED(gateway, "lost 1, taken 2");
    free_rig(rig);
}

START_TEST(a_replaced_client_reaches_neither_the_seat_nor_the_controls) {
    begin();
    Amb__Link__Join login = join_message(PLAYER, SESSION + 1, 0);
    login.sender++;
    SEND(gateway, JOIN, &login);
    send_message(gateway, PLAYER, SEAT, fresh(1));
    input(gateway, PLAYER, AVATAR, 1);
    send_message(gateway, PLAYER, CRATE, fresh(2));
    DELIVERED(rig, "message 2");
    ANSWERED(gateway, "lost 1, lost input 1, taken 2");
    free_rig(rig);
}

START_TEST(input_for_the_avatar_is_taken_once_by_any_avatar_and_only_with_a_seat) {
    begin();
    Amb__Link__Order order = fresh(1);
    Amb__Link__Input step = input_message(PLAYER, AVATAR, &order);
    step.for_avatar = true;
    SEND(gateway, INPUT, &step);
    DELIVERED(rig, "input 1");
    ck_assert_int_eq(ambit_worker_set_avatar(rig->worker, NULL, PLAYER, CRATE), 0);
    step.entity = CRATE;
    for (order = again(1); order.number <= 2; order.number++)
        SEND(gateway, INPUT, &step);
    DELIVERED(rig, "input 2");
    ANSWERED(gateway, "taken input 1, taken input 1, taken input 2");
    ambit_worker_kick(rig->worker, NULL, PLAYER, "idle");
    SEND(gateway, INPUT, &step);
    DELIVERED(rig, "");
    ANSWERED(gateway, "lost input 3");
    free_rig(rig);
}

START_TEST(a_family_that_waits_to_leave_takes_nothing_new_and_then_points_to_its_taker) {
    begin();
    uint64_t target = _i ? AVATAR : SEAT;
    list_peer(rig, "b");
    send_message(gateway, PLAYER, target, fresh(1));
    run_for(rig, 10);
    ck_assert_int_eq(ambit_worker_hand_over(rig->worker, AVATAR, "b", NULL, 0), 0);
    tick(rig);
    HEARD(gateway, "");
    send_message(gateway, PLAYER, target, fresh(2));
    DELIVERED(rig, "message 1");
    tick(rig);
    HEARD(gateway, "handed over 1, offer to b");
    send_message(gateway, PLAYER, target, again(1));
    send_message(gateway, PLAYER, target, fresh(2));
    DELIVERED(rig, "");
    ANSWERED(gateway, "taken 1, later 2, taken 1, later 2 at b");
    free_rig(rig);
}

START_TEST(input_without_a_number_ends_the_link) {
    begin();
    Amb__Link__Order order = fresh(0);
    Amb__Link__Input step = input_message(PLAYER, AVATAR, _i ? &order : NULL);
    SEND(gateway, INPUT, &step);
    run_for(rig, 10);
    ck_assert_int_eq(expect(rig, AMBIT_WORKER_UNLINKED).error, AMBIT_EPROTOCOL);
    ANSWERED(gateway, "");
    free_rig(rig);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_message_is_taken_once_and_confirmed_each_time, 0, 2);
    tcase_add_test(tests, each_sender_and_target_counts_inputs_and_messages_by_itself);
    tcase_add_test(tests, a_message_waits_for_the_one_before_it);
    tcase_add_test(tests, an_unknown_entity_seat_or_world_is_absent);
    tcase_add_test(tests, a_world_that_has_never_had_an_entity_takes_messages_for_its_seats);
    tcase_add_loop_test(tests, a_probe_tells_what_was_taken_and_takes_nothing, 0, 2);
    tcase_add_test(tests, a_repeat_does_not_reach_the_next_entity_with_the_id);
    tcase_add_test(tests, a_repeat_does_not_reach_the_seat_of_another_rank);
    tcase_add_test(tests, a_replaced_client_reaches_neither_the_seat_nor_the_controls);
    tcase_add_test(tests, input_for_the_avatar_is_taken_once_by_any_avatar_and_only_with_a_seat);
    tcase_add_loop_test(tests, a_family_that_waits_to_leave_takes_nothing_new_and_then_points_to_its_taker, 0,
                        2);
    tcase_add_loop_test(tests, input_without_a_number_ends_the_link, 0, 2);
}
