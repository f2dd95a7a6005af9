// Placement alone, on pools of any size: players are points, a move takes no time, and every gateway reads
// the others' figures as they were some seconds ago. tests/scenarios/placement_test.c has real clients.
#include "base/durations.h"
#include "gateway/core/placement/residence.h"
#include "tests/support/seeded.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_POOL = 80, MAX_PLAYERS = 40000, HISTORY_S = 8, CROWD = 100, RADIUS_M = 120 };

typedef struct host {
    bool is_up;
    int lag_s;      // of all that it reads
    uint64_t blind; // by bit: the hosts that its roster lacks
    placement_t placement;
    placement_figures_t told[HISTORY_S]; // by the second
    double credit;
} host_t;

typedef struct player {
    char instance[24];
    ambit_vec3_t at;
    double heading;
    size_t host;
    unsigned moves;
    residence_t residence;
} player_t;

static host_t hosts[MAX_POOL];
static player_t players[MAX_PLAYERS];
static size_t host_count, player_count;
static int64_t second;
static uint64_t seed;
static ambit_grid_t grid;

static void begin(void) {
    grid = ambit_grid_uniform(64, true);
    memset(hosts, 0, sizeof hosts);
    host_count = player_count = 0;
    second = HISTORY_S;
    seed = 1;
}

// The low byte of an id is the host's place.
static void add_hosts(size_t count) {
    for (; count; count--, host_count++)
        hosts[host_count] =
            (host_t){.is_up = true,
                     .lag_s = 1,
                     .placement = {
                         .id = seeded_bits(&seed) << 8 | host_count, .crowd = CROWD, .own.takes_part = true}};
}

static void log_in(player_t *player, bool has_resumed) {
    do
        player->host = seeded_below(&seed, (uint32_t)host_count);
    while (!hosts[player->host].is_up);
    player->residence = residence_begin(has_resumed, second * AMB_SECOND);
}

// On a square, each at a host that is picked at random.
static player_t *add_players(size_t count, const char *instance, double x, double z, double width_m) {
    player_t *first = &players[player_count];
    for (player_t *player = first; player < first + count; player++, player_count++) {
        *player = (player_t){.at.x = x + seeded_between(&seed, -0.5, 0.5) * width_m};
        player->at.z = z + seeded_between(&seed, -0.5, 0.5) * width_m;
        snprintf(player->instance, sizeof player->instance, "%s", instance);
        log_in(player, false);
    }
    return first;
}

static void kill_host(size_t place) {
    hosts[place].is_up = false;
    for (player_t *player = players; player < players + player_count; player++)
        if (player->host == place)
            log_in(player, true);
}

static standpoint_t find(const player_t *player) {
    standpoint_t found = {curve_of(player->instance, &grid, RADIUS_M), player->at, .margin_m = RADIUS_M};
    found.spot = curve_locate(&found.curve, player->at, amb_mix64((uint64_t)(player - players)));
    return found;
}

static int compare_members(const void *a, const void *b) {
    return ((const placement_member_t *)a)->id < ((const placement_member_t *)b)->id ? -1 : 1;
}

static void read_roster(host_t *host) {
    placement_members_t *members = &host->placement.members;
    members->count = 0;
    for (size_t i = 0; i < host_count; i++) {
        const placement_figures_t *figures =
            &hosts[i] == host ? &host->placement.own : &hosts[i].told[(second - host->lag_s) % HISTORY_S];
        if (hosts[i].is_up && figures->takes_part && !(i < 64 && host->blind >> i & 1))
            members->items[members->count++] = (placement_member_t){hosts[i].placement.id, true, figures};
    }
    qsort(members->items, members->count, sizeof *members->items, compare_members);
}

static void tend_host(host_t *host) {
    static spot_t spots[MAX_PLAYERS];
    size_t count = 0;
    for (const player_t *player = players; player < players + player_count; player++)
        if (&hosts[player->host] == host)
            spots[count++] = find(player).spot;
    placement_t *placement = &host->placement;
    placement_take_samples(placement, spots, count);
    read_roster(host);
    placement_tend(placement, AMB_SECOND, second * AMB_SECOND);
    placement_validate(placement);
    host->credit = residence_moves_per_second(placement);
    host->told[second % HISTORY_S] = placement->own;
}

static void tend_player(player_t *player) {
    host_t *host = &hosts[player->host];
    standpoint_t standpoint = find(player);
    const placement_member_t *home =
        residence_review(&player->residence, &host->placement, &standpoint, second * AMB_SECOND);
    if (!home || host->credit-- < 1)
        return;
    residence_note_attempt(&player->residence, &host->placement, second * AMB_SECOND);
    player->host = home->id & 255;
    player->residence = residence_begin(true, second * AMB_SECOND);
    player->moves++;
}

static void run(int seconds) {
    for (; seconds; seconds--, second++) {
        for (host_t *host = hosts; host < hosts + host_count; host++)
            if (host->is_up)
                tend_host(host);
        for (player_t *player = players; player < players + player_count; player++)
            tend_player(player);
    }
}

// Returns how many moves there have been since the last call, and checks each player's.
static size_t take_moves(unsigned most_each) {
    size_t moves = 0;
    for (player_t *player = players; player < players + player_count; player->moves = 0, player++) {
        if (player->moves > most_each)
            ck_abort_msg("player %td has moved %u times", player - players, player->moves);
        moves += player->moves;
    }
    return moves;
}

static size_t count_on(size_t host) {
    size_t count = 0;
    for (size_t i = 0; i < player_count; i++)
        count += players[i].host == host;
    return count;
}

static void assert_even(double tolerance) {
    size_t up = 0;
    for (size_t i = 0; i < host_count; i++)
        up += hosts[i].is_up;
    double share = (double)player_count / (double)up;
    for (size_t i = 0; i < host_count; i++)
        if (hosts[i].is_up)
            ck_assert_double_eq_tol((double)count_on(i), share, tolerance * share + 0.5);
}

static bool are_together(const player_t *first, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (first[i].host != first->host)
            return false;
    return true;
}

// Of the pairs within a radius of each other, among the first thousand players and all others.
static double part_of_neighbours_together(void) {
    double pairs = 0, together = 0;
    for (const player_t *a = players; a < players + player_count && a < players + 1000; a++) {
        for (const player_t *b = a + 1; b < players + player_count; b++) {
            bool is_near = fabs(a->at.x - b->at.x) < RADIUS_M && fabs(a->at.z - b->at.z) < RADIUS_M;
            pairs += is_near;
            together += is_near && a->host == b->host;
        }
    }
    return together / pairs;
}

// At the density of the city of `ambit load`.
static void add_city(size_t count) {
    add_players(count, "default", 0, 0, 4096 * sqrt((double)count / 2000));
}

START_TEST(cells_that_follow_each_other_on_the_curve_are_neighbours_on_the_ground) {
    for (int i = 0; i < 2000; i++) {
        curve_t curve = curve_of("default", &grid, exp(seeded_between(&seed, 0, 12)));
        double cell_m = ldexp(64, curve.level);
        ambit_vec3_t at = {seeded_between(&seed, -1e9, 1e9), 0, seeded_between(&seed, -1e9, 1e9)};
        spot_t spot = curve_locate(&curve, at, UINT64_MAX), next = spot;
        next.along++;
        ground_cell_t cell = spot_cell(spot), after = spot_cell(next),
                      beside = spot_cell(curve_locate(&curve, (ambit_vec3_t){at.x + cell_m, 5, at.z}, 0));
        ck_assert_int_eq(abs(cell.x - after.x) + abs(cell.z - after.z), 1);
        ck_assert(beside.x == cell.x + 1 && beside.z == cell.z);
    }
}

START_TEST(city_is_sorted_into_even_areas_and_then_rests) {
    seed += (uint64_t)_i;
    add_hosts(2 + (size_t)_i);
    add_city(250 * host_count);
    run(25);
    assert_even(0.16);
    ck_assert_double_gt(part_of_neighbours_together(), 0.85);
    take_moves(1);
    run(40);
    ck_assert_uint_eq(take_moves(0), 0);
}

// At 5 m/s, each in its own direction, and back from the edges of a square around the origin.
static void walk(int seconds, double width_m) {
    for (; seconds; seconds--, run(1)) {
        for (player_t *player = players; player < players + player_count; player++) {
            player->heading += seeded_between(&seed, -0.2, 0.2);
            if (fmax(fabs(player->at.x), fabs(player->at.z)) > width_m / 2)
                player->heading = atan2(-player->at.z, -player->at.x);
            player->at.x += 5 * cos(player->heading);
            player->at.z += 5 * sin(player->heading);
        }
    }
}

// Of that square: the regions within the default radius and margins of the host's players, and a walk of
// world.region_linger.
static double part_held_by(size_t host, double width_m) {
    const double reach_m = RADIUS_M + 16 + 32 + 5, edge_m = 64;
    int last = (int)(width_m / 2 / edge_m), held = 0;
    for (int x = -last; x < last; x++) {
        for (int z = -last; z < last; z++) {
            bool is_held = false;
            for (const player_t *player = players; player < players + player_count && !is_held; player++) {
                if (player->host != host)
                    continue;
                double out_x = fmax(0, fabs(player->at.x - (x + 0.5) * edge_m) - edge_m / 2),
                       out_z = fmax(0, fabs(player->at.z - (z + 0.5) * edge_m) - edge_m / 2);
                is_held = out_x * out_x + out_z * out_z < reach_m * reach_m;
            }
            held += is_held;
        }
    }
    return held / (4.0 * last * last);
}

START_TEST(each_of_four_gateways_holds_under_half_of_a_city_that_walks) {
    const double width_m = 4096 / M_SQRT2;
    seed += (uint64_t)_i;
    add_hosts(4);
    add_city(1000);
    for (player_t *player = players; player < players + player_count; player++)
        player->heading = seeded_between(&seed, -M_PI, M_PI);
    walk(30, width_m);
    for (size_t i = 0; i < host_count; i++) {
        ck_assert_double_le(part_held_by(i, width_m), 0.45);
        ck_assert_uint_le(count_on(i), 320);
    }
    take_moves(2);
}

START_TEST(town_that_is_too_wide_for_a_clump_is_shared_however_few_live_there) {
    seed += (uint64_t)_i;
    add_hosts(4);
    add_city(100 + 20 * (size_t)_i);
    run(25);
    assert_even(0.2);
}

START_TEST(new_gateway_takes_its_share_at_a_cost_that_does_not_grow_with_the_pool) {
    add_hosts(_i ? 64 : 4);
    add_city(300 * host_count);
    run(50);
    take_moves(2);
    add_hosts(1);
    run(30);
    assert_even(0.17);
    ck_assert_uint_le(take_moves(1), _i ? 6 * 300 : 400);
    ck_assert_double_gt(part_of_neighbours_together(), 0.85);
}

START_TEST(players_of_a_dead_gateway_go_to_its_neighbours_whether_or_not_it_made_the_plan) {
    add_hosts(5);
    add_city(1500);
    run(30);
    take_moves(1);
    kill_host((size_t)_i);
    run(35);
    assert_even(0.16);
    ck_assert_double_gt(part_of_neighbours_together(), 0.85);
    take_moves(1);
}

START_TEST(gateway_that_replaces_another_takes_its_area_and_nobody_else_moves) {
    add_hosts(4);
    add_city(1000);
    run(30);
    take_moves(1);
    size_t displaced = count_on((size_t)_i);
    add_hosts(1);
    kill_host((size_t)_i);
    run(35);
    ck_assert_uint_le(take_moves(1), displaced);
    assert_even(0.2);
}

START_TEST(each_instance_and_each_party_is_on_one_gateway) {
    enum { GROUPS = 24 };
    seed += (uint64_t)_i;
    add_hosts(4);
    size_t sizes[GROUPS];
    const player_t *groups[GROUPS];
    for (size_t i = 0; i < GROUPS; i++) {
        char name[24];
        snprintf(name, sizeof name, "dungeon/%zu", i);
        sizes[i] = 2 + seeded_below(&seed, _i % 2 ? 60 : 8);
        groups[i] = _i % 2 || i % 2 ? add_players(sizes[i], name, 0, 0, 5000)
                                    : add_players(sizes[i], "default", seeded_between(&seed, -1e5, 1e5),
                                                  seeded_between(&seed, -1e5, 1e5), 100);
    }
    run(30);
    for (size_t i = 0; i < GROUPS; i++)
        ck_assert(are_together(groups[i], sizes[i]));
    assert_even(0.3);
    take_moves(1);
}

START_TEST(crowd_is_whole_up_to_the_setting_and_split_evenly_beyond_it) {
    add_hosts(4);
    add_players(CROWD, "default", 64 * _i, 64 * _i, 100);
    run(20);
    ck_assert(are_together(players, CROWD));
    add_players(900, "default", 64 * _i, 64 * _i, 100);
    run(30);
    assert_even(0.16);
    take_moves(2);
    for (int round = 0; round < 40; round++, run(1))
        for (player_t *player = players; player < players + player_count; player++)
            player->at = (ambit_vec3_t){64 * _i + seeded_between(&seed, -50, 50), 0,
                                        64 * _i + seeded_between(&seed, -50, 50)};
    assert_even(0.2);
    ck_assert_uint_lt(take_moves(1), 50);
}

START_TEST(split_instance_comes_together_once_it_is_clearly_small) {
    add_hosts(3);
    add_players(300, "raid/1", 0, 0, 400);
    run(30);
    assert_even(0.16);
    take_moves(1);
    player_count = CROWD;
    run(40);
    ck_assert(!are_together(players, player_count));
    player_count = CROWD / 2;
    run(40);
    ck_assert(are_together(players, player_count));
}

START_TEST(player_that_paces_across_a_border_stays_and_one_that_walks_on_is_moved_once) {
    add_hosts(2);
    add_city(600);
    run(30);
    player_t *walker = players, *other = players;
    while (other->host == walker->host)
        other++;
    const plan_t *plan = &hosts[0].placement.plan;
    ambit_vec3_t inside = walker->at, outside = other->at;
    for (int i = 0; i < 20; i++) {
        walker->at = (ambit_vec3_t){(inside.x + outside.x) / 2, 0, (inside.z + outside.z) / 2};
        *(plan_owner(plan, find(walker).spot) == hosts[walker->host].placement.id ? &inside : &outside) =
            walker->at;
    }
    take_moves(1);
    for (int i = 0; i < 12; i++, run(15))
        walker->at = (ambit_vec3_t){inside.x + seeded_between(&seed, -110, 110), 0,
                                    inside.z + seeded_between(&seed, -110, 110)};
    take_moves(0);
    do
        walker->at = other++->at;
    while (plan_owns_near(plan, hosts[walker->host].placement.id, (curve_t[]){find(walker).curve}, walker->at,
                          128));
    run(60);
    ck_assert_uint_eq(take_moves(1), 1);
}

START_TEST(stale_figures_slow_the_sorting_but_it_ends) {
    seed += (uint64_t)_i;
    add_hosts(5);
    for (size_t i = 0; i < host_count; i++)
        hosts[i].lag_s = 1 + (int)seeded_below(&seed, HISTORY_S - 1);
    add_city(1000);
    run(70);
    assert_even(0.16);
    take_moves(2);
    run(40);
    take_moves(0);
}

START_TEST(rosters_that_disagree_for_good_move_nobody_for_ever) {
    seed += (uint64_t)_i;
    add_hosts(5);
    add_city(500);
    run(_i % 2 * 25);
    for (size_t i = 0; i < host_count; i++) {
        uint64_t half = seeded_bits(&seed);
        hosts[i].blind = half & seeded_bits(&seed) & ~((uint64_t)1 << i);
    }
    run(120);
    take_moves(4);
    run(60);
    take_moves(0);
    for (size_t i = 0; i < host_count; i++)
        hosts[i].blind = 0;
    run(60);
    assert_even(0.17);
    ck_assert_double_gt(part_of_neighbours_together(), 0.75);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, begin, NULL);
    tcase_add_test(tests, cells_that_follow_each_other_on_the_curve_are_neighbours_on_the_ground);
    tcase_add_loop_test(tests, city_is_sorted_into_even_areas_and_then_rests, 0, 6);
    tcase_add_loop_test(tests, each_of_four_gateways_holds_under_half_of_a_city_that_walks, 0, 4);
    tcase_add_loop_test(tests, town_that_is_too_wide_for_a_clump_is_shared_however_few_live_there, 0, 6);
    tcase_add_loop_test(tests, new_gateway_takes_its_share_at_a_cost_that_does_not_grow_with_the_pool, 0, 2);
    tcase_add_loop_test(tests, players_of_a_dead_gateway_go_to_its_neighbours_whether_or_not_it_made_the_plan,
                        0, 5);
    tcase_add_loop_test(tests, gateway_that_replaces_another_takes_its_area_and_nobody_else_moves, 0, 4);
    tcase_add_loop_test(tests, each_instance_and_each_party_is_on_one_gateway, 0, 12);
    tcase_add_loop_test(tests, crowd_is_whole_up_to_the_setting_and_split_evenly_beyond_it, 0, 2);
    tcase_add_test(tests, split_instance_comes_together_once_it_is_clearly_small);
    tcase_add_test(tests, player_that_paces_across_a_border_stays_and_one_that_walks_on_is_moved_once);
    tcase_add_loop_test(tests, stale_figures_slow_the_sorting_but_it_ends, 0, 6);
    tcase_add_loop_test(tests, rosters_that_disagree_for_good_move_nobody_for_ever, 0, 24);
}
