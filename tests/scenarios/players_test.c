// Seats, input, messages and kicks.
#include "tests/sim/story.h"

static const weather_t STORM = {.loss = 0.2, .duplication = 0.2, .reordering = 0.2, .delay_s = 0.03};

START_TEST(worker_hears_of_a_join_with_the_claims_and_of_the_leave) {
    stage_servers();
    ambit_claims_t claims = claims_in_group(PLAYER, 12);
    claims.start = at(3, 4);
    claims.data_size = 5;
    memcpy(claims.data, "class", 5);
    quit_client(join(claims));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_PLAYER_LEFT));
    const worker_news_t *joined = nth_news(W, AMBIT_WORKER_PLAYER_JOINED, 0);
    ck_assert(joined->player == PLAYER && joined->claims->group_count == 1 &&
              joined->claims->groups[0] == 12);
    ck_assert(joined->claims->start.x == 3 && joined->claims->start.z == 4 && joined->claims->free_focus);
    ck_assert_mem_eq(joined->claims->data, "class", 5);
    ck_assert_int_eq(nth_news(W, AMBIT_WORKER_PLAYER_LEFT, 0)->error, 0);
}

START_TEST(nothing_reaches_a_client_before_the_game_accepts_it) {
    G = add_gateway();
    ambit_worker_options_t options = worker_options("first");
    options.game_decides_joins = true;
    W = add_worker_with(options);
    spawn(W, E, 5, 0);
    MUST(ambit_worker_set_global(W->api, E, true));
    C = add_client(free_claims(PLAYER));
    sim_client_t *unwelcome = add_client(free_claims(8));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_PLAYER_JOINED) == 2);
    run_for(2);
    ck_assert(!sees(C, E) && !C->journal.snapshots);

    MUST(ambit_worker_accept(W->api, NULL, PLAYER));
    MUST(ambit_worker_refuse(W->api, NULL, 8, "banned"));
    settle();
    ck_assert(sees(C, E));
    ASSERT_STAYS(unwelcome, E, 0, 0);
    ck_assert_int_eq(nth_heard(unwelcome, AMBIT_CLIENT_CLOSED, 0)->event.error, AMBIT_EREFUSED);
    ck_assert_ptr_nonnull(strstr(nth_heard(unwelcome, AMBIT_CLIENT_CLOSED, 0)->event.text, "banned"));
}

START_TEST(client_that_comes_before_any_worker_waits_for_one) {
    G = add_gateway();
    C = add_client(free_claims(PLAYER));
    run_for(3);
    ck_assert(!is_complete(C));
    W = add_worker("first");
    spawn(W, E, 5, 0);
    RUN_UNTIL(is_complete(C));
    ck_assert(sees(C, E));
}

START_TEST(seat_goes_to_the_worker_whose_area_is_nearest_to_the_start) {
    static const ambit_box_t AREAS[] = {
        {{0, -9, 0}, {100, 9, 100}}, {{100, -9, 0}, {200, 9, 100}}, {{200, -9, 0}, {300, 9, 100}}};
    static const char *const NAMES[] = {"a", "b", "c"};
    static const struct {
        double x;
        size_t worker;
    } STARTS[] = {{50, 0}, {150, 1}, {250, 2}, {-500, 0}, {900, 2}};
    G = add_gateway();
    for (size_t i = 0; i < 3; i++) {
        ambit_worker_options_t options = worker_options(NAMES[i]);
        options.area = &AREAS[i];
        add_worker_with(options);
    }
    settle();
    for (size_t i = 0; i < sizeof STARTS / sizeof *STARTS; i++) {
        ambit_claims_t claims = free_claims(i + 1);
        claims.start = at(STARTS[i].x, 50);
        join(claims);
        ambit_worker_player_t player = {.size = sizeof player};
        for (size_t w = 0; w < 3; w++)
            ck_assert_int_eq(ambit_worker_get_player(fleet.workers.items[w]->api, NULL, i + 1, &player),
                             w == STARTS[i].worker ? 0 : AMBIT_ENOTFOUND);
    }
}

static size_t count_hosts(const char *instance) {
    size_t hosts = 0;
    for (size_t w = 0; w < fleet.workers.count; w++) {
        const sim_worker_t *worker = fleet.workers.items[w];
        bool hosting = false;
        for (size_t i = 0; i < count_news(worker, AMBIT_WORKER_PLAYER_JOINED); i++)
            hosting |= !strcmp(nth_news(worker, AMBIT_WORKER_PLAYER_JOINED, i)->world, instance);
        hosts += hosting;
    }
    return hosts;
}

static sim_worker_t *add_dungeon_worker(const char *name) {
    ambit_worker_options_t options = worker_options(name);
    options.world = "dungeon/*";
    return add_worker_with(options);
}

START_TEST(each_instance_has_one_host_across_gateways_and_as_workers_come) {
    enum { INSTANCES = 12 };
    add_world("dungeon");
    sim_gateway_t *gateways[] = {add_gateway(), add_gateway()};
    sim_worker_t *a = add_dungeon_worker("a"), *b = add_dungeon_worker("b");
    settle();
    char name[32];
    for (uint64_t player = 0; player < 4 * INSTANCES; player++) {
        if (player == 2 * INSTANCES) {
            settle();
            add_dungeon_worker("c");
            settle();
        }
        snprintf(name, sizeof name, "dungeon/%d", (int)(player % INSTANCES));
        add_client_with(claims_in_world(player + 1, name), gateways[player / INSTANCES % 2],
                        ambit_client_defaults());
    }
    settle();
    for (int instance = 0; instance < INSTANCES; instance++) {
        snprintf(name, sizeof name, "dungeon/%d", instance);
        ck_assert_uint_eq(count_hosts(name), 1);
    }
    ck_assert(worker_status(a).players && worker_status(b).players);
    ck_assert_uint_eq(worker_status(a).players + worker_status(b).players, 4 * INSTANCES);
}

START_TEST(default_focus_is_the_start_and_then_the_avatar) {
    stage_servers();
    spawn(W, E, 1090, 0);
    spawn(W, F, 3090, 0);
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = PLAYER;
    claims.start = at(1000, 0);
    C = join(claims);
    ck_assert(sees(C, E) && !sees(C, F));
    spawn(W, AVATAR, 3000, 0);
    MUST(ambit_worker_set_avatar(W->api, NULL, PLAYER, AVATAR));
    settle();
    ck_assert(!sees(C, E) && sees(C, F));
}

// A third of a millimetre is not on the codec's lattice, so only an exact pose can match.
static double x_after_input(uint64_t number) {
    return (double)number / 3000;
}

static void apply_input(sim_worker_t *worker, const ambit_worker_event_t *event) {
    if (event->type == AMBIT_WORKER_INPUT)
        move(worker, event->entity, x_after_input(event->input), 0);
}

START_TEST(input_arrives_once_and_in_order_and_comes_back_with_its_exact_pose) {
    enum { INPUTS = 300 };
    stage_with_avatar();
    settle();
    W->on_event = apply_input;
    set_weather(C, STORM);
    int64_t last = 0;
    for (uint32_t i = 0; i < INPUTS; i++) {
        MUST(last = ambit_client_send_input(C->api, 0, &i, sizeof i));
        run_for(0.02);
    }
    settle();
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_INPUT), INPUTS);
    for (uint32_t i = 0; i < INPUTS; i++) {
        const worker_news_t *input = nth_news(W, AMBIT_WORKER_INPUT, i);
        ck_assert(input->player == PLAYER && input->entity == AVATAR && !memcmp(input->data, &i, sizeof i));
    }
    uint64_t echoed = 0;
    for (size_t i = 0; i < count_heard(C, AMBIT_CLIENT_CONTROL); i++) {
        const ambit_client_event_t *control = &nth_heard(C, AMBIT_CLIENT_CONTROL, i)->event;
        ck_assert(control->number >= echoed && control->pose.position.x == x_after_input(control->number));
        echoed = control->number;
    }
    ck_assert_uint_eq(echoed, (uint64_t)last);
}

START_TEST(input_carries_the_time_that_the_client_was_showing) {
    stage_with_avatar();
    ambit_camera_t camera = {.size = sizeof camera};
    ambit_client_frame_t frame = {.size = sizeof frame};
    for (int tick = 0; tick < 40; tick++) {
        move(W, AVATAR, tick, 0);
        run_ticks(1);
        MUST(ambit_client_draw(C->api, &camera, &frame));
    }
    MUST(ambit_client_send_input(C->api, 0, "x", 1));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_INPUT));
    ck_assert_int_eq(nth_news(W, AMBIT_WORKER_INPUT, 0)->time_ns, frame.time_ns);
    ck_assert_int_gt(frame.time_ns, W->committed_ns - seconds(0.5));
}

START_TEST(input_reaches_the_worker_of_an_owned_vehicle_and_of_no_other_entity) {
    stage_with_avatar();
    sim_worker_t *garage = add_worker("garage");
    spawn(garage, E, 5, 0);
    spawn(garage, F, 6, 0);
    MUST(ambit_worker_set_owner(garage->api, E, PLAYER));
    settle();
    MUST(ambit_client_send_input(C->api, F, "steal", 5));
    MUST(ambit_client_send_input(C->api, E, "drive", 5));
    settle();
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_INPUT), 0);
    ck_assert_uint_eq(count_news(garage, AMBIT_WORKER_INPUT), 1);
    ck_assert_uint_eq(nth_news(garage, AMBIT_WORKER_INPUT, 0)->entity, E);
    ck_assert_uint_eq(
        nth_heard(C, AMBIT_CLIENT_CONTROL, count_heard(C, AMBIT_CLIENT_CONTROL) - 1)->event.entity, E);
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[REFUSED_client_input], 1);
}

START_TEST(messages_reach_the_entitys_worker_in_order_stamped_with_the_sender) {
    enum { MESSAGES = 40 };
    static uint8_t bytes[AMBIT_CLIENT_MAX_MESSAGE_BYTES + 1];
    stage();
    sim_worker_t *shop = add_worker("shop");
    spawn(shop, E, 5, 0);
    settle();
    set_weather(C, STORM);
    random_bytes(bytes, sizeof bytes);
    for (size_t i = 0; i < MESSAGES; i++)
        MUST(ambit_client_send_message(C->api, E, bytes, i == 7 ? sizeof bytes - 1 : i));
    ck_assert_int_eq(ambit_client_send_message(C->api, E, bytes, sizeof bytes), AMBIT_ELIMIT);
    MUST(ambit_client_send_message(C->api, 0, "seat", 4));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_MESSAGE));
    settle();
    ck_assert_uint_eq(count_news(shop, AMBIT_WORKER_MESSAGE), MESSAGES);
    for (size_t i = 0; i < MESSAGES; i++) {
        const worker_news_t *message = nth_news(shop, AMBIT_WORKER_MESSAGE, i);
        ck_assert(message->player == PLAYER && message->entity == E && !message->trusted);
        ck_assert_uint_eq(message->data_size, i == 7 ? sizeof bytes - 1 : i);
        ck_assert(!i || !memcmp(message->data, bytes, message->data_size));
    }
}

START_TEST(message_to_an_unseen_entity_goes_nowhere) {
    stage();
    spawn(W, E, 5, 0);
    hide_from(W, E, PLAYER);
    settle();
    MUST(ambit_client_send_message(C->api, E, "hello", 5));
    settle();
    ck_assert_uint_eq(count_news(W, AMBIT_WORKER_MESSAGE), 0);
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[REFUSED_client_input], 1);
}

START_TEST(kicked_client_learns_the_reason_under_loss_and_may_log_in_again) {
    stage_with_avatar();
    C->down.drop_next = 3;
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "be nice"));
    RUN_UNTIL(C->journal.closed);
    const ambit_client_event_t *closed = &nth_heard(C, AMBIT_CLIENT_CLOSED, 0)->event;
    ck_assert_int_eq(closed->error, AMBIT_EKICKED);
    ck_assert_ptr_nonnull(strstr(closed->text, "be nice"));
    ck_assert_int_eq(nth_news(W, AMBIT_WORKER_PLAYER_LEFT, 0)->error, AMBIT_EKICKED);
    ck_assert(sees(join(free_claims(PLAYER)), AVATAR));
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_test(tests, worker_hears_of_a_join_with_the_claims_and_of_the_leave);
    tcase_add_test(tests, nothing_reaches_a_client_before_the_game_accepts_it);
    tcase_add_test(tests, client_that_comes_before_any_worker_waits_for_one);
    tcase_add_test(tests, seat_goes_to_the_worker_whose_area_is_nearest_to_the_start);
    tcase_add_test(tests, each_instance_has_one_host_across_gateways_and_as_workers_come);
    tcase_add_test(tests, default_focus_is_the_start_and_then_the_avatar);
    tcase_add_test(tests, input_arrives_once_and_in_order_and_comes_back_with_its_exact_pose);
    tcase_add_test(tests, input_carries_the_time_that_the_client_was_showing);
    tcase_add_test(tests, input_reaches_the_worker_of_an_owned_vehicle_and_of_no_other_entity);
    tcase_add_test(tests, messages_reach_the_entitys_worker_in_order_stamped_with_the_sender);
    tcase_add_test(tests, message_to_an_unseen_entity_goes_nowhere);
    tcase_add_test(tests, kicked_client_learns_the_reason_under_loss_and_may_log_in_again);
}
