// What one client has been told of the instance that it is in. Each entity of the client's view either has a
// handle or is waiting for its enter to be sent, and no other entity has a handle.
#pragma once

#include "gateway/core/interest/viewer.h"
#include "gateway/core/replication/channel.h"
#include "gateway/core/replication/enter_backlog.h"
#include "gateway/core/replication/freshness.h"
#include "gateway/core/replication/pose_cache.h"

// A large value or patch on its way to a client, a part at a time. It is a copy, so that a field which
// changes faster than it can be sent still arrives.
typedef struct transfer {
    amb_buffer_t value; // empty when there is none
    size_t sent;
    uint32_t handle, field;
    bool is_patch;
} transfer_t;

// The counts that a client holds for one focus, once the stream has arrived.
typedef struct told_counts {
    bool is_open, has_excess;
    unsigned level;
    amb_count_rows_t rows;
} told_counts_t;

typedef struct replica {
    handles_t handles;
    amb_u32s_t handle_of; // by slot of the view; NO_HANDLE while the enter waits
    amb_u32s_t waiting;   // those slots, but for the backlog's
    enter_backlog_t backlog;

    uint64_t awaited_version; // the view is complete once every host has answered it; 0 while it is complete
    uint64_t delivered;       // of the stream, in the last tick
    bool told_complete;
    bool keeps_sent_ticks;
    bool is_settled;  // it held every pose as of `settled_tick`
    bool has_skipped; // and the baselines have yet to be moved up to that tick
    uint32_t settled_tick;
    uint8_t delayed_ack_ticks; // how many in a row have let the client delay its ack
    uint32_t updates_sent;     // in the last tick
    uint32_t next_field_handle,
        next_transfer_handle;   // where sending goes on, so that no entity's fields starve
    size_t pose_bytes;          // that were due in the last tick
    uint64_t world_message_end; // in the stream
    freshness_t freshness;
    transfer_t transfer;
    amb_map_t field_bases; // for a stale field, the version that the client holds once the stream has arrived

    amb_buffer_t
        held_events;       // reliable ones, which wait for the stream to have room for the state before them
    bool may_not_hold;     // the client is about to leave the instance
    uint64_t source;       // that the client counts numbered events to
    uint64_t told_version; // of the instance's events, when the client was last sent its cursors
    int64_t tell_cursors_ns; // when it may be sent them again

    told_counts_t *counts; // AMB_COUNT_FOCI of them, or NULL
} replica_t;

static inline size_t replica_count_waiting(const replica_t *replica) {
    return replica->waiting.count + replica->backlog.held;
}

// Tells the client that it has entered an instance.
void replica_start(replica_t *replica, channel_t *channel, const instance_t *instance, const viewer_t *viewer,
                   freshness_t freshness, int64_t now_ns);
void replica_free(replica_t *replica);
// Tells the client of its avatar and of the limits on its foci.
void replica_send_seat(channel_t *channel, const world_settings_t *world, const policy_t *policy);

// Whether the client has arrived from another gateway, and the workers have yet to be asked for fresh state.
bool replica_needs_fresh_state(const replica_t *replica, const channel_t *channel);
void replica_renumber(replica_t *replica, const uint32_t *plan);
