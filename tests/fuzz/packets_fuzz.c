// Datagrams at both ends of netcode, at any point of a real handshake: raw, or sealed with the right keys.
#include "tests/fuzz/support/fuzz.h"

#include "proto/netcode/client.h"
#include "proto/netcode/server.h"
#include "proto/token.h"

typedef enum action {
    RAW_TO_SERVER,
    RAW_TO_CLIENT,
    SEALED_TO_SERVER,
    SEALED_TO_CLIENT,
    ALTERED_REQUEST,
    REAL_TURN,
    ACTIONS
} action_t;

enum { UNIX_S = 1800000000, NS_PER_S = 1000000000 };

static const amb_address_t SERVER = {{10, 0, 0, 1}, 7400, AMB_IPV4};
static amb_netcode_server_t *server;
static amb_netcode_client_t client;
static int64_t now_ns;
static int connections;

static amb_drop_t admit(void *context, const amb_private_token_t *token) {
    (void)context, (void)token;
    return AMB_DROP_NONE;
}

// A token works once.
static void count_connection(void *context, amb_connection_t *connection, const amb_private_token_t *token) {
    (void)context, (void)connection, (void)token;
    connections++;
    EXPECT(connections == 1);
}

static void check_payload(void *context, amb_connection_t *connection, const uint8_t *payload, size_t size) {
    (void)context, (void)connection, (void)payload;
    EXPECT(connections && size && size <= AMB_NETCODE_MAX_PAYLOAD_BYTES);
}

static void ignore_close(void *context, amb_connection_t *connection, amb_close_cause_t cause) {
    (void)context, (void)connection, (void)cause;
}

static void to_client(void *context, const amb_route_t *route, const uint8_t *datagram, size_t size) {
    (void)context, (void)route;
    amb_netcode_packet_t packet;
    amb_netcode_client_receive(&client, &SERVER, datagram, size, now_ns, &packet);
}

static void to_server(uint16_t port, const uint8_t *datagram, size_t size) {
    amb_route_t route = {{{10, 1, 0, 1}, port, AMB_IPV4}, SERVER};
    amb_netcode_server_receive(server, &route, datagram, size, now_ns,
                               UNIX_S + (uint64_t)(now_ns / NS_PER_S));
}

// The record's first byte is the packet's type. The body is cut or padded to a size that the type allows.
static size_t seal(const fuzz_record_t *record, amb_netcode_sender_t *sender, uint8_t *datagram) {
    if (record->size < 2 || record->size - 1 > AMB_NETCODE_MAX_PAYLOAD_BYTES)
        return 0;
    amb_netcode_type_t type = (amb_netcode_type_t)(1 + record->bytes[0] % AMB_NETCODE_DISCONNECT);
    const size_t sizes[AMB_NETCODE_DISCONNECT + 1] = {[AMB_NETCODE_CHALLENGE] = AMB_CHALLENGE_BYTES,
                                                      [AMB_NETCODE_RESPONSE] = AMB_CHALLENGE_BYTES,
                                                      [AMB_NETCODE_KEEP_ALIVE] = AMB_KEEP_ALIVE_BYTES,
                                                      [AMB_NETCODE_PAYLOAD] = record->size - 1};
    uint8_t body[AMB_NETCODE_MAX_PAYLOAD_BYTES] = {0};
    memcpy(body, record->bytes + 1, record->size - 1);
    return amb_netcode_seal(sender, type, body, sizes[type], datagram);
}

static void act(const fuzz_record_t *record) {
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    uint16_t port = 1000 + record->action / 128;
    amb_netcode_sender_t as_server =
        amb_netcode_sender(AMB_PROTOCOL_ID, client.token.session.server_to_client_key);
    switch (record->action % ACTIONS) {
    case RAW_TO_SERVER:
        to_server(port, record->bytes, record->size);
        break;
    case RAW_TO_CLIENT:
        to_client(NULL, NULL, record->bytes, record->size);
        break;
    case SEALED_TO_SERVER:
        to_server(port, datagram, seal(record, &client.sender, datagram));
        break;
    case SEALED_TO_CLIENT:
        to_client(NULL, NULL, datagram, seal(record, &as_server, datagram));
        break;
    case ALTERED_REQUEST:
        amb_request_write(&client.token.request, datagram);
        for (size_t i = 0; i < record->size && i < AMB_REQUEST_BYTES; i++)
            datagram[i] ^= record->bytes[i];
        to_server(port, datagram, AMB_REQUEST_BYTES);
        break;
    default:
        now_ns += (int64_t)(1 + record->size) * AMB_KEEP_ALIVE_INTERVAL_NS;
        to_server(port, datagram, amb_netcode_client_update(&client, now_ns, datagram));
        amb_netcode_server_update(server, now_ns);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    amb_token_gate_options_t gate = {
        .protocol_id = AMB_PROTOCOL_ID, .public_addresses = {1, {SERVER}}, .max_tokens = 4};
    amb_netcode_server_options_t options = {
        AMB_PROTOCOL_ID, NULL, 2, 2, {NULL, admit, count_connection, check_payload, ignore_close, to_client}};
    uint8_t key[AMBIT_KEY_BYTES], token[AMBIT_TOKEN_BYTES];
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 1;
    amb_token_terms_t terms = {key, &gate.public_addresses, &claims, 0, UNIX_S, 30, 10};
    now_ns = connections = 0;
    EXPECT(!ambit_key_parse(ambit_dev_key(), key) && !amb_key_ring_parse(ambit_dev_key(), &gate.keys));
    EXPECT(!amb_token_gate_create(&gate, &options.gate) && !amb_netcode_server_create(&options, &server));
    EXPECT(!amb_token_make(&terms, token, NULL, 0) &&
           !amb_netcode_client_start(&client, token, NULL, now_ns));

    amb_reader_t input = amb_reader(data, size);
    for (fuzz_record_t record; next_record(&input, &record);)
        act(&record);
    amb_netcode_server_destroy(server);
    amb_token_gate_destroy(options.gate);
    return 0;
}

// So many turns of the real handshake, and then one of everything.
bool make_seed(unsigned number, amb_buffer_t *seed) {
    for (unsigned turn = 0; number < 4 && turn < number; turn++)
        append_record(seed, REAL_TURN, NULL, 0);
    for (int action = 0; number < 4 && action < ACTIONS; action++)
        append_record(seed, (uint8_t)action, "\x04 a payload of more than the overhead", 36);
    return number < 4;
}
