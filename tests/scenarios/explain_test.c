// The rule that an explanation names, and that its verdict is the client's. Radius 100, exit margin 10.
#include "tests/sim/story.h"

#include "gateway/core/inspect/explain.h"

static explanation_t expect(uint64_t id, bool visible, const char *rule) {
    explanation_t why = gateway_explain(G->core, PLAYER, id);
    ck_assert_msg(strcmp(why.rule, rule) == 0, "%s, not %s: %s", why.rule, rule, why.text);
    ck_assert(why.visible == visible && sees(C, id) == visible);
    return why;
}

static void expect_text(explanation_t why, const char *part) {
    ck_assert_msg(strstr(why.text, part), "\"%s\" lacks \"%s\"", why.text, part);
}

START_TEST(an_entity_that_walks_away_passes_through_each_rule_of_range) {
    stage();
    spawn(W, E, 30, 40);
    settle();
    explanation_t why = expect(E, true, "in_range");
    ck_assert(why.distance_m == 50 && why.radius_m == 100 && why.exit_margin_m == 10);
    move(W, E, 105, 0);
    settle();
    expect(E, true, "in_margin");
    move(W, E, 120, 0);
    run_for(0.5);
    expect(E, true, "lingering");
    run_for(1);
    expect(E, false, "out_of_range");
    move(W, E, 105, 0);
    settle();
    expect_text(expect(E, false, "out_of_range"), "It must come 5.00 m nearer");
    move(W, E, 5000, 0);
    settle();
    expect(E, false, "not_held");
}

START_TEST(the_focus_that_comes_nearest_to_holding_it_is_measured) {
    stage();
    LOOK(C, disc(60, 0, 10), disc(0, 0, 80), box(200, 0, 210, 10));
    spawn(W, E, 75, 0);
    spawn(W, F, 213, 5);
    settle();
    explanation_t why = expect(E, true, "in_range");
    ck_assert(why.distance_m == 75 && why.radius_m == 80);
    expect_text(expect(F, false, "out_of_range"), "3.00 m outside the client's box");
}

START_TEST(a_rider_is_judged_by_its_root) {
    stage();
    spawn(W, E, 115, 0);
    spawn_child(W, F, E, -30, 0);
    settle();
    explanation_t why = expect(F, false, "out_of_range");
    ck_assert(why.root == E && why.distance_m == 115 && why.absolute.x == 85);
    MUST(ambit_worker_set_range(W->api, E, 500));
    settle();
    expect_text(expect(F, true, "in_range"), "its own range is 500 m");
    restrict_to(W, E, 33);
    settle();
    expect_text(expect(F, false, "restricted"), "Its root, entity 1, is only for group 33");
}

START_TEST(hiding_comes_before_being_always_relevant) {
    stage();
    spawn(W, E, 5000, 0);
    spawn_child(W, F, E, 1, 0);
    MUST(ambit_worker_set_owner(W->api, F, PLAYER));
    settle();
    expect(F, true, "owned");
    expect_text(expect(E, true, "owned"), "entity 2, is owned");
    MUST(ambit_worker_set_global(W->api, E, true));
    settle();
    expect(E, true, "global");
    MUST(ambit_worker_set_pins(W->api, NULL, PLAYER, (uint64_t[]){E}, 1));
    settle();
    expect(E, true, "pinned");
    hide_from(W, E, PLAYER);
    settle();
    expect(E, false, "hidden");
    expect(F, false, "hidden");
}

START_TEST(the_cap_is_named_only_when_it_is_the_cause) {
    fleet.worlds[0].max_visible = 1;
    stage();
    spawn(W, E, 10, 0);
    spawn(W, F, 20, 0);
    settle();
    expect(E, true, "in_range");
    expect(F, false, "capped");
}

START_TEST(the_cap_blames_the_entities_that_hold_its_places) {
    fleet.worlds[0].max_visible = 2;
    stage();
    for (uint64_t id = 1; id <= 5; id++)
        spawn(W, id, 10 * (double)id, 0);
    settle();
    expect_text(expect(3, false, "capped"), "but nearer entities fill world.max_visible, which is 2");
    MUST(ambit_worker_set_owner(W->api, 5, PLAYER));
    settle();
    expect_text(expect(2, false, "capped"), "owned, pinned or global entities take 1, and nearer entities 1");
    MUST(ambit_worker_set_global(W->api, 4, true));
    settle();
    expect_text(expect(1, false, "capped"), "but owned, pinned or global entities fill");
}

START_TEST(the_cap_blames_an_entity_that_was_in_view_first) {
    fleet.worlds[0].max_visible = 1;
    stage();
    spawn(W, E, 50, 0);
    settle();
    spawn(W, F, 49, 0);
    settle();
    expect_text(expect(F, false, "capped"), "entities that were in view first");
}

START_TEST(the_cap_blames_a_family_that_does_not_fit) {
    fleet.worlds[0].max_visible = 3;
    stage();
    for (uint64_t id = 1; id <= 5; id++)
        spawn(W, id, 10 * (double)id, 0);
    spawn_child(W, 6, 3, 0, 1);
    spawn_child(W, 7, 3, 0, 2);
    hide_from(W, 7, PLAYER);
    settle();
    const char *shortfall = "Its family needs 2 places, and world.max_visible, which is 3, has 1 left";
    expect_text(expect(3, false, "capped"), shortfall);
    expect_text(expect(6, false, "capped"), shortfall);
    expect(4, true, "in_range");
    expect_text(expect(5, false, "capped"), "but nearer entities fill");
}

START_TEST(the_cap_of_a_kind_is_named_and_spares_other_kinds) {
    stage();
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.max_visible = 2;
    MUST(ambit_worker_set_kind_rules(W->api, NULL, (uint16_t[]){7, 8}, 2, &rules));
    for (uint64_t id = 1; id <= 4; id++) {
        spawn(W, id, 10 * (double)id, 0);
        MUST(ambit_worker_set_kind(W->api, id, id == 4 ? 9 : (uint16_t)(7 + id % 2)));
    }
    settle();
    expect(2, true, "in_range");
    expect(4, true, "in_range");
    expect_text(expect(3, false, "capped"), "nearer entities fill the max_visible of kind 8, which is 2");
    MUST(ambit_worker_set_owner(W->api, 3, PLAYER));
    settle();
    expect_text(expect(2, false, "capped"), "owned, pinned or global entities take 1, and nearer entities 1");
}

START_TEST(a_distance_has_the_decimals_that_set_it_apart_from_its_limit) {
    stage();
    spawn(W, E, 100.003, 0);
    spawn(W, F, 50, 0);
    settle();
    expect_text(expect(E, false, "out_of_range"),
                "100.003 m from the focus, and the radius is 100 m. It must come 0.003 m nearer");
    move(W, F, 110.004, 0);
    run_for(0.5);
    expect_text(expect(F, true, "lingering"), "110.004 m from the focus");
    LOOK(C, box(90, -1, 100, 1));
    settle();
    expect_text(expect(E, false, "out_of_range"), "0.003 m outside the client's box");
}

START_TEST(a_range_is_printed_as_it_was_given) {
    stage();
    spawn(W, E, 4e8, 0);
    MUST(ambit_worker_set_range(W->api, E, 461280000));
    settle();
    expect_text(expect(E, true, "in_range"),
                "400000000.00 m from the focus, and its own range is 461280000 m");
    MUST(ambit_worker_set_range(W->api, E, 0.1f));
    settle();
    explanation_t why = expect(E, false, "out_of_range");
    expect_text(why, "its own range is 0.1 m");
    ck_assert(why.radius_m == 0.1f);
}

START_TEST(without_a_focus_or_a_client_it_says_so) {
    stage();
    spawn(W, E, 10, 0);
    settle();
    MUST(ambit_client_set_foci(C->api, NULL, 0));
    RUN_UNTIL(!sees(C, E));
    expect(E, false, "no_focus");
    ck_assert_str_eq(gateway_explain(G->core, PLAYER + 1, E).rule, "no_client");
}

START_TEST(an_entity_of_another_instance_is_named_as_such) {
    stage();
    ambit_worker_world_t world = ambit_worker_world_defaults();
    world.name = "default/*";
    MUST(ambit_worker_declare(W->api, &world));
    spawn_in(W, "default/2", E, 10, 0);
    join(claims_in_world(PLAYER + 1, "default/2"));
    MUST(ambit_worker_set_global(W->api, E, true));
    settle();
    expect_text(expect(E, false, "other_world"), "default/2");
}

START_TEST(a_distant_entity_is_not_mistaken_for_one_with_its_id_in_another_world) {
    stage();
    ambit_worker_options_t options = worker_options("other");
    options.world = "default/*";
    sim_worker_t *other = add_worker_with(options);
    spawn(W, E, 5000, 0);
    spawn_in(other, "default/2", E, 10, 0);
    sim_client_t *neighbour = join(claims_in_world(PLAYER + 1, "default/2"));
    RUN_UNTIL(sees(neighbour, E));
    expect_text(expect(E, false, "not_held"), "The world default/2 has an entity with the same id");
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, an_entity_that_walks_away_passes_through_each_rule_of_range);
    tcase_add_test(tests, the_focus_that_comes_nearest_to_holding_it_is_measured);
    tcase_add_test(tests, a_rider_is_judged_by_its_root);
    tcase_add_test(tests, hiding_comes_before_being_always_relevant);
    tcase_add_test(tests, the_cap_is_named_only_when_it_is_the_cause);
    tcase_add_test(tests, the_cap_blames_the_entities_that_hold_its_places);
    tcase_add_test(tests, the_cap_blames_an_entity_that_was_in_view_first);
    tcase_add_test(tests, the_cap_blames_a_family_that_does_not_fit);
    tcase_add_test(tests, the_cap_of_a_kind_is_named_and_spares_other_kinds);
    tcase_add_test(tests, a_distance_has_the_decimals_that_set_it_apart_from_its_limit);
    tcase_add_test(tests, a_range_is_printed_as_it_was_given);
    tcase_add_test(tests, without_a_focus_or_a_client_it_says_so);
    tcase_add_test(tests, an_entity_of_another_instance_is_named_as_such);
    tcase_add_test(tests, a_distant_entity_is_not_mistaken_for_one_with_its_id_in_another_world);
}
