// Stories whose frames are the seeds. Each starts from the scene in which they will be fed.
#include "tests/fuzz/support/frames.h"

#include "gateway/core/inspect/whereabouts.h"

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

static void send_back_while_giving(void) {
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

static void reuse_an_id_between_events(void) {
    emit_from(W, F, 1);
    destroy(W, E);
    spawn(W, E, 15, 0);
    spawn_child(W, F, E, 2, 0);
    set_text(W, F, 2, "ghost");
    emit_from(W, F, 2);
    destroy(W, F);
    emit_from(W, E, 3);
}

static void change_the_players_past(void) {
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, &(uint64_t){4}, 1));
    move(W, AVATAR, 9, 9);
    emit_from(W, F, 1);
    run_ticks(2);
    destroy(W, E);
    run_ticks(2);
    spawn(W, E, 15, 0);
}

// The gateway must lose the link to ask for a replay. The frames go on from the new link's proofs.
static void replay_after_a_cut(void) {
    cut_link(W, NULL);
    RUN_UNTIL(!is_linked(W));
    W->paused = true;
    emit_from(W, F, 1);
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, &(uint64_t){4}, 1));
    MUST(ambit_worker_commit(W->api, 0));
    destroy(W, E);
    W->paused = false;
    greet_after_proofs();
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_EVENT));
}

static void resume_a_kicked_seat(void) {
    change_the_players_past();
    restart_gateway(G);
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "idle"));
    RUN_UNTIL(!is_linked(W));
    greet_after_proofs();
    RUN_UNTIL(count_heard(C, AMBIT_CLIENT_CLOSED));
}

// The taker loses its link before it has read the offer. What opens its next link is left out of the seed.
static void take_the_avatar_back(sim_worker_t *giver, sim_worker_t *taker) {
    RUN_UNTIL(worker_status(giver).peers == 2 && ambit_worker_holds(giver->api, AVATAR));
    speak();
    taker->paused = true;
    MUST(ambit_worker_hand_over(giver->api, AVATAR, taker->name, NULL, 0));
    run_ticks(2);
    size_t recorded = recording->count;
    cut_link(taker, NULL);
    RUN_UNTIL(worker_status(giver).handovers_returned_total);
    taker->paused = false;
    giver->paused = true;
    RUN_UNTIL(!is_linked(taker));
    RUN_UNTIL(is_linked(taker));
    if (taker == W)
        recording->count = recorded;
    giver->paused = false;
    run_ticks(5);
}

static void claim_from_a_lost_taker(void) {
    take_the_avatar_back(W, add_worker("third"));
}

static void answer_a_claim(void) {
    sim_worker_t *third = add_worker("third");
    RUN_UNTIL(worker_status(W).peers == 2);
    MUST(ambit_worker_hand_over(W->api, AVATAR, "third", NULL, 0));
    RUN_UNTIL(ambit_worker_holds(third->api, AVATAR));
    recording->count = 0; // so that the W which is fed keeps its avatar, and has a copy to contest
    speak();
    take_the_avatar_back(third, W);
}

static void command(const char *text) {
    MUST(ambit_client_send_message(C->api, 0, text, strlen(text)));
    run_ticks(3);
}

static void kick_after_an_event(void) {
    speak();
    command("group");
    command("destroy");
    command("kick");
    emit_from(W, F, 1);
    MUST(ambit_worker_kick(W->api, NULL, PLAYER, "asked"));
}

static void move_on_command(void) {
    command("move");
    MUST(ambit_worker_move_player(W->api, NULL, PLAYER, "other", at(0, 0), NULL, 0));
    run_ticks(5);
}

static void say_goodbye(void) {
    speak();
    quit_client(C);
}

static void forward_a_goodbye(void) {
    sim_worker_t *third = add_worker("third");
    RUN_UNTIL(worker_status(W).peers == 2);
    MUST(ambit_worker_hand_over(W->api, AVATAR, "third", NULL, 0));
    RUN_UNTIL(ambit_worker_holds(third->api, AVATAR));
    speak();
    W->idle = true; // so that the gateway still takes the giver for the holder
    MUST(ambit_worker_hand_over(third->api, AVATAR, "first", NULL, 0));
    RUN_UNTIL(ambit_worker_holds(W->api, AVATAR));
    quit_client(C);
    RUN_UNTIL(count_news(W, AMBIT_WORKER_PLAYER_LEFT));
}

static void log_in_twice(void) {
    speak();
    join(claims_in_world(PLAYER, "default"));
    join(claims_in_world(PLAYER, "other"));
}

static void patch_a_field(void) {
    set_text(W, E, 1, "a sword, a shield, three apples, a rope and a lantern");
    run_ticks(2);
    set_text(W, E, 1, "a sword, a shield, seven apples, a rope and a lantern");
    run_ticks(2);
    set_text(W, E, 1, "a sword, seven apples, a rope and a lantern, lit");
    MUST(ambit_worker_set_flags(W->api, E, 1));
    run_ticks(2);
    set_text(W, E, 1, "a sword, seven apples, a rope and a lantern");
}

static void rule_by_kind(void) {
    const uint16_t kinds[] = {0, 5, 6};
    MUST(ambit_worker_set_kind_rules(W->api, NULL, kinds, 1,
                                     &(ambit_kind_rules_t){sizeof(ambit_kind_rules_t), .range_m = 20}));
    MUST(ambit_worker_set_kind_rules(
        W->api, NULL, kinds + 1, 2,
        &(ambit_kind_rules_t){sizeof(ambit_kind_rules_t), 300, 2, 9, 1, .tiers = {{5, 2}}}));
    MUST(ambit_worker_set_kind(W->api, E, 5));
    MUST(ambit_worker_set_narrow_foci(
        W->api, NULL, PLAYER, &(ambit_narrow_focus_t){follow(0, 90), 0.2, {1, 0, 0}, kinds, 3, 2}, 1));
    MUST(ambit_worker_set_max_cone(W->api, NULL, PLAYER, 300, 0.1));
    run_ticks(3);
    LOOK(C, disc(200, 0, 50));
}

static void meet_another_gateway(void) {
    strcpy(fleet.gateway_options.identity.urls, "wss://a.example/play,ws://[::1]:7400");
    sim_gateway_t *other = add_gateway();
    RUN_UNTIL(gateway_is_known(other->core));
    sim_client_t *client = add_client_with(free_claims(PLAYER + 1), other, ambit_client_defaults());
    RUN_UNTIL(is_complete(client));
    RUN_UNTIL(!gateway_locate(G->core, PLAYER + 1).is_pending);
    run_for(1);
    drain_gateway(other, 100);
    run_ticks(2);
    stop_gateway(other);
}

static void count_by_cell(void) {
    MUST(ambit_worker_set_counts(W->api, NULL, PLAYER, true));
    hide_from(W, F, PLAYER);
    LOOK(C, disc(0, 0, 50000));
    RUN_UNTIL(ambit_client_counts(C->api, NULL, 0));
    move(W, E, 9000, 0);
    run_ticks(6);
    LOOK(C, disc(9000, 0, 3000));
    run_ticks(30);
}

static void give_occluders(void) {
    const ambit_vec3f_t corners[] = {{0, -9, -9}, {0, 9, -9}, {0, 9, 9}, {0, -9, 9}};
    ambit_kind_rules_t rules = ambit_kind_rules_defaults();
    rules.needs_sight = true;
    rules.speed_mps = rules.body_height_m = rules.hearing_m = 1;
    MUST(ambit_worker_set_kind_rules(W->api, NULL, &(uint16_t){0}, 1, &rules));
    ambit_occluder_t occluder = {sizeof occluder,
                                 .position = {3, 0, -1},
                                 .rotation = {0, 0, 0, 1},
                                 .half_size = {1, 2, 3},
                                 .vertices = corners,
                                 .indices = (const uint32_t[]){0, 1, 2, 0, 2, 3},
                                 .vertex_count = 4,
                                 .triangle_count = 2,
                                 .heights = (const float[]){0, 9, 0, 0, 9, 0},
                                 .columns = 3,
                                 .rows = 2,
                                 .spacing_m = 2};
    for (occluder.shape = AMBIT_OCCLUDER_BOX; occluder.shape <= AMBIT_OCCLUDER_HEIGHTS; occluder.shape++)
        MUST(ambit_worker_set_occluder(W->api, NULL, occluder.shape, &occluder));
    MUST(ambit_worker_set_groups(W->api, NULL, PLAYER, &(uint64_t){4}, 1));
    MUST(ambit_worker_set_team(W->api, F, 4, true));
    run_ticks(3);
    MUST(ambit_worker_open_occluder(W->api, NULL, 1, true));
    MUST(ambit_worker_remove_occluder(W->api, NULL, 2));
    move(W, E, 20, 0);
}

// A kept family, an avatar with its seat, and a seat without an avatar all leave.
static void retire_on_command(void) {
    sim_worker_t *third = add_worker("third");
    W->makes_avatars = false;
    sim_client_t *spectator = add_client_with(free_claims(PLAYER + 1), G, ambit_client_defaults());
    RUN_UNTIL(is_complete(spectator) && worker_status(W).peers == 2);
    MUST(ambit_worker_keep(W->api, E, true));
    command("retire");
    MUST(ambit_worker_retire(W->api, "third"));
    RUN_UNTIL(count_news(W, AMBIT_WORKER_RETIRED) && worker_status(third).players == 2);
}

// Returns a worker that has the player's seat, and has destroyed its avatar.
static sim_worker_t *leave_a_lone_seat_with_third(void) {
    sim_worker_t *third = add_worker("third");
    RUN_UNTIL(worker_status(W).peers == 2);
    MUST(ambit_worker_hand_over(W->api, AVATAR, "third", NULL, 0));
    RUN_UNTIL(ambit_worker_holds(third->api, AVATAR));
    destroy(third, AVATAR);
    run_ticks(2);
    return third;
}

static void succeed_a_retiring_worker(void) {
    sim_worker_t *third = leave_a_lone_seat_with_third();
    spawn(third, 3, 20, 0);
    MUST(ambit_worker_keep(third->api, 3, true));
    speak();
    MUST(ambit_worker_retire(third->api, NULL));
    RUN_UNTIL(count_news(third, AMBIT_WORKER_RETIRED) && worker_status(W).players);
    kill_worker(third);
}

// As in take_the_avatar_back, the opening of the taker's next link is left out.
static void answer_a_claim_for_a_lone_seat(void) {
    sim_worker_t *third = leave_a_lone_seat_with_third();
    W->paused = true;
    MUST(ambit_worker_retire(third->api, "first"));
    RUN_UNTIL(!worker_status(third).players);
    run_ticks(2);
    size_t recorded = recording->count;
    cut_link(W, NULL);
    RUN_UNTIL(worker_status(third).players);
    W->paused = false;
    third->paused = true;
    RUN_UNTIL(!is_linked(W));
    RUN_UNTIL(is_linked(W));
    recording->count = recorded;
    third->paused = false;
    run_ticks(5);
}

bool record_frames(unsigned number, amb_buffer_t *seed, link_end_t end) {
    static void (*const stories[])(void) = {change_entities,
                                            serve_the_player,
                                            hand_over_and_back,
                                            give_what_w_lacks,
                                            come_and_go,
                                            answer_a_join,
                                            send_back_while_giving,
                                            open_as_stranger,
                                            greet_after_proofs,
                                            send_a_false_record,
                                            reuse_an_id_between_events,
                                            replay_after_a_cut,
                                            resume_a_kicked_seat,
                                            claim_from_a_lost_taker,
                                            answer_a_claim,
                                            kick_after_an_event,
                                            move_on_command,
                                            say_goodbye,
                                            forward_a_goodbye,
                                            log_in_twice,
                                            patch_a_field,
                                            rule_by_kind,
                                            meet_another_gateway,
                                            count_by_cell,
                                            give_occluders,
                                            retire_on_command,
                                            succeed_a_retiring_worker,
                                            answer_a_claim_for_a_lone_seat};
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
