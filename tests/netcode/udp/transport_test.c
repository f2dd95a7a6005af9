// The UDP transport and the netcode service on real sockets, in front of a core that only keeps notes.
#include "gateway/transport/udp/udp.h"
#include "proto/netcode/client.h"
#include "proto/token.h"
#include "tests/netcode/udp/loopback.h"
#include "tests/support/suite.h"

struct gateway {
    counters_t counters;
    bool full, out_of_memory, last_quit;
    int opens, payloads, closes, overflows;
    int64_t arrived_ns;
    uint64_t player;
    admission_t admission;
};

counters_t *gateway_counters(gateway_t *gateway) {
    return &gateway->counters;
}

bool gateway_admits(const gateway_t *gateway) {
    return !gateway->full;
}

client_t *gateway_client_open(gateway_t *gateway, const admission_t *admission, int64_t now_ns) {
    (void)now_ns;
    gateway->opens++;
    gateway->admission = *admission;
    gateway->player = admission->claims->player;
    return gateway->out_of_memory ? NULL : (client_t *)gateway;
}

void gateway_client_prefetch(const client_t *client, bool again) {
    (void)again;
    ck_assert_ptr_nonnull(client);
}

void gateway_client_receive(gateway_t *gateway, client_t *client, const uint8_t *payload, size_t size,
                            bool was_overtaken, int64_t time_ns) {
    (void)client, (void)payload, (void)size, (void)was_overtaken;
    gateway->payloads++;
    gateway->arrived_ns = time_ns;
}

void gateway_note_overflow(gateway_t *gateway, int64_t now_ns) {
    (void)now_ns;
    gateway->overflows++;
}

void gateway_client_close(gateway_t *gateway, client_t *client, bool quit, int64_t now_ns) {
    (void)client, (void)now_ns;
    gateway->closes++;
    gateway->last_quit = quit;
}

static gateway_t core;
static uv_loop_t loop;
static udp_socket_t server_socket, client_socket;
static amb_token_gate_options_t gate_options;
static amb_token_gate_t *gate;
static udp_transport_t *transport;
static uint64_t drops[AMB_DROP_COUNT], client_bytes, client_payloads;
static amb_netcode_client_t client;

static void serve(const char *bound, const char *dialled) {
    server_socket = open_socket(bound);
    amb_address_t address = at_host(dialled, server_socket.address.port);
    client_socket = open_socket(address.family == AMB_IPV4 ? "127.0.0.1" : "::1");
    gate_options = (amb_token_gate_options_t){AMB_PROTOCOL_ID, {0}, {1, {address}}, 8};
    ck_assert_int_eq(amb_key_ring_parse(ambit_dev_key(), &gate_options.keys), 0);
    ck_assert_int_eq(amb_token_gate_create(&gate_options, &gate), 0);
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    udp_transport_options_t options = {&loop, &server_socket, &core, gate, 8, 2, drops, false, LOG};
    ck_assert_int_eq(udp_transport_start(&options, &transport), 0);
}

static void stop_serving(void) {
    udp_transport_stop(transport);
    udp_socket_close(&server_socket);
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    amb_token_gate_destroy(gate);
}

static void dial(const uint8_t *key) {
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 42;
    amb_token_terms_t terms = {key, &gate_options.public_addresses, &claims, 9, (uint64_t)time(NULL), 600,
                               600};
    uint8_t token[AMBIT_TOKEN_BYTES];
    ck_assert_int_eq(amb_token_make(&terms, token, NULL, 0), 0);
    ck_assert_int_eq(amb_netcode_client_start(&client, token, NULL, (int64_t)uv_hrtime()), 0);
}

static void say(const uint8_t *datagram, size_t size) {
    send_to(&client_socket, gate_options.public_addresses.items, datagram, size);
}

static void listen_to_the_server(int wait_ms) {
    uint8_t datagram[2048];
    amb_address_t from;
    for (size_t size; (size = receive(&client_socket, wait_ms, datagram, &from)); wait_ms = 0) {
        amb_netcode_packet_t packet;
        client_bytes += size;
        amb_drop_t drop =
            amb_netcode_client_receive(&client, &from, datagram, size, (int64_t)uv_hrtime(), &packet);
        ck_assert_int_ne(drop, AMB_DROP_STRANGER);
        client_payloads += !drop && packet.type == AMB_NETCODE_PAYLOAD;
    }
}

static void turn(void) {
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    size_t size = amb_netcode_client_update(&client, (int64_t)uv_hrtime(), datagram);
    if (size)
        say(datagram, size);
    uv_run(&loop, UV_RUN_NOWAIT);
    listen_to_the_server(1);
}

#define RUN_UNTIL(condition)                                                                                 \
    while (!(condition))                                                                                     \
    turn()

static void connect_client(void) {
    dial(gate_options.keys.keys[0]);
    int opens = core.opens;
    RUN_UNTIL(core.opens > opens);
}

static void send_payload(void) {
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    say(datagram, amb_netcode_client_seal(&client, (const uint8_t *)"hi", 2, (int64_t)uv_hrtime(), datagram));
}

// Bound to, and dialled. On a wildcard, a reply would leave from 127.0.0.1 unless the transport chose its
// source.
static const char *const HOSTS[][2] = {
    {"127.0.0.1", "127.0.0.1"}, {"0.0.0.0", "127.0.0.2"}, {"::1", "::1"}, {"::", "::1"}, {"::", "127.0.0.2"}};

START_TEST(a_client_plays_and_quits_and_every_byte_is_counted) {
    serve(HOSTS[_i][0], HOSTS[_i][1]);
    connect_client();
    ck_assert_uint_eq(core.player, 42);
    ck_assert_uint_eq(core.admission.seat, 9);
    send_payload();
    static const uint8_t payload[AMB_NETCODE_MAX_PAYLOAD_BYTES];
    for (int count = 0; count < 5; count++)
        core.admission.transport->send(core.admission.connection, 1, payload, count < 4 ? sizeof payload : 1);
    udp_transport_flush(transport, 1);
    RUN_UNTIL(client_payloads == 5 && core.payloads == 1);

    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    say(datagram, amb_netcode_client_leave(&client, datagram));
    RUN_UNTIL(core.closes);
    ck_assert(core.last_quit);
    ck_assert_uint_eq(udp_transport_stats(transport).udp_send_errors, 0);
    RUN_UNTIL(client_bytes >= core.counters.client_bytes_sent);
    ck_assert_uint_eq(client_bytes, core.counters.client_bytes_sent);
}
END_TEST

START_TEST(a_client_hears_when_the_core_has_no_place_for_it_or_ends_it) {
    serve("127.0.0.1", "127.0.0.1");
    core.full = true;
    dial(gate_options.keys.keys[0]);
    RUN_UNTIL(client.state == AMB_NETCODE_WAS_DENIED);
    core = (gateway_t){.out_of_memory = true};
    connect_client();
    RUN_UNTIL(client.state == AMB_NETCODE_DISCONNECTED);
    core.out_of_memory = false;
    connect_client();
    core.admission.transport->close(core.admission.connection);
    udp_transport_flush(transport, 0);
    RUN_UNTIL(client.state == AMB_NETCODE_DISCONNECTED);
    ck_assert_int_eq(core.closes, 0);
}
END_TEST

START_TEST(a_client_that_comes_back_with_a_new_token_has_not_quit) {
    serve("127.0.0.1", "127.0.0.1");
    connect_client();
    connect_client();
    ck_assert_int_eq(core.closes, 1);
    ck_assert(!core.last_quit);
}
END_TEST

START_TEST(a_wrong_key_is_counted_and_explained_once) {
    serve("127.0.0.1", "127.0.0.1");
    dial(gate_options.keys.keys[1]);
    RUN_UNTIL(drops[AMB_DROP_KEY]);
    ck_assert_ptr_nonnull(strstr(last_message, "not made with a key of this gateway"));
    last_message[0] = 0;
    RUN_UNTIL(drops[AMB_DROP_KEY] > 1);
    ck_assert_str_eq(last_message, "");
    ck_assert_uint_eq(client_bytes, 0);
}
END_TEST

START_TEST(play_goes_on_through_junk_and_bad_requests) {
    serve("127.0.0.1", "127.0.0.1");
    connect_client();
    udp_socket_t stranger = open_socket("127.0.0.1");
    static uint8_t junk[3000];
    amb_request_write(&client.token.request, junk);
    junk[100] ^= 1;
    enum { ROUNDS = 150, SIZES = 4, EACH = 10 };
    static const size_t sizes[SIZES] = {0, 30, AMB_REQUEST_BYTES, sizeof junk};
    for (int round = 1; round <= ROUNDS; round++) {
        for (int count = 0; count < SIZES * EACH; count++)
            send_to(&stranger, gate_options.public_addresses.items, junk, sizes[count % SIZES]);
        send_payload();
        RUN_UNTIL(core.payloads == round);
    }
    RUN_UNTIL(drops[AMB_DROP_MALFORMED] + drops[AMB_DROP_KEY] >= ROUNDS * SIZES * EACH);
    ck_assert_uint_eq(drops[AMB_DROP_KEY], ROUNDS * EACH);
    ck_assert_uint_eq(udp_transport_stats(transport).handshakes, 0);
}
END_TEST

START_TEST(a_transport_that_falls_behind_sheds_requests_and_still_reads_payloads) {
    serve("127.0.0.1", "127.0.0.1");
    connect_client();
    enum { ONE_TURN = 4096, REQUESTS = 300 };
    uint8_t request[AMB_REQUEST_BYTES] = {0};
    for (int count = 0; count < ONE_TURN + REQUESTS; count++)
        say(request, count < ONE_TURN ? 1 : sizeof request);
    send_payload();
    if (udp_transport_stats(transport).udp_receive_overflows) {
        printf("SKIPPED: a backlog needs net.core.rmem_max of 4 MiB\n");
        (void)fflush(stdout);
        return;
    }
    RUN_UNTIL(core.payloads && drops[AMB_DROP_BUSY] + drops[AMB_DROP_PROTOCOL] == REQUESTS);
    ck_assert_uint_gt(drops[AMB_DROP_BUSY], 0);
    ck_assert_uint_gt(drops[AMB_DROP_PROTOCOL], 0);
    connect_client();
}
END_TEST

START_TEST(a_payload_that_is_read_late_is_dated_by_its_arrival) {
    serve(HOSTS[_i][0], HOSTS[_i][1]);
    connect_client();
    int64_t before_ns, sent_ns;
    do { // the kernel begins to stamp a moment after it is first asked to
        int payloads = core.payloads;
        before_ns = (int64_t)uv_hrtime();
        send_payload();
        sent_ns = (int64_t)uv_hrtime();
        uv_sleep(100);
        RUN_UNTIL(core.payloads > payloads);
    } while (core.payloads < 5 && core.arrived_ns > sent_ns + 50000000);
    ck_assert_int_le(core.arrived_ns, sent_ns + 50000000);
    ck_assert_int_ge(core.arrived_ns, before_ns - 50000000);
}
END_TEST

START_TEST(the_core_hears_that_the_socket_overflowed_before_it_gets_a_later_payload) {
    serve("127.0.0.1", "127.0.0.1");
    connect_client();
    ck_assert_int_eq(core.overflows, 0);
    ck_assert(!setsockopt(server_socket.descriptor, SOL_SOCKET, SO_RCVBUF, &(int){100000}, sizeof(int)));
    while (!udp_socket_overflows(&server_socket))
        send_payload();
    RUN_UNTIL(core.payloads);
    ck_assert_int_eq(core.overflows, 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, stop_serving);
    tcase_add_loop_test(tests, a_payload_that_is_read_late_is_dated_by_its_arrival, 0, 2);
    tcase_add_test(tests, the_core_hears_that_the_socket_overflowed_before_it_gets_a_later_payload);
    tcase_add_loop_test(tests, a_client_plays_and_quits_and_every_byte_is_counted, 0, has_ipv6() ? 5 : 2);
    tcase_add_test(tests, a_client_hears_when_the_core_has_no_place_for_it_or_ends_it);
    tcase_add_test(tests, a_client_that_comes_back_with_a_new_token_has_not_quit);
    tcase_add_test(tests, a_wrong_key_is_counted_and_explained_once);
    tcase_add_test(tests, play_goes_on_through_junk_and_bad_requests);
    tcase_add_test(tests, a_transport_that_falls_behind_sheds_requests_and_still_reads_payloads);
}
