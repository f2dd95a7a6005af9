#include "tests/support/suite.h"

#include "tools/load/count_referee.h"
#include "tools/load/game_rules.h"
#include "tools/load/referee.h"
#include "tools/load/walkers.h"

#include <math.h>

static double distance(ambit_vec3_t a, ambit_vec3_t b) {
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

static walkers_t walkers_after(const char *name, double scale, int ticks) {
    scenario_t scenario = scenario_resize(name, scale, 0, 0);
    walkers_t walkers;
    ck_assert(walkers_open(&walkers, &scenario, 1));
    while (ticks--)
        walkers_step(&walkers);
    return walkers;
}

START_TEST(the_crowd_keeps_its_speed_and_stays_within_100_m_of_each_other) {
    walkers_t walkers = walkers_after("crowd", 0.1, 0);
    double farthest_m = 0, worst_step_m = 0;
    for (int tick = 0; tick < 6000; tick++) {
        ambit_vec3_t before = walkers.poses[0].position;
        walkers_step(&walkers);
        ambit_vec3_t after = walkers.poses[0].position;
        worst_step_m = fmax(worst_step_m, fabs(distance(before, after) - 0.25));
        for (size_t i = 0; i < walkers.scenario.entities; i++)
            farthest_m = fmax(farthest_m, distance(walkers.poses[i].position, (ambit_vec3_t){0}));
    }
    ck_assert_double_lt(farthest_m, 50);
    ck_assert_double_lt(worst_step_m, 0.002);
    walkers_free(&walkers);
}
END_TEST

START_TEST(a_city_of_any_size_keeps_its_density_and_its_square) {
    walkers_t walkers = walkers_after("city", 0.04, 2000);
    ck_assert_double_eq_tol(walkers.scenario.width_m, 4096.0 / 5, 1e-9);
    double inner = 0;
    for (size_t i = 0; i < walkers.scenario.entities; i++) {
        double out_m = fmax(fabs(walkers.poses[i].position.x), fabs(walkers.poses[i].position.z));
        ck_assert_double_le(out_m, walkers.scenario.width_m / 2);
        inner += out_m < walkers.scenario.width_m / 4;
    }
    ck_assert_double_eq_tol(inner / walkers.scenario.entities, 0.25, 0.04);
    walkers_free(&walkers);
}
END_TEST

START_TEST(the_referee_of_counts_finds_an_entity_in_the_wrong_cell_and_one_that_is_hidden) {
    // Entity 3 is for a team that viewer 1 is not in.
    const scenario_t scenario = {.entities = 4, .clients = 1, .game = true};
    const ambit_vec3f_t positions[] = {{-5, 0, 5}, {-60, 0, 60}, {5, 0, 5}, {70, 0, 5}};
    ambit_count_t counts[] = {{{{-64, 0, 0}, {0, 64, 64}}, .count = 2},
                              {{{64, 0, 0}, {128, 64, 64}}, .count = 1},
                              {{{0, 0, 0}, {64, 64, 64}}, .count = 1}};
    ck_assert(counts_match(&scenario, 1, positions, counts, 2));
    ck_assert(!counts_match(&scenario, 1, positions, counts, 1) &&
              !counts_match(&scenario, 1, positions, counts, 3));
    ck_assert(counts_match(&scenario, 3, positions, counts, 3));
    counts[0].count = 1;
    counts[1].count = 2;
    ck_assert(!counts_match(&scenario, 1, positions, counts, 2));
}
END_TEST

// Entity 1 is followed, at the origin. Entity 2 stands at `x_m` from tick `since`, and at 50 m before.
// The view is that of tick 40.
static const struct {
    double x_m;
    int since;
    bool seen;
    double off_m;
    int seen_at, fault;
} cases[] = {
    {119.9, 0, true, 0.0049, 40, -1},
    {119.9, 0, true, 0.0052, 40, FAULT_MISPLACED},
    {100, 40, true, 0, 39, FAULT_MISPLACED},
    {119.9, 0, false, 0, 40, FAULT_MISSING},
    {120.1, 0, false, 0, 40, -1},
    {135.9, 0, true, 0, 40, -1},
    {136.1, 25, true, 0, 40, -1},
    {136.1, 15, true, 0, 40, FAULT_SURPLUS},
    {100, 0, true, 0, 20, FAULT_STALE},
};

START_TEST(the_referee_finds_each_kind_of_fault_and_allows_for_margin_and_linger) {
    referee_t referee;
    ck_assert(referee_open(&referee, &(scenario_t){.entities = 2},
                           (leave_rule_t){.exit_margin_m = 16, .linger_s = 1}));
    for (int64_t tick = 0; tick <= 40; tick++)
        referee_record(&referee, tick * LOAD_TICK_NS,
                       (ambit_pose_t[2]){[1].position.x = tick >= cases[_i].since ? cases[_i].x_m : 50});
    observed_entity_t view[] = {
        {1, 40LL * LOAD_TICK_NS, {0}},
        {2, (int64_t)cases[_i].seen_at * LOAD_TICK_NS, {cases[_i].x_m, cases[_i].off_m, 0}}};
    observed_view_t observed_view = {.follows = 1,
                                     .time_ns = 40LL * LOAD_TICK_NS,
                                     .resolution_m = 0.01,
                                     .entities = {.items = view, .count = 1 + cases[_i].seen}};
    faults_t faults = {0};
    ck_assert(referee_judge(&referee, &observed_view, &faults));
    ck_assert_int_eq(faults.count ? (int)faults.items[0].kind : -1, cases[_i].fault);
    amb_array_free(&faults);
    referee_free(&referee);
}
END_TEST

// Entity 1 is followed, at the origin, and looks along -X. One other stands near, and the rest far away.
static const struct {
    uint64_t id; // 3 is loot, 4 plain, 50 a vehicle and 52 a marker
    double angle_rad, away_m;
    int if_seen, if_not; // the fault
} scope_cases[] = {
    {3, 0, 29, -1, FAULT_MISSING},   {3, 0, 47, FAULT_SURPLUS, -1},     {4, 0.34, 299, -1, FAULT_MISSING},
    {4, 0.5, 299, -1, -1},           {4, 0.61, 299, FAULT_SURPLUS, -1}, {4, 0, 317, FAULT_SURPLUS, -1},
    {50, 3, 399, -1, FAULT_MISSING}, {50, 3, 417, FAULT_SURPLUS, -1},   {52, 3, 249, -1, FAULT_MISSING},
    {52, 3, 267, FAULT_SURPLUS, -1},
};

START_TEST(the_referee_knows_ranges_by_kind_cones_and_minimaps) {
    enum { ENTITIES = 52 };
    referee_t referee;
    ck_assert(referee_open(&referee, &(scenario_t){.entities = ENTITIES, .clients = 1, .scopes = true},
                           (leave_rule_t){.exit_margin_m = 16}));
    ambit_pose_t poses[ENTITIES] = {{.rotation = {(float)M_PI_2}}};
    for (size_t i = 1; i < ENTITIES; i++)
        poses[i].position.x = 1000;
    double angle_rad = scope_cases[_i].angle_rad, away_m = scope_cases[_i].away_m;
    ambit_vec3_t place = {-cos(angle_rad) * away_m, 0, sin(angle_rad) * away_m};
    poses[scope_cases[_i].id - 1].position = place;
    referee_record(&referee, 0, poses);
    observed_entity_t view[] = {{.id = 1}, {.id = scope_cases[_i].id, .position = place}};
    faults_t faults = {0};
    for (size_t count = 1; count <= 2; count++) {
        observed_view_t observed = {
            .follows = 1, .resolution_m = 0.01, .entities = {.items = view, .count = count}};
        ck_assert(referee_judge(&referee, &observed, &faults));
        ck_assert_int_eq(faults.count ? (int)faults.items[0].kind : -1,
                         count == 2 ? scope_cases[_i].if_seen : scope_cases[_i].if_not);
    }
    amb_array_free(&faults);
    referee_free(&referee);
}
END_TEST

// All stand at the origin. Client 1 is in a team with 5 and 9; 3 is stealthy, and 10 rides on 9.
START_TEST(the_referee_knows_what_a_game_lets_each_client_see) {
    enum { NAME = 1, HEALTH = 2, BAG = 4, TICK = 40 };
    referee_t referee;
    ck_assert(
        referee_open(&referee, &(scenario_t){.entities = 10, .clients = 1, .game = true}, (leave_rule_t){0}));
    for (int64_t tick = 0; tick <= TICK; tick++)
        referee_record(&referee, tick * LOAD_TICK_NS, (ambit_pose_t[10]){0});
    observed_entity_t view[10];
    for (uint32_t id = 1; id <= 10; id++)
        view[id - 1] = (observed_entity_t){id,
                                           (int64_t)TICK * LOAD_TICK_NS,
                                           {0, id == 10 ? 2 : 0, 0},
                                           id % 4 == 1 ? NAME | HEALTH : NAME,
                                           id};
    view[0].fields |= BAG;
    view[1].fields |= HEALTH;
    view[3].fields = 0;
    view[4].health = 0;
    observed_view_t observed_view = {
        .follows = 1, .time_ns = view[0].time_ns, .entities = {.items = view, .count = 10}};
    faults_t faults = {0};
    ck_assert(referee_judge(&referee, &observed_view, &faults));
    const fault_kind_t expected[] = {FAULT_LEAKED, FAULT_LEAKED, FAULT_FIELDS, FAULT_FIELDS};
    ck_assert_uint_eq(faults.count, 4);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_uint_eq(faults.items[i].id, i + 2);
        ck_assert_int_eq(faults.items[i].kind, expected[i]);
    }
    amb_array_free(&faults);
    referee_free(&referee);
}
END_TEST

// The client follows entity 1, under a cap of 2.
START_TEST(the_referee_wants_the_nearest_under_a_cap_and_no_more) {
    static const double X_M[] = {0, 50, 52, 60};
    static const struct {
        uint64_t held[3], culprit;
        int fault;
    } views[] = {{{1, 2}, 0, -1},
                 {{1, 3}, 0, -1},
                 {{1, 4}, 2, FAULT_MISSING},
                 {{1}, 2, FAULT_MISSING},
                 {{1, 2, 3}, 3, FAULT_SURPLUS}};
    referee_t referee;
    ck_assert(referee_open(&referee, &(scenario_t){.entities = 4, .cap = 2}, (leave_rule_t){0}));
    ambit_pose_t poses[4] = {0};
    for (size_t i = 0; i < 4; i++)
        poses[i].position.x = X_M[i];
    referee_record(&referee, 0, poses);
    observed_entity_t seen[3];
    observed_view_t view = {.follows = 1, .entities.items = seen};
    for (size_t i = 0; i < 3 && views[_i].held[i]; i++)
        seen[view.entities.count++] =
            (observed_entity_t){.id = views[_i].held[i], .position.x = X_M[views[_i].held[i] - 1]};
    faults_t faults = {0};
    ck_assert(referee_judge(&referee, &view, &faults));
    ck_assert_int_eq(faults.count ? (int)faults.items[0].kind : -1, views[_i].fault);
    ck_assert_uint_eq(faults.count ? faults.items[0].id : 0, views[_i].culprit);
    amb_array_free(&faults);
    referee_free(&referee);
}
END_TEST

// The pose is of tick 38, in a view of tick 40.
START_TEST(the_referee_wants_the_sampled_field_of_the_poses_tick) {
    const struct {
        uint32_t fields;
        int phase, fault;
    } sightings[] = {{1u << FIELD_PHASE, game_phase(1, 38), -1},
                     {1u << FIELD_PHASE, game_phase(1, 37), FAULT_WRONG_VALUE},
                     {1u << FIELD_PHASE, game_phase(1, 40), FAULT_WRONG_VALUE},
                     {0, -1, FAULT_WRONG_VALUE}};
    referee_t referee;
    ck_assert(referee_open(&referee, &(scenario_t){.entities = 1, .sampled = true}, (leave_rule_t){0}));
    for (int64_t tick = 0; tick <= 40; tick++)
        referee_record(&referee, tick * LOAD_TICK_NS, &(ambit_pose_t){0});
    observed_entity_t seen = {.id = 1,
                              .time_ns = 38LL * LOAD_TICK_NS,
                              .fields = sightings[_i].fields,
                              .phase = sightings[_i].phase};
    observed_view_t view = {
        .follows = 1, .time_ns = 40LL * LOAD_TICK_NS, .entities = {.items = &seen, .count = 1}};
    faults_t faults = {0};
    ck_assert(referee_judge(&referee, &view, &faults));
    ck_assert_int_eq(faults.count ? (int)faults.items[0].kind : -1, sightings[_i].fault);
    amb_array_free(&faults);
    referee_free(&referee);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_referee_knows_ranges_by_kind_cones_and_minimaps, 0,
                        sizeof scope_cases / sizeof *scope_cases);
    tcase_add_test(tests, the_referee_knows_what_a_game_lets_each_client_see);
    tcase_add_loop_test(tests, the_referee_wants_the_sampled_field_of_the_poses_tick, 0, 4);
    tcase_add_loop_test(tests, the_referee_wants_the_nearest_under_a_cap_and_no_more, 0, 5);
    tcase_add_test(tests, the_crowd_keeps_its_speed_and_stays_within_100_m_of_each_other);
    tcase_add_test(tests, the_referee_of_counts_finds_an_entity_in_the_wrong_cell_and_one_that_is_hidden);
    tcase_add_test(tests, a_city_of_any_size_keeps_its_density_and_its_square);
    tcase_add_loop_test(tests, the_referee_finds_each_kind_of_fault_and_allows_for_margin_and_linger, 0,
                        sizeof cases / sizeof *cases);
}
