// Placement with real gateways, workers and clients. tests/core/placement_test.c tries it on larger pools.
#include "tests/sim/story.h"

enum { TOWN_PLAYERS = 6, TOWN_ENTITIES = 20, FIRST_ENTITY = 100, TOWN_GAP_M = 5000 };

static size_t towns;

static void add_gateways(size_t count) {
    for (; count; count--)
        add_gateway();
    G = fleet.gateways.items[0];
    if (!fleet.workers.count)
        W = add_worker("first");
    RUN_UNTIL(is_linked(W));
}

// Players log in at the gateways in turn.
static sim_client_t *add_player(const char *world, double x, double z) {
    size_t number = fleet.clients.count;
    sim_client_t *client =
        add_client_with(claims_in_world(PLAYER + number, world),
                        fleet.gateways.items[number % fleet.gateways.count], ambit_client_defaults());
    LOOK(client, disc(x, z, 100));
    return client;
}

static void add_towns(size_t count) {
    for (towns = 0; towns < count; towns++) {
        double x = (double)towns * TOWN_GAP_M;
        for (size_t i = 0; i < TOWN_ENTITIES; i++)
            spawn(W, FIRST_ENTITY + towns * TOWN_ENTITIES + i, x + random_between(-30, 30),
                  random_between(-30, 30));
        for (size_t i = 0; i < TOWN_PLAYERS; i++)
            add_player("default", x + random_between(-30, 30), random_between(-30, 30));
    }
    settle();
}

static bool are_together(size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++)
        if (gateway_of(fleet.clients.items[i]) != gateway_of(fleet.clients.items[first]))
            return false;
    return true;
}

static bool each_gateway_has(size_t clients, size_t entities) {
    for (size_t i = 0; i < fleet.gateways.count; i++) {
        const gateway_t *core = fleet.gateways.items[i]->core;
        if (core && (gateway_report(core).clients != clients || gateway_report(core).entities != entities))
            return false;
    }
    return true;
}

static bool each_gateway_has_towns(size_t count) {
    return each_gateway_has(count * TOWN_PLAYERS, count * TOWN_ENTITIES);
}

static uint64_t count_asked(void) {
    uint64_t asked = 0;
    for (size_t i = 0; i < fleet.gateways.count; i++)
        if (fleet.gateways.items[i]->core)
            asked += gateway_counters(fleet.gateways.items[i]->core)->clients_placed;
    return asked;
}

static void assert_nobody_moves_for(double duration_s) {
    uint64_t asked = count_asked();
    run_for(duration_s);
    ck_assert_uint_eq(count_asked(), asked);
}

static void assert_views_never_changed(void) {
    for (size_t i = 0; i < towns * TOWN_PLAYERS; i++)
        for (size_t entity = 0; entity < TOWN_ENTITIES; entity++)
            ASSERT_STAYS(fleet.clients.items[i], FIRST_ENTITY + i / TOWN_PLAYERS * TOWN_ENTITIES + entity, 1,
                         0);
}

START_TEST(each_town_gets_a_gateway_which_holds_nothing_else) {
    add_gateways(3);
    add_towns(3);
    ck_assert(each_gateway_has(TOWN_PLAYERS, 3 * TOWN_ENTITIES));
    RUN_WITHIN(15, each_gateway_has_towns(1));
    ck_assert_uint_eq(count_asked(), 2 * TOWN_PLAYERS);
    assert_nobody_moves_for(30);
    assert_views_never_changed();
}

START_TEST(placement_can_be_off_until_a_reload_turns_it_on) {
    fleet.gateway_options.limits.placement = PLACEMENT_OFF;
    add_gateways(2);
    add_towns(2);
    assert_nobody_moves_for(20);
    fleet.gateway_options.limits.placement = PLACEMENT_AREA;
    retune_gateway(G);
    assert_nobody_moves_for(20);
    retune_gateway(fleet.gateways.items[1]);
    RUN_UNTIL(each_gateway_has_towns(1));
}

START_TEST(gateways_of_different_pools_share_nobody) {
    add_gateways(1);
    strcpy(fleet.gateway_options.identity.pool, "other");
    add_gateways(1);
    add_towns(2);
    assert_nobody_moves_for(20);
}

START_TEST(new_gateway_takes_its_share_and_gives_it_back_when_it_goes) {
    add_gateways(2);
    add_towns(6);
    RUN_UNTIL(each_gateway_has_towns(3));
    add_gateways(1);
    RUN_WITHIN(45, each_gateway_has_towns(2));
    kill_gateway(fleet.gateways.items[_i]);
    RUN_WITHIN(45, each_gateway_has_towns(3));
    assert_views_never_changed();
}

START_TEST(players_of_one_instance_share_a_gateway_however_far_apart_they_are) {
    ambit_worker_options_t options = worker_options("dungeons");
    options.world = "default/*";
    W = add_worker_with(options);
    add_gateways(2);
    for (int i = 0; i < 10; i++)
        add_player(i < 5 ? "default/1" : "default/2", 3000.0 * i, 0);
    RUN_UNTIL(are_together(0, 5) && are_together(5, 5) && each_gateway_has(5, 0));
    assert_nobody_moves_for(20);
}

START_TEST(crowd_is_split_only_beyond_the_setting) {
    fleet.gateway_options.limits.crowd = _i ? 8 : 24;
    add_gateways(1);
    for (int i = 0; i < 24; i++)
        add_player("default", random_between(-30, 30), random_between(-30, 30));
    settle();
    add_gateways(2);
    run_for(20);
    ck_assert(_i ? each_gateway_has(8, 0) : are_together(0, 24));
    assert_nobody_moves_for(20);
}

START_TEST(player_that_travels_joins_the_other_town_but_not_for_a_glance) {
    add_gateways(2);
    add_towns(2);
    RUN_UNTIL(each_gateway_has_towns(1));
    run_for(10);
    sim_client_t *traveller = fleet.clients.items[0];
    for (int i = 0; i < 10; i++) {
        LOOK(traveller, disc(i % 2 ? 0 : TOWN_GAP_M, 0, 100));
        assert_nobody_moves_for(2);
    }
    LOOK(traveller, disc(TOWN_GAP_M, 0, 100));
    RUN_WITHIN(6, gateway_of(traveller) == gateway_of(fleet.clients.items[TOWN_PLAYERS]));
}

START_TEST(nobody_is_sent_to_a_gateway_that_lacks_one_of_its_workers) {
    add_gateways(2);
    for (size_t i = 0; i < 2; i++) {
        ambit_worker_options_t options = worker_options(i ? "right" : "left");
        options.gateways = i ? "10.0.0.2:7401" : "10.0.0.1:7401";
        sim_worker_t *worker = add_worker_with(options);
        RUN_UNTIL(worker_status(worker).linked == 1);
    }
    for (int i = 0; i < 4; i++)
        add_player("default", 0, 0);
    assert_nobody_moves_for(30);
}

START_TEST(full_gateway_is_sent_nobody) {
    fleet.gateway_options.limits.clients = 3;
    add_gateways(2);
    for (int i = 0; i < 6; i++)
        add_player("default", 0, 0);
    assert_nobody_moves_for(30);
}

// Its token leads back to the gateway that it is on, where it is a new client.
START_TEST(player_that_cannot_reach_its_gateway_is_asked_ever_more_rarely) {
    add_gateways(1);
    add_towns(2);
    add_gateways(1);
    fleet.gateways.items[1]->address.port++;
    RUN_UNTIL(count_asked() == TOWN_PLAYERS);
    run_for(65);
    ck_assert_uint_eq(count_asked(), 3 * TOWN_PLAYERS); // again after 10 s, and 20 s after that
    ck_assert_uint_eq(gateway_report(G->core).clients, 2 * TOWN_PLAYERS);
    assert_views_never_changed();
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, each_town_gets_a_gateway_which_holds_nothing_else);
    tcase_add_test(tests, placement_can_be_off_until_a_reload_turns_it_on);
    tcase_add_test(tests, gateways_of_different_pools_share_nobody);
    tcase_add_loop_test(tests, new_gateway_takes_its_share_and_gives_it_back_when_it_goes, 0, 3);
    tcase_add_test(tests, players_of_one_instance_share_a_gateway_however_far_apart_they_are);
    tcase_add_loop_test(tests, crowd_is_split_only_beyond_the_setting, 0, 2);
    tcase_add_test(tests, player_that_travels_joins_the_other_town_but_not_for_a_glance);
    tcase_add_test(tests, nobody_is_sent_to_a_gateway_that_lacks_one_of_its_workers);
    tcase_add_test(tests, full_gateway_is_sent_nobody);
    tcase_add_test(tests, player_that_cannot_reach_its_gateway_is_asked_ever_more_rarely);
}
