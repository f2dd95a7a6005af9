// The simulated network by itself, over a table of I/O functions that echoes or records numbered datagrams.
#include "base/array.h"
#include "base/durations.h"
#include "client_api/transport/simulated_network.h"
#include "tests/support/suite.h"

#include <string.h>

enum { SOCKET = 3, OTHER_SOCKET = 4, COUNT = 4000 };

typedef struct passage {
    uint32_t number;
    int64_t at_ns;
} passage_t;

typedef AMB_ARRAY(passage_t) passages_t;

static amb_client_io_t io;
static amb_network_t *network;
static int64_t clock_ns;
static passages_t sent, received;
static uint32_t arrived, taken; // datagrams at the real socket, which are numbered from 0
static bool refuses, is_closed;

static int64_t read_clock(void *context) {
    (void)context;
    return clock_ns;
}

static void record(passages_t *passages, const uint8_t *bytes) {
    passage_t passage = {.at_ns = clock_ns};
    memcpy(&passage.number, bytes, sizeof passage.number);
    ck_assert(amb_array_push(passages, passage));
}

static bool real_send(void *context, int socket, const amb_address_t *to, const uint8_t *bytes, size_t size) {
    (void)context, (void)to, (void)size;
    ck_assert(!is_closed || socket != SOCKET);
    record(&sent, bytes);
    return !refuses;
}

static size_t real_receive(void *context, int socket, amb_datagram_t datagrams[AMB_RECEIVE_BATCH]) {
    (void)context;
    size_t count = 0;
    for (; socket == SOCKET && count < AMB_RECEIVE_BATCH && taken < arrived; count++, taken++) {
        datagrams[count] = (amb_datagram_t){.size = sizeof taken};
        memcpy(datagrams[count].bytes, &taken, sizeof taken);
    }
    return count;
}

static void real_close(void *context, int socket) {
    (void)context, (void)socket;
    is_closed = true;
}

static void end(void) {
    amb_network_remove(network);
    network = NULL;
    amb_array_free(&sent);
    amb_array_free(&received);
}

static void begin(ambit_simulated_network_t conditions) {
    end();
    clock_ns = arrived = taken = 0;
    refuses = is_closed = false;
    io = (amb_client_io_t){
        .now_ns = read_clock, .send = real_send, .receive = real_receive, .close = real_close};
    network = amb_network_insert(&io);
    amb_network_configure(network, &conditions);
}

static bool send_on(int socket, uint32_t number) {
    return io.send(io.context, socket, &(amb_address_t){0}, (const uint8_t *)&number, sizeof number);
}

static void poll_network(void) {
    amb_network_send_due(network, clock_ns);
    amb_datagram_t datagrams[AMB_RECEIVE_BATCH];
    for (size_t count = AMB_RECEIVE_BATCH; count == AMB_RECEIVE_BATCH;) {
        count = io.receive(io.context, SOCKET, datagrams);
        for (size_t i = 0; i < count; i++)
            record(&received, datagrams[i].bytes);
    }
}

// Polls only at the deadlines, as a program that waits does.
static void run_until(int64_t end_ns) {
    for (poll_network(); amb_network_deadline_ns(network) <= end_ns; poll_network())
        clock_ns = amb_network_deadline_ns(network);
    clock_ns = end_ns;
}

// One datagram each way in each millisecond.
static void exchange(ambit_simulated_network_t conditions) {
    begin(conditions);
    for (uint32_t number = 0; number < COUNT; number++) {
        amb_network_configure(network, &conditions); // as a game with a slider would
        ck_assert(send_on(SOCKET, number));
        arrived++;
        run_until(clock_ns + AMB_MS);
    }
    run_until(clock_ns + AMB_SECOND);
}

START_TEST(each_way_takes_half_the_round_trip_and_keeps_the_order) {
    exchange((ambit_simulated_network_t){.round_trip_s = 0.125});
    const passages_t *way = _i ? &sent : &received;
    ck_assert_uint_eq(way->count, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        ck_assert(way->items[i].number == i && way->items[i].at_ns == i * AMB_MS + 62500000);
}

START_TEST(jitter_spreads_evenly_and_loss_takes_its_share) {
    exchange((ambit_simulated_network_t){.round_trip_s = 0.1, .jitter_s = 0.02, .loss = 0.25, .seed = 7});
    const passages_t *way = _i ? &sent : &received;
    ck_assert_double_eq_tol((double)way->count, 0.75 * COUNT, 110); // four standard deviations
    size_t quarters[4] = {0}, overtaken = 0;
    for (size_t i = 0; i < way->count; i++) {
        int64_t extra_ns = way->items[i].at_ns - (way->items[i].number + 50) * AMB_MS;
        ck_assert(extra_ns >= 0 && extra_ns < 20 * AMB_MS);
        quarters[extra_ns / (5 * AMB_MS)]++;
        overtaken += i && way->items[i].number < way->items[i - 1].number;
    }
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq_tol((double)quarters[i], (double)way->count / 4, 100);
    ck_assert_uint_gt(overtaken, 0);
}

static uint64_t digest(const passages_t *way) {
    uint64_t sum = 0;
    for (size_t i = 0; i < way->count; i++)
        sum = sum * 31 + way->items[i].number + (uint64_t)way->items[i].at_ns;
    return sum;
}

START_TEST(the_seed_decides_every_fate_and_the_directions_differ) {
    uint64_t up[3], down[3];
    for (uint64_t run = 0; run < 3; run++) {
        exchange((ambit_simulated_network_t){.jitter_s = 0.01, .loss = 0.1, .seed = run / 2});
        up[run] = digest(&sent);
        down[run] = digest(&received);
    }
    ck_assert(up[0] == up[1] && down[0] == down[1]);
    ck_assert(up[0] != up[2] && down[0] != down[2] && up[0] != down[0] && up[2] != down[0]);
}

START_TEST(a_full_queue_loses_the_newest) {
    begin((ambit_simulated_network_t){.round_trip_s = 1});
    for (uint32_t number = 0; number < AMBIT_CLIENT_MAX_SIMULATED_DATAGRAMS + 100; number++) {
        send_on(SOCKET, number);
        arrived++;
        poll_network();
    }
    run_until(AMB_SECOND);
    const passages_t *way = _i ? &sent : &received;
    ck_assert_uint_eq(way->count, AMBIT_CLIENT_MAX_SIMULATED_DATAGRAMS);
    ck_assert_uint_eq(way->items[way->count - 1].number, way->count - 1);
}

START_TEST(a_socket_that_closes_sends_what_is_under_way_and_gets_no_more) {
    begin((ambit_simulated_network_t){.round_trip_s = 1});
    send_on(OTHER_SOCKET, 1);
    send_on(SOCKET, 2);
    arrived++;
    poll_network();
    io.close(io.context, SOCKET);
    ck_assert(sent.count == 1 && sent.items[0].number == 2);
    run_until(AMB_SECOND); // reads a new socket with the same descriptor
    ck_assert(sent.count == 2 && !received.count);
}

START_TEST(a_refused_send_is_reported_with_the_next_on_that_socket) {
    begin((ambit_simulated_network_t){.round_trip_s = 0.1});
    refuses = true;
    ck_assert(send_on(SOCKET, 0));
    run_until(AMB_SECOND);
    refuses = false;
    ck_assert(!send_on(SOCKET, 1) && send_on(OTHER_SOCKET, 2));
    run_until(2 * AMB_SECOND);
    ck_assert(send_on(SOCKET, 3));
}

START_TEST(once_off_it_is_idle_when_the_last_datagram_has_arrived) {
    begin((ambit_simulated_network_t){.round_trip_s = 1});
    send_on(SOCKET, 0);
    amb_network_configure(network, &(ambit_simulated_network_t){0});
    send_on(SOCKET, 1);
    ck_assert(sent.count == 1 && !amb_network_is_idle(network));
    run_until(AMB_SECOND);
    ck_assert(sent.count == 2 && amb_network_is_idle(network));
    end();
    ck_assert(io.send == real_send && !io.context);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, end);
    tcase_add_loop_test(tests, each_way_takes_half_the_round_trip_and_keeps_the_order, 0, 2);
    tcase_add_loop_test(tests, jitter_spreads_evenly_and_loss_takes_its_share, 0, 2);
    tcase_add_test(tests, the_seed_decides_every_fate_and_the_directions_differ);
    tcase_add_loop_test(tests, a_full_queue_loses_the_newest, 0, 2);
    tcase_add_test(tests, a_socket_that_closes_sends_what_is_under_way_and_gets_no_more);
    tcase_add_test(tests, a_refused_send_is_reported_with_the_next_on_that_socket);
    tcase_add_test(tests, once_off_it_is_idle_when_the_last_datagram_has_arrived);
}
