// The limits on how many entities there are. A commit's removals come after its entities, so it may overdraw
// a limit while it is applied, and is judged by what it leaves.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/family.h"
#include "gateway/core/world/motion.h"

enum { MAX_OVERDRAFT = 65536 };

shortage_t commit_overdraws(const commit_t *commit, const Amb__Link__Entity *message, const entity_t *old) {
    if (!old->id && *commit->entity_room <= 0)
        return SHORT_OF_ENTITIES;
    bool becomes_far_seen = (message->global || message->range_m > 0) && !old->far_seen_place;
    return becomes_far_seen && commit->instance->entities.far_seen.count >= AMB_MAX_FAR_SEEN
               ? SHORT_OF_FAR_SEEN
               : 0;
}

void commit_refuse_for_room(commit_t *commit, uint64_t id, shortage_t shortage) {
    host_ask_again(commit->host, id, shortage);
    commit_refuse(commit, id, REFUSED_entity_limit, AMBIT_ELIMIT,
                  shortage == SHORT_OF_ENTITIES
                      ? "the gateway holds as many entities as limits.entities allows"
                      : "a world has at most 4,096 global and long-range entities");
}

bool commit_may_overdraw(const commit_t *commit) {
    return -*commit->entity_room < MAX_OVERDRAFT && commit->instance->overdrafts.count < MAX_OVERDRAFT;
}

void commit_evict(commit_t *commit, uint32_t index, shortage_t shortage) {
    entities_t *entities = &commit->instance->entities;
    for (uint32_t member = index; member; member = family_next(entities, index, member, true))
        if (!(entity_traits(entities, member) & TRAIT_GONE))
            host_ask_again(commit->host, entity_at(entities, member)->id, shortage);
    entities_remove(entities, index, AMBIT_LEAVE_OUT_OF_RANGE);
    ++*commit->entity_room;
}

static bool make_ordinary(entities_t *entities, uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    uint64_t key;
    entities_set_far_seen(entities, index, false, 0);
    return !motion_check(entities, &body_at(entities, index)->pose, !entity->parent, &key) &&
           entities_place(entities, index, key);
}

static void settle(commit_t *commit, overdraft_t overdraft) {
    entities_t *entities = &commit->instance->entities;
    uint32_t index = overdraft.entity;
    const entity_t *entity = entity_at(entities, index);
    shortage_t shortage = overdraft.is_new && *commit->entity_room < 0 ? SHORT_OF_ENTITIES
                          : entity->far_seen_place && entities->far_seen.count > AMB_MAX_FAR_SEEN
                              ? SHORT_OF_FAR_SEEN
                              : 0;
    if (!shortage || entity_traits(entities, index) & TRAIT_GONE)
        return;
    commit_refuse_for_room(commit, entity->id, shortage);
    if (!overdraft.is_new && make_ordinary(entities, index))
        return;
    commit->out_of_memory |= !overdraft.is_new;
    commit_evict(commit, index, shortage);
}

// The last to come is the first to go, so children go before their parents.
void commit_settle_overdrafts(commit_t *commit) {
    instance_t *instance = commit->instance;
    while (instance->overdrafts.count)
        settle(commit, instance->overdrafts.items[--instance->overdrafts.count]);
}
