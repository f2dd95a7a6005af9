// When there is more to send than a client can take: tiers, the cap and the byte budget.
#include "grid/vec3.h"
#include "tests/sim/story.h"

enum { FIRST = 100 };

static size_t crowd_size;

static void jiggle_crowd(sim_worker_t *worker) {
    jiggle(worker, FIRST, crowd_size);
}

static void gather_crowd(size_t count) {
    crowd_size = count;
    spawn_ring(W, FIRST, count, 5, 95);
    RUN_UNTIL(C->journal.present >= count);
    W->on_tick = jiggle_crowd;
}

static double distance_of(uint64_t id) {
    return amb_vec3_length(worker_pose(W, id).position);
}

START_TEST(tiers_thin_updates_by_distance_and_still_deliver_the_last_pose) {
    static const struct {
        double x;
        int updates;
    } RINGS[] = {{10, 200}, {50, 100}, {90, 25}};
    world_settings_t *world = &fleet.worlds[0];
    world->tiers[0] = (rate_tier_t){30, 2};
    world->tiers[1] = (rate_tier_t){60, 8};
    world->tier_count = 2;
    stage();
    crowd_size = 3;
    for (size_t i = 0; i < crowd_size; i++)
        spawn(W, FIRST + i, RINGS[i].x, 0);
    settle();
    W->on_tick = jiggle_crowd;
    run_ticks(200);
    for (size_t i = 0; i < crowd_size; i++)
        ck_assert_int_le(abs((int)seen(C, FIRST + i)->updates - RINGS[i].updates), 3);
    W->on_tick = NULL;
    run_for(1);
    ck_assert(sees_all_in_place(C, W, FIRST, crowd_size));
}

START_TEST(cap_keeps_the_nearest_and_never_drops_what_is_always_relevant) {
    fleet.worlds[0].max_visible = 10;
    stage();
    for (int i = 0; i < 20; i++)
        spawn(W, FIRST + (uint64_t)i, 5 * pow(1.15, i), 0);
    spawn(W, E, 5000, 0);
    MUST(ambit_worker_set_global(W->api, E, true));
    settle();
    ck_assert(sees(C, E));
    for (uint64_t i = 0; i < 20; i++)
        ck_assert_int_eq(sees(C, FIRST + i), i < 9);

    destroy(W, FIRST);
    settle();
    ck_assert(sees(C, FIRST + 9) && C->journal.present == 10);
    for (uint64_t i = 5; i < 20; i++)
        MUST(ambit_worker_set_owner(W->api, FIRST + i, PLAYER));
    settle();
    ck_assert(C->journal.present == 16 && !sees(C, FIRST + 1));
}

// Far more wait than a tick sends. Every third root has a child, whose id is the root's plus ROOTS.
START_TEST(a_long_join_goes_nearest_first_in_whole_families_and_heeds_changes) {
    enum { ROOTS = 900, LAST = FIRST + ROOTS - 1 };
    fleet.worlds[0].client_budget = 8000;
    stage();
    for (uint64_t i = 0; i < ROOTS; i++) {
        spawn(W, FIRST + i, (5 + (double)i / 10) * cos((double)i), (5 + (double)i / 10) * sin((double)i));
        if (i % 3 == 0)
            spawn_child(W, FIRST + ROOTS + i, FIRST + i, 0, 1);
    }
    for (int phase = 0; phase < 3; phase++) {
        size_t before = C->journal.present;
        RUN_UNTIL(C->journal.present > before + 200);
        for (uint64_t id = FIRST + 1; id < LAST - 10; id++) {
            ck_assert(sees(C, id - 1) || !sees(C, id));
            ck_assert_int_eq(sees(C, id + ROOTS), sees(C, id) && (id - FIRST) % 3 == 0);
        }
        ck_assert(!sees(C, LAST - 10));
        uint64_t changed = LAST - (uint64_t)phase;
        if (phase == 0)
            MUST(ambit_worker_set_global(W->api, changed, true));
        else if (phase == 1)
            MUST(ambit_worker_set_parent(W->api, changed, FIRST, &(ambit_pose_t){0}));
        else
            MUST(ambit_worker_set_owner(W->api, changed, PLAYER));
        destroy(W, LAST - 3 - 3 * (uint64_t)phase);
        run_ticks(4);
        ck_assert(sees(C, changed));
    }
    RUN_UNTIL(C->journal.present == ROOTS + ROOTS / 3 - 3);
}

static void scatter_crowd(sim_worker_t *worker) {
    for (uint64_t id = FIRST; id < FIRST + crowd_size; id++)
        move(worker, id, random_between(-90, 90), random_between(-90, 90));
}

// Inside a box all are at distance 0, and moving among regions makes the gateway renumber them.
START_TEST(capped_crowd_in_a_box_does_not_take_turns) {
    fleet.worlds[0].max_visible = 10;
    stage();
    LOOK(C, box(-100, -100, 100, 100));
    settle();
    crowd_size = 60;
    spawn_ring(W, FIRST, crowd_size, 5, 90);
    W->on_tick = scatter_crowd;
    run_for(3);
    ck_assert_uint_eq(C->journal.present, 10);
    ck_assert_uint_eq(client_stats(C).leaves_total, 0);
}

START_TEST(budget_holds_and_nobody_starves_and_the_avatar_is_never_late) {
    enum { BUDGET = 8000, TICKS = 400 };
    fleet.worlds[0].client_budget = BUDGET;
    stage_with_avatar();
    gather_crowd(1000);
    for (uint64_t id = FIRST; id < FIRST + 50; id++)
        MUST(ambit_worker_set_priority(W->api, id, 10));
    run_for(2);
    uint64_t before = C->down.bytes;
    for (int tick = 1; tick <= TICKS; tick++) {
        move(W, AVATAR, tick * 0.005, 0);
        run_ticks(1);
        ck_assert_double_ge(seen(C, AVATAR)->pose.position.x, (tick - 1) * 0.005 - 0.001);
    }
    double rate = (double)(C->down.bytes - before) / (TICKS / fleet.worlds[0].tick_rate);
    ck_assert_double_le(rate, BUDGET * 1.02);
    ck_assert_double_ge(rate, BUDGET * 0.7);

    double favoured = 0, ordinary = 0;
    for (uint64_t id = FIRST; id < FIRST + crowd_size; id++) {
        REQUIRE(fleet.now_ns - seen(C, id)->updated_ns < seconds(8), "entity %" PRIu64 " starves", id);
        *(id < FIRST + 50 ? &favoured : &ordinary) += seen(C, id)->updates;
    }
    ck_assert_double_gt(favoured / 50, 2 * ordinary / 950);
    ck_assert_uint_gt(gateway_counters(G->core)->updates_deferred, 0);
    W->on_tick = NULL;
    RUN_UNTIL(sees_all_in_place(C, W, FIRST, crowd_size));
}

START_TEST(sending_backs_off_under_loss_and_recovers) {
    fleet.worlds[0].client_budget = 60000;
    stage();
    gather_crowd(1000);
    run_for(3);
    double clear_bytes = (double)bytes_sent_during(C, 2);
    C->down.weather.loss = 0.4;
    run_for(5);
    ck_assert_double_lt((double)bytes_sent_during(C, 2), clear_bytes * 0.7);
    C->down.weather.loss = 0;
    run_for(15);
    ck_assert_double_gt((double)bytes_sent_during(C, 2), clear_bytes * 0.9);
}

START_TEST(sending_backs_off_before_a_bottlenecks_queue_grows_long) {
    enum { BOTTLENECK = 25000 };
    stage_with_avatar();
    gather_crowd(1000);
    ck_assert_uint_gt(bytes_sent_during(C, 1), 2 * BOTTLENECK);
    C->down.weather.bytes_per_s = BOTTLENECK;
    run_for(10);
    uint64_t before = C->down.bytes;
    for (int tenth = 0; tenth < 100; tenth++) {
        run_for(0.1);
        ck_assert_int_lt(C->down.busy_until_ns - fleet.now_ns, seconds(0.5));
    }
    ck_assert_uint_gt(C->down.bytes - before, 10 * BOTTLENECK / 2);
    ck_assert_uint_eq(client_stats(C).resumes_total, 0);
}

START_TEST(large_first_view_is_paced_nearest_first) {
    enum { COUNT = 2000 };
    fleet.worlds[0].client_budget = 10000;
    stage_servers();
    W->makes_avatars = true;
    spawn_ring(W, FIRST, COUNT, 1, 99);
    C = add_client(free_claims(PLAYER));
    RUN_UNTIL(C->journal.present);
    ck_assert(sees(C, AVATAR));
    RUN_UNTIL(C->journal.present >= COUNT / 2);
    ck_assert_uint_lt(C->journal.present, COUNT * 0.55);
    for (uint64_t id = FIRST; id < FIRST + COUNT; id++)
        REQUIRE(sees(C, id) ? distance_of(id) < 60 : distance_of(id) > 40, "entity at %g m is out of turn",
                distance_of(id));
}

START_TEST(army_of_ones_own_keeps_to_the_budget_and_starves_nobody) {
    enum { BUDGET = 8000, ARMY = 1000, SECONDS = 5 };
    fleet.worlds[0].client_budget = BUDGET;
    stage_with_avatar();
    gather_crowd(ARMY);
    for (uint64_t id = FIRST; id < FIRST + ARMY; id++)
        MUST(ambit_worker_set_owner(W->api, id, PLAYER));
    run_for(5);
    spawn(W, E, 10, 0);
    RUN_WITHIN(5, sees(C, E));
    move(W, E, 11, 0);
    RUN_WITHIN(10, sees_at(C, E, 11, 0));
    ck_assert_double_le((double)bytes_sent_during(C, SECONDS), BUDGET * SECONDS * 1.05);
    move(W, AVATAR, 1, 0);
    run_ticks(2);
    ck_assert(sees_at(C, AVATAR, 1, 0));
}

START_TEST(avatar_that_uses_up_the_budget_starves_nobody) {
    fleet.worlds[0].client_budget = 700;
    stage_with_avatar();
    spawn(W, FIRST, 0, 0);
    MUST(ambit_worker_set_owner(W->api, FIRST, PLAYER));
    MUST(ambit_worker_set_avatar(W->api, NULL, PLAYER, FIRST));
    crowd_size = 1;
    W->on_tick = jiggle_crowd;
    run_for(5);
    spawn(W, E, 10, 0);
    RUN_WITHIN(5, sees(C, E));
    move(W, E, 11, 0);
    RUN_WITHIN(5, sees_at(C, E, 11, 0));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, tiers_thin_updates_by_distance_and_still_deliver_the_last_pose);
    tcase_add_test(tests, cap_keeps_the_nearest_and_never_drops_what_is_always_relevant);
    tcase_add_test(tests, a_long_join_goes_nearest_first_in_whole_families_and_heeds_changes);
    tcase_add_test(tests, capped_crowd_in_a_box_does_not_take_turns);
    tcase_add_test(tests, budget_holds_and_nobody_starves_and_the_avatar_is_never_late);
    tcase_add_test(tests, sending_backs_off_under_loss_and_recovers);
    tcase_add_test(tests, sending_backs_off_before_a_bottlenecks_queue_grows_long);
    tcase_add_test(tests, large_first_view_is_paced_nearest_first);
    tcase_add_test(tests, army_of_ones_own_keeps_to_the_budget_and_starves_nobody);
    tcase_add_test(tests, avatar_that_uses_up_the_budget_starves_nobody);
}
