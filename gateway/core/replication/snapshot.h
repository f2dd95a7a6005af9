// Tells one client about one tick. It reads the world, the pose cache, the client's view and what interest
// says has changed there. It writes only the client's replica and channel, and its own thread's snapshot_t.
#pragma once

#include "base/ranking.h"
#include "gateway/core/interest/view_delta.h"
#include "gateway/core/replication/replica.h"
#include "proto/messages/event.h"

enum { TIER_REVIEW_TICKS = 8 }; // in each tick, one handle in this many has its tier worked out again

// Handles in a row whose poses are to be sent. Several share a run only if their records are layered, of one
// time and width, moving and not guarded. Leaves riddle the table with handles that hold nothing: the holes.
// A handle that a tier puts off is a hole too.
typedef struct due_run {
    uint32_t first;
    uint16_t count, holes; // neither end is a hole
    uint8_t tag;
    bool guarded;  // the client may lack the entity record that the pose counts from
    bool rests;    // for this client, from which the entity's latest changes are hidden
    uint64_t mask; // of the sampled bytes that go with each record, among those that the client may read
} due_run_t;

typedef AMB_ARRAY(due_run_t) due_runs_t;

// Each thread has one, and reuses it from client to client.
typedef struct snapshot {
    const instance_t *instance;
    const entities_t *entities;
    const pose_cache_t *poses;
    const viewer_t *viewer;
    const policy_t *policy; // the viewer's; or as it was at an event, while an entity appears for that
    replica_t *replica;
    channel_t *channel;
    int64_t now_ns;

    unsigned thread;
    bool uses_avx2;
    counters_t counters;

    const view_delta_t *delta;
    uint64_t updates_before;        // counters.updates_sent as the turn began
    bool stalled;                   // the client is silent, or its transport is blocked
    bool congested;                 // it is stalled or far behind, so its stream takes only what cannot wait
    size_t allowance, stream_share; // bytes for the whole tick, and for the stream

    amb_u32s_t unsettled; // the handles that were unconfirmed, stale or leaving as the turn began
    amb_u32s_t leaving;
    amb_u32s_t turns;        // by handle: its entity, or 0 if a tier puts it off
    const uint32_t *carried; // the items of that, or without tiers the handles' entities
    amb_u32s_t slot_of;      // by entity, for those whose enters wait. Other entries are left over
    size_t next_event;       // the first of the delta's that has yet to be dealt with
    view_events_t events;    // the unreliable ones that go beside the stream
    bool has_room;           // the stream was not backed up as the turn began
    bool wrote_fields;
    uint64_t
        last_view_leaves;  // counters.leaves_sent plus 1 when the client last had its whole last view; or 0
    bool defers_reused;    // no family enters that shares an id with an entity whose events are still to come
    amb_map_t leaving_ids; // to the handle plus 1, for the first `leaving_indexed` of `leaving`
    size_t leaving_indexed;
    amb_buffer_t patch;         // for a client that is more than one change behind
    amb_buffer_t records;       // of the ENTITIES message being made
    amb_u32s_t recorded;        // their handles
    int64_t record_time_ns;     // of the last of them
    AMB_ARRAY(hot_state_t) hot; // by handle
    due_runs_t due;             // the poses to send, by rising handle
    amb_ranking_t ranking;      // these three are scratch space
    due_runs_t masked;
    amb_u32s_t children;
    amb_count_rows_t count_rows; // of one focus, and the message about them
    amb_buffer_t count_bytes;
} snapshot_t;

// The two steps of a turn, once the members down to `now_ns` are set. A failure is left in channel->failure.
// The first queues the reliable messages, and the second sends the tick's payloads.
void snapshot_queue_changes(snapshot_t *snapshot, const view_delta_t *delta);
void snapshot_send(snapshot_t *snapshot);
// Makes room for a turn with these numbers of entities, handles and events. False without memory.
bool snapshot_reserve(snapshot_t *snapshot, size_t entities, size_t handles, size_t events);
void snapshot_free(snapshot_t *snapshot);
