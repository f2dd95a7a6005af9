// A bad network between a client and its sockets: a table of I/O functions that delays and loses datagrams,
// and passes the rest to the real table. Datagrams move only when the client is polled.
//
// Invariant: each queue is in the order in which its datagrams are due, and holds no more than
// AMBIT_CLIENT_MAX_SIMULATED_DATAGRAMS. A full queue loses the newest, as a router does.
#pragma once

#include "client_api/transport/io.h"

#include <ambit/client.h>

typedef struct amb_network amb_network_t;

// Puts itself into `*io`, which must outlive it, and keeps the table that was there. NULL without memory.
amb_network_t *amb_network_insert(amb_client_io_t *io);
// Puts the real table back. Datagrams that are under way are lost. Takes NULL.
void amb_network_remove(amb_network_t *network);

// Datagrams that are under way keep their times. Only another seed starts the random numbers again.
void amb_network_configure(amb_network_t *network, const ambit_simulated_network_t *conditions);
void amb_network_send_due(amb_network_t *network, int64_t by_ns);
// When the next datagram is due, in either direction; or AMB_NEVER.
int64_t amb_network_deadline_ns(const amb_network_t *network);
// Whether it holds no datagram, and would hold or lose none.
bool amb_network_is_idle(const amb_network_t *network);

static inline bool amb_conditions_are_perfect(const ambit_simulated_network_t *conditions) {
    return conditions->round_trip_s == 0 && conditions->jitter_s == 0 && conditions->loss == 0;
}
