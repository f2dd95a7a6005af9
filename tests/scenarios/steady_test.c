// The savings of a world that keeps moving, and that clients lose nothing by them.
#include "gateway/core/state.h"
#include "tests/sim/story.h"

enum { FIRST = 100, WALKERS = 400, LAP_TICKS = 400, ORBIT_M = 15, CHILDREN = 1000 };

static int64_t ticks;

// Each goes round a circle of its own, at 4.7 m/s.
static void walk(sim_worker_t *worker) {
    ticks++;
    for (uint64_t i = 0; i < WALKERS; i++) {
        double angle = 2 * M_PI * (double)ticks / LAP_TICKS + (double)i;
        uint64_t row = i / 20;
        move(worker, FIRST + i, (double)(i % 20) * 15 - 150 + ORBIT_M * cos(angle),
             (double)row * 15 - 150 + ORBIT_M * sin(angle));
    }
}

static void start_walking(double resolution_m) {
    fleet.worlds[0].resolution_m = resolution_m;
    stage_with_avatar();
    for (uint64_t i = 0; i < WALKERS; i++)
        spawn(W, FIRST + i, 0, 0);
    walk(W);
    W->on_tick = walk;
    run_for(5);
}

static double bytes_per_update(double duration_s) {
    uint64_t before = client_stats(C).updates_total;
    double bytes = (double)bytes_sent_during(C, duration_s);
    return bytes / (double)(client_stats(C).updates_total - before);
}

// Two at a time, they step over the border between two regions.
static void cross_a_border(sim_worker_t *worker) {
    for (int i = 0; i < 2; i++, ticks++)
        move(worker, FIRST + (uint64_t)(ticks % WALKERS), ticks / WALKERS % 2 ? -0.1 : 0.1, 1);
}

// An input carries an acknowledgement with it.
static void acknowledge_at_once(sim_client_t *client) {
    MUST(ambit_client_send_input(client->api, 0, "", 1));
}

START_TEST(steady_ticks_allocate_nothing) {
    start_walking(0.01);
    run_ticks(2 * LAP_TICKS);
    uint64_t allocations = G->heap.allocations, enters = client_stats(C).enters_total;
    run_ticks(LAP_TICKS);
    ck_assert_uint_gt(client_stats(C).enters_total, enters + 20);
    ck_assert_uint_eq(G->heap.allocations, allocations);
}

// Clients and regions are put in order only now and then, long after they came.
START_TEST(sorting_more_clients_or_regions_allocates_nothing_later) {
    stage();
    for (uint64_t i = 0; i < WALKERS; i++)
        spawn(W, FIRST + i, -0.1, 1);
    W->on_tick = cross_a_border;
    run_ticks(LAP_TICKS);
    const entities_t *entities = &G->core->directory.instances.items[0]->entities;
    RUN_UNTIL(entities->tick % 64 == 1 && entities->displaced < WALKERS / 4);
    if (_i)
        LOOK(C, disc(0, 0, 100), disc(5000, 0, 600));
    else
        for (uint64_t i = 1; i <= 4; i++)
            join(claims_in_group(PLAYER + i, 1));
    run_ticks(10);
    uint64_t allocations = G->heap.allocations;
    run_ticks(LAP_TICKS / 2);
    ck_assert_uint_eq(G->heap.allocations, allocations);
}

START_TEST(client_acknowledges_every_fifth_tick_where_that_costs_no_bytes) {
    start_walking(0.01);
    uint64_t before = C->up.payloads;
    double patient_bytes = bytes_per_update(10);
    ck_assert_uint_le(C->up.payloads - before, 200 / 5 + 5);
    C->after_poll = acknowledge_at_once;
    ck_assert_double_le(patient_bytes, bytes_per_update(10) * 1.01);
}

// At 5 mm these strides fit two layers for two ticks, and need a third after that.
START_TEST(client_acknowledges_every_second_tick_where_waiting_would_widen_records) {
    start_walking(0.005);
    uint64_t before = C->up.payloads;
    run_ticks(200);
    ck_assert_uint_ge(C->up.payloads - before, 200 / 2 - 1);
}

START_TEST(lost_enter_is_repeated_within_two_ticks_though_acknowledgements_may_wait) {
    start_walking(0.01);
    run_ticks(_i);
    spawn(W, E, 1, 1);
    C->down.drop_next = 1;
    run_ticks(1);
    ck_assert(!sees(C, E));
    run_ticks(3);
    ck_assert(sees(C, E));
}

static bool is_in_range(uint64_t id, double radius_m) {
    ambit_vec3_t position = worker_pose(W, id).position;
    return hypot(position.x, position.z) <= radius_m;
}

START_TEST(renumbering_entities_changes_nothing_that_a_client_sees) {
    fleet.worlds[0].codec = _i ? AMB_CODEC_SOURCE : AMB_CODEC_CELL;
    start_walking(0.001);
    for (uint64_t i = 0; i < WALKERS; i += 3) {
        spawn_child(W, CHILDREN + i, FIRST + i, 1, 0);
        set_text(W, CHILDREN + i, 0, i % 2 ? "odd" : "even");
    }
    for (uint64_t i = 0; i < 3; i++)
        MUST(ambit_worker_set_owner(W->api, FIRST + i, PLAYER));
    MUST(ambit_worker_set_global(W->api, FIRST + WALKERS - 1, true));

    const entities_t *entities = &G->core->directory.instances.items[0]->entities;
    for (int renumberings = 0; renumberings < 3; renumberings++) {
        destroy(W, CHILDREN + 3 * (uint64_t)(60 + renumberings));
        RUN_UNTIL(entities->displaced > 50);
        RUN_UNTIL(entities->displaced < 50);
    }
    W->on_tick = NULL;
    run_for(2);
    for (uint64_t i = 0; i < WALKERS; i++) {
        bool always = i < 3 || i == WALKERS - 1;
        ambit_vec3_t truth = worker_pose(W, FIRST + i).position;
        ck_assert(sees(C, FIRST + i) ? always || is_in_range(FIRST + i, 110.1)
                                     : !always && !is_in_range(FIRST + i, 99.9));
        if (!sees(C, FIRST + i))
            continue;
        ambit_vec3_t shown = seen(C, FIRST + i)->pose.position;
        ck_assert_double_le(hypot(shown.x - truth.x, shown.z - truth.z), _i ? 0.03 : 0.001);
        if (i % 3 == 0 && (i < 180 || i > 186) && is_in_range(FIRST + i, 99.9))
            ck_assert(has_text(C, CHILDREN + i, 0, i % 2 ? "odd" : "even") &&
                      seen(C, CHILDREN + i)->parent == FIRST + i);
    }
    ASSERT_STAYS(C, FIRST + WALKERS - 1, 1, 0);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, steady_ticks_allocate_nothing);
    tcase_add_loop_test(tests, sorting_more_clients_or_regions_allocates_nothing_later, 0, 2);
    tcase_add_test(tests, client_acknowledges_every_fifth_tick_where_that_costs_no_bytes);
    tcase_add_test(tests, client_acknowledges_every_second_tick_where_waiting_would_widen_records);
    tcase_add_loop_test(tests, lost_enter_is_repeated_within_two_ticks_though_acknowledgements_may_wait, 0,
                        4);
    tcase_add_loop_test(tests, renumbering_entities_changes_nothing_that_a_client_sees, 0, 2);
}
