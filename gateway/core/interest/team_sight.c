#include "gateway/core/interest/team_sight.h"

#include "gateway/core/interest/look_ahead.h"
#include "gateway/core/occlusion/occlusion.h"
#include "gateway/core/world/family.h"
#include "gateway/core/world/teams.h"

#include <stdatomic.h>

// A word of the memo is a hash of the question, with the answer in these bits: the lookout's place in its
// team's chain, plus 1.
#define ANSWER_MASK UINT64_C(0x1ff)
_Static_assert(MAX_LOOKOUTS <= ANSWER_MASK, "the answer fits");

static tracking_t standing(const entities_t *entities, uint32_t index) {
    return (tracking_t){.position = point_of(family_absolute_position(entities, index))};
}

// How far off a client with the default focus sees the entity.
static double range_m(const instance_t *instance, uint32_t index) {
    const entities_t *entities = &instance->entities;
    uint32_t root = family_root(entities, index);
    float own_m = entity_at(entities, root)->range_m, kind_m = entity_kind_rules(entities, root)->range_m;
    return own_m > 0 ? own_m : kind_m > 0 ? kind_m : instance->settings->radius_m;
}

static uint32_t find_place(const instance_t *instance, uint32_t lookout, uint32_t index) {
    const entities_t *entities = &instance->entities;
    double ahead_s = amb_to_seconds(TEAM_SIGHT_NS), limit_m = range_m(instance, index),
           hearing_m = entity_kind_rules(entities, index)->hearing_m;
    tracking_t target = standing(entities, index);
    mover_t body = mover_of_body(entities, index, &target);
    place_t to = mover_after(&body, ahead_s);
    uint32_t occluder = NO_OCCLUDER;
    for (uint32_t place = 1; lookout && place <= MAX_LOOKOUTS;
         place++, lookout = teams_next_lookout(entities, lookout)) {
        tracking_t watcher = standing(entities, lookout);
        point_t way = point_minus(target.position, watcher.position);
        if (point_dot(way, way) > limit_m * limit_m)
            continue;
        if (point_dot(way, way) < hearing_m * hearing_m)
            return place;
        mover_t eye = mover_of_eye(entities, lookout, &watcher);
        place_t from = mover_after(&eye, ahead_s);
        if ((occluder = occlusion_find(&instance->occluders.level, &from, &to, occluder)) == NO_OCCLUDER)
            return place;
    }
    return 0;
}

// Threads that race for a word only repeat each other's work.
uint32_t team_sight_find(const instance_t *instance, uint64_t team, uint32_t index) {
    const entities_t *entities = &instance->entities;
    uint32_t lookout = teams_first_lookout(entities, team);
    if (!lookout)
        return 0;
    uint64_t hash = amb_mix64(amb_mix64(amb_mix64(entities->moment << 32 | entities->tick) + team) + index) ^
                    amb_mix64(entity_at(entities, index)->id);
    _Atomic uint64_t *word = &entities->team_memo[hash % TEAM_MEMO_SLOTS];
    uint64_t known = atomic_load_explicit(word, memory_order_relaxed);
    if ((known ^ hash) & ~ANSWER_MASK) {
        known = (hash & ~ANSWER_MASK) | find_place(instance, lookout, index);
        atomic_store_explicit(word, known, memory_order_relaxed);
    }
    for (uint64_t place = 1; place < (known & ANSWER_MASK); place++)
        lookout = teams_next_lookout(entities, lookout);
    return known & ANSWER_MASK ? lookout : 0;
}
