// A client on its simulated network, whose gateways answer at once.
#include "client_api/client.h"
#include "tests/client/scripted/scripted.h"

#include <math.h>

static void simulate(ambit_simulated_network_t network) {
    ck_assert_int_eq(ambit_client_simulate_network(client, &network), 0);
}

START_TEST(connecting_takes_two_round_trips_and_hello_half_of_one) {
    options.simulated_network.round_trip_s = 0.2;
    int64_t start_ns = now_ns;
    open_client(1);
    poll_client();
    await_hello(A);
    ck_assert_int_eq(now_ns - start_ns, 500 * AMB_MS);
}

START_TEST(the_timeout_ends_when_a_datagram_is_due) {
    connect_client(1);
    run_ms(1000);
    simulate((ambit_simulated_network_t){.round_trip_s = 0.006});
    STATE(A, {.id = 5});
    poll_client();
    ck_assert_uint_eq(ambit_client_entity_count(client), 0);
    ck_assert_uint_eq(ambit_client_timeout_ms(client), 3);
    ambit_client_wait(client, 1000);
    poll_client();
    ck_assert_uint_eq(ambit_client_entity_count(client), 1);
}

START_TEST(flush_and_close_take_a_round_trip_and_the_goodbye_arrives) {
    connect_client(1);
    simulate((ambit_simulated_network_t){.round_trip_s = 0.046});
    int64_t start_ns = now_ns;
    ambit_client_send_message(client, 0, "a", 1);
    ck_assert_int_eq(ambit_client_flush(client, 1000), 0);
    ck_assert_int_eq(now_ns - start_ns, 46 * AMB_MS);
    ambit_client_send_message(client, 0, "b", 1);
    ck_assert_int_eq(ambit_client_close(client), 0);
    client = NULL;
    ck_assert_int_eq(now_ns - start_ns, 92 * AMB_MS);
    ck_assert(A->messages.count == 2 && A->disconnects > 0 && !open_sockets);
}

START_TEST(total_loss_makes_the_client_resume_and_holds_for_the_new_socket) {
    connect_client(2);
    simulate((ambit_simulated_network_t){.loss = 1});
    run_ms(2000);
    ASSERT_STATE(RESUMING);
    ck_assert_uint_eq(B->datagrams, 0);
    A->down = true;
    ck_assert_int_eq(ambit_client_simulate_network(client, NULL), 0);
    resume_on(B);
    ck_assert_uint_eq(stats().resumes_total, 1);
    ck_assert_ptr_null(client->network);
}

START_TEST(conditions_out_of_range_are_refused_by_name) {
    const struct {
        ambit_simulated_network_t network;
        const char *told;
    } cases[] = {{{.round_trip_s = 150}, "round_trip_s is 150, but must be from 0 to 10"},
                 {{.jitter_s = NAN}, "jitter_s is nan"},
                 {{.loss = 5}, "loss is 5, but must be from 0 to 1"}};
    connect_client(1);
    ck_assert_int_eq(ambit_client_simulate_network(client, &cases[_i].network), AMBIT_EINVAL);
    ck_assert_ptr_nonnull(strstr(last_log, cases[_i].told));
    ck_assert_ptr_null(client->network);
    ambit_client_t *other;
    options.simulated_network = cases[_i].network;
    ck_assert_int_eq(ambit_client_open(&options, &other), AMBIT_EINVAL);
}

void add_tests(TCase *tests) {
    use_script(tests);
    tcase_add_test(tests, connecting_takes_two_round_trips_and_hello_half_of_one);
    tcase_add_test(tests, the_timeout_ends_when_a_datagram_is_due);
    tcase_add_test(tests, flush_and_close_take_a_round_trip_and_the_goodbye_arrives);
    tcase_add_test(tests, total_loss_makes_the_client_resume_and_holds_for_the_new_socket);
    tcase_add_loop_test(tests, conditions_out_of_range_are_refused_by_name, 0, 3);
}
