// All subscribers to one world, the events that the game has emitted there since the last commit, and the
// history of earlier ones.
// Invariant: every subscriber reads this world's store, and keeps the invariants of subscriber.h.
#pragma once

#include "worker_api/links/subscriber.h"

typedef struct amb_subscribers {
    const char *world;
    const amb_store_t *store;
    const amb_occluders_t *occluders;
    AMB_ARRAY(amb_subscriber_t *) list;
    amb_buffer_t events; // a message queue
    amb_history_t history;
    amb_census_t census;
} amb_subscribers_t;

void amb_subscribers_free(amb_subscribers_t *subscribers);

// Returns NULL if the gateway has no subscriber, or its link has failed.
amb_subscriber_t *amb_subscribers_find(const amb_subscribers_t *subscribers, uint64_t gateway);
// Finds or makes the link's subscriber. Out of memory, it fails the link and returns NULL.
amb_subscriber_t *amb_subscribers_open(amb_subscribers_t *subscribers, amb_link_t *link);
void amb_subscribers_close(amb_subscribers_t *subscribers, const amb_link_t *link);
// Closes the subscribers that existed only to answer a join, and have answered it.
void amb_subscribers_close_idle(amb_subscribers_t *subscribers);

// Queues an event for the next commit. Returns the bytes that it takes, or 0 when out of memory.
size_t amb_subscribers_add_event(amb_subscribers_t *subscribers, amb_queued_t header,
                                 const Amb__Link__Event *event);

// Records one of the queued events, and gives it to the subscribers. `gateway` is NULL, or where the player
// that the event is for is connected.
void amb_subscribers_share_event(amb_subscribers_t *subscribers, amb_queued_t event, const uint8_t *packed,
                                 const uint64_t *gateway);
// Forgets the events, which must have been shared, and calls amb_subscriber_publish on every subscriber.
void amb_subscribers_publish(amb_subscribers_t *subscribers, amb_pose_batch_t *batch);
void amb_subscribers_send_moves(amb_subscribers_t *subscribers);

void amb_subscribers_validate(const amb_subscribers_t *subscribers);
