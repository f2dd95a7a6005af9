// Caps, tiers, cones, named kinds, families and line of sight, where one bears on another. The avatar stands
// at (0, 0), and the wall runs along z = 10 from x = -20 to 20.
#include "tests/sim/story.h"

#include "gateway/core/inspect/explain.h"

enum { PLAIN = 0, SOLDIER = 1, MARKER = 2, WALL = 77, RED = 5 };

static void spawn_kind(sim_worker_t *worker, uint64_t id, uint16_t kind, double x, double z) {
    MUST(ambit_worker_spawn_wide(worker->api, NULL, &id, &kind, &(ambit_pose_t){.position = at(x, z)}, 1));
}

static void hide_soldiers(sim_worker_t *worker, uint32_t max_visible) {
    ambit_kind_rules_t rules = {sizeof rules,          .max_visible = max_visible, .needs_sight = true,
                                .body_radius_m = 0.5f, .body_height_m = 2,         .speed_mps = 6};
    MUST(ambit_worker_set_kind_rules(worker->api, NULL, &(uint16_t){SOLDIER}, 1, &rules));
    ambit_occluder_t wall = ambit_occluder_defaults();
    wall.position = at(0, 10);
    wall.half_size = (ambit_vec3f_t){20, 8, 0.2f};
    MUST(ambit_worker_set_occluder(worker->api, NULL, WALL, &wall));
}

static void open_wall(bool is_open) {
    MUST(ambit_worker_open_occluder(W->api, NULL, WALL, is_open));
    run_for(1);
}

static void expect_rule(uint64_t id, const char *rule) {
    explanation_t why = gateway_explain(G->core, PLAYER, id);
    ck_assert_msg(!strcmp(why.rule, rule), "%s, not %s: %s", why.rule, rule, why.text);
    ck_assert(why.visible == sees(C, id));
}

// A box over the whole level, or a disc with its centre beside the far entity.
static void stage_minimap(bool is_box) {
    stage();
    const ambit_narrow_focus_t minimap = {is_box ? box(-300, -300, 300, 300) : disc(90, 0, 300),
                                          .kinds = &(uint16_t){MARKER}, .kind_count = 1};
    MUST(ambit_worker_set_narrow_foci(W->api, NULL, PLAYER, &minimap, 1));
    LOOK(C, disc(0, 0, 100));
    spawn(W, F, 90, 0);
    settle();
    spawn(W, E, 10, 0);
    settle();
}

START_TEST(a_minimap_brings_other_kinds_no_nearer_for_the_cap) {
    fleet.worlds[0].max_visible = 1;
    stage_minimap(_i);
    ck_assert(sees(C, E));
    expect_rule(F, "capped");
}

START_TEST(a_minimap_brings_other_kinds_no_nearer_for_the_tiers) {
    fleet.worlds[0].tiers[0] = (rate_tier_t){50, 8};
    fleet.worlds[0].tier_count = 1;
    stage_minimap(_i);
    for (int tick = 0; tick < 80; tick++, run_ticks(1))
        jiggle(W, E, 2);
    ck_assert_double_eq_tol(seen(C, E)->updates, 80, 3);
    ck_assert_double_eq_tol(seen(C, F)->updates, 10, 3);
}

// Under the world's cap or the kind's, through a disc or a cone.
START_TEST(what_is_hidden_takes_no_place_under_a_cap) {
    fleet.worlds[0].max_visible = _i & 1 ? 2 : 0;
    stage_with_avatar();
    hide_soldiers(W, _i & 1 ? 0 : 1);
    ambit_narrow_focus_t scope = {follow(0, 100), 1.2, .direction = at(0, 1)};
    if (_i & 2)
        MUST(ambit_client_set_narrow_foci(C->api, &scope, 1));
    spawn_kind(W, E, SOLDIER, 0, 20);
    spawn_kind(W, F, SOLDIER, 70, 15);
    run_for(2);
    ASSERT_STAYS(C, E, 0, 0);
    ck_assert(sees(C, F));
    open_wall(true);
    ck_assert(sees(C, E));
    expect_rule(F, "capped");
    open_wall(false);
    expect_rule(E, "occluded");
    ASSERT_STAYS(C, F, 2, 1);
}

START_TEST(a_rider_that_comes_to_need_sight_while_in_view_returns_when_it_is_in_sight) {
    fleet.worlds[0].max_visible = _i ? 3 : 0;
    stage_with_avatar();
    spawn(W, E, 0, 20);
    spawn_child(W, F, E, 0, 1);
    MUST(ambit_worker_set_kind(W->api, F, SOLDIER));
    run_for(2);
    hide_soldiers(W, 0);
    run_for(2);
    ASSERT_STAYS(C, F, 1, 1);
    open_wall(true);
    ASSERT_STAYS(C, F, 2, 1);
    ASSERT_STAYS(C, E, 1, 0);
}

START_TEST(a_handover_neither_shows_what_is_hidden_nor_blinds_a_lookout) {
    enum { LOOKOUT = 3 };
    stage_with_avatar();
    sim_worker_t *second = add_worker("second");
    hide_soldiers(W, 0);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, &(uint64_t){RED}, 1));
    spawn_kind(W, E, SOLDIER, 0, 20);
    spawn_kind(W, F, SOLDIER, 0, 90);
    spawn_kind(W, LOOKOUT, SOLDIER, 0, 185); // it has only F in range
    MUST(ambit_worker_set_team(W->api, LOOKOUT, RED, true));
    settle();
    for (uint64_t id = E; id <= LOOKOUT; id++) {
        MUST(ambit_worker_hand_over(W->api, id, "second", NULL, 0));
        run_for(1);
        ck_assert(ambit_worker_holds(second->api, id));
    }
    ASSERT_STAYS(C, E, 0, 0);
    ASSERT_STAYS(C, F, 1, 0);
}

// Its rules and its entities end together.
START_TEST(what_a_lost_worker_hid_stays_hidden_to_the_end) {
    stage_with_avatar();
    sim_worker_t *second = add_worker("second");
    hide_soldiers(second, 0);
    spawn_kind(second, E, SOLDIER, 0, 20);
    spawn_kind(second, F, SOLDIER, 0, -20);
    settle();
    kill_worker(second);
    run_for(fleet.worlds[0].worker_grace_s + 5);
    ASSERT_STAYS(C, E, 0, 0);
    ASSERT_STAYS(C, F, 1, 1);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, a_minimap_brings_other_kinds_no_nearer_for_the_cap, 0, 2);
    tcase_add_loop_test(tests, a_minimap_brings_other_kinds_no_nearer_for_the_tiers, 0, 2);
    tcase_add_loop_test(tests, what_is_hidden_takes_no_place_under_a_cap, 0, 4);
    tcase_add_loop_test(tests, a_rider_that_comes_to_need_sight_while_in_view_returns_when_it_is_in_sight, 0,
                        2);
    tcase_add_test(tests, a_handover_neither_shows_what_is_hidden_nor_blinds_a_lookout);
    tcase_add_test(tests, what_a_lost_worker_hid_stays_hidden_to_the_end);
}
