// Everything that the gateway counts, in tables that /stats, /metrics and the reference page come from.
// A metric's name never changes.
#pragma once

#include <stdint.h>

// X(name, help). Each is shown as NAME_total.
#define GATEWAY_COUNTERS(X)                                                                                  \
    X(updates_sent, "Poses sent to clients, those in enters included")                                       \
    X(enters_sent, "Entities that entered a client's view")                                                  \
    X(leaves_sent, "Entities that left a client's view")                                                     \
    X(counts_sent, "Counts by cell and kind sent to clients")                                                \
    X(events_sent, "Events sent to clients")                                                                 \
    X(events_missed, "Times that a client was told of reliable events that are past replaying")              \
    X(replays, "Requests to workers for events that clients missed")                                         \
    X(updates_deferred, "Poses put off by a client's byte budget")                                           \
    X(events_dropped, "Unreliable events that a client had no room for")                                     \
    X(client_packets_sent, "Snapshot packets sent to clients")                                               \
    X(client_packets_lost, "Snapshot packets that clients never acknowledged")                               \
    X(client_packets_received, "Payloads received from clients")                                             \
    X(client_bytes_sent, "Bytes sent to clients: whole UDP payloads and WebSocket messages")                 \
    X(client_bytes_received, "Bytes received from clients: whole UDP payloads and WebSocket messages")       \
    X(clients_joined, "Clients that connected, resumed ones included")                                       \
    X(clients_resumed, "Clients that connected with a resume token")                                         \
    X(clients_moved, "Clients that a worker moved to another world")                                         \
    X(clients_passed_on, "Clients sent to another gateway, because this one lacked a worker")                \
    X(clients_placed, "Clients asked to move to the gateway of their area")                                  \
    X(placement_plans, "Plans of the areas that this gateway has followed")                                  \
    X(inputs_forwarded, "Inputs passed to workers")                                                          \
    X(messages_forwarded, "Reliable messages passed to workers")                                             \
    X(commits, "Commits applied")                                                                            \
    X(poses_received, "Poses received from workers")                                                         \
    X(counts_received, "Counts by cell and class received from workers")                                     \
    X(worker_bytes_sent, "Bytes sent to workers")                                                            \
    X(worker_bytes_received, "Bytes received from workers")                                                  \
    X(roster_bytes_sent, "Bytes of this gateway's entry in the roster, sent to workers")                     \
    X(roster_bytes_received, "Bytes of the roster, received from workers")                                   \
    X(workers_lost, "Worker links that ended")                                                               \
    X(subscription_resyncs, "Whole subscriptions that workers asked for")                                    \
    X(handovers, "Entities that another worker took over")                                                   \
    X(grid_mismatches, "Worker links refused because the grids differ")                                      \
    X(ticks, "Ticks, over all worlds")

// X(name, help). Shown as refusals_total, with the name as the reason.
#define GATEWAY_REFUSALS(X)                                                                                  \
    X(worker_secret, "A worker did not hold the secret")                                                     \
    X(worker_grid, "A worker's grid differs")                                                                \
    X(worker_profile, "A worker's profile or rotation differs")                                              \
    X(worker_schema, "A worker's schema is malformed, or conflicts with a linked worker's")                  \
    X(worker_world, "A worker declared a world that is not set up")                                          \
    X(worker_protocol, "A worker sent a malformed, oversized or misplaced frame")                            \
    X(worker_timeout, "A worker link fell silent")                                                           \
    X(worker_slow, "A worker stopped reading")                                                               \
    X(worker_replaced, "A newer link has the worker's name")                                                 \
    X(worker_limit, "Too many workers, or a link that had yet to prove the secret made way")                 \
    X(entity_value, "An entity, field, event, seat or move held a NaN or another invalid value")             \
    X(entity_range, "A position was beyond the far band or the codec")                                       \
    X(entity_family, "A parent was missing or made a cycle, or a family was too large or deep")              \
    X(entity_epoch, "Two workers have each made an entity with one id, and the higher epoch holds it. A "    \
                    "giver's late word of a handover is not counted")                                        \
    X(entity_limit, "Too many entities, global or long-range entities, events or bytes of fields")           \
    X(relay, "A relay's receiver was not linked or not reading")                                             \
    X(roster_entry, "Another gateway's entry in the roster was malformed")                                   \
    X(client_world, "A token or a move named a world that is not set up")                                    \
    X(client_origin, "A web page's origin is not in websocket.origins")                                      \
    X(client_profile, "A client's version, profile or codecs do not suit its world")                         \
    X(client_schema, "A client's world went over to a schema that conflicts with the one before")            \
    X(client_protocol, "A client sent a malformed payload, or acknowledged what was never sent")             \
    X(client_rate, "A client's payload was over its rate and was not read")                                  \
    X(client_slow, "A client's reliable queue was full")                                                     \
    X(client_seat, "A worker refused, kicked or replaced a client, or its seat was gone")                    \
    X(client_focus, "A focus was invalid, or was reduced to a limit")                                        \
    X(client_input, "An input or a message had nowhere to go, or a message broke the schema")                \
    X(client_limit, "Too many clients, worlds, or entities in one view")                                     \
    X(websocket_handshake,                                                                                   \
      "A WebSocket connection sent bad HTTP, was too slow to open or close, or too many were opening")       \
    X(http_request, "An HTTP request was malformed, too large or too slow, or made way for a newer one")     \
    X(open_files, "A connection was not accepted for lack of descriptors")                                   \
    X(memory, "An allocation failed")

#define COUNTER_FIELD(name, help) uint64_t name;
#define REFUSAL_CODE(name, help) REFUSED_##name,

typedef enum refusal { GATEWAY_REFUSALS(REFUSAL_CODE) REFUSAL_KINDS, NOT_A_REFUSAL } refusal_t;

enum { HISTOGRAM_BUCKETS = 14 };

// Bucket n counts the values up to first_bound * 2^n that no earlier one holds; the last takes all the rest.
typedef struct histogram {
    uint64_t buckets[HISTOGRAM_BUCKETS];
    double sum;
} histogram_t;

#define ROUND_TRIP_FIRST_BOUND_S 0.001
#define VIEW_SIZE_FIRST_BOUND 4.0

void histogram_add(histogram_t *histogram, double first_bound, double value);

typedef struct counters {
    GATEWAY_COUNTERS(COUNTER_FIELD)
    uint64_t refusals[REFUSAL_KINDS];
    histogram_t round_trip_s; // one value for each acknowledgement
    histogram_t view_size;    // one value for each client and tick
} counters_t;

// Adds `part` to `total` and zeroes it.
void counters_absorb(counters_t *total, counters_t *part);
