#include "gateway/core/interest/sight.h"

#include "gateway/core/interest/team_sight.h"
#include "gateway/core/occlusion/occlusion.h"
#include "gateway/core/world/family.h"

#define LOOSE_S 0.125                // how much further ahead a loose place looks
#define RETEST_NS (100 * AMB_MS)     // a clear view counts for this long
#define HOLD_NS (200 * AMB_MS)       // from the last clear view to the leave, beside the client's delay
#define LATENCY_STEP_NS (5 * AMB_MS) // so that the places of a world at rest do not change
#define LEVEL_WAIT_NS AMB_SECOND

enum { SWEEP_UPDATES = 64, LOOSEN_UPDATES = 8 };

sight_t *sight_new(const instance_t *instance, int64_t now_ns) {
    sight_t *sight = calloc(1, sizeof *sight);
    if (sight) {
        sight->instance = instance;
        sight->began_ns = now_ns;
    }
    return sight;
}

void sight_free(sight_t *sight) {
    if (!sight)
        return;
    amb_map_free(&sight->by_key);
    amb_array_free(&sight->records);
    free(sight);
}

// A teleport makes another key, so that nothing known of the old place counts for the new one.
static uint64_t key_of(const entities_t *entities, uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    uint64_t key = amb_mix64(entity->id) + entity->birth;
    for (; index; index = entity_at(entities, index)->parent)
        key += (uint64_t)entity_at(entities, index)->teleports * 0x9e3779b97f4a7c15u;
    return key;
}

static void sweep(sight_t *sight) {
    for (size_t i = sight->records.count; i-- > 0;) {
        sight_record_t *record = &sight->records.items[i];
        if (sight->update - record->update < SWEEP_UPDATES)
            continue;
        amb_map_remove(&sight->by_key, record->key);
        amb_array_swap_remove(&sight->records, i);
        if (i < sight->records.count)
            amb_map_put(&sight->by_key, record->key, i + 1);
    }
}

static void move_eye(sight_t *sight, eye_t *eye, uint32_t index, double ahead_s) {
    const entities_t *entities = &sight->instance->entities;
    uint64_t key = key_of(entities, index);
    bool is_new = eye->key != key;
    if (is_new)
        *eye = (eye_t){.key = key};
    tracking_update(&eye->tracking, family_absolute_position(entities, index), sight->instance->period_ns,
                    sight->now_ns);
    mover_t mover = mover_of_eye(entities, index, &eye->tracking);
    place_t tight = mover_after(&mover, ahead_s);
    const bounds_t *before = &eye->places[TIGHT].reach;
    sight->eyes_versions[TIGHT] +=
        is_new || !bounds_hold(before, &tight.reach) || !bounds_hold(&tight.reach, before);
    eye->places[TIGHT] = tight;
    eye->places[LOOSE].origin = tight.origin;
    if (!is_new && bounds_hold(&eye->places[LOOSE].reach, &tight.reach))
        return;
    eye->places[LOOSE] = mover_after(&mover, ahead_s + LOOSE_S);
    sight->eyes_versions[LOOSE]++;
}

// A client that predicts its avatar draws from where the worker will have it a round trip and a tick from
// now, and this tick's answer must last until the next. Other entities have moved on for the way down.
void sight_update(sight_t *sight, const sight_sources_t *sources, int64_t round_trip_ns, int64_t now_ns) {
    const instance_t *instance = sight->instance;
    int64_t most_ns = amb_to_ns(instance->settings->sight_latency_s),
            rounded_ns = (round_trip_ns + LATENCY_STEP_NS - 1) / LATENCY_STEP_NS * LATENCY_STEP_NS,
            latency_ns = round_trip_ns ? amb_min_ns(rounded_ns, most_ns) : most_ns;
    sight->now_ns = now_ns;
    sight->body_ahead_s = amb_to_seconds(latency_ns / 2 + instance->period_ns);
    if (++sight->update % SWEEP_UPDATES == 0)
        sweep(sight);
    for (uint32_t i = sources->count; i < sight->eye_count; i++)
        sight->eyes[i].key = 0;
    sight->eye_count = sources->count;
    sight->has_avatar = sources->has_avatar;
    for (uint32_t i = 0; i < sources->count; i++)
        move_eye(sight, &sight->eyes[i], sources->entities[i],
                 amb_to_seconds(latency_ns + 2 * instance->period_ns));
}

// Returns whether the entity is hidden from every eye, and then notes the test.
static bool test(const sight_t *sight, sight_record_t *record, const mover_t *body, uint8_t fit) {
    const level_t *level = &sight->instance->occluders.level;
    place_t place = mover_after(body, sight->body_ahead_s + (fit == LOOSE ? LOOSE_S : 0));
    uint32_t occluder = record->occluder;
    for (uint32_t i = sight->eye_count; i-- > 0;)
        if ((occluder = occlusion_find(level, &sight->eyes[i].places[fit], &place, occluder)) == NO_OCCLUDER)
            return false;
    record->fit = fit;
    record->occluder = occluder;
    record->eyes_version = sight->eyes_versions[fit];
    record->level_version = level->version;
    record->reach = place.reach;
    return true;
}

static bool is_blocked(const sight_t *sight, sight_record_t *record, uint32_t index) {
    mover_t body = mover_of_body(&sight->instance->entities, index, &record->tracking);
    place_t tight = mover_after(&body, sight->body_ahead_s);
    if (record->is_hidden && record->eyes_version == sight->eyes_versions[record->fit] &&
        record->level_version == sight->instance->occluders.level.version &&
        bounds_hold(&record->reach, &tight.reach))
        return true;
    if (record->is_hidden && (record->fit == LOOSE || (sight->update + record->key) % LOOSEN_UPDATES == 0) &&
        test(sight, record, &body, LOOSE))
        return true;
    return test(sight, record, &body, TIGHT);
}

static bool is_heard(const sight_t *sight, point_t position, double hearing_m) {
    for (uint32_t i = 0; i < sight->eye_count; i++) {
        point_t way = point_minus(position, sight->eyes[i].tracking.position);
        if (point_dot(way, way) < hearing_m * hearing_m)
            return true;
    }
    return false;
}

static sight_verdict_t look(const sight_t *sight, sight_record_t *record, uint32_t index) {
    const instance_t *instance = sight->instance;
    sight_reason_t reason = SIGHT_CLEAR;
    if (!sight->eye_count)
        reason = SIGHT_NO_EYE;
    else if (is_heard(sight, record->tracking.position,
                      entity_kind_rules(&instance->entities, index)->hearing_m))
        reason = SIGHT_HEARD;
    else if (is_blocked(sight, record, index))
        reason = SIGHT_BLOCKED;
    record->is_hidden = reason == SIGHT_BLOCKED;
    return (sight_verdict_t){
        reason, record->is_hidden ? instance->occluders.level.slots.items[record->occluder].id : 0};
}

static uint32_t slowest_interval(const rate_tier_t *tiers, uint32_t count) {
    uint32_t interval = 1;
    for (uint32_t i = 0; i < count; i++)
        interval = tiers[i].interval > interval ? tiers[i].interval : interval;
    return interval;
}

// A client draws an entity a little over one of its intervals in the past.
static bool was_seen_lately(const sight_t *sight, const sight_record_t *record, uint32_t index) {
    if (!record->seen_ns || sight_is_hidden(record->verdict))
        return false;
    const instance_t *instance = sight->instance;
    const ambit_kind_rules_t *rules = entity_kind_rules(&instance->entities, index);
    uint32_t interval = rules->tier_count
                            ? slowest_interval(rules->tiers, rules->tier_count)
                            : slowest_interval(instance->settings->tiers, instance->settings->tier_count);
    return sight->now_ns - record->seen_ns < HOLD_NS + (interval + 1) * instance->period_ns;
}

static bool awaits_level(const sight_t *sight) {
    return !sight->instance->answered_version && sight->instance->hosts.count &&
           sight->now_ns - sight->began_ns < LEVEL_WAIT_NS;
}

typedef struct question {
    uint32_t index;
    const uint64_t *teams;
    uint32_t team_count;
    uint64_t player;
} question_t;

static uint32_t find_lookout(const sight_t *sight, const question_t *question) {
    uint32_t lookout = team_sight_find(sight->instance, amb_own_group(question->player), question->index);
    for (uint32_t i = 0; i < question->team_count && !lookout; i++)
        lookout = team_sight_find(sight->instance, question->teams[i], question->index);
    return lookout;
}

static sight_verdict_t judge(const sight_t *sight, sight_record_t *record, const question_t *question,
                             bool is_fresh) {
    const instance_t *instance = sight->instance;
    const entities_t *entities = &instance->entities;
    uint32_t index = question->index;
    if (!is_fresh && !sight_is_hidden(record->verdict) && sight->now_ns - record->seen_ns < RETEST_NS) {
        record->is_hidden = false;
        return record->verdict;
    }
    if (!record->seen_ns && awaits_level(sight))
        return (sight_verdict_t){SIGHT_NO_LEVEL, 0};
    sight_verdict_t verdict = look(sight, record, index);
    bool is_held = sight_is_hidden(verdict) && was_seen_lately(sight, record, index),
         would_leave = !is_held && !sight_is_hidden(record->verdict);
    if (sight_is_hidden(verdict) && entities->lookouts.count &&
        (is_fresh || would_leave || record->verdict.reason == SIGHT_NO_LEVEL ||
         team_sight_is_due(instance, entity_at(entities, index)->id))) {
        uint32_t lookout = find_lookout(sight, question);
        verdict = lookout ? (sight_verdict_t){SIGHT_SHARED, entity_at(entities, lookout)->id} : verdict;
    }
    if (!sight_is_hidden(verdict))
        record->seen_ns = sight->now_ns | 1;
    else if (is_held && record->verdict.reason == SIGHT_SHARED)
        return record->verdict; // until the team is asked again
    else if (is_held)
        verdict.reason = SIGHT_LATELY;
    return verdict;
}

// NULL without memory, which only costs the record's savings.
static sight_record_t *add_record(sight_t *sight, uint64_t key) {
    if (!amb_array_reserve(&sight->records, sight->records.count + 1) ||
        !amb_map_put(&sight->by_key, key, sight->records.count + 1))
        return NULL;
    return &sight->records.items[sight->records.count++];
}

sight_verdict_t sight_judge(sight_t *sight, uint32_t index, const uint64_t *teams, uint32_t team_count,
                            uint64_t player) {
    const entities_t *entities = &sight->instance->entities;
    bool is_ghost = entity_at(entities, index)->is_ghost;
    uint64_t key = key_of(entities, index), place = amb_map_get(&sight->by_key, key);
    sight_record_t scratch, *record = place ? &sight->records.items[place - 1] : NULL;
    // A ghost is as much in sight as the entity that it is a copy of, but it may be elsewhere.
    if (record && record->update == sight->update && !(is_ghost && sight_is_hidden(record->verdict)))
        return record->verdict;
    // What happened while nobody looked is not known: the entity may have gone round a wall.
    bool is_fresh = !record || sight->update - record->update > 2 || (is_ghost && record->is_hidden);
    if (sight->is_frozen || is_ghost) {
        if (record)
            scratch = *record;
        record = &scratch;
    } else if (!record && !(record = add_record(sight, key))) {
        record = &scratch;
    }
    if (is_fresh)
        *record = (sight_record_t){.key = key, .occluder = NO_OCCLUDER};
    tracking_update(&record->tracking, family_absolute_position(entities, index), sight->instance->period_ns,
                    sight->now_ns);
    record->verdict = judge(sight, record, &(question_t){index, teams, team_count, player}, is_fresh);
    record->update = sight->update;
    return record->verdict;
}

void sight_freeze(const sight_t *sight, sight_t *copy) {
    *copy = *sight;
    copy->is_frozen = true;
}

void sight_recall(const sight_t *sight, const ambit_vec3_t *avatar, double spread_m, sight_t *copy) {
    sight_freeze(sight, copy);
    copy->by_key = (amb_map_t){0};
    copy->began_ns = sight->now_ns - LEVEL_WAIT_NS;
    if (!avatar)
        return;
    point_t position = point_of(*avatar);
    eye_t *eye = &copy->eyes[sight->has_avatar ? 0 : copy->eye_count++];
    if (!sight->has_avatar) {
        eye->tracking.position = position;
        eye->places[TIGHT] = mover_of_unknown_eye(&sight->instance->entities, position).place;
    }
    place_t *place = &eye->places[TIGHT];
    point_t shift = point_minus(position, eye->tracking.position);
    eye->tracking.position = position;
    place->origin = point_along(place->origin, shift, 1);
    for (int axis = 0; axis < 3; axis++) {
        place->reach.min[axis] += shift.at[axis] - spread_m;
        place->reach.max[axis] += shift.at[axis] + spread_m;
    }
}
