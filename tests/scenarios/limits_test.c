// The limits of docs/limits.md: what is just within one works, and what is just past it is refused aloud.
#include "tests/sim/story.h"

enum { FIRST = 100, KIB = 1024, MOST_BYTES = 64 * KIB, FAMILY = 1024, DEPTH = 16, FAR_SEEN = 4096 };

static uint8_t filling[MOST_BYTES + 1];

static const uint8_t *noise(void) {
    for (size_t i = 0; i < sizeof filling; i++)
        filling[i] = (uint8_t)amb_mix64(i);
    return filling;
}

static bool is_noise(const uint8_t *bytes, size_t size, size_t expected_size) {
    return size == expected_size && !memcmp(bytes, filling, size);
}

static uint64_t refusals(refusal_t reason) {
    return gateway_counters(G->core)->refusals[reason];
}

static int set_noise(uint64_t id, uint32_t index, size_t size) {
    return ambit_worker_set_field(W->api, id, index, AMBIT_AUDIENCE_EVERYONE, 0, noise(), size);
}

static int adopt(uint64_t id, uint64_t parent) {
    spawn(W, id, 5000, 0);
    return ambit_worker_set_parent(W->api, id, parent, &(ambit_pose_t){.position = at(1, 0)});
}

START_TEST(entity_holds_32_fields_of_64_kib_together) {
    stage();
    spawn(W, E, 0, 0);
    spawn(W, F, 0, 0);
    run_for(_i); // the fields come with the enter, or after it
    MUST(set_noise(F, 0, MOST_BYTES));
    for (uint32_t index = 0; index < 32; index++)
        MUST(set_noise(E, index, 2 * KIB));
    ck_assert_int_eq(set_noise(F, 1, 1), AMBIT_ELIMIT);
    ck_assert_int_eq(set_noise(E, 31, 2 * KIB + 1), AMBIT_ELIMIT);
    ck_assert_int_lt(set_noise(E, 32, 0), 0);
    settle();
    for (uint32_t index = 0; index <= 32; index++) {
        const uint8_t *value;
        int size = ambit_client_get_field(C->api, index < 32 ? E : F, index % 32, &value);
        ck_assert(size > 0 && is_noise(value, (size_t)size, index < 32 ? 2 * KIB : MOST_BYTES));
    }
}

START_TEST(family_has_1024_members_and_may_trade_one_for_another) {
    stage();
    spawn(W, FIRST, 0, 0);
    for (uint64_t id = FIRST + 1; id < FIRST + FAMILY; id++)
        MUST(adopt(id, FIRST));
    ck_assert_int_eq(adopt(E, FIRST), AMBIT_ELIMIT);
    RUN_UNTIL(C->journal.present);
    ck_assert_uint_eq(C->journal.present, FAMILY);
    destroy(W, FIRST + 1);
    MUST(adopt(F, FIRST));
    settle();
    ck_assert(sees(C, F) && C->journal.present == FAMILY);
    ck_assert_uint_eq(refusals(REFUSED_entity_family), 0);
}

START_TEST(family_is_16_deep) {
    stage();
    spawn(W, FIRST, 0, 0);
    for (uint64_t id = FIRST + 1; id <= FIRST + DEPTH; id++)
        MUST(adopt(id, id - 1));
    ck_assert_int_eq(adopt(E, FIRST + DEPTH), AMBIT_ELIMIT);
    settle();
    ck_assert(sees_at(C, FIRST + DEPTH, DEPTH, 0) && !sees(C, E));
}

static int spawn_global(sim_worker_t *worker, uint64_t id) {
    spawn(worker, id, 5000, 0);
    return ambit_worker_set_global(worker->api, id, true);
}

static void stage_full_of_globals(void) {
    stage();
    spawn(W, E, 0, 0);
    for (uint64_t id = FIRST; id < FIRST + FAR_SEEN; id++)
        MUST(spawn_global(W, id));
    RUN_UNTIL(C->journal.present == FAR_SEEN + 1);
}

START_TEST(world_has_4096_global_entities_over_all_its_workers) {
    stage_full_of_globals();
    ck_assert_int_eq(ambit_worker_set_range(W->api, E, 500), AMBIT_ELIMIT);
    sim_worker_t *second = add_worker("second");
    MUST(spawn_global(second, F));
    RUN_UNTIL(count_news(second, AMBIT_WORKER_REJECTED));
    ck_assert_int_eq(nth_news(second, AMBIT_WORKER_REJECTED, 0)->error, AMBIT_ELIMIT);
    ck_assert(refusals(REFUSED_entity_limit) && !sees(C, F));
}

START_TEST(world_full_of_global_entities_may_trade_one_for_another) {
    stage_full_of_globals();
    MUST(ambit_worker_set_flags(W->api, E, 1)); // so that E comes first in the commit
    if (_i)
        MUST(ambit_worker_set_global(W->api, FIRST, false));
    else
        destroy(W, FIRST);
    MUST(ambit_worker_set_global(W->api, E, true));
    move(W, E, 5000, 0);
    run_for(0.5);
    ck_assert_uint_eq(refusals(REFUSED_entity_limit), 0);
    ck_assert(sees_at(C, E, 5000, 0) && !sees(C, FIRST));
}

START_TEST(gateway_holds_as_many_entities_as_it_is_set_to) {
    enum { LIMIT = 10 };
    fleet.gateway_options.limits.entities = LIMIT;
    stage();
    spawn_ring(W, FIRST, LIMIT, 0, 50);
    settle();
    ck_assert_uint_eq(C->journal.present, LIMIT);
    spawn(W, E, 0, 0);
    destroy(W, FIRST);
    settle();
    ck_assert(sees(C, E) && !refusals(REFUSED_entity_limit));
    spawn(W, F, 0, 0);
    settle();
    ck_assert(!sees(C, F) && refusals(REFUSED_entity_limit));
    ck_assert(strstr(nth_news(W, AMBIT_WORKER_REJECTED, 0)->text, "limits.entities"));
}

START_TEST(event_holds_64_kib) {
    stage();
    ambit_emission_t emission = ambit_emission_defaults();
    emission.data = noise();
    emission.data_size = MOST_BYTES + 1;
    ck_assert_int_eq(ambit_worker_emit(W->api, &emission), AMBIT_ELIMIT);
    emission.data_size = MOST_BYTES;
    MUST(ambit_worker_emit(W->api, &emission));
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT));
    const ambit_client_event_t *event = &nth_heard(C, AMBIT_CLIENT_EVENT, 0)->event;
    ck_assert(is_noise(event->data, event->data_size, MOST_BYTES));
}

START_TEST(input_holds_256_bytes_and_a_message_64_kib) {
    stage_with_avatar();
    ck_assert_int_eq(ambit_client_send_input(C->api, 0, noise(), 257), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_client_send_message(C->api, 0, filling, MOST_BYTES + 1), AMBIT_ELIMIT);
    ck_assert_int_gt(ambit_client_send_input(C->api, 0, filling, 256), 0);
    MUST(ambit_client_send_message(C->api, AVATAR, filling, MOST_BYTES));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_INPUT) && count_news(W, AMBIT_WORKER_MESSAGE));
    const worker_news_t *input = nth_news(W, AMBIT_WORKER_INPUT, 0);
    const worker_news_t *message = nth_news(W, AMBIT_WORKER_MESSAGE, 0);
    ck_assert(is_noise(input->data, input->data_size, 256));
    ck_assert(is_noise(message->data, message->data_size, MOST_BYTES));
}

START_TEST(player_has_16_groups_64_pins_and_8_foci) {
    enum { GROUPS = 16, PINS = 64, FOCI = 8 };
    stage();
    uint64_t ids[PINS + 1];
    ambit_focus_t foci[FOCI + 1];
    for (size_t i = 0; i <= PINS; i++) {
        spawn(W, ids[i] = FIRST + i, -5000, 0);
        restrict_to(W, ids[i], FIRST + i % GROUPS);
    }
    for (size_t i = 0; i <= FOCI; i++) {
        spawn(W, E + i, 1000.0 * (double)i, 0);
        foci[i] = disc(1000.0 * (double)i, 0, 10);
    }
    ck_assert_int_eq(ambit_worker_set_groups(W->api, NULL, PLAYER, ids, GROUPS + 1), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_worker_set_pins(W->api, NULL, PLAYER, ids, PINS + 1), AMBIT_ELIMIT);
    ck_assert_int_eq(ambit_client_set_foci(C->api, foci, FOCI + 1), AMBIT_ELIMIT);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, ids, GROUPS));
    MUST(ambit_worker_set_pins(W->api, NULL, PLAYER, ids, PINS));
    MUST(ambit_client_set_foci(C->api, foci, FOCI));
    settle();
    ck_assert_uint_eq(C->journal.present, PINS + FOCI);
}

// On a grid of 4 m without margins, it touches exactly so many regions each way.
static ambit_focus_t block(double x, int wide, int deep) {
    return box(x + 1, 1, x + 4 * wide - 1, 4 * deep - 1);
}

static void stage_on_a_fine_grid(void) {
    world_settings_t *world = &fleet.worlds[0];
    world->grid = ambit_grid_uniform(4, true);
    world->exit_margin_m = world->subscribe_margin_m = 0;
    stage();
    spawn(W, E, 2, 2);
    spawn(W, F, 2002, 2);
}

static void look_until_complete(ambit_focus_t first, ambit_focus_t second) {
    LOOK(C, first, second);
    run_for(0.5);
    RUN_UNTIL(is_complete(C));
}

START_TEST(foci_touch_65536_regions_and_one_that_was_refused_sees_once_there_is_room) {
    stage_on_a_fine_grid();
    look_until_complete(block(0, 256, 256), block(2000, 1, 1));
    ck_assert(sees(C, E) && !sees(C, F));
    ck_assert(strstr(nth_heard(C, AMBIT_CLIENT_NOTICE, 0)->event.text, "65536 regions"));
    ck_assert_uint_eq(refusals(REFUSED_client_focus), 1);
    look_until_complete(block(0, 255, 257), block(2000, 1, 1));
    ck_assert(sees(C, E) && sees(C, F));
}

START_TEST(one_focus_may_take_the_regions_that_another_gives_up) {
    stage_on_a_fine_grid();
    look_until_complete(block(0, 1, 1), block(2000, 200, 200));
    look_until_complete(block(0, 200, 200), block(2000, 1, 1));
    ASSERT_STAYS(C, E, 1, 0);
    ASSERT_STAYS(C, F, 1, 0);
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_NOTICE), 0);
}

START_TEST(gateway_links_as_many_workers_as_it_is_set_to) {
    fleet.gateway_options.limits.workers = 1;
    stage_servers();
    sim_worker_t *second = add_worker("second");
    RUN_UNTIL(refusals(REFUSED_worker_limit) && worker_status(second).error == AMBIT_ELIMIT);
    ck_assert(strstr(worker_status(second).error_text, "limits.workers") && is_linked(W));
    kill_worker(W);
    RUN_UNTIL(is_linked(second));
}

START_TEST(gateway_runs_as_many_worlds_as_it_is_set_to) {
    fleet.gateway_options.limits.instances = 1;
    stage();
    sim_client_t *second = add_client(claims_in_world(PLAYER + 1, "default/2"));
    RUN_UNTIL(second->journal.closed);
    ck_assert(strstr(ambit_client_reason(second->api), "limits."));
    ck_assert(refusals(REFUSED_client_limit) && is_complete(C));
}

static void send_empty_messages(sim_client_t *client) {
    for (int i = 0; i < 200; i++)
        ambit_client_send_message(client->api, 0, NULL, 0); // the library may refuse some itself
}

// Segments that came early are passed on together and paid for afterwards, so it takes several bursts to
// tell.
START_TEST(tiny_messages_cost_a_worker_no_more_than_the_upload_rate) {
    enum { RATE = 16 * KIB, SECONDS = 20 };
    fleet.gateway_options.limits.client_upload = RATE;
    stage_with_avatar();
    C->after_poll = send_empty_messages;
    uint64_t before = gateway_counters(G->core)->worker_bytes_sent;
    size_t messages = count_news(W, AMBIT_WORKER_MESSAGE);
    run_for(SECONDS);
    ck_assert_uint_le(gateway_counters(G->core)->worker_bytes_sent - before, (uint64_t)RATE * SECONDS);
    ck_assert_uint_gt(count_news(W, AMBIT_WORKER_MESSAGE), messages);
}

START_TEST(gateway_links_1024_workers_unless_set_otherwise) {
    enum { WORKERS = 1024 };
    static char names[WORKERS][8];
    stage();
    for (int i = 1; i < WORKERS; i++) {
        snprintf(names[i], sizeof names[i], "w%d", i);
        spawn(add_worker(names[i]), (uint64_t)i, 0, 0);
    }
    RUN_WITHIN(2, C->journal.present == WORKERS - 1);
    ck_assert_uint_eq(refusals(REFUSED_worker_limit), 0);
    add_worker("late");
    RUN_WITHIN(2, refusals(REFUSED_worker_limit));
}

START_TEST(gateway_serves_16384_clients_in_4096_worlds_unless_set_otherwise) {
    enum { CLIENTS = 16384, WORLDS = 4096 };
    G = add_gateway();
    ambit_worker_options_t options = worker_options("first");
    options.world = "default/*";
    W = add_worker_with(options);
    W->makes_avatars = true;
    RUN_UNTIL(is_linked(W));
    for (int i = 0; i < CLIENTS; i++) {
        char world[AMB_NAME_BYTES];
        snprintf(world, sizeof world, "default/%d", i % WORLDS);
        add_client(claims_in_world((uint64_t)i + 1, world));
    }
    for (size_t i = 0; i < CLIENTS; i++)
        RUN_WITHIN(5, fleet.clients.items[i]->journal.present == CLIENTS / WORLDS);
    ck_assert_uint_eq(gateway_report(G->core).instances, WORLDS);
    ck_assert(!gateway_admits(G->core));
}

START_TEST(a_client_that_takes_nothing_is_moved_only_once) {
    fleet.gateway_options.limits.client_queue_bytes = 8 * KIB;
    stage();
    ambit_worker_world_t instances = ambit_worker_world_defaults();
    instances.name = "default/*";
    MUST(ambit_worker_declare(W->api, &instances));
    run_for(1);
    C->paused = true;
    MUST(ambit_worker_move_player(W->api, "default", PLAYER, "default/2", at(0, 0), NULL, 0));
    run_ticks(4);
    MUST(ambit_worker_move_player(W->api, "default/2", PLAYER, "default", at(0, 0), NULL, 0));
    run_for(1);
    ck_assert_uint_eq(gateway_counters(G->core)->clients_moved, 1);
    C->paused = false;
    RUN_WITHIN(2, gateway_counters(G->core)->clients_moved == 2);
    ck_assert_uint_eq(refusals(REFUSED_client_slow), 0);
}

START_TEST(family_that_was_refused_at_the_limit_enters_whole_once_there_is_room) {
    enum { LIMIT = 10, REFUSED = 100 }; // more than a commit's rejections
    fleet.gateway_options.limits.entities = LIMIT + REFUSED;
    stage();
    spawn_ring(W, FIRST, LIMIT + REFUSED, 0, 50);
    settle();
    spawn_ring(W, FIRST + 1000, REFUSED - 2, 0, 50);
    spawn(W, E, 0, 0);
    set_text(W, E, 0, "from the start");
    spawn_child(W, F, E, 1, 0);
    settle();
    ck_assert(!sees(C, E) && !sees(C, F));

    for (uint64_t id = FIRST; id < FIRST + REFUSED; id++)
        destroy(W, id);
    run_ticks(1);
    set_text(W, E, 1, "added later");
    RUN_WITHIN(2, sees(C, E));
    ck_assert(has_text(C, E, 0, "from the start") && has_text(C, E, 1, "added later") && sees(C, F));
    settle();
    ck_assert_uint_eq(C->journal.present, LIMIT + REFUSED);
}

START_TEST(entity_that_could_not_be_global_becomes_so_once_there_is_room) {
    stage_full_of_globals();
    sim_worker_t *second = add_worker("second");
    if (_i) {
        spawn(second, F, 0, 0);
        RUN_UNTIL(sees(C, F));
        MUST(ambit_worker_set_global(second->api, F, true));
        move(second, F, 5000, 0);
    } else {
        MUST(spawn_global(second, F));
    }
    RUN_UNTIL(count_news(second, AMBIT_WORKER_REJECTED) && !sees(C, F));
    destroy(W, FIRST);
    RUN_WITHIN(2, sees_at(C, F, 5000, 0));
}

START_TEST(entity_that_boards_a_refused_parent_is_not_shown_where_it_was_hidden) {
    fleet.gateway_options.limits.entities = 2;
    stage();
    spawn(W, FIRST, 0, 0);
    spawn(W, E, 10, 0);
    hide_from(W, E, PLAYER);
    settle();
    spawn(W, F, 20, 0);
    settle();
    MUST(ambit_worker_set_parent(W->api, E, F, &(ambit_pose_t){0}));
    MUST(ambit_worker_set_hidden_groups(W->api, E, NULL, 0));
    settle();
    ASSERT_STAYS(C, E, 0, 0);
    destroy(W, FIRST);
    RUN_WITHIN(3, sees_at(C, E, 20, 0));
}

void add_tests(TCase *tests) {
    cap_memory_and_time(2048, 120);
    use_fleet(tests);
    tcase_add_loop_test(tests, entity_holds_32_fields_of_64_kib_together, 0, 2);
    tcase_add_test(tests, family_has_1024_members_and_may_trade_one_for_another);
    tcase_add_test(tests, family_is_16_deep);
    tcase_add_test(tests, world_has_4096_global_entities_over_all_its_workers);
    tcase_add_loop_test(tests, world_full_of_global_entities_may_trade_one_for_another, 0, 2);
    tcase_add_test(tests, gateway_holds_as_many_entities_as_it_is_set_to);
    tcase_add_test(tests, event_holds_64_kib);
    tcase_add_test(tests, input_holds_256_bytes_and_a_message_64_kib);
    tcase_add_test(tests, player_has_16_groups_64_pins_and_8_foci);
    tcase_add_test(tests, foci_touch_65536_regions_and_one_that_was_refused_sees_once_there_is_room);
    tcase_add_test(tests, one_focus_may_take_the_regions_that_another_gives_up);
    tcase_add_test(tests, gateway_links_as_many_workers_as_it_is_set_to);
    tcase_add_test(tests, gateway_runs_as_many_worlds_as_it_is_set_to);
    tcase_add_test(tests, tiny_messages_cost_a_worker_no_more_than_the_upload_rate);
    tcase_add_test(tests, gateway_links_1024_workers_unless_set_otherwise);
    tcase_add_test(tests, gateway_serves_16384_clients_in_4096_worlds_unless_set_otherwise);
    tcase_add_test(tests, a_client_that_takes_nothing_is_moved_only_once);
    tcase_add_test(tests, family_that_was_refused_at_the_limit_enters_whole_once_there_is_room);
    tcase_add_loop_test(tests, entity_that_could_not_be_global_becomes_so_once_there_is_room, 0, 2);
    tcase_add_test(tests, entity_that_boards_a_refused_parent_is_not_shown_where_it_was_hidden);
}
