// The limits of a worker's link. In a loop test, _i is 0 at the limit and 1 just past it.
#include "gateway/core/state.h"
#include "tests/limits/rig/forgery.h"

enum { KIB = 1024, MIB = 1024 * KIB };

static void expect(int is_past, refusal_t reason, const char *limit) {
    if (is_past)
        assert_refused(reason, limit);
    else
        assert_taken();
}

static char *name_of_length(const char *start, size_t length) {
    static char name[100];
    memset(name, 'n', length);
    memcpy(name, start, strlen(start));
    name[length] = 0;
    return name;
}

static size_t name_length;

static bool lengthen_name(Amb__Link__ToGateway *message) {
    if (message->body_case == AMB__LINK__TO_GATEWAY__BODY_HELLO)
        message->hello->name = name_of_length("", name_length);
    return true;
}

START_TEST(workers_name_has_63_bytes) {
    stage_servers();
    name_length = 63 + (size_t)_i;
    sim_worker_t *second = add_worker("second");
    wiring(second, G)->edit_to_gateway = lengthen_name;
    RUN_UNTIL(is_linked(second) || worker_status(second).permanent);
    ck_assert_uint_eq(refusals(REFUSED_worker_protocol), (size_t)_i);
    ck_assert(_i ? strstr(worker_status(second).error_text, "63") != NULL : is_linked(second));
}

static void declare(char **names, size_t count) {
    static Amb__Link__Declaration worlds[4097], *list[4097];
    for (size_t i = 0; i < count; i++) {
        amb__link__declaration__init(list[i] = &worlds[i]);
        worlds[i].world = names[i];
    }
    Amb__Link__Declare message = AMB__LINK__DECLARE__INIT;
    message.worlds = list;
    message.n_worlds = count;
    forge(AMB__LINK__TO_GATEWAY__BODY_DECLARE, &message);
}

// The library must know a world too, or it would end the link on hearing that world's terms.
static void declare_to_library(const char *name, int is_past) {
    ambit_worker_world_t world = ambit_worker_world_defaults();
    world.name = name;
    int error = ambit_worker_declare(W->api, &world);
    ck_assert(is_past ? error < 0 : error == 0);
}

START_TEST(worlds_name_has_63_bytes) {
    stage_for_forgery();
    char *name = name_of_length("default/", 63 + (size_t)_i);
    declare_to_library(name, _i);
    declare((char *[]){"default", name}, 2);
    expect(_i, REFUSED_worker_world, "63");
}

START_TEST(worker_declares_4096_worlds) {
    static char names[4097][16], *list[4097] = {"default"};
    stage_for_forgery();
    for (int i = 1; i < 4096 + _i; i++) {
        snprintf(list[i] = names[i], sizeof names[i], "default/%d", i);
        declare_to_library(names[i], i == 4096);
    }
    declare(list, 4096 + (size_t)_i);
    expect(_i, REFUSED_worker_world, "4096");
}

START_TEST(frame_has_16_mib) {
    stage_for_forgery();
    forge_padded(&(Amb__Link__ToGateway)AMB__LINK__TO_GATEWAY__INIT, (size_t)16 * MIB + (size_t)_i);
    expect(_i, REFUSED_worker_protocol, "16777216");
}

// Each takes two bytes in the frame, and about 100 unpacked.
START_TEST(frame_unpacks_into_256_mib) {
    stage_for_forgery();
    size_t count = _i ? 2800000 : 1400000;
    Amb__Link__Changes empty = AMB__LINK__CHANGES__INIT;
    Amb__Link__Removal removal = AMB__LINK__REMOVAL__INIT;
    empty.n_removals = count;
    empty.removals = allocate_zeroed(count * sizeof *empty.removals);
    for (size_t i = 0; i < count; i++)
        empty.removals[i] = &removal;
    forge_changes(empty, false);
    free(empty.removals);
    expect(_i, REFUSED_worker_protocol, "256 MiB");
}

static worker_t *open_stranger(void) {
    heap_t *heap = use_heap(&G->heap);
    worker_t *stranger = gateway_worker_open(G->core, NULL, "stranger", G->core->now_ns);
    use_heap(heap);
    return stranger;
}

static bool was_told(worker_t *stranger, const char *text) {
    const uint8_t *output;
    size_t size = gateway_worker_output(stranger, &output);
    return memmem(output, size, text, strlen(text));
}

START_TEST(frame_has_4_kib_before_the_secret_is_proved) {
    stage_servers();
    worker_t *stranger = open_stranger();
    heap_t *heap = use_heap(&G->heap);
    amb_writer_t header =
        amb_writer(gateway_worker_input(stranger, AMB_FRAME_HEADER_BYTES), AMB_FRAME_HEADER_BYTES);
    amb_write_u32(&header, 4 * KIB + (uint32_t)_i);
    gateway_worker_received(G->core, stranger, AMB_FRAME_HEADER_BYTES, G->core->now_ns);
    use_heap(heap);
    ck_assert_int_eq(was_told(stranger, "4096"), _i);
    ck_assert_uint_eq(refusals(REFUSED_worker_protocol), (size_t)_i);
}

START_TEST(oldest_link_without_the_secret_makes_way_past_256_spare_ones) {
    fleet.gateway_options.limits.workers = 1;
    stage_servers();
    worker_t *oldest = open_stranger();
    run_ticks(2);
    for (int i = 1; i < 256 + _i; i++)
        ck_assert(open_stranger());
    ck_assert_int_eq(was_told(oldest, "256"), _i);
    ck_assert_uint_eq(refusals(REFUSED_worker_limit), (size_t)_i);
    ck_assert(is_linked(W));
}

START_TEST(seat_has_16_groups_64_pins_and_8_foci) {
    stage_for_forgery();
    uint64_t ids[65];
    Amb__Link__Focus focus = AMB__LINK__FOCUS__INIT, *foci[9];
    focus.kind = AMB__LINK__FOCUS_KIND__FOCUS_KIND_DISC;
    focus.radius_m = 1;
    for (size_t i = 0; i < 65; i++) {
        ids[i] = i + 1;
        foci[i % 9] = &focus;
    }
    Amb__Link__Claims claims = AMB__LINK__CLAIMS__INIT;
    Amb__Link__Seat seat = AMB__LINK__SEAT__INIT;
    seat.player = PLAYER;
    seat.session = answers.session;
    seat.number = 1;
    seat.claims = &claims;
    claims.groups = seat.pins = ids;
    seat.foci = foci;
    claims.n_groups = 16 + (_i == 1);
    seat.n_pins = 64 + (_i == 2);
    seat.n_foci = 8 + (_i == 3);
    forge_changes((Amb__Link__Changes){.seats = (Amb__Link__Seat *[]){&seat}, .n_seats = 1}, false);
    expect(_i, REFUSED_entity_value, "16 groups, 64 pins and 8 foci");
}

START_TEST(move_carries_64_kib) {
    static uint8_t data[64 * KIB + 1];
    stage_for_forgery();
    declare_to_library("default/2", false);
    settle();
    size_t size = (size_t)64 * KIB + (size_t)_i;
    int error = ambit_worker_move_player(W->api, NULL, PLAYER, "default/2", at(0, 0), data, size);
    ck_assert_int_eq(error, _i ? AMBIT_ELIMIT : 0);
    Amb__Link__Move move = AMB__LINK__MOVE__INIT;
    move.world = "default";
    move.to_world = "default/2";
    move.player = PLAYER;
    move.session = answers.session;
    move.data = (ProtobufCBinaryData){size, data};
    if (_i)
        forge(AMB__LINK__TO_GATEWAY__BODY_MOVE, &move);
    expect(_i, REFUSED_entity_value, "64 KiB");
    ck_assert(_i || nth_news(W, AMBIT_WORKER_PLAYER_JOINED, 1)->data_size == size);
}

START_TEST(worker_is_told_of_64_rejections_in_a_commit) {
    stage_for_forgery();
    Amb__Link__Entity entities[65];
    for (size_t i = 0; i < 65; i++)
        entities[i] = plain_entity(0);
    forge_entities(entities, 64 + (size_t)_i);
    run_ticks(2);
    ck_assert_uint_eq(answers.rejections, 64);
    ck_assert_uint_eq(refusals(REFUSED_entity_value), 64 + (size_t)_i);
}

static bool has_come_back;

static bool note_return(Amb__Link__ToWorker *message) {
    has_come_back |= message->body_case == AMB__LINK__TO_WORKER__BODY_RELAY && message->relay->undeliverable;
    return message->body_case != AMB__LINK__TO_WORKER__BODY_RELAY;
}

START_TEST(relay_may_fill_half_of_its_receivers_queue) {
    static uint8_t body[32 * KIB + 1];
    fleet.gateway_options.limits.worker_queue_bytes = 64 * KIB;
    stage_servers();
    wiring(W, G)->edit_to_worker = note_return;
    run_ticks(2);
    Amb__Link__Relay relay = AMB__LINK__RELAY__INIT;
    relay.to = W->name;
    relay.body = (ProtobufCBinaryData){(size_t)32 * KIB + (size_t)_i, body};
    has_come_back = false;
    forge(AMB__LINK__TO_GATEWAY__BODY_RELAY, &relay);
    run_ticks(2);
    ck_assert_int_eq(has_come_back, _i);
    ck_assert_uint_eq(refusals(REFUSED_relay), (size_t)_i);
}

START_TEST(worker_whose_game_takes_no_events_unlinks_and_holds_up_no_join) {
    static uint8_t message[64 * KIB];
    G = add_gateway();
    ambit_worker_options_t options = worker_options("first");
    options.max_queued_bytes = (size_t)128 * KIB;
    W = add_worker_with(options);
    C = join(free_claims(PLAYER));
    sim_worker_t *second = add_worker("second");
    RUN_UNTIL(is_linked(second));
    W->paused = true; // from here on the test is its game
    for (int i = 0; i < 4; i++)
        MUST(ambit_client_send_message(C->api, 0, message, sizeof message));
    sim_client_t *newcomer = NULL;
    for (int tick = 0; tick < 400 && !(newcomer && is_complete(newcomer)); tick++, run_ticks(1)) {
        heap_t *heap = use_heap(&W->heap);
        ambit_worker_poll(W->api);
        MUST(ambit_worker_commit(W->api, 0));
        use_heap(heap);
        newcomer = tick == 80 ? add_client(free_claims(PLAYER + 1)) : newcomer;
    }
    ck_assert(is_complete(newcomer));
    ck_assert_int_eq(worker_status(W).error, AMBIT_ESLOW);
    W->paused = false;
    RUN_UNTIL(is_linked(W));
}

void add_tests(TCase *tests) {
    cap_memory_and_time(512, 60);
    use_fleet(tests);
    tcase_add_loop_test(tests, workers_name_has_63_bytes, 0, 2);
    tcase_add_loop_test(tests, worlds_name_has_63_bytes, 0, 2);
    tcase_add_loop_test(tests, worker_declares_4096_worlds, 0, 2);
    tcase_add_loop_test(tests, frame_has_16_mib, 0, 2);
    tcase_add_loop_test(tests, frame_unpacks_into_256_mib, 0, 2);
    tcase_add_loop_test(tests, frame_has_4_kib_before_the_secret_is_proved, 0, 2);
    tcase_add_loop_test(tests, oldest_link_without_the_secret_makes_way_past_256_spare_ones, 0, 2);
    tcase_add_loop_test(tests, seat_has_16_groups_64_pins_and_8_foci, 0, 4);
    tcase_add_loop_test(tests, move_carries_64_kib, 0, 2);
    tcase_add_loop_test(tests, worker_is_told_of_64_rejections_in_a_commit, 0, 2);
    tcase_add_loop_test(tests, relay_may_fill_half_of_its_receivers_queue, 0, 2);
    tcase_add_test(tests, worker_whose_game_takes_no_events_unlinks_and_holds_up_no_join);
}
