#include "gateway/transport/udp/udp.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "base/durations.h"
#include "gateway/transport/udp/batch.h"
#include "gateway/transport/udp/cipher.h"

enum {
    DATAGRAMS_PER_CALL = NETCODE_MAX_PREFETCHED,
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

struct udp_transport {
    udp_transport_options_t options;
    netcode_service_t *service;
    udp_batch_t *batches[GATEWAY_MAX_THREADS];
    amb_cipher_t ciphers[GATEWAY_MAX_THREADS];
    uv_poll_t poll;
    uv_timer_t read_timer, update_timer;
    int open_handles;
    bool behind;           // the last turn left some unread
    int64_t read_until_ns; // every datagram that arrived earlier has been read
    udp_stats_t stats;
    uint64_t received_at_update, received_lately, send_errors_logged;
    uint32_t overflows_seen;
    int64_t next_log_ns;
    struct mmsghdr messages[DATAGRAMS_PER_CALL];
    inbox_slot_t inbox[DATAGRAMS_PER_CALL];
};

static uint8_t *sink_room(void *context, unsigned thread) {
    return udp_batch_room(((udp_transport_t *)context)->batches[thread]);
}

static void sink_send(void *context, unsigned thread, const amb_route_t *route, const uint8_t *datagram,
                      size_t size) {
    udp_batch_add(((udp_transport_t *)context)->batches[thread], route, datagram, size);
}

void udp_transport_flush(udp_transport_t *transport, unsigned thread) {
    udp_batch_flush(transport->batches[thread]);
}

// The kernel overwrites the lengths.
static void prepare_slot(udp_transport_t *transport, size_t at) {
    inbox_slot_t *slot = &transport->inbox[at];
    slot->vector = (struct iovec){slot->bytes, sizeof slot->bytes};
    transport->messages[at].msg_hdr = (struct msghdr){
        .msg_name = &slot->source,
        .msg_namelen = sizeof slot->source,
        .msg_iov = &slot->vector,
        .msg_iovlen = 1,
        .msg_control = &slot->control,
        .msg_controllen = sizeof slot->control,
    };
}

// Opening a token is the dearest thing that a stranger can ask for, so requests go first when time is short.
static void dispatch(udp_transport_t *transport, size_t count, size_t *requests_left) {
    struct timespec calendar;
    int64_t now_ns = (int64_t)uv_hrtime(), arrivals_ns[DATAGRAMS_PER_CALL];
    clock_gettime(CLOCK_REALTIME, &calendar);
    int64_t unix_s = calendar.tv_sec, unix_ns = unix_s * AMB_SECOND + calendar.tv_nsec;
    amb_route_t routes[DATAGRAMS_PER_CALL];
    for (size_t at = 0; at < count; at++) {
        // The calendar may have stepped since the kernel's stamp, but datagrams queue in order of arrival.
        int64_t age_ns = unix_ns - udp_control_read_arrival_unix_ns(&transport->messages[at].msg_hdr);
        arrivals_ns[at] = transport->read_until_ns =
            now_ns - amb_clamp_ns(age_ns, 0, now_ns - transport->read_until_ns);
        routes[at] = (amb_route_t){.local = udp_control_read_local(&transport->messages[at].msg_hdr)};
        amb_address_from_sockaddr((const struct sockaddr *)&transport->inbox[at].source, &routes[at].remote);
        prepare_slot(transport, at);
    }
    netcode_service_prefetch(transport->service, routes, count);
    for (size_t at = 0; at < count; at++) {
        const inbox_slot_t *slot = &transport->inbox[at];
        size_t size = transport->messages[at].msg_len;
        bool is_request = size == AMB_REQUEST_BYTES && amb_netcode_type(slot->bytes) == AMB_NETCODE_REQUEST;
        if (is_request && !*requests_left) {
            transport->options.drops[AMB_DROP_BUSY]++;
            continue;
        }
        *requests_left -= is_request;
        netcode_service_receive(transport->service, &routes[at], slot->bytes, size, arrivals_ns[at], unix_s);
    }
}

static size_t fill_inbox(udp_transport_t *transport) {
    transport->stats.udp_receive_calls++;
    int count =
        recvmmsg(transport->options.socket->descriptor, transport->messages, DATAGRAMS_PER_CALL, 0, NULL);
    if (count < 0) {
        transport->stats.udp_receive_errors += errno != EAGAIN && errno != EINTR;
        return 0;
    }
    transport->stats.udp_datagrams_received += (uint64_t)count;
    return (size_t)count;
}

static void read_turn(udp_transport_t *transport);

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events; // reading reports and clears an error
    read_turn(poll->data);
}

static void on_read_timer(uv_timer_t *timer) {
    read_turn(timer->data);
}

static void wait_for_more(udp_transport_t *transport, bool got) {
    bool busy = transport->received_lately / BUSY_UPDATES >= BUSY_DATAGRAMS;
    if (busy && !transport->behind && got) {
        if (uv_is_active((uv_handle_t *)&transport->poll))
            uv_poll_stop(&transport->poll);
        uv_timer_start(&transport->read_timer, on_read_timer, READ_INTERVAL_MS, 0);
    } else if (!uv_is_active((uv_handle_t *)&transport->poll)) {
        uv_poll_start(&transport->poll, UV_READABLE, on_readable);
    }
}

void udp_transport_expect_sends(udp_transport_t *transport) {
    if (uv_is_active((uv_handle_t *)&transport->poll))
        wait_for_more(transport, true);
}

int64_t udp_transport_read_until_ns(const udp_transport_t *transport, int64_t polled_ns) {
    bool is_watched = uv_is_active((const uv_handle_t *)&transport->poll) && !transport->behind;
    return is_watched ? polled_ns : amb_min_ns(polled_ns, transport->read_until_ns);
}

static void note_overflows(udp_transport_t *transport) {
    uint32_t overflows = udp_socket_overflows(transport->options.socket);
    if (overflows != transport->overflows_seen)
        netcode_service_note_overflow(transport->service, (int64_t)uv_hrtime());
    transport->stats.udp_receive_overflows += overflows - transport->overflows_seen;
    transport->overflows_seen = overflows;
}

static void read_turn(udp_transport_t *transport) {
    int64_t began_ns = (int64_t)uv_hrtime();
    size_t requests_left = transport->behind ? REQUESTS_PER_TURN_WHEN_BEHIND : DATAGRAMS_PER_TURN;
    size_t count = DATAGRAMS_PER_CALL, total = 0;
    for (; count == DATAGRAMS_PER_CALL && total < DATAGRAMS_PER_TURN; total += count) {
        count = fill_inbox(transport);
        if (count == DATAGRAMS_PER_CALL) // a socket that has overflowed holds more than one call takes
            note_overflows(transport);
        dispatch(transport, count, &requests_left);
    }
    transport->behind = count == DATAGRAMS_PER_CALL;
    if (!transport->behind)
        transport->read_until_ns = amb_max_ns(transport->read_until_ns, began_ns);
    udp_transport_flush(transport, 0);
    wait_for_more(transport, total > 0);
}

// Returns the errno of a send that failed, if any has.
static int gather_send_counts(udp_transport_t *transport) {
    int error = 0;
    transport->stats.udp_datagrams_sent = transport->stats.udp_send_calls = transport->stats.udp_send_errors =
        0;
    for (unsigned thread = 0; thread < transport->options.threads; thread++) {
        const udp_send_counts_t *counts = udp_batch_counts(transport->batches[thread]);
        transport->stats.udp_datagrams_sent += counts->datagrams;
        transport->stats.udp_send_calls += counts->calls;
        transport->stats.udp_send_errors += counts->failures;
        error = error ? error : counts->last_error;
    }
    return error;
}

static void log_send_errors(udp_transport_t *transport, int64_t now_ns) {
    int error = gather_send_counts(transport);
    uint64_t unlogged = transport->stats.udp_send_errors - transport->send_errors_logged;
    if (!unlogged || now_ns < transport->next_log_ns)
        return;
    amb_log(&transport->options.log, AMBIT_LOG_WARNING, "could not send %llu datagrams to clients: %s",
            (unsigned long long)unlogged, uv_strerror(uv_translate_sys_error(error)));
    transport->send_errors_logged += unlogged;
    transport->next_log_ns = now_ns + LOG_INTERVAL_NS;
}

static void on_update_timer(uv_timer_t *timer) {
    udp_transport_t *transport = timer->data;
    transport->received_lately -= transport->received_lately / BUSY_UPDATES;
    transport->received_lately += transport->stats.udp_datagrams_received - transport->received_at_update;
    transport->received_at_update = transport->stats.udp_datagrams_received;
    // After a stall of our own, signs of life wait in the socket: read them before timing anybody out.
    int64_t now_ns = (int64_t)uv_hrtime();
    note_overflows(transport);
    read_turn(transport);
    int64_t wait_ns = netcode_service_update(transport->service, now_ns, transport->read_until_ns) - now_ns;
    udp_transport_flush(transport, 0);
    log_send_errors(transport, now_ns);
    uv_update_time(transport->options.loop);
    uv_timer_start(timer, on_update_timer, (uint64_t)wait_ns / NS_PER_MS + 1, 0);
}

udp_stats_t udp_transport_stats(udp_transport_t *transport) {
    netcode_service_count_bytes(transport->service);
    gather_send_counts(transport);
    note_overflows(transport);
    transport->stats.handshakes = netcode_service_handshakes(transport->service);
    return transport->stats;
}

static void destroy(udp_transport_t *transport) {
    netcode_service_close(transport->service);
    for (unsigned thread = 0; thread < transport->options.threads; thread++) {
        udp_batch_destroy(transport->batches[thread]);
        cipher_close(transport->ciphers[thread]);
    }
    free(transport);
}

static int build(udp_transport_t *transport) {
    const udp_transport_options_t *options = &transport->options;
    for (unsigned thread = 0; thread < options->threads; thread++) {
        if (!options->portable)
            transport->ciphers[thread] = cipher_open_fastest();
        transport->batches[thread] = udp_batch_create(options->socket);
        if (!transport->batches[thread])
            return AMBIT_ENOMEM;
    }
    for (size_t at = 0; at < DATAGRAMS_PER_CALL; at++)
        prepare_slot(transport, at);
    netcode_service_options_t service = {
        .gateway = options->gateway,
        .gate = options->gate,
        .max_clients = options->max_clients,
        .drops = options->drops,
        .sink = {.context = transport, .send = sink_send, .room = sink_room},
        .log = options->log,
    };
    memcpy(service.ciphers, transport->ciphers, sizeof service.ciphers);
    int error = netcode_service_open(&service, &transport->service);
    if (error)
        return error;
    return uv_poll_init_socket(options->loop, &transport->poll, options->socket->descriptor) ? AMBIT_ESYSTEM
                                                                                             : 0;
}

int udp_transport_start(const udp_transport_options_t *options, udp_transport_t **transport) {
    assert(options->threads >= 1 && options->threads <= GATEWAY_MAX_THREADS);
    udp_transport_t *made = calloc(1, sizeof *made);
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
    *transport = made;
    return 0;
}

static void on_handle_closed(uv_handle_t *handle) {
    udp_transport_t *transport = handle->data;
    if (--transport->open_handles == 0)
        destroy(transport);
}

void udp_transport_set_max_clients(udp_transport_t *transport, uint32_t max_clients) {
    netcode_service_set_max_clients(transport->service, max_clients);
}

void udp_transport_stop(udp_transport_t *transport) {
    if (!transport)
        return;
    uv_close((uv_handle_t *)&transport->poll, on_handle_closed);
    uv_close((uv_handle_t *)&transport->read_timer, on_handle_closed);
    uv_close((uv_handle_t *)&transport->update_timer, on_handle_closed);
}
