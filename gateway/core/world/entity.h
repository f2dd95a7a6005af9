// What the gateway knows of one entity. Inside the core an entity goes by its index in its instance's table,
// and 0 is none. Indices change between ticks (tick/locality.h), so whatever keeps one must be renumbered
// too.
#pragma once

#include "gateway/core/world/host.h"
#include "gateway/core/world/regions.h"

// The ways in which an entity is more than a root on the move. Most entities have none, and need no
// attention.
enum {
    TRAIT_HAS_RULES = 1, // a rule, such as one about groups, may keep it from some clients
    TRAIT_CHILD = 2,
    TRAIT_PARENT = 4,

    // These last until the tick ends, and put the entity on the dirty list.
    TRAIT_REDEFINED = 8, // new or teleported, or with another kind, flags, owner or parent
    TRAIT_FIELDS_CHANGED = 16,
    TRAIT_EVENTS = 32,  // it has events
    TRAIT_OUTLIER = 64, // it has broken the speed bound, or has come into the regions or left them
    TRAIT_GONE = 128,
    TRAITS_DIRTY = TRAIT_REDEFINED | TRAIT_FIELDS_CHANGED | TRAIT_EVENTS | TRAIT_OUTLIER | TRAIT_GONE,
};

typedef enum audience { AUDIENCE_EVERYONE, AUDIENCE_GROUP, AUDIENCE_OWNER } audience_t;

typedef struct field {
    uint64_t group;
    audience_t audience;
    uint32_t size;
    uint8_t bytes[];
} field_t;

typedef struct group_list {
    uint32_t count;
    uint64_t items[];
} group_list_t;

typedef struct entity_details {
    group_list_t *only, *hidden;             // NULL when empty
    uint32_t present_fields, changed_fields; // by bit
    AMB_ARRAY(field_t *) fields;             // by index, up to the highest used
} entity_details_t;

// The part of an entity that an ordinary pose touches, kept apart so that it takes few cache lines.
typedef struct body {
    ambit_pose_t pose;
    region_t *region;        // NULL unless it is a root without a range of its own
    const host_t *authority; // the entity's host, or NULL while it is an orphan
    int64_t time_ns;         // of the pose, on the workers' clock
    uint32_t place;          // in the region
    uint32_t input;          // the number of the last input that its worker applied
    uint32_t moved_tick;     // when it last got a pose
    float travel_squared;    // in that tick, in the speed bound's units
} body_t;

typedef struct entity {
    uint64_t id;             // 0 while the index is free
    host_t *host;            // NULL once its worker is lost
    int64_t orphan_until_ns; // not 0 while it waits for a worker to claim it
    uint32_t parent;
    bool reparenting; // its parent is settled at the end of this commit
    bool is_partial;  // it is gone, since the gateway lacks its parent or half of its last state
    bool listed_orphan;
    bool is_ghost;       // see events.h
    bool follows_events; // a replay may bring events of an earlier entity with its id

    bool global;
    uint8_t kind, flags;
    uint8_t teleports; // as clients count them: it also rises when a new worker takes a lost one's place
    ambit_leave_cause_t gone_cause;
    uint32_t worker_teleports;
    uint32_t exact_tick; // if it takes input: when `input` or the pose last changed, however little
    uint32_t first_child, next_sibling;
    uint32_t next_owned, previous_owned;
    uint32_t far_seen_place; // plus 1, or 0
    uint32_t last_event;     // its index, or 0
    float range_m, priority;

    uint64_t epoch, birth, owner;
    entity_details_t *details;
} entity_t;
