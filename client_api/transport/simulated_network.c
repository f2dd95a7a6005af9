#include "client_api/transport/simulated_network.h"

#include "base/array.h"
#include "base/durations.h"
#include "base/map.h"

#include <string.h>

enum { MAX_BATCHES = 128 }; // taken from a socket at once, so that a poll ends even under a flood

typedef enum direction { UP, DOWN, DIRECTIONS } direction_t;

typedef struct delayed {
    int64_t due_ns;
    amb_address_t peer;
    size_t size;
    uint8_t *bytes;
} delayed_t;

typedef AMB_ARRAY(delayed_t) queue_t;

// What is under way to and from one socket.
typedef struct path {
    int socket;
    bool send_failed; // the latest datagram that reached the real socket was refused
    queue_t queues[DIRECTIONS];
} path_t;

struct amb_network {
    amb_client_io_t real, *place;
    ambit_simulated_network_t conditions;
    // Each direction counts its own, so the fate of its nth datagram depends on the seed alone.
    uint64_t draws[DIRECTIONS];
    AMB_ARRAY(path_t) paths;
};

// From 0 up to 1.
static double draw(amb_network_t *network, direction_t direction) {
    uint64_t stream = amb_mix64(amb_mix64(network->conditions.seed) + 1 + direction);
    return (double)(amb_mix64(stream + ++network->draws[direction] * 0x9e3779b97f4a7c15u) >> 11) * 0x1p-53;
}

static path_t *find_path(const amb_network_t *network, int socket) {
    for (size_t i = 0; i < network->paths.count; i++)
        if (network->paths.items[i].socket == socket)
            return &network->paths.items[i];
    return NULL;
}

// A socket may be older than the simulation, so its path is made at its first use. NULL without memory.
static path_t *path_for(amb_network_t *network, int socket) {
    if (!find_path(network, socket) && !amb_array_push(&network->paths, (path_t){.socket = socket}))
        return NULL;
    return find_path(network, socket);
}

static int64_t now_ns(void *context) {
    const amb_network_t *network = context;
    return network->real.now_ns(network->real.context);
}

// A datagram for which there is no room or no memory is lost too.
static void delay(amb_network_t *network, path_t *path, direction_t direction, const amb_address_t *peer,
                  const uint8_t *bytes, size_t size) {
    const ambit_simulated_network_t *conditions = &network->conditions;
    queue_t *queue = &path->queues[direction];
    bool is_lost = draw(network, direction) < conditions->loss;
    double delay_s = conditions->round_trip_s / 2 + draw(network, direction) * conditions->jitter_s;
    if (is_lost || queue->count == AMBIT_CLIENT_MAX_SIMULATED_DATAGRAMS ||
        !amb_array_reserve(queue, queue->count + 1))
        return;
    delayed_t delayed = {now_ns(network) + amb_to_ns(delay_s), *peer, size, malloc(size + 1)};
    if (!delayed.bytes)
        return;
    memcpy(delayed.bytes, bytes, size);
    size_t at = queue->count++;
    for (; at && queue->items[at - 1].due_ns > delayed.due_ns; at--)
        queue->items[at] = queue->items[at - 1];
    queue->items[at] = delayed;
}

static size_t count_due(const queue_t *queue, int64_t by_ns, size_t most) {
    size_t count = 0;
    while (count < queue->count && count < most && queue->items[count].due_ns <= by_ns)
        count++;
    return count;
}

static void drop_first(queue_t *queue, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(queue->items[i].bytes);
    if (count)
        amb_array_erase(queue, 0, count);
}

static void send_due(const amb_network_t *network, path_t *path, int64_t by_ns) {
    queue_t *queue = &path->queues[UP];
    size_t count = count_due(queue, by_ns, SIZE_MAX);
    for (size_t i = 0; i < count; i++)
        path->send_failed = !network->real.send(network->real.context, path->socket, &queue->items[i].peer,
                                                queue->items[i].bytes, queue->items[i].size);
    drop_first(queue, count);
}

// The system refuses a datagram only when it is due, so the sender learns of that with its next one.
static bool send_datagram(void *context, int socket, const amb_address_t *to, const uint8_t *bytes,
                          size_t size) {
    amb_network_t *network = context;
    path_t *path = path_for(network, socket);
    if (!path)
        return false;
    delay(network, path, UP, to, bytes, size);
    send_due(network, path, now_ns(network));
    return !path->send_failed;
}

static size_t receive_datagrams(void *context, int socket, amb_datagram_t datagrams[AMB_RECEIVE_BATCH]) {
    amb_network_t *network = context;
    path_t *path = path_for(network, socket);
    if (!path)
        return 0;
    size_t count = AMB_RECEIVE_BATCH;
    for (int batch = 0; batch < MAX_BATCHES && count == AMB_RECEIVE_BATCH; batch++) {
        count = network->real.receive(network->real.context, socket, datagrams);
        for (size_t i = 0; i < count; i++)
            delay(network, path, DOWN, &datagrams[i].from, datagrams[i].bytes, datagrams[i].size);
    }
    queue_t *queue = &path->queues[DOWN];
    count = count_due(queue, now_ns(network), AMB_RECEIVE_BATCH);
    for (size_t i = 0; i < count; i++) {
        datagrams[i].from = queue->items[i].peer;
        datagrams[i].size = queue->items[i].size;
        memcpy(datagrams[i].bytes, queue->items[i].bytes, queue->items[i].size);
    }
    drop_first(queue, count);
    return count;
}

static void free_path(path_t *path) {
    for (queue_t *queue = path->queues; queue < path->queues + DIRECTIONS; queue++) {
        drop_first(queue, queue->count);
        amb_array_free(queue);
    }
}

// A real network delivers what a socket sent before it closed, such as the player's goodbye. No poll may
// follow, so those datagrams leave at once.
static void close_socket(void *context, int socket) {
    amb_network_t *network = context;
    path_t *path = find_path(network, socket);
    if (path) {
        send_due(network, path, AMB_NEVER);
        free_path(path);
        amb_array_swap_remove(&network->paths, path - network->paths.items);
    }
    network->real.close(network->real.context, socket);
}

static int open_socket(void *context, bool ipv6) {
    const amb_network_t *network = context;
    return network->real.open(network->real.context, ipv6);
}

static int64_t unix_s(void *context) {
    const amb_network_t *network = context;
    return network->real.unix_s(network->real.context);
}

static void wait_for_sockets(void *context, const int *sockets, size_t count, uint32_t timeout_ms) {
    const amb_network_t *network = context;
    network->real.wait(network->real.context, sockets, count, timeout_ms);
}

amb_network_t *amb_network_insert(amb_client_io_t *io) {
    amb_network_t *network = malloc(sizeof *network);
    if (!network)
        return NULL;
    *network = (amb_network_t){.real = *io, .place = io};
    *io = (amb_client_io_t){.context = network,
                            .now_ns = now_ns,
                            .open = open_socket,
                            .send = send_datagram,
                            .receive = receive_datagrams,
                            .close = close_socket,
                            .unix_s = network->real.unix_s ? unix_s : NULL,
                            .wait = network->real.wait ? wait_for_sockets : NULL};
    return network;
}

void amb_network_remove(amb_network_t *network) {
    if (!network)
        return;
    *network->place = network->real;
    for (size_t i = 0; i < network->paths.count; i++)
        free_path(&network->paths.items[i]);
    amb_array_free(&network->paths);
    free(network);
}

void amb_network_configure(amb_network_t *network, const ambit_simulated_network_t *conditions) {
    if (conditions->seed != network->conditions.seed)
        network->draws[UP] = network->draws[DOWN] = 0;
    network->conditions = *conditions;
}

void amb_network_send_due(amb_network_t *network, int64_t by_ns) {
    for (size_t i = 0; i < network->paths.count; i++)
        send_due(network, &network->paths.items[i], by_ns);
}

int64_t amb_network_deadline_ns(const amb_network_t *network) {
    int64_t deadline_ns = AMB_NEVER;
    for (size_t i = 0; i < network->paths.count; i++) {
        const queue_t *queues = network->paths.items[i].queues;
        for (const queue_t *queue = queues; queue < queues + DIRECTIONS; queue++)
            if (queue->count)
                deadline_ns = amb_min_ns(deadline_ns, queue->items[0].due_ns);
    }
    return deadline_ns;
}

bool amb_network_is_idle(const amb_network_t *network) {
    return amb_conditions_are_perfect(&network->conditions) && amb_network_deadline_ns(network) == AMB_NEVER;
}
