// The limits on how many entities there are. A commit's removals come after its entities, so it may overdraw
// a limit while it is applied, and is judged by what it leaves.
#include "gateway/core/world/commit.h"

#include "gateway/core/world/motion.h"

enum { MAX_OVERDRAFT = 65536 };

static const char TOO_MANY[] = "the gateway holds as many entities as limits.entities allows";
static const char TOO_MANY_FAR_SEEN[] = "a world has at most 4,096 global and long-range entities";

const char *commit_overdraws(const commit_t *commit, const Amb__Link__Entity *message, const entity_t *old) {
    if (!old->id && *commit->entity_room <= 0)
        return TOO_MANY;
    bool becomes_far_seen = (message->global || message->range_m > 0) && !old->far_seen_place;
    return becomes_far_seen && commit->instance->entities.far_seen.count >= AMB_MAX_FAR_SEEN
               ? TOO_MANY_FAR_SEEN
               : NULL;
}

bool commit_may_overdraw(const commit_t *commit) {
    return commit->instance->overdrafts.count<MAX_OVERDRAFT && * commit->entity_room> - MAX_OVERDRAFT;
}

static bool make_ordinary(entities_t *entities, uint32_t index) {
    const entity_t *entity = entity_at(entities, index);
    uint64_t key;
    entities_set_far_seen(entities, index, false, 0);
    return !motion_check(entities, &entity->pose, !entity->parent, &key) &&
           entities_place(entities, index, key);
}

static void settle(commit_t *commit, overdraft_t overdraft) {
    entities_t *entities = &commit->instance->entities;
    const entity_t *entity = entity_at(entities, overdraft.entity);
    const char *text = overdraft.is_new && *commit->entity_room < 0 ? TOO_MANY
                       : entity->far_seen_place && entities->far_seen.count > AMB_MAX_FAR_SEEN
                           ? TOO_MANY_FAR_SEEN
                           : NULL;
    if (!text || entity_traits(entities, overdraft.entity) & TRAIT_GONE)
        return;
    commit_refuse(commit, entity->id, REFUSED_entity_limit, AMBIT_ELIMIT, text);
    if (!overdraft.is_new && make_ordinary(entities, overdraft.entity))
        return;
    commit->out_of_memory |= !overdraft.is_new;
    entities_remove(entities, overdraft.entity, AMBIT_LEAVE_OUT_OF_RANGE);
    ++*commit->entity_room;
}

// The last to come is the first to go, so children go before their parents.
void commit_settle_overdrafts(commit_t *commit) {
    instance_t *instance = commit->instance;
    while (instance->overdrafts.count)
        settle(commit, instance->overdrafts.items[--instance->overdrafts.count]);
}
