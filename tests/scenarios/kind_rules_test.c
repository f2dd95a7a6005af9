// Ranges, tiers and priority by kind, and foci that name kinds or have a lower rate. Radius 100, exit
// margin 10.
#include "tests/sim/story.h"

#include "gateway/core/inspect/explain.h"

enum { LOOT = 1, SOLDIER = 300, MARKER = 301, OTHER = 0 };

static void set_rules(sim_worker_t *worker, uint16_t kind, ambit_kind_rules_t rules) {
    rules.size = sizeof rules;
    MUST(ambit_worker_set_kind_rules(worker->api, NULL, &kind, 1, &rules));
}

static void set_range(sim_worker_t *worker, uint16_t kind, float range_m) {
    set_rules(worker, kind, (ambit_kind_rules_t){.range_m = range_m});
}

static void spawn_kind(uint64_t id, uint16_t kind, double x, double z) {
    MUST(ambit_worker_spawn_wide(W->api, NULL, &id, &kind, &(ambit_pose_t){.position = at(x, z)}, 1));
}

static void spawn_ring_of(uint16_t kind, uint64_t first, size_t count, double near_m, double far_m) {
    spawn_ring(W, first, count, near_m, far_m);
    for (uint64_t id = first; id < first + count; id++)
        MUST(ambit_worker_set_kind(W->api, id, kind));
}

static void jiggle_for(int ticks, uint64_t first, size_t count) {
    while (ticks--) {
        jiggle(W, first, count);
        run_ticks(1);
    }
}

static void expect_why(uint64_t id, const char *rule, const char *part) {
    explanation_t why = gateway_explain(G->core, PLAYER, id);
    ck_assert_msg(!strcmp(why.rule, rule) && strstr(why.text, part), "%s: %s", why.rule, why.text);
    ck_assert(why.visible == sees(C, id));
}

START_TEST(each_kind_is_seen_from_its_range_and_an_own_range_comes_first) {
    stage();
    set_range(W, LOOT, 30);
    set_range(W, SOLDIER, 400);
    spawn_kind(1, LOOT, 29, 0);
    spawn_kind(2, LOOT, 0, 31);
    spawn_kind(3, SOLDIER, -399, 0);
    spawn_kind(4, SOLDIER, 0, -401);
    spawn_kind(5, OTHER, 99, 0);
    spawn_kind(6, OTHER, 0, 101);
    spawn_kind(7, LOOT, 200, 0);
    MUST(ambit_worker_set_range(W->api, 7, 250));
    spawn_child(W, 8, 2, 0, -30);
    spawn_child(W, 9, 3, 1, 0);
    MUST(ambit_worker_set_kind(W->api, 9, LOOT));
    settle();
    for (uint64_t id = 1; id <= 9; id++)
        ck_assert_msg(sees(C, id) == (id % 2 == 1), "entity %" PRIu64, id);
    expect_why(2, "out_of_range", "the range of its kind is 30 m. It must come 1.00 m nearer");
    expect_why(3, "in_range", "the range of its kind is 400 m");
    expect_why(7, "in_range", "its own range is 250 m");
}

START_TEST(a_change_of_kind_or_of_the_rules_applies_to_what_rests) {
    stage();
    spawn_kind(1, LOOT, 90, 0);
    spawn_kind(2, SOLDIER, 350, 0);
    spawn_kind(3, LOOT, 10, 0);
    settle();
    ck_assert(sees(C, 1) && !sees(C, 2));
    set_range(W, LOOT, 30);
    set_range(W, SOLDIER, 400);
    settle();
    ck_assert(!sees(C, 1) && sees(C, 2));
    MUST(ambit_worker_set_kind(W->api, 1, SOLDIER));
    MUST(ambit_worker_set_kind(W->api, 2, OTHER));
    settle();
    ck_assert(sees(C, 1) && !sees(C, 2));
    ASSERT_STAYS(C, 3, 1, 0);
}

START_TEST(a_long_range_holds_more_entities_than_may_have_a_range_of_their_own) {
    enum { SOLDIERS = 4200 };
    stage();
    set_range(W, SOLDIER, 3000);
    spawn_ring_of(SOLDIER, 1, SOLDIERS, 1000, 2990);
    RUN_UNTIL(C->journal.present == SOLDIERS);
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_REJECTED), 0);
}

// The client sees other kinds out to 400 m, and the loot lies beyond its range, the margins and a region.
START_TEST(a_kind_costs_the_worker_link_nothing_beyond_its_range) {
    enum { PIECES = 300, TICKS = 20 };
    fleet.worlds[0].radius_m = 400;
    stage();
    LOOK(C, disc(0, 0, 400));
    set_range(W, LOOT, 30);
    settle();
    spawn_ring_of(LOOT, 1, PIECES, 180, 390);
    uint64_t before = gateway_counters(G->core)->worker_bytes_received;
    jiggle_for(TICKS, 1, PIECES);
    ck_assert_uint_eq(gateway_report(G->core).entities, 0);
    ck_assert_uint_lt(gateway_counters(G->core)->worker_bytes_received - before, PIECES * TICKS / 2);
    set_range(W, LOOT, 0);
    RUN_UNTIL(C->journal.present == PIECES);
}

START_TEST(a_kinds_tiers_replace_the_worlds) {
    fleet.worlds[0].tiers[0] = (rate_tier_t){20, 2};
    fleet.worlds[0].tier_count = 1;
    stage();
    set_rules(W, LOOT, (ambit_kind_rules_t){.tier_count = 1, .tiers = {{40, 8}}});
    spawn_kind(1, LOOT, 30, 0);
    spawn_kind(2, OTHER, 50, 0);
    spawn_kind(3, LOOT, 50, 0);
    settle();
    jiggle_for(80, 1, 3);
    ck_assert_double_eq_tol(seen(C, 1)->updates, 80, 3);
    ck_assert_double_eq_tol(seen(C, 2)->updates, 40, 3);
    ck_assert_double_eq_tol(seen(C, 3)->updates, 10, 3);
    expect_why(3, "in_range", "Its pose is sent every 8 ticks");
}

START_TEST(a_kind_with_priority_gets_more_of_a_short_budget) {
    enum { EACH = 150 };
    fleet.worlds[0].client_budget = 6000;
    stage();
    set_rules(W, SOLDIER, (ambit_kind_rules_t){.priority = 16});
    spawn_ring_of(SOLDIER, 1, EACH, 50, 51);
    spawn_ring_of(OTHER, 1 + EACH, EACH, 50, 51);
    RUN_UNTIL(C->journal.present == 2 * EACH);
    jiggle_for(100, 1, 2 * EACH);
    uint32_t soldiers = 0, others = 0;
    for (uint64_t id = 1; id <= EACH; id++) {
        soldiers += seen(C, id)->updates;
        others += seen(C, id + EACH)->updates;
    }
    ck_assert_uint_gt(others, 0);
    ck_assert_uint_gt(soldiers, 2 * others);
}

START_TEST(a_minimap_sees_only_its_kinds_and_slows_only_what_no_other_focus_sees) {
    stage();
    const ambit_narrow_focus_t minimap = {disc(0, 0, 600), .kinds = &(uint16_t){MARKER}, .kind_count = 1,
                                          .interval = 10};
    MUST(ambit_worker_set_narrow_foci(W->api, NULL, PLAYER, &minimap, 1));
    LOOK(C, disc(0, 0, 100));
    spawn_kind(1, MARKER, 50, 0);
    spawn_kind(2, MARKER, 550, 0);
    spawn_kind(3, OTHER, 0, 550);
    settle();
    jiggle_for(80, 1, 3);
    ck_assert_double_eq_tol(seen(C, 1)->updates, 80, 3);
    ck_assert_double_eq_tol(seen(C, 2)->updates, 8, 3);
    ck_assert(!sees(C, 3));
    MUST(ambit_client_set_foci(C->api, NULL, 0));
    settle();
    expect_why(3, "kind_not_named", "is of kind 0");
}

START_TEST(a_client_cannot_stretch_a_short_range_but_its_worker_can) {
    stage();
    set_range(W, LOOT, 30);
    spawn_kind(E, LOOT, 0, -50);
    const ambit_narrow_focus_t foci[] = {{disc(0, 0, 90), .kinds = &(uint16_t){LOOT}, .kind_count = 1},
                                         {disc(0, 0, 90), .half_angle_rad = 0.1, .direction = {0, 0, -1}},
                                         {.focus = box(-60, -60, 60, 60)}};
    MUST(ambit_client_set_narrow_foci(C->api, foci, 3));
    settle();
    ck_assert(!sees(C, E));
    MUST(ambit_worker_set_narrow_foci(W->api, NULL, PLAYER, foci, 1));
    settle();
    ck_assert(sees(C, E));
}

START_TEST(a_root_that_walks_out_of_a_box_leaves_though_it_is_within_its_short_range) {
    stage();
    set_range(W, LOOT, 95);
    LOOK(C, box(-5, -5, 5, 5));
    spawn_kind(E, LOOT, 0, 0);
    settle();
    for (int step = 0; step < 80; step++) {
        move(W, E, step / 4.0, 0);
        run_ticks(1);
    }
    run_for(1.2);
    ASSERT_STAYS(C, E, 1, 1);
}

START_TEST(rules_in_force_stay_until_no_worker_states_them) {
    stage();
    set_range(W, LOOT, 30);
    spawn_kind(E, LOOT, 50, 0);
    settle();
    sim_worker_t *second = add_worker("second");
    set_range(second, LOOT, 60);
    settle();
    const worker_news_t *news = nth_news(second, AMBIT_WORKER_REJECTED, 0);
    ck_assert(news->error == AMBIT_ERULES && strstr(news->text, "kind 1 has range_m 60 against 30"));
    ck_assert(!sees(C, E));
    set_range(W, LOOT, 60);
    settle();
    ck_assert(sees(C, E));
}

START_TEST(bad_rules_are_refused_and_change_nothing) {
    stage();
    uint16_t kind = LOOT;
    const ambit_kind_rules_t bad[] = {
        {sizeof *bad, .range_m = -1},
        {sizeof *bad, .priority = NAN},
        {sizeof *bad, .tier_count = 1, .tiers = {{10, AMBIT_MAX_TIER_INTERVAL + 1}}},
        {sizeof *bad, .tier_count = 2, .tiers = {{10, 2}, {10, 4}}},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ck_assert_int_eq(ambit_worker_set_kind_rules(W->api, NULL, &kind, 1, &bad[i]), AMBIT_EINVAL);
    const ambit_kind_rules_t rules = {sizeof rules, .range_m = 5};
    ck_assert_int_eq(ambit_worker_set_kind_rules(W->api, "elsewhere", &kind, 1, &rules), AMBIT_ENOTFOUND);
    for (kind = 1; kind <= 63; kind++)
        set_range(W, kind, 10 + (float)kind);
    ck_assert_int_eq(ambit_worker_set_kind_rules(W->api, NULL, &kind, 1, &rules), AMBIT_ELIMIT);
    spawn_kind(1, 63, 72, 0);
    spawn_kind(2, 63, 74, 0);
    spawn_kind(3, 64, 99, 0);
    settle();
    ck_assert(sees(C, 1) && !sees(C, 2) && sees(C, 3));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, a_root_that_walks_out_of_a_box_leaves_though_it_is_within_its_short_range);
    tcase_add_test(tests, each_kind_is_seen_from_its_range_and_an_own_range_comes_first);
    tcase_add_test(tests, a_change_of_kind_or_of_the_rules_applies_to_what_rests);
    tcase_add_test(tests, a_long_range_holds_more_entities_than_may_have_a_range_of_their_own);
    tcase_add_test(tests, a_kind_costs_the_worker_link_nothing_beyond_its_range);
    tcase_add_test(tests, a_kinds_tiers_replace_the_worlds);
    tcase_add_test(tests, a_kind_with_priority_gets_more_of_a_short_budget);
    tcase_add_test(tests, a_minimap_sees_only_its_kinds_and_slows_only_what_no_other_focus_sees);
    tcase_add_test(tests, a_client_cannot_stretch_a_short_range_but_its_worker_can);
    tcase_add_test(tests, rules_in_force_stay_until_no_worker_states_them);
    tcase_add_test(tests, bad_rules_are_refused_and_change_nothing);
}
