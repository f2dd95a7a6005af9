// The entities of one instance, and the indexes that find them. A removed entity stays readable, with
// TRAIT_GONE, until the tick ends, so that every view can let go of it. Only adding an entity needs memory.
#pragma once

#include "base/rows.h"
#include "gateway/core/world/entity.h"
#include "gateway/core/world/settings.h"
#include "gateway/core/world/speed_bound.h"

typedef struct pose_row {
    uint32_t index, row; // of an entity, and of its pose in a commit's columns
} pose_row_t;

typedef struct entities {
    ambit_rotation_t rotation;
    double max_coordinate_m;
    uint32_t tick; // the coming one, or the one under way

    amb_kind_table_t kinds; // the rules in force. The instance owns their memory
    uint32_t kinds_version; // rises when they change, which is only between ticks
    bool kinds_have_tiers;
    bool has_sight_rules; // some kind needs line of sight

    // Side by side, by index. Index 0 is a blank that never changes.
    AMB_ARRAY(entity_t) all;
    AMB_ARRAY(body_t) bodies;
    amb_buffer_t traits;
    amb_rows_t sampled;     // of sampled_values_t; empty until some entity has had a sampled field
    uint8_t widest_sampled; // the largest block that any has had

    amb_map_t by_id;    // all that are not gone
    amb_map_t by_owner; // the first of each owner's list
    amb_map_t lookouts; // by team: the id of the first. See teams.h
    // What teams have been found to see, for interest/team_sight.c. It is the one thing here that turns
    // write.
    _Atomic uint64_t *team_memo;
    uint64_t moment; // rises with each commit and each tick
    // Some of by_id, each at its id's low bits. Most games count their ids up, so a commit reads this in
    // order, where the hash map would miss the processor's cache on every row. Its count is a power of two.
    AMB_ARRAY(amb_map_entry_t) id_cache;
    regions_t regions;
    speed_bound_t speed_bound;
    size_t displaced; // how often an entity has changed region since they were numbered in the regions' order

    // Each has room for every entity.
    amb_u32s_t unused;
    amb_u32s_t far_seen;             // global, or with a range of their own
    amb_u32s_t ranged;               // of those, in the clients' turns: the roots with a range
    amb_u32s_t unsettled_globals;    // and the global ones that are new or changed, or that a rule may hide
    amb_u32s_t moved;                // got a pose or sampled values in this tick
    amb_u32s_t dirty;                // have one of TRAITS_DIRTY
    amb_u32s_t orphans;              // and some that were, until the next tick
    AMB_ARRAY(pose_row_t) pose_rows; // scratch space
} entities_t;

// False without memory. Call entities_free either way.
bool entities_init(entities_t *entities, const world_settings_t *world, uint32_t tick);
void entities_free(entities_t *entities);

static inline entity_t *entity_at(const entities_t *entities, uint32_t index) {
    return &entities->all.items[index];
}

static inline body_t *body_at(const entities_t *entities, uint32_t index) {
    return &entities->bodies.items[index];
}

static inline ambit_vec3_t entity_position(const entities_t *entities, uint32_t index) {
    return body_at(entities, index)->pose.position;
}

static inline uint8_t entity_traits(const entities_t *entities, uint32_t index) {
    return entities->traits.items[index];
}

// Below AMB_MAX_RULE_SETS; 0 for a kind without rules.
static inline uint8_t entity_rule_set(const entities_t *entities, uint32_t index) {
    return entities->kinds.set_of.count ? amb_kind_set(&entities->kinds, entity_at(entities, index)->kind)
                                        : 0;
}

static inline const ambit_kind_rules_t *entity_kind_rules(const entities_t *entities, uint32_t index) {
    uint8_t set = entity_rule_set(entities, index);
    return set ? &entities->kinds.sets.items[set] : &AMB_NO_KIND_RULES;
}

static inline void entities_list_moved(entities_t *entities, uint32_t index) {
    body_t *body = body_at(entities, index);
    if (body->moved_tick == entities->tick)
        return;
    amb_array_append(&entities->moved, index);
    body->moved_tick = entities->tick;
    body->travel_squared = 0;
}

// 0 for an unknown id.
static inline uint32_t entities_find(const entities_t *entities, uint64_t id) {
    return (uint32_t)amb_map_get(&entities->by_id, id);
}

static inline amb_map_entry_t *entities_cached_id(const entities_t *entities, uint64_t id) {
    return &entities->id_cache.items[id & (entities->id_cache.count - 1)];
}

// A blank entity with an id that is not in use, or 0 without memory. Other entities may move in memory.
uint32_t entities_add(entities_t *entities, uint64_t id);
// As entities_add and then entities_remove, but the id may be in use.
uint32_t entities_add_ghost(entities_t *entities, uint64_t id, ambit_leave_cause_t cause);
void entities_remove(entities_t *entities, uint32_t index, ambit_leave_cause_t cause);
// Keeps an entity as it is, until a worker claims it or the time has come.
void entities_orphan(entities_t *entities, uint32_t index, int64_t until_ns);

void entities_set_host(entities_t *entities, uint32_t index, host_t *host);
bool entities_set_owner(entities_t *entities, uint32_t index, uint64_t owner);
void entities_set_far_seen(entities_t *entities, uint32_t index, bool global, float range_m);
// Sets TRAIT_HAS_RULES by the entity's groups and its kind.
void entities_note_rules(entities_t *entities, uint32_t index);
// Sets some of TRAITS_DIRTY.
void entities_mark_dirty(entities_t *entities, uint32_t index, uint8_t traits);
// For one of the traits that are not TRAITS_DIRTY.
void entities_set_trait(entities_t *entities, uint32_t index, uint8_t trait, bool on);

// Files a root in its kind's layer. `key` is that of its position in the world's grid. Takes a child, or a
// root with a range of its own, out of the regions.
bool entities_place(entities_t *entities, uint32_t index, uint64_t key);
// Files every root afresh, on the terms of regions_set_layers. Without memory for one, it removes the entity
// and has its worker send it again.
void entities_set_kinds(entities_t *entities, const amb_kind_table_t *kinds);

// Before the clients' turns: marks the roots of changed families as outliers, and the regions that hold one.
void entities_mark_outliers(entities_t *entities);
// After that: makes the lists `ranged` and `unsettled_globals`.
void entities_sort_far_seen(entities_t *entities);
// Clears the dirty traits, frees the entities that are gone, and starts the next tick.
void entities_end_tick(entities_t *entities);

// Gives each entity the index plan[index]. Only between the end of a tick and the next commit.
void entities_renumber(entities_t *entities, uint32_t *plan);
