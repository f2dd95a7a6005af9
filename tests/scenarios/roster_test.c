// What gateways know of their pool, and where that lets their clients go.
#include "tests/sim/story.h"

#include "gateway/core/inspect/whereabouts.h"
#include "gateway/core/sessions/resume.h"
#include "gateway/core/state.h"

static int64_t longest_gap_ns;

static const member_t *entry_of(const sim_gateway_t *other, const sim_gateway_t *knower) {
    return roster_find(&knower->core->workers.roster, gateway_report_self(other->core)->id);
}

static bool knows_as(const sim_gateway_t *knower, const sim_gateway_t *other, member_health_t state) {
    return entry_of(other, knower) && member_state(entry_of(other, knower)) == state;
}

static sim_gateway_t *add_known_gateway(void) {
    sim_gateway_t *gateway = add_gateway();
    RUN_UNTIL(gateway_is_known(gateway->core));
    return gateway;
}

static amb_address_list_t login_addresses(const sim_gateway_t *gateway) {
    destinations_t destinations;
    gateway_report_destinations(gateway->core, &destinations);
    return destinations.addresses;
}

static bool login_names_only(const sim_gateway_t *issuer, const sim_gateway_t *named) {
    amb_address_list_t addresses = login_addresses(issuer);
    return addresses.count == 1 && amb_address_equal(&addresses.items[0], &named->address);
}

static void keep_e_moving(sim_worker_t *worker) {
    move(worker, E, fmod(now_s(), 50), 0);
}

static void measure_gap(void) {
    longest_gap_ns = amb_max_ns(longest_gap_ns, fleet.now_ns - seen(C, E)->updated_ns);
}

static void watch_e(void) {
    spawn(W, E, 0, 0);
    W->on_tick = keep_e_moving;
    RUN_UNTIL(seen(C, E)->updates);
    longest_gap_ns = 0;
    fleet.after_step = measure_gap;
}

static void assert_unnoticed(double gap_s) {
    run_for(1);
    ck_assert_int_le(longest_gap_ns, seconds(gap_s));
    ck_assert(is_complete(C) && !count_heard(C, AMBIT_CLIENT_NEED_TOKEN));
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_PLAYER_LEFT), 0);
    ASSERT_STAYS(C, E, 1, 0);
}

static void drain_and_stop(sim_gateway_t *gateway) {
    drain_gateway(gateway, 100);
    RUN_WITHIN(4, gateway_report(gateway->core).clients == 0);
    stop_gateway(gateway);
}

static bool ask_to_move(const sim_gateway_t *from, const sim_gateway_t *to) {
    sessions_t *sessions = &from->core->sessions;
    return resume_move_to(sessions, sessions->clients.items[0], entry_of(to, from),
                          from->core->workers.now_ns);
}

static bool lose_rosters(Amb__Link__ToGateway *message) {
    return message->body_case != AMB__LINK__TO_GATEWAY__BODY_ROSTER;
}

static bool lose_relays(Amb__Link__ToWorker *message) {
    return message->body_case != AMB__LINK__TO_WORKER__BODY_RELAY;
}

static void stage_workers_view(void) {
    stage_servers();
    MUST(ambit_worker_request_token(W->api, NULL));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_TOKEN));
    ambit_client_options_t options = ambit_client_defaults();
    options.token = nth_news(W, AMBIT_WORKER_TOKEN, 0)->data;
    C = add_client_with(free_claims(PLAYER), NULL, options);
    LOOK(C, disc(0, 0, 100));
    RUN_UNTIL(is_complete(C));
}

START_TEST(a_player_and_a_workers_view_outlive_every_gateway_of_their_login) {
    (_i ? stage_workers_view : stage_with_avatar)();
    watch_e();
    for (int round = 0; round < 5; round++) {
        sim_gateway_t *old = gateway_of(C), *fresh = add_known_gateway();
        drain_and_stop(old);
        ck_assert_ptr_eq(gateway_of(C), fresh);
    }
    assert_unnoticed(0.25);
}

START_TEST(a_client_survives_the_crash_of_the_only_gateway_of_its_login) {
    stage_with_avatar();
    watch_e();
    sim_gateway_t *fresh = add_known_gateway();
    run_for(0.5);
    kill_gateway(G);
    RUN_WITHIN(2, client_stats(C).resumes_total);
    ck_assert_ptr_eq(gateway_of(C), fresh);
    assert_unnoticed(1.5);
}

START_TEST(a_member_that_appears_during_a_drain_gets_the_client) {
    stage_with_avatar();
    watch_e();
    sim_gateway_t *fresh = add_gateway();
    fresh->paused = true;
    RUN_UNTIL(fleet.links.count == 2);
    drain_gateway(G, 100);
    RUN_UNTIL(ambit_client_state(C->api) == AMBIT_CLIENT_STATE_RESUMING);
    run_for(0.3);
    fresh->paused = false;
    RUN_WITHIN(2, client_stats(C).resumes_total);
    ck_assert_ptr_eq(gateway_of(C), fresh);
    assert_unnoticed(0.25);
}

START_TEST(a_login_names_only_members_that_admit_clients) {
    stage_servers();
    sim_gateway_t *healthy = add_known_gateway(), *dead = add_known_gateway();
    RUN_UNTIL(gateway_report(G->core).pool_members_ready == 3);
    size_t firsts[3] = {0};
    for (int i = 0; i < 300; i++) {
        amb_address_list_t addresses = login_addresses(G);
        ck_assert_uint_eq(addresses.count, 3);
        firsts[gateway_at(&addresses.items[0])->index]++;
    }
    ck_assert(firsts[0] > 60 && firsts[1] > 60 && firsts[2] > 60);
    kill_gateway(dead);
    drain_gateway(G, 1);
    RUN_WITHIN(0.2, login_names_only(G, healthy) && login_names_only(healthy, healthy));
}

START_TEST(a_full_member_is_named_only_when_all_are) {
    fleet.gateway_options.limits.clients = 1;
    sim_gateway_t *other = stage_two_gateways();
    RUN_WITHIN(3, login_names_only(G, other) && login_names_only(other, other));
    add_client_with(free_claims(PLAYER + 1), other, ambit_client_defaults());
    RUN_WITHIN(3, knows_as(G, other, MEMBER_FULL));
    ck_assert_uint_eq(login_addresses(G).count, 2);
}

START_TEST(another_pool_gets_no_client) {
    stage_with_avatar();
    strcpy(fleet.gateway_options.identity.pool, "staging");
    sim_gateway_t *outsider = add_known_gateway();
    run_for(2);
    ck_assert(login_names_only(G, G) && login_names_only(outsider, outsider));
    drain_gateway(G, 100);
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_NEED_TOKEN) || count_heard(C, AMBIT_CLIENT_CLOSED));
    ck_assert_uint_eq(client_stats(C).resumes_total, 0);
}

START_TEST(a_new_gateway_is_known_only_once_every_worker_has_found_it) {
    stage_servers();
    sim_worker_t *late = add_worker("late");
    RUN_UNTIL(is_linked(late) && gateway_report_self(G->core)->workers == 2);
    sim_gateway_t *fresh = add_gateway();
    wiring(late, fresh)->stalled = true;
    RUN_UNTIL(knows_as(G, fresh, MEMBER_STARTING));
    run_for(3);
    ck_assert(!gateway_is_known(fresh->core) && knows_as(G, fresh, MEMBER_STARTING));
    wiring(late, fresh)->stalled = false;
    RUN_UNTIL(gateway_is_known(fresh->core));
    ck_assert_uint_eq(gateway_report(fresh->core).workers, 2);
    RUN_WITHIN(0.2, knows_as(G, fresh, MEMBER_READY));
}

START_TEST(a_client_goes_to_the_member_that_it_is_sent_to) {
    stage_with_avatar();
    watch_e();
    for (int i = 0; i < 3; i++)
        add_known_gateway();
    settle();
    for (size_t i = 0; i < 4; i++) {
        sim_gateway_t *from = gateway_of(C), *to = fleet.gateways.items[(size_t[]){2, 1, 3, 0}[i]];
        ck_assert(ask_to_move(from, to));
        ck_assert_msg(!ask_to_move(from, to), "a client is asked once");
        RUN_WITHIN(1, client_stats(C).resumes_total == i + 1);
        ck_assert_ptr_eq(gateway_of(C), to);
        run_for(2);
        ck_assert_uint_eq(gateway_counters(from->core)->refusals[REFUSED_client_seat], 0);
    }
    assert_unnoticed(0.25);
}

START_TEST(a_client_that_is_sent_to_a_dead_member_plays_on) {
    stage_with_avatar();
    watch_e();
    sim_gateway_t *dead = add_known_gateway();
    settle();
    ck_assert(ask_to_move(G, dead));
    kill_gateway(dead);
    run_for(15);
    ck_assert(gateway_of(C) == G && ambit_client_state(C->api) == AMBIT_CLIENT_STATE_CONNECTED);
    assert_unnoticed(0.25);
}

static const double OUTAGES_S[] = {1, 5, 10, 30};

// The workers reach it, and so it is in the roster. It may have replaced another at its address.
START_TEST(a_member_that_clients_cannot_reach_for_a_while_costs_them_nothing) {
    bool is_drain = _i / 4 % 2, is_successor = _i / 8;
    stage_with_avatar();
    watch_e();
    sim_gateway_t *other = add_known_gateway();
    if (is_successor) {
        drain_and_stop(other);
        restart_gateway(other);
    }
    RUN_UNTIL(knows_as(G, other, MEMBER_READY));
    run_for(1);
    other->address.port++;
    if (is_drain)
        drain_gateway(G, 100);
    else
        ck_assert(ask_to_move(G, other));
    run_for(OUTAGES_S[_i % 4]);
    other->address.port--;
    if (is_drain)
        RUN_WITHIN(2, gateway_report(G->core).clients == 0 && gateway_of(C) == other);
    run_for(6);
    ck_assert_int_eq(ambit_client_state(C->api), AMBIT_CLIENT_STATE_CONNECTED);
    assert_unnoticed(0.25);
}

// That member has used the token up, and no other would take it. After 10 s it would leave the roster.
START_TEST(a_member_that_stalls_once_it_has_admitted_a_client_still_gets_it) {
    static const struct {
        bool is_drain, has_seat; // by the time that it stalls
        double stall_s;
    } CASES[] = {{true, false, 1.5}, {true, false, 3}, {true, false, 7},    {true, false, 9},
                 {true, true, 1.5},  {true, true, 4},  {false, false, 1.5}, {false, true, 4}};
    double stall_s = CASES[_i].stall_s;
    stage_with_avatar();
    watch_e();
    sim_gateway_t *other = add_known_gateway();
    set_weather(C, (weather_t){.delay_s = 0.02});
    run_for(1);
    if (CASES[_i].is_drain)
        drain_gateway(G, 100);
    else
        kill_gateway(G);
    wiring(W, other)->stalled = !CASES[_i].has_seat;
    RUN_UNTIL(gateway_report(other->core).clients);
    stall_gateway(other, stall_s);
    run_for(stall_s);
    wiring(W, other)->stalled = false;
    run_for(10);
    ck_assert(gateway_of(C) == other && client_stats(C).resumes_total);
    assert_unnoticed(CASES[_i].is_drain && !CASES[_i].has_seat ? 0.5 : stall_s + 1.5);
}

START_TEST(a_client_stays_with_a_gateway_that_recovers_while_the_next_one_dies) {
    stage_with_avatar();
    watch_e();
    sim_gateway_t *other = add_known_gateway();
    set_weather(C, (weather_t){.delay_s = 0.02});
    run_for(1);
    stall_gateway(G, 1.5);
    wiring(W, other)->stalled = true;
    RUN_UNTIL(gateway_report(other->core).clients);
    kill_gateway(other);
    run_for(0.1);
    if (_i)
        drain_gateway(G, 1e-3); // it admits nobody, and is far from asking this client to go
    run_for(15);
    ck_assert(gateway_of(C) == G && ambit_client_state(C->api) == AMBIT_CLIENT_STATE_CONNECTED);
    assert_unnoticed(1.75);
}

START_TEST(a_client_that_is_sent_to_a_member_without_room_for_its_world_plays_on) {
    add_world("lobby");
    (_i ? stage_workers_view : stage_with_avatar)();
    watch_e();
    fleet.gateway_options.limits.instances = 1;
    sim_gateway_t *cramped = add_known_gateway();
    add_client_with(claims_in_world(PLAYER + 1, "lobby"), cramped, ambit_client_defaults());
    run_for(0.3);
    ck_assert(ask_to_move(G, cramped));
    run_for(3);
    ck_assert_uint_eq(gateway_counters(cramped->core)->refusals[REFUSED_client_limit], 1);
    ck_assert_int_eq(ambit_client_state(C->api), AMBIT_CLIENT_STATE_CONNECTED);
    assert_unnoticed(0.25);
}

// As when a reload has yet to give it a new world.
START_TEST(a_drained_client_passes_over_a_member_that_lacks_its_world) {
    add_world("new");
    stage_servers();
    ambit_worker_options_t options = worker_options("newer");
    options.world = "new";
    add_worker_with(options);
    C = join(claims_in_world(PLAYER, "new"));
    fleet.world_count--;
    sim_gateway_t *behind = add_gateway();
    RUN_UNTIL(knows_as(G, behind, MEMBER_READY));
    drain_gateway(G, 100);
    RUN_UNTIL(gateway_counters(behind->core)->refusals[REFUSED_client_world]);
    fleet.world_count++;
    sim_gateway_t *fresh = add_gateway();
    RUN_WITHIN(5, client_stats(C).resumes_total);
    ck_assert_ptr_eq(gateway_of(C), fresh);
}

// Neither worker has the entity when the new gateway asks for it, and both say that they have sent all.
START_TEST(an_entity_that_is_handed_over_during_a_move_stays_in_view_and_gets_its_messages) {
    stage_with_avatar();
    sim_worker_t *taker = add_worker("taker");
    sim_gateway_t *other = add_known_gateway();
    spawn(W, E, 10, 0);
    set_weather(C, (weather_t){.delay_s = 0.02});
    settle();
    wiring(taker, other)->edit_to_worker = lose_relays;
    wiring(taker, G)->delay_s = 0.5;
    MUST(ambit_worker_hand_over(W->api, E, "taker", NULL, 0));
    run_ticks(3);
    ck_assert(ask_to_move(G, other));
    size_t sent = 0;
    for (int step = 0; step < 100; step++, fleet_step())
        if (client_stats(C).resumes_total && sees(C, E) && ++sent)
            MUST(ambit_client_send_message(C->api, E, "hello", 5));
    run_for(3);
    ck_assert_ptr_eq(gateway_of(C), other);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_MESSAGE_LOST), 0);
    ck_assert_uint_eq(count_news(taker, AMBIT_WORKER_MESSAGE), sent);
    ASSERT_STAYS(C, E, 1, 0);
}

START_TEST(a_stale_roster_costs_a_drained_client_no_gap) {
    stage_with_avatar();
    watch_e();
    for (int i = 0; i < 3; i++)
        add_known_gateway();
    settle();
    wiring(W, G)->edit_to_gateway = lose_rosters;
    sim_gateway_t *survivor = fleet.gateways.items[1 + _i];
    for (size_t i = 1; i < 4; i++)
        if (fleet.gateways.items[i] != survivor)
            kill_gateway(fleet.gateways.items[i]);
    run_for(1);
    ck_assert_uint_eq(gateway_report(G->core).pool_members_ready, 4);
    drain_and_stop(G);
    ck_assert_ptr_eq(gateway_of(C), survivor);
    assert_unnoticed(0.25);
}

START_TEST(workers_that_reach_different_gateways_add_up_to_one_roster) {
    G = add_gateway();
    sim_gateway_t *west = add_gateway(), *east = add_gateway();
    sim_worker_t *workers[6];
    for (size_t i = 0; i < 6; i++) {
        workers[i] = add_worker((const char *[]){"a", "b", "c", "d", "e", "f"}[i]);
        wiring(workers[i], i ? west : east)->stalled = true;
    }
    RUN_UNTIL(entry_of(west, G) && entry_of(east, G));
    run_for(2);
    ck_assert(gateway_report(G->core).pool_members == 3 && !entry_of(east, west) && !entry_of(west, east));
    wiring(workers[0], east)->stalled = false;
    RUN_UNTIL(entry_of(east, west) && entry_of(west, east));
}

START_TEST(a_gateway_without_workers_still_knows_where_to_send_its_clients) {
    stage_with_avatar();
    sim_gateway_t *other = add_known_gateway();
    wiring(W, G)->stalled = true;
    RUN_UNTIL(client_stats(C).resumes_total);
    ck_assert_ptr_eq(gateway_of(C), other);
    run_for(20);
    ck_assert(knows_as(G, other, MEMBER_LOST) && !entry_of(G, other));
    amb_address_list_t addresses = login_addresses(G);
    ck_assert(amb_address_list_has(&addresses, &other->address));
}

START_TEST(the_pool_knows_each_members_load_and_area) {
    sim_gateway_t *other = stage_two_gateways();
    LOOK(C, disc(-300, 40, 10));
    sim_client_t *second = join(free_claims(PLAYER + 1));
    LOOK(second, disc(-280, 90, 10));
    run_for(2.5);
    const member_t *entry = entry_of(G, other);
    ck_assert(entry->clients == 2 && entry->workers == 1 && entry->area_count == 1);
    const ambit_box_t *bounds = &entry->areas[0].bounds;
    ck_assert(bounds->min.x == -300 && bounds->max.x == -280 && bounds->min.z == 40 && bounds->max.z == 90);
    ck_assert_uint_eq(entry_of(other, G)->area_count, 0);
}

START_TEST(any_gateway_finds_a_player) {
    sim_gateway_t *other = stage_two_gateways();
    sim_worker_t *silent = add_worker("silent");
    settle();
    silent->paused = true;
    RUN_WITHIN(0.2, !gateway_locate(other->core, PLAYER).is_pending);
    ck_assert_ptr_eq(gateway_locate(other->core, PLAYER).member, entry_of(G, other));
    RUN_WITHIN(0.6, !gateway_locate(other->core, PLAYER + 1).is_pending);
    ck_assert_ptr_null(gateway_locate(other->core, PLAYER + 1).member);
}

START_TEST(a_malformed_entry_is_counted_and_costs_the_worker_nothing) {
    stage_servers();
    settle();
    Amb__Link__Member entry = AMB__LINK__MEMBER__INIT;
    char *address = _i == 1 ? "gateway.example:7400" : "10.9.9.9:7400";
    entry.gateway = 99;
    entry.pool = "default";
    entry.addresses = &address;
    entry.n_addresses = _i != 2;
    entry.urls = _i == 3 ? "javascript:alert(1)" : "wss://a.example";
    entry.http = _i == 4 ? "\x1b[2J" : "host:7402";
    entry.busy = _i == 5 ? NAN : 0;
    uint8_t bytes[256];
    Amb__Link__Roster roster = AMB__LINK__ROSTER__INIT;
    roster.reach = 1;
    roster.members = &(ProtobufCBinaryData){amb__link__member__pack(&entry, bytes), bytes};
    roster.n_members = 1;
    Amb__Link__ToGateway message = AMB__LINK__TO_GATEWAY__INIT;
    message.body_case = AMB__LINK__TO_GATEWAY__BODY_ROSTER;
    message.roster = &roster;
    inject(W, G, &message);
    run_ticks(2);
    bool is_sound = _i == 0;
    ck_assert((roster_find(&G->core->workers.roster, 99) != NULL) == is_sound);
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[REFUSED_roster_entry], !is_sound);
    ck_assert_uint_eq(gateway_counters(G->core)->workers_lost, 0);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, a_player_and_a_workers_view_outlive_every_gateway_of_their_login, 0, 2);
    tcase_add_test(tests, a_client_survives_the_crash_of_the_only_gateway_of_its_login);
    tcase_add_test(tests, a_member_that_appears_during_a_drain_gets_the_client);
    tcase_add_test(tests, a_login_names_only_members_that_admit_clients);
    tcase_add_test(tests, a_full_member_is_named_only_when_all_are);
    tcase_add_test(tests, another_pool_gets_no_client);
    tcase_add_test(tests, a_new_gateway_is_known_only_once_every_worker_has_found_it);
    tcase_add_test(tests, a_client_goes_to_the_member_that_it_is_sent_to);
    tcase_add_test(tests, a_client_that_is_sent_to_a_dead_member_plays_on);
    tcase_add_loop_test(tests, a_member_that_clients_cannot_reach_for_a_while_costs_them_nothing, 0, 16);
    tcase_add_loop_test(tests, a_member_that_stalls_once_it_has_admitted_a_client_still_gets_it, 0, 8);
    tcase_add_loop_test(tests, a_client_stays_with_a_gateway_that_recovers_while_the_next_one_dies, 0, 2);
    tcase_add_loop_test(tests, a_client_that_is_sent_to_a_member_without_room_for_its_world_plays_on, 0, 2);
    tcase_add_test(tests, a_drained_client_passes_over_a_member_that_lacks_its_world);
    tcase_add_test(tests, an_entity_that_is_handed_over_during_a_move_stays_in_view_and_gets_its_messages);
    tcase_add_loop_test(tests, a_stale_roster_costs_a_drained_client_no_gap, 0, 3);
    tcase_add_test(tests, workers_that_reach_different_gateways_add_up_to_one_roster);
    tcase_add_test(tests, a_gateway_without_workers_still_knows_where_to_send_its_clients);
    tcase_add_test(tests, the_pool_knows_each_members_load_and_area);
    tcase_add_test(tests, any_gateway_finds_a_player);
    tcase_add_loop_test(tests, a_malformed_entry_is_counted_and_costs_the_worker_nothing, 0, 6);
}
