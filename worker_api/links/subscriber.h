// One gateway as a subscriber to one world: what it wants, which entities it has, and what it must still be
// sent. Entity state is never queued. For a slow gateway, the subscriber only remembers which families are
// dirty.
//
// Invariants, unless the link has failed:
// - The link is open, and each key set's hash is the sum of its keys' hashes.
// - A slot is marked DIRTY exactly when it is on `dirty`.
// - While the store has no uncommitted change, only live entities are marked KNOWN, and the gateway has all
//   members of a family that it wants and none of any other, dirty families apart.
#pragma once

#include "worker_api/entities/occluders.h"
#include "worker_api/links/history.h"
#include "worker_api/links/link.h"

#include "worker_api/links/pose_batch.h"
#include "worker_api/links/tile_message.h"
#include "worker_api/links/wanted_regions.h"

enum { AMB_MAX_SUBSCRIBED_KEYS = 16 * 1024 * 1024 }; // in one set

typedef struct amb_queued_removal {
    uint64_t id, epoch;
    Amb__Link__Cause cause;
    bool reused; // a new entity has taken the id since
} amb_queued_removal_t;

typedef enum amb_subscriber_mark {
    AMB_MARK_KNOWN = 1,    // the gateway has the entity
    AMB_MARK_DIRTY = 2,    // the slot is on `dirty`
    AMB_MARK_DEFERRED = 4, // its family must wait for the removal of an older entity with a member's id
    AMB_MARK_RESEND = 8,   // the gateway has asked for the whole state of its family
} amb_subscriber_mark_t;

// What the gateway wants counted. It watches the keys of `sent_tiles` in the world's census.
typedef struct amb_count_subscription {
    amb_census_t *census;
    amb_key_set_t tiles, groups;
    amb_map_t sent_tiles; // see subscriber_counts.c
    bool has_new_tiles, has_new_groups, has_new_named_groups;
    uint64_t version, urgent_version; // of the census, when such changes were last sent
    int64_t due_ns;
    amb_tile_writer_t writer;
} amb_count_subscription_t;

typedef enum amb_occluder_change { AMB_OCCLUDER_OPENED = 1, AMB_OCCLUDER_REPLACED } amb_occluder_change_t;

typedef struct amb_subscriber {
    amb_link_t *link;
    const amb_store_t *store;
    const amb_history_t *history;
    const char *world;

    bool subscribed; // false if the subscriber exists only to answer a join
    bool resyncing;  // waiting for a whole subscription
    bool answer_due; // the gateway has not been told that `number` is in force
    uint64_t number; // of the latest Subscribe
    amb_wanted_regions_t regions;
    amb_key_set_t ids, owners, teams;
    amb_count_subscription_t counts;

    uint64_t sent_tick; // the gateway has every change up to this one
    amb_buffer_t marks; // amb_subscriber_mark_t bits for each slot
    amb_u32s_t dirty;   // roots whose families must be compared with what the gateway wants and has
    AMB_ARRAY(amb_queued_removal_t) removals;
    amb_buffer_t seats, events; // message queues
    amb_buffer_t moves;         // Move frames, which are sent after the commit that carries their seats
    amb_buffer_t patches;       // of the entity that is being written
    uint64_t sent_event;        // the gateway has had its share of the events up to this number
    amb_replay_t replay;        // to answer in the next commit

    const amb_occluders_t *occluders;
    bool lacks_occluders;      // it is to be sent all of them
    amb_map_t stale_occluders; // id to amb_occluder_change_t
} amb_subscriber_t;

// Out of memory, these functions fail the link. The gateway gets the whole state again over the next link.

// subscription.c

amb_subscriber_t *amb_subscriber_new(amb_link_t *link, const amb_history_t *history, amb_census_t *census,
                                     const char *world);
void amb_subscriber_free(amb_subscriber_t *subscriber);
// Applies a whole subscription or a delta. If a delta does not follow from the last one, asks for a resync.
void amb_subscriber_subscribe(amb_subscriber_t *subscriber, const Amb__Link__Subscribe *message);
void amb_subscriber_resend(amb_subscriber_t *subscriber, const Amb__Link__Resend *message);
void amb_subscriber_replay(amb_subscriber_t *subscriber, const Amb__Link__Replay *message);
// Whether the entity, which may have been removed in this tick, is itself a reason to want its family.
bool amb_subscriber_wants_member(const amb_subscriber_t *subscriber, amb_slot_t slot);
bool amb_subscriber_wants(const amb_subscriber_t *subscriber, amb_slot_t root);
// Makes `marks` and `dirty` as large as the store. Call it before amb_subscriber_mark_dirty.
bool amb_subscriber_reserve(amb_subscriber_t *subscriber);
void amb_subscriber_mark_dirty(amb_subscriber_t *subscriber, amb_slot_t slot);

// subscriber.c

// Fails the link if the last item was not `added`, or if too much waits for a slow gateway.
void amb_subscriber_check_backlog(amb_subscriber_t *subscriber, bool added);
// `more_fields` is as for amb_queue_push_with.
void amb_subscriber_add_seat(amb_subscriber_t *subscriber, amb_commit_section_t section,
                             const ProtobufCMessage *message, const amb_buffer_t *more_fields);

// False when out of memory, which leaves the link up.
bool amb_subscriber_add_move(amb_subscriber_t *subscriber, Amb__Link__Move *move);
// Call it before the store ends a tick. If the link is committing, it writes all that the gateway lacks.
// Otherwise it marks what changed as dirty.
void amb_subscriber_publish(amb_subscriber_t *subscriber, amb_pose_batch_t *batch);
// Call it after the link's commit has ended.
void amb_subscriber_send_moves(amb_subscriber_t *subscriber);

// subscriber_events.c

// Queues one of the tick's events, if it concerns this gateway.
void amb_subscriber_add_event(amb_subscriber_t *subscriber, amb_queued_t event, const uint8_t *packed);
// Writes the replay that was asked for, and then the queued events.
void amb_subscriber_send_events(amb_subscriber_t *subscriber);
// Ends the world's part of the commit by saying which events it accounts for.
void amb_subscriber_send_progress(amb_subscriber_t *subscriber);

// subscriber_counts.c

// For a key that may have joined or left its set.
void amb_subscriber_mark_tile(amb_subscriber_t *subscriber, uint64_t key);
void amb_subscriber_mark_group(amb_subscriber_t *subscriber, uint64_t group);
void amb_subscriber_clear_counts(amb_subscriber_t *subscriber);
// Writes the tiles that are due. The subscriber must watch some.
void amb_subscriber_send_counts(amb_subscriber_t *subscriber);

// subscriber_occluders.c

// An occluder that was added or removed counts as replaced, and one that was closed as opened.
void amb_subscriber_note_occluder(amb_subscriber_t *subscriber, uint64_t id, amb_occluder_change_t change);
void amb_subscriber_send_occluders(amb_subscriber_t *subscriber);

// subscriber_validate.c

void amb_subscriber_validate(const amb_subscriber_t *subscriber);
