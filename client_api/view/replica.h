// All that a client knows of its world, kept up to date from what gateways send. It outlives connections, and
// has no socket and no clock.
//
// Invariants: the view is empty before the first WORLD message, and has no stale entity while it is complete.
#pragma once

#include "client_api/view/counts.h"
#include "client_api/view/cursors.h"
#include "client_api/view/foci.h"
#include "client_api/view/view.h"

typedef struct amb_replica {
    amb_events_t events;
    amb_view_t view;
    amb_scene_t scene;
    amb_foci_t foci;
    amb_cursors_t cursors;
    amb_counts_t counts;

    bool has_world, complete;
    uint32_t stay; // rises with each change of world
    amb_world_message_t world;
    amb_seat_info_t seat;
    int64_t period_ns; // of a tick

    // Each gateway counts its own ticks, so these start afresh with each WORLD.
    bool has_tick, has_snapshot, has_control;
    uint32_t newest_tick, snapshot_tick, control_tick;

    // Local times.
    int64_t now_ns, previous_poll_ns;
    bool was_paused;       // the latest poll came after a pause of the application
    int64_t wait_until_ns; // when to stop waiting for entities that are behind

    // Worker times.
    int64_t newest_time_ns;   // from the header of the newest tick
    int64_t observed_time_ns; // the newest_time_ns that observe_clock last dealt with

} amb_replica_t;

// The replica must not move afterwards.
void amb_replica_init(amb_replica_t *replica, const ambit_client_options_t *options,
                      ambit_client_stats_t *stats);
void amb_replica_free(amb_replica_t *replica);

// A poll takes its payloads between these two calls. The functions below may return AMBIT_EPROTOCOL,
// AMBIT_ELIMIT or AMBIT_ENOMEM.
void amb_replica_begin_poll(amb_replica_t *replica, int64_t now_ns);
int amb_replica_end_poll(amb_replica_t *replica);

// If the client is already in this world, its entities stay, as stale ones. Otherwise they all leave.
int amb_replica_enter_world(amb_replica_t *replica, const amb_world_message_t *world);
// Both skip the types that are not about the world.
int amb_replica_take_message(amb_replica_t *replica, uint8_t type, amb_reader_t *body,
                             const amb_payload_header_t *header);
int amb_replica_take_section(amb_replica_t *replica, uint8_t type, amb_reader_t *body,
                             const amb_payload_header_t *header);
// Call it after taking the payload's sections.
void amb_replica_take_header(amb_replica_t *replica, const amb_payload_header_t *header);

void amb_replica_set_foci(amb_replica_t *replica, const amb_foci_message_t *wanted);

// Also validates the view, the events, the scene and the foci.
void amb_replica_validate(const amb_replica_t *replica);
