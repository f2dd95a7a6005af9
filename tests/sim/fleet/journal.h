// All that one client has been told. Recording an event checks the promises about order, so every test does.
#pragma once

#include "base/array.h"
#include "base/map.h"

#include <ambit/client.h>

// One entity id, as the client has known it.
typedef struct sighting {
    uint64_t id, parent;
    bool present;
    uint32_t enters, leaves, updates;
    uint32_t children; // that are present
    uint16_t kind;
    uint8_t flags;
    ambit_pose_t pose;         // relative to the parent
    int64_t time_ns;           // of the pose
    ambit_leave_cause_t cause; // of the latest leave

    // Of the latest enter, leave and update. Orders count a client's events.
    uint64_t enter_order, leave_order;
    uint64_t enter_poll, leave_poll, adoption_poll;
    int64_t entered_ns, left_ns, updated_ns;
} sighting_t;

// An event with its own copies of the text, data and changes.
typedef struct client_news {
    ambit_client_event_t event;
    uint64_t order, poll;
    int64_t at_ns;
} client_news_t;

typedef struct journal {
    uint64_t player;
    AMB_ARRAY(sighting_t) sightings;
    amb_map_t places;              // id to index + 1
    AMB_ARRAY(client_news_t) news; // every event but enters, updates, leaves and snapshots
    amb_map_t fields;              // id and index to the place in `news` of the latest FIELD, plus 1
    amb_u64s_t adopted;            // in this poll
    size_t present;
    uint64_t order, poll, snapshots;
    bool closed;
} journal_t;

void journal_record(journal_t *journal, const ambit_client_event_t *event);
void journal_end_poll(journal_t *journal, const ambit_client_t *client);
void journal_free(journal_t *journal);

// All zeros for an id that the client has never heard of. Lives until the next step.
const sighting_t *journal_find(const journal_t *journal, uint64_t id);
