// One direction of the datagram network between a client and the gateways, with all that can go wrong on it.
#pragma once

#include "base/address.h"
#include "base/array.h"

typedef struct weather {
    double loss, duplication;
    double reordering; // the chance of up to 300 ms of extra delay
    double delay_s, jitter_s;
    double bytes_per_s; // if not 0, a bottleneck with a queue before it
} weather_t;

typedef struct packet {
    int64_t due_ns;
    amb_address_t from, to;
    size_t size;
    uint8_t bytes[];
} packet_t;

typedef AMB_ARRAY(packet_t *) packets_t;

// With the packets in it.
void packets_free(packets_t *packets);

typedef struct path {
    weather_t weather;
    bool blackout;
    uint32_t drop_next;       // so many payloads are lost
    bool holding;             // payloads are set aside until path_release
    size_t max_waiting;       // the receiver's socket buffer, in packets; 256
    uint64_t payloads, bytes; // that were sent, whatever became of them

    packets_t flying; // by due time
    packets_t held;
    int64_t busy_until_ns;
} path_t;

path_t path_in(weather_t weather);
void path_free(path_t *path);

void path_send(path_t *path, const amb_address_t *from, const amb_address_t *to, const uint8_t *bytes,
               size_t size);
// The next packet that has arrived, at `port` unless that is 0; or NULL. The caller frees it.
packet_t *path_take(path_t *path, uint16_t port);
// What was held arrives next, the newest first. Holding ends.
void path_release(path_t *path);
void path_forget_port(path_t *path, uint16_t port);
