// The events that wait for an instance's next tick, listed and chained so that a client finds its own
// quickly. An event's index is its place plus 1, so indices give the order in which workers sent them.
//
// An event whose entity the gateway may not have, as it was, comes with a ghost: a copy of the entity and its
// ancestors, which is gone from the start and enters no view.
#pragma once

#include "gateway/core/world/entities.h"

typedef enum event_target { EVENT_TO_WORLD, EVENT_TO_PLAYER, EVENT_TO_ENTITY, EVENT_TO_DISC } event_target_t;

typedef struct event {
    event_target_t target;
    uint32_t kind;
    uint64_t id;    // of the player or the entity
    uint64_t birth; // of the entity, or 0 for whichever has the id
    uint64_t group; // if not 0, the event is for its members only
    ambit_vec3_t center;
    double radius_m;
    uint64_t source, number; // see event_stream.h. The number is 0 unless the event can be replayed
    int64_t time_ns;         // on the workers' clock
    int64_t emitted_ns;      // on the gateway's, or a little later
    bool reliable;
    bool is_late;     // it is from an earlier commit than the one that carried it
    bool is_replayed; // only for the clients that asked
    bool is_dropped;

    uint32_t entity;   // the index of `id` with this birth, or 0
    uint32_t ghost;    // an index, or 0
    uint32_t previous; // the index of the event before it for the same player or entity, or 0
    uint32_t data_at, size;
    uint32_t ghost_bytes; // about

    // The ghost's descendants at the event: their ids and then their owners, in `relatives`.
    uint32_t relatives_at;
    uint16_t descendant_count, owner_count;
    bool has_global_descendant;
} event_t;

typedef struct lost_stream {
    uint64_t source, through;
} lost_stream_t;

typedef struct events {
    uint64_t version; // rises whenever a host's stream goes on
    AMB_ARRAY(event_t) all;
    amb_buffer_t data;
    amb_u64s_t relatives;
    amb_map_t last_by_player;
    // These two hold indices. The first has the events for discs and for the whole world, and those whose
    // entity may be in no view.
    amb_u32s_t unchained, replayed;
    amb_map_t reused_ids; // the set of the ids that a living entity shares with an earlier one of this tick

    bool has_new_streams;                  // or interrupted ones
    AMB_ARRAY(lost_stream_t) lost_streams; // since the last tick; it has room for every host
    uint64_t replays;                      // the serial of the latest request
} events_t;

// Copies the data. AMBIT_ELIMIT or AMBIT_ENOMEM.
int events_add(events_t *events, entities_t *entities, event_t event, const uint8_t *data, size_t size);
// Before events_add. Each list is cut at the size of a family. False without memory, or past a tick's limit.
bool events_keep_relatives(events_t *events, event_t *event, const uint64_t *descendants,
                           size_t descendant_count, const uint64_t *owners, size_t owner_count);
// For a host that leaves the instance.
void events_lose_stream(events_t *events, const event_stream_t *stream);
// Makes room for events_prepare. False without memory.
bool events_reserve(events_t *events, const entities_t *entities);
// Before the clients' turns, once parents are settled: completes the lists, and gives TRAIT_EVENTS to each
// entity with events.
void events_prepare(events_t *events, entities_t *entities);
void events_clear(events_t *events);
void events_free(events_t *events);

static inline const event_t *event_at(const events_t *events, uint32_t index) {
    return &events->all.items[index - 1];
}

// The entity as it was at the event, as far as the gateway knows.
static inline uint32_t event_subject(const event_t *event) {
    return event->ghost ? event->ghost : event->entity;
}
