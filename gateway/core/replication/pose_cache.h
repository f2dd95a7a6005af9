// Each entity's pose and sampled values as clients get them, encoded once in each tick for all of them, and
// whether it is at rest. During the clients' turns it matches the entity table, index for index.
#pragma once

#include "gateway/core/replication/sampled_cache.h"
#include "gateway/core/replication/time_slots.h"
#include "gateway/core/world/instance.h"

enum { POSES_AT_ONCE = 16, STEP_BOUND_TICKS = 32, STEPS_UNKNOWN = UINT16_MAX };

// With its head, all that a client's turn reads of an entity that is simply on the move.
typedef struct hot_state {
    // An upper bound over the last STEP_BOUND_TICKS, with y scaled by its drop. Times the age of a client's
    // baseline, it gives the bits that a record needs.
    uint16_t max_steps_per_tick;
    uint16_t time_slot; // of the pose's time and tick. With 0, as at rest, the record has them
} hot_state_t;

typedef struct pose_record {
    int64_t steps[3]; // these two are for the cell codec
    uint64_t layers;
    int64_t time_ns;
    uint32_t changed_tick;
    uint16_t period_max_steps; // since the tick was last a multiple of STEP_BOUND_TICKS
    bool resting : 1, listed_moving : 1;
    bool has_lead : 1, is_refined : 1; // see pose_extras_t. Either leaves the entity without a time slot
    // It has set off on a stride, from a pose that clients were sent only a moment ago for the sake of its
    // sampled fields. They must not extrapolate that quick step, so they are told that it rests.
    bool has_lurched : 1;
} pose_record_t;

// What few entities need.
typedef struct pose_extras {
    uint64_t refinement; // of the rotation, while the record `is_refined`
    uint32_t lead_us;    // while it `has_lead`: the entity left rest this long before, rather than one tick
    uint32_t pose_tick;  // when the pose last changed; kept if some sampled field is restricted
    float reach_m;       // of a parent: no descendant has been further from it
} pose_extras_t;

// A self-contained record.
typedef struct whole_record {
    uint8_t bytes[46];
    uint16_t bits;
} whole_record_t;

// What the codecs without layers need.
typedef struct whole_pose {
    amb_coded_pose_t coded;
    whole_record_t record;
    int64_t anchor[3];
    uint32_t anchor_tick; // when the anchor last moved
} whole_pose_t;

typedef struct pose_cache {
    amb_pose_format_t format;
    unsigned rotation_width;
    float refined_reach_m; // a parent that reaches further gets a refinement

    // Side by side, by entity index.
    AMB_ARRAY(hot_state_t) hot;
    amb_u64s_t heads; // the first 64 bits of the widest layered record: the rotation, then the layers
    AMB_ARRAY(pose_record_t) records;
    AMB_ARRAY(pose_extras_t) extras;
    AMB_ARRAY(whole_pose_t) wholes; // empty for the cell codec
    amb_rows_t sampled;             // of sampled_row_t

    amb_u32s_t moving;     // all that are not at rest, and some that have been freed since the last tick
    uint32_t changed_tick; // no record has changed since
    bool has_new_anchors;  // in this tick, an entity has gone out of its anchor's reach
    time_slots_t time_slots;
} pose_cache_t;

// Called before every POSES_AT_ONCE poses, with all the entities that are left.
typedef void encoding_prefetch_t(const pose_cache_t *, const entities_t *, const uint32_t *moved,
                                 size_t count);

pose_cache_t pose_cache_start(const world_settings_t *world);
void pose_cache_free(pose_cache_t *cache);

// Makes room for every entity. False without memory.
bool pose_cache_reserve(pose_cache_t *cache, const entities_t *entities);
// Before the clients' turns: encodes the poses that have changed, and notices which entities have stopped.
void pose_cache_update(pose_cache_t *cache, const instance_t *instance, encoding_prefetch_t *prefetch,
                       int64_t now_ns);
// After the turns, and before the world forgets which entities are gone.
void pose_cache_forget_gone(pose_cache_t *cache, const entities_t *entities);
void pose_cache_renumber(pose_cache_t *cache, uint32_t *plan);

static inline bool pose_is_sent_resting(const pose_record_t *record) {
    return record->resting | record->has_lurched;
}

// It spares a cache miss for most entities that move.
static inline change_time_t pose_last_change(const pose_cache_t *cache, uint32_t index) {
    uint16_t slot = cache->hot.items[index].time_slot;
    const pose_record_t *record = &cache->records.items[index];
    return slot ? cache->time_slots.items[slot]
                : (change_time_t){record->time_ns, record->changed_tick, pose_is_sent_resting(record)};
}

static inline amb_coded_pose_t pose_coded(const pose_cache_t *cache, uint32_t index) {
    const pose_record_t *record = &cache->records.items[index];
    amb_coded_pose_t coded =
        cache->format.codec != AMB_CODEC_CELL
            ? cache->wholes.items[index].coded
            : (amb_coded_pose_t){{record->steps[0], record->steps[1], record->steps[2]},
                                 {amb_low_bits(cache->heads.items[index], cache->rotation_width)}};
    if (record->is_refined)
        coded.rotation[1] = cache->extras.items[index].refinement;
    return coded;
}
