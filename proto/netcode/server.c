#include "proto/netcode/server.h"

#include "base/durations.h"
#include "proto/netcode/handshakes.h"
#include "proto/netcode/keyed_hash.h"

typedef struct slot {
    amb_netcode_connection_t connection; // first, so that one pointer stands for both
    amb_netcode_receiver_t receiver;
    int64_t heard_ns, timeout_ns;
    amb_handshake_t *unconfirmed; // kept for its token until the owner hears of the connection
    uint64_t address_hash, client_id;
    size_t position;
} slot_t;

struct amb_netcode_server {
    amb_netcode_server_options_t options;
    amb_hash_secret_t secret;
    AMB_ARRAY(slot_t *) slots;
    amb_map_t slot_by_address, slot_by_client_id;
    size_t unconfirmed_count;
    amb_handshakes_t handshakes;
    int64_t next_update_ns, read_until_ns, overflow_ns;
    uint32_t keep_alive_start; // where in `slots` the keep-alives begin, as a fraction of 2^32
};

int amb_netcode_server_create(const amb_netcode_server_options_t *options, amb_netcode_server_t **server) {
    int error = amb_crypto_start();
    if (error)
        return error;
    amb_netcode_server_t *made = *server = calloc(1, sizeof *made);
    if (!made)
        return AMBIT_ENOMEM;
    made->options = *options;
    made->secret = amb_hash_secret();
    made->next_update_ns = made->overflow_ns = INT64_MIN;
    made->read_until_ns = AMB_NEVER;
    amb_handshakes_init(&made->handshakes, options->protocol_id, options->max_handshakes);
    return 0;
}

void amb_netcode_server_set_limits(amb_netcode_server_t *server, uint32_t max_connections,
                                   uint32_t max_handshakes) {
    server->options.max_connections = max_connections;
    server->options.max_handshakes = server->handshakes.max_count = max_handshakes;
}

static void unlist_slot(amb_netcode_server_t *server, const slot_t *slot) {
    amb_map_remove(&server->slot_by_address, slot->address_hash);
    amb_map_remove(&server->slot_by_client_id, slot->client_id);
    server->slots.items[server->slots.count - 1]->position = slot->position;
    amb_array_swap_remove(&server->slots, slot->position);
    server->unconfirmed_count -= slot->unconfirmed != NULL;
}

static void free_slot(slot_t *slot) {
    amb_handshake_free(slot->unconfirmed);
    sodium_memzero(slot, sizeof *slot);
    free(slot);
}

static void close_slot(amb_netcode_server_t *server, slot_t *slot, amb_close_cause_t cause) {
    unlist_slot(server, slot);
    if (!slot->unconfirmed)
        server->options.hooks.closed(server->options.hooks.context, &slot->connection, cause);
    free_slot(slot);
}

void amb_netcode_server_destroy(amb_netcode_server_t *server) {
    if (!server)
        return;
    for (size_t at = 0; at < server->slots.count; at++)
        free_slot(server->slots.items[at]);
    amb_array_free(&server->slots);
    amb_map_free(&server->slot_by_address);
    amb_map_free(&server->slot_by_client_id);
    amb_handshakes_free(&server->handshakes);
    sodium_memzero(server, sizeof *server);
    free(server);
}

static void send_datagram(const amb_netcode_server_t *server, const amb_route_t *route,
                          const uint8_t *datagram, size_t size) {
    server->options.hooks.send(server->options.hooks.context, route, datagram, size);
}

static void send_packet(const amb_netcode_server_t *server, amb_netcode_connection_t *connection,
                        amb_netcode_type_t type, const uint8_t *body, size_t size) {
    uint8_t datagram[AMB_KEEP_ALIVE_BYTES + AMB_NETCODE_OVERHEAD_BYTES];
    send_datagram(server, &connection->route, datagram,
                  amb_netcode_seal(&connection->sender, type, body, size, datagram));
}

// The standard's slot index and count would tell every player how busy the server is. Ours are 0 and 1.
static void send_keep_alive(const amb_netcode_server_t *server, amb_netcode_connection_t *connection) {
    static const uint8_t body[AMB_KEEP_ALIVE_BYTES] = {[4] = 1};
    send_packet(server, connection, AMB_NETCODE_KEEP_ALIVE, body, sizeof body);
}

// One datagram on its way through the server.
typedef struct arrival {
    const amb_route_t *route;
    uint64_t address_hash;
    slot_t *slot; // of that address, if any
    const uint8_t *datagram;
    size_t size;
    int64_t now_ns;
    uint64_t now_unix_s;
} arrival_t;

static amb_drop_t admit(amb_netcode_server_t *server, const arrival_t *arrival, const amb_ticket_t *ticket) {
    const slot_t *namesake = amb_map_get_pointer(&server->slot_by_client_id, ticket->token.client_id);
    if (namesake && namesake != arrival->slot)
        return AMB_DROP_DUPLICATE;
    bool full = !arrival->slot && server->slots.count >= server->options.max_connections;
    amb_drop_t drop =
        full ? AMB_DROP_DENIED : server->options.hooks.admit(server->options.hooks.context, &ticket->token);
    uint8_t denial[AMB_HANDSHAKE_DATAGRAM_BYTES];
    if (drop == AMB_DROP_DENIED)
        send_datagram(server, arrival->route, denial,
                      amb_handshakes_write_denial(&server->handshakes, ticket, denial));
    return drop;
}

static amb_drop_t receive_request(amb_netcode_server_t *server, const arrival_t *arrival) {
    amb_token_gate_t *gate = server->options.gate;
    amb_ticket_t ticket;
    amb_drop_t drop =
        amb_token_gate_open(gate, arrival->datagram, arrival->size, arrival->now_unix_s, &ticket);
    if (!drop)
        drop = amb_token_gate_reserve(gate, &ticket, &arrival->route->remote, arrival->now_unix_s);
    if (!drop)
        drop = admit(server, arrival, &ticket);
    if (drop)
        return drop;
    if (!amb_handshakes_begin(&server->handshakes, arrival->address_hash, &ticket, arrival->now_ns))
        return AMB_DROP_BUSY;
    uint8_t challenge[AMB_HANDSHAKE_DATAGRAM_BYTES];
    send_datagram(server, arrival->route, challenge,
                  amb_handshakes_write_challenge(&server->handshakes, &ticket, challenge));
    return AMB_DROP_NONE;
}

static slot_t *allocate_slot(amb_netcode_server_t *server) {
    size_t wanted = server->slots.count + 1;
    bool has_room = amb_array_reserve(&server->slots, wanted) &&
                    amb_map_reserve(&server->slot_by_address, wanted) &&
                    amb_map_reserve(&server->slot_by_client_id, wanted);
    return has_room ? malloc(sizeof(slot_t)) : NULL;
}

static void fill_slot(amb_netcode_server_t *server, const arrival_t *arrival, amb_handshake_t *handshake,
                      slot_t *slot) {
    const amb_private_token_t *token = &handshake->ticket.token;
    uint64_t protocol_id = server->options.protocol_id;
    *slot = (slot_t){
        .connection = {.sender = amb_netcode_sender(protocol_id, token->session.server_to_client_key),
                       .route = *arrival->route},
        .receiver = amb_netcode_receiver(protocol_id, token->session.client_to_server_key),
        .heard_ns = arrival->now_ns,
        .timeout_ns = (int64_t)token->session.timeout_s * AMB_SECOND,
        .unconfirmed = amb_handshakes_take(&server->handshakes, handshake),
        .address_hash = arrival->address_hash,
        .client_id = token->client_id,
        .position = server->slots.count,
    };
    server->slots.items[server->slots.count++] = slot;
    server->unconfirmed_count++;
    amb_map_put_pointer(&server->slot_by_address, slot->address_hash, slot);
    amb_map_put_pointer(&server->slot_by_client_id, slot->client_id, slot);
}

static amb_drop_t connect_client(amb_netcode_server_t *server, const arrival_t *arrival,
                                 amb_handshake_t *handshake) {
    slot_t *slot = allocate_slot(server);
    amb_drop_t drop =
        slot ? amb_token_gate_spend(server->options.gate, &handshake->ticket, arrival->now_unix_s)
             : AMB_DROP_BUSY;
    if (drop) {
        free(slot);
        return drop;
    }
    // The standard makes a returning client wait out its old slot. We do not: the handshake has proved its
    // address.
    if (arrival->slot)
        close_slot(server, arrival->slot, AMB_CLOSED_BY_NEW_TOKEN);
    fill_slot(server, arrival, handshake, slot);
    send_keep_alive(server, &slot->connection);
    return AMB_DROP_NONE;
}

static amb_drop_t receive_response(amb_netcode_server_t *server, const arrival_t *arrival) {
    amb_handshake_t *handshake = amb_handshakes_find(&server->handshakes, arrival->address_hash);
    if (!handshake)
        return arrival->slot ? AMB_DROP_UNEXPECTED : AMB_DROP_STRANGER;
    amb_drop_t drop = amb_handshakes_check_response(&server->handshakes, &handshake->ticket,
                                                    arrival->datagram, arrival->size);
    if (!drop)
        drop = admit(server, arrival, &handshake->ticket);
    return drop ? drop : connect_client(server, arrival, handshake);
}

// Returns false if the owner disconnected the client at once.
static bool confirm(amb_netcode_server_t *server, slot_t *slot) {
    amb_handshake_t *handshake = slot->unconfirmed;
    slot->unconfirmed = NULL;
    server->unconfirmed_count--;
    server->options.hooks.connected(server->options.hooks.context, &slot->connection,
                                    &handshake->ticket.token);
    bool open = amb_map_get(&server->slot_by_address, handshake->address_hash) != 0;
    amb_handshake_free(handshake);
    return open;
}

static amb_drop_t receive_on_connection(amb_netcode_server_t *server, const arrival_t *arrival) {
    slot_t *slot = arrival->slot;
    if (!slot)
        return AMB_DROP_STRANGER;
    amb_netcode_packet_t packet;
    uint64_t highest = slot->receiver.window.highest;
    amb_drop_t drop = amb_netcode_open(&slot->receiver, arrival->datagram, arrival->size, &packet);
    if (drop)
        return drop;
    slot->connection.was_overtaken = highest && slot->receiver.window.highest == highest;
    if (packet.type == AMB_NETCODE_DISCONNECT) {
        close_slot(server, slot, AMB_CLOSED_BY_CLIENT);
        return AMB_DROP_NONE;
    }
    slot->heard_ns = arrival->now_ns;
    bool open = !slot->unconfirmed || confirm(server, slot);
    if (open && packet.type == AMB_NETCODE_PAYLOAD)
        server->options.hooks.payload(server->options.hooks.context, &slot->connection, packet.body,
                                      packet.size);
    return AMB_DROP_NONE;
}

amb_drop_t amb_netcode_server_receive(amb_netcode_server_t *server, const amb_route_t *route,
                                      const uint8_t *datagram, size_t size, int64_t now_ns,
                                      uint64_t now_unix_s) {
    if (size < 2 + AMB_NETCODE_TAG_BYTES)
        return AMB_DROP_MALFORMED;
    uint64_t address_hash = amb_keyed_hash(&server->secret, &route->remote, sizeof route->remote);
    arrival_t arrival = {
        .route = route,
        .address_hash = address_hash,
        .slot = amb_map_get_pointer(&server->slot_by_address, address_hash),
        .datagram = datagram,
        .size = size,
        .now_ns = now_ns,
        .now_unix_s = now_unix_s,
    };
    switch (amb_netcode_type(datagram)) {
    case AMB_NETCODE_REQUEST:
        return receive_request(server, &arrival);
    case AMB_NETCODE_RESPONSE:
        return receive_response(server, &arrival);
    case AMB_NETCODE_KEEP_ALIVE:
    case AMB_NETCODE_PAYLOAD:
    case AMB_NETCODE_DISCONNECT:
        return receive_on_connection(server, &arrival);
    default:
        return AMB_DROP_MALFORMED;
    }
}

const amb_netcode_connection_t *amb_netcode_server_prefetch(const amb_netcode_server_t *server,
                                                            const amb_address_t *remote) {
    const slot_t *slot = amb_map_get_pointer(&server->slot_by_address,
                                             amb_keyed_hash(&server->secret, remote, sizeof *remote));
    if (!slot)
        return NULL;
    amb_prefetch_span(AMB_L2, &slot->connection.owner,
                      offsetof(slot_t, address_hash) - offsetof(amb_netcode_connection_t, owner));
    return &slot->connection;
}

void amb_netcode_server_note_read(amb_netcode_server_t *server, int64_t until_ns) {
    server->read_until_ns = until_ns;
}

void amb_netcode_server_note_overflow(amb_netcode_server_t *server, int64_t now_ns) {
    server->overflow_ns = now_ns;
}

static void time_out_if_silent(amb_netcode_server_t *server, slot_t *slot, int64_t read_until_ns) {
    bool may_be_unheard = server->overflow_ns > read_until_ns - AMB_SECOND;
    if (read_until_ns - slot->heard_ns >= (may_be_unheard ? 2 : 1) * slot->timeout_ns)
        close_slot(server, slot, AMB_CLOSED_BY_TIMEOUT);
}

// A full socket drops the end of a burst, so each burst starts elsewhere. Steps of the golden ratio leave no
// client near the end for long.
static void send_keep_alives(amb_netcode_server_t *server) {
    server->keep_alive_start += UINT32_C(0x9E3779B9);
    size_t count = server->slots.count, first = (size_t)((uint64_t)server->keep_alive_start * count >> 32);
    for (size_t i = 0; i < count; i++) {
        amb_netcode_connection_t *connection = &server->slots.items[(first + i) % count]->connection;
        if (!connection->sent_payload)
            send_keep_alive(server, connection);
        connection->sent_payload = false;
    }
}

int64_t amb_netcode_server_update(amb_netcode_server_t *server, int64_t now_ns) {
    if (now_ns < server->next_update_ns)
        return server->next_update_ns;
    int64_t read_until_ns = amb_min_ns(server->read_until_ns, now_ns);
    // Backwards, because a removal moves the last item into the gap. A hook may remove several.
    for (size_t at = server->slots.count; at--;)
        if (at < server->slots.count)
            time_out_if_silent(server, server->slots.items[at], read_until_ns);
    send_keep_alives(server);
    amb_handshakes_lapse(&server->handshakes, read_until_ns);
    return server->next_update_ns = now_ns + AMB_NETCODE_UPDATE_INTERVAL_NS;
}

void amb_netcode_server_disconnect(amb_netcode_server_t *server, amb_netcode_connection_t *connection) {
    for (int repeat = 0; repeat < AMB_DISCONNECT_REPEATS; repeat++)
        send_packet(server, connection, AMB_NETCODE_DISCONNECT, NULL, 0);
    slot_t *slot = (slot_t *)connection;
    unlist_slot(server, slot);
    free_slot(slot);
}

size_t amb_netcode_server_connections(const amb_netcode_server_t *server) {
    return server->slots.count - server->unconfirmed_count;
}

size_t amb_netcode_server_handshakes(const amb_netcode_server_t *server) {
    return server->handshakes.list.count + server->unconfirmed_count;
}
