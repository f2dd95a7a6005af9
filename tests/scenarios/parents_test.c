// Families: they are placed by their root, and enter and leave in order.
#include "tests/sim/story.h"

enum { SHIP = 10, TURRET = 11, RIDER = 12 };

START_TEST(turret_enters_with_its_ship_and_not_before) {
    stage();
    spawn(W, SHIP, 115, 0);
    spawn_child(W, TURRET, SHIP, -30, 0);
    settle();
    ck_assert_uint_eq(C->journal.present, 0);

    move(W, SHIP, 95, 0);
    settle();
    ck_assert(sees_at(C, TURRET, 65, 0));
    ck_assert_uint_eq(seen(C, TURRET)->enter_poll, seen(C, SHIP)->enter_poll);
    ck_assert_uint_lt(seen(C, SHIP)->enter_order, seen(C, TURRET)->enter_order);
}

START_TEST(link_and_offset_come_with_every_enter) {
    stage_servers();
    spawn(W, SHIP, 20, 0);
    spawn_child(W, RIDER, SHIP, 1, 2);
    C = add_client(free_claims(PLAYER));
    for (int visit = 1; visit <= 2; visit++) {
        LOOK(C, disc(0, 0, 100));
        RUN_UNTIL(sees(C, RIDER));
        ck_assert_uint_eq(seen(C, RIDER)->parent, SHIP);
        ck_assert(sees_at(C, RIDER, 21, 2));
        LOOK(C, disc(3000, 0, 100));
        run_for(5);
        ASSERT_STAYS(C, RIDER, visit, visit);
    }
}

START_TEST(trailer_that_never_moves_locally_never_leaves) {
    stage_with_avatar();
    spawn_child(W, E, AVATAR, -5, 0);
    for (int x = 0; x <= 2000; x += 2) {
        move(W, AVATAR, x, 0);
        run_ticks(1);
    }
    settle();
    ASSERT_STAYS(C, E, 1, 0);
    ck_assert(sees_at(C, E, 1995, 0));
}

START_TEST(family_made_youngest_first_enters_root_first) {
    stage();
    spawn(W, RIDER, 13, 0);
    spawn(W, TURRET, 12, 0);
    spawn(W, SHIP, 10, 0);
    MUST(ambit_worker_set_parent(W->api, RIDER, TURRET, NULL));
    MUST(ambit_worker_set_parent(W->api, TURRET, SHIP, NULL));
    settle();
    ck_assert(sees_at(C, RIDER, 13, 0));
    ck_assert_uint_lt(seen(C, SHIP)->enter_order, seen(C, TURRET)->enter_order);
    ck_assert_uint_lt(seen(C, TURRET)->enter_order, seen(C, RIDER)->enter_order);
}

START_TEST(largest_family_enters_in_one_poll_under_loss) {
    enum { FAMILY = 1024, DEPTH = 16 };
    stage();
    set_weather(C, (weather_t){.loss = 0.2, .reordering = 0.2, .delay_s = 0.03});
    spawn(W, 1, 10, 0);
    for (uint64_t id = 2; id <= FAMILY; id++)
        spawn_child(W, id, id <= DEPTH + 1 ? id - 1 : 1, 1, 0);
    spawn(W, FAMILY + 1, 5000, 0);
    ck_assert_int_eq(ambit_worker_set_parent(W->api, FAMILY + 1, 1, NULL), AMBIT_ELIMIT);

    RUN_UNTIL(C->journal.present);
    ck_assert_uint_eq(C->journal.present, FAMILY);
    ck_assert(sees_at(C, DEPTH + 1, 10 + DEPTH, 0));
    destroy(W, 1);
    RUN_UNTIL(!C->journal.present);
}

START_TEST(cycle_is_refused_and_changes_nothing) {
    stage();
    spawn(W, SHIP, 10, 0);
    spawn_child(W, TURRET, SHIP, 1, 0);
    spawn_child(W, RIDER, TURRET, 1, 0);
    ck_assert_int_eq(ambit_worker_set_parent(W->api, SHIP, RIDER, NULL), AMBIT_ECYCLE);
    ck_assert_int_eq(ambit_worker_set_parent(W->api, SHIP, SHIP, NULL), AMBIT_ECYCLE);
    settle();
    ck_assert(sees_at(C, RIDER, 12, 0));
}

static bool name_a_missing_parent(Amb__Link__ToGateway *message) {
    for (size_t i = 0;
         message->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT && i < message->commit->n_changes; i++)
        for (size_t e = 0; e < message->commit->changes[i]->n_entities; e++)
            if (message->commit->changes[i]->entities[e]->parent)
                message->commit->changes[i]->entities[e]->parent = TURRET;
    return true;
}

START_TEST(child_whose_parent_the_gateway_lacks_is_not_shown_as_a_root_and_returns_with_it) {
    stage();
    spawn(W, SHIP, 50, 0);
    spawn(W, RIDER, 40, 0);
    settle();
    wiring(W, G)->edit_to_gateway = name_a_missing_parent;
    MUST(ambit_worker_set_parent(W->api, RIDER, SHIP, &(ambit_pose_t){0}));
    run_ticks(2);
    move(W, RIDER, 1, 0);
    run_ticks(4);
    ck_assert(!sees(C, RIDER));
    wiring(W, G)->edit_to_gateway = NULL;
    RUN_WITHIN(5, sees_at(C, RIDER, 51, 0));
}

START_TEST(parent_and_child_can_trade_places_in_one_tick) {
    stage();
    spawn(W, SHIP, 10, 0);
    spawn_child(W, RIDER, SHIP, 1, 0);
    settle();
    MUST(ambit_worker_set_parent(W->api, RIDER, 0, NULL));
    MUST(ambit_worker_set_parent(W->api, SHIP, RIDER, NULL));
    settle();
    ck_assert_uint_eq(seen(C, SHIP)->parent, RIDER);
    ck_assert(sees_at(C, SHIP, 10, 0) && sees_at(C, RIDER, 11, 0));
}

START_TEST(rider_that_jumps_off_outlives_its_ship) {
    stage();
    spawn(W, SHIP, 10, 0);
    spawn_child(W, RIDER, SHIP, 1, 0);
    settle();
    MUST(ambit_worker_set_parent(W->api, RIDER, 0, NULL));
    destroy(W, SHIP);
    settle();
    ASSERT_STAYS(C, SHIP, 1, 1);
    ASSERT_STAYS(C, RIDER, 1, 0);
    ck_assert(sees_at(C, RIDER, 11, 0));
}

START_TEST(hiding_a_parent_hides_even_an_owned_child) {
    stage();
    spawn(W, SHIP, 10, 0);
    spawn_child(W, RIDER, SHIP, 1, 0);
    MUST(ambit_worker_set_owner(W->api, RIDER, PLAYER));
    settle();
    hide_from(W, SHIP, PLAYER);
    run_ticks(2);
    ck_assert_uint_eq(C->journal.present, 0);
    ck_assert_int_eq(seen(C, RIDER)->cause, AMBIT_LEAVE_HIDDEN);
}

START_TEST(last_state_of_a_child_that_dies_with_a_new_hidden_parent_stays_secret) {
    stage();
    spawn(W, SHIP, 10, 0);
    hide_from(W, SHIP, PLAYER);
    spawn(W, RIDER, 11, 0);
    settle();
    forbid_on_the_wire(C, "a secret");
    MUST(ambit_worker_set_parent(W->api, RIDER, SHIP, NULL));
    set_text(W, RIDER, 0, "a secret");
    destroy(W, SHIP);
    settle();
    ASSERT_STAYS(C, RIDER, 1, 1);
}

// The rider joins a hidden ship, or its ship is hidden in the same tick.
START_TEST(last_state_of_a_child_is_not_judged_under_its_parents_successor) {
    stage();
    spawn(W, SHIP, 10, 0);
    spawn(W, RIDER, 11, 0);
    if (_i)
        MUST(ambit_worker_set_parent(W->api, RIDER, SHIP, NULL));
    else
        hide_from(W, SHIP, PLAYER);
    settle();
    forbid_on_the_wire(C, "a secret");
    if (_i)
        hide_from(W, SHIP, PLAYER);
    else
        MUST(ambit_worker_set_parent(W->api, RIDER, SHIP, NULL));
    set_text(W, RIDER, 0, "a secret");
    ambit_emission_t emission = ambit_emission_defaults();
    MUST(ambit_worker_emit(W->api, &emission)); // fields go out before an event
    destroy(W, SHIP);
    spawn(W, SHIP, 10, 0);
    settle();
    ASSERT_STAYS(C, RIDER, 1, 1);
    ck_assert(sees(C, SHIP));
}

START_TEST(owned_rider_brings_its_far_ancestors_and_nothing_else) {
    stage();
    spawn(W, SHIP, 5000, 0);
    spawn_child(W, TURRET, SHIP, 3, 0);
    spawn_child(W, RIDER, SHIP, 1, 0);
    MUST(ambit_worker_set_owner(W->api, RIDER, PLAYER));
    settle();
    ck_assert(sees(C, SHIP) && sees_at(C, RIDER, 5001, 0));
    ck_assert(!sees(C, TURRET));
}

START_TEST(ship_with_its_own_range_is_seen_from_afar_with_its_riders) {
    stage();
    spawn(W, SHIP, 3001, 0);
    spawn_child(W, RIDER, SHIP, 1, 0);
    spawn(W, E, 2900, 0);
    MUST(ambit_worker_set_range(W->api, SHIP, 3000));
    settle();
    ck_assert_uint_eq(C->journal.present, 0);

    move(W, SHIP, 2999, 0);
    settle();
    ck_assert(sees_at(C, RIDER, 3000, 0) && !sees(C, E));
    move(W, SHIP, 3009, 0);
    settle();
    ASSERT_STAYS(C, SHIP, 1, 0);
    move(W, SHIP, 3011, 0);
    settle();
    ck_assert_uint_eq(C->journal.present, 0);
}

START_TEST(short_range_of_its_own_overrides_the_radius) {
    stage();
    spawn(W, E, 30, 0);
    MUST(ambit_worker_set_range(W->api, E, 20));
    settle();
    ck_assert(!sees(C, E));
    move(W, E, 19, 0);
    RUN_UNTIL(sees(C, E));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, turret_enters_with_its_ship_and_not_before);
    tcase_add_test(tests, link_and_offset_come_with_every_enter);
    tcase_add_test(tests, trailer_that_never_moves_locally_never_leaves);
    tcase_add_test(tests, family_made_youngest_first_enters_root_first);
    tcase_add_test(tests, largest_family_enters_in_one_poll_under_loss);
    tcase_add_test(tests, cycle_is_refused_and_changes_nothing);
    tcase_add_test(tests, child_whose_parent_the_gateway_lacks_is_not_shown_as_a_root_and_returns_with_it);
    tcase_add_test(tests, parent_and_child_can_trade_places_in_one_tick);
    tcase_add_test(tests, rider_that_jumps_off_outlives_its_ship);
    tcase_add_test(tests, hiding_a_parent_hides_even_an_owned_child);
    tcase_add_test(tests, last_state_of_a_child_that_dies_with_a_new_hidden_parent_stays_secret);
    tcase_add_loop_test(tests, last_state_of_a_child_is_not_judged_under_its_parents_successor, 0, 2);
    tcase_add_test(tests, owned_rider_brings_its_far_ancestors_and_nothing_else);
    tcase_add_test(tests, ship_with_its_own_range_is_seen_from_afar_with_its_riders);
    tcase_add_test(tests, short_range_of_its_own_overrides_the_radius);
}
