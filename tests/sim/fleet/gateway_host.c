#include "tests/sim/fleet.h"

#include "gateway/core/state.h"
#include "proto/token.h"

#include <stdio.h>

enum { MAX_TOKENS = 1 << 20, READ_BYTES = 65536, SOCKET_BUFFER_PACKETS = 4096 };

// What was sealed last. The sink only gets the datagram, and tests also need to read what is in it.
static struct {
    const uint8_t *bytes;
    size_t size;
} sealed;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
size_t __real_amb_netcode_seal_with(amb_cipher_t cipher, amb_netcode_sender_t *sender,
                                    amb_netcode_type_t type, const uint8_t *body, size_t size,
                                    uint8_t *datagram);

size_t __wrap_amb_netcode_seal_with(amb_cipher_t cipher, amb_netcode_sender_t *sender,
                                    amb_netcode_type_t type, const uint8_t *body, size_t size,
                                    uint8_t *datagram) {
    sealed.bytes = body;
    sealed.size = size;
    return __real_amb_netcode_seal_with(cipher, sender, type, body, size, datagram);
}
// NOLINTEND(bugprone-reserved-identifier)

static int64_t monotonic_ns(const sim_gateway_t *gateway) {
    return fleet.now_ns + seconds(1000) * (int64_t)(gateway->index + 1);
}

static int64_t unix_s(const sim_gateway_t *gateway) {
    return (fleet_unix_ns() + gateway->unix_offset_ns) / seconds(1);
}

static bool socket_has_room(const sim_gateway_t *gateway, size_t *packets) {
    return !gateway->socket_packets || ++*packets <= gateway->socket_packets;
}

// The threads are simulated, and overlap: each starts inside the one before it, in the middle of a client's
// turn.
static struct {
    void (*job)(void *argument, unsigned thread);
    void *argument;
    unsigned waiting;
} threads;

static void start_waiting_threads(void) {
    while (threads.waiting)
        threads.job(threads.argument, --threads.waiting);
}

static void run_threads(void *context, void (*job)(void *argument, unsigned thread), void *argument) {
    (void)context;
    threads.job = job;
    threads.argument = argument;
    threads.waiting = fleet.gateway_options.threads;
    start_waiting_threads();
}

static void queue_packet(packets_t *queue, amb_address_t from, amb_address_t to, const uint8_t *bytes,
                         size_t size) {
    packet_t *packet = allocate_zeroed(sizeof *packet + size);
    *packet = (packet_t){.due_ns = fleet.now_ns, .from = from, .to = to, .size = size};
    memcpy(packet->bytes, bytes, size);
    APPEND(queue, packet);
}

static void put_on_path(sim_gateway_t *gateway, const amb_address_t *to, const uint8_t *bytes, size_t size) {
    sim_client_t *client = client_at(to);
    if (socket_has_room(gateway, &gateway->packets_out) && client_listens_on(client, to->port))
        path_send(&client->down, &gateway->address, to, bytes, size);
}

static void send_what_is_due(sim_gateway_t *gateway) {
    heap_t *heap = use_heap(NULL);
    size_t count = 0;
    for (; count < gateway->outbox.count && gateway->outbox.items[count]->due_ns <= fleet.now_ns; count++) {
        packet_t *packet = gateway->outbox.items[count];
        put_on_path(gateway, &packet->to, packet->bytes, packet->size);
        free(packet);
    }
    if (count)
        amb_array_erase(&gateway->outbox, 0, count);
    use_heap(heap);
}

static void send_datagram(void *context, unsigned thread, const amb_route_t *route, const uint8_t *datagram,
                          size_t size) {
    sim_gateway_t *gateway = context;
    gateway->threads_used |= (uint64_t)1 << thread;
    sim_client_t *client = client_at(&route->remote);
    heap_t *heap = use_heap(NULL);
    if (client->on_payload && amb_netcode_type(datagram) == AMB_NETCODE_PAYLOAD)
        client->on_payload(client, sealed.bytes, sealed.size);
    if (gateway->advancing && gateway->tick_s > 0)
        queue_packet(&gateway->outbox, gateway->address, route->remote, datagram, size);
    else
        put_on_path(gateway, &route->remote, datagram, size);
    use_heap(heap);
    start_waiting_threads();
}

static void write_log(void *context, ambit_log_level_t level, const char *message) {
    (void)level;
    sim_gateway_t *gateway = context;
    trace("gateway %zu: %s", gateway->index, message);
    size_t used = strlen(gateway->log);
    snprintf(gateway->log + used, sizeof gateway->log - used, "%s\n", message);
}

// Every link is written to in every step.
static void wake_worker(void *context, void *link) {
    (void)context, (void)link;
}

static void open_core(sim_gateway_t *gateway) {
    gateway_options_t options = fleet.gateway_options;
    options.worlds = fleet.worlds;
    options.world_count = fleet.world_count;
    options.identity.addresses = (amb_address_list_t){1, {gateway->address}};
    options.log = (amb_log_t){write_log, gateway};
    options.wake_worker = wake_worker;
    options.run_threads = run_threads;
    options.validate = true;
    MUST(gateway_open(&options, &gateway->core));
}

static void open_service(sim_gateway_t *gateway) {
    amb_token_gate_options_t gate = {.protocol_id = AMB_PROTOCOL_ID,
                                     .public_addresses = {1, {gateway->address}},
                                     .max_tokens = MAX_TOKENS};
    MUST(amb_key_ring_parse(ambit_dev_key(), &gate.keys));
    MUST(amb_token_gate_create(&gate, &gateway->gate));
    netcode_service_options_t service = {.gateway = gateway->core,
                                         .gate = gateway->gate,
                                         .max_clients = fleet.gateway_options.limits.clients,
                                         .sink = {.context = gateway, .send = send_datagram},
                                         .log = {write_log, gateway}};
    MUST(netcode_service_open(&service, &gateway->service));
}

void restart_gateway(sim_gateway_t *gateway) {
    kill_gateway(gateway);
    gateway->heap = (heap_t){0};
    gateway->due_ns = 0;
    gateway->read_until_ns = monotonic_ns(gateway);
    heap_t *heap = use_heap(&gateway->heap);
    open_core(gateway);
    open_service(gateway);
    use_heap(heap);
}

sim_gateway_t *add_gateway(void) {
    REQUIRE(fleet.gateways.count < MAX_GATEWAYS, "too many gateways");
    sim_gateway_t *gateway = allocate_zeroed(sizeof *gateway);
    gateway->index = fleet.gateways.count;
    gateway->address = (amb_address_t){{10, 0, 0, (uint8_t)(gateway->index + 1)}, CLIENT_PORT, AMB_IPV4};
    gateway->socket_buffer_packets = SOCKET_BUFFER_PACKETS;
    APPEND(&fleet.gateways, gateway);
    restart_gateway(gateway);
    return gateway;
}

void kill_gateway(sim_gateway_t *gateway) {
    if (!gateway->core)
        return;
    for (size_t i = 0; i < fleet.links.count; i++) {
        link_t *link = fleet.links.items[i];
        if (link->gateway == gateway) {
            link->accepted = NULL;
            link->to_worker.closed = true;
        }
    }
    gateway_close(gateway->core);
    netcode_service_close(gateway->service);
    amb_token_gate_destroy(gateway->gate);
    gateway->core = NULL;
    gateway->paused = gateway->stalled = gateway->overflowed = false;
    gateway->busy_until_ns = 0;
    packets_free(&gateway->inbox);
    packets_free(&gateway->outbox);
}

void stall_gateway(sim_gateway_t *gateway, double duration_s) {
    gateway->busy_until_ns = amb_max_ns(gateway->busy_until_ns, fleet.now_ns + seconds(duration_s));
    gateway->stalled = true;
}

void retune_gateway(sim_gateway_t *gateway) {
    heap_t *heap = use_heap(&gateway->heap);
    for (size_t i = 0; i < fleet.world_count; i++)
        REQUIRE(gateway_set_world(gateway->core, &fleet.worlds[i]), "out of memory");
    gateway_set_limits(gateway->core, &fleet.gateway_options.limits);
    netcode_service_set_max_clients(gateway->service, fleet.gateway_options.limits.clients);
    use_heap(heap);
    gateway->due_ns = 0;
}

void drain_gateway(sim_gateway_t *gateway, double clients_per_s) {
    gateway_drain(gateway->core, clients_per_s);
    gateway->due_ns = 0;
}

void cramp_gateway(sim_gateway_t *gateway, uint32_t entities) {
    if (gateway->core)
        gateway->core->workers.options.max_entities =
            entities ? entities : fleet.gateway_options.limits.entities;
}

void stop_gateway(sim_gateway_t *gateway) {
    gateway_dismiss(gateway->core);
    gateway->due_ns = gateway->busy_until_ns = 0;
    gateway_take_turn(gateway);
    kill_gateway(gateway);
}

sim_gateway_t *gateway_at(const amb_address_t *address) {
    for (size_t i = 0; i < fleet.gateways.count; i++)
        if (!memcmp(fleet.gateways.items[i]->address.ip, address->ip, sizeof address->ip))
            return fleet.gateways.items[i];
    return NULL;
}

static void receive_packet(sim_gateway_t *gateway, const packet_t *packet, int64_t waited_ns) {
    amb_route_t route = {packet->from, packet->to};
    heap_t *heap = use_heap(&gateway->heap);
    netcode_service_receive(gateway->service, &route, packet->bytes, packet->size,
                            monotonic_ns(gateway) - waited_ns, unix_s(gateway));
    use_heap(heap);
}

void gateway_deliver(const packet_t *packet) {
    sim_gateway_t *gateway = gateway_at(&packet->to);
    if (!gateway || !gateway->core || packet->to.port != gateway->address.port)
        return;
    if (gateway->paused || !socket_has_room(gateway, &gateway->packets_in) ||
        gateway->inbox.count >= gateway->socket_buffer_packets)
        gateway->overflowed = true;
    else if (gateway->busy_until_ns)
        queue_packet(&gateway->inbox, packet->from, packet->to, packet->bytes, packet->size);
    else
        receive_packet(gateway, packet, 0);
}

static void read_inbox(sim_gateway_t *gateway) {
    if (gateway->overflowed)
        netcode_service_note_overflow(gateway->service, monotonic_ns(gateway));
    gateway->overflowed = false;
    for (size_t i = 0; i < gateway->inbox.count; i++)
        receive_packet(gateway, gateway->inbox.items[i], fleet.now_ns - gateway->inbox.items[i]->due_ns);
    heap_t *heap = use_heap(NULL);
    packets_free(&gateway->inbox);
    use_heap(heap);
}

static void hang_up(sim_gateway_t *gateway, link_t *link) {
    gateway_worker_close(gateway->core, link->accepted, monotonic_ns(gateway));
    link->accepted = NULL;
    link->to_worker.closed = true;
    gateway->due_ns = 0;
}

static void accept_link(sim_gateway_t *gateway, link_t *link) {
    link->accepted = gateway_worker_open(gateway->core, link, link->worker->name, monotonic_ns(gateway));
    link->to_worker.closed = !link->accepted;
}

static void read_link(sim_gateway_t *gateway, link_t *link) {
    static uint8_t bytes[READ_BYTES];
    for (ptrdiff_t size; !gateway_worker_finished(link->accepted) &&
                         (size = link_read(link, &link->to_gateway, bytes, sizeof bytes));) {
        uint8_t *room = size > 0 ? gateway_worker_input(link->accepted, sizeof bytes) : NULL;
        if (!room) {
            hang_up(gateway, link);
            return;
        }
        memcpy(room, bytes, (size_t)size);
        gateway_worker_received(gateway->core, link->accepted, (size_t)size, monotonic_ns(gateway));
        gateway->due_ns = 0;
    }
}

static void write_link(sim_gateway_t *gateway, link_t *link) {
    const uint8_t *bytes;
    ptrdiff_t written = 0;
    for (size_t size; (size = gateway_worker_output(link->accepted, &bytes)) &&
                      (written = link_write(link, &link->to_worker, bytes, size)) > 0;)
        gateway_worker_wrote(link->accepted, (size_t)written);
    if (written < 0 || gateway_worker_finished(link->accepted))
        hang_up(gateway, link);
}

static void take_time_over_tick(sim_gateway_t *gateway) {
    int64_t tick_ns = seconds(gateway->tick_s);
    int64_t leave_ns = fleet.now_ns + (chance(0.5) ? tick_ns : seconds(random_between(0, gateway->tick_s)));
    for (size_t i = 0; i < gateway->outbox.count; i++)
        gateway->outbox.items[i]->due_ns = leave_ns;
    gateway->busy_until_ns = fleet.now_ns + tick_ns;
    gateway_note_sent(gateway->core, monotonic_ns(gateway), monotonic_ns(gateway) + tick_ns);
}

static void run_timers(sim_gateway_t *gateway) {
    uint64_t ticks_before = gateway_counters(gateway->core)->ticks;
    gateway_note_read(gateway->core, gateway->read_until_ns);
    gateway->advancing = true;
    if (monotonic_ns(gateway) >= gateway->due_ns)
        gateway->due_ns = gateway_advance(gateway->core, monotonic_ns(gateway), unix_s(gateway));
    gateway->advancing = false;
    if (gateway->tick_s > 0 && gateway_counters(gateway->core)->ticks != ticks_before)
        take_time_over_tick(gateway);
    send_what_is_due(gateway);
    netcode_service_update(gateway->service, monotonic_ns(gateway), gateway->read_until_ns);
}

static void read_sockets(sim_gateway_t *gateway) {
    gateway->busy_until_ns = 0;
    read_inbox(gateway);
    for (size_t i = 0; i < fleet.links.count; i++) {
        link_t *link = fleet.links.items[i];
        if (link->gateway != gateway || link->to_worker.closed)
            continue;
        if (!link->accepted && !link->wiring->stalled)
            accept_link(gateway, link);
        if (link->accepted)
            read_link(gateway, link);
    }
    gateway->read_until_ns = monotonic_ns(gateway);
}

void gateway_take_turn(sim_gateway_t *gateway) {
    if (!gateway->core || gateway->paused)
        return;
    send_what_is_due(gateway);
    if (fleet.now_ns < gateway->busy_until_ns)
        return;
    heap_t *heap = use_heap(&gateway->heap);
    if (!gateway->stalled)
        read_sockets(gateway);
    gateway->stalled = false;
    run_timers(gateway);
    for (size_t i = 0; i < fleet.links.count; i++)
        if (fleet.links.items[i]->gateway == gateway && fleet.links.items[i]->accepted)
            write_link(gateway, fleet.links.items[i]);
    gateway->packets_in = gateway->packets_out = 0;
    use_heap(heap);
}
