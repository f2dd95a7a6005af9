// What the gateway knows of one entity. Inside the core an entity goes by its index in its instance's table,
// and 0 is none. Indices change between ticks (tick/locality.h), so whatever keeps one must be renumbered
// too.
#pragma once

#include "gateway/core/world/host.h"
#include "gateway/core/world/regions.h"
#include "proto/patches/change_log.h"

// The ways in which an entity is more than a root on the move. Most entities have none, and need no
// attention.
enum {
    TRAIT_HAS_RULES = 1, // a rule, such as one about groups, may keep it from some clients
    TRAIT_CHILD = 2,
    TRAIT_PARENT = 4,

    // These last until the tick ends, and put the entity on the dirty list.
    TRAIT_REDEFINED = 8, // new or teleported, or with another kind, flags, owner or parent
    TRAIT_FIELDS_CHANGED = 16,
    TRAIT_EVENTS = 32, // it has events
    // No client's last check of it holds: it has broken the speed bound, has come into the regions or left
    // them, has become or ceased to be global, or has another lasting trait. A root has it when its family
    // has changed.
    TRAIT_OUTLIER = 64,
    TRAIT_GONE = 128,
    TRAITS_DIRTY = TRAIT_REDEFINED | TRAIT_FIELDS_CHANGED | TRAIT_EVENTS | TRAIT_OUTLIER | TRAIT_GONE,
};

typedef enum audience { AUDIENCE_EVERYONE, AUDIENCE_GROUP, AUDIENCE_OWNER } audience_t;

// How parts of a field have changed, by the entity's `fields_version`.
typedef struct field_changes {
    amb_change_log_t log;
    uint64_t version; // of the latest change
    // From the version before, which most clients hold, so it is written once for all of them.
    amb_buffer_t patch;
    bool has_patch; // false if it is no shorter than the value
} field_changes_t;

typedef struct field {
    field_changes_t *changes; // NULL if no part has changed since the value was replaced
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
    group_list_t *only, *hidden;                   // NULL when empty
    uint32_t present_fields, changed_fields;       // by bit
    uint64_t fields_version;                       // rises in each tick that has `changed_fields`
    AMB_ARRAY(field_t *) fields;                   // by index, up to the highest used
    uint64_t team, previous_lookout, next_lookout; // see teams.h
    bool is_lookout;
} entity_details_t;

typedef struct sampled_field {
    uint64_t group;
    audience_t audience;
    uint8_t index, size;
} sampled_field_t;

typedef struct sampled_layout {
    uint32_t count;
    sampled_field_t items[]; // by rising index
} sampled_layout_t;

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
    uint32_t moved_at;       // the number of its host's tick in which the pose last changed
    uint8_t stride;          // it moves on every nth of its host's ticks; 0 for every tick
    uint8_t last_gap;        // the ticks between its last two moves, if that may be a stride; or 0
} body_t;

typedef struct entity {
    uint64_t id;             // 0 while the index is free
    host_t *host;            // NULL once its worker is lost
    int64_t orphan_until_ns; // not 0 while it waits for a worker to claim it
    uint32_t parent;
    bool reparenting; // its parent is settled at the end of this commit
    bool is_partial;  // it is gone, since the gateway lacks its parent or half of its last state
    bool listed_orphan;
    bool is_in_step;     // its host has sent it whole, and no change since was refused. Patches need that
    bool is_ghost;       // see events.h
    bool is_last_seen;   // it is a ghost from a seat's last view
    bool follows_events; // a replay may bring events of an earlier entity with its id

    bool global;
    uint16_t kind;
    uint8_t flags;
    uint8_t teleports; // as clients count them: it also rises when a new worker takes a lost one's place
    ambit_leave_cause_t gone_cause;
    uint32_t worker_teleports;
    uint32_t exact_tick; // if it takes input: when `input` or the pose last changed, however little
    uint32_t departed_tick;
    uint32_t
        retyped_fields; // by bit: a change of kind in this tick has given them another meaning in a schema
    uint32_t first_child, next_sibling;
    uint32_t next_owned, previous_owned;
    uint32_t far_seen_place; // plus 1, or 0
    uint32_t last_event;     // its index, or 0
    float range_m, priority;

    uint64_t epoch, birth, owner;
    entity_details_t *details;
    sampled_layout_t *sampled; // NULL if it has no sampled fields
    int64_t departed_ns; // the last time at which it stood still, before a change in the tick `departed_tick`
} entity_t;
