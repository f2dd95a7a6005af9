// The transport table for netcode 1.02 over UDP. No other file of the client library knows netcode.
#include "client_api/transport/transport.h"

#include "base/durations.h"
#include "proto/netcode/client.h"
#include "proto/token.h"

#include <stdlib.h>

_Static_assert((int)AMB_NETCODE_MAX_DATAGRAM_BYTES <= AMB_DATAGRAM_BYTES, "a sealed payload fits a datagram");

// Longer than netcode's 100 ms, so that no keep-alive goes out between two delayed acks.
static const int64_t KEEP_ALIVE_NS = (AMB_DELAYED_ACK_MS + 50) * AMB_MS;

typedef struct netcode_transport {
    amb_transport_t base;
    const amb_client_io_t *io;
    ambit_client_stats_t *stats;
    amb_netcode_client_t netcode;
    int64_t sent_ns;
    bool was_connected;
} netcode_transport_t;

static amb_transport_state_t state_of(const amb_netcode_client_t *netcode) {
    switch (netcode->state) {
    case AMB_NETCODE_REQUESTING:
    case AMB_NETCODE_RESPONDING:
        return AMB_TRANSPORT_HANDSHAKING;
    case AMB_NETCODE_CONNECTED:
        return AMB_TRANSPORT_CONNECTED;
    case AMB_NETCODE_DISCONNECTED:
        return AMB_TRANSPORT_HUNG_UP;
    case AMB_NETCODE_WAS_DENIED:
        return AMB_TRANSPORT_DENIED;
    case AMB_NETCODE_TOKEN_EXPIRED:
        return AMB_TRANSPORT_TOKEN_EXPIRED;
    default:
        return AMB_TRANSPORT_TIMED_OUT;
    }
}

// Follows each call that may change netcode's state.
static void update_base(netcode_transport_t *self) {
    self->base.state = state_of(&self->netcode);
    self->base.any_denied = self->netcode.denials > 0;
    self->base.token_may_be_spent = self->netcode.responded_to != 0;
    self->base.tries = self->netcode.attempts + 1;
    self->base.gateway = *amb_netcode_client_server(&self->netcode);
    self->base.heard_ns = self->netcode.heard_ns;
    self->was_connected |= self->base.state == AMB_TRANSPORT_CONNECTED;
}

static int start_handshake(netcode_transport_t *self, const amb_transport_options_t *options,
                           int64_t now_ns) {
    amb_connect_token_t token;
    int error = amb_token_read(options->token, &token);
    if (error)
        return error;
    const amb_address_list_t *addresses = &token.session.servers;
    self->base.first_address = addresses->items[0];
    self->base.address_count = addresses->count;
    self->base.expires_unix_s = token.request.expires_unix_s;
    self->base.timeout_ns = token.session.timeout_s < 0 ? AMB_NEVER : token.session.timeout_s * AMB_SECOND;
    amb_netcode_client_options_t handshake = {.handshake_timeout_ns = AMB_HANDSHAKE_TIMEOUT_NS};
    for (uint32_t i = 0; i < (options->keeps_order ? 1 : addresses->count); i++)
        if (amb_address_equal(&addresses->items[i], options->failed_gateway))
            handshake.first_address = i + 1;
    return amb_netcode_client_start(&self->netcode, options->token, &handshake, now_ns);
}

// Without IPv6 on this machine, a token's IPv4 addresses are still of use.
static int open_socket(const amb_client_io_t *io, const amb_address_list_t *addresses) {
    uint32_t ipv6_count = 0;
    for (uint32_t i = 0; i < addresses->count; i++)
        ipv6_count += addresses->items[i].family == AMB_IPV6;
    int socket = io->open(io->context, ipv6_count > 0);
    return socket < 0 && ipv6_count && ipv6_count < addresses->count ? io->open(io->context, false) : socket;
}

// A gateway ties a token to the first address that shows it, so a retry keeps the socket. But once a
// handshake has succeeded, late packets with the token's keys may reach that socket, and would confuse the
// next one.
static int choose_socket(netcode_transport_t *self, netcode_transport_t *previous) {
    self->base.socket_is_reused = previous && !previous->was_connected;
    if (self->base.socket_is_reused) {
        self->base.socket = previous->base.socket;
        previous->base.socket = -1;
        return 0;
    }
    self->base.socket = open_socket(self->io, &self->netcode.token.session.servers);
    return self->base.socket < 0 ? AMBIT_ESYSTEM : 0;
}

static int open_transport(void *context, const amb_transport_options_t *options, int64_t now_ns,
                          amb_transport_t **opened) {
    (void)context;
    netcode_transport_t *self = malloc(sizeof *self);
    if (!self)
        return AMBIT_ENOMEM;
    *self = (netcode_transport_t){.io = options->io, .stats = options->stats};
    int error = start_handshake(self, options, now_ns);
    if (!error)
        error = choose_socket(self, (netcode_transport_t *)options->previous);
    if (error) {
        free(self);
        return error;
    }
    update_base(self);
    *opened = &self->base;
    return 0;
}

static int receive_batch(amb_transport_t *transport, int64_t now_ns, amb_payload_fn take,
                         void *take_context) {
    netcode_transport_t *self = (netcode_transport_t *)transport;
    amb_datagram_t datagrams[AMB_RECEIVE_BATCH];
    size_t count = self->io->receive(self->io->context, transport->socket, datagrams);
    for (const amb_datagram_t *datagram = datagrams; datagram < datagrams + count; datagram++) {
        amb_netcode_packet_t packet;
        if (amb_netcode_client_receive(&self->netcode, &datagram->from, datagram->bytes, datagram->size,
                                       now_ns, &packet)) {
            self->stats->datagrams_dropped_total++;
            continue;
        }
        self->stats->bytes_received_total += datagram->size;
        update_base(self);
        int error = packet.type == AMB_NETCODE_PAYLOAD ? take(take_context, packet.body, packet.size) : 0;
        if (error)
            return error;
    }
    return count == AMB_RECEIVE_BATCH;
}

static amb_send_result_t send_datagram(netcode_transport_t *self, const uint8_t *datagram, size_t size,
                                       int64_t now_ns) {
    if (!size)
        return AMB_SEND_NOTHING;
    self->sent_ns = now_ns;
    if (!self->io->send(self->io->context, self->base.socket, &self->base.gateway, datagram, size)) {
        self->stats->send_failures_total++;
        return AMB_SEND_FAILED;
    }
    self->stats->bytes_sent_total += size;
    return AMB_SEND_OK;
}

static amb_send_result_t send_payload(amb_transport_t *transport, const uint8_t *payload, size_t size,
                                      int64_t now_ns) {
    netcode_transport_t *self = (netcode_transport_t *)transport;
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    size_t sealed_size = amb_netcode_client_seal(&self->netcode, payload, size, now_ns, datagram);
    return send_datagram(self, datagram, sealed_size, now_ns);
}

static amb_send_result_t update(amb_transport_t *transport, int64_t now_ns) {
    netcode_transport_t *self = (netcode_transport_t *)transport;
    if (transport->state == AMB_TRANSPORT_CONNECTED &&
        now_ns - amb_min_ns(self->sent_ns, transport->heard_ns) < KEEP_ALIVE_NS)
        return AMB_SEND_NOTHING;
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    size_t size = amb_netcode_client_update(&self->netcode, now_ns, datagram);
    update_base(self);
    return send_datagram(self, datagram, size, now_ns);
}

static int64_t deadline_ns(const amb_transport_t *transport) {
    const netcode_transport_t *self = (const netcode_transport_t *)transport;
    return transport->state == AMB_TRANSPORT_CONNECTED ? self->sent_ns + KEEP_ALIVE_NS
                                                       : amb_netcode_client_deadline_ns(&self->netcode);
}

static void quit(amb_transport_t *transport, int64_t now_ns) {
    netcode_transport_t *self = (netcode_transport_t *)transport;
    uint8_t datagram[AMB_NETCODE_MAX_DATAGRAM_BYTES];
    for (int i = 0; self->netcode.responded_to && i < AMB_DISCONNECT_REPEATS; i++)
        send_datagram(self, datagram, amb_netcode_client_leave(&self->netcode, datagram), now_ns);
    update_base(self);
}

static void free_transport(amb_transport_t *transport) {
    netcode_transport_t *self = (netcode_transport_t *)transport;
    if (transport->socket >= 0)
        self->io->close(self->io->context, transport->socket);
    free(self);
}

const amb_transport_ops_t amb_netcode_transport = {.open = open_transport,
                                                   .receive = receive_batch,
                                                   .send = send_payload,
                                                   .update = update,
                                                   .deadline_ns = deadline_ns,
                                                   .quit = quit,
                                                   .free = free_transport};
