// The real sockets, against a loopback socket of the test's own.
#include "client_api/transport/io.h"
#include "tests/support/sockets.h"
#include "tests/support/suite.h"

#include <ambit/client.h>

enum { PATIENCE_MS = 60000 };

static int opened_descriptor = -1;

// -1 when the machine lacks the address.
static int listen_on(const char *host, amb_address_t *address) {
    struct sockaddr_storage bound;
    if (amb_address_from_host(host, 0, address))
        return -1;
    socklen_t length = amb_address_to_sockaddr(address, false, &bound);
    int descriptor = socket(bound.ss_family, SOCK_DGRAM, 0);
    if (descriptor >= 0 && !bind(descriptor, (struct sockaddr *)&bound, length) &&
        !getsockname(descriptor, (struct sockaddr *)&bound, &length) &&
        amb_address_from_sockaddr((struct sockaddr *)&bound, address))
        return descriptor;
    if (descriptor >= 0)
        close_socket(descriptor);
    return -1;
}

static void echo_through(const char *host, bool ipv6) {
    amb_address_t address;
    amb_client_io_t io = amb_system_io();
    int peer = listen_on(host, &address), own = io.open(NULL, ipv6);
    amb_datagram_t datagrams[AMB_RECEIVE_BATCH];
    ck_assert_uint_eq(io.receive(NULL, own, datagrams), 0);
    ck_assert(io.send(NULL, own, &address, (const uint8_t *)"ping", 4));

    char bytes[8];
    struct sockaddr_storage sender;
    socklen_t length = sizeof sender;
    ck_assert_int_eq(recvfrom(peer, bytes, sizeof bytes, 0, (struct sockaddr *)&sender, &length), 4);
    ck_assert_int_eq(sendto(peer, "pong!", 5, 0, (struct sockaddr *)&sender, length), 5);
    io.wait(NULL, &own, 1, PATIENCE_MS);
    ck_assert_uint_eq(io.receive(NULL, own, datagrams), 1);
    ck_assert_uint_eq(datagrams[0].size, 5);
    ck_assert(amb_address_equal(&datagrams[0].from, &address));
    io.close(NULL, own);
    close_socket(peer);
}

START_TEST(an_ipv4_socket_sends_and_receives) {
    echo_through("127.0.0.1", false);
}
END_TEST

START_TEST(an_ipv6_socket_serves_both_families) {
    echo_through("::1", true);
    echo_through("127.0.0.1", true);
}
END_TEST

static void note_socket(void *context, int descriptor) {
    (void)context;
    opened_descriptor = descriptor;
}

START_TEST(a_client_reports_its_descriptor_and_sleeps_between_requests) {
    amb_address_t address;
    char gateway[AMB_ADDRESS_TEXT_BYTES];
    int silent = listen_on("127.0.0.1", &address);
    ambit_claims_t claims = ambit_claims_defaults();
    claims.player = 1;
    ambit_token_options_t terms = ambit_token_defaults();
    terms.key = ambit_dev_key();
    terms.gateways = amb_address_format(&address, gateway);
    terms.claims = &claims;
    uint8_t token[AMBIT_TOKEN_BYTES];
    ck_assert_int_eq(ambit_token_make(&terms, token, NULL, 0), 0);

    ambit_client_options_t options = ambit_client_defaults();
    options.token = token;
    options.socket_opened = note_socket;
    options.connect_timeout_s = 0.3;
    ambit_client_t *client;
    ck_assert_int_eq(ambit_client_open(&options, &client), 0);
    int descriptors[AMBIT_CLIENT_MAX_SOCKETS], polls = 0;
    ck_assert_uint_eq(ambit_client_sockets(client, descriptors), 1);
    ck_assert_int_eq(descriptors[0], opened_descriptor);
    for (; !ambit_client_poll(client); polls++)
        ambit_client_wait(client, PATIENCE_MS);
    ck_assert_int_lt(polls, 20);
    ck_assert_ptr_nonnull(strstr(ambit_client_reason(client), gateway));
    ck_assert_uint_eq(ambit_client_sockets(client, descriptors), 0);
    ambit_client_close(client);
    close_socket(silent);
}
END_TEST

void add_tests(TCase *tests) {
    start_sockets();
    tcase_add_test(tests, an_ipv4_socket_sends_and_receives);
    tcase_add_test(tests, a_client_reports_its_descriptor_and_sleeps_between_requests);
    amb_address_t address;
    int probe = listen_on("::1", &address);
    if (probe < 0) {
        puts("SKIPPED: the test that needs IPv6 on loopback");
        return;
    }
    close_socket(probe);
    tcase_add_test(tests, an_ipv6_socket_serves_both_families);
}
