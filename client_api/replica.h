// All that a client knows of its world, kept up from what a gateway sends. It outlives connections, and has
// no socket and no clock.
#pragma once

#include "client_api/foci.h"
#include "client_api/view.h"

// The world before this one, to which a resume or another move may lead back.
typedef struct amb_left_world {
    char name[AMB_NAME_BYTES];
    int64_t event_time_ns, left_ns;
} amb_left_world_t;

typedef struct amb_replica {
    amb_events_t events;
    amb_view_t view;
    amb_scene_t scene;
    amb_foci_t foci;

    bool has_world, complete;
    amb_world_message_t world;
    int64_t period_ns;
    uint64_t avatar;
    double max_radius_m;
    bool free_focus;

    // Ticks are one gateway's, so these start afresh with each WORLD.
    bool has_tick, has_snapshot, has_control;
    uint32_t newest_tick, snapshot_tick, control_tick;
    int64_t newest_time_ns, observed_time_ns;
    int64_t now_ns, previous_turn_ns;
    bool stalled;                          // the last turn came after a pause
    int64_t wait_until_ns;                 // for a gateway that trails the one before
    int64_t event_time_ns;                 // of the newest event in this world
    int64_t heard_until_ns, echoes_end_ns; // that time as it was at a resume; for how long it counts
    amb_left_world_t left_world;
} amb_replica_t;

// The replica must not move afterwards.
void amb_replica_init(amb_replica_t *replica, const ambit_client_options_t *options,
                      ambit_client_stats_t *stats);
void amb_replica_free(amb_replica_t *replica);

// Payloads are taken between these two. All the errors are AMBIT_EPROTOCOL, AMBIT_ELIMIT and AMBIT_ENOMEM.
void amb_replica_begin_turn(amb_replica_t *replica, int64_t now_ns);
int amb_replica_end_turn(amb_replica_t *replica);

// In a world that it already has, the view is reconciled; otherwise everything leaves.
int amb_replica_enter_world(amb_replica_t *replica, const amb_world_message_t *world);
// Both skip the types that are not about the world.
int amb_replica_take_message(amb_replica_t *replica, uint8_t type, amb_reader_t *body,
                             const amb_payload_header_t *header);
int amb_replica_take_section(amb_replica_t *replica, uint8_t type, amb_reader_t *body,
                             const amb_payload_header_t *header);
// After the payload's sections.
void amb_replica_take_header(amb_replica_t *replica, const amb_payload_header_t *header);

void amb_replica_set_foci(amb_replica_t *replica, const amb_focus_set_t *wanted);
