// The match of `shooter` is what the manual says, and each of its checks can fail.
#include "tests/support/suite.h"

#include "tools/load/shooter/match_referee.h"
#include "tools/load/shooter/shot_log.h"

#include <string.h>

enum { TICK = 200, VIEWER = 3, OTHER = 9 };

static match_t match;
static match_referee_t referee;
static match_view_t view;
static const match_place_t place = {.index = 1, .count = 2};

typedef struct changes {
    int directions, velocities, slots;
} changes_t;

static ambit_vec3_t in_steps(ambit_vec3_t velocity) {
    return (ambit_vec3_t){round(velocity.x / 0.00025), round(velocity.y / 0.00025),
                          round(velocity.z / 0.00025)};
}

static void check_step(const player_t *before, const player_t *after, changes_t *changes) {
    ck_assert_double_eq_tol(distance_m(before->pose.position, after->pose.position) * 60, 6, 0.001);
    ck_assert(fmax(fabs(after->pose.position.x), fabs(after->pose.position.z)) <= 120);
    ck_assert(fabs(remainder(after->pose.rotation[0] - before->pose.rotation[0], 2 * M_PI)) >
              2 * M_PI / 1024);
    ck_assert(after->phase != before->phase);
    changes->velocities += distance_m(in_steps(before->velocity), in_steps(after->velocity)) > 0;
    changes->directions += fabs(atan2(before->velocity.x, before->velocity.z) -
                                atan2(after->velocity.x, after->velocity.z)) > 1e-6;
    for (int slot = 0; slot < 40; slot++)
        changes->slots += after->inventory[slot].item != before->inventory[slot].item;
}

START_TEST(players_run_turn_and_change_as_described) {
    enum { SECONDS = 20 };
    match_begin(&match, place, 1);
    changes_t changes = {0};
    for (int tick = 0; tick < SECONDS * 60; tick++) {
        match_state_t before = match.state;
        match_step(&match);
        for (int n = 0; n < 32; n++)
            check_step(&before.players[n], &match.state.players[n], &changes);
    }
    ck_assert_double_eq_tol(32.0 * SECONDS / changes.directions, 0.6, 0.03);
    ck_assert_double_gt(changes.velocities, 0.99 * 32 * SECONDS * 60);
    ck_assert_int_eq(changes.slots, 32 * SECONDS / 2);
    ck_assert_uint_eq(match.state.fired, 50 * SECONDS);
}

START_TEST(a_projectile_flies_at_300_m_s_for_half_a_second) {
    match_begin(&match, place, 1);
    while (match.state.fired <= 40)
        match_step(&match);
    const ambit_vec3_t *position = &match.state.projectiles[40 % MATCH_PROJECTILES].position;
    int ticks = 1;
    for (ambit_vec3_t before = *position; match_step(&match), match.state.ended <= 40;
         before = *position, ticks++)
        ck_assert_double_eq_tol(distance_m(before, *position) * 60, 300, 1e-6);
    ck_assert_int_eq(ticks, 30);
}

static sighting_t *sight(uint64_t number, ambit_vec3_t position, uint32_t looks) {
    sighting_t sighting = {match_id(place, number), view.time_ns, position, looks, 0};
    ck_assert(amb_array_push(&view.entities, sighting));
    return &view.entities.items[view.entities.count - 1];
}

static double away_m(ambit_vec3_t position) {
    return distance_m(position, match.state.players[VIEWER].pose.position);
}

// Plays to TICK, and makes the view that a right gateway would give.
static void make_right_view(void) {
    match_begin(&match, place, 1);
    match_referee_begin(&referee, &match, (leave_rule_t){.exit_margin_m = 16, .linger_s = 1});
    for (int64_t tick = 0; tick <= TICK; tick++) {
        if (tick)
            match_step(&match);
        match_referee_record(&referee, tick * MATCH_TICK_NS);
    }
    view = (match_view_t){.viewer = VIEWER, .time_ns = (int64_t)TICK * MATCH_TICK_NS, .resolution_m = 0.01};
    memcpy(view.players, match.state.players, sizeof view.players);
    for (uint64_t n = 0; n < MATCH_PLAYERS; n++)
        sight(n, match.state.players[n].pose.position, LOOKS_PLAYER)->fields =
            HAS_PHASE | HAS_VELOCITY | HAS_HEALTH | (n == VIEWER ? HAS_INVENTORY : 0);
    for (uint64_t n = 0; n < MATCH_SCENERY; n++)
        if (away_m(match.scenery[n].position) <= 400)
            sight(FIRST_SCENERY + n, match.scenery[n].position,
                  LOOKS_SCENERY + (uint32_t)match.scenery[n].variant);
    for (uint64_t n = match.state.ended; n < match.state.fired; n++)
        sight(FIRST_PROJECTILE + n, match.state.projectiles[n % MATCH_PROJECTILES].position,
              LOOKS_PROJECTILE);
}

static void free_view(void) {
    amb_array_free(&view.entities);
}

static int by_id(const void *left, const void *right) {
    return ((const sighting_t *)left)->id < ((const sighting_t *)right)->id ? -1 : 1;
}

// The kind of the last of `count` faults.
static int verdict(size_t count) {
    faults_t faults = {0};
    qsort(view.entities.items, view.entities.count, sizeof(sighting_t), by_id);
    ck_assert(match_referee_judge(&referee, &view, &faults));
    ck_assert_uint_eq(faults.count, count);
    int kind = count ? (int)faults.items[count - 1].kind : -1;
    amb_array_free(&faults);
    return kind;
}

static const player_t *player_at(int tick, int number) {
    return &referee.states[tick].players[number];
}

// The pose and the sampled fields of OTHER.
static void show_sample_of(int tick) {
    view.entities.items[OTHER].time_ns = (int64_t)tick * MATCH_TICK_NS;
    view.entities.items[OTHER].position = player_at(tick, OTHER)->pose.position;
    view.players[OTHER].phase = player_at(tick, OTHER)->phase;
    view.players[OTHER].velocity = player_at(tick, OTHER)->velocity;
}

START_TEST(a_right_view_has_3000_pieces_of_600_kinds_and_no_fault) {
    make_right_view();
    ck_assert_double_eq_tol((double)view.entities.count, 32 + 3000 + 25, 170);
    uint32_t most = 0;
    for (size_t i = 0; i < view.entities.count; i++)
        most = view.entities.items[i].looks > most ? view.entities.items[i].looks : most;
    ck_assert_uint_eq(most, LOOKS_SCENERY + 599);
    show_sample_of(TICK - 6);
    view.entities.items[OTHER].position.x += 0.0049;
    verdict(0);
}

START_TEST(the_referee_finds_each_fault_of_a_player) {
    make_right_view();
    show_sample_of(TICK - 6);
    sighting_t *other = &view.entities.items[OTHER];
    fault_kind_t expected = FAULT_WRONG_VALUE;
    switch (_i) {
    case 0:
        view.players[OTHER].phase = player_at(TICK - 5, OTHER)->phase;
        break;
    case 1:
        view.players[OTHER].velocity = player_at(TICK - 7, OTHER)->velocity;
        break;
    case 2:
        other->fields &= ~(uint32_t)HAS_PHASE;
        break;
    case 3:
        view.players[OTHER].health = 1;
        break;
    case 4:
        view.players[VIEWER].inventory[39].count++;
        break;
    case 5:
        memcpy(view.players[VIEWER].inventory, player_at(TICK - 120, VIEWER)->inventory,
               sizeof view.players->inventory);
        expected = FAULT_FIELDS;
        break;
    case 6:
        view.entities.items[VIEWER].fields &= ~(uint32_t)HAS_INVENTORY;
        expected = FAULT_FIELDS;
        break;
    case 7:
        other->fields |= HAS_INVENTORY;
        expected = FAULT_LEAKED;
        break;
    case 8:
        other->position.y += 0.0052;
        expected = FAULT_MISPLACED;
        break;
    case 9:
        other->time_ns++;
        expected = FAULT_MISPLACED;
        break;
    default:
        show_sample_of(TICK - 31);
        expected = FAULT_STALE;
    }
    ck_assert_int_eq(verdict(1), expected);
}

// One long wall stands half way between the viewer and the player that is furthest from it.
START_TEST(the_referee_wants_a_player_only_if_no_wall_hides_it) {
    make_right_view();
    size_t far = 0;
    for (size_t n = 0; n < MATCH_PLAYERS; n++)
        far = away_m(view.entities.items[n].position) > away_m(view.entities.items[far].position) ? n : far;
    ambit_vec3_t a = view.entities.items[VIEWER].position, b = view.entities.items[far].position;
    view.entities.items[0] = view.entities.items[far]; // only these two are in view
    view.entities.items[1] = (sighting_t){match_id(place, VIEWER), view.time_ns, a, LOOKS_PLAYER,
                                          HAS_PHASE | HAS_VELOCITY | HAS_HEALTH | HAS_INVENTORY};
    amb_array_erase(&view.entities, 2, MATCH_PLAYERS - 2);
    match.walls.count = 1;
    match.walls.items[0] = (wall_t){(a.x + b.x) / 2, (a.z + b.z) / 2, atan2(b.x - a.x, b.z - a.z), 1000};
    faults_t faults = {0};
    qsort(view.entities.items, view.entities.count, sizeof(sighting_t), by_id);
    ck_assert(match_referee_judge(&referee, &view, &faults));
    int verdicts[MATCH_PLAYERS] = {0};
    for (size_t i = 0; i < faults.count; i++)
        verdicts[match_number_of(faults.items[i].id, place.count)] = (int)faults.items[i].kind;
    for (size_t n = 0; n < MATCH_PLAYERS; n++) {
        ambit_vec3_t at = match.state.players[n].pose.position;
        bool is_near_side =
            distance_m((ambit_vec3_t){at.x, a.y, at.z}, a) < distance_m((ambit_vec3_t){at.x, b.y, at.z}, b);
        ck_assert_int_eq(verdicts[n], n == far                      ? FAULT_SURPLUS
                                      : n != VIEWER && is_near_side ? FAULT_MISSING
                                                                    : 0);
    }
    amb_array_free(&faults);
}

START_TEST(the_referee_finds_each_fault_of_scenery_and_projectiles) {
    make_right_view();
    sighting_t *piece = &view.entities.items[100];
    size_t faults = 1, far = 0;
    fault_kind_t expected = FAULT_SURPLUS;
    switch (_i) {
    case 0:
        piece->looks ^= 256;
        expected = FAULT_WRONG_VALUE;
        break;
    case 1:
        amb_array_erase(&view.entities, 100, 1);
        expected = FAULT_MISSING;
        break;
    case 2:
        sight(match_number_of(piece->id, place.count), piece->position, piece->looks)
            ->id--; // the other match's
        expected = FAULT_LEAKED;
        break;
    case 3:
        while (fabs(away_m(match.scenery[far].position) - 425) > 2)
            far++;
        sight(FIRST_SCENERY + far, match.scenery[far].position,
              LOOKS_SCENERY + (uint32_t)match.scenery[far].variant);
        break;
    case 4:
        sight(FIRST_PROJECTILE, referee.states[10].projectiles[0].position, LOOKS_PROJECTILE)->time_ns =
            10LL * MATCH_TICK_NS;
        break;
    case 5:
        view.entities.items[view.entities.count - 5].time_ns -= MATCH_TICK_NS;
        expected = FAULT_MISPLACED;
        break;
    default:
        view.entities.count -= MATCH_PROJECTILES;
        faults += MATCH_PROJECTILES;
        expected = FAULT_NO_PROJECTILES;
    }
    ck_assert_int_eq(verdict(faults), expected);
}

// Shot n is rewound 0.4 n mm off, but for one whose answer lacks the target and one that is never answered.
START_TEST(a_shot_that_is_not_rewound_counts_as_a_miss) {
    static shot_log_t log;
    ck_assert(shot_log_open(&log, 2));
    for (uint32_t n = 1; n <= 102; n++) {
        shot_log_add(&log, 2, (shot_t){.input = n, .target = 7, .drawn = {5, 0, 0}});
        ambit_rewound_t rewound = {.id = n == 101 ? 8 : 7, .pose.position = {5, 0.0004 * n - 0.00005, 0}};
        ambit_worker_event_t event = {.input = n, .rewound = &rewound, .rewound_count = 1};
        shot_log_answer(&log, n == 102 ? 1 : 2, &event);
        ck_assert(shot_log_awaits_answers(&log) == (n == 102));
    }
    shot_summary_t summary = shot_errors_sum_up(&log.errors, log.fired);
    ck_assert(summary.fired == 102 && summary.rewound == 100);
    ck_assert_double_eq(summary.share_within_tolerance, 75.0 / 102);
    ck_assert_double_eq_tol(summary.median_m, 0.02, 1e-9);
    ck_assert_double_eq_tol(summary.p99_m, 0.0396, 1e-9);
    ck_assert_double_eq_tol(summary.worst_m, 0.03995, 1e-9);
    shot_log_free(&log);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_view);
    tcase_add_test(tests, players_run_turn_and_change_as_described);
    tcase_add_test(tests, a_projectile_flies_at_300_m_s_for_half_a_second);
    tcase_add_test(tests, a_right_view_has_3000_pieces_of_600_kinds_and_no_fault);
    tcase_add_test(tests, the_referee_wants_a_player_only_if_no_wall_hides_it);
    tcase_add_loop_test(tests, the_referee_finds_each_fault_of_a_player, 0, 11);
    tcase_add_loop_test(tests, the_referee_finds_each_fault_of_scenery_and_projectiles, 0, 7);
    tcase_add_test(tests, a_shot_that_is_not_rewound_counts_as_a_miss);
}
