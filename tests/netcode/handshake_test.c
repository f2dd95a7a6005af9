#include "tests/netcode/network.h"
#include "tests/support/suite.h"

static host_t *const first = &net.hosts[0], *const second = &net.hosts[1], *const third = &net.hosts[2];

static void say_hello(player_t *player) {
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    say(player, datagram,
        amb_netcode_client_seal(&player->client, (const uint8_t *)"hello", 5, net.now_ns, datagram));
}

static void leave(player_t *player) {
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    say(player, datagram, amb_netcode_client_leave(&player->client, datagram));
}

START_TEST(an_idle_connection_outlives_its_token_and_carries_payloads) {
    open_network(1, 8, 8, 8);
    player_t *player = join(0, 1, 0);
    run(60000);
    say_hello(player);
    run(20);
    ck_assert_int_eq(player->payloads, 1);
    leave(player);
    run(20);
    ck_assert_int_eq(first->connects, 1);
    ck_assert_int_eq(first->closes[AMB_CLOSED_BY_CLIENT], 1);
}
END_TEST

START_TEST(every_client_gets_one_connection_under_loss_duplication_and_reordering) {
    open_network(100, 100, 100, 100);
    net.seed = (uint64_t)_i << 32, net.loss_percent = 30, net.duplicate_percent = 20, net.jitter_ms = 150;
    for (size_t at = 0; at < 100; at++)
        join(at, 3, 250);
    run(20000);
    net.loss_percent = 0, net.duplicate_percent = 100;
    for (size_t at = 0; at < 100; at++)
        say_hello(&net.players[at]);
    run(500);
    for (size_t at = 0; at < 100; at++)
        ck_assert_int_eq(net.players[at].payloads, 1);
    ck_assert_int_eq(first->connects + second->connects + third->connects, 100);
    ck_assert_int_eq(first->payloads + second->payloads + third->payloads, 100);
}
END_TEST

START_TEST(a_client_passes_a_dead_and_a_draining_server_within_half_a_second) {
    open_network(1, 8, 8, 8);
    first->down = second->draining = true;
    player_t *player = join(0, 3, 250);
    run(400);
    ck_assert_int_eq(player->client.state, AMB_NETCODE_CONNECTED);
    ck_assert_int_eq(third->connects, 1);
}
END_TEST

START_TEST(a_client_starts_where_it_is_told_and_goes_round_until_a_server_is_back) {
    open_network(1, 8, 8, 8);
    first->down = second->down = third->down = true;
    issue_token(net.players, 3);
    dial(net.players, 4, 100);
    ck_assert_uint_eq(net.players->client.address_index, 1);
    run(2000);
    first->down = false;
    run(4000);
    ck_assert_int_eq(first->connects, 1);
}
END_TEST

START_TEST(a_path_longer_than_the_handshake_timeout_still_connects_once) {
    open_network(1, 8, 8, 8);
    net.delay_ms = 400;
    player_t *player = join(0, (uint32_t)_i, 100);
    run(10000);
    ck_assert_int_eq(player->client.state, AMB_NETCODE_CONNECTED);
    ck_assert_int_eq(first->connects + second->connects + third->connects, 1);
}
END_TEST

START_TEST(each_way_to_fail_has_its_own_state) {
    open_network(5, 8, 8, 8);
    player_t *connected = join(0, 1, 0);
    run(100);
    player_t *responding = join(1, 1, 0);
    run(20);
    first->down = true;
    player_t *requesting = join(2, 1, 0), *going_round = join(3, 1, 250);
    run(29000);
    ck_assert_int_eq(connected->client.state, AMB_NETCODE_TIMED_OUT);
    ck_assert_int_eq(responding->client.state, AMB_NETCODE_RESPONSE_TIMED_OUT);
    ck_assert_int_eq(requesting->client.state, AMB_NETCODE_REQUEST_TIMED_OUT);
    ck_assert_int_eq(going_round->client.state, AMB_NETCODE_REQUESTING);
    run(1000);
    ck_assert_int_eq(going_round->client.state, AMB_NETCODE_TOKEN_EXPIRED);

    first->down = false, first->draining = second->draining = true;
    player_t *denied = join(4, 2, 250);
    run(100);
    ck_assert_int_eq(denied->client.state, AMB_NETCODE_WAS_DENIED);
    denied->token[0] = 'X';
    ck_assert_int_eq(amb_netcode_client_start(&denied->client, denied->token, NULL, 0), AMBIT_ETOKEN);
    ck_assert_int_eq(denied->client.state, AMB_NETCODE_TOKEN_INVALID);
}
END_TEST

START_TEST(a_silent_client_is_closed_after_the_tokens_timeout) {
    open_network(1, 8, 8, 8);
    player_t *player = join(0, 1, 0);
    run(100);
    player->down = true;
    run(4800);
    ck_assert_uint_eq(amb_netcode_server_connections(first->server), 1);
    run(400);
    ck_assert_int_eq(first->closes[AMB_CLOSED_BY_TIMEOUT], 1);
    ck_assert_uint_eq(amb_netcode_server_connections(first->server), 0);
}
END_TEST

START_TEST(the_owner_may_disconnect_a_client_the_moment_that_it_connects) {
    open_network(1, 8, 8, 8);
    first->kicks_newcomers = true;
    player_t *player = join(0, 1, 0);
    while (player->client.state != AMB_NETCODE_CONNECTED)
        step();
    net.flights.count = 0; // so that a payload, not a keep-alive, confirms the connection
    say_hello(player);
    run(50);
    ck_assert_int_eq(first->connects, 1);
    ck_assert_int_eq(first->payloads, 0);
    ck_assert_int_eq(player->client.state, AMB_NETCODE_DISCONNECTED);
}
END_TEST

START_TEST(a_token_connects_once) {
    open_network(1, 8, 8, 8);
    player_t *player = join(0, 1, 0);
    run(100);
    leave(player);
    run(20);
    dial(player, 0, 0);
    run(1000);
    ck_assert_int_eq(first->connects, 1);
    ck_assert_int_eq(first->drops[AMB_DROP_SPENT], 10);
}
END_TEST

START_TEST(a_request_copied_to_another_address_gets_no_answer) {
    open_network(2, 8, 8, 8);
    player_t *player = join(0, 1, 0), *copy = &net.players[1];
    step();
    memcpy(copy->token, player->token, AMBIT_TOKEN_BYTES);
    dial(copy, 0, 0);
    run(100);
    ck_assert_int_eq(player->client.state, AMB_NETCODE_CONNECTED);
    ck_assert_int_eq(copy->client.state, AMB_NETCODE_REQUESTING);
    ck_assert_int_eq(first->drops[AMB_DROP_ELSEWHERE], 1);
}
END_TEST

START_TEST(a_response_must_echo_its_own_challenge) {
    open_network(2, 8, 8, 8);
    player_t *honest = join(0, 1, 0), *borrower = join(1, 1, 0);
    run(30);
    net.flights.count = 0;
    memcpy(borrower->client.challenge, honest->client.challenge, AMB_CHALLENGE_BYTES);
    run(150);
    ck_assert_int_eq(first->connects, 1);
    ck_assert_int_eq(first->drops[AMB_DROP_CHALLENGE], 1);
}
END_TEST

START_TEST(a_new_token_replaces_the_connection_at_its_address_even_when_full) {
    open_network(1, 1, 8, 8);
    join(0, 1, 0);
    run(100);
    player_t *player = join(0, 1, 0);
    run(100);
    ck_assert_int_eq(player->client.state, AMB_NETCODE_CONNECTED);
    ck_assert_int_eq(first->closes[AMB_CLOSED_BY_NEW_TOKEN], 1);
    ck_assert_uint_eq(amb_netcode_server_connections(first->server), 1);
}
END_TEST

START_TEST(abandoned_handshakes_are_bounded_and_lapse) {
    open_network(10, 8, 4, 100);
    for (size_t at = 0; at < 10; at++)
        join(at, 1, 0);
    step();
    for (size_t at = 0; at < 10; at++)
        net.players[at].down = true;
    run(4900);
    ck_assert_uint_eq(amb_netcode_server_handshakes(first->server), 4);
    ck_assert_int_eq(first->drops[AMB_DROP_BUSY], 6);
    run(300);
    ck_assert_uint_eq(amb_netcode_server_handshakes(first->server), 0);
}
END_TEST

START_TEST(junk_is_counted_and_never_answered) {
    open_network(2, 8, 8, 8);
    player_t *player = join(0, 1, 0);
    run(100);
    net.flights.count = 0;
    int accepted = first->drops[AMB_DROP_NONE];
    for (int count = 0; count < 20000; count++) {
        flight_t junk = {.from = address_of(&net.players[count % 2]), .to = first->address};
        junk.size = count % 3 ? random_below(sizeof junk.bytes + 1) : AMB_REQUEST_BYTES;
        for (size_t at = 0; at < 32; at++)
            junk.bytes[at] = (uint8_t)random_below(256);
        deliver(&junk);
    }
    ck_assert_int_eq(first->drops[AMB_DROP_NONE], accepted);
    ck_assert_uint_eq(net.flights.count, 0);
    say_hello(player);
    run(20);
    ck_assert_int_eq(player->payloads, 1);
}
END_TEST

START_TEST(a_server_holds_16384_clients_and_sends_the_next_one_on) {
    open_network(16385, 16384, 16385, 16385);
    for (size_t at = 0; at < net.player_count; at++)
        join(at, 2, 250);
    run(120);
    ck_assert_uint_eq(amb_netcode_server_connections(first->server), 16384);
    ck_assert_uint_eq(amb_netcode_server_connections(second->server), 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, close_network);
    tcase_add_test(tests, an_idle_connection_outlives_its_token_and_carries_payloads);
    tcase_add_loop_test(tests, every_client_gets_one_connection_under_loss_duplication_and_reordering, 0, 3);
    tcase_add_test(tests, a_client_passes_a_dead_and_a_draining_server_within_half_a_second);
    tcase_add_test(tests, a_client_starts_where_it_is_told_and_goes_round_until_a_server_is_back);
    tcase_add_loop_test(tests, a_path_longer_than_the_handshake_timeout_still_connects_once, 1, 4);
    tcase_add_test(tests, each_way_to_fail_has_its_own_state);
    tcase_add_test(tests, a_silent_client_is_closed_after_the_tokens_timeout);
    tcase_add_test(tests, the_owner_may_disconnect_a_client_the_moment_that_it_connects);
    tcase_add_test(tests, a_token_connects_once);
    tcase_add_test(tests, a_request_copied_to_another_address_gets_no_answer);
    tcase_add_test(tests, a_response_must_echo_its_own_challenge);
    tcase_add_test(tests, a_new_token_replaces_the_connection_at_its_address_even_when_full);
    tcase_add_test(tests, abandoned_handshakes_are_bounded_and_lapse);
    tcase_add_test(tests, junk_is_counted_and_never_answered);
    tcase_add_test(tests, a_server_holds_16384_clients_and_sends_the_next_one_on);
}
