#include "gateway/http/host.h"

#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_HEADER_BYTES = 8192, READ_BYTES = 16384, SWEEP_INTERVAL_MS = 250 };
// Several times what a listener accepts in a turn, so only those who wait and then speak together meet it.
enum { TLS_HANDSHAKES_PER_TURN = 32 };

struct host {
    host_options_t options;
    struct lws_protocols protocols[2];
    void *loops[1];
    struct lws_context *context; // libwebsockets clears it once it has freed the context
    struct lws_vhost *vhost;
    uv_timer_t sweep;
    TAILQ_HEAD(, guest) strangers; // by deadline
    size_t stranger_count, guest_count;
    uint64_t turn_ms; // the loop's time, which stands still within a turn
    unsigned handshakes_in_turn;
};

void host_vouch_for(host_t *host, guest_t *guest) {
    if (!guest->is_stranger)
        return;
    guest->is_stranger = false;
    TAILQ_REMOVE(&host->strangers, guest, in_strangers);
    host->stranger_count--;
}

// libwebsockets then finds the socket dead, so none of its state is touched from outside its own calls.
void host_cut_off(host_t *host, guest_t *guest) {
    host_vouch_for(host, guest);
    shutdown(guest->descriptor, SHUT_RDWR);
}

static void refuse_oldest_stranger(host_t *host) {
    host->options.counters->refusals[host->options.stranger_refusal]++;
    host_cut_off(host, TAILQ_FIRST(&host->strangers));
}

static void on_sweep(uv_timer_t *timer) {
    host_t *host = timer->data;
    while (host->stranger_count && TAILQ_FIRST(&host->strangers)->deadline_ms <= uv_now(timer->loop))
        refuse_oldest_stranger(host);
    if (!host->stranger_count)
        uv_timer_stop(timer);
}

void host_set_deadline(host_t *host, guest_t *guest) {
    host_vouch_for(host, guest);
    guest->is_stranger = true;
    guest->deadline_ms = uv_now(host->options.loop) + host->options.stranger_ms;
    TAILQ_INSERT_TAIL(&host->strangers, guest, in_strangers);
    if (host->stranger_count++ == 0)
        uv_timer_start(&host->sweep, on_sweep, SWEEP_INTERVAL_MS, SWEEP_INTERVAL_MS);
}

// A handshake costs a millisecond or more of the thread that also runs the ticks.
static int ration_handshakes(SSL *connection, int *alert, void *context) {
    (void)connection;
    host_t *host = context;
    if (host->turn_ms != uv_now(host->options.loop))
        host->handshakes_in_turn = 0;
    host->turn_ms = uv_now(host->options.loop);
    if (host->handshakes_in_turn++ < TLS_HANDSHAKES_PER_TURN)
        return SSL_CLIENT_HELLO_SUCCESS;
    host->options.counters->refusals[host->options.stranger_refusal]++;
    *alert = SSL_AD_INTERNAL_ERROR;
    return SSL_CLIENT_HELLO_ERROR;
}

static int dispatch(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    host_t *host = lws_context_user(lws_get_context(wsi));
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS:
        tls_identity_serve(host->options.identity, user);
        SSL_CTX_set_client_hello_cb(user, ration_handshakes, host);
        return 0;
    case LWS_CALLBACK_RAW_ADOPT: // what a CONNECT request turns into
    case LWS_CALLBACK_RAW_RX:
        return -1;
    case LWS_CALLBACK_PROTOCOL_INIT: // these come with a stand-in for a connection
    case LWS_CALLBACK_PROTOCOL_DESTROY:
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED:
    case LWS_CALLBACK_GET_THREAD_ID:
    case LWS_CALLBACK_VHOST_CERT_AGING:
        return 0;
    default:
        break;
    }
    guest_t *guest = lws_get_opaque_user_data(wsi);
    if (!guest)
        return 0;
    int result = host->options.on_event(guest, reason, data, size);
    if (reason == LWS_CALLBACK_WSI_DESTROY) {
        lws_set_opaque_user_data(wsi, NULL);
        host_vouch_for(host, guest);
        host->guest_count--;
        free(guest);
    }
    return result;
}

static bool make_room(host_t *host) {
    bool is_full = host->guest_count >= host->options.max_guests;
    if (is_full && !host->stranger_count)
        return false;
    if (is_full || host->stranger_count >= host->options.max_strangers)
        refuse_oldest_stranger(host);
    return true;
}

guest_t *host_adopt(host_t *host, int descriptor) {
    bool has_room = make_room(host);
    guest_t *guest = has_room ? calloc(1, host->options.guest_bytes) : NULL;
    if (!guest) {
        host->options.counters->refusals[has_room ? REFUSED_memory : REFUSED_open_files]++;
        close(descriptor);
        return NULL;
    }
    guest->descriptor = descriptor;
    guest->wsi = lws_adopt_socket_vhost(host->vhost, descriptor); // closes the descriptor if it fails
    if (!guest->wsi) {
        free(guest);
        return NULL;
    }
    lws_set_opaque_user_data(guest->wsi, guest);
    host->guest_count++;
    host_set_deadline(host, guest);
    return guest;
}

static struct lws_context_creation_info describe(host_t *host) {
    const host_options_t *options = &host->options;
    uint64_t tls = LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
    return (struct lws_context_creation_info){
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN | (options->identity ? tls : 0),
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = host->protocols,
        .foreign_loops = host->loops,
        .pcontext = &host->context,
        .user = host,
        .gid = -1,
        .uid = -1,
        .alpn = "http/1.1",
        .max_http_header_data = MAX_HEADER_BYTES,
        // One that waits for room for its headers is not polled, and could not be cut off.
        .max_http_header_pool = (unsigned short)(2 * options->max_strangers),
        .pt_serv_buf_size = READ_BYTES,
        // Later than our own deadline, which is counted.
        .timeout_secs = 2 * options->stranger_ms / 1000,
        .timeout_secs_ah_idle = 2 * options->stranger_ms / 1000,
    };
}

host_t *host_start(const host_options_t *options) {
    // It would write a line to stderr for each stray connection, past our logger.
    lws_set_log_level(0, NULL);
    host_t *host = calloc(1, sizeof *host);
    if (host) {
        host->options = *options;
        host->protocols[0] = (struct lws_protocols){.name = options->protocol,
                                                    .callback = dispatch,
                                                    .rx_buffer_size = 2048,
                                                    .tx_packet_size = 1 << 20};
        host->loops[0] = options->loop;
        TAILQ_INIT(&host->strangers);
        struct lws_context_creation_info info = describe(host);
        host->context = lws_create_context(&info);
        host->vhost = host->context ? lws_create_vhost(host->context, &info) : NULL;
    }
    if (!host || !host->vhost) {
        amb_log(&options->log, AMBIT_LOG_ERROR,
                "cannot start libwebsockets on libuv; install its plugin (Debian: libwebsockets-evlib-uv)");
        if (host && host->context)
            lws_context_destroy(host->context); // keeps pointing at the host while the loop runs
        else
            free(host);
        return NULL;
    }
    uv_timer_init(options->loop, &host->sweep);
    host->sweep.data = host;
    return host;
}

size_t host_guests(const host_t *host) {
    return host->guest_count;
}

void host_stop(host_t *host) {
    lws_context_destroy(host->context);
    uv_close((uv_handle_t *)&host->sweep, NULL);
}

void host_free(host_t *host) {
    // On a loop that it does not own, the first call only closes its handles.
    lws_context_destroy(host->context);
    free(host);
}

void host_read_header(const guest_t *guest, enum lws_token_indexes header, char *text, size_t capacity) {
    *text = 0;
    if (lws_hdr_copy(guest->wsi, text, (int)capacity, header) < 0)
        (void)snprintf(text, capacity, "?");
}

void host_read_other_header(const guest_t *guest, const char *name, char *text, size_t capacity) {
    int name_length = (int)strlen(name);
    *text = 0;
    if (lws_hdr_custom_length(guest->wsi, name, name_length) >= 0 &&
        lws_hdr_custom_copy(guest->wsi, text, (int)capacity, name, name_length) < 0)
        (void)snprintf(text, capacity, "?");
}

int host_refuse(const guest_t *guest, const char *status, const char *text) {
    char response[LWS_PRE + 512];
    int size = snprintf(response + LWS_PRE, sizeof response - LWS_PRE,
                        "HTTP/1.1 %.60s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                        "Connection: close\r\n\r\n%.300s\n",
                        status, strnlen(text, 300) + 1, text);
    lws_write(guest->wsi, (unsigned char *)response + LWS_PRE, (size_t)size, LWS_WRITE_HTTP_HEADERS);
    return -1;
}
