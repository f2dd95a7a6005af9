#include <sodium.h>

#include "tests/netcode/network.h"
#include "tests/support/suite.h"

static amb_token_gate_t *gate;
static amb_ticket_t ticket;

static void open_gate(void) {
    open_network(1, 1, 1, 100);
    gate = net.hosts[0].gate;
}

static amb_connect_token_t new_token(void) {
    amb_connect_token_t token;
    issue_token(net.players, 1);
    ck_assert_int_eq(amb_token_read(net.players->token, &token), 0);
    return token;
}

static amb_drop_t present(amb_connect_token_t token, uint64_t unix_s) {
    uint8_t request[AMB_REQUEST_BYTES];
    amb_request_write(&token.request, request);
    return amb_token_gate_open(gate, request, sizeof request, unix_s, &ticket);
}

static amb_drop_t present_at(amb_address_list_t public_addresses, amb_connect_token_t token) {
    amb_token_gate_options_t options = {AMB_PROTOCOL_ID, net.keys, public_addresses, 1};
    ck_assert_int_eq(amb_token_gate_create(&options, &gate), 0);
    amb_drop_t drop = present(token, START_UNIX_S);
    amb_token_gate_destroy(gate);
    gate = net.hosts[0].gate;
    return drop;
}

static amb_drop_t spend(amb_connect_token_t token) {
    amb_drop_t drop = present(token, now_unix_s());
    return drop ? drop : amb_token_gate_spend(gate, &ticket, now_unix_s());
}

START_TEST(each_refusal_has_its_own_reason) {
    amb_connect_token_t token = new_token(), changed = token;
    ck_assert_int_eq(present(token, START_UNIX_S + 29), AMB_DROP_NONE);
    ck_assert_int_eq(present(token, START_UNIX_S + 30), AMB_DROP_EXPIRED);
    ck_assert_int_eq(present(token, START_UNIX_S - 2 * AMBIT_TOKEN_MAX_LIFETIME_S), AMB_DROP_TERMS);
    changed.request.expires_unix_s++;
    ck_assert_int_eq(present(changed, START_UNIX_S), AMB_DROP_KEY);
    changed.request.protocol_id++;
    ck_assert_int_eq(present(changed, START_UNIX_S), AMB_DROP_PROTOCOL);
    ck_assert_int_eq(present_at((amb_address_list_t){1, {net.hosts[1].address}}, token), AMB_DROP_ADDRESS);
    ck_assert_int_eq(present_at((amb_address_list_t){2, {net.hosts[1].address, net.hosts[0].address}}, token),
                     AMB_DROP_NONE);
}
END_TEST

START_TEST(a_token_that_would_never_time_out_is_refused) {
    amb_connect_token_t token = new_token();
    amb_private_token_t private_part = {.session = token.session};
    for (int32_t timeout_s = -1; timeout_s <= 1; timeout_s++) {
        private_part.session.timeout_s = timeout_s;
        amb_private_token_seal(&private_part, net.keys.keys[0], &token.request);
        ck_assert_int_eq(present(token, START_UNIX_S), timeout_s == 1 ? AMB_DROP_NONE : AMB_DROP_TERMS);
    }
}
END_TEST

START_TEST(old_and_new_keys_both_open_during_a_rotation) {
    amb_connect_token_t old_token = new_token();
    memcpy(net.keys.keys[1], net.keys.keys[0], AMBIT_KEY_BYTES);
    ck_assert_int_eq(ambit_key_generate(net.keys.keys[0]), 0);
    amb_connect_token_t token = new_token();
    ck_assert_int_eq(present(token, START_UNIX_S), AMB_DROP_KEY);
    for (net.keys.count = 2; net.keys.count; net.keys.count--) {
        amb_token_gate_set_keys(gate, &net.keys);
        ck_assert_int_eq(present(token, START_UNIX_S), AMB_DROP_NONE);
        ck_assert_int_eq(present(old_token, START_UNIX_S),
                         net.keys.count == 2 ? AMB_DROP_NONE : AMB_DROP_KEY);
    }
}
END_TEST

START_TEST(a_full_history_refuses_newcomers_and_forgets_only_the_expired) {
    amb_connect_token_t tokens[100];
    for (int round = 0; round < 3; round++, net.now_ns += 30000 * MS) {
        for (int at = 0; at < 100; at++)
            ck_assert_int_eq(spend(tokens[at] = new_token()), AMB_DROP_NONE);
        ck_assert_int_eq(spend(new_token()), AMB_DROP_BUSY);
        for (int at = 0; at < 100; at++)
            ck_assert_int_eq(spend(tokens[at]), AMB_DROP_SPENT);
    }
}
END_TEST

START_TEST(a_clock_that_steps_back_does_not_revive_a_forgotten_token) {
    amb_connect_token_t token = new_token();
    ck_assert_int_eq(spend(token), AMB_DROP_NONE);
    net.now_ns = 60000 * MS;
    ck_assert_int_eq(spend(new_token()), AMB_DROP_NONE);
    net.now_ns = 1000 * MS;
    ck_assert_int_eq(spend(token), AMB_DROP_EXPIRED);
    ck_assert_int_eq(spend(new_token()), AMB_DROP_NONE);
}
END_TEST

START_TEST(a_token_spent_on_a_stream_cannot_finish_its_udp_handshake) {
    amb_connect_token_t token = new_token();
    dial(net.players, 0, 0);
    run(20);
    ck_assert_int_eq(spend(token), AMB_DROP_NONE);
    run(50);
    ck_assert_int_eq(net.hosts[0].drops[AMB_DROP_SPENT], 1);
    ck_assert_int_eq(net.hosts[0].connects, 0);
}
END_TEST

START_TEST(only_the_client_to_server_key_proves_a_ticket) {
    amb_connect_token_t token = new_token();
    ck_assert_int_eq(present(token, START_UNIX_S), AMB_DROP_NONE);
    const uint8_t message[] = "a fresh challenge";
    uint8_t proof[AMB_TOKEN_PROOF_BYTES];
    crypto_auth_hmacsha256(proof, message, sizeof message, token.session.client_to_server_key);
    ck_assert(amb_ticket_is_proven(&ticket, message, sizeof message, proof));
    ck_assert(!amb_ticket_is_proven(&ticket, message, sizeof message - 1, proof));
    crypto_auth_hmacsha256(proof, message, sizeof message, token.session.server_to_client_key);
    ck_assert(!amb_ticket_is_proven(&ticket, message, sizeof message, proof));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_gate, close_network);
    tcase_add_test(tests, each_refusal_has_its_own_reason);
    tcase_add_test(tests, a_token_that_would_never_time_out_is_refused);
    tcase_add_test(tests, old_and_new_keys_both_open_during_a_rotation);
    tcase_add_test(tests, a_full_history_refuses_newcomers_and_forgets_only_the_expired);
    tcase_add_test(tests, a_clock_that_steps_back_does_not_revive_a_forgotten_token);
    tcase_add_test(tests, a_token_spent_on_a_stream_cannot_finish_its_udp_handshake);
    tcase_add_test(tests, only_the_client_to_server_key_proves_a_ticket);
}
