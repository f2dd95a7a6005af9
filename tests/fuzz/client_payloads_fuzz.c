// Payloads and stream messages from a client that holds a good token, as a gateway reads them, and
// the queries of the live map. Whatever the client says, it learns no secret.
#include "tests/fuzz/support/bystanders.h"

#include "client_api/client.h"

// An action's low bits are a message's type, or one of two others. Only the first record can leash.
enum { ACTION_TYPE = 7, WHOLE_PAYLOAD = 0, HTTP_QUERY = 7, ACTION_TICK = 8, ACTION_LEASHED = 16 };
enum { MAX_RECORDS = 40, HIDDEN = 3, DISTANT = 4 };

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
    forbid_on_the_wire(C, SECRET);
    W->on_event = check_worker_event;
    run_ticks(1);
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
    } else {
        EXPECT(amb_stream_write(&connection->outgoing, type, record->bytes, record->size, NULL, 0));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    begin_scene();
    leashed = size && *data & ACTION_LEASHED;
    keep_secrets();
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
    const ambit_focus_t foci[] = {disc(250, 2, 80), follow(E, 20), box(-9, -9, 9, 9)};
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
    amb_inputs_write(&(amb_inputs_t){.list = {&(amb_input_t){.number = 1, .size = 2}, 1, 1}}, &body);
    amb_write_ack_section(&body, &(amb_ack_t){.newest = 2, .mask = 3});
    amb_stream_write_ack(&(amb_stream_receiver_t){.ack_due = true, .next = 1}, &body);
    amb_write_bytes(&body, "\3\6\1\0\3\2\0!", 8); // the second segment, which holds a MESSAGE
    append_record(seed, WHOLE_PAYLOAD | ACTION_TICK, bytes, amb_writer_size(&body));
}

bool make_seed(unsigned number, amb_buffer_t *seed) {
    static const char QUERY[] = "window=-9,-9,99,99&plane=side&world=other&player=7&follow=1&entity=4";
    switch (number) {
    case 0:
    case 1:
        append_foci(seed, ACTION_TICK | (number ? ACTION_LEASHED : 0));
        append_record(seed, AMB_MESSAGE_MESSAGE | ACTION_TICK, "\1use", 4);
        return true;
    case 2:
        append_sections(seed);
        return true;
    case 3:
        append_record(seed, AMB_MESSAGE_RENEW | ACTION_TICK, NULL, 0);
        append_record(seed, AMB_MESSAGE_HELLO | ACTION_TICK, "\2\0\1\4cell", 8);
        return true;
    case 4:
        append_record(seed, HTTP_QUERY, QUERY, strlen(QUERY));
        return true;
    default:
        return false;
    }
}
