// A focus that is too wide for entities gets counts by cell and kind. Each test keeps a list of what the
// client may count, and compares the client's counts with that by brute force.
#include "gateway/core/inspect/explain.h"
#include "grid/vec3.h"
#include "tests/sim/fleet/mishaps.h"

enum { SHIP = 3, PLANE = 700, RED = 1, BLUE = 2, MAX_MARKS = 32768, FIRST = 100 };

typedef struct mark {
    ambit_vec3_t position; // of the root
    uint16_t kind;
    bool is_counted;
} mark_t;

static mark_t marks[MAX_MARKS]; // by id
static size_t mark_end;
static ambit_count_t counts[2 * 16384];
static size_t count_total;
static ambit_focus_t watched;

static void put(sim_worker_t *worker, uint64_t id, uint16_t kind, ambit_vec3_t position) {
    MUST(ambit_worker_spawn_wide(worker->api, NULL, &id, &kind, &(ambit_pose_t){.position = position}, 1));
    marks[id] = (mark_t){position, kind, true};
    mark_end = id < mark_end ? mark_end : id + 1;
}

static void put_child(uint64_t id, uint64_t parent, uint16_t kind) {
    put(W, id, kind, marks[parent].position);
    MUST(ambit_worker_set_parent(W->api, id, parent, &(ambit_pose_t){.position = at(9000, 0)}));
}

static void shift(sim_worker_t *worker, uint64_t id, ambit_vec3_t position) {
    MUST(ambit_worker_move(worker->api, &id, &(ambit_pose_t){.position = position}, 1));
    marks[id].position = position;
}

static ambit_vec3_t random_near(ambit_vec3_t center, double spread_m) {
    double x = random_between(-spread_m, spread_m), y = random_between(-spread_m, spread_m) / 4;
    return amb_vec3_add(center, (ambit_vec3_t){x, y, random_between(-spread_m, spread_m)});
}

static void scatter(sim_worker_t *worker, uint64_t first, size_t count, ambit_vec3_t center,
                    double spread_m) {
    for (uint64_t id = first; id < first + count; id++)
        put(worker, id, id % 3 ? SHIP : PLANE, random_near(center, spread_m));
}

// Returns their sum.
static uint64_t read_counts(const sim_client_t *client) {
    int total = ambit_client_counts(client->api, counts, sizeof counts / sizeof *counts);
    REQUIRE(total >= 0 && total == ambit_client_counts(client->api, NULL, 0), "counts give %d", total);
    count_total = (size_t)total;
    uint64_t sum = 0;
    for (size_t i = 0; i < count_total; i++)
        sum += counts[i].count;
    return sum;
}

static bool holds(const ambit_box_t *cell, ambit_vec3_t p) {
    return p.x >= cell->min.x && p.x < cell->max.x && p.y >= cell->min.y && p.y < cell->max.y &&
           p.z >= cell->min.z && p.z < cell->max.z;
}

static double gap_m(const ambit_box_t *box, ambit_vec3_t p) {
    return amb_vec3_distance(p, (ambit_vec3_t){fmin(fmax(p.x, box->min.x), box->max.x),
                                               fmin(fmax(p.y, box->min.y), box->max.y),
                                               fmin(fmax(p.z, box->min.z), box->max.z)});
}

static bool is_watched(ambit_vec3_t position) {
    return watched.kind == AMBIT_FOCUS_BOX ? gap_m(&watched.box, position) == 0
                                           : amb_vec3_distance(position, watched.center) <= watched.radius_m;
}

static bool counts_are_right(const sim_client_t *client) {
    static uint32_t expected[sizeof counts / sizeof *counts];
    read_counts(client);
    memset(expected, 0, count_total * sizeof *expected);
    for (const mark_t *mark = marks; mark < marks + mark_end; mark++) {
        if (!mark->is_counted)
            continue;
        size_t i = 0;
        while (i < count_total && !(counts[i].kind == mark->kind && holds(&counts[i].cell, mark->position)))
            i++;
        if (i < count_total)
            expected[i]++;
        else if (is_watched(mark->position))
            return false;
    }
    for (size_t i = 0; i < count_total; i++)
        if (counts[i].count != expected[i] ||
            (watched.kind != AMBIT_FOCUS_BOX && gap_m(&counts[i].cell, watched.center) > watched.radius_m))
            return false;
    return true;
}

static double cell_edge_m(void) {
    ck_assert_uint_gt(count_total, 0);
    return counts[0].cell.max.x - counts[0].cell.min.x;
}

static void watch(sim_client_t *client, ambit_focus_t focus) {
    watched = focus;
    LOOK(client, focus);
    RUN_UNTIL(is_complete(client));
}

static sim_client_t *join_counting(ambit_claims_t claims) {
    claims.counts = true;
    return join(claims);
}

static void stage_counting(void) {
    stage_servers();
    C = join_counting(free_claims(PLAYER));
}

static void forget_marks(void) {
    memset(marks, 0, mark_end * sizeof *marks);
    mark_end = 0;
}

static const counters_t *counters(void) {
    return gateway_counters(G->core);
}

// Planar, volumetric, and an uneven grid across the border of the far band.
START_TEST(a_complete_view_has_the_counts_of_every_zoom) {
    ambit_grid_t *grid = &fleet.worlds[0].grid;
    *grid = _i < 2 ? ambit_grid_uniform(64, !_i) : (ambit_grid_t){{64, 100, 40.1}, {5, -7, 11}, false};
    ambit_vec3_t center = {_i < 2 ? -300 : 64.0 * AMBIT_CELL_MIN, 20, 500};
    stage_counting();
    for (size_t ring = 0; ring < 7; ring++)
        scatter(W, FIRST + 100 * ring, 100, center, 500 * pow(8, (double)ring));
    for (int zoom = 0; zoom < 10; zoom++) {
        double radius_m = 1500 * pow(4.3, zoom);
        watch(C, (ambit_focus_t){AMBIT_FOCUS_DISC, .center = center, .radius_m = radius_m});
        ck_assert_msg(counts_are_right(C), "at a radius of %g m", radius_m);
        double across = 2 * radius_m / (counts[0].cell.max.z - counts[0].cell.min.z);
        ck_assert(across <= 32 && (across > 16 || (_i == 2 && cell_edge_m() == 64 * AMBIT_FAR_SCALE)));
        ck_assert_uint_eq(ambit_client_entity_count(C->api) + count_heard(C, AMBIT_CLIENT_NOTICE), 0);
    }
    watch(C, (ambit_focus_t){AMBIT_FOCUS_BOX, .box = {{center.x, -1e4, -3e4}, {center.x + 9e4, 1e4, 5e3}}});
    ck_assert(counts_are_right(C) && count_total);
    watch(C, (ambit_focus_t){AMBIT_FOCUS_DISC, .radius_m = 1e300});
    ck_assert_uint_eq(read_counts(C), 700);
}

START_TEST(counts_stay_until_the_entities_that_replace_them_have_entered) {
    fleet.weather.delay_s = 0.05;
    stage_counting();
    wiring(W, G)->delay_s = 0.2;
    scatter(W, FIRST, 300, at(5000, 0), 200);
    watch(C, disc(5000, 0, 50000));
    ck_assert_uint_eq(read_counts(C), 300);
    LOOK(C, disc(5000, 0, 1000));
    for (; !is_complete(C); fleet_step())
        ck_assert(read_counts(C) == 300 || ambit_client_entity_count(C->api) == 300);
    ck_assert(read_counts(C) == 0 && ambit_client_entity_count(C->api) == 300);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_COUNTS), 2);
}

START_TEST(counts_need_a_right_which_the_worker_can_give_and_take) {
    stage();
    put(W, E, SHIP, at(10, 0));
    put(W, F, SHIP, at(9000, 0));
    watch(C, disc(0, 0, 20000));
    ck_assert(sees(C, E) && !read_counts(C) && count_heard(C, AMBIT_CLIENT_NOTICE) == 1);
    ck_assert_uint_eq(counters()->counts_received, 0);
    MUST(ambit_worker_set_counts(W->api, NULL, PLAYER, true));
    RUN_UNTIL(read_counts(C) == 2);
    MUST(ambit_worker_set_counts(W->api, NULL, PLAYER, false));
    run_ticks(3);
    ck_assert_uint_eq(read_counts(C), 0);
}

START_TEST(a_focus_with_too_many_regions_is_cut_down_or_counted) {
    fleet.worlds[0].max_radius_m = 15000;
    fleet.worlds[0].grid.planar = _i & 1;
    stage_servers();
    ambit_claims_t claims = free_claims(PLAYER);
    claims.counts = _i & 2;
    C = join(claims);
    put(W, E, SHIP, at(10, 0));
    put(W, F, SHIP, at(14000, 0));
    put(W, FIRST, SHIP, at(-50000, 0));
    LOOK(C, disc(0, 0, 15000), disc(-50000, 0, 100));
    RUN_UNTIL(is_complete(C));
    ck_assert(sees(C, FIRST) && !sees(C, F) && sees(C, E) == !claims.counts);
    ck_assert_uint_eq(read_counts(C), claims.counts ? 2 : 0);
    ck_assert(claims.counts || strstr(nth_heard(C, AMBIT_CLIENT_NOTICE, 0)->event.text, "is cut down to"));
}

START_TEST(each_count_names_its_focus) {
    stage_counting();
    put(W, E, SHIP, at(1e6, 0));
    put(W, F, PLANE, at(-1e6, 0));
    MUST(ambit_worker_set_foci(W->api, NULL, PLAYER, (ambit_focus_t[]){disc(-1e6, 0, 5000)}, 1));
    LOOK(C, disc(0, 0, 50), follow(E, 5000));
    RUN_UNTIL(read_counts(C) == 2);
    for (size_t i = 0; i < 2; i++)
        ck_assert(counts[i].kind == SHIP ? counts[i].focus == 1 && !counts[i].from_worker
                                         : counts[i].focus == 0 && counts[i].from_worker);
    ck_assert_int_eq(ambit_client_counts(C->api, counts, 1), AMBIT_ECAPACITY);
}

START_TEST(counts_follow_moves_kinds_parents_and_deaths) {
    stage_counting();
    scatter(W, FIRST, 200, at(0, 0), 8000);
    watch(C, disc(0, 0, 9000));
    for (uint64_t id = FIRST; id < FIRST + 40; id += 4) {
        shift(W, id, random_near(at(0, 0), 12000));
        MUST(ambit_worker_set_kind(W->api, id + 1, marks[id + 1].kind = 9));
        MUST(ambit_worker_set_parent(W->api, id + 2, id, NULL));
        marks[id + 2].position = marks[id].position;
        destroy(W, id + 3);
        marks[id + 3].is_counted = false;
        RUN_WITHIN(0.7, counts_are_right(C));
    }
}

START_TEST(counts_obey_the_groups_of_entities_and_of_their_ancestors) {
    enum { HULL = FIRST, DECK, SAILOR, SPY, OURS };
    stage_servers();
    put(W, HULL, SHIP, at(3000, 0));
    put_child(DECK, HULL, 4);
    put_child(SAILOR, DECK, 5);
    put(W, SPY, 6, at(-3000, 0));
    put(W, OURS, 7, at(0, 3000));
    restrict_to(W, HULL, RED);
    hide_from(W, SPY, PLAYER);
    restrict_to(W, OURS, BLUE);
    // The tiles are there before the player is, without its groups.
    sim_client_t *other = join_counting(claims_in_group(PLAYER + 1, BLUE));
    watch(other, disc(0, 0, 9000));
    ck_assert_uint_eq(read_counts(other), 2);
    wiring(W, G)->delay_s = 0.3;

    C = join_counting(claims_in_group(PLAYER, RED));
    marks[SPY].is_counted = marks[OURS].is_counted = false;
    watch(C, watched);
    ck_assert(counts_are_right(C) && count_heard(C, AMBIT_CLIENT_COUNTS) == 1);
    MUST(ambit_worker_set_hidden_groups(W->api, DECK, (uint64_t[]){RED}, 1));
    marks[DECK].is_counted = marks[SAILOR].is_counted = false;
    RUN_UNTIL(counts_are_right(C));
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, (uint64_t[]){BLUE}, 1));
    marks[HULL].is_counted = false;
    marks[OURS].is_counted = true;
    RUN_UNTIL(counts_are_right(C));

    ambit_claims_t claims = free_claims(PLAYER + 2);
    claims.trusted = true;
    sim_client_t *trusted = join_counting(claims);
    watch(trusted, watched);
    ck_assert_uint_eq(read_counts(trusted), 5);
}

static void expect_rule(uint64_t id, const char *rule, const char *part) {
    explanation_t why = gateway_explain(G->core, PLAYER, id);
    ck_assert_msg(!strcmp(why.rule, rule) && strstr(why.text, part), "%s: %s", why.rule, why.text);
}

START_TEST(kinds_that_need_line_of_sight_are_not_counted_and_nor_are_their_riders) {
    stage_counting();
    put(W, E, SHIP, at(50, 0));
    put(W, F, PLANE, at(-50, 0));
    put_child(FIRST, F, SHIP);
    MUST(ambit_worker_set_avatar(W->api, NULL, PLAYER, E));
    watch(C, disc(0, 0, 9000));
    ck_assert_uint_eq(read_counts(C), 3);
    ambit_kind_rules_t rules = {sizeof rules, .needs_sight = true, .body_radius_m = 1, .speed_mps = 9};
    MUST(ambit_worker_set_kind_rules(W->api, NULL, &(uint16_t){PLANE}, 1, &rules));
    marks[F].is_counted = marks[FIRST].is_counted = false;
    RUN_UNTIL(counts_are_right(C));

    ambit_claims_t claims = free_claims(PLAYER + 1);
    claims.trusted = true;
    sim_client_t *trusted = join_counting(claims);
    LOOK(trusted, watched, disc(0, 0, 100));
    RUN_UNTIL(read_counts(trusted) == 3 && sees(trusted, FIRST));
    ck_assert(counts_are_right(C));
    expect_rule(FIRST, "not_counted", "Its root, entity 2, is of kind 700");
}

START_TEST(a_focus_counts_the_families_of_the_kinds_that_it_names_and_a_cone_is_cut_down) {
    stage_counting();
    put(W, E, SHIP, at(5000, 0));
    put(W, F, PLANE, at(50, 0));
    put_child(FIRST, E, PLANE);
    ambit_narrow_focus_t focus = {watched = disc(0, 0, 9000), .kinds = &(uint16_t){SHIP}, .kind_count = 1};
    MUST(ambit_client_set_narrow_foci(C->api, &focus, 1));
    marks[F].is_counted = false;
    RUN_UNTIL(counts_are_right(C));
    focus.kinds = &(uint16_t){PLANE};
    MUST(ambit_client_set_narrow_foci(C->api, &focus, 1));
    RUN_UNTIL(read_counts(C) == 1);
    focus.half_angle_rad = 0.1;
    focus.direction = at(1, 0);
    MUST(ambit_client_set_narrow_foci(C->api, &focus, 1));
    RUN_UNTIL(sees(C, F) && !read_counts(C));
}

START_TEST(explain_says_what_the_counts_make_of_an_entity) {
    stage_counting();
    put(W, E, SHIP, at(50, 0));
    put(W, F, SHIP, at(1e6, 0));
    put(W, FIRST, SHIP, at(5000, 0));
    put(W, FIRST + 1, SHIP, at(60, 0));
    hide_from(W, FIRST + 1, PLAYER);
    sim_client_t *other = join(free_claims(PLAYER + 1));
    LOOK(other, disc(0, 0, 100), disc(1e6, 0, 100));
    watch(C, disc(0, 0, 9000));
    run_for(5);
    expect_rule(E, "counted", "a cell of 1024 m");
    expect_rule(F, "out_of_range", "outside the cells");
    expect_rule(FIRST, "not_held", "too wide for entities");
    expect_rule(FIRST + 1, "hidden", "hidden from this player");
    ambit_narrow_focus_t planes = {watched, .kinds = &(uint16_t){PLANE}, .kind_count = 1};
    MUST(ambit_client_set_narrow_foci(C->api, &planes, 1));
    settle();
    expect_rule(E, "kind_not_named", "of kind 3");
    LOOK(C, watched, disc(0, 0, 100));
    settle();
    expect_rule(E, "in_range", "the radius is 100 m");
}

START_TEST(what_a_client_may_not_count_causes_no_message_to_it) {
    stage_counting();
    put(W, E, SHIP, at(0, 0));
    put(W, F, SHIP, at(0, 0));
    hide_from(W, F, PLAYER);
    watch(C, disc(0, 0, 9000));
    for (int step = 1; step < 10; step++) {
        move(W, F, 700 * step, 0);
        run_for(0.4);
    }
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_COUNTS), 1);
    assert_costs_nothing(C);
}

START_TEST(an_entity_that_is_handed_over_never_counts_twice) {
    stage_counting();
    sim_worker_t *second = add_worker("second");
    settle();
    scatter(W, FIRST, 60, at(0, 0), 5000);
    scatter(second, FIRST + 60, 60, at(0, 0), 5000);
    watch(C, disc(0, 0, 9000));
    ck_assert(counts_are_right(C));
    for (uint64_t id = FIRST; id < FIRST + 40; id++) {
        MUST(ambit_worker_hand_over(W->api, id, "second", NULL, 0));
        shift(second, id + 60, random_near(at(0, 0), 5000));
        for (int step = 0; step < 17; step++, fleet_step())
            ck_assert(read_counts(C) >= 119 && read_counts(C) <= 120);
    }
    RUN_UNTIL(counts_are_right(C));
}

START_TEST(a_lost_workers_counts_stay_for_its_grace_and_never_beside_its_new_ones) {
    stage_counting();
    sim_worker_t *second = add_worker("second");
    scatter(W, FIRST, 50, at(0, 0), 5000);
    scatter(second, FIRST + 50, 50, at(0, 0), 5000);
    settle();
    watch(C, disc(0, 0, 9000));
    cut_link(second, NULL);
    for (double end_s = now_s() + 2 * fleet.worlds[0].worker_grace_s; now_s() < end_s; fleet_step())
        ck_assert_uint_eq(read_counts(C), 100);

    hide_from(second, FIRST + 50, PLAYER + 1);
    settle();
    kill_worker(second);
    run_for(fleet.worlds[0].worker_grace_s - 2);
    ck_assert_uint_eq(read_counts(C), 100);
    // The dead worker never heard of this player, so its counts cannot leave out what is hidden from it.
    sim_client_t *newcomer = join_counting(free_claims(PLAYER + 1));
    watch(newcomer, watched);
    ck_assert_uint_eq(read_counts(newcomer), 50);
    mark_end = FIRST + 50;
    RUN_WITHIN(2.5, counts_are_right(C));
}

START_TEST(counts_stay_through_a_mishap_and_are_right_after_it) {
    stage_gateways(2);
    C = join_counting(free_claims(PLAYER));
    put(W, E, SHIP, at(1e6, 0));
    scatter(W, FIRST, 50, at(1e6, 0), 5000);
    watch(C, disc(1e6, 0, 9000));
    shift(W, E, at(1e6, 6000));
    suffer(C, (mishap_t)_i);
    ck_assert_uint_eq(read_counts(C), 51);
    shift(W, E, at(1e6, -6000));
    RUN_UNTIL(counts_are_right(C));
}

START_TEST(counts_go_with_a_change_of_world_and_with_a_right_that_is_lost_while_away) {
    add_world("moon");
    stage_gateways(2);
    MUST(ambit_worker_declare(W->api, &(ambit_worker_world_t){sizeof(ambit_worker_world_t), .name = "moon"}));
    C = join_counting(free_claims(PLAYER));
    put(W, E, SHIP, at(1e6, 0));
    watch(C, disc(1e6, 0, 9000));
    if (_i) {
        W->makes_avatars = false;
        MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "moon", at(0, 0), NULL, 0));
        RUN_UNTIL(count_heard(C, AMBIT_CLIENT_WORLD) == 2);
        ck_assert_uint_eq(read_counts(C), 0);
        spawn_in(W, "moon", F, 1e6, 0);
        RUN_UNTIL(read_counts(C) == 1);
    } else {
        kill_gateway(gateway_of(C));
        MUST(ambit_worker_set_counts(W->api, NULL, PLAYER, false));
        RUN_UNTIL(count_heard(C, AMBIT_CLIENT_RESUMED) && is_complete(C));
        ck_assert_uint_eq(read_counts(C), 0);
    }
}

typedef struct traffic {
    uint64_t on_link, to_client;
} traffic_t;

// A new crowd in 64 cells, of which each member is hidden from a player of its own, is watched while it
// mills.
static traffic_t traffic_of_crowd(size_t size, double x) {
    for (uint64_t id = FIRST; id < FIRST + size; id++) {
        put(W, id, SHIP, random_near(at(x, 0), 4096));
        hide_from(W, id, 1000 + id);
    }
    traffic_t before = {counters()->worker_bytes_received, C->down.bytes};
    watch(C, disc(x, 0, 16000));
    for (int tick = 0; tick < 40; tick++, run_ticks(1))
        for (uint64_t id = FIRST + (uint64_t)tick % 10; id < FIRST + size; id += 10)
            shift(W, id, random_near(at(x, 0), 4096));
    run_for(1);
    traffic_t traffic = {counters()->worker_bytes_received - before.on_link,
                         C->down.bytes - before.to_client};
    ck_assert(counts_are_right(C) && count_total == 64 && !gateway_report(G->core).entities);
    for (uint64_t id = FIRST; id < FIRST + size; id++)
        destroy(W, id);
    watch(C, disc(0, 0, 1));
    settle();
    return traffic;
}

START_TEST(ten_times_the_entities_in_the_same_cells_cost_both_links_as_much) {
    stage_counting();
    traffic_t few = traffic_of_crowd(800, 65536), many = traffic_of_crowd(8000, -65536);
    ck_assert_uint_lt(many.on_link, few.on_link * 5 / 4);
    ck_assert_uint_lt(many.to_client, few.to_client * 5 / 4);
}

START_TEST(a_focus_that_never_rests_gets_counts_over_a_slow_link) {
    stage_counting();
    wiring(W, G)->delay_s = 0.15;
    for (uint64_t i = 0; i < 400; i++)
        put(W, FIRST + i, SHIP, at(1000 * (double)i, 0));
    for (int tick = 0; tick < 100; tick++, run_ticks(1))
        LOOK(C, disc(4000.0 * tick, 0, 9000));
    ck_assert_uint_ge(count_heard(C, AMBIT_CLIENT_COUNTS), 6);
    ck_assert(read_counts(C) && counts[0].cell.min.x > 300000);
}

START_TEST(foci_that_have_hopped_about_leave_no_tile_subscribed) {
    stage_counting();
    for (uint64_t i = 0; i < 400; i++)
        put(W, FIRST + i, (uint16_t)(i % 13), random_near(at(i % 4 ? 0 : 1e6, 0), 15000));
    for (int hop = 0; hop < 60; hop++, run_ticks(1)) {
        ambit_focus_t foci[AMBIT_MAX_FOCI];
        for (size_t i = 0; i < AMBIT_MAX_FOCI; i++)
            foci[i] = disc(random_between(-1e6, 1e6), 0, 2000 * pow(2, random_between(0, 20)));
        MUST(ambit_client_set_foci(C->api, foci, AMBIT_MAX_FOCI));
    }
    ck_assert_uint_gt(counters()->counts_received, 0);
    watch(C, disc(0, 5e6, 1));
    settle();
    uint64_t before = counters()->counts_received;
    shift(W, FIRST, at(0, 0));
    settle();
    ck_assert_uint_eq(counters()->counts_received, before);
}

// The same crowd and the same hops, with one row in each new tile or with thousands.
START_TEST(a_focus_that_hops_over_full_tiles_is_held_back_and_then_served) {
    enum { CROWD = 16000, HOPS = 14 };
    stage_counting();
    for (uint64_t i = 0; i < CROWD; i++)
        put(W, FIRST + i, (uint16_t)(_i ? i : 0), at(1, 1));
    settle();
    for (int hop = 0; hop < HOPS; hop++) {
        watched = disc(0, 0, 2000 << hop);
        LOOK(C, watched);
        run_for(0.3);
    }
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_NOTICE) > 0, _i);
    ck_assert(!_i || strstr(nth_heard(C, AMBIT_CLIENT_NOTICE, 0)->event.text, "so changes wait"));
    RUN_UNTIL(is_complete(C));
    ck_assert(read_counts(C) == CROWD && cell_edge_m() == 128 << (HOPS - 1));
}

// 16,384 rows, and then one more; in one tile, or in four.
START_TEST(too_many_counts_make_the_cells_coarser_until_there_are_fewer) {
    stage_counting();
    for (uint64_t i = 0; i < 16384; i++)
        put(W, FIRST + i, (uint16_t)(i / 4),
            at(_i ? 8192.0 * (double)(i % 4) - 16000 : 1030.0 * (double)(i % 4), 0));
    watch(C, disc(0, 0, 16384));
    ck_assert(read_counts(C) == 16384 && count_total == 16384 && cell_edge_m() == 1024);
    put(W, E, 60000, at(0, 0));
    RUN_UNTIL(read_counts(C) == 16385);
    ck_assert(count_total <= 16384 && cell_edge_m() == (_i ? 16384 : 2048));
    destroy(W, E);
    RUN_UNTIL(read_counts(C) == 16384 && cell_edge_m() == 1024);
}

START_TEST(more_kinds_than_counts_give_a_notice) {
    stage_counting();
    for (uint16_t kind = 0; kind <= 16384; kind++)
        put(W, FIRST + kind, kind, at(0, 5000));
    watch(C, disc(0, 0, 1e10));
    ck_assert(!read_counts(C) && count_heard(C, AMBIT_CLIENT_NOTICE) == 1);
    ck_assert(strstr(nth_heard(C, AMBIT_CLIENT_NOTICE, 0)->event.text, "16384 counts"));
}

START_TEST(a_world_that_takes_several_steps_to_count_is_right_though_it_changes_meanwhile) {
    enum { MANY = 20000, LEVELS = 8 };
    stage_counting();
    scatter(W, FIRST, MANY, at(100, 100), 50);
    ambit_focus_t foci[LEVELS];
    for (int i = 0; i < LEVELS; i++)
        foci[i] = disc(0, 0, 3000 << i);
    MUST(ambit_client_set_foci(C->api, foci, LEVELS));
    for (uint64_t id = FIRST; !is_complete(C); id += 997, fleet_step()) {
        shift(W, FIRST + id % MANY, at(-100, 100));
        ck_assert(read_counts(C) == 0 || read_counts(C) == LEVELS * MANY);
    }
    settle();
    ck_assert_uint_eq(read_counts(C), LEVELS * MANY);
}

static int fault;

static bool spoil_counts(Amb__Link__ToGateway *message) {
    const Amb__Link__Commit *commit =
        message->body_case == AMB__LINK__TO_GATEWAY__BODY_COMMIT ? message->commit : NULL;
    for (size_t i = 0; commit && i < commit->n_changes; i++)
        for (size_t at = 0; at < commit->changes[i]->n_counts; at++) {
            Amb__Link__Counts *tile = commit->changes[i]->counts[at];
            if (!tile->n_counts)
                continue;
            tile->n_cells -= fault == 0;
            tile->cells[0] += fault == 1 ? 64 : 0;
            tile->classes[0] += fault == 2;
            tile->counts[0] -= fault == 3;
            tile->class_words[0] |= fault == 4 ? UINT64_C(1) << 32 : fault == 5 ? 1 << 16 : 0;
        }
    return true;
}

START_TEST(malformed_counts_end_the_workers_link) {
    stage_counting();
    fault = _i;
    wiring(W, G)->edit_to_gateway = spoil_counts;
    put(W, E, SHIP, at(0, 0));
    LOOK(C, disc(0, 0, 9000));
    RUN_UNTIL(worker_status(W).error == AMBIT_EPROTOCOL);
    ck_assert(strstr(worker_status(W).error_text, "its counts") && !read_counts(C));
}

static FILE *planet;

// Plays the rows up to a time. Returns false at the end of the file.
static bool play_planet(sim_worker_t *const workers[2], double until_s) {
    double time_s;
    uint64_t id;
    ambit_vec3_t p;
    char line[256];
    do {
        if (!fgets(line, sizeof line, planet))
            return false;
        if (sscanf(line, "%lf,%" SCNu64 ",%lf,%lf,%lf", &time_s, &id, &p.x, &p.y, &p.z) != 5)
            time_s = 0;
        else if (marks[id].is_counted)
            shift(workers[id % 2], id, p);
        else
            put(workers[id % 2], id, (uint16_t)(id % 3), p);
    } while (time_s < until_s);
    return true;
}

START_TEST(one_focus_zooms_from_a_harbour_to_the_globe_of_recorded_ships) {
    fleet.worlds[0].grid = ambit_grid_uniform(4096, false);
    fleet.worlds[0].max_radius_m = 20000;
    stage_counting();
    sim_worker_t *workers[] = {W, add_worker("second")};
    settle();
    rewind(planet);
    play_planet(workers, 1000);
    ambit_focus_t focus = {AMBIT_FOCUS_DISC, .center = marks[1].position, .radius_m = 2e7};
    for (double time_s = 1500; focus.radius_m > 20000; focus.radius_m /= 2, time_s += 500) {
        watch(C, focus);
        play_planet(workers, time_s);
        run_for(1);
        ck_assert_msg(counts_are_right(C) && count_total, "at a radius of %g m", focus.radius_m);
        size_t ships = 0;
        for (size_t id = 0; id < mark_end; id++)
            ships += marks[id].is_counted;
        ck_assert(focus.radius_m < 2e7 || (read_counts(C) == ships && ships > 100));
        focus.center = marks[1].position;
    }
    ck_assert_uint_eq(counters()->enters_sent, 0);
    watch(C, focus);
    ck_assert(!read_counts(C) && sees(C, 1));
    for (size_t id = 1; id < mark_end; id++)
        ck_assert(sees(C, id) == (marks[id].is_counted && is_watched(marks[id].position)));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_checked_fixture(tests, forget_marks, NULL);
    tcase_add_loop_test(tests, a_complete_view_has_the_counts_of_every_zoom, 0, 3);
    tcase_add_test(tests, counts_stay_until_the_entities_that_replace_them_have_entered);
    tcase_add_test(tests, counts_need_a_right_which_the_worker_can_give_and_take);
    tcase_add_loop_test(tests, a_focus_with_too_many_regions_is_cut_down_or_counted, 0, 4);
    tcase_add_test(tests, each_count_names_its_focus);
    tcase_add_test(tests, counts_follow_moves_kinds_parents_and_deaths);
    tcase_add_test(tests, counts_obey_the_groups_of_entities_and_of_their_ancestors);
    tcase_add_test(tests, kinds_that_need_line_of_sight_are_not_counted_and_nor_are_their_riders);
    tcase_add_test(tests, a_focus_counts_the_families_of_the_kinds_that_it_names_and_a_cone_is_cut_down);
    tcase_add_test(tests, explain_says_what_the_counts_make_of_an_entity);
    tcase_add_test(tests, what_a_client_may_not_count_causes_no_message_to_it);
    tcase_add_test(tests, an_entity_that_is_handed_over_never_counts_twice);
    tcase_add_test(tests, a_lost_workers_counts_stay_for_its_grace_and_never_beside_its_new_ones);
    tcase_add_loop_test(tests, counts_stay_through_a_mishap_and_are_right_after_it, 0, MISHAPS);
    tcase_add_loop_test(tests, counts_go_with_a_change_of_world_and_with_a_right_that_is_lost_while_away, 0,
                        2);
    tcase_add_test(tests, ten_times_the_entities_in_the_same_cells_cost_both_links_as_much);
    tcase_add_test(tests, a_focus_that_never_rests_gets_counts_over_a_slow_link);
    tcase_add_test(tests, foci_that_have_hopped_about_leave_no_tile_subscribed);
    tcase_add_loop_test(tests, a_focus_that_hops_over_full_tiles_is_held_back_and_then_served, 0, 2);
    tcase_add_loop_test(tests, too_many_counts_make_the_cells_coarser_until_there_are_fewer, 0, 2);
    tcase_add_test(tests, more_kinds_than_counts_give_a_notice);
    tcase_add_test(tests, a_world_that_takes_several_steps_to_count_is_right_though_it_changes_meanwhile);
    tcase_add_loop_test(tests, malformed_counts_end_the_workers_link, 0, 6);
    if ((planet = open_shared("traces/planet.csv")))
        tcase_add_test(tests, one_focus_zooms_from_a_harbour_to_the_globe_of_recorded_ships);
}
