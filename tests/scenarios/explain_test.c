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

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, an_entity_that_walks_away_passes_through_each_rule_of_range);
    tcase_add_test(tests, the_focus_that_comes_nearest_to_holding_it_is_measured);
    tcase_add_test(tests, a_rider_is_judged_by_its_root);
    tcase_add_test(tests, hiding_comes_before_being_always_relevant);
    tcase_add_test(tests, the_cap_is_named_only_when_it_is_the_cause);
    tcase_add_test(tests, without_a_focus_or_a_client_it_says_so);
    tcase_add_test(tests, an_entity_of_another_instance_is_named_as_such);
}
