#include "gateway/edge/udp.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "gateway/edge/cipher.h"
#include "gateway/edge/udp_batch.h"

enum {
    DATAGRAMS_PER_CALL = NETCODE_MAX_FORESEEN,
    DATAGRAMS_PER_TURN = 4096,
    REQUESTS_PER_TURN_WHEN_BEHIND = 128,
    // A wake-up costs several times what a datagram does. From this many datagrams between two updates of the
    // service, a timer reads them in bunches, which delays each by READ_INTERVAL_MS at most.
    BUSY_DATAGRAMS = 64,
    BUSY_UPDATES = 8, // that the count is averaged over, since acknowledgements come in waves
    READ_INTERVAL_MS = 2,
    NS_PER_MS = 1000000,
};
static const int64_t LOG_INTERVAL_NS = INT64_C(10000000000);

typedef struct inbox_slot {
    struct sockaddr_storage source;
    udp_control_t control;
    struct iovec vector;
    uint8_t bytes[AMB_NETCODE_MAX_DATAGRAM_BYTES + 1]; // a longer one is cut, and is still too long
} inbox_slot_t;

struct udp_edge {
    udp_edge_options_t options;
    netcode_service_t *service;
    udp_batch_t *batches[GATEWAY_MAX_LANES];
    amb_cipher_t ciphers[GATEWAY_MAX_LANES];
    uv_poll_t poll;
    uv_timer_t read_timer, update_timer;
    int open_handles;
    bool behind; // the last turn left some unread
    udp_stats_t stats;
    uint64_t received_at_update, received_lately, send_errors_logged;
    uint32_t overflows_seen;
    int64_t next_log_ns;
    struct mmsghdr messages[DATAGRAMS_PER_CALL];
    inbox_slot_t inbox[DATAGRAMS_PER_CALL];
};

static uint8_t *sink_room(void *context, unsigned lane) {
    return udp_batch_room(((udp_edge_t *)context)->batches[lane]);
}

static void sink_send(void *context, unsigned lane, const amb_route_t *route, const uint8_t *datagram,
                      size_t size) {
    udp_batch_add(((udp_edge_t *)context)->batches[lane], route, datagram, size);
}

void udp_edge_flush(udp_edge_t *edge, unsigned lane) {
    udp_batch_flush(edge->batches[lane]);
}

// The kernel overwrites the lengths.
static void prepare_slot(udp_edge_t *edge, size_t at) {
    inbox_slot_t *slot = &edge->inbox[at];
    slot->vector = (struct iovec){slot->bytes, sizeof slot->bytes};
    edge->messages[at].msg_hdr = (struct msghdr){
        .msg_name = &slot->source,
        .msg_namelen = sizeof slot->source,
        .msg_iov = &slot->vector,
        .msg_iovlen = 1,
        .msg_control = &slot->control,
        .msg_controllen = sizeof slot->control,
    };
}

// Opening a token is the dearest thing that a stranger can ask for, so requests go first when time is short.
static void dispatch(udp_edge_t *edge, size_t count, size_t *requests_left) {
    int64_t now_ns = (int64_t)uv_hrtime(), unix_s = time(NULL);
    amb_route_t routes[DATAGRAMS_PER_CALL];
    for (size_t at = 0; at < count; at++) {
        routes[at] = (amb_route_t){.local = udp_control_read_local(&edge->messages[at].msg_hdr)};
        amb_address_from_sockaddr((const struct sockaddr *)&edge->inbox[at].source, &routes[at].remote);
        prepare_slot(edge, at);
    }
    netcode_service_foresee(edge->service, routes, count);
    for (size_t at = 0; at < count; at++) {
        const inbox_slot_t *slot = &edge->inbox[at];
        size_t size = edge->messages[at].msg_len;
        bool is_request = size == AMB_REQUEST_BYTES && amb_netcode_type(slot->bytes) == AMB_NETCODE_REQUEST;
        if (is_request && !*requests_left) {
            edge->options.drops[AMB_DROP_BUSY]++;
            continue;
        }
        *requests_left -= is_request;
        netcode_service_receive(edge->service, &routes[at], slot->bytes, size, now_ns, unix_s);
    }
}

static size_t fill_inbox(udp_edge_t *edge) {
    edge->stats.udp_receive_calls++;
    int count = recvmmsg(edge->options.socket->descriptor, edge->messages, DATAGRAMS_PER_CALL, 0, NULL);
    if (count < 0) {
        edge->stats.udp_receive_errors += errno != EAGAIN && errno != EINTR;
        return 0;
    }
    edge->stats.udp_datagrams_received += (uint64_t)count;
    return (size_t)count;
}

static void read_turn(udp_edge_t *edge);

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events; // reading reports and clears an error
    read_turn(poll->data);
}

static void on_read_timer(uv_timer_t *timer) {
    read_turn(timer->data);
}

static void wait_for_more(udp_edge_t *edge, bool got) {
    bool busy = edge->received_lately / BUSY_UPDATES >= BUSY_DATAGRAMS;
    if (busy && !edge->behind && got) {
        if (uv_is_active((uv_handle_t *)&edge->poll))
            uv_poll_stop(&edge->poll);
        uv_timer_start(&edge->read_timer, on_read_timer, READ_INTERVAL_MS, 0);
    } else if (!uv_is_active((uv_handle_t *)&edge->poll)) {
        uv_poll_start(&edge->poll, UV_READABLE, on_readable);
    }
}

void udp_edge_expect_sends(udp_edge_t *edge) {
    if (uv_is_active((uv_handle_t *)&edge->poll))
        wait_for_more(edge, true);
}

static void read_turn(udp_edge_t *edge) {
    size_t requests_left = edge->behind ? REQUESTS_PER_TURN_WHEN_BEHIND : DATAGRAMS_PER_TURN;
    size_t count = DATAGRAMS_PER_CALL, total = 0;
    for (; count == DATAGRAMS_PER_CALL && total < DATAGRAMS_PER_TURN; total += count) {
        count = fill_inbox(edge);
        dispatch(edge, count, &requests_left);
    }
    edge->behind = count == DATAGRAMS_PER_CALL;
    udp_edge_flush(edge, 0);
    wait_for_more(edge, total > 0);
}

// Returns the errno of a send that failed, if any has.
static int gather_send_counts(udp_edge_t *edge) {
    int error = 0;
    edge->stats.udp_datagrams_sent = edge->stats.udp_send_calls = edge->stats.udp_send_errors = 0;
    for (unsigned lane = 0; lane < edge->options.lanes; lane++) {
        const udp_send_counts_t *counts = udp_batch_counts(edge->batches[lane]);
        edge->stats.udp_datagrams_sent += counts->datagrams;
        edge->stats.udp_send_calls += counts->calls;
        edge->stats.udp_send_errors += counts->failures;
        error = error ? error : counts->last_error;
    }
    return error;
}

static void log_send_errors(udp_edge_t *edge, int64_t now_ns) {
    int error = gather_send_counts(edge);
    uint64_t unlogged = edge->stats.udp_send_errors - edge->send_errors_logged;
    if (!unlogged || now_ns < edge->next_log_ns)
        return;
    amb_log(&edge->options.log, AMBIT_LOG_WARNING, "could not send %llu datagrams to clients: %s",
            (unsigned long long)unlogged, uv_strerror(uv_translate_sys_error(error)));
    edge->send_errors_logged += unlogged;
    edge->next_log_ns = now_ns + LOG_INTERVAL_NS;
}

static void on_update_timer(uv_timer_t *timer) {
    udp_edge_t *edge = timer->data;
    edge->received_lately -= edge->received_lately / BUSY_UPDATES;
    edge->received_lately += edge->stats.udp_datagrams_received - edge->received_at_update;
    edge->received_at_update = edge->stats.udp_datagrams_received;
    // After a stall of our own, signs of life wait in the socket: read them before timing anybody out.
    int64_t now_ns = (int64_t)uv_hrtime();
    read_turn(edge);
    int64_t wait_ns = netcode_service_update(edge->service, now_ns) - now_ns;
    udp_edge_flush(edge, 0);
    log_send_errors(edge, now_ns);
    uv_update_time(edge->options.loop);
    uv_timer_start(timer, on_update_timer, (uint64_t)wait_ns / NS_PER_MS + 1, 0);
}

udp_stats_t udp_edge_stats(udp_edge_t *edge) {
    netcode_service_count_bytes(edge->service);
    gather_send_counts(edge);
    uint32_t overflows = udp_socket_overflows(edge->options.socket);
    edge->stats.udp_receive_overflows += overflows - edge->overflows_seen;
    edge->overflows_seen = overflows;
    edge->stats.handshakes = netcode_service_handshakes(edge->service);
    return edge->stats;
}

static void destroy(udp_edge_t *edge) {
    netcode_service_close(edge->service);
    for (unsigned lane = 0; lane < edge->options.lanes; lane++) {
        udp_batch_destroy(edge->batches[lane]);
        cipher_close(edge->ciphers[lane]);
    }
    free(edge);
}

static int build(udp_edge_t *edge) {
    const udp_edge_options_t *options = &edge->options;
    for (unsigned lane = 0; lane < options->lanes; lane++) {
        if (!options->portable)
            edge->ciphers[lane] = cipher_open_fastest();
        edge->batches[lane] = udp_batch_create(options->socket, edge->ciphers[lane]);
        if (!edge->batches[lane])
            return AMBIT_ENOMEM;
    }
    for (size_t at = 0; at < DATAGRAMS_PER_CALL; at++)
        prepare_slot(edge, at);
    netcode_service_options_t service = {
        .gateway = options->gateway,
        .gate = options->gate,
        .max_clients = options->max_clients,
        .drops = options->drops,
        .sink = {.context = edge, .send = sink_send, .room = sink_room},
        .log = options->log,
    };
    for (unsigned lane = 0; lane < options->lanes; lane++)
        service.ciphers[lane] = udp_batch_cipher(edge->batches[lane]);
    int error = netcode_service_open(&service, &edge->service);
    if (error)
        return error;
    return uv_poll_init_socket(options->loop, &edge->poll, options->socket->descriptor) ? AMBIT_ESYSTEM : 0;
}

int udp_edge_start(const udp_edge_options_t *options, udp_edge_t **edge) {
    assert(options->lanes >= 1 && options->lanes <= GATEWAY_MAX_LANES);
    udp_edge_t *made = calloc(1, sizeof *made);
    if (!made)
        return AMBIT_ENOMEM;
    made->options = *options;
    int error = build(made);
    if (error) {
        destroy(made);
        return error;
    }
    uv_timer_init(options->loop, &made->read_timer);
    uv_timer_init(options->loop, &made->update_timer);
    made->poll.data = made->read_timer.data = made->update_timer.data = made;
    made->open_handles = 3;
    uv_timer_start(&made->update_timer, on_update_timer, 0, 0);
    wait_for_more(made, false);
    *edge = made;
    return 0;
}

static void on_handle_closed(uv_handle_t *handle) {
    udp_edge_t *edge = handle->data;
    if (--edge->open_handles == 0)
        destroy(edge);
}

void udp_edge_stop(udp_edge_t *edge) {
    if (!edge)
        return;
    uv_close((uv_handle_t *)&edge->poll, on_handle_closed);
    uv_close((uv_handle_t *)&edge->read_timer, on_handle_closed);
    uv_close((uv_handle_t *)&edge->update_timer, on_handle_closed);
}
