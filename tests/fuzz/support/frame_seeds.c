// Stories whose frames are the seeds. Each starts from the scene in which they will be fed.
#include "tests/fuzz/support/frames.h"

static amb_buffer_t *recording;

static bool keep(const ProtobufCMessage *message) {
    amb_buffer_t frame = {0};
    MUST(amb_append_frame(&frame, message));
    append_record(recording, 1, frame.items + AMB_FRAME_HEADER_BYTES, frame.count - AMB_FRAME_HEADER_BYTES);
    amb_array_free(&frame);
    return true;
}

static bool keep_to_gateway(Amb__Link__ToGateway *message) {
    return keep(&message->base);
}

static bool keep_to_worker(Amb__Link__ToWorker *message) {
    return keep(&message->base);
}

static void change_entities(void) {
    move(W, E, 12, 0);
    emit_from(W, E, 5);
    set_text(W, F, 3, "other");
    restrict_to(W, F, 4);
    spawn(W, 3, 70, 0);
    MUST(ambit_worker_set_range(W->api, 3, 500));
    LOOK(C, disc(60, 60, 100), follow(E, 10));
    run_ticks(2);
    MUST(ambit_worker_set_parent(W->api, F, 3, NULL));
    destroy(W, E);
}

static void serve_the_player(void) {
    MUST(ambit_client_send_input(C->api, 0, "up", 2));
    MUST(ambit_client_send_message(C->api, E, "use", 3));
    MUST(ambit_worker_set_pins(W->api, NULL, PLAYER, &(uint64_t){E}, 1));
    MUST(ambit_worker_set_foci(W->api, NULL, PLAYER,
                               &(ambit_focus_t){.kind = AMBIT_FOCUS_DISC, .radius_m = 9}, 1));
    MUST(ambit_worker_request_token(W->api, NULL));
    run_ticks(3);
    MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "other", at(0, 0), "bag", 3));
}

static void hand_over_and_back(void) {
    sim_worker_t *third = add_worker("third");
    RUN_UNTIL(worker_status(W).peers == 2);
    MUST(ambit_worker_hand_over(W->api, AVATAR, "third", "hp", 2));
    RUN_UNTIL(ambit_worker_holds(third->api, AVATAR));
    run_ticks(2);
    MUST(ambit_worker_hand_over(third->api, AVATAR, "first", "hp", 2));
}

static void come_and_go(void) {
    join(free_claims(PLAYER + 1));
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "idle"));
    run_ticks(2);
    ambit_worker_world_t instances = ambit_worker_world_defaults();
    instances.name = "default/*";
    instances.area = &(ambit_box_t){{0, 0, 0}, {50, 50, 50}};
    MUST(ambit_worker_declare(W->api, &instances));
    run_ticks(2);
    join(claims_in_world(PLAYER + 2, "default/1"));
}

static void give_what_w_lacks(void) {
    sim_worker_t *third = add_worker("third");
    spawn(third, 3, 20, 0);
    spawn_child(third, 4, 3, 1, 0);
    set_text(third, 4, 1, "cargo");
    RUN_UNTIL(worker_status(W).peers == 2);
    MUST(ambit_worker_hand_over(third->api, 3, "first", "hp", 2));
}

static void answer_a_join(void) {
    add_company();
    recording->count = 0;
    run_ticks(4);
    replace_number(recording->items, recording->count, latest_session(), LATEST_SESSION);
    if (recording->count)
        recording->items[0] |= FRAME_IN_COMPANY;
}

static void forward_while_giving(void) {
    sim_worker_t *third = add_worker("third");
    RUN_UNTIL(worker_status(W).peers == 2);
    third->paused = true;
    MUST(ambit_worker_hand_over(W->api, AVATAR, "third", NULL, 0));
    MUST(ambit_client_send_input(C->api, 0, "up", 2));
    MUST(ambit_client_send_message(C->api, 0, "use", 3));
    run_ticks(2);
    restart_worker(third);
}

static void link_anew(void) {
    cut_link(W, NULL);
    RUN_UNTIL(!is_linked(W));
    recording->count = 0;
    RUN_UNTIL(is_linked(W));
}

static void open_as_stranger(void) {
    link_anew();
    recording->items[0] |= FRAME_FROM_STRANGER;
}

static void greet_after_proofs(void) {
    link_anew();
    amb_reader_t input = amb_reader(recording->items, recording->count);
    amb_link_side_t receiver = wiring(W, G)->edit_to_gateway ? AMB_SIDE_GATEWAY : AMB_SIDE_WORKER;
    fuzz_record_t skipped;
    for (size_t clear = wiretap_to(receiver).clear_frames; clear; clear--)
        EXPECT(next_record(&input, &skipped));
    amb_array_erase(recording, 0, recording->count - amb_reader_left(&input));
    recording->items[0] |= FRAME_AFTER_PROOFS;
}

static void send_a_false_record(void) {
    static const uint8_t record[AMB_RECORD_OVERHEAD_BYTES + 1] = {AMB_RECORD_TAG_BYTES + 1};
    append_record(recording, FRAME_UNSEALED | 1, record, sizeof record);
}

bool record_frames(unsigned number, amb_buffer_t *seed, link_end_t end) {
    static void (*const stories[])(void) = {
        change_entities, serve_the_player,     hand_over_and_back, give_what_w_lacks,  come_and_go,
        answer_a_join,   forward_while_giving, open_as_stranger,   greet_after_proofs, send_a_false_record};
    if (number >= sizeof stories / sizeof *stories)
        return false;
    begin_scene();
    recording = seed;
    if (end == AT_GATEWAY)
        wiring(W, G)->edit_to_gateway = keep_to_gateway;
    else
        wiring(W, G)->edit_to_worker = keep_to_worker;
    stories[number]();
    run_ticks(5);
    end_scene();
    return true;
}
