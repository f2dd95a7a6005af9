// Payloads and stream messages from a client that holds a good token, as a gateway reads them, and
// the queries of the live map. Whatever the client says, it learns no secret.
#include "tests/fuzz/support/bystanders.h"

#include "client_api/client.h"
#include "proto/tags.h"

// An action's low bits are a message's type, or one of three others. Only the first record can leash.
enum { ACTION_TYPE = 7, WHOLE_PAYLOAD = 0, RESUME = 6, HTTP_QUERY = 7, ACTION_TICK = 8, ACTION_LEASHED = 16 };
enum { MAX_RECORDS = 40, HIDDEN = 3, DISTANT = 4, RESUME_STEPS = 20 };

static const char SECRET[] = "not for the client";
static bool leashed;

static void send_payload(amb_connection_t *connection, const fuzz_record_t *record) {
    if (record->size && record->size <= AMB_PAYLOAD_BYTES)
        connection->ops->send(connection->transport, record->bytes, record->size, amb_client_now_ns(C->api));
}

// Nothing that the client says may reach an entity that it does not own or see.
static void check_worker_event(sim_worker_t *worker, const ambit_worker_event_t *event) {
    (void)worker;
    if (event->type == AMBIT_WORKER_INPUT)
        EXPECT(event->player == PLAYER && event->entity == AVATAR && event->input &&
               event->data_size <= AMBIT_CLIENT_MAX_INPUT_BYTES);
    if (event->type == AMBIT_WORKER_MESSAGE)
        EXPECT(event->player == PLAYER && !event->trusted && event->entity != HIDDEN &&
               (!leashed || event->entity != DISTANT));
}

// One entity is not for the client's groups. Another is further than a leash and a radius reach.
static void keep_secrets(void) {
    spawn(W, HIDDEN, 5, 0);
    set_text(W, HIDDEN, 0, SECRET);
    restrict_to(W, HIDDEN, 1);
    spawn(W, DISTANT, 300, 0);
    MUST(ambit_worker_set_field(W->api, E, 1, AMBIT_AUDIENCE_OWNER, 0, SECRET, strlen(SECRET)));
    if (leashed) {
        set_text(W, DISTANT, 0, SECRET);
        MUST(ambit_worker_set_free_focus(W->api, NULL, PLAYER, false));
        MUST(ambit_worker_set_max_radius(W->api, NULL, PLAYER, 100));
    }
    MUST(ambit_worker_set_counts(W->api, NULL, PLAYER, !leashed));
    forbid_on_the_wire(C, SECRET);
    W->on_event = check_worker_event;
    run_ticks(1);
}

static void emit_secret(ambit_target_t target, uint64_t id, uint64_t group) {
    ambit_emission_t emission = ambit_emission_defaults();
    emission.target = target;
    emission.id = id;
    emission.group = group;
    emission.data = SECRET;
    emission.data_size = strlen(SECRET);
    MUST(ambit_worker_emit(W->api, &emission));
}

// The worker's history, from which HEARD may ask for anything.
static void emit_events(void) {
    emit_from(W, E, 1);
    emit_secret(AMBIT_TO_VIEWERS, HIDDEN, 0);
    emit_secret(AMBIT_TO_VIEWERS, E, 1);
    if (leashed)
        emit_secret(AMBIT_TO_VIEWERS, DISTANT, 0);
}

// A gateway reads HEARD only after the first WORLD of a resumed connection, so the record must get there
// before the library's own. Its first source is taken relative to the worker's, which no fuzzer could guess.
static void resume_and_say_heard(const fuzz_record_t *record) {
    amb_session_t *session = &C->api->session;
    session->current->asked_to_move = true;
    for (int i = 0; i < RESUME_STEPS && !(session->candidate && session->candidate->outgoing.sent); i++)
        fleet_step();
    if (!session->candidate)
        return;
    C->paused = true;
    emit_events();
    run_ticks(4);
    C->paused = false;
    const amb_cursors_t *cursors = &C->api->replica.cursors;
    amb_reader_t given = amb_reader(record->bytes, record->size);
    uint8_t source[8];
    amb_writer_t head = amb_writer(source, sizeof source);
    if (record->size >= sizeof source)
        amb_write_u64(&head, amb_read_u64(&given) ^ (cursors->count ? cursors->items[0].source : 0));
    size_t size = amb_writer_size(&head);
    EXPECT(amb_stream_write(&session->candidate->outgoing, AMB_MESSAGE_HEARD, source, size,
                            record->bytes + size, record->size - size));
    run_ticks(4);
}

// The library closes on a receipt for a message that it has not sent, so it is made to think that it has.
static void expect_receipt(const fuzz_record_t *record) {
    amb_outbox_t *outbox = &C->api->session.outbox;
    amb_reader_t body = amb_reader(record->bytes, record->size);
    amb_game_message_t message = amb_read_game_message(&body);
    if (body.failed || message.number <= outbox->last_number || outbox->next < outbox->messages.count)
        return;
    outbox->last_number = message.number - 1;
    EXPECT(!amb_outbox_add(outbox, &C->api->replica, message.entity, message.data, message.size));
    outbox->messages.items[outbox->next].sent_ns = amb_client_now_ns(C->api);
    outbox->messages.items[outbox->next++].tag = message.tag ? message.tag : AMB_UNKNOWN_TAG;
}

static void act(amb_connection_t *connection, const fuzz_record_t *record) {
    uint8_t type = record->action & ACTION_TYPE;
    if (type == HTTP_QUERY) {
        amb_reader_t text = amb_reader(record->bytes, record->size);
        char *query = take_text(&text, 0);
        inspect(query);
        free(query);
    } else if (type == WHOLE_PAYLOAD) {
        send_payload(connection, record);
    } else if (type == RESUME) {
        resume_and_say_heard(record);
    } else {
        if (type == AMB_MESSAGE_MESSAGE)
            expect_receipt(record);
        EXPECT(amb_stream_write(&connection->outgoing, type, record->bytes, record->size, NULL, 0));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    begin_scene();
    leashed = size && *data & ACTION_LEASHED;
    keep_secrets();
    emit_events();
    run_ticks(2);
    amb_reader_t input = amb_reader(data, size);
    fuzz_record_t record;
    for (int i = 0; i < MAX_RECORDS && C->api->session.current && next_record(&input, &record); i++) {
        act(C->api->session.current, &record);
        move(W, E, i, 0);
        run_ticks(record.action & ACTION_TICK ? 1 : 0);
    }
    run_ticks(4);
    end_scene();
    return 0;
}

static void append_foci(amb_buffer_t *seed, uint8_t action) {
    const amb_focus_t foci[] = {
        {AMBIT_FOCUS_DISC, .center = {250, 0, 2}, .radius_m = 80},
        {AMBIT_FOCUS_FOLLOW, .entity = E, .radius_m = 20},
        {AMBIT_FOCUS_BOX, .box = box(-9, -9, 9, 9).box},
        {AMBIT_FOCUS_FOLLOW, .radius_m = 90,
         .narrowing = {.half_angle_rad = 0.3, .interval = 4, .run_count = 1, .runs = {{0, 9}}}},
    };
    uint8_t bytes[AMB_PAYLOAD_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_varint(&body, 1);
    amb_write_u8(&body, sizeof foci / sizeof *foci);
    for (size_t i = 0; i < sizeof foci / sizeof *foci; i++)
        amb_write_focus(&body, &foci[i]);
    append_record(seed, AMB_MESSAGE_FOCI | action, bytes, amb_writer_size(&body));
}

static void append_sections(amb_buffer_t *seed) {
    uint8_t bytes[AMB_PAYLOAD_BYTES];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_input_writer_t inputs;
    amb_begin_inputs(&inputs, &body, false);
    amb_write_input(&inputs, &(amb_input_t){1, .data = (const uint8_t *)"north", .size = 5});
    amb_write_input(&inputs, &(amb_input_t){2, AVATAR, 5, (const uint8_t *)"forth", 5,
                                            (const uint8_t *)"\2\4\6\4\2\2", 6}); // two targets, E and F
    amb_end_inputs(&inputs);
    amb_write_ack_section(&body, &(amb_ack_t){.newest = 2, .mask = 3});
    amb_stream_write_ack(&(amb_stream_receiver_t){.ack_due = true, .next = 1}, &body);
    amb_write_bytes(&body, "\3\11\1\0\3\5\1\0\0\0!", 11); // the second segment, which holds a MESSAGE
    append_record(seed, WHOLE_PAYLOAD | ACTION_TICK, bytes, amb_writer_size(&body));
}

static void append_message(amb_buffer_t *seed, uint8_t action, uint64_t number, uint64_t entity,
                           uint32_t tag) {
    uint8_t bytes[AMB_MAX_GAME_MESSAGE_HEAD_BYTES + 3];
    amb_writer_t body = amb_writer(bytes, sizeof bytes);
    amb_write_game_message_head(
        &body, &(amb_game_message_t){.number = number, .entity = entity, .world_serial = 1, .tag = tag});
    amb_write_bytes(&body, "use", 3);
    append_record(seed, AMB_MESSAGE_MESSAGE | action, bytes, amb_writer_size(&body));
}

// Repeats of every sort, which are still unconfirmed when the client resumes and asks for all events.
static void append_resume(amb_buffer_t *seed, uint8_t action) {
    append_message(seed, action, 1, 0, amb_seat_tag(1));
    append_message(seed, 0, 2, E, amb_entity_tag(0));
    append_message(seed, 0, 3, F, AMB_UNKNOWN_TAG);
    append_message(seed, 0, 4, HIDDEN, AMB_UNKNOWN_TAG);
    append_message(seed, ACTION_TICK, 5, DISTANT, 0);
    append_record(seed, RESUME | ACTION_TICK, "\0\0\0\0\0\0\0\0\0unknown!\7", 18);
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    static const char QUERY[] = "window=-9,-9,99,99&plane=side&world=other&player=7&follow=1&entity=4";
    switch (number) {
    case 0:
    case 1:
        append_foci(seed, ACTION_TICK | (number ? ACTION_LEASHED : 0));
        append_message(seed, ACTION_TICK, 1, E, 0);
        append_message(seed, ACTION_TICK, 2, 0, 0);
        return true;
    case 2:
        append_sections(seed);
        return true;
    case 3:
        append_record(seed, AMB_MESSAGE_RENEW | ACTION_TICK, NULL, 0);
        append_record(seed, AMB_MESSAGE_HELLO | ACTION_TICK, "\2\0\1\4cell\0a sender\1", 18);
        return true;
    case 4:
        append_record(seed, HTTP_QUERY, QUERY, strlen(QUERY));
        return true;
    case 5:
    case 6:
        append_resume(seed, number == 6 ? ACTION_LEASHED : 0);
        return true;
    default:
        return false;
    }
}
