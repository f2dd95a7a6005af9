#include "proto/netcode/server.h"

#include "grid/base/array.h"
#include "grid/base/map.h"
#include "proto/netcode/keyed_hash.h"

enum { NS_PER_S = 1000000000, MAX_HANDSHAKE_S = 10 };

// A request that has been challenged.
typedef struct handshake {
    amb_ticket_t ticket;
    uint64_t address_hash;
    int64_t lapses_ns;
    size_t position;
} handshake_t;

typedef struct slot {
    amb_connection_t connection; // first, so that one pointer stands for both
    amb_netcode_receiver_t receiver;
    int64_t heard_ns, timeout_ns;
    handshake_t *unconfirmed; // kept for its token until the owner hears of the connection
    uint64_t address_hash, client_id;
    size_t position;
} slot_t;

struct amb_netcode_server {
    amb_netcode_server_options_t options;
    amb_hash_secret_t secret;
    AMB_ARRAY(slot_t *) slots;
    amb_map_t slot_by_address, slot_by_client_id;
    size_t unconfirmed_count;
    AMB_ARRAY(handshake_t *) handshakes;
    amb_map_t handshake_by_address;
    uint8_t challenge_key[AMB_NETCODE_KEY_BYTES];
    uint64_t challenge_counter;
    uint64_t handshake_sequence; // from 2^63 up, clear of every connection's numbers under the same key
    int64_t next_update_ns;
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
    made->next_update_ns = INT64_MIN;
    randombytes_buf(made->challenge_key, sizeof made->challenge_key);
    randombytes_buf(&made->handshake_sequence, sizeof made->handshake_sequence);
    made->handshake_sequence = (uint64_t)1 << 63 | made->handshake_sequence >> 2;
    return 0;
}

static void wipe_and_free(void *secrets, size_t size) {
    if (secrets)
        sodium_memzero(secrets, size);
    free(secrets);
}

// Hands the handshake over to the caller.
static handshake_t *unlist_handshake(amb_netcode_server_t *server, handshake_t *handshake) {
    amb_map_remove(&server->handshake_by_address, handshake->address_hash);
    server->handshakes.items[server->handshakes.count - 1]->position = handshake->position;
    amb_array_swap_remove(&server->handshakes, handshake->position);
    return handshake;
}

static void unlist_slot(amb_netcode_server_t *server, const slot_t *slot) {
    amb_map_remove(&server->slot_by_address, slot->address_hash);
    amb_map_remove(&server->slot_by_client_id, slot->client_id);
    server->slots.items[server->slots.count - 1]->position = slot->position;
    amb_array_swap_remove(&server->slots, slot->position);
    server->unconfirmed_count -= slot->unconfirmed != NULL;
}

static void free_slot(slot_t *slot) {
    wipe_and_free(slot->unconfirmed, sizeof *slot->unconfirmed);
    wipe_and_free(slot, sizeof *slot);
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
    for (size_t at = 0; at < server->handshakes.count; at++)
        wipe_and_free(server->handshakes.items[at], sizeof(handshake_t));
    amb_array_free(&server->slots);
    amb_array_free(&server->handshakes);
    amb_map_free(&server->slot_by_address);
    amb_map_free(&server->slot_by_client_id);
    amb_map_free(&server->handshake_by_address);
    wipe_and_free(server, sizeof *server);
}

static void send_packet(const amb_netcode_server_t *server, const amb_route_t *route,
                        amb_netcode_sender_t *sender, amb_netcode_type_t type, const uint8_t *body,
                        size_t size) {
    uint8_t datagram[AMB_CHALLENGE_BYTES + AMB_NETCODE_OVERHEAD_BYTES];
    size = amb_netcode_seal(sender, type, body, size, datagram);
    server->options.hooks.send(server->options.hooks.context, route, datagram, size);
}

static void send_before_connection(amb_netcode_server_t *server, const amb_route_t *route,
                                   const amb_ticket_t *ticket, amb_netcode_type_t type, const uint8_t *body,
                                   size_t size) {
    amb_netcode_sender_t sender = {.protocol_id = server->options.protocol_id,
                                   .sequence = server->handshake_sequence++};
    memcpy(sender.key, ticket->token.session.server_to_client_key, sizeof sender.key);
    send_packet(server, route, &sender, type, body, size);
}

// The standard's slot index and count would tell every player how busy the server is. Ours are 0 and 1.
static void send_keep_alive(const amb_netcode_server_t *server, amb_connection_t *connection) {
    static const uint8_t body[AMB_KEEP_ALIVE_BYTES] = {[4] = 1};
    send_packet(server, &connection->route, &connection->sender, AMB_NETCODE_KEEP_ALIVE, body, sizeof body);
}

// The claims stay here with the handshake. In their place goes the ticket's id: a token is tied to one
// address, so only who receives at that address can answer.
static void send_challenge(amb_netcode_server_t *server, const amb_route_t *route,
                           const amb_ticket_t *ticket) {
    amb_challenge_token_t challenge = {.client_id = ticket->token.client_id};
    memcpy(challenge.user_data, &ticket->id, sizeof ticket->id);
    uint8_t body[AMB_CHALLENGE_BYTES];
    amb_challenge_seal(&challenge, server->challenge_counter++, server->challenge_key, body);
    send_before_connection(server, route, ticket, AMB_NETCODE_CHALLENGE, body, sizeof body);
}

static bool answers_challenge(const amb_netcode_server_t *server, const amb_ticket_t *ticket,
                              const uint8_t body[AMB_CHALLENGE_BYTES]) {
    amb_challenge_token_t challenge;
    return amb_challenge_open(body, server->challenge_key, &challenge) &&
           challenge.client_id == ticket->token.client_id &&
           memcmp(challenge.user_data, &ticket->id, sizeof ticket->id) == 0;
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
    if (drop == AMB_DROP_DENIED)
        send_before_connection(server, arrival->route, ticket, AMB_NETCODE_DENIED, NULL, 0);
    return drop;
}

static handshake_t *find_or_add_handshake(amb_netcode_server_t *server, uint64_t address_hash) {
    handshake_t *handshake = amb_map_get_pointer(&server->handshake_by_address, address_hash);
    if (handshake)
        return handshake;
    size_t wanted = server->handshakes.count + 1;
    if (wanted > server->options.max_handshakes || !amb_array_reserve(&server->handshakes, wanted) ||
        !amb_map_reserve(&server->handshake_by_address, wanted))
        return NULL;
    handshake = malloc(sizeof *handshake);
    if (!handshake)
        return NULL;
    handshake->address_hash = address_hash;
    handshake->position = server->handshakes.count;
    server->handshakes.items[server->handshakes.count++] = handshake;
    amb_map_put_pointer(&server->handshake_by_address, address_hash, handshake);
    return handshake;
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
    handshake_t *handshake = find_or_add_handshake(server, arrival->address_hash);
    if (!handshake)
        return AMB_DROP_BUSY;
    int64_t timeout_s = ticket.token.session.timeout_s;
    handshake->ticket = ticket;
    handshake->lapses_ns =
        arrival->now_ns + (timeout_s < MAX_HANDSHAKE_S ? timeout_s : MAX_HANDSHAKE_S) * NS_PER_S;
    send_challenge(server, arrival->route, &ticket);
    return AMB_DROP_NONE;
}

static slot_t *allocate_slot(amb_netcode_server_t *server) {
    size_t wanted = server->slots.count + 1;
    bool has_room = amb_array_reserve(&server->slots, wanted) &&
                    amb_map_reserve(&server->slot_by_address, wanted) &&
                    amb_map_reserve(&server->slot_by_client_id, wanted);
    return has_room ? malloc(sizeof(slot_t)) : NULL;
}

static void fill_slot(amb_netcode_server_t *server, const arrival_t *arrival, handshake_t *handshake,
                      slot_t *slot) {
    const amb_private_token_t *token = &handshake->ticket.token;
    uint64_t protocol_id = server->options.protocol_id;
    *slot = (slot_t){
        .connection = {.sender = amb_netcode_sender(protocol_id, token->session.server_to_client_key),
                       .route = *arrival->route},
        .receiver = amb_netcode_receiver(protocol_id, token->session.client_to_server_key),
        .heard_ns = arrival->now_ns,
        .timeout_ns = (int64_t)token->session.timeout_s * NS_PER_S,
        .unconfirmed = unlist_handshake(server, handshake),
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
                                 handshake_t *handshake) {
    slot_t *slot = allocate_slot(server);
    amb_drop_t drop =
        slot ? amb_token_gate_spend(server->options.gate, &handshake->ticket, arrival->now_unix_s)
             : AMB_DROP_BUSY;
    if (drop) {
        free(slot);
        return drop;
    }
    // The standard makes a returning client wait out its old slot. This one has proved that it is there now.
    if (arrival->slot)
        close_slot(server, arrival->slot, AMB_CLOSED_BY_NEW_TOKEN);
    fill_slot(server, arrival, handshake, slot);
    send_keep_alive(server, &slot->connection);
    return AMB_DROP_NONE;
}

static amb_drop_t receive_response(amb_netcode_server_t *server, const arrival_t *arrival) {
    handshake_t *handshake = amb_map_get_pointer(&server->handshake_by_address, arrival->address_hash);
    if (!handshake)
        return arrival->slot ? AMB_DROP_UNEXPECTED : AMB_DROP_STRANGER;
    const amb_ticket_t *ticket = &handshake->ticket;
    amb_netcode_receiver_t receiver =
        amb_netcode_receiver(server->options.protocol_id, ticket->token.session.client_to_server_key);
    amb_netcode_packet_t packet;
    amb_drop_t drop = amb_netcode_open(&receiver, arrival->datagram, arrival->size, &packet);
    if (drop)
        return drop;
    if (!answers_challenge(server, ticket, packet.body))
        return AMB_DROP_CHALLENGE;
    drop = admit(server, arrival, ticket);
    return drop ? drop : connect_client(server, arrival, handshake);
}

// Returns false if the owner disconnected it at once.
static bool confirm(amb_netcode_server_t *server, slot_t *slot) {
    handshake_t *handshake = slot->unconfirmed;
    slot->unconfirmed = NULL;
    server->unconfirmed_count--;
    server->options.hooks.connected(server->options.hooks.context, &slot->connection,
                                    &handshake->ticket.token);
    bool open = amb_map_get(&server->slot_by_address, handshake->address_hash) != 0;
    wipe_and_free(handshake, sizeof *handshake);
    return open;
}

static amb_drop_t receive_on_connection(amb_netcode_server_t *server, const arrival_t *arrival) {
    slot_t *slot = arrival->slot;
    if (!slot)
        return AMB_DROP_STRANGER;
    amb_netcode_packet_t packet;
    amb_drop_t drop = amb_netcode_open(&slot->receiver, arrival->datagram, arrival->size, &packet);
    if (drop)
        return drop;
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

static void update_slot(amb_netcode_server_t *server, slot_t *slot, int64_t now_ns) {
    if (now_ns - slot->heard_ns >= slot->timeout_ns)
        close_slot(server, slot, AMB_CLOSED_BY_TIMEOUT);
    else if (slot->connection.sent_payload)
        slot->connection.sent_payload = false;
    else
        send_keep_alive(server, &slot->connection);
}

int64_t amb_netcode_server_update(amb_netcode_server_t *server, int64_t now_ns) {
    if (now_ns < server->next_update_ns)
        return server->next_update_ns;
    // Backwards, because a removal moves the last item into the gap. A hook may remove several.
    for (size_t at = server->slots.count; at--;)
        if (at < server->slots.count)
            update_slot(server, server->slots.items[at], now_ns);
    for (size_t at = server->handshakes.count; at--;)
        if (now_ns >= server->handshakes.items[at]->lapses_ns)
            wipe_and_free(unlist_handshake(server, server->handshakes.items[at]), sizeof(handshake_t));
    return server->next_update_ns = now_ns + AMB_NETCODE_UPDATE_INTERVAL_NS;
}

void amb_netcode_server_disconnect(amb_netcode_server_t *server, amb_connection_t *connection) {
    for (int repeat = 0; repeat < AMB_DISCONNECT_REPEATS; repeat++)
        send_packet(server, &connection->route, &connection->sender, AMB_NETCODE_DISCONNECT, NULL, 0);
    slot_t *slot = (slot_t *)connection;
    unlist_slot(server, slot);
    free_slot(slot);
}

size_t amb_netcode_server_connections(const amb_netcode_server_t *server) {
    return server->slots.count - server->unconfirmed_count;
}

size_t amb_netcode_server_handshakes(const amb_netcode_server_t *server) {
    return server->handshakes.count + server->unconfirmed_count;
}
