// The events that wait for one world's next fan-out, chained so that a client finds its own quickly.
// An event's number is its place plus 1, and numbers give the order in which workers sent them.
#pragma once

#include "gateway/core/world/entities.h"

enum { MAX_TICK_EVENTS = 1 << 20, MAX_TICK_EVENT_BYTES = 64 * 1024 * 1024 };

typedef enum event_target { EVENT_TO_WORLD, EVENT_TO_PLAYER, EVENT_TO_ENTITY, EVENT_TO_DISC } event_target_t;

typedef struct event {
    event_target_t target;
    bool reliable;
    uint32_t entity;
    uint32_t previous; // for the same player or entity
    uint32_t body_at, body_size;
    uint64_t group;
    ambit_vec3_t center;
    double radius_m;
} event_t;

typedef struct events {
    AMB_ARRAY(event_t) all;
    amb_buffer_t bodies; // as clients get them
    amb_map_t last_by_player;
    amb_u32s_t broadcasts; // to discs and to the world
} events_t;

typedef struct event_content {
    uint64_t player;
    uint32_t kind;
    int64_t time_ns;
    const uint8_t *data;
    size_t size;
} event_content_t;

// Takes the target, entity, reliability, group and disc from `event`. AMBIT_ELIMIT or AMBIT_ENOMEM.
int events_add(events_t *events, entities_t *entities, event_t event, const event_content_t *content);
// Marks the root of each family that has events, once parents are settled.
void events_mark_families(const events_t *events, entities_t *entities);
void events_clear(events_t *events);
void events_free(events_t *events);

static inline const event_t *event_numbered(const events_t *events, uint32_t number) {
    return &events->all.items[number - 1];
}
