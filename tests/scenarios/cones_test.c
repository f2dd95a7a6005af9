// Cones. Radius 100, exit margin 10, and a margin of 0.25 radians.
#include "tests/sim/story.h"

#include "gateway/core/inspect/explain.h"

// The angle is a yaw: 0 is along -Z.
static ambit_vec3_t towards(double angle_rad, double distance_m) {
    return at(-sin(angle_rad) * distance_m, -cos(angle_rad) * distance_m);
}

static void spawn_at(uint64_t id, double angle_rad, double distance_m) {
    spawn(W, id, towards(angle_rad, distance_m).x, towards(angle_rad, distance_m).z);
}

static ambit_narrow_focus_t cone(double angle_rad, double half_angle_rad, double length_m) {
    return (ambit_narrow_focus_t){disc(0, 0, length_m), half_angle_rad, .direction = towards(angle_rad, 3)};
}

static void look(ambit_narrow_focus_t focus) {
    MUST(ambit_client_set_narrow_foci(C->api, &focus, 1));
}

static void turn(uint64_t id, float yaw) {
    ambit_pose_t pose = worker_pose(W, id);
    pose.rotation[0] = yaw;
    MUST(ambit_worker_move(W->api, &id, &pose, 1));
}

static explanation_t expect(uint64_t id, bool visible, const char *rule) {
    explanation_t why = gateway_explain(G->core, PLAYER, id);
    ck_assert_msg(!strcmp(why.rule, rule), "%s, not %s: %s", why.rule, rule, why.text);
    ck_assert(why.visible == visible && sees(C, id) == visible);
    return why;
}

START_TEST(a_cone_that_turns_away_passes_through_each_rule_of_angle) {
    stage();
    look(cone(0.36, 0.1, 90));
    settle();
    spawn_at(E, 0, 50);
    settle();
    explanation_t why = expect(E, false, "outside_cone");
    ck_assert_msg(strstr(why.text, "20.63 degrees off the cone's axis, and enters within 20.05"), "%s",
                  why.text);
    look(cone(0.34, 0.1, 90));
    settle();
    expect(E, true, "in_range");
    look(cone(0.59, 0.1, 90));
    settle();
    expect(E, true, "in_margin");
    look(cone(3, 0.1, 90));
    run_for(0.5);
    expect(E, true, "lingering");
    run_for(1);
    expect(E, false, "outside_cone");
    ASSERT_STAYS(C, E, 1, 1);
}

START_TEST(a_cone_is_round_and_may_point_straight_up) {
    stage();
    look((ambit_narrow_focus_t){disc(0, 0, 90), 0.1, .direction = {0, 1, 0}});
    settle();
    const uint64_t ids[] = {1, 2, 3};
    const ambit_pose_t poses[] = {
        {.position = {10, 50, 10}}, {.position = {20, 50, 0}}, {.position = {0, -50, 0}}};
    MUST(ambit_worker_spawn(W->api, NULL, ids, NULL, poses, 3));
    settle();
    ck_assert(sees(C, 1) && !sees(C, 2) && !sees(C, 3));
}

START_TEST(a_cone_follows_an_aim_with_its_ancestors_turns_and_never_waits_for_a_worker) {
    enum { TURRET = 3 };
    fleet.worlds[0].rotation = AMBIT_ROTATION_YAW;
    stage_with_avatar();
    spawn_child(W, TURRET, AVATAR, 0, 0);
    turn(TURRET, 1);
    look((ambit_narrow_focus_t){follow(TURRET, 100), .half_angle_rad = 0.1});
    spawn_at(E, 1, 90);
    spawn_at(F, 3, 90);
    settle();
    ck_assert(sees(C, E) && !sees(C, F));
    wiring(W, G)->delay_s = 0.5;
    turn(AVATAR, 2);
    RUN_UNTIL(fabsf(seen(C, AVATAR)->pose.rotation[0] - 2) < 0.1F);
    ck_assert(sees(C, F) && is_complete(C));
}

START_TEST(only_the_worker_lets_one_narrow_cone_reach_past_the_clients_radius) {
    stage_with_avatar();
    MUST(ambit_worker_set_max_radius(W->api, NULL, PLAYER, 100));
    spawn_at(1, 0, 590);
    spawn_at(2, 0, 650);
    spawn_at(3, 3, 590);
    const ambit_narrow_focus_t scopes[] = {cone(0, 0.05, 900), cone(3, 0.05, 900)};
    MUST(ambit_client_set_narrow_foci(C->api, scopes, 2));
    settle();
    ck_assert(!sees(C, 1) && nth_heard(C, AMBIT_CLIENT_NOTICE, 0)->event.error == AMBIT_ELIMIT);
    MUST(ambit_worker_set_max_cone(W->api, NULL, PLAYER, 600, 0.05));
    settle();
    ck_assert(sees(C, 1) && !sees(C, 2) && !sees(C, 3));
    look(cone(0, 0.06, 600));
    settle();
    ck_assert(!sees(C, 1));
    bool names_the_width = false;
    for (size_t i = 0; i < count_heard(C, AMBIT_CLIENT_NOTICE); i++)
        names_the_width |= strstr(nth_heard(C, AMBIT_CLIENT_NOTICE, i)->event.text, "too wide") != NULL;
    ck_assert(names_the_width);
    look(cone(0, 0.05, 600));
    settle();
    ck_assert(sees(C, 1));
    MUST(ambit_worker_set_max_cone(W->api, NULL, PLAYER, 0, 0));
    settle();
    ck_assert(!sees(C, 1));
}

START_TEST(a_scope_sees_past_a_kinds_range_unless_that_is_short) {
    stage();
    const uint16_t kinds[] = {1, 2};
    MUST(ambit_worker_set_kind_rules(W->api, NULL, &kinds[0], 1,
                                     &(ambit_kind_rules_t){sizeof(ambit_kind_rules_t), .range_m = 400}));
    MUST(ambit_worker_set_kind_rules(W->api, NULL, &kinds[1], 1,
                                     &(ambit_kind_rules_t){sizeof(ambit_kind_rules_t), .range_m = 30}));
    MUST(ambit_worker_set_max_cone(W->api, NULL, PLAYER, 900, 0.1));
    const ambit_pose_t poses[] = {{.position = towards(0, 800)}, {.position = towards(0, 50)}};
    MUST(ambit_worker_spawn_wide(W->api, NULL, (uint64_t[]){E, F}, kinds, poses, 2));
    look(cone(0, 0.1, 900));
    settle();
    ck_assert(sees(C, E) && !sees(C, F));
}

START_TEST(both_libraries_refuse_a_bad_narrowing) {
    stage();
    uint16_t scattered[AMBIT_MAX_KIND_RUNS + 1];
    for (size_t i = 0; i <= AMBIT_MAX_KIND_RUNS; i++)
        scattered[i] = (uint16_t)(2 * i);
    const struct {
        ambit_narrow_focus_t focus;
        int error;
        const char *cause;
    } cases[] = {
        {{disc(0, 0, 9), .half_angle_rad = 1}, AMBIT_EINVAL, "direction"},
        {{box(0, 0, 9, 9), 1, .direction = {1, 0, 0}}, AMBIT_EINVAL, "box"},
        {cone(0, 3.2, 9), AMBIT_EINVAL, "radians"},
        {cone(0, -1, 9), AMBIT_EINVAL, "radians"},
        {cone(NAN, 1, 9), AMBIT_ENOTFINITE, "finite"},
        {cone(0, 1, -9), AMBIT_EINVAL, "radius"},
        {{disc(0, 0, 9), .interval = AMBIT_MAX_TIER_INTERVAL + 1}, AMBIT_EINVAL, "interval"},
        {{disc(0, 0, 9), .kind_count = 1}, AMBIT_EINVAL, "NULL"},
        {{disc(0, 0, 9), .kinds = scattered, .kind_count = AMBIT_MAX_KIND_RUNS + 1}, AMBIT_ELIMIT, "runs"},
        {{disc(0, 0, 9), .kinds = scattered, .kind_count = AMBIT_MAX_KIND_RUNS}, 0, ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_int_eq(ambit_client_set_narrow_foci(C->api, &cases[i].focus, 1), cases[i].error);
        ck_assert_int_eq(ambit_worker_set_narrow_foci(W->api, NULL, PLAYER, &cases[i].focus, 1),
                         cases[i].error);
        ck_assert_ptr_nonnull(strstr(ambit_client_error_text(C->api), cases[i].cause));
        ck_assert_ptr_nonnull(strstr(ambit_worker_error_text(W->api), cases[i].cause));
    }
    ck_assert_int_eq(ambit_worker_set_max_cone(W->api, NULL, PLAYER, -1, 1), AMBIT_EINVAL);
    ck_assert_int_eq(ambit_worker_set_max_cone(W->api, NULL, PLAYER, 1000, 5), AMBIT_EINVAL); // degrees
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, a_cone_that_turns_away_passes_through_each_rule_of_angle);
    tcase_add_test(tests, a_cone_is_round_and_may_point_straight_up);
    tcase_add_test(tests, a_cone_follows_an_aim_with_its_ancestors_turns_and_never_waits_for_a_worker);
    tcase_add_test(tests, only_the_worker_lets_one_narrow_cone_reach_past_the_clients_radius);
    tcase_add_test(tests, a_scope_sees_past_a_kinds_range_unless_that_is_short);
    tcase_add_test(tests, both_libraries_refuse_a_bad_narrowing);
}
