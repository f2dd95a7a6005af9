// Seats and inputs, at one worker and across a handover between two.
#include "tests/worker/players.h"

#include "proto/handover.pb-c.h"

START_TEST(a_seat_waits_for_the_game_and_carries_its_policy) {
    ambit_worker_options_t options = rig_options("a");
    options.game_decides_joins = _i;
    rig_t *rig = linked_rig(options);
    join(rig->gateways, PLAYER, SESSION, 0);
    tick(rig);
    tick(rig);
    expect(rig, AMBIT_WORKER_PLAYER_JOINED);
    ambit_worker_set_groups(rig->worker, NULL, PLAYER, (uint64_t[]){3, 4}, 2);
    if (options.game_decides_joins) {
        tick(rig);
        HEARD(rig->gateways, "");
        ambit_worker_accept(rig->worker, NULL, PLAYER);
    }
    run_for(rig, 10);
    HEARD(rig->gateways, "seat 100 in 2 groups");
    free_rig(rig);
}

START_TEST(a_resume_needs_the_seats_number_and_ends_the_old_session_for_good) {
    rig_t *rig = seated_rig(rig_options("a"));
    gateway_t *gateway = rig->gateways;
    uint64_t number = gateway->seat_number;
    join(gateway, PLAYER, 101, number + 1);
    join(gateway, PLAYER, 102, number);
    join(gateway, PLAYER, SESSION, number);
    run_for(rig, 10);
    HEARD(gateway, "holds, seat 102 in 0 groups, unseat 100 ESHUTDOWN, unseat 100 ESHUTDOWN");
    ck_assert_uint_eq(gateway->seat_number, number);
    expect(rig, AMBIT_WORKER_PLAYER_LOST);
    expect(rig, AMBIT_WORKER_PLAYER_RESUMED);
    free_rig(rig);
}

// While this worker was cut off, the player tried to resume, stayed, and was seated anew by another worker.
START_TEST(a_lost_seat_does_not_shut_out_its_own_session_that_has_been_seated_anew) {
    rig_t *rig = seated_rig(rig_options("a"));
    gateway_t *gateway = rig->gateways;
    uint64_t number = gateway->seat_number;
    Amb__Link__Join later = join_message(PLAYER, 101, _i ? 0 : number);
    later.sender += (uint64_t)_i;
    SEND(gateway, JOIN, &later);
    run_for(rig, 10);
    skip_events(rig);
    cut(gateway);
    run_for(rig, 2000);
    gateway->transcript[0] = 0;
    join(gateway, PLAYER, SESSION, number + 1);
    run_for(rig, 10);
    HEARD(gateway, _i ? "unseat 100 EREPLACED" : "no seat");
    free_rig(rig);
}

START_TEST(a_kicked_player_cannot_resume) {
    rig_t *rig = seated_rig(rig_options("a"));
    gateway_t *gateway = rig->gateways;
    ambit_worker_kick(rig->worker, NULL, PLAYER, "cheating");
    ck_assert_int_eq(expect(rig, AMBIT_WORKER_PLAYER_LEFT).error, AMBIT_EKICKED);
    run_for(rig, 299000);
    join(gateway, PLAYER, 101, gateway->seat_number);
    run_for(rig, 2000);
    join(gateway, PLAYER, 102, gateway->seat_number);
    run_for(rig, 10);
    HEARD(gateway, "unseat 100 EKICKED, unseat 101 EKICKED, no seat");
    free_rig(rig);
}

START_TEST(a_seat_outlasts_its_link_by_the_grace) {
    rig_t *rig = seated_rig(rig_options("a"));
    cut(rig->gateways);
    run_for(rig, 29900);
    expect(rig, AMBIT_WORKER_UNLINKED);
    expect(rig, AMBIT_WORKER_PLAYER_LOST);
    expect(rig, AMBIT_WORKER_LINKED);
    EXPECT_NO_EVENT(rig);
    run_for(rig, 400);
    ambit_worker_event_t event = expect(rig, AMBIT_WORKER_PLAYER_LEFT);
    ck_assert(event.error == AMBIT_ETIMEOUT && event.entity == AVATAR);
    free_rig(rig);
}

START_TEST(inputs_come_once_across_the_wrap_and_are_applied_by_the_next_commit) {
    rig_t *rig = seated_rig(rig_options("a"));
    const uint32_t numbers[] = {UINT32_MAX, UINT32_MAX, 2, 1};
    for (size_t i = 0; i < 4; i++)
        input(rig->gateways, PLAYER, AVATAR, numbers[i]);
    tick(rig);
    ck_assert_uint_eq(expect(rig, AMBIT_WORKER_INPUT).input, UINT32_MAX);
    ck_assert_uint_eq(expect(rig, AMBIT_WORKER_INPUT).input, 2);
    EXPECT_NO_EVENT(rig);
    run_for(rig, 10);
    HEARD(rig->gateways, "");
    move(rig, AVATAR, 6);
    tick(rig);
    HEARD(rig->gateways, "row 1, applied 2");
    free_rig(rig);
}

START_TEST(a_repeated_offer_is_adopted_once_with_its_seat) {
    rig_t *giver = giving_rig(), *taker = linked_rig(rig_options("b"));
    join(giver->gateways, PLAYER, 101, giver->gateways->seat_number);
    run_for(giver, 200);
    HEARD(giver->gateways, "in transit, offer to b");
    pass_letter(giver, taker);
    pass_letter(giver, taker);
    ck_assert_str_eq((const char *)expect(taker, AMBIT_WORKER_ENTITY_ARRIVED).data, "bag");
    expect(taker, AMBIT_WORKER_PLAYER_ARRIVED);
    EXPECT_NO_EVENT(taker);
    tick(taker);
    HEARD(taker->gateways, "answer to a, answer to a, entity 1, seat 100 in 0 groups");
    const replica_t *before = &giver->gateways->entities[AVATAR], *after = &taker->gateways->entities[AVATAR];
    ck_assert(after->epoch == before->epoch + 1 && after->birth == before->birth);
    ck_assert_uint_gt(taker->gateways->seat_version, giver->gateways->seat_version);
    pass_letter(taker, giver);
    ck_assert_int_eq(ambit_worker_flush(giver->worker, 0), 0);
    free_rig(giver);
    free_rig(taker);
}

// The first copy is lost and the second connected, so the second would replace the first if they came apart.
START_TEST(an_offer_that_names_one_player_twice_is_refused) {
    rig_t *giver = giving_rig(), *taker = linked_rig(rig_options("b"));
    amb_buffer_t *packed = &giver->gateways->letter;
    amb_arena_t arena = {0};
    Amb__Handover__Letter *letter =
        amb_unpack(&arena, &amb__handover__letter__descriptor, packed->items, packed->count);
    Amb__Handover__Offer *offer = letter->offer;
    Amb__Link__Entity child = *offer->entities[0];
    child.id = AVATAR + 1;
    child.parent = AVATAR;
    Amb__Handover__Passenger lost = *offer->passengers[0];
    lost.connected = false;
    offer->entities = (Amb__Link__Entity *[]){offer->entities[0], &child};
    offer->passengers = (Amb__Handover__Passenger *[]){&lost, offer->passengers[0]};
    offer->n_entities = offer->n_passengers = 2;
    ck_assert(amb_array_reserve(packed, protobuf_c_message_get_packed_size(&letter->base)));
    packed->count = protobuf_c_message_pack(&letter->base, packed->items);
    pass_letter(giver, taker);
    EXPECT_NO_EVENT(taker);
    ck_assert(!status(taker).entities && !status(taker).players);
    pass_letter(taker, giver);
    ck_assert_int_eq(expect(giver, AMBIT_WORKER_ENTITY_ARRIVED).error, AMBIT_EINVAL);
    amb_arena_free(&arena);
    free_rig(giver);
    free_rig(taker);
}

START_TEST(input_that_reaches_the_giver_is_sent_back_and_the_taker_keeps_its_order) {
    rig_t *giver = giving_rig(), *taker = linked_rig(rig_options("b"));
    input(giver->gateways, PLAYER, AVATAR, 1);
    input(taker->gateways, PLAYER, AVATAR, 1);
    DELIVERED(giver, "");
    DELIVERED(taker, "");
    ANSWERED(giver->gateways, "later input 1 at b");
    pass_letter(giver, taker);
    send_input(taker->gateways, PLAYER, AVATAR, behind(1, 2));
    input(taker->gateways, PLAYER, AVATAR, 1);
    send_input(taker->gateways, PLAYER, AVATAR, behind(1, 2));
    send_input(taker->gateways, PLAYER, AVATAR, behind(2, 4));
    DELIVERED(taker, "input 1, input 2, input 4");
    ANSWERED(taker->gateways, "absent input 1, later input 2, taken input 1, taken input 2, taken input 4");
    free_rig(giver);
    free_rig(taker);
}

START_TEST(a_refused_family_comes_back_and_takes_the_input_that_it_sent_back) {
    rig_t *giver = giving_rig(), *taker = linked_rig(rig_options("b"));
    uint64_t epoch = giver->gateways->entities[AVATAR].epoch;
    spawn(taker, AVATAR, 500);
    pass_letter(giver, taker);
    input(giver->gateways, PLAYER, AVATAR, 1);
    pass_letter(taker, giver);
    ck_assert_int_eq(expect(giver, AMBIT_WORKER_ENTITY_ARRIVED).error, AMBIT_EEXISTS);
    expect(giver, AMBIT_WORKER_PLAYER_ARRIVED);
    send_input(giver->gateways, PLAYER, AVATAR, again(1));
    DELIVERED(giver, "input 1");
    ANSWERED(giver->gateways, "later input 1 at b, taken input 1");
    tick(giver);
    ck_assert_uint_eq(giver->gateways->entities[AVATAR].epoch, epoch + 2);
    free_rig(giver);
    free_rig(taker);
}

START_TEST(a_lost_taker_that_returns_drops_its_copy) {
    rig_t *giver = giving_rig(), *taker = linked_rig(rig_options("b"));
    pass_letter(giver, taker);
    skip_events(taker);
    list_peer(giver, NULL);
    run_for(giver, 1000);
    ck_assert_int_eq(expect(giver, AMBIT_WORKER_ENTITY_ARRIVED).error, AMBIT_ENOTCONNECTED);
    list_peer(giver, "b");
    pass_letter(giver, taker);
    ck_assert_int_eq(expect(taker, AMBIT_WORKER_ENTITY_DEPARTED).error, AMBIT_EREPLACED);
    ck_assert(status(taker).entities == 0 && status(taker).players == 0 && status(giver).players == 1);
    free_rig(giver);
    free_rig(taker);
}

START_TEST(an_entity_goes_by_area_only_past_the_hysteresis_and_after_the_game_has_heard) {
    ambit_worker_options_t options = rig_options("a");
    options.area = &(ambit_box_t){{-INFINITY, -INFINITY, -INFINITY}, {32, INFINITY, INFINITY}};
    rig_t *rig = linked_rig(options);
    list_peer(rig, "b");
    spawn(rig, 1, 35.9);
    tick(rig);
    EXPECT_NO_EVENT(rig);
    move(rig, 1, 36.1);
    tick(rig);
    tick(rig);
    ck_assert_str_eq(expect(rig, AMBIT_WORKER_HANDOVER_DUE).peer, "b");
    HEARD(rig->gateways, "entity 1, row 1");
    tick(rig);
    HEARD(rig->gateways, "handed over 1, offer to b");
    free_rig(rig);
}

START_TEST(a_new_owner_is_not_told_of_the_old_owners_input) {
    rig_t *rig = seated_rig(rig_options("a"));
    input(rig->gateways, PLAYER, AVATAR, 900);
    run_for(rig, 10);
    expect(rig, AMBIT_WORKER_INPUT);
    ambit_worker_set_owner(rig->worker, AVATAR, PLAYER + 1);
    if (_i)
        ambit_worker_mark_applied(rig->worker, AVATAR, 3);
    tick(rig);
    HEARD(rig->gateways, _i ? "state 1 with 0 fields, applied 3" : "state 1 with 0 fields");
    free_rig(rig);
}

START_TEST(input_that_comes_too_late_is_refused) {
    rig_t *rig = seated_rig(rig_options("a"));
    if (_i)
        ambit_worker_set_owner(rig->worker, AVATAR, 0);
    else
        ambit_worker_destroy(rig->worker, &(uint64_t){AVATAR}, 1);
    input(rig->gateways, PLAYER, AVATAR, 1);
    run_for(rig, 10);
    EXPECT_NO_EVENT(rig);
    // The gateway may yet find another worker for an entity that is absent.
    ANSWERED(rig->gateways, _i ? "lost input 1" : "absent input 1");
    ck_assert_uint_eq(status(rig).relays_dropped_total, (size_t)_i);
    free_rig(rig);
}

START_TEST(an_id_that_may_come_back_is_busy_in_every_world) {
    rig_t *giver = giving_rig();
    ambit_worker_world_t cave = ambit_worker_world_defaults();
    cave.name = "cave";
    ck_assert_int_eq(ambit_worker_declare(giver->worker, &cave), 0);
    ck_assert_int_eq(
        ambit_worker_spawn(giver->worker, "cave", &(uint64_t){AVATAR}, NULL, &(ambit_pose_t){0}, 1),
        AMBIT_EBUSY);
    free_rig(giver);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_seat_waits_for_the_game_and_carries_its_policy, 0, 2);
    tcase_add_test(tests, a_resume_needs_the_seats_number_and_ends_the_old_session_for_good);
    tcase_add_loop_test(tests, a_lost_seat_does_not_shut_out_its_own_session_that_has_been_seated_anew, 0, 2);
    tcase_add_test(tests, a_kicked_player_cannot_resume);
    tcase_add_test(tests, a_seat_outlasts_its_link_by_the_grace);
    tcase_add_test(tests, inputs_come_once_across_the_wrap_and_are_applied_by_the_next_commit);
    tcase_add_test(tests, a_repeated_offer_is_adopted_once_with_its_seat);
    tcase_add_test(tests, an_offer_that_names_one_player_twice_is_refused);
    tcase_add_test(tests, input_that_reaches_the_giver_is_sent_back_and_the_taker_keeps_its_order);
    tcase_add_test(tests, a_refused_family_comes_back_and_takes_the_input_that_it_sent_back);
    tcase_add_test(tests, a_lost_taker_that_returns_drops_its_copy);
    tcase_add_test(tests, an_entity_goes_by_area_only_past_the_hysteresis_and_after_the_game_has_heard);
    tcase_add_loop_test(tests, a_new_owner_is_not_told_of_the_old_owners_input, 0, 2);
    tcase_add_loop_test(tests, input_that_comes_too_late_is_refused, 0, 2);
    tcase_add_test(tests, an_id_that_may_come_back_is_busy_in_every_world);
}
