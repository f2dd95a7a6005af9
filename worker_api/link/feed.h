// One world as one gateway has it: what the gateway wants, which entities it knows, and what it is owed.
// State is never queued. A slow gateway's feed only remembers which families to look at again.
#pragma once

#include "worker_api/entities/store.h"
#include "worker_api/link/item_queue.h"
#include "worker_api/link/uplink.h"

enum { AMB_MAX_SUBSCRIBED_KEYS = 16 * 1024 * 1024 }; // in one set

typedef struct amb_key_set {
    amb_map_t keys;
    uint64_t hash;
} amb_key_set_t;

typedef struct amb_owed_removal {
    uint64_t id, epoch;
    Amb__Link__Cause cause;
    bool reused; // the id belongs to a new entity by now
} amb_owed_removal_t;

typedef enum amb_feed_mark {
    AMB_FEED_KNOWN = 1,    // the gateway has the entity
    AMB_FEED_QUEUED = 2,   // it is in `queue`
    AMB_FEED_DEFERRED = 4, // its family must wait for the removal of an older entity with a member's id
    AMB_FEED_RESEND = 8,   // the gateway has asked for the whole state of its family
} amb_feed_mark_t;

typedef struct amb_feed {
    amb_uplink_t *link;
    const amb_store_t *store;
    const char *world;

    bool subscribed; // a feed may also exist only to answer a join
    bool resyncing;
    bool answer_due;
    uint64_t number;
    amb_key_set_t regions, ids, owners;

    uint64_t sent_tick; // the gateway has every change up to this one
    amb_buffer_t marks; // for each slot
    amb_u32s_t queue;   // roots to look at again
    AMB_ARRAY(amb_owed_removal_t) removals;
    amb_buffer_t seats, events; // item queues
    amb_buffer_t moves;         // frames that must follow the seats
} amb_feed_t;

// The entities whose poses, and whose applied inputs, go into the commit. All feeds share one.
typedef struct amb_columns {
    amb_u32s_t slots, applied;
} amb_columns_t;

// Out of memory, all of these fail the link, whose successor is filled afresh.

// subscription.c

amb_feed_t *amb_feed_new(amb_uplink_t *link, const amb_store_t *store, const char *world);
void amb_feed_free(amb_feed_t *feed);
// Takes a whole subscription or a delta, and asks for a whole one if that does not fit.
void amb_feed_subscribe(amb_feed_t *feed, const Amb__Link__Subscribe *message);
void amb_feed_resend(amb_feed_t *feed, const Amb__Link__Resend *message);
bool amb_feed_wants(const amb_feed_t *feed, amb_slot_t root);
// Makes `marks` and `queue` as large as the store. Queueing needs this first.
bool amb_feed_fit(amb_feed_t *feed);
void amb_feed_queue(amb_feed_t *feed, amb_slot_t slot);

// feed.c

void amb_feed_add_seat(amb_feed_t *feed, amb_commit_section_t section, const ProtobufCMessage *message);
// Keeps one of the tick's events, if it concerns this gateway.
void amb_feed_add_event(amb_feed_t *feed, const amb_item_t *event, const uint8_t *packed);
// Before the store ends a tick: writes all that is owed into the link's commit, or without one, notes it.
void amb_feed_serve(amb_feed_t *feed, amb_columns_t *columns);

// columns.c

void amb_columns_free(amb_columns_t *columns);
// Writes the poses of columns->slots, and then the inputs of columns->applied, and empties both.
void amb_columns_write(amb_columns_t *columns, const amb_store_t *store, amb_commit_writer_t *commit);
