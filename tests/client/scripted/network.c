// The client's clock and sockets, and the half of each gateway that runs by itself.
#include "tests/client/scripted/scripted.h"

#include "proto/token.h"

enum { MAX_SOCKETS = 256 };

ambit_client_options_t options;
ambit_client_t *client;
mock_t gateways[GATEWAYS];
mock_t *const A = &gateways[0], *const B = &gateways[1];
amb_world_message_t world;
int64_t now_ns;
bool sends_fail;
int open_sockets;
char last_log[1024];

static AMB_ARRAY(amb_datagram_t) inboxes[MAX_SOCKETS];
static int sockets_made;
static AMB_ARRAY(amb_connect_token_t) tokens;

static int64_t monotonic_ns(void *context) {
    (void)context;
    return now_ns;
}

static int64_t unix_s(void *context) {
    (void)context;
    return START_UNIX_S + now_ns / AMB_SECOND;
}

int64_t world_ns(void) {
    return START_UNIX_S * AMB_SECOND + now_ns;
}

static int open_socket(void *context, bool ipv6) {
    (void)context, (void)ipv6;
    ck_assert_int_lt(sockets_made, MAX_SOCKETS);
    open_sockets++;
    return sockets_made++;
}

static void close_socket(void *context, int socket) {
    (void)context, (void)socket;
    open_sockets--;
}

static size_t receive_datagrams(void *context, int socket, amb_datagram_t datagrams[AMB_RECEIVE_BATCH]) {
    (void)context;
    size_t count = 0;
    for (; count < AMB_RECEIVE_BATCH && count < inboxes[socket].count; count++)
        datagrams[count] = inboxes[socket].items[count];
    if (count)
        amb_array_erase(&inboxes[socket], 0, count);
    return count;
}

static void reply(mock_t *gateway, int socket, amb_netcode_type_t type, const uint8_t *body, size_t size) {
    amb_datagram_t datagram = {.from = gateway->address};
    datagram.size = amb_netcode_seal(&gateway->sender, type, body, size, datagram.bytes);
    gateway->sent_ns = now_ns;
    if (!gateway->down && !amb_array_push(&inboxes[socket], datagram))
        abort();
}

void send_raw(mock_t *gateway, const uint8_t *payload, size_t size) {
    reply(gateway, gateway->socket, AMB_NETCODE_PAYLOAD, payload, size);
}

static void keep_alive(mock_t *gateway) {
    reply(gateway, gateway->socket, AMB_NETCODE_KEEP_ALIVE, (uint8_t[AMB_KEEP_ALIVE_BYTES]){0},
          AMB_KEEP_ALIVE_BYTES);
}

static void take_request(mock_t *gateway, int socket, const uint8_t *request) {
    gateway->requests++;
    for (size_t i = 0; i < tokens.count; i++) {
        uint8_t expected[AMB_REQUEST_BYTES];
        amb_request_write(&tokens.items[i].request, expected);
        if (memcmp(expected, request, sizeof expected) != 0)
            continue;
        // A new sender starts at a random sequence, which after a late request might pass for a replay.
        if (gateway->token_number != i + 1)
            gateway->sender =
                amb_netcode_sender(AMB_PROTOCOL_ID, tokens.items[i].session.server_to_client_key);
        gateway->token_number = i + 1;
        gateway->receiver =
            amb_netcode_receiver(AMB_PROTOCOL_ID, tokens.items[i].session.client_to_server_key);
        if (gateway->full)
            reply(gateway, socket, AMB_NETCODE_DENIED, NULL, 0);
        else
            reply(gateway, socket, AMB_NETCODE_CHALLENGE, (uint8_t[AMB_CHALLENGE_BYTES]){0},
                  AMB_CHALLENGE_BYTES);
    }
}

static void take_message(mock_t *gateway, uint8_t type, amb_reader_t *body) {
    if (type == AMB_MESSAGE_HELLO) {
        gateway->hellos++;
        gateway->hello = amb_read_hello(body);
    } else if (type == AMB_MESSAGE_FOCI) {
        gateway->foci_messages++;
        gateway->jump = amb_read_varint(body);
        gateway->focus = amb_read_u8(body) ? amb_read_focus(body) : (amb_focus_t){0};
    } else if (type == AMB_MESSAGE_MESSAGE) {
        amb_game_message_t message = amb_read_game_message(body);
        message.data = NULL;
        ck_assert(amb_array_push(&gateway->messages, message));
        if (!gateway->withholds_receipts)
            send_receipt(gateway, message.number, 0);
    } else if (type == AMB_MESSAGE_HEARD) {
        gateway->heard_messages++;
        gateway->cursors.count = 0;
        while (!body->failed && amb_reader_left(body)) {
            amb_cursor_t cursor = amb_read_cursor(body);
            ck_assert(amb_array_push(&gateway->cursors, cursor));
        }
    }
    ck_assert_msg(!body->failed, "the client sent a malformed message of type %u", type);
}

static void take_segment(mock_t *gateway, amb_reader_t *segment) {
    ck_assert_int_eq(amb_stream_take_segment(&gateway->incoming, segment), 0);
    amb_reader_t body;
    for (uint8_t type; amb_stream_next_message(&gateway->incoming, SIZE_MAX, &type, &body) > 0;)
        take_message(gateway, type, &body);
    uint8_t bytes[AMB_PAYLOAD_BYTES];
    amb_writer_t payload = amb_writer(bytes, sizeof bytes);
    amb_write_payload_header(&payload, &(amb_payload_header_t){.sequence = gateway->sequence++});
    amb_stream_write_ack(&gateway->incoming, &payload);
    send_raw(gateway, bytes, amb_writer_size(&payload));
}

static void take_payload(mock_t *gateway, const amb_netcode_packet_t *packet) {
    amb_reader_t payload = amb_reader(packet->body, packet->size), body;
    for (uint8_t type; amb_next_section(&payload, &type, &body);) {
        if (type == AMB_SECTION_ACK) {
            gateway->acks++;
            gateway->ack = amb_read_ack(&body);
        } else if (type == AMB_SECTION_SEGMENT) {
            take_segment(gateway, &body);
        } else if (type == AMB_SECTION_INPUT) {
            for (amb_input_reader_t section = {0}; amb_read_input(&section, &body);) {
                ck_assert(amb_array_push(&gateway->inputs, section.input.number));
                gateway->input_time_ns = section.input.shown_ns;
            }
            payload.failed |= body.failed;
        }
    }
    if (payload.failed)
        ck_abort_msg("the client sent a malformed payload");
}

static void take_datagram(mock_t *gateway, int socket, const uint8_t *bytes, size_t size) {
    amb_netcode_packet_t packet;
    gateway->datagrams++;
    if (amb_netcode_type(bytes) == AMB_NETCODE_REQUEST) {
        take_request(gateway, socket, bytes);
    } else if (amb_netcode_open(&gateway->receiver, bytes, size, &packet)) {
        return;
    } else if (packet.type == AMB_NETCODE_RESPONSE) {
        amb_stream_receiver_free(&gateway->incoming);
        gateway->socket = socket;
        gateway->segment = 0;
        keep_alive(gateway);
    } else if (packet.type == AMB_NETCODE_PAYLOAD) {
        take_payload(gateway, &packet);
    } else {
        gateway->disconnects += packet.type == AMB_NETCODE_DISCONNECT;
    }
}

static bool send_datagram(void *context, int socket, const amb_address_t *to, const uint8_t *bytes,
                          size_t size) {
    (void)context;
    for (mock_t *gateway = gateways; !sends_fail && gateway < gateways + GATEWAYS; gateway++)
        if (amb_address_equal(to, &gateway->address) && !gateway->down && !gateway->deaf)
            take_datagram(gateway, socket, bytes, size);
    return !sends_fail;
}

static void keep_log(void *context, ambit_log_level_t level, const char *message) {
    (void)context, (void)level;
    snprintf(last_log, sizeof last_log, "%s", message);
}

const uint8_t *make_token(uint32_t addresses) {
    static uint8_t token[AMBIT_TOKEN_BYTES];
    amb_address_list_t list = {.count = addresses};
    for (uint32_t i = 0; i < addresses; i++)
        list.items[i] = gateways[i].address;
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 7;
    amb_token_terms_t terms = {.key = (uint8_t[AMBIT_KEY_BYTES]){1},
                               .gateways = &list,
                               .claims = &claims,
                               .now_unix_s = (uint64_t)unix_s(NULL),
                               .lifetime_s = 60,
                               .timeout_s = 10};
    amb_connect_token_t parsed;
    ck_assert(!amb_token_make(&terms, token, NULL, 0) && !amb_token_read(token, &parsed) &&
              amb_array_push(&tokens, parsed));
    return token;
}

size_t tokens_made(void) {
    return tokens.count;
}

static void pass_ms(int64_t duration_ms) {
    now_ns += duration_ms * AMB_MS;
    for (mock_t *gateway = gateways; gateway < gateways + GATEWAYS; gateway++)
        if (gateway->socket >= 0 && now_ns - gateway->sent_ns >= AMB_KEEP_ALIVE_INTERVAL_NS)
            keep_alive(gateway);
}

static void wait_a_step(void *context, const int *sockets, size_t count, uint32_t timeout_ms) {
    (void)context, (void)sockets, (void)count;
    pass_ms(timeout_ms < 10 ? timeout_ms : 10);
}

void open_client(uint32_t addresses) {
    amb_client_io_t io = {NULL,         monotonic_ns, open_socket, send_datagram, receive_datagrams,
                          close_socket, unix_s,       wait_a_step};
    options.token = make_token(addresses);
    ck_assert_int_eq(amb_client_open_with(&options, &io, &amb_netcode_transport, &client), 0);
}

void run_ms(int64_t duration_ms) {
    for (; duration_ms > 0; duration_ms -= 10) {
        pass_ms(10);
        poll_client();
    }
}

static void set_up(void) {
    options = ambit_client_defaults();
    options.log = keep_log;
    world = (amb_world_message_t){
        .serial = SERIAL,
        .name = "default",
        .player = 7,
        .tick_rate = 20,
        .jump_distance_m = 32,
        .format = {AMBIT_PROFILE_LARGE, AMB_CODEC_CELL, 0.001, AMBIT_ROTATION_YAW, 12, 0}};
    for (unsigned i = 0; i < GATEWAYS; i++)
        gateways[i] = (mock_t){.address = {{10, 0, 0, (uint8_t)(i + 1)}, 7400, AMB_IPV4},
                               .socket = -1,
                               .tick = 1000u * (GATEWAYS - i)};
    now_ns = AMB_SECOND;
    sends_fail = false;
    *last_log = 0;
}

static void tear_down(void) {
    ambit_client_close(client);
    client = NULL;
    ck_assert_int_eq(open_sockets, 0);
    for (; sockets_made; sockets_made--)
        amb_array_free(&inboxes[sockets_made - 1]);
    for (size_t i = 0; i < GATEWAYS; i++) {
        amb_stream_receiver_free(&gateways[i].incoming);
        amb_array_free(&gateways[i].inputs);
        amb_array_free(&gateways[i].messages);
        amb_array_free(&gateways[i].cursors);
    }
    amb_array_free(&tokens);
    amb_array_free(&heard);
    story();
}

void use_script(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
}
