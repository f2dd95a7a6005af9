// The tables of what /stats and /metrics show besides the core's counters. A metric's name never changes.
#pragma once

#include "gateway/core/report.h"
#include "gateway/transport/udp/udp.h"

#define TICK_FIRST_BOUND_S 0.000125

typedef struct readings {
    gateway_report_t report;
    const counters_t *counters;
    udp_stats_t udp;
    const uint64_t *drops; // AMB_DROP_COUNT
    const histogram_t *tick_s;
    size_t websocket_clients, client_limit, threads, resident_bytes;
    double uptime_s, cpu_s;
} readings_t;

// X(name, help, value), of `readings`. A name that ends in _total is a counter, and any other a gauge.
#define GATEWAY_READINGS(X)                                                                                  \
    X(clients, "Connected clients", readings->report.clients)                                                \
    X(clients_waiting, "Clients that wait for a worker to seat them", readings->report.clients_waiting)      \
    X(websocket_clients, "Clients that are connected over WebSocket", readings->websocket_clients)           \
    X(udp_handshakes, "UDP handshakes in progress", readings->udp.handshakes)                                \
    X(limit_clients, "The setting limits.clients", readings->client_limit)                                   \
    X(workers, "Linked workers", readings->report.workers)                                                   \
    X(entities, "Entities held", readings->report.entities)                                                  \
    X(regions, "Regions held", readings->report.regions)                                                     \
    X(instances, "Worlds and instances in use", readings->report.instances)                                  \
    X(pool_members, "Gateways of the pool that this one knows, itself included",                             \
      readings->report.pool_members)                                                                         \
    X(pool_members_ready, "Those that have their workers and room for players",                              \
      readings->report.pool_members_ready)                                                                   \
    X(draining, "1 after SIGTERM", readings->report.draining)                                                \
    X(overloaded, "1 while ticks overrun and newcomers are turned away", readings->report.overloaded)        \
    X(threads, "Threads that share the clients of a tick", readings->threads)                                \
    X(uptime_seconds, "Time since the start", readings->uptime_s)                                            \
    X(process_cpu_seconds_total, "User and system CPU time", readings->cpu_s)                                \
    X(process_resident_memory_bytes, "Resident memory", readings->resident_bytes)

// Likewise, of `world`.
#define WORLD_READINGS(X)                                                                                    \
    X(instances, "Instances of the world in use", world->instances)                                          \
    X(clients, "Clients in the world and its instances", world->clients)                                     \
    X(entities, "Entities held of the world and its instances", world->entities)                             \
    X(regions, "Regions held of the world and its instances", world->regions)                                \
    X(tick_rate, "The world's setting tick_rate", world->settings->tick_rate)                                \
    X(updates_sent_total, "Poses sent to the world's clients", world->updates_sent)                          \
    X(ticks_total, "Ticks of the world and its instances", world->ticks)

// Likewise, of `worker`.
#define WORKER_READINGS(X)                                                                                   \
    X(entities, "Entities held of the worker", worker->entities)                                             \
    X(queued_bytes, "Bytes that wait for the worker", worker->queued_bytes)                                  \
    X(commit_age_seconds, "Time since the worker's last commit; 0 before its first", commit_age_s)           \
    X(clock_skew_seconds, "How far its clock is ahead of its world's other workers; 0 while they agree",     \
      worker->clock_skew_s)                                                                                  \
    X(clock_offset_seconds, "How far its clock is ahead of the gateway's Unix time", worker->clock_offset_s) \
    X(clock_steps_total, "Times that its clock stepped, or stalled and did not catch up",                    \
      worker->clock_steps)                                                                                   \
    X(commits_total, "Commits that came over the link", worker->commits)                                     \
    X(bytes_received_total, "Bytes received over the link", worker->bytes_received)                          \
    X(bytes_sent_total, "Bytes sent over the link", worker->bytes_sent)

// X(name, help, histogram, first bound), of `readings`.
#define GATEWAY_HISTOGRAMS(X)                                                                                \
    X(tick_seconds, "Time to fan out and send what was due", readings->tick_s, TICK_FIRST_BOUND_S)           \
    X(round_trip_seconds, "Clients' round trips", &readings->counters->round_trip_s,                         \
      ROUND_TRIP_FIRST_BOUND_S)                                                                              \
    X(view_size, "Entities in view, for each client and tick", &readings->counters->view_size,               \
      VIEW_SIZE_FIRST_BOUND)
