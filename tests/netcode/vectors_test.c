// Every row of netcode.tsv, whose bytes come from netcode's reference implementation.
#include <sodium.h>
#include <stdlib.h>

#include "proto/netcode/packet.h"
#include "proto/netcode/token_gate.h"
#include "tests/support/suite.h"

enum { MAX_ROWS = 128, MAX_BYTES = 2048 };

typedef struct row {
    char kind[16], name[40], key[40];
    uint64_t number;
    uint8_t input[MAX_BYTES], output[MAX_BYTES];
    size_t input_size, output_size;
} row_t;

static row_t rows[MAX_ROWS];
static int row_count;

static size_t from_hex(const char *text, uint8_t *bytes) {
    size_t size = 0;
    if (text[0] != '-' && sodium_hex2bin(bytes, MAX_BYTES, text, strlen(text), NULL, &size, NULL) != 0)
        abort();
    return size;
}

static void load(FILE *file) {
    static char number[24], input[2 * MAX_BYTES + 1], output[2 * MAX_BYTES + 1];
    for (row_t *row = rows; fscanf(file, "%15s %39s %39s %23s %4096s %4096s", row->kind, row->name, row->key,
                                   number, input, output) == 6;) {
        if (strcmp(row->kind, "kind") == 0)
            continue;
        row->number = strtoull(number, NULL, 10);
        row->input_size = from_hex(input, row->input);
        row->output_size = from_hex(output, row->output);
        if (++row_count == MAX_ROWS)
            abort();
        row++;
    }
}

static bool is(const row_t *row, const char *kind, const char *name) {
    return strcmp(row->kind, kind) == 0 && (!name || strcmp(row->name, name) == 0);
}

static const row_t *find(const char *kind, const char *name) {
    for (int at = 0; at < row_count; at++)
        if (is(&rows[at], kind, name))
            return &rows[at];
    ck_abort_msg("no row %s %s", kind, name);
    abort();
}

static const uint8_t *constant(const char *name) {
    return find("const", name)->output;
}

static uint64_t number(const char *name) {
    return find("const", name)->number;
}

static void assert_output(const row_t *row, const uint8_t *bytes, size_t size) {
    ck_assert_msg(size == row->output_size && memcmp(bytes, row->output, size) == 0, "%s %s %llu differs",
                  row->kind, row->name, (unsigned long long)row->number);
}

static amb_private_token_t private_token(void) {
    amb_private_token_t token = {.client_id = number("client_id")};
    token.session.timeout_s = (int32_t)number("timeout_seconds");
    amb_address_list_t *servers = &token.session.servers;
    for (int at = 0; at < row_count; at++)
        if (is(&rows[at], "address", NULL))
            ck_assert_int_eq(amb_address_parse(rows[at].name, 0, &servers->items[servers->count++]), 0);
    memcpy(token.session.client_to_server_key, constant("client_to_server_key"), 32);
    memcpy(token.session.server_to_client_key, constant("server_to_client_key"), 32);
    memcpy(token.user_data, constant("user_data"), AMB_USER_DATA_BYTES);
    return token;
}

static amb_connect_token_t connect_token(void) {
    amb_private_token_t private_part = private_token();
    amb_connect_token_t token = {
        .created_unix_s = number("create_time"),
        .request = {.protocol_id = number("protocol_id"), .expires_unix_s = number("expire_time")},
        .session = private_part.session,
    };
    memcpy(token.request.nonce, constant("token_nonce"), AMB_TOKEN_NONCE_BYTES);
    amb_private_token_seal(&private_part, constant("private_key"), &token.request);
    return token;
}

static amb_drop_t open_request(const uint8_t *bytes, size_t size, uint64_t now_unix_s, amb_ticket_t *ticket) {
    amb_token_gate_options_t options = {.protocol_id = number("protocol_id"), .keys.count = 1};
    memcpy(options.keys.keys[0], constant("private_key"), 32);
    options.public_addresses = private_token().session.servers;
    amb_token_gate_t *gate;
    ck_assert_int_eq(amb_token_gate_create(&options, &gate), 0);
    amb_drop_t drop = amb_token_gate_open(gate, bytes, size, now_unix_s, ticket);
    amb_token_gate_destroy(gate);
    return drop;
}

static void check_address(const row_t *row) {
    amb_address_t address, read;
    ck_assert_int_eq(amb_address_parse(row->name, 0, &address), 0);
    uint8_t bytes[32];
    amb_writer_t writer = amb_writer(bytes, sizeof bytes);
    amb_address_write(&writer, &address);
    assert_output(row, bytes, amb_writer_size(&writer));
    amb_reader_t reader = amb_reader(row->output, row->output_size);
    amb_address_read(&reader, &read);
    char text[AMB_ADDRESS_TEXT_BYTES];
    ck_assert_str_eq(amb_address_format(&read, text), row->name);
}

static void check_private_token(const row_t *row) {
    amb_connect_token_t token = connect_token();
    assert_output(row, token.request.sealed, sizeof token.request.sealed);
}

static void check_connect_token(const row_t *row) {
    amb_connect_token_t token = connect_token(), read;
    uint8_t bytes[AMB_CONNECT_TOKEN_BYTES];
    amb_connect_token_write(&token, bytes);
    assert_output(row, bytes, sizeof bytes);
    ck_assert(amb_connect_token_read(row->output, &read));
    amb_connect_token_write(&read, bytes);
    assert_output(row, bytes, sizeof bytes);
}

static void check_challenge_token(const row_t *row) {
    amb_challenge_token_t token = {.client_id = number("client_id")}, opened;
    memcpy(token.user_data, constant("user_data"), AMB_USER_DATA_BYTES);
    uint8_t bytes[AMB_CHALLENGE_BYTES];
    amb_challenge_seal(&token, row->number, constant(row->key), bytes);
    assert_output(row, bytes + 8, sizeof bytes - 8);
    ck_assert_mem_eq(bytes, find("packet", "challenge")->input, sizeof bytes);
    ck_assert(amb_challenge_open(bytes, constant(row->key), &opened));
    ck_assert_mem_eq(&opened, &token, sizeof token);
}

static void check_request(const row_t *row) {
    amb_connect_token_t token = connect_token();
    uint8_t bytes[AMB_REQUEST_BYTES];
    amb_request_write(&token.request, bytes);
    assert_output(row, bytes, sizeof bytes);
    amb_ticket_t ticket = {0};
    amb_private_token_t expected = private_token();
    ck_assert_int_eq(open_request(row->output, row->output_size, number("expire_time") - 1, &ticket), 0);
    ck_assert_uint_eq(ticket.token.client_id, expected.client_id);
    ck_assert_mem_eq(&ticket.token.session, &expected.session, sizeof expected.session);
    ck_assert_mem_eq(ticket.token.user_data, expected.user_data, AMB_USER_DATA_BYTES);
}

static amb_netcode_type_t type_named(const char *name) {
    static const char *const names[] = {"request",    "denied",  "challenge", "response",
                                        "keep_alive", "payload", "disconnect"};
    int type = 0;
    while (strcmp(names[type], name) != 0)
        ck_assert_int_lt(++type, 7);
    return (amb_netcode_type_t)type;
}

static void check_packet(const row_t *row) {
    amb_netcode_sender_t sender = amb_netcode_sender(number("protocol_id"), constant(row->key));
    sender.sequence = row->number;
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    assert_output(row, datagram,
                  amb_netcode_seal(&sender, type_named(row->name), row->input, row->input_size, datagram));
    amb_netcode_receiver_t receiver = amb_netcode_receiver(number("protocol_id"), constant(row->key));
    amb_netcode_packet_t packet;
    ck_assert_int_eq(amb_netcode_open(&receiver, row->output, row->output_size, &packet), AMB_DROP_NONE);
    ck_assert_int_eq(packet.type, type_named(row->name));
    ck_assert_uint_eq(packet.size, row->input_size);
    ck_assert_mem_eq(packet.body, row->input, packet.size);
}

static void check_reject(const row_t *row) {
    amb_ticket_t ticket;
    amb_netcode_packet_t packet;
    amb_netcode_receiver_t receiver = amb_netcode_receiver(number("protocol_id"), constant(row->key));
    amb_drop_t drop = strcmp(row->key, "private_key") == 0
                          ? open_request(row->input, row->input_size, row->number, &ticket)
                          : amb_netcode_open(&receiver, row->input, row->input_size, &packet);
    ck_assert_msg(drop != AMB_DROP_NONE, "%s was accepted", row->name);
    ck_assert_uint_eq(receiver.window.highest, 0);
}

static void check_replay(const row_t *row, amb_replay_window_t *window) {
    bool refused = amb_replay_window_refuses(window, row->number);
    ck_assert_msg(refused == (strcmp(row->name, "drop") == 0), "%llu", (unsigned long long)row->number);
    if (!refused)
        amb_replay_window_record(window, row->number);
}

START_TEST(every_row_matches_the_reference) {
    ck_assert_int_eq(amb_crypto_start(), 0);
    ck_assert_int_gt(row_count, 80);
    amb_replay_window_t window = {0};
    for (const row_t *row = rows; row < rows + row_count; row++) {
        if (is(row, "address", NULL))
            check_address(row);
        else if (is(row, "token", "private"))
            check_private_token(row);
        else if (is(row, "token", "connect"))
            check_connect_token(row);
        else if (is(row, "token", "challenge"))
            check_challenge_token(row);
        else if (is(row, "packet", "request"))
            check_request(row);
        else if (is(row, "packet", NULL))
            check_packet(row);
        else if (is(row, "reject", NULL))
            check_reject(row);
        else if (is(row, "replay", NULL))
            check_replay(row, &window);
        else
            ck_assert_str_eq(row->kind, "const");
    }
}
END_TEST

void add_tests(TCase *tests) {
    FILE *file = open_shared("netcode/netcode.tsv");
    if (!file)
        return;
    load(file);
    (void)fclose(file);
    tcase_add_test(tests, every_row_matches_the_reference);
}
