#include "tests/sim/fleet.h"

enum { DEFAULT_MAX_WAITING = 256 };
static const double MAX_REORDERING_S = 0.3;

path_t path_in(weather_t weather) {
    return (path_t){.weather = weather, .max_waiting = DEFAULT_MAX_WAITING};
}

void packets_free(packets_t *packets) {
    for (size_t i = 0; i < packets->count; i++)
        free(packets->items[i]);
    amb_array_free(packets);
}

void path_free(path_t *path) {
    packets_free(&path->flying);
    packets_free(&path->held);
}

static void launch(path_t *path, packet_t *packet, int64_t due_ns) {
    packets_t *flying = &path->flying;
    packet->due_ns = due_ns;
    APPEND(flying, packet);
    size_t at = flying->count - 1;
    for (; at && flying->items[at - 1]->due_ns > due_ns; at--)
        flying->items[at] = flying->items[at - 1];
    flying->items[at] = packet;
}

static int64_t arrival_ns(path_t *path, size_t size) {
    const weather_t *weather = &path->weather;
    if (path->busy_until_ns < fleet.now_ns)
        path->busy_until_ns = fleet.now_ns;
    if (weather->bytes_per_s > 0)
        path->busy_until_ns += seconds((double)size / weather->bytes_per_s);
    double delay_s = weather->delay_s + random_between(0, weather->jitter_s);
    if (chance(weather->reordering))
        delay_s += random_between(0, MAX_REORDERING_S);
    return path->busy_until_ns + seconds(delay_s);
}

static bool buffer_is_full(const path_t *path) {
    return path->flying.count >= path->max_waiting &&
           path->flying.items[path->max_waiting - 1]->due_ns <= fleet.now_ns;
}

void path_send(path_t *path, const amb_address_t *from, const amb_address_t *to, const uint8_t *bytes,
               size_t size) {
    bool is_payload = amb_netcode_type(bytes) == AMB_NETCODE_PAYLOAD;
    path->bytes += size;
    path->payloads += is_payload;
    if (is_payload && path->drop_next) {
        path->drop_next--;
        return;
    }
    if (path->blackout || chance(path->weather.loss) || buffer_is_full(path))
        return;
    for (int copies = chance(path->weather.duplication) ? 2 : 1; copies; copies--) {
        packet_t *packet = allocate_zeroed(sizeof *packet + size);
        *packet = (packet_t){.from = *from, .to = *to, .size = size};
        memcpy(packet->bytes, bytes, size);
        if (is_payload && path->holding)
            APPEND(&path->held, packet);
        else
            launch(path, packet, arrival_ns(path, size));
    }
}

packet_t *path_take(path_t *path, uint16_t port) {
    for (size_t i = 0; i < path->flying.count && path->flying.items[i]->due_ns <= fleet.now_ns; i++) {
        packet_t *packet = path->flying.items[i];
        if (!port || packet->to.port == port) {
            amb_array_erase(&path->flying, i, 1);
            return packet;
        }
    }
    return NULL;
}

void path_release(path_t *path) {
    path->holding = false;
    while (path->held.count)
        launch(path, path->held.items[--path->held.count], fleet.now_ns);
}

void path_forget_port(path_t *path, uint16_t port) {
    for (size_t i = path->flying.count; i--;)
        if (path->flying.items[i]->to.port == port) {
            free(path->flying.items[i]);
            amb_array_erase(&path->flying, i, 1);
        }
}
