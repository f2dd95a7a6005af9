#include "gateway/http/websocket.h"

#include "gateway/http/access.h"
#include "gateway/http/host.h"
#include "gateway/http/websocket_ticket.h"
#include "proto/payload.h"

#include <netinet/tcp.h>
#include <sodium.h>
#include <time.h>

enum {
    SWEEP_MS = 100,
    KEEP_ALIVE_MS = 140, // with a sweep's delay, within the protocol's 250
    PING_MS = 300,       // a third of the shortest timeout that a token can have
    LENGTH_BYTES = 2,
    // Small, so that a stall shows before the kernel has queued seconds of old state.
    SEND_BUFFER_BYTES = 64 * 1024,
    UNSENT_BYTES = 16 * 1024,
    LOG_INTERVAL_MS = 10000,
};

typedef struct connection {
    guest_t guest;
    websocket_t *edge;
    amb_address_t peer;
    uint8_t nonce[WEBSOCKET_NONCE_BYTES];

    client_t *client; // from admission until either end closes
    LIST_ENTRY(connection) in_clients;
    bool ended, quit, out_of_memory;
    uint64_t timeout_ms, heard_ms, wrote_ms, pinged_ms;

    uint8_t incoming[LENGTH_BYTES + AMB_PAYLOAD_BYTES]; // the request, or one payload after its length
    size_t incoming_size;
    amb_buffer_t outgoing; // LWS_PRE spare bytes and this tick's payloads, or empty
    bool is_listed;        // in a lane's list, which lasts until websocket_flush
    struct connection *next_listed;
} connection_t;

struct websocket {
    websocket_options_t options;
    host_t *host;
    counters_t *counters;
    uv_timer_t sweep;
    LIST_HEAD(, connection) clients;
    size_t client_count;
    uint64_t next_log_ms;
    connection_t *listed[GATEWAY_MAX_LANES];
};

static uint64_t now_ms(const connection_t *connection) {
    return uv_now(connection->edge->options.loop);
}

// Sending

static void list_for_flush(connection_t *connection, unsigned lane) {
    if (connection->is_listed)
        return;
    connection->is_listed = true;
    connection->next_listed = connection->edge->listed[lane];
    connection->edge->listed[lane] = connection;
}

static void transport_send(void *context, unsigned lane, const uint8_t *payload, size_t size) {
    connection_t *connection = context;
    amb_buffer_t *outgoing = &connection->outgoing;
    size_t at = outgoing->count ? outgoing->count : LWS_PRE;
    list_for_flush(connection, lane);
    if (!amb_array_reserve(outgoing, at + LENGTH_BYTES + size)) {
        connection->out_of_memory = true;
        return;
    }
    amb_writer_t writer = amb_writer(outgoing->items + at, LENGTH_BYTES + size);
    amb_write_u16(&writer, (uint16_t)size);
    amb_write_bytes(&writer, payload, size);
    outgoing->count = at + LENGTH_BYTES + size;
}

// Does not wait to be told that the socket is writable, which would cost three epoll_ctl calls a message.
// libwebsockets keeps what the socket does not take.
static void write_frame(connection_t *connection, uint8_t *after_spare, size_t size,
                        enum lws_write_protocol type) {
    struct lws *wsi = connection->guest.wsi;
    connection->edge->counters->client_bytes_sent += size;
    if (type == LWS_WRITE_BINARY)
        connection->wrote_ms = now_ms(connection);
    if (lws_write(wsi, after_spare, size, type) < 0) {
        host_cut_off(connection->edge->host, &connection->guest);
    } else if (connection->client && lws_partial_buffered(wsi)) {
        gateway_client_set_blocked(connection->client, true);
        lws_callback_on_writable(wsi);
    }
}

static void write_short(connection_t *connection, const uint8_t *bytes, size_t size,
                        enum lws_write_protocol type) {
    uint8_t frame[LWS_PRE + WEBSOCKET_NONCE_BYTES];
    if (size)
        memcpy(frame + LWS_PRE, bytes, size);
    write_frame(connection, frame + LWS_PRE, size, type);
}

static void flush_connection(connection_t *connection) {
    amb_buffer_t *outgoing = &connection->outgoing;
    if (connection->out_of_memory) { // the core counts on this transport to lose nothing
        connection->edge->counters->refusals[REFUSED_memory]++;
        host_cut_off(connection->edge->host, &connection->guest);
    } else if (outgoing->count) {
        write_frame(connection, outgoing->items + LWS_PRE, outgoing->count - LWS_PRE, LWS_WRITE_BINARY);
    }
    outgoing->count = 0;
    connection->is_listed = false;
    if (connection->ended)
        lws_callback_on_writable(connection->guest.wsi);
}

void websocket_flush(websocket_t *edge) {
    for (unsigned lane = 0; lane < GATEWAY_MAX_LANES; lane++)
        for (connection_t *connection; (connection = edge->listed[lane]);) {
            edge->listed[lane] = connection->next_listed;
            flush_connection(connection);
        }
}

// Ending

static void forget_client(connection_t *connection) {
    LIST_REMOVE(connection, in_clients);
    connection->edge->client_count--;
    connection->client = NULL;
    connection->ended = true;
}

static void transport_close(void *context) {
    connection_t *connection = context;
    forget_client(connection);
    host_set_deadline(connection->edge->host, &connection->guest);
    list_for_flush(connection, 0);
}

static const transport_t TRANSPORT = {
    .name = "websocket", .lossless = true, .send = transport_send, .close = transport_close};

static void close_client(connection_t *connection) {
    if (!connection->client)
        return;
    gateway_client_close(connection->edge->options.gateway, connection->client, connection->quit,
                         (int64_t)uv_hrtime());
    forget_client(connection);
}

static int close_with(connection_t *connection, uint16_t status, const char *reason) {
    close_client(connection);
    connection->ended = true;
    host_set_deadline(connection->edge->host, &connection->guest);
    lws_close_reason(connection->guest.wsi, (enum lws_close_status)status, (uint8_t *)reason, strlen(reason));
    return -1;
}

static void log_refusal(connection_t *connection, const char *reason, const char *detail) {
    websocket_t *edge = connection->edge;
    if (now_ms(connection) < edge->next_log_ms)
        return;
    edge->next_log_ms = now_ms(connection) + LOG_INTERVAL_MS;
    char peer[AMB_ADDRESS_TEXT_BYTES];
    amb_log(&edge->options.log, AMBIT_LOG_WARNING, "refused the WebSocket client at %s: %s%s",
            amb_address_format(&connection->peer, peer), reason, detail);
}

static int refuse(connection_t *connection, amb_drop_t drop) {
    const char *reason = drop == AMB_DROP_MALFORMED
                             ? "the first message must be a request and its proof, in binary"
                             : amb_drop_meaning(drop);
    connection->edge->options.drops[drop]++;
    log_refusal(connection, reason, "");
    return close_with(connection, websocket_refusal_status(drop), reason);
}

static int refuse_message(connection_t *connection) {
    if (!connection->client)
        return refuse(connection, AMB_DROP_MALFORMED);
    connection->edge->counters->refusals[REFUSED_client_protocol]++;
    return close_with(connection, websocket_refusal_status(AMB_DROP_MALFORMED),
                      "a message must be binary: whole payloads of up to 1200 bytes, each after its length");
}

// Receiving

static int admit(connection_t *connection) {
    websocket_t *edge = connection->edge;
    websocket_ticket_t redeemed;
    amb_drop_t drop = websocket_ticket_redeem(
        edge->options.gate, connection->nonce, connection->incoming, connection->incoming_size,
        gateway_admits(edge->options.gateway), (uint64_t)time(NULL), &redeemed);
    if (drop)
        return refuse(connection, drop);
    const amb_session_terms_t *session = &redeemed.ticket.token.session;
    admission_t admission = {.claims = &redeemed.claims,
                             .seat = redeemed.seat,
                             .gateways = session->servers.items,
                             .gateway_count = session->servers.count,
                             .timeout_s = session->timeout_s,
                             .transport = &TRANSPORT,
                             .connection = connection};
    connection->client = gateway_client_open(edge->options.gateway, &admission, (int64_t)uv_hrtime());
    if (!connection->client)
        return refuse(connection, AMB_DROP_DENIED);
    connection->timeout_ms = (uint64_t)session->timeout_s * 1000;
    connection->incoming_size = 0;
    LIST_INSERT_HEAD(&edge->clients, connection, in_clients);
    edge->client_count++;
    host_vouch_for(edge->host, &connection->guest);
    write_short(connection, NULL, 0, LWS_WRITE_BINARY);
    return 0;
}

// Moves bytes until `incoming` has `wanted`, and says whether it has.
static bool gather(connection_t *connection, size_t wanted, const uint8_t **bytes, size_t *size) {
    size_t missing = wanted > connection->incoming_size ? wanted - connection->incoming_size : 0;
    size_t taken = missing < *size ? missing : *size;
    if (taken) {
        memcpy(connection->incoming + connection->incoming_size, *bytes, taken);
        connection->incoming_size += taken;
        *bytes += taken;
        *size -= taken;
    }
    return taken == missing;
}

// A message is never held whole, so its size costs no memory.
static bool receive_payloads(connection_t *connection, const uint8_t *bytes, size_t size) {
    while (gather(connection, LENGTH_BYTES, &bytes, &size)) {
        amb_reader_t reader = amb_reader(connection->incoming, LENGTH_BYTES);
        size_t length = amb_read_u16(&reader);
        if (length > AMB_PAYLOAD_BYTES)
            return false;
        if (!gather(connection, LENGTH_BYTES + length, &bytes, &size))
            break;
        connection->incoming_size = 0;
        gateway_client_receive(connection->edge->options.gateway, connection->client,
                               connection->incoming + LENGTH_BYTES, length, (int64_t)uv_hrtime());
    }
    return true;
}

static int on_receive(connection_t *connection, const uint8_t *bytes, size_t size) {
    struct lws *wsi = connection->guest.wsi;
    if (connection->ended)
        return 0;
    connection->heard_ms = now_ms(connection);
    connection->edge->counters->client_bytes_received += size;
    bool is_last = lws_is_final_fragment(wsi);
    if (!lws_frame_is_binary(wsi))
        return refuse_message(connection);
    if (connection->client) {
        bool well_formed =
            receive_payloads(connection, bytes, size) && !(is_last && connection->incoming_size);
        return well_formed ? 0 : refuse_message(connection);
    }
    gather(connection, WEBSOCKET_REQUEST_BYTES, &bytes, &size);
    if (size)
        return refuse_message(connection);
    return is_last ? admit(connection) : 0;
}

// A request without an Origin does not come from a web page.
static int check_upgrade(connection_t *connection, const char *upgrade) {
    const websocket_options_t *options = &connection->edge->options;
    char origin[HTTP_TEXT_BYTES], protocols[HTTP_TEXT_BYTES];
    host_read_header(&connection->guest, WSI_TOKEN_ORIGIN, origin, sizeof origin);
    host_read_header(&connection->guest, WSI_TOKEN_PROTOCOL, protocols, sizeof protocols);
    if (*origin && !origin_is_allowed(origin, options->origins, options->allows_loopback_origins)) {
        connection->edge->counters->refusals[REFUSED_client_origin]++;
        log_refusal(connection, "websocket.origins does not list ", origin);
        return host_refuse(&connection->guest, "403 Forbidden",
                           "websocket.origins does not list this page's origin");
    }
    if (strcasecmp(upgrade, "websocket") == 0 && strstr(protocols, "ambit.1"))
        return 0;
    options->drops[AMB_DROP_PROTOCOL]++;
    return host_refuse(&connection->guest, "400 Bad Request", "ask for the WebSocket subprotocol ambit.1");
}

static int on_writable(connection_t *connection) {
    if (connection->ended)
        return close_with(connection, LWS_CLOSE_STATUS_GOINGAWAY, "");
    if (connection->client && !lws_partial_buffered(connection->guest.wsi))
        gateway_client_set_blocked(connection->client, false);
    return 0;
}

static int on_event(guest_t *guest, enum lws_callback_reasons reason, void *data, size_t size) {
    connection_t *connection = (connection_t *)guest;
    const uint8_t *bytes = data;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return host_refuse(guest, "426 Upgrade Required", "this is an Ambit gateway's WebSocket port");
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return check_upgrade(connection, data);
    case LWS_CALLBACK_ESTABLISHED:
        host_set_deadline(connection->edge->host, guest);
        randombytes_buf(connection->nonce, sizeof connection->nonce);
        write_short(connection, connection->nonce, sizeof connection->nonce, LWS_WRITE_BINARY);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        return on_receive(connection, bytes, size);
    case LWS_CALLBACK_RECEIVE_PONG:
        connection->heard_ms = now_ms(connection);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return on_writable(connection);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        connection->quit = size >= 2 && (bytes[0] << 8 | bytes[1]) == LWS_CLOSE_STATUS_NORMAL;
        close_client(connection);
        host_set_deadline(connection->edge->host, guest);
        return 0;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        close_client(connection);
        amb_array_free(&connection->outgoing);
        return 0;
    default:
        return 0;
    }
}

static void keep_alive(connection_t *connection) {
    uint64_t now = now_ms(connection);
    if (now - connection->heard_ms > connection->timeout_ms) {
        close_client(connection);
        host_cut_off(connection->edge->host, &connection->guest);
        return;
    }
    if (lws_partial_buffered(connection->guest.wsi))
        return;
    if (now - connection->wrote_ms >= KEEP_ALIVE_MS)
        write_short(connection, NULL, 0, LWS_WRITE_BINARY);
    if (now - connection->heard_ms >= PING_MS && now - connection->pinged_ms >= PING_MS) {
        connection->pinged_ms = now;
        write_short(connection, (const uint8_t *)"?", 1,
                    LWS_WRITE_PING); // an empty pong would not be reported
    }
}

static void on_sweep(uv_timer_t *timer) {
    websocket_t *edge = timer->data;
    for (connection_t *connection = LIST_FIRST(&edge->clients), *next; connection; connection = next) {
        next = LIST_NEXT(connection, in_clients);
        keep_alive(connection);
    }
}

websocket_t *websocket_start(const websocket_options_t *options) {
    websocket_t *edge = calloc(1, sizeof *edge);
    if (!edge) {
        amb_log(&options->log, AMBIT_LOG_ERROR, "cannot serve WebSocket: out of memory");
        return NULL;
    }
    edge->options = *options;
    edge->counters = gateway_counters(options->gateway);
    edge->host = host_start(&(host_options_t){.loop = options->loop,
                                              .protocol = "ambit.1",
                                              .identity = options->identity,
                                              .guest_bytes = sizeof(connection_t),
                                              .max_strangers = WEBSOCKET_MAX_HANDSHAKES,
                                              .stranger_ms = WEBSOCKET_HANDSHAKE_MS,
                                              .on_event = on_event,
                                              .log = options->log});
    if (!edge->host) {
        free(edge);
        return NULL;
    }
    uv_timer_init(options->loop, &edge->sweep);
    edge->sweep.data = edge;
    uv_timer_start(&edge->sweep, on_sweep, SWEEP_MS, SWEEP_MS);
    return edge;
}

void websocket_accept(void *context, int descriptor, const amb_address_t *peer) {
    websocket_t *edge = context;
    setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    connection_t *connection = (connection_t *)host_adopt(edge->host, descriptor);
    if (!connection)
        return;
    connection->edge = edge;
    connection->peer = *peer;
}

size_t websocket_clients(const websocket_t *edge) {
    return edge->client_count;
}

size_t websocket_connections(const websocket_t *edge) {
    return host_guests(edge->host);
}

void websocket_stop(websocket_t *edge) {
    while (!LIST_EMPTY(&edge->clients))
        close_client(LIST_FIRST(&edge->clients));
    host_stop(edge->host);
    uv_close((uv_handle_t *)&edge->sweep, NULL);
}

void websocket_free(websocket_t *edge) {
    host_free(edge->host);
    free(edge);
}
