// One world's entities, in slots that never move, indexed by id, region, owner and parent.
// Every change is stamped with the current tick and put on a dirty list, so that a gateway can be sent only
// what it lacks. A removed entity keeps its slot and its last state until the tick ends.
//
// Invariants:
// - Each slot but 0 is live, on the `removed` list or on the `free` list, and only one of the three.
// - The indexes hold exactly the live entities. A root's region is the one that its pose lies in.
// - Families, fields and long-range entities are within the limits of proto/limits.h.
// - An entity is on a dirty list exactly when its stamp for that list is the current tick.
// - A live entity has an epoch, unless it was added in this tick.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "proto/limits.h"
#include "proto/patches/change_log.h"
#include "proto/worker_link.pb-c.h"

#include <ambit/worker.h>

typedef uint32_t amb_slot_t; // 0 is no entity

// The part of an entity that a move touches, stored apart so that two fit in a cache line.
typedef struct amb_hot_state {
    uint64_t id;     // 0 once removed
    uint64_t region; // of a root
    uint64_t moved_tick;
    amb_slot_t parent;
    amb_slot_t successor; // the entity moved after this one last time; trying it first saves a lookup
} amb_hot_state_t;

// AMB_BY_TEAM holds only lookouts.
typedef enum amb_index {
    AMB_BY_REGION,
    AMB_BY_OWNER,
    AMB_BY_PARENT,
    AMB_BY_TEAM,
    AMB_INDEX_COUNT
} amb_index_t;

typedef struct amb_chain {
    amb_slot_t previous, next;
} amb_chain_t;

typedef struct amb_stored_field {
    amb_buffer_t value;
    amb_change_log_t log; // by tick; it starts afresh when the value is replaced or the audience changes
    uint64_t group;
    uint64_t changed_tick;
    uint8_t index, audience;
    bool removed; // the entry stays, so that a slow gateway can still be told of the removal
} amb_stored_field_t;

typedef struct amb_group_list {
    size_t count;
    uint64_t items[AMB_MAX_GROUPS];
} amb_group_list_t;

typedef struct amb_stored_sampled amb_stored_sampled_t; // see sampled.h

typedef struct amb_stored_entity {
    uint64_t id;
    uint64_t serial;       // tells it from earlier entities with its id
    uint64_t epoch, birth; // 0 until its first commit
    uint64_t owner;
    uint64_t team;
    uint64_t state_tick;   // when anything last changed, but for the pose and for patches
    uint64_t patched_tick; // when a part of a field last changed
    uint64_t family_tick;  // when it was last put on `dirty_families`
    uint64_t adopted_tick; // when it last arrived by handover, or won a race with another worker's copy
    uint64_t applied_tick; // when `applied` last changed
    AMB_ARRAY(amb_stored_field_t) fields;
    amb_stored_sampled_t *sampled;                 // NULL until set
    amb_group_list_t *only_groups, *hidden_groups; // NULL until set
    amb_chain_t chains[AMB_INDEX_COUNT];
    float range_m, priority;
    uint32_t teleports;
    uint32_t applied;        // the owner's last applied input, as committed
    uint32_t pending_input;  // what `applied` becomes at the next commit
    uint32_t foreign_fields; // by bit: bound to its kind by a giver's schema, and unknown to this worker's
    uint16_t kind;
    uint8_t flags;
    uint8_t cause; // Amb__Link__Cause, once removed
    bool global;
    bool is_lookout;        // only with a team
    bool stays_here;        // it is never handed over by area
    bool has_pending_input; // it is on `pending_inputs`
} amb_stored_entity_t;

// The settings of a world that decide how poses are stored. They are agreed with the gateways.
typedef struct amb_store_terms {
    ambit_grid_t grid;
    ambit_profile_t profile; // ANY is stored as large
    ambit_rotation_t rotation;
    double max_coordinate_m;
} amb_store_terms_t;

typedef struct amb_store {
    amb_store_terms_t terms;
    uint64_t tick;
    size_t slots; // in use or free, counting slot 0
    AMB_ARRAY(amb_hot_state_t) hot;
    AMB_ARRAY(amb_stored_entity_t) entities;
    AMB_ARRAY(ambit_pose_t) large; // only the profile's array exists
    AMB_ARRAY(ambit_posef_t) compact;
    amb_map_t by_id;
    amb_map_t heads[AMB_INDEX_COUNT];
    size_t long_range_count; // entities that are global or have a range
    uint64_t serials;
    amb_slot_t last_moved;
    bool has_had_sampled; // any entity, ever

    // Each list has room for every slot, so that adding to one cannot fail.
    amb_u32s_t moved;          // the pose or a sampled value changed
    amb_u32s_t dirty_families; // roots of families that changed in another way, or changed region
    amb_u32s_t added, removed, pending_inputs, free;
} amb_store_t;

// store.c

amb_store_t amb_store_make(const amb_store_terms_t *terms);
void amb_store_free(amb_store_t *store);
// Converts the poses and computes their regions again. False, with nothing changed, when out of memory.
bool amb_store_set_terms(amb_store_t *store, const amb_store_terms_t *terms);

static inline amb_slot_t amb_store_find(const amb_store_t *store, uint64_t id) {
    return (amb_slot_t)amb_map_get(&store->by_id, id);
}

static inline amb_stored_entity_t *amb_store_entity(const amb_store_t *store, amb_slot_t slot) {
    return &store->entities.items[slot];
}

static inline bool amb_store_is_root(const amb_store_t *store, amb_slot_t slot) {
    return store->hot.items[slot].id && !store->hot.items[slot].parent;
}

static inline bool amb_store_has_changes(const amb_store_t *store) {
    return store->moved.count || store->dirty_families.count || store->removed.count;
}

// The id must be free, and the parent's family must have room. Fails as amb_store_check_pose does, or with
// AMBIT_ENOMEM.
int amb_store_add(amb_store_t *store, uint64_t id, amb_slot_t parent, const ambit_pose_t *pose,
                  amb_slot_t *slot);
// The entity must have no children.
void amb_store_remove(amb_store_t *store, amb_slot_t slot, Amb__Link__Cause cause);

static inline void amb_store_mark_moved(amb_store_t *store, amb_slot_t slot) {
    if (store->hot.items[slot].moved_tick == store->tick)
        return;
    store->hot.items[slot].moved_tick = store->tick;
    amb_array_append(&store->moved, slot);
}

// Marks the entity's state as changed, and its family as dirty.
void amb_store_mark_changed(amb_store_t *store, amb_slot_t slot);
// At the next commit, each subscriber checks again whether its gateway wants the entity's family.
void amb_store_mark_family_dirty(amb_store_t *store, amb_slot_t slot);
// Raises the epoch of an entity that this worker has taken, or won, from another worker.
void amb_store_mark_adopted(amb_store_t *store, amb_slot_t slot, uint64_t epoch_step);
// Raises the epochs of the entities that were spawned here, from epoch `least` on. A birth rises too, unless
// it `was_published`.
void amb_store_raise_epochs(amb_store_t *store, uint64_t least, uint64_t step, bool was_published);
void amb_store_mark_applied(amb_store_t *store, amb_slot_t slot, uint32_t input);

// Before a commit is sent: gives new entities their epoch, and turns pending inputs into applied ones.
void amb_store_prepare_commit(amb_store_t *store, uint64_t new_epoch);
void amb_store_end_tick(amb_store_t *store);

// validate.c

void amb_store_validate(const amb_store_t *store);

// indexes.c

static inline amb_slot_t amb_store_first(const amb_store_t *store, amb_index_t index, uint64_t key) {
    return (amb_slot_t)amb_map_get(&store->heads[index], key);
}

static inline amb_slot_t amb_store_next(const amb_store_t *store, amb_index_t index, amb_slot_t slot) {
    return store->entities.items[slot].chains[index].next;
}

// Makes room for one more key. Call it before amb_store_index or amb_store_attach.
bool amb_store_reserve_key(amb_store_t *store, amb_index_t index);
void amb_store_index(amb_store_t *store, amb_index_t index, uint64_t key, amb_slot_t slot);
void amb_store_unindex(amb_store_t *store, amb_index_t index, uint64_t key, amb_slot_t slot);
// A root is indexed by its region, and a child by its parent.
void amb_store_attach(amb_store_t *store, amb_slot_t slot, amb_slot_t parent, uint64_t region);
void amb_store_detach(amb_store_t *store, amb_slot_t slot);

// family.c

amb_slot_t amb_store_root(const amb_store_t *store, amb_slot_t slot);
// Steps from `top` through its descendants, parents first, until 0.
amb_slot_t amb_store_walk(const amb_store_t *store, amb_slot_t top, amb_slot_t slot);
// The same order, as ids. Returns how many.
size_t amb_store_list_family(const amb_store_t *store, amb_slot_t top, uint64_t ids[AMB_MAX_FAMILY]);
uint32_t amb_store_depth(const amb_store_t *store, amb_slot_t slot);
ambit_pose_t amb_store_absolute_pose(const amb_store_t *store, amb_slot_t slot);
size_t amb_family_field_bytes(const amb_store_t *store, amb_slot_t root);
// With a NULL pose, the entity keeps its place in the world. AMBIT_ECYCLE, AMBIT_ELIMIT, AMBIT_ENOTCONNECTED,
// or as amb_store_add.
int amb_store_set_parent(amb_store_t *store, amb_slot_t slot, amb_slot_t parent, const ambit_pose_t *pose);

// poses.c

ambit_pose_t amb_store_pose(const amb_store_t *store, amb_slot_t slot);
// Checks a pose, and finds a root's region. AMBIT_ENOTFINITE, AMBIT_ERANGE.
int amb_store_check_pose(const amb_store_t *store, const ambit_pose_t *pose, bool root, uint64_t *region);
// Writes a checked pose, and nothing else.
void amb_store_put_pose(amb_store_t *store, amb_slot_t slot, const ambit_pose_t *pose);

// A caller's arrays. One of the two arrays of poses is NULL.
typedef struct amb_pose_rows {
    const uint64_t *ids;
    const ambit_pose_t *large;
    const ambit_posef_t *compact;
    size_t count;
} amb_pose_rows_t;

ambit_pose_t amb_pose_row(const amb_pose_rows_t *rows, size_t at);
// Applies the rows from *at on. On an error, *at is the row that failed. Fails as amb_store_add does, or with
// AMBIT_ENOTFOUND.
int amb_store_move(amb_store_t *store, const amb_pose_rows_t *rows, size_t *at);

// state.c. Setting the value that is already there marks nothing dirty. AMBIT_ENOMEM, AMBIT_ELIMIT.

void amb_store_set_kind(amb_store_t *store, amb_slot_t slot, uint16_t kind);
void amb_store_set_flags(amb_store_t *store, amb_slot_t slot, uint8_t flags);
void amb_store_set_priority(amb_store_t *store, amb_slot_t slot, float priority);
void amb_store_set_stays_here(amb_store_t *store, amb_slot_t slot, bool stays_here);
void amb_store_count_teleport(amb_store_t *store, amb_slot_t slot);

int amb_store_set_owner(amb_store_t *store, amb_slot_t slot, uint64_t owner);
int amb_store_set_team(amb_store_t *store, amb_slot_t slot, uint64_t team, bool is_lookout);
int amb_store_set_range(amb_store_t *store, amb_slot_t slot, float range_m, bool global);
int amb_store_set_groups(amb_store_t *store, amb_slot_t slot, bool hidden, const uint64_t *groups,
                         size_t count);
int amb_store_set_field(amb_store_t *store, amb_slot_t slot, const Amb__Link__Field *field);
// NULL if it does not exist.
const amb_stored_field_t *amb_stored_field(const amb_stored_entity_t *entity, uint32_t index);
size_t amb_stored_field_bytes(const amb_stored_entity_t *entity);

static inline bool amb_is_audience(Amb__Link__Audience audience) {
    return (uint32_t)audience <= AMBIT_AUDIENCE_OWNER;
}

// Whether the entity is seen from beyond a focus's own radius, so that every subscribed gateway needs it.
static inline bool amb_is_long_range(const amb_stored_entity_t *entity) {
    return entity->global || entity->range_m > 0;
}
