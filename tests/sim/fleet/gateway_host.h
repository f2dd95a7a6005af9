// A machine that runs a gateway's core and netcode service. It stands in for the transports, and calls the
// core only when they would.
#pragma once

#include "gateway/core/report.h"
#include "gateway/transport/udp/netcode_service.h"
#include "tests/sim/fleet/heap.h"
#include "tests/sim/fleet/path.h"

enum { MAX_GATEWAYS = 64, CLIENT_PORT = 7400, WORKER_PORT = 7401 };

typedef struct sim_gateway {
    gateway_t *core; // NULL while it is down
    bool paused;     // as by SIGSTOP, with a full socket
    int64_t unix_offset_ns;
    size_t socket_packets; // if not 0, the most that pass each way in a step; the rest are lost
    // Short of CPU: a tick takes this long. Its datagrams leave at some moment within that time, and whatever
    // arrives meanwhile waits in the socket.
    double tick_s;
    size_t socket_buffer_packets; // how many can wait there; 4,096
    heap_t heap;
    char log[16384];       // the first lines
    uint64_t threads_used; // by bit: those that have sent anything

    size_t index;
    amb_address_t address;
    amb_token_gate_t *gate;
    netcode_service_t *service;
    int64_t due_ns;
    size_t packets_in, packets_out; // in this step
    packets_t inbox, outbox;        // a packet's due_ns is when it arrived, or when it will leave
    bool overflowed;                // since the inbox was last read
    bool stalled, advancing;
    int64_t busy_until_ns, read_until_ns;
} sim_gateway_t;

sim_gateway_t *add_gateway(void);
void kill_gateway(sim_gateway_t *gateway);
// With the fleet's options as they are now. Kills it first if it runs.
void restart_gateway(sim_gateway_t *gateway);
// Gives it the fleet's worlds and limits as they are now, as a reload does.
void retune_gateway(sim_gateway_t *gateway);
void drain_gateway(sim_gateway_t *gateway, double clients_per_s);
// As if other worlds had taken the rest of its room for entities. 0 gives the room back.
void cramp_gateway(sim_gateway_t *gateway, uint32_t entities);
// It gets no CPU for that long, while datagrams wait in its socket. On waking it runs its timers before it
// reads, as an event loop may.
void stall_gateway(sim_gateway_t *gateway, double duration_s);
// Says goodbye to workers and clients, and ends.
void stop_gateway(sim_gateway_t *gateway);

// NULL if no gateway has that IP address.
sim_gateway_t *gateway_at(const amb_address_t *address);
void gateway_deliver(const packet_t *packet);
void gateway_take_turn(sim_gateway_t *gateway);
