// The steps that snapshot.c takes, in their order. Only this folder includes it.
#pragma once

#include "gateway/core/replication/pose_runs.h"
#include "gateway/core/replication/snapshot.h"
#include "proto/pose_section.h"

// snapshot.c. Queues all the state that the client lacks but poses, whatever the budget.
void snapshot_flush(snapshot_t *snapshot);
// Keeps the waiting slots that are still in view and still have no handle.
void snapshot_prune_waiting(snapshot_t *snapshot);
// Lists a handle as leaving in this tick, unless it is listed already.
void snapshot_add_leaving(snapshot_t *snapshot, uint32_t handle, ambit_leave_cause_t cause);

// leaves.c. Each takes descendants along, and those that are still in view wait to enter again.
void leaves_queue(snapshot_t *snapshot);
// Only for the leaving entities whose ids living ones need.
void leaves_queue_replaced(snapshot_t *snapshot);
// For one handle, leaving or not.
void leaves_evict(snapshot_t *snapshot, uint32_t handle);
// The handle of the leaving entity with this id, or NO_HANDLE.
uint32_t leaves_find(snapshot_t *snapshot, uint64_t id);

// fields.c. Notes the changes of this tick, or of who may read the fields.
void fields_mark_stale(replica_t *replica, uint32_t handle, const entity_t *entity);
// Takes back the fields that a change of kind has given another meaning, so that none is read by the wrong
// kind.
void fields_retype(snapshot_t *snapshot, uint32_t handle, uint32_t retyped);
// For a handle that retires, or that is given to another copy of its entity.
void fields_forget(replica_t *replica, uint32_t handle);
// Queues changed fields until the stream's backlog reaches `limit`.
void fields_queue(snapshot_t *snapshot, size_t limit);
// All the small ones of an entity that is about to leave.
void fields_queue_last(snapshot_t *snapshot, uint32_t handle);
// All of one handle's, however large; and those of every handle that may still show them.
void fields_flush_handle(snapshot_t *snapshot, uint32_t handle);
void fields_flush(snapshot_t *snapshot);
// Whether a field that changed in this tick has yet to be queued whole.
bool fields_lag(const snapshot_t *snapshot);

// entity_records.c. Adds a record to the ENTITIES message being made. `parent` is a handle, or NO_HANDLE.
// Only an enter carries fields, and the record of a handle with HANDLE_RETYPED those that it lacks.
void entity_records_add(snapshot_t *snapshot, uint32_t handle, uint32_t parent, bool entering);
// Queues that message, if it has any records.
void entity_records_flush(snapshot_t *snapshot);

// enters.c. Queues waiting enters, nearest first, for as long as the stream's share lasts or else `all`.
void enters_queue(snapshot_t *snapshot, bool all);
// For a waiting slot whose entity has been redefined.
void enters_reconsider(snapshot_t *snapshot, uint32_t slot);
// As the turn ends: moves a long list of waiting enters to the backlog.
void enters_tend_backlog(snapshot_t *snapshot);
// Makes an entity of the view enter now with its family, however stale the gateway's copies of it and its
// ancestors may be.
void enters_force(snapshot_t *snapshot, uint32_t index);
// Queues a new entity record for each unsettled handle that needs one, or only for those with
// HANDLE_REPLACED.
void enters_queue_redefined(snapshot_t *snapshot, bool replaced_only);

// appearances.c. The handle that the event's entity has or is now given, or NO_HANDLE if it cannot be shown.
uint32_t appearances_bring_on(snapshot_t *snapshot, view_event_t seen);
// Before an event: makes the entities of an ended seat's last view appear.
void appearances_bring_on_last_view(snapshot_t *snapshot, const event_t *event);

// events.c. Queues the events that must come before an id is used again, and the state before them.
void events_queue_early(snapshot_t *snapshot);
// Queues the rest after the state before them, or holds them while the stream is backed up.
void events_queue(snapshot_t *snapshot);
amb_event_message_t events_message(const snapshot_t *snapshot, uint32_t index);

// checkpoints.c. Tells the client how far it has come in each source's events, if that is due.
void checkpoints_queue(snapshot_t *snapshot);
void checkpoints_write(snapshot_t *snapshot, amb_cursor_t cursor);

// counts.c. For a viewer that has `counting`: tells the client of its counts, if a round is due.
void counts_queue(snapshot_t *snapshot);

// pose_schedule.c. Lists the poses that this tick sends in snapshot->due.
void schedule_poses(snapshot_t *snapshot);
// The narrowest tag that reaches from any value that a client may hold, `age` ticks after its baseline.
uint8_t schedule_tag(uint16_t max_steps_per_tick, uint32_t age);

// sampled_masks.c. Gives the due runs their masks, splitting them where those differ, and takes out the
// handles whose changes are all hidden from the client.
void masks_assign(snapshot_t *snapshot);
// The mask of the bytes of these sampled fields, by bit, in the entity's block.
uint64_t masks_of_fields(const entity_t *entity, uint32_t fields);

// For a handle that the client takes to be moving: a tick before any change.
static inline uint32_t rest_tick_to_come(uint32_t tick) {
    return tick - INT32_MAX;
}

static inline unsigned sampled_width(const due_run_t *due) {
    return due->mask ? 8 * (unsigned)__builtin_popcountll(due->mask) : 0;
}

// deferral.c. Fills snapshot->turns, once snapshot->hot is gathered. Returns the age of baseline, at least 1,
// that a run of those handles is to allow for.
uint32_t defer_by_tiers(snapshot_t *snapshot);
// For one of those whose interval is still 0, and whose pose is due: works out its tier.
bool tier_has_turn(snapshot_t *snapshot, uint32_t handle);
// Takes some out of snapshot->due, whose runs must be of one handle each.
void defer_by_budget(snapshot_t *snapshot, size_t room_bits, size_t wanted_bits);

// delayed_ack.c. Once the poses are listed: whether the client may delay its ack of them.
bool delayed_ack_allow(const snapshot_t *snapshot);

// payloads.c. Packs and sends the tick's payloads.
void payloads_send(snapshot_t *snapshot);

enum {
    // A skip, a tag, and the three flags of a source record that lies at its anchor and has no rotation.
    MIN_RUN_BITS = 2 * AMB_TAG_BITS + 3,
    MAX_RUNS_IN_PAYLOAD = AMB_PAYLOAD_BYTES * 8 / MIN_RUN_BITS,
};

// pose_packer.c. Ends a payload with the due poses that fit, from run `*next` on, and takes them out of the
// runs. The payload's buffer needs RUN_SPARE_BYTES behind it. Logs the handles in runs[1] to runs[n], and
// returns n.
size_t pack_poses(snapshot_t *snapshot, amb_writer_t *payload, size_t *next, handle_run_t *runs);
